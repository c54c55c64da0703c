//! The distances of a font at one size, in device pixels.

use super::faces::FaceId;
use super::fonts::Fonts;
use super::style::{Font, Outline, Style};
use super::variant::FontVariant;
use crate::error::{Result, fail};
use crate::geometry::{FAR_PX, snap};
use crate::limits;

const DEFAULT_SIZE: f64 = 14.0;
/// The advance of every glyph of the built-in monospace font.
pub(super) const MONO_ADVANCE_EMS: f64 = 0.6;
/// The most that `spacing` and `line_height` may be.
const MAX_LENGTH: f64 = limits::FONT_SIZE * 16.0;

/// A distance in device pixels with 24 bits of fraction. Sums are exact, so every route places a glyph alike.
pub(crate) type Fixed = i64;

pub(super) const FRACTION_BITS: u32 = 24;
pub(super) const HALF_PX: Fixed = 1 << (FRACTION_BITS - 1);

pub(super) fn fixed(px: f64) -> Fixed {
    (px * f64::from(1 << FRACTION_BITS)).round() as Fixed
}

#[inline]
pub(super) fn whole_px(distance: Fixed) -> i32 {
    let farthest = i64::from(FAR_PX) / 2;
    ((distance + HALF_PX) >> FRACTION_BITS).clamp(-farthest, farthest) as i32
}

#[derive(Clone, Copy)]
pub(crate) struct Metrics {
    pub font: Font,
    pub face: FaceId,
    pub variant: FontVariant,
    pub outline: Outline,
    /// The em, or a sheet's cell height.
    pub size_px: f64,
    /// One font unit of `face`, or one pixel of a sheet.
    pub unit: Fixed,
    pub spacing: Fixed,
    /// The width of a column of the built-in monospace font, or 0 for any other font.
    pub column: Fixed,
    pub line_px: i32,
    pub baseline_px: i32,
    pub edge_px: i32,
}

/// Turns the advances of one face from font units into distances.
#[derive(Clone, Copy)]
pub(super) struct AdvanceScale {
    pub unit: Fixed,
    /// Unless this is 0, every glyph that advances at all does so by this.
    pub column: Fixed,
}

impl AdvanceScale {
    #[inline(always)]
    pub fn apply(self, units: i32) -> Fixed {
        if self.column > 0 && units != 0 { self.column } else { Fixed::from(units) * self.unit }
    }
}

impl Metrics {
    pub(super) fn new(fonts: &mut Fonts, style: &Style, scale: f64) -> Result<Self> {
        if !(1..=1000).contains(&style.weight) {
            fail!(InvalidInput, "the weight is {}, and must be from 1 to 1000; 400 is regular", style.weight);
        }
        let variant = FontVariant { weight: style.weight, italic: style.italic }.rounded();
        let face_id = fonts.primary_face(style.font, variant)?;
        let cell_height = fonts.as_sheet(style.font).map(|sheet| sheet.cell_height as f64);
        let size = style.size.map(f64::from).or(cell_height).unwrap_or(DEFAULT_SIZE);
        let size_px = size * scale;
        check_lengths(style, size_px)?;

        // A sheet's cell stands on the baseline, and is the whole line.
        let mut ascent = size;
        let mut descent = 0.0;
        let mut own_line = size;
        let face = fonts.faces.get(face_id);
        if cell_height.is_none() {
            ascent = size * face.ascent;
            descent = size * face.descent;
            own_line = size * (face.ascent + face.descent + face.line_gap);
        }
        let unit_px = size_px / cell_height.unwrap_or(face.units_per_em);
        let spacing_px = f64::from(style.spacing) * if cell_height.is_some() { unit_px } else { scale };

        // Rounding logical pixels first gives the same layout at every whole scale.
        let to_px = |length: f64| snap(length.round().max(1.0) * scale).max(1);
        let line_px = match style.line_height.map(f64::from) {
            None if cell_height.is_some() => snap(size_px).max(1),
            None => to_px(own_line),
            Some(multiple @ ..4.0) => to_px(own_line * multiple),
            Some(height) => snap(height * scale).max(1),
        };
        Ok(Self {
            font: style.font,
            face: face_id,
            variant,
            outline: style.outline,
            size_px,
            unit: fixed(unit_px),
            spacing: fixed(spacing_px.clamp(-65536.0, 65536.0)),
            column: if style.font == Font::MONO { fixed(to_px(size * MONO_ADVANCE_EMS).into()) } else { 0 },
            line_px,
            baseline_px: snap((f64::from(line_px) + (ascent - descent) * scale) / 2.0),
            edge_px: snap(scale.max(size_px / 32.0)).clamp(1, 8),
        })
    }

    /// The scale of the font's own face, as opposed to a fallback.
    #[inline(always)]
    pub(super) fn advance_scale(&self) -> AdvanceScale {
        AdvanceScale { unit: self.unit, column: self.column }
    }

    /// How far any ink is taken to reach from its pen, for culling glyphs that have not been rasterised.
    pub fn reach_px(&self) -> i32 {
        (self.size_px * 4.0) as i32 + self.edge_px + self.line_px
    }
}

/// Each test is written so that NaN fails it.
fn check_lengths(style: &Style, size_px: f64) -> Result<()> {
    let limit = limits::FONT_SIZE;
    let is_size_valid = size_px > 0.0 && size_px <= limit;
    if !is_size_valid {
        fail!(InvalidInput, "the font size is {size_px} px, and must be above 0 and within the limit of {limit} px");
    }
    let is_in_range = |length: f32| f64::from(length).abs() <= MAX_LENGTH;
    let is_line_valid = style.line_height.is_none_or(|height| height > 0.0 && is_in_range(height));
    if !is_in_range(style.spacing) || !is_line_valid {
        fail!(InvalidInput, "spacing and line_height must be within {MAX_LENGTH} px, and line_height above 0");
    }
    Ok(())
}
