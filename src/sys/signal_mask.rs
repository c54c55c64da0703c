//! Keeps our signals from the host, and the host's from our threads. What a signal does is the host's choice, so only
//! the calling thread's mask is ever changed.

use std::marker::PhantomData;
use std::ptr::null_mut;

/// The signals that a thread brings on itself. A host's crash reporter must get them from our threads too.
const FAULTS: [libc::c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];

/// Runs `start` so that the threads which it starts never take a signal that was sent to the process.
pub(crate) fn starting_deaf_threads<T>(start: impl FnOnce() -> T) -> T {
    // SAFETY: a set is plain data, for which zero is valid, and every pointer is null or to a live local.
    unsafe {
        let mut blocked: libc::sigset_t = std::mem::zeroed();
        let mut before: libc::sigset_t = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for fault in FAULTS {
            libc::sigdelset(&mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let started = start();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        started
    }
}

/// While this lives, a write to a reader that has left only fails. The SIGPIPE that would end a C host is discarded.
pub(crate) struct SigpipeBlock {
    was_blocked: bool,
    /// A signal that was waiting before is the host's, and stays.
    was_pending: bool,
    /// The mask is that of one thread.
    _not_send: PhantomData<*const ()>,
}

impl SigpipeBlock {
    pub fn new() -> Self {
        let mut signals = only_sigpipe();
        // SAFETY: every pointer is to a live, initialised set.
        unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, &only_sigpipe(), &mut signals);
            let was_blocked = libc::sigismember(&signals, libc::SIGPIPE) == 1;
            let was_pending =
                was_blocked && libc::sigpending(&mut signals) == 0 && libc::sigismember(&signals, libc::SIGPIPE) == 1;
            Self { was_blocked, was_pending, _not_send: PhantomData }
        }
    }
}

impl Drop for SigpipeBlock {
    fn drop(&mut self) {
        let sigpipe = only_sigpipe();
        if !self.was_pending {
            // SAFETY: the set and the timeout are live, and the signal's details may be declined with null.
            unsafe { libc::sigtimedwait(&sigpipe, null_mut(), &libc::timespec { tv_sec: 0, tv_nsec: 0 }) };
        }
        if !self.was_blocked {
            // SAFETY: the set is live, and the old mask may be declined with null.
            unsafe { libc::pthread_sigmask(libc::SIG_UNBLOCK, &sigpipe, null_mut()) };
        }
    }
}

fn only_sigpipe() -> libc::sigset_t {
    // SAFETY: a set is plain data, for which zero is valid.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        signals
    }
}
