//! Panels and widgets.

use super::tables;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::script::raw::{Call, Item, Kind, Return, Slot};
use crate::store::Value;
use crate::ui::{Graph, MAX_COLUMNS, Panel, Ui, theme};

super::list! {
    "ui.panel"(options, fn) => panel,
    "native.end_panel"() => |call| add(call, Ui::close_panel),
    "ui.label"(value, color) => label,
    "ui.value"(name, value) => value,
    "ui.watch"(glob) => watch,
    "ui.graph"(keys, options) => graph,
    "ui.histogram"(key, options) => histogram,
    "ui.bar"(name, value, max) => bar,
    "ui.table"(rows, columns) => table,
    "ui.inspect"(value) => inspect,
    "ui.log"(n) => log,
    "ui.separator"() => |call| add(call, Ui::separator),
    "ui.toast"(key, text, seconds) => toast,
}

fn add(call: &Call<'_>, widget: impl FnOnce(&mut Ui) -> Result<()>) -> Result<Return> {
    call.host().draw(call, widget).and(Return::NOTHING)
}

/// Opens a panel. The prelude calls the function, and closes it.
fn panel(call: &Call<'_>) -> Result<Return> {
    let mut options = Panel::default();
    if call.slot(1).kind() != Kind::Function {
        options = call.arg::<Option<Panel>>(1)?.unwrap_or_default();
        call.need_function(2)?;
    }
    add(call, |ui| ui.open_panel(options))
}

fn label(call: &Call<'_>) -> Result<Return> {
    let (text, color): (String, Option<Color>) = (call.arg(1)?, call.arg(2)?);
    add(call, |ui| ui.label(&text, color.unwrap_or(theme::TEXT)))
}

fn value(call: &Call<'_>) -> Result<Return> {
    let (name, value): (String, Option<Value>) = (call.arg(1)?, call.arg(2)?);
    add(call, |ui| match value {
        Some(value) => ui.value(&name, value),
        None => ui.waiting(&name),
    })
}

/// One name, or the first `most` of a list of them.
fn names(call: &Call<'_>, position: usize, most: usize) -> Result<Vec<String>> {
    let (slot, mut names) = (call.slot(position), Vec::new());
    let mut add = |name: Slot<'_>| name.to::<&str>().map(|name| names.push(name.to_owned()));
    if slot.kind() == Kind::Table { slot.items(slot.len().min(most), add) } else { add(slot) }
        .map_err(|cause| call.bad_argument(position, &cause))?;
    Ok(names)
}

/// As many keys as the screen could show.
fn keys(call: &Call<'_>) -> Result<Vec<String>> {
    let most = call.host().ui()?.visible_rows();
    names(call, 1, most)
}

fn watch(call: &Call<'_>) -> Result<Return> {
    if call.slot(2).kind() == Kind::String {
        fail!("'ui.watch' takes several keys as one list, as in {{ \"a\", \"b\" }}");
    }
    if call.slot(1).kind() == Kind::Table {
        let keys = keys(call)?;
        return add(call, |ui| ui.watch_first(&keys, call.slot(1).len()));
    }
    let glob = call.arg::<Option<&str>>(1)?.unwrap_or("*");
    add(call, |ui| ui.watch(glob))
}

fn graph(call: &Call<'_>) -> Result<Return> {
    let (data, options) = (call.slot(1), call.arg::<Option<Graph>>(2)?.unwrap_or_default());
    if data.kind() == Kind::Table && data.get(Item::Integer(1), |first| Ok(first.kind() != Kind::String))? {
        let numbers: Vec<f64> = call.arg(1)?;
        return add(call, |ui| ui.graph_numbers(&numbers, options));
    }
    if matches!(data.kind(), Kind::Number | Kind::Nil) {
        return Err(call.bad_argument(1, &data.expected("a key's name, such as \"frame_ms\", or a list")));
    }
    let keys = keys(call)?;
    add(call, |ui| ui.graph(&keys, options))
}

fn histogram(call: &Call<'_>) -> Result<Return> {
    let (key, options) = (call.arg(1)?, call.arg::<Option<Graph>>(2)?.unwrap_or_default());
    add(call, |ui| ui.histogram(key, options))
}

fn bar(call: &Call<'_>) -> Result<Return> {
    let (name, value, max): (String, _, _) = (call.arg(1)?, call.arg(2)?, call.arg(3)?);
    add(call, |ui| ui.bar(&name, value, max))
}

fn table(call: &Call<'_>) -> Result<Return> {
    let columns = (call.slot(2).kind() != Kind::Nil).then(|| names(call, 2, MAX_COLUMNS)).transpose()?;
    let most = call.host().ui()?.visible_rows();
    let grid = tables::grid(call.slot(1), columns, most).map_err(|cause| call.bad_argument(1, &cause))?;
    let mut rows = grid.rows.into_iter();
    add(call, |ui| ui.table(&grid.header, (0..grid.total).map(|_| rows.next().unwrap_or_default())))
}

fn inspect(call: &Call<'_>) -> Result<Return> {
    let most = call.host().ui()?.visible_rows();
    let tree = tables::tree(call.slot(1), most)?;
    add(call, |ui| ui.tree(&tree.rows, tree.beyond))
}

fn log(call: &Call<'_>) -> Result<Return> {
    let count = call.arg::<Option<u32>>(1)?.unwrap_or(8);
    add(call, |ui| ui.log(count as usize))
}

fn toast(call: &Call<'_>) -> Result<Return> {
    let (key, text, seconds): (String, Option<String>, Option<f64>) = (call.arg(1)?, call.arg(2)?, call.arg(3)?);
    call.host().ui()?.toast(&key, text.as_ref().unwrap_or(&key), seconds.unwrap_or(3.0));
    Return::NOTHING
}
