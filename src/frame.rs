//! One frame as plain data: records, their palette, and the numbers that describe shapes.

mod record;

pub(crate) use self::record::{LineWriter, MAX_QUAD_PX, PackedPosition, PaletteIndex, Record, Shape, WideRecord};
use crate::atlas::Contents;
use crate::color::Color;
use crate::geometry::{Area, View};

/// Everything that one draw call shows. A [`Renderer`](crate::Renderer) draws it.
#[derive(Default)]
pub struct Frame {
    /// Only the first `len` are this frame's. The rest is room that the hot loops write into without growing it.
    records: Vec<Record>,
    len: usize,
    palette: Vec<u32>,
    pub(crate) numbers: Vec<f32>,
    /// An area that holds every shape.
    pub(crate) shape_bounds: Area,
    pub(crate) glyphs: usize,
    pub(crate) view: View,
    pub(crate) atlas: Contents,
    /// Together with the atlas, this names the picture: it grows with each frame that differs from the last.
    pub(crate) serial: u64,
}

/// How far a frame had got, to go back to.
#[cfg(feature = "lua")]
#[derive(Clone, Copy)]
pub(crate) struct FrameMark {
    records: usize,
    palette: usize,
    numbers: usize,
    glyphs: usize,
}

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
        self.view = view;
        self.len = 0;
        self.glyphs = 0;
        self.shape_bounds = Area::default();
        self.palette.clear();
        self.numbers.clear();
    }

    /// Adds a palette entry, unless the last one is this colour.
    #[inline(always)]
    pub(crate) fn add_color(&mut self, color: Color) -> PaletteIndex {
        let index = self.index_for(color);
        if !self.ends_with(color) {
            self.palette.push(color.bits());
        }
        index
    }

    /// The entry that [`add_color`](Self::add_color) would give, without adding it.
    #[inline]
    pub(crate) fn index_for(&self, color: Color) -> PaletteIndex {
        PaletteIndex::new(self.palette.len() - usize::from(self.ends_with(color)))
    }

    #[inline(always)]
    fn ends_with(&self, color: Color) -> bool {
        self.palette.last() == Some(&color.bits())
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
    pub(crate) fn mark(&self) -> FrameMark {
        FrameMark { records: self.len, palette: self.palette.len(), numbers: self.numbers.len(), glyphs: self.glyphs }
    }

    #[cfg(feature = "lua")]
    pub(crate) fn roll_back(&mut self, mark: FrameMark) {
        self.len = mark.records;
        self.palette.truncate(mark.palette);
        self.numbers.truncate(mark.numbers);
        self.glyphs = mark.glyphs;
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
