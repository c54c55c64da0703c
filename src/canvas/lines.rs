//! Lines and polylines.

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::{Record, Shape};
use crate::geometry::{Area, snap};
use crate::limits;

type Point = [f64; 2];

impl Canvas {
    /// Draws a line. A level or upright one lands on whole pixels; any other is antialiased and has round ends.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], color: Color, width: f64) -> Result<()> {
        if (from[0] == to[0]) == (from[1] == to[1]) || width * self.scale < 1.0 {
            return self.polyline(&[from, to], color, width);
        }
        if from.iter().chain(&to).chain([&width]).any(|number| number.is_nan()) {
            return Ok(());
        }
        let width_px = snap(width * self.scale);
        let span = |a: f64, b: f64| {
            if a == b {
                let first = snap(a * self.scale - f64::from(width_px) / 2.0);
                (first, first + width_px)
            } else {
                (snap(a.min(b) * self.scale), snap(a.max(b) * self.scale))
            }
        };
        let ((left, right), (top, bottom)) = (span(from[0], to[0]), span(from[1], to[1]));
        self.fill(Area::new(left, top, right, bottom), color)
    }

    /// Draws antialiased lines through the points, with round joints. A point with NaN in it leaves a gap.
    pub fn polyline(&mut self, points: &[[f64; 2]], color: Color, width: f64) -> Result<()> {
        if width.is_nan() || width <= 0.0 || self.clip.is_empty() {
            return Ok(());
        }
        let radius = (width * self.scale / 2.0).min(limits::PICTURE_SIDE.into());
        let near = self.clip.grown(radius as i32 + 2);
        let (low, high) = ([near.left, near.top].map(f64::from), [near.right, near.bottom].map(f64::from));
        let is_near =
            |point: Point| point[0] >= low[0] && point[0] <= high[0] && point[1] >= low[1] && point[1] <= high[1];
        let scale = self.scale;
        let mut points = points.iter().map(|point| point.map(|length| length * scale));
        let Some(mut previous) = points.next() else { return Ok(()) };
        // Consecutive segments share their points, and their clip while it is within reach.
        let (mut clip, mut end) = (None, None);
        let (first_record, ink) = (self.frame.records(), self.frame.next_ink(color));
        let (mut least, mut most) = (high, low);
        let mut result = Ok(());
        for point in points {
            let segment = [std::mem::replace(&mut previous, point), point];
            let Some([from, to]) =
                (if segment.into_iter().all(is_near) { Some(segment) } else { cut(segment, low, high) })
            else {
                continue;
            };
            if from == to {
                continue;
            }
            if !self.has_room(1) {
                result = Err(self.full());
                break;
            }
            let length = self.frame.numbers.len();
            let header = match clip {
                Some(header) if end == Some(from) && length - header < Record::MAX_CLIP_DISTANCE => header,
                _ => {
                    let start = from.map(|px| px as f32);
                    let before = if end == Some(from) {
                        [self.frame.numbers[length - 4], self.frame.numbers[length - 3]]
                    } else {
                        start
                    };
                    let header = *clip.insert(self.push_shape_clip(self.clip));
                    self.frame.numbers.extend([radius as f32, 0.0, before[0], before[1], start[0], start[1]]);
                    header
                }
            };
            self.frame.numbers.extend(to.map(|px| px as f32));
            self.frame.push(Record::shape(Shape::Segment, header, self.frame.numbers.len() - 6, ink));
            end = Some(to);
            for axis in 0..2 {
                let (small, large) =
                    if from[axis] < to[axis] { (from[axis], to[axis]) } else { (to[axis], from[axis]) };
                least[axis] = if small < least[axis] { small } else { least[axis] };
                most[axis] = if large > most[axis] { large } else { most[axis] };
            }
        }
        if self.frame.records() > first_record {
            self.frame.ink(color);
            let bounds =
                Area::new(snap(least[0]), snap(least[1]), snap(most[0]), snap(most[1])).grown(radius as i32 + 2);
            self.frame.shape_bounds = self.frame.shape_bounds.union(bounds.intersection(self.clip));
        }
        result
    }
}

/// The part of a segment inside a box. Cutting in double precision keeps the slope of a line that runs far away.
#[cold]
fn cut(mut ends: [Point; 2], low: Point, high: Point) -> Option<[Point; 2]> {
    if !ends.as_flattened().iter().all(|number| number.is_finite()) {
        return None;
    }
    for (axis, other) in [(0, 1), (1, 0)] {
        let [a, b] = ends;
        if a[axis].max(b[axis]) < low[axis] || a[axis].min(b[axis]) > high[axis] {
            return None;
        }
        // Measured from the nearer end, whose digits a huge other end would swallow.
        let anchor = if a[axis].abs() < b[axis].abs() { a } else { b };
        let slope = (b[other] / 2.0 - a[other] / 2.0) / (b[axis] / 2.0 - a[axis] / 2.0);
        for end in &mut ends {
            let inside = end[axis].clamp(low[axis], high[axis]);
            if inside != end[axis] {
                (end[axis], end[other]) = (inside, anchor[other] + (inside - anchor[axis]) * slope);
            }
        }
    }
    let is_inside = |end: &Point| (0..2).all(|axis| end[axis] >= low[axis] - 1.0 && end[axis] <= high[axis] + 1.0);
    ends.iter().all(is_inside).then_some(ends)
}
