//! The overlay window on a real desktop.

use rustix::process::Signal;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::ConnectionExt;

use crate::support::{
    BLACK, BLUE, Desktop, GREEN, LUAHUD, RED, Running, Scratch, WHITE, project, run, until, wait_for,
};

pub const RED_BOX: &str = "rect(10, 20, 30, 40, 'red')";

#[test]
fn it_blends_takes_no_input_and_stays_above_a_fullscreen_window() {
    let desktop = Desktop::new(640, 400);
    let below = desktop.backdrop(BLACK);
    let mut overlay = desktop.overlay("rect(10, 20, 30, 40, 0xFFFFFF80) rect(100, 100, 9, 9, 'red')", &[]);
    desktop.shows(20, 30, [128, 128, 128, 255]);
    assert_eq!(desktop.pixel(70, 70), BLACK);

    desktop.shell("xdotool mousemove 104 104 click 1 click 4");
    for button in [1, 4] {
        let press = wait_for("a click", || desktop.x.poll_for_event().unwrap());
        assert!(matches!(press, Event::ButtonPress(press) if (press.event, press.detail) == (below, button)));
    }
    assert_eq!(desktop.x.get_input_focus().unwrap().reply().unwrap().focus, below);
    assert!(!desktop.shell("wmctrl -l").contains("luahud"));

    desktop.backdrop(BLUE);
    desktop.shows(20, 30, [128, 128, 255, 255]);
    desktop.map(desktop.create("a later unmanaged window", [0, 0, 300, 300], GREEN, true));
    desktop.shows(20, 30, [128, 255, 128, 255]);

    overlay.signal(Signal::INT);
    assert!(overlay.wait().success() && overlay.stderr().is_empty());
    assert!(!desktop.scratch.path("luahud/default.sock").exists());
}

#[test]
fn a_still_hud_is_swapped_once_and_clears_when_it_stops_drawing() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let mut overlay = desktop.overlay(&format!("if not hud.get('gone') then {RED_BOX} end"), &["--fps", "600"]);
    desktop.shows(20, 30, RED);
    desktop.scratch.let_frames_pass(600);
    assert_eq!(desktop.scratch.status()["frames_drawn"], 1);
    overlay.feed("gone=true\n");
    desktop.shows(20, 30, BLUE);
}

#[test]
fn a_save_changes_the_screen_and_a_mistake_adds_a_banner() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let overlay = desktop.overlay("function draw() rect(10, 300, 9, 9, 'red') end", &[]);
    desktop.shows(14, 304, RED);
    desktop.scratch.write("hud.lua", "function draw() rect(10, 300, 9, 9, 'lime') end");
    desktop.shows(14, 304, GREEN);
    desktop.scratch.write("hud.lua", "function draw(\nrect(");
    overlay.says("hud.lua:2: ");
    desktop.shows(320, 12, [0x17, 0x1A, 0x21, 255]);
    assert_eq!(desktop.pixel(14, 304), GREEN);
}

#[test]
fn nothing_flashes_at_the_start_or_flickers_as_the_content_changes_size() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let script = "function draw(f) rect(300, 200, 20, 20, 'red') local r = math.min(f.index * 3, 190) rect(300 - r, 200 - r, 2, 2, 'red') rect(320 + r, 200 + r, 2, 2, 'red') end";
    let _overlay = desktop.overlay(script, &[]);
    let mut has_appeared = false;
    until("the corners to part", || {
        let screen = desktop.screen();
        assert_eq!(screen.count(|pixel| pixel != BLUE && pixel != RED), 0);
        assert!(!has_appeared || screen.part(300, 200, 20, 20).count(|pixel| pixel == RED) == 400);
        has_appeared |= screen.at(310, 210) == RED;
        assert!(screen.count(|pixel| pixel == RED) <= 416);
        screen.at(110, 10) == RED
    });
}

#[test]
fn windowed_is_an_ordinary_window_with_the_same_content() {
    let desktop = Desktop::new(640, 400);
    let mut overlay = desktop.overlay(
        "function draw(f) rect(f.width - 9, f.height - 9, 9, 9, 'red') end",
        &["--windowed", "--size", "300x200"],
    );
    let window: u32 = desktop.shell("xdotool search --sync --onlyvisible --name luahud").parse().unwrap();
    for (width, height) in [(300, 200), (400, 260), (120, 90)] {
        desktop.shell(&format!("xdotool windowsize {window} {width} {height}"));
        until("the new size", || desktop.place(window)[2] == width);
        let [x, y, ..] = desktop.place(window);
        desktop.shows_box(RED, Some([x + width - 9, y + height - 9, x + width, y + height]));
    }
    desktop.shell("wmctrl -c luahud");
    assert!(overlay.wait().success());
}

#[test]
fn with_no_compositor_only_what_is_drawn_covers_the_desktop() {
    let mut desktop = Desktop::new(640, 400);
    desktop.backdrop(WHITE);
    let _overlay = desktop.overlay("rect(10, 20, 30, 40, 0xFF000080) text(200, 200, 'readable')", &[]);
    for _ in 0..2 {
        desktop.shows(20, 30, [255, 127, 127, 255]);
        desktop.compositor = None;
        desktop.shows(20, 30, [128, 0, 0, 255]);
        until("the desktop to show", || desktop.screen().count(|pixel| pixel != WHITE) < 1200 + 64 * 14);
        assert!(desktop.grab([200, 200, 64, 18]).count(|pixel| pixel[0] < 90) > 150);
        desktop.start_compositor();
    }
}

#[test]
fn two_overlays_do_not_fight_for_the_top() {
    let desktop = Desktop::new(640, 400);
    let _first = desktop.overlay(RED_BOX, &[]);
    desktop.shows(20, 30, RED);
    desktop.scratch.write("second.lua", "rect(10, 20, 30, 40, 'lime')");
    let _second = desktop.start(&["second.lua"]);
    desktop.shows(20, 30, GREEN);
    let events = Running::start(desktop.command("stdbuf").args(["-oL", "xev", "-root", "-event", "substructure"]));
    until("xev", || {
        desktop.create("a sign of life", [0, 0, 1, 1], BLACK, true);
        desktop.x.flush().is_ok() && events.stdout().contains("CreateNotify")
    });
    desktop.scratch.let_frames_pass(30);
    assert!(!events.stdout().contains("ConfigureNotify"));
    assert_eq!(desktop.pixel(20, 30), GREEN);
}

#[test]
fn each_failure_to_open_is_one_sentence_with_the_cure() {
    let one_line =
        |outcome: crate::support::Outcome, part| assert_eq!(outcome.failed(1, &[part]).stderr.lines().count(), 1);
    one_line(Scratch::default().luahud(&[]), "luahud render");
    one_line(Scratch::default().luahud(&["absent.lua"]), "luahud init");
    let desktop = Desktop::bare(320, 200);
    one_line(run(desktop.command(LUAHUD).env("MESA_GL_VERSION_OVERRIDE", "2.1")), "OpenGL 3.3");
    one_line(run(desktop.command(LUAHUD).args(["--monitor", "7"])), "0 screen (320x200)");
}

#[test]
fn the_end_of_the_display_is_a_one_line_exit() {
    let desktop = Desktop::bare(320, 200);
    let mut overlay = desktop.overlay("function draw(f) text(0, 0, f.index) end", &[]);
    desktop.scratch.let_frames_pass(3);
    desktop.server.signal(Signal::TERM);
    assert_eq!(
        (overlay.wait().code(), &*overlay.stderr()),
        (Some(1), "luahud: the connection to the display was lost\n")
    );
}

#[test]
fn apitrace_counts_one_draw_call_a_frame() {
    let scratch = Scratch::default();
    let mut trace = scratch.command("apitrace");
    trace.args(["trace", "--api", "egl", "-o", "calls", LUAHUD, "bench", "--frames", "5", "--time-limit", "60000"]);
    run(trace.args(["scripts/gallery.lua", "scripts/demo.lua", "scripts/sheet.lua"].map(project))).succeeded();
    let calls = run(&mut scratch.shell("apitrace dump calls | grep -oE ' gl(Multi)?Draw[A-Za-z]*'")).succeeded().stdout;
    assert_eq!(calls, " glDrawArraysInstanced\n".repeat(5));
}
