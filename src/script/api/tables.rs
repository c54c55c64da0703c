//! Lua tables as rows, for `ui.table` and `ui.inspect`. Only as many are read as the screen could show.

use std::cmp::Ordering;

use crate::error::Result;
use crate::limits;
use crate::script::args::to_lua;
use crate::script::raw::{LuaType, LuaValue};
use crate::script::runtime::Slot;
use crate::store::Value;
use crate::ui::{MAX_COLUMNS, TreeRow};

const MAX_TREE_DEPTH: usize = 8;
/// No row shows more of a text than this.
const CELL_BYTES: usize = 1024;

struct SortedKeys {
    first: Vec<Value>,
    /// The count of all the table's keys.
    total: usize,
}

/// Numbers come before names.
fn compare_keys(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        (Value::Text(_), _) => Ordering::Greater,
        (_, Value::Text(_)) => Ordering::Less,
        _ => left.number().unwrap_or(f64::INFINITY).total_cmp(&right.number().unwrap_or(f64::INFINITY)),
    }
}

fn sorted_keys(table: Slot<'_>, max_count: usize) -> Result<SortedKeys> {
    let keep_first = |keys: &mut Vec<Value>| {
        keys.sort_by(compare_keys);
        keys.truncate(max_count);
    };
    let mut first = Vec::new();
    let mut total = 0;
    table.pairs(|key, _| {
        total += 1;
        if key.value().is_some() && key.len() <= limits::KEY_BYTES {
            first.push(key.to()?);
        }
        // Sorting now and then keeps a huge table from being copied whole.
        if first.len() > 4 * max_count + 64 {
            keep_first(&mut first);
        }
        Ok(())
    })?;
    keep_first(&mut first);
    Ok(SortedKeys { first, total })
}

/// A value for a row, in which nil is blank.
fn cell(value: Slot<'_>) -> Result<Value> {
    match value.lua_type() {
        LuaType::Nil => Ok("".into()),
        LuaType::Number | LuaType::Bool => value.to(),
        _ => value.with_text(|text| Ok(Value::from(&*String::from_utf8_lossy(&text[..text.len().min(CELL_BYTES)])))),
    }
}

pub(super) struct ReadTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// With those that were not read.
    pub total_rows: usize,
}

/// Reads a list of lists, a list of records, or a table of either under names.
pub(super) fn read_table(table: Slot<'_>, columns: Option<Vec<String>>, max_rows: usize) -> Result<ReadTable> {
    if !table.is(LuaType::Table) {
        return Err(table.expected("a list of rows"));
    }
    let has_named_rows = table.len() == 0;
    let keys = if has_named_rows {
        sorted_keys(table, max_rows)?
    } else {
        SortedKeys { first: (1..=table.len().min(max_rows)).map(Value::from).collect(), total: table.len() }
    };
    let mut header = match columns {
        Some(columns) => columns,
        None => record_fields(table, &keys.first)?,
    };
    header.truncate(MAX_COLUMNS);

    let mut rows = Vec::new();
    for key in &keys.first {
        let mut cells = if has_named_rows { vec![key.clone()] } else { Vec::new() };
        table.get(to_lua(key), |row| read_row(row, &header, &mut cells))?;
        rows.push(cells);
    }
    let mut total_rows = keys.total;
    if has_named_rows && !header.is_empty() {
        header.insert(0, String::new());
    } else if !has_named_rows && header.is_empty() && starts_with_header(&rows) {
        header = rows.remove(0).iter().map(Value::to_string).collect();
        total_rows -= 1;
    }
    Ok(ReadTable { header, rows, total_rows })
}

fn is_record(row: Slot<'_>) -> bool {
    row.is(LuaType::Table) && row.len() == 0
}

/// The fields that any of these rows has: `id`, `name`, and then the others in order.
fn record_fields(table: Slot<'_>, row_keys: &[Value]) -> Result<Vec<String>> {
    let mut fields = Vec::new();
    for key in row_keys {
        table.get(to_lua(key), |row| {
            if is_record(row) {
                fields.extend(sorted_keys(row, MAX_COLUMNS)?.first.iter().map(Value::to_string));
            }
            Ok(())
        })?;
    }
    fields.sort();
    fields.dedup();
    fields.sort_by_key(|field| match field.as_str() {
        "id" => 0,
        "name" => 1,
        _ => 2,
    });
    Ok(fields)
}

fn read_row(row: Slot<'_>, header: &[String], cells: &mut Vec<Value>) -> Result<()> {
    if is_record(row) {
        for field in header {
            cells.push(row.get(LuaValue::text(field), cell)?);
        }
    } else if row.is(LuaType::Table) {
        row.items(row.len().min(MAX_COLUMNS), |value| {
            cells.push(cell(value)?);
            Ok(())
        })?;
    } else {
        cells.push(cell(row)?);
    }
    Ok(())
}

fn starts_with_header(rows: &[Vec<Value>]) -> bool {
    let is_all_text = |row: &[Value]| row.iter().all(|value| matches!(value, Value::Text(_)));
    matches!(rows, [first, second, ..] if is_all_text(first) && !is_all_text(second))
}

pub(super) struct Tree {
    rows: Vec<TreeRow>,
    max_rows: usize,
    /// Members that were met, and had no room.
    unread_rows: usize,
    /// The addresses of the tables that lead to the value at hand.
    ancestors: Vec<usize>,
}

pub(super) fn read_tree(value: Slot<'_>, max_rows: usize) -> Result<Tree> {
    let mut tree = Tree { rows: Vec::new(), max_rows, unread_rows: 0, ancestors: Vec::new() };
    if value.is(LuaType::Table) {
        tree.add_members(value)?;
    }
    if tree.rows.is_empty() {
        tree.add(value.type_name().into(), value)?;
    }
    Ok(tree)
}

impl Tree {
    /// The rows that were read, and then a blank for each that was not. Those are never drawn, only counted.
    pub fn into_rows(self) -> impl ExactSizeIterator<Item = TreeRow> {
        let total = self.rows.len() + self.unread_rows;
        let mut read_rows = self.rows.into_iter();
        let blank = || TreeRow { depth: 0, name: String::new(), value: "".into() };
        (0..total).map(move |_| read_rows.next().unwrap_or_else(blank))
    }

    fn add(&mut self, name: String, value: Slot<'_>) -> Result<()> {
        let depth = self.ancestors.len().saturating_sub(1);
        let shown = match value.lua_type() {
            LuaType::Table if self.ancestors.contains(&value.address()) => "(cycle)".into(),
            LuaType::Table if depth >= MAX_TREE_DEPTH => "{…}".into(),
            LuaType::Table => {
                let index = self.rows.len();
                self.rows.push(TreeRow { depth, name, value: "".into() });
                if self.add_members(value)? == 0 {
                    self.rows[index].value = "{}".into();
                }
                return Ok(());
            }
            LuaType::String => format!("\"{}\"", cell(value)?).into(),
            LuaType::Function | LuaType::Coroutine | LuaType::Nil => value.type_name().into(),
            _ => cell(value)?,
        };
        self.rows.push(TreeRow { depth, name, value: shown });
        Ok(())
    }

    /// Returns how many members the table has.
    fn add_members(&mut self, table: Slot<'_>) -> Result<usize> {
        let keys = sorted_keys(table, self.max_rows.saturating_sub(self.rows.len()))?;
        self.unread_rows += keys.total;
        self.ancestors.push(table.address());
        for key in &keys.first {
            if self.rows.len() < self.max_rows {
                self.unread_rows -= 1;
                table.get(to_lua(key), |value| self.add(key.to_string(), value))?;
            }
        }
        self.ancestors.pop();
        Ok(keys.total)
    }
}
