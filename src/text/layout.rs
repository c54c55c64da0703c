//! Any text as placed glyphs: paragraphs, direction, tabs, wrapping and alignment.

use std::ops::Range;

use unicode_bidi::ParagraphBidiInfo;

use super::ansi::{self, Decoded};
use super::fonts::FaceId;
use super::runs::{Item, Setter};
use super::strike::{Fixed, whole_px};
use super::style::Align;
use super::unicode;
use super::wrap::{Lines, wrap};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::{Area, FAR_PX};

const TAB_SPACES: i64 = 8;

/// A glyph with its pen, relative to the point that the text is drawn at. `y` is the top of its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placed {
    pub face: FaceId,
    pub glyph: u32,
    pub x: i32,
    pub y: i32,
    /// What an escape code set.
    pub color: Option<Color>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub glyphs: Vec<Placed>,
    /// The backgrounds that escape codes set.
    pub highlights: Vec<(Area, Color)>,
    pub width_px: i32,
    pub height_px: i32,
}

#[derive(Default)]
struct Paragraph<'a> {
    text: &'a str,
    bidi: Option<ParagraphBidiInfo<'a>>,
}

/// A layout that is being made, one line at a time.
struct Page<'a> {
    setter: Setter<'a>,
    decoded: &'a Decoded<'a>,
    paragraph: Paragraph<'a>,
    /// Where the paragraph starts in `decoded`.
    start: usize,
    align: Align,
    /// The line at hand.
    items: Vec<Item>,
    layout: Layout,
}

impl Lines for Page<'_> {
    type Error = Error;

    fn set(&mut self, bytes: Range<usize>) -> Result<i32> {
        self.setter.set_line(&self.paragraph, bytes, &mut self.items).map(whole_px)
    }

    fn keep(&mut self) {
        self.setter.place(&self.items, self.decoded, self.start, self.align, &mut self.layout);
    }
}

impl Setter<'_> {
    pub fn lay_out(self, bytes: &[u8], align: Align, wrap_px: Option<i32>) -> Result<Layout> {
        let (decoded, room, spacing) = (&ansi::decode(bytes), bytes.len().min(1024), self.metrics.spacing);
        let (items, layout) =
            (Vec::with_capacity(room), Layout { glyphs: Vec::with_capacity(room), ..Layout::default() });
        let mut page = Page { setter: self, decoded, paragraph: Paragraph::default(), start: 0, align, items, layout };
        for text in decoded.text.split('\n') {
            let bidi = (!text.is_ascii() && text.chars().any(unicode::is_right_to_left))
                .then(|| ParagraphBidiInfo::new(text, None));
            page.paragraph = Paragraph { text, bidi };
            let width_px = page.set(0..text.len())?;
            if let Some(wrap_px) = wrap_px.filter(|&wrap_px| width_px > wrap_px) {
                let mut before = vec![0; text.len() + 1];
                page.items.iter().for_each(|item| before[item.cluster + 1] += item.advance);
                for byte in 0..text.len() {
                    before[byte + 1] += before[byte];
                }
                wrap(text, &before, spacing, wrap_px, &mut page)?;
            } else {
                page.keep();
            }
            page.start += text.len() + 1;
        }
        Ok(page.layout)
    }

    fn width(&self, items: &[Item]) -> Fixed {
        let total: Fixed = items.iter().map(|item| item.advance).sum();
        if total == 0 { 0 } else { (total - self.metrics.spacing).max(0) }
    }

    /// Replaces `items` with part of a paragraph in visual order, and returns its width.
    fn set_line(&mut self, paragraph: &Paragraph<'_>, bytes: Range<usize>, items: &mut Vec<Item>) -> Result<Fixed> {
        items.clear();
        match &paragraph.bidi {
            Some(bidi) if !bytes.is_empty() => {
                let (levels, runs) = bidi.visual_runs(bytes);
                for run in runs {
                    self.set_with_tabs(paragraph.text, run.clone(), levels[run.start].is_rtl(), items)?;
                }
            }
            _ => self.set_with_tabs(paragraph.text, bytes, false, items)?,
        }
        Ok(self.width(items))
    }

    fn set_with_tabs(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        right_to_left: bool,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let mut pieces = Vec::new();
        let mut start = bytes.start;
        for tab in memchr::memchr_iter(b'\t', text[bytes.clone()].as_bytes()).map(|offset| bytes.start + offset) {
            pieces.extend([start..tab, tab..tab + 1]);
            start = tab + 1;
        }
        if pieces.is_empty() {
            return self.set(text, bytes, right_to_left, items);
        }
        pieces.push(start..bytes.end);
        if right_to_left {
            pieces.reverse();
        }
        let (mut pen, mut counted) = (0, 0);
        for piece in pieces {
            if &text[piece.clone()] != "\t" {
                self.set(text, piece, right_to_left, items)?;
                continue;
            }
            // A tab is a space that stretches to the next stop.
            pen += items[counted..].iter().map(|item| item.advance).sum::<Fixed>();
            counted = items.len();
            self.set(" ", 0..1, false, items)?;
            if let Some(space) = items.get_mut(counted) {
                let stop = (space.advance * TAB_SPACES).max(1);
                (space.cluster, space.advance) = (piece.start, stop - pen.rem_euclid(stop));
            }
        }
        Ok(())
    }

    /// Adds a line. `start` is where its paragraph starts in `decoded`.
    fn place(&self, items: &[Item], decoded: &Decoded<'_>, start: usize, align: Align, layout: &mut Layout) {
        let width_px = whole_px(self.width(items));
        let (left, top) = (align.start_px(width_px), layout.height_px);
        let (mut pen, mut rest) = (0, items);
        while let Some(first) = rest.first() {
            let (paint, bytes) = decoded.paint_at(start + first.cluster);
            let painted;
            (painted, rest) =
                rest.split_at(rest.iter().take_while(|item| bytes.contains(&(start + item.cluster))).count());
            let from_px = left + whole_px(pen);
            layout.glyphs.extend(painted.iter().map(|item| {
                let (x, y) = (left + whole_px(pen + item.x), top + whole_px(item.y));
                pen += item.advance;
                Placed { face: item.face, glyph: item.glyph, x, y, color: paint.foreground }
            }));
            if let Some(color) = paint.background {
                layout
                    .highlights
                    .push((Area::new(from_px, top, left + whole_px(pen), top + self.metrics.line_px), color));
            }
        }
        layout.width_px = layout.width_px.max(width_px);
        layout.height_px = (top + self.metrics.line_px).min(FAR_PX / 2);
    }
}
