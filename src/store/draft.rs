//! What only scripts need of a store: drafts, and the lines that have come.
//!
//! A draft is the store that a new version of a script runs against while it is on trial. If the version fails, its
//! writes are thrown away with the draft.

use super::{Loss, Store};

impl Store {
    /// A store that reads through to this one and keeps its own writes until [`commit`](Self::commit).
    pub(crate) fn draft(&self) -> Self {
        Self::with(self.0.clock.clone(), Some(self.clone()))
    }

    /// Moves a draft's writes to the real store.
    pub(crate) fn commit(&self) {
        let Some(parent) = &self.0.parent else { return };
        let draft = std::mem::take(&mut *self.table());
        let mut table = parent.table();
        for (key, mut entry) in draft.entries {
            if entry.reading.value.number().is_some() {
                // The last sample is the latest value, which is set below with its exact type.
                entry.history.pop_back();
            }
            for sample in entry.history {
                table.set(&key, sample.value.into(), "", sample.time);
            }
            table.set(&key, entry.reading.value, "", entry.reading.time);
        }
        for line in draft.log.starting_at(0) {
            table.log(&line);
        }
        for (loss, count) in draft.notices.losses() {
            table.lose(loss, count);
        }
    }

    /// Some of the received lines from number `next` on, which it advances. Lines that are gone are counted.
    pub(crate) fn received_since(&self, next: &mut u64, most: usize) -> Vec<String> {
        let mut table = self.root().table();
        let missed = table.received.first().saturating_sub(*next);
        if missed > 0 {
            table.lose(Loss::Skipped, missed);
        }
        let lines: Vec<String> = table.received.starting_at(*next).take(most).collect();
        *next += missed + lines.len() as u64;
        lines
    }
}
