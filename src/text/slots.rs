//! The characters of a face that need no shaper, and the kerning between them.
//!
//! Each such character gets a slot, which indexes small tables: ASCII has its own code, and others take the free
//! slots as they turn up. The tables are filled by asking the shaper, once for each character and pair.

use harfrust::Script;
use read_fonts::FontRef;
use rustc_hash::{FxHashMap, FxHashSet};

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
    Plain(Plain),
}

/// The glyph of a plain character, and its advance in font units.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Plain {
    pub glyph: u32,
    pub advance: i32,
}

pub(crate) struct Slots {
    touched: Option<Touched>,
    states: Vec<State>,
    /// The slots of characters that take two bytes in UTF-8, and of longer ones.
    short: Box<[u8; 2048]>,
    long: FxHashMap<u32, u8>,
    /// Characters without a slot that are known to need the shaper.
    refused: FxHashSet<char>,
    /// A font that never kerns has none.
    kerning: Option<Box<Kerns>>,
}

/// Kerning by the slots of a pair. What comes before a line's first character has [`NO_SLOT`].
type Kerns = [[u16; 256]; 256];

/// The entry of [`Kerns`] for so many units. One that it cannot hold sends the pair to the shaper.
fn kern_entry(units: i32) -> u16 {
    u16::try_from(units + KERN_BIAS).unwrap_or(0)
}

impl Slots {
    pub fn new(font: &FontRef<'_>, literal: bool) -> Self {
        let touched = Touched::survey(font, literal);
        let mut slots = Self::empty(touched.as_ref().is_some_and(|touched| touched.kerns));
        slots.touched = touched;
        slots
    }

    /// The slots of a sheet, which are those of ASCII. `kern` takes a character, and the one before it if there is one.
    pub fn of_sheet(kern: Option<impl Fn(Option<char>, char) -> Option<i32>>) -> Self {
        let mut slots = Self::empty(kern.is_some());
        if let Some((kerning, kern)) = slots.kerning.as_mut().zip(kern) {
            for previous in (' '..='~').map(Some).chain([None]) {
                for next in ' '..='~' {
                    kerning[previous.map_or(NO_SLOT.into(), |c| c as usize)][next as usize] =
                        kern(previous, next).map_or(0, kern_entry);
                }
            }
        }
        slots
    }

    fn empty(kerns: bool) -> Self {
        let mut kerning: Option<Box<Kerns>> = kerns.then(bytemuck::zeroed_box);
        if let Some(kerning) = &mut kerning {
            kerning[usize::from(NO_SLOT)].fill(kern_entry(0));
        }
        Self {
            touched: None,
            states: vec![State::Unknown; 128],
            short: bytemuck::zeroed_box(),
            long: FxHashMap::default(),
            refused: FxHashSet::default(),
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

    pub fn kerning(&self) -> Option<&Kerns> {
        self.kerning.as_deref()
    }

    /// The font units that an entry of [`kerning`](Self::kerning) stands for, if it is known.
    #[inline]
    pub fn kern_units(entry: u16) -> Option<i32> {
        (entry != 0).then(|| i32::from(entry) - KERN_BIAS)
    }

    /// Hands over the glyphs of `text` as the shaper would give them. Gives up, and says so, at what needs the shaper.
    #[inline(always)]
    pub fn place(&mut self, shaper: &mut Shaper, text: &str, mut take: impl FnMut(Shaped)) -> Result<bool> {
        // A glyph waits for the next, which kerns its advance.
        let (mut waiting, mut previous) = (Plain::default(), (NO_SLOT, 0));
        let shaped = |plain: Plain, offset: usize, kern: i32| Shaped {
            glyph: plain.glyph,
            cluster: offset as u32,
            advance: plain.advance + kern,
            x: 0,
            y: 0,
        };
        for (offset, c) in text.char_indices() {
            let Some((slot, plain)) = self.learn(shaper, c)? else { return Ok(false) };
            if offset > 0 {
                let slots = [previous.0, slot].map(usize::from);
                let mut entry = self.kerning.as_ref().map_or(kern_entry(0), |kerning| kerning[slots[0]][slots[1]]);
                if entry == 0 {
                    entry =
                        self.learn_pair(shaper, &text[previous.1..offset + c.len_utf8()], slots, [waiting, plain])?;
                }
                let Some(kern) = Self::kern_units(entry) else { return Ok(false) };
                take(shaped(waiting, previous.1, kern));
            }
            (waiting, previous) = (plain, (slot, offset));
        }
        if !text.is_empty() {
            take(shaped(waiting, previous.1, 0));
        }
        Ok(true)
    }

    /// The slot and glyph of `c`, unless it needs the shaper.
    #[inline(always)]
    pub(super) fn learn(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<(u8, Plain)>> {
        match self.states.get(c as usize) {
            Some(&State::Plain(plain)) if c.is_ascii() => Ok(Some((c as u8, plain))),
            _ => self.learn_any(shaper, c),
        }
    }

    #[inline(never)]
    fn learn_any(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<(u8, Plain)>> {
        let code = u32::from(c);
        let mut slot = match code {
            0..0x80 => code as u8,
            _ => self.decode(c.encode_utf8(&mut [0; 4]).as_bytes()).0,
        };
        if slot == NO_SLOT && (c.is_ascii() || code > 0xFFFF || self.states.len() > 255 || self.refused.contains(&c)) {
            return Ok(None);
        }
        if slot == NO_SLOT {
            let state = if unicode::stands_alone(c) { self.probe(shaper, c)? } else { State::Shaped };
            if state == State::Shaped {
                self.refused.insert(c);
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
            State::Plain(plain) => Some((slot, plain)),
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
            [Shaped { glyph, x: 0, y: 0, advance: advance @ 0.., .. }] if glyph == nominal => {
                State::Plain(Plain { glyph, advance })
            }
            _ => State::Shaped,
        })
    }

    /// Fills the entry of two plain characters and returns it. It stays unknown if the font does more than kern them.
    #[cold]
    fn learn_pair(
        &mut self,
        shaper: &mut Shaper,
        pair: &str,
        slots: [usize; 2],
        [left, right]: [Plain; 2],
    ) -> Result<u16> {
        let [first, second] = shaper.shape(pair, Script::LATIN, false)?[..] else { return Ok(0) };
        let kern = first.advance + second.x - left.advance;
        let only_kerned = (first.glyph, first.x, first.y, second.glyph, second.y) == (left.glyph, 0, 0, right.glyph, 0)
            && second.advance - second.x == right.advance
            && left.advance + kern >= 0;
        let Some(kerning) = self.kerning.as_mut().filter(|_| only_kerned) else { return Ok(0) };
        kerning[slots[0]][slots[1]] = kern_entry(kern);
        Ok(kerning[slots[0]][slots[1]])
    }
}
