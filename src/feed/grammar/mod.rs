//! The one line grammar that every source shares.

mod json;
mod pairs;
mod teleplot;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::store::Value;
use crate::text::ansi;

/// Units that may touch their number, as in `16.4ms`. Others need a space, since `12ab` is more likely an id.
const ATTACHED_UNITS: [&str; 31] = [
    "%", "ns", "us", "µs", "μs", "ms", "s", "min", "h", "B", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB", "Hz", "kHz",
    "MHz", "GHz", "fps", "px", "°", "°C", "m", "mm", "V", "mV", "mA", "W",
];

/// What to do with a line, besides taking its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// All of it was understood.
    Data,
    Log,
    TooDeep,
}

struct Pair {
    key: Range<usize>,
    unit: Range<usize>,
    value: Value,
    /// Seconds before the line's own time.
    age: f64,
}

/// The values of one line. It is reused, so that a line of numbers allocates nothing.
#[derive(Default)]
pub(super) struct Parsed {
    /// Goes before every key.
    pub prefix: String,
    /// Whether Teleplot's forms may come without their `>`.
    pub bare_teleplot: bool,
    names: String,
    pairs: Vec<Pair>,
}

impl Parsed {
    fn push(&mut self, key: &str, value: Value, unit: &str, age: f64) {
        let start = self.names.len();
        self.names.push_str(&self.prefix);
        self.names.push_str(key);
        let middle = self.names.len();
        self.names.push_str(unit);
        self.pairs.push(Pair { key: start..middle, unit: middle..self.names.len(), value, age });
    }

    fn clear(&mut self) {
        self.names.clear();
        self.pairs.clear();
    }

    /// Each key with its value, unit and age.
    pub fn drain(&mut self) -> impl Iterator<Item = (&str, Value, &str, f64)> {
        self.pairs.drain(..).map(|pair| (&self.names[pair.key], pair.value, &self.names[pair.unit], pair.age))
    }

    pub fn parse(&mut self, line: &str) -> Verdict {
        self.clear();
        if line.as_bytes().contains(&0x1B) {
            self.parse_plain(&ansi::decode(line.as_bytes()).text)
        } else {
            self.parse_plain(line)
        }
    }

    fn parse_plain(&mut self, line: &str) -> Verdict {
        let line = line.trim_ascii();
        if line.starts_with('{') {
            return json::parse(line, self);
        }
        if let Some(rest) = line.strip_prefix('>').or(self.bare_teleplot.then_some(line)) {
            match teleplot::parse(rest, self) {
                Some(verdict) => return verdict,
                None => self.clear(),
            }
        }
        if self.single(line).is_some() {
            return Verdict::Data;
        }
        // An object after a timestamp or a level.
        if line.ends_with('}')
            && let Some((before, _)) = line.split_once('{')
            && before.ends_with([' ', '\t', ':'])
            && json::parse(&line[before.len()..], self) == Verdict::Data
        {
            pairs::parse(before, self);
            return Verdict::Log;
        }
        pairs::parse(line, self)
    }

    /// A line that is one name and one number, with an optional unit.
    fn single(&mut self, line: &str) -> Option<()> {
        let (name, rest) = split_name(line)?;
        let rest = rest.trim_ascii_start().strip_prefix([':', '='])?.trim_ascii_start();
        let (word, unit) =
            rest.split_at(rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len()));
        let unit = unit.trim_ascii_start();
        if unit.len() > 16 || !unit.chars().all(|c| c.is_alphabetic() || "%°/²³".contains(c)) {
            return None;
        }
        let (value, unit) = match number(word) {
            Some(value) => (value, unit),
            None if unit.is_empty() => {
                let (digits, unit) = word.split_at(word.rfind(|c: char| c.is_ascii_digit())? + 1);
                (number(digits).filter(|_| ATTACHED_UNITS.contains(&unit))?, unit)
            }
            None => return None,
        };
        self.push(name, value, unit, 0.0);
        Some(())
    }
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// The name that starts `text`, and what follows it. A name may end in an index, as `cpu[3]` does.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let mut is_indexed = false;
    let mut continues = |c: char| match c {
        '[' if !is_indexed => !std::mem::replace(&mut is_indexed, true),
        ']' => std::mem::take(&mut is_indexed),
        _ => c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | '/'),
    };
    let end = text.find(|c| !continues(c)).unwrap_or(text.len());
    (text.starts_with(starts_name) && !is_indexed).then(|| text.split_at(end))
}

/// What is plainly a number. One that a 64-bit number cannot hold stays text, and so stays exact.
fn number(text: &str) -> Option<Value> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.parse().map(Value::Integer).ok().or_else(|| (!digits.is_empty()).then(|| text.into()));
    }
    let number: f64 = text.parse().ok()?;
    (number.is_finite() || digits.starts_with(char::is_alphabetic)).then_some(Value::Number(number))
}
