//! The calls that draw and measure text.

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::geometry::{Size, SizePx, snap};
use crate::text::Style;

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
        let mut text = std::mem::take(&mut self.format_buffer);
        text.clear();
        let formatted = crate::format::numbers(format.as_ref(), numbers, &mut text);
        let size = formatted.and_then(|()| self.draw_text(x, y, &text, color, style));
        self.format_buffer = text;
        size
    }

    /// The size that [`text`](Self::text) would return. Wrapping at this width breaks no line.
    pub fn measure(&mut self, text: impl AsRef<[u8]>, style: &Style) -> Result<Size> {
        self.typesetter.select(style)?;
        let measured = self.measure_text(text.as_ref(), style)?;
        Ok(self.logical(self.size_of(&measured)))
    }

    /// Whether the style's font, or one that is installed, has every character of `text`.
    pub fn has_glyphs(&mut self, text: &str, style: &Style) -> Result<bool> {
        self.typesetter.select(style)?;
        let block = self.typesetter.new_block(text.as_bytes(), style)?;
        Ok(self.typesetter.has_all_glyphs(&block))
    }

    #[inline(always)]
    fn draw_text(&mut self, x: f64, y: f64, text: &[u8], color: Color, style: &Style) -> Result<Size> {
        self.typesetter.select(style)?;
        let size = self.route_text(snap(x * self.scale), snap(y * self.scale), text, color, style)?;
        Ok(self.logical(size))
    }

    #[inline]
    fn logical(&self, size: SizePx) -> Size {
        Size { width: f64::from(size.width) / self.scale, height: f64::from(size.height) / self.scale }
    }
}
