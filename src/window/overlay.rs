//! A window together with the thread that runs its scripts.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::remote::{Remote, RemoteJob};
use super::{Window, WindowOptions};
use crate::bitmap::Image;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::hud::{FrameSettings, Hud, ScriptStatus, Worker, WorkerOutput};
use crate::options::Options;
use crate::script::ScriptOrigin;
use crate::store::{Store, Value};
use crate::sys::memory;
use crate::ui::Ui;

/// How an overlay is doing.
#[derive(Clone, Debug)]
pub struct Status {
    /// Frames in which the scripts drew.
    pub frames_run: u64,
    /// Frames that were drawn and swapped. One that equals the last is not.
    pub frames_drawn: u64,
    /// Each script.
    pub scripts: Vec<ScriptStatus>,
}

/// A HUD in a transparent, click-through window of its own. The host needs no GL.
///
/// Scripts run on another thread, at their own rate, so not even one that is stuck can hold the host up. See
/// [`Window`] for which thread may own an overlay.
///
/// ```no_run
/// use luahud::{Options, Overlay, WindowOptions};
///
/// let mut overlay = Overlay::open(WindowOptions::default(), Options::default())?;
/// overlay.add_script("hud.lua");
/// while overlay.pump()? {
///     // The host's own frame goes here.
///     overlay.store().set("frame_ms", 16.4);
/// }
/// # Ok::<(), luahud::Error>(())
/// ```
pub struct Overlay {
    /// This is set once the host draws too. Scripts then run on its thread, since they share its frame.
    inline: Option<Hud>,
    worker: Worker,
    window: Window,
    options: Options,
    newest_frame: Option<Frame>,
    /// How long the last frame took to draw and swap.
    draw_time: Duration,
    is_paused: bool,
    is_open: bool,
    remote: Remote,
    jobs: mpsc::Receiver<RemoteJob>,
}

impl Overlay {
    /// Opens the window. Scripts start with the first pump.
    pub fn open(window: WindowOptions, options: Options) -> Result<Self> {
        let shows_stats = window.stats;
        let fps = window.frames_per_second();
        let window = Window::open_ignoring_pacing(window)?;
        let options = Options { capacity: window.capacity(), ..options };
        let wake = window.backend.waker();
        let (sender, jobs) = mpsc::channel();
        let remote = Remote::new(sender, wake.clone());
        let worker = Worker::new(options.clone(), Duration::from_secs_f64(1.0 / fps), shows_stats, move || wake());
        Ok(Self {
            inline: None,
            worker,
            window,
            options,
            newest_frame: None,
            draw_time: Duration::ZERO,
            is_paused: false,
            is_open: true,
            remote,
            jobs,
        })
    }

    /// The values and the log. Clone it to set values from other threads.
    pub fn store(&self) -> &Store {
        &self.options.store
    }

    /// The window, to show, hide or ask about.
    pub fn window(&mut self) -> &mut Window {
        &mut self.window
    }

    /// A handle for other threads.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// As [`Hud::add_script`].
    pub fn add_script(&mut self, path: impl AsRef<Path>) {
        self.worker.add(ScriptOrigin::new(path.as_ref(), None));
    }

    /// As [`Hud::add_source`].
    pub fn add_source(&mut self, name: &str, code: impl AsRef<[u8]>) {
        self.worker.add(ScriptOrigin::new(name.as_ref(), Some(code.as_ref())));
    }

    /// As [`Hud::add_function`]. The function is called on the scripts' thread.
    pub fn add_function(
        &mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Vec<Value>> + Send + Sync + 'static,
    ) {
        self.worker.add_function(name, Arc::new(function));
    }

    /// Reads every script again, as if it had been saved.
    pub fn reload(&mut self) {
        self.worker.reload();
    }

    /// Freezes the picture and the scripts' clock, or lets them go on. Data still comes in.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.worker.configure(self.frame_settings());
    }

    /// Makes the next pump say that the overlay is closed.
    pub fn close(&mut self) {
        self.is_open = false;
    }

    /// How it is doing.
    pub fn status(&self) -> Status {
        Status {
            frames_run: self.worker.frames_run(),
            frames_drawn: self.window.frames_drawn(),
            scripts: self.worker.status(),
        }
    }

    /// The newest frame, whole, with a clear background.
    pub fn screenshot(&mut self) -> Result<Image> {
        let Some(frame) = &self.newest_frame else { fail!(InvalidState, "the overlay has not drawn a frame yet") };
        self.window.picture(frame)
    }

    /// Follows the desktop and shows the newest frame, without waiting. Returns whether the overlay is still open.
    pub fn pump(&mut self) -> Result<bool> {
        if self.inline.is_some() { self.pump_with(|_| Ok(())) } else { self.step(Duration::ZERO) }
    }

    /// As [`pump`](Self::pump), with `draw` going before the scripts.
    ///
    /// From then on, scripts run inside each pump, as those of a [`Hud`] do, and a stuck one holds the host up.
    pub fn pump_with(&mut self, draw: impl FnOnce(&mut Ui) -> Result<()>) -> Result<bool> {
        let drawn = draw(&mut self.begin().ui());
        self.end(drawn)
    }

    /// Starts a frame that the host draws into.
    pub(crate) fn begin(&mut self) -> &mut Hud {
        let settings = self.frame_settings();
        let hud = self.inline.get_or_insert_with(|| self.worker.move_to_caller());
        self.worker.configure(settings);
        self.worker.begin(hud);
        hud
    }

    /// Ends that frame, and pumps.
    pub(crate) fn end(&mut self, drawn: Result<()>) -> Result<bool> {
        if let Some(hud) = &mut self.inline {
            self.worker.end(hud, drawn);
        }
        self.step(Duration::ZERO)
    }

    #[cfg(feature = "capi")]
    pub(crate) fn inline_hud(&mut self) -> Option<&mut Hud> {
        self.inline.as_mut()
    }

    /// Pumps until the overlay is closed, sleeping whenever there is nothing to do.
    ///
    /// At its start, and after the first frame, it hands the process's free memory back to the system.
    pub fn run(&mut self) -> Result<()> {
        self.window.backend.set_keeps_context(true);
        let result = self.pump_until_closed();
        self.window.backend.set_keeps_context(false);
        result
    }

    fn pump_until_closed(&mut self) -> Result<()> {
        // The GL driver frees megabytes once it has started, and again once it has drawn.
        memory::return_free_memory();
        let mut awaits_first_frame = self.window.frames_drawn() == 0;
        while self.step(Duration::MAX)? {
            if awaits_first_frame && self.window.frames_drawn() > 0 {
                awaits_first_frame = false;
                memory::return_free_memory();
            }
        }
        Ok(())
    }

    fn frame_settings(&self) -> FrameSettings {
        FrameSettings { view: self.window.view(), is_shown: self.window.is_shown(), is_paused: self.is_paused }
    }

    /// One pump, which waits up to `timeout`. It returns what [`pump`](Self::pump) does.
    fn step(&mut self, timeout: Duration) -> Result<bool> {
        self.worker.configure(self.frame_settings());
        self.worker.start()?;
        for message in self.window.take_messages() {
            self.options.report(&format!("luahud: {message}"));
        }
        if !self.window.pump(timeout)? {
            self.is_open = false;
        }
        for key in self.window.take_presses() {
            self.worker.press(key);
        }

        let WorkerOutput { new_frame, hotkeys } = self.worker.take_output(self.draw_time);
        if new_frame.is_some() {
            self.newest_frame = new_frame;
        }
        if hotkeys != self.window.hotkeys {
            self.window.set_hotkeys(&hotkeys);
        }
        self.present()?;

        while let Ok(job) = self.jobs.try_recv() {
            job(self);
            self.present()?;
        }
        Ok(self.is_open)
    }

    fn present(&mut self) -> Result<()> {
        let Some(frame) = &self.newest_frame else { return Ok(()) };
        let start = Instant::now();
        let drawn_before = self.window.frames_drawn();
        self.window.present(frame)?;
        if self.window.frames_drawn() > drawn_before {
            self.draw_time = start.elapsed();
        }
        Ok(())
    }
}
