//! What graphs and histograms share: their options, their headings, their range of values and their figures.

use super::numbers::{self, NumberRange};
use super::painter::Painter;
use super::plot::{self, Plot};
use super::rows::ValueRow;
use super::theme::{COLUMN, FAINT, LABEL, PLOT, ROW, SMALL, STEP};
use super::widget::Compaction;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::geometry::Rect;
use crate::store::{Sample, Stats};
use crate::text::Align;

const DEFAULT_PLOT_HEIGHT: f64 = 14.0 * STEP;
const LOW_PLOT_HEIGHT: f64 = 6.0 * STEP;

/// The options of a graph or a histogram. What is left out suits the data, and NaN is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Graph {
    /// How far back from the newest sample it reaches. Default: 10 seconds, or 60 samples if that is further.
    ///
    /// A list of numbers has no times, so with one this is an error.
    pub seconds: Option<f64>,
    /// The value at the bottom, or at a histogram's left.
    pub min: Option<f64>,
    /// The value at the top, or at a histogram's right. It must not be below `min`.
    pub max: Option<f64>,
    /// A value to mark with a line. What exceeds it turns red.
    pub budget: Option<f64>,
    /// The same, for a value such as a frame rate: what falls below it turns red.
    pub floor: Option<f64>,
    /// The height of the plot in logical pixels. Default: 56.
    pub height: Option<f64>,
}

impl Graph {
    pub(super) fn check(&self) -> Result<()> {
        let Self { seconds, min, max, budget, floor, height } = *self;
        for (name, length) in [("seconds", seconds), ("height", height)] {
            if let Some(length) = length.filter(|&length| length < 0.0 || length.is_nan()) {
                fail!(InvalidInput, "the graph's {name} is {length}; give 0 or more, or leave it out");
            }
        }
        for (name, value) in [("min", min), ("max", max), ("budget", budget), ("floor", floor)] {
            if value.is_some_and(f64::is_nan) {
                fail!(InvalidInput, "the graph's {name} is NaN; give a number, or leave it out");
            }
        }
        if min == Some(f64::INFINITY) || max == Some(f64::NEG_INFINITY) {
            fail!(InvalidInput, "the graph's min or max is infinite, and leaves no number between them; leave it out");
        }
        if let (Some(min), Some(max)) = (min, max)
            && min > max
        {
            fail!(InvalidInput, "the graph's min of {min} is above its max of {max}; swap them");
        }
        Ok(())
    }

    /// Whether any of these values exceeds the budget, or falls below the floor.
    #[inline]
    pub(super) fn is_alarming(&self, values: NumberRange) -> bool {
        self.budget.is_some_and(|budget| values.high > budget) || self.floor.is_some_and(|floor| values.low < floor)
    }

    /// The values to mark with a line.
    pub(super) fn marks(&self) -> impl Iterator<Item = f64> {
        self.budget.into_iter().chain(self.floor)
    }
}

pub(super) struct Series {
    pub heading: ValueRow,
    pub samples: Vec<Sample>,
    /// `None` if no sample is finite.
    pub stats: Option<Stats>,
    pub decimals: usize,
    pub color: Color,
}

#[derive(Clone, Copy)]
pub(super) enum ChartKind {
    /// Values over time, between the times at its left and right.
    Graph {
        times: NumberRange,
    },
    Histogram,
}

pub(super) struct Chart {
    pub kind: ChartKind,
    pub series: Vec<Series>,
    pub options: Graph,
}

impl Chart {
    pub const WIDTH: f64 = 34.0 * COLUMN;

    fn plot_height(&self, compaction: Compaction) -> f64 {
        let height = self.options.height.unwrap_or(DEFAULT_PLOT_HEIGHT);
        if compaction.has_low_charts { height.min(LOW_PLOT_HEIGHT) } else { height }
    }

    pub fn height(&self, compaction: Compaction) -> f64 {
        let rows_per_series = if compaction.has_low_charts { 1.0 } else { 2.0 };
        self.series.len() as f64 * rows_per_series * ROW + self.plot_height(compaction) + STEP
    }

    pub fn bytes(&self) -> usize {
        self.series.iter().map(|series| series.heading.bytes() + size_of_val(series.samples.as_slice())).sum()
    }

    /// The values at the ends of the axis. They always differ.
    fn value_range(&self) -> NumberRange {
        // An infinite min or max bounds nothing, and an infinite mark is never reached.
        let min = self.options.min.filter(|min| min.is_finite());
        let max = self.options.max.filter(|max| max.is_finite());
        let mut needed = NumberRange::EMPTY;
        for stats in self.series.iter().filter_map(|series| series.stats) {
            needed.include(stats.min);
            needed.include(stats.max);
        }
        for value in self.options.marks().filter(|mark| mark.is_finite()).chain(min).chain(max) {
            needed.include(value);
        }
        let rounded = numbers::rounded_outwards(needed);
        let low = min.unwrap_or(rounded.low);
        let high = max.unwrap_or(rounded.high);
        if low < high {
            NumberRange { low, high }
        } else if min.is_none() && max.is_some() {
            NumberRange { low: high - high.abs().max(1.0), high }
        } else {
            NumberRange { low, high: low + low.abs().max(1.0) }
        }
    }

    pub fn draw(&self, painter: &mut Painter<'_>, place: Rect, compaction: Compaction, unit_width: f64) -> Result<()> {
        let mut row = place;
        for series in &self.series {
            series.heading.draw(painter, row, unit_width)?;
            row.y += ROW;
        }
        let rect = Rect { y: row.y + STEP / 2.0, height: self.plot_height(compaction), ..row };
        painter.canvas.rect(rect, painter.themed(PLOT))?;
        if rect.height > 0.0 && self.series.iter().any(|series| series.stats.is_some()) {
            let plot = Plot { rect, values: self.value_range(), options: &self.options, series: &self.series };
            match self.kind {
                ChartKind::Graph { times } => plot::draw_graph(painter, &plot, times)?,
                ChartKind::Histogram => plot::draw_histogram(painter, &plot)?,
            }
        }
        if compaction.has_low_charts {
            return Ok(());
        }
        row.y = rect.y + rect.height + STEP / 2.0;
        for series in &self.series {
            let color = if self.series.len() > 1 { series.color } else { LABEL };
            if let Some(stats) = series.stats {
                draw_figures(painter, row, stats, series.decimals, color)?;
            }
            row.y += ROW;
        }
        Ok(())
    }
}

/// The minimum, the mean and the 99th percentile, in equal columns. Those that do not fit are left out, never cut.
fn draw_figures(painter: &mut Painter<'_>, row: Rect, stats: Stats, decimals: usize, color: Color) -> Result<()> {
    let [min, mean, p99] = numbers::distinct([stats.min, stats.mean, stats.p99], decimals);
    let figures = [("min ", min), ("mean ", mean), ("p99 ", p99)];
    // Each figure has a space after it, which the last one may put outside the row.
    let character = painter.canvas.measure("0", &SMALL)?.width;
    let room = row.width + character;
    let longest = figures.iter().map(|(name, figure)| name.len() + figure.len() + 1).max().unwrap_or(1);
    let shown = match (room / (longest as f64 * character)) as usize {
        0 => &[],
        1 => &figures[1..2],
        2 => &figures[1..],
        _ => &figures[..],
    };
    for (index, (name, figure)) in shown.iter().enumerate() {
        let place = Rect { x: row.x + (room * index as f64 / shown.len() as f64).floor(), ..row };
        let used = painter.text(place, name, FAINT, &SMALL, Align::Left)?;
        painter.text(Rect { x: place.x + used, ..place }, figure, color, &SMALL, Align::Left)?;
    }
    Ok(())
}
