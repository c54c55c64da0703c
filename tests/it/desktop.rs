//! Where the overlay goes: windows, monitors, scales, panels, and Wayland.

mod compositing;
mod following;
mod hosts;
mod keys;
mod lockers;

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use crate::support::{
    BLACK, BLUE, Desktop, GREEN, LUAHUD, Picture, RED, Running, Scratch, is_near, run, until, wait_for,
};

/// Marks two corners, so that the bounds of red are those of the HUD.
pub const CORNERS: &str = "function draw(f) rect(0, 0, 8, 8, 'red') rect(f.width - 8, f.height - 8, 8, 8, 'red') end";

#[track_caller]
pub fn sits_on(desktop: &Desktop, window: u32) {
    until("the HUD to sit on the window", || {
        let [x, y, width, height] = desktop.place(window).map(|number| number as usize);
        desktop.screen().bounds(|pixel| pixel == RED) == Some([x, y, x + width, y + height])
    });
}

#[test]
fn it_follows_a_window_through_its_whole_life() {
    let desktop = Desktop::new(640, 400);
    desktop.window("luahud --follow 'my game'", [500, 300, 90, 60], BLACK);
    let overlay = desktop.overlay(CORNERS, &["--follow", "my game"]);
    overlay.says("waiting for a window with 'my game'");
    assert_eq!(desktop.scratch.status()["frames_run"], 0);

    let game = desktop.window("loading", [50, 60, 200, 150], BLUE);
    desktop.shell(&format!("xdotool set_window --name 'My Game 1.0' {game}"));
    sits_on(&desktop, game);
    for (leave, come_back) in [("windowminimize $W", "windowactivate $W"), ("set_desktop 1", "set_desktop 0")] {
        desktop.shell(&format!("W={game}; xdotool {leave}"));
        desktop.shows_box(RED, None);
        desktop.shell(&format!("W={game}; xdotool {come_back}"));
        desktop.shows_box(RED, Some([50, 60, 250, 210]));
    }
    for (change, width) in [("windowmove $W 200 100 windowsize $W 300 220", 300), ("windowsize $W 100 80", 100)] {
        desktop.shell(&format!("W={game}; xdotool {change}"));
        until("the change", || desktop.place(game)[2] == width);
        sits_on(&desktop, game);
    }
    desktop.shell(&format!("wmctrl -i -r {game} -b add,fullscreen"));
    desktop.shows_box(RED, Some([0, 0, 640, 400]));
    desktop.x.destroy_window(game).unwrap();
    desktop.shows_box(RED, None);
    sits_on(&desktop, desktop.window("my game, again", [30, 40, 200, 150], BLUE));
}

#[test]
fn it_does_not_paint_over_what_covers_the_followed_window() {
    let desktop = Desktop::new(640, 400);
    let game = desktop.window("game", [50, 60, 200, 150], BLUE);
    let _overlay = desktop.overlay(CORNERS, &["--follow", &format!("{game:#x}")]);
    sits_on(&desktop, game);
    let editor = desktop.window("editor", [200, 150, 200, 150], GREEN);
    for _ in 0..2 {
        desktop.shell(&format!("xdotool windowactivate --sync {editor}"));
        desktop.shows_box(RED, Some([50, 60, 58, 68]));
        desktop.shell(&format!("xdotool windowactivate --sync {game}"));
        sits_on(&desktop, game);
    }
}

#[test]
fn it_keeps_to_its_monitor_as_monitors_change() {
    let desktop = Desktop::new(900, 500);
    desktop.shell(
        "xrandr --setmonitor '*tall' 500/1x500/1+0+0 screen && xrandr --setmonitor short 400/1x300/1+500+0 none",
    );
    for (choice, bounds) in [(&[][..], [0, 0, 500, 500]), (&["--monitor", "1"], [500, 0, 900, 300])] {
        let _overlay = desktop.overlay(CORNERS, choice);
        desktop.shows_box(RED, Some(bounds));
    }
    let _overlay = desktop.overlay(
        "ui.panel({ anchor = 'bottom-right', width = 100, background = 'red' }, function() ui.label 'a' end)",
        &["--monitor", "short"],
    );
    desktop.shows_box(RED, Some([792, 258, 892, 292]));
    desktop.shell("xrandr --delmonitor short && xrandr --setmonitor short 300/1x200/1+500+0 none");
    desktop.shows_box(RED, Some([692, 158, 792, 192]));
    desktop.shell("xrandr --delmonitor short");
    desktop.shows_box(RED, Some([392, 458, 492, 492]));
}

#[test]
fn it_fits_a_screen_whose_resolution_changes() {
    let desktop = Desktop::new(640, 400);
    let _overlay = desktop.overlay(CORNERS, &[]);
    desktop.shell("xrandr --newmode small 10 480 480 480 480 300 300 300 300 && xrandr --addmode screen small");
    for (mode, bounds) in [("small", [0, 0, 480, 300]), ("640x400", [0, 0, 640, 400])] {
        desktop.shell(&format!("xrandr --output screen --mode {mode}"));
        desktop.shows_box(RED, Some(bounds));
    }
}

#[test]
fn it_takes_the_desktops_scale_and_keeps_its_layout() {
    let desktop = Desktop::new(800, 600);
    desktop.backdrop(BLACK);
    let script = "ui.panel({ background = 'red' }, function() ui.value('frame_ms', 16.4) end) text(8, 100, 'Hud', nil, { size = 30 })";
    let _overlay = desktop.overlay(script, &[]);
    let plain = wait_for("the panel", || desktop.screen().bounds(|pixel| pixel == RED));
    desktop
        .x
        .change_property8(
            PropMode::REPLACE,
            desktop.root,
            AtomEnum::RESOURCE_MANAGER,
            AtomEnum::STRING,
            b"Xft.dpi:\t192\n",
        )
        .unwrap();
    desktop.shows_box(RED, Some(plain.map(|side| 2 * side as i16)));
    // Its glyphs are those of twice the size, not stretched ones.
    let large = crate::harness::render_in(
        &Scratch::with("text(16, 0, 'Hud', nil, { size = 60, line_height = 80, outline = false })"),
        &["--background", "black"],
    )
    .0;
    assert!(desktop.grab([0, 200, 320, 200]).pixels.iter().zip(&large.pixels).all(|(&a, &b)| is_near(a, b)));
}

#[test]
fn it_keeps_clear_of_panels() {
    let desktop = Desktop::new(640, 400);
    let _overlay = desktop.overlay(CORNERS, &[]);
    desktop.shows_box(RED, Some([0, 0, 640, 400]));
    let panel = desktop.create("panel", [0, 0, 640, 30], GREEN, false);
    let set = |name, kind, values: &[u32]| {
        desktop.x.change_property32(PropMode::REPLACE, panel, desktop.atom(name), kind, values).unwrap()
    };
    set("_NET_WM_WINDOW_TYPE", AtomEnum::ATOM, &[desktop.atom("_NET_WM_WINDOW_TYPE_DOCK")]);
    set("_NET_WM_STRUT_PARTIAL", AtomEnum::CARDINAL, &[0, 0, 30, 0, 0, 0, 0, 0, 0, 639, 0, 0]);
    desktop.map(panel);
    desktop.shows_box(RED, Some([0, 30, 640, 400]));
}

#[test]
fn on_wayland_it_floats_over_a_native_window_and_says_what_cannot_work() {
    let scratch = Scratch::with("rect(100, 100, 50, 50, 0xFF000080) ");
    scratch.write("sway.conf", "output * resolution 640x400\ndefault_border none\nxwayland force\nexec sh -c 'echo $DISPLAY > $XDG_RUNTIME_DIR/display'\n");
    // sway refuses to run as root, and another user may not be able to reach the build.
    std::fs::copy(LUAHUD, scratch.path("program")).unwrap();
    let user = rustix::process::geteuid().is_root().then_some(65534);
    std::os::unix::fs::chown(scratch.path(""), user, user).unwrap();
    std::fs::set_permissions(scratch.path(""), PermissionsExt::from_mode(0o700)).unwrap();
    let command = |line: &str| {
        let mut command = scratch.shell(&format!("exec {line}"));
        command.env("HOME", scratch.path("")).envs([
            ("WLR_BACKENDS", "headless"),
            ("WLR_RENDERER", "pixman"),
            ("WLR_LIBINPUT_NO_DEVICES", "1"),
        ]);
        if let Some(user) = user {
            command.uid(user).gid(user);
        }
        command
    };
    // An X server that has run leaves the folder for sockets that XWayland needs.
    let _x_server = Desktop::bare(8, 8);
    let _sway = Running::start(&mut command("sway -c sway.conf"));
    let display = wait_for("XWayland", || {
        Some(std::fs::read_to_string(scratch.path("display")).ok()?.strip_suffix('\n')?.to_owned())
    });
    let on_desktop = |line: &str| command(&format!("env WAYLAND_DISPLAY=wayland-1 DISPLAY={display} {line}"));
    let shows = |color| {
        until("the screen", || {
            run(&mut on_desktop("grim screen.png")).succeeded();
            is_near(Picture::open(&scratch.path("screen.png")).at(120, 120), color)
        });
    };
    let _terminal = Running::start(&mut on_desktop("foot --fullscreen -o colors.background=0000ff cat"));
    shows(BLUE);
    let overlay = Running::start(&mut on_desktop("./program hud.lua"));
    shows([128, 0, 127, 255]);
    overlay.says("luahud ctl toggle");
    let focus = run(&mut on_desktop("sh -c 'swaymsg -s sway-ipc* -t get_tree | grep -A40 \"focused.: true\"'"))
        .succeeded()
        .stdout;
    assert!(focus.contains("foot"), "{focus}");
    run(&mut on_desktop("./program ctl toggle")).succeeded();
    shows(BLUE);
    Running::start(&mut on_desktop("./program --follow foot")).says("only X11 windows can be followed");
    scratch.write("hud.lua", "hud.on_key('f9', print) function draw() end");
    overlay.says("hud.on_line");
}
