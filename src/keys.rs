//! Key combinations, such as `ctrl+shift+f12`.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, excerpt, fail, nearest, unknown};

/// With their bits in the X protocol.
const MODIFIERS: [(&str, u16); 4] = [("ctrl", 4), ("alt", 8), ("shift", 1), ("super", 64)];
/// With their keysyms. A printable ASCII character is its own.
const NAMED_KEYS: [(&str, u32); 21] = [
    ("space", 0x20),
    ("plus", 0x2B),
    ("minus", 0x2D),
    ("backspace", 0xFF08),
    ("tab", 0xFF09),
    ("enter", 0xFF0D),
    ("pause", 0xFF13),
    ("scrolllock", 0xFF14),
    ("escape", 0xFF1B),
    ("home", 0xFF50),
    ("left", 0xFF51),
    ("up", 0xFF52),
    ("right", 0xFF53),
    ("down", 0xFF54),
    ("pageup", 0xFF55),
    ("pagedown", 0xFF56),
    ("end", 0xFF57),
    ("print", 0xFF61),
    ("insert", 0xFF63),
    ("menu", 0xFF67),
    ("delete", 0xFFFF),
];
/// The keysym before that of F1.
const F0: u32 = 0xFFBD;

/// A key with its modifiers.
///
/// ```
/// let key: luahud::Hotkey = "Shift+Ctrl+F9".parse()?;
/// assert_eq!(key.to_string(), "ctrl+shift+f9");
/// # Ok::<(), luahud::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hotkey {
    pub(crate) modifiers: u16,
    pub(crate) keysym: u32,
}

impl Hotkey {
    /// Whether a person presses this in the course of writing: it types or erases text, with no ctrl, alt or super.
    #[cfg(feature = "lua")]
    pub(crate) fn is_typing(self) -> bool {
        const SHIFT: u16 = 1;
        const EDITING_KEYS: [u32; 4] = [0xFF08, 0xFF09, 0xFF0D, 0xFFFF];
        self.modifiers & !SHIFT == 0 && (self.keysym < 0x7F || EDITING_KEYS.contains(&self.keysym))
    }
}

impl FromStr for Hotkey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = excerpt(text).to_lowercase();
        let mut words = text.split('+').map(str::trim);
        let name = words.next_back().unwrap_or_default();
        let mut modifiers = 0;
        for word in words {
            let known = MODIFIERS.iter().find(|modifier| modifier.0 == word);
            modifiers |= known.ok_or_else(|| unknown("modifier", word, &MODIFIERS.map(|modifier| modifier.0)))?.1;
        }
        let keysym = match (name.as_bytes(), name.strip_prefix('f').map(str::parse::<u32>)) {
            ([byte @ b'!'..=b'~'], _) => u32::from(*byte),
            (_, Some(Ok(number @ 1..=35))) => F0 + number,
            _ if let Some(key) = NAMED_KEYS.iter().find(|key| key.0 == name) => key.1,
            _ => {
                let best = nearest(name, NAMED_KEYS.map(|key| key.0)).unwrap_or_default();
                fail!(
                    "unknown key '{name}'; write one character, f1 to f35, or a name such as '{best}', after any modifiers: ctrl+f9"
                )
            }
        };
        Ok(Self { modifiers, keysym })
    }
}

impl fmt::Display for Hotkey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        MODIFIERS
            .iter()
            .filter(|modifier| self.modifiers & modifier.1 != 0)
            .try_for_each(|modifier| write!(f, "{}+", modifier.0))?;
        match NAMED_KEYS.iter().find(|key| key.1 == self.keysym) {
            Some(key) => f.write_str(key.0),
            None if self.keysym > F0 => write!(f, "f{}", self.keysym - F0),
            None => write!(f, "{}", char::from(self.keysym as u8)),
        }
    }
}
