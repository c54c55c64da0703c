//! Every form of a colour.

use super::from_lua::FromLua;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::script::raw::LuaType;
use crate::script::runtime::Slot;
use crate::text::Style;

/// Any number up to this could have been written as `0xRRGGBB`.
const LARGEST_WITHOUT_RED: u32 = 0x00FF_FFFF;

/// Nil is white.
impl FromLua<'_> for Color {
    #[inline(always)]
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        match slot.lua_type() {
            LuaType::Number => match slot.integer().and_then(|integer| u32::try_from(integer).ok()) {
                Some(packed) if packed > LARGEST_WITHOUT_RED => Ok(Self(packed)),
                Some(packed) => color_without_red(slot, packed),
                None => not_a_color(slot),
            },
            LuaType::Nil => Ok(Self::WHITE),
            _ => spelt_color(slot),
        }
    }
}

fn color_without_red(slot: Slot<'_>, packed: u32) -> Result<Color> {
    let runtime = slot.stack().data();
    runtime.colors.check_has_alpha(packed)?;
    let color = Color(packed);
    // A number that came as data, or was computed, may have the same slip.
    if color.alpha() == 0
        && color != Color::TRANSPARENT
        && let Some(warning) = runtime.colors.invisibility_warning(packed, slot.stack().location())
    {
        runtime.warn(warning);
    }
    Ok(color)
}

#[cold]
fn not_a_color(slot: Slot<'_>) -> Result<Color> {
    fail!(InvalidInput, "{} is not a colour; a number must be whole, as in 0xRRGGBBAA", slot.to::<String>()?)
}

fn spelt_color(slot: Slot<'_>) -> Result<Color> {
    if let Some(name) = slot.bytes() {
        return slot.stack().data().colors.named(name);
    }
    if slot.object::<Style>().is_some() {
        fail!(InvalidInput, "colour expected, got a style; the colour comes first, and nil is white");
    }
    if !slot.is(LuaType::Table) {
        return Err(slot.expected("colour"));
    }
    if !(3..=4).contains(&slot.len()) {
        let forms = "{ r, g, b } or { r, g, b, a }";
        fail!(InvalidInput, "a table is a colour only as {forms}; a style comes after the colour");
    }
    let mut components = [1.0; 4];
    let mut count = 0;
    slot.items(slot.len(), |component| {
        components[count] = component.to()?;
        count += 1;
        Ok(())
    })?;
    let [red, green, blue, alpha] = components;
    Color::rgba(red, green, blue, alpha)
}
