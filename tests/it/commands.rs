//! The commands that need no overlay.

use crate::harness::{check, render, render_in};
use crate::support::{BLUE, Desktop, Scratch, is_near, run};

#[test]
fn wrong_usage_exits_with_two() {
    for (arguments, part) in [
        ("render hud.lua", "--output"),
        ("check", "SCRIPT"),
        ("check hud.lua --size 0x5", "1280x720"),
        ("check hud.lua --scale nan", "a number from"),
        ("render hud.lua -o a.png --background blurple", "not a colour"),
        ("--fps 0", "a number from"),
        ("--toggle-key crtl+a", "did you mean 'ctrl'?"),
        ("--udp seven", "a port"),
        ("--windowed --follow game", "cannot be used with"),
        ("--size 9x9 check hud.lua", "after its name"),
        ("ctl dance", "pause|resume"),
        ("send --trust a=1", "--trust has no effect on send"),
        ("--time-limit 5 ctl status", "--time-limit has no effect on ctl"),
        ("init --memory-limit 5", "--memory-limit has no effect on init"),
        ("render hud.lua -o a.png --name a", "--name has no effect on render"),
        ("--pid 4194305", "no running process"),
        ("--pty", "after --"),
    ] {
        Scratch::with("").luahud(&arguments.split(' ').collect::<Vec<_>>()).failed(2, &[part]);
    }
}

#[test]
fn render_writes_straight_alpha_at_the_size_and_scale_asked_for() {
    assert!(is_near(render("rect(0, 0, 9, 9, 0xFF800080)").at(4, 4), [255, 128, 0, 128]));
    let picture = render_in(&Scratch::with(""), &["--size", "100x50", "--scale", "1.5", "--background", "blue"]).0;
    assert_eq!((picture.width, picture.count(|pixel| pixel == BLUE)), (150, 150 * 75));
}

#[test]
fn files_that_cannot_be_used_are_named_and_nothing_is_lost() {
    let scratch = Scratch::with("-- precious");
    scratch.luahud(&["check", "absent.lua"]).failed(1, &["absent.lua: cannot read"]);
    scratch.write("game.py", "import os");
    scratch.luahud(&["check", "game.py"]).failed(1, &["game.py:1:", "put -- before it"]);
    scratch.luahud(&["check", "hud.lua", "--input", "absent.log"]).failed(1, &["absent.log"]);
    scratch.luahud(&["render", "hud.lua", "-o", "absent/out.png"]).failed(1, &["absent/out.png"]);
    scratch.luahud(&["render", "hud.lua", "-o", "./hud.lua"]).failed(1, &["choose another"]);
    assert_eq!(std::fs::read(scratch.path("hud.lua")).unwrap(), b"-- precious");
}

#[test]
fn check_needs_no_gl_and_bench_reports_its_times() {
    run(Scratch::with("text(0, 0, 'a')")
        .shell("luahud check hud.lua && ! luahud bench hud.lua")
        .env("__EGL_VENDOR_LIBRARY_DIRS", "/none"))
    .failed(0, &["libegl1"]);
    let scratch = Scratch::with("function draw(f) text(0, 0, f.index) end");
    let figures = scratch.luahud(&["bench", "hud.lua", "--json", "--size", "64x64"]).succeeded().json();
    assert!(
        figures["glyphs"] == 3
            && figures["submit_ms"].as_f64() > Some(0.0)
            && figures["frame_ms"].as_f64() >= figures["submit_ms"].as_f64()
    );
    assert!(scratch.luahud(&["bench", "hud.lua", "--frames", "3"]).succeeded().stdout.contains("99th percentile"));
    assert_eq!(check("", &["--json"]).json()["draw_calls"], 0);
}

#[test]
fn init_writes_a_working_start_and_overwrites_nothing() {
    let scratch = Scratch::default();
    scratch.luahud(&["init", "new folder"]).succeeded();
    assert!(
        scratch.luahud(&["check", "new folder/hud.lua", "--json"]).succeeded().json()["glyphs"].as_u64() > Some(20)
    );
    assert!(scratch.path("new folder/types/luahud.lua").exists() && scratch.path("new folder/.luarc.json").exists());
    scratch.write("new folder/hud.lua", "mine");
    assert!(scratch.luahud(&["init", "new folder"]).succeeded().stdout.contains("kept"));
    assert_eq!(std::fs::read(scratch.path("new folder/hud.lua")).unwrap(), b"mine");
}

#[test]
fn completions_and_help_know_the_commands() {
    let completed = "luahud completions bash > c && bash -c '. ./c; COMP_WORDS=(luahud ctl scr) COMP_CWORD=2; _luahud luahud scr ctl; echo $COMPREPLY'";
    assert_eq!(run(&mut Scratch::default().shell(completed)).succeeded().stdout, "screenshot\n");
    assert!(Scratch::default().luahud(&["--help"]).succeeded().stdout.contains("./game | luahud"));
}

#[test]
fn doctor_says_what_is_missing_and_how_to_mend_it() {
    assert!(Scratch::default().luahud(&["doctor"]).failed(1, &[]).stdout.contains("NO  overlay"));
    assert!(Desktop::bare(320, 200).shell("luahud doctor").contains("such as picom"));
    let desktop = Desktop::new(320, 200);
    assert!(desktop.shell("luahud doctor").lines().all(|line| line.starts_with("ok")));
    desktop.scratch.write("fonts.conf", "<fontconfig/>");
    assert!(desktop.shell("FONTCONFIG_FILE=$PWD/fonts.conf luahud doctor").contains("fonts-noto-cjk"));
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    for command in ["completions bash", "check hud.lua", "check hud.lua --json"] {
        run(&mut Scratch::with("print(1)").shell(&format!("luahud {command} > /dev/full")))
            .failed(1, &["No space left"]);
    }
}
