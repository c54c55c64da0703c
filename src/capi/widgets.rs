//! Panels and widgets, between `luahud_begin` and `luahud_end`.

use super::abi::{HostStruct, unless_zero};
use super::handle::{luahud, non_null, with_ui};
use super::pointers::{luahud_string, luahud_value, slice, strings};
use super::status::luahud_status;
use crate::error::{Result, fail};
use crate::ui::TOAST_SECONDS;
use crate::{Color, Graph, Panel, TreeRow, Ui};

/// The options of a panel. Zero is the default of every field. Where you mean zero, set the field's has_ flag.
#[repr(C)]
pub struct luahud_panel {
    /// Where it goes, such as "top-right". Default: "top-left". Panels at one anchor stack.
    pub anchor: luahud_string,
    /// A heading.
    pub title: luahud_string,
    /// Its distance from the anchor's side, inwards.
    pub x: f64,
    /// The same, from the top or bottom. A panel that has one does not stack.
    pub y: f64,
    /// Default: as wide as its widgets have needed.
    pub width: f64,
    /// Default: nearly black and nearly opaque.
    pub background: u32,
    /// Whether x counts even if it is zero.
    pub has_x: bool,
    /// Whether y counts even if it is zero.
    pub has_y: bool,
    /// Whether background counts even if it is zero, which is clear.
    pub has_background: bool,
}

/// The options of a graph. Zero is the default of every field. Where you mean zero, set the field's has_ flag.
#[repr(C)]
pub struct luahud_graph {
    /// How far back from the newest sample it reaches. Default: 10 seconds, or 60 samples if that is further.
    pub seconds: f64,
    /// The value at the bottom.
    pub min: f64,
    /// The value at the top.
    pub max: f64,
    /// A value to mark with a line. What exceeds it turns red.
    pub budget: f64,
    /// A value to mark with a line. What falls below it turns red.
    pub floor: f64,
    /// The height of the plot in logical pixels.
    pub height: f64,
    /// Whether min counts even if it is zero.
    pub has_min: bool,
    /// Whether max counts even if it is zero.
    pub has_max: bool,
    /// Whether budget counts even if it is zero.
    pub has_budget: bool,
    /// Whether floor counts even if it is zero.
    pub has_floor: bool,
}

// SAFETY: every field is a number, a boolean or a pointer that may be null.
unsafe impl HostStruct for luahud_panel {}
// SAFETY: every field is a number or a boolean.
unsafe impl HostStruct for luahud_graph {}

/// A field that has a flag for when it is meant to be zero.
fn flagged<T: Default + PartialEq>(number: T, counts_if_zero: bool) -> Option<T> {
    if counts_if_zero { Some(number) } else { unless_zero(number) }
}

fn panel_at(anchor: &luahud_string, title: &luahud_string) -> Result<Panel> {
    let mut panel = Panel { title: title.optional(), ..Panel::default() };
    if let Some(name) = anchor.optional() {
        panel.anchor = name.parse()?;
    }
    Ok(panel)
}

/// # Safety
///
/// `options` must be null, or point to options of the host's version.
unsafe fn read_graph(hud: Option<&luahud>, options: *const luahud_graph) -> Result<Graph> {
    // SAFETY: the caller makes the same promise.
    let options = unsafe { non_null(hud)?.abi.read(options) };
    Ok(Graph {
        seconds: unless_zero(options.seconds),
        min: flagged(options.min, options.has_min),
        max: flagged(options.max, options.has_max),
        budget: flagged(options.budget, options.has_budget),
        floor: flagged(options.floor, options.has_floor),
        height: unless_zero(options.height),
    })
}

/// Starts a panel at an anchor such as "top-right". Both strings may be NULL. A widget outside a panel goes into a
/// default one.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_panel_begin(
    hud: Option<&luahud>,
    anchor: luahud_string,
    title: luahud_string,
) -> luahud_status {
    with_ui(hud, |ui| ui.open_panel(panel_at(&anchor, &title)?))
}

/// Starts a panel with any of its options. options may be NULL, here and wherever a widget has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_panel_begin_with(hud: Option<&luahud>, options: *const luahud_panel) -> luahud_status {
    with_ui(hud, |ui| {
        // SAFETY: the host gives options of its version.
        let options = unsafe { non_null(hud)?.abi.read(options) };
        ui.open_panel(Panel {
            x: flagged(options.x, options.has_x),
            y: flagged(options.y, options.has_y),
            width: unless_zero(options.width),
            background: flagged(options.background, options.has_background).map(Color),
            ..panel_at(&options.anchor, &options.title)?
        })
    })
}

/// Draws the panel.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_panel_end(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, Ui::close_panel)
}

/// A widget of text. The colour 0 is the usual one.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_label(hud: Option<&luahud>, text: luahud_string, color: u32) -> luahud_status {
    with_ui(hud, |ui| {
        let text = text.text("the text")?;
        if color == 0 { ui.text(&text) } else { ui.label(&text, Color(color)) }
    })
}

/// A name and a number.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_value(hud: Option<&luahud>, name: luahud_string, value: f64) -> luahud_status {
    with_ui(hud, |ui| ui.value(&name.text("the name")?, value))
}

/// A name and a text. NULL shows as waiting.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_value_text(
    hud: Option<&luahud>,
    name: luahud_string,
    value: luahud_string,
) -> luahud_status {
    with_ui(hud, |ui| match value.optional() {
        Some(text) => ui.value(&name.text("the name")?, text),
        None => ui.waiting(&name.text("the name")?),
    })
}

/// The keys that match a glob, with their values.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_watch(hud: Option<&luahud>, glob: luahud_string) -> luahud_status {
    with_ui(hud, |ui| ui.watch(&glob.text("the glob")?))
}

/// These count keys, with their values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_ui_watch_keys(
    hud: Option<&luahud>,
    keys: *const luahud_string,
    count: usize,
) -> luahud_status {
    // SAFETY: the host gives that many keys.
    with_ui(hud, |ui| ui.watch_keys(&unsafe { strings(keys, count, "a key") }?))
}

/// A graph of a key or a glob, with a line at budget unless that is 0.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_graph(hud: Option<&luahud>, key: luahud_string, budget: f64) -> luahud_status {
    with_ui(hud, |ui| ui.graph(&[key.text("the key")?], Graph { budget: unless_zero(budget), ..Graph::default() }))
}

/// A graph of count keys, with any of its options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_ui_graph_with(
    hud: Option<&luahud>,
    keys: *const luahud_string,
    count: usize,
    options: *const luahud_graph,
) -> luahud_status {
    // SAFETY: the host gives that many keys, and options of its version.
    with_ui(hud, |ui| unsafe { ui.graph(&strings(keys, count, "a key")?, read_graph(hud, options)?) })
}

/// A graph of count numbers, evenly spaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_ui_graph_numbers(
    hud: Option<&luahud>,
    numbers: *const f64,
    count: usize,
    options: *const luahud_graph,
) -> luahud_status {
    // SAFETY: the host gives that many numbers, and options of its version.
    with_ui(hud, |ui| unsafe { ui.graph_numbers(slice(numbers, count, "numbers")?, read_graph(hud, options)?) })
}

/// How the recent numbers of a key are spread.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_histogram(hud: Option<&luahud>, key: luahud_string) -> luahud_status {
    with_ui(hud, |ui| ui.histogram(&key.text("the key")?, Graph::default()))
}

/// The same, with the options of a graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_ui_histogram_with(
    hud: Option<&luahud>,
    key: luahud_string,
    options: *const luahud_graph,
) -> luahud_status {
    // SAFETY: the host gives options of its version.
    with_ui(hud, |ui| ui.histogram(&key.text("the key")?, unsafe { read_graph(hud, options) }?))
}

/// A value out of max, as a bar. A max of 0 suits the values so far.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_bar(hud: Option<&luahud>, name: luahud_string, value: f64, max: f64) -> luahud_status {
    with_ui(hud, |ui| ui.bar(&name.text("the name")?, Some(value), unless_zero(max)))
}

/// A table. cells has the values of each row in turn. header has a name for each column, or is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_ui_table(
    hud: Option<&luahud>,
    header: *const luahud_string,
    cells: *const luahud_value,
    rows: usize,
    columns: usize,
) -> luahud_status {
    with_ui(hud, |ui| {
        let Some(count) = rows.checked_mul(columns).filter(|_| columns > 0) else {
            fail!(InvalidInput, "a table cannot have {rows} rows of {columns} columns");
        };
        // SAFETY: the host gives that many names, unless it gives none.
        let header = if header.is_null() { Vec::new() } else { unsafe { strings(header, columns, "a name") }? };
        // SAFETY: the host gives that many cells.
        let cells = unsafe { slice(cells, count, "cells") }?;
        ui.table(&header, cells.chunks(columns).map(|row| row.iter().map(luahud_value::to_value).collect()))
    })
}

/// A tree of count rows, each of which has a depth from 0, a name and a value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_ui_tree(
    hud: Option<&luahud>,
    depths: *const u32,
    names: *const luahud_string,
    values: *const luahud_value,
    count: usize,
) -> luahud_status {
    with_ui(hud, |ui| {
        // SAFETY: the host gives that many depths.
        let depths = unsafe { slice(depths, count, "depths") }?;
        // SAFETY: the host gives that many names.
        let names = unsafe { slice(names, count, "names") }?;
        // SAFETY: the host gives that many values.
        let values = unsafe { slice(values, count, "values") }?;
        ui.inspect_rows((0..count).map(|row| TreeRow {
            depth: depths[row] as usize,
            name: names[row].optional().unwrap_or_default(),
            value: values[row].to_value(),
        }))
    })
}

/// The last lines of the log.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_log(hud: Option<&luahud>, count: usize) -> luahud_status {
    with_ui(hud, |ui| ui.log(count))
}

/// A thin rule.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_separator(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, Ui::separator)
}

/// Shows a message at the bottom for so many seconds, or for 3 if that is 0. A later one with the same key replaces it.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_toast(
    hud: Option<&luahud>,
    key: luahud_string,
    text: luahud_string,
    seconds: f64,
) -> luahud_status {
    with_ui(hud, |ui| {
        ui.toast(&key.text("the key")?, &text.text("the text")?, unless_zero(seconds).unwrap_or(TOAST_SECONDS));
        Ok(())
    })
}
