//! The records of a text, ready to be copied to any place and given any colour.

use super::blocks::{Block, BlockRecords};
use super::layout::TextLayout;
use super::typesetter::Typesetter;
use crate::atlas::Atlas;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Record;
use crate::geometry::Area;

#[derive(Clone, Copy, Default)]
pub(crate) struct GlyphRecords {
    pub fill: Record,
    /// This is blank if the style has no edge.
    pub edge: Record,
}

impl GlyphRecords {
    #[inline(always)]
    pub(super) fn moved(self, x: i32, y: i32) -> Self {
        Self { fill: self.fill.moved(x, y), edge: self.edge.moved(x, y) }
    }
}

/// Glyphs of one colour. They start where those before them end.
#[derive(Clone, Copy)]
pub(crate) struct ColorSpan {
    pub end: usize,
    /// What an escape code set. `None` is the call's own colour.
    pub color: Option<Color>,
}

/// Records relative to the point that the text is drawn at.
#[derive(Default)]
pub(crate) struct TextRecords {
    pub glyphs: Vec<GlyphRecords>,
    pub colors: Vec<ColorSpan>,
    /// The bounds of a block's ink, or of the lines that a table placed.
    pub bounds: Area,
}

impl Typesetter {
    /// Rasterises all of a block's glyphs, and keeps their records in it.
    #[inline(never)]
    pub fn make_records(&mut self, atlas: &mut Atlas, block: &Block) -> Result<()> {
        let records = self.records_of(atlas, &block.layout)?;
        block.records.get_or_init(|| records);
        Ok(())
    }

    fn records_of(&mut self, atlas: &mut Atlas, layout: &TextLayout) -> Result<BlockRecords> {
        let mut glyphs = Vec::with_capacity(layout.glyphs.len());
        let mut colors = Vec::new();
        let mut color = None;
        let mut bounds = Area::INSIDE_OUT;
        for placed in &layout.glyphs {
            let sprites = self.sprites(atlas, placed)?;
            if sprites.ink.is_empty() {
                continue;
            }
            if placed.color != color {
                colors.push(ColorSpan { end: glyphs.len(), color });
                color = placed.color;
            }
            let Some(records) = sprites.records else { return Ok(BlockRecords::TooLarge) };
            glyphs.push(records.moved(placed.x, placed.y));
            bounds = bounds.stretched(sprites.ink.moved(placed.x, placed.y));
        }
        colors.push(ColorSpan { end: glyphs.len(), color });
        if glyphs.is_empty() {
            bounds = Area::default();
        }
        Ok(BlockRecords::Ready(TextRecords { glyphs, colors, bounds }))
    }
}
