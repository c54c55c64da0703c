//! Every form of a colour.

use super::FromLua;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::script::host::remember;
use crate::script::raw::{Kind, Slot};
use crate::text::Style;

/// Nil is white.
impl FromLua<'_> for Color {
    #[inline(always)]
    fn read(slot: Slot<'_>) -> Result<Self> {
        match slot.kind() {
            Kind::Number => match slot.integer().and_then(|integer| u32::try_from(integer).ok()) {
                Some(packed) if packed & 0xFF00_00FF != 0 || packed == 0 => Ok(Self(packed)),
                packed => odd_color(slot, packed),
            },
            Kind::Nil => Ok(Self::WHITE),
            _ => spelt_color(slot),
        }
    }
}

#[cold]
fn odd_color(slot: Slot<'_>, packed: Option<u32>) -> Result<Color> {
    let Some(packed) = packed else {
        fail!("{} is not a colour; a number must be whole, as in 0xRRGGBBAA", slot.to::<String>()?)
    };
    let (host, place) = (slot.call.host(), slot.call.place());
    if host.warned.borrow().len() < 64 && host.warned.borrow_mut().insert(place.clone()) {
        let start = place.map(|place| place.prefix()).unwrap_or_default();
        let warning = format!(
            "{start}warning: the colour 0x{packed:06X} has alpha 0, so it is invisible; colours are 0xRRGGBBAA, so write 0x{packed:06X}FF"
        );
        host.env.options.say(&warning);
        // Someone who edits live is looking at the screen, where the text has just vanished.
        if !host.env.options.store.is_simulated() {
            host.warning.replace(Some((warning, host.time.get())));
        }
    }
    Ok(Color(packed))
}

fn spelt_color(slot: Slot<'_>) -> Result<Color> {
    if let Some(name) = slot.bytes() {
        let mut colors = slot.call.host().colors.borrow_mut();
        if let Some(&color) = colors.get(name) {
            return Ok(color);
        }
        let color = String::from_utf8_lossy(&name[..name.len().min(256)]).parse()?;
        remember(&mut colors, name[..name.len().min(257)].into(), color);
        return Ok(color);
    }
    if slot.object::<Style>().is_some() {
        fail!("colour expected, got a style; the colour comes first, and nil is white");
    }
    if slot.kind() != Kind::Table {
        return Err(slot.expected("colour"));
    }
    let (mut parts, mut count) = ([1.0; 4], 0);
    if !(3..=4).contains(&slot.len()) {
        fail!("a table is a colour only as {{ r, g, b }} or {{ r, g, b, a }}; a style comes after the colour");
    }
    slot.items(slot.len(), |part| {
        (parts[count], count) = (part.to()?, count + 1);
        Ok(())
    })?;
    Color::rgba(parts[0], parts[1], parts[2], parts[3])
}
