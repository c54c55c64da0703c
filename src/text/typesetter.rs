//! The fonts, and every cache between a string and its records.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::blocks::{Block, BlockCache, BlockKey, RecentTexts};
use super::fonts::Fonts;
use super::layout::{self, PlacedGlyph};
use super::metrics::Metrics;
use super::runs::{RunCache, RunShaper};
use super::slots::Plainness;
use super::sprites::{GlyphKey, GlyphSprites, SpriteCache};
use super::strike::{Readiness, Strike, StrikeTable};
use super::style::{StrikeKey, Style};
use crate::atlas::Atlas;
use crate::error::{Result, fail};
use crate::geometry::snap;
use crate::limits;

const MAX_STRIKES: usize = 512;

pub(crate) struct Typesetter {
    pub fonts: Fonts,
    scale: f64,
    strikes: Vec<Strike>,
    strike_indices: FxHashMap<StrikeKey, usize>,
    /// The strike that [`select`](Self::select) chose. Before it has, the key is one that no style has.
    selected_key: StrikeKey,
    selected_index: usize,
    sprites: SpriteCache,
    pub(super) runs: RunCache,
    blocks: BlockCache,
    pub recent_texts: RecentTexts,
    /// How many texts have been laid out in full.
    #[cfg(test)]
    pub layouts: usize,
}

impl Typesetter {
    pub fn new() -> Self {
        Self {
            fonts: Fonts::new(),
            scale: 1.0,
            strikes: Vec::new(),
            strike_indices: FxHashMap::default(),
            selected_key: StrikeKey::default(),
            selected_index: 0,
            sprites: SpriteCache::default(),
            runs: RunCache::default(),
            blocks: BlockCache::new(),
            recent_texts: RecentTexts::new(),
            #[cfg(test)]
            layouts: 0,
        }
    }

    /// Forgets everything that depends on the atlas or the scale.
    pub fn reset(&mut self, scale: f64) {
        self.scale = scale;
        self.sprites = SpriteCache::default();
        self.forget_strikes();
    }

    /// Blocks go too, since they are kept by the index of their strike.
    fn forget_strikes(&mut self) {
        self.strikes.clear();
        self.strike_indices.clear();
        self.selected_key = StrikeKey::default();
        self.blocks = BlockCache::new();
    }

    /// Unloads every face, and forgets the caches that name one.
    fn forget_faces(&mut self) {
        self.fonts.forget_faces();
        self.runs = RunCache::default();
        self.reset(self.scale);
    }

    /// Frees the fonts that nothing holds a lease on, and the caches that name them.
    pub fn free_unused_fonts(&mut self, atlas: &mut Atlas) {
        let freed = self.fonts.free_unused();
        if !freed.is_empty() {
            self.forget_strikes();
            self.runs = RunCache::default();
            self.sprites.forget_fonts(&freed, atlas);
        }
    }

    /// Makes this the style that the other methods use.
    #[inline(always)]
    pub fn select(&mut self, style: &Style) -> Result<()> {
        let key = StrikeKey::of(style);
        if key == self.selected_key { Ok(()) } else { self.select_other(key, style) }
    }

    #[inline(never)]
    fn select_other(&mut self, key: StrikeKey, style: &Style) -> Result<()> {
        self.selected_index = match self.strike_indices.get(&key) {
            Some(&index) => index,
            None => self.add_strike(key, style)?,
        };
        self.selected_key = key;
        Ok(())
    }

    /// Returns its index.
    #[cold]
    #[inline(never)]
    fn add_strike(&mut self, key: StrikeKey, style: &Style) -> Result<usize> {
        if self.fonts.faces.is_over_budget() {
            self.forget_faces();
        }
        if self.strikes.len() == MAX_STRIKES {
            self.forget_strikes();
        }
        let index = self.strikes.len();
        self.strikes.push(Strike::new(&mut self.fonts, style, self.scale)?);
        self.strike_indices.insert(key, index);
        Ok(index)
    }

    #[inline]
    pub fn metrics(&self) -> &Metrics {
        &self.strikes[self.selected_index].metrics
    }

    /// How far the ink of any entry of the table reaches beyond its advance and its line.
    #[inline]
    pub fn overhang_px(&self) -> i32 {
        self.strikes[self.selected_index].overhang_px
    }

    #[inline(always)]
    pub fn table(&self) -> StrikeTable<'_> {
        let strike = &self.strikes[self.selected_index];
        let slots = match &strike.sheet {
            Some(sheet) => sheet.slots(),
            None => &self.fonts.faces.get(strike.metrics.face).slots,
        };
        StrikeTable { strike, slots }
    }

    /// Fills the table for the characters of `text`: their advances, and their records too if there is an atlas.
    pub fn fill_table(&mut self, text: &[u8], mut atlas: Option<&mut Atlas>) -> Result<Plainness> {
        let table = self.table();
        // With kerning as well, negative spacing could take the pen left.
        let may_go_left = table.strike.metrics.spacing < 0 && table.slots.kerning().is_some();
        if may_go_left || memchr::memchr3(b'\n', b'\t', 0x1B, text).is_some() {
            return Ok(Plainness::NotPlain);
        }
        let Ok(text) = str::from_utf8(text) else { return Ok(Plainness::NotPlain) };
        let strike = &mut self.strikes[self.selected_index];
        let metrics = strike.metrics;
        if strike.sheet.is_none() {
            // Placing the text once teaches the face the kerning of its pairs.
            let face = self.fonts.faces.get_mut(metrics.face);
            if face.slots.place(&mut face.shaper, text, |_| {})? == Plainness::NotPlain {
                return Ok(Plainness::NotPlain);
            }
        }
        for c in text.chars() {
            let face = self.fonts.faces.get_mut(metrics.face);
            let plain = match &strike.sheet {
                Some(sheet) => sheet.plain_glyph(c),
                None => face.slots.plain_glyph(&mut face.shaper, c)?,
            };
            let Some(plain) = plain else { return Ok(Plainness::NotPlain) };
            if strike.set_advance(plain) == Plainness::NotPlain {
                return Ok(Plainness::NotPlain);
            }
            if let Some(atlas) = atlas.as_deref_mut()
                && strike.readiness(plain.slot) < Readiness::Records
            {
                let key = GlyphKey { face: metrics.face, glyph: plain.glyph };
                let sprites = self.sprites.get(&mut self.fonts, atlas, &metrics, key)?;
                if strike.set_records(plain.slot, &sprites) == Plainness::NotPlain {
                    return Ok(Plainness::NotPlain);
                }
            }
        }
        Ok(Plainness::Plain)
    }

    /// The widest that a line of this style may be, if it wraps.
    #[inline]
    pub fn wrap_px(&self, style: &Style) -> Result<Option<i32>> {
        let Some(wrap) = style.wrap else { return Ok(None) };
        if wrap.is_nan() {
            fail!(InvalidInput, "wrap is NaN; give the width at which lines break, or leave it out");
        }
        // A measured width is a whole number of device pixels, but may fall just short of that as an `f32`.
        let wrap = f64::from(wrap) * (1.0 + f64::from(f32::EPSILON));
        Ok(Some(snap((wrap * self.scale).floor())))
    }

    #[inline]
    fn block_key(&self, style: &Style) -> Result<BlockKey> {
        Ok(BlockKey { strike_index: self.selected_index, align: style.align, wrap_px: self.wrap_px(style)? })
    }

    #[inline]
    pub fn cached_block(&self, text: &[u8], style: &Style) -> Result<Option<Rc<Block>>> {
        Ok(self.blocks.get(self.block_key(style)?, text))
    }

    pub fn new_block(&mut self, text: &[u8], style: &Style) -> Result<Rc<Block>> {
        let limit = limits::TEXT_BYTES;
        if text.len() > limit {
            fail!(LimitExceeded, "the text has {} bytes, and the limit is {limit}; draw a part of it", text.len());
        }
        #[cfg(test)]
        {
            self.layouts += 1;
        }
        let key = self.block_key(style)?;
        let shaper = RunShaper { metrics: *self.metrics(), fonts: &mut self.fonts, cache: &mut self.runs };
        let block = Rc::new(Block::new(layout::lay_out(shaper, text, key.align, key.wrap_px)?));
        // Text that changes in every frame would only churn the cache, so a text is kept once it has come again.
        if self.recent_texts.contains(text) {
            self.blocks.insert(key, text, block.clone());
        } else {
            self.recent_texts.add(text);
        }
        Ok(block)
    }

    /// Whether no glyph of the block stands for a character that every font lacks.
    pub fn has_all_glyphs(&self, block: &Block) -> bool {
        let is_sheet = self.table().strike.sheet.is_some();
        let missing = if is_sheet { super::sheet::MISSING_GLYPH } else { super::face::MISSING_GLYPH };
        block.layout.glyphs.iter().all(|placed| placed.glyph != missing)
    }

    #[inline(always)]
    pub fn sprites(&mut self, atlas: &mut Atlas, placed: &PlacedGlyph) -> Result<&GlyphSprites> {
        let Strike { metrics, recent_glyphs, .. } = &mut self.strikes[self.selected_index];
        let key = GlyphKey { face: placed.face, glyph: placed.glyph };
        let recent = &mut recent_glyphs[placed.glyph as usize % 256];
        if recent.key != Some(key) {
            recent.sprites = self.sprites.get(&mut self.fonts, atlas, metrics, key)?;
            recent.key = Some(key);
        }
        Ok(&recent.sprites)
    }
}
