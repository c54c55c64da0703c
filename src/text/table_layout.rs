//! Plain text that has line breaks, colours or wrapping, straight from a table to records.

use std::ops::Range;

use super::ansi::{self, Decoded};
use super::metrics::Fixed;
use super::records::{ColorSpan, GlyphRecords, TextRecords};
use super::slots::Plainness;
use super::strike::{Cursor, Readiness, StrikeTable};
use super::style::{Align, Style};
use super::typesetter::Typesetter;
use super::wrap::{LineBuilder, wrap};
use super::{MAX_PLAIN_BYTES, SMALL_FONT_PX};
use crate::atlas::Atlas;
use crate::error::Result;
use crate::geometry::Area;

/// The longest text that is laid out from a table. A longer one is mostly off screen.
const MAX_TEXT_BYTES: usize = 8 * MAX_PLAIN_BYTES;

impl Typesetter {
    /// Fills `records` if the text is plain, and leaves anything in them if not.
    #[inline(never)]
    pub fn lay_out_from_table(
        &mut self,
        atlas: &mut Atlas,
        text: &[u8],
        style: &Style,
        records: &mut TextRecords,
    ) -> Result<Plainness> {
        let metrics = self.metrics();
        let is_large = metrics.size_px.max(f64::from(metrics.line_px / 2)) > SMALL_FONT_PX;
        if text.len() > MAX_TEXT_BYTES || is_large {
            return Ok(Plainness::NotPlain);
        }
        let wrap_px = self.wrap_px(style)?;
        let decoded = &ansi::decode(text);
        // In a sheet, the table's pen is not where the full layout measures from.
        let wraps_a_sheet = wrap_px.is_some() && self.table().strike.sheet.is_some();
        if wraps_a_sheet || decoded.has_background() {
            return Ok(Plainness::NotPlain);
        }
        let mut attempt =
            |table: StrikeTable<'_>| match TableLayout::new(table, decoded, style.align, records).run(wrap_px) {
                Ok(()) => Plainness::Plain,
                Err(NotInTable) => Plainness::NotPlain,
            };
        if attempt(self.table()) == Plainness::Plain {
            return Ok(Plainness::Plain);
        }
        for paragraph in decoded.text.split('\n') {
            if paragraph.len() > MAX_PLAIN_BYTES
                || self.fill_table(paragraph.as_bytes(), Some(atlas))? == Plainness::NotPlain
            {
                return Ok(Plainness::NotPlain);
            }
        }
        Ok(attempt(self.table()))
    }
}

/// The table does not have all of a text.
struct NotInTable;

/// Records that are being made from a table, one line at a time.
struct TableLayout<'a> {
    table: StrikeTable<'a>,
    decoded: &'a Decoded<'a>,
    align: Align,
    records: &'a mut TextRecords,
    /// Where the paragraph at hand starts in `decoded`.
    paragraph_start: usize,
    /// How much of `records` belongs to lines that have been kept. The rest is the line on trial.
    kept_glyphs: usize,
    kept_colors: usize,
    line_width_px: i32,
}

impl<'a> TableLayout<'a> {
    fn new(table: StrikeTable<'a>, decoded: &'a Decoded<'a>, align: Align, records: &'a mut TextRecords) -> Self {
        records.bounds = Area::default();
        records.glyphs.clear();
        records.colors.clear();
        Self { table, decoded, align, records, paragraph_start: 0, kept_glyphs: 0, kept_colors: 0, line_width_px: 0 }
    }

    fn run(&mut self, wrap_px: Option<i32>) -> Result<(), NotInTable> {
        for paragraph in self.decoded.text.split('\n') {
            if paragraph.len() > MAX_PLAIN_BYTES {
                return Err(NotInTable);
            }
            match wrap_px {
                Some(wrap_px) => self.add_wrapped(paragraph, wrap_px)?,
                None => self.add_whole(paragraph)?,
            }
            self.paragraph_start += paragraph.len() + 1;
        }
        Ok(())
    }

    #[inline]
    fn add_whole(&mut self, paragraph: &str) -> Result<(), NotInTable> {
        self.try_line(0..paragraph.len())?;
        self.keep_line();
        Ok(())
    }

    #[inline]
    fn add_wrapped(&mut self, paragraph: &str, wrap_px: i32) -> Result<(), NotInTable> {
        let mut width_before: Vec<Fixed> = vec![0; paragraph.len() + 1];
        let mut characters = paragraph.char_indices();
        let walked = self.table.walk_on(Cursor::START, paragraph.as_bytes(), Readiness::Records, |_, at| {
            width_before[characters.offset()] = at.distance();
            characters.next();
        });
        let end = walked.ok_or(NotInTable)?;
        if self.table.width_px(end) <= wrap_px {
            return self.add_whole(paragraph);
        }
        width_before[paragraph.len()] = end.distance();
        wrap(paragraph, &width_before, self.table.strike.metrics.spacing, wrap_px, self)
    }
}

impl LineBuilder for TableLayout<'_> {
    type Error = NotInTable;

    fn try_line(&mut self, bytes: Range<usize>) -> Result<i32, NotInTable> {
        let TextRecords { glyphs, colors, bounds } = &mut *self.records;
        glyphs.resize(self.kept_glyphs + bytes.len(), GlyphRecords::default());
        colors.truncate(self.kept_colors);
        let room = &mut glyphs[..];
        let top = bounds.bottom;
        let end = self.paragraph_start + bytes.end;
        let mut start = self.paragraph_start + bytes.start;
        let mut cursor = Cursor::START;
        let mut count = self.kept_glyphs;
        while start < end {
            let span = self.decoded.span_at(start);
            let piece = &self.decoded.text.as_bytes()[start..end.min(span.bytes.end)];
            // A blank glyph's records are written like any other's, and then overwritten.
            let walked = self.table.walk_on(cursor, piece, Readiness::Records, |entry, at| {
                room[count] = GlyphRecords { fill: entry.fill.record(), edge: entry.edge.record() }.moved(at.px(), top);
                count += usize::from(entry.record_count);
            });
            cursor = walked.ok_or(NotInTable)?;
            start += piece.len();
            colors.push(ColorSpan { end: count, color: span.colors.foreground });
        }
        glyphs.truncate(count);
        self.line_width_px = self.table.width_px(cursor);
        Ok(self.line_width_px)
    }

    fn keep_line(&mut self) {
        let TextRecords { glyphs, colors, bounds } = &mut *self.records;
        let left = self.align.start_px(self.line_width_px);
        if left != 0 {
            for glyph in &mut glyphs[self.kept_glyphs..] {
                *glyph = glyph.moved(left, 0);
            }
        }
        let line = Area::sized(left, bounds.bottom, self.line_width_px, self.table.strike.metrics.line_px);
        *bounds = bounds.stretched(line);
        self.kept_glyphs = glyphs.len();
        self.kept_colors = colors.len();
    }
}
