//! Where and how the HUD appears.

use std::ops::RangeInclusive;

use crate::error::{Result, fail};
use crate::geometry::{Area, View};
use crate::keys::Hotkey;
use crate::limits;

pub(super) const DEFAULT_FPS: f64 = 60.0;
const FPS_RANGE: RangeInclusive<f64> = 0.001..=10_000.0;
const SCALE_RANGE: RangeInclusive<f64> = 0.1..=16.0;
/// An ordinary window's first size, in logical pixels.
const DEFAULT_SIZE: (u32, u32) = (960, 600);

/// A window for the HUD to sit on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Follow {
    /// One with this text in its title, in any case. The HUD is hidden while there is none.
    Title(String),
    /// The X11 window with this id. The HUD is hidden while there is none.
    Window(u64),
    /// The largest of this process or its descendants. The HUD is on its monitor while there is none.
    Process(u32),
}

impl Follow {
    /// Whether the HUD has no other place than such a window.
    pub(super) fn needs_window(&self) -> bool {
        !matches!(self, Self::Process(_))
    }
}

/// Where and how the HUD appears. The default floats over the primary monitor.
///
/// Options that contradict each other, or are out of range, are an error when the window opens.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowOptions {
    /// An ordinary window instead of an overlay. The user places it, so it takes no `monitor`, and no title or id to
    /// `follow`. It stays where it is when a followed process opens a window.
    pub windowed: bool,
    /// In logical pixels: an ordinary window's first size, or the most that an overlay covers.
    pub size: Option<(u32, u32)>,
    /// A monitor's name, or its number from 0.
    pub monitor: Option<String>,
    /// A window to sit on.
    pub follow: Option<Follow>,
    /// Device pixels to a logical pixel, from 0.1 to 16. Default: the desktop's.
    pub scale: Option<f64>,
    /// Frames a second, for an `Overlay`: from 0.001 to 10,000. Zero stands for the default, 60.
    pub fps: f64,
    /// A key that shows and hides the HUD, whichever program has the focus.
    pub toggle_key: Option<Hotkey>,
    /// Whether an `Overlay` shows its own cost.
    pub stats: bool,
}

impl Default for WindowOptions {
    fn default() -> Self {
        Self {
            windowed: false,
            size: None,
            monitor: None,
            follow: None,
            scale: None,
            fps: DEFAULT_FPS,
            toggle_key: None,
            stats: false,
        }
    }
}

impl WindowOptions {
    /// Refuses what would otherwise be ignored.
    pub(super) fn check(&self) -> Result<()> {
        self.check_ranges()?;
        if self.follow == Some(Follow::Title(String::new())) {
            fail!(InvalidInput, "the title to follow is empty; give a part of the window's title");
        }
        let needs_window = self.follow.as_ref().is_some_and(Follow::needs_window);
        if self.windowed && needs_window {
            fail!(InvalidInput, "an ordinary window cannot follow another; leave out 'windowed' or 'follow'");
        }
        if self.windowed && self.monitor.is_some() {
            fail!(InvalidInput, "the desktop chooses an ordinary window's monitor; leave out 'windowed' or 'monitor'");
        }
        if needs_window && self.monitor.is_some() {
            fail!(
                InvalidInput,
                "a HUD that follows a window is on that window's monitor; leave out 'follow' or 'monitor'"
            );
        }
        Ok(())
    }

    fn check_ranges(&self) -> Result<()> {
        if let Some(scale) = self.scale
            && !SCALE_RANGE.contains(&scale)
        {
            fail!(
                InvalidInput,
                "the scale is {scale}; it must be from {} to {}",
                SCALE_RANGE.start(),
                SCALE_RANGE.end()
            );
        }
        if self.fps != 0.0 && !FPS_RANGE.contains(&self.fps) {
            fail!(InvalidInput, "fps is {}; it must be from {} to {}", self.fps, FPS_RANGE.start(), FPS_RANGE.end());
        }
        let sides = 1..=limits::PICTURE_SIDE;
        if let Some((width, height)) = self.size
            && !(sides.contains(&width) && sides.contains(&height))
        {
            fail!(
                InvalidInput,
                "the size is {width}x{height}; each side must be from 1 to the limit of {}",
                sides.end()
            );
        }
        Ok(())
    }

    pub(super) fn frames_per_second(&self) -> f64 {
        if self.fps == 0.0 { DEFAULT_FPS } else { self.fps }
    }

    /// An ordinary window's first size, in device pixels.
    pub(super) fn ordinary_size(&self, desktop_scale: f64) -> Result<Area> {
        let (width, height) = self.size.unwrap_or(DEFAULT_SIZE);
        let view = View::scaled(width, height, self.scale.unwrap_or(desktop_scale));
        Ok(view.within(limits::PICTURE_SIDE)?.area())
    }
}
