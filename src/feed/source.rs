//! A source of lines that a script asked for, running on a thread of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::command::RepeatedCommand;
use super::{Feed, tail};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::sys::file::Access;
use crate::sys::spawn::{spawn, spawn_for_programs};
use crate::sys::wait::Flag;

/// How long a HUD on a simulated clock waits for a source's first lines.
const CATCH_UP_TIME: Duration = Duration::from_millis(500);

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
        match &self.kind {
            SourceKind::Tail(path) if !path.exists() => Some(path),
            _ => None,
        }
    }
}

/// Dropping it stops its thread, and its child if it has one.
///
/// A tail has one descriptor open, and a command two.
pub(crate) struct Source {
    pub spec: SourceSpec,
    /// Dropping this tells the thread to stop.
    keep_running: Option<mpsc::Sender<()>>,
    /// Wakes a thread that waits for a command's output.
    stop_flag: Option<Arc<Flag>>,
    thread: Option<JoinHandle<()>>,
}

/// What a source's thread works with.
pub(super) struct SourceContext {
    pub feed: Feed,
    pub store: Store,
    keep_running: mpsc::Receiver<()>,
    /// Dropping this says that the source has read what was there at its start.
    catching_up: Option<mpsc::Sender<()>>,
}

/// The source has been dropped, so its thread must end.
pub(super) struct Stopped;

impl SourceContext {
    /// Waits for the time to pass.
    pub fn pause(&self, time: Duration) -> Result<(), Stopped> {
        match self.keep_running.recv_timeout(time) {
            Err(RecvTimeoutError::Disconnected) => Err(Stopped),
            _ => Ok(()),
        }
    }

    pub fn note_caught_up(&mut self) {
        self.catching_up = None;
    }
}

impl Source {
    /// `access` says which files a tail may read. It is checked each time that the path is opened.
    pub fn start(spec: SourceSpec, store: &Store, access: Access) -> Result<Self> {
        let (keep_running, threads_keep_running) = mpsc::channel();
        let (catching_up, caught_up) = mpsc::channel();
        let mut context = SourceContext {
            feed: Feed::new(store.clone()).with_prefix(&spec.prefix),
            store: store.clone(),
            keep_running: threads_keep_running,
            catching_up: Some(catching_up),
        };
        let mut stop_flag = None;
        let thread = match spec.kind.clone() {
            SourceKind::Tail(path) => spawn("tail", move || _ = tail::run(&mut context, &path, access))?,
            SourceKind::Command { argv, folder, every } => {
                let flag = Arc::new(Flag::new().map_err(|cause| Error::io("cannot start a source", cause))?);
                stop_flag = Some(flag.clone());
                let command = RepeatedCommand { argv, folder, every, stop_flag: flag };
                spawn_for_programs("command", move || _ = command.run(&mut context))?
            }
        };
        if store.is_simulated() {
            let _ = caught_up.recv_timeout(CATCH_UP_TIME);
        }
        Ok(Self { spec, keep_running: Some(keep_running), stop_flag, thread: Some(thread) })
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.keep_running = None;
        if let Some(flag) = &self.stop_flag {
            flag.raise();
        }
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
