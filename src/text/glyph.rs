//! The pixels of one glyph, and what can be made from them.

use super::style::Outline;
use super::variant::SLANT_DEGREES;
use crate::bitmap::Bitmap;
use crate::geometry::Area;

/// A glyph's pixels, placed relative to the pen on the baseline.
#[derive(Clone, Default)]
pub(super) struct GlyphImage {
    pub left: i32,
    pub top: i32,
    pub bitmap: Bitmap,
    /// Whether it has colours of its own, which the text's colour must not change.
    pub has_color: bool,
}

/// How an edge is kept in the atlas.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum EdgeKind {
    Black,
    /// White, for a colour to multiply.
    Tintable,
}

impl EdgeKind {
    pub fn of(outline: Outline) -> Option<Self> {
        match outline {
            Outline::None => None,
            Outline::Dark => Some(Self::Black),
            Outline::Color(_) => Some(Self::Tintable),
        }
    }
}

impl GlyphImage {
    /// The hollow box that stands for a character that no font has.
    pub fn missing(em_px: f64) -> Self {
        let to_px = |ems: f64| ((em_px * ems).round() as usize).max(1);
        let width = to_px(0.45);
        let height = to_px(0.7);
        let stroke = to_px(0.06);
        let is_on_side = |at: usize, length: usize| at < stroke || at + stroke >= length;
        let pixel = |x, y| if is_on_side(x, width) || is_on_side(y, height) { [255; 4] } else { [0; 4] };
        Self {
            left: stroke as i32,
            top: -(height as i32),
            bitmap: Bitmap::from_fn(width, height, pixel),
            has_color: false,
        }
    }

    pub fn area(&self) -> Area {
        Area::sized(self.left, self.top, self.bitmap.width as i32, self.bitmap.height as i32)
    }

    pub fn cropped(&self, to: Area) -> Self {
        let kept = self.area().intersection(to);
        if kept.is_empty() {
            return Self::default();
        }
        let x = (kept.left - self.left) as usize;
        let y = (kept.top - self.top) as usize;
        let bitmap = self.bitmap.cropped(x, y, kept.width() as usize, kept.height() as usize);
        Self { left: kept.left, top: kept.top, bitmap, has_color: self.has_color }
    }

    /// Without its clear rows and columns. A blank glyph becomes empty.
    pub fn trimmed(self) -> Self {
        let has_ink = |&[.., alpha]: &[u8; 4]| alpha > 0;
        let mut ink = Area::default();
        for (y, row) in (0..).zip(self.bitmap.rows()) {
            let Some(first) = row.iter().position(has_ink) else { continue };
            let last = row.iter().rposition(has_ink).unwrap_or(first);
            ink = ink.union(Area::new(first as i32, y, last as i32 + 1, y + 1));
        }
        let ink = ink.moved(self.left, self.top);
        if ink == self.area() { self } else { self.cropped(ink) }
    }

    /// The pixel at `x`, which is clear outside the bitmap.
    fn pixel_or_clear(&self, x: isize, y: usize) -> [u8; 4] {
        match usize::try_from(x) {
            Ok(x) if x < self.bitmap.width => self.bitmap.at(x, y),
            _ => [0; 4],
        }
    }

    /// With each stroke so many pixels wider at its right, or narrower if that is below 0.
    pub fn thickened(mut self, px: f32) -> Self {
        let combine = if px > 0.0 { u8::max } else { u8::min };
        let mut done = 0.0;
        while done < px.abs() {
            // A pass may shift by one more than all before it without leaving a gap. A last fraction is blended in.
            let step = (px.abs() - done).min(done + 1.0);
            let shift = step.floor().max(1.0);
            let share = step.min(1.0);
            let offset = (shift * px.signum()) as isize;
            self.bitmap = Bitmap::from_fn(self.bitmap.width + offset.max(0) as usize, self.bitmap.height, |x, y| {
                let own = self.pixel_or_clear(x as isize, y);
                let shifted = self.pixel_or_clear(x as isize - offset, y);
                std::array::from_fn(|part| {
                    let combined = combine(own[part], shifted[part]);
                    (f32::from(own[part]) * (1.0 - share) + f32::from(combined) * share + 0.5) as u8
                })
            });
            done += shift;
        }
        self
    }

    /// Leaning right from its bottom row, by whole pixels so that hard edges stay so.
    pub fn slanted(self) -> Self {
        let Bitmap { width, height, .. } = self.bitmap;
        let slope = SLANT_DEGREES.to_radians().tan();
        let shift = |y: usize| (height.saturating_sub(y + 1) as f32 * slope).round() as usize;
        let pixel = |x: usize, y: usize| self.pixel_or_clear(x as isize - shift(y) as isize, y);
        Self { bitmap: Bitmap::from_fn(width + shift(0), height, pixel), ..self }
    }

    /// The band around the glyph, `radius` pixels wide.
    pub fn edge(&self, radius: usize, kind: EdgeKind) -> Self {
        let width = self.bitmap.width + 2 * radius;
        let height = self.bitmap.height + 2 * radius;
        let mut own = vec![0u8; width * height];
        for (y, row) in self.bitmap.rows().enumerate() {
            let start = (y + radius) * width + radius;
            for (coverage, &[.., alpha]) in own[start..].iter_mut().zip(row) {
                *coverage = alpha;
            }
        }
        // Thin strokes cover their pixels only in part, and still need a full edge.
        let mut grown: Vec<u8> = own.iter().map(|&alpha| alpha.saturating_add(alpha / 2)).collect();
        for _ in 0..radius {
            grow(&mut grown, width);
        }
        let opacity = if kind == EdgeKind::Black { 0.88 } else { 1.0 };
        let pixels = grown.iter().zip(&own).map(|(&grown, &own)| {
            // Nothing lies under solid ink, so that translucent text is not darkened by its own edge.
            let uncovered = 1.0 - (f32::from(own) / 255.0).powi(8);
            let alpha = (f32::from(grown) * uncovered * opacity + 0.5) as u8;
            match kind {
                EdgeKind::Black => [0, 0, 0, alpha],
                EdgeKind::Tintable => [alpha; 4],
            }
        });
        let bitmap = Bitmap { width, height, pixels: pixels.collect() };
        Self { left: self.left - radius as i32, top: self.top - radius as i32, bitmap, has_color: false }
    }
}

/// Spreads coverage by one pixel: in full to the sides, and in part to the corners, which rounds them.
///
/// There must be at least three rows, as there are with a margin around a glyph.
fn grow(coverage: &mut [u8], width: usize) {
    const SIDE_SHARE: u16 = 256;
    const CORNER_SHARE: u16 = 150;
    let before = coverage.to_vec();
    let mut spread = |distance: usize, share: u16| {
        let part = |alpha: u8| ((u16::from(alpha) * share) >> 8) as u8;
        for (to, &from) in coverage[distance..].iter_mut().zip(&before) {
            *to = part(from).max(*to);
        }
        for (to, &from) in coverage.iter_mut().zip(&before[distance..]) {
            *to = part(from).max(*to);
        }
    };
    spread(1, SIDE_SHARE);
    spread(width, SIDE_SHARE);
    spread(width - 1, CORNER_SHARE);
    spread(width + 1, CORNER_SHARE);
}
