//! How scripts run, and what they are told when they are wrong.

use crate::harness::{Live, check, passes, render, render_in, try_render};
use crate::support::{BLUE, CLEAR, Picture, RED, Scratch, WHITE};

#[test]
fn draw_gets_the_frame() {
    let script = "function draw(f) print(f.width, f.height, f.index, f.scale, ('%.4f %.4f'):format(f.time, f.dt)) end";
    let outcome = check(script, &["--frames", "2", "--size", "100x50", "--scale", "2"]).succeeded();
    assert_eq!(outcome.stdout, "100\t50\t0\t2\t0.0000 0.0167\n100\t50\t1\t2\t0.0167 0.0167\n");
}

#[test]
fn a_script_with_no_draw_runs_once_a_frame() {
    let outcome =
        check("n = (n or 0) + 1 io.write(n) io.stdout:write(' ') text(1, 1, 'hi')", &["--frames", "3", "--json"])
            .succeeded();
    assert!(outcome.stdout.starts_with("1 2 3 \n"));
    assert_eq!(outcome.json()["glyphs"], 2);
}

#[test]
fn two_scripts_are_in_every_frame_in_order_and_apart() {
    let mut live = Live::new("shared = 1 function draw() text(0, 0, 'ab') end");
    live.hud.add_source("second.lua", "assert(shared == nil) text(0, 20, 'cde')");
    assert!((0..300).all(|_| live.frame().glyphs() == 5));

    let scratch = Scratch::with("rect(0, 0, 9, 9, 'red')");
    scratch.write("over.lua", "rect(5, 0, 9, 9, 'blue')");
    let picture = render_in(&scratch, &["over.lua"]).0;
    assert_eq!([picture.at(4, 4), picture.at(5, 4)], [RED, BLUE]);
}

#[test]
fn modules_and_paths_start_at_the_scripts_folder() {
    let scratch = Scratch::default();
    scratch.write("deep/a.lua", "print(require 'lib.one', (require 'two'), dofile 'two/init.lua', io.open('note'):read 'a', io.lines('note')())");
    for (name, text) in [("deep/lib/one.lua", "return 1"), ("deep/two/init.lua", "return 2"), ("deep/note", "3")] {
        scratch.write(name, text);
    }
    std::os::unix::fs::symlink("deep/a.lua", scratch.path("link.lua")).unwrap();
    assert_eq!(scratch.luahud(&["check", "deep/a.lua", "link.lua"]).succeeded().stdout, "1\t2\t2\t3\t3\n".repeat(2));
}

#[test]
fn a_file_works_however_it_was_saved() {
    let script = "#!/usr/bin/env luahud\r\nprint('é')\r\nerror('here')\r\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{script}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [script.into(), format!("\u{FEFF}{script}").into_bytes(), utf16] {
        assert_eq!(Scratch::with(bytes).luahud(&["check", "hud.lua"]).failed(1, &["hud.lua:3: here\n"]).stdout, "é\n");
    }
}

#[test]
fn a_mistake_names_the_call_the_argument_and_the_line() {
    for (call, message) in [
        ("text(1, nil, 'a')", "bad argument #2 to 'text' (y: number expected, got nil)"),
        ("text(1, 1, 'a', 'blurple')", "'blurple' is not a colour"),
        ("text(1, 1, 'a', { 255, 0, 0 })", "from 0 to 1"),
        ("text(1, 1, 'a', -1)", "0xRRGGBBAA"),
        ("text(1, 1, 'a', { size = 20 })", "a style comes after the colour"),
        ("style { szie = 3 }", "did you mean 'size'?"),
        ("style { align = 'centre' }", "did you mean 'center'?"),
        ("textf(1, 1, nil, '%d', {})", "bad argument #5 to 'textf' (for '%d': number expected, got table)"),
        ("textf(1, 1, nil, '%d %d', 1)", "no value"),
        ("textf(1, 1, nil, '100%')", "write %%"),
        ("polyline({ 1, 2, 'x', 4 }, 'red')", "item 3: number expected"),
        ("clip(1, 2, 3, 4)", "bad argument #5 to 'clip' (fn: function expected, got nil)"),
        ("ui.panel({ anchor = 'top right' }, print)", "did you mean 'top-right'?"),
        ("hud.on_key('ctrl+f99', print)", "unknown key 'f99'"),
        ("ui:watch('a')", "call 'ui.watch' with a dot, not a colon"),
        ("textf(1, 1, 'hp %d', 5)", "a colour before its format"),
        ("ui.graph(16.4)", "a key's name"),
        ("ui.watch('a', 'b')", "as one list"),
        ("local hp = hud.get 'player.hp' ui.label('hp ' .. hp)", "give it a default: hud.get(\"player.hp\", 0)"),
        ("txet(1, 1)", "did you mean 'text'?"),
        ("ui.grahp()", "did you mean 'graph'?"),
        ("require 'absent'", "module 'absent' not found"),
        ("setmetatable(1, {})", "bad argument #1 to 'setmetatable'"),
        (
            "text(1, 1, setmetatable({}, { __tostring = function() error('no', 0) end }))",
            "bad argument #3 to 'text' (value: its __tostring failed: no)",
        ),
        ("ui.bar('hp', 1, 9, 'red')", "'ui.bar' has no argument #4, and takes (name, value, max)"),
        ("ui.value('state', 'idle', 0xFF0000FF)", "'ui.value' has no argument #3"),
        ("rect(0, 0, 9, 9, 'red', nil, 2)", "'rect' has no argument #7"),
        ("clip(0, 0, 9, 9, print, 1)", "'clip' has no argument #6"),
        ("hud.log('hp', 80.5)", "'hud.log' has no argument #2"),
        ("ui.panel(print, { title = 'game' })", "its options first"),
        ("style { weight = 5000 }", "from 1 to 1000"),
        ("hud.stats('a', -1)", "seconds from 0 up"),
        ("error({})", "table: 0x"),
        ("coroutine.yield()", "yield"),
    ] {
        check(&format!("function draw()\n  {call}\nend"), &[]).failed(1, &["hud.lua:2: ", message]);
    }
}

#[test]
fn a_mistyped_key_gets_the_name_of_the_real_one() {
    let scratch = Scratch::with("ui.label('hp ' .. hud.get('player.hpp'))");
    scratch.write("input", "player.hp=80");
    scratch.luahud(&["check", "hud.lua", "--input", "input"]).failed(1, &["did you mean 'player.hp'?"]);
}

#[test]
fn an_error_in_a_module_or_behind_a_long_path_keeps_its_place() {
    let (scratch, folder) = (Scratch::default(), "a folder with a long name/".repeat(4));
    scratch.write(&format!("{folder}hud.lua"), "require 'part'");
    for part in ["\nlocal x = = 1", "\nlocal x = {} + 1"] {
        scratch.write(&format!("{folder}part.lua"), part);
        let outcome = scratch.luahud(&["check", &format!("{folder}hud.lua")]).failed(1, &[]);
        assert!(
            outcome.stderr.starts_with(&format!("{folder}part.lua:2: ")) && !outcome.stderr.contains("..."),
            "{outcome:?}"
        );
    }
}

#[test]
fn the_two_kinds_of_script_do_not_mix() {
    check("\nlocal function draw() end", &[]).failed(1, &["hud.lua:2: ", "only a global one"]);
    passes("local function draw() end draw()");
    check("\ntext(1, 1, 'a') function draw() end", &[]).failed(1, &["hud.lua:2: 'text' draws at the top level"]);
    check("\nhud.every(1, print)", &[]).failed(1, &["hud.lua:2: 'hud.every' needs a script that defines draw"]);
    check("hud.every(0.01, function() text(1, 1, 'a') end) function draw() end", &["--frames", "3"])
        .failed(1, &["a handler may not"]);
}

#[test]
fn every_form_of_a_colour_gives_the_same_pixel() {
    let picture = render("for x, red in ipairs { 0xFF0000FF, '#f00', '#ff0000', '#ff0000ff', 'red', 'rgb(255 0 0)', { 1, 0, 0 }, { 1.2, -0.1, 0, 1 }, rgba(1, 0, 0) } do
          rect(x, 0, 1, 1, red)
        end
        rect(0, 0, 1, 1, 0xFFFFFFFF) rect(0, 1, 1, 1)");
    assert_eq!(picture.part(1, 0, 9, 1).pixels, [RED; 9]);
    assert_eq!([picture.at(0, 0), picture.at(0, 1), picture.at(10, 0)], [WHITE, WHITE, CLEAR]);
}

#[test]
fn what_lua_returns_beside_a_value_is_no_mistake() {
    passes(
        "hud.log(('a b'):gsub(' ', '_')) ui.value('name', ('a b'):gsub(' ', '_')) ui.bar('hp', 1, 9, nil) ui.inspect(ui)",
    );
}

#[test]
fn a_colour_with_six_digits_is_an_error_that_gives_the_eight() {
    for (script, cure) in [
        ("\ntext(8, 8, 'hi', 0xFFFFFF)", "write 0xFFFFFFFF"),
        ("local RED = 0xff0000\nrect(0, 0, 9, 9, RED)", "write 0xFF0000FF"),
        ("\nui.panel({ background = 0x000000 }, print)", "write 0x000000FF"),
        ("\nstyle { outline = require('theme').edge }", "write 0x336699FF"),
    ] {
        let scratch = Scratch::with(script);
        scratch.write("theme.lua", "return { edge = 0x336699 }");
        scratch.luahud(&["check", "hud.lua"]).failed(1, &["hud.lua:2: ", "six digits", cure]);
    }
}

#[test]
fn cyan_stays_cyan() {
    for script in [
        "rect(0, 0, 1, 1, 0x00FFFFFF)",
        "rect(0, 0, 1, 1, 0x7700FFFFFF & 0xFFFFFF) -- not 0xFFFFFF",
        "rect(0, 0, 1, 1, 0x00FFFF << 8 | 0xFF)",
        "local function rgb(hex) return hex << 8 | 255 end local white = rgb(0xFFFFFF) rect(0, 0, 1, 1, rgb(0x00FFFF))",
        "local function rgb(hex) return hex * 256 + 255 end local white = rgb(0xFFFFFF) rect(0, 0, 1, 1, rgb(0x00FFFF))",
        "local mask = 0xFFFFFF rect(0, 0, 1, 1, rgba(0, 1, 1))",
        "local mask = 0xFFFFFF rect(0, 0, 1, 1, 0x00FFFFFF)",
    ] {
        assert_eq!(render(script).at(0, 0), [0, 255, 255, 255], "{script}");
    }
}

#[test]
fn cyan_stays_cyan_when_a_later_module_has_its_number() {
    let scratch = Scratch::with("local cyan = rgba(0, 1, 1) require 'masks' rect(0, 0, 1, 1, cyan)");
    scratch.write("masks.lua", "return { rgb = 0xFFFFFF }");
    scratch.luahud(&["check", "hud.lua"]).succeeded();
}

#[test]
fn a_large_count_from_gsub_is_no_surplus_argument() {
    Scratch::with("hud.log((' '):rep(300):gsub(' ', '_'))").luahud(&["check", "hud.lua"]).succeeded();
}

#[test]
fn a_table_that_changes_while_it_is_read_is_at_worst_an_error() {
    passes(
        "local options = { x = 1, y = 1, width = 90, anchor = 'top' }
        options.title = setmetatable({}, { __tostring = function()
          for key in pairs(options) do options[key] = nil end
          for key = 1, 99 do options[-key] = key end
          return 'title'
        end })
        local is_drawn, message = pcall(ui.panel, options, print)
        assert(not is_drawn and message:find('invalid key'), message)
        ui.label('the HUD is still in order')",
    );
}

#[test]
fn an_error_in_a_close_method_comes_out_of_a_wrapped_coroutine() {
    passes(
        "local _, message = pcall(coroutine.wrap(function()
          local _ <close> = setmetatable({}, { __close = function() error('while closing', 0) end })
          error('first', 0)
        end))
        assert(message == 'while closing', message)",
    );
}

#[test]
fn a_computed_colour_with_no_alpha_gets_one_warning() {
    let outcome =
        check("\ntext(1, 1, 'a', 255 << 16) text(1, 1, 'b', rgba(0, 1, 0, 0))", &["--frames", "9"]).succeeded();
    assert_eq!(outcome.stderr.lines().count(), 1);
    assert!(outcome.stderr.starts_with("hud.lua:2: ") && outcome.stderr.contains("0xFF0000FF"));
}

#[test]
fn an_error_in_every_frame_keeps_the_drawing_and_is_told_once_with_a_count() {
    let scratch = Scratch::with(
        "function draw(f) rect(0, 190, 9, 9, 'blue') if f.index > 0 then error('boom ' .. f.index) end end",
    );
    let outcome = try_render(&scratch, &["--frames", "601"]).failed(1, &["hud.lua:1: boom 1\n", "600 times"]);
    assert_eq!(outcome.stderr.matches("boom").count(), 1);
    let picture = Picture::open(&scratch.path("out.png"));
    assert_eq!(picture.at(4, 194), BLUE);
    assert!(picture.part(0, 0, 320, 90).count(|pixel| pixel[3] == 255) > 8000, "no banner");
}

#[test]
fn handlers_run_when_they_are_due() {
    let script = "ticks = 0 hud.every(0.5, function() ticks = ticks + 1 hud.set('ticks', ticks) end)
        hud.on_key('Ctrl+F9', function() hud.set('pressed', true) end)
        function draw(f) hud.set('drawn', f.index) end";
    let mut live = Live::new(script);
    (0..90).for_each(|_| _ = live.frame());
    assert_eq!([live.get("ticks"), live.get("drawn"), live.get("pressed")], ["3", "90", ""]);
    live.hud.press(live.hud.hotkeys()[0]);
    live.hud.idle(luahud::View::default(), 5.0);
    assert_eq!([live.get("ticks"), live.get("drawn"), live.get("pressed")], ["4", "90", "true"]);
}

#[test]
fn the_guarded_standard_functions_behave_as_luas_own() {
    passes(
        "local next_one = coroutine.wrap(function(a) return coroutine.yield(a + 1) * 2 end)
        assert(next_one(1) == 2 and next_one(5) == 10 and not pcall(next_one))
        assert(select(2, xpcall(error, function(e) return e .. '!' end, 'a', 0)) == 'a!')
        assert(('ab'):rep(10000, '-') == ('ab-'):rep(2000):rep(5):sub(1, -2) and #('x'):rep(8192) == 8192)
        for _, shift in ipairs { 3, -3, 20000 } do
          local list = {} for i = 1, 10000 do list[i] = i end
          assert(table.move(list, 1, 10000, 1 + shift) == list)
          for i = 1, 10000 do assert(list[i + shift] == i) end
        end
        local finalized, meta = 0, {}
        meta.__gc = function(object) finalized = finalized + object.worth end
        assert(getmetatable(setmetatable({ worth = 2 }, meta)) == meta and meta.__gc)
        collectgarbage() collectgarbage() assert(finalized == 2)
        assert(load('return x', 'name', 't', { x = 4 })() == 4 and load('return print')() == print)",
    );
}
