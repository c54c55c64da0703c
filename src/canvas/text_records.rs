//! Writes the records of a text, by each of the routes that `text_routes.rs` chooses among.
//!
//! On every route all of a text's edges go in before its fills, so that no edge covers a neighbour.

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::{LineWriter, PackedPosition, Record};
use crate::geometry::{Area, SizePx};
use crate::text::{Block, MAX_PLAIN_BYTES, Outline, Plainness, Readiness, Style, TextRecords};

/// The records of a line that are in the frame's room: its edges, and then its fills.
#[derive(Clone, Copy, Default)]
struct LineCounts {
    edges: usize,
    fills: usize,
}

impl Canvas {
    /// Route 1. Returns the line's width, or draws nothing if the table does not have all of it.
    #[inline(always)]
    pub(super) fn try_table_line(
        &mut self,
        x: i32,
        y: i32,
        text: &[u8],
        color: Color,
        outline: Outline,
    ) -> Option<i32> {
        if outline == Outline::None {
            self.write_table_line::<false>(x, y, text, color, color)
        } else {
            self.write_table_line::<true>(x, y, text, color, outline.color(color))
        }
    }

    /// One pass writes edges and fills apart, since their number is known only at its end:
    ///
    /// ```text
    /// during the pass   [e e e · · ·][f f f · · ·]      each half has room for every byte, and one more
    /// after it          [e e e f f f]
    /// ```
    #[inline(never)]
    fn write_table_line<const HAS_EDGES: bool>(
        &mut self,
        x: i32,
        y: i32,
        text: &[u8],
        fill_color: Color,
        edge_color: Color,
    ) -> Option<i32> {
        let edge_color = if HAS_EDGES { edge_color } else { fill_color };
        if text.len() > MAX_PLAIN_BYTES || !self.has_room(2 * text.len()) {
            return None;
        }
        let table = self.typesetter.table();
        let line_px = table.strike.metrics.line_px;
        let start = PackedPosition::new(x, y);
        let edge_index = self.frame.index_for(edge_color);
        let fill_index = if edge_color == fill_color { edge_index } else { edge_index.next() };

        let half = text.len() + 1;
        let first_fill = if HAS_EDGES { half } else { 0 };
        let room = self.frame.room(first_fill + half);
        let (edge_room, fill_room) = room.split_at_mut(first_fill);
        let mut edges = LineWriter::new(edge_room, start, edge_index);
        let mut fills = LineWriter::new(fill_room, start, fill_index);
        let mut written = 0;
        // A blank glyph's record is written like any other, and then overwritten.
        let width_px = table.walk(text, Readiness::Records, |entry, px| {
            if HAS_EDGES {
                edges.put(written, entry.edge, px);
            }
            fills.put(written, entry.fill, px);
            written += u32::from(entry.record_count);
        })?;
        let mut counts = LineCounts { edges: 0, fills: written as usize };
        if HAS_EDGES {
            counts.edges = counts.fills;
            room.copy_within(first_fill..first_fill + counts.fills, counts.edges);
        }

        let bounds = Area::sized(x, y, width_px, line_px);
        if !self.unclipped_area().contains(bounds) {
            std::hint::cold_path();
            counts = self.clip_line(bounds, counts)?;
        }
        if counts.edges > 0 && (edge_color != fill_color || counts.fills == 0) {
            self.frame.add_color(edge_color);
        }
        if counts.fills > 0 {
            self.frame.add_color(fill_color);
        }
        self.frame.keep(counts.edges + counts.fills);
        self.frame.glyphs += counts.fills;
        Some(width_px)
    }

    /// Returns what the clip leaves of a line, or `None` if it runs too far for its records to be right.
    #[inline(never)]
    fn clip_line(&mut self, bounds: Area, counts: LineCounts) -> Option<LineCounts> {
        let clip = self.clip;
        let reach = bounds.grown(self.typesetter.overhang_px());
        if !reach.overlaps(clip) {
            return Some(LineCounts::default());
        }
        if !Record::can_reach(reach) {
            return None;
        }
        let room = self.frame.room(counts.edges + counts.fills);
        let edges = clip_records(&mut room[..counts.edges], 0, clip);
        let fills = clip_records(&mut room[edges..], counts.edges - edges, clip);
        Some(LineCounts { edges, fills })
    }

    /// The area in which text from the table needs no clipping. At the picture's edges the GPU cuts what overhangs.
    #[inline]
    fn unclipped_area(&self) -> Area {
        if self.outer_clips.is_empty() { self.clip } else { self.clip.grown(-self.typesetter.overhang_px()) }
    }

    /// Route 2. Returns the text's size, or draws nothing if it is not plain.
    pub(super) fn try_table_lines(
        &mut self,
        x: i32,
        y: i32,
        text: &[u8],
        color: Color,
        style: &Style,
    ) -> Result<Option<SizePx>> {
        let mut records = std::mem::take(&mut self.records_buffer);
        let plainness = self.typesetter.lay_out_from_table(&mut self.atlas, text, style, &mut records)?;
        let bounds = records.bounds.moved(x, y);
        let mut size = None;
        if plainness == Plainness::Plain && Record::can_reach(bounds.grown(self.typesetter.overhang_px())) {
            let is_whole = self.unclipped_area().contains(bounds);
            self.fill_background(bounds, style)?;
            self.copy_text(x, y, &records, color, style.outline, (!is_whole).then_some(self.clip))?;
            size = Some(bounds.size());
        }
        self.records_buffer = records;
        Ok(size)
    }

    #[inline]
    pub(super) fn fill_background(&mut self, bounds: Area, style: &Style) -> Result<()> {
        match style.background {
            Some(background) => self.fill(bounds, background),
            None => Ok(()),
        }
    }

    /// Route 3, and the end of route 2. With no `clip`, the caller has seen that none is needed.
    pub(super) fn copy_text(
        &mut self,
        x: i32,
        y: i32,
        text: &TextRecords,
        color: Color,
        outline: Outline,
        clip: Option<Area>,
    ) -> Result<()> {
        let position = PackedPosition::new(x, y);
        if outline != Outline::None {
            let edges = text.glyphs.iter().map(|glyph| glyph.edge);
            self.copy_records(edges, position, outline.color(color), clip)?;
        }
        let mut start = 0;
        for span in &text.colors {
            let fills = text.glyphs[start..span.end].iter().map(|glyph| glyph.fill);
            self.frame.glyphs += self.copy_records(fills, position, color.overridden_by(span.color), clip)?;
            start = span.end;
        }
        Ok(())
    }

    /// Returns how many the clip left.
    #[inline(always)]
    fn copy_records(
        &mut self,
        records: impl ExactSizeIterator<Item = Record>,
        position: PackedPosition,
        color: Color,
        clip: Option<Area>,
    ) -> Result<usize> {
        let index = self.frame.index_for(color);
        let room = self.frame.room(records.len());
        for (place, record) in room.iter_mut().zip(records) {
            *place = record.placed(position, index);
        }
        let count = match clip {
            Some(clip) => clip_records(room, 0, clip),
            None => room.len(),
        };
        if count > 0 {
            self.need_room(count)?;
            self.frame.add_color(color);
            self.frame.keep(count);
        }
        Ok(count)
    }

    /// Route 4.
    pub(super) fn draw_each_glyph(
        &mut self,
        x: i32,
        y: i32,
        block: &Block,
        color: Color,
        outline: Outline,
    ) -> Result<()> {
        let near = self.clip.grown(self.typesetter.metrics().reach_px()).moved(-x, -y);
        let near_glyphs = || block.layout.glyphs.iter().filter(|glyph| near.contains_point(glyph.x, glyph.y));
        if outline != Outline::None {
            for glyph in near_glyphs() {
                let edge = self.typesetter.sprites(&mut self.atlas, glyph)?.edge;
                self.draw_sprite(&edge, x + glyph.x, y + glyph.y, outline.color(color))?;
            }
        }
        for glyph in near_glyphs() {
            let fill = self.typesetter.sprites(&mut self.atlas, glyph)?.fill;
            let records_before = self.frame.records();
            self.draw_sprite(&fill, x + glyph.x, y + glyph.y, color.overridden_by(glyph.color))?;
            if self.frame.records() > records_before {
                self.frame.glyphs += 1;
            }
        }
        Ok(())
    }
}

/// Moves what `clip` leaves of the records from `first` on to the start, and returns how many that is.
#[inline(always)]
fn clip_records(records: &mut [Record], first: usize, clip: Area) -> usize {
    let mut count = 0;
    for index in first..records.len() {
        if let Some(record) = records[index].clipped(clip) {
            records[count] = record;
            count += 1;
        }
    }
    count
}
