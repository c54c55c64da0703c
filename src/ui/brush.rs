//! Draws the text of widgets: on one line, and never wider than its place.

use super::theme::{self, BODY, COLUMN, ROW};
use crate::canvas::Canvas;
use crate::color::Color;
use crate::error::{Result, shorten};
use crate::geometry::Rect;
use crate::text::{Align, Outline, Style};

/// No screen shows more characters of one line than this.
const LINE_CHARS: usize = 1000;

/// `text` on one line, and short enough to lay out in every frame.
pub(super) fn one_line(text: &str) -> String {
    let line = shorten(text, LINE_CHARS);
    if line.contains('\n') { line.replace('\n', " ") } else { line }
}

pub(super) struct Brush<'a> {
    pub canvas: &'a mut Canvas,
    /// Text needs an edge when the panel behind it is faint.
    pub outline: Outline,
    pub is_on_light: bool,
}

impl<'a> Brush<'a> {
    /// A brush for a panel of this colour.
    pub fn new(canvas: &'a mut Canvas, background: Color) -> Self {
        let [red, green, blue, alpha] = background.0.to_be_bytes().map(u32::from);
        let (is_faint, is_light) = (alpha < 0xA0, 2 * red + 7 * green + blue > 1400);
        Self {
            canvas,
            outline: if is_faint { Outline::Dark } else { Outline::None },
            is_on_light: is_light && !is_faint,
        }
    }

    /// A colour of the theme, as it must be on this panel.
    pub fn ink(&self, color: Color) -> Color {
        if self.is_on_light { theme::on_light(color) } else { color }
    }

    pub fn width(&mut self, text: &str) -> f64 {
        self.canvas.measure(text, &BODY).map_or(0.0, |size| size.width)
    }

    /// Draws into the row `place`, cutting with an ellipsis what does not fit. Returns the width used.
    pub fn text(&mut self, place: Rect, text: &str, color: Color, style: &Style, align: Align) -> Result<f64> {
        let (style, color) = (Style { outline: self.outline, ..*style }, self.ink(color));
        let width = self.canvas.measure(text, &style)?.width;
        if width <= place.width + 0.5 {
            let x = place.x + if align == Align::Right { place.width - width } else { 0.0 };
            self.canvas.text(x, place.y, text, color, &style)?;
            return Ok(width);
        }
        let column = self.canvas.measure("0", &style)?.width;
        let kept = ((place.width + 0.5) / column - 1.0).floor() * column;
        if kept >= 0.0 {
            let visible = Rect::new(place.x - COLUMN, place.y - ROW, kept + COLUMN, 3.0 * ROW);
            self.canvas.clip(visible, |canvas| canvas.text(place.x, place.y, text, color, &style))?;
            self.canvas.text(place.x + kept, place.y, "…", color, &style)?;
        }
        Ok(place.width)
    }

    pub fn left(&mut self, place: Rect, text: &str, color: Color) -> Result<f64> {
        self.text(place, text, color, &BODY, Align::Left)
    }

    pub fn right(&mut self, place: Rect, text: &str, color: Color) -> Result<f64> {
        self.text(place, text, color, &BODY, Align::Right)
    }
}
