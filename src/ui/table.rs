//! The columns of a table, and how they give way in a narrow panel.

use super::brush::Brush;
use super::rows::GREEDY_WIDTH;
use super::theme::{COLUMN, FAINT};
use crate::color::Color;
use crate::error::Result;
use crate::geometry::Rect;

/// Text is cut no shorter than this.
const NARROWEST: f64 = 4.0 * COLUMN;

pub(super) struct Cell {
    pub text: String,
    pub is_number: bool,
}

impl Cell {
    pub fn width(&self, brush: &mut Brush<'_>) -> f64 {
        brush.width(&self.text).min(GREEDY_WIDTH / 2.0)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub width: f64,
    /// The width of its widest number.
    pub numbers: f64,
}

impl Column {
    pub fn widen(&mut self, width: f64, is_number: bool) {
        self.width = self.width.max(width);
        if is_number {
            self.numbers = self.numbers.max(width);
        }
    }
}

/// The columns that a row has room for.
#[derive(Default)]
pub(super) struct Fitted {
    widths: Vec<f64>,
    /// Whether the last ones are left out, and an ellipsis stands for them.
    is_cut: bool,
}

impl Fitted {
    /// The widest text is cut first, and a number never is. If that is not enough, the last columns are left out.
    pub fn new(columns: &[Column], room: f64) -> Self {
        let cut = |count: usize, most: f64| {
            let width = |column: &Column| column.width.min(most.max(column.numbers));
            Self { widths: columns[..count].iter().map(width).collect(), is_cut: count < columns.len() }
        };
        let fits = |fitted: &Self| fitted.gap(room + 0.5) >= COLUMN;
        let count = (1..=columns.len()).rfind(|&count| fits(&cut(count, NARROWEST))).unwrap_or(0);
        let mut widths = std::iter::successors(Some(GREEDY_WIDTH / 2.0), |most| Some(most - COLUMN));
        widths.find_map(|most| Some(cut(count, most)).filter(|it| most <= NARROWEST || fits(it))).unwrap_or_default()
    }

    /// The space between columns that spreads them over `room`. For a lone one, it is as much as the column can spare.
    fn gap(&self, room: f64) -> f64 {
        let spare = room - self.widths.iter().sum::<f64>() - COLUMN * f64::from(self.is_cut);
        match self.widths.len() + usize::from(self.is_cut) {
            0 | 1 => spare + COLUMN,
            count => spare / (count - 1) as f64,
        }
    }

    pub fn draw(&self, brush: &mut Brush<'_>, row: Rect, cells: &[Cell], color: Color) -> Result<()> {
        let (mut x, gap) = (row.x, self.gap(row.width));
        for (cell, &width) in cells.iter().zip(&self.widths) {
            let place = Rect { x, width, ..row };
            if cell.is_number { brush.right(place, &cell.text, color) } else { brush.left(place, &cell.text, color) }?;
            x += width + gap;
        }
        if cells.len() > self.widths.len() {
            brush.right(row, "…", FAINT)?;
        }
        Ok(())
    }
}
