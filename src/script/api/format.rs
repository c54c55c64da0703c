//! `string.format` and `textf`. What is not common is left to Lua's own function, so the text is always the same.

use crate::error::{Result, error, excerpt, fail};
use crate::format::{self, FormatSpec, Formatted};
use crate::limits;
use crate::script::raw::{LuaType, LuaValue};
use crate::script::runtime::{Call, Slot};

/// A longer `string.format` is left to Lua, whose memory counts towards the script's.
const FAST_FORMAT_BYTES: usize = 1 << 16;

/// Writes a common conversion.
#[inline(always)]
fn write_common(spec: &FormatSpec, value: Slot<'_>, out: &mut Vec<u8>) -> Formatted {
    if !spec.is_text() {
        return spec.write(|| value.integer(), || value.number(), out);
    }
    match value.value() {
        Some(plain) if spec.width == 0 && spec.precision.is_none() && !spec.left => plain.write_to(out),
        Some(LuaValue::Bytes(text)) if !text.contains(&0) => {
            spec.pad(&text[..text.len().min(spec.precision.unwrap_or(usize::MAX))], out);
            Formatted::Done
        }
        _ => Formatted::Declined,
    }
}

/// Does the work of `string.format`, if every conversion is common.
#[inline(always)]
pub(super) fn string_format(call: &Call<'_>, out: &mut Vec<u8>) -> Formatted {
    let Some(format) = call.slot(1).bytes().filter(|format| format.len() < FAST_FORMAT_BYTES) else {
        return Formatted::Declined;
    };
    let mut position = 1;
    let formatted = format::each_conversion(format, out, |spec, _, out| {
        position += 1;
        let is_written =
            position <= call.argument_count() && write_common(spec, call.slot(position), out) == Formatted::Done;
        Ok(if is_written && out.len() <= FAST_FORMAT_BYTES { Formatted::Done } else { Formatted::Declined })
    });
    formatted.unwrap_or(Formatted::Declined)
}

/// Formats for `textf`, whose format is the argument at `position`. A fraction is cut for `%d`, and nil shows as `--`.
#[inline(always)]
pub(super) fn textf(call: &Call<'_>, format: &[u8], mut position: usize, out: &mut Vec<u8>) -> Result<()> {
    let convert = |spec: &FormatSpec, spelling: &[u8], out: &mut Vec<u8>| {
        position += 1;
        if position > call.argument_count() || write_common(spec, call.slot(position), out) == Formatted::Declined {
            write_uncommon(call, spec, spelling, position, out)?;
        }
        check_length(out)?;
        Ok(Formatted::Done)
    };
    check_length(format)?;
    format::each_conversion(format, out, convert)?;
    Ok(())
}

#[inline(always)]
fn check_length(text: &[u8]) -> Result<()> {
    if text.len() > limits::TEXT_BYTES {
        fail!(LimitExceeded, "the text is over the limit of {} bytes; draw a part of it", limits::TEXT_BYTES);
    }
    Ok(())
}

/// `spelling` is the conversion as the format has it, such as `%5.2e`.
#[cold]
fn write_uncommon(
    call: &Call<'_>,
    spec: &FormatSpec,
    spelling: &[u8],
    position: usize,
    out: &mut Vec<u8>,
) -> Result<()> {
    let value = call.slot(position);
    let shown = excerpt(&String::from_utf8_lossy(spelling));
    let blame = |reason: &str| format!("bad argument #{position} to 'textf' (for '{shown}': {reason})");
    let takes_integer = b"diuoxXc".contains(&spec.conversion);
    let takes_number = takes_integer || b"aAeEfgG".contains(&spec.conversion);
    if !takes_number && !b"spq".contains(&spec.conversion) {
        fail!(InvalidInput, "'{shown}' is not a conversion that 'textf' knows; write %% for a percent sign");
    }
    if position > call.argument_count() {
        return Err(error!(InvalidInput, "no value").reworded(blame));
    }
    let mut cut_number = None;
    match value.number() {
        None if takes_number && value.is(LuaType::Nil) => {
            spec.pad(b"--", out);
            return Ok(());
        }
        None if takes_number => return Err(value.expected("number").reworded(blame)),
        Some(number) if takes_integer && value.integer().is_none() => {
            if number.is_nan() || number.abs() >= i64::MAX as f64 {
                spec.pad(format!("{number:.0}").to_lowercase().as_bytes(), out);
                return Ok(());
            }
            cut_number = Some(number as i64);
        }
        _ => {}
    }
    let lua_format = call.data().exports()?.string_format;
    value.format_to(lua_format, spelling, cut_number, out).map_err(|error| error.reworded(blame))
}
