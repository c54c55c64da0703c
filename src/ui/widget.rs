//! The kinds of widget that a panel can hold, and all that it asks of each.
//!
//! A new kind is a variant here, with its own file for measuring and drawing, and a method in `widgets.rs` that adds it.

use super::bar::Bar;
use super::chart::Chart;
use super::painter::Painter;
use super::rows::{List, ValueRow};
use super::theme::{ROW, RULE, STEP};
use crate::error::Result;
use crate::geometry::Rect;

pub(super) enum Widget {
    List(List),
    Chart(Chart),
    Bar(Bar),
    Separator,
}

/// How far widgets give way to fit the screen.
#[derive(Clone, Copy)]
pub(super) struct Compaction {
    /// The most rows that a list shows.
    pub max_rows: usize,
    /// A low chart has a small plot, and no figures under it.
    pub has_low_charts: bool,
}

impl Widget {
    pub const SEPARATOR_HEIGHT: f64 = 3.0 * STEP;

    /// The width that it needs, besides that of its [`value_rows`](Self::value_rows).
    pub fn width(&self, painter: &mut Painter<'_>) -> f64 {
        match self {
            Self::List(list) => list.width(painter),
            Self::Chart(_) => Chart::WIDTH,
            Self::Bar(_) => Bar::WIDTH,
            Self::Separator => 0.0,
        }
    }

    pub fn height(&self, compaction: Compaction) -> f64 {
        match self {
            Self::List(list) => list.len().min(compaction.max_rows) as f64 * ROW,
            Self::Chart(chart) => chart.height(compaction),
            Self::Bar(_) => Bar::HEIGHT,
            Self::Separator => Self::SEPARATOR_HEIGHT,
        }
    }

    /// Its names with values, which the panel aligns with those of its other widgets.
    pub fn value_rows(&self) -> Vec<&ValueRow> {
        match self {
            Self::List(list) => list.value_rows().iter().collect(),
            Self::Chart(chart) => chart.series.iter().map(|series| &series.heading).collect(),
            Self::Bar(bar) => vec![&bar.heading],
            Self::Separator => Vec::new(),
        }
    }

    /// About the memory that it holds until its panel is drawn.
    pub fn bytes(&self) -> usize {
        match self {
            Self::List(list) => list.bytes(),
            Self::Chart(chart) => chart.bytes(),
            Self::Bar(bar) => bar.heading.bytes(),
            Self::Separator => 0,
        }
    }

    /// `place` is its first row, and `unit_width` that of the panel's column of units.
    pub fn draw(&self, painter: &mut Painter<'_>, place: Rect, compaction: Compaction, unit_width: f64) -> Result<()> {
        match self {
            Self::List(list) => list.draw(painter, place, compaction.max_rows, unit_width),
            Self::Chart(chart) => chart.draw(painter, place, compaction, unit_width),
            Self::Bar(bar) => bar.draw(painter, place, unit_width),
            Self::Separator => {
                let rule = Rect { y: place.y + Self::SEPARATOR_HEIGHT / 2.0, height: 1.0, ..place };
                painter.canvas.rect(rule, painter.themed(RULE))
            }
        }
    }
}
