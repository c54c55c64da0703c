//! The worker's thread, and what it shares with the window's.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::clock::{ScriptClock, next_due};
use super::gate::CallbackGate;
use crate::error::Result;
use crate::frame::Frame;
use crate::geometry::View;
use crate::hud::Hud;
use crate::hud::script_list::ScriptList;
use crate::hud::stats::CostPanel;
use crate::keys::Hotkey;
use crate::limits;
use crate::script::{StuckHandler, VersionId};
use crate::store::Value;
use crate::sync::lock;
use crate::sys::spawn::{spawn, spawn_for_programs};

/// A function of the host that any thread may call.
pub(crate) type SharedFunction = Arc<dyn Fn(&[Value]) -> Result<Vec<Value>> + Send + Sync>;

/// What the window's thread decides.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct FrameSettings {
    pub view: View,
    pub is_shown: bool,
    pub is_paused: bool,
}

#[derive(Default)]
pub(super) struct WorkerState {
    pub settings: FrameSettings,
    /// Those that the frame under way was started with.
    current_settings: FrameSettings,
    pub presses: Vec<Hotkey>,
    pub functions: Vec<(String, SharedFunction)>,
    /// Whether the next frame is wanted before it is due.
    is_urgent: bool,
    pub is_closed: bool,
    pub clock: ScriptClock,
    /// A frame that differs from the last, until the window takes it.
    pub new_frame: Option<Frame>,
    pub hotkeys: Vec<Hotkey>,
    pub frames_run: u64,
    /// How long the window took to draw its last frame.
    pub draw_time: Duration,
    /// The thread that runs the HUD, until it ends.
    pub thread: Option<JoinHandle<()>>,
    /// Threads that were left behind in native calls.
    stuck_threads: Vec<JoinHandle<()>>,
}

pub(super) struct WorkerShared {
    pub state: Mutex<WorkerState>,
    pub changed: Condvar,
    pub scripts: ScriptList,
    pub gate: CallbackGate,
    pub period: Duration,
    pub shows_cost: bool,
    /// Tells the window's thread that there is something to take.
    pub wake_window: Box<dyn Fn() + Send + Sync>,
}

impl WorkerShared {
    /// Makes the next frame start at once.
    pub fn request_frame(&self, state: &mut WorkerState) {
        state.is_urgent = true;
        self.changed.notify_all();
    }

    /// Starts the thread, unless it runs or has been ended.
    pub fn start_thread(self: &Arc<Self>, state: &mut WorkerState) -> Result<()> {
        if state.thread.is_none() && !state.is_closed {
            let shared = self.clone();
            let run = move || shared.run();
            let is_trusted = self.scripts.options.trust;
            state.thread = Some(if is_trusted { spawn_for_programs("scripts", run) } else { spawn("scripts", run) }?);
        }
        Ok(())
    }

    /// Leaves the thread behind in the native call of this version, and starts another.
    fn replace_thread(self: &Arc<Self>, stuck: VersionId) {
        self.scripts.stop_stuck(stuck);
        let mut state = lock(&self.state);
        let stuck_thread = state.thread.take();
        state.stuck_threads.extend(stuck_thread);
        self.changed.notify_all();
        if let Err(error) = self.start_thread(&mut state) {
            self.scripts.options.report(&format!("luahud: {error}"));
        }
    }

    fn run(self: Arc<Self>) {
        let shared = self.clone();
        let on_stuck =
            StuckHandler { abandons_thread: true, handle: Arc::new(move |stuck| shared.replace_thread(stuck)) };
        let mut hud = Hud::resume(self.scripts.clone(), Some(on_stuck));
        let mut cost_panel = self.shows_cost.then(CostPanel::default);
        let mut due = Instant::now();
        while let Some(state) = self.wait_for_frame(due) {
            let start = Instant::now();
            let draw_time = state.draw_time;
            due = next_due(due, start, self.period);
            self.begin_frame(&mut hud, state);
            self.end_frame(&mut hud, Ok(()), cost_panel.as_ref());
            if hud.scripts.is_abandoned() {
                return;
            }
            if let Some(cost_panel) = &mut cost_panel {
                cost_panel.add_frame(start, draw_time, &hud.last_frame);
            }
        }
        hud.scripts.snapshot_states();
        drop(hud);
        lock(&self.state).thread = None;
        self.changed.notify_all();
    }

    /// Waits until a frame is due or urgent. `None` means that the worker is closed.
    fn wait_for_frame(&self, due: Instant) -> Option<MutexGuard<'_, WorkerState>> {
        let state = lock(&self.state);
        let timeout = due.saturating_duration_since(Instant::now());
        let has_to_wait = |state: &mut WorkerState| !state.is_urgent && !state.is_closed;
        let waited = self.changed.wait_timeout_while(state, timeout, has_to_wait);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_urgent = false;
        if state.is_closed { None } else { Some(state) }
    }

    /// Moves the clock, gives the HUD what the window's thread has left for it, and starts its frame.
    pub fn begin_frame(&self, hud: &mut Hud, mut state: MutexGuard<'_, WorkerState>) {
        let settings = state.settings;
        state.current_settings = settings;
        state.clock.tick(settings.is_paused);
        let time = state.clock.time;
        hud.scripts.presses.append(&mut state.presses);
        let new_functions = state.functions[hud.scripts.function_count()..].to_vec();
        state.stuck_threads.retain(|thread| !thread.is_finished());
        let limit = limits::STUCK_THREADS;
        hud.scripts.may_reload = state.stuck_threads.len() < limit;
        drop(state);

        for (name, function) in new_functions {
            hud.add_function(&name, move |arguments| function(arguments));
        }
        if !hud.scripts.may_reload {
            self.scripts.options.store.notify(&format!(
                "scripts are stuck in {limit} native calls, which is the limit, so saves are ignored; restart luahud"
            ));
        }
        hud.begin(settings.view, time);
    }

    /// Runs the scripts, with or without drawing, and leaves the result to be taken.
    pub fn end_frame(&self, hud: &mut Hud, host_result: Result<()>, cost_panel: Option<&CostPanel>) {
        let settings = lock(&self.state).current_settings;
        let serial_before = hud.last_frame.serial;
        if settings.is_paused {
            // What the host drew is not shown, but its panels must be closed.
            let _ = hud.ui().flush();
            return;
        }
        if settings.is_shown {
            hud.end_with(host_result, |ui| cost_panel.map_or(Ok(()), |cost_panel| cost_panel.draw(ui)));
        } else {
            hud.end_hidden();
        }
        if hud.scripts.is_abandoned() {
            return;
        }
        let new_frame = (hud.last_frame.serial != serial_before).then(|| hud.last_frame.clone());
        let hotkeys = hud.hotkeys();

        let mut state = lock(&self.state);
        let has_news = new_frame.is_some() || hotkeys != state.hotkeys;
        state.frames_run += u64::from(settings.is_shown);
        state.hotkeys = hotkeys;
        if new_frame.is_some() {
            state.new_frame = new_frame;
        }
        drop(state);
        if has_news {
            (self.wake_window)();
        }
    }
}
