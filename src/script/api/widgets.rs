//! Panels and widgets.

use super::list::bindings;
use super::tables;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::script::args::Seconds;
use crate::script::raw::{LuaType, LuaValue, Return};
use crate::script::runtime::{Call, Slot};
use crate::store::Value;
use crate::ui::TOAST_SECONDS;
use crate::ui::{Graph, MAX_COLUMNS, Panel};

const LOG_LINES: u32 = 8;

bindings! {
    /// Stacks the widgets that `fn` adds, and sizes itself to them.
    "ui.panel"([options]: "PanelOptions", fn: "function")
        => start_panel, rust: "Ui::panel", c: "luahud_panel_begin_with luahud_panel_end";
    /// Any value as text, on as many rows as it has lines.
    "ui.label"(value: "any", [color]: "Color") => label, rust: "Ui::label Ui::text", c: "luahud_ui_label";
    /// A name and a value. `nil` shows as waiting.
    "ui.value"(name: "any", value: "any")
        => value, rust: "Ui::value Ui::waiting", c: "luahud_ui_value luahud_ui_value_text";
    /// The keys that match a glob, in natural order, or a list of keys, with their values. A name that is no key, such
    /// as `player`, stands for `player.*`.
    "ui.watch"([keys]: "string|string[]")
        => watch, rust: "Ui::watch Ui::watch_keys", c: "luahud_ui_watch luahud_ui_watch_keys";
    /// A graph of a key, a glob's first six keys, a list of keys, or a list of numbers. A spike of one sample always
    /// shows.
    "ui.graph"(data: "string|string[]|number[]", [options]: "GraphOptions")
        => graph, rust: "Ui::graph Ui::graph_numbers", c: "luahud_ui_graph_with luahud_ui_graph_numbers";
    /// How the recent numbers of a key are spread.
    "ui.histogram"(key: "string", [options]: "GraphOptions")
        => histogram, rust: "Ui::histogram", c: "luahud_ui_histogram_with";
    /// A value out of `max`. The default `max` is the first power of ten, from 1, that the value has never passed.
    "ui.bar"(name: "any", value: "number?", [max]: "number") => bar, rust: "Ui::bar", c: "luahud_ui_bar";
    /// Rows are lists or records, in a list or under names. `columns` is the header, and chooses the fields of records.
    /// A first row of text above other values is a header too.
    "ui.table"(rows: "table", [columns]: "string[]") => table, rust: "Ui::table", c: "luahud_ui_table";
    /// A table as a tree.
    "ui.inspect"(value: "any") => inspect, rust: "Ui::inspect Ui::inspect_rows", c: "luahud_ui_tree";
    /// The last `n` lines of the log; by default 8.
    "ui.log"([n]: "integer") => log, rust: "Ui::log", c: "luahud_ui_log";
    /// A thin rule.
    "ui.separator"() => separator, rust: "Ui::separator", c: "luahud_ui_separator";
    /// A message at the bottom, by default for 3 s. A later one with the same key replaces it. Handlers may call this.
    "ui.toast"(key: "string", text: "any", [seconds]: "number") => toast, rust: "Ui::toast", c: "luahud_ui_toast";
}

/// The prelude then calls the function, and closes the panel.
fn start_panel(call: &Call<'_>) -> Result<Return> {
    let mut options = Panel::default();
    if !call.slot(1).is(LuaType::Function) {
        options = call.argument::<Option<Panel>>(1)?.unwrap_or_default();
        call.check_function(2)?;
    } else if !call.slot(2).is(LuaType::Nil) {
        fail!(InvalidInput, "'ui.panel' takes its options first, and its function last");
    }
    call.ui_for_drawing()?.open_panel(options)?;
    Ok(Return::Nothing)
}

fn label(call: &Call<'_>) -> Result<Return> {
    let text: String = call.argument(1)?;
    match call.argument::<Option<Color>>(2)? {
        Some(color) => call.ui_for_drawing()?.label(&text, color)?,
        None => call.ui_for_drawing()?.text(&text)?,
    }
    Ok(Return::Nothing)
}

fn value(call: &Call<'_>) -> Result<Return> {
    let name: String = call.argument(1)?;
    match call.argument::<Option<Value>>(2)? {
        Some(value) => call.ui_for_drawing()?.value(&name, value)?,
        None => call.ui_for_drawing()?.waiting(&name)?,
    }
    Ok(Return::Nothing)
}

/// An argument that is one name, or the first `max_count` of a list of them.
fn names(call: &Call<'_>, position: usize, max_count: usize) -> Result<Vec<String>> {
    let argument = call.slot(position);
    let mut names = Vec::new();
    let mut add = |name: Slot<'_>| {
        names.push(name.to::<&str>()?.to_owned());
        Ok(())
    };
    let read =
        if argument.is(LuaType::Table) { argument.items(argument.len().min(max_count), add) } else { add(argument) };
    read.map_err(|error| call.bad_argument(position, error))?;
    Ok(names)
}

fn visible_rows(call: &Call<'_>) -> Result<usize> {
    Ok(call.data().ui()?.visible_rows())
}

fn watch(call: &Call<'_>) -> Result<Return> {
    if call.slot(1).is(LuaType::Table) {
        let keys = names(call, 1, visible_rows(call)?)?;
        call.ui_for_drawing()?.watch_first(&keys, call.slot(1).len())?;
    } else {
        let glob = call.argument::<Option<&str>>(1)?.unwrap_or("*");
        call.ui_for_drawing()?.watch(glob)?;
    }
    Ok(Return::Nothing)
}

fn graph(call: &Call<'_>) -> Result<Return> {
    let data = call.slot(1);
    let options = call.argument::<Option<Graph>>(2)?.unwrap_or_default();
    if data.is(LuaType::Number) || data.is(LuaType::Nil) {
        return Err(call.bad_argument(1, data.expected("a key's name, such as \"frame_ms\", or a list")));
    }
    let is_numbers =
        data.is(LuaType::Table) && !data.get(LuaValue::Integer(1), |first| Ok(first.is(LuaType::String)))?;
    if is_numbers {
        let numbers: Vec<f64> = call.argument(1)?;
        call.ui_for_drawing()?.graph_numbers(&numbers, options)?;
    } else {
        let keys = names(call, 1, visible_rows(call)?)?;
        call.ui_for_drawing()?.graph(&keys, options)?;
    }
    Ok(Return::Nothing)
}

fn histogram(call: &Call<'_>) -> Result<Return> {
    let key = call.argument(1)?;
    let options = call.argument::<Option<Graph>>(2)?.unwrap_or_default();
    call.ui_for_drawing()?.histogram(key, options)?;
    Ok(Return::Nothing)
}

fn bar(call: &Call<'_>) -> Result<Return> {
    let name: String = call.argument(1)?;
    let value = call.argument(2)?;
    let max = call.argument(3)?;
    call.ui_for_drawing()?.bar(&name, value, max)?;
    Ok(Return::Nothing)
}

fn table(call: &Call<'_>) -> Result<Return> {
    let columns = if call.slot(2).is(LuaType::Nil) { None } else { Some(names(call, 2, MAX_COLUMNS)?) };
    let table = tables::read_table(call.slot(1), columns, visible_rows(call)?);
    let table = table.map_err(|error| call.bad_argument(1, error))?;
    // The rows that were not read are never drawn, only counted.
    let mut read_rows = table.rows.into_iter();
    let all_rows = (0..table.total_rows).map(|_| read_rows.next().unwrap_or_default());
    call.ui_for_drawing()?.table(&table.header, all_rows)?;
    Ok(Return::Nothing)
}

fn inspect(call: &Call<'_>) -> Result<Return> {
    let tree = tables::read_tree(call.slot(1), visible_rows(call)?)?;
    call.ui_for_drawing()?.inspect_rows(tree.into_rows())?;
    Ok(Return::Nothing)
}

fn log(call: &Call<'_>) -> Result<Return> {
    let count = call.argument::<Option<u32>>(1)?.unwrap_or(LOG_LINES);
    call.ui_for_drawing()?.log(count as usize)?;
    Ok(Return::Nothing)
}

fn separator(call: &Call<'_>) -> Result<Return> {
    call.ui_for_drawing()?.separator()?;
    Ok(Return::Nothing)
}

fn toast(call: &Call<'_>) -> Result<Return> {
    let key: String = call.argument(1)?;
    let text: Option<String> = call.argument(2)?;
    let Seconds(seconds) = call.argument::<Option<Seconds>>(3)?.unwrap_or(Seconds(TOAST_SECONDS));
    call.data().ui()?.toast(&key, text.as_ref().unwrap_or(&key), seconds);
    Ok(Return::Nothing)
}
