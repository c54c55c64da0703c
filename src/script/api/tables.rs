//! Lua tables as rows, for `ui.table` and `ui.inspect`. Only as many are read as the screen could show.

use std::cmp::Ordering;

use crate::error::{Result, fail};
use crate::limits;
use crate::script::args::item;
use crate::script::raw::{Item, Kind, Slot};
use crate::store::Value;
use crate::ui::MAX_COLUMNS;

const MAX_DEPTH: usize = 8;

/// The first `most` keys of a table, numbers before names, and the count of all its keys.
fn sorted_keys(table: Slot<'_>, most: usize) -> Result<(Vec<Value>, usize)> {
    let order = |a: &Value, b: &Value| match (a, b) {
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        (Value::Text(_), _) => Ordering::Greater,
        (_, Value::Text(_)) => Ordering::Less,
        _ => a.number().unwrap_or(f64::INFINITY).total_cmp(&b.number().unwrap_or(f64::INFINITY)),
    };
    let (mut keys, mut count) = (Vec::new(), 0);
    table.pairs(|key, _| {
        count += 1;
        if key.item().is_some() && key.len() <= limits::KEY_BYTES {
            keys.push(key.to()?);
        }
        if keys.len() > 4 * most + 64 {
            keys.sort_by(order);
            keys.truncate(most);
        }
        Ok(())
    })?;
    keys.sort_by(order);
    keys.truncate(most);
    Ok((keys, count))
}

/// A value for a row, in which nil is blank. Only as much text is copied as a row could show.
fn cell(value: Slot<'_>) -> Result<Value> {
    match value.kind() {
        Kind::Nil => Ok("".into()),
        Kind::Number | Kind::Bool => value.to(),
        _ => value.with_text(|text| Ok(Value::from(&*String::from_utf8_lossy(&text[..text.len().min(1024)])))),
    }
}

pub(super) struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub total: usize,
}

/// Reads a list of lists, a list of records, or a table of either under names.
pub(super) fn grid(table: Slot<'_>, columns: Option<Vec<String>>, most: usize) -> Result<Grid> {
    if table.kind() != Kind::Table {
        fail!("a list of rows expected, got {}", table.type_name());
    }
    let is_named = table.len() == 0;
    let (keys, total) = if is_named {
        sorted_keys(table, most)?
    } else {
        ((1..=table.len().min(most)).map(Value::from).collect(), table.len())
    };
    let is_record = |row: Slot<'_>| row.kind() == Kind::Table && row.len() == 0;
    let mut fields = Vec::new();
    for key in keys.iter().take(if columns.is_some() { 0 } else { most }) {
        table.get(item(key), |row| {
            fields.extend(
                if is_record(row) { sorted_keys(row, MAX_COLUMNS)?.0 } else { Vec::new() }.iter().map(Value::to_string),
            );
            Ok(())
        })?;
    }
    fields.sort_by(|a, b| (a != "id", a != "name", a).cmp(&(b != "id", b != "name", b)));
    fields.dedup();
    let mut header = columns.unwrap_or(fields);
    header.truncate(MAX_COLUMNS);

    let read = |key: &Value| {
        let mut cells = if is_named { vec![key.clone()] } else { Vec::new() };
        table.get(item(key), |row| match row.kind() {
            _ if is_record(row) => header
                .iter()
                .try_for_each(|name| row.get(Item::Bytes(name.as_bytes()), cell).map(|value| cells.push(value))),
            Kind::Table => row.items(row.len().min(MAX_COLUMNS), |value| cell(value).map(|value| cells.push(value))),
            _ => cell(row).map(|value| cells.push(value)),
        })?;
        Ok(cells)
    };
    let mut grid = Grid { rows: keys.iter().map(read).collect::<Result<_>>()?, header, total };
    let is_all_text = |row: &[Value]| row.iter().all(|value| matches!(value, Value::Text(_)));
    if is_named && !grid.header.is_empty() {
        grid.header.insert(0, String::new());
    } else if let [first, second, ..] = &grid.rows[..]
        && grid.header.is_empty()
        && !is_named
        && is_all_text(first)
        && !is_all_text(second)
    {
        grid.header = grid.rows.remove(0).iter().map(Value::to_string).collect();
        grid.total -= 1;
    }
    Ok(grid)
}

#[derive(Default)]
pub(super) struct Tree {
    /// A depth, a name and a value.
    pub rows: Vec<(usize, String, Value)>,
    pub beyond: usize,
    ancestors: Vec<usize>,
}

pub(super) fn tree(value: Slot<'_>, most: usize) -> Result<Tree> {
    let mut tree = Tree::default();
    if value.kind() == Kind::Table {
        tree.add_members(value, most)?;
    }
    if tree.rows.is_empty() {
        tree.add(value.type_name().into(), value, most)?;
    }
    Ok(tree)
}

impl Tree {
    fn add(&mut self, name: String, value: Slot<'_>, most: usize) -> Result<()> {
        let depth = self.ancestors.len().saturating_sub(1);
        let shown = match value.kind() {
            Kind::Table if self.ancestors.contains(&value.address()) => "(cycle)".into(),
            Kind::Table if depth >= MAX_DEPTH => "{…}".into(),
            Kind::Table => {
                let index = self.rows.len();
                self.rows.push((depth, name, "".into()));
                if self.add_members(value, most)? == 0 {
                    self.rows[index].2 = "{}".into();
                }
                return Ok(());
            }
            Kind::String => format!("\"{}\"", cell(value)?).into(),
            Kind::Function | Kind::Coroutine => value.type_name().into(),
            Kind::Nil => "nil".into(),
            _ => cell(value)?,
        };
        self.rows.push((depth, name, shown));
        Ok(())
    }

    /// Returns how many the table has.
    fn add_members(&mut self, table: Slot<'_>, most: usize) -> Result<usize> {
        let (keys, count) = sorted_keys(table, most.saturating_sub(self.rows.len()))?;
        self.beyond += count;
        self.ancestors.push(table.address());
        for key in &keys {
            if self.rows.len() < most {
                self.beyond -= 1;
                table.get(item(key), |value| self.add(key.to_string(), value, most))?;
            }
        }
        self.ancestors.pop();
        Ok(count)
    }
}
