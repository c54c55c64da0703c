//! Real producers, and each source of lines.

mod hosts;

use std::fs::{self, File};
use std::io::Write;
use std::net::UdpSocket;
use std::process::Stdio;

use luahud::Options;
use rustix::process::Signal;

use crate::harness::Live;
use crate::support::{Desktop, LUAHUD, RED, Running, Scratch, run, until, wait_for};

fn piped(producer: &str, script: &str) -> String {
    run(&mut Scratch::with(script).shell(&format!("{producer} | luahud check hud.lua --input -"))).succeeded().stdout
}

#[test]
fn python_logging_and_a_shell_loop_are_understood() {
    let python = r#"python3 -c "
import json, logging
logging.basicConfig(level='INFO')
logging.info('fps=%d', 60)
logging.basicConfig(level='INFO', format='%(asctime)s,%(msecs)d [%(levelname)s] %(filename)s:%(lineno)d: %(message)s', force=True)
logging.warning('loaded count=%d ok=%s', 3, True)
logging.info(json.dumps({'loss': float('nan'), 'pos': [1, 2]}))" 2>&1"#;
    let all =
        "for _, key in ipairs(hud.keys()) do io.write(key, '=', tostring(hud.get(key)), ' ') end print(#hud.lines())";
    assert_eq!(piped(python, all), "count=3 fps=60 loss=nan ok=true pos.1=1 pos.2=2 3\n");

    let figures = "local values, times = hud.history('dt') local s = hud.stats('dt', 2 / 60)
        print(table.concat(values, ' '), ('%.3f %.3f'):format(times[1], times[5]), s.count, s.min, s.max, s.mean, s.p50, hud.age('dt'), hud.stats('no').count)";
    assert_eq!(
        piped("for i in 1 2 3 4 8; do echo \"dt: $i ms\"; done", figures),
        "1 2 3 4 8\t-0.067 0.000\t3\t3\t8\t5\t4\t0.0\t0\n"
    );
}

#[test]
fn on_line_gets_every_line_or_counts_what_it_skips() {
    let script = "local count = 0 hud.on_line(function(line) count, last = count + 1, line end) function draw() print(count, last, hud.get('n')) end";
    assert_eq!(piped("printf 'a\\r\\nn=1\\nb'", script), "3\tb\t1\n");
    let flood = run(&mut Scratch::with(script).shell("seq -f n=%g 10500 | luahud check hud.lua --input -"))
        .failed(0, &["skipped to keep up", ": 500\n"]);
    assert_eq!(flood.stdout, "10000\tn=10500\t10500\n");
}

#[test]
fn teleplot_packets_arrive_over_loopback_and_the_end_of_input_changes_nothing() {
    let desktop = Desktop::bare(320, 200);
    let mut overlay = desktop
        .overlay("rect(0, 0, hud.get('width', 0), 9, 'red') hud.set('samples', #hud.history('v'))", &["--udp", "0"]);
    overlay.says("\n");
    let address = overlay.stderr().trim_end().rsplit(' ').next().unwrap().to_owned();
    assert!(address.starts_with("127.0.0.1:"));
    overlay.feed("width=20");
    drop(overlay.child.stdin.take());
    desktop.shows(19, 4, RED);

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    ["quit", "fps:60|g", "state:idle|t\nv:1000:1;1016:2§m"]
        .into_iter()
        .for_each(|packet| _ = socket.send_to(packet.as_bytes(), &address).unwrap());
    until("the packets", || desktop.scratch.get("samples") == "2");
    assert_eq!(["fps", "state", "v"].map(|key| desktop.scratch.get(key)), ["60", "idle", "2"]);
    assert_eq!(desktop.pixel(19, 4), RED);
}

#[test]
fn a_tail_outlives_absence_truncation_and_rotation_until_it_is_stopped() {
    let mut live = Live::new(
        "local source = hud.tail('game.log', { prefix = 'g.' }) function draw() if hud.get('stop') then source:stop() end end",
    );
    let path = live.scratch.write("game.log", "n=1\nn=2\n");
    live.reaches("g.n", 2);
    fs::write(&path, "n=3\n").unwrap();
    live.reaches("g.n", 3);
    let mut old = File::options().append(true).open(&path).unwrap();
    fs::rename(&path, live.scratch.path("game.log.1")).unwrap();
    old.write_all(b"n=4\n").unwrap();
    fs::write(&path, "n=5\n").unwrap();
    live.reaches("g.n", 5);
    live.hud.reload();
    live.frame();
    assert_eq!(
        live.hud.store().history("g.n", 0.0, 0).iter().map(|sample| sample.value).collect::<Vec<_>>(),
        [1.0, 2.0, 3.0, 4.0, 5.0]
    );

    let is_open = || {
        fs::read_dir("/proc/self/fd")
            .unwrap()
            .flatten()
            .any(|entry| entry.path().read_link().is_ok_and(|target| target == path))
    };
    assert!(is_open());
    live.hud.store().set("stop", true);
    live.frame();
    assert!(!is_open());
}

#[test]
fn a_command_repeats_and_a_missing_one_is_reported() {
    let script = "hud.command({ 'sh', '-c', 'echo x >> runs; echo n=$(wc -l < runs)' }, { every = 0.01 }) hud.command { 'no-such-program' } function draw() end";
    let mut live = Live::of(Scratch::with(script), Options { trust: true, ..Options::default() });
    live.run_until("three runs", |live| live.get("n").parse().is_ok_and(|runs: u32| runs >= 3));
    assert!(live.messages()[0].contains("cannot run no-such-program"));
}

#[test]
fn a_slow_command_holds_nothing_up_and_a_hundred_reloads_leave_one_child() {
    let desktop = Desktop::bare(320, 200);
    let script = |version: u32| {
        format!("hud.command {{ 'sleep', {} }} hud.set('version', {version}) function draw() end", 1000 + version / 2)
    };
    let mut overlay = desktop.overlay(&script(0), &["--trust"]);
    desktop.scratch.let_frames_pass(10);
    for version in 1..=100 {
        desktop.scratch.write("hud.lua", script(version));
        until("the reload", || desktop.scratch.get("version") == version.to_string());
    }
    desktop.scratch.let_frames_pass(2);
    let child = wait_for("one child", || Some(overlay.children()).filter(|children| children.len() == 1))[0];
    desktop.ctl("quit");
    overlay.wait();
    assert!(!fs::exists(format!("/proc/{child}")).unwrap());
}

#[test]
fn the_system_is_sampled_only_while_something_reads_it() {
    let desktop = Desktop::bare(320, 200);
    let overlay = desktop.overlay(
        "if hud.get('look') then hud.set('keys', table.concat(hud.keys('sys.*'), ' ')) end",
        &["--pid", &desktop.server.child.id().to_string()],
    );
    desktop.scratch.let_frames_pass(3);
    assert!(
        !overlay
            .entries("task")
            .iter()
            .any(|task| fs::read_to_string(task.join("comm")).is_ok_and(|name| name.contains("system")))
    );
    desktop.shell("luahud send look=true");
    until("the figures", || {
        desktop.scratch.get("keys").ends_with("sys.load sys.memory sys.memory_total sys.net_rx sys.net_tx")
    });
    assert!(desktop.scratch.get("keys").starts_with("sys.cpu sys.cpu.1 "));
    let figure = |key| wait_for(key, || desktop.scratch.get(key).parse::<f64>().ok());
    assert!((figure("proc.memory") / desktop.server.megabytes("VmRSS") - 1.0).abs() < 0.2);
    assert_eq!(figure("proc.threads"), desktop.server.entries("task").len() as f64);
    assert!(figure("sys.memory") < figure("sys.memory_total"));
}

#[test]
fn a_stalled_script_does_not_hold_up_a_pipe() {
    let desktop = Desktop::bare(320, 200);
    desktop.scratch.write("hud.lua", "function draw() print('stalled') while true do end end");
    let mut overlay =
        Running::start(desktop.command(LUAHUD).args(["hud.lua", "--time-limit", "600000"]).stdin(Stdio::piped()));
    until("the stall", || !overlay.stdout().is_empty());
    overlay.feed("n=1\n".repeat(100_000));
    until("every line", || desktop.scratch.status()["lines_received"] == 100_000);
    overlay.signal(Signal::INT);
    assert!(overlay.wait().success());
}

#[test]
fn an_overlay_says_which_file_a_tail_waits_for() {
    let desktop = Desktop::bare(320, 200);
    let overlay = desktop.overlay("hud.tail 'gmae.log' function draw() end", &[]);
    overlay.says(&format!("hud.tail is waiting for {}", desktop.scratch.path("gmae.log").display()));
}

#[test]
fn the_cut_last_line_of_a_program_that_aborts_is_only_logged() {
    let script = "function draw() print(hud.get('hp'), hud.get('b'), hud.lines(1)[1]) end";
    let scratch = Scratch::with(script);
    scratch.compile("tests/hosts/aborter.c", "", "");
    let check = |line: &str| run(&mut scratch.shell(&format!("ulimit -c 0; {line}"))).succeeded().stdout;
    assert_eq!(check("./aborter | luahud check hud.lua --input -"), "1000000\tnil\thp=1\n");
    assert_eq!(check("printf 'hp=1\\nb=2' | luahud check hud.lua --input -"), "1\t2\tnil\n");

    let desktop = Desktop::bare(320, 200);
    let _overlay = desktop.overlay("function draw() hud.set('logged', hud.lines(1)[1] or '') end", &[]);
    desktop.scratch.status();
    desktop.shell(&format!("ulimit -c 0; '{}' | luahud send", scratch.path("aborter").display()));
    until("the log", || desktop.scratch.get("logged") == "hp=1");
    assert_eq!(desktop.scratch.get("hp"), "1000000");
}

#[test]
fn a_cut_line_from_a_command_or_a_rotated_file_is_only_logged() {
    let script = "hud.command { 'sh', '-c', 'printf \"a=100\\\\na=1\"; kill -9 $$' } hud.command { 'printf', 'b=2' }
        hud.tail 'game.log' function draw() end";
    let scratch = Scratch::with(script);
    let path = scratch.write("game.log", &"hp=1000000\n".repeat(400)[..4096]);
    let mut live = Live::of(scratch, Options { trust: true, ..Options::default() });
    live.reaches("hp", 1_000_000);
    fs::rename(&path, live.scratch.path("game.log.1")).unwrap();
    fs::write(&path, "next=1\n").unwrap();
    live.reaches("next", 1);
    live.reaches("b", 2);
    live.run_until("both cut lines", |live| live.hud.store().lines(9).len() == 2);
    assert_eq!(["a", "hp"].map(|key| live.get(key)), ["100", "1000000"]);
}

#[test]
fn the_true_count_of_refused_keys_is_said_when_a_signal_ends_the_overlay() {
    let desktop = Desktop::bare(320, 200);
    let mut overlay = desktop.overlay("function draw() end", &[]);
    let line = format!("{}=1\n", "k".repeat(2000));
    overlay.feed(&line);
    overlay.says("bytes: 1\n");
    overlay.feed(line.repeat(500));
    until("every line", || desktop.scratch.status()["lines_received"] == 501);
    overlay.signal(Signal::TERM);
    overlay.wait();
    assert!(overlay.stderr().ends_with("bytes: 501\n"), "{}", overlay.stderr());
}

#[test]
fn each_tail_takes_one_descriptor() {
    let desktop = Desktop::bare(320, 200);
    let script = "for n = 1, 200 do hud.tail('game.log', { prefix = n .. '.' }) end function draw() hud.set('keys', #hud.keys('*.a')) end";
    desktop.scratch.write("game.log", "a=1\n");
    let overlay = desktop.overlay(script, &[]);
    until("every tail", || desktop.scratch.get("keys") == "200");
    assert!(overlay.entries("fd").len() < 250);
}

#[test]
fn a_sandboxed_tail_refuses_what_its_path_comes_to_lead_to() {
    let mut live = Live::new("hud.tail 'late.log' hud.tail 'rotated.log' function draw() end");
    live.scratch.write("rotated.log", "n=1\n");
    live.reaches("n", 1);
    for (name, target) in [("late.log", "/proc/self/environ"), ("rotated.log", "/dev/zero")] {
        std::os::unix::fs::symlink(target, live.scratch.path("link")).unwrap();
        fs::rename(live.scratch.path("link"), live.scratch.path(name)).unwrap();
        let is_refusal = |message: &String| message.contains(name) && message.contains("only a trusted script");
        live.run_until("the refusal", |live| live.messages().iter().any(is_refusal));
    }
    assert_eq!(live.hud.store().lines_received(), 1);
}
