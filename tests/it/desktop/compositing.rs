//! Compositors that stand aside for a game, and that fall behind.

use rustix::process::Signal;

use crate::support::{BLUE, Desktop, GREEN, RED, Running, is_near, until};

/// Two far corners of a HUD with nothing between them, which is where a black box would be.
const SPARSE_HUD: &str = "rect(10, 10, 20, 20, 0xFF000080) rect(200, 150, 20, 20, 'red')";
const BLENDED: [u8; 4] = [128, 0, 127, 255];
const UNBLENDED: [u8; 4] = [128, 0, 0, 255];

/// SDL2 asks the compositor to stop for as long as its window is open.
fn shows_no_black_box_over_an_sdl_game(desktop: &Desktop) {
    desktop.backdrop(BLUE);
    let game = desktop.scratch.compile("tests/hosts/sdl_game.c", "sdl2", "");
    let shows_the_hud = |corner| {
        until("nothing but the HUD over the game", || {
            let screen = desktop.screen();
            is_near(screen.at(20, 20), corner) && screen.count(|pixel| pixel != BLUE) == 800
        });
    };
    for options in [&[][..], &["--follow", "sdl game"]] {
        let _overlay = desktop.overlay(SPARSE_HUD, options);
        if options.is_empty() {
            shows_the_hud(BLENDED);
        }
        let game = Running::start(&mut desktop.command(&game));
        shows_the_hud(UNBLENDED);
        drop(game);
        until("compositing to come back", || {
            // On Xvfb, KWin comes back with a black screen, with or without a HUD, until it has a reason to repaint.
            desktop.shell("xrefresh");
            is_near(desktop.pixel(20, 20), if options.is_empty() { BLENDED } else { BLUE })
        });
    }
}

#[test]
fn there_is_no_black_box_when_picom_stands_aside() {
    let mut desktop = Desktop::new(640, 400);
    desktop.compositor = None;
    desktop.start_picom(&["--unredir-if-possible"]);
    shows_no_black_box_over_an_sdl_game(&desktop);
}

#[test]
fn there_is_no_black_box_when_kwin_stands_aside() {
    shows_no_black_box_over_an_sdl_game(&Desktop::with_kwin(640, 400));
}

/// A busy machine stops a compositor at any moment, such as between learning a window's place and getting its pixels.
#[test]
fn nothing_blinks_while_the_hud_grows_under_a_compositor_that_stalls() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let script =
        "function draw() rect(600, 360, 20, 20, 'red') rect(600 - 16 * hud.get('step', 0), 340, 2, 2, 'lime') end";
    let mut overlay = desktop.overlay(script, &["--fps", "1000"]);
    let picom = desktop.compositor.as_ref().unwrap();
    for _ in 0..6 {
        overlay.feed("step=0\n");
        until("the HUD to start again", || desktop.scratch.get("step") == "0");
        desktop.ctl("hide");
        desktop.shows(610, 370, BLUE);
        desktop.ctl("show");
        desktop.shows(610, 370, RED);
        for step in 1..36 {
            overlay.feed(format!("step={step}\n"));
            for _ in 0..8 {
                picom.signal(Signal::CONT);
                assert_eq!(desktop.pixel(610, 370), RED, "at step {step}");
                picom.signal(Signal::STOP);
            }
            picom.signal(Signal::CONT);
        }
        desktop.shows(600 - 16 * 35, 340, GREEN);
    }
}
