//! Errors and notices, at the top of the picture.

use super::Ui;
use super::brush::{Brush, one_line};
use super::theme::{BODY, COLUMN, DANGER, FAINT, LABEL, MARGIN, PADDING, PANEL, RADIUS, ROW, STEP, TEXT, WARNING};
use crate::canvas::Corners;
use crate::error::{Result, printable, shorten};
use crate::geometry::Rect;
use crate::text::Style;

const MAX_WIDTH: f64 = 100.0 * COLUMN;
/// A banner goes between the panels at the top if they leave it this much room.
const LEAST_WIDTH: f64 = 36.0 * COLUMN;
const MESSAGE_CHARS: usize = 400;
const MESSAGE_LINES: usize = 4;

#[derive(Default)]
pub(crate) struct Banner {
    /// Where the error is. A banner without this is a notice.
    pub heading: Option<String>,
    /// Goes at the right of the heading, or if there is no room, at the bottom.
    pub aside: String,
    pub message: String,
    /// A line number, and that line.
    pub source: Option<(u32, String)>,
}

impl Banner {
    pub fn notice(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

impl Ui {
    /// Draws banners from the top down, for as long as they leave half of the picture free.
    pub(crate) fn draw_banners(&mut self, banners: &[Banner]) -> Result<()> {
        let mut top = MARGIN;
        for banner in banners {
            top = self.draw_banner(banner, top)? + STEP;
            if top > self.canvas.view().size().height / 2.0 {
                break;
            }
        }
        Ok(())
    }

    /// Returns its bottom.
    fn draw_banner(&mut self, banner: &Banner, top: f64) -> Result<f64> {
        let screen = self.canvas.view().size();
        let (left, right) = match self.stacks.free_top(screen.width) {
            (left, right) if right - left >= LEAST_WIDTH => (left, right),
            _ => (0.0, screen.width),
        };
        let mut brush = Brush::new(&mut self.canvas, PANEL);
        let message = printable(&shorten(&banner.message, MESSAGE_CHARS))
            .lines()
            .take(MESSAGE_LINES)
            .collect::<Vec<_>>()
            .join("\n");
        let heading = banner.heading.as_deref().map(one_line);
        let source =
            banner.source.as_ref().map(|(number, line)| (format!("{number} │ "), one_line(&printable(line.trim()))));

        let heading_width =
            heading.as_ref().map_or(0.0, |heading| brush.width(heading) + 3.0 * COLUMN + brush.width(&banner.aside));
        let widths = [
            brush.width(&message),
            heading_width,
            source.as_ref().map_or(0.0, |(number, line)| brush.width(number) + brush.width(line)),
        ];
        let width = widths
            .into_iter()
            .fold(0.0, f64::max)
            .min(MAX_WIDTH)
            .min(right - left - 2.0 * (MARGIN + PADDING))
            .max(COLUMN);
        let style = Style { wrap: Some(width as f32 + 0.5), ..BODY };
        let message_height = brush.canvas.measure(&message, &style)?.height;
        let is_aside_below = heading_width > width && !banner.aside.is_empty();
        let rows = [heading.is_some(), source.is_some(), is_aside_below].map(f64::from);
        let height = message_height + ROW * rows.iter().sum::<f64>() + 4.0 * STEP;

        let accent = if heading.is_some() { DANGER } else { WARNING };
        let centered = (screen.width - width) / 2.0 - PADDING;
        let x = centered.min(right - MARGIN - width - 2.0 * PADDING).max(left + MARGIN);
        let frame = Rect::new(x.round(), top, width + 2.0 * PADDING, height);
        let inner = Rect::new(frame.x + 1.0, top + 1.0, frame.width - 2.0, height - 2.0);
        brush.canvas.rect_with(frame, accent, Corners { radius: RADIUS, stroke: 0.0 })?;
        brush.canvas.rect_with(inner, PANEL.with_alpha(0xFF), Corners { radius: RADIUS - 1.0, stroke: 0.0 })?;
        let mut row = Rect::new(frame.x + PADDING, top + 2.0 * STEP, width, ROW);
        if let Some(heading) = &heading {
            brush.left(row, heading, accent)?;
            let last_row = Rect { y: top + height - 2.0 * STEP - ROW, ..row };
            brush.right(if is_aside_below { last_row } else { row }, &banner.aside, FAINT)?;
            row.y += ROW;
        }
        brush.canvas.text(row.x, row.y, &message, TEXT, &style)?;
        row.y += message_height;
        if let Some((number, line)) = &source {
            let used = brush.left(row, number, FAINT)?;
            brush.left(Rect { x: row.x + used, width: width - used, ..row }, line, LABEL)?;
        }
        Ok(top + height)
    }
}
