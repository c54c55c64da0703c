//! Child processes.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It chose this status, and so had the chance to flush its output.
    Exited(i32),
    /// The signal with this number ended it.
    Killed(i32),
}

/// A child in a process group of its own. Dropping it kills the group.
///
/// The kernel kills the child when the thread that started it ends, even if this whole process is killed.
pub(crate) struct ChildGroup(Child);

impl ChildGroup {
    pub fn start(mut command: Command) -> io::Result<Self> {
        command.process_group(0);
        // SAFETY: the closure makes one system call, which is allowed between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)) };
        command.spawn().map(Self)
    }

    /// `None` while the child runs. The child is not reaped, so that its group's id stays its own.
    pub fn ending(&self) -> Option<Ending> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let Ok(status) = rustix::process::waitid(WaitId::Pid(Pid::from_child(&self.0)), options) else {
            // The host reaps every child, so the real status is lost.
            return Some(Ending::Exited(0));
        };
        let status = status?;
        match status.terminating_signal() {
            Some(signal) => Some(Ending::Killed(signal)),
            None => Some(Ending::Exited(status.exit_status().unwrap_or(0))),
        }
    }
}

impl Drop for ChildGroup {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}
