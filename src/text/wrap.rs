//! Where the lines of a paragraph break.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::metrics::{Fixed, whole_px};

/// What a paragraph's lines go into.
pub(super) trait LineBuilder {
    type Error;

    /// Lays these bytes of the paragraph out as a line on trial, in place of the last one, and returns its width.
    fn try_line(&mut self, bytes: Range<usize>) -> Result<i32, Self::Error>;

    /// Keeps the line on trial.
    fn keep_line(&mut self);
}

/// Breaks a paragraph into lines that are no wider than `wrap_px`.
///
/// `width_before` has the width before each byte and the end, with the `spacing` that follows each glyph. It only
/// estimates a line's, since kerning and joining change at a break, so each line is also tried.
pub(super) fn wrap<B: LineBuilder>(
    text: &str,
    width_before: &[Fixed],
    spacing: Fixed,
    wrap_px: i32,
    builder: &mut B,
) -> Result<(), B::Error> {
    let mut all_word_ends = Vec::with_capacity(text.len() / 4 + 1);
    // This iterator is a chain of adapters, which runs much faster when it drives the loop itself.
    unicode_linebreak::linebreaks(text).for_each(|(end, _)| all_word_ends.push(end));
    let mut word_ends = &all_word_ends[..];
    let mut start = 0;
    while start < text.len() {
        let trimmed = |end: usize| {
            let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
            end - text.as_bytes()[start..end].iter().rev().take_while(is_blank).count()
        };
        let may_fit = |&end: &usize| whole_px(width_before[trimmed(end)] - width_before[start] - spacing) <= wrap_px;
        // This leaves on trial the longest of the lines that fits, and returns its end; or else the shortest.
        let mut try_longest = |ends: &[usize]| {
            for &end in ends.iter().rev() {
                if builder.try_line(start..trimmed(end))? <= wrap_px {
                    return Ok(Some(end));
                }
            }
            Ok(None)
        };

        let passed = word_ends.iter().take_while(|&&end| end <= start).count();
        word_ends = &word_ends[passed..];
        let candidates = word_ends.iter().take_while(|end| may_fit(end)).count();
        let end = match try_longest(&word_ends[..candidates])? {
            Some(end) => end,
            None => {
                // A word that is too long breaks between graphemes. One is taken even if it does not fit.
                let word = &text[start..word_ends.first().copied().unwrap_or(text.len())];
                let mut all_ends = word.grapheme_indices(true).map(|(offset, letter)| start + offset + letter.len());
                let mut ends = Vec::from_iter(all_ends.next());
                ends.extend(all_ends.take_while(may_fit));
                try_longest(&ends)?.unwrap_or(ends[0])
            }
        };
        builder.keep_line();
        start = end + text.as_bytes()[end..].iter().take_while(|&&byte| byte == b' ').count();
    }
    Ok(())
}
