//! One loaded font face, and the shaper.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use harfrust::{Buffer, BufferFlags, Direction, Feature, Script, ShapeOptions, ShapePlan, ShaperFont, Tag};
use read_fonts::TableProvider;

use super::raster::Outlines;
use super::slots::Slots;
use crate::error::{Error, Result, error};

pub(crate) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The weight and slant that a style asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Cut {
    pub weight: u16,
    pub italic: bool,
}

impl Cut {
    pub const REGULAR: Self = Self { weight: 400, italic: false };
}

/// A font file in memory, and which of its faces is meant.
#[derive(Clone)]
pub(crate) struct Source {
    /// What to call it in messages.
    pub name: Arc<str>,
    pub bytes: Bytes,
    pub index: u32,
    /// The built-in fonts never ligate: a debug HUD shows `!=` and `->` as they are.
    pub literal: bool,
}

impl Source {
    pub fn data(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    pub fn damaged(&self) -> Error {
        error!(InvalidInput, "the font {} is damaged or unsupported; use a .ttf, .otf or .ttc file", self.name)
    }

    /// Runs code of the font libraries, some of which panic on damaged files.
    pub fn guard<T>(&self, read: impl FnOnce() -> Option<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(read)).ok().flatten().ok_or_else(|| self.damaged())
    }
}

/// A glyph from the shaper, in font units with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shaped {
    pub glyph: u32,
    /// The byte in the run at which its characters start.
    pub cluster: u32,
    pub advance: i32,
    pub x: i32,
    pub y: i32,
}

/// Shapes runs of text in one face.
pub(crate) struct Shaper {
    source: Source,
    pub font: harfrust::Font,
    features: Vec<Feature>,
    is_mac_turkish: bool,
    plans: Vec<(Script, Direction, ShapePlan)>,
    buffer: Buffer,
}

/// The features that are off for literal fonts.
pub(super) const LIGATURES: [&[u8; 4]; 3] = [b"liga", b"clig", b"calt"];

/// The shaper reads every Macintosh character map as Roman, from which the Turkish one differs in six letters.
fn as_mapped(c: char, is_mac_turkish: bool) -> char {
    const PLACES: [(char, char); 6] = [('Ğ', '⁄'), ('ğ', '€'), ('İ', '‹'), ('ı', '›'), ('Ş', 'ﬁ'), ('ş', 'ﬂ')];
    PLACES.iter().find(|place| is_mac_turkish && place.0 == c).map_or(c, |place| place.1)
}

impl Shaper {
    pub fn shape(&mut self, text: &str, script: Script, right_to_left: bool) -> Result<Vec<Shaped>> {
        let direction = if right_to_left { Direction::RightToLeft } else { Direction::LeftToRight };
        self.source.guard(|| {
            let known = self.plans.iter().position(|plan| plan.0 == script && plan.1 == direction);
            let plan = known.unwrap_or_else(|| {
                let plan = ShapePlan::new(&self.font, direction, Some(script), None, &self.features);
                self.plans.push((script, direction, plan));
                self.plans.len() - 1
            });
            let buffer = &mut self.buffer;
            buffer.clear();
            text.char_indices()
                .for_each(|(offset, c)| buffer.push(as_mapped(c, self.is_mac_turkish).into(), offset as u32));
            buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
            buffer.set_script(Some(script));
            buffer.set_direction(direction);
            let options = ShapeOptions::new().plan(Some(&self.plans[plan].2)).features(&self.features);
            harfrust::shape(&ShaperFont::new(&self.font), buffer, options).ok()?;
            let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions());
            let shaped = glyphs.map(|(info, at)| Shaped {
                glyph: info.glyph_id,
                cluster: info.cluster,
                advance: at.x_advance,
                x: at.x_offset,
                y: at.y_offset,
            });
            Some(shaped.collect())
        })
    }
}

pub(crate) struct Face {
    pub source: Source,
    pub shaper: Shaper,
    pub slots: Slots,
    pub outlines: Option<Outlines>,
    pub units_per_em: f64,
    /// Above and below the baseline, and between lines, in ems.
    pub ascent: f64,
    pub descent: f64,
    pub line_gap: f64,
    pub has_color: bool,
    /// A bit for each ASCII character that it has.
    ascii: u128,
    /// Axis values, for a variable font.
    pub variations: Vec<(&'static str, f32)>,
    /// Whether weight and slant are imitated, because the font has none of its own.
    pub embolden: bool,
    pub slant: bool,
}

impl Face {
    pub fn new(source: Source, cut: Cut) -> Result<Self> {
        source.clone().guard(|| Self::read(source, cut))
    }

    fn read(source: Source, cut: Cut) -> Option<Self> {
        let tables = read_fonts::FontRef::from_index(source.data(), source.index).ok()?;
        let has = |tag: &[u8; 4]| tables.table_data(Tag::new(tag)).is_some_and(|table| !table.is_empty());
        let has_color = [b"CBDT", b"sbix", b"COLR"].into_iter().any(has);
        let has_outlines = [b"glyf", b"CFF ", b"CFF2"].into_iter().any(has);
        let complete = tables.cmap().is_ok() && tables.hmtx().is_ok() && (has_color || has_outlines);
        let units_per_em = f64::from(tables.head().ok()?.units_per_em());
        if !complete || units_per_em < 16.0 {
            return None;
        }

        let axes = tables.fvar().and_then(|fvar| fvar.axes()).unwrap_or_default();
        let varies = |tag: &[u8; 4]| axes.iter().any(|axis| axis.axis_tag() == Tag::new(tag));
        let mut variations = Vec::new();
        if varies(b"wght") {
            variations.push(("wght", f32::from(cut.weight)));
        }
        let slant_axis = [(b"ital", ("ital", 1.0)), (b"slnt", ("slnt", -14.0))].into_iter().find(|axis| varies(axis.0));
        variations.extend(slant_axis.filter(|_| cut.italic).map(|axis| axis.1));
        let own = tables.os2().map_or(Cut::REGULAR, |os2| Cut {
            weight: os2.us_weight_class(),
            italic: os2.fs_selection().contains(read_fonts::tables::os2::SelectionFlags::ITALIC),
        });

        let mut font = harfrust::Font::new(source.bytes.clone(), source.index)?;
        if !variations.is_empty() {
            font = font.instance_builder().variations(&variations).build();
        }
        let line = font.metrics().h_line();
        let [ascent, descent, line_gap] = line.map_or([0.8, 0.2, 0.0], |line| {
            [line.ascender, -line.descender, line.line_gap].map(|units| (units.to_f64() / units_per_em).clamp(0.0, 4.0))
        });
        let off = LIGATURES.iter().filter(|_| source.literal).map(|tag| Feature::new(Tag::new(tag), 0, ..));
        const MAC_TURKISH: u32 = 18;
        let is_mac_turkish = tables.cmap().ok()?.best_subtable().is_some_and(|(.., map)| map.language() == MAC_TURKISH);
        let has_glyph =
            |code: &u8| font.charmap().map_unicode(char::from(*code)).is_some_and(|glyph| glyph.to_u32() != 0);
        Some(Self {
            ascii: (0..128).filter(has_glyph).map(|code| 1 << code).sum(),
            slots: Slots::new(&tables, source.literal),
            embolden: cut.weight >= 600 && own.weight < 600 && !varies(b"wght"),
            slant: cut.italic && !own.italic && slant_axis.is_none(),
            shaper: Shaper {
                source: source.clone(),
                font,
                features: off.collect(),
                is_mac_turkish,
                plans: Vec::new(),
                buffer: Buffer::new(),
            },
            outlines: None,
            source,
            units_per_em,
            ascent,
            descent,
            line_gap,
            has_color,
            variations,
        })
    }

    #[inline]
    pub fn has_ascii(&self, byte: u8) -> bool {
        byte < 128 && self.ascii >> byte & 1 != 0
    }

    /// The glyph that the font's character map gives.
    pub fn glyph(&self, c: char) -> Option<u32> {
        self.shaper
            .font
            .charmap()
            .map_unicode(as_mapped(c, self.shaper.is_mac_turkish))
            .map(|glyph| glyph.to_u32())
            .filter(|&glyph| glyph != 0)
    }
}
