//! A panel: collects widgets, then sizes, places and draws itself.

use super::anchor::{Anchor, AxisAnchor, PanelStack};
use super::painter::Painter;
use super::rows::more_label;
use super::theme::{self, FAINT, MARGIN, PADDING, RADIUS, ROW, STEP, TEXT, TITLE};
use super::widget::{Compaction, Widget};
use crate::canvas::{Canvas, Corners};
use crate::color::Color;
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::text::Align;

const TITLE_HEIGHT: f64 = ROW + STEP;
const VERTICAL_PADDING: f64 = 2.0 * STEP;
/// No list is cut shorter than this.
const FEWEST_ROWS: usize = 3;

/// The options of a panel. The default is an untitled one at the top left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    /// Where it goes. Panels at one anchor stack.
    pub anchor: Anchor,
    /// Its distance from the anchor's side, inwards. Default: 8, or 0 from the middle.
    pub x: Option<f64>,
    /// The same, from the top or bottom. A panel that has one does not stack.
    pub y: Option<f64>,
    /// Default: as wide as its widgets have needed.
    pub width: Option<f64>,
    /// A heading.
    pub title: Option<String>,
    /// Default: nearly black and nearly opaque.
    pub background: Option<Color>,
}

/// A panel that is being filled.
#[derive(Default)]
pub(super) struct OpenPanel {
    pub options: Panel,
    pub widgets: Vec<Widget>,
    /// The memory that its title and widgets hold.
    pub bytes: usize,
}

/// The widest that a panel's content and its column of units have been. They never shrink, so that nothing jitters.
#[derive(Clone, Copy, Default)]
pub(super) struct PanelWidths {
    content: f64,
    unit: f64,
}

/// How a panel's widgets fit its room.
struct Fit {
    compaction: Compaction,
    /// If this is not all of them, a last row says so.
    shown_widgets: usize,
    height: f64,
}

impl OpenPanel {
    /// `stack` has the panels before it at its anchor. This one adds to it.
    pub fn draw(&self, canvas: &mut Canvas, widths: &mut PanelWidths, stack: &mut PanelStack) -> Result<()> {
        let options = &self.options;
        if let Some(width) = options.width
            && !(0.0..f64::INFINITY).contains(&width)
        {
            fail!(InvalidInput, "a panel's width is {width}; give a finite one of 0 or more, or leave it out");
        }
        let background = options.background.unwrap_or(theme::PANEL);
        let view = canvas.view();
        let screen = view.size();
        let mut painter = Painter::new(canvas, background);
        self.measure(&mut painter, widths)?;

        let horizontal = options.anchor.horizontal();
        let vertical = options.anchor.vertical();
        let stacked_y = if options.y.is_none() { stack.next_y } else { None };
        let x_offset = options.x.unwrap_or(horizontal.default_offset());
        let y_offset = options.y.or(stacked_y).unwrap_or(vertical.default_offset());

        // In the middle, only the first panel is centred, and the others hang below it.
        let is_in_middle = vertical == AxisAnchor::Middle;
        let taken = if is_in_middle { stacked_y.unwrap_or(MARGIN) } else { y_offset };
        let title_height = if options.title.is_some() { TITLE_HEIGHT } else { 0.0 };
        let fit = self.fit(screen.height - taken - MARGIN - 2.0 * VERTICAL_PADDING - title_height);
        let size = Size {
            width: options.width.unwrap_or((widths.content + 2.0 * PADDING).min(screen.width - 2.0 * MARGIN)),
            height: fit.height + title_height + 2.0 * VERTICAL_PADDING,
        };
        let x = horizontal.start(screen.width, size.width, x_offset);
        let y = match stacked_y {
            Some(y) if is_in_middle => y,
            _ => vertical.start(screen.height, size.height, y_offset),
        };
        if options.y.is_none() {
            let start = if is_in_middle { y } else { y_offset };
            stack.next_y = Some(size.height + MARGIN + start);
            stack.reach_x = stack.reach_x.max(x_offset + size.width);
        }

        let on_pixel = |length: f64| (length * view.scale).round() / view.scale;
        let outer = Rect::new(on_pixel(x), on_pixel(y), size.width, size.height);
        painter.canvas.rect_with(outer, background, Corners { radius: RADIUS, stroke: 0.0 })?;
        let first_row = Rect::new(outer.x + PADDING, outer.y + VERTICAL_PADDING, size.width - 2.0 * PADDING, ROW);
        self.draw_contents(&mut painter, first_row, &fit, widths.unit)
    }

    fn draw_contents(&self, painter: &mut Painter<'_>, mut place: Rect, fit: &Fit, unit_width: f64) -> Result<()> {
        if let Some(title) = &self.options.title {
            painter.text(place, title, TEXT, &TITLE, Align::Left)?;
            place.y += TITLE_HEIGHT;
        }
        let (shown, left_out) = self.widgets.split_at(fit.shown_widgets);
        for widget in shown {
            widget.draw(painter, place, fit.compaction, unit_width)?;
            place.y += widget.height(fit.compaction);
        }
        if !left_out.is_empty() {
            painter.left(place, &more_label(left_out.len()), FAINT)?;
        }
        Ok(())
    }

    /// Widens `widths` to what the title and the widgets need.
    fn measure(&self, painter: &mut Painter<'_>, widths: &mut PanelWidths) -> Result<()> {
        let title = self.options.title.as_deref().unwrap_or_default();
        let mut widest = painter.canvas.measure(title, &TITLE)?.width.ceil();
        let mut widest_value_row: f64 = 0.0;
        let most_on_screen = (painter.canvas.view().size().height / Widget::SEPARATOR_HEIGHT) as usize + 1;
        for widget in self.widgets.iter().take(most_on_screen) {
            widest = widest.max(widget.width(painter));
            for row in widget.value_rows() {
                widest_value_row = widest_value_row.max(row.width(painter));
                widths.unit = widths.unit.max(row.unit_width(painter));
            }
        }
        widths.content = widths.content.max(widest).max(widest_value_row + widths.unit);
        Ok(())
    }

    /// The longest lists give way first, and then the charts. If that is not enough, the last widgets are left out.
    fn fit(&self, room: f64) -> Fit {
        let height_with =
            |max_rows, has_low_charts| total_height(&self.widgets, Compaction { max_rows, has_low_charts });
        let has_low_charts = height_with(FEWEST_ROWS, false) > room;

        // A binary search finds the most rows that lists may keep.
        let mut max_rows = FEWEST_ROWS;
        let mut too_many = (room / ROW).clamp(0.0, 1e6) as usize + FEWEST_ROWS + 1;
        while max_rows + 1 < too_many {
            let middle = max_rows.midpoint(too_many);
            if height_with(middle, has_low_charts) <= room {
                max_rows = middle;
            } else {
                too_many = middle;
            }
        }
        let compaction = Compaction { max_rows, has_low_charts };
        let height = total_height(&self.widgets, compaction);
        if height <= room {
            return Fit { compaction, shown_widgets: self.widgets.len(), height };
        }

        let mut fit = Fit { compaction, shown_widgets: 0, height: ROW };
        for widget in &self.widgets {
            let height = fit.height + widget.height(compaction);
            if height > room {
                break;
            }
            fit.height = height;
            fit.shown_widgets += 1;
        }
        fit
    }
}

fn total_height(widgets: &[Widget], compaction: Compaction) -> f64 {
    widgets.iter().map(|widget| widget.height(compaction)).sum()
}
