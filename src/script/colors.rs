//! What one version of a script has taught us about its colours: their names, and its slips with alpha.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hex_literals;
use super::location::{Location, located};
use crate::color::Color;
use crate::error::{Result, fail};

const MAX_CACHED_NAMES: usize = 16_384;
/// No colour has a longer name.
const NAME_BYTES: usize = 256;
const MAX_COMPUTED: usize = 16_384;
const MAX_WARNINGS: usize = 64;
/// The digits of a colour that has no alpha.
const RGB_DIGITS: usize = 6;
const LARGEST_RGB: u32 = 0xFF_FFFF;

#[derive(Default)]
pub(super) struct Colors {
    by_name: RefCell<FxHashMap<Box<[u8]>, Color>>,
    /// Numbers that the script writes as `0xRRGGBB`.
    written_without_alpha: RefCell<FxHashSet<u32>>,
    /// Numbers that it makes in a way that leaves no doubt.
    made_with_alpha: RefCell<FxHashSet<u32>>,
    /// Such a script means its six-digit numbers, and one of its colours may happen to equal one of them.
    appends_alpha: Cell<bool>,
    warned_at: RefCell<HashSet<Option<Location>>>,
}

impl Colors {
    /// A CSS colour.
    pub fn named(&self, name: &[u8]) -> Result<Color> {
        let mut by_name = self.by_name.borrow_mut();
        if let Some(&color) = by_name.get(name) {
            return Ok(color);
        }
        let color = String::from_utf8_lossy(&name[..name.len().min(NAME_BYTES)]).parse()?;
        if by_name.len() >= MAX_CACHED_NAMES {
            by_name.clear();
        }
        if name.len() <= NAME_BYTES {
            by_name.insert(name.into(), color);
        }
        Ok(color)
    }

    /// Takes note of the numbers in one of the script's files.
    pub fn read_literals(&self, code: &[u8]) {
        if hex_literals::appends_alpha(code) {
            self.appends_alpha.set(true);
        }
        let literals = hex_literals::find(code);
        let short = literals.iter().filter(|literal| literal.digits == RGB_DIGITS);
        self.written_without_alpha.borrow_mut().extend(short.map(|literal| literal.value));
        let long = literals.iter().filter(|literal| literal.digits > RGB_DIGITS);
        self.made_with_alpha.borrow_mut().extend(long.map(|literal| literal.value));
    }

    /// Takes note that `rgba` made this number, so that it is not taken for a literal of the same value.
    pub fn note_computed(&self, packed: u32) {
        if packed > LARGEST_RGB {
            return;
        }
        // A module that is read later may write the same number, so others are kept too while there is room.
        let mut made_with_alpha = self.made_with_alpha.borrow_mut();
        if made_with_alpha.len() < MAX_COMPUTED || self.written_without_alpha.borrow().contains(&packed) {
            made_with_alpha.insert(packed);
        }
    }

    /// Refuses a number that the script wrote with six digits.
    #[inline]
    pub fn check_has_alpha(&self, packed: u32) -> Result<()> {
        if self.written_without_alpha.borrow().contains(&packed)
            && !self.made_with_alpha.borrow().contains(&packed)
            && !self.appends_alpha.get()
        {
            fail!(InvalidInput, "0x{packed:06X} has six digits, and colours are 0xRRGGBBAA; write 0x{packed:06X}FF");
        }
        Ok(())
    }

    /// What to say about a colour that has neither red nor alpha, unless that line has been warned about.
    pub fn invisibility_warning(&self, packed: u32, location: Option<Location>) -> Option<String> {
        let mut warned_at = self.warned_at.borrow_mut();
        if warned_at.len() >= MAX_WARNINGS || warned_at.contains(&location) {
            return None;
        }
        let warning = format!(
            "warning: the colour 0x{packed:06X} has alpha 0, so it is invisible; colours are 0xRRGGBBAA, so write 0x{packed:06X}FF"
        );
        let warning = located(location.as_ref(), &warning);
        warned_at.insert(location);
        Some(warning)
    }
}
