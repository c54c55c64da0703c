//! A clock that is cheap to read.

use rustix::time::{ClockId, Timespec, clock_gettime};

/// A tick of the scheduler, which lasts a few milliseconds. It only tells whether time has moved on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Tick(Timespec);

impl Tick {
    #[inline]
    pub fn now() -> Self {
        Self(clock_gettime(ClockId::MonotonicCoarse))
    }
}
