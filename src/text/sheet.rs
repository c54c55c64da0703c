//! Bitmap fonts: a PNG grid of equal cells, with three-zone kerning.
//!
//! A cell is cut into three level bands. Its zone in each is the columns that have ink there, and the next cell starts
//! where one of its zones would touch:
//!
//! ```text
//! ██████··
//! ··██████      the o moves left until it meets the T's stem
//! ··██████
//! ```

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::glyph::GlyphImage;
use super::slots::{PlainGlyph, Slots};
use super::variant::FontVariant;
use crate::bitmap::Bitmap;
use crate::error::{Result, fail};
use crate::limits;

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

/// The glyph of a character that a sheet has no cell for. Any other's is the number of its cell.
pub(super) const MISSING_GLYPH: u32 = u32::MAX;
/// The same for a space, which stays blank.
const MISSING_SPACE: u32 = u32::MAX - 1;

/// The columns of a cell that have ink. `right` is one past the last.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    pub left: i32,
    pub right: i32,
}

impl Extent {
    fn union(self, other: Self) -> Self {
        Self { left: self.left.min(other.left), right: self.right.max(other.right) }
    }
}

/// The extent of each band, if it has any ink.
type Zones = [Option<Extent>; 3];

pub(super) struct LoadedSheet {
    bitmap: Bitmap,
    columns: usize,
    cell_count: u32,
    first: u32,
    pub cell_width: usize,
    pub cell_height: usize,
    /// Those of each cell, when kerning is on.
    zones: Option<Vec<Zones>>,
    slots: OnceCell<Slots>,
}

impl LoadedSheet {
    pub fn load(sheet: &Sheet) -> Result<Self> {
        let path = sheet.image.display();
        let last_code_point = u32::from(char::MAX);
        if sheet.first > last_code_point {
            fail!(InvalidInput, "the sheet {path} starts at {}, which is no code point; set first", sheet.first);
        }
        let mut bitmap = Bitmap::load(&sheet.image)?;
        let Bitmap { width, height, .. } = bitmap;
        let columns = sheet.columns as usize;
        let rows = sheet.rows as usize;
        if !width.is_multiple_of(columns) || !height.is_multiple_of(rows) {
            fail!(
                InvalidInput,
                "the sheet {path} is {width}x{height}, which is not {columns} columns by {rows} rows of equal cells; set columns and rows"
            );
        }
        make_coverage(&mut bitmap.pixels);
        let mut loaded = Self {
            bitmap,
            columns,
            // No character could reach a cell beyond the last code point.
            cell_count: (sheet.columns * sheet.rows).min(last_code_point - sheet.first + 1),
            first: sheet.first,
            cell_width: width / columns,
            cell_height: height / rows,
            zones: None,
            slots: OnceCell::new(),
        };
        if let Kerning::Zones(given) = &sheet.kerning {
            let mut zones: Vec<Zones> = (0..loaded.cell_count).map(|cell| loaded.measure_zones(cell)).collect();
            for (&c, numbers) in given {
                let Some(cell) = loaded.cell(c) else { fail!(InvalidInput, "the sheet {path} has no cell for {c:?}") };
                let zone = |band: usize| Some(Extent { left: numbers[band].into(), right: numbers[band + 3].into() });
                zones[cell as usize] = std::array::from_fn(zone);
            }
            loaded.zones = Some(zones);
        }
        Ok(loaded)
    }

    /// The memory that its pixels, its zones and its table of kerning take.
    pub fn bytes(&self) -> usize {
        let pixels = size_of_val(self.bitmap.pixels.as_slice());
        match &self.zones {
            Some(zones) => pixels + size_of_val(zones.as_slice()) + size_of::<super::slots::KerningTable>(),
            None => pixels,
        }
    }

    pub fn cell(&self, c: char) -> Option<u32> {
        u32::from(c).checked_sub(self.first).filter(|&cell| cell < self.cell_count)
    }

    pub fn glyph(&self, c: char) -> u32 {
        self.cell(c).unwrap_or(if c == ' ' { MISSING_SPACE } else { MISSING_GLYPH })
    }

    /// A sheet's plain characters are those of ASCII whose extent lies inside their cell. The pen is at its left side.
    pub fn plain_glyph(&self, c: char) -> Option<PlainGlyph> {
        let Extent { left, right } = self.extent(self.cell(c));
        let is_plain = (' '..='~').contains(&c) && (0..=right).contains(&left) && right <= self.cell_width as i32;
        is_plain.then(|| PlainGlyph { slot: c as u8, glyph: self.glyph(c), advance: right })
    }

    #[inline]
    pub fn slots(&self) -> &Slots {
        self.slots.get_or_init(|| match self.zones {
            Some(_) => Slots::of_kerned_sheet(|previous, next| self.table_kerning(previous, next)),
            None => Slots::empty(),
        })
    }

    /// What takes the pen from the end of one cell's ink to the left side of the next cell, unless that lies further
    /// left than the first did.
    fn table_kerning(&self, previous: Option<char>, next: char) -> Option<i32> {
        let next = self.cell(next);
        let Some(previous) = previous else { return Some(-self.extent(next).left) };
        let previous = self.cell(previous);
        let advance = self.advance(previous, next);
        (advance >= 0).then(|| advance - self.extent(previous).right)
    }

    fn pixels(&self, cell: u32) -> Bitmap {
        let left = cell as usize % self.columns * self.cell_width;
        let top = cell as usize / self.columns * self.cell_height;
        self.bitmap.cropped(left, top, self.cell_width, self.cell_height)
    }

    fn measure_zones(&self, cell: u32) -> Zones {
        let mut zones: Zones = [None; 3];
        for (y, row) in self.pixels(cell).rows().enumerate() {
            let zone = &mut zones[y * 3 / self.cell_height];
            for (x, &[.., alpha]) in (0..).zip(row) {
                if alpha > 0 {
                    let column = Extent { left: x, right: x + 1 };
                    *zone = Some(zone.unwrap_or(column).union(column));
                }
            }
        }
        let is_blank = zones == [None; 3];
        if is_blank { [Some(Extent { left: 0, right: self.cell_width as i32 / 2 }); 3] } else { zones }
    }

    /// The zones of a cell. A character that has none takes a whole cell, and so does any without kerning.
    fn zones(&self, cell: Option<u32>) -> Zones {
        match (&self.zones, cell) {
            (Some(zones), Some(cell)) => zones[cell as usize],
            _ => [Some(Extent { left: 0, right: self.cell_width as i32 }); 3],
        }
    }

    /// The extent of all its zones together.
    pub fn extent(&self, cell: Option<u32>) -> Extent {
        self.zones(cell).into_iter().flatten().reduce(Extent::union).unwrap_or_default()
    }

    /// How far after `previous` the cell `next` starts, before spacing.
    pub fn advance(&self, previous: Option<u32>, next: Option<u32>) -> i32 {
        let bands = self.zones(previous).into_iter().zip(self.zones(next));
        let touching = bands.filter_map(|(previous, next)| Some(previous?.right - next?.left)).max();
        touching.unwrap_or_else(|| self.extent(previous).right - self.extent(next).left)
    }

    /// A cell at this height, standing on the baseline. It is scaled alone, so no neighbour can bleed in.
    pub fn rasterize(&self, glyph: u32, height_px: f64, variant: FontVariant) -> GlyphImage {
        let cell = match glyph {
            MISSING_GLYPH => return GlyphImage::missing(height_px),
            MISSING_SPACE => return GlyphImage::default(),
            cell => cell,
        };
        let to_side = |px: f64| (px.round() as usize).clamp(1, limits::IMAGE_SIDE as usize);
        let width = to_side(height_px * self.cell_width as f64 / self.cell_height as f64);
        let height = to_side(height_px);
        let bitmap = self.pixels(cell).resized(width, height);
        let image = GlyphImage { left: 0, top: -(height as i32), bitmap, has_color: false };

        // Bold adds one of the sheet's own pixels, as terminals do, or more where those are very fine.
        let bold_px = (height_px / self.cell_height.clamp(6, 20) as f64).round().max(1.0) as f32;
        let imitation = variant.imitation_from(FontVariant::REGULAR);
        // Taking a whole one away would erase the finest strokes.
        let image = image.thickened(imitation.boldness.max(-0.5) * bold_px);
        if imitation.slants { image.slanted() } else { image }
    }
}

/// Turns a sheet's pixels into what text's colour can multiply.
fn make_coverage(pixels: &mut [[u8; 4]]) {
    let is_opaque = |&[.., alpha]: &[u8; 4]| alpha == 255;
    if pixels.iter().all(is_opaque) {
        for [red, green, blue, alpha] in pixels.iter_mut() {
            *alpha = (*red).max(*green).max(*blue);
        }
    }
    // A sheet drawn in one colour, such as black ink on nothing, is pure coverage.
    let mut solid = pixels.iter().copied().filter(is_opaque);
    let has_one_color = solid.next().is_none_or(|first| solid.all(|pixel| pixel == first));
    if has_one_color {
        for pixel in pixels {
            let [.., alpha] = *pixel;
            *pixel = [alpha; 4];
        }
    }
}
