//! What layout needs to know about a character.

use std::ops::RangeInclusive;

use harfrust::{Script, Tag};
use icu_properties::props::{
    self, BidiClass, EastAsianWidth, GeneralCategory, GeneralCategoryGroup, GraphemeClusterBreak,
};
use icu_properties::{CodePointMapData, CodePointSetData, PropertyNamesShort};
use unicode_segmentation::UnicodeSegmentation;

/// The script that decides how `c` is shaped, or `None` when it takes that of its neighbours.
///
/// Digits count as Latin, so that a changing number is a run of its own and leaves the text around it cached.
pub(super) fn script(c: char) -> Option<Script> {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric().then_some(Script::LATIN);
    }
    let script = CodePointMapData::<props::Script>::new().get(c);
    if [props::Script::Common, props::Script::Inherited, props::Script::Unknown].contains(&script) {
        return None;
    }
    let name = PropertyNamesShort::<props::Script>::new().get(script)?;
    Script::from_iso15924_tag(Tag::new_checked(name.as_bytes()).ok()?)
}

/// The grapheme that starts `text`.
#[inline]
pub(super) fn first_grapheme(text: &str) -> &str {
    // Two of these never join, which is far cheaper to see than the rules are to run.
    const WHOLE: [GraphemeClusterBreak; 3] =
        [GraphemeClusterBreak::Other, GraphemeClusterBreak::LV, GraphemeClusterBreak::LVT];
    let is_whole = |c: char| (' '..'\u{7F}').contains(&c) || WHOLE.contains(&CodePointMapData::new().get(c));
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(first), Some(second)) if is_whole(first) && is_whole(second) => &text[..first.len_utf8()],
        (_, None) => text,
        _ => text.graphemes(true).next().unwrap_or(text),
    }
}

/// Whether `c` can put part of a line into right-to-left order.
pub(super) fn is_right_to_left(c: char) -> bool {
    const CLASSES: [BidiClass; 6] = [
        BidiClass::RightToLeft,
        BidiClass::ArabicLetter,
        BidiClass::ArabicNumber,
        BidiClass::RightToLeftEmbedding,
        BidiClass::RightToLeftOverride,
        BidiClass::RightToLeftIsolate,
    ];
    c >= '\u{590}' && CLASSES.contains(&CodePointMapData::<BidiClass>::new().get(c))
}

/// The combining marks that can follow a Latin letter or a sign.
pub(super) fn mark_ranges() -> impl Iterator<Item = RangeInclusive<u32>> {
    CodePointMapData::<props::Script>::new().iter_ranges_for_value(props::Script::Inherited)
}

/// Whether `c` is never drawn itself, like a joiner or a variation selector.
pub(super) fn is_ignorable(c: char) -> bool {
    CodePointSetData::new::<props::DefaultIgnorableCodePoint>().contains(c)
}

/// Whether this grapheme asks for a colour picture.
pub(super) fn is_emoji(grapheme: &str) -> bool {
    let by_default = |c| CodePointSetData::new::<props::EmojiPresentation>().contains(c);
    !grapheme.contains('\u{FE0E}') && grapheme.chars().any(|c| c == '\u{FE0F}' || by_default(c))
}

/// The columns that this grapheme takes in a monospace font.
pub(super) fn columns(grapheme: &str) -> i64 {
    let is_wide = |c| [EastAsianWidth::Wide, EastAsianWidth::Fullwidth].contains(&CodePointMapData::new().get(c));
    if grapheme.starts_with(is_wide) || is_emoji(grapheme) { 2 } else { 1 }
}

/// Whether `c` is a Latin letter or a sign that stands on its own, whatever its neighbours are.
pub(super) fn stands_alone(c: char) -> bool {
    const FRACTION_SLASH: char = '\u{2044}';
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    script(c).is_none_or(|script| script == Script::LATIN)
        && CodePointMapData::<GraphemeClusterBreak>::new().get(c) == GraphemeClusterBreak::Other
        && !GeneralCategoryGroup::Mark.contains(category)
        && !is_right_to_left(c)
        && !is_ignorable(c)
        && !is_emoji(c.encode_utf8(&mut [0; 4]))
        && c != FRACTION_SLASH
}
