//! The overlay window.

mod cover;
mod current;
mod options;
#[cfg(feature = "lua")]
mod overlay;
mod surface;
mod x11;

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{EventfdFlags, PollFd, PollFlags};

use self::cover::Cover;
pub use self::options::{Follow, WindowOptions};
#[cfg(feature = "lua")]
pub use self::overlay::{Overlay, Remote, Status};
use self::surface::Surface;
pub use self::surface::exit_on_lost_display;
use self::x11::Desktop;
use crate::atlas::Contents;
use crate::bitmap::{Bitmap, Image};
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Result, error, fail};
use crate::frame::Frame;
use crate::geometry::{Area, View};
use crate::keys::Hotkey;

/// The title and class of our windows.
const CLASS: &str = "luahud";
const ORDINARY_SIZE: (u32, u32) = (960, 600);
const ORDINARY_BACKGROUND: Color = Color(0x0D0F_14FF);

/// What a desktop can do.
#[derive(Clone, Debug)]
pub struct Abilities {
    /// The GL driver's name for the device, and its version.
    pub driver: String,
    /// Whether the window has an alpha channel.
    pub has_alpha: bool,
    /// Whether a compositor runs.
    pub is_composited: bool,
    /// Whether the display is XWayland.
    pub is_wayland: bool,
    /// Each monitor's number, name and size.
    pub monitors: Vec<String>,
}

/// Ends a [`Window::pump`] that is waiting, from any thread.
#[derive(Clone)]
struct Waker(Arc<OwnedFd>);

#[cfg(feature = "lua")]
impl Waker {
    fn wake(&self) {
        let _ = rustix::io::write(&self.0, &1u64.to_ne_bytes());
    }
}

/// What is on screen.
struct Shown {
    serial: u64,
    atlas: Contents,
    is_composited: bool,
    /// The part of the frame that the window covers.
    covered: Area,
}

/// A transparent, click-through window that shows frames. An `Overlay` is one of these with its scripts.
///
/// Use it on one thread: the main one if the host has GLFW windows of its own. It leaves the host's current GL
/// context, events and windows as they were.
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
    surface: Surface,
    desktop: Desktop,
    options: WindowOptions,
    waker: Waker,
    /// Where the HUD's coordinates lie on screen, and whether that can be seen.
    stage: (Area, bool),
    is_visible: bool,
    shown: Option<Shown>,
    cover: Cover,
    frames_drawn: u64,
    hotkeys: Vec<Hotkey>,
    presses: Vec<Hotkey>,
    messages: Vec<String>,
}

impl Window {
    /// Opens the window. An overlay appears with its first frame.
    pub fn open(options: WindowOptions) -> Result<Self> {
        let mut desktop = Desktop::connect(options.follow.as_ref().filter(|_| !options.windowed))?;
        if let Some(name) = options.monitor.as_ref().filter(|name| desktop.screen.find(name).is_none()) {
            fail!(
                "there is no monitor '{name}'; choose one by number or name: {}",
                desktop.screen.describe().join(", ")
            );
        }
        let scale = options.scale.unwrap_or(desktop.screen.scale);
        let (width, height) = options.size.unwrap_or(ORDINARY_SIZE);
        let surface = Surface::new(options.windowed.then(|| View::scaled(width, height, scale).area()))?;
        if options.windowed {
            desktop.adopt_ordinary(surface.id())
        } else {
            desktop.adopt_overlay(surface.id())?
        }
        let waker = rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)
            .map_err(|cause| error!("cannot open a window: {cause}"))?;
        let (waker, stage, (hotkeys, presses, messages)) =
            (Waker(Arc::new(waker)), Default::default(), Default::default());
        let mut window = Self {
            surface,
            desktop,
            options,
            waker,
            stage,
            is_visible: true,
            shown: None,
            cover: Cover::default(),
            frames_drawn: 0,
            hotkeys,
            presses,
            messages,
        };
        window.find_stage();
        window.set_hotkeys(&[]);
        window.explain_follow();
        Ok(window)
    }

    fn explain_follow(&mut self) {
        let wanted = match &self.options.follow {
            Some(Follow::Title(part)) => format!("a window with '{part}' in its title"),
            Some(Follow::Window(id)) => format!("the window {id:#x}"),
            _ => return,
        };
        if self.desktop.screen.is_wayland {
            self.messages.push("on Wayland only X11 windows can be followed; start the program with WAYLAND_DISPLAY unset, or use --monitor".into());
        }
        if self.desktop.followed().is_none() {
            self.messages.push(format!("waiting for {wanted}"));
        }
    }

    /// What this driver can hold, for [`Options::capacity`](crate::Options::capacity).
    pub fn capacity(&self) -> Capacity {
        self.surface.target.capacity()
    }

    /// What this desktop can do.
    pub fn abilities(&self) -> Abilities {
        let (screen, driver) = (&self.desktop.screen, self.surface.target.driver.clone());
        Abilities {
            driver,
            has_alpha: self.desktop.has_alpha,
            is_composited: screen.is_composited,
            is_wayland: screen.is_wayland,
            monitors: screen.describe(),
        }
    }

    /// The picture to make frames for.
    pub fn view(&self) -> View {
        View::new(self.stage.0.width() as u32, self.stage.0.height() as u32, self.scale())
    }

    fn scale(&self) -> f64 {
        self.options.scale.unwrap_or(self.desktop.screen.scale)
    }

    /// Whether frames can be seen: the HUD is not hidden, and nor is the window that it follows.
    pub fn is_shown(&self) -> bool {
        self.is_visible && self.stage.1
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
        if self.desktop.screen.is_wayland && keys.iter().any(|key| !self.hotkeys.contains(key)) {
            self.messages.push("on Wayland keys arrive only while an X11 window has the focus; bind a desktop shortcut to luahud send, and use hud.on_line".into());
        }
        self.hotkeys = keys.to_vec();
        let all: Vec<Hotkey> = keys.iter().copied().chain(self.options.toggle_key).collect();
        self.messages.extend(self.desktop.grab(&all).iter().map(ToString::to_string));
    }

    /// The hotkeys that were pressed since this was last asked.
    pub fn take_presses(&mut self) -> Vec<Hotkey> {
        std::mem::take(&mut self.presses)
    }

    /// What the user should be told, such as that a key is taken.
    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// Follows the desktop, waiting up to `timeout` for something to happen. Says whether the window is still open.
    pub fn pump(&mut self, timeout: Duration) -> Result<bool> {
        let has_news = self.poll_desktop()?;
        let mut is_closed = self.surface.poll();
        if !(has_news
            || is_closed
            || timeout.is_zero()
            || self.desktop.news.is_exposed
            || !self.desktop.news.presses.is_empty())
        {
            let timeout = self
                .desktop
                .deadline()
                .map_or(timeout, |deadline| timeout.min(deadline.saturating_duration_since(Instant::now())));
            let sources =
                [self.waker.0.as_fd(), self.desktop.descriptor()].into_iter().chain(self.surface.descriptor());
            let mut sources: Vec<_> = sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN)).collect();
            let ready = rustix::event::poll(&mut sources, timeout.try_into().ok().as_ref());
            let is_woken = !sources[0].revents().is_empty();
            let _ = rustix::io::read(&self.waker.0, &mut [0; 8]);
            // A new frame is the usual reason, and then the desktop has nothing to say.
            if !(is_woken && ready == Ok(1)) {
                self.poll_desktop()?;
                is_closed = self.surface.poll();
            }
        }
        for key in std::mem::take(&mut self.desktop.news.presses) {
            self.is_visible ^= Some(key) == self.options.toggle_key;
            self.presses.extend(self.hotkeys.iter().find(|wanted| **wanted == key));
        }
        self.find_stage();
        Ok(!is_closed)
    }

    fn poll_desktop(&mut self) -> Result<bool> {
        self.desktop.poll().inspect_err(|_| self.surface.is_lost = true)
    }

    fn find_stage(&mut self) {
        if self.options.windowed {
            self.stage = (self.surface.size(), true);
            return;
        }
        let screen = &self.desktop.screen;
        let monitor =
            self.options.monitor.as_ref().and_then(|name| screen.find(name)).unwrap_or(screen.primary()).free_area;
        let (area, is_seen) = match (self.desktop.followed(), &self.options.follow) {
            (Some(Some(area)), _) => (area, true),
            (None, None | Some(Follow::Process(_))) => (monitor, true),
            _ => (if self.stage.0.is_empty() { monitor } else { self.stage.0 }, false),
        };
        let sized = |(width, height)| View::scaled(width, height, self.scale()).area().moved(area.left, area.top);
        let most = self.options.size.map_or(area, sized);
        self.stage = (area.intersection(most), is_seen);
    }

    /// Shows a frame. If it is on screen already, nothing is uploaded, drawn or swapped.
    pub fn present(&mut self, frame: &Frame) -> Result<()> {
        if self.surface.is_lost {
            return Err(x11::lost());
        }
        let (stage, is_exposed) = (self.stage.0, std::mem::take(&mut self.desktop.news.is_exposed));
        let blank = (!self.is_shown()).then(Frame::default);
        if blank.is_some() && !self.options.windowed {
            (self.shown, self.cover) = (None, Cover::default());
            self.desktop.place(None);
            return Ok(());
        }
        let frame = blank.as_ref().unwrap_or(frame);
        let whole = stage.moved(-stage.left, -stage.top);
        let is_composited = self.options.windowed || self.desktop.screen.is_composited && self.desktop.has_alpha;
        let is_same = |shown: &Shown| {
            let fits = if self.options.windowed { shown.covered == whole } else { whole.contains(shown.covered) };
            fits && shown.is_composited == is_composited
                && shown.serial == frame.serial
                && (frame.serial == 0 || frame.atlas.continues(&shown.atlas))
        };
        if let Some(shown) = self.shown.as_ref().filter(|shown| is_same(shown) && !is_exposed) {
            self.desktop.place(Some(shown.covered.moved(stage.left, stage.top)));
            return Ok(());
        }

        self.shown = None;
        let covered = self.cover.fit(if self.options.windowed { whole } else { frame.bounds() }, whole);
        if !is_composited && !self.desktop.is_cut() {
            self.desktop.cut_to(Some(&Bitmap::default()));
        }
        self.desktop.place(Some(covered.moved(stage.left, stage.top)));
        let (desktop, background) =
            (&mut self.desktop, if self.options.windowed { ORDINARY_BACKGROUND } else { Color::TRANSPARENT });
        self.surface
            .show(frame, covered, background, |picture| {
                desktop.cut_to((!is_composited).then(picture).as_ref().map(|picture| &*picture.0));
                // The swap paints all that has been exposed up to here.
                desktop.drain().map(|()| desktop.news.is_exposed = false)
            })
            .inspect_err(|cause| self.surface.is_lost = *cause == x11::lost())?;
        self.shown = Some(Shown { serial: frame.serial, atlas: frame.atlas.clone(), is_composited, covered });
        self.frames_drawn += 1;
        Ok(())
    }

    /// How many times a frame has been drawn and swapped.
    pub fn frames_drawn(&self) -> u64 {
        self.frames_drawn
    }

    /// A whole frame as a picture with a clear background.
    pub fn picture(&mut self, frame: &Frame) -> Result<Image> {
        if self.surface.is_lost { Err(x11::lost()) } else { self.surface.picture(frame) }
    }
}
