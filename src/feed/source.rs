//! A source of lines that a script asked for, running on a thread of its own.

use std::ffi::OsString;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

use super::{Feed, command, tail};
use crate::error::{Result, error};
use crate::store::Store;
use crate::sync::spawn;
use crate::sys::file::Access;

/// How long a HUD on a simulated clock waits for a source's first lines.
const SETTLE_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SourceKind {
    Tail(PathBuf),
    Command { argv: Vec<OsString>, folder: PathBuf, every: Option<Duration> },
}

/// Equal specs are the same source, which keeps running through a reload.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SourceSpec {
    pub kind: SourceKind,
    pub prefix: String,
}

impl SourceSpec {
    /// The file to follow, if it is not there.
    pub fn absent_file(&self) -> Option<&Path> {
        if let SourceKind::Tail(path) = &self.kind
            && !path.exists()
        {
            Some(path)
        } else {
            None
        }
    }
}

/// Dropping it stops its thread, and its child if it has one.
pub(crate) struct Source {
    pub spec: SourceSpec,
    stop: Option<UnixStream>,
    thread: Option<JoinHandle<()>>,
}

/// What a source's thread works with.
pub(super) struct Task {
    pub feed: Feed,
    pub store: Store,
    stop: UnixStream,
    /// Dropped once the source has read what was there at its start.
    pub unsettled: Option<mpsc::Sender<()>>,
}

impl Task {
    /// Waits for `input` to be readable, or for the time to pass. Says whether to go on.
    pub fn wait(&self, input: Option<BorrowedFd<'_>>, time: Option<Duration>) -> bool {
        let watched = [Some(self.stop.as_fd()), input].into_iter().flatten();
        let mut events: Vec<_> = watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let time = time.and_then(|time| time.try_into().ok());
        rustix::io::retry_on_intr(|| poll(&mut events, time.as_ref())).is_ok() && events[0].revents().is_empty()
    }
}

impl Source {
    pub fn start(spec: SourceSpec, store: &Store) -> Result<Self> {
        Self::start_with(spec, store, Access::Anything)
    }

    /// `access` says which files a tail may read. It is checked each time that the path is opened.
    pub fn start_with(spec: SourceSpec, store: &Store, access: Access) -> Result<Self> {
        let (ours, stop) = UnixStream::pair().map_err(|cause| error!("cannot start a source: {cause}"))?;
        let (unsettled, settled) = mpsc::channel();
        let feed = Feed::new(store.clone()).with_prefix(&spec.prefix);
        let task = Task { feed, store: store.clone(), stop, unsettled: Some(unsettled) };
        let thread = match spec.kind.clone() {
            SourceKind::Tail(path) => spawn("tail", move || tail::run(task, &path, access)),
            SourceKind::Command { argv, folder, every } => {
                spawn("command", move || command::run(task, &argv, &folder, every))
            }
        }?;
        if store.is_simulated() {
            let _ = settled.recv_timeout(SETTLE_TIME);
        }
        Ok(Self { spec, stop: Some(ours), thread: Some(thread) })
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        // Shutting down wakes the thread even while a child that is being started holds a copy of the descriptor.
        let _ = self.stop.take().map(|stop| stop.shutdown(std::net::Shutdown::Both));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
