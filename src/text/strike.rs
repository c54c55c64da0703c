//! A font at one size: its metrics in device pixels, and the table that places plain text.

use super::face::Cut;
use super::fonts::{FaceId, Fonts};
use super::slots::Slots;
use super::sprites::Pair;
use super::style::{Font, Outline, Style};
use crate::error::{Result, fail};
use crate::frame::Record;
use crate::geometry::{FAR_PX, snap};
use crate::limits;

const DEFAULT_SIZE: f32 = 14.0;

/// A distance in device pixels with 24 bits of fraction. Sums are exact, so every path places a glyph alike.
pub(crate) type Fixed = i64;

pub(super) fn fixed(px: f64) -> Fixed {
    (px * f64::from(1 << 24)).round() as Fixed
}

#[inline]
pub(crate) fn whole_px(distance: Fixed) -> i32 {
    ((distance + (1 << 23)) >> 24).clamp(-i64::from(FAR_PX) / 2, i64::from(FAR_PX) / 2) as i32
}

/// How much is known about a [`Cell`].
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(u8)]
pub(crate) enum Known {
    #[default]
    Nothing,
    Advance,
    Records,
}

/// One plain character, ready to be stamped.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cell {
    /// With the spacing that follows it.
    pub advance: Fixed,
    /// Relative to the pen at the top of the line.
    pub fill: Record,
    pub edge: Record,
    /// 1, or 0 for a blank glyph, which makes no record.
    pub inked: u8,
    pub known: Known,
}

#[derive(Clone, Copy)]
pub(crate) struct Metrics {
    pub font: Font,
    pub face: FaceId,
    pub cut: Cut,
    pub outline: Outline,
    pub is_sheet: bool,
    /// The em, or a sheet's cell height.
    pub size_px: f64,
    /// One font unit of `face`, or one pixel of a sheet.
    pub unit: Fixed,
    pub spacing: Fixed,
    /// The width of a column of the built-in monospace font, or 0 for any other font.
    pub column_px: i32,
    pub line_px: i32,
    pub baseline_px: i32,
    pub edge_px: i32,
}

impl Metrics {
    /// How far the advance of a glyph in `face` takes the pen. `scale` is that face's unit.
    pub fn advance(&self, face: FaceId, units: i32, unit: Fixed) -> Fixed {
        if face == self.face && self.column_px > 0 && units != 0 {
            fixed(f64::from(self.column_px))
        } else {
            Fixed::from(units) * unit
        }
    }

    /// How far any ink is taken to reach from its pen, for culling glyphs that have not been rasterised.
    pub fn reach_px(&self) -> i32 {
        (self.size_px * 4.0) as i32 + self.edge_px + self.line_px
    }
}

pub(crate) struct Strike {
    pub metrics: Metrics,
    pub cells: [Cell; 256],
    /// Glyphs of laid-out text that were drawn lately, by the low byte of their number.
    pub recent: [(Option<(FaceId, u32)>, Pair); 256],
    /// How far the ink of any cell reaches beyond its advance and its line.
    pub overhang_px: i32,
}

impl Strike {
    pub fn new(fonts: &mut Fonts, style: &Style, scale: f64) -> Result<Self> {
        let cut = Cut { weight: style.weight, italic: style.italic };
        let id = fonts.primary(style.font, cut)?;
        let sheet_height = fonts.grid(style.font).map(|grid| grid.cell_height as f64);
        let size = style.size.map(f64::from).or(sheet_height).unwrap_or(DEFAULT_SIZE.into());
        let size_px = size * scale;
        if !(size_px > 0.0 && size_px <= limits::FONT_SIZE) {
            fail!(
                "the font size is {size_px} px, and must be above 0 and within the limit of {} px",
                limits::FONT_SIZE
            );
        }
        let in_range = |length: f32| f64::from(length).abs() <= limits::FONT_SIZE * 16.0;
        if !in_range(style.spacing) || !style.line_height.is_none_or(|height| height > 0.0 && in_range(height)) {
            fail!("spacing and line_height must be within {} px, and line_height above 0", limits::FONT_SIZE * 16.0);
        }
        let face = fonts.face(id);
        // Rounding logical pixels first gives the same layout at every whole scale.
        let to_px = |length: f64| snap(length.round().max(1.0) * scale).max(1);
        let (ascent, descent, own_line, unit) = match sheet_height {
            Some(height) => (size, 0.0, size, size_px / height),
            None => {
                let line = size * (face.ascent + face.descent + face.line_gap);
                (size * face.ascent, size * face.descent, line, size_px / face.units_per_em)
            }
        };
        let line_px = match style.line_height.map(f64::from) {
            None if sheet_height.is_some() => snap(size_px).max(1),
            None => to_px(own_line),
            Some(multiple @ ..4.0) => to_px(own_line * multiple),
            Some(height) => snap(height * scale).max(1),
        };
        let spacing_unit = if sheet_height.is_some() { unit } else { scale };
        const MONO_ADVANCE_EMS: f64 = 0.6;
        let metrics = Metrics {
            font: style.font,
            face: id,
            cut,
            outline: style.outline,
            is_sheet: sheet_height.is_some(),
            size_px,
            unit: fixed(unit),
            spacing: fixed((f64::from(style.spacing) * spacing_unit).clamp(-65536.0, 65536.0)),
            column_px: if style.font == Font::MONO { to_px(size * MONO_ADVANCE_EMS) } else { 0 },
            line_px,
            baseline_px: snap((f64::from(line_px) + (ascent - descent) * scale) / 2.0),
            edge_px: snap(scale.max(size_px / 32.0)).clamp(1, 8),
        };
        Ok(Self { metrics, cells: [Cell::default(); 256], recent: [Default::default(); 256], overhang_px: 0 })
    }

    /// Visits each character of a line of plain text with its distance from the start, and returns the line's width.
    ///
    /// Gives up at a character or pair of which less is known than `needed`. The pen never moves left, and `text`
    /// must be short enough for its width to fit.
    #[inline(always)]
    pub fn walk(&self, slots: &Slots, text: &[u8], needed: Known, visit: impl FnMut(&Cell, i32)) -> Option<i32> {
        match slots.kerning() {
            None => self.walk_kerned(slots, text, needed, visit, |_, _| Some(0)),
            Some(table) => self.walk_kerned(slots, text, needed, visit, |previous, slot| match previous {
                0 => Some(0),
                _ => Slots::kern_units(table[usize::from(previous)][usize::from(slot)])
                    .map(|units| Fixed::from(units) * self.metrics.unit),
            }),
        }
    }

    #[inline(always)]
    fn walk_kerned(
        &self,
        slots: &Slots,
        mut text: &[u8],
        needed: Known,
        mut visit: impl FnMut(&Cell, i32),
        kern: impl Fn(u8, u8) -> Option<Fixed>,
    ) -> Option<i32> {
        const HALF: Fixed = 1 << 23;
        let (mut pen, mut previous) = (HALF, 0);
        while let [byte, ref rest @ ..] = *text {
            let slot;
            (slot, text) = if byte < 0x80 {
                (byte, rest)
            } else {
                let (slot, length) = slots.decode(text);
                (slot, &text[length..])
            };
            let cell = &self.cells[usize::from(slot)];
            if (cell.known as u8) < needed as u8 {
                return None;
            }
            pen += kern(previous, slot)?;
            visit(cell, (pen >> 24) as i32);
            pen += cell.advance;
            previous = slot;
        }
        Some(if previous == 0 { 0 } else { (((pen - self.metrics.spacing) >> 24) as i32).max(0) })
    }
}
