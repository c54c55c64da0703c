//! Rows of text: labels, names with their values, the log, and tables.

use super::painter::Painter;
use super::table::TableRows;
use super::theme::{COLUMN, FAINT, LABEL, ROW, TEXT};
use crate::color::Color;
use crate::error::Result;
use crate::geometry::Rect;

/// The widest that a log line or a text value makes its panel.
pub(super) const MAX_TEXT_WIDTH: f64 = 56.0 * COLUMN;
/// What is left between a name and its value, and between columns, when there is room.
pub(super) const GAP: f64 = 2.0 * COLUMN;
/// A value has room for a few more digits than it may need, so that the panel seldom has to grow.
const LEAST_VALUE_WIDTH: f64 = 6.0 * COLUMN;
const MAX_UNIT_WIDTH: f64 = 8.0 * COLUMN;
const UNIT_GAP: f64 = COLUMN / 2.0;

/// A value as it is shown.
pub(super) struct ValueText {
    pub text: String,
    /// A number keeps to the right of its column, and is never cut.
    pub is_number: bool,
}

/// A name at the left, and a value at the right with its unit.
pub(super) struct ValueRow {
    pub name: String,
    pub value: ValueText,
    pub unit: String,
    pub name_color: Color,
    pub value_color: Color,
}

impl ValueRow {
    pub fn new(name: String, value: ValueText) -> Self {
        Self { name, value, unit: String::new(), name_color: LABEL, value_color: TEXT }
    }

    pub fn waiting(name: String) -> Self {
        Self { value_color: FAINT, ..Self::new(name, ValueText { text: "waiting".into(), is_number: false }) }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.value.text.len() + self.unit.len()
    }

    /// The width without the unit, which has a column of its own.
    pub fn width(&self, painter: &mut Painter<'_>) -> f64 {
        let name_width = painter.width(&self.name).min(MAX_TEXT_WIDTH);
        let value_width = painter.width(&self.value.text).clamp(LEAST_VALUE_WIDTH, MAX_TEXT_WIDTH);
        name_width + GAP + value_width
    }

    pub fn unit_width(&self, painter: &mut Painter<'_>) -> f64 {
        if self.unit.is_empty() { 0.0 } else { UNIT_GAP + painter.width(&self.unit).min(MAX_UNIT_WIDTH) }
    }

    pub fn draw(&self, painter: &mut Painter<'_>, row: Rect, unit_width: f64) -> Result<()> {
        let width = row.width - unit_width;
        // A number is never cut for its name's sake, though a name keeps at least its ellipsis. Text shares the room.
        let name_share = if self.value.is_number { 0.0 } else { painter.width(&self.name).min(width / 2.0) + GAP };
        let value_place = Rect { x: row.x + name_share, width: width - name_share, ..row };
        let left_over = width - painter.right(value_place, &self.value.text, self.value_color)?;
        let name_place = Rect { width: (left_over - COLUMN).max(left_over.min(COLUMN)), ..row };
        painter.left(name_place, &self.name, self.name_color)?;
        let unit_place = Rect { x: row.x + width + UNIT_GAP, width: unit_width - UNIT_GAP, ..row };
        painter.left(unit_place, &self.unit, FAINT)?;
        Ok(())
    }
}

pub(super) enum Rows {
    Label {
        lines: Vec<String>,
        color: Color,
    },
    /// The newest lines are the ones to keep.
    Log(Vec<String>),
    Values(Vec<ValueRow>),
    Table(TableRows),
}

/// Rows that give way when the panel does not fit the screen.
pub(super) struct List {
    pub rows: Rows,
    /// The count of further rows, which were never fetched since no screen could show them.
    pub unfetched: usize,
}

impl List {
    fn fetched(&self) -> usize {
        match &self.rows {
            Rows::Label { lines, .. } | Rows::Log(lines) => lines.len(),
            Rows::Values(rows) => rows.len(),
            Rows::Table(table) => table.rows.len(),
        }
    }

    pub fn len(&self) -> usize {
        self.fetched().saturating_add(self.unfetched)
    }

    pub fn value_rows(&self) -> &[ValueRow] {
        if let Rows::Values(rows) = &self.rows { rows } else { &[] }
    }

    pub fn bytes(&self) -> usize {
        match &self.rows {
            Rows::Label { lines, .. } | Rows::Log(lines) => {
                lines.iter().map(|line| size_of::<String>() + line.len()).sum()
            }
            Rows::Values(rows) => rows.iter().map(ValueRow::bytes).sum(),
            Rows::Table(table) => table.bytes(),
        }
    }

    pub fn width(&self, painter: &mut Painter<'_>) -> f64 {
        let mut widest = |lines: &[String]| lines.iter().map(|line| painter.width(line)).fold(0.0, f64::max);
        let width = match &self.rows {
            Rows::Label { lines, .. } => widest(lines),
            Rows::Log(lines) => widest(lines).min(MAX_TEXT_WIDTH),
            Rows::Values(_) => 0.0,
            Rows::Table(table) => table.width(),
        };
        if self.unfetched > 0 { width.max(painter.width(&more_label(self.len()))) } else { width }
    }

    /// Draws at most `max_rows` from the top of `place`. The last of them says how many are left out.
    pub fn draw(&self, painter: &mut Painter<'_>, place: Rect, max_rows: usize, unit_width: f64) -> Result<()> {
        let row = |index: usize| Rect { y: place.y + index as f64 * ROW, ..place };
        let has_more_label = self.len() > max_rows && !matches!(self.rows, Rows::Log(_));
        let shown = self.fetched().min(if has_more_label { max_rows - 1 } else { max_rows });
        match &self.rows {
            Rows::Label { lines, color } => {
                for (index, line) in lines[..shown].iter().enumerate() {
                    painter.left(row(index), line, *color)?;
                }
            }
            Rows::Log(lines) => {
                for (index, line) in lines[lines.len() - shown..].iter().enumerate() {
                    painter.left(row(index), line, LABEL)?;
                }
            }
            Rows::Values(rows) => {
                for (index, value_row) in rows[..shown].iter().enumerate() {
                    value_row.draw(painter, row(index), unit_width)?;
                }
            }
            Rows::Table(table) => table.draw(painter, place, shown)?,
        }
        if has_more_label {
            painter.left(row(shown), &more_label(self.len() - shown), FAINT)?;
        }
        Ok(())
    }
}

pub(super) fn more_label(count: usize) -> String {
    format!("and {count} more")
}
