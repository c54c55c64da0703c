//! The fast ways from text to records.

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::{Pen, Record};
use crate::geometry::Area;
use crate::text::{Known, Outline, PLAIN_BYTES, Stamp, Style};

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

    /// Draws plain text that has several lines or colours, or needs clipping. Returns its size, if it was such a text.
    pub(super) fn stamp_lines(
        &mut self,
        x: i32,
        y: i32,
        text: &[u8],
        color: Color,
        style: &Style,
    ) -> Result<Option<(i32, i32)>> {
        let mut stamp = std::mem::take(&mut self.spare_stamp);
        let is_plain = self.typesetter.stamp_lines(&mut self.atlas, text, style, &mut stamp)?;
        let bounds = stamp.bounds.moved(x, y);
        let is_drawn = is_plain && Record::can_reach(bounds.grown(self.typesetter.table().0.overhang_px));
        if is_drawn {
            let is_whole = self.safe_area().contains(bounds);
            self.fill_background(bounds, style)?;
            self.draw_stamp(x, y, &stamp, color, style.outline, is_whole)?;
        }
        self.spare_stamp = stamp;
        Ok(is_drawn.then(|| (bounds.width(), bounds.height())))
    }

    /// Unless it `is_whole`, each record is cut to the clip.
    pub(super) fn draw_stamp(
        &mut self,
        x: i32,
        y: i32,
        stamp: &Stamp,
        color: Color,
        outline: Outline,
        is_whole: bool,
    ) -> Result<()> {
        let (pen, clip, mut start) = (Pen::new(x, y), (!is_whole).then_some(self.clip), 0);
        if outline != Outline::None {
            self.copy(stamp.glyphs.iter().map(|glyph| glyph.1), pen, outline.color(color), clip)?;
        }
        for &(end, escape) in &stamp.colors {
            let fills = stamp.glyphs[std::mem::replace(&mut start, end)..end].iter().map(|glyph| glyph.0);
            self.frame.glyphs += self.copy(fills, pen, color.escaped(escape), clip)?;
        }
        Ok(())
    }

    /// Returns how many it kept.
    #[inline(always)]
    fn copy(
        &mut self,
        records: impl ExactSizeIterator<Item = Record>,
        pen: Pen,
        color: Color,
        clip: Option<Area>,
    ) -> Result<usize> {
        let ink = self.frame.next_ink(color);
        let (room, placed) = (self.frame.room(records.len()).iter_mut(), records.map(|record| record.at(pen, ink)));
        let put = |count: usize, (record, to): (Record, &mut Record)| {
            *to = record;
            count + 1
        };
        let count = match clip {
            None => placed.zip(room).fold(0, put),
            Some(clip) => placed.filter_map(|record| record.cut(clip)).zip(room).fold(0, put),
        };
        if count > 0 {
            self.need_room(count)?;
            self.frame.ink(color);
            self.frame.keep(count);
        }
        Ok(count)
    }
}
