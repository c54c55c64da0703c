//! The few system calls that no safe wrapper offers.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

/// Makes the kernel signal the child when the thread that starts it ends, even by a kill.
pub(crate) fn end_with_this_thread(command: &mut Command, signal: Signal) {
    // SAFETY: the closure makes one system call, which is allowed between fork and exec.
    unsafe { command.pre_exec(move || Ok(rustix::process::set_parent_process_death_signal(Some(signal))?)) };
}

/// Whether the child has ended. It is not reaped.
pub(crate) fn has_ended(child: &Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
}

/// Holds writers off until `file` is closed, and says whether one has it open already.
///
/// Where leases are not to be had, such as on another user's file, the answer is no.
pub(crate) fn is_being_written(file: &File) -> bool {
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: plain calls on an open descriptor. A writer's arrival is announced with SIGURG, which is ignored unless
    // a handler is set, instead of SIGIO, which would end the process.
    unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
            && std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)
    }
}

/// Hands free memory back to the system, which the C library would keep.
#[cfg(feature = "window")]
pub(crate) fn return_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: this has no preconditions.
    let _ = unsafe { libc::malloc_trim(0) };
}

/// A thread, as another thread can observe it.
#[derive(Clone, Copy)]
pub(crate) struct Thread {
    id: Pid,
    clock: libc::clockid_t,
}

impl Thread {
    pub fn current() -> Self {
        let mut clock = libc::CLOCK_MONOTONIC;
        // SAFETY: the calling thread is alive, and `clock` is a valid place for the answer.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Self { id: rustix::thread::gettid(), clock }
    }

    /// The processor time that it has used.
    pub fn busy_time(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place for the answer. The clock of a thread that has ended is only an error.
        unsafe { libc::clock_gettime(self.clock, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Lets it run only when nothing else wants the processor.
    pub fn make_idle(self) {
        // SAFETY: the parameter is valid for the call, which changes nothing but scheduling.
        unsafe {
            libc::sched_setscheduler(
                self.id.as_raw_nonzero().get(),
                libc::SCHED_IDLE,
                &libc::sched_param { sched_priority: 0 },
            )
        };
    }
}
