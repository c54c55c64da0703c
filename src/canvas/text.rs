//! Text to records.

use std::rc::Rc;

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Record;
use crate::geometry::{Area, Size, snap};
use crate::text::{Align, Block, Known, Outline, PLAIN_BYTES, SMALL_PX, Style};

/// What a text turned out to need.
enum Laid {
    /// Only the table. It is this wide.
    Plain(i32),
    Block(Rc<Block>),
}

impl Canvas {
    /// Draws text with the top left of its first line at `x`, `y`, and returns its size.
    ///
    /// It handles line breaks, tabs and ANSI colours. Bad UTF-8 shows as U+FFFD.
    #[inline(always)]
    pub fn text(&mut self, x: f64, y: f64, text: impl AsRef<[u8]>, color: Color, style: &Style) -> Result<Size> {
        self.draw_text(x, y, text.as_ref(), color, style)
    }

    /// As [`text`](Self::text), for `numbers` in a `printf` format, at a fraction of the cost of `format!`.
    ///
    /// It knows `%d`, `%x`, `%f` and `%g`, with flags, widths and precisions. `%d` cuts a fraction.
    pub fn textf(
        &mut self,
        x: f64,
        y: f64,
        color: Color,
        style: &Style,
        format: impl AsRef<[u8]>,
        numbers: &[f64],
    ) -> Result<Size> {
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        let size = crate::format::numbers(format.as_ref(), numbers, &mut text)
            .and_then(|()| self.draw_text(x, y, &text, color, style));
        self.scratch = text;
        size
    }

    /// The size that [`text`](Self::text) would return.
    pub fn measure(&mut self, text: impl AsRef<[u8]>, style: &Style) -> Result<Size> {
        self.typesetter.select(style)?;
        let laid = self.lay_out(text.as_ref(), style)?;
        Ok(self.logical(self.size_px(&laid)))
    }

    /// Whether the style's font, or one that is installed, has every character of `text`.
    pub fn has_glyphs(&mut self, text: &str, style: &Style) -> Result<bool> {
        self.typesetter.select(style)?;
        Ok(self.typesetter.new_block(text.as_bytes(), style)?.layout.glyphs.iter().all(|placed| placed.glyph != 0))
    }

    #[inline(always)]
    fn draw_text(&mut self, x: f64, y: f64, text: &[u8], color: Color, style: &Style) -> Result<Size> {
        self.typesetter.select(style)?;
        let (x, y) = (snap(x * self.scale), snap(y * self.scale));
        let needs_no_width = style.align == Align::Left && style.background.is_none() && style.wrap.is_none();
        let size_px = match needs_no_width.then(|| self.stamp_plain(x, y, text, color, style.outline)).flatten() {
            Some(width_px) => self.size_px(&Laid::Plain(width_px)),
            None => self.draw_measured(x, y, text, color, style)?,
        };
        Ok(self.logical(size_px))
    }

    #[inline]
    fn logical(&self, (width_px, height_px): (i32, i32)) -> Size {
        let (width, height) = (f64::from(width_px), f64::from(height_px));
        Size { width: width / self.scale, height: height / self.scale }
    }

    #[inline(always)]
    fn size_px(&self, laid: &Laid) -> (i32, i32) {
        match laid {
            Laid::Plain(width_px) => (*width_px, self.typesetter.metrics().line_px),
            Laid::Block(block) => (block.layout.width_px, block.layout.height_px),
        }
    }

    fn plain_width(&mut self, text: &[u8]) -> Option<i32> {
        let (strike, slots) = self.typesetter.table();
        strike.walk(slots, text, Known::Advance, |_, _| {})
    }

    fn lay_out(&mut self, text: &[u8], style: &Style) -> Result<Laid> {
        let is_short = text.len() <= PLAIN_BYTES;
        let width_px = if is_short { self.plain_width(text) } else { None };
        let wrap_px = self.typesetter.wrap_px(style);
        let fits = |&width_px: &i32| wrap_px.is_none_or(|wrap_px| width_px <= wrap_px);
        if let Some(width_px) = width_px.filter(fits) {
            return Ok(Laid::Plain(width_px));
        }
        if let Some(block) = self.typesetter.cached_block(text, style) {
            return Ok(Laid::Block(block));
        }
        if is_short
            && width_px.is_none()
            && self.typesetter.learn(text, None)?
            && let Some(width_px) = self.plain_width(text).filter(fits)
        {
            return Ok(Laid::Plain(width_px));
        }
        self.typesetter.new_block(text, style).map(Laid::Block)
    }

    #[inline(never)]
    fn draw_measured(&mut self, x: i32, y: i32, text: &[u8], color: Color, style: &Style) -> Result<(i32, i32)> {
        // What repeats is faster from the cache, and what starts off screen may need no glyph at all.
        if (style.wrap.is_some() || memchr::memchr2(b'\n', 0x1B, text).is_some())
            && self.clip.contains(Area::sized(x, y, 0, 0))
            && !self.typesetter.sightings.has(text)
            && let Some(size_px) = self.stamp_lines(x, y, text, color, style)?
        {
            self.typesetter.sightings.add(text);
            return Ok(size_px);
        }
        let laid = self.lay_out(text, style)?;
        let size_px @ (width_px, height_px) = self.size_px(&laid);
        let bounds = Area::sized(x + style.align.start_px(width_px), y, width_px, height_px);
        let metrics = *self.typesetter.metrics();
        // Negative spacing can take glyphs anywhere to the left.
        if metrics.spacing >= 0 && bounds.grown(metrics.reach_px()).intersection(self.clip).is_empty() {
            return Ok(size_px);
        }
        self.fill_background(bounds, style)?;
        let block = match laid {
            Laid::Block(block) => block,
            Laid::Plain(_) => {
                let stamp =
                    |canvas: &mut Self| canvas.stamp_plain(bounds.left, y, text, color, style.outline).is_some();
                // Large glyphs that are cut off are not worth rasterising.
                let may_learn = metrics.size_px <= SMALL_PX || self.clip.contains(bounds);
                if stamp(self) || may_learn && self.typesetter.learn(text, Some(&mut self.atlas))? && stamp(self) {
                    return Ok(size_px);
                }
                match self.typesetter.cached_block(text, style) {
                    Some(block) => block,
                    None => self.typesetter.new_block(text, style)?,
                }
            }
        };
        self.draw_block(x, y, &block, bounds, color, style.outline)?;
        Ok(size_px)
    }

    pub(super) fn fill_background(&mut self, bounds: Area, style: &Style) -> Result<()> {
        style.background.map_or(Ok(()), |background| self.fill(bounds, background))
    }

    fn draw_block(
        &mut self,
        x: i32,
        y: i32,
        block: &Block,
        bounds: Area,
        color: Color,
        outline: Outline,
    ) -> Result<()> {
        for &(area, highlight) in &block.layout.highlights {
            self.fill(area.moved(x, y), color.escaped(Some(highlight)))?;
        }
        if block.stamp.get().is_none() && self.clip.contains(bounds) {
            let _ = block.stamp.set(self.typesetter.stamp(&mut self.atlas, &block.layout)?);
        }
        if let Some(Some(stamp)) = block.stamp.get()
            && Record::can_reach(stamp.bounds.moved(x, y))
        {
            return self.draw_stamp(x, y, stamp, color, outline, self.clip.contains(stamp.bounds.moved(x, y)));
        }
        // Glyphs that are far from the clip are not even rasterised.
        let near = self.clip.grown(self.typesetter.metrics().reach_px()).moved(-x, -y);
        let glyphs = || block.layout.glyphs.iter().filter(|glyph| near.contains(Area::sized(glyph.x, glyph.y, 0, 0)));
        for glyph in glyphs().take_while(|_| outline != Outline::None) {
            let edge = self.typesetter.sprites(&mut self.atlas, glyph)?.edge;
            self.blit(&edge, x + glyph.x, y + glyph.y, outline.color(color))?;
        }
        for glyph in glyphs() {
            let fill = self.typesetter.sprites(&mut self.atlas, glyph)?.fill;
            let is_visible = self.blit(&fill, x + glyph.x, y + glyph.y, color.escaped(glyph.color))?;
            self.frame.glyphs += usize::from(is_visible);
        }
        Ok(())
    }
}
