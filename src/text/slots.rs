//! The plain characters of a face, and the kerning between them.
//!
//! Each plain character gets a slot, which indexes small tables: ASCII has its own code, and others take the free
//! slots as they turn up. The tables are filled by asking the shaper, once for each character and pair.

use bytemuck::Zeroable;
use harfrust::{Direction, Script};
use read_fonts::FontRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::needs_shaping::NeedsShaping;
use super::shaper::{ShapedGlyph, Shaper};
use super::unicode;
use crate::error::Result;

/// The slot of a character that is not plain, and of what comes before a line. It is NUL's, which is never filled.
pub(super) const NO_SLOT: u8 = 0;
const SLOTS: usize = 256;

/// Whether a table can place a text.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub(crate) enum Plainness {
    Plain,
    NotPlain,
}

/// A plain character.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PlainGlyph {
    pub slot: u8,
    pub glyph: u32,
    /// In font units.
    pub advance: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum SlotState {
    Unknown,
    NotPlain,
    Plain(PlainGlyph),
}

/// The slot of a character, and the text that follows it.
pub(super) struct DecodedSlot<'a> {
    pub slot: u8,
    pub rest: &'a [u8],
}

/// Kerning in font units, by the slots of a pair.
#[derive(Zeroable)]
pub(super) struct KerningTable {
    /// [`Self::BIAS`] is added to each, so that zeroed memory means "not known".
    entries: [[u16; SLOTS]; SLOTS],
}

impl KerningTable {
    const BIAS: i32 = 1 << 15;

    fn new() -> Box<Self> {
        let mut table: Box<Self> = bytemuck::zeroed_box();
        table.entries[usize::from(NO_SLOT)].fill(Self::BIAS as u16);
        table
    }

    #[inline(always)]
    pub fn get(&self, previous: u8, next: u8) -> Option<i32> {
        let entry = self.entries[usize::from(previous)][usize::from(next)];
        (entry != 0).then(|| i32::from(entry) - Self::BIAS)
    }

    /// Kerning that is `None`, or too large to hold, leaves the pair to the full layout.
    fn set(&mut self, previous: u8, next: u8, units: Option<i32>) {
        let entry = units.and_then(|units| u16::try_from(units + Self::BIAS).ok());
        self.entries[usize::from(previous)][usize::from(next)] = entry.unwrap_or(0);
    }
}

pub(crate) struct Slots {
    /// `None` means that every glyph needs shaping.
    needs_shaping: Option<NeedsShaping>,
    states: Vec<SlotState>,
    /// The slots of characters that take two bytes in UTF-8, and of those that take three.
    two_byte_slots: Box<[u8; 2048]>,
    three_byte_slots: FxHashMap<u32, u8>,
    /// Characters beyond ASCII that are known not to be plain. They take no slot.
    refused: FxHashSet<char>,
    /// A font that never kerns has none.
    kerning: Option<Box<KerningTable>>,
}

impl Slots {
    pub(super) fn empty() -> Self {
        Self {
            needs_shaping: None,
            states: vec![SlotState::Unknown; 128],
            two_byte_slots: bytemuck::zeroed_box(),
            three_byte_slots: FxHashMap::default(),
            refused: FxHashSet::default(),
            kerning: None,
        }
    }

    pub(super) fn of_font(font: &FontRef<'_>, ligates: bool) -> Self {
        let needs_shaping = NeedsShaping::survey(font, ligates);
        let has_kerning = needs_shaping.as_ref().is_some_and(|survey| survey.has_kerning);
        Self { needs_shaping, kerning: has_kerning.then(KerningTable::new), ..Self::empty() }
    }

    /// The slots of a kerned sheet, which are those of ASCII. `kern` takes the character before, if any, and the next.
    pub(super) fn of_kerned_sheet(kern: impl Fn(Option<char>, char) -> Option<i32>) -> Self {
        let mut kerning = KerningTable::new();
        for next in b' '..=b'~' {
            kerning.set(NO_SLOT, next, kern(None, next.into()));
            for previous in b' '..=b'~' {
                kerning.set(previous, next, kern(Some(previous.into()), next.into()));
            }
        }
        Self { kerning: Some(kerning), ..Self::empty() }
    }

    /// Reads the character of several bytes that starts `text`.
    #[inline]
    pub(super) fn decode<'a>(&self, text: &'a [u8]) -> DecodedSlot<'a> {
        let bits = |byte: u8| u32::from(byte & 0x3F);
        match *text {
            [first @ 0xC2..=0xDF, second @ 0x80..=0xBF, ref rest @ ..] => {
                let code = u32::from(first & 0x1F) << 6 | bits(second);
                DecodedSlot { slot: self.two_byte_slots[code as usize], rest }
            }
            [first @ 0xE0..=0xEF, second @ 0x80..=0xBF, third @ 0x80..=0xBF, ref rest @ ..] => {
                let code = u32::from(first & 0x0F) << 12 | bits(second) << 6 | bits(third);
                DecodedSlot { slot: self.three_byte_slots.get(&code).copied().unwrap_or(NO_SLOT), rest }
            }
            _ => DecodedSlot { slot: NO_SLOT, rest: &text[1..] },
        }
    }

    pub(super) fn kerning(&self) -> Option<&KerningTable> {
        self.kerning.as_deref()
    }

    /// Hands over the glyphs of `text` as the shaper would give them, up to the first that is not plain.
    #[inline(always)]
    pub fn place(&mut self, shaper: &mut Shaper, text: &str, mut take: impl FnMut(ShapedGlyph)) -> Result<Plainness> {
        let shaped = |plain: PlainGlyph, offset: usize, kern: i32| ShapedGlyph {
            glyph: plain.glyph,
            cluster: offset as u32,
            advance: plain.advance + kern,
            x: 0,
            y: 0,
        };
        // A glyph waits for the next, which kerns its advance.
        let mut waiting = PlainGlyph::default();
        let mut waiting_offset = 0;
        for (offset, c) in text.char_indices() {
            let Some(plain) = self.plain_glyph(shaper, c)? else { return Ok(Plainness::NotPlain) };
            if offset > 0 {
                let mut kern = match &self.kerning {
                    Some(kerning) => kerning.get(waiting.slot, plain.slot),
                    None => Some(0),
                };
                if kern.is_none() {
                    kern = self.probe_pair(shaper, &text[waiting_offset..offset + c.len_utf8()], waiting, plain)?;
                }
                let Some(kern) = kern else { return Ok(Plainness::NotPlain) };
                take(shaped(waiting, waiting_offset, kern));
            }
            waiting = plain;
            waiting_offset = offset;
        }
        if !text.is_empty() {
            take(shaped(waiting, waiting_offset, 0));
        }
        Ok(Plainness::Plain)
    }

    /// The slot and glyph of `c`, if it is plain.
    #[inline(always)]
    pub(super) fn plain_glyph(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<PlainGlyph>> {
        match self.states.get(c as usize) {
            Some(&SlotState::Plain(plain)) if c.is_ascii() => Ok(Some(plain)),
            _ => self.find_plain_glyph(shaper, c),
        }
    }

    #[inline(never)]
    fn find_plain_glyph(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<PlainGlyph>> {
        let slot = if c.is_ascii() { c as u8 } else { self.decode(c.encode_utf8(&mut [0; 4]).as_bytes()).slot };
        if slot == NO_SLOT {
            return self.give_slot(shaper, c);
        }
        let index = usize::from(slot);
        if self.states[index] == SlotState::Unknown {
            self.states[index] = self.probe(shaper, c, slot)?.map_or(SlotState::NotPlain, SlotState::Plain);
        }
        match self.states[index] {
            SlotState::Plain(plain) => Ok(Some(plain)),
            SlotState::Unknown | SlotState::NotPlain => Ok(None),
        }
    }

    /// Gives `c` the next free slot, if there is one and it is plain.
    fn give_slot(&mut self, shaper: &mut Shaper, c: char) -> Result<Option<PlainGlyph>> {
        let can_have_slot = matches!(c.len_utf8(), 2 | 3) && self.states.len() < SLOTS;
        if !can_have_slot || self.refused.contains(&c) {
            return Ok(None);
        }
        let slot = self.states.len() as u8;
        let probed = if unicode::stands_alone(c) { self.probe(shaper, c, slot)? } else { None };
        let Some(plain) = probed else {
            self.refused.insert(c);
            return Ok(None);
        };
        self.states.push(SlotState::Plain(plain));
        if c.len_utf8() == 2 {
            self.two_byte_slots[c as usize] = slot;
        } else {
            self.three_byte_slots.insert(c.into(), slot);
        }
        Ok(Some(plain))
    }

    /// Asks the shaper whether `c` is plain.
    fn probe(&self, shaper: &mut Shaper, c: char, slot: u8) -> Result<Option<PlainGlyph>> {
        let Some(nominal) = shaper.nominal_glyph(c) else { return Ok(None) };
        if c.is_control() || self.needs_shaping.as_ref().is_none_or(|survey| survey.glyphs.contains(nominal)) {
            return Ok(None);
        }
        match shaper.shape(c.encode_utf8(&mut [0; 4]), Script::LATIN, Direction::LeftToRight)?[..] {
            [ShapedGlyph { glyph, x: 0, y: 0, advance: advance @ 0.., .. }] if glyph == nominal => {
                Ok(Some(PlainGlyph { slot, glyph, advance }))
            }
            _ => Ok(None),
        }
    }

    /// Asks the shaper for the kerning of two plain characters, and keeps it. `None` if the font does more than kern.
    #[cold]
    fn probe_pair(
        &mut self,
        shaper: &mut Shaper,
        pair: &str,
        left: PlainGlyph,
        right: PlainGlyph,
    ) -> Result<Option<i32>> {
        let [first, second] = shaper.shape(pair, Script::LATIN, Direction::LeftToRight)?[..] else { return Ok(None) };
        let kern = first.advance + second.x - left.advance;
        let are_same_glyphs = first.glyph == left.glyph && second.glyph == right.glyph;
        let are_in_place = first.x == 0 && first.y == 0 && second.y == 0 && second.advance - second.x == right.advance;
        let goes_right = left.advance + kern >= 0;
        let Some(kerning) = &mut self.kerning else { return Ok(None) };
        kerning.set(left.slot, right.slot, (are_same_glyphs && are_in_place && goes_right).then_some(kern));
        Ok(kerning.get(left.slot, right.slot))
    }
}
