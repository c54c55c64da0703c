//! The plotted part of a graph or a histogram.

use super::chart::{Graph, Series};
use super::numbers::{self, NumberRange};
use super::painter::Painter;
use super::theme::{DANGER, LABEL, PANEL, ROW, SMALL, STEP, WARNING};
use crate::color::Color;
use crate::error::Result;
use crate::geometry::{Area, Rect};
use crate::store::Sample;
use crate::text::{Align, Outline};

const BINS: usize = 32;
/// A bin that has any sample is at least this high.
const LEAST_BIN_HEIGHT: f64 = 2.0;
/// What a histogram's labels take of its height.
const LABEL_HEIGHT: f64 = ROW - STEP;

pub(super) struct Plot<'a> {
    pub rect: Rect,
    /// The values at the ends of the axis.
    pub values: NumberRange,
    pub options: &'a Graph,
    pub series: &'a [Series],
}

impl Plot<'_> {
    /// The labels of the low end and of the high end.
    fn labels(&self) -> [String; 2] {
        let NumberRange { low, high } = self.values;
        numbers::distinct([low, high], numbers::decimals(high - low))
    }

    fn top_row(&self) -> Rect {
        Rect::new(self.rect.x + STEP, self.rect.y - STEP / 2.0, self.rect.width - 2.0 * STEP, ROW)
    }

    fn visible_marks(&self) -> impl Iterator<Item = f64> {
        self.options.marks().filter(|mark| (self.values.low..=self.values.high).contains(mark))
    }
}

/// The dashed line that marks a budget or a floor, in device pixels.
struct Dashes {
    length: i32,
    thickness: i32,
    color: Color,
}

impl Dashes {
    fn new(painter: &Painter<'_>) -> Self {
        let scale = painter.canvas.view().scale;
        Self {
            length: (STEP * scale).ceil() as i32,
            thickness: scale.max(1.0) as i32,
            color: painter.themed(WARNING).with_alpha(0xC0),
        }
    }

    fn starts(&self, from: i32, to: i32) -> impl Iterator<Item = i32> {
        (from..to).step_by(2 * self.length as usize)
    }

    fn draw_level(&self, painter: &mut Painter<'_>, area: Area, y: i32) -> Result<()> {
        let dash = |x| Area::sized(x, y, self.length, self.thickness).intersection(area);
        painter.canvas.fill_merged(self.starts(area.left, area.right).map(dash), self.color)
    }

    fn draw_upright(&self, painter: &mut Painter<'_>, area: Area, x: i32) -> Result<()> {
        let x = x.min(area.right - self.thickness);
        let dash = |y| Area::sized(x, y, self.thickness, self.length).intersection(area);
        painter.canvas.fill_merged(self.starts(area.top, area.bottom).map(dash), self.color)
    }
}

pub(super) fn draw_graph(painter: &mut Painter<'_>, plot: &Plot<'_>, times: NumberRange) -> Result<()> {
    let area = painter.canvas.area(plot.rect);
    let half_line_px = 0.75 * painter.canvas.view().scale.max(1.0);
    let top_px = f64::from(area.top) + half_line_px;
    let height_px = (f64::from(area.height()) - 2.0 * half_line_px).max(0.0);
    let downwards = NumberRange { low: plot.values.high, high: plot.values.low };
    let y_px = |value: f64| top_px + downwards.share_of(value).clamp(0.0, 1.0) * height_px;

    for series in plot.series {
        let columns = reach_by_column(&series.samples, times, column_count(area));
        let reached = || (area.left..).zip(&columns).filter(|(_, reach)| !reach.is_empty());
        if plot.series.len() == 1 {
            let shade = reached().map(|(x, reach)| Area::new(x, y_px(reach.low) as i32, x + 1, area.bottom));
            painter.canvas.fill_merged(shade, series.color.with_alpha(0x2C))?;
        }
        let own_color = painter.themed(series.color);
        let alarm_color = painter.themed(DANGER);
        for (x, &reach) in reached() {
            let color = if plot.options.is_alarming(reach) { alarm_color } else { own_color };
            painter.canvas.strip(x, y_px(reach.high) - half_line_px, y_px(reach.low) + half_line_px, color)?;
        }
    }
    for mark in plot.visible_marks() {
        Dashes::new(painter).draw_level(painter, area, y_px(mark) as i32)?;
    }
    if plot.rect.height >= 1.5 * ROW {
        // An edge keeps the labels readable where the line runs through them.
        let outline = Outline::Color(if painter.is_on_light { Color::WHITE } else { PANEL });
        let mut painter = Painter { canvas: painter.canvas, outline, ..*painter };
        let [low_label, high_label] = plot.labels();
        let bottom_row = Rect { y: plot.rect.y + plot.rect.height - ROW + STEP / 2.0, ..plot.top_row() };
        painter.text(plot.top_row(), &high_label, LABEL, &SMALL, Align::Left)?;
        painter.text(bottom_row, &low_label, LABEL, &SMALL, Align::Left)?;
    }
    Ok(())
}

/// A panel may be far wider than any picture, and each column takes memory.
fn column_count(area: Area) -> usize {
    const MAX_COLUMNS: i32 = 1 << 20;
    area.width().clamp(1, MAX_COLUMNS) as usize
}

/// A sample's place in a graph.
#[derive(Clone, Copy)]
struct PlottedSample {
    column: usize,
    x: f64,
    value: f64,
}

/// The least and the most that the line reaches in each column of pixels, so that no spike is lost.
// Apart from its caller, the loop over the samples has the registers to itself.
#[inline(never)]
fn reach_by_column(samples: &[Sample], times: NumberRange, count: usize) -> Vec<NumberRange> {
    let mut columns = vec![NumberRange::EMPTY; count];
    let last_column = (count - 1) as f64;
    let columns_per_second = if times.high > times.low { last_column / (times.high - times.low) } else { 0.0 };
    let mut previous: Option<PlottedSample> = None;
    for &Sample { time, value } in samples {
        if !value.is_finite() {
            previous = None;
            continue;
        }
        let x = last_column + 0.5 - (times.high - time) * columns_per_second;
        let column = (x as u32 as usize).min(count - 1);
        if let Some(from) = previous {
            // Where the line crosses from one column to the next, both reach its value.
            for boundary in from.column + 1..=column {
                let share = (boundary as f64 - from.x) / (x - from.x);
                let crossing = from.value * (1.0 - share) + value * share;
                columns[boundary - 1].include(crossing);
                columns[boundary].include(crossing);
            }
        }
        columns[column].include(value);
        previous = Some(PlottedSample { column, x, value });
    }
    columns
}

pub(super) fn draw_histogram(painter: &mut Painter<'_>, plot: &Plot<'_>) -> Result<()> {
    for series in plot.series {
        draw_bins(painter, plot, series)?;
    }
    let area = painter.canvas.area(plot.rect);
    for mark in plot.visible_marks() {
        let x = area.left + (plot.values.share_of(mark) * f64::from(area.width())) as i32;
        Dashes::new(painter).draw_upright(painter, area, x)?;
    }
    if has_label_room(plot) {
        let [low_label, high_label] = plot.labels();
        painter.text(plot.top_row(), &low_label, LABEL, &SMALL, Align::Left)?;
        painter.text(plot.top_row(), &high_label, LABEL, &SMALL, Align::Right)?;
    }
    Ok(())
}

fn has_label_room(histogram: &Plot<'_>) -> bool {
    histogram.rect.height > LABEL_HEIGHT + LEAST_BIN_HEIGHT
}

#[derive(Clone, Copy)]
struct Bin {
    count: u32,
    values: NumberRange,
}

fn draw_bins(painter: &mut Painter<'_>, plot: &Plot<'_>, series: &Series) -> Result<()> {
    let mut bins = [Bin { count: 0, values: NumberRange::EMPTY }; BINS];
    for sample in series.samples.iter().filter(|sample| sample.value.is_finite()) {
        // What lies outside the axis goes into the bin at that end.
        let index = (plot.values.share_of(sample.value) * BINS as f64) as u32 as usize;
        let bin = &mut bins[index.min(BINS - 1)];
        bin.count += 1;
        bin.values.include(sample.value);
    }
    let Rect { x, y, width, height } = plot.rect;
    let tallest = f64::from(bins.iter().map(|bin| bin.count).max().unwrap_or(1));
    let full_height = if has_label_room(plot) { height - LABEL_HEIGHT } else { height };
    let bin_width = width / BINS as f64;
    for (index, bin) in bins.iter().enumerate() {
        if bin.count == 0 {
            continue;
        }
        let bin_height = (f64::from(bin.count) / tallest * full_height).max(LEAST_BIN_HEIGHT);
        let rect = Rect::new(x + index as f64 * bin_width, y + height - bin_height, bin_width - 1.0, bin_height);
        let color = if plot.options.is_alarming(bin.values) { DANGER } else { series.color };
        painter.canvas.rect(rect, painter.themed(color))?;
    }
    Ok(())
}
