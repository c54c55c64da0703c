//! Text, shapes, images and clipping, to records.

mod images;
mod lines;
mod shapes;
mod stamps;
mod text;

use std::cmp::Ordering;
use std::path::Path;

use rustc_hash::FxHashMap;

pub use self::shapes::Corners;
use crate::atlas::{Atlas, Region};
use crate::color::Color;
use crate::error::{Error, Result, error};
use crate::frame::{Frame, MAX_QUAD_PX, Pen, Record, Shape};
use crate::geometry::{Area, Rect, View, snap};
use crate::limits;
use crate::text::{Font, FontLease, Fonts, Sheet, Sprite, Stamp, Typesetter};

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
    /// The records that this frame may reach.
    record_limit: usize,
    scale: f64,
    clip: Area,
    outer_clips: Vec<Area>,
    images: FxHashMap<images::Key, images::Entry>,
    masks: FxHashMap<shapes::Mask, Region>,
    host_fonts: FxHashMap<Font, FontLease>,
    /// Kept for their memory.
    scratch: Vec<u8>,
    spare_stamp: Stamp,
}

impl Canvas {
    pub(crate) fn new(capacity: Capacity) -> Self {
        Self {
            frame: Frame::default(),
            typesetter: Typesetter::new(),
            atlas: Atlas::new(capacity.atlas_side),
            capacity,
            record_limit: capacity.records,
            scale: 1.0,
            clip: Area::default(),
            outer_clips: Vec::new(),
            images: FxHashMap::default(),
            masks: FxHashMap::default(),
            host_fonts: FxHashMap::default(),
            scratch: Vec::new(),
            spare_stamp: Stamp::default(),
        }
    }

    /// Starts a frame. A scale that makes no sense is taken as 1.
    pub(crate) fn begin(&mut self, view: View, capacity: Capacity) {
        let scale = if view.scale > 0.01 && view.scale < 100.0 { view.scale } else { 1.0 };
        let drawn_before = self.frame.serial > 0;
        if (drawn_before && self.atlas.is_spent()) || scale != self.scale || capacity != self.capacity {
            (self.scale, self.capacity, self.record_limit) = (scale, capacity, capacity.records);
            self.atlas = Atlas::new(capacity.atlas_side);
            self.typesetter.reset(scale);
            self.images.clear();
            self.masks.clear();
        }
        self.typesetter.free_unused_fonts();
        let side = capacity.picture_side;
        self.frame.reset(View::new(view.width_px.min(side), view.height_px.min(side), scale));
        self.unclip();
    }

    /// Ends the frame by swapping it with `last`, unless it shows the same. Says whether it differs.
    pub(crate) fn finish(&mut self, last: &mut Frame) -> bool {
        self.frame.atlas.set(self.atlas.contents());
        self.frame.serial = last.serial + 1;
        let changed = last.serial == 0 || !self.frame.repeats(last);
        if changed {
            std::mem::swap(&mut self.frame, last);
            self.frame.serial = last.serial;
        }
        changed
    }

    /// The picture being drawn.
    pub fn view(&self) -> View {
        self.frame.view
    }

    /// Finds a font: `"mono"`, `"sans"`, an installed family, or the path of a .ttf, .otf or .ttc file.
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
        let span = |start: f64, length: f64, [a, b]: [i32; 2]| {
            let has_size = (start + length).partial_cmp(&start).is_some_and(Ordering::is_ne);
            (a.min(b), if has_size { a.max(b).max(a.min(b) + 1) } else { a.min(b) })
        };
        let ((left, right), (top, bottom)) = (span(x, width, [left, right]), span(y, height, [top, bottom]));
        Area::new(left, top, right, bottom)
    }

    #[inline]
    fn has_room(&self, records: usize) -> bool {
        self.frame.records() + records <= self.record_limit
    }

    #[inline]
    fn need_room(&self, records: usize) -> Result<()> {
        if self.has_room(records) { Ok(()) } else { Err(self.full()) }
    }

    #[cold]
    fn full(&self) -> Error {
        error!(
            FrameFull,
            "more than the limit of {} records in one frame; draw less, or look for an endless loop", self.record_limit
        )
    }

    #[inline(always)]
    fn fill(&mut self, area: Area, color: Color) -> Result<()> {
        let visible = area.intersection(self.clip);
        if !visible.is_empty() {
            self.need_room(1)?;
            let ink = self.frame.ink(color);
            self.frame.push(Record::solid(visible, ink));
        }
        Ok(())
    }

    /// Draws the visible part of a sprite, in tiles if it is large. Says whether there was any.
    #[inline(always)]
    fn blit(&mut self, sprite: &Sprite, x: i32, y: i32, color: Color) -> Result<bool> {
        let whole = sprite.area().moved(x, y);
        if !whole.is_empty()
            && self.clip.contains(whole)
            && self.has_room(1)
            && let Some(record) = sprite.record()
        {
            let ink = self.frame.ink(color);
            self.frame.push(record.at(Pen::new(x, y), ink));
            return Ok(true);
        }
        self.blit_tiles(sprite, whole, color)
    }

    fn blit_tiles(&mut self, sprite: &Sprite, whole: Area, color: Color) -> Result<bool> {
        let visible = whole.intersection(self.clip);
        if visible.is_empty() {
            return Ok(false);
        }
        for top in (visible.top..visible.bottom).step_by(MAX_QUAD_PX as usize) {
            for left in (visible.left..visible.right).step_by(MAX_QUAD_PX as usize) {
                self.need_room(1)?;
                let region = Region {
                    u: sprite.region.u + (left - whole.left) as u16,
                    v: sprite.region.v + (top - whole.top) as u16,
                    width: (visible.right - left).min(MAX_QUAD_PX) as u16,
                    height: (visible.bottom - top).min(MAX_QUAD_PX) as u16,
                };
                let ink = self.frame.ink(color);
                self.frame.push(Record::picture(0, 0, region, sprite.tinted).at(Pen::new(left, top), ink));
            }
        }
        Ok(true)
    }

    /// Adds the clip of the shapes that follow, and returns its index.
    fn push_shape_clip(&mut self, clip: Area) -> usize {
        self.frame.numbers.extend([clip.left, clip.top, clip.right, clip.bottom].map(|px| px as f32));
        self.frame.numbers.len() - 4
    }

    /// Draws a shape that the fragment shader computes over the visible part of `bounds`.
    fn shape(&mut self, shape: Shape, bounds: Area, numbers: [f64; 8], color: Color) -> Result<()> {
        let visible = bounds.intersection(self.clip);
        if !visible.is_empty() {
            self.need_room(1)?;
            let clip = self.push_shape_clip(visible);
            self.frame.numbers.extend(numbers.map(|number| number as f32));
            self.frame.shape_bounds = self.frame.shape_bounds.union(visible);
            let ink = self.frame.ink(color);
            self.frame.push(Record::shape(shape, clip, clip + 4, ink));
        }
        Ok(())
    }
}
