//! Small helpers for what threads share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Locks a mutex, also after another thread panicked with it: a HUD with odd data beats a dead host.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Times one-off work, such as finding a font, that a script must not be blamed for.
///
/// The count is in nanoseconds. Its top bit is set while such work is under way.
#[derive(Clone, Default)]
pub(crate) struct ExemptTimer(Arc<AtomicU64>);

impl ExemptTimer {
    const BUSY: u64 = 1 << 63;

    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.0.fetch_or(Self::BUSY, Relaxed);
        let start = Instant::now();
        let result = work();
        self.0.store(before + start.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    /// The time spent so far, or `None` in the middle of such work.
    #[cfg(feature = "lua")]
    pub fn spent(&self) -> Option<std::time::Duration> {
        let count = self.0.load(Relaxed);
        (count & Self::BUSY == 0).then(|| std::time::Duration::from_nanos(count))
    }
}
