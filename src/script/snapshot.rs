//! A copy of `hud.state` that outlives its Lua state. Tables that are shared, or form a cycle, stay so.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::raw::{Call, Item, Kind, Slot};
use crate::error::{Error, Result, excerpt};
use crate::limits;

#[derive(Clone)]
enum Datum {
    Plain(Item<'static>),
    /// A part of the snapshot's text.
    Text(Range<usize>),
}

#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    /// Tables besides the first.
    inner_tables: u32,
    /// A table's number, a key and a value.
    entries: Vec<(u32, Datum, Datum)>,
    text: Vec<u8>,
}

/// What an entry counts for against the limit, besides its text.
const ENTRY_BYTES: usize = 32;

struct Copier {
    snapshot: Snapshot,
    seen: FxHashMap<usize, u32>,
    /// The same addresses, in the order of their numbers from 1.
    addresses: Vec<usize>,
    /// Fields that were too large, whose copying was in vain.
    wasted_bytes: usize,
    /// The snapshot's size before the field at hand.
    field_start: usize,
    /// The keys that lead to the value at hand.
    path: Vec<Datum>,
    losses: Vec<String>,
}

impl Snapshot {
    /// Copies what is plain data, and describes what is not.
    pub(super) fn take(state: Slot<'_>) -> (Self, Vec<String>) {
        let seen = FxHashMap::from_iter([(state.address(), 0)]);
        let mut copier = Copier {
            snapshot: Self::default(),
            seen,
            addresses: Vec::new(),
            wasted_bytes: 0,
            field_start: 0,
            path: Vec::new(),
            losses: Vec::new(),
        };
        // Each field stands or falls alone, and the simple ones go first, so that a huge one costs no other its place.
        for tables in [false, true] {
            let copied = state.pairs(|key, value| {
                if (value.kind() == Kind::Table) == tables {
                    copier.field(key, value);
                }
                Ok(())
            });
            if copied.is_err() {
                copier.lose(&format!("is {}, and must be a table", state.description()));
                break;
            }
        }
        (copier.snapshot, copier.losses)
    }

    fn item(&self, datum: &Datum) -> Item<'_> {
        match datum {
            Datum::Plain(item) => *item,
            Datum::Text(range) => Item::Bytes(&self.text[range.clone()]),
        }
    }

    pub(super) fn push(&self, call: &Call<'_>) -> Result<()> {
        let entries: Vec<_> = self
            .entries
            .iter()
            .map(|(table, key, value)| [Item::Table(*table), self.item(key), self.item(value)])
            .collect();
        call.push_tables(self.inner_tables + 1, &entries)
    }
}

impl Copier {
    fn field(&mut self, key: Slot<'_>, value: Slot<'_>) {
        let Snapshot { inner_tables, entries, text } = &self.snapshot;
        let (tables, entries, text) = (*inner_tables, entries.len(), text.len());
        self.field_start = entries * ENTRY_BYTES + text;
        if let Err(cause) = self.entry(0, key, value) {
            self.path.truncate(1);
            self.lose(cause.message());
            self.path.clear();
            self.wasted_bytes +=
                (self.snapshot.entries.len() - entries) * ENTRY_BYTES + self.snapshot.text.len() - text;
            self.snapshot.inner_tables = tables;
            self.snapshot.entries.truncate(entries);
            self.snapshot.text.truncate(text);
            self.addresses.drain(tables as usize..).for_each(|address| _ = self.seen.remove(&address));
        }
    }

    fn entry(&mut self, table: u32, key: Slot<'_>, value: Slot<'_>) -> Result<()> {
        let Some(key) = self.datum(key)? else { return Ok(()) };
        self.path.push(key.clone());
        if let Some(value) = self.datum(value)? {
            self.snapshot.entries.push((table, key, value));
        }
        self.path.pop();
        Ok(())
    }

    fn datum(&mut self, value: Slot<'_>) -> Result<Option<Datum>> {
        let Snapshot { entries, text, .. } = &mut self.snapshot;
        // Nothing can stop this work, so after a few fields that were too large, only small ones get a chance.
        let room = if self.wasted_bytes > 4 * limits::STATE_BYTES { self.field_start + (4 << 10) } else { usize::MAX };
        if entries.len() * ENTRY_BYTES + text.len() + value.bytes().map_or(0, <[u8]>::len)
            > room.min(limits::STATE_BYTES)
        {
            return Err(Error::new(format!("takes the state past its limit of {} MiB", limits::STATE_BYTES >> 20)));
        }
        Ok(match value.item() {
            Some(Item::Bytes(bytes)) => {
                text.extend(bytes);
                Some(Datum::Text(text.len() - bytes.len()..text.len()))
            }
            Some(Item::Bool(boolean)) => Some(Datum::Plain(Item::Bool(boolean))),
            Some(Item::Integer(integer)) => Some(Datum::Plain(Item::Integer(integer))),
            Some(Item::Number(number)) => Some(Datum::Plain(Item::Number(number))),
            _ => self.table(value)?.map(|table| Datum::Plain(Item::Table(table))),
        })
    }

    fn table(&mut self, value: Slot<'_>) -> Result<Option<u32>> {
        if value.kind() != Kind::Table {
            self.lose(&format!("holds {}, which is not plain data", value.description()));
            return Ok(None);
        }
        if let Some(&table) = self.seen.get(&value.address()) {
            return Ok(Some(table));
        }
        // Tables that are keys nest too, so each level has its place in the path.
        if self.path.len() >= 2 * limits::DEPTH {
            self.lose(&format!("is nested deeper than the limit of {}", limits::DEPTH));
            return Ok(None);
        }
        if value.has_metatable() {
            self.lose("has a metatable, which is not plain data");
        }
        self.snapshot.inner_tables += 1;
        let table = self.snapshot.inner_tables;
        self.seen.insert(value.address(), table);
        self.addresses.push(value.address());
        self.path.push(Datum::Plain(Item::Nil));
        value.pairs(|key, value| self.entry(table, key, value))?;
        self.path.pop();
        Ok(Some(table))
    }

    fn lose(&mut self, why: &str) {
        if self.losses.len() >= 4 {
            return;
        }
        let step = |key: &Datum| match self.snapshot.item(key) {
            Item::Nil => String::new(),
            Item::Bytes(name) => format!(".{}", String::from_utf8_lossy(&name[..name.len().min(64)])),
            Item::Integer(index) => format!("[{index}]"),
            _ => "[…]".into(),
        };
        let path = excerpt(&self.path.iter().map(step).collect::<String>());
        self.losses.push(format!("hud.state{path} {why}; that will not survive a reload, and the rest will"));
    }
}
