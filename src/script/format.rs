//! `string.format`, without its cost.
//!
//! The common conversions are written here. Any other is left to Lua's own function, so the text is always the same.

use super::raw::{Call, Item, Kind, Slot};
use crate::error::{Result, error, fail};

#[derive(Clone, Copy, Default)]
struct Spec {
    left: bool,
    zeros: bool,
    /// `+`, a space, or 0 for none.
    sign: u8,
    alternate: bool,
    width: usize,
    precision: Option<usize>,
    conversion: u8,
}

impl Spec {
    /// Reads what follows a `%`, and returns its length. The conversion is 0 if there is none.
    #[inline]
    fn read(text: &[u8]) -> (Self, usize) {
        let (mut spec, mut at) = (Self::default(), 0);
        let byte = |at: usize| text.get(at).copied().unwrap_or(0);
        // Lua takes only so many flags.
        while at < 8 {
            match byte(at) {
                b'0' => spec.zeros = true,
                b'-' => spec.left = true,
                b'#' => spec.alternate = true,
                sign @ (b'+' | b' ') => spec.sign = spec.sign.max(sign),
                _ => break,
            }
            at += 1;
        }
        let digits = |at: &mut usize| {
            let mut number = 0;
            for _ in 0..2 {
                if byte(*at).is_ascii_digit() {
                    number = number * 10 + usize::from(byte(*at) - b'0');
                    *at += 1;
                }
            }
            number
        };
        spec.width = digits(&mut at);
        if byte(at) == b'.' {
            at += 1;
            spec.precision = Some(digits(&mut at));
        }
        if !byte(at).is_ascii_alphabetic() {
            at += text[at..].iter().take_while(|byte| b"-+ #.0123456789".contains(byte)).count();
            return (Self::default(), text.len().min(at + 1));
        }
        spec.conversion = byte(at);
        (spec, at + 1)
    }

    #[inline]
    fn pad(&self, text: &[u8], out: &mut Vec<u8>) {
        let spaces = self.width.saturating_sub(text.len());
        if !self.left && spaces > 0 {
            out.resize(out.len() + spaces, b' ');
        }
        out.extend_from_slice(text);
        if self.left {
            out.resize(out.len() + spaces, b' ');
        }
    }

    /// Writes `digits` in base `BASE`, with a point before the last `decimals` of them.
    #[inline]
    fn number<const BASE: u64>(&self, is_negative: bool, mut digits: u64, decimals: usize, out: &mut Vec<u8>) {
        // The text ends in the middle, so that it is copied as one block of constant size.
        const END: usize = 32;
        let mut buffer = [b'0'; 2 * END];
        let symbols = if self.conversion == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let mut start = END;
        let mut put = |start: &mut usize, byte: u8| {
            *start -= 1;
            buffer[*start % END] = byte;
        };
        if decimals > 0 {
            for _ in 0..decimals {
                put(&mut start, b'0' + (digits % 10) as u8);
                digits /= 10;
            }
            put(&mut start, b'.');
        }
        loop {
            put(&mut start, symbols[(digits % BASE) as usize]);
            digits /= BASE;
            if digits == 0 {
                break;
            }
        }
        let sign = if is_negative { b'-' } else { self.sign };
        if self.zeros && !self.left {
            start = start.min(END + usize::from(sign != 0) - self.width);
        }
        if sign != 0 {
            put(&mut start, sign);
        }
        if self.width > END - start {
            return self.pad(&buffer[start..END], out);
        }
        let length = out.len() + END - start;
        out.extend_from_slice(&buffer[start..][..END]);
        out.truncate(length);
    }

    /// Writes a common conversion. Says whether this was one.
    #[inline]
    fn write(&self, value: Slot<'_>, out: &mut Vec<u8>) -> bool {
        if self.alternate || self.zeros && self.width > 30 {
            return false;
        }
        match (self.conversion, self.precision) {
            (b'd' | b'i', None) => {
                value.integer().map(|integer| self.number::<10>(integer < 0, integer.unsigned_abs(), 0, out))
            }
            (b'x' | b'X', None) if self.sign == 0 => {
                value.integer().map(|integer| self.number::<16>(false, integer as u64, 0, out))
            }
            (b'f', precision) => value.number().and_then(|number| {
                let decimals = precision.unwrap_or(6);
                scaled(number.abs(), decimals)
                    .map(|digits| self.number::<10>(number.is_sign_negative(), digits, decimals, out))
            }),
            (b'g', precision) => value.number().and_then(|number| {
                let (digits, decimals) = significant(number.abs(), precision.unwrap_or(6).max(1))?;
                self.number::<10>(number.is_sign_negative(), digits, decimals, out);
                Some(())
            }),
            (b's', precision) if self.sign == 0 && !self.zeros => match value.item() {
                Some(item) if self.width == 0 && precision.is_none() => write_item(item, out).then_some(()),
                Some(Item::Bytes(text)) if !text.contains(&0) => {
                    self.pad(&text[..text.len().min(precision.unwrap_or(usize::MAX))], out);
                    Some(())
                }
                _ => None,
            },
            _ => None,
        }
        .is_some()
    }
}

const POWERS: [u64; 20] = {
    let (mut powers, mut index) = ([1; 20], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// `size` times ten to the `decimals`, exactly, rounded to even as C does. `None` if that needs more than 64 bits.
#[inline]
fn scaled(size: f64, decimals: usize) -> Option<u64> {
    let (exponent, fraction) = (size.to_bits() >> 52, size.to_bits() & ((1 << 52) - 1));
    let product = u128::from(fraction | u64::from(exponent > 0) << 52) * u128::from(*POWERS.get(decimals)?);
    let shift = 1075u64.checked_sub(exponent.max(1)).filter(|&shift| shift > 0)?.min(127);
    let is_odd = product >> shift & 1;
    u64::try_from((product + (1 << (shift - 1)) - 1 + is_odd) >> shift).ok()
}

/// The digits and decimals of `%g`, unless that would have an exponent.
fn significant(size: f64, precision: usize) -> Option<(u64, usize)> {
    let limit = *POWERS.get(precision).filter(|_| precision <= 15)?;
    if size == 0.0 {
        return Some((0, 0));
    }
    let whole_digits = (size as u64).checked_ilog10().map_or(0, |log| log as usize + 1);
    let leading_zeros = [0.1, 0.01, 0.001].into_iter().filter(|&bound| size < bound).count();
    let mut decimals = precision.checked_sub(whole_digits)? + leading_zeros;
    let mut digits = scaled(size, decimals).filter(|&digits| size >= 1e-4 && digits < limit)?;
    while decimals > 0 && digits % 10 == 0 {
        (digits, decimals) = (digits / 10, decimals - 1);
    }
    Some((digits, decimals))
}

/// Appends what `tostring` gives, if that is simple. Says whether it was.
#[inline]
pub(super) fn write_item(item: Item<'_>, out: &mut Vec<u8>) -> bool {
    match item {
        Item::Nil => out.extend(b"nil"),
        Item::Bool(boolean) => out.extend(if boolean { "true" } else { "false" }.as_bytes()),
        Item::Bytes(bytes) => out.extend(bytes),
        Item::Integer(integer) => Spec::default().number::<10>(integer < 0, integer.unsigned_abs(), 0, out),
        Item::Number(number) => {
            let Some((digits, decimals)) = significant(number.abs(), 14) else { return false };
            let (digits, decimals) = if decimals == 0 { (digits * 10, 1) } else { (digits, decimals) };
            Spec::default().number::<10>(number.is_sign_negative(), digits, decimals, out);
        }
        Item::Table(_) => return false,
    }
    true
}

/// Formats the arguments after position `first`, handing each conversion that is not common to `other`.
///
/// Gives up, and says so, if `other` does or the text grows past `most` bytes.
#[inline]
fn format_with(
    call: &Call<'_>,
    mut format: &[u8],
    first: usize,
    most: usize,
    out: &mut Vec<u8>,
    mut other: impl FnMut(&Spec, &[u8], usize, &mut Vec<u8>) -> Result<bool>,
) -> Result<bool> {
    let mut position = first;
    while let [byte, ref rest @ ..] = *format {
        if byte != b'%' || rest.first() == Some(&b'%') {
            out.push(byte);
            format = &rest[usize::from(byte == b'%')..];
            continue;
        }
        let (spec, length) = Spec::read(rest);
        position += 1;
        let is_written = position <= call.count() && spec.write(call.slot(position), out)
            || other(&spec, &format[..=length], position, out)?;
        if !is_written || out.len() > most {
            return Ok(false);
        }
        format = &rest[length..];
    }
    Ok(true)
}

/// Does the work of `string.format`, if every conversion is common. Says whether it did.
#[inline]
pub(super) fn common(call: &Call<'_>, out: &mut Vec<u8>) -> bool {
    const MOST_BYTES: usize = 1 << 16;
    let format = call.slot(1).bytes().filter(|format| format.len() < MOST_BYTES);
    format.is_some_and(|format| format_with(call, format, 1, MOST_BYTES, out, |_, _, _, _| Ok(false)) == Ok(true))
}

/// Formats for `textf`, whose format is at position `first`. A fraction is cut for `%d`, and nil shows as `--`.
#[inline]
pub(super) fn lenient(call: &Call<'_>, format: &[u8], first: usize, out: &mut Vec<u8>) -> Result<()> {
    let most = crate::limits::TEXT_BYTES;
    let other = |spec: &Spec, text: &[u8], position, out: &mut Vec<u8>| {
        uncommon(call, spec, text, position, out).map(|()| true)
    };
    if format.len() > most || !format_with(call, format, first, most, out, other)? {
        fail!("the text is over the limit of {most} bytes; draw a part of it");
    }
    Ok(())
}

#[cold]
fn uncommon(call: &Call<'_>, spec: &Spec, text: &[u8], position: usize, out: &mut Vec<u8>) -> Result<()> {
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
