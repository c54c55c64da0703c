//! Glyphs in the atlas: each is rasterised once, when it is first seen on screen.

use rustc_hash::FxHashMap;

use super::fonts::{FaceId, Fonts};
use super::glyph::{self, Glyph};
use super::strike::{Metrics, whole_px};
use super::style::{Font, Outline};
use crate::atlas::{Atlas, Region};
use crate::error::Result;
use crate::frame::{MAX_QUAD_PX, Record};
use crate::geometry::Area;

/// Box-drawing and block characters, which must meet their neighbours.
const BOX_DRAWING: std::ops::RangeInclusive<char> = '\u{2500}'..='\u{259F}';

/// A picture in the atlas, with its offset from the pen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sprite {
    pub x: i32,
    pub y: i32,
    pub region: Region,
    pub tinted: bool,
}

impl Sprite {
    pub fn area(&self) -> Area {
        Area::sized(self.x, self.y, self.region.width.into(), self.region.height.into())
    }

    /// The sprite as one record, if it is small enough for one.
    #[inline]
    pub fn record(&self) -> Option<Record> {
        let is_small = i32::from(self.region.width.max(self.region.height)) <= MAX_QUAD_PX;
        is_small.then(|| Record::picture(self.x, self.y, self.region, self.tinted))
    }
}

/// A glyph and its edge, relative to the pen at the top of the line. Either may be empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pair {
    pub fill: Sprite,
    pub edge: Sprite,
    /// The two as one record each, unless one is too large for that.
    pub records: Option<(Record, Record)>,
    /// What both cover.
    pub ink: Area,
}

impl Pair {
    fn new(fill: Sprite, edge: Sprite) -> Self {
        Self { fill, edge, records: fill.record().zip(edge.record()), ink: fill.area().union(edge.area()) }
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    font: Font,
    face: FaceId,
    glyph: u32,
    size: u32,
    line_px: i32,
    edge: u8,
}

#[derive(Default)]
pub(crate) struct Sprites {
    known: FxHashMap<Key, Pair>,
    box_glyphs: Option<Vec<u32>>,
}

impl Sprites {
    pub fn get(
        &mut self,
        fonts: &mut Fonts,
        atlas: &mut Atlas,
        metrics: &Metrics,
        face: FaceId,
        glyph: u32,
    ) -> Result<Pair> {
        let edge = match metrics.outline {
            Outline::None => 0,
            Outline::Dark => 1,
            Outline::Color(_) => 2,
        };
        let key = Key {
            font: metrics.font,
            face,
            glyph,
            size: (metrics.size_px as f32).to_bits(),
            line_px: metrics.line_px,
            edge,
        };
        if let Some(&pair) = self.known.get(&key) {
            return Ok(pair);
        }
        let pair = fonts.exempt_timer.clone().run(|| -> Result<Pair> {
            let fill = self.draw(fonts, metrics, face, glyph)?.trimmed();
            let mut insert = |glyph: &Glyph| -> Result<Sprite> {
                let region = atlas.insert(&glyph.bitmap)?;
                Ok(Sprite { x: glyph.left, y: glyph.top + metrics.baseline_px, region, tinted: !glyph.colored })
            };
            if fill.area().is_empty() {
                return Ok(Pair::new(Sprite::default(), Sprite::default()));
            }
            let edge = match metrics.outline {
                Outline::None => Sprite::default(),
                outline => insert(&fill.edge(metrics.edge_px as usize, outline == Outline::Dark))?,
            };
            Ok(Pair::new(insert(&fill)?, edge))
        })?;
        // Blank glyphs take no room in the atlas, so its eviction alone would not bound this table.
        if self.known.len() > 1 << 18 {
            self.known.clear();
        }
        self.known.insert(key, pair);
        Ok(pair)
    }

    fn draw(&mut self, fonts: &mut Fonts, metrics: &Metrics, id: FaceId, glyph: u32) -> Result<Glyph> {
        let size_px = metrics.size_px;
        if let Some(grid) = fonts.grid(metrics.font) {
            return Ok(grid.draw(glyph, size_px));
        }
        let face = fonts.face(id);
        let column_px = whole_px(metrics.column);
        if column_px > 0 && id == metrics.face {
            let boxes = self.box_glyphs.get_or_insert_with(|| BOX_DRAWING.filter_map(|c| face.glyph(c)).collect());
            if boxes.contains(&glyph) {
                // Stretched to the rounded cell and cut at its sides, so that neighbours meet without overlapping.
                let em_px = [f64::from(column_px) / 0.6, f64::from(metrics.line_px) / (face.ascent + face.descent)];
                let below = em_px[1] * face.ascent - f64::from(metrics.baseline_px);
                let cell = Area::sized(0, -metrics.baseline_px, column_px, metrics.line_px);
                return Ok(glyph::draw(face, glyph, em_px, below)?.cropped(cell));
            }
        }
        let drawn = glyph::draw(face, glyph, [size_px; 2], 0.0)?;
        Ok(if glyph == 0 && drawn.area().is_empty() { Glyph::missing(size_px) } else { drawn })
    }
}
