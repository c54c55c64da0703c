//! Styles, fonts and sheets.

use std::collections::BTreeMap;
use std::path::Path;

use super::from_lua::FromLua;
use crate::error::{Result, fail, unknown};
use crate::script::raw::LuaType;
use crate::script::runtime::Slot;
use crate::text::{Align, Font, Fonts, Kerning, Outline, Sheet, Style};

pub const STYLE_FIELDS: &[&str] =
    &["size", "font", "outline", "align", "weight", "italic", "background", "wrap", "spacing", "line_height"];
pub const SHEET_FIELDS: &[&str] = &["image", "columns", "rows", "first", "kerning"];

const ALIGNMENTS: &[(&str, Align)] = &[("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];
const WEIGHTS: &[(&str, u16)] = &[
    ("light", 300),
    ("normal", 400),
    ("regular", 400),
    ("medium", 500),
    ("semibold", 600),
    ("bold", 700),
    ("black", 900),
];

/// Nil is the default style.
impl FromLua<'_> for Style {
    #[inline(always)]
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        match slot.object() {
            Some(&style) => Ok(style),
            None if slot.is(LuaType::Nil) => Ok(Self::DEFAULT),
            None => style_from_table(slot),
        }
    }
}

fn style_from_table(slot: Slot<'_>) -> Result<Style> {
    if slot.object::<Font>().is_some() {
        fail!(InvalidInput, "a sheet is a font; write {{ font = sheet }}");
    }
    if !slot.is(LuaType::Table) {
        return Err(slot.expected("style"));
    }
    let mut style = Style::DEFAULT;
    slot.fields(STYLE_FIELDS, |name, value| {
        match name {
            "size" => style.size = value.to()?,
            "font" => style.font = value.to()?,
            "outline" => style.outline = value.to()?,
            "align" => style.align = choice(value, ALIGNMENTS)?,
            "weight" => style.weight = weight(value)?,
            "italic" => style.italic = value.to()?,
            "background" => style.background = value.to_unless_false()?,
            "wrap" => style.wrap = value.to_unless_false()?,
            "spacing" => style.spacing = value.to()?,
            _ => style.line_height = value.to()?,
        }
        Ok(())
    })?;
    Ok(style)
}

fn choice<T: Clone>(slot: Slot<'_>, choices: &[(&str, T)]) -> Result<T> {
    let given: &str = slot.to()?;
    if let Some((_, chosen)) = choices.iter().find(|(name, _)| *name == given) {
        return Ok(chosen.clone());
    }
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    Err(unknown("value", given, &names))
}

fn weight(slot: Slot<'_>) -> Result<u16> {
    if !slot.is(LuaType::Number) {
        return choice(slot, WEIGHTS);
    }
    match slot.to::<f64>()? {
        weight @ 1.0..=1000.0 => Ok(weight as u16),
        other => fail!(InvalidInput, "a number from 1 to 1000 expected, got {other}"),
    }
}

impl FromLua<'_> for Outline {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        if !slot.is(LuaType::Bool) {
            return Ok(Self::Color(slot.to()?));
        }
        Ok(if slot.is_true() { Self::Dark } else { Self::None })
    }
}

/// A sheet, or the name or path of a font, which is loaded if need be.
impl FromLua<'_> for Font {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        if let Some(&sheet) = slot.object() {
            return Ok(sheet);
        }
        let name: &str = slot.to()?;
        let runtime = slot.stack().data();
        if let Some(font) = runtime.assets.font_named(name) {
            return Ok(font);
        }
        let lease = if Fonts::is_path(name) {
            let path = runtime.loader.check_and_watch(Path::new(name))?;
            runtime.ui()?.canvas.typesetter.fonts.file(&path)?
        } else {
            runtime.ui()?.canvas.typesetter.fonts.family(name)?
        };
        let font = slot.stack().add_font(lease)?;
        runtime.assets.name_font(name, font);
        Ok(font)
    }
}

impl FromLua<'_> for Sheet {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        let mut sheet = Self::new("");
        slot.fields(SHEET_FIELDS, |name, value| {
            match name {
                "image" => sheet.image = value.to::<&Path>()?.to_owned(),
                "columns" => sheet.columns = value.to()?,
                "rows" => sheet.rows = value.to()?,
                "first" => sheet.first = value.to()?,
                _ => sheet.kerning = value.to()?,
            }
            Ok(())
        })?;
        if sheet.image.as_os_str().is_empty() {
            fail!(InvalidInput, "a sheet needs an image, as in {{ image = \"font.png\" }}");
        }
        Ok(sheet)
    }
}

impl FromLua<'_> for Kerning {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        if !slot.is(LuaType::Table) {
            return choice(slot, &[("none", Self::None), ("zones", Self::Zones(BTreeMap::new()))]);
        }
        let mut zones = BTreeMap::new();
        slot.pairs(|key, value| {
            let Ok(character) = key.to::<&str>()?.parse::<char>() else {
                fail!(InvalidInput, "each key must be one character");
            };
            let Ok(columns) = value.list(|column| Ok(column.to::<f64>()? as i16))?.try_into() else {
                fail!(InvalidInput, "{character:?} needs six numbers: three left, then three right");
            };
            zones.insert(character, columns);
            Ok(())
        })?;
        Ok(Self::Zones(zones))
    }
}
