//! The pixels of one glyph, and of its edge.

use swash::scale::image::Content;
use swash::scale::{Render, ScaleContext, Source, StrikeWith};
use swash::zeno::{Angle, Transform};

use super::face::Face;
use super::raster::Outlines;
use crate::bitmap::{Bitmap, premultiplied};
use crate::error::Result;
use crate::geometry::Area;
use crate::limits;

/// A glyph's pixels, placed relative to the pen on the baseline.
#[derive(Clone, Default)]
pub(crate) struct Glyph {
    pub left: i32,
    pub top: i32,
    pub bitmap: Bitmap,
    /// It has colours of its own, which the text's colour must not change.
    pub colored: bool,
}

/// Whether a glyph of this size is believable. A damaged font can claim any.
pub(super) fn fits(width: usize, height: usize) -> bool {
    width.max(height) <= limits::IMAGE_SIDE as usize
}

impl Glyph {
    pub fn area(&self) -> Area {
        Area::sized(self.left, self.top, self.bitmap.width as i32, self.bitmap.height as i32)
    }

    pub fn cropped(&self, to: Area) -> Self {
        let kept = self.area().intersection(to);
        if kept.is_empty() {
            return Self::default();
        }
        let (x, y) = ((kept.left - self.left) as usize, (kept.top - self.top) as usize);
        let bitmap = self.bitmap.cropped(x, y, kept.width() as usize, kept.height() as usize);
        Self { left: kept.left, top: kept.top, bitmap, colored: self.colored }
    }

    /// Without its clear rows and columns. A blank glyph becomes empty.
    pub fn trimmed(self) -> Self {
        let mut inked = Area::default();
        for (y, row) in self.bitmap.pixels.chunks(self.bitmap.width.max(1)).enumerate() {
            let has_ink = |pixel: &[u8; 4]| pixel[3] > 0;
            if let (Some(first), Some(last)) = (row.iter().position(has_ink), row.iter().rposition(has_ink)) {
                inked = inked.union(Area::new(first as i32, y as i32, last as i32 + 1, y as i32 + 1));
            }
        }
        let inked = inked.moved(self.left, self.top);
        if inked == self.area() { self } else { self.cropped(inked) }
    }

    /// The hollow box that stands for a character that no font has.
    pub fn missing(em_px: f64) -> Self {
        let [width, height, stroke] = [0.45, 0.7, 0.06].map(|ems| ((em_px * ems).round() as usize).max(1));
        let is_edge = |at: usize, length: usize| at < stroke || at + stroke >= length;
        let bitmap =
            Bitmap::from_fn(width, height, |x, y| [if is_edge(x, width) || is_edge(y, height) { 255 } else { 0 }; 4]);
        Self { left: stroke as i32, top: -(height as i32), bitmap, colored: false }
    }

    /// The band around the glyph, `radius` pixels wide: black if `dark`, else white for a colour to multiply.
    pub fn edge(&self, radius: usize, dark: bool) -> Self {
        let (width, height) = (self.bitmap.width + 2 * radius, self.bitmap.height + 2 * radius);
        let mut own = vec![0u8; width * height];
        for (y, row) in self.bitmap.pixels.chunks(self.bitmap.width.max(1)).enumerate() {
            own[(y + radius) * width + radius..].iter_mut().zip(row).for_each(|(to, pixel)| *to = pixel[3]);
        }
        // Thin strokes cover their pixels only in part, and still need a full edge.
        let mut grown: Vec<u8> = own.iter().map(|&alpha| alpha.saturating_add(alpha / 2)).collect();
        for _ in 0..radius {
            let before = grown.clone();
            let mut spread = |step: usize, share: u16| {
                let part = |alpha: &u8| ((u16::from(*alpha) * share) >> 8) as u8;
                grown.iter_mut().skip(step).zip(&before).for_each(|(to, from)| *to = part(from).max(*to));
                grown.iter_mut().zip(before.iter().skip(step)).for_each(|(to, from)| *to = part(from).max(*to));
            };
            [(1, 256), (width, 256), (width - 1, 150), (width + 1, 150)]
                .into_iter()
                .for_each(|(step, share)| spread(step, share));
        }
        let pixels = grown.iter().zip(&own).map(|(&grown, &own)| {
            // Nothing lies under solid ink, so that translucent text is not darkened by its own edge.
            let uncovered = 1.0 - (f32::from(own) / 255.0).powi(8);
            let alpha = (f32::from(grown) * uncovered * if dark { 0.88 } else { 1.0 } + 0.5) as u8;
            if dark { [0, 0, 0, alpha] } else { [alpha; 4] }
        });
        let bitmap = Bitmap { width, height, pixels: pixels.collect() };
        Self { left: self.left - radius as i32, top: self.top - radius as i32, bitmap, colored: false }
    }
}

/// Draws a glyph at so many pixels to the em, across and down, with the origin `below` a pixel's corner.
pub(super) fn draw(face: &mut Face, glyph: u32, em_px: [f64; 2], below: f64) -> Result<Glyph> {
    // rusttype keeps a copy of the file, which is too dear for the largest ones.
    const LARGE_FILE: usize = 4 << 20;
    let data = face.source.data();
    let is_basic =
        !(face.has_color || face.embolden || face.slant) && face.variations.is_empty() && data.len() < LARGE_FILE;
    let source = face.source.clone();
    source.guard(|| {
        if is_basic && face.outlines.is_none() {
            face.outlines = Outlines::new(source.data(), source.index);
        }
        match &face.outlines {
            Some(outlines) => outlines.rasterize(glyph, em_px, below),
            None => draw_with_swash(face, glyph, em_px, below),
        }
    })
}

/// Draws what rusttype cannot: colour glyphs, variable fonts, and imitated bold and italic.
fn draw_with_swash(face: &Face, glyph: u32, [width_px, em_px]: [f64; 2], below: f64) -> Option<Glyph> {
    const SOURCES: [Source; 3] = [Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline];
    let font = swash::FontRef::from_index(face.source.data(), face.source.index as usize)?;
    let mut context = ScaleContext::new();
    let mut scaler = context.builder(font).size(em_px as f32).variations(&face.variations).build();
    let slant = Transform::skew(Angle::from_degrees(if face.slant { 12.0 } else { 0.0 }), Angle::ZERO);
    let mut render = Render::new(&SOURCES);
    render.embolden(if face.embolden { em_px as f32 / 40.0 } else { 0.0 });
    render.transform(Some(slant.then_scale((width_px / em_px) as f32, 1.0).then_translate(0.0, -below as f32)));
    let Some(image) = render.render(&mut scaler, u16::try_from(glyph).ok()?) else { return Some(Glyph::default()) };
    let (width, height) = (image.placement.width as usize, image.placement.height as usize);
    let colored = image.content == Content::Color;
    let pixels: Vec<[u8; 4]> = match image.source {
        _ if !colored => image.data.iter().map(|&alpha| [alpha; 4]).collect(),
        Source::ColorBitmap(_) => image.data.as_chunks().0.iter().copied().map(premultiplied).collect(),
        _ => image.data.as_chunks().0.to_vec(),
    };
    let (left, top) = (image.placement.left, -image.placement.top);
    (fits(width, height) && pixels.len() == width * height).then_some(Glyph {
        left,
        top,
        bitmap: Bitmap { width, height, pixels },
        colored,
    })
}
