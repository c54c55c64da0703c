//! Strings to placed glyphs.
//!
//! | Term | Meaning |
//! |---|---|
//! | Font | What a style names: a file, an installed family or a sheet |
//! | Face | One font file at one weight and slant, ready to be shaped and rasterised |
//! | Strike | A font at one size and look: its metrics, and its table |
//! | Plain character | One whose glyph no rule of the font can change, and whose place only pair kerning can |
//! | Table | A strike's advance and records for each plain character |
//! | Run | A stretch of text in one face, script and direction, which the shaper takes whole |
//! | Block | A text that has been laid out in full |
//! | Sprite | A picture in the atlas. A glyph has one for its fill, and one for its edge. |
//!
//! ```text
//!         ┌─ plain ───→ slots → a strike's table ──────────────────────┐
//! bytes ──┤                                                            ├─→ records
//!         └─ any other → ansi → runs → layout → block → its sprites ───┘
//! ```
//!
//! Both ways take their numbers from the shaper and add them alike, so they give the same records.
//! `canvas/text_routes.rs` chooses between them.

pub(crate) mod ansi;
mod blocks;
mod face;
mod faces;
mod fonts;
mod glyph;
mod installed;
mod layout;
mod metrics;
mod needs_shaping;
mod raster;
mod records;
mod runs;
mod shaper;
mod sheet;
mod slots;
mod sprites;
mod strike;
mod style;
mod table_layout;
#[cfg(test)]
mod tests;
mod typesetter;
mod unicode;
mod variant;
mod wrap;

pub(crate) use self::blocks::Block;
pub(crate) use self::fonts::{FontLease, Fonts};
pub(crate) use self::records::TextRecords;
pub use self::sheet::{Kerning, Sheet};
pub(crate) use self::slots::Plainness;
pub(crate) use self::sprites::Sprite;
pub(crate) use self::strike::Readiness;
pub use self::style::{Align, Font, Outline, Style};
pub(crate) use self::typesetter::Typesetter;

/// The longest line that a table places.
pub(crate) const MAX_PLAIN_BYTES: usize = 1024;
/// Up to this size, plain characters are rasterised even if they may be out of sight.
pub(crate) const SMALL_FONT_PX: f64 = 128.0;
