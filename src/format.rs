//! The common conversions of `printf`, several times faster than C's and with the same text.

use crate::error::{Result, excerpt, fail};

/// How a fast way of making text went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Formatted {
    Done,
    /// The case is a rare one, which the caller has to write in another way.
    Declined,
}

/// What follows a `%`.
#[derive(Clone, Copy, Default)]
pub(crate) struct FormatSpec {
    /// Whether it has the flag `-`, which puts the padding after the text.
    pub left: bool,
    pads_with_zeros: bool,
    /// `+`, a space, or 0 for none.
    sign: u8,
    /// Whether it has the flag `#`, or so many flags that Lua may refuse it.
    is_rare: bool,
    pub width: usize,
    pub precision: Option<usize>,
    /// The letter that ends it, or 0 if there is none.
    pub conversion: u8,
}

/// A number with no sign, as its digits and how many of them follow the point.
#[derive(Clone, Copy)]
struct Digits {
    value: u64,
    decimals: usize,
}

impl Digits {
    #[inline(always)]
    fn whole(value: u64) -> Self {
        Self { value, decimals: 0 }
    }
}

impl FormatSpec {
    /// Reads what follows a `%`, and returns it with its length.
    #[inline(always)]
    fn read(text: &[u8]) -> (Self, usize) {
        let mut spec = Self::default();
        let mut at = 0;
        let byte = |at: usize| text.get(at).copied().unwrap_or(0);
        loop {
            match byte(at) {
                b'0' => spec.pads_with_zeros = true,
                b'-' => spec.left = true,
                b'#' => spec.is_rare = true,
                sign @ (b'+' | b' ') => spec.sign = spec.sign.max(sign),
                _ => break,
            }
            at += 1;
        }
        spec.is_rare |= at > 8;
        let read_number = |at: &mut usize| {
            let mut number = 0;
            for _ in 0..2 {
                if byte(*at).is_ascii_digit() {
                    number = number * 10 + usize::from(byte(*at) - b'0');
                    *at += 1;
                }
            }
            number
        };
        spec.width = read_number(&mut at);
        if byte(at) == b'.' {
            at += 1;
            spec.precision = Some(read_number(&mut at));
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

    /// Writes a number in base `BASE`, with its sign and padding.
    #[inline(always)]
    fn write_digits<const BASE: u64>(&self, is_negative: bool, digits: Digits, out: &mut Vec<u8>) {
        let Digits { value: mut digits, decimals } = digits;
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
        if self.pads_with_zeros && !self.left {
            start = start.min(END + usize::from(sign != 0) - self.width);
        }
        if sign != 0 {
            put(&mut start, sign);
        }
        if self.width > END - start {
            return self.pad(&buffer[start..END], out);
        }
        let block: &[u8; END] = buffer[start..].first_chunk().expect("the text ends in the middle");
        append_start_of(block, END - start, out);
    }

    /// Whether this is `%s` with flags that Lua accepts.
    #[cfg(feature = "lua")]
    pub fn is_text(&self) -> bool {
        self.conversion == b's' && self.sign == 0 && !self.pads_with_zeros && !self.is_rare
    }

    /// Writes a common conversion of a number, asking for it in the form that it takes.
    #[inline(always)]
    pub fn write(
        &self,
        integer: impl FnOnce() -> Option<i64>,
        number: impl FnOnce() -> Option<f64>,
        out: &mut Vec<u8>,
    ) -> Formatted {
        if self.is_rare || (self.pads_with_zeros && self.width > 30) {
            return Formatted::Declined;
        }
        match self.conversion {
            b'd' | b'i' if self.precision.is_none() => {
                let Some(integer) = integer() else { return Formatted::Declined };
                self.write_digits::<10>(integer < 0, Digits::whole(integer.unsigned_abs()), out);
            }
            b'x' | b'X' if self.precision.is_none() && self.sign == 0 => {
                let Some(integer) = integer() else { return Formatted::Declined };
                self.write_digits::<16>(false, Digits::whole(integer as u64), out);
            }
            b'f' => {
                let Some(number) = number() else { return Formatted::Declined };
                let Some(digits) = fixed_digits(number.abs(), self.precision.unwrap_or(6)) else {
                    return Formatted::Declined;
                };
                self.write_digits::<10>(number.is_sign_negative(), digits, out);
            }
            b'g' => {
                let Some(number) = number() else { return Formatted::Declined };
                let precision = self.precision.unwrap_or(6).max(1);
                let Some(digits) = significant_digits(number.abs(), precision) else { return Formatted::Declined };
                self.write_digits::<10>(number.is_sign_negative(), digits, out);
            }
            _ => return Formatted::Declined,
        }
        Formatted::Done
    }
}

/// Appends the first `length` bytes of a block, by copying all of it in one move.
///
/// It is a function of its own so that the size is a constant. Written into its large callers, the copy calls `memmove`.
#[inline]
fn append_start_of<const SIZE: usize>(block: &[u8; SIZE], length: usize, out: &mut Vec<u8>) {
    let new_length = out.len() + length;
    out.extend_from_slice(block);
    out.truncate(new_length);
}

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// The digits of `%f`: exact, and rounded to even as C does. `None` if they need more than 64 bits.
#[inline(always)]
fn fixed_digits(size: f64, decimals: usize) -> Option<Digits> {
    // A float is its mantissa divided by two to the `shift`, so 128 bits hold the scaled number exactly.
    let exponent = size.to_bits() >> 52;
    let fraction = size.to_bits() & ((1 << 52) - 1);
    let mantissa = fraction | u64::from(exponent > 0) << 52;
    let scaled = u128::from(mantissa) * u128::from(*POWERS_OF_TEN.get(decimals)?);
    let shift = 1075u64.checked_sub(exponent.max(1)).filter(|&shift| shift > 0)?.min(127);
    let just_under_half = (1 << (shift - 1)) - 1;
    let last_bit = scaled >> shift & 1;
    let value = u64::try_from((scaled + just_under_half + last_bit) >> shift).ok()?;
    Some(Digits { value, decimals })
}

/// The digits of `%g`, unless that would have an exponent.
fn significant_digits(size: f64, precision: usize) -> Option<Digits> {
    if precision > 15 {
        return None;
    }
    if size == 0.0 {
        return Some(Digits::whole(0));
    }
    let whole_digits = (size as u64).checked_ilog10().map_or(0, |log| log as usize + 1);
    let leading_zeros = [0.1, 0.01, 0.001].into_iter().filter(|&bound| size < bound).count();
    let mut digits = fixed_digits(size, precision.checked_sub(whole_digits)? + leading_zeros)?;
    if size < 1e-4 || digits.value >= POWERS_OF_TEN[precision] {
        return None;
    }
    while digits.decimals > 0 && digits.value % 10 == 0 {
        digits.value /= 10;
        digits.decimals -= 1;
    }
    Some(digits)
}

/// Appends an integer as Lua shows it.
#[cfg(feature = "lua")]
#[inline(always)]
pub(crate) fn write_integer(integer: i64, out: &mut Vec<u8>) {
    FormatSpec::default().write_digits::<10>(integer < 0, Digits::whole(integer.unsigned_abs()), out);
}

/// Appends a float as Lua shows it, unless that has an exponent.
#[cfg(feature = "lua")]
pub(crate) fn write_float(number: f64, out: &mut Vec<u8>) -> Formatted {
    let Some(mut digits) = significant_digits(number.abs(), 14) else { return Formatted::Declined };
    if digits.decimals == 0 {
        // Lua ends a whole float with `.0`.
        digits = Digits { value: digits.value * 10, decimals: 1 };
    }
    FormatSpec::default().write_digits::<10>(number.is_sign_negative(), digits, out);
    Formatted::Done
}

/// Copies `format`, and hands each conversion to `convert` with its text. It ends early if `convert` declines one.
#[inline(always)]
pub(crate) fn each_conversion(
    mut format: &[u8],
    out: &mut Vec<u8>,
    mut convert: impl FnMut(&FormatSpec, &[u8], &mut Vec<u8>) -> Result<Formatted>,
) -> Result<Formatted> {
    while let [byte, ref rest @ ..] = *format {
        // Text goes a word at a time: each byte that is a percent sign becomes zero, and the first borrows.
        if byte != b'%'
            && let Some(word) = format.first_chunk::<8>()
        {
            const ONES: u64 = u64::MAX / 255;
            let bits = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'%'));
            let length = (bits.wrapping_sub(ONES) & !bits & (ONES << 7)).trailing_zeros() as usize / 8;
            append_start_of(word, length, out);
            format = &format[length..];
            continue;
        }
        if byte != b'%' || rest.first() == Some(&b'%') {
            out.push(byte);
            format = &rest[usize::from(byte == b'%')..];
            continue;
        }
        let (spec, length) = FormatSpec::read(rest);
        if convert(&spec, &format[..=length], out)? == Formatted::Declined {
            return Ok(Formatted::Declined);
        }
        format = &rest[length..];
    }
    Ok(Formatted::Done)
}

/// Formats numbers with `%d`, `%x`, `%f` and `%g`. One that is too large or small for its conversion gets an exponent.
#[inline(always)]
pub(crate) fn numbers(format: &[u8], numbers: &[f64], out: &mut Vec<u8>) -> Result<()> {
    let mut numbers = numbers.iter();
    let convert = |spec: &FormatSpec, text: &[u8], out: &mut Vec<u8>| {
        let Some(&number) = numbers.next() else {
            fail!(InvalidInput, "the format has more conversions than there are numbers")
        };
        let as_integer = || (number.abs() < i64::MAX as f64).then_some(number as i64);
        if spec.write(as_integer, || Some(number), out) == Formatted::Declined {
            write_with_exponent(spec, text, number, out)?;
        }
        Ok(Formatted::Done)
    };
    each_conversion(format, out, convert)?;
    Ok(())
}

/// Writes a number that its conversion could not. `text` is that conversion as it was written.
#[cold]
fn write_with_exponent(spec: &FormatSpec, text: &[u8], number: f64, out: &mut Vec<u8>) -> Result<()> {
    // If it cannot even write 0, the conversion is at fault and not the number.
    if spec.write(|| Some(0), || Some(0.0), &mut Vec::new()) == Formatted::Declined {
        let shown = excerpt(&String::from_utf8_lossy(text));
        fail!(InvalidInput, "'{shown}' is not one of %d, %x, %f and %g; write %% for a percent sign");
    }
    spec.pad(format!("{number:.5e}").to_lowercase().as_bytes(), out);
    Ok(())
}
