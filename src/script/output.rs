//! Keeps what a sandboxed script prints from driving a terminal. Only colours pass.
//!
//! A pipe or a file may end up on a terminal later, so this holds for every kind of output.

const ESCAPE: char = '\x1b';
/// No sequence that sets colours is longer.
const SEQUENCE_BYTES: usize = 64;

/// One stream of output. A character or a colour may be split across writes.
#[derive(Default)]
pub(super) struct OutputFilter {
    /// The end of the last write, if that may yet become something harmless.
    held_back: Vec<u8>,
}

enum EscapeSequence {
    Color { length: usize },
    Unfinished,
    Other,
}

impl OutputFilter {
    /// The text that is safe to pass on. Control characters are spelt out, and bad UTF-8 becomes U+FFFD.
    pub fn filter(&mut self, bytes: &[u8]) -> String {
        let mut input = std::mem::take(&mut self.held_back);
        input.extend_from_slice(bytes);
        self.held_back = input.split_off(input.len() - unfinished_character_length(&input));
        let text = String::from_utf8_lossy(&input);
        let mut safe = String::with_capacity(text.len());
        let mut rest = &*text;
        while let Some((start, control)) = rest.char_indices().find(|&(_, character)| is_command(character)) {
            safe.push_str(&rest[..start]);
            rest = &rest[start..];
            match escape_sequence(rest) {
                EscapeSequence::Color { length } => {
                    safe.push_str(&rest[..length]);
                    rest = &rest[length..];
                }
                EscapeSequence::Unfinished if self.held_back.is_empty() => {
                    self.held_back = rest.into();
                    return safe;
                }
                _ => {
                    safe.extend(control.escape_default());
                    rest = &rest[control.len_utf8()..];
                }
            }
        }
        safe + rest
    }
}

fn is_command(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\r' | '\t')
}

/// What starts `text`. A colour is `ESC [`, then digits, semicolons and colons, then `m`.
fn escape_sequence(text: &str) -> EscapeSequence {
    let after_parameters = match text.strip_prefix(ESCAPE).map(str::as_bytes) {
        Some([]) => return EscapeSequence::Unfinished,
        Some([b'[', ..]) => text[2..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':'),
        _ => return EscapeSequence::Other,
    };
    let length = text.len() - after_parameters.len() + 1;
    match after_parameters.bytes().next() {
        _ if length > SEQUENCE_BYTES => EscapeSequence::Other,
        Some(b'm') => EscapeSequence::Color { length },
        Some(_) => EscapeSequence::Other,
        None => EscapeSequence::Unfinished,
    }
}

/// The bytes at the end that start a character and do not finish it.
fn unfinished_character_length(bytes: &[u8]) -> usize {
    let last_invalid = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let is_unfinished = str::from_utf8(last_invalid).is_err_and(|error| error.error_len().is_none());
    if is_unfinished { last_invalid.len() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::OutputFilter;

    #[test]
    fn only_colours_pass_however_the_writes_are_cut() {
        let written = [
            "é🚀\t\x1b[1;38:5:9mred\x1b[m\r\n\x1b]52;c;eA==\x07 \x1b[2J \x1b[>4;2m \u{9b}6n \x1b\x1b[0m ".as_bytes(),
            b"\x9b6n\n",
        ]
        .concat();
        let expected = "é🚀\t\x1b[1;38:5:9mred\x1b[m\r\n\\u{1b}]52;c;eA==\\u{7} \\u{1b}[2J \\u{1b}[>4;2m \\u{9b}6n \\u{1b}\x1b[0m \u{FFFD}6n\n";
        for size in 1..=written.len() {
            let mut filter = OutputFilter::default();
            assert_eq!(written.chunks(size).map(|piece| filter.filter(piece)).collect::<String>(), expected, "{size}");
        }
    }
}
