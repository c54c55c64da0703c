//! Scripts that run away or get stuck.

use std::process::Stdio;
use std::sync::Arc;

use luahud::{Hud, Options, View};
use rustix::process::Signal;

use crate::harness::{Live, check};
use crate::support::{BLUE, Desktop, GREEN, LUAHUD, RED, Running, Scratch, run, until};

const STUCK: &str = "string.find(('a'):rep(99), ('a*'):rep(30) .. 'b')";

#[test]
fn a_metamethod_that_calls_itself_stops_the_script() {
    let script = "local t = setmetatable({}, { __index = function(t, key) return t[key] end })\n\
                  function draw() print('frame') return t.x end";
    let outcome = check(script, &["--frames", "5"]).failed(1, &["hud.lua:1: ", "calls itself"]);
    assert_eq!(outcome.stdout.matches("frame\n").count(), 1);
}

#[test]
fn a_stop_never_takes_a_finalizer_from_its_metatable() {
    let script = "local class = { __gc = function() end }
        function draw(frame)
          if not class.__gc then print('lost') end
          while frame.index % 2 == 1 do setmetatable({}, class) end
        end";
    let outcome = check(script, &["--frames", "200", "--time-limit", "5"]).failed(1, &["time limit"]);
    assert!(!outcome.stdout.contains("lost"));
}

#[test]
fn every_kind_of_endless_loop_is_stopped_at_its_line() {
    for runaway in [
        "while true do end",
        "::again:: goto again",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "xpcall(error, spin)",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "coroutine.wrap(function() while true do pcall(coroutine.wrap(spin)) end end)()",
        "local _ = setmetatable({}, { __index = spin }).x",
        "local _ <close> = setmetatable({}, { __close = spin })",
        "local _ <close> = setmetatable({}, { __close = spin }) spin()",
        "local _ <close> = setmetatable({}, { __close = spin }) error('first')",
        "local co = coroutine.create(function() local _ <close> = setmetatable({}, { __close = spin }) coroutine.yield() end) coroutine.resume(co) coroutine.close(co)",
        "setmetatable({}, { __gc = spin }) collectgarbage()",
        "table.sort({ 1, 2, 3 }, spin)",
        "string.gsub('a', 'a', spin)",
        "load(spin)",
        "while true do pcall(text, 0, 0, setmetatable({}, { __tostring = spin })) end",
        "error(setmetatable({}, { __tostring = spin }))",
        "local function tail() return tail() end tail()",
        "table.move({}, 1, 1e15, 2)",
        "while true do string.rep('', 1e15) end",
        "ui.panel(function() clip(0, 0, 9, 9, spin) end)",
    ] {
        let script = format!("function draw()\nlocal function spin() while true do end end {runaway}\nend");
        let outcome = check(&script, &["--frames", "3", "--time-limit", "20"])
            .failed(1, &["hud.lua:2: stopped after the time limit of 20 ms"]);
        // The first slow frame is reported, and then the end of the script.
        let lines: Vec<&str> = outcome.stderr.lines().collect();
        assert!(lines.len() == 2 && lines[1].starts_with("hud.lua:2: too slow 3 times"), "{runaway}: {lines:?}");
    }
}

#[test]
fn a_loop_is_stopped_wherever_it_is() {
    check("\nwhile true do end", &[]).failed(1, &["hud.lua:2: stopped", "1000 ms"]);
    check("hud.every(0.01, function()\nwhile true do end end) function draw() end", &["--frames", "9"])
        .failed(1, &["hud.lua:2: stopped", "100 ms"]);
    check("kept = setmetatable({}, { __gc = function() while true do end end })", &[]).succeeded();
    let scratch = Scratch::with("require 'part'");
    scratch.write("part.lua", "\n\nwhile true do end");
    scratch.luahud(&["check", "hud.lua"]).failed(1, &["part.lua:3: stopped"]);
}

#[test]
fn a_slow_frame_is_stopped_and_only_several_in_a_row_stop_the_script() {
    let script = "function draw()
          hud.set('begun', hud.get('begun', 0) + 1)
          ui.panel(function() while hud.get('is_slow') do end end)
          hud.set('ended', hud.get('ended', 0) + 1)
        end";
    let mut live = Live::of(Scratch::with(script), Options::default());
    let mut run_frames = |pattern: &str| {
        for frame in pattern.chars() {
            live.hud.store().set("is_slow", frame == 'S');
            live.frame();
        }
        ([live.get("begun"), live.get("ended")], live.error().unwrap(), live.messages().len())
    };
    let (counts, error, reports) = run_frames("S.SS..");
    assert_eq!((counts, reports), (["7".into(), "4".into()], 1));
    assert!(error.contains("hud.lua:3: stopped after the time limit of 100 ms"), "{error}");
    let (counts, error, reports) = run_frames("SSS..");
    assert_eq!((counts, reports), (["10".into(), "4".into()], 2));
    assert!(error.contains("hud.lua:3: too slow 3 times in a row"), "{error}");
}

#[test]
fn a_handler_that_is_slow_each_time_stops_the_script_however_seldom_it_runs() {
    let script = "hud.every(0.1, function() print 'called' while true do end end) function draw() end";
    let outcome = check(script, &["--frames", "60", "--time-limit", "20"]).failed(1, &["too slow 3 times in a row"]);
    assert_eq!(outcome.stdout, "called\n".repeat(3));
}

#[test]
fn a_coroutine_that_was_stopped_cannot_run_on_unguarded() {
    let script = "local function spin() while true do end end
        local co = coroutine.create(function() local _ <close> = setmetatable({}, { __close = spin }) spin() end)
        local spared = coroutine.wrap(function() for turn = 1, 9 do coroutine.yield(turn) end end)
        function draw(frame)
          print(spared())
          if frame.index == 0 then coroutine.resume(co) else print(coroutine.close(co)) end
        end";
    let outcome = check(script, &["--frames", "2", "--time-limit", "50"]).failed(1, &["hud.lua:1: stopped"]);
    assert_eq!(outcome.stdout, "1\n2\nfalse\tthe coroutine was stopped at the time limit\n");
}

#[test]
fn a_scripts_own_error_is_never_taken_for_a_limit() {
    for (call, message) in [
        ("error('cache: not enough memory')", "cache: not enough memory"),
        ("error('not enough memory', 0)", "not enough memory"),
        ("error('undo stack overflow')", "undo stack overflow"),
    ] {
        let outcome = check(&format!("function draw() {call} end"), &["--frames", "4"]).failed(1, &[]);
        assert_eq!(outcome.stderr, format!("hud.lua:1: {message}\nluahud: line 1 of hud.lua failed 4 times\n"));
    }
}

#[test]
fn a_runaway_gives_way_to_the_last_good_version_and_spares_the_rest() {
    let version = |number: u32, extra: &str| {
        format!(
            "function draw() hud.state.n = (hud.state.n or 0) + 1 hud.set('n', hud.state.n) hud.set('version', {number}) {extra} end"
        )
    };
    let mut live = Live::of(Scratch::with(version(1, "")), Options::default());
    live.hud.add_source("other.lua", "hud.set('other', hud.get('other', 0) + 1)");
    live.save(&version(2, "while true do end"));
    live.fails_with("hud.lua:1: stopped");
    assert_eq!(live.get("version"), "1");

    live.save(&version(3, "while hud.get('later') do end"));
    live.reaches("version", 3);
    assert_eq!(live.error(), None);
    live.hud.store().set("later", true);
    live.reaches("version", 1);
    assert!(live.error().is_some());
    let frames = (live.time * 60.0).round();
    assert_eq!([live.get("n"), live.get("other")], [frames.to_string(), (frames - 1.0).to_string()]);
    assert_eq!(live.hud.store().history("n", 0.0, 0).len(), frames as usize);
}

#[test]
fn being_stopped_by_a_signal_is_not_the_scripts_fault() {
    let scratch = Scratch::with("function draw() print('started') io.read() print('done') end");
    let mut process =
        Running::start(scratch.command(LUAHUD).args(["check", "hud.lua", "--trust"]).stdin(Stdio::piped()));
    until("the script", || process.stdout() == "started\n");
    process.signal(Signal::STOP);
    // A script that really waits is given up in this time.
    let mut waiter =
        Running::start(scratch.command(LUAHUD).args(["check", "hud.lua", "--trust"]).stdin(Stdio::piped()));
    assert_eq!(waiter.wait().code(), Some(1));
    waiter.says("hud.lua: stuck");
    process.feed("\n");
    process.signal(Signal::CONT);
    assert!(process.wait().success() && process.stdout().ends_with("done\n"));
}

#[test]
fn render_does_not_hang_on_a_native_call() {
    let scratch = Scratch::with(format!("function draw() {STUCK} end"));
    scratch.luahud(&["render", "hud.lua", "-o", "out.png"]).failed(1, &["hud.lua: stuck"]);
    assert!(crate::support::Picture::open(&scratch.path("out.png")).ink().is_some());
}

#[test]
fn a_fallback_that_gets_stuck_too_is_given_up() {
    let desktop = Desktop::bare(320, 200);
    run(&mut desktop.scratch.shell("mkfifo silent")).succeeded();
    let version = |number: u32| format!("hud.set('version', {number}) if hud.get('later') then io.open('silent') end");
    let mut overlay = desktop.overlay(&version(1), &["--trust"]);
    until("the first version", || desktop.scratch.get("version") == "1");
    desktop.scratch.write("hud.lua", version(2));
    until("the second version", || desktop.scratch.get("version") == "2");
    overlay.feed("later=true\n");
    overlay.says("stuck");
    desktop.scratch.let_frames_pass(5);
    assert_eq!(overlay.stderr().matches("stuck").count(), 2);
}

#[test]
fn the_overlay_outlives_stuck_calls_up_to_their_cap() {
    let desktop = Desktop::bare(640, 400);
    let version = |color: &str| {
        format!(
            "hud.state.born = hud.state.born or '{color}' hud.set('born', hud.state.born) function draw() rect(0, 300, 9, 9, '{color}') end"
        )
    };
    let mut overlay = desktop.overlay(&version("red"), &["--trust"]);
    overlay.feed("kept=7\n");
    desktop.shows(4, 304, RED);
    run(&mut desktop.scratch.shell("mkfifo silent")).succeeded();
    let stuck = [STUCK, "io.open('silent')", "io.open('silent')", "io.open('silent')"];
    for (round, (call, (name, color))) in
        stuck.into_iter().zip([("lime", GREEN), ("blue", BLUE)].into_iter().cycle()).enumerate()
    {
        desktop.scratch.write("hud.lua", format!("function draw() {call} end"));
        until("the report", || overlay.stderr().matches("hud.lua: stuck").count() > round);
        desktop.scratch.let_frames_pass(2);
        assert!(desktop.scratch.status()["scripts"][0]["error"].as_str().unwrap().contains("stuck"));
        desktop.scratch.write("hud.lua", version(name));
        if round + 1 < luahud::limits::STUCK_THREADS {
            desktop.shows(4, 304, color);
        }
    }
    overlay.says("restart luahud");
    desktop.shows(4, 304, GREEN);
    assert_eq!([desktop.scratch.get("kept"), desktop.scratch.get("born")], ["7", "red"]);
    overlay.signal(Signal::INT);
    assert!(overlay.wait().success());
}

#[test]
fn deep_recursion_on_a_small_stack_is_an_error() {
    for recursion in [
        "local function deeper() string.gsub('a', 'a', deeper) end deeper()",
        "local function deeper() text(0, 0, setmetatable({}, { __tostring = deeper })) end deeper()",
        "local function deeper() textf(0, 0, nil, '%q%s', 1, setmetatable({}, { __tostring = deeper })) end deeper()",
        "local function deeper() ui.table { { setmetatable({}, { __tostring = deeper }) } } end deeper()",
        "local function deeper() coroutine.wrap(deeper)() end deeper()",
        "assert(load('return ' .. ('('):rep(999)))",
    ] {
        let host = move || {
            let time_limit = std::time::Duration::from_secs(60);
            let mut hud = Hud::new(Options { time_limit, on_message: Some(Arc::new(|_| {})), ..Options::default() });
            hud.add_source("hud.lua", recursion);
            hud.frame(View::new(320, 200, 1.0), 0.0);
            hud.has_failed()
        };
        assert!(std::thread::Builder::new().stack_size(384 << 10).spawn(host).unwrap().join().unwrap(), "{recursion}");
    }
}
