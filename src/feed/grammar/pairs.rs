//! `name=value` pairs, alone or within a log line.

use super::{Parsed, Verdict, number, split_name};
use crate::store::Value;

fn is_separator(c: char) -> bool {
    c.is_ascii_whitespace() || c == ',' || c == ';'
}

pub(super) fn parse(line: &str, out: &mut Parsed) -> Verdict {
    let mut verdict = Verdict::Data;
    let mut rest = line.trim_start_matches(is_separator);
    // After one opening mark that never closes, later ones are not searched for, which keeps a hostile line linear.
    let mut may_close = true;
    while !rest.is_empty() {
        let pair = split_key(rest).and_then(|(name, after)| Some((name, split_value(after, &mut may_close)?)));
        rest = match pair {
            Some((name, (value, after))) => {
                out.push(name, value, "", 0.0);
                after
            }
            None => {
                // A name can also follow a level or a bracket, as in `INFO:root:fps=60`, but not `?` or `-`.
                verdict = Verdict::Log;
                let end = rest.find(|c| is_separator(c) || ":|([]".contains(c));
                end.map_or("", |end| &rest[end + 1..])
            }
        };
        rest = rest.trim_start_matches(is_separator);
    }
    if out.pairs.is_empty() { Verdict::Log } else { verdict }
}

/// The name that starts `text`, and what follows its `=`.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_name(text)?;
    Some((name, rest.strip_prefix('=').filter(|value| !value.starts_with('='))?))
}

fn split_value<'a>(text: &'a str, may_close: &mut bool) -> Option<(Value, &'a str)> {
    let closing = match text.as_bytes().first() {
        Some(b'"') => return may_close.then(|| split_quoted(text).or_else(|| give_up(may_close))).flatten(),
        Some(b'\'') => '\'',
        Some(b'(') => ')',
        Some(b'[') => ']',
        _ => return Some(split_word(text)),
    };
    let inner = &text[1..];
    match may_close.then(|| inner.find(closing).or_else(|| give_up(may_close))).flatten() {
        Some(end) if closing == '\'' => Some((inner[..end].into(), &inner[end + 1..])),
        Some(end) => Some((text[..end + 2].into(), &inner[end + 1..])),
        None => Some(split_word(text)),
    }
}

fn give_up<T>(may_close: &mut bool) -> Option<T> {
    *may_close = false;
    None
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
    let value = serde_json::from_str::<String>(&text[..=end]).map_or_else(|_| text[1..end].into(), Value::from);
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
    if word.ends_with([')', ']']) && !word.contains(['(', '[']) {
        word = &word[..word.len() - 1];
    }
    let value = number(word).unwrap_or_else(|| match word {
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => word.into(),
    });
    (value, &text[word.len()..])
}
