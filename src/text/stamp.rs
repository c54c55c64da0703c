//! The records of a text, ready to be copied to any place and given any colour.

use std::ops::Range;

use super::ansi::{self, Decoded};
use super::layout::Layout;
use super::slots::Slots;
use super::strike::{Cursor, Known, Strike};
use super::style::{Align, Style};
use super::wrap::{Lines, wrap};
use super::{PLAIN_BYTES, SMALL_PX, Typesetter};
use crate::atlas::Atlas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Record;
use crate::geometry::Area;

/// The longest text that is stamped from the table. More is mostly off screen.
const LINES_BYTES: usize = 8 * PLAIN_BYTES;

/// Records relative to the point that the text is drawn at.
#[derive(Default)]
pub(crate) struct Stamp {
    /// Each glyph's fill and edge. An edge is blank if the style has none.
    pub glyphs: Vec<(Record, Record)>,
    /// Where each run of glyphs of one colour ends. `None` is the call's own.
    pub colors: Vec<(usize, Option<Color>)>,
    pub bounds: Area,
}

impl Typesetter {
    /// The stamp of a layout, with the bounds of its ink, unless a glyph is too large for one record.
    #[inline(never)]
    pub fn stamp(&mut self, atlas: &mut Atlas, layout: &Layout) -> Result<Option<Stamp>> {
        let (mut glyphs, mut colors) = (Vec::with_capacity(layout.glyphs.len()), Vec::new());
        let (mut color, mut bounds) = (None, Area::new(i32::MAX, i32::MAX, i32::MIN, i32::MIN));
        for glyph in &layout.glyphs {
            let pair = self.sprites(atlas, glyph)?;
            if pair.ink.is_empty() {
                continue;
            }
            if glyph.color != color {
                colors.push((glyphs.len(), std::mem::replace(&mut color, glyph.color)));
            }
            let Some((fill, edge)) = pair.records else { return Ok(None) };
            glyphs.push((fill.moved(glyph.x, glyph.y), edge.moved(glyph.x, glyph.y)));
            bounds = bounds.stretched(pair.ink.moved(glyph.x, glyph.y));
        }
        colors.push((glyphs.len(), color));
        Ok(Some(Stamp { bounds: if glyphs.is_empty() { Area::default() } else { bounds }, glyphs, colors }))
    }

    /// Makes the stamp of plain text straight from the table, with the bounds of its lines. Says whether it was plain.
    #[inline(never)]
    pub fn stamp_lines(&mut self, atlas: &mut Atlas, text: &[u8], style: &Style, stamp: &mut Stamp) -> Result<bool> {
        let (metrics, wrap_px) = (self.metrics(), self.wrap_px(style));
        if text.len() > LINES_BYTES || metrics.size_px.max(f64::from(metrics.line_px / 2)) > SMALL_PX {
            return Ok(false);
        }
        let decoded = &ansi::decode(text);
        // In a sheet, the table's pen is not where the layout measures from.
        let wraps_a_sheet = wrap_px.is_some() && self.table().0.grid.is_some();
        if wraps_a_sheet || decoded.spans.iter().any(|span| span.1.background.is_some()) {
            return Ok(false);
        }
        let mut attempt = |typesetter: &mut Self| {
            let (strike, slots) = typesetter.table();
            stamp.bounds = Area::default();
            stamp.glyphs.clear();
            stamp.colors.clear();
            Stamper { strike, slots, decoded, start: 0, align: style.align, stamp, kept: (0, 0), width_px: 0 }
                .run(wrap_px)
                .is_ok()
        };
        if attempt(self) {
            return Ok(true);
        }
        for paragraph in decoded.text.split('\n') {
            if paragraph.len() > PLAIN_BYTES || !self.learn(paragraph.as_bytes(), Some(atlas))? {
                return Ok(false);
            }
        }
        Ok(attempt(self))
    }
}

/// A stamp that is being made from the table, one line at a time.
struct Stamper<'a> {
    strike: &'a Strike,
    slots: &'a Slots,
    decoded: &'a Decoded<'a>,
    /// Where the paragraph starts in `decoded`.
    start: usize,
    align: Align,
    stamp: &'a mut Stamp,
    /// The glyphs and colours before the line at hand, and that line's width.
    kept: (usize, usize),
    width_px: i32,
}

/// The table does not have all of a text.
struct NotPlain;

impl Stamper<'_> {
    fn run(&mut self, wrap_px: Option<i32>) -> Result<(), NotPlain> {
        for text in self.decoded.text.split('\n') {
            if text.len() > PLAIN_BYTES {
                return Err(NotPlain);
            }
            let (mut before, mut width_px) = (Vec::new(), 0);
            if wrap_px.is_some() {
                before = vec![0; text.len() + 1];
                let mut offsets = text.char_indices();
                let end = self.strike.walk_on(Cursor::START, self.slots, text.as_bytes(), Known::Records, |_, at| {
                    before[offsets.offset()] = at.distance();
                    offsets.next();
                });
                (before[text.len()], width_px) =
                    end.map(|end| (end.distance(), self.strike.width_px(end))).ok_or(NotPlain)?;
            }
            if let Some(wrap_px) = wrap_px.filter(|&wrap_px| width_px > wrap_px) {
                wrap(text, &before, self.strike.metrics.spacing, wrap_px, self)?;
            } else {
                self.set(0..text.len())?;
                self.keep();
            }
            self.start += text.len() + 1;
        }
        Ok(())
    }
}

impl Lines for Stamper<'_> {
    type Error = NotPlain;

    fn set(&mut self, bytes: Range<usize>) -> Result<i32, NotPlain> {
        let Stamp { glyphs, colors, bounds } = &mut *self.stamp;
        glyphs.resize(self.kept.0 + bytes.len(), Default::default());
        colors.truncate(self.kept.1);
        let (mut at, end, top) = (self.start + bytes.start, self.start + bytes.end, bounds.bottom);
        let (room, mut cursor, mut count) = (&mut glyphs[..], Cursor::START, self.kept.0);
        while at < end {
            let (paint, painted) = self.decoded.paint_at(at);
            let piece = &self.decoded.text.as_bytes()[at..end.min(painted.end)];
            // A blank glyph's records are written like any other's, and then overwritten.
            let walked = self.strike.walk_on(cursor, self.slots, piece, Known::Records, |cell, at| {
                room[count] = (cell.fill.record().moved(at.px(), top), cell.edge.record().moved(at.px(), top));
                count += usize::from(cell.inked);
            });
            (cursor, at) = (walked.ok_or(NotPlain)?, at + piece.len());
            colors.push((count, paint.foreground));
        }
        glyphs.truncate(count);
        self.width_px = self.strike.width_px(cursor);
        Ok(self.width_px)
    }

    fn keep(&mut self) {
        let (Stamp { glyphs, colors, bounds }, left) = (&mut *self.stamp, self.align.start_px(self.width_px));
        if left != 0 {
            glyphs[self.kept.0..]
                .iter_mut()
                .for_each(|glyph| *glyph = (glyph.0.moved(left, 0), glyph.1.moved(left, 0)));
        }
        *bounds = bounds.stretched(Area::sized(left, bounds.bottom, self.width_px, self.strike.metrics.line_px));
        self.kept = (glyphs.len(), colors.len());
    }
}
