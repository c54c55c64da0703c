//! What a script may not read, change or use up unless it is trusted.

use std::process::Stdio;

use luahud::Options;

use crate::harness::{Live, UNHURRIED, check, passes};
use crate::support::{Desktop, Picture, Running, Scratch, WHITE, run};

#[test]
fn each_closed_door_names_the_flag() {
    for door in [
        "io.open('made', 'w')",
        "io.open('made', 'a')",
        "io.open('hud.lua', 'r+')",
        "io.output('made')",
        "io.tmpfile()",
        "io.popen('touch made')",
        "os.execute('touch made')",
        "os.remove('hud.lua')",
        "os.rename('hud.lua', 'made')",
        "os.tmpname()",
        "os.exit(0)",
        "os.setlocale('C')",
        "package.loadlib('libc.so.6', '*')",
        "require 'module'",
        "debug.sethook()",
        "require('debug').getregistry()",
        "string.dump(print)",
        "assert(load('\\27LuaT', 'b', 'b'))",
        "dofile('code.luac')",
        "hud.command { 'touch', 'made' }",
        "io.read()",
        "io.lines()",
        "io.stdin:read()",
        "io.stdin:lines()",
    ] {
        let scratch = Scratch::with(format!("function draw()\n{door} end"));
        scratch.write("code.luac", "\x1bLuaT");
        scratch.luahud(&["check", "hud.lua"]).failed(1, &["hud.lua:2: ", "--trust"]);
        assert!(scratch.path("hud.lua").exists() && !scratch.path("made").exists(), "{door}");
    }
    check("assert(native == nil and package.loaded.native == nil and not getmetatable(io.stdout))", &[]).succeeded();
}

#[test]
fn trust_opens_them_native_modules_too() {
    let scratch = Scratch::with(
        "io.open('made', 'w'):close() print(require 'module', load(string.dump(function() return 1 end))(), (os.execute 'true'))",
    );
    std::fs::rename(scratch.compile("tests/hosts/module.c", "", "-shared -fPIC"), scratch.path("module.so")).unwrap();
    assert_eq!(scratch.luahud(&["--trust", "check", "hud.lua"]).succeeded().stdout, "42\t1\ttrue\n");
    assert!(scratch.path("made").exists());
}

#[test]
fn a_feeds_text_is_only_ever_text() {
    let desktop = Desktop::bare(320, 200);
    let mut overlay = desktop.overlay("function draw() if hud.get('evil') then error(hud.get('evil')) end end", &[]);
    desktop.scratch.status();
    run(&mut desktop.scratch.shell("luahud send quit && luahud send 'os.exit(3)'")).succeeded();
    overlay.feed("quit\n{\"evil\": \"\\u001b]0;title\\u0007\\u009b2J%s\"}\n");
    overlay.says("title");
    assert!(!overlay.stderr().contains(['\x1b', '\x07', '\u{9b}']));
    assert_eq!(desktop.scratch.status()["lines_received"], 4);
}

#[test]
fn the_sockets_folder_must_be_the_users_own() {
    for spoil in ["mkdir -m 777 luahud", "mkdir -m 700 elsewhere && ln -s elsewhere luahud"] {
        run(&mut Scratch::default().shell(&format!("{spoil} && luahud ctl status")))
            .failed(1, &["folder that you own"]);
    }
}

#[test]
fn messages_name_the_settings_that_the_host_has() {
    let live = Live::new("os.exit()");
    assert!(live.error().unwrap().ends_with("which needs Options::trust"), "{:?}", live.error());
    let live = Live::of(Scratch::with("function draw() while true do end end"), Options::default());
    assert!(live.error().unwrap().ends_with("raise Options::time_limit"), "{:?}", live.error());
    let live = Live::new("local _ = ('x'):rep(1e9)");
    assert!(live.error().unwrap().ends_with("raise Options::memory_limit"), "{:?}", live.error());
}

#[test]
fn the_standard_streams_only_append() {
    let scratch = Scratch::with(
        "for _, stream in ipairs { io.stderr, io.stdout, io.stdin } do assert(not stream:seek('set')) end
        assert(io.stdout:setvbuf('full') and io.stdout:flush() and io.flush() and not io.stderr:close())
        io.stderr:write('second', '\\n') io.output(io.stderr) io.write('third\\n')",
    );
    run(&mut scratch.shell("{ echo first; luahud check hud.lua; } >game.log 2>&1")).succeeded();
    assert_eq!(std::fs::read_to_string(scratch.path("game.log")).unwrap(), "first\nsecond\nthird\n");
}

#[test]
fn no_way_of_reading_takes_typing_input_or_secrets() {
    let scratch = Scratch::default();
    let game = Running::start(scratch.command("cat").stdin(Stdio::piped()));
    let id = game.child.id();
    run(&mut scratch.shell(&format!("mkfifo pipe && ln -s /proc/{id}/environ innocent.txt"))).succeeded();
    let paths = format!(
        "'/dev/tty', '/dev/stdin', '/dev/zero', '/proc/{id}/fd/0', '/proc/self/mem', '/proc/{id}/environ',
         '/proc/{id}/task/{id}/environ', '/proc/{id}/root/dev/tty', 'innocent.txt', 'pipe'"
    );
    let script = format!(
        "local ways = {{
          io.open, io.lines, io.input, dofile, hud.tail,
          function(path) assert(loadfile(path)) end,
          function(path) package.path = path require 'module' end,
          function(path) package.searchpath('module', path) end,
          function(path) image(0, 0, path) end,
          function(path) sheet {{ image = path }} end,
          function(path) style {{ font = path:find('/') and path or './' .. path }} end,
        }}
        function draw()
          for _, path in ipairs {{ {paths} }} do
            for number, read in ipairs(ways) do
              local is_read, message = pcall(read, path)
              assert(not is_read and message:find('needs --trust', 1, true), path .. ' ' .. number .. ' ' .. tostring(message))
            end
            assert(not pcall(io.open, path .. '\\0.txt'), path)
          end
          print 'refused'
        end"
    );
    scratch.write("hud.lua", script);
    let outcome = run(&mut scratch.shell("echo typed | luahud check hud.lua --time-limit 60000")).succeeded();
    assert_eq!(outcome.stdout, "refused\n");
}

#[test]
fn files_and_the_kernels_figures_stay_readable() {
    passes(
        "for _, path in ipairs { 'hud.lua', '/proc/meminfo', '/proc/self/status', '/proc/self/stat', '/proc/self/net/dev',
          '/sys/devices/system/cpu/online' } do
          assert(#assert(io.open(path)):read('a') > 0, path)
        end
        assert(io.open('/dev/null'):read('a') == '' and not io.open('absent'))
        assert(package.searchpath('hud', '?.txt;?.lua'):find('/hud.lua$') and not package.searchpath('a.b', '?.lua'))
        io.input('hud.lua') assert(io.read(3) == 'for' and io.lines()())",
    );
}

#[test]
fn a_hotkey_that_types_needs_a_modifier() {
    let with_key = |key: &str| format!("hud.on_key('{key}', print) function draw() end");
    for key in ["a", "shift+a", "space", "enter", "1"] {
        check(&with_key(key), &[]).failed(1, &["would take what the user types", "ctrl, alt or super"]);
    }
    for key in ["ctrl+a", "alt+space", "super+shift+1", "f9", "shift+f9"] {
        passes(&with_key(key));
    }
    check(&with_key("a"), &["--trust"]).succeeded();
}

#[test]
fn only_colours_reach_the_terminal() {
    let scratch = Scratch::with(
        r"print('\27[31mred\27[0m', '\27]52;c;eA==\7')
        io.write('\27') io.write(']0;', hud.get('evil'), '\n')
        io.stderr:write('\27[', 32, 'mgreen\27[2J\n')",
    );
    scratch.write("input", r#"{"evil": "\u009b6n"}"#);
    let outcome = scratch.luahud(&["check", "hud.lua", "--input", "input"]).succeeded();
    assert_eq!(outcome.stdout, "\x1b[31mred\x1b[0m\t\\u{1b}]52;c;eA==\\u{7}\n\\u{1b}]0;\\u{9b}6n\n");
    assert_eq!(outcome.stderr, "\x1b[32mgreen\\u{1b}[2J\n");
    let trusted = scratch.luahud(&["check", "hud.lua", "--input", "input", "--trust"]).succeeded();
    assert!(trusted.stdout.contains("\x1b]52;c;eA==\x07"));
}

/// A folder with this script, and a `large.png` that takes 4 MB once it is decoded.
fn with_large_image(script: &str) -> Scratch {
    let scratch = Scratch::with(script);
    scratch.write("large.png", Picture::from_fn(1024, 1024, |_, _| WHITE).png());
    scratch
}

#[test]
fn sheets_images_and_fonts_count_towards_a_scripts_memory() {
    for keep in [
        "sheet { image = 'large.png', first = number }",
        "style { font = sheet { image = 'large.png', first = number } }",
        "image(0, -9999, number .. '.png')",
        "style { font = number .. '.ttf' }",
    ] {
        let scratch = with_large_image(&format!("local kept = {{}} for number = 1, 99 do\nkept[number] = {keep} end"));
        std::fs::copy(crate::support::MONO_FONT, scratch.path("font.ttf")).unwrap();
        run(&mut scratch.shell("for n in $(seq 99); do ln large.png $n.png; ln font.ttf $n.ttf; done")).succeeded();
        let arguments = [&["check", "hud.lua", "--memory-limit", "16"], &UNHURRIED[..]].concat();
        scratch.luahud(&arguments).failed(1, &["hud.lua:2: ", "memory limit of 16 MB, of which images"]);
    }
}

#[test]
fn a_sheet_is_freed_once_nothing_refers_to_it() {
    // Sixty of these would be 240 MB.
    let scratch = with_large_image(
        "local look = style { font = sheet { image = 'large.png', columns = 32, rows = 32 } }
        function draw(frame)
          text(0, 0, 'a', nil, { font = sheet { image = 'large.png', first = frame.index } })
          assert(text(0, 0, 'a', nil, look) == 32)
        end",
    );
    let line = "ulimit -d 150000; exec luahud check hud.lua --frames 60 --memory-limit 32 --time-limit 60000";
    run(&mut scratch.shell(line)).succeeded();
}

#[test]
fn the_sheets_of_earlier_saves_are_freed() {
    let desktop = Desktop::bare(320, 200);
    desktop.scratch.write("large.png", Picture::from_fn(1024, 1024, |_, _| WHITE).png());
    let version = |number: u32| {
        format!(
            "local cells = sheet {{ image = 'large.png', first = {number} }}
            function draw() text(0, 0, 'a', nil, {{ font = cells }}) hud.set('version', {number}) end"
        )
    };
    let overlay = desktop.overlay(&version(0), &UNHURRIED);
    let mut megabytes = Vec::new();
    for number in 1..=30 {
        desktop.scratch.write("hud.lua", version(number));
        crate::support::until("the save", || desktop.scratch.get("version") == number.to_string());
        megabytes.push(overlay.megabytes("VmRSS"));
    }
    assert!(megabytes[29] < megabytes[4] + 30.0, "{megabytes:?}");
}
