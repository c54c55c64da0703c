//! `name=value` pairs, alone or within a log line.

use super::{LineKind, LineParser, parse_number, split_name};
use crate::store::Value;

fn is_separator(c: char) -> bool {
    c.is_ascii_whitespace() || c == ',' || c == ';'
}

pub(super) fn parse(line: &str, parser: &mut LineParser) -> LineKind {
    let mut kind = LineKind::Data;
    let mut rest = line.trim_start_matches(is_separator);
    // After one opening mark that never closes, later ones are not searched for, which keeps a hostile line linear.
    let mut may_close = true;
    while !rest.is_empty() {
        let pair = match split_key(rest) {
            Some((key, after_key)) => split_value(after_key, &mut may_close).map(|split| (key, split)),
            None => None,
        };
        rest = match pair {
            Some((key, (value, after_value))) => {
                parser.push(key, value, "", 0.0);
                after_value
            }
            None => {
                // A name can also follow a level or a bracket, as in `INFO:root:fps=60`, but not `?` or `-`.
                kind = LineKind::Log;
                let end = rest.find(|c| is_separator(c) || ":|([]".contains(c));
                end.map_or("", |end| &rest[end + 1..])
            }
        };
        rest = rest.trim_start_matches(is_separator);
    }
    if parser.fields.is_empty() { LineKind::Log } else { kind }
}

/// The name that starts `text`, and what follows its `=`.
pub(super) fn split_key(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_name(text)?;
    Some((name, rest.strip_prefix('=').filter(|value| !value.starts_with('='))?))
}

/// The value that starts `text`, and what follows it. `None` if it opens a double quote that never closes.
fn split_value<'a>(text: &'a str, may_close: &mut bool) -> Option<(Value, &'a str)> {
    let closing = match text.as_bytes().first() {
        Some(b'"') => {
            let split = if *may_close { split_quoted(text) } else { None };
            *may_close = split.is_some();
            return split;
        }
        Some(b'\'') => '\'',
        Some(b'(') => ')',
        Some(b'[') => ']',
        _ => return Some(split_word(text)),
    };
    let inner = &text[1..];
    let end = if *may_close { inner.find(closing) } else { None };
    let Some(end) = end else {
        *may_close = false;
        return Some(split_word(text));
    };
    // Brackets are part of the value, and quotes are not.
    let value = if closing == '\'' { &inner[..end] } else { &text[..end + 2] };
    Some((value.into(), &inner[end + 1..]))
}

/// A value in double quotes, which is text whatever it looks like.
fn split_quoted(text: &str) -> Option<(Value, &str)> {
    let mut is_escaped = false;
    let end = 1 + text[1..].find(|c| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    })?;
    // Escapes are JSON's. A value in which they make no sense, such as a Windows path, is taken as it stands.
    let value = match serde_json::from_str::<String>(&text[..=end]) {
        Ok(unescaped) => unescaped.into(),
        Err(_) => text[1..end].into(),
    };
    Some((value, &text[end + 1..]))
}

fn split_word(text: &str) -> (Value, &str) {
    // A comma ends the word only before a space or another pair: `16,4` is one word, and no number.
    let ends = |(index, byte): (usize, u8)| match byte {
        b',' | b';' => {
            text[index + 1..].bytes().next().is_none_or(|next| next.is_ascii_whitespace())
                || split_key(&text[index + 1..]).is_some()
        }
        _ => byte.is_ascii_whitespace(),
    };
    let mut word = &text[..text.bytes().enumerate().position(ends).unwrap_or(text.len())];
    // A closing bracket belongs to the line around the pair, as in `(fps=60)`.
    if word.ends_with([')', ']']) && !word.contains(['(', '[']) {
        word = &word[..word.len() - 1];
    }
    let value = parse_number(word).unwrap_or_else(|| match word {
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => word.into(),
    });
    (value, &text[word.len()..])
}
