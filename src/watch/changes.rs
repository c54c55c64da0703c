//! The changes that have been seen, by either way of watching.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind};

use crate::sys::file::{self, Fingerprint};

/// What polling knows about a file. `None` is for one that is not there.
#[derive(Clone, Copy)]
pub(super) struct PolledFile {
    /// The file as it was when it was last read or reported.
    known: Option<Fingerprint>,
    /// The file at the last poll.
    last_seen: Option<Fingerprint>,
}

impl PolledFile {
    pub fn new(fingerprint: Option<Fingerprint>) -> Self {
        Self { known: fingerprint, last_seen: fingerprint }
    }
}

/// What the threads that watch share with the one that asks.
#[derive(Default)]
pub(super) struct Changes {
    /// The watched files that each name leads to.
    pub files_by_name: HashMap<PathBuf, HashSet<PathBuf>>,
    pub polled: HashMap<PathBuf, PolledFile>,
    pub changed: BTreeSet<PathBuf>,
}

impl Changes {
    /// Takes an event of the kernel's. A file counts as changed only once it is closed or renamed into place.
    pub fn note_event(&mut self, event: &Event) {
        if event.need_rescan() {
            self.changed.extend(self.polled.keys().cloned());
            return;
        }
        let Some(name) = event.paths.last() else { return };
        let Some(files) = self.files_by_name.get(name) else { return };
        let is_complete = match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => true,
            EventKind::Modify(ModifyKind::Name(RenameMode::To)) => true,
            // A new file is still to be written. A new link or folder is never closed.
            EventKind::Create(_) => {
                name.symlink_metadata().is_ok_and(|metadata| !metadata.is_file() || file::has_hard_links(&metadata))
            }
            _ => false,
        };
        if is_complete {
            self.changed.extend(files.iter().cloned());
        }
    }

    /// Takes one look at a file. It counts as changed once two looks agree on something new.
    pub fn note_poll(&mut self, path: PathBuf, fingerprint: Option<Fingerprint>) {
        let Some(file) = self.polled.get_mut(&path) else { return };
        let has_settled = std::mem::replace(&mut file.last_seen, fingerprint) == fingerprint;
        if has_settled && fingerprint.is_some() && fingerprint != file.known {
            file.known = fingerprint;
            self.changed.insert(path);
        }
    }
}
