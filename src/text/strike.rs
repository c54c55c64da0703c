//! A font at one size: its metrics in device pixels, and the table that places plain text.

use std::rc::Rc;

use super::face::Cut;
use super::fonts::{FaceId, Fonts};
use super::sheet::Grid;
use super::slots::Slots;
use super::sprites::Pair;
use super::style::{Font, Outline, Style};
use crate::error::{Result, fail};
use crate::frame::Template;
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
    pub fill: Template,
    pub edge: Template,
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

impl Metrics {
    /// How far an advance in the units of `face` takes the pen. `unit` is the size of one.
    #[inline(always)]
    pub fn advance(&self, face: FaceId, unit: Fixed) -> impl Fn(i32) -> Fixed + use<> {
        let column = if face == self.face { self.column } else { 0 };
        move |units| if column > 0 && units != 0 { column } else { Fixed::from(units) * unit }
    }

    /// How far any ink is taken to reach from its pen, for culling glyphs that have not been rasterised.
    pub fn reach_px(&self) -> i32 {
        (self.size_px * 4.0) as i32 + self.edge_px + self.line_px
    }
}

/// How far a walk along a line has got.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// With half a pixel added, so that cutting the fraction rounds it.
    pen: Fixed,
    previous_slot: u8,
}

impl Cursor {
    pub const START: Self = Self { pen: 1 << 23, previous_slot: 0 };

    #[inline(always)]
    pub fn px(self) -> i32 {
        (self.pen >> 24) as i32
    }

    #[inline(always)]
    pub fn distance(self) -> Fixed {
        self.pen - Self::START.pen
    }
}

pub(crate) struct Strike {
    pub metrics: Metrics,
    /// If the font is a sheet.
    pub grid: Option<Rc<Grid>>,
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
        let grid = fonts.grid(style.font).cloned();
        let sheet_height = grid.as_ref().map(|grid| grid.cell_height as f64);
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
            size_px,
            unit: fixed(unit),
            spacing: fixed((f64::from(style.spacing) * spacing_unit).clamp(-65536.0, 65536.0)),
            column: if style.font == Font::MONO { fixed(to_px(size * MONO_ADVANCE_EMS).into()) } else { 0 },
            line_px,
            baseline_px: snap((f64::from(line_px) + (ascent - descent) * scale) / 2.0),
            edge_px: snap(scale.max(size_px / 32.0)).clamp(1, 8),
        };
        Ok(Self { metrics, grid, cells: [Cell::default(); 256], recent: [Default::default(); 256], overhang_px: 0 })
    }

    /// Visits each character of a line of plain text with its distance from the start, and returns the line's width.
    ///
    /// Gives up at a character or pair of which less is known than `needed`. After the first character the
    /// pen never moves left, and `text` must be short enough for its width to fit.
    #[inline(always)]
    pub fn walk(&self, slots: &Slots, text: &[u8], needed: Known, mut visit: impl FnMut(&Cell, i32)) -> Option<i32> {
        self.walk_on(Cursor::START, slots, text, needed, |cell, at| visit(cell, at.px())).map(|end| self.width_px(end))
    }

    /// The width of a line that ends here.
    #[inline(always)]
    pub(super) fn width_px(&self, end: Cursor) -> i32 {
        if end.previous_slot == 0 { 0 } else { (((end.pen - self.metrics.spacing) >> 24) as i32).max(0) }
    }

    /// As [`walk`](Self::walk), for the next piece of a line.
    #[inline(always)]
    pub(super) fn walk_on(
        &self,
        from: Cursor,
        slots: &Slots,
        text: &[u8],
        needed: Known,
        visit: impl FnMut(&Cell, Cursor),
    ) -> Option<Cursor> {
        match slots.kerning() {
            None => self.walk_kerned(from, slots, text, needed, visit, |_, _| Some(0)),
            Some(table) => self.walk_kerned(from, slots, text, needed, visit, |previous, slot| {
                let units = Slots::kern_units(table[usize::from(previous)][usize::from(slot)])?;
                Some(Fixed::from(units) * self.metrics.unit)
            }),
        }
    }

    #[inline(always)]
    fn walk_kerned(
        &self,
        Cursor { mut pen, previous_slot: mut previous }: Cursor,
        slots: &Slots,
        mut text: &[u8],
        needed: Known,
        mut visit: impl FnMut(&Cell, Cursor),
        kern: impl Fn(u8, u8) -> Option<Fixed>,
    ) -> Option<Cursor> {
        while let [byte, ref rest @ ..] = *text {
            let slot;
            (slot, text) = if byte < 0x80 {
                (byte, rest)
            } else {
                std::hint::cold_path();
                let (slot, length) = slots.decode(text);
                (slot, &text[length..])
            };
            let cell = &self.cells[usize::from(slot)];
            if (cell.known as u8) < needed as u8 {
                std::hint::cold_path();
                return None;
            }
            pen += kern(previous, slot)?;
            visit(cell, Cursor { pen, previous_slot: previous });
            pen += cell.advance;
            previous = slot;
        }
        Some(Cursor { pen, previous_slot: previous })
    }
}
