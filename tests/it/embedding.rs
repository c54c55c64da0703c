//! The examples, and hosts that are less kind.

use std::path::Path;

use crate::harness::render_in;
use crate::support::{
    BLUE, Desktop, LUAHUD, MONO_FONT, Outcome, Picture, RED, Running, Scratch, is_near, library_folder, project, run,
    until, wait_for,
};

const GOLD: [u8; 4] = [255, 215, 0, 255];
const GAME: [u8; 4] = [51, 51, 102, 255];

/// Waits for the bar of examples/hud.lua and for its text, on the window of this title or else on the screen.
fn shows_the_hud(desktop: &Desktop, host: &Running, title: Option<&str>) -> [i16; 2] {
    let find = |title| desktop.shell(&format!("xdotool search --onlyvisible --name '{title}' || true")).parse().ok();
    let [x, y, ..] = title.map_or([0; 4], |title| desktop.place(wait_for("the window", || find(title))));
    desktop.shows_box(GOLD, Some([x + 16, y + 16, x + 176, y + 28]));
    assert!(
        desktop.grab([x + 16, y + 32, 160, 18]).count(|pixel| pixel[0] > 200 && pixel[2] > 200) > 30,
        "{}",
        host.stderr()
    );
    if title.is_some() {
        desktop.shows(x + 100, y + 200, GAME);
    }
    [x, y]
}

fn rust_example(desktop: &Desktop, name: &str) -> Running {
    Running::start(&mut desktop.command(Path::new(LUAHUD).with_file_name("examples").join(name)))
}

#[test]
fn rust_with_an_overlay() {
    let desktop = Desktop::new(800, 500);
    shows_the_hud(&desktop, &rust_example(&desktop, "overlay"), None);
}

#[test]
fn rust_in_frame_keeps_its_context_and_events_as_overlays_come_and_go() {
    let desktop = Desktop::new(800, 500);
    let mut host = rust_example(&desktop, "in_frame");
    let [x, y] = shows_the_hud(&desktop, &host, Some("game"));
    for color in [crate::support::GREEN, GAME, crate::support::GREEN, GAME] {
        desktop.shows(x + 20, y + 304, color);
        let graph = || desktop.grab([x + 340, y, 300, 140]);
        let before = graph();
        until("the host to go on drawing", || graph() != before);
        desktop.shell("xdotool key space");
    }
    desktop.shell("wmctrl -c game");
    assert!(host.wait().success());
}

#[test]
fn c_with_glfw_and_cpp_with_sdl() {
    for (source, packages) in [("examples/glfw.c", "glfw3 gl"), ("examples/sdl.cpp", "sdl2 gl")] {
        let desktop = Desktop::new(800, 500);
        let mut host = Running::start(
            desktop.command(desktop.scratch.compile(source, packages, "")).arg(project("examples/hud.lua")),
        );
        shows_the_hud(&desktop, &host, Some("game"));
        desktop.shell("wmctrl -c game");
        assert!(host.wait().success(), "{source}");
    }
}

#[test]
fn python_with_ctypes() {
    let desktop = Desktop::new(800, 500);
    let mut python = desktop.command("python3");
    python.args(["examples/with_ctypes.py", "examples/hud.lua"].map(project)).env("LD_LIBRARY_PATH", library_folder());
    shows_the_hud(&desktop, &Running::start(&mut python), None);
}

#[test]
fn a_hostile_host_gets_our_pixels_and_keeps_its_state() {
    let desktop = Desktop::bare(320, 200);
    let host = desktop.scratch.compile("tests/hosts/hostile.c", "egl gl lua5.3", "-pthread");
    for profile in ["core", "compatibility"] {
        for target in ["plain", "srgb", "multisampled"] {
            run(desktop.command(&host).args([profile, target])).succeeded();
        }
    }
}

#[test]
fn c_draws_what_lua_does() {
    let scratch = Scratch::with(
        "hud.set('ms', 10) hud.set('p.ok', true) hud.set('p.state', 'idle') hud.log 'a line'
        local cells = sheet { image = 'sheet.png', columns = 32, rows = 3, first = 32, kerning = 'zones' }
        text(10, 10, 'To AV', 0xFFCC00FF, { font = cells, outline = false })
        text(200, 10, 'wrapped and centred', nil,
          { font = 'sans', size = 20, wrap = 90, background = 0x004000FF, weight = 700, align = 'center', italic = true })
        text(10, 50, '7 2.50') rect(10, 70, 40, 20, 'red', { radius = 5 }) line(60, 70, 120, 90, 'lime', 2)
        polyline({ 10, 100, 60, 140, 110, 100 }, 'cyan', 3) image(10, 160, 'sheet.png', { width = 200, color = 0xFF80FFFF })
        clip(10, 200, 30, 30, function() circle(40, 230, 25, 'blue', { stroke = 6 }) end) circle(90, 230, 9, 'blue')
        ui.panel({ anchor = 'top-right', title = 'game' }, function()
          ui.label 'label' ui.value('speed', 4.5) ui.watch 'p.*' ui.graph('ms', { budget = 16.7 }) ui.histogram 'ms'
          ui.bar('hp', 30, 80) ui.separator() ui.log(2)
        end)
        local wide_t = sheet { image = 'sheet.png', columns = 32, rows = 3, first = 32, kerning = { T = { 0, 0, 0, 40, 40, 40 } } }
        text(10, 250, 'To', 0xFFCC00FF, { font = wide_t, outline = false })
        local spaced = style { font = 'font.ttf', outline = 'red', spacing = 3, line_height = 2 }
        local width, height = measure('two\\nlines', spaced)
        rect(140, 250, width, height, nil, { radius = 4, stroke = 1 }) text(140, 250, 'two\\nlines', nil, spaced)
        image(110, 200, 'made.png', { width = 40 })
        ui.panel({ x = 0, y = 330, width = 300, background = 'white' }, function()
          ui.graph('ms', { min = 0, max = 40, floor = 12, height = 30, seconds = 5 })
          ui.graph({ 1, 3, 2 }, { budget = 2.5, height = 30 }) ui.histogram('ms', { min = 5, max = 20, height = 20 })
        end)
        ui.panel({ anchor = 'bottom-right', title = 'more' }, function()
          ui.value('state', 'idle') ui.value('later', nil) ui.watch { 'ms', 'p.ok' }
          ui.table({ { 'orc', 3 }, { 'elf', 12 } }, { 'name', 'hp' }) ui.inspect { name = { hp = 3 } }
        end)
        ui.toast('key', 'saved')",
    );
    std::fs::copy(MONO_FONT, scratch.path("font.ttf")).unwrap();
    scratch.write("made.png", Picture::from_fn(2, 1, |x, _| [RED, BLUE][x]).png());
    std::fs::copy(project("scripts/sheet.png"), scratch.path("sheet.png")).unwrap();
    let from_lua = render_in(&scratch, &["--size", "640x640", "--background", "black"]).0;
    let from_c = scratch.command(scratch.compile("tests/hosts/drawing.c", "egl gl", "")).output().unwrap();
    assert_eq!(from_c.stdout.len(), 4 * from_lua.pixels.len(), "{}", String::from_utf8_lossy(&from_c.stderr));
    let from_c = from_c.stdout.as_chunks().0.chunks(640).rev().flatten();
    assert_eq!(from_c.zip(&from_lua.pixels).position(|(&a, &b)| !is_near(a, b)), None);
}

#[track_caller]
fn careful_host(check: &str) -> Outcome {
    let scratch = Scratch::with("hud.tail('log') function draw() hud.get('sys.cpu') end");
    run(scratch.command(scratch.compile("tests/hosts/careful.c", "egl gl", "-pthread")).arg(check)).succeeded()
}

#[test]
fn c_reads_what_scripts_set() {
    careful_host("reading");
}

#[test]
fn an_option_that_would_have_no_effect_is_an_error() {
    careful_host("options");
}

#[test]
fn a_host_that_was_compiled_with_smaller_structs_keeps_working() {
    assert_eq!(careful_host("versions").stdout.trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_hosts_signals_are_left_alone_and_a_closed_output_does_not_kill_it() {
    careful_host("signals");
}

#[test]
fn no_thread_of_the_library_takes_the_hosts_signals() {
    careful_host("threads");
}

#[test]
fn a_forked_child_gets_an_error_and_leaves_its_parents_hud_alone() {
    careful_host("forking");
}

#[test]
fn a_host_asks_for_the_library_by_a_name_with_a_version() {
    let scratch = Scratch::default();
    let host = scratch.compile("tests/hosts/drawing.c", "egl gl", "");
    assert!(run(scratch.command("readelf").arg("-d").arg(host)).succeeded().stdout.contains("[libluahud.so.0]"));
}

#[test]
fn the_library_exports_what_the_header_declares_and_nothing_else() {
    let symbols = run(Scratch::default()
        .command("nm")
        .args(["-D", "--defined-only", "-j"])
        .arg(library_folder().join("libluahud.so")))
    .succeeded()
    .stdout;
    let header = std::fs::read_to_string(project("include/luahud.h")).unwrap();
    assert!(symbols.lines().count() > 20);
    symbols.lines().for_each(|symbol| {
        assert!(symbol.starts_with("luahud_") && header.contains(&format!("{symbol}(")), "{symbol}")
    });
}

#[test]
fn a_client_does_nothing_until_an_overlay_runs_and_never_waits_for_it() {
    let desktop = Desktop::bare(320, 200);
    let client = "import ctypes, sys, time
lib = ctypes.CDLL('libluahud.so')
lib.luahud_open.restype = ctypes.c_void_p
options = (ctypes.c_char_p * 32)(None, b'default')
hud = ctypes.c_void_p(lib.luahud_open(options))
for round in range(10**9):
    for _ in range(50): assert lib.luahud_set_text(hud, b'a \"key\"', b'two\\nlines' + b' ' * 20000) == 0
    print(round, flush=True)
    time.sleep(0.01)";
    let sender =
        Running::start(desktop.command("python3").args(["-c", client]).env("LD_LIBRARY_PATH", library_folder()));
    let let_rounds_pass = |count: usize| {
        let goal = sender.stdout().lines().count() + count;
        until("the sender to go on", || sender.stdout().lines().count() > goal);
    };
    let_rounds_pass(2);
    let overlay = desktop.overlay("", &[]);
    until("the value", || desktop.scratch.get("a \"key\"") == "two\nlines");
    overlay.signal(rustix::process::Signal::STOP);
    let_rounds_pass(40);
    overlay.signal(rustix::process::Signal::CONT);
    overlay.says("lines dropped because the overlay was over 16 MiB behind");
}
