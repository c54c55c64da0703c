//! Where and how the HUD appears.

use crate::keys::Hotkey;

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

/// Where and how the HUD appears. The default floats over the primary monitor.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowOptions {
    /// An ordinary window instead of an overlay.
    pub windowed: bool,
    /// In logical pixels: an ordinary window's first size, or the most that an overlay covers.
    pub size: Option<(u32, u32)>,
    /// A monitor's name, or its number from 0.
    pub monitor: Option<String>,
    /// A window to sit on.
    pub follow: Option<Follow>,
    /// Device pixels to a logical pixel. Default: the desktop's.
    pub scale: Option<f64>,
    /// Frames a second, for an `Overlay`.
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
            fps: 60.0,
            toggle_key: None,
            stats: false,
        }
    }
}
