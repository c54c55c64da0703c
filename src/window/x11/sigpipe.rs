//! Keeps a write to a dead X server from ending the host.
//!
//! Neither libxcb nor x11rb sends with `MSG_NOSIGNAL`, and what SIGPIPE does is the host's choice. So the signal is
//! blocked on our thread while we write, and discarded if it came.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::null_mut;

/// While this lives, SIGPIPE does not reach this thread.
pub(super) struct SigpipeBlock {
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
