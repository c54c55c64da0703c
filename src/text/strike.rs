//! A font at one size and look, and the table that places its plain characters.
//!
//! ```text
//! byte ──→ slot ──→ entries[slot]                advance, and the records of fill and edge
//!            └────→ kerning[previous][slot]      in the face, since it serves every size
//! ```

use std::rc::Rc;

use super::fonts::Fonts;
use super::metrics::{FRACTION_BITS, Fixed, HALF_PX, Metrics, whole_px};
use super::sheet::LoadedSheet;
use super::slots::{DecodedSlot, NO_SLOT, PlainGlyph, Plainness, Slots};
use super::sprites::{GlyphKey, GlyphSprites};
use super::style::Style;
use crate::error::Result;
use crate::frame::WideRecord;

/// A glyph whose ink reaches this far beyond its own place is left to the full layout.
const MAX_OVERHANG_PX: i32 = 1024;

/// How much of a [`CharacterEntry`] has been filled.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(u8)]
pub(crate) enum Readiness {
    #[default]
    Empty,
    Advance,
    Records,
}

/// One plain character.
#[derive(Clone, Copy, Default)]
pub(crate) struct CharacterEntry {
    /// This includes the spacing that follows it.
    advance: Fixed,
    /// These are relative to the pen at the top of the line.
    pub fill: WideRecord,
    pub edge: WideRecord,
    /// 1, or 0 for a blank glyph. A count lets the hot loop add where it would have to branch.
    pub record_count: u8,
    readiness: Readiness,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RecentGlyph {
    pub key: Option<GlyphKey>,
    pub sprites: GlyphSprites,
}

pub(crate) struct Strike {
    pub metrics: Metrics,
    pub(super) sheet: Option<Rc<LoadedSheet>>,
    entries: [CharacterEntry; 256],
    /// Glyphs of blocks that were drawn lately, by the low byte of their number.
    pub(super) recent_glyphs: [RecentGlyph; 256],
    /// How far the ink of any entry reaches beyond its advance and its line.
    pub overhang_px: i32,
}

impl Strike {
    pub(super) fn new(fonts: &mut Fonts, style: &Style, scale: f64) -> Result<Self> {
        Ok(Self {
            metrics: Metrics::new(fonts, style, scale)?,
            sheet: fonts.as_sheet(style.font).cloned(),
            entries: [CharacterEntry::default(); 256],
            recent_glyphs: [RecentGlyph::default(); 256],
            overhang_px: 0,
        })
    }

    pub(super) fn readiness(&self, slot: u8) -> Readiness {
        self.entries[usize::from(slot)].readiness
    }

    /// A glyph that does not move the pen right has no place in the table.
    pub(super) fn set_advance(&mut self, plain: PlainGlyph) -> Plainness {
        let entry = &mut self.entries[usize::from(plain.slot)];
        entry.advance = self.metrics.advance_scale().apply(plain.advance) + self.metrics.spacing;
        if plain.advance == 0 || entry.advance <= 0 {
            return Plainness::NotPlain;
        }
        if entry.readiness == Readiness::Empty {
            entry.readiness = Readiness::Advance;
        }
        Plainness::Plain
    }

    /// Nor has one that is too large for a record, or that reaches too far.
    pub(super) fn set_records(&mut self, slot: u8, sprites: &GlyphSprites) -> Plainness {
        let Metrics { spacing, unit, line_px, .. } = self.metrics;
        let entry = &mut self.entries[usize::from(slot)];
        let ink = sprites.ink;
        let advance_px = whole_px(entry.advance - spacing.max(0));
        let sides_px = [-ink.left, -ink.top, ink.right - advance_px + 1, ink.bottom - line_px];
        let mut overhang_px = sides_px.into_iter().fold(0, i32::max);
        if let Some(sheet) = &self.sheet {
            // Zones can tuck a whole cell under its neighbour, or start it left of the line.
            overhang_px += whole_px(sheet.cell_width as i64 * unit);
        }
        let Some(records) = sprites.records else { return Plainness::NotPlain };
        if overhang_px >= MAX_OVERHANG_PX {
            return Plainness::NotPlain;
        }
        entry.fill = WideRecord::new(records.fill);
        entry.edge = WideRecord::new(records.edge);
        entry.record_count = u8::from(!ink.is_empty());
        entry.readiness = Readiness::Records;
        self.overhang_px = self.overhang_px.max(overhang_px);
        Plainness::Plain
    }
}

/// How far a walk along a line has got.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// Half a pixel is added to this, so that cutting the fraction rounds it.
    pen: Fixed,
    previous_slot: u8,
}

impl Cursor {
    pub const START: Self = Self { pen: HALF_PX, previous_slot: NO_SLOT };

    #[inline(always)]
    pub fn px(self) -> i32 {
        (self.pen >> FRACTION_BITS) as i32
    }

    #[inline(always)]
    pub fn distance(self) -> Fixed {
        self.pen - Self::START.pen
    }
}

/// A strike's entries, with the slots of its face or sheet that index them.
#[derive(Clone, Copy)]
pub(crate) struct StrikeTable<'a> {
    pub strike: &'a Strike,
    pub(super) slots: &'a Slots,
}

impl StrikeTable<'_> {
    /// Visits each character of a line of plain text with its distance from the start, and returns the line's width.
    ///
    /// Gives up at an entry that is less ready than `needed`, or a pair whose kerning is not known. After the first
    /// character the pen never moves left, and `text` must be short enough for its width to fit.
    #[inline(always)]
    pub fn walk(self, text: &[u8], needed: Readiness, mut visit: impl FnMut(&CharacterEntry, i32)) -> Option<i32> {
        let end = self.walk_on(Cursor::START, text, needed, |entry, at| visit(entry, at.px()))?;
        Some(self.width_px(end))
    }

    /// The width of a line that ends here.
    #[inline(always)]
    pub(super) fn width_px(self, end: Cursor) -> i32 {
        if end.previous_slot == NO_SLOT {
            return 0;
        }
        (((end.pen - self.strike.metrics.spacing) >> FRACTION_BITS) as i32).max(0)
    }

    /// As [`walk`](Self::walk), for the next piece of a line.
    #[inline(always)]
    pub(super) fn walk_on(
        self,
        from: Cursor,
        text: &[u8],
        needed: Readiness,
        visit: impl FnMut(&CharacterEntry, Cursor),
    ) -> Option<Cursor> {
        // The loop is compiled twice, so that a font with no kerning pays nothing for it.
        match self.slots.kerning() {
            None => self.walk_kerned(from, text, needed, visit, |_, _| Some(0)),
            Some(kerning) => self.walk_kerned(from, text, needed, visit, |previous, slot| {
                Some(Fixed::from(kerning.get(previous, slot)?) * self.strike.metrics.unit)
            }),
        }
    }

    #[inline(always)]
    fn walk_kerned(
        self,
        from: Cursor,
        mut text: &[u8],
        needed: Readiness,
        mut visit: impl FnMut(&CharacterEntry, Cursor),
        kern: impl Fn(u8, u8) -> Option<Fixed>,
    ) -> Option<Cursor> {
        let Cursor { mut pen, mut previous_slot } = from;
        while let [byte, ref rest @ ..] = *text {
            let DecodedSlot { slot, rest } = if byte < 0x80 {
                DecodedSlot { slot: byte, rest }
            } else {
                std::hint::cold_path();
                self.slots.decode(text)
            };
            text = rest;
            let entry = &self.strike.entries[usize::from(slot)];
            if (entry.readiness as u8) < needed as u8 {
                std::hint::cold_path();
                return None;
            }
            pen += kern(previous_slot, slot)?;
            visit(entry, Cursor { pen, previous_slot });
            pen += entry.advance;
            previous_slot = slot;
        }
        Some(Cursor { pen, previous_slot })
    }
}
