//! Errors and notices, at the top of the picture.

use std::ops::Range;

use super::painter::{FIT_SLACK, Painter, one_line};
use super::theme::{BODY, COLUMN, DANGER, FAINT, LABEL, MARGIN, PADDING, PANEL, RADIUS, ROW, STEP, TEXT, WARNING};
use super::{Anchor, Ui};
use crate::canvas::Corners;
use crate::error::{Result, printable, shorten};
use crate::geometry::Rect;
use crate::text::Style;

const MAX_WIDTH: f64 = 100.0 * COLUMN;
/// A banner goes between the panels at the top if they leave it this much room.
const LEAST_WIDTH: f64 = 36.0 * COLUMN;
const VERTICAL_PADDING: f64 = 2.0 * STEP;
const ASIDE_GAP: f64 = 3.0 * COLUMN;
const MAX_MESSAGE_CHARS: usize = 400;
const MAX_MESSAGE_LINES: usize = 4;

#[derive(Default)]
pub(crate) struct Banner {
    /// Where the error is. A banner without this is a notice.
    pub heading: Option<String>,
    /// This goes at the right of the heading, or if there is no room, at the bottom.
    pub aside: String,
    pub message: String,
    pub source_line: Option<SourceLine>,
}

/// The line of a script on which an error is.
pub(crate) struct SourceLine {
    pub number: u32,
    pub text: String,
}

/// A line of a script, as it is shown.
struct QuotedLine {
    gutter: String,
    text: String,
}

impl Banner {
    pub fn notice(message: String) -> Self {
        Self { message, ..Self::default() }
    }

    fn short_message(&self) -> String {
        let message = printable(&shorten(&self.message, MAX_MESSAGE_CHARS));
        let lines: Vec<&str> = message.lines().take(MAX_MESSAGE_LINES).collect();
        lines.join("\n")
    }

    fn quoted_line(&self) -> Option<QuotedLine> {
        let SourceLine { number, text } = self.source_line.as_ref()?;
        Some(QuotedLine { gutter: format!("{number} │ "), text: one_line(&printable(text.trim())) })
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

    /// From where to where a banner may reach across the picture.
    fn banner_room(&mut self) -> Range<f64> {
        let screen_width = self.canvas.view().size().width;
        let left = self.stacks.at(Anchor::TopLeft).reach_x;
        let right = screen_width - self.stacks.at(Anchor::TopRight).reach_x;
        if right - left >= LEAST_WIDTH { left..right } else { 0.0..screen_width }
    }

    /// Returns its bottom.
    fn draw_banner(&mut self, banner: &Banner, top: f64) -> Result<f64> {
        let screen_width = self.canvas.view().size().width;
        let room = self.banner_room();
        let mut painter = Painter::new(&mut self.canvas, PANEL);
        let heading = banner.heading.as_deref().map(one_line);
        let message = banner.short_message();
        let quoted = banner.quoted_line();

        let mut heading_width = 0.0;
        if let Some(heading) = &heading {
            heading_width = painter.width(heading) + ASIDE_GAP + painter.width(&banner.aside);
        }
        let mut wanted_width = painter.width(&message).max(heading_width);
        if let Some(quoted) = &quoted {
            wanted_width = wanted_width.max(painter.width(&quoted.gutter) + painter.width(&quoted.text));
        }
        let available_width = room.end - room.start - 2.0 * (MARGIN + PADDING);
        let width = wanted_width.min(MAX_WIDTH).min(available_width).max(COLUMN);
        let style = Style { wrap: Some((width + FIT_SLACK) as f32), ..BODY };
        let message_height = painter.canvas.measure(&message, &style)?.height;
        let is_aside_below = heading_width > width && !banner.aside.is_empty();
        let other_rows = u8::from(heading.is_some()) + u8::from(quoted.is_some()) + u8::from(is_aside_below);
        let height = message_height + ROW * f64::from(other_rows) + 2.0 * VERTICAL_PADDING;

        let accent = if heading.is_some() { DANGER } else { WARNING };
        let outer_width = width + 2.0 * PADDING;
        let centered = (screen_width - outer_width) / 2.0;
        let x = centered.min(room.end - MARGIN - outer_width).max(room.start + MARGIN).round();
        let outer = Rect::new(x, top, outer_width, height);
        let inner = Rect::new(x + 1.0, top + 1.0, outer_width - 2.0, height - 2.0);
        painter.canvas.rect_with(outer, accent, Corners { radius: RADIUS, stroke: 0.0 })?;
        painter.canvas.rect_with(inner, PANEL.with_alpha(0xFF), Corners { radius: RADIUS - 1.0, stroke: 0.0 })?;

        let mut row = Rect::new(x + PADDING, top + VERTICAL_PADDING, width, ROW);
        if let Some(heading) = &heading {
            painter.left(row, heading, accent)?;
            let last_row = Rect { y: top + height - VERTICAL_PADDING - ROW, ..row };
            painter.right(if is_aside_below { last_row } else { row }, &banner.aside, FAINT)?;
            row.y += ROW;
        }
        painter.canvas.text(row.x, row.y, &message, TEXT, &style)?;
        row.y += message_height;
        if let Some(quoted) = &quoted {
            let used = painter.left(row, &quoted.gutter, FAINT)?;
            painter.left(Rect { x: row.x + used, width: width - used, ..row }, &quoted.text, LABEL)?;
        }
        Ok(top + height)
    }
}
