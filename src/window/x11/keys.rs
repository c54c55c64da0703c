//! Keys that reach us while another program has the focus.

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, ModMask};

use super::server::{Asked, Server};
use crate::error::{Error, error};
use crate::keys::Hotkey;

const CAPS_LOCK: u16 = 2;
const NUM_LOCK: u16 = 16;
/// A grab is for one exact state of the modifiers, so each key is grabbed with every state of the locks.
const LOCKS: [u16; 4] = [0, CAPS_LOCK, NUM_LOCK, CAPS_LOCK | NUM_LOCK];
/// Shift, Control, Alt and Super.
const MODIFIERS: u16 = 1 | 4 | 8 | 64;

#[derive(Default)]
pub(super) struct Grabs {
    /// Each key that is wanted, with the code of the key that gives it.
    keys: Vec<(Hotkey, Option<u8>)>,
    /// The last release, by which a key that repeats is known.
    released: (u8, u32),
}

impl Grabs {
    pub fn set(&mut self, server: &Server, wanted: &[Hotkey]) -> Vec<Error> {
        self.keys.extract_if(.., |held| !wanted.contains(&held.0)).for_each(|(key, code)| release(server, key, code));
        let mut errors = Vec::new();
        for &key in wanted {
            if !self.keys.iter().any(|held| held.0 == key) {
                let code = code_of(server, key);
                errors.extend(grab(server, key, code));
                self.keys.push((key, code));
            }
        }
        errors
    }

    /// The key that this event presses, if any.
    pub fn take(&mut self, server: &Server, event: &Event) -> Option<Hotkey> {
        match event {
            Event::KeyPress(press) if self.released != (press.detail, press.time) => {
                let is_it = |held: &&(Hotkey, Option<u8>)| {
                    held.1 == Some(press.detail) && held.0.modifiers == u16::from(press.state) & MODIFIERS
                };
                return self.keys.iter().find(is_it).map(|held| held.0);
            }
            Event::KeyRelease(release) => self.released = (release.detail, release.time),
            Event::MappingNotify(_) => {
                for (key, code) in &mut self.keys {
                    // A layout that lacks the key keeps it where it was.
                    if let Some(moved) = code_of(server, *key).filter(|moved| Some(*moved) != *code) {
                        release(server, *key, code.replace(moved));
                        grab(server, *key, *code);
                    }
                }
            }
            _ => {}
        }
        None
    }
}

fn code_of(server: &Server, key: Hotkey) -> Option<u8> {
    let (first, last) = (server.x.setup().min_keycode, server.x.setup().max_keycode);
    let layout = server.x.get_keyboard_mapping(first, last - first + 1).answer()?;
    let keys = (first..=last).zip(layout.keysyms.chunks(usize::from(layout.keysyms_per_keycode.max(1))));
    let levels =
        keys.filter_map(|(code, keysyms)| Some((keysyms.iter().position(|&keysym| keysym == key.keysym)?, code)));
    levels.min().map(|(_, code)| code)
}

fn grab(server: &Server, key: Hotkey, code: Option<u8>) -> Option<Error> {
    let Some(known) = code else { return Some(error!("this keyboard has no key for {key}; choose another")) };
    let grab = |locks: u16| {
        server
            .x
            .grab_key(false, server.root, ModMask::from(key.modifiers | locks), known, GrabMode::ASYNC, GrabMode::ASYNC)
            .ok()
    };
    let is_ours = LOCKS.map(grab).into_iter().all(|cookie| cookie.is_some_and(|cookie| cookie.check().is_ok()));
    (!is_ours).then(|| {
        release(server, key, code);
        error!("another program has taken the key {key}; choose another")
    })
}

fn release(server: &Server, key: Hotkey, code: Option<u8>) {
    for (code, locks) in code.into_iter().flat_map(|code| LOCKS.map(|locks| (code, locks))) {
        let _ = server.x.ungrab_key(code, server.root, ModMask::from(key.modifiers | locks));
    }
}
