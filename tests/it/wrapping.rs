//! `luahud -- PROGRAM`.

use rustix::process::{Pid, Signal, kill_process};

use crate::desktop::{CORNERS, sits_on};
use crate::support::{Desktop, LUAHUD, RED, Running, Scratch, run, until, wait_for};

#[test]
fn output_passes_through_byte_for_byte_with_the_status() {
    let desktop = Desktop::bare(320, 200);
    let bytes: Vec<u8> = std::iter::repeat_with({
        let mut random = fastrand::Rng::with_seed(5);
        move || random.u8(..)
    })
    .take(3_000_000)
    .collect();
    desktop.scratch.write("bytes", &bytes);
    desktop.scratch.write("hud.lua", "print('from the script') function draw() end");
    let line = "luahud hud.lua -- sh -c 'cat bytes; printf \"e\\r\\n\" >&2; until luahud ctl status 2>&- | grep -q \"frames_run.:[1-9]\"; do :; done; exit 3' > copy";
    run(desktop.scratch.shell(line).env("DISPLAY", &desktop.display)).failed(3, &["e\r\n", "from the script"]);
    assert!(std::fs::read(desktop.scratch.path("copy")).unwrap() == bytes);
}

#[test]
fn programs_that_never_flush_show_up_live_and_keep_the_input() {
    let desktop = Desktop::bare(320, 200);
    let in_c = desktop.scratch.compile("tests/hosts/printer.c", "", "");
    for program in [
        &[in_c.to_str().unwrap()][..],
        &["python3", "-c", "import os; print('frame_ms=16.4 player.hp=80'); os.read(0, 9); exit(7)"],
    ] {
        let mut relay = desktop.start(&[&["--"], program].concat());
        until("the values", || desktop.scratch.get("player.hp") == "80" && desktop.scratch.get("proc.threads") == "1");
        let children = relay.children();
        relay.feed("go\n");
        assert_eq!(
            (relay.wait().code(), &*relay.stdout(), &*relay.stderr()),
            (Some(7), "frame_ms=16.4 player.hp=80\n", "")
        );
        assert!(children.iter().all(|child| !std::fs::exists(format!("/proc/{child}")).unwrap()));
    }
}

#[test]
fn signals_reach_the_program() {
    let desktop = Desktop::bare(320, 200);
    let mut relay =
        desktop.start(&["--", "sh", "-c", "trap 'echo got' USR1; echo ready; while :; do sleep 0.01; done"]);
    until("the program", || relay.stdout() == "ready\n");
    relay.signal(Signal::USR1);
    until("the trap", || relay.stdout().ends_with("got\n"));
    relay.signal(Signal::TERM);
    assert_eq!(relay.wait().code(), Some(128 + 15));
}

#[test]
fn nothing_that_happens_to_the_overlay_reaches_the_program() {
    type Fate<'a> = &'a dyn Fn(&Desktop, &Running);
    let overlay_of = |relay: &Running| Pid::from_raw(relay.children()[1]).unwrap();
    let fates: [Fate<'_>; 4] = [
        &|desktop, _| desktop.ctl("quit"),
        &|desktop, _| desktop.server.signal(Signal::TERM),
        &|_, relay| kill_process(overlay_of(relay), Signal::KILL).unwrap(),
        &|_, relay| kill_process(overlay_of(relay), Signal::STOP).unwrap(),
    ];
    for fate in fates {
        let desktop = Desktop::bare(320, 200);
        let mut relay =
            desktop.overlay("error('broken')", &["--", "sh", "-c", "read go; yes a=1 | head -c 20000000; exit 5"]);
        desktop.scratch.status();
        fate(&desktop, &relay);
        relay.feed("go\n");
        assert_eq!((relay.wait().code(), relay.stdout().len()), (Some(5), 20_000_000));
    }
    assert_eq!(Scratch::default().luahud(&["--", "echo", "ran"]).succeeded().stdout, "ran\n");
}

#[test]
fn a_reader_that_leaves_ends_the_program_as_it_would_have() {
    assert_eq!(run(&mut Scratch::default().shell("luahud -- yes | head -1")).succeeded().stdout, "y\n");
    Scratch::default().luahud(&["--", "./absent"]).failed(1, &["cannot run ./absent"]);
    Scratch::with("").luahud(&["--", "hud.lua"]).failed(1, &["write ./hud.lua"]);
}

#[test]
fn the_programs_window_is_followed_once_it_opens() {
    let desktop = Desktop::new(640, 400);
    desktop.scratch.write("hud.lua", CORNERS);
    let mut command = desktop.command(LUAHUD);
    command.args(["hud.lua", "--", "sh", "-c", "read go; xlogo -geometry 200x150+50+60 & trap 'kill $!' TERM; wait"]);
    let mut relay = Running::start(command.stdin(std::process::Stdio::piped()));
    desktop.shows_box(RED, Some([0, 0, 640, 400]));
    relay.feed("go\n");
    sits_on(
        &desktop,
        wait_for("xlogo", || desktop.shell("xdotool search --onlyvisible --name xlogo || true").parse().ok()),
    );
}

#[test]
fn a_launchers_children_keep_their_output_after_it_has_ended() {
    let launcher = "(until [ -e go ]; do sleep 0.01; done; echo late && echo later >&2) & exit 4";
    let scratch = Scratch::default();
    let mut relay = Running::start(scratch.command(LUAHUD).args(["--", "sh", "-c", launcher]));
    assert_eq!(relay.wait().code(), Some(4));
    scratch.write("go", "");
    until("the child's output", || relay.stdout() == "late\n" && relay.stderr().ends_with("later\n"));
}
