//! How text looks.

use std::hash::{Hash, Hasher};

use crate::color::Color;

/// A font or a sheet that a [`Canvas`](crate::Canvas) has loaded. To another canvas it is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Font(pub(crate) u32);

impl Font {
    /// The built-in monospace font, JetBrains Mono.
    pub const MONO: Self = Self(0);
    /// The built-in proportional font, Inter.
    pub const SANS: Self = Self(1);
}

/// The edge around glyphs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outline {
    /// No edge.
    None,
    /// A thin dark edge that fades with the text.
    #[default]
    Dark,
    /// A thin edge of this colour.
    Color(Color),
}

impl Outline {
    /// What the edge of text in this colour is multiplied by.
    #[inline]
    pub(crate) fn color(self, text: Color) -> Color {
        if let Self::Color(edge) = self { edge } else { text }
    }
}

/// Where each line lies relative to `x`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// It starts at `x`.
    #[default]
    Left,
    /// Its middle is at `x`.
    Center,
    /// It ends at `x`.
    Right,
}

impl Align {
    /// Where a line of this width starts.
    pub(crate) fn start_px(self, width_px: i32) -> i32 {
        match self {
            Self::Left => 0,
            Self::Center => -width_px / 2,
            Self::Right => -width_px,
        }
    }
}

/// How text looks. Lengths are in logical pixels.
///
/// ```
/// use luahud::{Font, Style};
///
/// let heading = Style { font: Font::SANS, size: Some(24.0), ..Style::DEFAULT };
/// assert_eq!(heading.weight, 400);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// The font. Characters that it lacks come from installed fonts.
    pub font: Font,
    /// The em (default 14), or a sheet's cell height (default: its own).
    pub size: Option<f32>,
    /// The edge around glyphs.
    pub outline: Outline,
    /// From 1 to 1000: 400 is regular and 700 bold. It is imitated if the font has none.
    pub weight: u16,
    /// Whether the text slants. It is imitated if the font has no italics.
    pub italic: bool,
    /// A colour behind the text.
    pub background: Option<Color>,
    /// Where each line lies relative to `x`.
    pub align: Align,
    /// The width at which lines break.
    pub wrap: Option<f32>,
    /// Added between glyphs. With a sheet it is in the sheet's pixels.
    pub spacing: f32,
    /// The distance between lines. Below 4 it is a multiple of the font's own.
    pub line_height: Option<f32>,
}

impl Style {
    /// The built-in monospace font at 14 pixels, with a dark edge.
    pub const DEFAULT: Self = Self {
        font: Font::MONO,
        size: None,
        outline: Outline::Dark,
        weight: 400,
        italic: false,
        background: None,
        align: Align::Left,
        wrap: None,
        spacing: 0.0,
        line_height: None,
    };
}

impl Default for Style {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The parts of a style that decide how glyphs look and advance, packed to compare in one step.
#[derive(Clone, Copy, Default, Eq)]
pub(super) struct StrikeKey {
    font_and_size: u64,
    distances: u64,
    /// This is never 0, so the default key is no style's.
    look: u64,
}

impl StrikeKey {
    #[inline]
    pub fn of(style: &Style) -> Self {
        let bits = |value: Option<f32>| u64::from(value.map_or(u32::MAX, f32::to_bits));
        let edge = match style.outline {
            Outline::None => 1,
            Outline::Dark => 2,
            Outline::Color(_) => 3,
        };
        let Font(font) = style.font;
        Self {
            font_and_size: u64::from(font) << 32 | bits(style.size),
            distances: bits(style.line_height) << 32 | u64::from(style.spacing.to_bits()),
            look: u64::from(style.weight) << 16 | u64::from(style.italic) << 8 | edge,
        }
    }
}

impl PartialEq for StrikeKey {
    /// This goes word by word, since a wider comparison would wait for the words to reach memory.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.font_and_size == other.font_and_size && self.distances == other.distances && self.look == other.look
    }
}

impl Hash for StrikeKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.font_and_size);
        state.write_u64(self.distances);
        state.write_u64(self.look);
    }
}
