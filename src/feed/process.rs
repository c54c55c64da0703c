//! What a program that is an overlay needs to know about processes, its own and others.

use crate::sys::procfs::ProcessInfo;
pub use crate::sys::wrap::family::exit_at_once;
pub use crate::sys::wrap::signal::on_request_to_end;

/// Whether a process with this id is running.
pub fn is_running(id: u32) -> bool {
    ProcessInfo::of(id).is_some_and(|process| !process.has_ended)
}
