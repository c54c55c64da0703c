//! A table, and how its columns give way in a narrow panel.

use super::painter::{FIT_SLACK, Painter};
use super::rows::{GAP, MAX_TEXT_WIDTH, ValueText};
use super::theme::{COLUMN, FAINT, ROW, TEXT};
use crate::color::Color;
use crate::error::Result;
use crate::geometry::Rect;

const MAX_CELL_WIDTH: f64 = MAX_TEXT_WIDTH / 2.0;
/// Text is cut no shorter than this.
const LEAST_CUT_WIDTH: f64 = 4.0 * COLUMN;

pub(super) struct TableRows {
    /// The header, if there is one, is the first.
    pub rows: Vec<Vec<ValueText>>,
    pub has_header: bool,
    pub columns: Vec<TableColumn>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct TableColumn {
    width: f64,
    widest_number: f64,
}

impl TableRows {
    pub fn column_count(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Makes `column` wide enough for the cells at this index.
    pub fn widen(&self, painter: &mut Painter<'_>, index: usize, column: &mut TableColumn) {
        for (row, cells) in self.rows.iter().enumerate() {
            let Some(cell) = cells.get(index) else { continue };
            let width = painter.width(&cell.text).min(MAX_CELL_WIDTH);
            column.width = column.width.max(width);
            // The header of a column of numbers is aligned as they are, but may be cut.
            if cell.is_number && !self.is_header(row) {
                column.widest_number = column.widest_number.max(width);
            }
        }
    }

    fn is_header(&self, row: usize) -> bool {
        self.has_header && row == 0
    }

    pub fn width(&self) -> f64 {
        self.columns.iter().map(|column| column.width + GAP).sum::<f64>() - GAP
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().flatten().map(|cell| size_of::<ValueText>() + cell.text.len()).sum()
    }

    /// Draws so many rows from the top of `place`.
    pub fn draw(&self, painter: &mut Painter<'_>, place: Rect, row_count: usize) -> Result<()> {
        let columns = FittedColumns::new(&self.columns, place.width);
        for (index, cells) in self.rows[..row_count].iter().enumerate() {
            let row = Rect { y: place.y + index as f64 * ROW, ..place };
            columns.draw_row(painter, row, cells, if self.is_header(index) { FAINT } else { TEXT })?;
        }
        Ok(())
    }
}

/// The columns that a row has room for.
struct FittedColumns {
    widths: Vec<f64>,
    /// Whether the last ones are left out, and an ellipsis stands for them.
    has_ellipsis: bool,
}

impl FittedColumns {
    /// The widest text is cut first, and a number never is. If that is not enough, the last columns are left out.
    fn new(columns: &[TableColumn], room: f64) -> Self {
        let mut count = columns.len();
        while count > 0 && !Self::cut(columns, count, LEAST_CUT_WIDTH).fits(room) {
            count -= 1;
        }
        let mut text_width = MAX_CELL_WIDTH;
        loop {
            let fitted = Self::cut(columns, count, text_width);
            if text_width <= LEAST_CUT_WIDTH || fitted.fits(room) {
                return fitted;
            }
            text_width -= COLUMN;
        }
    }

    /// The first `count` columns, with their text no wider than `text_width`.
    fn cut(columns: &[TableColumn], count: usize, text_width: f64) -> Self {
        let width = |column: &TableColumn| column.width.min(text_width.max(column.widest_number));
        Self { widths: columns[..count].iter().map(width).collect(), has_ellipsis: count < columns.len() }
    }

    fn fits(&self, room: f64) -> bool {
        self.gap(room + FIT_SLACK) >= COLUMN
    }

    /// The space between columns that spreads them over `room`. For a lone one, it is as much as the column can spare.
    fn gap(&self, room: f64) -> f64 {
        let mut spare = room - self.widths.iter().sum::<f64>();
        let mut count = self.widths.len();
        if self.has_ellipsis {
            spare -= COLUMN;
            count += 1;
        }
        if count > 1 { spare / (count - 1) as f64 } else { spare + COLUMN }
    }

    fn draw_row(&self, painter: &mut Painter<'_>, row: Rect, cells: &[ValueText], color: Color) -> Result<()> {
        let gap = self.gap(row.width);
        let mut x = row.x;
        for (cell, &width) in cells.iter().zip(&self.widths) {
            let place = Rect { x, width, ..row };
            if cell.is_number {
                painter.right(place, &cell.text, color)?;
            } else {
                painter.left(place, &cell.text, color)?;
            }
            x += width + gap;
        }
        if cells.len() > self.widths.len() {
            painter.right(row, "…", FAINT)?;
        }
        Ok(())
    }
}
