//! The one line grammar that every source shares.

mod json;
mod pairs;
mod teleplot;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

pub use self::words::line_from_words;
use crate::store::Value;
use crate::text::ansi;

/// Units that may touch their number, as in `16.4ms`. Others need a space, since `12ab` is more likely an id.
const ATTACHED_UNITS: [&str; 31] = [
    "%", "ns", "us", "µs", "μs", "ms", "s", "min", "h", "B", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB", "Hz", "kHz",
    "MHz", "GHz", "fps", "px", "°", "°C", "m", "mm", "V", "mV", "mA", "W",
];

/// A longer word after a number is prose.
const MAX_UNIT_BYTES: usize = 16;
const ESCAPE: u8 = 0x1B;

/// What to do with a line, besides taking its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LineKind {
    /// All of it was understood.
    Data,
    /// Some of it was not, so it belongs in the log.
    Log,
    /// It is JSON that nests past the limit.
    TooDeep,
}

/// One value of a line.
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub value: Value,
    pub unit: &'a str,
    /// Seconds before the line's own time.
    pub age: f64,
}

/// A [`Field`] whose key and unit lie in the parser's `names`.
struct StoredField {
    key: Range<usize>,
    unit: Range<usize>,
    value: Value,
    age: f64,
}

/// Holds the values of one line. It is reused, so that a line of numbers allocates nothing.
#[derive(Default)]
pub(super) struct LineParser {
    /// Goes before every key.
    pub prefix: String,
    /// Whether Teleplot's forms may come without their `>`.
    pub takes_bare_teleplot: bool,
    /// The keys and units of the fields, end to end.
    names: String,
    fields: Vec<StoredField>,
}

impl LineParser {
    fn push(&mut self, key: &str, value: Value, unit: &str, age: f64) {
        let start = self.names.len();
        self.names.push_str(&self.prefix);
        self.names.push_str(key);
        let middle = self.names.len();
        self.names.push_str(unit);
        self.fields.push(StoredField { key: start..middle, unit: middle..self.names.len(), value, age });
    }

    fn clear(&mut self) {
        self.names.clear();
        self.fields.clear();
    }

    /// The values of the line that was last parsed.
    pub fn take_fields(&mut self) -> impl Iterator<Item = Field<'_>> {
        self.fields.drain(..).map(|field| Field {
            key: &self.names[field.key],
            value: field.value,
            unit: &self.names[field.unit],
            age: field.age,
        })
    }

    pub fn parse(&mut self, line: &str) -> LineKind {
        self.clear();
        if line.as_bytes().contains(&ESCAPE) {
            self.parse_plain(&ansi::decode(line.as_bytes()).text)
        } else {
            self.parse_plain(line)
        }
    }

    fn parse_plain(&mut self, line: &str) -> LineKind {
        let line = line.trim_ascii();
        if line.starts_with('{') {
            return json::parse(line, self);
        }
        if let Some(rest) = line.strip_prefix('>').or(self.takes_bare_teleplot.then_some(line)) {
            match teleplot::parse(rest, self) {
                Some(kind) => return kind,
                None => self.clear(),
            }
        }
        if let Some(field) = parse_single_number(line) {
            self.push(field.key, field.value, field.unit, field.age);
            return LineKind::Data;
        }
        // A JSON object may follow a timestamp or a level.
        if line.ends_with('}')
            && let Some((before, _)) = line.split_once('{')
            && before.ends_with([' ', '\t', ':'])
            && json::parse(&line[before.len()..], self) == LineKind::Data
        {
            pairs::parse(before, self);
            return LineKind::Log;
        }
        pairs::parse(line, self)
    }
}

/// Parses a line that is one name and one number, with an optional unit.
fn parse_single_number(line: &str) -> Option<Field<'_>> {
    let (key, rest) = split_name(line)?;
    let rest = rest.trim_ascii_start().strip_prefix([':', '='])?.trim_ascii_start();
    let word_end = rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len());
    let word = &rest[..word_end];
    let unit = rest[word_end..].trim_ascii_start();
    if unit.len() > MAX_UNIT_BYTES || !unit.chars().all(|c| c.is_alphabetic() || "%°/²³".contains(c)) {
        return None;
    }
    if let Some(value) = parse_number(word) {
        return Some(Field { key, value, unit, age: 0.0 });
    }
    if !unit.is_empty() {
        return None;
    }
    let (digits, attached_unit) = word.split_at(word.rfind(|c: char| c.is_ascii_digit())? + 1);
    let value = parse_number(digits)?;
    ATTACHED_UNITS.contains(&attached_unit).then_some(Field { key, value, unit: attached_unit, age: 0.0 })
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// The name that starts `text`, and what follows it. A name may end in an index, as `cpu[3]` does.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let mut is_in_index = false;
    let mut end = text.len();
    for (position, c) in text.char_indices() {
        match c {
            '[' if !is_in_index => is_in_index = true,
            ']' if is_in_index => is_in_index = false,
            _ if c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | '/') => {}
            _ => {
                end = position;
                break;
            }
        }
    }
    (text.starts_with(starts_name) && !is_in_index).then(|| text.split_at(end))
}

/// What is plainly a number. One that a 64-bit number cannot hold stays text, and so stays exact.
fn parse_number(text: &str) -> Option<Value> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return match text.parse() {
            Ok(integer) => Some(Value::Integer(integer)),
            Err(_) if digits.is_empty() => None,
            Err(_) => Some(text.into()),
        };
    }
    let number: f64 = text.parse().ok()?;
    // `inf` and `nan` are numbers, but `1e999` has only overflowed.
    (number.is_finite() || digits.starts_with(char::is_alphabetic)).then_some(Value::Number(number))
}
