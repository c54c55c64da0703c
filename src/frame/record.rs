//! One quad in 12 bytes. `shaders/quad.vert` reads the layout that this file writes.
//!
//! | Word | Sprite | Solid | Shape |
//! |---|---|---|---|
//! | `place` | x:15, untinted:1, y:15, 0 | x:15, 0, y:15, 1 | which:15, 1, 0:15, 1 |
//! | `low` | u:13, v:13, low bits of width:6 | width:16, height:16 | index of its numbers |
//! | `high` | high bits of width:3, height:9, colour:20 | colour in the top 20 | index back to its clip:12, colour:20 |
//!
//! Fields are listed from the lowest bit. A sprite's record is made once, relative to the pen and with colour 0, so that
//! drawing it is one addition to `place` and one to `high`.

use bytemuck::{Pod, Zeroable};
use wide::u32x4;

use crate::atlas::Region;
use crate::geometry::Area;

/// This is added to a record's coordinates, so that a glyph may overhang the top and left of the picture.
const BIAS_PX: i32 = 4096;
const MAX_COORDINATE: u32 = 0x7FFF;
/// The longest side of a sprite that one record can show.
pub(crate) const MAX_QUAD_PX: i32 = 511;
const COLOR_SHIFT: u32 = 12;

const UNTINTED: u32 = 1 << 15;
const SOLID: u32 = 1 << 31;
const SHAPE: u32 = SOLID | UNTINTED;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Record {
    place: u32,
    low: u32,
    high: u32,
}

/// A pixel of the picture, ready to be added to a [`Record`].
#[derive(Clone, Copy)]
pub(crate) struct PackedPosition {
    bits: u32,
}

impl PackedPosition {
    #[inline]
    pub fn new(x: i32, y: i32) -> Self {
        Self { bits: pack(x + BIAS_PX, y + BIAS_PX) }
    }
}

/// A negative `x` borrows from `y`, and the borrow is paid back when a position is added.
#[inline]
fn pack(x: i32, y: i32) -> u32 {
    (x as u32).wrapping_add((y as u32) << 16)
}

/// A sprite's place in the atlas, as `low` and `high` together hold it.
#[inline(always)]
fn region_bits(u: i32, v: i32, width: i32, height: i32) -> u64 {
    u as u64 | (v as u64) << 13 | (width as u64) << 26 | (height as u64) << 35
}

/// An entry of a frame's palette, ready to be merged into a [`Record`].
#[derive(Clone, Copy)]
pub(crate) struct PaletteIndex {
    bits: u32,
}

impl PaletteIndex {
    #[inline(always)]
    pub(super) fn new(index: usize) -> Self {
        Self { bits: (index as u32) << COLOR_SHIFT }
    }

    #[inline]
    pub fn next(self) -> Self {
        Self { bits: self.bits.wrapping_add(1 << COLOR_SHIFT) }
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
    ScaledImage = 2,
}

impl Record {
    /// How far a shape's numbers may lie past its clip.
    pub const MAX_CLIP_DISTANCE: usize = (1 << COLOR_SHIFT) - 1;

    /// A sprite at an offset from a position that is given later. An untinted one takes only its colour's alpha.
    pub fn sprite(x: i32, y: i32, region: Region, is_tinted: bool) -> Self {
        let Region { u, v, width, height } = region;
        debug_assert!(i32::from(width.max(height)) <= MAX_QUAD_PX);
        let bits = region_bits(u.into(), v.into(), width.into(), height.into());
        let flags = if is_tinted { 0 } else { UNTINTED };
        Self { place: pack(x, y).wrapping_add(flags), low: bits as u32, high: (bits >> 32) as u32 }
    }

    #[inline]
    pub fn solid(area: Area, color: PaletteIndex) -> Self {
        let place = PackedPosition::new(area.left, area.top).bits | SOLID;
        Self { place, low: pack(area.width(), area.height()), high: color.bits }
    }

    /// A shape whose numbers start at index `numbers`, and whose clip is the four numbers at `clip`.
    #[inline]
    pub fn shape(shape: Shape, clip: usize, numbers: usize, color: PaletteIndex) -> Self {
        Self { place: SHAPE | shape as u32, low: numbers as u32, high: (numbers - clip) as u32 | color.bits }
    }

    /// A sprite with its position and its colour, ready for a frame.
    #[inline]
    pub fn placed(self, position: PackedPosition, color: PaletteIndex) -> Self {
        Self { place: self.place.wrapping_add(position.bits), low: self.low, high: self.high | color.bits }
    }

    /// The same sprite at a further offset.
    #[inline]
    pub fn moved(self, x: i32, y: i32) -> Self {
        Self { place: self.place.wrapping_add(pack(x, y)), ..self }
    }

    /// Whether a record can hold every place in this area.
    #[inline]
    pub fn can_reach(area: Area) -> bool {
        Area::sized(-BIAS_PX, -BIAS_PX, MAX_COORDINATE as i32, MAX_COORDINATE as i32).contains(area)
    }

    /// The part of a placed sprite that lies inside `clip`, if any does.
    #[inline(always)]
    pub fn clipped(self, clip: Area) -> Option<Self> {
        let whole = self.area()?;
        let visible = whole.intersection(clip);
        if visible.is_empty() {
            return None;
        }
        let x = visible.left - whole.left;
        let y = visible.top - whole.top;
        let gained = region_bits(x, y, 0, 0);
        let lost = region_bits(0, 0, whole.width() - visible.width(), whole.height() - visible.height());
        let bits = (u64::from(self.low) | u64::from(self.high) << 32) + gained - lost;
        Some(Self { place: self.place + pack(x, y), low: bits as u32, high: (bits >> 32) as u32 })
    }

    /// The pixels that a placed sprite or a solid covers. A shape's record does not say.
    #[inline(always)]
    pub(super) fn area(self) -> Option<Area> {
        let Self { place, low, high } = self;
        let coordinate = |bits: u32| (bits & MAX_COORDINATE) as i32 - BIAS_PX;
        let sized = |width: u32, height: u32| {
            Some(Area::sized(coordinate(place), coordinate(place >> 16), width as i32, height as i32))
        };
        match place & SHAPE {
            SHAPE => None,
            SOLID => sized(low & 0xFFFF, low >> 16),
            _ => sized((low >> 26 | high << 6) & MAX_QUAD_PX as u32, high >> 3 & MAX_QUAD_PX as u32),
        }
    }
}

/// A sprite's record with a spare word, so that one vector addition places it and one store writes it.
#[derive(Clone, Copy, Default)]
pub(crate) struct WideRecord {
    words: u32x4,
}

impl WideRecord {
    #[inline(always)]
    pub fn new(record: Record) -> Self {
        Self { words: u32x4::from_array([record.place, record.low, record.high, 0]) }
    }

    #[inline(always)]
    pub fn record(self) -> Record {
        let [place, low, high, _spare] = self.words.to_array();
        Record { place, low, high }
    }
}

/// Writes sprites along a line, in one colour.
pub(crate) struct LineWriter<'a> {
    words: &'a mut [u32],
    start: WideRecord,
}

impl<'a> LineWriter<'a> {
    /// `room` must hold one record more than is written, since each write spills into the next.
    #[inline(always)]
    pub fn new(room: &'a mut [Record], start: PackedPosition, color: PaletteIndex) -> Self {
        Self { words: bytemuck::cast_slice_mut(room), start: WideRecord::new(Record::default().placed(start, color)) }
    }

    /// Makes the record at `index` this sprite, so many pixels along.
    #[inline(always)]
    pub fn put(&mut self, index: u32, sprite: WideRecord, px: i32) {
        let first = 3 * index as usize;
        let placed = sprite.words + self.start.words + u32x4::from_array([px as u32, 0, 0, 0]);
        self.words[first..first + 4].copy_from_slice(&placed.to_array());
    }
}
