//! Threads: their processor time, their priority, and interrupting one.

mod interrupt;

use std::time::Duration;

use rustix::process::Pid;

pub(crate) use self::interrupt::{InterruptOutcome, with_interrupts_allowed};

/// A thread, as another thread can observe it.
#[derive(Clone, Copy)]
pub(crate) struct Thread {
    kernel_id: Pid,
    handle: libc::pthread_t,
    clock: libc::clockid_t,
}

impl Thread {
    pub fn current() -> Self {
        let handle = current_handle();
        let mut clock = libc::CLOCK_MONOTONIC;
        // SAFETY: the calling thread is alive, and `clock` is a valid place for the answer.
        unsafe { libc::pthread_getcpuclockid(handle, &mut clock) };
        Self { kernel_id: rustix::thread::gettid(), handle, clock }
    }

    /// Whether it is the calling thread. This costs less than asking the standard library.
    #[cfg(feature = "capi")]
    #[inline(always)]
    pub fn is_current(self) -> bool {
        self.handle == current_handle()
    }

    /// The processor time that it has used.
    pub fn processor_time(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place for the answer. The clock of a thread that has ended is only an error.
        unsafe { libc::clock_gettime(self.clock, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Lets it run only when nothing else wants the processor.
    pub fn lower_to_idle_priority(self) {
        let parameters = libc::sched_param { sched_priority: 0 };
        // SAFETY: the parameters are valid for the call, which changes nothing but scheduling.
        unsafe { libc::sched_setscheduler(self.kernel_id.as_raw_nonzero().get(), libc::SCHED_IDLE, &parameters) };
    }

    /// Interrupts the thread wherever it is, and runs `action` on it. Waits at most `patience` for that to begin.
    ///
    /// # Safety
    ///
    /// The thread must be alive throughout. `action` runs in a signal handler, so it must not lock, allocate or panic.
    pub unsafe fn interrupt(self, patience: Duration, action: &(dyn Fn() + Sync)) -> InterruptOutcome {
        // SAFETY: the caller makes the same promises.
        unsafe { interrupt::run_on(self.handle, patience, action) }
    }
}

#[inline(always)]
fn current_handle() -> libc::pthread_t {
    // SAFETY: this call has no preconditions.
    unsafe { libc::pthread_self() }
}
