//! Packs pictures into one square texture, on the CPU.
//!
//! The atlas only ever gains entries, so a frame in flight never sees one move. When it holds too much that is
//! probably stale, its owner starts a new one between frames.
//!
//! ```text
//! patches    [white] [A] [B] [C] [D]      one list, which the atlas and all its frames share
//! a texture  ───────────────┘             has uploaded so many
//! a frame    ───────────────────────┘     needs so many: the renderer uploads C and D
//! ```

use std::sync::{Arc, Mutex};

use etagere::{BucketedAtlasAllocator, size2};

use crate::bitmap::Bitmap;
use crate::error::{Result, fail};
use crate::sync::lock;

const FIRST_SIDE: u32 = 256;
/// An atlas that holds fewer pixels than this is not replaced on suspicion.
const ROOMY_PIXELS: usize = 2 << 20;
/// Nor is one replaced for fewer pixels than this that are known to be stale.
const TOLERATED_STALE_PIXELS: usize = 1 << 16;

/// A picture's place in the atlas.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Region {
    pub u: u16,
    pub v: u16,
    pub width: u16,
    pub height: u16,
}

/// One entry with its clear border, as BGRA.
pub(crate) struct Patch {
    pub region: Region,
    pub pixels: Vec<[u8; 4]>,
}

/// The atlas as one frame saw it. Any renderer can bring its texture up to date from this.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub side: u32,
    /// White pixels, which rectangles are filled from.
    pub white: Region,
    patch_count: usize,
    patches: Arc<Mutex<Vec<Arc<Patch>>>>,
}

impl Contents {
    /// Whether every entry of `earlier` is here too, in the same place.
    pub fn continues(&self, earlier: &Self) -> bool {
        Arc::ptr_eq(&self.patches, &earlier.patches)
            && self.side == earlier.side
            && self.patch_count >= earlier.patch_count
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.continues(other) && self.patch_count == other.patch_count
    }

    /// The entries that a texture lacks if it holds `earlier`.
    pub fn patches_since(&self, earlier: &Self) -> Vec<Arc<Patch>> {
        let first = if self.continues(earlier) { earlier.patch_count } else { 0 };
        lock(&self.patches)[first..self.patch_count].to_vec()
    }

    /// As `clone_from`, but with no atomic operation when both are of one atlas.
    pub fn copy_from(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.patches, &other.patches) {
            self.patches = other.patches.clone();
        }
        self.side = other.side;
        self.white = other.white;
        self.patch_count = other.patch_count;
    }
}

pub(crate) struct Atlas {
    allocator: BucketedAtlasAllocator,
    contents: Contents,
    max_side: u32,
    used_pixels: usize,
    /// Those of entries that will never be drawn again.
    stale_pixels: usize,
    /// What the first frame put in. All of that was in use at once, so a new atlas would need as much.
    first_frame_pixels: Option<usize>,
    has_overflowed: bool,
}

impl Atlas {
    pub fn new(max_side: u32) -> Self {
        let side = FIRST_SIDE.min(max_side);
        let mut atlas = Self {
            allocator: BucketedAtlasAllocator::new(size2(side as i32, side as i32)),
            contents: Contents { side, ..Contents::default() },
            max_side,
            used_pixels: 0,
            stale_pixels: 0,
            first_frame_pixels: None,
            has_overflowed: false,
        };
        atlas.contents.white = atlas.insert(&Bitmap::from_fn(4, 4, |_, _| [255; 4])).unwrap_or_default();
        atlas
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn insert(&mut self, bitmap: &Bitmap) -> Result<Region> {
        let width = bitmap.width + 2;
        let height = bitmap.height + 2;
        let region = self.allocate(width, height)?;
        let mut pixels = vec![[0; 4]; width * height];
        for (row, source) in pixels.chunks_mut(width).skip(1).zip(bitmap.rows()) {
            for (pixel, &[red, green, blue, alpha]) in row[1..].iter_mut().zip(source) {
                *pixel = [blue, green, red, alpha];
            }
        }
        lock(&self.contents.patches).push(Arc::new(Patch { region, pixels }));
        self.contents.patch_count += 1;
        self.used_pixels += width * height;
        Ok(Region { u: region.u + 1, v: region.v + 1, width: region.width - 2, height: region.height - 2 })
    }

    /// Finds room, and doubles the side as often as that takes.
    fn allocate(&mut self, width: usize, height: usize) -> Result<Region> {
        loop {
            if let Some(allocation) = self.allocator.allocate(size2(width as i32, height as i32)) {
                let corner = allocation.rectangle.min;
                return Ok(Region {
                    u: corner.x as u16,
                    v: corner.y as u16,
                    width: width as u16,
                    height: height as u16,
                });
            }
            let side = self.contents.side;
            if 2 * side > self.max_side {
                self.has_overflowed = true;
                fail!(
                    LimitExceeded,
                    "this frame's glyphs and images exceed the atlas limit of {side} px a side; draw fewer or smaller ones"
                );
            }
            self.contents.side = 2 * side;
            self.allocator.grow(size2(2 * side as i32, 2 * side as i32));
        }
    }

    /// Notes that an entry will never be drawn again.
    pub fn abandon(&mut self, region: Region) {
        self.stale_pixels += usize::from(region.width) * usize::from(region.height);
    }

    pub fn end_frame(&mut self) {
        self.first_frame_pixels.get_or_insert(self.used_pixels);
    }

    /// Whether to start a new atlas: this one is full, is half stale, or has doubled since its first frame.
    pub fn is_spent(&self) -> bool {
        let Some(needed) = self.first_frame_pixels else { return false };
        let half_full = (self.max_side as usize).pow(2) / 2;
        let allowed = (2 * needed).max(ROOMY_PIXELS).min(half_full.max(needed));
        let is_half_stale = self.stale_pixels > TOLERATED_STALE_PIXELS.max(self.used_pixels / 2);
        self.has_overflowed || is_half_stale || self.used_pixels > allowed
    }
}
