//! One script's memory: what Lua allocates, and what its images, sheets and fonts hold.

use std::cell::Cell;
use std::rc::Rc;

use crate::error::{Result, fail};

/// Lua cannot even start with less.
const LEAST_LIMIT: usize = 1 << 20;

pub(super) struct MemoryBudget {
    limit: usize,
    lua_bytes: Cell<usize>,
    asset_bytes: Cell<usize>,
    /// A script can raise an error that looks like Lua's own for lack of memory. This tells the two apart.
    has_refused: Cell<bool>,
}

/// Memory that counts against a budget until this is dropped.
pub(super) struct Reservation {
    budget: Rc<MemoryBudget>,
    bytes: usize,
}

impl MemoryBudget {
    pub fn new(limit: usize) -> Rc<Self> {
        Rc::new(Self {
            limit: limit.max(LEAST_LIMIT),
            lua_bytes: Cell::new(0),
            asset_bytes: Cell::new(0),
            has_refused: Cell::new(false),
        })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn asset_bytes(&self) -> usize {
        self.asset_bytes.get()
    }

    #[inline]
    pub fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.limit.saturating_sub(self.lua_bytes.get() + self.asset_bytes.get())
    }

    /// Takes note that a block of Lua's has changed its size.
    #[inline]
    pub fn note_resize(&self, old_bytes: usize, new_bytes: usize) {
        self.lua_bytes.set(self.lua_bytes.get() + new_bytes - old_bytes);
    }

    pub fn note_refusal(&self) {
        self.has_refused.set(true);
    }

    /// Whether memory has been refused since [`forget_refusals`](Self::forget_refusals).
    pub fn has_refused(&self) -> bool {
        self.has_refused.get()
    }

    pub fn forget_refusals(&self) {
        self.has_refused.set(false);
    }

    /// Counts the memory of an image, a sheet or a font.
    pub fn reserve(self: &Rc<Self>, bytes: usize) -> Result<Reservation> {
        if !self.has_room_for(bytes) {
            self.note_refusal();
            fail!(OutOfMemory, "not enough memory");
        }
        self.asset_bytes.set(self.asset_bytes.get() + bytes);
        Ok(Reservation { budget: self.clone(), bytes })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.asset_bytes.set(self.budget.asset_bytes.get() - self.bytes);
    }
}
