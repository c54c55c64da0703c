//! `luahud -- PROGRAM`.

mod outputs;
mod signals;
mod terminal;

use std::os::unix::process::ExitStatusExt;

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
    let line = "setsid -w luahud hud.lua -- sh -c 'cat bytes; printf \"e\r\n\" >&2; until luahud ctl status 2>&- | grep -q \"frames_run.:[1-9]\"; do :; done; exit 3'";
    let outcome = run(desktop
        .scratch
        .shell(&format!("({line}; echo $? > status) | cat > copy"))
        .env("DISPLAY", &desktop.display));
    let read = |name| std::fs::read_to_string(desktop.scratch.path(name)).unwrap();
    assert_eq!(read("status"), "3\n");
    assert_eq!(outcome.stderr, "e\r\n");
    // With no terminal, what the script prints goes to a file beside the socket.
    assert_eq!(read("luahud/default.log"), "from the script\n");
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
    assert_eq!(relay.wait().signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn nothing_that_happens_to_the_overlay_reaches_the_program() {
    type Fate<'a> = &'a dyn Fn(&Desktop, &Running);
    let overlay_of = |relay: &Running| Pid::from_raw(*relay.children().last().unwrap()).unwrap();
    let fates: [Fate<'_>; 4] = [
        &|desktop, _| desktop.ctl("quit"),
        &|desktop, _| desktop.server.signal(Signal::TERM),
        &|_, relay| kill_process(overlay_of(relay), Signal::KILL).unwrap(),
        &|_, relay| kill_process(overlay_of(relay), Signal::STOP).unwrap(),
    ];
    for fate in fates {
        let desktop = Desktop::bare(320, 200);
        // A pseudo-terminal makes every byte go through the relay.
        let program = ["--pty", "--", "sh", "-c", "read go; yes a=1 | head -c 20000000; exit 5"];
        let mut relay = desktop.overlay("error('broken')", &program);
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
    assert_eq!(run(&mut Scratch::default().shell("luahud --pty -- yes | head -1")).succeeded().stdout, "y\n");
}

#[test]
fn a_program_that_cannot_start_gives_the_status_that_a_shell_would() {
    Scratch::default().luahud(&["--", "./absent"]).failed(127, &["cannot run ./absent"]);
    Scratch::with("").luahud(&["--", "hud.lua"]).failed(127, &["write ./hud.lua"]);
    Scratch::with("").luahud(&["--", "./hud.lua"]).failed(126, &["Permission denied"]);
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
    let direct = r#"luahud -- sh -c "$0"; echo $? > status"#;
    let piped = r#"{ { luahud -- sh -c "$0"; echo $? > status; } | cat; } 2>&1 >&3 | cat >&2"#;
    for line in [direct, piped] {
        let scratch = Scratch::default();
        let shell = Running::start(scratch.shell(&format!("exec 3>&1; {line}")).arg(launcher));
        until("the launcher's end", || std::fs::read(scratch.path("status")).is_ok_and(|status| status == b"4\n"));
        scratch.write("go", "");
        until("the child's output", || shell.stdout() == "late\n" && shell.stderr() == "later\n");
    }
}

#[test]
fn output_that_is_never_flushed_is_live_in_a_pipe_and_in_the_null_device() {
    let desktop = Desktop::bare(320, 200);
    desktop.scratch.compile("tests/hosts/printer.c", "", "");
    let python = r#"python3 -c "import os; print('player.hp=80'); os.read(0, 9)""#;
    for rest in ["./printer | cat".to_owned(), "./printer > /dev/null".to_owned(), format!("{python} | cat")] {
        let mut command = desktop.scratch.shell(&format!("luahud -- {rest}"));
        command.env("DISPLAY", &desktop.display).env_remove("PYTHONUNBUFFERED").stdin(std::process::Stdio::piped());
        let mut shell = Running::start(&mut command);
        until(&rest, || desktop.scratch.get("player.hp") == "80");
        shell.feed("go\n");
        shell.wait();
    }
}

#[test]
fn the_figures_are_those_of_the_program_with_its_descendants() {
    let desktop = Desktop::bare(320, 200);
    // The busy process's parent ends at once. It runs only while the file `running` is there.
    let busy = "import os; held = b'x' * (200 << 20)\nwhile os.path.exists('running'): pass";
    desktop.scratch.write("running", "");
    let mut wrapper = desktop.start(&["--", "sh", "-c", r#"(python3 -c "$0" &); read go"#, busy]);
    let figure = |key| desktop.scratch.get(key).parse().unwrap_or(0.0);
    until("the orphan's figures", || {
        figure("proc.cpu") > 5.0 && figure("proc.memory") > 200.0 && figure("proc.threads") == 2.0
    });
    std::fs::remove_file(desktop.scratch.path("running")).unwrap();
    until("the launcher alone", || {
        figure("proc.threads") == 1.0 && figure("proc.memory") < 20.0 && figure("proc.cpu") == 0.0
    });
    wrapper.feed("go\n");
    assert!(wrapper.wait().success());
}

#[test]
fn refused_keys_are_counted_when_the_program_ends() {
    let desktop = Desktop::bare(320, 200);
    desktop.scratch.write("hud.lua", "function draw() end");
    desktop.scratch.write("line", format!("{}=1\n", "k".repeat(2000)));
    let program = "cat line; until grep -q refused luahud/default.log; do sleep 0.02; done; for i in $(seq 500); do echo line; done | xargs cat";
    desktop.shell(&format!("setsid -w luahud hud.lua -- sh -c '{program}' > /dev/null"));
    assert!(std::fs::read_to_string(desktop.scratch.path("luahud/default.log")).unwrap().ends_with(": 501\n"));
}
