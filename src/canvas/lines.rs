//! Lines and polylines.
//!
//! Segments that follow each other share their points in the frame's numbers. Each one's record points at the start of
//! the segment before it, so that the shader can leave out what that has covered:
//!
//! ```text
//! clip: 4 numbers   radius, 0   before   p0   p1   p2   p3
//! └──────── header ─────────┘   └─ segment 1 ──┘
//!                                        └ segment 2 ┘
//! ```

use super::Canvas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::{Record, Shape};
use crate::geometry::{Area, snap};
use crate::limits;

type Point = [f64; 2];

/// A rectangle in fractions of device pixels.
#[derive(Clone, Copy)]
struct Bounds {
    low: Point,
    high: Point,
}

impl Bounds {
    fn of(area: Area) -> Self {
        Self { low: [area.left, area.top].map(f64::from), high: [area.right, area.bottom].map(f64::from) }
    }

    #[inline(always)]
    fn contains(&self, [x, y]: Point) -> bool {
        x >= self.low[0] && x <= self.high[0] && y >= self.low[1] && y <= self.high[1]
    }

    /// Plain comparisons are used, since `min` and `max` spend time on NaN, which cannot come here.
    #[inline(always)]
    fn include(&mut self, from: Point, to: Point) {
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        for axis in 0..2 {
            self.low[axis] = lesser(lesser(from[axis], to[axis]), self.low[axis]);
            self.high[axis] = greater(greater(from[axis], to[axis]), self.high[axis]);
        }
    }

    fn snapped(&self) -> Area {
        Area::new(snap(self.low[0]), snap(self.low[1]), snap(self.high[0]), snap(self.high[1]))
    }
}

impl Canvas {
    /// Draws a line. A level or upright one lands on whole pixels; any other is antialiased and has round ends.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], color: Color, width: f64) -> Result<()> {
        let is_upright = from[0] == to[0];
        let is_level = from[1] == to[1];
        if is_upright == is_level || width * self.scale < 1.0 {
            return self.polyline(&[from, to], color, width);
        }
        if width.is_nan() || from.iter().chain(&to).any(|number| number.is_nan()) {
            return Ok(());
        }
        let width_px = snap(width * self.scale);
        let span = |a: f64, b: f64| {
            if a == b {
                let first = snap(a * self.scale - f64::from(width_px) / 2.0);
                first..first + width_px
            } else {
                snap(a.min(b) * self.scale)..snap(a.max(b) * self.scale)
            }
        };
        let across = span(from[0], to[0]);
        let down = span(from[1], to[1]);
        self.fill(Area::new(across.start, down.start, across.end, down.end), color)
    }

    /// Draws antialiased lines through the points, with round joints. A point with NaN in it leaves a gap.
    pub fn polyline(&mut self, points: &[[f64; 2]], color: Color, width: f64) -> Result<()> {
        if width.is_nan() || width <= 0.0 || self.clip.is_empty() {
            return Ok(());
        }
        let scale = self.scale;
        let radius = (width * scale / 2.0).min(limits::PICTURE_SIDE.into());
        let margin_px = radius as i32 + 2;
        let near = Bounds::of(self.clip.grown(margin_px));
        let mut points = points.iter().map(|point| point.map(|length| length * scale));
        let Some(mut previous) = points.next() else { return Ok(()) };

        let first_record = self.frame.records();
        let color_index = self.frame.index_for(color);
        let mut header = 0;
        let mut last_end = None;
        let mut drawn = Bounds { low: near.high, high: near.low };
        let mut result = Ok(());
        for point in points {
            let mut from = previous;
            let mut to = point;
            previous = point;
            if !near.contains(from) || !near.contains(to) {
                let Some(visible) = clip_segment([from, to], near) else { continue };
                [from, to] = visible;
            }
            if from == to {
                continue;
            }
            if !self.has_room(1) {
                result = Err(self.frame_full());
                break;
            }
            let is_joined = last_end == Some(from);
            if !is_joined || self.frame.numbers.len() - header >= Record::MAX_CLIP_DISTANCE {
                header = self.push_segment_header(radius, from, is_joined);
            }
            self.frame.numbers.extend(to.map(|px| px as f32));
            self.frame.push(Record::shape(Shape::Segment, header, self.frame.numbers.len() - 6, color_index));
            last_end = Some(to);
            drawn.include(from, to);
        }
        if self.frame.records() > first_record {
            self.frame.add_color(color);
            let bounds = drawn.snapped().grown(margin_px).intersection(self.clip);
            self.frame.shape_bounds = self.frame.shape_bounds.union(bounds);
        }
        result
    }

    /// Starts the numbers of a chain of segments, and returns their index. A joined chain goes on from the last one.
    #[inline(always)]
    fn push_segment_header(&mut self, radius: f64, start: Point, is_joined: bool) -> usize {
        let [x, y] = start.map(|px| px as f32);
        let [before_x, before_y] = match self.frame.numbers[..] {
            [.., before_x, before_y, _, _] if is_joined => [before_x, before_y],
            _ => [x, y],
        };
        let header = self.push_shape_clip(self.clip);
        self.frame.numbers.extend([radius as f32, 0.0, before_x, before_y, x, y]);
        header
    }
}

/// The part of a segment inside `bounds`. Cutting in double precision keeps the slope of a line that runs far away.
#[cold]
fn clip_segment(mut ends: [Point; 2], bounds: Bounds) -> Option<[Point; 2]> {
    let Bounds { low, high } = bounds;
    if !ends.as_flattened().iter().all(|number| number.is_finite()) {
        return None;
    }
    for axis in 0..2 {
        let other = 1 - axis;
        let [a, b] = ends;
        if a[axis].max(b[axis]) < low[axis] || a[axis].min(b[axis]) > high[axis] {
            return None;
        }
        // The new ends are measured from the nearer old one, whose digits a huge other end would swallow.
        let anchor = if a[axis].abs() < b[axis].abs() { a } else { b };
        let slope = (b[other] / 2.0 - a[other] / 2.0) / (b[axis] / 2.0 - a[axis] / 2.0);
        for end in &mut ends {
            let inside = end[axis].clamp(low[axis], high[axis]);
            if inside != end[axis] {
                end[axis] = inside;
                end[other] = anchor[other] + (inside - anchor[axis]) * slope;
            }
        }
    }
    let loose = Bounds { low: low.map(|px| px - 1.0), high: high.map(|px| px + 1.0) };
    ends.into_iter().all(|end| loose.contains(end)).then_some(ends)
}
