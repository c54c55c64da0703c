//! Starting threads.

use std::thread::{self, JoinHandle};

use super::signal_mask::starting_deaf_threads;
use crate::error::{Error, Result};

/// Starts a named thread, which takes none of the host's signals.
pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    starting_deaf_threads(|| spawn_for_programs(name, work))
}

/// Starts a named thread that may run programs. They inherit its signal mask, so it keeps the caller's.
pub(crate) fn spawn_for_programs(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let builder = thread::Builder::new().name(format!("luahud-{name}"));
    builder.spawn(work).map_err(|cause| Error::io("cannot start a thread", cause))
}
