//! Live editing.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use luahud::Options;

use crate::harness::Live;
use crate::support::{BLUE, MONO_FONT, Picture, Scratch, project, run};

fn version(number: u32) -> String {
    format!("local number = {number} function draw() hud.set('version', number) end")
}

#[test]
fn every_way_of_saving_loads_each_time() {
    let (mut live, mut number) = (Live::new(&version(0)), 0);
    for way in [
        "cat new > hud.lua",
        "mv new hud.lua",
        "mv hud.lua hud.lua~ && cat new > hud.lua",
        "rm hud.lua && cat new > hud.lua",
        "rm hud.lua && ln new hud.lua && rm new",
        "sed -i -e 'r new' -e d hud.lua",
        "vim -u NONE -i NONE -n -es -c '%d' -c 'r new' -c 'set writebackup backupcopy=no' -c wq hud.lua",
    ] {
        for _ in 0..2 {
            number += 1;
            live.scratch.write("new", version(number));
            run(&mut live.scratch.shell(way)).succeeded();
            live.reaches("version", number);
        }
    }
    assert_eq!(live.messages(), [""; 0]);
}

#[test]
fn a_half_written_or_missing_file_is_never_loaded() {
    let mut live = Live::new(&version(1));
    let mut file = fs::File::create(live.scratch.path("hud.lua")).unwrap();
    file.write_all(b"hud.set('half', true) ").unwrap();
    live.hud.reload();
    live.frame();
    assert_eq!((live.get("half"), live.error()), (String::new(), None));
    file.write_all(version(2).as_bytes()).unwrap();
    drop(file);
    live.reaches("version", 2);

    fs::remove_file(live.scratch.path("hud.lua")).unwrap();
    live.hud.reload();
    live.hud.store().set("version", 0);
    live.reaches("version", 2);
    assert_eq!(live.error(), None);
}

#[test]
fn a_module_is_watched_even_before_it_exists() {
    let mut live = Live::new("local part = require 'lib.part' function draw() hud.set('version', part) end");
    live.fails_with("not found");
    for number in 1..3 {
        live.scratch.write("lib/part.lua", format!("return {number}"));
        live.reaches("version", number);
    }
    live.scratch.write("other/part.lua", "return 3");
    run(&mut live.scratch.shell("rm -r lib && mv other lib")).succeeded();
    live.reaches("version", 3);
    live.scratch.write("lib/part.lua", "return 4");
    live.reaches("version", 4);
}

#[test]
fn symbolic_links_are_followed_and_may_be_changed() {
    let scratch = Scratch::default();
    symlink(scratch.write("real/a.lua", version(1)), scratch.path("hud.lua")).unwrap();
    let mut live = Live::of(scratch, Options::default());
    for (number, way) in
        [(2, "mv new real/a.lua"), (3, "mv new real/b.lua && ln -sf real/b.lua hud.lua"), (4, "cat new > real/b.lua")]
    {
        live.scratch.write("new", version(number));
        run(&mut live.scratch.shell(way)).succeeded();
        live.reaches("version", number);
    }
}

#[test]
fn a_save_that_the_kernel_does_not_report_in_that_folder_is_found_too() {
    let scratch = Scratch::with("local part = require 'part' function draw() hud.set('version', part) end");
    scratch.write("part.lua", "return 1");
    let mut live = Live::of(scratch, Options::default());
    // To the script's folder, a save through a hard link looks like one from another machine.
    let elsewhere = Scratch::default();
    fs::hard_link(live.scratch.path("part.lua"), elsewhere.path("part.lua")).unwrap();
    for number in [22, 333] {
        elsewhere.write("part.lua", format!("return {number}"));
        live.reaches("version", number);
    }
}

#[test]
fn fonts_are_watched_and_an_image_changes_without_a_reload() {
    let scratch = Scratch::with(
        "hud.set('loads', hud.get('loads', 0) + 1) local look = style { font = 'f.ttf' }
        function draw() hud.set('text', (measure('iii', look))) hud.set('image', (image(0, 0, 'i.png'))) end",
    );
    fs::copy(MONO_FONT, scratch.path("f.ttf")).unwrap();
    scratch.write("i.png", Picture::from_fn(3, 3, |_, _| BLUE).png());
    let mut live = Live::of(scratch, Options::default());
    live.scratch.write("i.png", Picture::from_fn(5, 5, |_, _| BLUE).png());
    live.reaches("image", 5);
    assert_eq!([live.get("loads"), live.get("text")], ["1", "25"]);
    fs::copy(project("fonts/Inter-Regular.otf"), live.scratch.path("f.ttf")).unwrap();
    live.reaches("text", 10);
}

#[test]
fn a_version_that_fails_leaves_no_trace() {
    let good = "hud.state.count = hud.state.count or 0 function draw() hud.state.count = hud.state.count + 1 hud.set('count', hud.state.count) end";
    let mut live = Live::new(good);
    let spoil = "hud.state.count = -1000 hud.set('spoilt', true) hud.log('spoilt') hud.on_key('f1', print)";
    for (broken, message) in [
        ("x = = 1", "hud.lua:1: unexpected symbol"),
        ("error('at load')", "at load"),
        ("function draw() error('in draw') end", "in draw"),
    ] {
        live.save(&format!("{spoil} {broken}"));
        live.fails_with(message);
        assert_eq!(live.get("count"), (live.time * 60.0).round().to_string());
        assert!(live.get("spoilt").is_empty() && live.hud.store().lines(9).is_empty() && live.hud.hotkeys().is_empty());
        assert!(live.frame().glyphs() > 30, "no banner");
    }
    live.save(good);
    live.run_until("the fix", |live| live.error().is_none());
    assert_eq!((live.get("count"), live.messages().len()), ((live.time * 60.0).round().to_string(), 3));
}

#[test]
fn a_version_that_fails_shows_no_toast() {
    let glyphs_after = |broken: &str| {
        let mut live = Live::new(&version(1));
        live.save(broken);
        live.fails_with("broken");
        live.frame().glyphs()
    };
    assert_eq!(
        glyphs_after("ui.toast('key', 'from the broken one')\nerror('broken')"),
        glyphs_after("\nerror('broken')")
    );
}

#[test]
fn a_script_that_is_broken_at_the_start_waits_for_the_fix() {
    for broken in ["x = = 1", "function draw() error('no') end"] {
        let mut live = Live::new(broken);
        assert!(live.error().is_some() && live.frame().glyphs() > 20);
        live.save(&version(1));
        live.reaches("version", 1);
        assert_eq!((live.error(), live.frame().glyphs()), (None, 0));
    }
}

#[test]
fn a_version_that_failed_for_want_of_a_value_is_tried_again_when_that_comes() {
    let mut live = Live::new(&version(1));
    live.save("function draw() hud.set('version', hud.get('late') + 1) end");
    live.fails_with("nil value");
    live.hud.store().set("late", 4);
    live.reaches("version", 5);
}

#[test]
fn state_survives_whole_and_what_cannot_is_named() {
    let mut live = Live::new(
        "local s = hud.state
        s.plain, s.list = { 1, 2.5, 'a\\0b', false, [2^60] = math.maxinteger }, {}
        s.alias, s.list.back, s.list.call, s.huge = s.plain, s, print, {}
        for i = 1, 600000 do s.huge[i] = i end
        function draw() end",
    );
    live.save(
        "local s = hud.state
        assert(s.plain[1] == 1 and math.type(s.plain[1]) == 'integer' and s.plain[3] == 'a\\0b' and s.plain[4] == false and s.plain[2^60] == math.maxinteger)
        assert(s.alias == s.plain and s.list.back == s and s.list.call == nil and s.huge == nil)
        hud.set('checked', true)",
    );
    live.reaches("checked", true);
    let messages = live.messages().join("\n");
    assert!(
        messages.contains("hud.state.list.call holds a function")
            && messages.contains("hud.state.huge takes the state past its limit"),
        "{messages}"
    );
    assert_eq!(live.messages().len(), 2);
}

#[test]
fn the_warning_about_an_invisible_colour_is_on_screen_until_it_is_mended() {
    let scratch = Scratch::with("text(0, 0, 'a', 255 << 16)");
    let mut hud =
        luahud::Hud::new(luahud::Options { on_message: Some(std::sync::Arc::new(|_| {})), ..Default::default() });
    hud.add_script(scratch.path("hud.lua"));
    let mut glyphs = || hud.frame(luahud::View::new(640, 480, 1.0), 0.0).glyphs();
    assert!(glyphs() > 80);
    scratch.write("hud.lua", "text(0, 0, 'a', 0xFF0000FF)");
    crate::support::until("the warning to go", || glyphs() == 1);
}
