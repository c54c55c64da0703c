//! Reloads of good and broken scripts under a flood of data. `SOAK_RELOADS` says how many.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::support::{Desktop, MONO_FONT, until};

/// What follows the first line, and part of the error that it gives.
const VERSIONS: [(&str, Option<&str>); 6] = [
    (
        "function draw(f) ui.graph 'a' ui.watch() ui.log() for i = 1, 1000 do measure(f.index .. '\\n' .. i) end end",
        None,
    ),
    ("function draw( end", Some("near 'end'")),
    (
        "hud.tail 'absent' hud.on_line(type) local look = style { font = 'f.ttf' } function draw() text(0, 0, 'é', nil, look) end",
        None,
    ),
    ("function draw() while true do end end", Some("time limit")),
    ("text(0, 0, ('no draw'):rep(9))", None),
    ("function draw() ui.panel(function() clip(0, 0, 9, 9, function() error 'inside' end) end) end", Some("inside")),
];

#[test]
fn memory_threads_and_descriptors_level_off_and_no_line_is_lost() {
    let reloads: usize = std::env::var("SOAK_RELOADS").map_or(120, |count| count.parse().unwrap());
    let desktop = Desktop::bare(640, 400);
    let font = std::fs::read(MONO_FONT).unwrap();
    desktop.scratch.write("f.ttf", &font);
    let mut overlay = desktop.overlay("", &["--time-limit", "200"]);
    let (mut pipe, is_done) = (overlay.child.stdin.take().unwrap(), AtomicBool::new(false));

    let (sent, levels) = std::thread::scope(|scope| {
        let flood = scope.spawn(|| {
            let (burst, mut sent) = ("a=1.5 b=2\na log line\n{\"c\": {\"d\": \"text\"}}\nb=3\n".repeat(250), 0);
            while !is_done.load(Relaxed) {
                sent += pipe.write_all(burst.as_bytes()).map_or(0, |()| 1000);
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            sent
        });
        let reload = |number: usize| {
            let (body, error) = VERSIONS[number % VERSIONS.len()];
            desktop
                .scratch
                .write("hud.lua", format!("hud.set('version', {number}) hud.state[{number} % 9] = 'x'\n{body}"));
            if number.is_multiple_of(12) {
                desktop.scratch.write("f.ttf", &font);
            }
            until(body, || match error {
                Some(part) => {
                    desktop.scratch.status()["scripts"][0]["error"].as_str().is_some_and(|error| error.contains(part))
                }
                None => desktop.scratch.get("version") == number.to_string(),
            });
            [overlay.megabytes("VmRSS"), overlay.entries("task").len() as f64, overlay.entries("fd").len() as f64]
        };
        let levels =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| (0..reloads).map(reload).collect::<Vec<_>>()));
        is_done.store(true, Relaxed);
        (flood.join().unwrap(), levels.unwrap())
    });

    until("every line", || desktop.scratch.status()["lines_received"] == sent);
    assert_eq!(desktop.scratch.status()["lines_dropped"], 0);
    let median =
        |part: &[[f64; 3]], which: usize| luahud::Stats::of(part.iter().map(|level| level[which])).unwrap().p50;
    let [warm, last] = [&levels[reloads / 3..reloads / 2], &levels[reloads * 5 / 6..]]
        .map(|part| [0, 1, 2].map(|which| median(part, which)));
    println!("{reloads} reloads and {sent} lines; MB, threads and descriptors went from {warm:.1?} to {last:.1?}");
    assert!(
        last[0] < warm[0] + 8.0 && last[1] <= warm[1] + 1.0 && last[2] <= warm[2] + 1.0,
        "from {warm:?} to {last:?}"
    );
}
