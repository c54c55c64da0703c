//! One palette and one spacing scale for every widget.

use crate::color::Color;
use crate::text::{Font, Outline, Style};

/// Dark and nearly opaque, so that a panel reads the same over white and over black.
pub const PANEL: Color = Color(0x171A_21F0);
pub const TEXT: Color = Color(0xE8EB_F1FF);
pub const LABEL: Color = Color(0xA9B2_C3FF);
pub const FAINT: Color = Color(0x7881_92FF);
/// The backgrounds of plots, the tracks of bars, and separators.
pub const PLOT: Color = Color(0xFFFF_FF0F);
pub const TRACK: Color = Color(0xFFFF_FF1C);
pub const RULE: Color = Color(0xFFFF_FF24);
pub const WARNING: Color = Color(0xFFC8_57FF);
pub const DANGER: Color = Color(0xFF6B_6BFF);
pub const SERIES: [Color; 6] = [
    Color(0x5CC8_FFFF),
    Color(0x7BE0_A0FF),
    Color(0xC7A2_FFFF),
    Color(0xFF9F_6BFF),
    Color(0xFF8F_C7FF),
    Color(0xE6E0_6BFF),
];

/// What stands for one of these colours on a light panel. Any other is the user's, and stays.
pub fn on_light(color: Color) -> Color {
    match color {
        TEXT => PANEL.with_alpha(0xFF),
        LABEL => Color(0x3F47_56FF),
        FAINT => Color(0x666F_80FF),
        PLOT | TRACK | RULE => Color::TRANSPARENT.with_alpha(color.alpha()),
        _ if SERIES.contains(&color) || color == WARNING => half_as_bright(color),
        _ => color,
    }
}

fn half_as_bright(color: Color) -> Color {
    let [red, green, blue, _] = color.components();
    Color(u32::from_be_bytes([red / 2, green / 2, blue / 2, 0xFF]))
}

/// Every gap is a multiple of this.
pub const STEP: f64 = 4.0;
pub const MARGIN: f64 = 2.0 * STEP;
pub const PADDING: f64 = 3.0 * STEP;
pub const RADIUS: f64 = 1.5 * STEP;
pub const ROW: f64 = 18.0;
/// The width of a character of [`BODY`].
pub const COLUMN: f64 = 8.0;

pub const BODY: Style =
    Style { size: Some(13.0), line_height: Some(ROW as f32), outline: Outline::None, ..Style::DEFAULT };
pub const SMALL: Style = Style { size: Some(11.0), ..BODY };
pub const TITLE: Style = Style { font: Font::SANS, weight: 600, ..BODY };
