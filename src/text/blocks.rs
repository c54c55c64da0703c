//! Texts that have been laid out in full, and the cache of those that repeat.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layout::{Highlight, PlacedGlyph, TextLayout};
use super::records::{GlyphRecords, TextRecords};
use super::style::Align;

const CACHE_BYTES: usize = 16 << 20;

pub(crate) struct Block {
    pub layout: TextLayout,
    /// These are made when the block is first wholly in sight.
    pub records: OnceCell<BlockRecords>,
}

pub(crate) enum BlockRecords {
    Ready(TextRecords),
    /// A glyph is too large for one record.
    TooLarge,
}

impl Block {
    pub(super) fn new(layout: TextLayout) -> Self {
        Self { layout, records: OnceCell::new() }
    }

    /// Its records, if they have been made and could be.
    #[inline]
    pub fn ready_records(&self) -> Option<&TextRecords> {
        match self.records.get() {
            Some(BlockRecords::Ready(records)) => Some(records),
            Some(BlockRecords::TooLarge) | None => None,
        }
    }

    /// About what it takes in the cache, once it has its records.
    fn bytes(&self) -> usize {
        const OVERHEAD: usize = 256;
        let TextLayout { glyphs, highlights, .. } = &self.layout;
        OVERHEAD
            + glyphs.capacity() * size_of::<PlacedGlyph>()
            + glyphs.len() * size_of::<GlyphRecords>()
            + highlights.capacity() * size_of::<Highlight>()
    }
}

/// All that a layout depends on, besides its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BlockKey {
    pub strike_index: usize,
    pub align: Align,
    pub wrap_px: Option<i32>,
}

type BlocksByText = FxHashMap<Box<[u8]>, Rc<Block>>;

pub(super) struct BlockCache {
    blocks: FxHashMap<BlockKey, BlocksByText>,
    bytes: usize,
    /// Evicted blocks are freed a few at a time, since freeing them all would hold a frame up.
    evicted: Box<dyn Iterator<Item = Rc<Block>>>,
}

impl BlockCache {
    pub fn new() -> Self {
        Self { blocks: FxHashMap::default(), bytes: 0, evicted: Box::new(std::iter::empty()) }
    }

    #[inline]
    pub fn get(&self, key: BlockKey, text: &[u8]) -> Option<Rc<Block>> {
        self.blocks.get(&key)?.get(text).cloned()
    }

    pub fn insert(&mut self, key: BlockKey, text: &[u8], block: Rc<Block>) {
        if self.bytes > CACHE_BYTES {
            let all = std::mem::take(&mut self.blocks);
            self.evicted = Box::new(all.into_values().flat_map(BlocksByText::into_values));
            self.bytes = 0;
        }
        // Two old blocks go for each new one, so that they are gone before the cache is full again.
        self.evicted.nth(1);
        self.bytes += text.len() + block.bytes();
        self.blocks.entry(key).or_default().insert(text.into(), block);
    }
}

const BUCKETS: usize = 1 << 14;

/// The texts that were seen lately, by parts of their hashes. A wrong answer costs only time.
pub(crate) struct RecentTexts {
    /// Each bucket has its newest tag first.
    buckets: Box<[[u16; 4]; BUCKETS]>,
}

struct TextHash {
    bucket: usize,
    tag: u16,
}

impl TextHash {
    fn of(text: &[u8]) -> Self {
        let hash = FxBuildHasher.hash_one(text);
        Self { bucket: hash as usize % BUCKETS, tag: (hash >> 32) as u16 }
    }
}

impl RecentTexts {
    pub(super) fn new() -> Self {
        Self { buckets: bytemuck::zeroed_box() }
    }

    pub fn contains(&self, text: &[u8]) -> bool {
        let TextHash { bucket, tag } = TextHash::of(text);
        self.buckets[bucket].contains(&tag)
    }

    pub fn add(&mut self, text: &[u8]) {
        let TextHash { bucket, tag } = TextHash::of(text);
        let [first, second, third, _oldest] = self.buckets[bucket];
        self.buckets[bucket] = [tag, first, second, third];
    }
}
