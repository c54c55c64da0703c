//! The overlay window. Only a back end knows which desktop it is on: see `backend`.

mod backend;
mod bounds;
mod options;
#[cfg(feature = "lua")]
mod overlay;
mod presenter;
#[cfg(feature = "lua")]
mod remote;
mod stage;
mod x11;

use std::time::Duration;

pub use self::backend::Abilities;
use self::backend::{Backend, Event, FollowedState};
use self::options::DEFAULT_FPS;
pub use self::options::{Follow, WindowOptions};
#[cfg(feature = "lua")]
pub use self::overlay::{Overlay, Status};
use self::presenter::Presenter;
#[cfg(feature = "lua")]
pub use self::remote::Remote;
use self::stage::Stage;
pub use self::x11::exit_on_lost_display;
use crate::bitmap::Image;
use crate::canvas::Capacity;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::geometry::View;
use crate::keys::Hotkey;

/// A transparent, click-through window that shows frames. An `Overlay` is one of these with its scripts.
///
/// All windows that are open at one time belong to one thread, which must be that of the host's own GLFW windows if it
/// has any. A window leaves the host's current GL context, events, windows, signals and locale as they were.
///
/// ```no_run
/// use std::time::Duration;
/// use luahud::{Hud, Options, Window, WindowOptions};
///
/// let mut window = Window::open(WindowOptions::default())?;
/// let mut hud = Hud::new(Options { capacity: window.capacity(), ..Options::default() });
/// while window.pump(Duration::from_millis(16))? {
///     window.present(hud.frame_with(window.view(), 0.0, |ui| ui.value("answer", 42)))?;
/// }
/// # Ok::<(), luahud::Error>(())
/// ```
pub struct Window {
    backend: Box<dyn Backend>,
    options: WindowOptions,
    stage: Stage,
    presenter: Presenter,
    is_visible: bool,
    is_open: bool,
    /// The keys whose presses are passed on. The toggle key is taken besides.
    hotkeys: Vec<Hotkey>,
    presses: Vec<Hotkey>,
    messages: Vec<String>,
}

impl Window {
    /// Opens the window. An overlay appears with its first frame.
    pub fn open(options: WindowOptions) -> Result<Self> {
        if options.stats || options.frames_per_second() != DEFAULT_FPS {
            fail!(InvalidInput, "'fps' and 'stats' are for an Overlay; a Window shows the frames that it is given");
        }
        Self::open_ignoring_pacing(options)
    }

    /// Opens the window, and leaves `fps` and `stats` to the caller.
    fn open_ignoring_pacing(options: WindowOptions) -> Result<Self> {
        options.check()?;
        let backend = backend::open(&options)?;
        let layout = backend.layout();
        if let Some(name) = &options.monitor
            && layout.find_monitor(name).is_none()
        {
            let known = layout.describe_monitors().join(", ");
            fail!(NotFound, "there is no monitor '{name}'; choose one by number or name: {known}");
        }
        let mut stage = Stage::default();
        stage.update(&options, layout);
        let mut window = Self {
            backend,
            stage,
            presenter: Presenter::new(options.windowed),
            options,
            is_visible: true,
            is_open: true,
            hotkeys: Vec::new(),
            presses: Vec::new(),
            messages: Vec::new(),
        };
        window.set_hotkeys(&[]);
        window.explain_follow();
        Ok(window)
    }

    fn explain_follow(&mut self) {
        let wanted = match &self.options.follow {
            Some(Follow::Title(part)) => format!("a window with '{part}' in its title"),
            Some(Follow::Window(id)) => format!("the window {id:#x}"),
            Some(Follow::Process(_)) | None => return,
        };
        if self.abilities().is_wayland {
            let message = "on Wayland only X11 windows can be followed; start the program with WAYLAND_DISPLAY unset, or choose a monitor instead";
            self.messages.push(message.into());
        }
        if self.backend.layout().followed == FollowedState::Absent {
            self.messages.push(format!("waiting for {wanted}"));
        }
    }

    /// What this driver can hold, for [`Options::capacity`](crate::Options::capacity).
    pub fn capacity(&self) -> Capacity {
        self.backend.capacity()
    }

    /// What this desktop can do.
    pub fn abilities(&self) -> Abilities {
        self.backend.abilities()
    }

    /// The picture to make frames for.
    pub fn view(&self) -> View {
        self.stage.view()
    }

    /// Whether frames can be seen: the HUD is not hidden, and nor is the window that it follows.
    pub fn is_shown(&self) -> bool {
        self.is_visible && self.stage.is_available
    }

    /// Whether the HUD is to be shown.
    pub fn is_visible(&self) -> bool {
        self.is_visible
    }

    /// Shows or hides the HUD, from the next [`present`](Self::present).
    pub fn set_visible(&mut self, is_visible: bool) {
        self.is_visible = is_visible;
    }

    /// Takes these keys from whichever program has the focus, as well as the toggle key.
    pub fn set_hotkeys(&mut self, keys: &[Hotkey]) {
        let has_new_keys = keys.iter().any(|key| !self.hotkeys.contains(key));
        if has_new_keys && self.abilities().is_wayland {
            let message = "on Wayland keys arrive only while an X11 window has the focus; have a desktop shortcut send the HUD a line, and use hud.on_line";
            self.messages.push(message.into());
        }
        self.hotkeys = keys.to_vec();
        let mut all_keys = keys.to_vec();
        all_keys.extend(self.options.toggle_key);
        for problem in self.backend.set_hotkeys(&all_keys) {
            self.messages.push(problem.to_string());
        }
    }

    /// The hotkeys that were pressed since this was last asked.
    pub fn take_presses(&mut self) -> Vec<Hotkey> {
        std::mem::take(&mut self.presses)
    }

    /// What the user should be told, such as that a key is taken.
    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// Follows the desktop, waiting up to `timeout` for something to happen. Returns whether the window is still open.
    pub fn pump(&mut self, timeout: Duration) -> Result<bool> {
        let timeout = if self.is_open { timeout } else { Duration::ZERO };
        for event in self.backend.wait(timeout)? {
            match event {
                Event::NeedsRedraw => self.presenter.invalidate(),
                Event::Pressed(key) => self.press(key),
                Event::CloseRequested => self.is_open = false,
            }
        }
        self.stage.update(&self.options, self.backend.layout());
        Ok(self.is_open)
    }

    fn press(&mut self, key: Hotkey) {
        if self.options.toggle_key == Some(key) {
            self.is_visible = !self.is_visible;
        }
        if self.hotkeys.contains(&key) {
            self.presses.push(key);
        }
    }

    /// Shows a frame. If it is on screen already, nothing is uploaded, drawn or swapped.
    pub fn present(&mut self, frame: &Frame) -> Result<()> {
        if self.is_shown() {
            self.presenter.show(&mut *self.backend, frame, self.stage.area)
        } else {
            self.presenter.hide(&mut *self.backend, self.stage.area)
        }
    }

    /// How many times a frame has been drawn and swapped.
    pub fn frames_drawn(&self) -> u64 {
        self.presenter.frames_drawn()
    }

    /// A whole frame as a picture with a clear background.
    pub fn picture(&mut self, frame: &Frame) -> Result<Image> {
        self.backend.picture(frame)
    }
}
