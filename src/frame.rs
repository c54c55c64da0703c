//! One frame as plain data: records, their palette, and the numbers that describe shapes.
//!
//! `shaders/quad.vert` reads the layout that this file writes.

use bytemuck::{Pod, Zeroable};
use wide::u32x4;

use crate::atlas::{Contents, Region};
use crate::color::Color;
use crate::geometry::{Area, View};

/// Added to a record's coordinates, so that a glyph may overhang the top and left of the picture.
const BIAS_PX: i32 = 4096;
/// The longest side of a picture that one record can show.
pub(crate) const MAX_QUAD_PX: i32 = 511;

const UNTINTED: u32 = 1 << 15;
const SOLID: u32 = 1 << 31;
const SHAPE: u32 = SOLID | UNTINTED;

/// One quad in 12 bytes.
///
/// | Word | Picture | Solid | Shape |
/// |---|---|---|---|
/// | 0 | x:15, untinted:1, y:15, 0 | x:15, 0, y:15, 1 | which:15, 1, 0:15, 1 |
/// | 1 | u:13, v:13, low bits of width:6 | width:16, height:16 | index of its numbers |
/// | 2 | high bits of width:3, height:9, colour:20 | colour in the top 20 | index back to its clip:12, colour:20 |
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Record([u32; 3]);

/// A pixel position, ready to be added to a [`Record`].
#[derive(Clone, Copy)]
pub(crate) struct Pen(u32);

impl Pen {
    #[inline]
    pub fn new(x: i32, y: i32) -> Self {
        Self(pack(x + BIAS_PX, y + BIAS_PX))
    }
}

#[inline]
fn pack(x: i32, y: i32) -> u32 {
    (x as u32).wrapping_add((y as u32) << 16)
}

/// A picture's place in the atlas, as the last two words of its record hold it.
#[inline(always)]
fn region_bits([u, v, width, height]: [i32; 4]) -> u64 {
    u as u64 | (v as u64) << 13 | (width as u64) << 26 | (height as u64) << 35
}

/// An entry of this frame's palette, ready to be merged into a [`Record`].
#[derive(Clone, Copy)]
pub(crate) struct Ink(u32);

impl Ink {
    /// The entry after this one.
    #[inline]
    pub fn following(self) -> Self {
        Self(self.0.wrapping_add(1 << 12))
    }
}

/// The shapes that the general shader knows, with the numbers that each takes.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// The start of the segment before, the start and the end. The number after the clip is half the width.
    Segment = 0,
    /// Centre, half size, corner radius and stroke (0 fills).
    RoundedBox = 1,
    /// Left, top, right and bottom on screen, then u, v, width and height in the atlas.
    Scaled = 2,
}

impl Record {
    /// A picture at an offset from a pen that is given later. An untinted one takes only its colour's alpha.
    pub fn picture(x: i32, y: i32, region: Region, tinted: bool) -> Self {
        let Region { u, v, width, height } = region;
        debug_assert!(i32::from(width.max(height)) <= MAX_QUAD_PX);
        let bits = region_bits([u, v, width, height].map(i32::from));
        Self([pack(x, y).wrapping_add(if tinted { 0 } else { UNTINTED }), bits as u32, (bits >> 32) as u32])
    }

    #[inline]
    pub fn at(self, pen: Pen, ink: Ink) -> Self {
        Self([self.0[0].wrapping_add(pen.0), self.0[1], self.0[2] | ink.0])
    }

    /// The same picture at a further offset from its pen.
    #[inline]
    pub fn moved(self, x: i32, y: i32) -> Self {
        self.at(Pen(pack(x, y)), Ink(0))
    }

    #[inline]
    pub fn solid(area: Area, ink: Ink) -> Self {
        Self([Pen::new(area.left, area.top).0 | SOLID, pack(area.width(), area.height()), ink.0])
    }

    /// How far a shape's numbers may lie past its clip.
    pub const MAX_CLIP_DISTANCE: usize = 4095;

    /// A shape whose numbers start at index `numbers`, and whose clip is the four numbers at `clip`.
    #[inline]
    pub fn shape(shape: Shape, clip: usize, numbers: usize, ink: Ink) -> Self {
        Self([SHAPE | shape as u32, numbers as u32, (numbers - clip) as u32 | ink.0])
    }

    /// Whether a record can hold every place in this area.
    #[inline]
    pub fn can_reach(area: Area) -> bool {
        Area::sized(-BIAS_PX, -BIAS_PX, 0x7FFF, 0x7FFF).contains(area)
    }

    /// The part of a placed picture that lies inside `clip`, if any does.
    #[inline(always)]
    pub fn cut(self, clip: Area) -> Option<Self> {
        let whole = self.area()?;
        let visible = Some(whole.intersection(clip)).filter(|visible| !visible.is_empty())?;
        let (x, y) = (visible.left - whole.left, visible.top - whole.top);
        let lost = region_bits([0, 0, whole.width() - visible.width(), whole.height() - visible.height()]);
        let bits = (u64::from(self.0[1]) | u64::from(self.0[2]) << 32) + region_bits([x, y, 0, 0]) - lost;
        Some(Self([self.0[0] + pack(x, y), bits as u32, (bits >> 32) as u32]))
    }

    /// The pixels that a picture or a solid covers.
    #[inline(always)]
    fn area(self) -> Option<Area> {
        let [place, low, high] = self.0;
        let (width, height) = match place & SHAPE {
            SHAPE => return None,
            SOLID => (low & 0xFFFF, low >> 16),
            _ => ((low >> 26 | high << 6) & 511, high >> 3 & 511),
        };
        let coordinate = |bits: u32| (bits & 0x7FFF) as i32 - BIAS_PX;
        Some(Area::sized(coordinate(place), coordinate(place >> 16), width as i32, height as i32))
    }
}

/// A picture's record with a spare word, so that one vector addition places it and one store writes it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Template(u32x4);

impl Template {
    #[inline(always)]
    pub fn new(Record([place, low, high]): Record) -> Self {
        Self(u32x4::from_array([place, low, high, 0]))
    }

    #[inline(always)]
    pub fn record(self) -> Record {
        let [place, low, high, _] = self.0.to_array();
        Record([place, low, high])
    }
}

/// Writes pictures along a line, in one ink.
pub(crate) struct Row<'a> {
    words: &'a mut [u32],
    start: Template,
}

impl<'a> Row<'a> {
    /// `room` must hold one record more than is written, since each write spills into the next.
    #[inline(always)]
    pub fn new(room: &'a mut [Record], pen: Pen, ink: Ink) -> Self {
        Self { words: bytemuck::cast_slice_mut(room), start: Template::new(Record::default().at(pen, ink)) }
    }

    /// Makes the record at `index` this picture, so many pixels along.
    #[inline(always)]
    pub fn put(&mut self, index: u32, picture: Template, px: i32) {
        let (first, placed) = (3 * index as usize, picture.0 + self.start.0 + u32x4::from_array([px as u32, 0, 0, 0]));
        self.words[first..first + 4].copy_from_slice(&placed.to_array());
    }
}

/// Everything that one draw call shows. A [`Renderer`](crate::Renderer) draws it.
#[derive(Default)]
pub struct Frame {
    /// Only the first `len` are this frame's. The rest is room that the hot loops write into without growing it.
    records: Vec<Record>,
    len: usize,
    palette: Vec<u32>,
    pub(crate) numbers: Vec<f32>,
    /// Holds every shape.
    pub(crate) shape_bounds: Area,
    pub(crate) glyphs: usize,
    pub(crate) view: View,
    pub(crate) atlas: Contents,
    /// Together with the atlas, names this picture: the next frame keeps it only if it is equal.
    pub(crate) serial: u64,
}

/// How far a frame had got, to go back to.
#[cfg(feature = "lua")]
#[derive(Clone, Copy)]
pub(crate) struct Mark([usize; 4]);

impl Frame {
    /// The glyphs drawn, outlines not counted.
    pub fn glyphs(&self) -> usize {
        self.glyphs
    }

    /// The number of records.
    pub fn records(&self) -> usize {
        self.len
    }

    /// The number of palette entries.
    pub fn palette(&self) -> usize {
        self.palette.len()
    }

    /// The bytes that go to the GPU: records, palette, and the coordinates of shapes.
    pub fn upload_bytes(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    /// The picture that the frame was made for.
    pub fn view(&self) -> View {
        self.view
    }

    /// The records, the palette and the numbers.
    pub(crate) fn parts(&self) -> [&[u8]; 3] {
        use bytemuck::cast_slice;
        [cast_slice(&self.records[..self.len]), cast_slice(&self.palette), cast_slice(&self.numbers)]
    }

    pub(crate) fn reset(&mut self, view: View) {
        (self.len, self.glyphs, self.view, self.shape_bounds) = (0, 0, view, Area::default());
        self.palette.clear();
        self.numbers.clear();
    }

    /// Adds a palette entry, unless the last one is this colour.
    #[inline(always)]
    pub(crate) fn ink(&mut self, color: Color) -> Ink {
        let ink = self.next_ink(color);
        if self.palette.last() != Some(&color.0) {
            self.palette.push(color.0);
        }
        ink
    }

    /// The entry that [`ink`](Self::ink) would give, without adding it.
    #[inline]
    pub(crate) fn next_ink(&self, color: Color) -> Ink {
        let index = self.palette.len() - usize::from(self.palette.last() == Some(&color.0));
        Ink((index as u32) << 12)
    }

    /// Room for `count` more records. [`keep`](Self::keep) makes the first of them part of the frame.
    #[inline]
    pub(crate) fn room(&mut self, count: usize) -> &mut [Record] {
        if self.records.len() < self.len + count {
            self.grow(count);
        }
        &mut self.records[self.len..self.len + count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.records.resize((self.len + count) * 5 / 4, Record::default());
    }

    #[inline]
    pub(crate) fn keep(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, record: Record) {
        self.room(1)[0] = record;
        self.keep(1);
    }

    #[cfg(feature = "lua")]
    pub(crate) fn mark(&self) -> Mark {
        Mark([self.len, self.palette.len(), self.numbers.len(), self.glyphs])
    }

    #[cfg(feature = "lua")]
    pub(crate) fn roll_back(&mut self, Mark([len, palette, numbers, glyphs]): Mark) {
        (self.len, self.glyphs) = (len, glyphs);
        self.palette.truncate(palette);
        self.numbers.truncate(numbers);
    }

    /// Whether this frame shows exactly what `earlier` did.
    pub(crate) fn repeats(&self, earlier: &Self) -> bool {
        self.view == earlier.view && self.atlas.continues(&earlier.atlas) && self.parts() == earlier.parts()
    }

    /// The smallest area that holds everything drawn.
    #[cfg(feature = "window")]
    pub(crate) fn bounds(&self) -> Area {
        let areas = self.records[..self.len].iter().filter_map(|record| record.area());
        areas.fold(self.shape_bounds, Area::union)
    }
}

impl Clone for Frame {
    fn clone(&self) -> Self {
        Self {
            records: self.records[..self.len].to_vec(),
            palette: self.palette.clone(),
            numbers: self.numbers.clone(),
            atlas: self.atlas.clone(),
            ..*self
        }
    }
}
