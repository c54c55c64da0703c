//! What a running overlay costs, on a desktop.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use crate::frames::{Bench, MALLOC, Who};
use crate::support::{BLACK, Desktop, GREEN, LUAHUD, MONO_FONT, RED, Running, project, until};
use crate::{header, median, row, short};

const WATCH_TIME: Duration = Duration::from_secs(10);

pub fn all(bench: &Bench) {
    header(&["Measure", "luahud", "Beside", "Target"]);
    let desktop = Desktop::new(1920, 1080);
    still(&desktop);
    live(&desktop);
    desktop.window("background", [0, 0, 600, 400], BLACK);
    save(&desktop);
    runaways(&desktop);
    start(&desktop);
    input(&desktop);
    for (name, time) in
        ["Rust", "C"].into_iter().zip(bench.race(true, [(Who::Rust, "set"), (Who::Native("luahud"), "set")]))
    {
        row(
            &[&format!("`set` from {name}"), &format!("{} ns", short(time * 1000.0)), ""],
            "50 ns",
            time * 1000.0 < 50.0,
        );
    }
    memory(&desktop);
}

/// The percentage of a core that these processes use together, while `work` runs.
fn share(processes: &[&Running], work: impl FnOnce()) -> f64 {
    let busy = || processes.iter().map(|process| process.busy_time()).sum::<Duration>();
    let (start, before) = (Instant::now(), busy());
    work();
    100.0 * (busy() - before).as_secs_f64() / start.elapsed().as_secs_f64()
}

/// Polls without a pause, and returns the milliseconds since `start`.
fn time_until_pixel(desktop: &Desktop, start: Instant, color: [u8; 4]) -> f64 {
    while desktop.pixel(4, 4) != color {
        assert!(start.elapsed() < WATCH_TIME, "the pixel never changed");
        sleep(Duration::from_micros(300));
    }
    start.elapsed().as_secs_f64() * 1000.0
}

fn still(desktop: &Desktop) {
    let overlay = desktop
        .overlay("function draw() for i = 0, 9 do text(8, 8 + 18 * i, 'a line that never changes') end end", &[]);
    desktop.scratch.let_frames_pass(30);
    let swaps = || desktop.scratch.status()["frames_drawn"].as_u64().unwrap();
    let own_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let (before, start) = (swaps(), own_time());
    let used = share(&[&overlay], || (0..60 * WATCH_TIME.as_secs()).for_each(|_| sleep(Duration::from_secs(1) / 60)));
    let (floor, swapped) = (100.0 * (own_time() - start).div_duration_f64(WATCH_TIME), swaps() - before);
    let cells = [
        "Nothing changing, at 60 Hz",
        &format!("{}% of a core, {swapped} swaps", short(used)),
        &format!("A loop that only sleeps {}%", short(floor)),
    ];
    row(&cells, "0.5%, none", used <= 0.5 && swapped == 0);
}

/// A frame counter and four values, which change 30 times a second.
fn live(desktop: &Desktop) {
    let produce = |send: &mut dyn FnMut(String), time: Duration| {
        for tick in 0..time.as_secs() * 30 {
            send(format!(
                "frame_ms={}\nplayer.hp={}\nplayer.x={}\nentities={}\n",
                10 + tick % 9,
                tick % 100,
                tick * 7 % 1000,
                400 + tick % 50
            ));
            sleep(Duration::from_secs(1) / 30);
        }
    };
    let script = format!(
        "local look, keys = style {{ font = '{MONO_FONT}', size = 13, outline = false }}, {{ 'frame_ms', 'player.hp', 'player.x', 'entities' }}
        function draw(frame)
          textf(8, 8, nil, look, 'frame %d', frame.index)
          for i, key in ipairs(keys) do textf(8, 8 + 16 * i, nil, look, '%s=%d', key, hud.get(key)) end
        end"
    );
    let mut overlay = desktop.overlay(&script, &["--fps", "30"]);
    let mut pipe = overlay.child.stdin.take().unwrap();
    let mut to_pipe = |lines: String| std::io::Write::write_all(&mut pipe, lines.as_bytes()).unwrap();
    produce(&mut to_pipe, Duration::from_secs(2));
    let ours = share(&[&overlay, &desktop.server], || produce(&mut to_pipe, WATCH_TIME));
    drop(overlay);

    let mut to_file = |lines: String| {
        std::fs::rename(desktop.scratch.write("new.txt", lines), desktop.scratch.path("values.txt")).unwrap()
    };
    to_file(String::new());
    let conky =
        Running::start(desktop.command("conky").arg("-c").arg(project("benches/peers/conky.conf")).envs(MALLOC));
    produce(&mut to_file, Duration::from_secs(2));
    assert!(desktop.grab([0, 0, 200, 160]).count(|pixel| pixel[0] > 200) > 100, "Conky shows nothing");
    let theirs = share(&[&conky, &desktop.server], || produce(&mut to_file, WATCH_TIME));
    row(
        &[
            "A small live HUD at 30 Hz, with the X server",
            &format!("{}% of a core", short(ours)),
            &format!("Conky {}%", short(theirs)),
        ],
        "no more",
        ours <= theirs,
    );
}

fn save(desktop: &Desktop) {
    for (modules, name) in [(0, "Save to changed pixel"), (50, "The same, with 50 modules")] {
        let functions: String =
            (0..20).map(|index| format!("function M.f{index}(x) return x * {index} + #tostring(x) end\n")).collect();
        (0..modules).for_each(|index| {
            _ = desktop.scratch.write(&format!("m{index}.lua"), format!("local M = {{}}\n{functions}return M"))
        });
        let script = |color: &str| {
            format!(
                "for i = 0, {modules} - 1 do require('m' .. i) end function draw() rect(0, 0, 9, 9, '{color}') text(20, 0, 'hud') end"
            )
        };
        let _overlay = desktop.overlay(&script("lime"), &[]);
        desktop.shows(4, 4, GREEN);
        let time = median([("red", RED), ("lime", GREEN)].into_iter().cycle().take(40).map(|(name, color)| {
            sleep(Duration::from_millis(53));
            let start = Instant::now();
            desktop.scratch.write("hud.lua", script(name));
            time_until_pixel(desktop, start, color)
        }));
        row(&[name, &format!("{} ms", short(time)), ""], "25 ms", time <= 25.0);
    }
}

/// From the moment that a key sets a script off until the picture says so.
fn runaways(desktop: &Desktop) {
    desktop.shell("mkfifo silent");
    let cases = [
        ("A script that loops in every frame is stopped for good after", "while true do end", 100.0 + 250.0),
        ("A slow pattern is reported after", "string.find(('a'):rep(99), ('a-'):rep(30) .. 'b')", 2000.0),
        ("A read that blocks is reported after", "io.open('silent'):read()", 2000.0),
    ];
    for (name, code, most) in cases {
        let once = |_| {
            let script = format!("function draw() rect(0, 0, 9, 9, 'lime') if hud.get 'go' then {code} end end");
            // Only a trusted script may open a pipe.
            let mut overlay = desktop.overlay(&script, &["--trust"]);
            desktop.shows(4, 4, GREEN);
            let start = Instant::now();
            overlay.feed("go=1\n");
            time_until_pixel(desktop, start, BLACK)
        };
        let worst = (0..5).map(once).fold(0.0, f64::max);
        row(&[name, &format!("{} ms, the worst of five", short(worst)), ""], &format!("{most} ms"), worst <= most);
    }
}

fn start(desktop: &Desktop) {
    let empty = desktop.scratch.compile("benches/peers/empty.c", "glfw3 gl", "");
    desktop.scratch.write("hud.lua", "rect(0, 0, 9, 9, 'red') text(20, 0, 'frame_ms 16.4')");
    let once = |program: &std::path::Path, argument: &str| {
        desktop.shows(4, 4, BLACK);
        let (start, process) = (Instant::now(), Running::start(desktop.command(program).arg(argument)));
        [time_until_pixel(desktop, start, RED), process.megabytes("VmRSS")]
    };
    let runs: Vec<_> =
        (0..15).map(|_| [once(LUAHUD.as_ref(), "hud.lua"), once(&empty, ""), once(&empty, "draw")]).collect();
    for (index, (name, unit, slack)) in
        [("Start to first frame", "ms", 30.0), ("Memory then", "MB", 20.0)].into_iter().enumerate()
    {
        let [ours, theirs, drawing] = [0, 1, 2].map(|who| median(runs.iter().map(|run| run[who][index])));
        let beside =
            format!("An empty GLFW window {} {unit}; with one rectangle {} {unit}", short(theirs), short(drawing));
        let cells = [name, &format!("{} {unit}", short(ours)), &beside];
        row(&cells, &format!("within {slack} {unit}"), ours <= theirs + slack);
    }
}

fn input(desktop: &Desktop) {
    const LINES: u64 = 2_000_000;
    for (name, start, between, end) in [("logfmt", "", "=", ""), ("JSON", "{\"", "\": ", "}")] {
        let lines: String = (0..LINES).map(|i| format!("{start}key{}{between}{}.5{end}\n", i % 20, i % 1000)).collect();
        let mut overlay = desktop.start(&[]);
        desktop.scratch.let_frames_pass(2);
        let start = Instant::now();
        overlay.feed(&lines);
        until("every line", || desktop.scratch.status()["lines_received"] == LINES);
        let rate = LINES as f64 / start.elapsed().as_secs_f64() / 1e6;
        row(
            &[
                &format!("Values through a pipe to the dashboard, one a line, {name}"),
                &format!("{} million a second, none lost", short(rate)),
                "",
            ],
            "1 million",
            rate >= 1.0,
        );
    }
}

fn memory(desktop: &Desktop) {
    for (scene, what) in [("labels", "glyphs"), ("keys", "keys"), ("graphs", "samples")] {
        let megabytes = |scene: &str, count: &str| {
            let mut command = desktop.command(LUAHUD);
            command.args(["check", "--frames", "100000000", "--size", "1920x1080"]).arg(project("benches/scenes.lua"));
            let process = Running::start(command.env("SCENE", scene).env("COUNT", count).stdin(Stdio::null()));
            sleep(Duration::from_millis(700));
            process.megabytes("VmHWM")
        };
        let (once, tenfold) = (megabytes(scene, "1"), megabytes(scene, "10"));
        row(
            &[
                &format!("Peak memory with ten times the {what}"),
                &format!("{} MB", short(tenfold)),
                &format!("{} MB", short(once)),
            ],
            "within 12x",
            tenfold <= 12.0 * once,
        );
    }
}
