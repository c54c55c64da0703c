//! Bitmap fonts: a PNG grid of equal cells, with three-zone kerning.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::glyph::Glyph;
use super::slots::{Plain, Slots};
use crate::bitmap::Bitmap;
use crate::error::{Result, fail};

/// Describes a bitmap font. Cell `i`, counted along the rows from the top left, is code point `first + i`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sheet {
    /// The PNG file. Coverage is its alpha, or its brightness when it is fully opaque.
    pub image: PathBuf,
    /// Cells across.
    pub columns: u32,
    /// Cells down.
    pub rows: u32,
    /// The code point of the first cell.
    pub first: u32,
    /// How far each cell advances.
    pub kerning: Kerning,
}

impl Sheet {
    /// A sheet of 16 by 16 cells from code point 0, with no kerning.
    pub fn new(image: impl Into<PathBuf>) -> Self {
        Self { image: image.into(), columns: 16, rows: 16, first: 0, kerning: Kerning::None }
    }
}

/// How far the cells of a [`Sheet`] advance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kerning {
    /// By their full width.
    #[default]
    None,
    /// Until they would touch in one of three horizontal bands.
    ///
    /// The listed glyphs have their bands given instead of measured: three first inked columns from the top down,
    /// then three columns one past the last.
    Zones(BTreeMap<char, [i16; 6]>),
}

/// The inked columns of each band, if it has any.
type Zones = [Option<(i32, i32)>; 3];

pub(crate) struct Grid {
    bitmap: Bitmap,
    columns: usize,
    cells: u32,
    first: u32,
    pub cell_width: usize,
    pub cell_height: usize,
    /// For each cell, when kerning is on.
    zones: Option<Vec<Zones>>,
    slots: OnceCell<Slots>,
}

/// The glyphs of a space, and of any other character, that a sheet has no cell for.
const NO_SPACE: u32 = u32::MAX - 1;
const NO_CELL: u32 = u32::MAX;

impl Grid {
    pub fn load(sheet: &Sheet) -> Result<Self> {
        let mut bitmap = Bitmap::load(&sheet.image)?;
        let (width, height, columns, rows) = (bitmap.width, bitmap.height, sheet.columns as usize, sheet.rows as usize);
        if !width.is_multiple_of(columns) || !height.is_multiple_of(rows) {
            let path = sheet.image.display();
            fail!(
                "the sheet {path} is {width}x{height}, which is not {columns} columns by {rows} rows of equal cells; set columns and rows"
            );
        }
        if bitmap.pixels.iter().all(|pixel| pixel[3] == 255) {
            bitmap.pixels.iter_mut().for_each(|pixel| pixel[3] = pixel[0].max(pixel[1]).max(pixel[2]));
        }
        // A sheet drawn in one colour, such as black ink on nothing, is pure coverage.
        let mut solid = bitmap.pixels.iter().filter(|pixel| pixel[3] == 255);
        if solid.next().is_none_or(|first| solid.all(|pixel| pixel == first)) {
            bitmap.pixels.iter_mut().for_each(|pixel| *pixel = [pixel[3]; 4]);
        }
        let (cell_width, cell_height) = (width / columns, height / rows);
        let mut grid = Self {
            bitmap,
            columns,
            cells: sheet.columns * sheet.rows,
            first: sheet.first,
            cell_width,
            cell_height,
            zones: None,
            slots: OnceCell::new(),
        };
        if let Kerning::Zones(given) = &sheet.kerning {
            let mut zones: Vec<Zones> = (0..grid.cells).map(|cell| grid.measure(cell)).collect();
            for (&c, numbers) in given {
                let Some(cell) = grid.cell(c) else {
                    fail!("the sheet {} has no cell for {c:?}", sheet.image.display())
                };
                zones[cell as usize] = [0, 1, 2].map(|band| Some((numbers[band].into(), numbers[band + 3].into())));
            }
            grid.zones = Some(zones);
        }
        Ok(grid)
    }

    /// The memory that its pixels and zones take.
    pub fn bytes(&self) -> usize {
        let zones = self.zones.as_deref().unwrap_or_default();
        size_of_val(self.bitmap.pixels.as_slice()) + size_of_val(zones)
    }

    pub fn cell(&self, c: char) -> Option<u32> {
        u32::from(c).checked_sub(self.first).filter(|&cell| cell < self.cells)
    }

    pub fn glyph(&self, c: char) -> u32 {
        self.cell(c).unwrap_or(if c == ' ' { NO_SPACE } else { NO_CELL })
    }

    /// A character for the table, which has ASCII whose ink lies inside its cell. Its pen is at the cell's left side.
    pub(super) fn plain(&self, c: char) -> Option<(u8, Plain)> {
        let (left, right) = self.extent(self.cell(c));
        let fits = (' '..='~').contains(&c) && (0..=right).contains(&left) && right <= self.cell_width as i32;
        fits.then(|| (c as u8, Plain { glyph: self.glyph(c), advance: right }))
    }

    /// The table's kerning: what takes the pen from the end of one cell's ink to the left side of the next cell.
    #[inline]
    pub fn slots(&self) -> &Slots {
        let kern = |previous: Option<char>, next| match previous.map(|c| self.cell(c)) {
            Some(cell) => {
                Some(self.advance(cell, self.cell(next))).filter(|&px| px >= 0).map(|px| px - self.extent(cell).1)
            }
            None => Some(-self.extent(self.cell(next)).0),
        };
        self.slots.get_or_init(|| Slots::of_sheet(self.zones.is_some().then_some(kern)))
    }

    fn pixels(&self, cell: u32) -> Bitmap {
        let (column, row) = (cell as usize % self.columns, cell as usize / self.columns);
        self.bitmap.cropped(column * self.cell_width, row * self.cell_height, self.cell_width, self.cell_height)
    }

    fn measure(&self, cell: u32) -> Zones {
        let pixels = self.pixels(cell);
        let mut zones: Zones = [None; 3];
        for (index, _) in pixels.pixels.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            let (x, y) = ((index % pixels.width) as i32, index / pixels.width);
            let zone = zones[y * 3 / pixels.height].get_or_insert((x, x + 1));
            *zone = (zone.0.min(x), zone.1.max(x + 1));
        }
        if zones == [None; 3] { self.blank() } else { zones }
    }

    fn blank(&self) -> Zones {
        [Some((0, self.cell_width as i32 / 2)); 3]
    }

    /// The zones of a cell. A character that has none takes a whole cell, and so does any without kerning.
    fn zones(&self, cell: Option<u32>) -> Zones {
        let measured = self.zones.as_ref().zip(cell).map(|(zones, cell)| zones[cell as usize]);
        measured.unwrap_or([Some((0, self.cell_width as i32)); 3])
    }

    /// The first column that counts, and one past the last.
    pub fn extent(&self, cell: Option<u32>) -> (i32, i32) {
        self.zones(cell).into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }

    /// How far after `previous` the cell `next` starts, before spacing.
    pub fn advance(&self, previous: Option<u32>, next: Option<u32>) -> i32 {
        let shared = self.zones(previous).into_iter().zip(self.zones(next)).filter_map(|(a, b)| Some(a?.1 - b?.0));
        shared.max().unwrap_or_else(|| self.extent(previous).1 - self.extent(next).0)
    }

    /// A cell at this height, standing on the baseline. It is scaled alone, so no neighbour can bleed in.
    pub fn draw(&self, glyph: u32, height_px: f64) -> Glyph {
        let cell = match glyph {
            NO_CELL => return Glyph::missing(height_px),
            NO_SPACE => return Glyph::default(),
            cell => cell,
        };
        let width_px = height_px * self.cell_width as f64 / self.cell_height as f64;
        let [width, height] =
            [width_px, height_px].map(|px| (px.round() as usize).clamp(1, crate::limits::IMAGE_SIDE as usize));
        Glyph { left: 0, top: -(height as i32), bitmap: self.pixels(cell).resized(width, height), colored: false }
    }
}
