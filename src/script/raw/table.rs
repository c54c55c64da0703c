//! Reading tables. All reads are raw, so no metamethod runs.

use std::ffi::c_int;

use mlua::ffi;

use super::slot::{LuaType, Slot};
use super::stack::SPARE_PLACES;
use super::value::LuaValue;
use crate::error::{Result, fail};

impl<D> Slot<'_, D> {
    /// Checks that this is a table, and makes room to read it.
    fn prepare_table(self) -> Result<()> {
        if !self.is(LuaType::Table) {
            fail!(InvalidInput, "table expected, got {}", self.type_name());
        }
        self.stack.make_room()
    }

    /// Looks at one value of a table.
    pub fn get<T>(self, key: LuaValue<'_>, look: impl FnOnce(Slot<'_, D>) -> Result<T>) -> Result<T> {
        self.prepare_table()?;
        self.stack.push(key)?;
        // SAFETY: this is a table, and a raw read raises no error. It puts the value in the key's place.
        unsafe {
            ffi::lua_rawget(self.stack.state, self.index);
            self.stack.lend_top(look)
        }
    }

    /// Looks at the first `count` items of a list.
    #[inline(always)]
    pub fn items(self, count: usize, mut look: impl FnMut(Slot<'_, D>) -> Result<()>) -> Result<()> {
        self.prepare_table()?;
        let item_index = self.stack.height() + 1;
        for position in 1..=count {
            // SAFETY: this is a table, there is room, and a raw read raises no error. It pushes the item.
            unsafe {
                ffi::lua_rawgeti(self.stack.state, self.index, position as i64);
                self.stack.lend_from(item_index, &mut look)?;
            }
        }
        Ok(())
    }

    /// The first `count` items of a list, or as many of them as are numbers.
    pub fn numbers(self, count: usize) -> Result<Vec<f64>> {
        // Popping several items at once saves a call into Lua for each.
        const BATCH: usize = 8;
        const { assert!(BATCH <= SPARE_PLACES as usize) };
        self.prepare_table()?;
        let state = self.stack.state;
        let height = self.stack.height();
        let mut numbers = Vec::with_capacity(count);
        for position in 0..count {
            let place_in_batch = (position % BATCH) as c_int;
            // SAFETY: this is a table, there is room for a batch, and a raw read raises no error.
            unsafe {
                if place_in_batch == 0 {
                    ffi::lua_settop(state, height);
                }
                ffi::lua_rawgeti(state, self.index, position as i64 + 1);
            }
            let item = Slot { stack: self.stack, index: height + 1 + place_in_batch };
            let Some(number) = item.number() else { break };
            numbers.push(number);
        }
        // SAFETY: only what was pushed here is dropped.
        unsafe { ffi::lua_settop(state, height) };
        Ok(numbers)
    }

    /// Looks at each key and value of a table. If `look` runs Lua code that changes the table, that may be an error.
    #[inline(always)]
    pub fn pairs(self, mut look: impl FnMut(Slot<'_, D>, Slot<'_, D>) -> Result<()>) -> Result<()> {
        self.prepare_table()?;
        let state = self.stack.state;
        let key = Slot { stack: self.stack, index: self.stack.height() + 1 };
        let calls_at_start = self.stack.context.protected_calls.get();
        let mut visit_all = || loop {
            let has_next = if self.stack.context.protected_calls.get() == calls_at_start {
                // SAFETY: `lua_next` raises an error only for a key that the table has lost, and no Lua code has run.
                unsafe { ffi::lua_next(state, self.index) != 0 }
            } else {
                // SAFETY: this is a table, and the key is on top.
                unsafe { self.protected_next() }?
            };
            if !has_next {
                return Ok(());
            }
            // SAFETY: the value was pushed just now, above its key.
            unsafe { self.stack.lend_from(key.index + 1, |value| look(key, value)) }?;
        };
        // SAFETY: there is room for the first key, and only what was pushed here is dropped.
        unsafe {
            ffi::lua_pushnil(state);
            let result = visit_all();
            ffi::lua_settop(state, key.index - 1);
            result
        }
    }

    /// Puts the next key and its value in the place of the key on top. Returns whether there is a next key.
    ///
    /// # Safety
    ///
    /// This must be a table, and the caller must have pushed the key.
    #[cold]
    unsafe fn protected_next(self) -> Result<bool> {
        let mut has_next = false;
        self.push_copy()?;
        // SAFETY: the closure only borrows. Its arguments are the key and the table, and it leaves two results.
        unsafe {
            self.stack.protect(2, 2, |state| {
                ffi::lua_insert(state, 1);
                has_next = ffi::lua_next(state, 1) != 0;
                ffi::lua_settop(state, 3);
            })?;
        }
        Ok(has_next)
    }

    pub fn has_metatable(self) -> bool {
        if self.stack.make_room().is_err() {
            return false;
        }
        // SAFETY: there is room for the metatable, which is popped again.
        unsafe {
            let has_one = ffi::lua_getmetatable(self.stack.state, self.index) != 0;
            if has_one {
                ffi::lua_pop(self.stack.state, 1);
            }
            has_one
        }
    }
}
