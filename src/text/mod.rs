//! Strings to placed glyphs.
//!
//! Plain characters are placed straight from a [`Strike`]'s table. Everything else, and several lines or colours that
//! repeat, is laid out into a [`Block`], which is cached. Both take their numbers from the shaper and add them in the
//! same way.

pub(crate) mod ansi;
mod face;
mod fonts;
mod glyph;
mod layout;
mod raster;
mod runs;
mod sheet;
mod slots;
mod sprites;
mod stamp;
mod strike;
mod style;
mod system;
#[cfg(test)]
mod tests;
mod touched;
mod unicode;
mod wrap;

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::fonts::{FontLease, Fonts};
use self::layout::{Layout, Placed};
use self::runs::{RunCache, Setter};
pub use self::sheet::{Kerning, Sheet};
pub(crate) use self::slots::Slots;
pub(crate) use self::sprites::Sprite;
use self::sprites::{Pair, Sprites};
pub(crate) use self::stamp::Stamp;
pub(crate) use self::strike::{Known, Metrics, Strike};
use self::style::StrikeKey;
pub use self::style::{Align, Font, Outline, Style};
use crate::atlas::Atlas;
use crate::error::{Result, fail};
use crate::frame::{Record, Template};
use crate::geometry::snap;
use crate::limits;

/// The longest line that the table places.
pub(crate) const PLAIN_BYTES: usize = 1024;
/// Up to this size, plain characters are rasterised even if they may be out of sight.
pub(crate) const SMALL_PX: f64 = 128.0;
const SIGHTINGS: usize = 1 << 14;
const MAX_STRIKES: usize = 512;
/// Bytes of blocks to keep.
const CACHE_BYTES: usize = 16 << 20;

/// Laid-out text.
pub(crate) struct Block {
    pub layout: Layout,
    /// Made when the block is first wholly on screen; `None` if a glyph is too large for one record.
    pub stamp: OnceCell<Option<Stamp>>,
}

/// Parts of the hashes of texts that were seen lately.
pub(crate) struct Sightings(Box<[[u16; 4]; SIGHTINGS]>);

impl Sightings {
    fn place(text: &[u8]) -> (usize, u16) {
        let hash = FxBuildHasher.hash_one(text);
        (hash as usize % SIGHTINGS, (hash >> 32) as u16)
    }

    pub fn has(&self, text: &[u8]) -> bool {
        let (index, mark) = Self::place(text);
        self.0[index].contains(&mark)
    }

    pub fn add(&mut self, text: &[u8]) {
        let (index, mark) = Self::place(text);
        let [first, second, third, _] = self.0[index];
        self.0[index] = [mark, first, second, third];
    }
}

type Blocks = FxHashMap<Box<[u8]>, Rc<Block>>;

/// The fonts, and every cache between a string and its records.
pub(crate) struct Typesetter {
    pub fonts: Fonts,
    scale: f64,
    strikes: Vec<Strike>,
    strike_ids: FxHashMap<StrikeKey, usize>,
    /// The strike in use.
    current: (StrikeKey, usize),
    sprites: Sprites,
    runs: RunCache,
    blocks: FxHashMap<(usize, Align, Option<i32>), Blocks>,
    block_bytes: usize,
    /// Blocks that are freed a few at a time, since freeing them all would hold a frame up.
    evicted: Box<dyn Iterator<Item = Rc<Block>>>,
    pub sightings: Sightings,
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
            strike_ids: FxHashMap::default(),
            current: Default::default(),
            sprites: Sprites::default(),
            runs: RunCache::default(),
            blocks: FxHashMap::default(),
            block_bytes: 0,
            evicted: Box::new(std::iter::empty()),
            sightings: Sightings(bytemuck::zeroed_box()),
            #[cfg(test)]
            layouts: 0,
        }
    }

    /// Forgets everything that depends on the atlas or the scale.
    pub fn reset(&mut self, scale: f64) {
        (self.scale, self.sprites) = (scale, Sprites::default());
        self.forget_strikes();
    }

    fn forget_strikes(&mut self) {
        self.strikes.clear();
        self.strike_ids.clear();
        self.blocks.clear();
        (self.current, self.block_bytes) = Default::default();
    }

    /// Frees the fonts that nothing holds a [`FontLease`] on, and the caches that name them.
    pub fn free_unused_fonts(&mut self) {
        if self.fonts.free_unused() > 0 {
            self.forget_strikes();
            self.runs = RunCache::default();
        }
    }

    /// Makes this the style that the other methods use.
    #[inline(always)]
    pub fn select(&mut self, style: &Style) -> Result<()> {
        let key = StrikeKey::of(style);
        if key == self.current.0 { Ok(()) } else { self.switch(key, style) }
    }

    #[inline(never)]
    fn switch(&mut self, key: StrikeKey, style: &Style) -> Result<()> {
        if let Some(&id) = self.strike_ids.get(&key) {
            self.current = (key, id);
            return Ok(());
        }
        if self.strikes.len() == MAX_STRIKES {
            self.forget_strikes();
        }
        self.strikes.push(Strike::new(&mut self.fonts, style, self.scale)?);
        self.current = (key, self.strikes.len() - 1);
        self.strike_ids.insert(key, self.current.1);
        Ok(())
    }

    #[inline]
    pub fn metrics(&self) -> &Metrics {
        &self.strikes[self.current.1].metrics
    }

    #[inline(always)]
    pub fn table(&mut self) -> (&Strike, &Slots) {
        let strike = &self.strikes[self.current.1];
        match &strike.grid {
            Some(grid) => (strike, grid.slots()),
            None => (strike, &self.fonts.face(strike.metrics.face).slots),
        }
    }

    /// Fills the table for `text`: its advances, and its records too if there is an atlas. Says whether it is plain.
    pub fn learn(&mut self, text: &[u8], mut atlas: Option<&mut Atlas>) -> Result<bool> {
        let (strike, slots) = self.table();
        // With kerning as well, negative spacing could take the pen left.
        let may_go_left = strike.metrics.spacing < 0 && slots.kerning().is_some();
        if may_go_left || memchr::memchr3(b'\n', b'\t', 0x1B, text).is_some() {
            return Ok(false);
        }
        let Ok(text) = str::from_utf8(text) else { return Ok(false) };
        let strike = &mut self.strikes[self.current.1];
        let (metrics, face) = (strike.metrics, self.fonts.face(strike.metrics.face));
        if strike.grid.is_none() && !face.slots.place(&mut face.shaper, text, |_| {})? {
            return Ok(false);
        }
        for c in text.chars() {
            let face = self.fonts.face(metrics.face);
            let plain = match &strike.grid {
                Some(grid) => grid.plain(c),
                None => face.slots.learn(&mut face.shaper, c)?,
            };
            let Some((slot, plain)) = plain else { return Ok(false) };
            let cell = &mut strike.cells[usize::from(slot)];
            cell.advance = metrics.advance(metrics.face, metrics.unit)(plain.advance) + metrics.spacing;
            if plain.advance == 0 || cell.advance <= 0 {
                return Ok(false);
            }
            if cell.known == Known::Nothing {
                cell.known = Known::Advance;
            }
            if let Some(atlas) = atlas.as_deref_mut().filter(|_| cell.known < Known::Records) {
                let Pair { records, ink, .. } =
                    self.sprites.get(&mut self.fonts, atlas, &metrics, metrics.face, plain.glyph)?;
                let advance_px = strike::whole_px(cell.advance - metrics.spacing.max(0));
                // Zones can tuck a whole cell under its neighbour, or start it left of the line.
                let tucked_px =
                    strike.grid.as_ref().map_or(0, |grid| strike::whole_px(grid.cell_width as i64 * metrics.unit));
                let overhang_px = tucked_px
                    + (-ink.left)
                        .max(-ink.top)
                        .max(ink.right - advance_px + 1)
                        .max(ink.bottom - metrics.line_px)
                        .max(0);
                let Some(records) = records.filter(|_| overhang_px < 1024) else { return Ok(false) };
                (cell.fill, cell.edge) = (Template::new(records.0), Template::new(records.1));
                (cell.inked, cell.known) = (u8::from(!ink.is_empty()), Known::Records);
                strike.overhang_px = strike.overhang_px.max(overhang_px);
            }
        }
        Ok(true)
    }

    fn block_key(&self, style: &Style) -> (usize, Align, Option<i32>) {
        (self.current.1, style.align, self.wrap_px(style))
    }

    pub fn wrap_px(&self, style: &Style) -> Option<i32> {
        style.wrap.map(|wrap| snap((f64::from(wrap) * self.scale).floor()))
    }

    pub fn cached_block(&self, text: &[u8], style: &Style) -> Option<Rc<Block>> {
        self.blocks.get(&self.block_key(style))?.get(text).cloned()
    }

    pub fn new_block(&mut self, text: &[u8], style: &Style) -> Result<Rc<Block>> {
        if text.len() > limits::TEXT_BYTES {
            fail!("the text has {} bytes, and the limit is {}; draw a part of it", text.len(), limits::TEXT_BYTES);
        }
        let key @ (_, align, wrap_px) = self.block_key(style);
        let metrics = *self.metrics();
        #[cfg(test)]
        {
            self.layouts += 1;
        }
        let layout = Setter { fonts: &mut self.fonts, cache: &mut self.runs, metrics }.lay_out(text, align, wrap_px)?;
        // Text that changes in every frame would only churn the cache, so it is kept from its second sighting.
        if !self.sightings.has(text) {
            self.sightings.add(text);
            return Ok(Rc::new(Block { layout, stamp: OnceCell::new() }));
        }
        if self.block_bytes > CACHE_BYTES {
            self.evicted = Box::new(std::mem::take(&mut self.blocks).into_values().flat_map(Blocks::into_values));
            self.block_bytes = 0;
        }
        self.evicted.nth(1);
        self.block_bytes += 256 + text.len() + layout.glyphs.len() * (size_of::<Placed>() + 2 * size_of::<Record>());
        let block = Rc::new(Block { layout, stamp: OnceCell::new() });
        self.blocks.entry(key).or_default().insert(text.into(), block.clone());
        Ok(block)
    }

    #[inline(always)]
    pub fn sprites(&mut self, atlas: &mut Atlas, glyph: &Placed) -> Result<&Pair> {
        let Strike { metrics, recent, .. } = &mut self.strikes[self.current.1];
        let (key, (known, pair)) = (Some((glyph.face, glyph.glyph)), &mut recent[glyph.glyph as usize % 256]);
        if *known != key {
            *pair = self.sprites.get(&mut self.fonts, atlas, metrics, glyph.face, glyph.glyph)?;
            *known = key;
        }
        Ok(pair)
    }
}
