//! Separates terminal output into its text and its colours.

use std::borrow::Cow;
use std::ops::Range;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

use crate::color::Color;

/// The 16 basic colours, chosen to read on a dark background.
const BASIC: [u32; 16] = [
    0x5C6370, 0xF14C4C, 0x23D18B, 0xE5C07B, 0x3B8EEA, 0xD670D6, 0x29B8DB, 0xDCDFE4, //
    0x8B929E, 0xFF7B7B, 0x6BEF9F, 0xF5F543, 0x79B8FF, 0xF29BF2, 0x6FE3F5, 0xFFFFFF,
];

/// The colours that escape codes have set. `None` is the call's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Paint {
    pub foreground: Option<Color>,
    pub background: Option<Color>,
}

/// Text with no control character but `\n` and `\t`, and the bytes at which its paint changes.
pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub spans: Vec<(usize, Paint)>,
}

impl Decoded<'_> {
    /// The paint of a byte, and the bytes around it that share it.
    pub fn paint_at(&self, byte: usize) -> (Paint, Range<usize>) {
        let next = self.spans.partition_point(|span| span.0 <= byte);
        let (start, paint) = next.checked_sub(1).map_or_else(Default::default, |span| self.spans[span]);
        (paint, start..self.spans.get(next).map_or(usize::MAX, |span| span.0))
    }
}

/// Bad UTF-8 and stray control characters become U+FFFD. Escape sequences are dropped, except for their colours.
pub(crate) fn decode(bytes: &[u8]) -> Decoded<'_> {
    // Checking first is several times as fast as the lossy conversion is.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    let is_control = |byte: u8| byte.is_ascii_control() && byte != b'\n' && byte != b'\t';
    // No early exit, so that the scan is vectorised.
    if !bytes.iter().fold(false, |found, &byte| found | is_control(byte)) {
        return Decoded { text, spans: Vec::new() };
    }
    let mut decoder = Decoder { text: String::with_capacity(text.len()), spans: Vec::with_capacity(8), is_idle: true };
    let (mut parser, mut at) = (Parser::<DefaultCharAccumulator>::new(), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        // The control characters above ASCII start with this byte.
        let is_text = |byte: u8| !is_control(byte) && byte != 0xC2;
        if decoder.is_idle && is_text(byte) {
            let length = text.as_bytes()[at..].iter().take_while(|&&byte| is_text(byte)).count();
            decoder.text.push_str(&text[at..at + length]);
            at += length;
        } else {
            decoder.is_idle = false;
            parser.advance(&mut decoder, byte);
            at += 1;
        }
    }
    Decoded { text: decoder.text.into(), spans: decoder.spans }
}

struct Decoder {
    text: String,
    spans: Vec<(usize, Paint)>,
    /// Whether the parser is known to be outside any sequence, so that text can go past it.
    is_idle: bool,
}

impl Perform for Decoder {
    fn print(&mut self, c: char) {
        self.text.push(if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
        self.is_idle = true;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' | b'\t' => self.text.push(byte.into()),
            b'\r' | 0x07 => {}
            _ => self.text.push(char::REPLACEMENT_CHARACTER),
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _ignore: bool, action: u8) {
        self.is_idle = true;
        if action != b'm' || !intermediates.is_empty() {
            return;
        }
        let mut paint = self.spans.last().map_or_else(Paint::default, |span| span.1);
        let mut params = params.iter();
        while let Some(param) = params.next() {
            let mut extended = || match *param {
                [_] => extended_color(&mut params.by_ref().map(|param| param[0])),
                [_, 2, _color_space, red, green, blue] => extended_color(&mut [2, red, green, blue].into_iter()),
                _ => extended_color(&mut param[1..].iter().copied()),
            };
            match param[0] {
                0 => paint = Paint::default(),
                code @ (30..=37 | 90..=97) => paint.foreground = Some(indexed(code % 10 + code / 90 * 8)),
                code @ (40..=47 | 100..=107) => paint.background = Some(indexed(code % 10 + code / 100 * 8)),
                38 => paint.foreground = extended(),
                48 => paint.background = extended(),
                58 => _ = extended(),
                39 => paint.foreground = None,
                49 => paint.background = None,
                _ => {}
            }
        }
        self.spans.push((self.text.len(), paint));
    }
}

fn extended_color(numbers: &mut dyn Iterator<Item = u16>) -> Option<Color> {
    match numbers.next()? {
        5 => Some(indexed(numbers.next()?)),
        2 => Some(rgb([numbers.next()?, numbers.next()?, numbers.next()?])),
        _ => None,
    }
}

fn rgb(components: [u16; 3]) -> Color {
    let [red, green, blue] = components.map(|component| component.min(255) as u8);
    Color(u32::from_be_bytes([red, green, blue, 255]))
}

/// One of xterm's 256 colours: the basic ones, a cube of six levels, and a ramp of greys.
fn indexed(index: u16) -> Color {
    match index.min(255) {
        index @ 0..16 => Color(BASIC[usize::from(index)] << 8 | 0xFF),
        index @ 16..232 => rgb([36, 6, 1]
            .map(|step| (index - 16) / step % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level })),
        index => rgb([8 + 10 * (index - 232); 3]),
    }
}
