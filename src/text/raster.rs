//! The coverage of one outline glyph.
//!
//! rusttype is no longer maintained and panics on some damaged fonts, so only this file uses it, and asks it for
//! nothing but the coverage of a glyph id. Another rasteriser can replace it here.

use rusttype::{Font, GlyphId, Scale, point};

use super::glyph::{Glyph, fits};
use crate::bitmap::Bitmap;

pub(crate) struct Outlines(Font<'static>);

impl Outlines {
    /// rusttype wants a copy of its own, so this waits until a glyph is drawn.
    pub fn new(data: &[u8], index: u32) -> Option<Self> {
        let mut copy = data.to_vec();
        // A font that says it has CFF outlines may have TrueType ones too, which rusttype would prefer.
        if let [b'O', b'T', b'T', b'O', _, count, _, _, _, _, _, _, ref mut tables @ ..] = copy[..] {
            let entries = tables.chunks_mut(16).take(count.into());
            entries.filter(|entry| entry.starts_with(b"glyf")).for_each(|entry| entry[3] = b'g');
        }
        Font::try_from_vec_and_index(copy, index).map(Self)
    }

    /// Rasterises at so many pixels to the em, across and down, with the origin `below` a pixel's corner.
    pub fn rasterize(&self, glyph: u32, em_px: [f64; 2], below: f64) -> Option<Glyph> {
        let id = u16::try_from(glyph).ok().filter(|&id| usize::from(id) < self.0.glyph_count())?;
        // rusttype's scale is the distance from ascent to descent, not the em.
        let metrics = self.0.v_metrics_unscaled();
        let ems = f64::from(metrics.ascent - metrics.descent) / f64::from(self.0.units_per_em());
        let scale = Scale { x: (em_px[0] * ems) as f32, y: (em_px[1] * ems) as f32 };
        let outline = self.0.glyph(GlyphId(id)).scaled(scale).positioned(point(0.0, below as f32));
        let Some(bounds) = outline.pixel_bounding_box() else { return Some(Glyph::default()) };
        let (width, height) = (bounds.max.x.checked_sub(bounds.min.x)?, bounds.max.y.checked_sub(bounds.min.y)?);
        let (width, height) = (usize::try_from(width).ok()?, usize::try_from(height).ok()?);
        if !fits(width, height) {
            return None;
        }
        let mut pixels = Vec::with_capacity(width * height);
        outline.draw(|_, _, coverage| pixels.push([(coverage * 255.0 + 0.5) as u8; 4]));
        Some(Glyph { left: bounds.min.x, top: bounds.min.y, bitmap: Bitmap { width, height, pixels }, colored: false })
    }
}
