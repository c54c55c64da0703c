//! The stack of one Lua coroutine, and what can be pushed on it.

use std::ffi::{CString, c_int};

use mlua::ffi::{self, lua_State};

use super::context::{Context, location};
use super::value::LuaValue;
use crate::error::{Error, ErrorKind, Result, error, excerpt, fail};
use crate::limits;
use crate::script::location::Location;

/// The free places that [`Stack::make_room`] ensures. No method here uses them all, so a few always remain.
pub(super) const SPARE_PLACES: c_int = 12;
/// A longer message from Lua is cut.
pub(super) const MESSAGE_BYTES: usize = 4096;

pub struct Stack<'a, D> {
    pub(super) state: *mut lua_State,
    pub(super) context: &'a Context<D>,
}

/// One assignment that [`Stack::push_tables`] makes.
pub struct TableEntry<'a> {
    /// Which of the new tables, counted from 0.
    pub table: u32,
    pub key: LuaValue<'a>,
    pub value: LuaValue<'a>,
}

impl<'a, D> Stack<'a, D> {
    /// # Safety
    ///
    /// `state` must be the running coroutine of a live `Vm<D>`, or an idle one.
    #[inline(always)]
    pub(super) unsafe fn new(state: *mut lua_State) -> Self {
        // SAFETY: the caller promises that the state is of this type of `Vm`.
        Self { state, context: unsafe { Context::of(state) } }
    }

    /// The data that all bindings share.
    #[inline(always)]
    pub fn data(&self) -> &'a D {
        &self.context.data
    }

    /// The line of the script that is running.
    pub fn location(&self) -> Option<Location> {
        // SAFETY: the state is alive.
        unsafe { location(self.state) }
    }

    pub fn is_stopped(&self) -> bool {
        self.context.stop_switch.is_on()
    }

    /// The index of the last value.
    #[inline(always)]
    pub(super) fn height(&self) -> c_int {
        // SAFETY: the state is alive.
        unsafe { ffi::lua_gettop(self.state) }
    }

    /// Lends the scratch text, emptied. What `work` leaves in it is what `Return::ScratchText` returns.
    #[inline(always)]
    pub fn with_scratch<T>(&self, work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let mut scratch = self.context.scratch.take();
        scratch.clear();
        if scratch.capacity() > limits::TEXT_BYTES {
            scratch = Vec::new();
        }
        let result = work(&mut scratch);
        self.context.scratch.set(scratch);
        result
    }

    #[inline(always)]
    pub(super) fn make_room(&self) -> Result<()> {
        // SAFETY: this call raises no error.
        if unsafe { ffi::lua_checkstack(self.state, SPARE_PLACES) } == 0 {
            fail!(StackOverflow, "stack overflow");
        }
        Ok(())
    }

    /// Runs `work` on the last `arguments` values, and keeps the last `results` that it leaves.
    ///
    /// # Safety
    ///
    /// `work` must use the stack correctly, must not panic, and must own nothing that has a destructor.
    pub(super) unsafe fn protect<F: FnMut(*mut lua_State)>(
        &self,
        arguments: c_int,
        results: c_int,
        mut work: F,
    ) -> Result<()> {
        unsafe extern "C-unwind" fn run<F: FnMut(*mut lua_State)>(state: *mut lua_State) -> c_int {
            // SAFETY: `protect` pushed the closure's address and the count of results, last.
            unsafe {
                let work = ffi::lua_touserdata(state, -2).cast::<F>();
                let results = ffi::lua_tointeger(state, -1);
                ffi::lua_pop(state, 2);
                (*work)(state);
                results as c_int
            }
        }
        self.make_room()?;
        self.context.protected_calls.update(|count| count + 1);
        // SAFETY: there is room, and none of these calls raises an error.
        unsafe {
            ffi::lua_pushcfunction(self.state, run::<F>);
            ffi::lua_insert(self.state, -1 - arguments);
            ffi::lua_pushlightuserdata(self.state, (&raw mut work).cast());
            ffi::lua_pushinteger(self.state, results.into());
            let status = ffi::lua_pcall(self.state, arguments + 2, results, 0);
            self.check_status(status)
        }
    }

    /// Pops the error that a failed call has left.
    ///
    /// # Safety
    ///
    /// `status` must be that of a protected call which has just returned.
    unsafe fn check_status(&self, status: c_int) -> Result<()> {
        if status == ffi::LUA_OK {
            return Ok(());
        }
        // SAFETY: the error is on top. Asking a string for its bytes converts nothing, and they are copied at once.
        unsafe {
            let message = if ffi::lua_type(self.state, -1) == ffi::LUA_TSTRING {
                let mut length = 0;
                let start = ffi::lua_tolstring(self.state, -1, &mut length).cast::<u8>();
                String::from_utf8_lossy(std::slice::from_raw_parts(start, length.min(MESSAGE_BYTES))).into_owned()
            } else {
                let type_name = std::ffi::CStr::from_ptr(ffi::luaL_typename(self.state, -1));
                format!("an error of the type {}", type_name.to_string_lossy())
            };
            ffi::lua_pop(self.state, 1);
            Err(Error::with_kind(self.kind_of_status(status), message))
        }
    }

    pub(super) fn kind_of_status(&self, status: c_int) -> ErrorKind {
        if status == ffi::LUA_ERRMEM && self.context.memory.has_refused() {
            ErrorKind::OutOfMemory
        } else {
            ErrorKind::Script
        }
    }

    pub fn push(&self, value: LuaValue<'_>) -> Result<()> {
        if matches!(value, LuaValue::Bytes(_)) {
            // SAFETY: the closure only borrows, and leaves one result.
            return unsafe { self.protect(0, 1, |state| value.push(state)) };
        }
        self.make_room()?;
        // SAFETY: there is room, and only a string can raise an error.
        unsafe { value.push(self.state) };
        Ok(())
    }

    pub fn push_list<'v>(&self, items: impl IntoIterator<Item = LuaValue<'v>>) -> Result<()> {
        // The iterator is the caller's code, which could panic, so it runs before Lua is entered.
        let items: Vec<LuaValue<'_>> = items.into_iter().collect();
        // SAFETY: the closure only borrows, and each item is popped into the table.
        unsafe {
            self.protect(0, 1, |state| {
                ffi::lua_createtable(state, items.len() as c_int, 0);
                for (index, item) in (1..).zip(&items) {
                    item.push(state);
                    ffi::lua_rawseti(state, -2, index);
                }
            })
        }
    }

    /// Makes `count` tables, fills them, and pushes the first.
    pub fn push_tables(&self, count: u32, entries: &[TableEntry<'_>]) -> Result<()> {
        const ALL_TABLES: c_int = 1;
        const TARGET: c_int = 2;
        // SAFETY: the closure only borrows, and assigns only to what it has checked to be a table.
        unsafe {
            self.protect(0, 1, |state| {
                let push = |value: LuaValue<'_>| match value {
                    LuaValue::NewTable(number) => _ = ffi::lua_rawgeti(state, ALL_TABLES, i64::from(number) + 1),
                    other => other.push(state),
                };
                ffi::lua_createtable(state, count as c_int, 0);
                for index in 1..=count {
                    ffi::lua_createtable(state, 0, 0);
                    ffi::lua_rawseti(state, ALL_TABLES, index.into());
                }
                for entry in entries {
                    push(LuaValue::NewTable(entry.table));
                    ffi::luaL_checktype(state, TARGET, ffi::LUA_TTABLE);
                    push(entry.key);
                    push(entry.value);
                    ffi::lua_rawset(state, TARGET);
                    ffi::lua_settop(state, ALL_TABLES);
                }
                push(LuaValue::NewTable(0));
            })
        }
    }

    /// Compiles a chunk and pushes it, without running it.
    pub fn push_chunk(&self, name: &str, code: &[u8], allows_bytecode: bool) -> Result<()> {
        let name = CString::new(name).map_err(|_| error!(InvalidInput, "the name '{}' has a NUL", excerpt(name)))?;
        let mode = if allows_bytecode { c"bt" } else { c"t" };
        self.make_room()?;
        self.context.protected_calls.update(|count| count + 1);
        // SAFETY: there is room, and loading catches its own errors.
        unsafe {
            let status =
                ffi::luaL_loadbufferx(self.state, code.as_ptr().cast(), code.len(), name.as_ptr(), mode.as_ptr());
            self.check_status(status)
        }
    }

    /// Runs a whole cycle of the collector, and so the script's finalizers.
    pub fn collect_garbage(&self) -> Result<()> {
        // SAFETY: the closure owns nothing, and leaves the stack alone.
        unsafe { self.protect(0, 0, |state| _ = ffi::lua_gc(state, ffi::LUA_GCCOLLECT)) }
    }
}
