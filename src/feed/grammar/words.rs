//! The words of a command line, as one line of the grammar.

use super::{LineKind, LineParser, pairs};

/// Joins words into a line, and gives a value back the quotes that a shell took from it.
///
/// Words that are already all pairs, or JSON, are not changed.
///
/// ```
/// assert_eq!(luahud::feed::line_from_words(&["hp=80", "state=in menu"]), r#"hp=80 state="in menu""#);
/// ```
pub fn line_from_words(words: &[impl AsRef<str>]) -> String {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let line = words.join(" ");
    if line.split(['\n', '\r']).all(|part| part.is_empty() || LineParser::default().parse(part) == LineKind::Data) {
        return line;
    }
    let words: Vec<String> = words.into_iter().map(with_quoted_value).collect();
    words.join(" ")
}

fn with_quoted_value(word: &str) -> String {
    match pairs::split_key(word) {
        Some((key, value)) if pairs::parse(word, &mut LineParser::default()) != LineKind::Data => {
            format!("{key}={}", serde_json::Value::from(value))
        }
        _ => word.to_owned(),
    }
}
