//! A HUD on a thread of its own, which is replaced if a script gets stuck in a native call.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, RwLock, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::scripts::Cast;
use super::stats::Stats;
use super::{Hud, ScriptStatus};
use crate::error::Result;
use crate::frame::Frame;
use crate::geometry::View;
use crate::keys::Hotkey;
use crate::limits;
use crate::options::{Callback, Options};
use crate::script::{Rescue, ScriptOrigin};
use crate::store::Value;
use crate::sync::{lock, spawn};

/// How long the end waits for a frame that is under way.
const CLOSE_TIME: Duration = Duration::from_millis(300);

pub(crate) type Function = Arc<dyn Fn(&[Value]) -> Result<Vec<Value>> + Send + Sync>;

/// What the window's thread decides.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct FrameSettings {
    pub view: View,
    pub is_shown: bool,
    pub is_paused: bool,
}

#[derive(Default)]
struct State {
    orders: FrameSettings,
    /// Those that the frame under way was started with.
    frame_orders: FrameSettings,
    presses: Vec<Hotkey>,
    functions: Vec<(String, Function)>,
    /// Whether the next frame is wanted before it is due.
    is_urgent: bool,
    is_closed: bool,
    /// The scripts' clock, and when it last moved.
    clock: (f64, Option<Instant>),
    /// A frame that differs from the last, until the window takes it.
    frame: Option<Frame>,
    hotkeys: Vec<Hotkey>,
    frames_run: u64,
    draw_time: Duration,
    /// The thread that runs the HUD, until it ends, and those that were left behind.
    thread: Option<JoinHandle<()>>,
    stuck: Vec<JoinHandle<()>>,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    cast: Cast,
    gate: Gate,
    period: Duration,
    shows_stats: bool,
    /// Tells the window's thread that there is something to take.
    wake: Box<dyn Fn() + Send + Sync>,
}

/// Keeps a thread that is slow to end from calling a host that has closed the HUD.
#[derive(Clone, Default)]
struct Gate(Arc<RwLock<bool>>);

impl Gate {
    fn pass<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        let is_closed = self.0.read().unwrap_or_else(PoisonError::into_inner);
        (!*is_closed).then(call)
    }

    fn guard(&self, callback: Option<Callback>) -> Option<Callback> {
        let gate = self.clone();
        callback.map(|callback| -> Callback { Arc::new(move |text| _ = gate.pass(|| callback(text))) })
    }

    /// Waits for calls that are under way.
    fn close(&self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = true;
    }
}

pub(crate) struct Worker(Arc<Shared>);

impl Worker {
    /// Nothing runs until [`start`](Self::start).
    pub fn new(options: Options, period: Duration, shows_stats: bool, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let gate = Gate::default();
        let options =
            Options { on_message: gate.guard(options.on_message), on_print: gate.guard(options.on_print), ..options };
        Self(Arc::new_cyclic(|shared: &Weak<Shared>| {
            let shared = shared.clone();
            let cast = Cast::new(&options, move || {
                if let Some(shared) = shared.upgrade() {
                    shared.hurry(|_| {});
                }
            });
            Shared {
                state: Mutex::default(),
                changed: Condvar::new(),
                cast,
                gate,
                period,
                shows_stats,
                wake: Box::new(wake),
            }
        }))
    }

    pub fn add(&self, origin: ScriptOrigin) {
        self.0.cast.add(origin);
    }

    pub fn add_function(&self, name: &str, function: Function) {
        let gate = self.0.gate.clone();
        lock(&self.0.state).functions.push((
            name.to_owned(),
            Arc::new(move |arguments| gate.pass(|| function(arguments)).unwrap_or(Ok(Vec::new()))),
        ));
    }

    pub fn reload(&self) {
        self.0.cast.reload();
        self.0.hurry(|_| {});
    }

    pub fn press(&self, key: Hotkey) {
        self.0.hurry(|state| state.presses.extend(Some(key).filter(|_| !state.orders.is_paused)));
    }

    pub fn configure(&self, orders: FrameSettings) {
        if lock(&self.0.state).orders != orders {
            self.0.hurry(|state| state.orders = orders);
        }
    }

    /// Starts the thread, unless it runs or has been ended.
    pub fn start(&self) -> Result<()> {
        self.0.start(&mut lock(&self.0.state))
    }

    /// The newest frame, if it is new, and the keys that scripts wait for.
    pub fn take(&self, draw_time: Duration) -> (Option<Frame>, Vec<Hotkey>) {
        let mut state = lock(&self.0.state);
        state.draw_time = draw_time;
        let is_paused = state.orders.is_paused;
        (state.frame.take_if(|_| !is_paused), state.hotkeys.clone())
    }

    pub fn frames_run(&self) -> u64 {
        lock(&self.0.state).frames_run
    }

    pub fn status(&self) -> Vec<ScriptStatus> {
        let time = lock(&self.0.state).clock.0;
        self.0.cast.status(time)
    }

    /// Ends the thread, and waits so long for that.
    fn stop(&self, patience: Duration) {
        let mut state = lock(&self.0.state);
        state.is_closed = true;
        self.0.changed.notify_all();
        drop(self.0.changed.wait_timeout_while(state, patience, |state| state.thread.is_some()));
    }

    /// Ends the thread, and returns a HUD that runs the same scripts on the calling one.
    pub fn inline(&self) -> Hud {
        // The watchdog sees to it that the thread ends or is left behind.
        self.stop(Duration::MAX);
        Hud::resume(self.0.cast.clone(), None)
    }

    /// Starts a frame of that HUD.
    pub fn begin(&self, hud: &mut Hud) {
        self.0.begin(hud, lock(&self.0.state));
    }

    pub fn end(&self, hud: &mut Hud, drawn: Result<()>) {
        self.0.end(hud, drawn, None);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop(CLOSE_TIME);
        self.0.cast.close();
        self.0.gate.close();
    }
}

impl Shared {
    fn hurry(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        state.is_urgent = true;
        self.changed.notify_all();
    }

    fn start(self: &Arc<Self>, state: &mut State) -> Result<()> {
        if state.thread.is_none() && !state.is_closed {
            let shared = self.clone();
            state.thread = Some(spawn("scripts", move || shared.run())?);
        }
        Ok(())
    }

    /// Leaves the thread behind, and starts another.
    fn rescue(self: &Arc<Self>, seat: usize) {
        self.cast.blame(seat, true);
        let mut state = lock(&self.state);
        let stuck = state.thread.take();
        state.stuck.extend(stuck);
        self.changed.notify_all();
        if let Err(cause) = self.start(&mut state) {
            self.cast.options.say(&format!("luahud: {cause}"));
        }
    }

    fn run(self: Arc<Self>) {
        let shared = self.clone();
        let rescue = Rescue { abandons: true, call: Arc::new(move |seat| shared.rescue(seat)) };
        let mut hud = Hud::resume(self.cast.clone(), Some(rescue));
        let (mut due, mut stats) = (Instant::now(), Stats::default());
        loop {
            let mut state = lock(&self.state);
            let wait = due.saturating_duration_since(Instant::now());
            state = self
                .changed
                .wait_timeout_while(state, wait, |state| !state.is_urgent && !state.is_closed)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            if state.is_closed {
                break;
            }
            // Frames keep to a grid, and those that were missed are not made up for.
            let now = Instant::now();
            due = if now < due {
                due
            } else if now < due + self.period {
                due + self.period
            } else {
                now + self.period
            };
            state.is_urgent = false;
            let draw_time = state.draw_time;
            self.begin(&mut hud, state);
            self.end(&mut hud, Ok(()), Some(&stats).filter(|_| self.shows_stats));
            if self.shows_stats {
                stats.note(now, draw_time, &hud.last);
            }
            if hud.scripts.is_abandoned() {
                return;
            }
        }
        hud.scripts.save_states();
        drop(hud);
        lock(&self.state).thread = None;
        self.changed.notify_all();
    }

    /// Moves the clock, and starts a frame.
    fn begin(&self, hud: &mut Hud, mut state: MutexGuard<'_, State>) {
        let (orders, now) = (state.orders, Some(Instant::now()).filter(|_| !state.orders.is_paused));
        let time = state.clock.0 + now.zip(state.clock.1).map_or(0.0, |(now, last)| (now - last).as_secs_f64());
        (state.clock, state.frame_orders) = ((time, now), orders);
        hud.scripts.keys.append(&mut state.presses);
        let functions = state.functions[hud.scripts.function_count()..].to_vec();
        state.stuck.retain(|thread| !thread.is_finished());
        hud.scripts.may_reload = state.stuck.len() < limits::STUCK_THREADS;
        drop(state);
        for (name, function) in functions {
            hud.add_function(&name, move |arguments| function(arguments));
        }
        if !hud.scripts.may_reload {
            let limit = limits::STUCK_THREADS;
            self.cast.options.store.notify(&format!(
                "scripts are stuck in {limit} native calls, which is the limit, so saves are ignored; restart luahud"
            ));
        }
        hud.begin(orders.view, time);
    }

    /// Runs the scripts, with or without drawing, and leaves the result to be taken.
    fn end(&self, hud: &mut Hud, drawn: Result<()>, stats: Option<&Stats>) {
        let (orders, serial) = (lock(&self.state).frame_orders, hud.last.serial);
        match orders {
            FrameSettings { is_paused: true, .. } => return drop(hud.ui().flush()),
            FrameSettings { is_shown: true, .. } => {
                _ = hud.end_under(drawn, |ui| stats.map_or(Ok(()), |stats| stats.draw(ui)))
            }
            _ => hud.end_hidden(),
        }
        if hud.scripts.is_abandoned() {
            return;
        }
        let (frame, hotkeys) = ((hud.last.serial != serial).then(|| hud.last.clone()), hud.hotkeys());
        let mut state = lock(&self.state);
        state.frames_run += u64::from(orders.is_shown);
        let has_news = frame.is_some() || hotkeys != state.hotkeys;
        (state.frame, state.hotkeys) = (frame.or(state.frame.take()), hotkeys);
        drop(state);
        if has_news {
            (self.wake)();
        }
    }
}
