//! Turns our keys into the keyboard's.
//!
//! X knows a physical key by its *keycode*. The key has a *keysym*, its meaning, for each *group* (a layout) and
//! *level* (plain, with shift, with AltGr and so on). The key's type says which modifiers choose which level.

use x11rb::protocol::xkb::{
    ConnectionExt as _, EventType, ID, KeySymMap, KeyType, MapPart, SelectEventsAux, SelectEventsAuxStateNotify,
    StatePart, VMod,
};
use x11rb::protocol::xproto::{Keycode, Keysym, ModMask};

use super::server::{Request, Server};
use crate::keys::{Hotkey, Key, Modifier};

pub(super) const CAPS_LOCK: u16 = 1 << 1;
pub(super) const NUM_LOCK: u16 = 1 << 4;
/// A keyboard has at most this many groups.
const GROUPS: usize = 4;

/// A physical key, with the exact modifiers that are held, the locks aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chord {
    pub keycode: Keycode,
    pub modifiers: u16,
}

#[derive(Default)]
pub(super) struct Keymap {
    types: Vec<KeyType>,
    /// One for each keycode, from `first_keycode` on.
    keys: Vec<KeySymMap>,
    first_keycode: Keycode,
    current_group: usize,
}

impl Keymap {
    /// Asks for an event whenever the layout is changed or switched.
    pub fn watch(server: &Server) {
        let _ = server.connection.xkb_use_extension(1, 0).answer();
        let group =
            SelectEventsAuxStateNotify { affect_state: StatePart::GROUP_STATE, state_details: StatePart::GROUP_STATE };
        let parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS;
        let _ = server.connection.xkb_select_events(
            ID::USE_CORE_KBD.into(),
            EventType::default(),
            EventType::NEW_KEYBOARD_NOTIFY | EventType::MAP_NOTIFY,
            parts,
            parts,
            &SelectEventsAux::new().state_notify(group),
        );
    }

    pub fn read(server: &Server) -> Option<Self> {
        let keyboard = ID::USE_CORE_KBD.into();
        let state = server.connection.xkb_get_state(keyboard);
        let whole_parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS;
        // The zeros are ranges, for parts that are wanted only in part.
        #[rustfmt::skip]
        let map = server.connection.xkb_get_map(
            keyboard, whole_parts, MapPart::default(), 0, 0, 0, 0, 0, 0, 0, 0, VMod::default(), 0, 0, 0, 0, 0, 0,
        );
        let map = map.answer()?;
        Some(Self {
            types: map.map.types_rtrn?,
            keys: map.map.syms_rtrn?,
            first_keycode: map.first_key_sym,
            current_group: u8::from(state.answer()?.group).into(),
        })
    }

    /// Every way to press a hotkey. There may be several, and some on keys that this keyboard does not really have.
    ///
    /// If the current layout lacks the key, as a Russian one lacks `a`, the user's other layouts say where it is.
    pub fn chords(&self, hotkey: Hotkey) -> Vec<Chord> {
        for group in std::iter::once(self.current_group).chain(0..GROUPS) {
            let mut chords = Vec::new();
            for (keycode, key) in (self.first_keycode..=Keycode::MAX).zip(&self.keys) {
                if let Some(level_modifiers) = self.modifiers_for(key, group, keysym(hotkey.key)) {
                    chords.push(Chord { keycode, modifiers: level_modifiers | modifier_bits(hotkey) });
                }
            }
            if !chords.is_empty() {
                return chords;
            }
        }
        Vec::new()
    }

    /// The fewest modifiers with which a key gives this keysym, if it can.
    fn modifiers_for(&self, key: &KeySymMap, group: usize, wanted: Keysym) -> Option<u16> {
        let group_count = usize::from(key.group_info & 0x0F);
        // A key with fewer groups than the keyboard wraps around.
        let group = group.checked_rem(group_count)?;
        let levels = key.syms.chunks(usize::from(key.width.max(1))).nth(group)?;
        let level = levels.iter().position(|&keysym| keysym == wanted)?;
        if level == 0 {
            return Some(0);
        }
        let key_type = self.types.get(usize::from(*key.kt_index.get(group)?))?;
        let entries = key_type.map.iter().filter(|entry| entry.active && usize::from(entry.level) == level);
        let choices = entries.map(|entry| u16::from(entry.mods_mask));
        choices
            .filter(|modifiers| modifiers & (CAPS_LOCK | NUM_LOCK) == 0)
            .min_by_key(|modifiers| modifiers.count_ones())
    }
}

fn modifier_bits(hotkey: Hotkey) -> u16 {
    let mut bits = 0;
    for modifier in Modifier::ALL {
        if hotkey.modifiers.contains(modifier) {
            bits |= u16::from(match modifier {
                Modifier::Ctrl => ModMask::CONTROL,
                Modifier::Alt => ModMask::M1,
                Modifier::Shift => ModMask::SHIFT,
                Modifier::Super => ModMask::M4,
            });
        }
    }
    bits
}

/// The numbers are those of X11/keysymdef.h.
fn keysym(key: Key) -> Keysym {
    const F1: Keysym = 0xFFBE;
    match key {
        Key::Character(character) => character.into(),
        Key::Function(number) => F1 + Keysym::from(number) - 1,
        Key::Backspace => 0xFF08,
        Key::Tab => 0xFF09,
        Key::Enter => 0xFF0D,
        Key::Pause => 0xFF13,
        Key::ScrollLock => 0xFF14,
        Key::Escape => 0xFF1B,
        Key::Home => 0xFF50,
        Key::Left => 0xFF51,
        Key::Up => 0xFF52,
        Key::Right => 0xFF53,
        Key::Down => 0xFF54,
        Key::PageUp => 0xFF55,
        Key::PageDown => 0xFF56,
        Key::End => 0xFF57,
        Key::Print => 0xFF61,
        Key::Insert => 0xFF63,
        Key::Menu => 0xFF67,
        Key::Delete => 0xFFFF,
    }
}
