//! Following the right window under window managers that differ.

use x11rb::protocol::xproto::ConnectionExt as _;

use super::{CORNERS, sits_on};
use crate::support::{BLUE, Desktop, GREEN, RED};

#[test]
fn on_i3_it_stays_on_the_game_while_the_focus_is_on_another_monitor() {
    let mut desktop = Desktop::bare(800, 300);
    desktop.start_i3("fake-outputs 400x300+0+0,400x300+400+0");
    desktop.shell("xdotool mousemove 100 100");
    desktop.shell("i3-msg 'focus output fake-0'");
    let game = desktop.window("game", [0, 0, 100, 100], BLUE);
    let _overlay = desktop.overlay(CORNERS, &["--follow", "game"]);
    sits_on(&desktop, game);

    desktop.shell("i3-msg focus output right");
    let editor = desktop.window("editor", [0, 0, 100, 100], GREEN);
    desktop.shows(600, 150, GREEN);
    assert_ne!(desktop.shell(&format!("xdotool get_desktop_for_window {game}")), desktop.shell("xdotool get_desktop"));
    desktop.ctl("hide");
    desktop.shows_box(RED, None);
    desktop.ctl("show");
    sits_on(&desktop, game);
    assert_eq!(desktop.x.get_input_focus().unwrap().reply().unwrap().focus, editor);

    desktop.shell("i3-msg 'focus output left; workspace 7'");
    desktop.shows_box(RED, None);
    desktop.shell("i3-msg workspace 1");
    sits_on(&desktop, game);
}

#[test]
fn on_kwin_it_hides_with_the_games_workspace() {
    let desktop = Desktop::with_kwin(640, 400);
    let game = desktop.window("game", [50, 60, 200, 150], BLUE);
    let _overlay = desktop.overlay(CORNERS, &["--follow", "game"]);
    for (leave, come_back) in [("set_desktop 1", "set_desktop 0"), ("windowminimize $W", "windowactivate $W")] {
        sits_on(&desktop, game);
        desktop.shell(&format!("W={game}; xdotool {leave}"));
        desktop.shows_box(RED, None);
        desktop.shell(&format!("W={game}; xdotool {come_back}"));
    }
    sits_on(&desktop, game);
}

#[test]
fn it_leaves_a_splash_window_that_is_unmapped_but_kept() {
    for desktop in [Desktop::new(640, 400), Desktop::bare(640, 400)] {
        // The splash has the better title, and is the larger.
        let splash = desktop.window("my game", [40, 40, 400, 300], GREEN);
        let _overlay = desktop.overlay(CORNERS, &["--follow", "my game"]);
        sits_on(&desktop, splash);
        desktop.x.unmap_window(splash).unwrap();
        desktop.shows_box(RED, None);
        sits_on(&desktop, desktop.window("My Game 1.0", [200, 100, 200, 150], BLUE));
    }
}

#[test]
fn it_waits_for_a_minimised_game_rather_than_move_to_a_like_title() {
    let desktop = Desktop::new(640, 400);
    let game = desktop.window("my game 1.0", [40, 40, 200, 150], BLUE);
    let _overlay = desktop.overlay(CORNERS, &["--follow", "my game"]);
    sits_on(&desktop, game);
    desktop.window("my game - wiki", [300, 40, 300, 300], GREEN);
    desktop.shell(&format!("xdotool windowminimize {game}"));
    desktop.shows_box(RED, None);
    desktop.shell(&format!("xdotool windowactivate {game}"));
    sits_on(&desktop, game);
}
