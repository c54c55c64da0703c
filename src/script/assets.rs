//! The images, sheets and fonts of one version of a script. They count towards its memory.
//!
//! Each stays loaded after its last use, since it will most likely be drawn again. Once they hold much memory, loading
//! another first frees those that were not drawn lately, and that no style or sheet of the script refers to.

use std::cell::{Cell, RefCell};
use std::ffi::{OsStr, OsString};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::memory::{MemoryBudget, Reservation};
use crate::bitmap::Image;
use crate::error::Result;
use crate::text::{Font, FontLease};

/// What a small asset counts for, so that their number is bounded too.
const LEAST_IMAGE_BYTES: usize = 16 << 10;
const LEAST_FONT_BYTES: usize = 64 << 10;
/// Assets that hold less than this, and less than half of the script's limit, are never worth freeing.
const ROOMY_BYTES: usize = 128 << 20;
/// A longer name of a font is looked up each time.
const CACHED_NAME_BYTES: usize = 256;

/// A font or a sheet. Styles and sheets in Lua hold this, so that it is not freed under them.
pub(super) struct LoadedFont {
    _lease: FontLease,
    _reservation: Reservation,
}

struct CachedFont {
    loaded: Rc<LoadedFont>,
    last_used_frame: u64,
}

struct CachedImage {
    /// A failure is kept too, so that a damaged file is not decoded again in each frame.
    image: Result<Image>,
    last_used_frame: u64,
    _reservation: Reservation,
}

pub(super) struct Assets {
    memory: Rc<MemoryBudget>,
    frame: Cell<u64>,
    /// By the path that the script gave.
    images: RefCell<FxHashMap<OsString, CachedImage>>,
    fonts: RefCell<FxHashMap<Font, CachedFont>>,
    font_names: RefCell<FxHashMap<Box<str>, Font>>,
    /// What was still in use when unused assets were last freed.
    bytes_in_use: Cell<usize>,
}

impl Assets {
    pub fn new(memory: Rc<MemoryBudget>) -> Self {
        Self {
            memory,
            frame: Cell::new(0),
            images: RefCell::default(),
            fonts: RefCell::default(),
            font_names: RefCell::default(),
            bytes_in_use: Cell::new(0),
        }
    }

    pub fn start_frame(&self) {
        self.frame.update(|frame| frame + 1);
    }

    pub fn cached_image(&self, path: &OsStr) -> Option<Result<Image>> {
        let mut images = self.images.borrow_mut();
        let cached = images.get_mut(path)?;
        cached.last_used_frame = self.frame.get();
        Some(cached.image.clone())
    }

    /// `collect_garbage` is called, with nothing here borrowed, if room has to be made.
    pub fn add_image(&self, path: &OsStr, image: Result<Image>, collect_garbage: impl FnOnce()) -> Result<Image> {
        let bytes = image.as_ref().map_or(0, |image| 4 * image.width() as usize * image.height() as usize);
        let reservation = self.reserve(bytes.max(LEAST_IMAGE_BYTES), collect_garbage)?;
        let cached = CachedImage { image: image.clone(), last_used_frame: self.frame.get(), _reservation: reservation };
        self.images.borrow_mut().insert(path.into(), cached);
        image
    }

    /// Forgets the images whose paths these are, and returns how many there were.
    pub fn forget_images(&self, is_stale: impl Fn(&OsStr) -> bool) -> usize {
        self.images.borrow_mut().extract_if(|path, _| is_stale(path)).count()
    }

    pub fn font_named(&self, name: &str) -> Option<Font> {
        let font = *self.font_names.borrow().get(name)?;
        self.fonts.borrow_mut().get_mut(&font)?.last_used_frame = self.frame.get();
        Some(font)
    }

    /// Remembers the name by which the script asked for a font that has been added.
    pub fn name_font(&self, name: &str, font: Font) {
        let mut names = self.font_names.borrow_mut();
        // Many spellings can lead to one font.
        if names.len() >= crate::limits::FONTS {
            names.clear();
        }
        if name.len() <= CACHED_NAME_BYTES {
            names.insert(name.into(), font);
        }
    }

    /// Adds a font, unless it is here. See [`add_image`](Self::add_image) for `collect_garbage`.
    pub fn add_font(&self, lease: FontLease, collect_garbage: impl FnOnce()) -> Result<Font> {
        let font = lease.font();
        let last_used_frame = self.frame.get();
        if let Some(cached) = self.fonts.borrow_mut().get_mut(&font) {
            cached.last_used_frame = last_used_frame;
            return Ok(font);
        }
        let reservation = self.reserve(lease.bytes().max(LEAST_FONT_BYTES), collect_garbage)?;
        let loaded = Rc::new(LoadedFont { _lease: lease, _reservation: reservation });
        self.fonts.borrow_mut().entry(font).or_insert(CachedFont { loaded, last_used_frame });
        Ok(font)
    }

    /// What keeps a font loaded. A built-in one needs nothing.
    pub fn loaded_font(&self, font: Font) -> Option<Rc<LoadedFont>> {
        if font == Font::MONO || font == Font::SANS {
            return None;
        }
        Some(self.fonts.borrow().get(&font)?.loaded.clone())
    }

    fn reserve(&self, bytes: usize, collect_garbage: impl FnOnce()) -> Result<Reservation> {
        let roomy_bytes = ROOMY_BYTES.min(self.memory.limit() / 2).max(2 * self.bytes_in_use.get());
        if self.memory.asset_bytes() + bytes > roomy_bytes || !self.memory.has_room_for(bytes) {
            collect_garbage();
            // What the last frame drew will most likely come later in this one.
            self.free_unused_before(self.frame.get().saturating_sub(1));
            if !self.memory.has_room_for(bytes) {
                self.free_unused_before(self.frame.get());
            }
            self.bytes_in_use.set(self.memory.asset_bytes());
        }
        self.memory.reserve(bytes)
    }

    fn free_unused_before(&self, frame: u64) {
        self.images.borrow_mut().retain(|_, cached| cached.last_used_frame >= frame);
        let is_in_use = |cached: &CachedFont| cached.last_used_frame >= frame || Rc::strong_count(&cached.loaded) > 1;
        self.fonts.borrow_mut().retain(|_, cached| is_in_use(cached));
    }
}
