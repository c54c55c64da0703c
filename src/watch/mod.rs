//! Which files have changed.
//!
//! A watch on a file dies with the first save that replaces it, so this watches the folder of every name that leads to
//! the file. The kernel reports nothing there for a save through a hard link, or from another machine that shares the
//! folder. A slow poll finds those.

mod changes;
mod path_walk;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use self::changes::{Changes, PolledFile};
use crate::limits;
use crate::options::Options;
use crate::store::Store;
use crate::sync::lock;
use crate::sys::file::Fingerprint;
use crate::sys::signal_mask::starting_deaf_threads;
use crate::sys::spawn::spawn;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Many files are polled less often, so that each one adds this to the interval.
const POLL_INTERVAL_PER_FILE: Duration = Duration::from_millis(2);

pub(crate) struct ChangedFile {
    pub path: PathBuf,
    /// The indices of the scripts that depend on it.
    pub scripts: BTreeSet<usize>,
}

#[derive(Default)]
struct Watches {
    /// Made for the first file, since it starts a thread. So is `stop_polling`, whose drop ends the polling thread.
    notify: Option<RecommendedWatcher>,
    stop_polling: Option<mpsc::Sender<()>>,
    folders: HashSet<PathBuf>,
    scripts_by_file: HashMap<PathBuf, BTreeSet<usize>>,
}

/// Where the threads that watch leave what they find.
#[derive(Clone)]
struct ChangeSink {
    changes: Arc<Mutex<Changes>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl ChangeSink {
    fn note(&self, note: impl FnOnce(&mut Changes)) {
        let mut changes = lock(&self.changes);
        let count_before = changes.changed.len();
        note(&mut changes);
        let has_news = changes.changed.len() > count_before;
        drop(changes);
        if has_news {
            (self.wake)();
        }
    }

    fn poll_until(&self, stopped: &mpsc::Receiver<()>) {
        let mut interval = POLL_INTERVAL;
        while stopped.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
            let paths: Vec<PathBuf> = lock(&self.changes).polled.keys().cloned().collect();
            interval = POLL_INTERVAL + POLL_INTERVAL_PER_FILE * paths.len() as u32;
            for path in paths {
                // A shared folder can be slow to answer, so no lock is held meanwhile.
                let fingerprint = Fingerprint::of(&path);
                self.note(|changes| changes.note_poll(path, fingerprint));
            }
        }
    }
}

/// Clones share their watches, so that a save is not missed while one HUD takes another's place.
#[derive(Clone)]
pub(crate) struct Watcher {
    is_enabled: bool,
    store: Store,
    sink: ChangeSink,
    watches: Arc<Mutex<Watches>>,
}

impl Watcher {
    /// `wake` is called, on another thread, when a file has changed.
    pub fn new(options: &Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            is_enabled: options.watch,
            store: options.store.clone(),
            sink: ChangeSink { changes: Arc::default(), wake: Arc::new(wake) },
            watches: Arc::default(),
        }
    }

    /// Notes that a script depends on an absolute path, which need not exist yet. Call this before reading it.
    pub fn watch(&self, path: &Path, script: usize) {
        if !self.is_enabled {
            return;
        }
        let mut watches = lock(&self.watches);
        if let Some(scripts) = watches.scripts_by_file.get_mut(path) {
            scripts.insert(script);
            return;
        }
        let limit = limits::WATCHED_FILES;
        if watches.scripts_by_file.len() >= limit {
            self.store
                .notify(&format!("scripts have used more than {limit} files, so edits to further ones are missed"));
            return;
        }
        watches.scripts_by_file.insert(path.to_owned(), BTreeSet::from([script]));
        for folder in self.register(path) {
            if !watches.folders.contains(&folder) {
                self.watch_folder(&mut watches, folder);
            }
        }
        if watches.stop_polling.is_none() {
            let (stop_polling, stopped) = mpsc::channel();
            let sink = self.sink.clone();
            if spawn("poll", move || sink.poll_until(&stopped)).is_ok() {
                watches.stop_polling = Some(stop_polling);
            }
        }
    }

    /// The files that have changed since this was last asked.
    pub fn take_changes(&self) -> Vec<ChangedFile> {
        let paths = std::mem::take(&mut lock(&self.sink.changes).changed);
        let mut changed = Vec::new();
        for path in paths {
            let mut watches = lock(&self.watches);
            // A folder or a link on the way may have been replaced.
            for folder in self.register(&path) {
                self.watch_folder(&mut watches, folder);
            }
            let scripts = watches.scripts_by_file.get(&path).cloned().unwrap_or_default();
            changed.push(ChangedFile { path, scripts });
        }
        changed
    }

    /// Takes note of a file as it is now, and of the names that lead to it. Returns the folders of those names.
    fn register(&self, path: &Path) -> Vec<PathBuf> {
        let names = path_walk::names_leading_to(path);
        let folders = names.iter().filter_map(|name| name.parent()).map(Path::to_owned).collect();
        let polled = PolledFile::new(Fingerprint::of(path));
        let mut changes = lock(&self.sink.changes);
        changes.polled.insert(path.to_owned(), polled);
        for name in names {
            changes.files_by_name.entry(name).or_default().insert(path.to_owned());
        }
        folders
    }

    /// Where the kernel cannot watch, or the user's share of watches would be used up, polling alone finds changes.
    fn watch_folder(&self, watches: &mut Watches, folder: PathBuf) {
        if watches.folders.len() >= limits::WATCHED_FOLDERS && !watches.folders.contains(&folder) {
            return;
        }
        if watches.notify.is_none() {
            watches.notify = self.start_notify().ok();
        }
        if let Some(notify) = &mut watches.notify {
            let _ = notify.watch(&folder, RecursiveMode::NonRecursive);
        }
        watches.folders.insert(folder);
    }

    fn start_notify(&self) -> notify::Result<RecommendedWatcher> {
        let sink = self.sink.clone();
        let on_event = move |event: notify::Result<Event>| {
            if let Ok(event) = event {
                sink.note(|changes| changes.note_event(&event));
            }
        };
        // Without this mask, our own reading would count as an event.
        let kinds = EventKindMask::CREATE | EventKindMask::MODIFY_NAME | EventKindMask::ACCESS_CLOSE;
        starting_deaf_threads(|| RecommendedWatcher::new(on_event, Config::default().with_event_kinds(kinds)))
    }
}
