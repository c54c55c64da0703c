//! `string.format` and `textf`. What is not common is left to Lua's own function, so the text is always the same.

use super::raw::{Call, Item, Kind, Slot};
use crate::error::{Result, error, fail};
use crate::format::{self, FormatSpec};

/// Appends what `tostring` gives, if that is simple. Says whether it was.
#[inline(always)]
pub(super) fn write_item(item: Item<'_>, out: &mut Vec<u8>) -> bool {
    match item {
        Item::Nil => out.extend(b"nil"),
        Item::Bool(boolean) => out.extend(if boolean { "true" } else { "false" }.as_bytes()),
        Item::Bytes(bytes) => out.extend(bytes),
        Item::Integer(integer) => format::write_integer(integer, out),
        Item::Number(number) => return format::write_float(number, out),
        Item::Table(_) => return false,
    }
    true
}

/// Writes a common conversion. Says whether this was one.
#[inline(always)]
fn write(spec: &FormatSpec, value: Slot<'_>, out: &mut Vec<u8>) -> bool {
    if !spec.is_text() {
        return spec.write(|| value.integer(), || value.number(), out);
    }
    match value.item() {
        Some(item) if spec.width == 0 && spec.precision.is_none() && !spec.left => write_item(item, out),
        Some(Item::Bytes(text)) if !text.contains(&0) => {
            spec.pad(&text[..text.len().min(spec.precision.unwrap_or(usize::MAX))], out);
            true
        }
        _ => false,
    }
}

/// Formats the arguments after `position`, handing each conversion that is not common to `other`.
///
/// Gives up, and says so, if `other` does or the text grows past `most` bytes.
#[inline(always)]
fn format_with(
    call: &Call<'_>,
    format: &[u8],
    mut position: usize,
    most: usize,
    out: &mut Vec<u8>,
    mut other: impl FnMut(&FormatSpec, &[u8], usize, &mut Vec<u8>) -> Result<bool>,
) -> Result<bool> {
    format::each(format, out, |spec, text, out| {
        position += 1;
        let is_written =
            position <= call.count() && write(spec, call.slot(position), out) || other(spec, text, position, out)?;
        Ok(is_written && out.len() <= most)
    })
}

/// Does the work of `string.format`, if every conversion is common. Says whether it did.
#[inline(always)]
pub(super) fn common(call: &Call<'_>, out: &mut Vec<u8>) -> bool {
    const MOST_BYTES: usize = 1 << 16;
    let format = call.slot(1).bytes().filter(|format| format.len() < MOST_BYTES);
    format.is_some_and(|format| format_with(call, format, 1, MOST_BYTES, out, |_, _, _, _| Ok(false)) == Ok(true))
}

/// Formats for `textf`, whose format is at position `first`. A fraction is cut for `%d`, and nil shows as `--`.
#[inline(always)]
pub(super) fn lenient(call: &Call<'_>, format: &[u8], first: usize, out: &mut Vec<u8>) -> Result<()> {
    let most = crate::limits::TEXT_BYTES;
    let other = |spec: &FormatSpec, text: &[u8], position, out: &mut Vec<u8>| {
        uncommon(call, spec, text, position, out).map(|()| true)
    };
    if format.len() > most || !format_with(call, format, first, most, out, other)? {
        fail!("the text is over the limit of {most} bytes; draw a part of it");
    }
    Ok(())
}

#[cold]
fn uncommon(call: &Call<'_>, spec: &FormatSpec, text: &[u8], position: usize, out: &mut Vec<u8>) -> Result<()> {
    let (value, shown) = (call.slot(position), crate::error::excerpt(&String::from_utf8_lossy(text)));
    let bad_value = |why: &str| error!("bad argument #{position} to 'textf' (for '{shown}': {why})");
    let takes_integer = b"diuoxXc".contains(&spec.conversion);
    let takes_number = takes_integer || b"aAeEfgG".contains(&spec.conversion);
    if !takes_number && !b"spq".contains(&spec.conversion) {
        fail!("'{shown}' is not a conversion that 'textf' knows; write %% for a percent sign");
    }
    if position > call.count() {
        return Err(bad_value("no value"));
    }
    let mut replacement = None;
    match value.number() {
        None if takes_number && value.kind() == Kind::Nil => {
            spec.pad(b"--", out);
            return Ok(());
        }
        None if takes_number => return Err(bad_value(&format!("number expected, got {}", value.type_name()))),
        Some(number) if takes_integer && value.integer().is_none() => {
            if number.is_nan() || number.abs() >= i64::MAX as f64 {
                spec.pad(format!("{number:.0}").to_lowercase().as_bytes(), out);
                return Ok(());
            }
            replacement = Some(number as i64);
        }
        _ => {}
    }
    value.format_to(call.host().hooks()?.format, text, replacement, out).map_err(|cause| bad_value(cause.message()))
}
