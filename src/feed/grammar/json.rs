//! A JSON object, flattened: nested keys join with dots, and lists count from 1.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Parsed, Verdict, number};
use crate::limits;
use crate::store::Value;

/// Starts a string that stands for a number which JSON cannot spell.
const NUMBER_MARK: char = '\u{F8FF}';

pub(super) fn parse(line: &str, out: &mut Parsed) -> Verdict {
    match parse_strictly(line, out) {
        Verdict::Log if line.contains("NaN") || line.contains("Infinity") => {
            parse_strictly(&quote_non_finite(line), out)
        }
        verdict => verdict,
    }
}

fn parse_strictly(line: &str, out: &mut Parsed) -> Verdict {
    let mut walk = Walk { out, key: String::with_capacity(64), depth: 0 };
    let mut json = serde_json::Deserializer::from_str(line);
    if walk.deserialize(&mut json).and_then(|()| json.end()).is_ok() && !walk.out.pairs.is_empty() {
        return Verdict::Data;
    }
    let verdict = if walk.depth > limits::DEPTH { Verdict::TooDeep } else { Verdict::Log };
    out.clear();
    verdict
}

/// Python and others write `NaN` and `Infinity` bare.
fn quote_non_finite(line: &str) -> String {
    let mut quoted = String::with_capacity(line.len() + 16);
    let (mut rest, mut in_string, mut is_escaped) = (line, false, false);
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

struct Walk<'a> {
    out: &'a mut Parsed,
    key: String,
    depth: usize,
}

impl Walk<'_> {
    fn leaf<E>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        // A key that is too long is refused later. Cutting it here bounds what one line can cost.
        self.out.push(&self.key[..self.key.ceil_char_boundary(limits::KEY_BYTES + 1)], value.into(), "", 0.0);
        Ok(())
    }

    /// Calls `next` until it says there is no more, each time with the key ready for a member's name.
    fn members<E: de::Error>(&mut self, mut next: impl FnMut(&mut Self) -> Result<bool, E>) -> Result<(), E> {
        self.depth += 1;
        if self.depth > limits::DEPTH {
            return Err(E::custom("too deep"));
        }
        if self.depth > 1 {
            self.key.push('.');
        }
        let length = self.key.len();
        while next(self)? {
            self.key.truncate(length);
        }
        self.depth -= 1;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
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
        self.leaf(text.strip_prefix(NUMBER_MARK).and_then(number).unwrap_or_else(|| text.into()))
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.leaf("null")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut index = 0u32;
        self.members(|walk| {
            index += 1;
            walk.key.push_str(itoa::Buffer::new().format(index));
            Ok(list.next_element_seed(walk)?.is_some())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.members(|walk| match map.next_key_seed(Name(&mut walk.key))? {
            Some(()) => map.next_value_seed(walk).map(|()| true),
            None => Ok(false),
        })
    }
}

/// Appends a member's name to the key.
struct Name<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Name<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Name<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<(), E> {
        self.0.push_str(name);
        Ok(())
    }
}
