//! Notices that the host has forked.
//!
//! A child of `fork` has a copy of every lock, but only one thread. A lock that another thread held stays locked for
//! ever, and a worker thread never answers. So whatever has locks or threads remembers the process that made it.

use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// How many forks lie between the first process and this one.
static FORKS: AtomicU32 = AtomicU32::new(0);

/// The process in which something was made. Comparing it costs no system call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Generation(u32);

impl Generation {
    pub fn current() -> Self {
        extern "C" fn count_fork() {
            FORKS.fetch_add(1, Relaxed);
        }
        static REGISTERED: Once = Once::new();
        // SAFETY: the handler only adds to an atomic, which is allowed in the child of a fork.
        REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(count_fork)) });
        Self(FORKS.load(Relaxed))
    }

    /// Whether the calling process is a forked child of the one that this stands for.
    #[inline]
    pub fn has_forked(self) -> bool {
        FORKS.load(Relaxed) != self.0
    }
}
