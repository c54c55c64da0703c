//! Hotkeys, `ctl` and `send`.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::overlay::RED_BOX;
use crate::support::{BLUE, CLEAR, Desktop, GREEN, LUAHUD, Picture, RED, Running, Scratch, run, until};

#[test]
fn keys_work_while_another_program_has_the_focus_whatever_the_locks_say() {
    let desktop = Desktop::new(640, 400);
    desktop.backdrop(BLUE);
    let _overlay = desktop.overlay(
        &format!(
            "hud.on_key('ctrl+f9', function() hud.set('n', hud.get('n', 0) + 1) end) function draw() {RED_BOX} end"
        ),
        &[],
    );
    desktop.shows(20, 30, RED);
    for (count, lock) in (1..).zip(["Shift_L", "Num_Lock", "Caps_Lock", "Num_Lock"]) {
        desktop.shell(&format!("xdotool key {lock} ctrl+shift+F12"));
        desktop.shows(20, 30, BLUE);
        desktop.shell("xdotool key F9 ctrl+F9");
        until("the handler", || desktop.scratch.get("n") == count.to_string());
        desktop.shell("xdotool key ctrl+shift+F12");
        desktop.shows(20, 30, RED);
    }
}

#[test]
fn a_second_overlay_takes_the_next_name_and_runs_without_the_key() {
    let desktop = Desktop::bare(320, 200);
    let mut first = desktop.overlay(RED_BOX, &[]);
    desktop.scratch.status();
    desktop.scratch.write("second.lua", "rect(100, 100, 9, 9, hud.get('color', 0))");
    let second = desktop.start(&["second.lua"]);
    second.says("--name default-2");
    second.says("taken the key ctrl+shift+f12");
    desktop.shell("luahud send --name default-2 color=lime");
    desktop.shows(104, 104, GREEN);

    first.signal(Signal::KILL);
    first.wait();
    desktop.scratch.luahud(&["ctl", "status"]).failed(1, &["--name: default-2"]);
    let third = desktop.start(&["hud.lua"]);
    assert_eq!(desktop.scratch.status()["scripts"], serde_json::json!([{ "path": "hud.lua", "error": null }]));
    assert!(!third.stderr().contains("default-"));
    assert_eq!(desktop.scratch.path("luahud").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn every_action_works() {
    let desktop = Desktop::new(320, 200);
    desktop.backdrop(BLUE);
    let script = format!(
        "hud.set('loads', hud.get('loads', 0) + 1) hud.every(0.001, function() hud.set('ticks', hud.get('ticks', 0) + 1) end)
        function draw(f) hud.set('time', f.time) hud.set('longest', math.max(hud.get('longest', 0), f.dt)) text(100, 100, f.index) {RED_BOX} end"
    );
    let (mut overlay, scratch) = (desktop.overlay(&script, &[]), &desktop.scratch);
    desktop.shows(20, 30, RED);
    for (action, color) in [("hide", BLUE), ("show", RED), ("toggle", BLUE)] {
        desktop.ctl(action);
        desktop.shows(20, 30, color);
    }
    let let_ticks_pass = || {
        let ticks = || scratch.get("ticks").parse::<u32>().unwrap();
        let goal = ticks() + 5;
        until("handlers to run while hidden", || ticks() > goal);
    };
    let_ticks_pass();
    let frames = scratch.status()["frames_run"].clone();
    let_ticks_pass();
    assert_eq!(scratch.status()["frames_run"], frames);
    desktop.ctl("toggle");
    desktop.shows(20, 30, RED);

    desktop.ctl("pause");
    let screenshot = || {
        scratch.luahud(&["ctl", "screenshot", "shot.png"]).succeeded();
        Picture::open(&scratch.path("shot.png"))
    };
    let (frozen, start) = (screenshot(), std::time::Instant::now());
    assert_eq!((frozen.width, frozen.at(20, 30), frozen.at(5, 5)), (320, RED, CLEAR));
    // The pause outlasts any frame so far by far, so it would show as the longest one.
    let pause = 0.5 + 4.0 * scratch.get("longest").parse::<f64>().unwrap();
    until("a long pause", || {
        assert!(screenshot() == frozen);
        start.elapsed().as_secs_f64() > pause
    });
    desktop.ctl("resume");
    until("the picture to move", || screenshot() != frozen);
    assert!(scratch.get("longest").parse::<f64>().unwrap() < pause);

    desktop.ctl("reload");
    until("the reload", || scratch.get("loads") == "2");
    scratch.luahud(&["ctl", "get", "absent"]).failed(1, &["no value has come for 'absent'"]);
    desktop.ctl("quit");
    assert!(overlay.wait().success());
}

#[test]
fn with_nothing_running_it_says_so() {
    Scratch::default().luahud(&["ctl", "hide"]).failed(1, &["no overlay is running"]);
    Scratch::default().luahud(&["send", "a=1"]).failed(1, &["no overlay is running; start one with: luahud"]);
}

#[test]
fn a_client_creates_nothing() {
    let scratch = Scratch::default();
    run(scratch.shell("luahud ctl status || luahud send a=1").env("TMPDIR", scratch.path("")))
        .failed(1, &["no overlay"]);
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn the_hud_runs_when_the_runtime_folder_cannot_be_used() {
    let desktop = Desktop::bare(320, 200);
    let file = desktop.scratch.write("hud.lua", RED_BOX);
    let command = |temporary_folder: &std::path::Path, arguments: &[&str]| {
        let mut command = desktop.command(LUAHUD);
        command.env("XDG_RUNTIME_DIR", &file).env("TMPDIR", temporary_folder).args(arguments);
        command
    };
    let with_no_folder = Running::start(&mut command(&file, &["hud.lua"]));
    with_no_folder.says("send and ctl will not reach this overlay");
    desktop.shows(20, 30, RED);

    let folder = desktop.scratch.path("");
    let _in_the_temporary_folder = Running::start(&mut command(&folder, &["hud.lua"]));
    until("an answer", || run(&mut command(&folder, &["ctl", "status"])).code == Some(0));
}

#[test]
fn a_line_from_a_shell_is_in_the_next_frames() {
    let desktop = Desktop::bare(320, 200);
    let _overlay = desktop.overlay("function draw(f) if hud.get('hp') and not hud.get('seen') then hud.set('seen', f.index) end text(0, 0, hud.get('hp')) end", &[]);
    desktop.scratch.let_frames_pass(1);
    desktop.shell("luahud send hp=80 'state=\"in menu\"'");
    let frames = desktop.scratch.status()["frames_run"].as_u64().unwrap();
    desktop.scratch.let_frames_pass(2);
    assert!(desktop.scratch.get("seen").parse::<u64>().unwrap() <= frames + 1);
    desktop.shell("printf 'a=1\\nb=2' | luahud send");
    assert_eq!(["state", "b"].map(|key| desktop.scratch.get(key)), ["in menu", "2"]);
    desktop.shell("luahud send state='in the shop' 'c=3 d=4'");
    assert_eq!(["state", "d"].map(|key| desktop.scratch.get(key)), ["in the shop", "4"]);
}

#[test]
fn stats_shows_the_huds_own_cost() {
    let desktop = Desktop::bare(640, 400);
    let _overlay = desktop.overlay("", &["--stats"]);
    until("the panel", || desktop.grab([440, 280, 200, 120]).count(|pixel| pixel[0] > 120) > 300);
}
