//! A hotkey is the key that types its character, and takes nothing else.

use std::io::IoSlice;

use x11rb::connection::RequestConnection;
use x11rb::protocol::xproto::{KEY_PRESS_EVENT, KEY_RELEASE_EVENT};

use crate::support::{Desktop, Running, until};

/// Starts an overlay that appends the name of each of these keys to the value `keys`, and `.` for F9.
fn record(desktop: &Desktop, keys: &str) -> Running {
    let script = format!(
        "local function note(text) hud.set('keys', hud.get('keys', '>') .. text) end
        for _, key in ipairs {{ {keys} }} do hud.on_key(key, function() note(key .. ' ') end) end
        hud.on_key('f9', function() note '.' end)
        function draw(f) text(0, 0, f.index) end"
    );
    let overlay = desktop.overlay(&script, &["--trust"]);
    let_overlay_catch_up(desktop);
    overlay
}

fn let_overlay_catch_up(desktop: &Desktop) {
    for _ in 0..2 {
        desktop.scratch.let_frames_pass(2);
    }
}

/// Sends XTEST's FakeInput. xdotool would switch to the first layout for each key.
fn fake_key(desktop: &Desktop, event: u8, keycode: u8) {
    const FAKE_INPUT: u8 = 2;
    // A press in the same millisecond as the key's release would look like a repeat.
    const DELAY_MS: u32 = 2;
    let mut request = [0; 36];
    request[0] = desktop.x.extension_information("XTEST").unwrap().unwrap().major_opcode;
    request[1] = FAKE_INPUT;
    request[2..4].copy_from_slice(&9u16.to_ne_bytes());
    request[4] = event;
    request[5] = keycode;
    request[8..12].copy_from_slice(&DELAY_MS.to_ne_bytes());
    desktop.x.send_request_without_reply(&[IoSlice::new(&request)], Vec::new()).unwrap().check().unwrap();
}

/// Presses the keys of each chord in order and lets them go. Returns the hotkeys that arrived.
fn hotkeys_from(desktop: &Desktop, chords: &[&[u8]]) -> String {
    let rounds = || desktop.scratch.get("keys").matches('.').count();
    let round = rounds();
    for chord in chords.iter().chain([&&[F9][..]]) {
        for &keycode in *chord {
            fake_key(desktop, KEY_PRESS_EVENT, keycode);
        }
        for &keycode in chord.iter().rev() {
            fake_key(desktop, KEY_RELEASE_EVENT, keycode);
        }
    }
    until("the last key", || rounds() > round);
    desktop.scratch.get("keys").split('.').nth(round).unwrap().trim_matches([' ', '>']).to_owned()
}

// Keys are pressed by their codes, which stand for places. These are named as on a US keyboard.
const SLASH: u8 = 61;
const EQUALS: u8 = 21;
const MINUS: u8 = 20;
const RIGHT_BRACKET: u8 = 35;
const Q: u8 = 24;
const A: u8 = 38;
const RIGHT_ALT: u8 = 108;
const SHIFT: u8 = 50;
const CTRL: u8 = 37;
const COMMA: u8 = 59;
const TWO: u8 = 11;
const SEVEN: u8 = 16;
const NINE: u8 = 18;
const ENTER: u8 = 36;
const SCROLL_LOCK: u8 = 78;
const F8: u8 = 74;
const F9: u8 = 75;

#[test]
fn a_character_is_the_key_that_types_it_with_shift() {
    let desktop = Desktop::bare(320, 200);
    let _overlay = record(&desktop, "'?', 'ctrl+plus', '<', '(', 'shift+/'");
    assert_eq!(hotkeys_from(&desktop, &[&[SLASH], &[CTRL, EQUALS], &[COMMA], &[NINE]]), "");
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SLASH], &[CTRL, SHIFT, EQUALS]]), "? shift+/ ctrl+plus");
    // The layout has these two on keys of their own as well, which a US keyboard lacks.
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, COMMA], &[SHIFT, NINE]]), "< (");
}

#[test]
fn characters_move_with_the_layout_and_may_need_altgr() {
    let desktop = Desktop::bare(320, 200);
    let _overlay = record(&desktop, "'?', 'ctrl+plus', '@'");
    // The test keyboard's layout is set once it has been used.
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SLASH]]), "?");
    desktop.shell("setxkbmap de");
    let_overlay_catch_up(&desktop);
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SLASH], &[MINUS], &[Q], &[SHIFT, TWO]]), "");
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, MINUS], &[CTRL, RIGHT_BRACKET], &[RIGHT_ALT, Q]]), "? ctrl+plus @");
}

#[test]
fn of_several_layouts_the_one_in_use_counts_and_borrows_the_keys_that_it_lacks() {
    let desktop = Desktop::bare(320, 200);
    let _overlay = record(&desktop, "'?', 'ctrl+a'");
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SLASH]]), "?");
    desktop.shell("setxkbmap -layout us,ru -option grp:sclk_toggle");
    let_overlay_catch_up(&desktop);
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SEVEN], &[SHIFT, SLASH], &[SCROLL_LOCK]]), "?");
    let_overlay_catch_up(&desktop);
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SLASH]]), "");
    assert_eq!(hotkeys_from(&desktop, &[&[SHIFT, SEVEN], &[CTRL, A]]), "? ctrl+a");
}

#[test]
fn nothing_that_is_typed_while_a_hotkey_is_held_reaches_a_script() {
    let desktop = Desktop::bare(320, 200);
    let _overlay = record(&desktop, "'f8', 'ctrl+a', 'ctrl+q'");
    assert_eq!(hotkeys_from(&desktop, &[&[F8, A, SHIFT, Q, ENTER]]), "f8");
    // With AltGr it is another character.
    desktop.shell("setxkbmap de");
    let_overlay_catch_up(&desktop);
    assert_eq!(hotkeys_from(&desktop, &[&[F8, CTRL, RIGHT_ALT, Q]]), "f8");
}
