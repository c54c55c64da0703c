//! Packs pictures into one square texture, on the CPU.
//!
//! The atlas only ever gains entries, so a frame in flight never sees one move. When it holds too much that is
//! probably stale, its owner starts a new one between frames.

use std::sync::{Arc, Mutex};

use etagere::{BucketedAtlasAllocator, size2};

use crate::bitmap::Bitmap;
use crate::error::{Result, fail};
use crate::sync::lock;

const FIRST_SIDE: u32 = 256;
/// An atlas that holds fewer pixels than this is never worth replacing.
const ROOMY_PIXELS: usize = 2 << 20;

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
    count: usize,
    patches: Arc<Mutex<Vec<Arc<Patch>>>>,
}

impl Contents {
    /// Whether every entry of `earlier` is here too, in the same place.
    pub fn continues(&self, earlier: &Self) -> bool {
        Arc::ptr_eq(&self.patches, &earlier.patches) && self.side == earlier.side && self.count >= earlier.count
    }

    /// The entries that a texture lacks if it holds `earlier`.
    pub fn patches_since(&self, earlier: &Self) -> Vec<Arc<Patch>> {
        let first = if self.continues(earlier) { earlier.count } else { 0 };
        if first == self.count { Vec::new() } else { lock(&self.patches)[first..self.count].to_vec() }
    }

    /// Becomes `other`, without touching the shared count when only entries were added.
    pub fn set(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.patches, &other.patches) {
            self.patches = other.patches.clone();
        }
        (self.side, self.white, self.count) = (other.side, other.white, other.count);
    }
}

pub(crate) struct Atlas {
    allocator: BucketedAtlasAllocator,
    contents: Contents,
    max_side: u32,
    used_pixels: usize,
    /// What the first frame put in: all of that was in use at once.
    first_frame_pixels: Option<usize>,
    overflowed: bool,
}

impl Atlas {
    pub fn new(max_side: u32) -> Self {
        let side = FIRST_SIDE.min(max_side);
        let mut atlas = Self {
            allocator: BucketedAtlasAllocator::new(size2(side as i32, side as i32)),
            contents: Contents { side, ..Contents::default() },
            max_side,
            used_pixels: 0,
            first_frame_pixels: None,
            overflowed: false,
        };
        atlas.contents.white = atlas.insert(&Bitmap::from_fn(4, 4, |_, _| [255; 4])).unwrap_or_default();
        atlas
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn insert(&mut self, bitmap: &Bitmap) -> Result<Region> {
        let (width, height) = (bitmap.width + 2, bitmap.height + 2);
        let corner = loop {
            if let Some(allocation) = self.allocator.allocate(size2(width as i32, height as i32)) {
                break allocation.rectangle.min;
            }
            if self.contents.side * 2 > self.max_side {
                self.overflowed = true;
                let side = self.contents.side;
                fail!(
                    "this frame's glyphs and images exceed the atlas limit of {side} px a side; draw fewer or smaller ones"
                );
            }
            self.contents.side *= 2;
            self.allocator.grow(size2(self.contents.side as i32, self.contents.side as i32));
        };
        let mut pixels = vec![[0; 4]; width * height];
        for (row, source) in pixels.chunks_mut(width).skip(1).zip(bitmap.pixels.chunks(bitmap.width.max(1))) {
            for (pixel, &[red, green, blue, alpha]) in row[1..].iter_mut().zip(source) {
                *pixel = [blue, green, red, alpha];
            }
        }
        let region = Region { u: corner.x as u16, v: corner.y as u16, width: width as u16, height: height as u16 };
        lock(&self.contents.patches).push(Arc::new(Patch { region, pixels }));
        self.contents.count += 1;
        self.used_pixels += width * height;
        Ok(Region { u: region.u + 1, v: region.v + 1, width: region.width - 2, height: region.height - 2 })
    }

    /// Call between frames. Says whether to start a new atlas: this one has doubled since its first frame, or is full.
    pub fn is_spent(&mut self) -> bool {
        let needed = *self.first_frame_pixels.get_or_insert(self.used_pixels);
        let half_full = (self.max_side as usize).pow(2) / 2;
        let allowed = (2 * needed).max(ROOMY_PIXELS).min(half_full.max(needed));
        self.used_pixels > allowed || self.overflowed
    }
}
