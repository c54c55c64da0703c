//! One stretch of text in one direction, as glyphs: splits it by face and script, and shapes each run.

use std::ops::Range;

use harfrust::{Direction, Script};
use rustc_hash::FxHashMap;

use super::faces::FaceId;
use super::fonts::Fonts;
use super::metrics::{AdvanceScale, Fixed, Metrics, fixed};
use super::shaper::ShapedGlyph;
use super::sheet::LoadedSheet;
use super::slots::Plainness;
use super::unicode;
use crate::error::Result;

const CACHE_BYTES: usize = 4 << 20;

/// Scripts whose letters keep their shape and advance, so that each can sit in a monospace column.
const UNJOINED: [Script; 7] =
    [Script::LATIN, Script::GREEK, Script::CYRILLIC, Script::HAN, Script::HIRAGANA, Script::KATAKANA, Script::HANGUL];

/// A glyph in a line that is still being laid out.
#[derive(Clone, Copy)]
pub(super) struct LineGlyph {
    pub face: FaceId,
    pub glyph: u32,
    /// The byte at which its characters start.
    pub cluster: usize,
    /// This includes spacing.
    pub advance: Fixed,
    pub x: Fixed,
    pub y: Fixed,
}

/// What decides where one run ends and the next starts.
#[derive(Clone, Copy)]
struct RunKind {
    face: FaceId,
    /// Punctuation and spaces have none, and join the run that they are in.
    script: Option<Script>,
}

impl RunKind {
    fn joins(self, other: Self) -> bool {
        self.face == other.face && (self.script.is_none() || other.script.is_none() || self.script == other.script)
    }

    fn script_or_latin(self) -> Script {
        self.script.unwrap_or(Script::LATIN)
    }
}

struct Run {
    bytes: Range<usize>,
    kind: RunKind,
}

#[derive(PartialEq, Eq, Hash)]
struct RunKey {
    face: FaceId,
    script: Script,
    direction: Direction,
}

#[derive(PartialEq, Eq, Hash)]
struct CharacterKey {
    primary_face: FaceId,
    character: char,
}

type RunsByText = FxHashMap<Box<str>, Box<[ShapedGlyph]>>;

/// Shaped runs in font units, so that they serve every size.
#[derive(Default)]
pub(super) struct RunCache {
    runs: FxHashMap<RunKey, RunsByText>,
    characters: FxHashMap<CharacterKey, RunKind>,
    pub bytes: usize,
}

/// Takes the glyphs of one run from font units to a line.
#[derive(Clone, Copy)]
struct RunScale {
    face: FaceId,
    start: usize,
    advances: AdvanceScale,
}

impl RunScale {
    #[inline(always)]
    fn apply(self, shaped: ShapedGlyph) -> LineGlyph {
        LineGlyph {
            face: self.face,
            glyph: shaped.glyph,
            cluster: self.start + shaped.cluster as usize,
            advance: self.advances.apply(shaped.advance),
            x: Fixed::from(shaped.x) * self.advances.unit,
            y: Fixed::from(-shaped.y) * self.advances.unit,
        }
    }
}

pub(super) struct RunShaper<'a> {
    pub fonts: &'a mut Fonts,
    pub cache: &'a mut RunCache,
    pub metrics: Metrics,
}

impl RunShaper<'_> {
    /// Appends the glyphs of `text[bytes]`, which has no tab or line break, from left to right.
    pub fn append(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        direction: Direction,
        line: &mut Vec<LineGlyph>,
    ) -> Result<()> {
        if let Some(sheet) = self.fonts.as_sheet(self.metrics.font) {
            append_cells(sheet, &self.metrics, text, bytes, line);
            return Ok(());
        }
        let is_left_to_right = direction == Direction::LeftToRight;
        // Most text is one run, which needs no splitting.
        if is_left_to_right && text[bytes.clone()].is_ascii() {
            let whole = Run { bytes: bytes.clone(), kind: RunKind { face: self.metrics.face, script: None } };
            if self.append_plain(text, &whole, line)? == Plainness::Plain {
                return Ok(());
            }
        }
        let mut runs = self.split(text, bytes);
        if !is_left_to_right {
            runs.reverse();
        }
        for run in runs {
            if self.cache.bytes > CACHE_BYTES {
                *self.cache = RunCache::default();
            }
            let may_be_plain = is_left_to_right && run.kind.script_or_latin() == Script::LATIN;
            if !may_be_plain || self.append_plain(text, &run, line)? == Plainness::NotPlain {
                self.append_shaped(text, &run, direction, line)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scale_of(&self, run: &Run) -> RunScale {
        let face = run.kind.face;
        let advances = if face == self.metrics.face {
            self.metrics.advance_scale()
        } else {
            AdvanceScale { unit: fixed(self.metrics.size_px / self.fonts.faces.get(face).units_per_em), column: 0 }
        };
        RunScale { face, start: run.bytes.start, advances }
    }

    /// Appends a run without the shaper, or nothing if it is not plain.
    fn append_plain(&mut self, text: &str, run: &Run, line: &mut Vec<LineGlyph>) -> Result<Plainness> {
        let first = line.len();
        let scale = self.scale_of(run);
        let face = self.fonts.faces.get_mut(run.kind.face);
        let run_text = &text[run.bytes.clone()];
        let plainness = face.slots.place(&mut face.shaper, run_text, |glyph| line.push(scale.apply(glyph)))?;
        match plainness {
            Plainness::Plain => self.add_spacing(&mut line[first..], text, run),
            Plainness::NotPlain => line.truncate(first),
        }
        Ok(plainness)
    }

    fn append_shaped(&mut self, text: &str, run: &Run, direction: Direction, line: &mut Vec<LineGlyph>) -> Result<()> {
        let first = line.len();
        let scale = self.scale_of(run);
        let face = run.kind.face;
        let script = run.kind.script_or_latin();
        let run_text = &text[run.bytes.clone()];
        let cached = self.cache.runs.entry(RunKey { face, script, direction }).or_default();
        if let Some(shaped) = cached.get(run_text) {
            line.extend(shaped.iter().map(|&glyph| scale.apply(glyph)));
        } else {
            let shaped = self.fonts.faces.get_mut(face).shaper.shape(run_text, script, direction)?;
            line.extend(shaped.iter().map(|&glyph| scale.apply(glyph)));
            self.cache.bytes += 64 + run_text.len() + size_of_val(&shaped[..]);
            cached.insert(run_text.into(), shaped.into());
        }
        self.add_spacing(&mut line[first..], text, run);
        Ok(())
    }

    /// Gives the glyphs of a run their columns and their spacing.
    #[inline(always)]
    fn add_spacing(&self, glyphs: &mut [LineGlyph], text: &str, run: &Run) {
        let Metrics { column, spacing, .. } = self.metrics;
        if column > 0 && run.kind.face != self.metrics.face {
            fit_to_columns(glyphs, text, run.kind.script_or_latin(), column);
        }
        if spacing != 0 {
            for cluster in glyphs.chunk_by_mut(|a, b| a.cluster == b.cluster) {
                if cluster.iter().any(|glyph| glyph.advance != 0) {
                    cluster[cluster.len() - 1].advance += spacing;
                }
            }
        }
    }

    fn split(&mut self, text: &str, bytes: Range<usize>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::with_capacity(16);
        let mut start = bytes.start;
        while start < bytes.end {
            let rest = &text[start..bytes.end];
            let mut piece = self.leading_ascii(rest);
            let kind = if piece.is_empty() {
                piece = unicode::first_grapheme(rest);
                self.kind_of(piece)
            } else {
                RunKind { face: self.metrics.face, script: piece.chars().find_map(unicode::script) }
            };
            let end = start + piece.len();
            match runs.last_mut() {
                Some(run) if run.kind.joins(kind) => {
                    run.kind.script = run.kind.script.or(kind.script);
                    run.bytes.end = end;
                }
                _ => runs.push(Run { bytes: start..end, kind }),
            }
            start = end;
        }
        runs
    }

    /// The ASCII that starts `text` and that the font has, but for a last character that a mark might join.
    #[inline(always)]
    fn leading_ascii<'t>(&self, text: &'t str) -> &'t str {
        let face = self.fonts.faces.get(self.metrics.face);
        let length = text.bytes().take_while(|&byte| face.has_ascii(byte)).count();
        if length == text.len() { text } else { &text[..length.saturating_sub(1)] }
    }

    fn kind_of(&mut self, grapheme: &str) -> RunKind {
        let Metrics { face: primary_face, variant, .. } = self.metrics;
        let mut find = || RunKind {
            face: self.fonts.face_for(primary_face, grapheme, variant),
            script: grapheme.chars().find_map(unicode::script),
        };
        let Ok(character) = grapheme.parse() else { return find() };
        *self.cache.characters.entry(CharacterKey { primary_face, character }).or_insert_with(|| {
            self.cache.bytes += 32;
            find()
        })
    }
}

/// Fits glyphs of a fallback face to whole columns: each character of an unjoined script, or else the run as a whole.
fn fit_to_columns(glyphs: &mut [LineGlyph], text: &str, script: Script, column: Fixed) {
    let is_unjoined = UNJOINED.contains(&script);
    for group in glyphs.chunk_by_mut(|a, b| !is_unjoined || a.cluster == b.cluster) {
        let width: Fixed = group.iter().map(|glyph| glyph.advance).sum();
        let columns = if is_unjoined && width > 0 {
            unicode::columns(unicode::first_grapheme(&text[group[0].cluster..]))
        } else {
            (width + column - 1) / column
        };
        let slack = columns * column - width;
        for glyph in group.iter_mut() {
            glyph.x += slack / 2;
        }
        group[group.len() - 1].advance += slack;
    }
}

/// Each glyph advances from the start of its own ink to that of the next, so that the first one's starts at the pen.
fn append_cells(sheet: &LoadedSheet, metrics: &Metrics, text: &str, bytes: Range<usize>, line: &mut Vec<LineGlyph>) {
    let mut characters = text[bytes.clone()].char_indices().peekable();
    let mut known_extent = None;
    while let Some((offset, c)) = characters.next() {
        let cell = sheet.cell(c);
        let extent = known_extent.unwrap_or_else(|| sheet.extent(cell));
        let mut next_ink = extent.right;
        if let Some(&(_, next)) = characters.peek() {
            let next_cell = sheet.cell(next);
            let next_extent = sheet.extent(next_cell);
            next_ink = sheet.advance(cell, next_cell) + next_extent.left;
            known_extent = Some(next_extent);
        }
        line.push(LineGlyph {
            face: metrics.face,
            glyph: sheet.glyph(c),
            cluster: bytes.start + offset,
            advance: Fixed::from(next_ink - extent.left) * metrics.unit + metrics.spacing,
            x: Fixed::from(-extent.left) * metrics.unit,
            y: 0,
        });
    }
}
