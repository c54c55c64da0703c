//! Draws the text of widgets: on one line, never wider than its place, and in colours that suit the panel.

use super::theme::{self, BODY, COLUMN, ROW};
use crate::canvas::Canvas;
use crate::color::Color;
use crate::error::{Result, shorten};
use crate::geometry::Rect;
use crate::text::{Align, Outline, Style};

/// No screen shows more characters of one line than this.
const MAX_LINE_CHARS: usize = 1000;
/// Text that is too wide by no more than this still fits, since widths are rounded to device pixels.
pub(super) const FIT_SLACK: f64 = 0.5;

/// `text` on one line, and short enough to lay out in every frame.
pub(super) fn one_line(text: &str) -> String {
    let line = shorten(text, MAX_LINE_CHARS);
    if line.contains('\n') { line.replace('\n', " ") } else { line }
}

pub(super) struct Painter<'a> {
    pub canvas: &'a mut Canvas,
    /// Text needs an edge when the panel behind it is faint.
    pub outline: Outline,
    pub is_on_light: bool,
}

impl<'a> Painter<'a> {
    /// A painter for a panel of this colour.
    pub fn new(canvas: &'a mut Canvas, background: Color) -> Self {
        let [red, green, blue, alpha] = background.components().map(u32::from);
        let is_faint = alpha < 0xA0;
        let brightness_times_ten = 2 * red + 7 * green + blue;
        Self {
            canvas,
            outline: if is_faint { Outline::Dark } else { Outline::None },
            is_on_light: brightness_times_ten > 1400 && !is_faint,
        }
    }

    /// A colour of the theme, as it must be on this panel.
    pub fn themed(&self, color: Color) -> Color {
        if self.is_on_light { theme::on_light(color) } else { color }
    }

    /// The width of body text.
    pub fn width(&mut self, text: &str) -> f64 {
        self.canvas.measure(text, &BODY).map_or(0.0, |size| size.width)
    }

    /// Draws into the row `place`, cutting with an ellipsis what does not fit. Returns the width used.
    pub fn text(&mut self, place: Rect, text: &str, color: Color, style: &Style, align: Align) -> Result<f64> {
        let style = Style { outline: self.outline, ..*style };
        let color = self.themed(color);
        let width = self.canvas.measure(text, &style)?.width;
        if width <= place.width + FIT_SLACK {
            let indent = if align == Align::Right { place.width - width } else { 0.0 };
            self.canvas.text(place.x + indent, place.y, text, color, &style)?;
            return Ok(width);
        }
        // The cut falls between whole columns, and leaves one for the ellipsis.
        let column = self.canvas.measure("0", &style)?.width;
        let kept = ((place.width + FIT_SLACK) / column - 1.0).floor() * column;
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
