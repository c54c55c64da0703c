//! A panel: collects widgets, then sizes, places and draws itself.

use std::str::FromStr;

use super::brush::Brush;
use super::chart::{Bar, Chart};
use super::rows::{List, Pair, more};
use super::theme::{self, COLUMN, FAINT, MARGIN, PADDING, RADIUS, ROW, RULE, STEP, TEXT, TITLE};
use crate::canvas::{Canvas, Corners};
use crate::color::Color;
use crate::error::{Error, Result, unknown};
use crate::geometry::{Rect, Size};
use crate::text::Align;

const CHART_WIDTH: f64 = 34.0 * COLUMN;
const BAR_WIDTH: f64 = 20.0 * COLUMN;
const TITLE_HEIGHT: f64 = ROW + STEP;
const TOP_PADDING: f64 = 2.0 * STEP;

/// The side or corner of the picture that a panel keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// `"top-left"`
    #[default]
    TopLeft,
    /// `"top"`
    Top,
    /// `"top-right"`
    TopRight,
    /// `"left"`
    Left,
    /// `"center"`
    Center,
    /// `"right"`
    Right,
    /// `"bottom-left"`
    BottomLeft,
    /// `"bottom"`
    Bottom,
    /// `"bottom-right"`
    BottomRight,
}

impl FromStr for Anchor {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Anchor::*;
        const NAMES: [&str; 9] =
            ["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"];
        let short = name.strip_suffix("-center").or(name.strip_prefix("center-")).unwrap_or(name);
        let index = NAMES.iter().position(|known| *known == short).ok_or_else(|| unknown("anchor", name, &NAMES))?;
        Ok([TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight][index])
    }
}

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

pub(super) enum Widget {
    List(List),
    Chart(Chart),
    Bar(Bar),
    Separator,
}

impl Widget {
    fn height(&self, squeeze: Squeeze) -> f64 {
        match self {
            Self::List(list) => list.len().min(squeeze.rows) as f64 * ROW,
            Self::Chart(chart) => chart.height(squeeze.has_low_charts),
            Self::Bar(_) => Bar::HEIGHT,
            Self::Separator => 3.0 * STEP,
        }
    }

    fn pairs(&self) -> Vec<&Pair> {
        match self {
            Self::List(list) => list.pairs().iter().collect(),
            Self::Chart(chart) => chart.series.iter().map(|series| &series.heading).collect(),
            Self::Bar(bar) => vec![&bar.heading],
            Self::Separator => Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Open {
    pub options: Panel,
    pub widgets: Vec<Widget>,
}

/// The widest that a panel and its column of units have been. They never shrink, so that nothing jitters.
#[derive(Clone, Copy, Default)]
pub(super) struct Widths {
    content: f64,
    unit: f64,
}

/// The panels at one anchor.
#[derive(Clone, Copy, Default)]
pub(super) struct Stack {
    pub count: usize,
    /// How far they reach from its top or bottom, and from its side.
    down: Option<f64>,
    pub across: f64,
}

/// How far widgets give way to fit the screen.
#[derive(Clone, Copy)]
struct Squeeze {
    /// The most that a list has.
    rows: usize,
    has_low_charts: bool,
}

/// Where a box of this length starts on one axis: at its start (0), middle (1) or end (2), moved inwards.
fn start(third: usize, room: f64, length: f64, offset: f64) -> f64 {
    [offset, (room - length) / 2.0 + offset, room - length - offset][third]
}

impl Open {
    /// `stack` has the panels before it at its anchor. This one adds to it.
    pub fn draw(&self, canvas: &mut Canvas, widths: &mut Widths, stack: &mut Stack) -> Result<()> {
        let options = &self.options;
        let background = options.background.unwrap_or(theme::PANEL);
        let (screen, scale) = (canvas.view().size(), canvas.view().scale);
        let mut brush = Brush::new(canvas, background);
        let (across, down) = (options.anchor as usize % 3, options.anchor as usize / 3);
        let margin = |third: usize| if third == 1 { 0.0 } else { MARGIN };
        let below = stack.down.filter(|_| options.y.is_none());
        let x_offset = options.x.unwrap_or(margin(across));
        let y_offset = options.y.or(below).unwrap_or(margin(down));

        self.measure(&mut brush, widths)?;
        let width = options.width.unwrap_or((widths.content + 2.0 * PADDING).min(screen.width - 2.0 * MARGIN));
        let title_height = if options.title.is_some() { TITLE_HEIGHT } else { 0.0 };
        let taken = if down == 1 { below.unwrap_or(MARGIN) } else { y_offset };
        let (squeeze, count, content_height) =
            self.fit(screen.height - taken - MARGIN - 2.0 * TOP_PADDING - title_height);
        let size = Size { width, height: content_height + title_height + 2.0 * TOP_PADDING };
        let x = start(across, screen.width, size.width, x_offset);
        let y = below.filter(|_| down == 1).unwrap_or(start(down, screen.height, size.height, y_offset));
        if options.y.is_none() {
            stack.down = Some(size.height + MARGIN + if down == 1 { y } else { y_offset });
            stack.across = stack.across.max(x_offset + width);
        }

        let [x, y] = [x, y].map(|length| (length * scale).round() / scale);
        brush.canvas.rect_with(
            Rect::new(x, y, size.width, size.height),
            background,
            Corners { radius: RADIUS, stroke: 0.0 },
        )?;
        let mut place = Rect::new(x + PADDING, y + TOP_PADDING, width - 2.0 * PADDING, ROW);
        if let Some(title) = &options.title {
            brush.text(place, title, TEXT, &TITLE, Align::Left)?;
            place.y += title_height;
        }
        for widget in &self.widgets[..count] {
            match widget {
                Widget::List(list) => list.draw(&mut brush, place, squeeze.rows, widths.unit)?,
                Widget::Chart(chart) => chart.draw(&mut brush, place, squeeze.has_low_charts, widths.unit)?,
                Widget::Bar(bar) => bar.draw(&mut brush, place, widths.unit)?,
                Widget::Separator => {
                    brush.canvas.rect(Rect { y: place.y + 1.5 * STEP, height: 1.0, ..place }, brush.ink(RULE))?
                }
            }
            place.y += widget.height(squeeze);
        }
        if count < self.widgets.len() {
            brush.left(place, &more(self.widgets.len() - count), FAINT)?;
        }
        Ok(())
    }

    fn measure(&self, brush: &mut Brush<'_>, widths: &mut Widths) -> Result<()> {
        let mut content = brush.canvas.measure(self.options.title.as_deref().unwrap_or_default(), &TITLE)?.width.ceil();
        let mut pairs: f64 = 0.0;
        // No more widgets than this can be on screen.
        for widget in self.widgets.iter().take((brush.canvas.view().size().height / (3.0 * STEP)) as usize + 1) {
            content = content.max(match widget {
                Widget::List(list) => list.width(brush),
                Widget::Chart(_) => CHART_WIDTH,
                Widget::Bar(_) => BAR_WIDTH,
                Widget::Separator => 0.0,
            });
            for pair in widget.pairs() {
                pairs = pairs.max(pair.width(brush));
                widths.unit = widths.unit.max(pair.unit_width(brush));
            }
        }
        widths.content = widths.content.max(content).max(pairs + widths.unit);
        Ok(())
    }

    /// How the widgets give way, how many to show, and their height, all within `room`.
    ///
    /// The longest lists give way first, and then the charts. If that is not enough, the last widgets are left out.
    fn fit(&self, room: f64) -> (Squeeze, usize, f64) {
        const FEWEST_ROWS: usize = 3;
        let height = |widgets: &[Widget], squeeze| widgets.iter().map(|widget| widget.height(squeeze)).sum::<f64>();
        let has_low_charts = height(&self.widgets, Squeeze { rows: FEWEST_ROWS, has_low_charts: false }) > room;
        let (mut rows, mut too_many) = (FEWEST_ROWS, (room / ROW).clamp(0.0, 1e6) as usize + FEWEST_ROWS + 1);
        while rows + 1 < too_many {
            let middle = rows.midpoint(too_many);
            let fits = height(&self.widgets, Squeeze { rows: middle, has_low_charts }) <= room;
            *(if fits { &mut rows } else { &mut too_many }) = middle;
        }
        let squeeze = Squeeze { rows, has_low_charts };
        if height(&self.widgets, squeeze) <= room {
            return (squeeze, self.widgets.len(), height(&self.widgets, squeeze));
        }
        let mut used = ROW;
        let fits = |widget: &&Widget| {
            used += widget.height(squeeze);
            used <= room
        };
        let count = self.widgets.iter().take_while(fits).count();
        (squeeze, count, height(&self.widgets[..count], squeeze) + ROW)
    }
}
