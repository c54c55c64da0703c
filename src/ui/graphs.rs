//! The calls that add graphs and histograms: each reads its samples, and leaves them for its panel to place.

use super::Ui;
use super::chart::{Chart, ChartKind, Graph, Series};
use super::numbers::{self, NumberRange};
use super::rows::{ValueRow, ValueText};
use super::theme::SERIES;
use super::widget::Widget;
use crate::error::{Result, fail};
use crate::store::{Sample, Stats};

const DEFAULT_SECONDS: f64 = 10.0;
/// By default a graph reaches back at least this many samples.
const LEAST_SAMPLES: usize = 60;
/// Samples that all came within this many seconds are spread evenly.
const BURST_SECONDS: f64 = 0.01;

impl Ui {
    /// A graph of one or more keys, with each one's latest value, minimum, mean and 99th percentile.
    ///
    /// A lone glob stands for the first six keys that it matches.
    pub fn graph(&mut self, keys: &[impl AsRef<str>], options: Graph) -> Result<()> {
        if let [glob] = keys
            && glob.as_ref().contains(['*', '?'])
        {
            let matches = self.store.keys(glob.as_ref());
            if !matches.is_empty() {
                let chart = self.graph_of_keys(&matches[..matches.len().min(SERIES.len())], options)?;
                return self.add(Widget::Chart(chart));
            }
        }
        let chart = self.graph_of_keys(keys, options)?;
        self.add(Widget::Chart(chart))
    }

    /// A graph of these numbers, evenly spaced.
    pub fn graph_numbers(&mut self, values: &[f64], options: Graph) -> Result<()> {
        options.check()?;
        // To a script, an empty list of numbers is also an empty list of keys.
        if options.seconds.is_some() && !values.is_empty() {
            fail!(
                InvalidInput,
                "a list of numbers has no times for seconds to choose by; leave it out, or graph a key"
            );
        }
        let sample = |(index, &value): (u32, &f64)| Sample { time: index.into(), value };
        let samples = (0..).zip(values).map(sample).collect();
        let stats = Stats::of(values.iter().copied());
        let decimals = match stats {
            Some(stats) => numbers::decimals(stats.min).max(numbers::decimals(stats.p99)).max(1),
            None => 0,
        };
        let heading = match values.last() {
            Some(&last) => {
                ValueRow::new("now".into(), ValueText { text: numbers::format(last, decimals), is_number: true })
            }
            None => ValueRow::waiting("now".into()),
        };
        let series = Series { heading, samples, stats, decimals, color: SERIES[0] };
        let times = NumberRange { low: 0.0, high: values.len() as f64 - 1.0 };
        self.add(Widget::Chart(Chart { kind: ChartKind::Graph { times }, series: vec![series], options }))
    }

    /// How the recent numbers of a key are spread. A bin turns red if any of its numbers is past the budget or floor.
    pub fn histogram(&mut self, key: &str, options: Graph) -> Result<()> {
        let chart = Chart { kind: ChartKind::Histogram, ..self.graph_of_keys(&[key], options)? };
        self.add(Widget::Chart(chart))
    }

    fn graph_of_keys(&mut self, keys: &[impl AsRef<str>], options: Graph) -> Result<Chart> {
        options.check()?;
        let keys = &keys[..keys.len().min(self.visible_rows())];
        let readings: Vec<_> = keys.iter().map(|key| self.store.reading(key.as_ref())).collect();
        // A graph ends at its newest sample, so that it stands still when the data stops.
        let mut end = readings.iter().flatten().map(|reading| reading.time).fold(f64::MIN, f64::max);
        let since = end - options.seconds.unwrap_or(DEFAULT_SECONDS) - 1e-9;
        let least_samples = if options.seconds.is_some() { 0 } else { LEAST_SAMPLES };

        let mut series = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            let key = keys[index].as_ref();
            let color = SERIES[index % SERIES.len()];
            let samples = self.store.history(key, since, least_samples);
            // Another thread may have added a sample since the reading was taken.
            if let Some(newest) = samples.last() {
                end = end.max(newest.time);
            }
            let stats = Stats::of(samples.iter().map(|sample| sample.value));
            let decimals = stats.map_or(0, |stats| self.decimals(key, stats.min).max(self.decimals(key, stats.p99)));
            let mut heading = self.live_row(key, reading.as_ref(), self.store.now());
            if keys.len() > 1 {
                heading.name_color = color;
            }
            series.push(Series { heading, samples, stats, decimals, color });
        }

        let first_samples = series.iter().filter_map(|series| series.samples.first());
        let oldest = first_samples.map(|sample| sample.time).fold(end, f64::min);
        let mut times = NumberRange { low: oldest, high: end };
        if end - oldest <= BURST_SECONDS {
            for series in &mut series {
                spread_evenly(&mut series.samples);
            }
            times = NumberRange { low: 0.0, high: 1.0 };
        } else if options.seconds.is_some_and(f64::is_finite) {
            times.low = since;
        }
        Ok(Chart { kind: ChartKind::Graph { times }, series, options })
    }
}

/// Gives the samples times from 0 to 1. A lone one becomes a level line.
fn spread_evenly(samples: &mut Vec<Sample>) {
    if let [lone] = samples[..] {
        samples.push(lone);
    }
    let last = samples.len().saturating_sub(1) as f64;
    for (index, sample) in samples.iter_mut().enumerate() {
        sample.time = index as f64 / last;
    }
}
