//! Rows of text: labels, names with their values, and tables.

use super::brush::Brush;
use super::table::{Cell, Column, Fitted};
use super::theme::{COLUMN, FAINT, LABEL, ROW, TEXT};
use crate::color::Color;
use crate::error::Result;
use crate::geometry::Rect;

/// The widest that a log line or a text value makes its panel.
pub(super) const GREEDY_WIDTH: f64 = 56.0 * COLUMN;
const GAP: f64 = 2.0 * COLUMN;

/// A name at the left, and a value at the right with its unit.
#[derive(Clone)]
pub(super) struct Pair {
    pub name: String,
    pub value: String,
    pub unit: String,
    pub is_number: bool,
    pub name_color: Color,
    pub color: Color,
}

impl Pair {
    pub fn waiting(name: String) -> Self {
        Self { name, value: "waiting".into(), unit: String::new(), is_number: false, name_color: LABEL, color: FAINT }
    }

    /// The width without the unit, which has a column of its own.
    pub fn width(&self, brush: &mut Brush<'_>) -> f64 {
        // Room for a few more digits, so that the panel seldom has to grow.
        brush.width(&self.name).min(GREEDY_WIDTH) + GAP + brush.width(&self.value).clamp(6.0 * COLUMN, GREEDY_WIDTH)
    }

    pub fn unit_width(&self, brush: &mut Brush<'_>) -> f64 {
        if self.unit.is_empty() { 0.0 } else { COLUMN / 2.0 + brush.width(&self.unit).min(8.0 * COLUMN) }
    }

    pub fn draw(&self, brush: &mut Brush<'_>, row: Rect, unit_width: f64) -> Result<()> {
        let width = row.width - unit_width;
        // A number is never cut for its name's sake, though a name keeps at least its ellipsis. Text shares the room.
        let name_share = if self.is_number { 0.0 } else { brush.width(&self.name).min(width / 2.0) + GAP };
        let used =
            brush.right(Rect { x: row.x + name_share, width: width - name_share, ..row }, &self.value, self.color)?;
        let room = width - used;
        brush.left(Rect { width: (room - COLUMN).max(room.min(COLUMN)), ..row }, &self.name, self.name_color)?;
        let unit = Rect { x: row.x + width + COLUMN / 2.0, width: unit_width - COLUMN / 2.0, ..row };
        brush.left(unit, &self.unit, FAINT).map(drop)
    }
}

pub(super) enum Rows {
    Lines(Vec<String>, Color),
    /// The newest lines are the ones to keep.
    Log(Vec<String>),
    Pairs(Vec<Pair>),
    Table {
        has_header: bool,
        rows: Vec<Vec<Cell>>,
        columns: Vec<Column>,
    },
}

/// Rows that give way when the panel does not fit the screen.
pub(super) struct List {
    pub rows: Rows,
    /// Rows that were never fetched, since no screen could show them.
    pub beyond: usize,
}

impl List {
    pub fn len(&self) -> usize {
        self.beyond
            + match &self.rows {
                Rows::Lines(lines, _) | Rows::Log(lines) => lines.len(),
                Rows::Pairs(pairs) => pairs.len(),
                Rows::Table { rows, .. } => rows.len(),
            }
    }

    pub fn pairs(&self) -> &[Pair] {
        if let Rows::Pairs(pairs) = &self.rows { pairs } else { &[] }
    }

    pub fn width(&self, brush: &mut Brush<'_>) -> f64 {
        let widest =
            |brush: &mut Brush<'_>, lines: &[String]| lines.iter().map(|line| brush.width(line)).fold(0.0, f64::max);
        let own = match &self.rows {
            Rows::Lines(lines, _) => widest(brush, lines),
            Rows::Log(lines) => widest(brush, lines).min(GREEDY_WIDTH),
            Rows::Pairs(_) => 0.0,
            Rows::Table { columns, .. } => columns.iter().map(|column| column.width + GAP).sum::<f64>() - GAP,
        };
        if self.beyond > 0 { own.max(brush.width(&more(self.len()))) } else { own }
    }

    /// Draws at most `count` rows from the top of `place`. The last says how many are left out.
    pub fn draw(&self, brush: &mut Brush<'_>, place: Rect, count: usize, unit_width: f64) -> Result<()> {
        let row = |index: usize| Rect { y: place.y + index as f64 * ROW, height: ROW, ..place };
        let is_cut = self.len() > count && !matches!(self.rows, Rows::Log(_));
        let shown = (count - usize::from(is_cut)).min(self.len() - self.beyond);
        let fitted = if let Rows::Table { columns, .. } = &self.rows {
            Fitted::new(columns, place.width)
        } else {
            Fitted::default()
        };
        for index in 0..shown {
            match &self.rows {
                Rows::Lines(lines, color) => _ = brush.left(row(index), &lines[index], *color)?,
                Rows::Log(lines) => _ = brush.left(row(index), &lines[lines.len() - shown + index], LABEL)?,
                Rows::Pairs(pairs) => pairs[index].draw(brush, row(index), unit_width)?,
                Rows::Table { has_header, rows, .. } => {
                    let color = if *has_header && index == 0 { FAINT } else { TEXT };
                    fitted.draw(brush, row(index), &rows[index], color)?;
                }
            }
        }
        if is_cut {
            brush.left(row(shown), &more(self.len() - shown), FAINT)?;
        }
        Ok(())
    }
}

pub(super) fn more(count: usize) -> String {
    format!("and {count} more")
}
