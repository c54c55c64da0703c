//! Forks, waits for children, and ends this process.

use std::ffi::CStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{self, DumpableBehavior, Pid, WaitOptions};

use super::inherited;
use super::signal::{Signal, SignalSet};
use crate::sys::process::Ending;
use crate::sys::procfs::ProcessInfo;

pub(crate) enum Fork {
    InParent { child: u32 },
    InChild,
}

/// Fails if this process has another thread, whose locks the child could never take.
pub(crate) fn fork() -> io::Result<Fork> {
    match ProcessInfo::of(std::process::id()) {
        None => return Err(io::Error::other("/proc is not mounted")),
        Some(own) if own.threads > 1 => return Err(io::Error::other("this process has already started threads")),
        Some(_) => {}
    }
    // SAFETY: the calling thread is the only one, as was just checked, so the child may do anything.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => Ok(Fork::InChild),
        child => Ok(Fork::InParent { child: child as u32 }),
    }
}

/// Makes the kernel kill this process when its parent ends. That also holds for the program that it becomes.
pub(crate) fn end_with_parent() {
    let _ = process::set_parent_process_death_signal(Some(process::Signal::KILL));
}

/// Turns this process into the program, with these signals blocked. This returns only if it fails.
pub(crate) fn become_program(mut command: Command, blocked: SignalSet) -> io::Error {
    let prepare = move || {
        inherited::restore_for_exec();
        blocked.set_as_mask();
        Ok(())
    };
    // SAFETY: `exec` does not fork, so the closure runs as ordinary code.
    unsafe { command.pre_exec(prepare) };
    command.exec()
}

/// Starts a child with no terminal and no blocked signals, and returns its id. [`next_child_event`] reaps it.
pub(crate) fn start_detached(mut command: Command) -> io::Result<u32> {
    let prepare = || {
        leave_session();
        SignalSet::of(&[]).set_as_mask();
        Ok(())
    };
    // SAFETY: the closure only makes calls that are allowed between fork and exec.
    unsafe { command.pre_exec(prepare) };
    Ok(command.spawn()?.id())
}

/// Puts this process beyond the reach of its terminal's job control, and of signals to its process group.
pub(crate) fn leave_session() {
    let _ = process::setsid();
}

/// Sets the name by which `ps` shows this process, and `pkill` finds it.
pub(crate) fn rename(name: &CStr) {
    let _ = rustix::thread::set_name(name);
}

/// Makes this process the parent of each descendant whose own parent ends.
pub(crate) fn adopt_orphans() {
    let _ = process::set_child_subreaper(Some(process::getpid()));
}

pub(crate) fn parent() -> u32 {
    std::os::unix::process::parent_id()
}

/// The id of a process's group.
pub(crate) fn group_of(id: u32) -> Option<u32> {
    let group = process::getpgid(Some(Pid::from_raw(id as i32)?)).ok()?;
    Some(group.as_raw_nonzero().get() as u32)
}

pub(crate) enum ChildEvent {
    Stopped { child: u32, signal: Signal },
    Ended { child: u32, ending: Ending },
}

/// The next thing that has happened to any child. One that has ended is reaped.
pub(crate) fn next_child_event() -> Option<ChildEvent> {
    let (child, status) = process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED).ok()??;
    let child = child.as_raw_nonzero().get() as u32;
    if let Some(number) = status.stopping_signal() {
        return Some(ChildEvent::Stopped { child, signal: Signal(number) });
    }
    let ending = match status.terminating_signal() {
        Some(number) => Ending::Killed(number),
        None => Ending::Exited(status.exit_status().unwrap_or(1)),
    };
    Some(ChildEvent::Ended { child, ending })
}

/// Ends this process, so that its parent sees this ending.
pub(crate) fn end_as(ending: Ending) -> ! {
    match ending {
        Ending::Exited(status) => exit_at_once(status),
        Ending::Killed(number) => {
            // A core dump of this process would overwrite the program's.
            let _ = process::set_dumpable_behavior(DumpableBehavior::NotDumpable);
            Signal(number).suffer();
            // The first process of a container cannot be killed from within.
            exit_at_once(128 + number)
        }
    }
}

/// Ends this process without its exit handlers, which could wait for a lock that another thread holds.
pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: ending the process at once is always sound.
    unsafe { libc::_exit(status) }
}
