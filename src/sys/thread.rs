//! Threads.

use std::time::Duration;

use rustix::process::Pid;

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
