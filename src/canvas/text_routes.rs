//! Chooses the route by which a text becomes records. All four give the same records, and the first that can is taken.
//!
//! | Route | When | Work in each frame |
//! |---|---|---|
//! | 1. One line from the table | The text is one line of plain characters, and fits its `wrap`. | One pass from bytes to records |
//! | 2. Several from the table | It is plain but for line breaks, ANSI text colours or wrapping; it has not been seen lately; it starts in sight. | Decoding and breaking, then a copy |
//! | 3. A block's records | Its block has once been wholly in sight, and no glyph is too large for a record. | A copy, after a full layout unless the block is cached |
//! | 4. Glyph by glyph | Any other | A look-up for each glyph that is near the clip. The rest are never rasterised. |
//!
//! Route 1 is tried at once if the line's width is not needed beforehand. Alignment, a background and `wrap` do need it,
//! so such a line is measured first. `text_records.rs` writes the records of each route.

use std::rc::Rc;

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Record;
use crate::geometry::{Area, SizePx};
use crate::text::{Align, Block, MAX_PLAIN_BYTES, Outline, Plainness, Readiness, SMALL_FONT_PX, Style};

/// What measuring a text found it to be.
pub(super) enum Measured {
    PlainLine { width_px: i32 },
    Block(Rc<Block>),
}

impl Canvas {
    /// Draws a text whose style is selected, and returns its size.
    #[inline(always)]
    pub(super) fn route_text(&mut self, x: i32, y: i32, text: &[u8], color: Color, style: &Style) -> Result<SizePx> {
        let needs_width = style.align != Align::Left || style.background.is_some() || style.wrap.is_some();
        if !needs_width && let Some(width_px) = self.try_table_line(x, y, text, color, style.outline) {
            return Ok(self.size_of(&Measured::PlainLine { width_px }));
        }
        self.route_other_text(x, y, text, color, style)
    }

    /// The rest of [`route_text`](Self::route_text), which is kept out of its callers so that they stay small.
    #[inline(never)]
    fn route_other_text(&mut self, x: i32, y: i32, text: &[u8], color: Color, style: &Style) -> Result<SizePx> {
        // Route 2. What repeats is faster from the cache, and what starts out of sight may need no glyph at all.
        let is_more_than_a_line = style.wrap.is_some() || memchr::memchr2(b'\n', 0x1B, text).is_some();
        if is_more_than_a_line
            && self.clip.contains_point(x, y)
            && !self.typesetter.recent_texts.contains(text)
            && let Some(size) = self.try_table_lines(x, y, text, color, style)?
        {
            self.typesetter.recent_texts.add(text);
            return Ok(size);
        }

        let measured = self.measure_text(text, style)?;
        let size = self.size_of(&measured);
        let bounds = Area::sized(x + style.align.start_px(size.width), y, size.width, size.height);
        if self.is_out_of_sight(bounds) {
            return Ok(size);
        }
        self.fill_background(bounds, style)?;

        let block = match measured {
            Measured::Block(block) => block,
            Measured::PlainLine { .. } => {
                // Route 1.
                if self.try_measured_line(bounds, text, color, style.outline)? == Plainness::Plain {
                    return Ok(size);
                }
                match self.typesetter.cached_block(text, style)? {
                    Some(block) => block,
                    None => self.typesetter.new_block(text, style)?,
                }
            }
        };
        for highlight in &block.layout.highlights {
            self.fill(highlight.area.moved(x, y), color.overridden_by(Some(highlight.color)))?;
        }
        if block.records.get().is_none() && self.clip.contains(bounds) {
            self.typesetter.make_records(&mut self.atlas, &block)?;
        }
        match block.ready_records() {
            // Route 3.
            Some(records) if Record::can_reach(records.bounds.moved(x, y)) => {
                let is_whole = self.clip.contains(records.bounds.moved(x, y));
                self.copy_text(x, y, records, color, style.outline, (!is_whole).then_some(self.clip))?;
            }
            // Route 4.
            _ => self.draw_each_glyph(x, y, &block, color, style.outline)?,
        }
        Ok(size)
    }

    /// Route 1 for a line that has been measured, whose glyphs may not all have been rasterised.
    #[inline(always)]
    fn try_measured_line(&mut self, bounds: Area, text: &[u8], color: Color, outline: Outline) -> Result<Plainness> {
        if self.try_table_line(bounds.left, bounds.top, text, color, outline).is_some() {
            return Ok(Plainness::Plain);
        }
        // Large glyphs that are cut off are not worth rasterising.
        let is_worth_it = self.typesetter.metrics().size_px <= SMALL_FONT_PX || self.clip.contains(bounds);
        if is_worth_it
            && self.typesetter.fill_table(text, Some(&mut self.atlas))? == Plainness::Plain
            && self.try_table_line(bounds.left, bounds.top, text, color, outline).is_some()
        {
            return Ok(Plainness::Plain);
        }
        Ok(Plainness::NotPlain)
    }

    #[inline(always)]
    fn is_out_of_sight(&self, bounds: Area) -> bool {
        let metrics = self.typesetter.metrics();
        // Negative spacing can take glyphs anywhere to the left.
        metrics.spacing >= 0 && !bounds.grown(metrics.reach_px()).overlaps(self.clip)
    }

    /// Measures a text whose style is selected, in the cheapest way that can. No glyph is rasterised.
    pub(super) fn measure_text(&mut self, text: &[u8], style: &Style) -> Result<Measured> {
        let is_short = text.len() <= MAX_PLAIN_BYTES;
        let known_width_px = if is_short { self.plain_width_px(text) } else { None };
        let wrap_px = self.typesetter.wrap_px(style)?.unwrap_or(i32::MAX);
        if let Some(width_px) = known_width_px
            && width_px <= wrap_px
        {
            return Ok(Measured::PlainLine { width_px });
        }
        if let Some(block) = self.typesetter.cached_block(text, style)? {
            return Ok(Measured::Block(block));
        }
        if is_short
            && known_width_px.is_none()
            && self.typesetter.fill_table(text, None)? == Plainness::Plain
            && let Some(width_px) = self.plain_width_px(text)
            && width_px <= wrap_px
        {
            return Ok(Measured::PlainLine { width_px });
        }
        Ok(Measured::Block(self.typesetter.new_block(text, style)?))
    }

    fn plain_width_px(&self, text: &[u8]) -> Option<i32> {
        self.typesetter.table().walk(text, Readiness::Advance, |_, _| {})
    }

    #[inline(always)]
    pub(super) fn size_of(&self, measured: &Measured) -> SizePx {
        match *measured {
            Measured::PlainLine { width_px } => SizePx { width: width_px, height: self.typesetter.metrics().line_px },
            Measured::Block(ref block) => block.layout.size,
        }
    }
}
