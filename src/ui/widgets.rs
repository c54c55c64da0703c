//! The widgets: each reads what it shows, and leaves it for its panel to place.

use std::sync::Arc;

use super::brush::{Brush, one_line};
use super::chart::{Bar, Chart, Graph, Series};
use super::panel::Widget;
use super::rows::{List, Pair, Rows};
use super::table::Cell;
use super::theme::{FAINT, LABEL, PANEL, ROW, SERIES, TEXT};
use super::{Ui, numbers, remembered};
use crate::color::Color;
use crate::error::Result;
use crate::store::{Reading, Sample, Stats, Value};

/// A value that has not come again for this many seconds is dimmed, unless it always comes seldom.
const STALE_SECONDS: f64 = 3.0;
const SELDOM_SECONDS: f64 = 30.0;
const GRAPH_SECONDS: f64 = 10.0;
const GRAPH_SAMPLES: usize = 60;
/// Samples that all came within this many seconds are spread evenly.
const BURST_SECONDS: f64 = 0.01;
pub(crate) const MAX_COLUMNS: usize = 64;

/// One row of [`Ui::inspect_rows`].
#[derive(Clone, Debug, PartialEq)]
pub struct TreeRow {
    /// How many steps it is indented by.
    pub depth: usize,
    /// What is shown at the left.
    pub name: String,
    /// What is shown at the right. A row that only heads others has an empty text.
    pub value: Value,
}

impl Ui {
    /// The most rows that the picture could show. Lists need not fetch more.
    pub(crate) fn visible_rows(&self) -> usize {
        (self.canvas.view().size().height / ROW) as usize + 1
    }

    /// The decimals for `name`, which only ever grow, so that its digits stay in their columns.
    fn decimals(&mut self, name: &str, number: f64) -> usize {
        let decimals = remembered(&mut self.decimals, name);
        if number.is_finite() && number.abs() >= 1e-4 {
            *decimals = numbers::decimals(number).max(*decimals);
        }
        *decimals
    }

    fn cell(&mut self, name: &str, value: &Value) -> Cell {
        let text = match (value, value.number().map(|number| self.decimals(name, number))) {
            (Value::Integer(integer), Some(decimals @ 1..)) => format!("{integer}.{:0<decimals$}", ""),
            (Value::Number(number), Some(decimals)) => numbers::number(*number, decimals),
            (Value::Text(text), _) => one_line(text),
            _ => value.to_string(),
        };
        Cell { text, is_number: value.number().is_some() }
    }

    fn pair(&mut self, name: &str, value: &Value) -> Pair {
        let Cell { text, is_number } = self.cell(name, value);
        Pair { name: one_line(name), value: text, unit: String::new(), is_number, name_color: LABEL, color: TEXT }
    }

    fn live_pair(&mut self, key: &str, reading: Option<&Reading>, now: f64) -> Pair {
        let Some(reading) = reading else { return Pair::waiting(one_line(key)) };
        let pair = Pair { unit: reading.unit.as_deref().unwrap_or_default().into(), ..self.pair(key, &reading.value) };
        if now - reading.time > STALE_SECONDS.max(2.0 * reading.interval.min(SELDOM_SECONDS)) {
            Pair { name_color: FAINT, color: FAINT, ..pair }
        } else {
            pair
        }
    }

    fn list(&mut self, rows: Rows, beyond: usize) -> Result<()> {
        self.add(Widget::List(List { rows, beyond }))
    }

    /// Text, on as many rows as it has lines.
    pub fn label(&mut self, text: &str, color: Color) -> Result<()> {
        let mut lines = text.split('\n');
        let shown = lines.by_ref().take(self.visible_rows()).map(one_line).collect();
        self.list(Rows::Lines(shown, color), lines.count())
    }

    /// As [`label`](Self::label), in the colour that suits the panel.
    pub fn text(&mut self, text: &str) -> Result<()> {
        self.label(text, TEXT)
    }

    /// A name and a value.
    pub fn value(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let pair = self.pair(name, &value.into());
        self.list(Rows::Pairs(vec![pair]), 0)
    }

    /// A name whose value has not come yet.
    pub fn waiting(&mut self, name: &str) -> Result<()> {
        self.list(Rows::Pairs(vec![Pair::waiting(one_line(name))]), 0)
    }

    /// The keys that match a glob, sorted and aligned, with stale values dimmed. If none does, those under it.
    pub fn watch(&mut self, glob: &str) -> Result<()> {
        let keys = Some(self.store.keys(glob)).filter(|keys| !keys.is_empty());
        let keys = keys.unwrap_or_else(|| self.store.keys(&format!("{glob}.*")));
        if keys.is_empty() { self.watch_keys(&[glob]) } else { self.watch_keys(&keys) }
    }

    /// As [`watch`](Self::watch), for these keys in this order.
    pub fn watch_keys(&mut self, keys: &[impl AsRef<str>]) -> Result<()> {
        self.watch_first(keys, keys.len())
    }

    /// The same, for the first of `total` keys.
    pub(crate) fn watch_first(&mut self, keys: &[impl AsRef<str>], total: usize) -> Result<()> {
        let (store, shown) = (self.store.clone(), &keys[..keys.len().min(self.visible_rows())]);
        let now = store.now();
        let pairs =
            shown.iter().map(|key| self.live_pair(key.as_ref(), store.reading(key.as_ref()).as_ref(), now)).collect();
        self.list(Rows::Pairs(pairs), total - shown.len())
    }

    /// A graph of one or more keys, with each one's latest value, minimum, mean and 99th percentile.
    ///
    /// A lone glob stands for the first six keys that it matches.
    pub fn graph(&mut self, keys: &[impl AsRef<str>], options: Graph) -> Result<()> {
        let matches = match keys {
            [glob] if glob.as_ref().contains(['*', '?']) => self.store.keys(glob.as_ref()),
            _ => Arc::default(),
        };
        let chart = match matches.len().min(SERIES.len()) {
            0 => self.chart(keys, options),
            count => self.chart(&matches[..count], options),
        };
        self.add(Widget::Chart(chart))
    }

    /// A graph of these numbers, evenly spaced.
    pub fn graph_numbers(&mut self, values: &[f64], options: Graph) -> Result<()> {
        let samples =
            values.iter().enumerate().map(|(index, &value)| Sample { time: f64::from(index as u32), value }).collect();
        let stats = Stats::of(values.iter().copied());
        let decimals = stats.map_or(0, |stats| numbers::decimals(stats.min).max(numbers::decimals(stats.p99)).max(1));
        let now = values
            .last()
            .map(|&last| Pair { value: numbers::number(last, decimals), ..self.pair("now", &Value::Integer(0)) });
        let series = Series {
            heading: now.unwrap_or_else(|| Pair::waiting("now".into())),
            samples,
            stats,
            decimals,
            color: SERIES[0],
        };
        self.add(Widget::Chart(Chart {
            series: vec![series],
            options,
            is_histogram: false,
            span: (0.0, values.len() as f64 - 1.0),
        }))
    }

    /// How the recent numbers of a key are spread.
    pub fn histogram(&mut self, key: &str, options: Graph) -> Result<()> {
        let chart = Chart { is_histogram: true, ..self.chart(&[key], options) };
        self.add(Widget::Chart(chart))
    }

    fn chart(&mut self, keys: &[impl AsRef<str>], options: Graph) -> Chart {
        let (store, keys) = (self.store.clone(), &keys[..keys.len().min(self.visible_rows())]);
        let readings: Vec<_> = keys.iter().map(|key| store.reading(key.as_ref())).collect();
        // A graph ends at its newest sample, so that it stands still when the data stops.
        let mut end = readings.iter().flatten().map(|reading| reading.time).fold(f64::MIN, f64::max);
        let since = end - options.seconds.unwrap_or(GRAPH_SECONDS) - 1e-9;
        let mut series = Vec::new();
        for ((key, reading), &color) in keys.iter().map(AsRef::as_ref).zip(&readings).zip(SERIES.iter().cycle()) {
            let samples = store.history(key, since, if options.seconds.is_some() { 0 } else { GRAPH_SAMPLES });
            end = samples.last().map_or(end, |newest| newest.time.max(end));
            let stats = Stats::of(samples.iter().map(|sample| sample.value));
            let decimals = stats.map_or(0, |stats| self.decimals(key, stats.min).max(self.decimals(key, stats.p99)));
            let mut heading = self.live_pair(key, reading.as_ref(), store.now());
            heading.name_color = if keys.len() > 1 { color } else { heading.name_color };
            series.push(Series { heading, samples, stats, decimals, color });
        }
        let oldest =
            series.iter().filter_map(|series| series.samples.first()).map(|sample| sample.time).fold(end, f64::min);
        let start = if options.seconds.is_some() { since } else { oldest };
        if end - oldest > BURST_SECONDS {
            return Chart { series, options, is_histogram: false, span: (start, end) };
        }
        for Series { samples, .. } in &mut series {
            // A lone sample is a level line.
            samples.extend_from_within(..usize::from(samples.len() == 1));
            let last = samples.len().saturating_sub(1) as f64;
            samples.iter_mut().enumerate().for_each(|(index, sample)| sample.time = index as f64 / last);
        }
        Chart { series, options, is_histogram: false, span: (0.0, 1.0) }
    }

    /// A value out of `max`, as a bar. `None` shows as waiting.
    ///
    /// With no `max`, it is the first power of ten, from 1, that the value has never passed.
    pub fn bar(&mut self, name: &str, value: Option<f64>, max: Option<f64>) -> Result<()> {
        let max = max.unwrap_or_else(|| {
            let power = remembered(&mut self.bar_powers, name);
            *power = power.max(value.filter(|value| value.is_finite()).unwrap_or(0.0).log10().ceil());
            10f64.powf(*power)
        });
        let heading = value.map_or_else(|| Pair::waiting(one_line(name)), |value| self.pair(name, &value.into()));
        self.add(Widget::Bar(Bar { heading, fraction: value.unwrap_or(0.0) / max, color: SERIES[0] }))
    }

    /// Rows in aligned columns, under a header if it is not empty.
    pub fn table(&mut self, header: &[impl AsRef<str>], rows: impl ExactSizeIterator<Item = Vec<Value>>) -> Result<()> {
        let (total, table_id) = (rows.len(), self.widget_count);
        let mut cells: Vec<Vec<Cell>> = Vec::new();
        for row in rows.take(self.visible_rows()) {
            let values = row.iter().take(MAX_COLUMNS).enumerate();
            cells.push(values.map(|(column, value)| self.cell(&format!("\0{table_id} {column}"), value)).collect());
        }
        let beyond = total.saturating_sub(cells.len());
        if !header.is_empty() {
            let is_number =
                |column: usize| cells.first().and_then(|row| row.get(column)).is_some_and(|cell| cell.is_number);
            let names = header.iter().take(MAX_COLUMNS).enumerate();
            let header = names
                .map(|(column, name)| Cell { text: one_line(name.as_ref()), is_number: is_number(column) })
                .collect();
            cells.insert(0, header);
        }
        let mut brush = Brush::new(&mut self.canvas, PANEL);
        let (mut columns, first_value) = (Vec::new(), usize::from(!header.is_empty()));
        for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let column = remembered(&mut self.columns, (table_id, index));
            for (row, cell) in cells.iter().enumerate().filter_map(|(row, cells)| Some((row, cells.get(index)?))) {
                column.widen(cell.width(&mut brush), cell.is_number && row >= first_value);
            }
            columns.push(*column);
        }
        self.list(Rows::Table { has_header: !header.is_empty(), rows: cells, columns }, beyond)
    }

    /// Anything that can be debug-printed, spread over rows.
    pub fn inspect(&mut self, value: &impl std::fmt::Debug) -> Result<()> {
        self.label(&format!("{value:#?}"), TEXT)
    }

    /// Named values as a tree. Only as many rows are taken as the picture could show.
    ///
    /// ```
    /// use luahud::{Hud, Options, TreeRow, View};
    ///
    /// let rows = [
    ///     TreeRow { depth: 0, name: "player".into(), value: "".into() },
    ///     TreeRow { depth: 1, name: "hp".into(), value: 80.into() },
    /// ];
    /// let mut hud = Hud::new(Options::default());
    /// let frame = hud.frame_with(View::new(640, 480, 1.0), 0.0, |ui| ui.inspect_rows(rows.into_iter()));
    /// assert_eq!(frame.glyphs(), "playerhp80".len());
    /// ```
    pub fn inspect_rows(&mut self, rows: impl ExactSizeIterator<Item = TreeRow>) -> Result<()> {
        let total = rows.len();
        let mut pairs = Vec::new();
        for row in rows.take(self.visible_rows()) {
            pairs.push(self.indented_pair(row.depth, &row.name, &row.value));
        }
        let beyond = total.saturating_sub(pairs.len());
        self.list(Rows::Pairs(pairs), beyond)
    }

    fn indented_pair(&mut self, depth: usize, name: &str, value: &Value) -> Pair {
        const DEEPEST: usize = 100;
        self.pair(&format!("{:1$}{name}", "", 2 * depth.min(DEEPEST)), value)
    }

    /// Named values, each indented by its depth, and the count of those that follow but were not fetched.
    #[cfg(feature = "lua")]
    pub(crate) fn tree(&mut self, rows: &[(usize, String, Value)], beyond: usize) -> Result<()> {
        let pairs = rows.iter().map(|(depth, name, value)| self.indented_pair(*depth, name, value)).collect();
        self.list(Rows::Pairs(pairs), beyond)
    }

    /// The last lines of the log.
    pub fn log(&mut self, count: usize) -> Result<()> {
        let lines: Vec<String> =
            self.store.lines(count.min(self.visible_rows())).iter().map(|line| one_line(line)).collect();
        if lines.is_empty() && count > 0 { self.waiting("log") } else { self.list(Rows::Log(lines), 0) }
    }

    /// A thin rule.
    pub fn separator(&mut self) -> Result<()> {
        self.add(Widget::Separator)
    }
}
