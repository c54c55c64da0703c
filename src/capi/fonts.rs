//! Fonts and sheets, between `luahud_begin` and `luahud_end`.

use std::collections::BTreeMap;

use super::handle::{luahud, with_ui};
use super::pointers::{luahud_string, null, slice};
use super::status::luahud_status;
use crate::error::{Result, fail};
use crate::{Canvas, Font, Kerning, Sheet};

/// Where one glyph of a sheet has ink, in each of three bands from the top down. This struct never gains fields.
#[repr(C)]
pub struct luahud_zones {
    /// The glyph's code point.
    pub character: u32,
    /// The first inked column of each band, and then for each band, one past its last.
    pub columns: [i16; 6],
}

fn give_font(
    hud: Option<&luahud>,
    font: Option<&mut u32>,
    load: impl FnOnce(&mut Canvas) -> Result<Font>,
) -> luahud_status {
    with_ui(hud, |ui| {
        let font = font.ok_or_else(|| null("the place for the font"))?;
        *font = load(ui.canvas())?.0;
        Ok(())
    })
}

/// Finds a font by its family or its path. The calls for fonts, drawing and widgets go between luahud_begin and
/// luahud_end. A font lasts as long as the HUD.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_font(hud: Option<&luahud>, name: luahud_string, font: Option<&mut u32>) -> luahud_status {
    give_font(hud, font, |canvas| canvas.font(&name.text("the name")?))
}

/// Makes a font from a copy of the bytes of a .ttf, .otf or .ttc file. name is for messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_font_from_bytes(
    hud: Option<&luahud>,
    name: luahud_string,
    bytes: *const u8,
    size: usize,
    font: Option<&mut u32>,
) -> luahud_status {
    give_font(hud, font, |canvas| {
        // SAFETY: the host gives that many bytes.
        let bytes = unsafe { slice(bytes, size, "bytes") }?;
        canvas.font_from_bytes(&name.text("the name")?, bytes)
    })
}

/// Makes a font from a PNG grid of equal cells, the first of which is the code point first. With kerned, cells close up
/// until they would touch in one of three bands.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_sheet(
    hud: Option<&luahud>,
    path: luahud_string,
    columns: u32,
    rows: u32,
    first: u32,
    kerned: bool,
    font: Option<&mut u32>,
) -> luahud_status {
    let kerning = if kerned { Kerning::Zones(BTreeMap::new()) } else { Kerning::None };
    give_font(hud, font, |canvas| canvas.sheet(&Sheet { image: path.path()?.into(), columns, rows, first, kerning }))
}

/// As a kerned luahud_sheet, with the bands of count glyphs given instead of measured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_sheet_with_zones(
    hud: Option<&luahud>,
    path: luahud_string,
    columns: u32,
    rows: u32,
    first: u32,
    zones: *const luahud_zones,
    count: usize,
    font: Option<&mut u32>,
) -> luahud_status {
    give_font(hud, font, |canvas| {
        let mut given = BTreeMap::new();
        // SAFETY: the host gives that many zones.
        for glyph in unsafe { slice(zones, count, "zones") }? {
            let Some(character) = char::from_u32(glyph.character) else {
                fail!(InvalidInput, "{:#X} is not a code point", glyph.character);
            };
            given.insert(character, glyph.columns);
        }
        canvas.sheet(&Sheet { image: path.path()?.into(), columns, rows, first, kerning: Kerning::Zones(given) })
    })
}
