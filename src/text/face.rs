//! A font file, and one face that is loaded from it.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use read_fonts::tables::os2::SelectionFlags;
use read_fonts::types::Tag;
use read_fonts::{FontRef, TableProvider};

use super::raster::Outlines;
use super::shaper::{Encoding, Shaper};
use super::slots::Slots;
use super::variant::{FontVariant, Imitation};
use crate::bitmap::AssetFile;
use crate::error::{Error, Result, error};

/// The glyph that a face has for the characters that it lacks.
pub(super) const MISSING_GLYPH: u32 = 0;

/// rusttype keeps a copy of the file, which is too dear for one of this size.
const LARGE_FILE_BYTES: usize = 4 << 20;

/// A font file in memory, and which of its faces is meant.
#[derive(Clone)]
pub(crate) struct FontFile {
    /// What to call it in messages.
    pub name: Arc<str>,
    pub bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    pub index: u32,
    /// The built-in fonts never ligate: a debug HUD shows `!=` and `->` as they are.
    pub ligates: bool,
}

fn damaged(name: &str) -> Error {
    error!(InvalidInput, "the font {name} is damaged or unsupported; use a .ttf, .otf or .ttc file")
}

impl FontFile {
    /// The first face of these contents, if they are a font's.
    pub(super) fn checked(name: &str, bytes: Arc<Vec<u8>>) -> Result<Self> {
        let file = Self { name: name.into(), bytes, index: 0, ligates: true };
        Face::new(file.clone(), FontVariant::REGULAR)?;
        Ok(file)
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        const SIGNATURES: [&[u8]; 4] = [b"\0\x01\0\0", b"true", b"OTTO", b"ttcf"];
        let name = path.to_string_lossy();
        let unreadable = |cause| Error::io(format!("cannot read the font {name}"), cause);
        let AssetFile { file, bytes: length } = AssetFile::open("font", path)?;
        let mut file = file.take(length);
        let mut bytes = Vec::new();
        // A large file that is no font is refused before it is read.
        file.by_ref().take(4).read_to_end(&mut bytes).map_err(unreadable)?;
        if !SIGNATURES.contains(&bytes.as_slice()) {
            return Err(damaged(&name));
        }
        bytes.reserve_exact(file.limit() as usize);
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        Self::checked(&name, Arc::new(bytes))
    }

    pub fn data(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Runs code of the font libraries, some of which panic on damaged files. `None` also means damage.
    pub fn guard<T>(&self, read: impl FnOnce() -> Option<T>) -> Result<T> {
        match catch_unwind(AssertUnwindSafe(read)) {
            Ok(Some(result)) => Ok(result),
            Ok(None) | Err(_) => Err(damaged(&self.name)),
        }
    }
}

pub(crate) struct Face {
    pub file: FontFile,
    pub shaper: Shaper,
    pub slots: Slots,
    /// rusttype's copy of the file, which is made when it first draws a glyph.
    pub outlines: Option<Outlines>,
    pub units_per_em: f64,
    /// Above and below the baseline, and between lines, in ems.
    pub ascent: f64,
    pub descent: f64,
    pub line_gap: f64,
    pub has_color: bool,
    /// A bit for each ASCII character that it has.
    ascii: u128,
    /// The tags and values of a variable font's axes, in the form that the font libraries take.
    pub variations: Vec<(&'static str, f32)>,
    pub(super) imitation: Imitation,
}

impl Face {
    pub fn new(file: FontFile, variant: FontVariant) -> Result<Self> {
        file.clone().guard(|| Self::read(file, variant))
    }

    fn read(file: FontFile, variant: FontVariant) -> Option<Self> {
        let tables = FontRef::from_index(file.data(), file.index).ok()?;
        let has_table = |tag: &[u8; 4]| tables.table_data(Tag::new(tag)).is_some_and(|table| !table.is_empty());
        let has_color = [b"CBDT", b"sbix", b"COLR"].into_iter().any(has_table);
        let has_outlines = [b"glyf", b"CFF ", b"CFF2"].into_iter().any(has_table);
        let is_complete = tables.hmtx().is_ok() && (has_color || has_outlines);
        let units_per_em = f64::from(tables.head().ok()?.units_per_em());
        if !is_complete || units_per_em < 16.0 {
            return None;
        }

        // What an axis can do needs no imitation.
        let axes = tables.fvar().and_then(|fvar| fvar.axes()).unwrap_or_default();
        let has_axis = |tag: &[u8; 4]| axes.iter().any(|axis| axis.axis_tag() == Tag::new(tag));
        let mut imitation = variant.imitation_from(own_variant(&tables));
        let mut variations = Vec::new();
        if has_axis(b"wght") {
            variations.push(("wght", f32::from(variant.weight)));
            imitation.boldness = 0.0;
        }
        if variant.italic && (has_axis(b"ital") || has_axis(b"slnt")) {
            variations.push(if has_axis(b"ital") { ("ital", 1.0) } else { ("slnt", -14.0) });
            imitation.slants = false;
        }

        let mut font = harfrust::Font::new(file.bytes.clone(), file.index)?;
        if !variations.is_empty() {
            font = font.instance_builder().variations(&variations).build();
        }
        let [ascent, descent, line_gap] = match font.metrics().h_line() {
            Some(line) => [line.ascender, -line.descender, line.line_gap]
                .map(|units| (units.to_f64() / units_per_em).clamp(0.0, 4.0)),
            None => [0.8, 0.2, 0.0],
        };
        let shaper = Shaper::new(file.clone(), font, encoding(&tables)?);
        let mut ascii = 0;
        for code in 0..128u8 {
            if shaper.nominal_glyph(code.into()).is_some() {
                ascii |= 1 << code;
            }
        }
        Some(Self {
            slots: Slots::of_font(&tables, file.ligates),
            file,
            shaper,
            outlines: None,
            units_per_em,
            ascent,
            descent,
            line_gap,
            has_color,
            ascii,
            variations,
            imitation,
        })
    }

    #[inline]
    pub fn has_ascii(&self, byte: u8) -> bool {
        byte < 128 && self.ascii >> byte & 1 != 0
    }

    /// Whether rusttype can draw it. swash draws the rest.
    pub(super) fn suits_rusttype(&self) -> bool {
        !self.has_color
            && self.imitation == Imitation::default()
            && self.variations.is_empty()
            && self.file.data().len() < LARGE_FILE_BYTES
    }

    /// About the memory that it comes to hold, besides its file.
    pub(super) fn bytes(&self) -> usize {
        const TABLE_BYTES: usize = 256 << 10;
        if self.suits_rusttype() { TABLE_BYTES + self.file.data().len() } else { TABLE_BYTES }
    }
}

fn own_variant(tables: &FontRef<'_>) -> FontVariant {
    let Ok(os2) = tables.os2() else { return FontVariant::REGULAR };
    FontVariant { weight: os2.us_weight_class(), italic: os2.fs_selection().contains(SelectionFlags::ITALIC) }
}

/// `None` if the font has no character map.
fn encoding(tables: &FontRef<'_>) -> Option<Encoding> {
    const MAC_TURKISH: u32 = 18;
    match tables.cmap().ok()?.best_subtable() {
        Some((.., map)) if map.language() == MAC_TURKISH => Some(Encoding::MacTurkish),
        _ => Some(Encoding::Ordinary),
    }
}
