//! Rectangles and circles.

use super::Canvas;
use crate::atlas::Region;
use crate::bitmap::Bitmap;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Shape;
use crate::geometry::{Area, Rect, snap};
use crate::text::Sprite;

/// Filled corners up to this radius come from the atlas, which keeps panels on the simplest shader.
const DISC_RADIUS_PX: i32 = 32;

/// The steps of coverage at the ends of a column.
const COLUMN_STEPS: i32 = 4;
const COLUMN_PX: i32 = 24;

/// Coverage that is kept in the atlas.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mask {
    /// The four corners of a rounded rectangle of this radius, as one circle.
    Disc(i32),
    /// A strip one pixel wide, from and to so many steps below the top of its first pixel.
    Column(i32, i32),
}

impl Mask {
    fn draw(self) -> Bitmap {
        let grey = |coverage: f32| [(coverage * 255.0 + 0.5) as u8; 4];
        match self {
            Self::Disc(radius_px) => {
                let (radius, side) = (radius_px as f32, 2 * radius_px as usize);
                Bitmap::from_fn(side, side, |x, y| {
                    grey(radius + 0.5 - (x as f32 + 0.5 - radius).hypot(y as f32 + 0.5 - radius))
                })
            }
            Self::Column(top, bottom) => {
                Bitmap::from_fn(1, (bottom as usize).div_ceil(COLUMN_STEPS as usize), |_, y| {
                    let start = y as i32 * COLUMN_STEPS;
                    grey((bottom.min(start + COLUMN_STEPS) - top.max(start)) as f32 / COLUMN_STEPS as f32)
                })
            }
        }
    }
}

/// How a rectangle is rounded and stroked. The default is square and filled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corners {
    /// The radius of the corners.
    pub radius: f64,
    /// The width of the edge, which lies inside the rectangle. Only the edge is drawn. 0 fills.
    pub stroke: f64,
}

impl Canvas {
    /// Fills a rectangle. Its sides land on whole pixels.
    #[inline(always)]
    pub fn rect(&mut self, rect: Rect, color: Color) -> Result<()> {
        self.fill(self.area(rect), color)
    }

    /// Draws a rectangle that is rounded, stroked, or both.
    #[inline(always)]
    pub fn rect_with(&mut self, rect: Rect, color: Color, corners: Corners) -> Result<()> {
        if corners == Corners::default() { self.rect(rect, color) } else { self.shaped_rect(rect, color, corners) }
    }

    fn shaped_rect(&mut self, rect: Rect, color: Color, corners: Corners) -> Result<()> {
        let area = self.area(rect);
        if area.is_empty() || corners.radius.is_nan() || corners.stroke.is_nan() {
            return Ok(());
        }
        let half_px = area.width().min(area.height()) / 2;
        let radius_px = snap(corners.radius * self.scale).clamp(0, half_px);
        let stroke_px = if corners.stroke > 0.0 { snap(corners.stroke * self.scale).max(1) } else { 0 };
        match (radius_px, if stroke_px > half_px { 0 } else { stroke_px }) {
            (0, 0) => self.fill(area, color),
            (0, stroke_px) => self.fill_frame(area, area.grown(-stroke_px), color),
            (..=DISC_RADIUS_PX, 0) => self.fill_rounded(area, radius_px, color),
            (_, stroke_px) => {
                // Sides that are far away move closer, to where single precision is exact.
                let near = area.intersection(self.clip.grown(2 * radius_px.max(stroke_px).min(1 << 20) + 2));
                let [left, top, right, bottom] = [near.left, near.top, near.right, near.bottom].map(f64::from);
                let (width, height) = ((right - left) / 2.0, (bottom - top) / 2.0);
                let numbers = [left + width, top + height, width, height, radius_px.into(), stroke_px.into(), 0.0, 0.0];
                self.shape(Shape::RoundedBox, area, numbers, color)
            }
        }
    }

    /// Draws a circle: filled if `stroke` is 0, else only an edge of that width, inside the radius.
    pub fn circle(&mut self, x: f64, y: f64, radius: f64, color: Color, stroke: f64) -> Result<()> {
        // Beyond this, single precision could not place the edge anyway.
        const HUGE_PX: f64 = 1e15;
        let [x, y, radius, stroke] =
            [x, y, radius, stroke].map(|length| (length * self.scale).clamp(-HUGE_PX, HUGE_PX));
        if radius <= 0.0 || (x + y + radius + stroke).is_nan() {
            return Ok(());
        }
        let bounds = Area::new(snap(x - radius), snap(y - radius), snap(x + radius), snap(y + radius)).grown(1);
        self.shape(Shape::RoundedBox, bounds, [x, y, radius, radius, radius, stroke.max(0.0), 0.0, 0.0], color)
    }

    #[inline]
    fn mask(&mut self, mask: Mask) -> Result<Region> {
        if let Some(&region) = self.masks.get(&mask) {
            return Ok(region);
        }
        let region = self.atlas.insert(&mask.draw())?;
        Ok(*self.masks.entry(mask).or_insert(region))
    }

    /// One pixel's width of a graph's line, with soft ends. Lines made of these need only the simplest shader.
    pub(crate) fn column(&mut self, x_px: i32, top_px: f64, bottom_px: f64, color: Color) -> Result<()> {
        let [top, bottom] = [top_px, bottom_px].map(|px| snap(px * f64::from(COLUMN_STEPS)));
        let y_px = top.div_euclid(COLUMN_STEPS);
        if !(1..=COLUMN_PX * COLUMN_STEPS).contains(&(bottom - top)) {
            return self.fill(Area::new(x_px, snap(top_px), x_px + 1, snap(bottom_px)), color);
        }
        let region = self.mask(Mask::Column(top - y_px * COLUMN_STEPS, bottom - y_px * COLUMN_STEPS))?;
        self.blit(&Sprite { x: 0, y: 0, region, tinted: true }, x_px, y_px, color).map(drop)
    }

    /// Fills areas, with one record for each run of them that stand side by side at one height.
    pub(crate) fn fill_merged(&mut self, areas: impl Iterator<Item = Area>, color: Color) -> Result<()> {
        let mut run = Area::default();
        for area in areas {
            if (run.right, run.top, run.bottom) == (area.left, area.top, area.bottom) {
                run.right = area.right;
            } else {
                self.fill(std::mem::replace(&mut run, area), color)?;
            }
        }
        self.fill(run, color)
    }

    /// Fills what lies between two areas, with no pixel covered twice.
    fn fill_frame(&mut self, outer: Area, inner: Area, color: Color) -> Result<()> {
        self.fill(Area { bottom: inner.top, ..outer }, color)?;
        self.fill(Area { left: outer.left, right: inner.left, ..inner }, color)?;
        self.fill(Area { left: inner.right, right: outer.right, ..inner }, color)?;
        self.fill(Area { top: inner.bottom, ..outer }, color)
    }

    fn fill_rounded(&mut self, area: Area, radius_px: i32, color: Color) -> Result<()> {
        let disc = self.mask(Mask::Disc(radius_px))?;
        let (inner, side) = (area.grown(-radius_px), radius_px as u16);
        for (u, x) in [(disc.u, area.left), (disc.u + side, inner.right)] {
            for (v, y) in [(disc.v, area.top), (disc.v + side, inner.bottom)] {
                let region = Region { u, v, width: side, height: side };
                self.blit(&Sprite { x: 0, y: 0, region, tinted: true }, x, y, color)?;
            }
        }
        self.fill(Area { top: area.top, bottom: inner.top, ..inner }, color)?;
        self.fill(Area { top: inner.top, bottom: inner.bottom, ..area }, color)?;
        self.fill(Area { top: inner.bottom, bottom: area.bottom, ..inner }, color)
    }
}
