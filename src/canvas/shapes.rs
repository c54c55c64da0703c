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
const MAX_DISC_RADIUS_PX: i32 = 32;

/// The steps of coverage in the pixel at each end of a strip.
const STRIP_STEPS: i32 = 4;
/// A longer strip has hard ends.
const MAX_SOFT_STRIP_PX: i32 = 24;

/// Coverage that is kept in the atlas.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mask {
    /// The four corners of a rounded rectangle, as one circle.
    Disc { radius_px: i32 },
    /// An upright strip one pixel wide, from and to so many steps below the top of its first pixel.
    Strip { top: i32, bottom: i32 },
}

impl Mask {
    fn rasterize(self) -> Bitmap {
        let grey = |coverage: f32| [(coverage * 255.0 + 0.5) as u8; 4];
        match self {
            Self::Disc { radius_px } => {
                let radius = radius_px as f32;
                let side = 2 * radius_px as usize;
                Bitmap::from_fn(side, side, |x, y| {
                    let distance = (x as f32 + 0.5 - radius).hypot(y as f32 + 0.5 - radius);
                    grey(radius + 0.5 - distance)
                })
            }
            Self::Strip { top, bottom } => {
                let height = (bottom as usize).div_ceil(STRIP_STEPS as usize);
                Bitmap::from_fn(1, height, |_, y| {
                    let start = y as i32 * STRIP_STEPS;
                    let steps = bottom.min(start + STRIP_STEPS) - top.max(start);
                    grey(steps as f32 / STRIP_STEPS as f32)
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
        let mut stroke_px = if corners.stroke > 0.0 { snap(corners.stroke * self.scale).max(1) } else { 0 };
        if stroke_px > half_px {
            // The edges meet in the middle, so they fill it.
            stroke_px = 0;
        }
        match (radius_px, stroke_px) {
            (0, 0) => self.fill(area, color),
            (0, _) => self.fill_between(area, area.grown(-stroke_px), color),
            (..=MAX_DISC_RADIUS_PX, 0) => self.fill_rounded(area, radius_px, color),
            _ => self.draw_rounded_box(area, radius_px, stroke_px, color),
        }
    }

    fn draw_rounded_box(&mut self, area: Area, radius_px: i32, stroke_px: i32, color: Color) -> Result<()> {
        // Sides that are far away move closer, to where single precision is exact.
        let margin_px = 2 * radius_px.max(stroke_px).min(1 << 20) + 2;
        let near = area.intersection(self.clip.grown(margin_px));
        let half_width = f64::from(near.width()) / 2.0;
        let half_height = f64::from(near.height()) / 2.0;
        let x = f64::from(near.left) + half_width;
        let y = f64::from(near.top) + half_height;
        let numbers = [x, y, half_width, half_height, radius_px.into(), stroke_px.into(), 0.0, 0.0];
        self.draw_shape(Shape::RoundedBox, area, numbers, color)
    }

    /// Draws a circle: filled if `stroke` is 0, else only an edge of that width, inside the radius.
    pub fn circle(&mut self, x: f64, y: f64, radius: f64, color: Color, stroke: f64) -> Result<()> {
        // Beyond this, single precision could not place the edge anyway.
        const HUGE_PX: f64 = 1e15;
        let to_px = |length: f64| (length * self.scale).clamp(-HUGE_PX, HUGE_PX);
        let [x, y, radius, stroke] = [x, y, radius, stroke].map(to_px);
        if radius <= 0.0 || (x + y + radius + stroke).is_nan() {
            return Ok(());
        }
        let bounds = Area::new(snap(x - radius), snap(y - radius), snap(x + radius), snap(y + radius)).grown(1);
        self.draw_shape(Shape::RoundedBox, bounds, [x, y, radius, radius, radius, stroke.max(0.0), 0.0, 0.0], color)
    }

    #[inline]
    fn mask(&mut self, mask: Mask) -> Result<Region> {
        if let Some(&region) = self.masks.get(&mask) {
            return Ok(region);
        }
        let region = self.atlas.insert(&mask.rasterize())?;
        self.masks.insert(mask, region);
        Ok(region)
    }

    /// One pixel's width of a graph's line, with soft ends. Lines made of these need only the simplest shader.
    pub(crate) fn strip(&mut self, x_px: i32, top_px: f64, bottom_px: f64, color: Color) -> Result<()> {
        let top = snap(top_px * f64::from(STRIP_STEPS));
        let bottom = snap(bottom_px * f64::from(STRIP_STEPS));
        if !(1..=MAX_SOFT_STRIP_PX * STRIP_STEPS).contains(&(bottom - top)) {
            return self.fill(Area::new(x_px, snap(top_px), x_px + 1, snap(bottom_px)), color);
        }
        let y_px = top.div_euclid(STRIP_STEPS);
        let region = self.mask(Mask::Strip { top: top - y_px * STRIP_STEPS, bottom: bottom - y_px * STRIP_STEPS })?;
        self.draw_sprite(&Sprite::tinted(region), x_px, y_px, color)
    }

    /// Fills areas, with one record for each series of them that stand side by side at one height.
    pub(crate) fn fill_merged(&mut self, areas: impl Iterator<Item = Area>, color: Color) -> Result<()> {
        let mut merged = Area::default();
        for area in areas {
            if merged.right == area.left && merged.top == area.top && merged.bottom == area.bottom {
                merged.right = area.right;
            } else {
                self.fill(merged, color)?;
                merged = area;
            }
        }
        self.fill(merged, color)
    }

    /// Fills what lies between two areas, with no pixel covered twice.
    fn fill_between(&mut self, outer: Area, inner: Area, color: Color) -> Result<()> {
        self.fill(Area { bottom: inner.top, ..outer }, color)?;
        self.fill(Area { left: outer.left, right: inner.left, ..inner }, color)?;
        self.fill(Area { left: inner.right, right: outer.right, ..inner }, color)?;
        self.fill(Area { top: inner.bottom, ..outer }, color)
    }

    fn fill_rounded(&mut self, area: Area, radius_px: i32, color: Color) -> Result<()> {
        let disc = self.mask(Mask::Disc { radius_px })?;
        let inner = area.grown(-radius_px);
        let side = radius_px as u16;
        for (u, x) in [(disc.u, area.left), (disc.u + side, inner.right)] {
            for (v, y) in [(disc.v, area.top), (disc.v + side, inner.bottom)] {
                let quarter = Region { u, v, width: side, height: side };
                self.draw_sprite(&Sprite::tinted(quarter), x, y, color)?;
            }
        }
        self.fill(Area { top: area.top, bottom: inner.top, ..inner }, color)?;
        self.fill(Area { top: inner.top, bottom: inner.bottom, ..area }, color)?;
        self.fill(Area { top: inner.bottom, bottom: area.bottom, ..inner }, color)
    }
}
