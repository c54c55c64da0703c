//! Text, shapes, images and clipping, to records.

mod images;
mod lines;
mod primitives;
mod shapes;
mod text;
mod text_records;
mod text_routes;

use std::cmp::Ordering;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use self::images::{AtlasImage, ImageKey};
pub use self::shapes::Corners;
use self::shapes::Mask;
use crate::atlas::{Atlas, Region};
use crate::error::Result;
use crate::frame::Frame;
use crate::geometry::{Area, Rect, View, snap};
use crate::limits;
use crate::text::{Font, FontLease, Fonts, Sheet, TextRecords, Typesetter};

/// What a GL driver can hold. A [`Renderer`](crate::Renderer) knows its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub(crate) atlas_side: u32,
    pub(crate) picture_side: u32,
    pub(crate) records: usize,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { atlas_side: limits::ATLAS_SIDE, picture_side: limits::PICTURE_SIDE, records: limits::RECORDS }
    }
}

/// Draws text, shapes and images into a frame, in call order.
///
/// Coordinates are logical pixels from the top left, with y down. Any number is accepted: what is off screen is culled,
/// and NaN draws nothing.
///
/// ```
/// use luahud::{Color, Hud, Options, Style, View};
///
/// let mut hud = Hud::new(Options::default());
/// let frame = hud.frame_with(View::new(640, 480, 1.0), 0.0, |ui| {
///     ui.canvas().text(8.0, 8.0, "fps 60", Color::WHITE, &Style::DEFAULT)?;
///     Ok(())
/// });
/// assert_eq!(frame.glyphs(), 5);
/// ```
pub struct Canvas {
    pub(crate) frame: Frame,
    pub(crate) typesetter: Typesetter,
    atlas: Atlas,
    capacity: Capacity,
    scale: f64,
    clip: Area,
    outer_clips: Vec<Area>,
    images: FxHashMap<ImageKey, AtlasImage>,
    masks: FxHashMap<Mask, Region>,
    host_fonts: FxHashMap<Font, FontLease>,
    /// These buffers outlive each call, so that it need not allocate.
    format_buffer: Vec<u8>,
    records_buffer: TextRecords,
}

impl Canvas {
    pub(crate) fn new(capacity: Capacity) -> Self {
        Self {
            frame: Frame::default(),
            typesetter: Typesetter::new(),
            atlas: Atlas::new(capacity.atlas_side),
            capacity,
            scale: 1.0,
            clip: Area::default(),
            outer_clips: Vec::new(),
            images: FxHashMap::default(),
            masks: FxHashMap::default(),
            host_fonts: FxHashMap::default(),
            format_buffer: Vec::new(),
            records_buffer: TextRecords::default(),
        }
    }

    /// Starts a frame. A scale that makes no sense is taken as 1.
    pub(crate) fn begin(&mut self, view: View, capacity: Capacity) {
        let scale = if view.scale > 0.01 && view.scale < 100.0 { view.scale } else { 1.0 };
        self.typesetter.free_unused_fonts(&mut self.atlas);
        if self.atlas.is_spent() || scale != self.scale || capacity != self.capacity {
            self.scale = scale;
            self.capacity = capacity;
            self.replace_atlas();
        }
        let side = capacity.picture_side;
        self.frame.reset(View::new(view.width_px.min(side), view.height_px.min(side), scale));
        self.unclip();
    }

    /// Starts an empty atlas, and forgets every place in the old one.
    fn replace_atlas(&mut self) {
        self.atlas = Atlas::new(self.capacity.atlas_side);
        self.typesetter.reset(self.scale);
        self.images.clear();
        self.masks.clear();
    }

    /// Ends the frame. Unless it shows the same as `last`, it takes that one's place, with the next serial.
    pub(crate) fn finish(&mut self, last: &mut Frame) {
        self.atlas.end_frame();
        self.frame.atlas.copy_from(self.atlas.contents());
        self.frame.serial = last.serial + 1;
        if last.serial == 0 || !self.frame.repeats(last) {
            std::mem::swap(&mut self.frame, last);
        }
    }

    /// The picture being drawn.
    pub fn view(&self) -> View {
        self.frame.view
    }

    /// Finds a font: `"mono"`, `"sans"`, an installed family, or the path of a .ttf, .otf or .ttc file.
    ///
    /// A name such as `"Arial"` or `"serif"` gives the family that the system has for it.
    pub fn font(&mut self, name: &str) -> Result<Font> {
        let fonts = &mut self.typesetter.fonts;
        let lease = if Fonts::is_path(name) { fonts.file(Path::new(name)) } else { fonts.family(name) }?;
        Ok(self.keep_for_host(lease))
    }

    /// Makes a font from the contents of a .ttf, .otf or .ttc file. `name` is what messages call it.
    ///
    /// The same contents give the same font again, at the cost of comparing them.
    ///
    /// ```
    /// use luahud::{Color, Hud, Options, Style, View};
    ///
    /// let mut hud = Hud::new(Options::default());
    /// let frame = hud.frame_with(View::new(640, 480, 1.0), 0.0, |ui| {
    ///     # let contents = std::fs::read("fonts/Inter-Regular.otf").unwrap();
    ///     let font = ui.canvas().font_from_bytes("Inter", contents)?;
    ///     ui.canvas().text(8.0, 8.0, "hello", Color::WHITE, &Style { font, ..Style::DEFAULT })?;
    ///     assert!(ui.canvas().font_from_bytes("junk", *b"no font").is_err());
    ///     Ok(())
    /// });
    /// assert_eq!(frame.glyphs(), 5);
    /// ```
    pub fn font_from_bytes(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<Font> {
        let lease = self.typesetter.fonts.contents(name, bytes.into())?;
        Ok(self.keep_for_host(lease))
    }

    /// Makes a font from a grid of bitmaps. Asking for the same sheet again is cheap.
    pub fn sheet(&mut self, sheet: &Sheet) -> Result<Font> {
        let lease = self.typesetter.fonts.sheet(sheet)?;
        Ok(self.keep_for_host(lease))
    }

    /// Frees a font or a sheet before the next frame, unless a script uses it too. Drawing with a freed one is an error.
    pub fn release_font(&mut self, font: Font) {
        self.host_fonts.remove(&font);
    }

    /// A host holds a [`Font`] as a plain number, so its fonts last until it releases them.
    fn keep_for_host(&mut self, lease: FontLease) -> Font {
        self.host_fonts.entry(lease.font()).or_insert(lease).font()
    }

    /// Keeps what `draw` draws inside `rect`, and inside any clip that is already in force.
    pub fn clip<T>(&mut self, rect: Rect, draw: impl FnOnce(&mut Self) -> T) -> T {
        self.push_clip(rect);
        let result = draw(self);
        self.pop_clip();
        result
    }

    pub(crate) fn push_clip(&mut self, rect: Rect) {
        self.outer_clips.push(self.clip);
        self.clip = self.clip.intersection(self.area(rect));
    }

    pub(crate) fn pop_clip(&mut self) {
        self.clip = self.outer_clips.pop().unwrap_or(self.clip);
    }

    /// Ends every clip.
    pub(crate) fn unclip(&mut self) {
        self.outer_clips.clear();
        self.clip = self.frame.view.area();
    }

    /// The whole pixels of `rect`. One that has any size keeps at least a pixel.
    #[inline(always)]
    pub(crate) fn area(&self, rect: Rect) -> Area {
        let Rect { x, y, width, height } = rect;
        let [left, top, right, bottom] = [x, y, x + width, y + height].map(|length| snap(length * self.scale));
        if left < right && top < bottom {
            return Area::new(left, top, right, bottom);
        }
        let across = odd_span(x, width, left, right);
        let down = odd_span(y, height, top, bottom);
        Area::new(across.start, down.start, across.end, down.end)
    }
}

/// The pixels along one axis of a rectangle that is backwards, very thin, empty or NaN.
#[inline(always)]
fn odd_span(start: f64, length: f64, start_px: i32, end_px: i32) -> Range<i32> {
    let first = start_px.min(end_px);
    let has_size = (start + length).partial_cmp(&start).is_some_and(Ordering::is_ne);
    if has_size { first..start_px.max(end_px).max(first + 1) } else { first..first }
}
