//! Graphs, histograms and bars.

use super::brush::Brush;
use super::numbers;
use super::rows::Pair;
use super::theme::{DANGER, FAINT, LABEL, PANEL, ROW, SMALL, STEP, TRACK, WARNING, WELL};
use crate::canvas::Corners;
use crate::color::Color;
use crate::error::Result;
use crate::geometry::{Area, Rect};
use crate::store::{Sample, Stats};
use crate::text::{Align, Outline};

const HISTOGRAM_BINS: usize = 32;
const BAR_HEIGHT: f64 = 1.5 * STEP;

/// The options of a graph. What is left out suits the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Graph {
    /// How far back from the newest sample it reaches. Default: 10 seconds, or 60 samples if that is further.
    pub seconds: Option<f64>,
    /// The value at the bottom.
    pub min: Option<f64>,
    /// The value at the top.
    pub max: Option<f64>,
    /// A value to mark with a line. What exceeds it turns red.
    pub budget: Option<f64>,
    /// The same, for a value such as a frame rate: what falls below it turns red.
    pub floor: Option<f64>,
    /// The height of the plot in logical pixels. Default: 56.
    pub height: Option<f64>,
}

pub(super) struct Series {
    pub heading: Pair,
    pub samples: Vec<Sample>,
    pub stats: Option<Stats>,
    pub decimals: usize,
    pub color: Color,
}

pub(super) struct Chart {
    pub series: Vec<Series>,
    pub options: Graph,
    pub is_histogram: bool,
    /// The times at the left and right.
    pub span: (f64, f64),
}

impl Chart {
    fn plot_height(&self, is_low: bool) -> f64 {
        let height = self.options.height.filter(|height| height.is_finite()).unwrap_or(14.0 * STEP);
        height.clamp(2.0 * STEP, if is_low { 6.0 * STEP } else { 4096.0 })
    }

    /// A low chart has a small plot, and no figures under it.
    pub fn height(&self, is_low: bool) -> f64 {
        self.series.len() as f64 * if is_low { ROW } else { 2.0 * ROW } + self.plot_height(is_low) + STEP
    }

    fn bounds(&self) -> (f64, f64) {
        let finite = |bound: Option<f64>| bound.filter(|bound| bound.is_finite());
        let (min, max) = (finite(self.options.min), finite(self.options.max));
        let extremes = self.series.iter().filter_map(|series| series.stats).flat_map(|stats| [stats.min, stats.max]);
        let wanted =
            extremes.chain([finite(self.options.budget), finite(self.options.floor), min, max].into_iter().flatten());
        let (low, high) =
            wanted.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let (low, high) = numbers::round_bounds(low, high);
        let (low, high) = (min.unwrap_or(low), max.unwrap_or(high));
        if low < high { (low, high) } else { (low, low + low.abs().max(1.0)) }
    }

    pub fn draw(&self, brush: &mut Brush<'_>, place: Rect, is_low: bool, unit_width: f64) -> Result<()> {
        let mut row = Rect { height: ROW, ..place };
        for series in &self.series {
            series.heading.draw(brush, row, unit_width)?;
            row.y += ROW;
        }
        let plot = Rect { y: row.y + STEP / 2.0, height: self.plot_height(is_low), ..row };
        brush.canvas.rect(plot, brush.ink(WELL))?;
        if self.series.iter().any(|series| series.stats.is_some()) {
            self.draw_plot(brush, plot)?;
        }
        row.y = plot.y + plot.height + STEP / 2.0;
        for series in self.series.iter().filter(|_| !is_low) {
            let color = if self.series.len() > 1 { series.color } else { LABEL };
            if let Some(stats) = series.stats {
                draw_figures(brush, row, stats, series.decimals, color)?;
            }
            row.y += ROW;
        }
        Ok(())
    }

    fn draw_plot(&self, brush: &mut Brush<'_>, plot: Rect) -> Result<()> {
        let (low, high) = self.bounds();
        let [low_label, high_label] = numbers::distinct([low, high], numbers::decimals(high - low));
        let top = Rect { x: plot.x + STEP, width: plot.width - 2.0 * STEP, height: ROW, y: plot.y - STEP / 2.0 };
        if self.is_histogram {
            self.series.iter().try_for_each(|series| draw_bins(brush, plot, series, low, high))?;
            brush.text(top, &low_label, LABEL, &SMALL, Align::Left)?;
            return brush.text(top, &high_label, LABEL, &SMALL, Align::Right).map(drop);
        }
        let (area, scale) = (brush.canvas.area(plot), brush.canvas.view().scale);
        let half_line = 0.75 * scale.max(1.0);
        let height_px = f64::from(area.height()) - 2.0 * half_line;
        // Halves, so that a range as wide as a float allows does not overflow.
        let y_px = |value: f64| {
            f64::from(area.top)
                + half_line
                + ((high / 2.0 - value / 2.0) / (high / 2.0 - low / 2.0)).clamp(0.0, 1.0) * height_px
        };
        let Graph { budget, floor, .. } = self.options;
        for series in &self.series {
            let columns = columns(&series.samples, self.span, area.width().max(1) as usize);
            let spans = || (area.left..).zip(&columns).filter(|(_, (least, most))| least <= most);
            if self.series.len() == 1 {
                let shade = spans().map(|(x, &(least, _))| Area::new(x, y_px(least) as i32, x + 1, area.bottom));
                brush.canvas.fill_merged(shade, series.color.with_alpha(0x2C))?;
            }
            for (x, &(least, most)) in spans() {
                let is_bad = budget.is_some_and(|budget| most > budget) || floor.is_some_and(|floor| least < floor);
                let color = if is_bad { DANGER } else { series.color };
                brush.canvas.strip(x, y_px(most) - half_line, y_px(least) + half_line, brush.ink(color))?;
            }
        }
        for y in
            budget.into_iter().chain(floor).filter(|mark| (low..=high).contains(mark)).map(|mark| y_px(mark) as i32)
        {
            let (dash, thickness) = ((STEP * scale).ceil() as i32, scale.max(1.0) as i32);
            let dashes = (area.left..area.right)
                .step_by(2 * dash as usize)
                .map(|x| Area::sized(x, y, dash, thickness).intersection(area));
            brush.canvas.fill_merged(dashes, brush.ink(WARNING).with_alpha(0xC0))?;
        }
        if plot.height >= 1.5 * ROW {
            // An edge keeps the labels readable where the line runs through them.
            let edge = Outline::Color(if brush.is_on_light { Color::WHITE } else { PANEL });
            let mut brush = Brush { canvas: brush.canvas, outline: edge, ..*brush };
            brush.text(top, &high_label, LABEL, &SMALL, Align::Left)?;
            brush.text(
                Rect { y: plot.y + plot.height - ROW + STEP / 2.0, ..top },
                &low_label,
                LABEL,
                &SMALL,
                Align::Left,
            )?;
        }
        Ok(())
    }
}

/// The minimum, the mean and the 99th percentile, in equal columns. Those that do not fit are left out, never cut.
fn draw_figures(brush: &mut Brush<'_>, row: Rect, stats: Stats, decimals: usize, color: Color) -> Result<()> {
    let [min, mean, p99] = numbers::distinct([stats.min, stats.mean, stats.p99], decimals);
    let figures = [("min ", min), ("mean ", mean), ("p99 ", p99)];
    let column = brush.canvas.measure("0", &SMALL)?.width;
    let widest = figures.iter().map(|(name, figure)| name.len() + figure.len() + 1).max().unwrap_or(1) as f64 * column;
    let shown = &figures[[0..0, 1..2, 1..3, 0..3][(((row.width + column) / widest) as usize).min(3)].clone()];
    for (index, (name, figure)) in shown.iter().enumerate() {
        let place = Rect { x: row.x + ((row.width + column) * index as f64 / shown.len() as f64).floor(), ..row };
        let used = brush.text(place, name, FAINT, &SMALL, Align::Left)?;
        brush.text(Rect { x: place.x + used, ..place }, figure, color, &SMALL, Align::Left)?;
    }
    Ok(())
}

/// The least and the most that the line reaches in each column of pixels, so that no spike is lost.
fn columns(samples: &[Sample], (start, end): (f64, f64), count: usize) -> Vec<(f64, f64)> {
    let mut columns = vec![(f64::INFINITY, f64::NEG_INFINITY); count];
    let mut reach = |column: usize, value: f64| {
        let (least, most) = &mut columns[column];
        *least = if value < *least { value } else { *least };
        *most = if value > *most { value } else { *most };
    };
    let last = (count - 1) as f64;
    let per_second = if end > start { last / (end - start) } else { 0.0 };
    let mut previous: Option<(usize, f64, f64)> = None;
    for sample in samples {
        if !sample.value.is_finite() {
            previous = None;
            continue;
        }
        let x = last + 0.5 - (end - sample.time) * per_second;
        let column = (x as u32 as usize).min(count - 1);
        if let Some((from, from_x, from_value)) = previous {
            for boundary in from + 1..=column {
                let share = (boundary as f64 - from_x) / (x - from_x);
                let crossing = from_value * (1.0 - share) + sample.value * share;
                reach(boundary - 1, crossing);
                reach(boundary, crossing);
            }
        }
        reach(column, sample.value);
        previous = Some((column, x, sample.value));
    }
    columns
}

fn draw_bins(brush: &mut Brush<'_>, plot: Rect, series: &Series, low: f64, high: f64) -> Result<()> {
    let mut bins = [0u32; HISTOGRAM_BINS];
    for sample in series.samples.iter().filter(|sample| sample.value.is_finite()) {
        bins[(((sample.value - low) / (high - low) * HISTOGRAM_BINS as f64) as usize).min(HISTOGRAM_BINS - 1)] += 1;
    }
    let (tallest, width) = (f64::from(bins.into_iter().max().unwrap_or(1)), plot.width / HISTOGRAM_BINS as f64);
    for (index, count) in bins.into_iter().enumerate().filter(|bin| bin.1 > 0) {
        let height = (f64::from(count) / tallest * (plot.height - ROW + STEP)).max(2.0);
        let bin = Rect::new(plot.x + index as f64 * width, plot.y + plot.height - height, width - 1.0, height);
        brush.canvas.rect(bin, brush.ink(series.color))?;
    }
    Ok(())
}

pub(super) struct Bar {
    pub heading: Pair,
    pub fraction: f64,
    pub color: Color,
}

impl Bar {
    pub const HEIGHT: f64 = ROW + BAR_HEIGHT + STEP;

    pub fn draw(&self, brush: &mut Brush<'_>, place: Rect, unit_width: f64) -> Result<()> {
        self.heading.draw(brush, Rect { height: ROW, ..place }, unit_width)?;
        let track = Rect { y: place.y + ROW + STEP / 4.0, height: BAR_HEIGHT, ..place };
        let corners = Corners { radius: STEP / 2.0, stroke: 0.0 };
        brush.canvas.rect_with(track, brush.ink(TRACK), corners)?;
        brush.canvas.rect_with(
            Rect { width: track.width * self.fraction.clamp(0.0, 1.0), ..track },
            brush.ink(self.color),
            corners,
        )
    }
}
