//! The common conversions of `printf`, several times faster than C's and with the same text.

use crate::error::{Result, excerpt, fail};

/// What follows a `%`.
#[derive(Clone, Copy, Default)]
pub(crate) struct FormatSpec {
    pub left: bool,
    zeros: bool,
    /// `+`, a space, or 0 for none.
    sign: u8,
    /// It has the flag `#`, or so many flags that Lua may refuse it.
    is_rare: bool,
    pub width: usize,
    pub precision: Option<usize>,
    pub conversion: u8,
}

impl FormatSpec {
    /// Reads what follows a `%`, and returns its length. The conversion is 0 if there is none.
    #[inline(always)]
    fn read(text: &[u8]) -> (Self, usize) {
        let (mut spec, mut at) = (Self::default(), 0);
        let byte = |at: usize| text.get(at).copied().unwrap_or(0);
        loop {
            match byte(at) {
                b'0' => spec.zeros = true,
                b'-' => spec.left = true,
                b'#' => spec.is_rare = true,
                sign @ (b'+' | b' ') => spec.sign = spec.sign.max(sign),
                _ => break,
            }
            at += 1;
        }
        spec.is_rare |= at > 8;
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

    #[inline(always)]
    pub fn pad(&self, text: &[u8], out: &mut Vec<u8>) {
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
    #[inline(always)]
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

    /// Whether this is `%s` with flags that Lua accepts.
    #[cfg(feature = "lua")]
    pub fn is_text(&self) -> bool {
        self.conversion == b's' && self.sign == 0 && !self.zeros && !self.is_rare
    }

    /// Writes a common conversion of a number, asking for it in the form that it takes. Says whether this was one.
    #[inline(always)]
    pub fn write(
        &self,
        integer: impl FnOnce() -> Option<i64>,
        number: impl FnOnce() -> Option<f64>,
        out: &mut Vec<u8>,
    ) -> bool {
        if self.is_rare || self.zeros && self.width > 30 {
            return false;
        }
        match (self.conversion, self.precision) {
            (b'd' | b'i', None) => {
                integer().map(|integer| self.number::<10>(integer < 0, integer.unsigned_abs(), 0, out))
            }
            (b'x' | b'X', None) if self.sign == 0 => {
                integer().map(|integer| self.number::<16>(false, integer as u64, 0, out))
            }
            (b'f', precision) => number().and_then(|number| {
                let decimals = precision.unwrap_or(6);
                scaled(number.abs(), decimals)
                    .map(|digits| self.number::<10>(number.is_sign_negative(), digits, decimals, out))
            }),
            (b'g', precision) => number().and_then(|number| {
                let (digits, decimals) = significant(number.abs(), precision.unwrap_or(6).max(1))?;
                self.number::<10>(number.is_sign_negative(), digits, decimals, out);
                Some(())
            }),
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
#[inline(always)]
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

/// Appends an integer as Lua shows it.
#[cfg(feature = "lua")]
#[inline(always)]
pub(crate) fn write_integer(integer: i64, out: &mut Vec<u8>) {
    FormatSpec::default().number::<10>(integer < 0, integer.unsigned_abs(), 0, out);
}

/// Appends a float as Lua shows it, unless that has an exponent. Says whether it did.
#[cfg(feature = "lua")]
pub(crate) fn write_float(number: f64, out: &mut Vec<u8>) -> bool {
    let Some((digits, decimals)) = significant(number.abs(), 14) else { return false };
    let (digits, decimals) = if decimals == 0 { (digits * 10, 1) } else { (digits, decimals) };
    FormatSpec::default().number::<10>(number.is_sign_negative(), digits, decimals, out);
    true
}

/// Copies `format`, and hands each conversion to `convert` with its text. Gives up, and says so, if `convert` does.
#[inline(always)]
pub(crate) fn each(
    mut format: &[u8],
    out: &mut Vec<u8>,
    mut convert: impl FnMut(&FormatSpec, &[u8], &mut Vec<u8>) -> Result<bool>,
) -> Result<bool> {
    while let [byte, ref rest @ ..] = *format {
        // Text goes a word at a time: each byte that is a percent sign becomes zero, and the first borrows.
        if byte != b'%'
            && let Some(word) = format.first_chunk::<8>()
        {
            const ONES: u64 = u64::MAX / 255;
            let bits = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'%'));
            let length = (bits.wrapping_sub(ONES) & !bits & (ONES << 7)).trailing_zeros() as usize / 8;
            out.extend_from_slice(word);
            out.truncate(out.len() - 8 + length);
            format = &format[length..];
            continue;
        }
        if byte != b'%' || rest.first() == Some(&b'%') {
            out.push(byte);
            format = &rest[usize::from(byte == b'%')..];
            continue;
        }
        let (spec, length) = FormatSpec::read(rest);
        if !convert(&spec, &format[..=length], out)? {
            return Ok(false);
        }
        format = &rest[length..];
    }
    Ok(true)
}

/// Formats numbers with `%d`, `%x`, `%f` and `%g`. One that is too large or small for its conversion gets an exponent.
#[inline(always)]
pub(crate) fn numbers(format: &[u8], numbers: &[f64], out: &mut Vec<u8>) -> Result<()> {
    let mut numbers = numbers.iter();
    let convert = |spec: &FormatSpec, text: &[u8], out: &mut Vec<u8>| match numbers.next() {
        Some(&number)
            if spec.write(|| (number.abs() < i64::MAX as f64).then_some(number as i64), || Some(number), out) =>
        {
            Ok(true)
        }
        Some(&number) if spec.write(|| Some(0), || Some(0.0), &mut Vec::new()) => {
            spec.pad(format!("{number:.5e}").to_lowercase().as_bytes(), out);
            Ok(true)
        }
        Some(_) => fail!(
            "'{}' is not one of %d, %x, %f and %g; write %% for a percent sign",
            excerpt(&String::from_utf8_lossy(text))
        ),
        None => fail!("the format has more conversions than there are numbers"),
    };
    each(format, out, convert).map(drop)
}
