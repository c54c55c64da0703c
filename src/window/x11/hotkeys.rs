//! Keys that reach us while another program has the focus.

use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, KeyPressEvent, KeyReleaseEvent, ModMask};

use super::keymap::{CAPS_LOCK, Chord, Keymap, NUM_LOCK};
use super::server::Server;
use crate::error::{Error, Result, fail};
use crate::keys::Hotkey;

/// A grab is for one exact state of the modifiers, so each chord is grabbed with every state of the locks.
const LOCK_STATES: [u16; 4] = [0, CAPS_LOCK, NUM_LOCK, CAPS_LOCK | NUM_LOCK];
/// The bits of an event's state that count. Those above are pointer buttons and the group.
const MODIFIER_BITS: u16 = 0xFF & !(CAPS_LOCK | NUM_LOCK);

struct GrabbedHotkey {
    hotkey: Hotkey,
    /// The chords that we hold for it. There are none if it is taken, or not on this keyboard.
    chords: Vec<Chord>,
}

#[derive(Default)]
pub(super) struct Hotkeys {
    bindings: Vec<GrabbedHotkey>,
    /// A key that repeats is released and pressed at the same instant.
    last_release: Option<KeyReleaseEvent>,
}

impl Hotkeys {
    /// Grabs these keys and no others. Returns what is wrong with those that are new.
    pub fn set(&mut self, server: &Server, wanted: &[Hotkey]) -> Vec<Error> {
        let unwanted: Vec<_> = self.bindings.extract_if(.., |binding| !wanted.contains(&binding.hotkey)).collect();
        for binding in unwanted {
            self.release_unused(server, &binding.chords);
        }
        let mut problems = Vec::new();
        let mut keymap = None;
        for &hotkey in wanted {
            if self.bindings.iter().any(|binding| binding.hotkey == hotkey) {
                continue;
            }
            let keymap = keymap.get_or_insert_with(|| Keymap::read(server).unwrap_or_default());
            let mut chords = keymap.chords(hotkey);
            if let Err(problem) = self.grab(server, hotkey, &chords) {
                problems.push(problem);
                chords.clear();
            }
            self.bindings.push(GrabbedHotkey { hotkey, chords });
        }
        problems
    }

    /// Moves the grabs to where the present layout has their keys.
    pub fn follow_layout(&mut self, server: &Server) {
        if self.bindings.is_empty() {
            return;
        }
        let Some(keymap) = Keymap::read(server) else { return };
        for index in 0..self.bindings.len() {
            let hotkey = self.bindings[index].hotkey;
            let mut chords = keymap.chords(hotkey);
            // A layout that lacks the key leaves it where it was.
            if chords.is_empty() || chords == self.bindings[index].chords {
                continue;
            }
            if self.grab(server, hotkey, &chords).is_err() {
                chords.clear();
            }
            let old_chords = std::mem::replace(&mut self.bindings[index].chords, chords);
            self.release_unused(server, &old_chords);
        }
    }

    /// The hotkeys that this event presses.
    ///
    /// While one of them is held, the server sends us every key. Only an exact chord that we hold counts.
    pub fn pressed_by(&self, press: &KeyPressEvent) -> Vec<Hotkey> {
        if self.last_release.is_some_and(|release| release.detail == press.detail && release.time == press.time) {
            return Vec::new();
        }
        let chord = Chord { keycode: press.detail, modifiers: u16::from(press.state) & MODIFIER_BITS };
        self.bindings.iter().filter(|binding| binding.chords.contains(&chord)).map(|binding| binding.hotkey).collect()
    }

    pub fn note_release(&mut self, release: &KeyReleaseEvent) {
        self.last_release = Some(*release);
    }

    /// Grabs all of a hotkey's chords, or none.
    fn grab(&self, server: &Server, hotkey: Hotkey, chords: &[Chord]) -> Result<()> {
        if chords.is_empty() {
            fail!(NotFound, "this keyboard has no key for {hotkey}; choose another");
        }
        let mut requests = Vec::new();
        for chord in chords {
            for locks in LOCK_STATES {
                let modifiers = ModMask::from(chord.modifiers | locks);
                let mode = GrabMode::ASYNC;
                requests.extend(server.connection.grab_key(false, server.root, modifiers, chord.keycode, mode, mode));
            }
        }
        if requests.into_iter().any(|request| request.check().is_err()) {
            self.release_unused(server, chords);
            fail!(InvalidState, "another program has taken the key {hotkey}; choose another");
        }
        Ok(())
    }

    /// Two hotkeys can share a chord, as `?` and `shift+/` do, so one that a binding has is kept.
    fn release_unused(&self, server: &Server, chords: &[Chord]) {
        for chord in chords {
            if self.bindings.iter().any(|binding| binding.chords.contains(chord)) {
                continue;
            }
            for locks in LOCK_STATES {
                let _ =
                    server.connection.ungrab_key(chord.keycode, server.root, ModMask::from(chord.modifiers | locks));
            }
        }
    }
}
