//! What widgets remember from frame to frame, so that their layout stands still.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::panel::PanelWidths;
use super::table::TableColumn;

const MAX_ENTRIES: usize = 10_000;

/// Values by the hash of any id. A full table starts afresh, which only lets layouts shrink once.
#[derive(Default)]
pub(super) struct Remembered<T> {
    entries: FxHashMap<u64, T>,
}

impl<T: Default> Remembered<T> {
    pub fn entry(&mut self, id: impl Hash) -> &mut T {
        if self.entries.len() > MAX_ENTRIES {
            self.entries.clear();
        }
        self.entries.entry(FxBuildHasher.hash_one(id)).or_default()
    }
}

/// Each of these only ever grows.
#[derive(Default)]
pub(super) struct LayoutMemory {
    pub panel_widths: Remembered<PanelWidths>,
    pub table_columns: Remembered<TableColumn>,
    /// The most decimals that the numbers of each name have needed.
    pub decimals: Remembered<usize>,
    /// The power of ten that each bar with no maximum has reached.
    pub bar_powers: Remembered<f64>,
}
