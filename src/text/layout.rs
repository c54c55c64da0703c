//! Any text as placed glyphs: paragraphs, direction, tabs, wrapping and alignment.

use std::ops::Range;

use harfrust::Direction;
use unicode_bidi::ParagraphBidiInfo;

use super::ansi::{self, Decoded};
use super::faces::FaceId;
use super::metrics::{Fixed, whole_px};
use super::runs::{LineGlyph, RunShaper};
use super::style::Align;
use super::unicode;
use super::wrap::{LineBuilder, wrap};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::{Area, FAR_PX, SizePx};

const TAB_SPACES: i64 = 8;

/// A glyph with its pen, relative to the point that the text is drawn at. `y` is the top of its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlacedGlyph {
    pub face: FaceId,
    pub glyph: u32,
    pub x: i32,
    pub y: i32,
    /// What an escape code set.
    pub color: Option<Color>,
}

/// A background that an escape code set.
#[derive(Clone, Copy)]
pub(crate) struct Highlight {
    pub area: Area,
    pub color: Color,
}

#[derive(Default)]
pub(crate) struct TextLayout {
    pub glyphs: Vec<PlacedGlyph>,
    pub highlights: Vec<Highlight>,
    pub size: SizePx,
}

pub(super) fn lay_out(shaper: RunShaper<'_>, bytes: &[u8], align: Align, wrap_px: Option<i32>) -> Result<TextLayout> {
    let decoded = &ansi::decode(bytes);
    let room = decoded.text.len().min(1024);
    let mut builder = LayoutBuilder {
        shaper,
        decoded,
        align,
        paragraph: Paragraph::default(),
        line: Vec::with_capacity(room),
        layout: TextLayout { glyphs: Vec::with_capacity(room), ..TextLayout::default() },
    };
    let mut start = 0;
    for text in decoded.text.split('\n') {
        builder.add_paragraph(Paragraph::new(text, start), wrap_px)?;
        start += text.len() + 1;
    }
    Ok(builder.layout)
}

#[derive(Default)]
struct Paragraph<'a> {
    text: &'a str,
    /// Where it starts in the whole text.
    start: usize,
    /// Only a paragraph with right-to-left characters has this.
    bidi: Option<ParagraphBidiInfo<'a>>,
}

impl<'a> Paragraph<'a> {
    fn new(text: &'a str, start: usize) -> Self {
        let is_mixed = !text.is_ascii() && text.chars().any(unicode::is_right_to_left);
        Self { text, start, bidi: is_mixed.then(|| ParagraphBidiInfo::new(text, None)) }
    }
}

/// A layout that is being made, one line at a time.
struct LayoutBuilder<'a> {
    shaper: RunShaper<'a>,
    decoded: &'a Decoded<'a>,
    align: Align,
    paragraph: Paragraph<'a>,
    /// The line on trial, in visual order.
    line: Vec<LineGlyph>,
    layout: TextLayout,
}

impl<'a> LayoutBuilder<'a> {
    fn add_paragraph(&mut self, paragraph: Paragraph<'a>, wrap_px: Option<i32>) -> Result<()> {
        let text = paragraph.text;
        self.paragraph = paragraph;
        let width_px = self.try_line(0..text.len())?;
        let Some(wrap_px) = wrap_px.filter(|&wrap_px| width_px > wrap_px) else {
            self.keep_line();
            return Ok(());
        };
        let mut width_before = vec![0; text.len() + 1];
        for glyph in &self.line {
            width_before[glyph.cluster + 1] += glyph.advance;
        }
        for byte in 0..text.len() {
            width_before[byte + 1] += width_before[byte];
        }
        wrap(text, &width_before, self.shaper.metrics.spacing, wrap_px, self)
    }

    /// No spacing follows a line's last glyph.
    fn line_width_px(&self) -> i32 {
        let total = total_advance(&self.line);
        if total == 0 { 0 } else { whole_px((total - self.shaper.metrics.spacing).max(0)) }
    }

    /// Adds to the line a part of the paragraph that goes in one direction.
    fn append(&mut self, bytes: Range<usize>, direction: Direction) -> Result<()> {
        let text = self.paragraph.text;
        let mut pieces = Vec::new();
        let mut start = bytes.start;
        for offset in memchr::memchr_iter(b'\t', text[bytes.clone()].as_bytes()) {
            let tab = bytes.start + offset;
            pieces.push(start..tab);
            pieces.push(tab..tab + 1);
            start = tab + 1;
        }
        if pieces.is_empty() {
            return self.shaper.append(text, bytes, direction, &mut self.line);
        }
        pieces.push(start..bytes.end);
        if direction == Direction::RightToLeft {
            pieces.reverse();
        }
        // `pen` is the width of the line's first `counted` glyphs, so that many tabs do not add it up again and again.
        let mut pen = 0;
        let mut counted = 0;
        for piece in pieces {
            if &text[piece.clone()] != "\t" {
                self.shaper.append(text, piece, direction, &mut self.line)?;
                continue;
            }
            pen += total_advance(&self.line[counted..]);
            counted = self.line.len();
            // A tab is a space that stretches to the next stop.
            self.shaper.append(" ", 0..1, Direction::LeftToRight, &mut self.line)?;
            if let Some(space) = self.line.get_mut(counted) {
                let stop = (space.advance * TAB_SPACES).max(1);
                space.cluster = piece.start;
                space.advance = stop - pen.rem_euclid(stop);
            }
        }
        Ok(())
    }
}

fn total_advance(glyphs: &[LineGlyph]) -> Fixed {
    glyphs.iter().map(|glyph| glyph.advance).sum()
}

impl LineBuilder for LayoutBuilder<'_> {
    type Error = Error;

    fn try_line(&mut self, bytes: Range<usize>) -> Result<i32> {
        self.line.clear();
        match &self.paragraph.bidi {
            Some(bidi) if !bytes.is_empty() => {
                let (levels, runs) = bidi.visual_runs(bytes);
                for run in runs {
                    let is_right_to_left = levels[run.start].is_rtl();
                    self.append(run, if is_right_to_left { Direction::RightToLeft } else { Direction::LeftToRight })?;
                }
            }
            _ => self.append(bytes, Direction::LeftToRight)?,
        }
        Ok(self.line_width_px())
    }

    fn keep_line(&mut self) {
        let width_px = self.line_width_px();
        let left = self.align.start_px(width_px);
        let top = self.layout.size.height;
        let bottom = top + self.shaper.metrics.line_px;
        let start = self.paragraph.start;
        let mut pen = 0;
        let mut rest = &self.line[..];
        while let Some(first) = rest.first() {
            let span = self.decoded.span_at(start + first.cluster);
            let count = rest.iter().take_while(|glyph| span.bytes.contains(&(start + glyph.cluster))).count();
            let span_left = left + whole_px(pen);
            self.layout.glyphs.extend(rest[..count].iter().map(|glyph| {
                let x = left + whole_px(pen + glyph.x);
                let y = top + whole_px(glyph.y);
                pen += glyph.advance;
                PlacedGlyph { face: glyph.face, glyph: glyph.glyph, x, y, color: span.colors.foreground }
            }));
            if let Some(color) = span.colors.background {
                let area = Area::new(span_left, top, left + whole_px(pen), bottom);
                self.layout.highlights.push(Highlight { area, color });
            }
            rest = &rest[count..];
        }
        self.layout.size.width = self.layout.size.width.max(width_px);
        self.layout.size.height = bottom.min(FAR_PX / 2);
    }
}
