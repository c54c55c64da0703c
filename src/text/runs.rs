//! One stretch of text in one direction, as glyphs: splits it by font and script, and shapes each run.

use std::ops::Range;

use harfrust::Script;
use rustc_hash::FxHashMap;

use super::face::Shaped;
use super::fonts::{FaceId, Fonts};
use super::sheet::Grid;
use super::strike::{Fixed, Metrics, fixed};
use super::unicode;
use crate::error::Result;

/// Bytes of shaped runs to keep.
const CACHE_BYTES: usize = 4 << 20;

/// Scripts whose letters keep their shape and advance, so that each can sit in a monospace column.
const UNJOINED: [Script; 7] =
    [Script::LATIN, Script::GREEK, Script::CYRILLIC, Script::HAN, Script::HIRAGANA, Script::KATAKANA, Script::HANGUL];

/// A glyph in a line that is still being laid out.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub face: FaceId,
    pub glyph: u32,
    /// The byte at which its characters start.
    pub cluster: usize,
    /// Spacing included.
    pub advance: Fixed,
    pub x: Fixed,
    pub y: Fixed,
}

struct Run {
    bytes: Range<usize>,
    face: FaceId,
    script: Option<Script>,
}

type Runs = FxHashMap<Box<str>, Box<[Shaped]>>;

/// Shaped runs in font units, so that they serve every size.
#[derive(Default)]
pub(super) struct RunCache {
    runs: FxHashMap<(FaceId, Script, bool), Runs>,
    /// The face and the script of a character, by the face that was asked for.
    characters: FxHashMap<(FaceId, char), (FaceId, Option<Script>)>,
    pub bytes: usize,
}

pub(super) struct Setter<'a> {
    pub fonts: &'a mut Fonts,
    pub cache: &'a mut RunCache,
    pub metrics: Metrics,
}

impl Setter<'_> {
    /// Appends the glyphs of `text[bytes]`, which has no tab or line break, from left to right.
    pub fn set(&mut self, text: &str, bytes: Range<usize>, right_to_left: bool, out: &mut Vec<Item>) -> Result<()> {
        if let Some(grid) = self.fonts.grid(self.metrics.font) {
            set_cells(grid, &self.metrics, text, bytes, out);
            return Ok(());
        }
        // Most text is one run, which needs no splitting.
        let whole = Run { bytes: bytes.clone(), face: self.metrics.face, script: None };
        if !right_to_left && text[bytes.clone()].is_ascii() && self.set_plain(text, &whole, out)? {
            return Ok(());
        }
        let mut runs = self.split(text, bytes);
        if right_to_left {
            runs.reverse();
        }
        for run in runs {
            let is_latin = run.script.is_none_or(|script| script == Script::LATIN) && !right_to_left;
            if !(is_latin && self.set_plain(text, &run, out)?) {
                self.set_shaped(text, &run, right_to_left, out)?;
            }
        }
        Ok(())
    }

    /// What makes an item of each glyph of this run.
    #[inline(always)]
    fn scaler(&mut self, run: &Run) -> impl Fn(Shaped) -> Item + use<> {
        let (metrics, face, start) = (self.metrics, run.face, run.bytes.start);
        let unit = if face == metrics.face {
            metrics.unit
        } else {
            fixed(metrics.size_px / self.fonts.face(face).units_per_em)
        };
        let advance = metrics.advance(face, unit);
        move |glyph| Item {
            face,
            glyph: glyph.glyph,
            cluster: start + glyph.cluster as usize,
            advance: advance(glyph.advance),
            x: Fixed::from(glyph.x) * unit,
            y: Fixed::from(-glyph.y) * unit,
        }
    }

    /// Sets a run from the table. Says whether that could be done.
    fn set_plain(&mut self, text: &str, run: &Run, out: &mut Vec<Item>) -> Result<bool> {
        let (first, scale, face) = (out.len(), self.scaler(run), self.fonts.face(run.face));
        let is_plain = face.slots.place(&mut face.shaper, &text[run.bytes.clone()], |glyph| out.push(scale(glyph)))?;
        if is_plain {
            self.space(&mut out[first..], text, run)
        } else {
            out.truncate(first)
        }
        Ok(is_plain)
    }

    fn set_shaped(&mut self, text: &str, run: &Run, right_to_left: bool, out: &mut Vec<Item>) -> Result<()> {
        if self.cache.bytes > CACHE_BYTES {
            *self.cache = RunCache::default();
        }
        let (first, scale, script) = (out.len(), self.scaler(run), run.script.unwrap_or(Script::LATIN));
        let (known, own) =
            (self.cache.runs.entry((run.face, script, right_to_left)).or_default(), &text[run.bytes.clone()]);
        if let Some(shaped) = known.get(own) {
            out.extend(shaped.iter().copied().map(scale));
        } else {
            let shaped = self.fonts.face(run.face).shaper.shape(own, script, right_to_left)?;
            out.extend(shaped.iter().copied().map(scale));
            self.cache.bytes += 64 + own.len() + size_of_val(&shaped[..]);
            known.insert(own.into(), shaped.into());
        }
        self.space(&mut out[first..], text, run);
        Ok(())
    }

    /// Gives the items of a run their columns and their spacing.
    #[inline(always)]
    fn space(&self, items: &mut [Item], text: &str, run: &Run) {
        if self.metrics.column > 0 && run.face != self.metrics.face {
            keep_columns(items, text, UNJOINED.contains(&run.script.unwrap_or(Script::LATIN)), self.metrics.column);
        }
        if self.metrics.spacing != 0 {
            for cluster in items.chunk_by_mut(|a, b| a.cluster == b.cluster) {
                if cluster.iter().any(|item| item.advance != 0) {
                    cluster[cluster.len() - 1].advance += self.metrics.spacing;
                }
            }
        }
    }

    fn split(&mut self, text: &str, bytes: Range<usize>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::with_capacity(16);
        let mut start = bytes.start;
        while start < bytes.end {
            let rest = &text[start..bytes.end];
            // ASCII that the font has is taken in one piece, but for a last character that a mark might join.
            let primary = self.fonts.face(self.metrics.face);
            let ascii = rest.bytes().take_while(|&byte| primary.has_ascii(byte)).count();
            let (grapheme, (face, script)) =
                match &rest[..if ascii == rest.len() { ascii } else { ascii.saturating_sub(1) }] {
                    "" => {
                        let grapheme = unicode::first_grapheme(rest);
                        (grapheme, self.classify(grapheme))
                    }
                    piece => (piece, (self.metrics.face, piece.chars().find_map(unicode::script))),
                };
            match runs.last_mut() {
                Some(run) if run.face == face && (script.is_none() || run.script.is_none() || run.script == script) => {
                    run.script = run.script.or(script);
                    run.bytes.end = start + grapheme.len();
                }
                _ => runs.push(Run { bytes: start..start + grapheme.len(), face, script }),
            }
            start += grapheme.len();
        }
        runs
    }

    fn classify(&mut self, grapheme: &str) -> (FaceId, Option<Script>) {
        let Metrics { face, cut, .. } = self.metrics;
        let mut find = || (self.fonts.covering(face, grapheme, cut), grapheme.chars().find_map(unicode::script));
        let Ok(c) = grapheme.parse() else { return find() };
        *self.cache.characters.entry((face, c)).or_insert_with(|| {
            self.cache.bytes += 32;
            find()
        })
    }
}

/// Fits glyphs of a fallback font to whole columns: each character if they are `separate`, else the run as a whole.
fn keep_columns(items: &mut [Item], text: &str, separate: bool, column: Fixed) {
    for group in items.chunk_by_mut(|a, b| !separate || a.cluster == b.cluster) {
        let width: Fixed = group.iter().map(|item| item.advance).sum();
        let columns = if separate && width > 0 {
            unicode::columns(unicode::first_grapheme(&text[group[0].cluster..]))
        } else {
            (width + column - 1) / column
        };
        let slack = columns * column - width;
        group.iter_mut().for_each(|item| item.x += slack / 2);
        group[group.len() - 1].advance += slack;
    }
}

/// Each item advances from the start of its own ink to that of the next, so that the first one's starts at the pen.
fn set_cells(grid: &Grid, metrics: &Metrics, text: &str, bytes: Range<usize>, out: &mut Vec<Item>) {
    let describe = |(offset, c): (usize, char)| (offset, c, grid.cell(c), grid.extent(grid.cell(c)));
    let mut cells = text[bytes.clone()].char_indices().map(describe).peekable();
    while let Some((offset, c, cell, (left, right))) = cells.next() {
        let advance =
            cells.peek().map_or(right, |&(.., next, (next_left, _))| grid.advance(cell, next) + next_left) - left;
        out.push(Item {
            face: metrics.face,
            glyph: grid.glyph(c),
            cluster: bytes.start + offset,
            advance: Fixed::from(advance) * metrics.unit + metrics.spacing,
            x: Fixed::from(-left) * metrics.unit,
            y: 0,
        });
    }
}
