//! What one frame costs.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Desktop, LUAHUD, project, run};
use crate::{header, row, short};

const SCENES: [&str; 4] = ["hud", "wall-static", "wall-dynamic", "labels"];
/// Each figure is the best of this many runs, which take turns with the peer's. Other work only ever adds time.
const ROUNDS: usize = 7;

/// Without these, page faults slow the peers unfairly.
pub const MALLOC: [(&str, &str); 2] =
    [("MALLOC_TRIM_THRESHOLD_", "1073741824"), ("MALLOC_MMAP_THRESHOLD_", "33554432")];

#[derive(Clone, Copy)]
pub enum Who<'a> {
    /// With variables for benches/scenes.lua.
    Lua(&'a [(&'a str, &'a str)]),
    Rust,
    Native(&'a str),
    Love,
}

const LUA: Who = Who::Lua(&[]);
const C: Who = Who::Native("luahud");
const IMGUI: Who = Who::Native("imgui");

pub struct Bench {
    desktop: Desktop,
    native: PathBuf,
}

impl Bench {
    pub fn new() -> Self {
        let desktop = Desktop::bare(800, 600);
        let backend = "/usr/share/doc/libimgui-dev/examples/backends/imgui_impl_opengl3.cpp -isystem /usr/include/imgui/backends -w";
        Self { native: desktop.scratch.compile("benches/peers/native.cpp", "imgui egl gl stb", backend), desktop }
    }

    /// With `is_cpu`, the driver draws nothing, which leaves the work that a program with a GPU would do.
    ///
    /// A scene may have a scale, as in `hud at 2`.
    fn once(&self, who: Who<'_>, scene: &str, is_cpu: bool) -> serde_json::Value {
        let (scene, scale) = scene.split_once(" at ").unwrap_or((scene, "1"));
        let frames = if is_cpu { "400" } else { "60" };
        let command = |program: PathBuf, arguments: &[&str]| -> Command {
            let mut command = self.desktop.command(program);
            command
                .args(arguments)
                .envs(MALLOC)
                .envs([("SCENE", scene), ("SCALE", scale)])
                .env("SHEET", project("scripts/sheet.png"))
                .env("FRAMES", frames)
                .envs(is_cpu.then_some(("GALLIUM_NOOP", "1")));
            command
        };
        let outcome = match who {
            Who::Lua(variables) => {
                let options = ["bench", "--json", "--frames", frames, "--size", "1920x1080", "--scale", scale];
                run(command(LUAHUD.into(), &options).arg(project("benches/scenes.lua")).envs(variables.iter().copied()))
            }
            Who::Rust => run(&mut command(std::env::current_exe().unwrap(), &["host", scene, frames])),
            // With no drawing, Mesa 22.3 now and then crashes on the way that ImGui fills its buffers.
            Who::Native(painter) => (0..5)
                .map(|_| run(&mut command(self.native.clone(), &[painter, scene, frames])))
                .find(|outcome| outcome.code.is_some() || painter != "imgui")
                .expect("ImGui crashes in every run"),
            Who::Love => run(command("love".into(), &[]).arg(project("benches/peers/love"))),
        };
        outcome.succeeded().json()
    }

    /// The milliseconds of each contender.
    pub fn race<const N: usize>(&self, is_cpu: bool, contenders: [(Who<'_>, &str); N]) -> [f64; N] {
        self.race_all(is_cpu, &contenders).try_into().unwrap()
    }

    fn race_all(&self, is_cpu: bool, contenders: &[(Who<'_>, &str)]) -> Vec<f64> {
        let mut best = vec![f64::MAX; contenders.len()];
        for _ in 0..ROUNDS {
            for (best, &(who, scene)) in best.iter_mut().zip(contenders) {
                *best = best.min(self.once(who, scene, is_cpu)["frame_ms"].as_f64().unwrap());
            }
        }
        best
    }
}

fn faster(measure: &str, scene: &str, ours: f64, peer: (&str, f64), target: f64) {
    let (ratio, peer) = (peer.1 / ours, format!("{} {}", peer.0, short(peer.1)));
    row(&[measure, scene, &short(ours), &peer, &format!("{ratio:.1}x")], &format!("{target}x"), ratio >= target);
}

fn within(measure: &str, ours: f64, base: f64, target: f64) {
    row(
        &[measure, &short(ours), &short(base), &format!("{:.2}x", ours / base)],
        &format!("within {target}x"),
        ours / base <= target,
    );
}

pub fn text(bench: &Bench) {
    header(&["Measure", "Scene", "luahud, ms", "Peer, ms", "Faster by", "Target"]);
    for scene in SCENES {
        let [lua, love] = bench.race(true, [(LUA, scene), (Who::Love, scene)]);
        faster("CPU from Lua", scene, lua, ("LÖVE", love), 4.0);
    }
    for scene in ["hud", "wall-dynamic"] {
        let [lua, love] = bench.race(true, [(LUA, &format!("{scene}-format")), (Who::Love, scene)]);
        faster("CPU from Lua, `string.format`", scene, lua, ("LÖVE", love), 2.5);
    }
    for scene in ["rectangles", "graphs", "polylines"] {
        let [lua, love] = bench.race(true, [(LUA, scene), (Who::Love, scene)]);
        faster("CPU from Lua", scene, lua, ("LÖVE", love), 2.0);
    }
    for (scene, target) in SCENES.into_iter().zip([2.0, 3.0, 2.0, 3.0]) {
        let [rust, c, imgui] = bench.race(true, [(Who::Rust, scene), (C, scene), (IMGUI, scene)]);
        faster("CPU from Rust", scene, rust, ("ImGui", imgui), target);
        faster("CPU from C", scene, c, ("ImGui", imgui), target);
    }
    for (scene, target) in SCENES.into_iter().zip([1.6, 2.0, 2.0, 2.0]) {
        let [lua, imgui] = bench.race(false, [(LUA, scene), (IMGUI, scene)]);
        faster("Whole frame from Lua", scene, lua, ("ImGui", imgui), target);
    }
    header(&["Scene", "Glyphs", "Draw calls", "Bytes a record, with the palette", "Target"]);
    for scene in SCENES {
        let frame = bench.once(LUA, scene, true);
        let bytes = frame["upload_bytes"].as_f64().unwrap() / frame["records"].as_f64().unwrap();
        let cells = [scene, &frame["glyphs"].to_string(), &frame["draw_calls"].to_string(), &short(bytes)];
        row(&cells, "16 bytes, one call", bytes <= 16.0 && frame["draw_calls"] == 1);
    }
}

pub fn more(bench: &Bench) {
    header(&["CPU from Lua", "ms", "Plain, ms", "Ratio", "Target"]);
    for scene in ["wall-static", "wall-dynamic", "labels"] {
        let [outlined, sans] = [Who::Lua(&[("STYLE", "default")]), Who::Lua(&[("STYLE", "sans")])];
        let [plain, others @ ..] =
            bench.race(true, [(LUA, scene), (outlined, scene), (sans, scene), (LUA, &format!("{scene} at 1.5"))]);
        for (name, time) in ["outlined", "proportional", "at scale 1.5"].into_iter().zip(others) {
            within(&format!("{scene}, {name}"), time, plain, 2.0);
        }
    }
    let scenes = ["wall-dynamic", "wall-signs", "wall-static", "wall-shaped"];
    let [dynamic, signs, still, shaped] = bench.race(true, scenes.map(|scene| (LUA, scene)));
    let glyphs = |scene| bench.once(LUA, scene, true)["glyphs"].as_f64().unwrap();
    within("wall-dynamic with µ, ° and é", signs, dynamic, 1.1);
    within(
        "wall-static in Arabic, Hebrew and Devanagari, for as many glyphs",
        shaped * glyphs("wall-static") / glyphs("wall-shaped"),
        still,
        3.0,
    );
    for (scene, what) in [("labels", "glyphs"), ("keys", "keys"), ("graphs", "samples")] {
        let [once, tenfold] = bench.race(true, [(LUA, scene), (Who::Lua(&[("COUNT", "10")]), scene)]);
        within(&format!("{scene}, ten times the {what}"), tenfold, once, 12.0);
    }
}

/// Each scene is for the first so many of Lua, Rust, C and ImGui.
const WIDE: [(&str, usize, &str); 18] = [
    ("made-style", 4, "1,000 labels, with a style made once"),
    ("two-styles", 1, "The same, with two styles in turn"),
    ("table-style", 1, "The same, with a plain table as the style"),
    ("string-colors", 1, "The same, with colours as strings"),
    ("numbers", 4, "The same, with numbers as values"),
    ("centered", 3, "The same, centred, outlined and with a background"),
    ("clips", 4, "The same, each cut by a clip"),
    ("sheets", 3, "1,000 changing labels in a kerned sheet"),
    ("wrapped", 4, "100 changing paragraphs, wrapped"),
    ("wall-lines", 4, "wall-dynamic with line breaks"),
    ("wall-ansi", 3, "wall-dynamic with ANSI colours"),
    ("wall-japanese", 3, "wall-dynamic in Japanese"),
    ("wall-dynamic at 2", 4, "wall-dynamic on a 4K screen"),
    ("rectangles", 4, "rectangles"),
    ("images", 4, "1,000 scaled images"),
    ("circles", 4, "1,000 circles"),
    ("widgets", 3, "One of each widget"),
    ("keys", 3, "A watch over 10,000 keys"),
];

pub fn wide(bench: &Bench) {
    header(&["A frame of, in ms", "CPU from Lua", "From Rust", "From C", "ImGui", "Whole frame from Lua", "ImGui"]);
    for (scene, count, description) in WIDE {
        let cells = |is_cpu: bool, all: &[Who<'_>], count: usize| {
            let times = bench.race_all(is_cpu, &all[..count].iter().map(|&who| (who, scene)).collect::<Vec<_>>());
            (0..all.len())
                .map(|index| times.get(index).copied().map(short).unwrap_or_default())
                .collect::<Vec<_>>()
                .join(" | ")
        };
        let (cpu, whole) =
            (cells(true, &[LUA, Who::Rust, C, IMGUI], count), cells(false, &[LUA, IMGUI], 1 + count / 4));
        println!("| {description} | {cpu} | {whole} |");
    }
}
