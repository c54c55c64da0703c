//! Turns a run of text into glyphs, by the rules of one face.

use harfrust::{Buffer, BufferFlags, Direction, Feature, Script, ShapeOptions, ShapePlan, ShaperFont, Tag};

use super::face::FontFile;
use crate::error::Result;

/// The features that are off for a font that never ligates.
pub(super) const LIGATURES: [&[u8; 4]; 3] = [b"liga", b"clig", b"calt"];

/// After a longer run than this the shaper's buffer is freed, or each face would keep room for its longest.
const MAX_KEPT_RUN_BYTES: usize = 4096;

/// A glyph from the shaper, in font units with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShapedGlyph {
    pub glyph: u32,
    /// The byte in the run at which its characters start.
    pub cluster: u32,
    pub advance: i32,
    pub x: i32,
    pub y: i32,
}

struct Plan {
    script: Script,
    direction: Direction,
    plan: ShapePlan,
}

/// How a face's character map is to be read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ordinary,
    /// The shaper reads every Macintosh character map as Roman, from which the Turkish one differs in six letters.
    MacTurkish,
}

impl Encoding {
    /// The character to ask the shaper for, to get the glyph of `c`.
    fn substitute(self, c: char) -> char {
        if self == Self::Ordinary {
            return c;
        }
        match c {
            'Ğ' => '⁄',
            'ğ' => '€',
            'İ' => '‹',
            'ı' => '›',
            'Ş' => 'ﬁ',
            'ş' => 'ﬂ',
            _ => c,
        }
    }
}

pub(crate) struct Shaper {
    file: FontFile,
    font: harfrust::Font,
    features: Vec<Feature>,
    encoding: Encoding,
    plans: Vec<Plan>,
    buffer: Buffer,
}

impl Shaper {
    pub(super) fn new(file: FontFile, font: harfrust::Font, encoding: Encoding) -> Self {
        let mut features = Vec::new();
        if !file.ligates {
            features.extend(LIGATURES.map(|tag| Feature::new(Tag::new(tag), 0, ..)));
        }
        Self { file, font, features, encoding, plans: Vec::new(), buffer: Buffer::new() }
    }

    /// The glyph that the font's character map gives.
    pub fn nominal_glyph(&self, c: char) -> Option<u32> {
        let glyph = self.font.charmap().map_unicode(self.encoding.substitute(c))?.to_u32();
        (glyph != super::face::MISSING_GLYPH).then_some(glyph)
    }

    pub fn shape(&mut self, text: &str, script: Script, direction: Direction) -> Result<Vec<ShapedGlyph>> {
        let shaped = self.file.guard(|| {
            let known = self.plans.iter().position(|plan| plan.script == script && plan.direction == direction);
            let index = known.unwrap_or(self.plans.len());
            if known.is_none() {
                let plan = ShapePlan::new(&self.font, direction, Some(script), None, &self.features);
                self.plans.push(Plan { script, direction, plan });
            }

            let buffer = &mut self.buffer;
            buffer.clear();
            for (offset, c) in text.char_indices() {
                buffer.push(self.encoding.substitute(c).into(), offset as u32);
            }
            buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
            buffer.set_script(Some(script));
            buffer.set_direction(direction);
            let options = ShapeOptions::new().plan(Some(&self.plans[index].plan)).features(&self.features);
            harfrust::shape(&ShaperFont::new(&self.font), buffer, options).ok()?;

            let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions());
            let shaped = glyphs.map(|(info, position)| ShapedGlyph {
                glyph: info.glyph_id,
                cluster: info.cluster,
                advance: position.x_advance,
                x: position.x_offset,
                y: position.y_offset,
            });
            Some(shaped.collect())
        });
        if text.len() > MAX_KEPT_RUN_BYTES {
            self.buffer = Buffer::new();
        }
        shaped
    }
}
