//! Rasterises one glyph of a face.
//!
//! rusttype is no longer maintained and panics on some damaged fonts, so only this file uses it, and asks it for
//! nothing but the coverage of a glyph id. Another rasteriser can replace it here. swash draws what it cannot: colour
//! glyphs, variable fonts, and imitated weights and italics.

use swash::scale::image::Content;
use swash::scale::{Render, ScaleContext, Source, StrikeWith};
use swash::zeno::{Angle, Transform};

use super::face::Face;
use super::glyph::GlyphImage;
use super::variant::SLANT_DEGREES;
use crate::bitmap::{Bitmap, premultiplied};
use crate::error::Result;
use crate::limits;

#[derive(Clone, Copy)]
pub(super) struct GlyphScale {
    pub em_width_px: f64,
    pub em_height_px: f64,
    /// How far below the corner of a pixel the glyph's origin lies.
    pub drop_px: f64,
}

impl GlyphScale {
    pub fn uniform(em_px: f64) -> Self {
        Self { em_width_px: em_px, em_height_px: em_px, drop_px: 0.0 }
    }
}

pub(super) fn rasterize(face: &mut Face, glyph: u32, scale: GlyphScale) -> Result<GlyphImage> {
    let file = face.file.clone();
    file.guard(|| {
        let glyph = u16::try_from(glyph).ok()?;
        if face.outlines.is_none() && face.suits_rusttype() {
            face.outlines = Outlines::new(file.data(), file.index);
        }
        match &face.outlines {
            Some(outlines) => outlines.rasterize(glyph, scale),
            None => rasterize_with_swash(face, glyph, scale),
        }
    })
}

/// A damaged font can claim any size for a glyph.
fn is_believable(width: usize, height: usize) -> bool {
    width.max(height) <= limits::IMAGE_SIDE as usize
}

/// A face as rusttype reads it.
pub(crate) struct Outlines {
    font: rusttype::Font<'static>,
}

impl Outlines {
    fn new(data: &[u8], index: u32) -> Option<Self> {
        let mut copy = data.to_vec();
        // A font that says it has CFF outlines may have TrueType ones too, which rusttype would prefer. Misspelling
        // their entry in the directory hides them.
        if let [b'O', b'T', b'T', b'O', _, count, _, _, _, _, _, _, ref mut directory @ ..] = copy[..] {
            for entry in directory.chunks_mut(16).take(count.into()) {
                if entry.starts_with(b"glyf") {
                    entry[3] = b'g';
                }
            }
        }
        Some(Self { font: rusttype::Font::try_from_vec_and_index(copy, index)? })
    }

    fn rasterize(&self, glyph: u16, scale: GlyphScale) -> Option<GlyphImage> {
        if usize::from(glyph) >= self.font.glyph_count() {
            return None;
        }
        // rusttype's scale is the distance from ascent to descent, not the em.
        let line = self.font.v_metrics_unscaled();
        let ems = f64::from(line.ascent - line.descent) / f64::from(self.font.units_per_em());
        let size = rusttype::Scale { x: (scale.em_width_px * ems) as f32, y: (scale.em_height_px * ems) as f32 };
        let origin = rusttype::point(0.0, scale.drop_px as f32);
        let outline = self.font.glyph(rusttype::GlyphId(glyph)).scaled(size).positioned(origin);
        let Some(bounds) = outline.pixel_bounding_box() else { return Some(GlyphImage::default()) };
        let width = usize::try_from(bounds.max.x.checked_sub(bounds.min.x)?).ok()?;
        let height = usize::try_from(bounds.max.y.checked_sub(bounds.min.y)?).ok()?;
        if !is_believable(width, height) {
            return None;
        }
        let mut pixels = Vec::with_capacity(width * height);
        outline.draw(|_, _, coverage| pixels.push([(coverage * 255.0 + 0.5) as u8; 4]));
        let bitmap = Bitmap { width, height, pixels };
        Some(GlyphImage { left: bounds.min.x, top: bounds.min.y, bitmap, has_color: false })
    }
}

fn rasterize_with_swash(face: &Face, glyph: u16, scale: GlyphScale) -> Option<GlyphImage> {
    const SOURCES: [Source; 3] = [Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline];
    let em_px = scale.em_height_px as f32;
    let font = swash::FontRef::from_index(face.file.data(), face.file.index as usize)?;
    let mut context = ScaleContext::new();
    let mut scaler = context.builder(font).size(em_px).variations(&face.variations).build();

    let slant = Angle::from_degrees(if face.imitation.slants { SLANT_DEGREES } else { 0.0 });
    let stretch = (scale.em_width_px / scale.em_height_px) as f32;
    let transform =
        Transform::skew(slant, Angle::ZERO).then_scale(stretch, 1.0).then_translate(0.0, -scale.drop_px as f32);
    let mut render = Render::new(&SOURCES);
    render.embolden(face.imitation.boldness * em_px / 40.0);
    render.transform(Some(transform));
    let Some(image) = render.render(&mut scaler, glyph) else { return Some(GlyphImage::default()) };

    let has_color = image.content == Content::Color;
    let (color_pixels, _) = image.data.as_chunks();
    let pixels: Vec<[u8; 4]> = match image.source {
        _ if !has_color => image.data.iter().map(|&alpha| [alpha; 4]).collect(),
        Source::ColorBitmap(_) => color_pixels.iter().copied().map(premultiplied).collect(),
        _ => color_pixels.to_vec(),
    };
    let width = image.placement.width as usize;
    let height = image.placement.height as usize;
    if !is_believable(width, height) || pixels.len() != width * height {
        return None;
    }
    let bitmap = Bitmap { width, height, pixels };
    Some(GlyphImage { left: image.placement.left, top: -image.placement.top, bitmap, has_color })
}
