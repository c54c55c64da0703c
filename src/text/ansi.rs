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
const BELL: u8 = 0x07;
/// In UTF-8, the control characters above ASCII start with this byte.
const HIGH_CONTROL_START: u8 = 0xC2;

/// The colours that escape codes have set. `None` is the call's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct AnsiColors {
    pub foreground: Option<Color>,
    pub background: Option<Color>,
}

/// The colours from one byte of the text on.
#[derive(Clone, Copy, Default)]
struct ColorChange {
    start: usize,
    colors: AnsiColors,
}

/// Bytes that share their colours.
pub(super) struct AnsiSpan {
    pub bytes: Range<usize>,
    pub colors: AnsiColors,
}

/// Text with no control character but `\n` and `\t`, and its colours.
pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    changes: Vec<ColorChange>,
}

impl Decoded<'_> {
    pub(super) fn span_at(&self, byte: usize) -> AnsiSpan {
        let next = self.changes.partition_point(|change| change.start <= byte);
        let last = if next == 0 { ColorChange::default() } else { self.changes[next - 1] };
        let end = self.changes.get(next).map_or(usize::MAX, |change| change.start);
        AnsiSpan { bytes: last.start..end, colors: last.colors }
    }

    pub(super) fn has_background(&self) -> bool {
        self.changes.iter().any(|change| change.colors.background.is_some())
    }
}

/// Bad UTF-8 and stray control characters become U+FFFD. Escape sequences are dropped, except for their colours.
pub(crate) fn decode(bytes: &[u8]) -> Decoded<'_> {
    // Checking first is several times as fast as the lossy conversion is.
    let text = match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    };
    let is_control = |byte: u8| byte.is_ascii_control() && byte != b'\n' && byte != b'\t';
    // This scan has no early exit, so that it is vectorised.
    let has_controls = bytes.iter().fold(false, |found, &byte| found | is_control(byte));
    if !has_controls {
        return Decoded { text, changes: Vec::new() };
    }

    let is_text = |byte: u8| !is_control(byte) && byte != HIGH_CONTROL_START;
    let mut decoder =
        Decoder { text: String::with_capacity(text.len()), changes: Vec::with_capacity(8), is_idle: true };
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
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
    Decoded { text: decoder.text.into(), changes: decoder.changes }
}

struct Decoder {
    text: String,
    changes: Vec<ColorChange>,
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
            b'\r' | BELL => {}
            _ => self.text.push(char::REPLACEMENT_CHARACTER),
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _ignore: bool, action: u8) {
        self.is_idle = true;
        if action != b'm' || !intermediates.is_empty() {
            return;
        }
        let mut colors = self.changes.last().map(|change| change.colors).unwrap_or_default();
        let mut params = params.iter();
        while let Some(param) = params.next() {
            // An extended colour's numbers follow as further parameters, or after colons as parts of this one.
            let mut read_extended = || match *param {
                [_] => extended_color(&mut params.by_ref().map(|param| param[0])),
                [_, 2, _color_space, red, green, blue] => Some(rgb(red, green, blue)),
                _ => extended_color(&mut param[1..].iter().copied()),
            };
            match param[0] {
                0 => colors = AnsiColors::default(),
                code @ 30..=37 => colors.foreground = Some(indexed(code - 30)),
                code @ 90..=97 => colors.foreground = Some(indexed(code - 90 + 8)),
                code @ 40..=47 => colors.background = Some(indexed(code - 40)),
                code @ 100..=107 => colors.background = Some(indexed(code - 100 + 8)),
                38 => colors.foreground = read_extended(),
                48 => colors.background = read_extended(),
                // Underlines are not drawn, but their colour's numbers must not be taken for codes.
                58 => _ = read_extended(),
                39 => colors.foreground = None,
                49 => colors.background = None,
                _ => {}
            }
        }
        self.changes.push(ColorChange { start: self.text.len(), colors });
    }
}

fn extended_color(numbers: &mut dyn Iterator<Item = u16>) -> Option<Color> {
    match numbers.next()? {
        5 => Some(indexed(numbers.next()?)),
        2 => Some(rgb(numbers.next()?, numbers.next()?, numbers.next()?)),
        _ => None,
    }
}

fn rgb(red: u16, green: u16, blue: u16) -> Color {
    let byte = |component: u16| component.min(255) as u8;
    Color(u32::from_be_bytes([byte(red), byte(green), byte(blue), 255]))
}

/// One of xterm's 256 colours: the basic ones, a cube of six levels, and a ramp of greys.
fn indexed(index: u16) -> Color {
    match index.min(255) {
        index @ 0..16 => Color(BASIC[usize::from(index)] << 8 | 0xFF),
        index @ 16..232 => {
            let brightness = |level: u16| if level == 0 { 0 } else { 55 + 40 * level };
            let in_cube = index - 16;
            rgb(brightness(in_cube / 36), brightness(in_cube / 6 % 6), brightness(in_cube % 6))
        }
        index => {
            let grey = 8 + 10 * (index - 232);
            rgb(grey, grey, grey)
        }
    }
}
