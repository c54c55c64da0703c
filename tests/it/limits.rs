//! Each limit refuses clearly, within a cap on memory and on processor time.

use luahud::feed::Feed;
use luahud::{Store, limits};

use crate::support::{Outcome, Picture, RED, Scratch, run};

fn capped(scratch: &Scratch, options: &str) -> Outcome {
    run(&mut scratch
        .shell(&format!("ulimit -d 900000; ulimit -t 60; exec luahud check hud.lua --time-limit 50000 {options}")))
}

#[test]
fn a_script_is_refused_at_each_limit() {
    for (body, message) in [
        ("local t = {} while true do t[#t + 1] = ('x'):rep(4000) end", "memory limit of 256 MB"),
        ("local s = 'x' while true do s = s .. s end", "memory limit of 256 MB"),
        ("local _ = ('x'):rep(1e9)", "memory limit of 256 MB"),
        ("local function deeper() return 1 + deeper() end deeper()", "stack overflow"),
        ("while true do text(0, 0, 'for ever and ever') end", "limit of 1048576 records"),
        ("while true do pcall(text, 0, 0, 'for ever and ever') end", "limit of 1048576 records"),
        ("while true do ui.separator() end", "limit of 100000 widgets"),
        ("while true do hud.every(1, print) end", "limit of 256 handlers"),
        ("local t = {} while true do t[#t + 1] = io.open('hud.lua') end", "limit of 128 open files"),
        ("text(0, 0, 'a', nil, { size = 1025 })", "limit of 1024 px"),
        ("image(0, 0, 'wide.png')", "limit is 4096 px"),
        ("text(0, 0, ('x'):rep(5e6))", "the limit is 4194304"),
        ("for size = 1, 40 do image(0, 0, size .. '.png') end", "atlas limit of 8192 px"),
    ] {
        let scratch = Scratch::with(format!("function draw()\n{body} end"));
        scratch.write("wide.png", Picture::from_fn(4097, 1, |_, _| RED).png());
        if message.contains("atlas") {
            let large = scratch.write("large.png", Picture::from_fn(2100, 2100, |_, _| RED).png());
            (1..=40).for_each(|name| std::fs::hard_link(&large, scratch.path(&format!("{name}.png"))).unwrap());
        }
        capped(&scratch, "").failed(1, &["hud.lua:2: ", message]);
    }
    capped(&Scratch::with(""), "--size 9000x9 --scale 2").failed(1, &["limit is 16384 px"]);
    capped(&Scratch::with("local _ = ('x'):rep(9e6)"), "--memory-limit 8").failed(1, &["memory limit of 8 MB"]);
}

#[test]
fn work_outside_lua_is_bounded_too() {
    for script in [
        "for i = 1, 400000 do hud.state[i] = { x = i } end",
        "local huge = {} for i = 1, 600000 do huge[i] = i end for i = 1, 5000 do hud.state[i] = huge end",
        "local row, rows, big = {}, {}, ('x'):rep(1 << 20) for i = 1, 64 do row[i], rows[i] = big, row end ui.table(rows) ui.inspect(rows)",
        "local keys, key = {}, ('k'):rep(4000) for i = 1, 1000000 do keys[i] = key end ui.watch(keys) ui.graph(keys) ui.table({}, keys)",
        "local mixed = { [true] = 1, [false] = 1, [math.huge] = 1 } for i = 1, 99 do mixed['k' .. i] = i end ui.inspect(mixed)",
        "for _ = 1, 3000 do assert(io.open('hud.lua')) io.lines('hud.lua')() end",
    ] {
        capped(&Scratch::with(script), "").succeeded();
    }
}

#[test]
fn what_is_off_screen_does_not_count() {
    assert_eq!(
        capped(&Scratch::with("for i = 1, 70000 do text(0, -99, 'for ever and ever') end"), "--json")
            .succeeded()
            .json()["records"],
        0
    );
}

#[test]
fn input_past_a_limit_is_dropped_counted_and_said_once() {
    let scratch = Scratch::with("print(hud.get('after'), #hud.keys('k*'))");
    let (long, deep) =
        ("x".repeat(30 * limits::LINE_BYTES), format!("{{\"a\":{}1{}}}", "[".repeat(64), "]".repeat(64)));
    let keys: String = (0..limits::KEYS + 4).map(|key| format!("k{key}=1\n")).collect();
    scratch.write("input", format!("{long}\n{long}\n{deep}\nafter=1\n{keys}"));
    let outcome = capped(&scratch, "--input input --json")
        .failed(0, &["over the limit of 1 MiB: 2\n", "limit of 64: 1\n", "limit of 100000: 5\n"]);
    assert!(outcome.stdout.starts_with("1\t99999\n") && outcome.stderr.lines().count() == 3);
    assert!(outcome.json()["glyphs"].as_u64().unwrap() > 100, "nothing is said on screen");
}

#[test]
fn the_oldest_samples_and_lines_go_first() {
    let store = Store::simulated();
    let mut feed = Feed::new(store.clone());
    (0..70_000).for_each(|index| feed.push(format!("line {index} n={index}\n").as_bytes()));
    let (history, lines) = (store.history("n", 0.0, 0), store.lines(usize::MAX));
    assert_eq!((history.len(), history[0].value), (limits::KEY_SAMPLES, 4464.0));
    assert_eq!((lines.len(), &*lines[0]), (limits::LOG_LINES, "line 60000 n=60000"));

    (0..20).for_each(|_| store.log(&"x".repeat(limits::LINE_BYTES)));
    assert_eq!(store.lines(usize::MAX).len(), 16);

    let keys: Vec<String> = (0..160).map(|key| key.to_string()).collect();
    for step in 1..=60_000 {
        store.set_time(step.into());
        keys.iter().for_each(|key| store.set(key, step));
    }
    let kept = store.history("7", 0.0, 0);
    assert!((limits::HISTORY_BYTES / 2..=limits::HISTORY_BYTES).contains(&(kept.len() * keys.len() * 16)));
    assert_eq!((kept[kept.len() - 1].value, store.history("n", 0.0, 0).len()), (60_000.0, 0));
}
