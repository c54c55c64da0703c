//! Finds the hexadecimal numbers in Lua source that look like colours.
//!
//! `0xFFFFFF` and `0x00FFFFFF` are the same integer, so only the source can tell that the first was meant as white.

/// The operators whose operand is a mask, a shift or a bound, and no colour. Longer ones come first.
const OPERATORS: [&[u8]; 15] =
    [b"<<", b"==", b"~=", b"<=", b">=", b"&", b"|", b"~", b"<", b">", b"*", b"/", b"%", b"+", b"-"];

/// A number that is written in hexadecimal, with no operator beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct HexLiteral {
    pub value: u32,
    pub digits: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Hex(HexLiteral),
    /// A name, a keyword or a decimal number.
    Word(&'a [u8]),
    Operator(&'a [u8]),
    Other,
}

pub(super) fn find(code: &[u8]) -> Vec<HexLiteral> {
    let mut found = Vec::new();
    let mut tokens = Tokens { rest: code }.peekable();
    let mut previous = Token::Other;
    while let Some(token) = tokens.next() {
        if let Token::Hex(literal) = token
            && !matches!(previous, Token::Operator(_))
            && !matches!(tokens.peek(), Some(Token::Operator(_)))
        {
            found.push(literal);
        }
        previous = token;
    }
    found
}

/// Whether the code makes room for alpha in a number, as in `rgb << 8` or `rgb * 256`.
pub(super) fn appends_alpha(code: &[u8]) -> bool {
    let tokens = Tokens { rest: code };
    tokens.clone().zip(tokens.skip(1)).any(|pair| {
        matches!(
            pair,
            (Token::Operator(b"<<"), Token::Word(b"8"))
                | (Token::Operator(b"*"), Token::Word(b"256") | Token::Hex(HexLiteral { value: 256, .. }))
        )
    })
}

/// As much of Lua's lexer as it takes to skip comments and strings.
#[derive(Clone)]
struct Tokens<'a> {
    rest: &'a [u8],
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_spaces_and_comments();
        let rest = self.rest;
        let first = *rest.first()?;
        let word_length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let (token, length) = if word_length > 0 {
            let word = &rest[..word_length];
            (hex_literal(word).map_or(Token::Word(word), Token::Hex), word_length)
        } else if first == b'"' || first == b'\'' {
            (Token::Other, quoted_length(rest))
        } else if let Some(operator) = OPERATORS.iter().find(|operator| rest.starts_with(operator)) {
            (Token::Operator(operator), operator.len())
        } else {
            (Token::Other, long_bracket_length(rest).unwrap_or(1))
        };
        self.rest = &rest[length..];
        Some(token)
    }
}

impl Tokens<'_> {
    fn skip_spaces_and_comments(&mut self) {
        self.rest = self.rest.trim_ascii_start();
        while let Some(comment) = self.rest.strip_prefix(b"--") {
            let line_length = || memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len());
            let length = long_bracket_length(comment).unwrap_or_else(line_length);
            self.rest = comment[length..].trim_ascii_start();
        }
    }
}

fn hex_literal(word: &[u8]) -> Option<HexLiteral> {
    let [b'0', b'x' | b'X', digits @ ..] = word else { return None };
    let value = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    Some(HexLiteral { value, digits: digits.len() })
}

/// The length of the quoted string that starts `text`.
fn quoted_length(text: &[u8]) -> usize {
    let mut index = 1;
    while index < text.len() && text[index] != text[0] {
        index += if text[index] == b'\\' { 2 } else { 1 };
    }
    text.len().min(index + 1)
}

/// The length of the `[==[ ... ]==]` that starts `text`, if one does.
fn long_bracket_length(text: &[u8]) -> Option<usize> {
    let after_bracket = text.strip_prefix(b"[")?;
    let level = after_bracket.iter().take_while(|&&byte| byte == b'=').count();
    let body = after_bracket[level..].strip_prefix(b"[")?;
    let closing = format!("]{}]", "=".repeat(level));
    let body_length = memchr::memmem::find(body, closing.as_bytes()).map_or(body.len(), |end| end + closing.len());
    Some(level + 2 + body_length)
}

#[cfg(test)]
mod tests {
    fn values(code: &str) -> Vec<u32> {
        super::find(code.as_bytes()).iter().map(|literal| literal.value).collect()
    }

    #[test]
    fn numbers_that_stand_alone_are_found() {
        assert_eq!(
            values("local a <const> = 0xAB; f(0Xcd, { 0x12 }) return x and 0x3 or 0x4"),
            [0xAB, 0xCD, 0x12, 3, 4]
        );
    }

    #[test]
    fn operands_comments_and_strings_are_not() {
        let operands = "f(c & 0x1, 0x2 << 8, 0x3 * 256, ~0x4, c % 0x5, c == 0x6, 0x7 --[[ why ]] | a, id0x8)";
        assert_eq!(values(operands), [0; 0]);
        let quoted = "f('0x1 \\' 0x2', \"0x3\", [==[ 0x4 ]] 0x5 ]==]) -- 0x6\n--[[ 0x7\n0x8 ]] f(0x9) '0xA";
        assert_eq!(values(quoted), [9]);
    }
}
