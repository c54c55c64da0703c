//! The characters of a face that need no shaper, and the kerning between them.
//!
//! Each such character gets a slot, which indexes small tables: ASCII has its own code, and others take the free
//! slots as they turn up. The tables are filled by asking the shaper, once for each character and pair.

use harfrust::Script;
use read_fonts::FontRef;
use rustc_hash::FxHashMap;

use super::face::{Shaped, Shaper};
use super::touched::Touched;
use super::unicode;
use crate::error::Result;

/// The slot of a character that must be shaped. It is that of NUL, which is never filled.
const NO_SLOT: u8 = 0;

/// Kerning is stored with this added, so that a zeroed table means "ask the shaper".
const KERN_BIAS: i32 = 1 << 15;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unknown,
    Shaped,
    Plain(Shaped),
}

pub(crate) struct Slots {
    touched: Option<Touched>,
    states: Vec<State>,
    /// The slots of characters that take two bytes in UTF-8, and of longer ones.
    short: Box<[u8; 2048]>,
    long: FxHashMap<u32, u8>,
    /// By the slots of a pair. A font that never kerns has none.
    kerning: Option<Box<[[u16; 256]; 256]>>,
}

impl Slots {
    pub fn new(font: &FontRef<'_>, literal: bool) -> Self {
        let touched = Touched::survey(font, literal);
        let kerning = touched.as_ref().is_some_and(|touched| touched.kerns).then(bytemuck::zeroed_box);
        Self {
            touched,
            states: vec![State::Unknown; 128],
            short: bytemuck::zeroed_box(),
            long: FxHashMap::default(),
            kerning,
        }
    }

    /// The slot of the character of several bytes that starts `text`, and its length.
    #[inline]
    pub fn decode(&self, text: &[u8]) -> (u8, usize) {
        let bits = |byte: u8| u32::from(byte & 0x3F);
        match *text {
            [first @ 0xC2..=0xDF, second @ 0x80..=0xBF, ..] => {
                (self.short[(u32::from(first & 0x1F) << 6 | bits(second)) as usize], 2)
            }
            [first @ 0xE0..=0xEF, second @ 0x80..=0xBF, third @ 0x80..=0xBF, ..] => {
                let code = u32::from(first & 0x0F) << 12 | bits(second) << 6 | bits(third);
                (self.long.get(&code).copied().unwrap_or(NO_SLOT), 3)
            }
            _ => (NO_SLOT, 1),
        }
    }

    pub fn kerning(&self) -> Option<&[[u16; 256]; 256]> {
        self.kerning.as_deref()
    }

    /// The font units that an entry of [`kerning`](Self::kerning) stands for, if it is known.
    #[inline]
    pub fn kern_units(entry: u16) -> Option<i32> {
        (entry != 0).then(|| i32::from(entry) - KERN_BIAS)
    }

    /// The glyphs of `text` as the shaper would give them, unless some of it needs the shaper itself.
    pub fn place(&mut self, shaper: &mut Shaper, text: &str) -> Result<Option<Vec<Shaped>>> {
        let mut placed: Vec<Shaped> = Vec::with_capacity(text.len());
        let mut previous = None;
        for (offset, c) in text.char_indices() {
            let Some((slot, glyph)) = self.learn(shaper, c)? else { return Ok(None) };
            if let Some((previous, last)) = previous.zip(placed.last_mut()) {
                let Some(kern) = self.learn_pair(shaper, [previous, (c, slot, glyph)])? else { return Ok(None) };
                last.advance += kern;
            }
            placed.push(Shaped { cluster: offset as u32, ..glyph });
            previous = Some((c, slot, glyph));
        }
        Ok(Some(placed))
    }

    /// The slot and glyph of `c`, unless it needs the shaper.
    #[inline(always)]
    pub fn learn(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<(u8, Shaped)>> {
        match self.states.get(c as usize) {
            Some(&State::Plain(shaped)) if c.is_ascii() => Ok(Some((c as u8, shaped))),
            _ => self.learn_any(shaper, c),
        }
    }

    fn learn_any(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<(u8, Shaped)>> {
        let code = u32::from(c);
        let mut slot = match code {
            0..0x80 => code as u8,
            _ => self.decode(c.encode_utf8(&mut [0; 4]).as_bytes()).0,
        };
        if slot == NO_SLOT && (c.is_ascii() || code > 0xFFFF || self.states.len() > 255 || !unicode::stands_alone(c)) {
            return Ok(None);
        }
        if slot == NO_SLOT {
            let state = self.probe(shaper, c)?;
            if state == State::Shaped {
                return Ok(None);
            }
            slot = self.states.len() as u8;
            self.states.push(state);
            match self.short.get_mut(code as usize) {
                Some(entry) => *entry = slot,
                None => _ = self.long.insert(code, slot),
            }
        } else if self.states[usize::from(slot)] == State::Unknown {
            self.states[usize::from(slot)] = self.probe(shaper, c)?;
        }
        Ok(match self.states[usize::from(slot)] {
            State::Plain(shaped) => Some((slot, shaped)),
            _ => None,
        })
    }

    fn probe(&self, shaper: &mut Shaper, c: char) -> Result<State> {
        let nominal = shaper.font.charmap().map_unicode(c).map_or(0, |glyph| glyph.to_u32());
        let untouched = self.touched.as_ref().is_some_and(|touched| !touched.glyphs.contains(nominal));
        if nominal == 0 || !untouched || c.is_control() {
            return Ok(State::Shaped);
        }
        Ok(match shaper.shape(c.encode_utf8(&mut [0; 4]), Script::LATIN, false)?[..] {
            [shaped @ Shaped { x: 0, y: 0, advance: 0.., .. }] if shaped.glyph == nominal => State::Plain(shaped),
            _ => State::Shaped,
        })
    }

    /// The kerning between two plain characters in font units, unless the font does more to them than that.
    #[inline(always)]
    fn learn_pair(&mut self, shaper: &mut Shaper, pair: [(char, u8, Shaped); 2]) -> Result<Option<i32>> {
        let Some(kerning) = &mut self.kerning else { return Ok(Some(0)) };
        let [(left_char, left_slot, left), (right_char, right_slot, right)] = pair;
        let entry = &mut kerning[usize::from(left_slot)][usize::from(right_slot)];
        if *entry == 0
            && let [first, second] =
                shaper.shape(&String::from_iter([left_char, right_char]), Script::LATIN, false)?[..]
        {
            let kern = first.advance + second.x - left.advance;
            let only_kerned = (first.glyph, first.x, first.y, second.glyph, second.y)
                == (left.glyph, 0, 0, right.glyph, 0)
                && second.advance - second.x == right.advance
                && left.advance + kern >= 0;
            *entry = u16::try_from(kern + KERN_BIAS).ok().filter(|_| only_kerned).unwrap_or(0);
        }
        Ok(Self::kern_units(*entry))
    }
}
