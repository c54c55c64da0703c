//! A HUD on a thread of its own, which is replaced if a script gets stuck in a native call.
//!
//! ```text
//! the window's thread ── settings, key presses, the host's functions ──► the worker's thread
//!                     ◄───────── new frames, wanted hotkeys ───────────
//! ```

mod clock;
mod gate;
mod thread;

use std::sync::{Arc, Condvar, Mutex, Weak};
use std::time::Duration;

use self::gate::CallbackGate;
pub(crate) use self::thread::FrameSettings;
use self::thread::{SharedFunction, WorkerShared};
use super::Hud;
use super::script_list::{ScriptList, ScriptStatus};
use crate::error::Result;
use crate::frame::Frame;
use crate::keys::Hotkey;
use crate::options::Options;
use crate::script::ScriptOrigin;
use crate::sync::lock;

/// How long the end waits for a frame that is under way.
const CLOSE_TIME: Duration = Duration::from_millis(300);

pub(crate) struct WorkerOutput {
    /// The newest frame, unless that has been taken before.
    pub new_frame: Option<Frame>,
    /// The keys that scripts wait for.
    pub hotkeys: Vec<Hotkey>,
}

/// The window's handle to that thread.
pub(crate) struct Worker {
    shared: Arc<WorkerShared>,
}

impl Worker {
    /// Nothing runs until [`start`](Self::start).
    pub fn new(
        mut options: Options,
        period: Duration,
        shows_cost: bool,
        wake_window: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let gate = CallbackGate::default();
        options.on_message = gate.guard(options.on_message);
        options.on_print = gate.guard(options.on_print);
        let shared = Arc::new_cyclic(|shared: &Weak<WorkerShared>| {
            let shared = shared.clone();
            let on_file_change = move || {
                if let Some(shared) = shared.upgrade() {
                    shared.request_frame(&mut lock(&shared.state));
                }
            };
            WorkerShared {
                state: Mutex::default(),
                changed: Condvar::new(),
                scripts: ScriptList::new(&options, on_file_change),
                gate,
                period,
                shows_cost,
                wake_window: Box::new(wake_window),
            }
        });
        Self { shared }
    }

    pub fn add(&self, origin: ScriptOrigin) {
        self.shared.scripts.add(origin);
    }

    pub fn add_function(&self, name: &str, function: SharedFunction) {
        let gate = self.shared.gate.clone();
        let guarded: SharedFunction =
            Arc::new(move |arguments| gate.call(|| function(arguments)).unwrap_or(Ok(Vec::new())));
        lock(&self.shared.state).functions.push((name.to_owned(), guarded));
    }

    pub fn reload(&self) {
        self.shared.scripts.request_reload();
        self.shared.request_frame(&mut lock(&self.shared.state));
    }

    pub fn press(&self, key: Hotkey) {
        let mut state = lock(&self.shared.state);
        if !state.settings.is_paused {
            state.presses.push(key);
            self.shared.request_frame(&mut state);
        }
    }

    pub fn configure(&self, settings: FrameSettings) {
        let mut state = lock(&self.shared.state);
        if state.settings != settings {
            state.settings = settings;
            self.shared.request_frame(&mut state);
        }
    }

    /// Starts the thread, unless it runs or has been ended.
    pub fn start(&self) -> Result<()> {
        self.shared.start_thread(&mut lock(&self.shared.state))
    }

    /// `draw_time` is how long the window took over its last frame.
    pub fn take_output(&self, draw_time: Duration) -> WorkerOutput {
        let mut state = lock(&self.shared.state);
        state.draw_time = draw_time;
        let new_frame = if state.settings.is_paused { None } else { state.new_frame.take() };
        WorkerOutput { new_frame, hotkeys: state.hotkeys.clone() }
    }

    pub fn frames_run(&self) -> u64 {
        lock(&self.shared.state).frames_run
    }

    pub fn status(&self) -> Vec<ScriptStatus> {
        let time = lock(&self.shared.state).clock.time;
        self.shared.scripts.status(time)
    }

    /// Ends the thread, and waits at most this long for that.
    fn stop(&self, patience: Duration) {
        let mut state = lock(&self.shared.state);
        state.is_closed = true;
        self.shared.changed.notify_all();
        drop(self.shared.changed.wait_timeout_while(state, patience, |state| state.thread.is_some()));
    }

    /// Ends the thread, and returns a HUD that runs the same scripts on the calling one.
    pub fn move_to_caller(&self) -> Hud {
        // The watchdog sees to it that the thread ends or is left behind.
        self.stop(Duration::MAX);
        Hud::resume(self.shared.scripts.clone(), None)
    }

    /// Starts a frame of the HUD that [`move_to_caller`](Self::move_to_caller) gave.
    pub fn begin(&self, hud: &mut Hud) {
        self.shared.begin_frame(hud, lock(&self.shared.state));
    }

    /// Ends that frame. `host_result` is how the host's own drawing went.
    pub fn end(&self, hud: &mut Hud, host_result: Result<()>) {
        self.shared.end_frame(hud, host_result, None);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop(CLOSE_TIME);
        self.shared.scripts.close();
        // A thread that is slow to end would report these only after the gate has closed.
        super::report_last_notices(&self.shared.scripts.options);
        self.shared.gate.close();
    }
}
