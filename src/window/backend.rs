//! What a [`Window`](super::Window) needs from a desktop.
//!
//! ```text
//! Window   chooses the stage, and skips frames that are on screen already
//!    │  ▲
//!    │  └─ Event, Layout
//!    ▼
//! Backend  owns the connection, the waiting, the native window and its GL context
//! ```
//!
//! The *stage* is the rectangle of the screen in which the HUD's coordinates lie: a monitor, the followed window, or
//! the inside of an ordinary window. To add a desktop, implement [`Backend`] in a folder beside `x11/`, and choose it
//! in [`open`].

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use super::options::WindowOptions;
use super::x11::X11Backend;
use crate::bitmap::Image;
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::geometry::Area;
use crate::keys::Hotkey;

/// The title and class of our windows.
pub(super) const WINDOW_NAME: &str = "luahud";

/// Opens a window on the desktop that the environment names.
pub(super) fn open(options: &WindowOptions) -> Result<Box<dyn Backend>> {
    Ok(Box::new(X11Backend::open(options)?))
}

/// One native window, on one kind of desktop.
///
/// No method may disturb the host: its GL context, events, signals and locale are as before when a method returns.
/// Once the display has gone, every method that can fail gives [`DisplayLost`](crate::ErrorKind::DisplayLost).
pub(super) trait Backend {
    /// What the desktop can do.
    fn abilities(&self) -> Abilities;

    /// What the GL driver can hold.
    fn capacity(&self) -> Capacity;

    /// The desktop as it was at the end of the last [`wait`](Self::wait).
    fn layout(&self) -> &Layout;

    /// Waits until something happens, the waker is called or `timeout` has passed. Returns what has happened.
    fn wait(&mut self, timeout: Duration) -> Result<Vec<Event>>;

    #[cfg_attr(not(feature = "lua"), expect(dead_code, reason = "only an Overlay has other threads"))]
    fn waker(&self) -> Waker;

    /// Takes these keys, and no others, from whichever program has the focus. Returns what is wrong with new ones.
    fn set_hotkeys(&mut self, keys: &[Hotkey]) -> Vec<Error>;

    /// Draws a frame, and shows it without waiting for the monitor.
    fn draw(&mut self, frame: &Frame, placement: Placement, background: Color) -> Result<()>;

    /// Moves the frame that is shown, whose stage has moved.
    fn move_to(&mut self, placement: Placement) -> Result<()>;

    /// Takes an overlay off the screen until the next [`draw`](Self::draw).
    fn hide(&mut self) -> Result<()>;

    /// Draws a whole frame to a picture with a clear background.
    fn picture(&mut self, frame: &Frame) -> Result<Image>;

    /// Lets our GL context stay current between calls on a thread that has no other, which saves two switches a frame.
    #[cfg_attr(not(feature = "lua"), expect(dead_code, reason = "only an Overlay has a loop of its own"))]
    fn set_keeps_context(&mut self, keeps_context: bool);
}

/// Ends a [`Backend::wait`] from any thread. If none is under way, it ends the next.
pub(super) type Waker = Arc<dyn Fn() + Send + Sync + RefUnwindSafe>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// What was shown is lost or out of date, so even the same frame must be drawn again.
    NeedsRedraw,
    Pressed(Hotkey),
    CloseRequested,
}

/// Where a frame appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Placement {
    /// The stage, in the screen's coordinates.
    pub stage: Area,
    /// The part of the frame to show, in the stage's coordinates.
    pub bounds: Area,
}

/// What a desktop can do.
#[derive(Clone, Debug)]
pub struct Abilities {
    /// The GL driver's name for the device, and its version.
    pub driver: String,
    /// Whether the window has an alpha channel.
    pub has_alpha: bool,
    /// Whether a compositor is blending windows now.
    pub is_composited: bool,
    /// Whether the display is XWayland.
    pub is_wayland: bool,
    /// Each monitor's number, name and size.
    pub monitors: Vec<String>,
}

/// All that a stage is chosen from. Areas are in device pixels.
#[derive(Default)]
pub(super) struct Layout {
    /// There is at least one.
    pub monitors: Vec<Monitor>,
    /// The desktop's device pixels to a logical pixel.
    pub scale: f64,
    pub followed: FollowedState,
    /// The inside of our window, if it is an ordinary one.
    pub ordinary_window: Option<Area>,
}

pub(super) struct Monitor {
    pub name: String,
    pub is_primary: bool,
    pub area: Area,
    /// The area without the desktop's panels.
    pub free_area: Area,
}

/// The state of the window that [`WindowOptions::follow`] names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum FollowedState {
    /// There is no such window, or none is wanted.
    #[default]
    Absent,
    /// It is minimised, or on another workspace.
    Hidden,
    /// Its content has this area.
    Visible(Area),
}

impl Layout {
    /// The monitor with this name, or with this number counted from 0.
    pub fn find_monitor(&self, wanted: &str) -> Option<&Monitor> {
        let named = self.monitors.iter().find(|monitor| monitor.name.eq_ignore_ascii_case(wanted));
        named.or_else(|| self.monitors.get(wanted.parse::<usize>().ok()?))
    }

    pub fn primary_monitor(&self) -> &Monitor {
        self.monitors.iter().find(|monitor| monitor.is_primary).unwrap_or(&self.monitors[0])
    }

    /// Each monitor's number, name and size.
    pub fn describe_monitors(&self) -> Vec<String> {
        let mut descriptions = Vec::new();
        for (number, Monitor { name, area, .. }) in self.monitors.iter().enumerate() {
            descriptions.push(format!("{number} {name} ({}x{})", area.width(), area.height()));
        }
        descriptions
    }
}
