//! Which files have changed.
//!
//! A watch on a file dies with the first save that replaces it. So this watches the folder of every name that leads to
//! the file, through symbolic links too, and counts a file as changed only once it is closed or renamed into place.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::options::Options;
use crate::sync::lock;

const MAX_FILES: usize = 16_384;
const MAX_LINKS: usize = 40;

/// What notify's thread shares.
#[derive(Default)]
struct Interest {
    /// The files that each name leads to.
    names: HashMap<PathBuf, HashSet<PathBuf>>,
    changed: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Watches {
    notify: Option<RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    /// The scripts that depend on each file.
    files: HashMap<PathBuf, BTreeSet<usize>>,
}

/// Clones share their watches, so that a save is not missed while one HUD takes another's place.
#[derive(Clone)]
pub(crate) struct Watcher {
    options: Options,
    interest: Arc<Mutex<Interest>>,
    watches: Arc<Mutex<Watches>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Watcher {
    /// `wake` is called, on another thread, when a file has changed.
    pub fn new(options: &Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { options: options.clone(), interest: Arc::default(), watches: Arc::default(), wake: Arc::new(wake) }
    }

    /// Notes that a script depends on an absolute path, which need not exist yet. Call this before reading it.
    pub fn watch(&self, path: &Path, script: usize) {
        let mut watches = lock(&self.watches);
        if let Some(scripts) = watches.files.get_mut(path) {
            scripts.insert(script);
        } else if self.options.watch && watches.files.len() < MAX_FILES {
            watches.files.insert(path.to_owned(), BTreeSet::from([script]));
            self.arm(&mut watches, path, false);
        }
    }

    /// The files that have changed since this was last asked, each with the scripts that depend on it.
    pub fn changed(&self) -> Vec<(PathBuf, BTreeSet<usize>)> {
        let changed = std::mem::take(&mut lock(&self.interest).changed);
        let rearm = |path: PathBuf| {
            let mut watches = lock(&self.watches);
            // A folder or a link on the way may have been replaced.
            self.arm(&mut watches, &path, true);
            let scripts = watches.files.get(&path).cloned().unwrap_or_default();
            (path, scripts)
        };
        changed.into_iter().map(rearm).collect()
    }

    fn arm(&self, watches: &mut Watches, path: &Path, is_renewal: bool) {
        let mut failure = None;
        walk(&mut PathBuf::new(), path, &mut 0, &mut |folder, name| {
            lock(&self.interest).names.entry(name.to_owned()).or_default().insert(path.to_owned());
            if watches.folders.insert(folder.to_owned()) || is_renewal {
                // Only the last folder's failure matters: those above it may well be closed to us.
                failure =
                    self.notify(watches).and_then(|notify| notify.watch(folder, RecursiveMode::NonRecursive)).err();
            }
        });
        if let Some(cause) = failure.filter(|_| path.exists()) {
            self.options.store.notify(&format!(
                "cannot watch {} for edits: {cause}; raise the limits under fs.inotify with sysctl",
                path.display()
            ));
        }
    }

    fn notify<'a>(&self, watches: &'a mut Watches) -> notify::Result<&'a mut RecommendedWatcher> {
        let (interest, wake) = (self.interest.clone(), self.wake.clone());
        let take = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| lock(&interest).take(&event)) {
                wake();
            }
        };
        // Without this mask, our own reading would count as an event.
        let kinds = EventKindMask::CREATE | EventKindMask::MODIFY_NAME | EventKindMask::ACCESS_CLOSE;
        match &mut watches.notify {
            Some(notify) => Ok(notify),
            missing => Ok(missing.insert(RecommendedWatcher::new(take, Config::default().with_event_kinds(kinds))?)),
        }
    }
}

impl Interest {
    /// Says whether the event changed a file that is watched.
    fn take(&mut self, event: &Event) -> bool {
        if event.need_rescan() {
            self.changed.extend(self.names.values().flatten().cloned());
            return true;
        }
        let Some((name, files)) = event.paths.last().and_then(|name| self.names.get_key_value(name)) else {
            return false;
        };
        let is_complete = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => true,
            // A new file is still to be written. A new link or folder is never closed.
            EventKind::Create(_) => name.symlink_metadata().is_ok_and(|about| !about.is_file() || about.nlink() > 1),
            _ => false,
        };
        if is_complete {
            self.changed.extend(files.iter().cloned());
        }
        is_complete
    }
}

/// Follows `path` from `folder` as the kernel would, visiting each real folder with the name that is looked up in it.
///
/// Says whether it got to the end.
fn walk(folder: &mut PathBuf, path: &Path, links: &mut usize, visit: &mut impl FnMut(&Path, &Path)) -> bool {
    path.components().all(|part| {
        match part {
            Component::ParentDir => _ = folder.pop(),
            Component::Normal(part) => {
                let name = folder.join(part);
                visit(folder, &name);
                if let Ok(target) = name.read_link() {
                    *links += 1;
                    return *links <= MAX_LINKS && walk(folder, &target, links, visit);
                }
                *folder = name;
            }
            Component::CurDir => {}
            root => *folder = PathBuf::from(root.as_os_str()),
        }
        folder.is_dir()
    })
}
