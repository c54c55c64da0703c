//! Key combinations, such as `ctrl+shift+f12`.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, excerpt, fail, nearest, unknown};

const LAST_FUNCTION_KEY: u8 = 35;

/// A key, known by what it does and not by its place on the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// The key that types this printable ASCII character. Letters are in lower case.
    Character(char),
    /// F1 is 1.
    Function(u8),
    Backspace,
    Tab,
    Enter,
    Pause,
    ScrollLock,
    Escape,
    Home,
    Left,
    Up,
    Right,
    Down,
    PageUp,
    PageDown,
    End,
    Print,
    Insert,
    Menu,
    Delete,
}

const KEY_NAMES: [(&str, Key); 21] = [
    ("space", Key::Character(' ')),
    ("plus", Key::Character('+')),
    ("minus", Key::Character('-')),
    ("backspace", Key::Backspace),
    ("tab", Key::Tab),
    ("enter", Key::Enter),
    ("pause", Key::Pause),
    ("scrolllock", Key::ScrollLock),
    ("escape", Key::Escape),
    ("home", Key::Home),
    ("left", Key::Left),
    ("up", Key::Up),
    ("right", Key::Right),
    ("down", Key::Down),
    ("pageup", Key::PageUp),
    ("pagedown", Key::PageDown),
    ("end", Key::End),
    ("print", Key::Print),
    ("insert", Key::Insert),
    ("menu", Key::Menu),
    ("delete", Key::Delete),
];

impl Key {
    fn from_name(name: &str) -> Result<Self> {
        if let [byte @ b'!'..=b'~'] = name.as_bytes() {
            return Ok(Self::Character(char::from(*byte)));
        }
        if let Some(digits) = name.strip_prefix('f')
            && let Ok(number @ 1..=LAST_FUNCTION_KEY) = digits.parse()
        {
            return Ok(Self::Function(number));
        }
        for (known_name, key) in KEY_NAMES {
            if known_name == name {
                return Ok(key);
            }
        }
        let best = nearest(name, KEY_NAMES.map(|(known_name, _)| known_name)).unwrap_or_default();
        fail!(
            InvalidInput,
            "unknown key '{name}'; write one character, f1 to f{LAST_FUNCTION_KEY}, or a name such as '{best}', after any modifiers: ctrl+f9"
        )
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, key) in KEY_NAMES {
            if key == *self {
                return f.write_str(name);
            }
        }
        match self {
            Self::Character(character) => write!(f, "{character}"),
            Self::Function(number) => write!(f, "f{number}"),
            unnamed => write!(f, "{unnamed:?}"),
        }
    }
}

/// A key that is held down to change what another does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modifier {
    Ctrl,
    Alt,
    Shift,
    Super,
}

impl Modifier {
    /// They are written in this order.
    pub const ALL: [Self; 4] = [Self::Ctrl, Self::Alt, Self::Shift, Self::Super];

    fn name(self) -> &'static str {
        match self {
            Self::Ctrl => "ctrl",
            Self::Alt => "alt",
            Self::Shift => "shift",
            Self::Super => "super",
        }
    }

    fn from_name(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|modifier| modifier.name() == name);
        found.ok_or_else(|| unknown("modifier", name, &Self::ALL.map(Self::name)))
    }
}

/// A set of modifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Modifiers {
    bits: u8,
}

impl Modifiers {
    pub fn contains(self, modifier: Modifier) -> bool {
        self.bits & (1 << modifier as u8) != 0
    }

    fn insert(&mut self, modifier: Modifier) {
        self.bits |= 1 << modifier as u8;
    }
}

/// A key with its modifiers.
///
/// A character stands for whatever types it, so on a US keyboard `ctrl+?` is pressed as ctrl, shift and `/`.
///
/// ```
/// let key: luahud::Hotkey = "Shift+Ctrl+F9".parse()?;
/// assert_eq!(key.to_string(), "ctrl+shift+f9");
/// # Ok::<(), luahud::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hotkey {
    pub(crate) modifiers: Modifiers,
    pub(crate) key: Key,
}

impl Hotkey {
    /// Whether a person presses this in the course of writing: it types or erases text, with no ctrl, alt or super.
    #[cfg(feature = "lua")]
    pub(crate) fn is_typing(self) -> bool {
        let is_shortcut = self.modifiers.contains(Modifier::Ctrl)
            || self.modifiers.contains(Modifier::Alt)
            || self.modifiers.contains(Modifier::Super);
        let changes_text = matches!(self.key, Key::Character(_) | Key::Enter | Key::Tab | Key::Backspace | Key::Delete);
        changes_text && !is_shortcut
    }
}

impl FromStr for Hotkey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = excerpt(text).to_lowercase();
        let mut words = text.split('+').map(str::trim);
        let key_name = words.next_back().unwrap_or_default();
        let mut modifiers = Modifiers::default();
        for word in words {
            modifiers.insert(Modifier::from_name(word)?);
        }
        Ok(Self { modifiers, key: Key::from_name(key_name)? })
    }
}

impl fmt::Display for Hotkey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for modifier in Modifier::ALL {
            if self.modifiers.contains(modifier) {
                write!(f, "{}+", modifier.name())?;
            }
        }
        write!(f, "{}", self.key)
    }
}

#[cfg(all(test, feature = "lua"))]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_written_as_it_is_read() {
        let names = KEY_NAMES.map(|(name, _)| name);
        for text in names.into_iter().chain(["f", "f1", "f35", "?", "ctrl+alt+shift+super+a"]) {
            assert_eq!(text.parse::<Hotkey>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn only_keys_that_change_text_count_as_typing() {
        let is_typing = |text: &str| text.parse::<Hotkey>().unwrap().is_typing();
        for text in ["a", "shift+a", "?", "space", "enter", "shift+tab", "backspace", "delete"] {
            assert!(is_typing(text), "{text}");
        }
        for text in ["ctrl+a", "alt+enter", "super+?", "f9", "shift+f9", "pause", "print"] {
            assert!(!is_typing(text), "{text}");
        }
    }
}
