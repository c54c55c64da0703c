//! Where the lines of a paragraph break.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::strike::{Fixed, whole_px};

/// What a paragraph is broken into.
pub(super) trait Lines {
    type Error;

    /// Makes these bytes of the paragraph the line at hand, and returns its width.
    fn set(&mut self, bytes: Range<usize>) -> Result<i32, Self::Error>;

    /// Keeps the line at hand.
    fn keep(&mut self);
}

/// Breaks a paragraph into lines that are no wider than `wrap_px`.
///
/// `before` has the width before each byte and the end, with the `spacing` that follows each glyph. It only estimates
/// a line's, since kerning and joining change at a break.
pub(super) fn wrap<L: Lines>(
    text: &str,
    before: &[Fixed],
    spacing: Fixed,
    wrap_px: i32,
    lines: &mut L,
) -> Result<(), L::Error> {
    let mut breaks = Vec::with_capacity(text.len() / 4 + 1);
    unicode_linebreak::linebreaks(text).for_each(|(end, _)| breaks.push(end));
    let (mut words, mut start) = (&breaks[..], 0);
    while start < text.len() {
        let trimmed = |end: usize| {
            end - text.as_bytes()[start..end].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
        };
        let may_fit = |&end: &usize| whole_px(before[trimmed(end)] - before[start] - spacing) <= wrap_px;
        // Sets the longest of these lines that does fit, and returns its end.
        let mut longest = |ends: &[usize]| {
            for &end in ends.iter().rev() {
                if lines.set(start..trimmed(end))? <= wrap_px {
                    return Ok(Some(end));
                }
            }
            Ok(None)
        };
        words = &words[words.iter().take_while(|&&end| end <= start).count()..];
        start = match longest(&words[..words.iter().take_while(|end| may_fit(end)).count()])? {
            Some(end) => end,
            None => {
                // A word that is too long breaks between characters. One is taken even if it does not fit.
                let word = &text[start..words.first().copied().unwrap_or(text.len())];
                let mut letters = word.grapheme_indices(true).map(|(offset, letter)| start + offset + letter.len());
                let ends: Vec<usize> = letters.next().into_iter().chain(letters.take_while(may_fit)).collect();
                longest(&ends)?.unwrap_or(ends[0])
            }
        };
        lines.keep();
        start += text.as_bytes()[start..].iter().take_while(|&&byte| byte == b' ').count();
    }
    Ok(())
}
