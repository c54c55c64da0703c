//! The records of a text, ready to be copied to any place and given any colour.

use super::layout::Layout;
use super::strike::{Cursor, Known};
use super::style::Align;
use super::{PLAIN_BYTES, Typesetter, ansi};
use crate::atlas::Atlas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Record;
use crate::geometry::Area;
use crate::limits;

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

    /// Makes the stamp of plain text that has several lines or colours straight from the table, with the bounds of its
    /// lines. Says whether it was such a text.
    #[inline(never)]
    pub fn stamp_lines(&mut self, atlas: &mut Atlas, text: &[u8], align: Align, stamp: &mut Stamp) -> Result<bool> {
        let decoded = ansi::decode(text);
        if decoded.spans.iter().any(|span| span.1.background.is_some()) {
            return Ok(false);
        }
        stamp.glyphs.clear();
        stamp.colors.clear();
        let (line_px, mut start, mut width_px, mut top) = (self.metrics().line_px, 0, 0, 0);
        for line in decoded.text.as_bytes().split(|&byte| byte == b'\n') {
            let (glyphs, colors) = (stamp.glyphs.len(), stamp.colors.len());
            let mut add = |typesetter: &mut Self| {
                stamp.glyphs.truncate(glyphs);
                stamp.colors.truncate(colors);
                let (strike, slots) = typesetter.table();
                let width_px =
                    if align == Align::Left { 0 } else { strike.walk(slots, line, Known::Advance, |_, _| {})? };
                let (left, mut cursor, mut at) = (align.start_px(width_px), Cursor::START, 0);
                while at < line.len() {
                    let (paint, bytes) = decoded.paint_at(start + at);
                    let piece = &line[at..line.len().min(bytes.end - start)];
                    cursor = strike.walk_on(cursor, slots, piece, Known::Records, |cell, px| {
                        if cell.inked != 0 {
                            stamp.glyphs.push((cell.fill.moved(left + px, top), cell.edge.moved(left + px, top)));
                        }
                    })?;
                    stamp.colors.push((stamp.glyphs.len(), paint.foreground));
                    at += piece.len();
                }
                Some(strike.width_px(cursor))
            };
            let line_width_px =
                match (line.len() <= PLAIN_BYTES && top < limits::PICTURE_SIDE as i32).then(|| add(self)) {
                    Some(None) if self.learn(line, Some(atlas))? => add(self),
                    added => added.flatten(),
                };
            let Some(line_width_px) = line_width_px else { return Ok(false) };
            (start, width_px, top) = (start + line.len() + 1, line_width_px.max(width_px), top + line_px);
        }
        stamp.bounds = Area::sized(align.start_px(width_px), 0, width_px, top);
        Ok(true)
    }
}
