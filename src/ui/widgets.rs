//! The calls that add rows of text and bars: each reads what it shows, and leaves it for its panel to place.

use super::bar::Bar;
use super::painter::{Painter, one_line};
use super::rows::{List, Rows, ValueRow, ValueText};
use super::table::TableRows;
use super::theme::{FAINT, PANEL, ROW, SERIES, TEXT};
use super::widget::Widget;
use super::{Ui, numbers};
use crate::color::Color;
use crate::error::Result;
use crate::store::{Reading, Value};

/// A value that has not come again for this many seconds is dimmed, unless it always comes seldom.
const STALE_SECONDS: f64 = 3.0;
/// One that comes seldom is dimmed after twice its interval, or twice this if that is less.
const SELDOM_SECONDS: f64 = 30.0;
pub(crate) const MAX_COLUMNS: usize = 64;
const MAX_TREE_DEPTH: usize = 100;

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
    pub(super) fn decimals(&mut self, name: &str, number: f64) -> usize {
        let decimals = self.memory.decimals.entry(name);
        if number.is_finite() && number.abs() >= numbers::TINY {
            *decimals = numbers::decimals(number).max(*decimals);
        }
        *decimals
    }

    fn value_text(&mut self, name: &str, value: &Value) -> ValueText {
        let text = match *value {
            Value::Integer(integer) => match self.decimals(name, integer as f64) {
                0 => integer.to_string(),
                decimals => format!("{integer}.{:0<decimals$}", ""),
            },
            Value::Number(number) => numbers::format(number, self.decimals(name, number)),
            Value::Text(ref text) => one_line(text),
            _ => value.to_string(),
        };
        ValueText { text, is_number: value.number().is_some() }
    }

    fn value_row(&mut self, name: &str, value: &Value) -> ValueRow {
        ValueRow::new(one_line(name), self.value_text(name, value))
    }

    /// The row of a key in the store: waiting, fresh or dimmed.
    pub(super) fn live_row(&mut self, key: &str, reading: Option<&Reading>, now: f64) -> ValueRow {
        let Some(reading) = reading else { return ValueRow::waiting(one_line(key)) };
        let mut row = self.value_row(key, &reading.value);
        row.unit = reading.unit.as_deref().unwrap_or_default().into();
        let patience = STALE_SECONDS.max(2.0 * reading.interval.min(SELDOM_SECONDS));
        if now - reading.time > patience {
            row.name_color = FAINT;
            row.value_color = FAINT;
        }
        row
    }

    fn add_list(&mut self, rows: Rows, unfetched: usize) -> Result<()> {
        self.add(Widget::List(List { rows, unfetched }))
    }

    /// Text, on as many rows as it has lines.
    pub fn label(&mut self, text: &str, color: Color) -> Result<()> {
        let mut all_lines = text.split('\n');
        let lines = all_lines.by_ref().take(self.visible_rows()).map(one_line).collect();
        self.add_list(Rows::Label { lines, color }, all_lines.count())
    }

    /// As [`label`](Self::label), in the colour that suits the panel.
    pub fn text(&mut self, text: &str) -> Result<()> {
        self.label(text, TEXT)
    }

    /// A name and a value.
    pub fn value(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let row = self.value_row(name, &value.into());
        self.add_list(Rows::Values(vec![row]), 0)
    }

    /// A name whose value has not come yet.
    pub fn waiting(&mut self, name: &str) -> Result<()> {
        self.add_list(Rows::Values(vec![ValueRow::waiting(one_line(name))]), 0)
    }

    /// The keys that match a glob, sorted and aligned, with stale values dimmed. If none does, those under it.
    pub fn watch(&mut self, glob: &str) -> Result<()> {
        let mut keys = self.store.keys(glob);
        if keys.is_empty() {
            keys = self.store.keys(&format!("{glob}.*"));
        }
        if keys.is_empty() { self.watch_keys(&[glob]) } else { self.watch_keys(&keys) }
    }

    /// As [`watch`](Self::watch), for these keys in this order.
    pub fn watch_keys(&mut self, keys: &[impl AsRef<str>]) -> Result<()> {
        self.watch_first(keys, keys.len())
    }

    /// The same, for the first of `total` keys.
    pub(crate) fn watch_first(&mut self, keys: &[impl AsRef<str>], total: usize) -> Result<()> {
        let shown = &keys[..keys.len().min(self.visible_rows())];
        let now = self.store.now();
        let mut rows = Vec::with_capacity(shown.len());
        for key in shown {
            let reading = self.store.reading(key.as_ref());
            rows.push(self.live_row(key.as_ref(), reading.as_ref(), now));
        }
        self.add_list(Rows::Values(rows), total - shown.len())
    }

    /// A value out of `max`, as a bar. `None` shows as waiting.
    ///
    /// With no `max`, it is the first power of ten, from 1, that the value has never passed.
    pub fn bar(&mut self, name: &str, value: Option<f64>, max: Option<f64>) -> Result<()> {
        let number = value.unwrap_or(0.0);
        let max = max.unwrap_or_else(|| self.bar_max(name, number));
        let heading = match value {
            Some(value) => self.value_row(name, &value.into()),
            None => ValueRow::waiting(one_line(name)),
        };
        self.add(Widget::Bar(Bar { heading, fraction: number / max, color: SERIES[0] }))
    }

    fn bar_max(&mut self, name: &str, number: f64) -> f64 {
        let power = self.memory.bar_powers.entry(name);
        if number.is_finite() {
            *power = power.max(number.log10().ceil());
        }
        10f64.powf(*power)
    }

    /// Rows in aligned columns, under a header if it is not empty.
    pub fn table(&mut self, header: &[impl AsRef<str>], rows: impl ExactSizeIterator<Item = Vec<Value>>) -> Result<()> {
        let total = rows.len();
        // A table has no name, so it is known by its place among the frame's widgets.
        let table_id = self.widget_count;
        let mut table = TableRows { rows: Vec::new(), has_header: !header.is_empty(), columns: Vec::new() };
        for values in rows.take(self.visible_rows()) {
            let mut cells = Vec::with_capacity(values.len().min(MAX_COLUMNS));
            for (column, value) in values.iter().take(MAX_COLUMNS).enumerate() {
                cells.push(self.value_text(&format!("\0{table_id} {column}"), value));
            }
            table.rows.push(cells);
        }
        let unfetched = total.saturating_sub(table.rows.len());
        if table.has_header {
            let first_row = table.rows.first().map(Vec::as_slice).unwrap_or_default();
            let mut names = Vec::with_capacity(header.len().min(MAX_COLUMNS));
            for (column, name) in header.iter().take(MAX_COLUMNS).enumerate() {
                let is_number = first_row.get(column).is_some_and(|cell| cell.is_number);
                names.push(ValueText { text: one_line(name.as_ref()), is_number });
            }
            table.rows.insert(0, names);
        }
        let mut painter = Painter::new(&mut self.canvas, PANEL);
        for index in 0..table.column_count() {
            let column = self.memory.table_columns.entry((table_id, index));
            table.widen(&mut painter, index, column);
            table.columns.push(*column);
        }
        self.add_list(Rows::Table(table), unfetched)
    }

    /// Anything that can be debug-printed, spread over rows.
    pub fn inspect(&mut self, value: &impl std::fmt::Debug) -> Result<()> {
        self.text(&format!("{value:#?}"))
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
        let mut shown = Vec::new();
        for row in rows.take(self.visible_rows()) {
            let indent = 2 * row.depth.min(MAX_TREE_DEPTH);
            shown.push(self.value_row(&format!("{:indent$}{}", "", row.name), &row.value));
        }
        let unfetched = total.saturating_sub(shown.len());
        self.add_list(Rows::Values(shown), unfetched)
    }

    /// The last lines of the log.
    pub fn log(&mut self, count: usize) -> Result<()> {
        let lines = self.store.lines(count.min(self.visible_rows()));
        if lines.is_empty() && count > 0 {
            return self.waiting("log");
        }
        self.add_list(Rows::Log(lines.iter().map(|line| one_line(line)).collect()), 0)
    }

    /// A thin rule.
    pub fn separator(&mut self) -> Result<()> {
        self.add(Widget::Separator)
    }
}
