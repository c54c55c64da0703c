//! Stops a call that has used up its budget. Until then it costs the script nothing.
//!
//! A budget is processor time of the script's thread, so a debugger, SIGSTOP or a sleeping laptop uses none of it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::fault::Failure;
use super::raw::Coroutine;
use crate::limits;
use crate::sync::{ExemptTimer, lock, spawn};
use crate::sys::thread::Thread;

const SHORTEST_NAP: Duration = Duration::from_millis(2);
const LONGEST_NAP: Duration = Duration::from_millis(100);

/// What to do about a script that is stuck in a native call.
#[derive(Clone)]
pub(crate) struct Rescue {
    /// Whether its thread is given up, so that it may do nothing more if it ever returns.
    pub abandons: bool,
    /// Takes the script's number, on the watchdog's thread.
    pub call: Arc<dyn Fn(usize) + Send + Sync>,
}

struct Running {
    seat: usize,
    start: Instant,
    budget: Duration,
    /// Time spent computing, in exempt_timer, waiting, and since it was stopped.
    busy: Duration,
    excused: Duration,
    waited: Duration,
    overdue: Duration,
    stop_reason: Option<String>,
}

#[derive(Default)]
struct State {
    running: Option<Running>,
    coroutines: Vec<Coroutine>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    closed: Condvar,
    is_abandoned: AtomicBool,
}

pub(crate) struct Watchdog {
    shared: Arc<Shared>,
    /// Set while the hook is being armed.
    pub(super) is_arming: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl State {
    fn stop(&mut self, reason: String, is_arming: &AtomicBool) {
        if let Some(running) = &mut self.running {
            running.stop_reason.get_or_insert(reason);
            self.coroutines.iter().for_each(|coroutine| coroutine.arm(is_arming));
        }
    }

    fn has_stopped(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.stop_reason.is_some())
    }
}

impl Watchdog {
    /// Watches the calling thread. No budget may be shorter than `shortest`.
    pub fn new(shortest: Duration, exempt_timer: ExemptTimer, rescue: Rescue) -> Self {
        let (shared, is_arming) = (Arc::<Shared>::default(), Arc::<AtomicBool>::default());
        let patrol = Patrol {
            shared: shared.clone(),
            is_arming: is_arming.clone(),
            thread: Thread::current(),
            exempt_timer,
            rescue,
        };
        let thread = spawn("watchdog", move || patrol.run(shortest.clamp(SHORTEST_NAP, LONGEST_NAP))).ok();
        Self { shared, is_arming, thread }
    }

    pub(super) fn enter<const N: usize>(
        &self,
        seat: usize,
        budget: Duration,
        coroutines: [Coroutine; N],
    ) -> Result<(), Failure> {
        if self.thread.is_none() || self.is_abandoned() {
            return Err(Failure::stop("cannot start the thread that guards scripts".into(), None));
        }
        let (zero, mut state) = (Duration::ZERO, lock(&self.shared.state));
        let start = Instant::now();
        state.running = Some(Running {
            seat,
            start,
            budget,
            busy: zero,
            excused: zero,
            waited: zero,
            overdue: zero,
            stop_reason: None,
        });
        state.coroutines.extend(coroutines);
        Ok(())
    }

    /// Returns why the call was stopped, if it was.
    pub(super) fn leave(&self) -> Option<String> {
        let mut state = lock(&self.shared.state);
        state.coroutines.clear();
        state.running.take()?.stop_reason
    }

    pub(super) fn push(&self, coroutine: Coroutine) {
        let mut state = lock(&self.shared.state);
        if state.has_stopped() {
            coroutine.arm(&self.is_arming);
        }
        state.coroutines.push(coroutine);
    }

    pub(super) fn pop(&self) {
        lock(&self.shared.state).coroutines.pop();
    }

    /// Stops the running call for a reason other than time.
    pub(super) fn stop(&self, reason: String) {
        lock(&self.shared.state).stop(reason, &self.is_arming);
    }

    pub(super) fn has_stopped(&self) -> bool {
        lock(&self.shared.state).has_stopped()
    }

    pub(super) fn wait_until_armed(&self) {
        drop(lock(&self.shared.state));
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
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The watchdog's own thread.
struct Patrol {
    shared: Arc<Shared>,
    is_arming: Arc<AtomicBool>,
    thread: Thread,
    exempt_timer: ExemptTimer,
    rescue: Rescue,
}

impl Patrol {
    fn run(self, longest_nap: Duration) {
        let mut state = lock(&self.shared.state);
        let mut nap = longest_nap;
        let mut chores_before = Duration::ZERO;
        while !state.is_closed {
            let (fell_asleep, busy_before) = (Instant::now(), self.thread.busy_time());
            state = self.shared.closed.wait_timeout(state, nap).unwrap_or_else(PoisonError::into_inner).0;
            let planned = std::mem::replace(&mut nap, longest_nap);
            let chores = self
                .exempt_timer
                .spent()
                .map(|spent| spent.saturating_sub(std::mem::replace(&mut chores_before, spent)));
            let Some(running) = &mut state.running else { continue };
            // A nap that took far longer than planned means that the whole process was held up.
            let passed = running.start.max(fell_asleep).elapsed().min(2 * planned);
            let busy = self.thread.busy_time().saturating_sub(busy_before).min(passed);
            let excused =
                chores.unwrap_or(passed).min(passed).min(limits::EXCUSED_TIME.saturating_sub(running.excused));
            running.excused += excused;
            running.busy += busy.saturating_sub(excused);
            if busy < passed / 50 {
                running.waited += passed - excused;
            }
            let (budget, patience) = (running.budget, limits::WAIT_TIME.max(running.budget));
            if running.stop_reason.is_none() {
                nap = budget.saturating_sub(running.busy).clamp(SHORTEST_NAP, longest_nap);
                if running.busy >= budget {
                    let ms = budget.as_millis();
                    state.stop(
                        format!(
                            "stopped after the time limit of {ms} ms; look for an endless loop, or raise --time-limit"
                        ),
                        &self.is_arming,
                    );
                } else if running.waited >= patience {
                    let ms = patience.as_millis();
                    state.stop(
                        format!("stopped after waiting for {ms} ms; read slow things with hud.tail or hud.command"),
                        &self.is_arming,
                    );
                }
                continue;
            }
            let was_stuck = running.overdue >= limits::STUCK_TIME;
            running.overdue += passed - excused;
            if running.overdue >= limits::STUCK_TIME && !was_stuck {
                let seat = running.seat;
                self.shared.is_abandoned.store(self.rescue.abandons, SeqCst);
                if self.rescue.abandons {
                    self.thread.make_idle();
                    state.is_closed = true;
                }
                drop(state);
                (self.rescue.call)(seat);
                state = lock(&self.shared.state);
            }
        }
    }
}
