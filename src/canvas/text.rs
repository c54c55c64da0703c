//! Text to records.

use std::rc::Rc;

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Pen;
use crate::geometry::{Area, Size, snap};
use crate::text::{Align, Block, Known, Layout, Outline, PLAIN_BYTES, Stamp, Style};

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
            Some(size_px) => size_px,
            None => self.draw_measured(x, y, text, color, style)?,
        };
        Ok(self.logical(size_px))
    }

    #[inline]
    fn logical(&self, (width_px, height_px): (i32, i32)) -> Size {
        let (width, height) = (f64::from(width_px), f64::from(height_px));
        Size { width: width / self.scale, height: height / self.scale }
    }

    fn size_px(&self, laid: &Laid) -> (i32, i32) {
        match laid {
            Laid::Plain(width_px) => (*width_px, self.typesetter.metrics().line_px),
            Laid::Block(block) => (block.layout.width_px, block.layout.height_px),
        }
    }

    /// The area in which a plain line needs no clipping. At the picture's edges the GPU cuts what overhangs.
    #[inline]
    fn safe_area(clip: Area, is_nested: bool, overhang_px: i32) -> Area {
        if is_nested { clip.grown(-overhang_px) } else { clip }
    }

    /// The fast path: one pass from bytes to records. It keeps nothing unless the whole line is plain and visible.
    #[inline(never)]
    fn stamp_plain(&mut self, x: i32, y: i32, text: &[u8], color: Color, outline: Outline) -> Option<(i32, i32)> {
        if text.len() > PLAIN_BYTES || !self.has_room(2 * text.len()) {
            return None;
        }
        let (strike, slots) = self.typesetter.table();
        let safe = Self::safe_area(self.clip, !self.outer_clips.is_empty(), strike.overhang_px);
        let line_px = strike.metrics.line_px;
        if x < safe.left || y < safe.top || y + line_px > safe.bottom {
            return None;
        }
        let edge_color = if let Outline::Color(edge) = outline { edge } else { color };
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

    fn plain_width(&mut self, text: &[u8], style: &Style) -> Option<i32> {
        let (strike, slots) = self.typesetter.table();
        let width_px = strike.walk(slots, text, Known::Advance, |_, _| {})?;
        style.wrap.is_none_or(|wrap| f64::from(width_px) <= f64::from(wrap) * self.scale).then_some(width_px)
    }

    fn lay_out(&mut self, text: &[u8], style: &Style) -> Result<Laid> {
        let is_short = text.len() <= PLAIN_BYTES;
        if is_short && let Some(width_px) = self.plain_width(text, style) {
            return Ok(Laid::Plain(width_px));
        }
        if let Some(block) = self.typesetter.cached_block(text, style) {
            return Ok(Laid::Block(block));
        }
        if is_short
            && self.typesetter.learn(text, None)?
            && let Some(width_px) = self.plain_width(text, style)
        {
            return Ok(Laid::Plain(width_px));
        }
        self.typesetter.new_block(text, style).map(Laid::Block)
    }

    #[inline(never)]
    fn draw_measured(&mut self, x: i32, y: i32, text: &[u8], color: Color, style: &Style) -> Result<(i32, i32)> {
        let laid = self.lay_out(text, style)?;
        let size_px @ (width_px, height_px) = self.size_px(&laid);
        let bounds = Area::sized(x + style.align.start_px(width_px), y, width_px, height_px);
        let metrics = self.typesetter.metrics();
        // Negative spacing can take glyphs anywhere to the left.
        if metrics.spacing >= 0 && bounds.grown(metrics.reach_px()).intersection(self.clip).is_empty() {
            return Ok(size_px);
        }
        if let Some(background) = style.background.filter(|_| width_px > 0) {
            self.fill(bounds, background)?;
        }
        let block = match laid {
            Laid::Block(block) => block,
            Laid::Plain(_) => {
                let stamp =
                    |canvas: &mut Self| canvas.stamp_plain(bounds.left, y, text, color, style.outline).is_some();
                let overhang_px = self.typesetter.table().0.overhang_px;
                if Self::safe_area(self.clip, !self.outer_clips.is_empty(), overhang_px).contains(bounds)
                    && (stamp(self) || self.typesetter.learn(text, Some(&mut self.atlas))? && stamp(self))
                {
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
            self.fill(area.moved(x, y), highlight.with_alpha(color.alpha()))?;
        }
        let edge_color = if let Outline::Color(edge) = outline { edge } else { color };
        let painted = |escape: Option<Color>| escape.map_or(color, |escape| escape.with_alpha(color.alpha()));
        if block.stamp.get().is_none() && self.clip.contains(bounds) {
            let _ = block.stamp.set(self.make_stamp(&block.layout)?);
        }
        if let Some(Some(stamp)) = block.stamp.get()
            && self.clip.contains(stamp.bounds.moved(x, y))
        {
            self.need_room(stamp.records.len())?;
            let (pen, mut records) = (Pen::new(x, y), &stamp.records[..]);
            let fills = stamp.colors.iter().map(|&(count, escape)| (count, painted(escape)));
            for (count, color) in [(stamp.edges, edge_color)].into_iter().chain(fills).filter(|run| run.0 > 0) {
                let ink = self.frame.ink(color);
                self.frame.room(count).iter_mut().zip(records).for_each(|(to, record)| *to = record.at(pen, ink));
                self.frame.keep(count);
                records = &records[count..];
            }
            self.frame.glyphs += stamp.records.len() - stamp.edges;
            return Ok(());
        }
        // Glyphs that are far from the clip are not even rasterised.
        let near = self.clip.grown(self.typesetter.metrics().reach_px()).moved(-x, -y);
        let glyphs = || block.layout.glyphs.iter().filter(|glyph| near.contains(Area::sized(glyph.x, glyph.y, 0, 0)));
        for glyph in glyphs().take_while(|_| outline != Outline::None) {
            let edge = self.typesetter.sprites(&mut self.atlas, glyph)?.edge;
            self.blit(&edge, x + glyph.x, y + glyph.y, edge_color)?;
        }
        for glyph in glyphs() {
            let fill = self.typesetter.sprites(&mut self.atlas, glyph)?.fill;
            let is_visible = self.blit(&fill, x + glyph.x, y + glyph.y, painted(glyph.color))?;
            self.frame.glyphs += usize::from(is_visible);
        }
        Ok(())
    }

    fn make_stamp(&mut self, layout: &Layout) -> Result<Option<Stamp>> {
        let mut stamp = Stamp::default();
        let mut fills = Vec::with_capacity(layout.glyphs.len());
        for glyph in &layout.glyphs {
            let pair = *self.typesetter.sprites(&mut self.atlas, glyph)?;
            for (sprite, records) in [(pair.edge, &mut stamp.records), (pair.fill, &mut fills)] {
                if !sprite.area().is_empty() {
                    let Some(record) = sprite.record(glyph.x, glyph.y) else { return Ok(None) };
                    records.push(record);
                    stamp.bounds = stamp.bounds.union(sprite.area().moved(glyph.x, glyph.y));
                }
            }
            match stamp.colors.last_mut() {
                _ if pair.fill.area().is_empty() => {}
                Some((count, color)) if *color == glyph.color => *count += 1,
                _ => stamp.colors.push((1, glyph.color)),
            }
        }
        stamp.edges = stamp.records.len();
        stamp.records.append(&mut fills);
        Ok(Some(stamp))
    }
}
