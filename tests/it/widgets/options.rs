//! Each option of a graph or a panel works, or is an error.

use super::{OVER_BUDGET, with_input};
use crate::harness::{check, passes, render};
use crate::support::Picture;

const SERIES: [u8; 4] = [0x5C, 0xC8, 0xFF, 255];

fn is_dash([red, green, blue, _]: [u8; 4]) -> bool {
    red > 180 && green > 140 && blue < 110
}

#[test]
fn a_histogram_marks_its_budget_and_its_floor() {
    let with = |option: &str| {
        let script = format!("ui.histogram('ms', {{ min = 0, max = 32, {option} }})");
        with_input(&script, "ms=4.5\nms=16.5\nms=28.5")
    };
    // The plot starts at 20, and one unit is 8.5 pixels.
    let across =
        |picture: &Picture, is_it: fn([u8; 4]) -> bool| picture.bounds(is_it).map(|[left, _, right, _]| left..right);
    let is_red = |pixel| pixel == OVER_BUDGET;
    assert_eq!(across(&with(""), is_red), None);
    assert_eq!(across(&with(""), is_dash), None);

    let budget = with("budget = 24");
    assert_eq!(across(&budget, is_red), Some(258..266));
    assert_eq!(across(&budget, is_dash), Some(224..225));
    let floor = with("floor = 8");
    assert_eq!(across(&floor, is_red), Some(54..62));
    assert_eq!(across(&floor, is_dash), Some(88..89));
    assert_eq!(across(&with("budget = 16.5, floor = 4.5"), is_red), Some(258..266));
}

#[test]
fn options_that_cannot_work_are_errors() {
    for widget in ["ui.graph('k', %s)", "ui.graph({ 1, 2 }, %s)", "ui.histogram('k', %s)"] {
        let mut script = String::new();
        for (options, word) in [
            ("min = 5, max = 1", "min"),
            ("min = 1/0", "min"),
            ("max = -1/0", "max"),
            ("min = 0/0", "min"),
            ("max = 0/0", "max"),
            ("budget = 0/0", "budget"),
            ("floor = 0/0", "floor"),
            ("seconds = 0/0", "seconds"),
            ("seconds = -1", "seconds"),
            ("height = 0/0", "height"),
            ("height = -1", "height"),
        ] {
            let call = widget.replace("%s", &format!("{{ {options} }}"));
            script += &format!("assert(tostring(select(2, pcall(function() {call} end))):find '{word}', [[{call}]])\n");
        }
        passes(&script);
    }
    check("ui.graph({ 1, 2, 3 }, { seconds = 5 })", &[]).failed(1, &["hud.lua:1: ", "seconds", "list of numbers"]);
    for width in ["0/0", "1/0", "-50"] {
        let script = format!("ui.panel({{ width = {width} }}, function() ui.label 'a' end)");
        check(&script, &[]).failed(1, &["hud.lua:1: ", "width"]);
    }
}

#[test]
fn options_that_come_from_data_are_no_errors() {
    // An empty list may be one of keys, and the least and the greatest of level data are equal.
    let script = "ui.graph({}, { seconds = 5 }) ui.graph({ 3, 3 }, { min = 3, max = 3 })
        ui.graph({ 1, 2 }, { budget = math.huge, min = -math.huge }) ui.panel({ width = -9 }, function() end)";
    passes(script);
}

#[test]
fn a_graph_keeps_to_a_lone_max_and_to_any_height() {
    let top_label = |options: &str| render(&format!("ui.graph({{ 5, 5 }}, {{ {options} }})")).part(20, 36, 40, 14);
    assert!(top_label("max = 0") == top_label("min = -1, max = 0"));
    let bottom = |height: u32| render(&format!("ui.graph({{ 1, 2 }}, {{ height = {height} }})")).ink().unwrap()[3];
    assert_eq!(bottom(20) - bottom(4), 16);
}

#[test]
fn endless_seconds_show_the_whole_history() {
    let input: String = (0..900).map(|index| format!("v={index}\n")).collect();
    let picture = with_input("ui.graph('v', { seconds = math.huge })", &input);
    let [left, _, right, _] = picture.bounds(|pixel| pixel == SERIES).unwrap();
    assert!(right - left > 250, "{left} to {right}");
}

#[test]
fn widgets_cannot_hold_memory_without_bound() {
    let script = "local lines = (('x'):rep(999) .. '\\n'):rep(30) for _ = 1, 20000 do ui.label(lines) end";
    check(script, &["--time-limit", "60000"]).failed(1, &["hud.lua:1: ", "MiB", "widgets"]);
}
