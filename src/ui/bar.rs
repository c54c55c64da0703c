//! A value as a share of a bar.

use super::painter::Painter;
use super::rows::ValueRow;
use super::theme::{COLUMN, ROW, STEP, TRACK};
use crate::canvas::Corners;
use crate::color::Color;
use crate::error::Result;
use crate::geometry::Rect;

const TRACK_HEIGHT: f64 = 1.5 * STEP;

pub(super) struct Bar {
    pub heading: ValueRow,
    pub fraction: f64,
    pub color: Color,
}

impl Bar {
    pub const WIDTH: f64 = 20.0 * COLUMN;
    pub const HEIGHT: f64 = ROW + TRACK_HEIGHT + STEP;

    pub fn draw(&self, painter: &mut Painter<'_>, place: Rect, unit_width: f64) -> Result<()> {
        self.heading.draw(painter, place, unit_width)?;
        let track = Rect { y: place.y + ROW + STEP / 4.0, height: TRACK_HEIGHT, ..place };
        let filled = Rect { width: track.width * self.fraction.clamp(0.0, 1.0), ..track };
        let corners = Corners { radius: STEP / 2.0, stroke: 0.0 };
        painter.canvas.rect_with(track, painter.themed(TRACK), corners)?;
        painter.canvas.rect_with(filled, painter.themed(self.color), corners)
    }
}
