//! The fast ways from text to records, for what needs no clipping.

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::{Pen, Record};
use crate::geometry::Area;
use crate::text::{Known, Outline, PLAIN_BYTES, Stamp, Style};

/// The longest text of several lines that the table places. Longer ones are mostly off screen.
const LINES_BYTES: usize = 8 * PLAIN_BYTES;

impl Canvas {
    /// The fast path: one pass from bytes to records. It keeps nothing unless the whole line is plain and visible.
    #[inline(never)]
    pub(super) fn stamp_plain(
        &mut self,
        x: i32,
        y: i32,
        text: &[u8],
        color: Color,
        outline: Outline,
    ) -> Option<(i32, i32)> {
        if text.len() > PLAIN_BYTES || !self.has_room(2 * text.len()) {
            return None;
        }
        let (safe, (strike, slots)) = (self.safe_area(), self.typesetter.table());
        let line_px = strike.metrics.line_px;
        if x < safe.left || y < safe.top || y + line_px > safe.bottom {
            return None;
        }
        let edge_color = outline.color(color);
        let (pen, edge_ink) = (Pen::new(x, y), self.frame.next_ink(edge_color));
        let ink = if edge_color == color { edge_ink } else { edge_ink.following() };
        let mut count = 0;
        // A blank glyph's record is written like any other, and then overwritten.
        let (width_px, records) = if outline == Outline::None {
            let room = self.frame.room(text.len());
            let width_px = strike.walk(slots, text, Known::Records, |cell, px| {
                room[count] = cell.fill.at(pen.right(px), ink);
                count += usize::from(cell.inked);
            })?;
            (width_px, count)
        } else {
            let room = self.frame.room(2 * text.len());
            let (edges, fills) = room.split_at_mut(text.len());
            let width_px = strike.walk(slots, text, Known::Records, |cell, px| {
                edges[count] = cell.edge.at(pen.right(px), edge_ink);
                fills[count] = cell.fill.at(pen.right(px), ink);
                count += usize::from(cell.inked);
            })?;
            if count < text.len() {
                room.copy_within(text.len()..text.len() + count, count);
            }
            (width_px, 2 * count)
        };
        if x + width_px > safe.right {
            return None;
        }
        if count > 0 {
            if edge_color != color {
                self.frame.ink(edge_color);
            }
            self.frame.ink(color);
            self.frame.keep(records);
            self.frame.glyphs += count;
        }
        Some((width_px, line_px))
    }

    /// The area in which text from the table needs no clipping. At the picture's edges the GPU cuts what overhangs.
    #[inline]
    pub(super) fn safe_area(&mut self) -> Area {
        if self.outer_clips.is_empty() { self.clip } else { self.clip.grown(-self.typesetter.table().0.overhang_px) }
    }

    /// The same for changing text that has several lines or colours. What repeats is faster from the cache.
    pub(super) fn stamp_lines(
        &mut self,
        x: i32,
        y: i32,
        text: &[u8],
        color: Color,
        style: &Style,
    ) -> Result<Option<(i32, i32)>> {
        let may_suit = style.wrap.is_none() && text.len() <= LINES_BYTES && self.clip.contains(Area::sized(x, y, 0, 0));
        if !may_suit || memchr::memchr2(b'\n', 0x1B, text).is_none() || self.typesetter.sightings.has(text) {
            return Ok(None);
        }
        let mut stamp = std::mem::take(&mut self.spare_stamp);
        let is_plain = self.typesetter.stamp_lines(&mut self.atlas, text, style.align, &mut stamp)?;
        let bounds = stamp.bounds.moved(x, y);
        let is_drawn = is_plain && self.safe_area().contains(bounds);
        if is_drawn {
            self.typesetter.sightings.add(text);
            self.fill_background(bounds, style)?;
            self.draw_stamp(x, y, &stamp, color, style.outline)?;
        }
        self.spare_stamp = stamp;
        Ok(is_drawn.then(|| (bounds.width(), bounds.height())))
    }

    pub(super) fn draw_stamp(&mut self, x: i32, y: i32, stamp: &Stamp, color: Color, outline: Outline) -> Result<()> {
        self.need_room(stamp.glyphs.len() * (1 + usize::from(outline != Outline::None)))?;
        let pen = Pen::new(x, y);
        if outline != Outline::None {
            self.copy(pen, &stamp.glyphs, outline.color(color), |glyph| glyph.1);
        }
        let mut start = 0;
        for &(end, escape) in &stamp.colors {
            self.copy(pen, &stamp.glyphs[start..end], color.escaped(escape), |glyph| glyph.0);
            start = end;
        }
        self.frame.glyphs += stamp.glyphs.len();
        Ok(())
    }

    #[inline(always)]
    fn copy<T>(&mut self, pen: Pen, glyphs: &[T], color: Color, record: impl Fn(&T) -> Record) {
        if !glyphs.is_empty() {
            let ink = self.frame.ink(color);
            self.frame
                .room(glyphs.len())
                .iter_mut()
                .zip(glyphs)
                .for_each(|(to, glyph)| *to = record(glyph).at(pen, ink));
            self.frame.keep(glyphs.len());
        }
    }
}
