//! A JSON object, flattened: nested keys join with dots, and lists count from 1.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{LineKind, LineParser, parse_number};
use crate::limits;
use crate::store::Value;

/// Starts a string that stands for a number which JSON cannot spell.
const NUMBER_MARK: char = '\u{F8FF}';

pub(super) fn parse(line: &str, parser: &mut LineParser) -> LineKind {
    match parse_strictly(line, parser) {
        LineKind::Log if line.contains("NaN") || line.contains("Infinity") => {
            parse_strictly(&quote_non_finite(line), parser)
        }
        kind => kind,
    }
}

fn parse_strictly(line: &str, parser: &mut LineParser) -> LineKind {
    let mut flattener = Flattener { parser, key: String::with_capacity(64), depth: 0 };
    let mut json = serde_json::Deserializer::from_str(line);
    if flattener.deserialize(&mut json).and_then(|()| json.end()).is_ok() && !flattener.parser.fields.is_empty() {
        return LineKind::Data;
    }
    let kind = if flattener.depth > limits::DEPTH { LineKind::TooDeep } else { LineKind::Log };
    parser.clear();
    kind
}

/// Turns the bare `NaN` and `Infinity` that Python and others write into marked strings.
fn quote_non_finite(line: &str) -> String {
    let mut quoted = String::with_capacity(line.len() + 16);
    let mut rest = line;
    let mut in_string = false;
    let mut is_escaped = false;
    while let Some(c) = rest.chars().next() {
        match ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !in_string && rest.starts_with(word)) {
            Some(word) => {
                quoted += &format!("\"{NUMBER_MARK}{word}\"");
                rest = &rest[word.len()..];
            }
            None => {
                in_string ^= c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                quoted.push(c);
                rest = &rest[c.len_utf8()..];
            }
        }
    }
    quoted
}

/// Whether a list or an object had another member.
#[derive(PartialEq)]
enum Member {
    Taken,
    NoMore,
}

/// Gives the parser a field for each value in a JSON document.
struct Flattener<'a> {
    parser: &'a mut LineParser,
    /// The path to the value that is being read.
    key: String,
    depth: usize,
}

impl Flattener<'_> {
    fn leaf<E>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        // A key that is too long is refused later. Cutting it here bounds what one line can cost.
        let key = &self.key[..self.key.ceil_char_boundary(limits::KEY_BYTES + 1)];
        self.parser.push(key, value.into(), "", 0.0);
        Ok(())
    }

    /// Calls `next` until it says there is no more, each time with the key ready for a member's name.
    fn members<E: de::Error>(&mut self, mut next: impl FnMut(&mut Self) -> Result<Member, E>) -> Result<(), E> {
        self.depth += 1;
        if self.depth > limits::DEPTH {
            return Err(E::custom("too deep"));
        }
        if self.depth > 1 {
            self.key.push('.');
        }
        let length = self.key.len();
        while next(self)? == Member::Taken {
            self.key.truncate(length);
        }
        self.depth -= 1;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Flattener<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Flattener<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.leaf(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        match text.strip_prefix(NUMBER_MARK).and_then(parse_number) {
            Some(number) => self.leaf(number),
            None => self.leaf(text),
        }
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.leaf("null")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut index = 0u32;
        self.members(|flattener| {
            index += 1;
            flattener.key.push_str(itoa::Buffer::new().format(index));
            match list.next_element_seed(flattener)? {
                Some(()) => Ok(Member::Taken),
                None => Ok(Member::NoMore),
            }
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.members(|flattener| match map.next_key_seed(NameAppender(&mut flattener.key))? {
            Some(()) => map.next_value_seed(flattener).map(|()| Member::Taken),
            None => Ok(Member::NoMore),
        })
    }
}

/// Appends a member's name to the key.
struct NameAppender<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for NameAppender<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for NameAppender<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<(), E> {
        self.0.push_str(name);
        Ok(())
    }
}
