//! Waits for the first of several descriptors.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};

/// Something to wait for. A descriptor that has failed, or whose other end has closed, always counts as ready.
pub(crate) struct Condition<'a>(PollFd<'a>);

impl<'a> Condition<'a> {
    pub fn readable(source: &'a impl AsFd) -> Self {
        Self(PollFd::new(source, PollFlags::IN))
    }

    #[cfg(feature = "cli")]
    pub fn writable(destination: &'a impl AsFd) -> Self {
        Self(PollFd::new(destination, PollFlags::OUT))
    }

    #[cfg(feature = "cli")]
    pub fn closed(descriptor: &'a impl AsFd) -> Self {
        Self(PollFd::new(descriptor, PollFlags::empty()))
    }

    /// Whether the condition holds, now or before the time is up.
    #[cfg(feature = "cli")]
    pub fn holds_within(self, time: Duration) -> bool {
        let [holds] = wait_for_any([self], Some(time));
        holds
    }

    #[cfg(feature = "cli")]
    pub fn holds(self) -> bool {
        self.holds_within(Duration::ZERO)
    }
}

/// Waits until a condition holds or the time is up, and gives the state of each.
pub(crate) fn wait_for_any<const N: usize>(conditions: [Condition<'_>; N], time: Option<Duration>) -> [bool; N] {
    let mut descriptors = conditions.map(|condition| condition.0);
    let time = time.and_then(|time| time.try_into().ok());
    // This fails only for want of memory, and then nothing counts as ready.
    let _ = rustix::io::retry_on_intr(|| poll(&mut descriptors, time.as_ref()));
    descriptors.map(|descriptor| !descriptor.revents().is_empty())
}

/// A flag that one thread raises, and another waits for as [`Condition::readable`].
pub(crate) struct Flag(OwnedFd);

impl Flag {
    pub fn new() -> io::Result<Self> {
        Ok(Self(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?))
    }

    pub fn raise(&self) {
        let _ = rustix::io::write(&self.0, &1u64.to_ne_bytes());
    }

    #[cfg(feature = "cli")]
    pub fn lower(&self) {
        let _ = rustix::io::read(&self.0, &mut [0; 8]);
    }
}

impl AsFd for Flag {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
