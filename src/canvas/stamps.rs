//! The fast ways from text to records.

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::{Pen, Record, Row};
use crate::geometry::Area;
use crate::text::{Known, Outline, PLAIN_BYTES, Stamp, Style};

impl Canvas {
    /// The fast path: one pass from bytes to records. Returns its width, if the whole line is plain.
    #[inline(always)]
    pub(super) fn stamp_plain(&mut self, x: i32, y: i32, text: &[u8], color: Color, outline: Outline) -> Option<i32> {
        let (at, colors) = ([x, y], [color, outline.color(color)]);
        if outline == Outline::None {
            self.stamp_line::<false>(at, text, colors)
        } else {
            self.stamp_line::<true>(at, text, colors)
        }
    }

    #[inline(never)]
    fn stamp_line<const HAS_EDGES: bool>(
        &mut self,
        [x, y]: [i32; 2],
        text: &[u8],
        [color, edge_color]: [Color; 2],
    ) -> Option<i32> {
        let edge_color = if HAS_EDGES { edge_color } else { color };
        if text.len() > PLAIN_BYTES || !self.has_room(2 * text.len()) {
            return None;
        }
        let (strike, slots) = self.typesetter.table();
        let line_px = strike.metrics.line_px;
        let (pen, edge_ink) = (Pen::new(x, y), self.frame.next_ink(edge_color));
        let ink = if edge_color == color { edge_ink } else { edge_ink.following() };
        let (room, mut inked) = (text.len() + 1, 0);
        let first_fill = if HAS_EDGES { room } else { 0 };
        let records = self.frame.room(first_fill + room);
        let (edges, fills) = records.split_at_mut(first_fill);
        let (mut edges, mut fills) = (Row::new(edges, pen, edge_ink), Row::new(fills, pen, ink));
        // A blank glyph's record is written like any other, and then overwritten.
        let width_px = strike.walk(slots, text, Known::Records, |cell, px| {
            if HAS_EDGES {
                edges.put(inked, cell.edge, px);
            }
            fills.put(inked, cell.fill, px);
            inked += u32::from(cell.inked);
        })?;
        let (mut count, mut edges) = (inked as usize, 0);
        if HAS_EDGES {
            records.copy_within(first_fill..first_fill + count, count);
            edges = count;
        }
        let bounds = Area::sized(x, y, width_px, line_px);
        if !self.safe_area().contains(bounds) {
            std::hint::cold_path();
            [edges, count] = self.cut_line(bounds, [edges, count])?;
        }
        if edges > 0 && (edge_color != color || count == 0) {
            self.frame.ink(edge_color);
        }
        if count > 0 {
            self.frame.ink(color);
        }
        self.frame.keep(edges + count);
        self.frame.glyphs += count;
        Some(width_px)
    }

    /// Cuts the edges and fills of a line, which are in the frame's room, to the clip. Returns how many are left.
    #[inline(never)]
    fn cut_line(&mut self, bounds: Area, [edges, fills]: [usize; 2]) -> Option<[usize; 2]> {
        let reach = bounds.grown(self.typesetter.table().0.overhang_px);
        if reach.intersection(self.clip).is_empty() {
            return Some([0, 0]);
        }
        let (room, clip) = (self.frame.room(edges + fills), Some(self.clip).filter(|_| Record::can_reach(reach))?);
        let kept = cut(&mut room[..edges], 0, clip);
        Some([kept, cut(&mut room[kept..], edges - kept, clip)])
    }

    /// The area in which text from the table needs no clipping. At the picture's edges the GPU cuts what overhangs.
    #[inline]
    fn safe_area(&mut self) -> Area {
        if self.outer_clips.is_empty() { self.clip } else { self.clip.grown(-self.typesetter.table().0.overhang_px) }
    }

    /// Draws plain text that has several lines or colours. Returns its size, if it was such a text.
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
        let room = self.frame.room(records.len());
        room.iter_mut().zip(records).for_each(|(to, record)| *to = record.at(pen, ink));
        let count = clip.map_or(room.len(), |clip| cut(room, 0, clip));
        if count > 0 {
            self.need_room(count)?;
            self.frame.ink(color);
            self.frame.keep(count);
        }
        Ok(count)
    }
}

/// Moves what `clip` leaves of the records from `first` on to the start, and returns how many that is.
#[inline]
fn cut(records: &mut [Record], first: usize, clip: Area) -> usize {
    let mut count = 0;
    for index in first..records.len() {
        if let Some(record) = records[index].cut(clip) {
            (records[count], count) = (record, count + 1);
        }
    }
    count
}
