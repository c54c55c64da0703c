//! Styles and sheets.

use std::collections::BTreeMap;
use std::path::Path;

use super::FromLua;
use crate::error::{Result, error, fail, unknown};
use crate::script::raw::{Kind, Slot};
use crate::text::{Align, Font, Kerning, Outline, Sheet, Style};

/// Nil is the default style.
impl FromLua<'_> for Style {
    #[inline(always)]
    fn read(slot: Slot<'_>) -> Result<Self> {
        match slot.object() {
            Some(&style) => Ok(style),
            None if slot.kind() == Kind::Nil => Ok(Self::DEFAULT),
            None => spelt_style(slot),
        }
    }
}

fn spelt_style(slot: Slot<'_>) -> Result<Style> {
    const FIELDS: [&str; 10] =
        ["size", "font", "outline", "align", "weight", "italic", "background", "wrap", "spacing", "line_height"];
    if slot.kind() != Kind::Table {
        return Err(slot
            .object::<Font>()
            .map_or_else(|| slot.expected("style"), |_| error!("a sheet is a font; write {{ font = sheet }}")));
    }
    let mut style = Style::DEFAULT;
    slot.fields(&FIELDS, |name, value| {
        match name {
            "size" => style.size = value.to()?,
            "font" => style.font = value.object().copied().map_or_else(|| value.call.host().font(value.to()?), Ok)?,
            "outline" if value.kind() == Kind::Bool => {
                style.outline = if value.is_true() { Outline::Dark } else { Outline::None }
            }
            "outline" => style.outline = Outline::Color(value.to()?),
            "align" => {
                style.align =
                    choice(value, &[("left", Align::Left), ("center", Align::Center), ("right", Align::Right)])?
            }
            "weight" if value.kind() == Kind::Number => style.weight = value.to::<u32>()?.clamp(1, 1000) as u16,
            "weight" => {
                style.weight = choice(
                    value,
                    &[
                        ("light", 300),
                        ("normal", 400),
                        ("regular", 400),
                        ("medium", 500),
                        ("semibold", 600),
                        ("bold", 700),
                        ("black", 900),
                    ],
                )?
            }
            "italic" => style.italic = value.to()?,
            "background" => style.background = value.is_true().then(|| value.to()).transpose()?,
            "wrap" => style.wrap = value.is_true().then(|| value.to()).transpose()?,
            "spacing" => style.spacing = value.to()?,
            _ => style.line_height = value.to()?,
        }
        Ok(())
    })?;
    Ok(style)
}

fn choice<T: Copy>(slot: Slot<'_>, choices: &[(&str, T)]) -> Result<T> {
    let name: &str = slot.to()?;
    let chosen = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    chosen.ok_or_else(|| unknown("value", name, &choices.iter().map(|choice| choice.0).collect::<Vec<_>>()))
}

impl FromLua<'_> for Sheet {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut sheet = Self::new("");
        slot.fields(&["image", "columns", "rows", "first", "kerning"], |name, value| {
            match name {
                "image" => sheet.image = value.to::<&Path>()?.to_owned(),
                "columns" => sheet.columns = value.to()?,
                "rows" => sheet.rows = value.to()?,
                "first" => sheet.first = value.to()?,
                _ if value.kind() == Kind::Table => sheet.kerning = Kerning::Zones(zones(value)?),
                _ if choice(value, &[("none", false), ("zones", true)])? => {
                    sheet.kerning = Kerning::Zones(BTreeMap::new())
                }
                _ => {}
            }
            Ok(())
        })?;
        if sheet.image.as_os_str().is_empty() {
            fail!("a sheet needs an image, as in {{ image = \"font.png\" }}");
        }
        Ok(sheet)
    }
}

fn zones(slot: Slot<'_>) -> Result<BTreeMap<char, [i16; 6]>> {
    let mut zones = BTreeMap::new();
    slot.pairs(|key, value| {
        let Ok(c) = key.to::<&str>()?.parse() else { fail!("each key must be one character") };
        let numbers = value.list(|number| Ok(number.to::<f64>()? as i16))?;
        zones.insert(
            c,
            numbers.try_into().map_err(|_| error!("{c:?} needs six numbers: three left, then three right"))?,
        );
        Ok(())
    })?;
    Ok(zones)
}
