//! Glyphs in the atlas: each is rasterised once, when it is first seen on screen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::face::{Face, MISSING_GLYPH};
use super::faces::FaceId;
use super::fonts::Fonts;
use super::glyph::{EdgeKind, GlyphImage};
use super::metrics::{MONO_ADVANCE_EMS, Metrics, whole_px};
use super::raster::{self, GlyphScale};
use super::records::GlyphRecords;
use super::style::Font;
use super::variant::FontVariant;
use crate::atlas::{Atlas, Region};
use crate::error::Result;
use crate::frame::{MAX_QUAD_PX, Record};
use crate::geometry::Area;

/// Box-drawing and block characters, which must meet their neighbours.
const BOX_DRAWING: std::ops::RangeInclusive<char> = '\u{2500}'..='\u{259F}';
/// Blank glyphs take no room in the atlas, so its replacement alone would not bound the cache.
const MAX_GLYPHS: usize = 1 << 18;

/// A picture in the atlas, with its offset from the pen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sprite {
    pub x: i32,
    pub y: i32,
    pub region: Region,
    /// Whether it is multiplied by the whole colour that it is drawn in, or only by the alpha.
    pub is_tinted: bool,
}

impl Sprite {
    /// A tinted sprite whose corner is at the pen.
    #[inline]
    pub fn tinted(region: Region) -> Self {
        Self { x: 0, y: 0, region, is_tinted: true }
    }

    pub fn area(&self) -> Area {
        Area::sized(self.x, self.y, self.region.width.into(), self.region.height.into())
    }

    /// The sprite as one record, if it is small enough for one.
    #[inline]
    pub fn record(&self) -> Option<Record> {
        let is_small = i32::from(self.region.width.max(self.region.height)) <= MAX_QUAD_PX;
        is_small.then(|| Record::sprite(self.x, self.y, self.region, self.is_tinted))
    }
}

/// A glyph's fill and edge, relative to the pen at the top of the line. Either may be empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct GlyphSprites {
    pub fill: Sprite,
    pub edge: Sprite,
    /// The two as one record each, unless one is too large for that.
    pub records: Option<GlyphRecords>,
    /// What both cover.
    pub ink: Area,
}

impl GlyphSprites {
    fn new(fill: Sprite, edge: Sprite) -> Self {
        let records = fill.record().zip(edge.record()).map(|(fill, edge)| GlyphRecords { fill, edge });
        Self { fill, edge, records, ink: fill.area().union(edge.area()) }
    }
}

/// A glyph within a strike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GlyphKey {
    pub face: FaceId,
    pub glyph: u32,
}

/// All that a glyph's pixels depend on. Strikes that differ only in spacing share their sprites.
#[derive(PartialEq, Eq, Hash)]
struct SpriteKey {
    font: Font,
    variant: FontVariant,
    glyph: GlyphKey,
    size_bits: u32,
    line_px: i32,
    edge: Option<EdgeKind>,
}

#[derive(Default)]
pub(super) struct SpriteCache {
    glyphs: FxHashMap<SpriteKey, GlyphSprites>,
    /// The built-in monospace font's glyphs for [`BOX_DRAWING`].
    box_glyphs: Option<Vec<u32>>,
}

impl SpriteCache {
    pub fn get(
        &mut self,
        fonts: &mut Fonts,
        atlas: &mut Atlas,
        metrics: &Metrics,
        glyph: GlyphKey,
    ) -> Result<GlyphSprites> {
        let key = SpriteKey {
            font: metrics.font,
            variant: metrics.variant,
            glyph,
            size_bits: (metrics.size_px as f32).to_bits(),
            line_px: metrics.line_px,
            edge: EdgeKind::of(metrics.outline),
        };
        if let Some(&sprites) = self.glyphs.get(&key) {
            return Ok(sprites);
        }
        let sprites = fonts.exempt_timer.clone().run(|| {
            let fill = self.rasterize(fonts, metrics, glyph)?.trimmed();
            add_to_atlas(atlas, &fill, metrics)
        })?;
        if self.glyphs.len() > MAX_GLYPHS {
            self.glyphs.clear();
        }
        self.glyphs.insert(key, sprites);
        Ok(sprites)
    }

    pub fn forget_fonts(&mut self, fonts: &FxHashSet<Font>, atlas: &mut Atlas) {
        for (_, sprites) in self.glyphs.extract_if(|key, _| fonts.contains(&key.font)) {
            atlas.abandon(sprites.fill.region);
            atlas.abandon(sprites.edge.region);
        }
    }

    fn rasterize(&mut self, fonts: &mut Fonts, metrics: &Metrics, key: GlyphKey) -> Result<GlyphImage> {
        if let Some(sheet) = fonts.as_sheet(metrics.font) {
            return Ok(sheet.rasterize(key.glyph, metrics.size_px, metrics.variant));
        }
        let face = fonts.faces.get_mut(key.face);
        if metrics.font == Font::MONO && key.face == metrics.face {
            let find_boxes = || BOX_DRAWING.filter_map(|c| face.shaper.nominal_glyph(c)).collect();
            if self.box_glyphs.get_or_insert_with(find_boxes).contains(&key.glyph) {
                return rasterize_box(face, key.glyph, metrics);
            }
        }
        let image = raster::rasterize(face, key.glyph, GlyphScale::uniform(metrics.size_px))?;
        if key.glyph == MISSING_GLYPH && image.area().is_empty() {
            return Ok(GlyphImage::missing(metrics.size_px));
        }
        Ok(image)
    }
}

/// Stretches the glyph to the rounded cell and cuts it at its sides, so that neighbours meet without overlapping.
fn rasterize_box(face: &mut Face, glyph: u32, metrics: &Metrics) -> Result<GlyphImage> {
    let cell = Area::sized(0, -metrics.baseline_px, whole_px(metrics.column), metrics.line_px);
    let em_height_px = f64::from(cell.height()) / (face.ascent + face.descent);
    let scale = GlyphScale {
        em_width_px: f64::from(cell.width()) / MONO_ADVANCE_EMS,
        em_height_px,
        drop_px: em_height_px * face.ascent - f64::from(metrics.baseline_px),
    };
    Ok(raster::rasterize(face, glyph, scale)?.cropped(cell))
}

fn add_to_atlas(atlas: &mut Atlas, fill: &GlyphImage, metrics: &Metrics) -> Result<GlyphSprites> {
    if fill.area().is_empty() {
        return Ok(GlyphSprites::new(Sprite::default(), Sprite::default()));
    }
    let mut insert = |image: &GlyphImage| -> Result<Sprite> {
        let region = atlas.insert(&image.bitmap)?;
        Ok(Sprite { x: image.left, y: image.top + metrics.baseline_px, region, is_tinted: !image.has_color })
    };
    let edge = match EdgeKind::of(metrics.outline) {
        Some(kind) => insert(&fill.edge(metrics.edge_px as usize, kind))?,
        None => Sprite::default(),
    };
    Ok(GlyphSprites::new(insert(fill)?, edge))
}
