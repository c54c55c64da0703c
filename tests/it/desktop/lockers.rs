//! The HUD stays below whatever locks the screen, and rises above games that look much the same.

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, GrabMode, GrabStatus, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use crate::support::{BLACK, BLUE, Desktop, GREEN, RED, Running, until};

const WHOLE_SCREEN: [i16; 4] = [0, 0, 640, 400];
/// A box that changes in every frame, and grows when it is sent a size.
const LIVE_BOX: &str = "function draw(f) rect(10, 20, hud.get('size', 30), 40, 'red') text(10, 70, f.index) end";

fn start_i3lock(desktop: &Desktop) -> Running {
    let lock = Running::start(desktop.command("i3lock").args(["--nofork", "--color", "00ff00"]));
    desktop.shows(600, 390, GREEN);
    lock
}

/// Looks at the screen again and again while the HUD draws this many frames.
#[track_caller]
fn stays_hidden(desktop: &Desktop, frames: u64) {
    let frames_drawn = || desktop.scratch.status()["frames_drawn"].as_u64().unwrap();
    let goal = frames_drawn() + frames;
    until("frames to be drawn", || {
        assert_eq!(desktop.screen().count(|pixel| pixel == RED), 0);
        frames_drawn() >= goal
    });
}

#[test]
fn it_stays_below_i3lock_whatever_happens_meanwhile() {
    for desktop in [Desktop::new(640, 400), Desktop::bare(640, 400)] {
        let mut overlay = desktop.overlay(LIVE_BOX, &[]);
        desktop.shows(20, 30, RED);
        let lock = start_i3lock(&desktop);
        stays_hidden(&desktop, 10);
        overlay.feed("size=300\n");
        stays_hidden(&desktop, 10);
        desktop.ctl("hide");
        desktop.ctl("show");
        stays_hidden(&desktop, 10);
        desktop.window("a window that opens behind the lock", [0, 0, 200, 200], BLUE);
        stays_hidden(&desktop, 10);
        drop(lock);
        desktop.shows(300, 30, RED);
        desktop.shows(20, 30, RED);
    }
}

#[test]
fn an_overlay_that_starts_on_a_locked_screen_is_below_the_lock() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    for options in [&[][..], &["--follow", "backdrop"]] {
        // i3lock itself would hide a mistake here, by raising its window again at once.
        let lock = desktop.create("i3lock", WHOLE_SCREEN, GREEN, true);
        desktop
            .x
            .change_property8(PropMode::REPLACE, lock, AtomEnum::WM_CLASS, AtomEnum::STRING, b"i3lock\0i3lock\0")
            .unwrap();
        desktop.map(lock);
        desktop.shows(600, 390, GREEN);
        let _overlay = desktop.overlay(LIVE_BOX, options);
        stays_hidden(&desktop, 30);
        desktop.x.destroy_window(lock).unwrap();
        desktop.shows(20, 30, RED);
    }
}

#[test]
fn it_stays_below_xscreensaver() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let _overlay = desktop.overlay(LIVE_BOX, &[]);
    desktop.shows(20, 30, RED);
    // Its daemon refuses to run as root, so this is the part that blanks the screen.
    desktop.scratch.write(".xscreensaver", "mode: blank\nfade: False\nunfade: False\n");
    let mut saver = desktop.command("/usr/libexec/xscreensaver/xscreensaver-gfx");
    let saver = Running::start(saver.env("HOME", desktop.scratch.path("")));
    desktop.shows(600, 390, BLACK);
    stays_hidden(&desktop, 30);
    drop(saver);
    desktop.shows(20, 30, RED);
}

/// slock is like this: its window has no name or class.
#[test]
fn a_nameless_fullscreen_window_is_a_lock_while_the_keyboard_is_grabbed() {
    let desktop = Desktop::new(640, 400);
    let _overlay = desktop.overlay(LIVE_BOX, &[]);
    desktop.shows(20, 30, RED);
    let window = desktop.map(desktop.create("", WHOLE_SCREEN, GREEN, true));
    let grab_keyboard = || {
        let grab = desktop.x.grab_keyboard(false, desktop.root, x11rb::CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC);
        assert_eq!(grab.unwrap().reply().unwrap().status, GrabStatus::SUCCESS);
    };
    grab_keyboard();
    desktop.shows(600, 390, GREEN);
    // That is three seconds or more, which outlasts the time for which any new window is in doubt.
    stays_hidden(&desktop, 180);

    desktop.x.ungrab_keyboard(x11rb::CURRENT_TIME).unwrap();
    desktop.shows(20, 30, RED);
    grab_keyboard();
    desktop.shows(20, 30, GREEN);
    desktop.x.destroy_window(window).unwrap();
    desktop.shows(20, 30, RED);
}

#[test]
fn it_rises_above_an_unmanaged_game_that_has_the_keyboard() {
    let desktop = Desktop::new(640, 400);
    let _overlay = desktop.overlay(LIVE_BOX, &[]);
    desktop.shows(20, 30, RED);
    // SDL 1.2 goes fullscreen in this way, and keeps its ordinary window.
    desktop.window("game", [50, 50, 100, 100], BLUE);
    desktop.x.grab_keyboard(false, desktop.root, x11rb::CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC).unwrap();
    desktop.map(desktop.create("", WHOLE_SCREEN, GREEN, true));
    desktop.x.sync().unwrap();
    desktop.shows(600, 390, GREEN);
    desktop.shows(20, 30, RED);
}

#[test]
fn it_rises_above_such_a_game_whose_ordinary_window_comes_later() {
    let desktop = Desktop::new(640, 400);
    let _overlay = desktop.overlay(LIVE_BOX, &[]);
    desktop.shows(20, 30, RED);
    desktop.x.grab_keyboard(false, desktop.root, x11rb::CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC).unwrap();
    desktop.map(desktop.create("", WHOLE_SCREEN, GREEN, true));
    desktop.shows(20, 30, GREEN);
    stays_hidden(&desktop, 10);
    desktop.window("game", [300, 200, 100, 100], BLUE);
    desktop.shows(20, 30, RED);
}

#[test]
fn it_rises_above_a_wrapped_game_that_looks_just_like_a_locker() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let game = desktop.scratch.compile("tests/hosts/unmanaged_game.c", "x11", "");
    let _overlay = desktop.overlay(LIVE_BOX, &["--", game.to_str().unwrap()]);
    desktop.shows(600, 390, GREEN);
    desktop.shows(20, 30, RED);
}
