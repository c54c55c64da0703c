//! Panels and widgets.

mod options;

use luahud::{Color, Panel, Rect, TreeRow};

use crate::harness::{render, render_in, try_render};
use crate::pictures::render_with;
use crate::support::{BLUE, Desktop, Picture, RED, Scratch, until};

const OVER_BUDGET: [u8; 4] = [0xFF, 0x6B, 0x6B, 255];

fn with_input(script: &str, input: &str) -> Picture {
    let scratch = Scratch::with(script);
    scratch.write("input", input);
    render_in(&scratch, &["--input", "input", "--size", "400x300"]).0
}

#[test]
fn a_panel_fits_its_widgets_on_its_first_frame_at_each_anchor() {
    let anchors = ["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"];
    let script: String = anchors
        .map(|anchor| {
            format!("ui.panel({{ anchor = '{anchor}', background = 'red' }}, function() ui.label 'abcde' end)\n")
        })
        .concat();
    let picture = render(&script);
    for (index, anchor) in anchors.into_iter().enumerate() {
        let (x, y) = ([8, 128, 248][index % 3], [8, 83, 158][index / 3]);
        assert_eq!(picture.part(x - 4, y - 4, 72, 42).bounds(|pixel| pixel == RED), Some([4, 4, 68, 38]), "{anchor}");
    }
}

#[test]
fn panels_at_one_anchor_stack_and_loose_widgets_get_one() {
    let picture = render(
        "for _, color in ipairs { 'red', 'blue' } do ui.panel({ anchor = 'bottom', background = color }, function() ui.label 'abcde' end) end",
    );
    assert_eq!([RED, BLUE].map(|color| picture.bounds(|pixel| pixel == color).unwrap()[1]), [158, 116]);
    assert!(
        render("ui.label 'a' ui.value('b', 1)") == render("ui.panel(function() ui.label 'a' ui.value('b', 1) end)")
    );
}

#[test]
fn a_one_sample_spike_always_shows() {
    for spike in [1, 7777, 19_998] {
        let input: String = (0..20_000).map(|index| if index == spike { "ms=40\n" } else { "ms=10\n" }).collect();
        let [_, top, _, bottom] = with_input("ui.graph('ms', { seconds = 400, budget = 16.7 })", &input)
            .bounds(|pixel| pixel == OVER_BUDGET)
            .unwrap();
        assert!(bottom - top >= 38, "{spike}: {top} to {bottom}");
    }
}

#[test]
fn nan_leaves_a_gap() {
    let picture = with_input(
        "ui.graph('v', { min = 0, max = 2 })",
        &["v=1\n", "v=nan\n", "v=1\n"].map(|line| line.repeat(20)).concat(),
    );
    assert_eq!(
        [40, 156, 270].map(|x| picture.part(x, 0, 1, 300).count(|[red, _, blue, _]| blue > 180 && red < 110) > 0),
        [true, false, true]
    );
}

#[test]
fn numbers_keep_their_columns() {
    let after = |values: &str| {
        let scratch = Scratch::with(format!("function draw(f) ui.value('speed', ({{ {values} }})[f.index + 1]) end"));
        render_in(&scratch, &["--frames", "2"]).0
    };
    assert!(after("12.25, 7") == after("12.25, 7.001") && after("12.25, 7") != after("7, 7"));
    assert_eq!(after("1, 1").ink(), after("1, 12345").ink());
}

#[test]
fn what_does_not_fit_is_cut_or_counted() {
    let last_row = |picture: Picture| picture.part(20, picture.ink().unwrap()[3] - 26, 100, 18);
    let input: String = (0..326).map(|index| format!("key{index:03}={index}\n")).collect();
    assert!(last_row(with_input("ui.watch()", &input)) == last_row(render("ui.label('and 313 more', 0x788192FF)")));
    let cut = |text: &str| render(&format!("ui.panel({{ width = 104 }}, function() ui.label '{text}' end)"));
    assert!(cut("abcdefghijklmnop") == cut("abcdefghi…"));
}

#[test]
fn units_are_kept_and_stale_values_dimmed() {
    let bright = |picture: Picture| picture.count(|pixel| pixel[0] > 160);
    assert!(
        with_input("ui.watch()", "dt: 16.4 ms").ink().unwrap()[2]
            > with_input("ui.watch()", "dt: 16.4").ink().unwrap()[2]
    );
    assert!(bright(with_input("ui.watch 'a'", "a=1\n")) > 10);
    assert_eq!(bright(with_input("ui.watch 'a'", &format!("a=1\n{}", "b=1\n".repeat(300)))), 0);
}

#[test]
fn a_key_with_no_data_shows_as_waiting() {
    let waiting = render("ui.value('no', nil)");
    assert!(waiting.count(|pixel| pixel[0] > 90) > 60 && waiting == render("ui.watch 'no'"));
    // Each row of these starts with a name, and ends with the word.
    let last_word =
        |picture: &Picture, row: usize| picture.part(picture.ink().unwrap()[2] - 12 - 56, 16 + 18 * row, 56, 18);
    let word = last_word(&waiting, 0);
    assert!(word.count(|pixel| pixel[0] > 90) > 40);
    for (widget, rows) in [
        ("ui.graph 'no'", 1),
        ("ui.graph { 'no', 'nor' }", 2),
        ("ui.graph {}", 1),
        ("ui.histogram 'no'", 1),
        ("ui.bar('no', hud.get 'no')", 1),
        ("ui.log()", 1),
    ] {
        let picture = render(widget);
        assert!((0..rows).all(|row| last_word(&picture, row) == word), "{widget}");
    }
}

#[test]
fn rust_draws_what_luas_widgets_do() {
    let from_lua = render(
        "hud.set('hp', 80)
        clip(0, 0, 150, 200, function()
          ui.panel({ background = 'white' }, function()
            ui.label 'plain' ui.value('later', nil) ui.value('hp', hud.get 'hp') ui.inspect { player = { x = 1.5 } }
          end)
        end)",
    );
    let from_rust = render_with(|ui| {
        ui.store().set("hp", 80);
        ui.clip(Rect::new(0.0, 0.0, 150.0, 200.0), |ui| {
            ui.panel(Panel { background: Some(Color::WHITE), ..Panel::default() }, |ui| {
                ui.text("plain")?;
                ui.waiting("later")?;
                ui.value("hp", ui.store().get("hp").unwrap())?;
                let player = TreeRow { depth: 0, name: "player".into(), value: "".into() };
                let x = TreeRow { depth: 1, name: "x".into(), value: 1.5.into() };
                ui.inspect_rows([player, x].into_iter())
            })
        })
    });
    assert!(from_lua.count(|pixel| pixel[3] == 255 && pixel[0] < 110) > 100);
    assert!(from_rust == from_lua);
}

#[test]
fn tables_take_lists_and_records_and_inspect_takes_cycles() {
    let records = render("ui.table { { name = 'orc', hp = 3 }, { name = 'elf', hp = 12 } }");
    assert!(records.count(|pixel| pixel[0] > 160) > 50);
    assert!(records == render("ui.table({ { 'orc', 3 }, { 'elf', 12 } }, { 'name', 'hp' })"));
    assert!(records == render("ui.table { { 'name', 'hp' }, { 'orc', 3 }, { 'elf', 12 } }"));
    assert!(
        render("local t = { a = { 5 } } t.b = t ui.inspect(t)")
            == render("ui.value('a', '') ui.value('  1', 5) ui.value('b', '(cycle)')")
    );
}

#[test]
fn a_light_panel_has_dark_text() {
    let picture = render("ui.panel({ background = 'white', title = 'title' }, function() ui.value('name', 42) end)");
    assert!(picture.count(|pixel| pixel[3] == 255 && pixel[0] < 110) > 60);
}

#[test]
fn a_toast_is_replaced_by_its_key_and_goes_away() {
    let after = |frames: &str| {
        let scratch =
            Scratch::with("function draw(f) if f.index < 2 then ui.toast('k', ('x'):rep(f.index + 1), 1) end end");
        render_in(&scratch, &["--frames", frames]).1["glyphs"].clone()
    };
    assert_eq!([after("60"), after("63")], [2, 0]);
}

#[test]
fn the_dashboard_shows_the_system_and_then_graphs_what_changes() {
    let desktop = Desktop::bare(900, 600);
    let mut overlay = desktop.start(&[]);
    let has_text = |place| desktop.grab(place).count(|pixel| pixel[0] > 110) > 100;
    until("the system", || has_text([0, 0, 300, 200]));
    overlay.feed("a line of the log\nstate=idle fps=50\nfps=60\nfps=55\n");
    until("values and the log", || has_text([590, 90, 300, 60]) && has_text([0, 130, 300, 60]));
    until("a graph", || desktop.grab([0, 0, 300, 110]).count(|[red, _, blue, _]| blue > 200 && red < 120) > 100);
    assert_eq!(overlay.stderr(), "");
}

#[test]
fn a_narrow_table_cuts_its_text_first_and_marks_the_columns_that_it_leaves_out() {
    let table = |width: u32, row: &str| {
        render(&format!("ui.panel({{ width = {width} }}, function() ui.table {{ {{ {row} }} }} end)"))
    };
    assert!(table(128, "'abcdefghijklmnop', 12345") == table(128, "'abcdef…', 12345"));
    let mixed = |text: &str| {
        render(&format!("ui.panel({{ width = 120 }}, function() ui.table {{ {{ 1, 60 }}, {{ 2, '{text}' }} }} end)"))
    };
    assert!(mixed("abcdefghijklmnop") == mixed("abcdefghi…"));
    let scaled = |script: &str| render_in(&Scratch::with(script), &["--scale", "1.1"]).1["glyphs"].clone();
    assert_eq!(scaled("ui.table { { 77 } }"), 2);
    assert!(table(112, "'abcdefgh', 1234, 5678") != table(112, "'abcdefgh', 4321, 5678"));
    assert!(table(112, "'abcdefgh', 1234, 5678") == table(112, "'abcdefgh', 1234, 9999"));
    assert_eq!(table(112, "'abcdefgh', 1234, 5678").part(100, 0, 8, 40).count(|pixel| pixel[0] > 70).min(1), 1);
}

#[test]
fn watched_keys_count_up() {
    let input = "k10=1 k2=2 k1=3";
    assert!(with_input("ui.watch()", input) == with_input("ui.watch { 'k1', 'k2', 'k10' }", input));
    let listed = "text(0, 0, table.concat(hud.keys()) .. table.concat(hud.keys('*', { natural = true })))";
    assert!(with_input(listed, input) == with_input("text(0, 0, 'k1k10k2k1k2k10')", input));
}

#[test]
fn a_floor_marks_what_falls_below_it() {
    let is_red = |floor: u32| {
        with_input(&format!("ui.graph('fps', {{ floor = {floor} }})"), "fps=90\nfps=50\nfps=90")
            .count(|pixel| pixel == OVER_BUDGET)
            > 0
    };
    assert_eq!([is_red(60), is_red(40)], [true, false]);
}

#[test]
fn globs_work_in_graphs_and_a_name_stands_for_the_keys_under_it() {
    let input = "p.x=1 p.y=5 q=2\np.x=2 p.y=4";
    assert!(
        with_input("ui.graph 'p.*' ui.watch 'p'", input)
            == with_input("ui.graph { 'p.x', 'p.y' } ui.watch 'p.*'", input)
    );
}

#[test]
fn a_value_that_always_comes_seldom_is_not_dimmed_between_its_times() {
    let bright = |lines: usize| {
        let input = format!("a=1\n{}a=2\n{}", "b=1\n".repeat(300), "b=1\n".repeat(lines));
        with_input("ui.watch 'a'", &input).count(|pixel| pixel[0] > 160) > 0
    };
    assert_eq!([bright(400), bright(700)], [true, false]);
}

#[test]
fn graphs_shrink_before_they_are_left_out() {
    let scratch =
        Scratch::with("ui.panel({ title = 'game' }, function() ui.graph('ms', { budget = 5 }) ui.value('hp', 80) end)");
    scratch.write("input", "ms=1\nms=9");
    let picture = render_in(&scratch, &["--input", "input", "--size", "200x130"]).0;
    assert!(picture.count(|pixel| pixel == OVER_BUDGET) > 0 && picture.ink().unwrap()[3] <= 122);
}

#[test]
fn a_banner_keeps_clear_of_a_panel_if_there_is_room() {
    let scratch = Scratch::with(
        "function draw()
          ui.panel({ anchor = 'top-right', width = 300, background = 'red' }, function() ui.label 'a' end)
          error(('long '):rep(30))
        end",
    );
    try_render(&scratch, &["--size", "640x420"]).failed(1, &["long"]);
    let picture = Picture::open(&scratch.path("out.png"));
    assert!(
        picture.bounds(|pixel| pixel == OVER_BUDGET).unwrap()[2] <= picture.bounds(|pixel| pixel == RED).unwrap()[0]
    );
}
