//! A copy of `hud.state` that outlives its Lua state. Tables that are shared, or form a cycle, stay so.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::raw::{LuaType, LuaValue, Slot, Stack, TableEntry};
use crate::error::{Result, excerpt, fail};
use crate::limits;

/// What an entry counts for against the limit, besides its text.
const ENTRY_BYTES: usize = 32;
/// Once this much has been copied in vain, each further field may take only `SMALL_FIELD_BYTES`.
const MAX_WASTED_BYTES: usize = 4 * limits::STATE_BYTES;
const SMALL_FIELD_BYTES: usize = 4 << 10;
const MAX_OMISSIONS: usize = 4;
/// The number of `hud.state` itself among the tables.
const ROOT: u32 = 0;

#[derive(Clone)]
enum SavedValue {
    Plain(LuaValue<'static>),
    /// A part of the snapshot's text.
    Text(Range<usize>),
}

#[derive(Clone)]
struct SavedEntry {
    table: u32,
    key: SavedValue,
    value: SavedValue,
}

#[derive(Clone, Default)]
pub(crate) struct StateSnapshot {
    /// Tables besides the root.
    inner_tables: u32,
    entries: Vec<SavedEntry>,
    text: Vec<u8>,
}

/// A snapshot, and a sentence about each thing that is not in it.
#[derive(Default)]
pub(crate) struct CopiedState {
    pub snapshot: StateSnapshot,
    pub omissions: Vec<String>,
}

impl StateSnapshot {
    fn bytes(&self) -> usize {
        self.entries.len() * ENTRY_BYTES + self.text.len()
    }

    fn lua_value(&self, saved: &SavedValue) -> LuaValue<'_> {
        match saved {
            SavedValue::Plain(value) => *value,
            SavedValue::Text(range) => LuaValue::Bytes(&self.text[range.clone()]),
        }
    }

    /// Pushes a new `hud.state`.
    pub(super) fn push<D>(&self, stack: &Stack<'_, D>) -> Result<()> {
        let to_lua = |entry: &SavedEntry| TableEntry {
            table: entry.table,
            key: self.lua_value(&entry.key),
            value: self.lua_value(&entry.value),
        };
        let entries: Vec<_> = self.entries.iter().map(to_lua).collect();
        stack.push_tables(self.inner_tables + 1, &entries)
    }
}

/// Copies what is plain data, and describes what is not.
pub(super) fn copy_state<D>(state: Slot<'_, D>) -> CopiedState {
    let mut copier = StateCopier::default();
    if !state.is(LuaType::Table) {
        copier.omit(&format!("is {}, and must be a table", state.description()));
    }
    copier.table_numbers.insert(state.address(), ROOT);
    // Each field stands or falls alone, and the simple ones go first, so that a huge one costs no other its place.
    for wants_tables in [false, true] {
        let _ = state.pairs(|key, value| {
            if value.is(LuaType::Table) == wants_tables {
                copier.copy_field(key, value);
            }
            Ok(())
        });
    }
    CopiedState { snapshot: copier.snapshot, omissions: copier.omissions }
}

#[derive(Default)]
struct StateCopier {
    snapshot: StateSnapshot,
    /// Each table that has been met, by its address.
    table_numbers: FxHashMap<usize, u32>,
    /// The addresses of the inner tables, in the order of their numbers.
    addresses: Vec<usize>,
    /// The size that the snapshot may reach with the field at hand.
    max_bytes: usize,
    /// What was copied of fields that turned out too large.
    wasted_bytes: usize,
    /// The keys that lead to the value at hand, with a nil before each level.
    path: Vec<SavedValue>,
    omissions: Vec<String>,
}

impl StateCopier {
    /// Copies one field of the root, or nothing of it.
    fn copy_field<D>(&mut self, key: Slot<'_, D>, value: Slot<'_, D>) {
        let tables_before = self.snapshot.inner_tables;
        let entries_before = self.snapshot.entries.len();
        let text_before = self.snapshot.text.len();
        let bytes_before = self.snapshot.bytes();
        self.max_bytes = limits::STATE_BYTES;
        // Nothing can stop this work, so after a few fields that were too large, only small ones get a chance.
        if self.wasted_bytes > MAX_WASTED_BYTES {
            self.max_bytes = self.max_bytes.min(bytes_before + SMALL_FIELD_BYTES);
        }
        let Err(error) = self.copy_entry(ROOT, key, value) else { return };
        self.path.truncate(1);
        self.omit(error.message());
        self.path.clear();
        self.wasted_bytes += self.snapshot.bytes() - bytes_before;
        self.snapshot.inner_tables = tables_before;
        self.snapshot.entries.truncate(entries_before);
        self.snapshot.text.truncate(text_before);
        for address in self.addresses.drain(tables_before as usize..) {
            self.table_numbers.remove(&address);
        }
    }

    fn copy_entry<D>(&mut self, table: u32, key: Slot<'_, D>, value: Slot<'_, D>) -> Result<()> {
        let Some(key) = self.copy_value(key)? else { return Ok(()) };
        self.path.push(key.clone());
        if let Some(value) = self.copy_value(value)? {
            self.snapshot.entries.push(SavedEntry { table, key, value });
        }
        self.path.pop();
        Ok(())
    }

    /// `None` is for a value that is not plain data.
    fn copy_value<D>(&mut self, value: Slot<'_, D>) -> Result<Option<SavedValue>> {
        if self.snapshot.bytes() + value.bytes().map_or(0, <[u8]>::len) > self.max_bytes {
            fail!(LimitExceeded, "takes the state past its limit of {} MiB", limits::STATE_BYTES >> 20);
        }
        let plain = match value.value() {
            Some(LuaValue::Bytes(bytes)) => {
                let start = self.snapshot.text.len();
                self.snapshot.text.extend(bytes);
                return Ok(Some(SavedValue::Text(start..start + bytes.len())));
            }
            Some(LuaValue::Bool(boolean)) => Some(LuaValue::Bool(boolean)),
            Some(LuaValue::Integer(integer)) => Some(LuaValue::Integer(integer)),
            Some(LuaValue::Number(number)) => Some(LuaValue::Number(number)),
            _ => self.copy_table(value)?.map(LuaValue::NewTable),
        };
        Ok(plain.map(SavedValue::Plain))
    }

    /// Returns the table's number.
    fn copy_table<D>(&mut self, value: Slot<'_, D>) -> Result<Option<u32>> {
        if !value.is(LuaType::Table) {
            self.omit(&format!("holds {}, which is not plain data", value.description()));
            return Ok(None);
        }
        if let Some(&table) = self.table_numbers.get(&value.address()) {
            return Ok(Some(table));
        }
        // Tables that are keys nest too, so each level has its own place in the path beside its key's.
        if self.path.len() >= 2 * limits::DEPTH {
            self.omit(&format!("is nested deeper than the limit of {}", limits::DEPTH));
            return Ok(None);
        }
        if value.has_metatable() {
            self.omit("has a metatable, which is not plain data");
        }
        self.snapshot.inner_tables += 1;
        let table = self.snapshot.inner_tables;
        self.table_numbers.insert(value.address(), table);
        self.addresses.push(value.address());
        self.path.push(SavedValue::Plain(LuaValue::Nil));
        value.pairs(|key, value| self.copy_entry(table, key, value))?;
        self.path.pop();
        Ok(Some(table))
    }

    fn omit(&mut self, reason: &str) {
        if self.omissions.len() >= MAX_OMISSIONS {
            return;
        }
        let spell_step = |key: &SavedValue| match self.snapshot.lua_value(key) {
            LuaValue::Nil => String::new(),
            LuaValue::Bytes(name) => format!(".{}", String::from_utf8_lossy(&name[..name.len().min(64)])),
            LuaValue::Integer(index) => format!("[{index}]"),
            _ => "[…]".into(),
        };
        let path = excerpt(&self.path.iter().map(spell_step).collect::<String>());
        self.omissions.push(format!("hud.state{path} {reason}; that will not survive a reload, and the rest will"));
    }
}
