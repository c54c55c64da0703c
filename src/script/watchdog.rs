//! Stops a call that has used up its budget. Until then it costs the script nothing.
//!
//! A budget is processor time of the script's thread, so a debugger, SIGSTOP or a sleeping laptop uses none of it.
//!
//! ```text
//! running ──budget used, or waited too long──► overdue ──returns──► a timeout
//!    └─returns─► in time                          └──not back after STUCK_TIME──► stuck in a native call
//! ```
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::raw::StopSwitch;
use crate::error::{Result, fail};
use crate::limits;
use crate::options::Options;
use crate::sync::{ExemptTimer, lock};
use crate::sys::spawn::{spawn, spawn_for_programs};
use crate::sys::thread::{InterruptOutcome, Thread};

const SHORTEST_SLEEP: Duration = Duration::from_millis(2);
const LONGEST_SLEEP: Duration = Duration::from_millis(100);
/// A thread that computes for less than one part in this many is waiting.
const WAITING_RATIO: u32 = 50;

/// One version of one of a HUD's scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VersionId {
    /// Which script, in the order that they were added.
    pub script: usize,
    /// Counts the versions of that script.
    pub number: u64,
}

/// What to do about a script that is stuck in a native call.
#[derive(Clone)]
pub(crate) struct StuckHandler {
    /// Whether its thread is given up, so that it may do nothing more if it ever returns.
    pub abandons_thread: bool,
    /// Called on the watchdog's thread.
    pub handle: Arc<dyn Fn(VersionId) + Send + Sync>,
}

/// Why the watchdog stopped a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timeout {
    /// It computed for its whole budget, which was this long.
    Computed(Duration),
    /// It waited for this long.
    Waited(Duration),
    /// It did not return for a long time after it was stopped.
    Stuck,
}

/// How a call under the watchdog went.
pub(super) struct Watched<T> {
    pub result: T,
    pub timeout: Option<Timeout>,
}

struct RunningCall {
    version: VersionId,
    stop_switch: Arc<StopSwitch>,
    start: Instant,
    budget: Duration,
    computed: Duration,
    waited: Duration,
    /// Time in one-off work, such as finding a font, which counts as neither.
    exempt: Duration,
    timeout: Option<Timeout>,
    /// Time since the timeout.
    overdue: Duration,
    has_been_interrupted: bool,
}

#[derive(Default)]
struct WatchState {
    call: Option<RunningCall>,
    is_closed: bool,
}

#[derive(Default)]
struct WatchShared {
    state: Mutex<WatchState>,
    closed: Condvar,
    is_abandoned: AtomicBool,
}

pub(crate) struct Watchdog {
    shared: Arc<WatchShared>,
    own_thread: Option<JoinHandle<()>>,
    /// A watchdog interrupts the thread that made it, so it must stay on that thread.
    _not_send: PhantomData<*const ()>,
}

/// Ends the watch on a call, also if that call panics: the thread must not be interrupted after it has gone.
struct WatchGuard<'a>(&'a WatchShared);

impl Drop for WatchGuard<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).call = None;
    }
}

impl Watchdog {
    /// Watches the calling thread. No budget may be shorter than the time limit.
    pub fn new(options: &Options, exempt_timer: ExemptTimer, on_stuck: StuckHandler) -> Self {
        let may_run_programs = options.trust && on_stuck.abandons_thread;
        let shared = Arc::<WatchShared>::default();
        let watchdog_thread = WatchdogThread {
            shared: shared.clone(),
            script_thread: Thread::current(),
            longest_sleep: options.time_limit.clamp(SHORTEST_SLEEP, LONGEST_SLEEP),
            exempt_timer,
            exempt_before: Duration::ZERO,
            on_stuck,
        };
        // A thread that takes over from a stuck one is started from the watchdog's, and may run programs.
        let run = move || watchdog_thread.run();
        let spawned = if may_run_programs { spawn_for_programs("watchdog", run) } else { spawn("watchdog", run) };
        Self { shared, own_thread: spawned.ok(), _not_send: PhantomData }
    }

    /// Runs `call`, and turns the switch on if it passes its budget.
    pub(super) fn watch<T>(
        &self,
        version: VersionId,
        budget: Duration,
        stop_switch: Arc<StopSwitch>,
        call: impl FnOnce() -> T,
    ) -> Result<Watched<T>> {
        if self.own_thread.is_none() || self.is_abandoned() {
            fail!(InvalidState, "cannot start the thread that guards scripts");
        }
        stop_switch.turn_off();
        lock(&self.shared.state).call = Some(RunningCall {
            version,
            stop_switch,
            start: Instant::now(),
            budget,
            computed: Duration::ZERO,
            waited: Duration::ZERO,
            exempt: Duration::ZERO,
            timeout: None,
            overdue: Duration::ZERO,
            has_been_interrupted: false,
        });
        let guard = WatchGuard(&self.shared);
        let result = call();
        std::mem::forget(guard);
        let ended = lock(&self.shared.state).call.take();
        Ok(Watched { result, timeout: ended.and_then(|call| call.timeout) })
    }

    /// Whether another thread has taken this one's place.
    pub fn is_abandoned(&self) -> bool {
        self.shared.is_abandoned.load(SeqCst)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.closed.notify_all();
        if let Some(own_thread) = self.own_thread.take() {
            let _ = own_thread.join();
        }
    }
}

/// How the script's thread spent one sleep of the watchdog.
struct Interval {
    length: Duration,
    computed: Duration,
    /// `None` if the thread is in the middle of exempt work.
    exempt: Option<Duration>,
}

impl RunningCall {
    fn account_for(&mut self, interval: Interval) {
        let exempt_left = limits::EXEMPT_TIME.saturating_sub(self.exempt);
        let exempt = interval.exempt.unwrap_or(interval.length).min(interval.length).min(exempt_left);
        let computed = interval.computed.min(interval.length);
        self.exempt += exempt;
        self.computed += computed.saturating_sub(exempt);
        if computed < interval.length / WAITING_RATIO {
            self.waited += interval.length - exempt;
        }
        let patience = limits::WAIT_TIME.max(self.budget);
        if self.timeout.is_some() {
            self.overdue += interval.length - exempt;
        } else if self.computed >= self.budget {
            self.timeout = Some(Timeout::Computed(self.budget));
        } else if self.waited >= patience {
            self.timeout = Some(Timeout::Waited(patience));
        }
    }
}

/// The watchdog's own thread.
struct WatchdogThread {
    shared: Arc<WatchShared>,
    script_thread: Thread,
    longest_sleep: Duration,
    exempt_timer: ExemptTimer,
    /// What that timer showed at the last look.
    exempt_before: Duration,
    on_stuck: StuckHandler,
}

impl WatchdogThread {
    fn run(mut self) {
        let shared = self.shared.clone();
        let mut state = lock(&shared.state);
        let mut next_sleep = self.longest_sleep;
        while !state.is_closed {
            let sleep = std::mem::replace(&mut next_sleep, self.longest_sleep);
            let fell_asleep = Instant::now();
            let computed_before = self.script_thread.processor_time();
            (state, _) = shared.closed.wait_timeout(state, sleep).unwrap_or_else(PoisonError::into_inner);
            let exempt = self.new_exempt_time();
            let Some(call) = &mut state.call else { continue };
            call.account_for(Interval {
                // A sleep that took far longer than planned means that the whole process was held up.
                length: call.start.max(fell_asleep).elapsed().min(2 * sleep),
                computed: self.script_thread.processor_time().saturating_sub(computed_before),
                exempt,
            });
            if call.timeout.is_none() {
                next_sleep = call.budget.saturating_sub(call.computed).clamp(SHORTEST_SLEEP, self.longest_sleep);
                continue;
            }
            if !call.has_been_interrupted {
                // SAFETY: the call cannot end while we hold the lock, so its thread is alive, and is the script's own.
                // `turn_on` is made for a signal handler.
                let outcome = unsafe { self.script_thread.interrupt(LONGEST_SLEEP, &|| call.stop_switch.turn_on()) };
                call.has_been_interrupted = outcome == InterruptOutcome::Done;
            }
            if call.overdue >= limits::STUCK_TIME && call.timeout != Some(Timeout::Stuck) {
                call.timeout = Some(Timeout::Stuck);
                let version = call.version;
                if self.on_stuck.abandons_thread {
                    shared.is_abandoned.store(true, SeqCst);
                    self.script_thread.lower_to_idle_priority();
                    state.is_closed = true;
                }
                drop(state);
                (self.on_stuck.handle)(version);
                state = lock(&shared.state);
            }
        }
    }

    /// The exempt work that has ended since the last look, or `None` in the middle of some.
    fn new_exempt_time(&mut self) -> Option<Duration> {
        let total = self.exempt_timer.spent()?;
        Some(total.saturating_sub(std::mem::replace(&mut self.exempt_before, total)))
    }
}
