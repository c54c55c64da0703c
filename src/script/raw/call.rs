//! One call from Lua to a binding: its arguments and its results.

use std::any::TypeId;
use std::ffi::{CStr, c_int};

use mlua::ffi::{self, lua_State};

use super::binding::{Return, Signature};
use super::slot::Slot;
use super::{Context, context, place};
use crate::error::{Error, Result, error, excerpt};
use crate::script::fault::Place;
use crate::script::host::Host;

/// A value to give to Lua.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Nil,
    Bool(bool),
    Integer(i64),
    Number(f64),
    Bytes(&'a [u8]),
    /// One of the tables that [`Call::push_tables`] is making, from 0.
    Table(u32),
}

impl Item<'_> {
    /// A number, as an integer if it is whole.
    #[inline(always)]
    pub fn of(number: f64) -> Self {
        // Adding this rounds to a whole number in the low bits, far more cheaply than a conversion does.
        const SHIFT: f64 = (3u64 << 51) as f64;
        let shifted = number + SHIFT;
        let is_whole = shifted - SHIFT == number && number.abs() < SHIFT / 4.0;
        if is_whole { Self::Integer(shifted.to_bits() as i64 - SHIFT.to_bits() as i64) } else { Self::Number(number) }
    }
}

/// A Lua value that is kept for as long as its state lives.
#[derive(Clone, Copy)]
pub struct Ref(pub(super) c_int);

pub struct Call<'a> {
    pub(super) state: *mut lua_State,
    pub(super) context: &'a Context,
    count: c_int,
    signature: &'static Signature,
}

/// An index that Lua accepts, and that never holds a value.
const NO_VALUE: c_int = ffi::lua_upvalueindex(255);
/// Userdata starts with this, so that ours can be told from a file or a native module's.
pub(super) const TAG: u64 = u64::from_le_bytes(*b"luahud\xFF\0");

#[repr(C)]
pub(super) struct Object<T> {
    pub tag: u64,
    pub kind: TypeId,
    pub value: T,
}

/// # Safety
///
/// The stack must have room. A string can raise an error, and a table needs the list of tables at index 1.
#[inline(always)]
pub(super) unsafe fn push_raw(state: *mut lua_State, item: Item<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        match item {
            Item::Nil => ffi::lua_pushnil(state),
            Item::Bool(boolean) => ffi::lua_pushboolean(state, boolean.into()),
            Item::Integer(integer) => ffi::lua_pushinteger(state, integer),
            Item::Number(number) => ffi::lua_pushnumber(state, number),
            Item::Bytes(bytes) => _ = ffi::lua_pushlstring(state, bytes.as_ptr().cast(), bytes.len()),
            Item::Table(index) => _ = ffi::lua_rawgeti(state, 1, i64::from(index) + 1),
        }
    }
}

impl<'a> Call<'a> {
    /// # Safety
    ///
    /// `state` must be alive, with `count` arguments on its stack.
    #[inline(always)]
    pub(super) unsafe fn new(state: *mut lua_State, count: c_int, signature: &'static Signature) -> Self {
        // SAFETY: the caller's promise.
        Self { state, context: unsafe { context(state) }, count, signature }
    }

    /// # Safety
    ///
    /// `state` must be an idle thread of a live state.
    pub(super) unsafe fn outside(state: *mut lua_State) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::new(state, 0, &Signature { name: "luahud", parameters: &[] }) }
    }

    #[inline(always)]
    pub fn host(&self) -> &'a Host {
        &self.context.host
    }

    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    /// The number of arguments.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// An argument, from 1. One that was not given is nil.
    #[inline(always)]
    pub fn slot(&self, position: usize) -> Slot<'_> {
        Slot { call: self, index: if position <= self.count() { position as c_int } else { NO_VALUE } }
    }

    /// What was pushed last.
    #[inline(always)]
    pub(super) fn top(&self) -> Slot<'_> {
        // SAFETY: the state is alive.
        Slot { call: self, index: unsafe { ffi::lua_gettop(self.state) } }
    }

    /// The line of the script that made this call.
    pub fn place(&self) -> Option<Place> {
        // SAFETY: the state is alive.
        unsafe { place(self.state) }
    }

    /// Whether the script has been stopped.
    pub fn is_stopped(&self) -> bool {
        self.context.stopped_at.borrow().is_some() || self.host().env.watchdog.has_stopped()
    }

    /// Lends the scratch text, emptied. What `work` leaves in it is what [`Return::Scratch`] returns.
    #[inline(always)]
    pub fn with_scratch<T>(&self, work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let mut scratch = self.context.scratch.take();
        scratch.clear();
        if scratch.capacity() > crate::limits::TEXT_BYTES {
            scratch = Vec::new();
        }
        let result = work(&mut scratch);
        self.context.scratch.set(scratch);
        result
    }

    #[inline(always)]
    pub(super) fn make_room(&self) -> Result<()> {
        // SAFETY: this raises no error.
        if unsafe { ffi::lua_checkstack(self.state, 8) } == 0 { Err(Error::new("stack overflow")) } else { Ok(()) }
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
                let (work, results) = (ffi::lua_touserdata(state, -2).cast::<F>(), ffi::lua_tointeger(state, -1));
                ffi::lua_pop(state, 2);
                (*work)(state);
                results as c_int
            }
        }
        self.make_room()?;
        // SAFETY: there is room, and none of these calls raises an error.
        unsafe {
            ffi::lua_pushcfunction(self.state, run::<F>);
            ffi::lua_insert(self.state, -1 - arguments);
            ffi::lua_pushlightuserdata(self.state, (&raw mut work).cast());
            ffi::lua_pushinteger(self.state, results.into());
            if ffi::lua_pcall(self.state, arguments + 2, results, 0) == ffi::LUA_OK {
                Ok(())
            } else {
                Err(self.pop_error())
            }
        }
    }

    /// # Safety
    ///
    /// An error value must be on top.
    #[cold]
    unsafe fn pop_error(&self) -> Error {
        let message =
            self.top().bytes().map(|bytes| String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).into_owned());
        let error = Error::new(message.unwrap_or_else(|| format!("an error that is {}", self.top().description())));
        // SAFETY: the caller's promise.
        unsafe { ffi::lua_pop(self.state, 1) };
        error
    }

    pub fn push(&self, item: Item<'_>) -> Result<()> {
        self.make_room()?;
        // SAFETY: there is room, and only a string can raise an error.
        unsafe {
            match item {
                Item::Bytes(_) => return self.protect(0, 1, |state| push_raw(state, item)),
                Item::Table(_) => push_raw(self.state, Item::Nil),
                _ => push_raw(self.state, item),
            }
        }
        Ok(())
    }

    /// Ends a binding with these values.
    pub fn give<'i>(&self, items: impl IntoIterator<Item = Item<'i>>) -> Result<Return> {
        items.into_iter().try_fold(0, |count, item| self.push(item).map(|()| count + 1)).map(Return::Values)
    }

    /// Ends a binding that has pushed nothing else with two numbers, as integers if they are whole.
    #[inline(always)]
    pub fn give_pair(&self, numbers: [f64; 2]) -> Result<Return> {
        for number in numbers {
            // SAFETY: Lua calls a function with room for twenty values.
            unsafe { push_raw(self.state, Item::of(number)) };
        }
        Ok(Return::Values(2))
    }

    /// Pushes a list with one item, which must not be a table, for each of `values`.
    pub fn push_list<T>(&self, values: &[T], item: impl Fn(&T) -> Item<'_>) -> Result<()> {
        // SAFETY: the closure only borrows, and each item is popped into the table.
        unsafe {
            self.protect(0, 1, |state| {
                ffi::lua_createtable(state, values.len() as c_int, 0);
                for (index, value) in values.iter().enumerate() {
                    push_raw(state, item(value));
                    ffi::lua_rawseti(state, -2, index as i64 + 1);
                }
            })
        }
    }

    /// Makes `count` tables, sets each `[table, key, value]`, and pushes the first table.
    pub fn push_tables(&self, count: u32, entries: &[[Item<'_>; 3]]) -> Result<()> {
        // SAFETY: the closure only borrows, the list of tables is at index 1, and only a table is assigned to.
        unsafe {
            self.protect(0, 1, |state| {
                ffi::lua_createtable(state, count as c_int, 0);
                for index in 1..=count {
                    ffi::lua_createtable(state, 0, 0);
                    ffi::lua_rawseti(state, 1, index.into());
                }
                for entry in entries {
                    entry.iter().for_each(|&item| push_raw(state, item));
                    ffi::luaL_checktype(state, 2, ffi::LUA_TTABLE);
                    ffi::lua_rawset(state, 2);
                    ffi::lua_settop(state, 1);
                }
                push_raw(state, Item::Table(0));
            })
        }
    }

    /// Pushes a value that only [`Slot::object`] can read. `name` is its type in messages.
    pub fn push_object<T: Copy + 'static>(&self, name: &CStr, value: T) -> Result<()> {
        const { assert!(align_of::<Object<T>>() <= 8) };
        // SAFETY: the new block has the size and alignment of what is written to it.
        unsafe {
            self.protect(0, 1, |state| {
                let block = ffi::lua_newuserdatauv(state, size_of::<Object<T>>(), 0);
                block.cast::<Object<T>>().write(Object { tag: TAG, kind: TypeId::of::<T>(), value });
                if ffi::luaL_newmetatable(state, name.as_ptr()) != 0 {
                    ffi::lua_pushboolean(state, 0);
                    ffi::lua_setfield(state, -2, c"__metatable".as_ptr());
                }
                ffi::lua_setmetatable(state, -2);
            })
        }
    }

    /// Compiles a chunk and pushes it, without running it.
    pub fn push_chunk(&self, name: &str, code: &[u8], allows_binary: bool) -> Result<()> {
        let name = std::ffi::CString::new(name).map_err(|_| error!("the name '{}' has a NUL in it", excerpt(name)))?;
        let mode = if allows_binary { c"bt" } else { c"t" };
        self.make_room()?;
        // SAFETY: there is room, and loading catches its own errors.
        unsafe {
            match ffi::luaL_loadbufferx(self.state, code.as_ptr().cast(), code.len(), name.as_ptr(), mode.as_ptr()) {
                ffi::LUA_OK => Ok(()),
                _ => Err(self.pop_error()),
            }
        }
    }

    /// Keeps a chunk that is compiled from `code`.
    pub fn keep_chunk(&self, name: &str, code: &[u8]) -> Result<Ref> {
        self.push_chunk(name, code, false)?;
        self.top().keep()
    }

    /// Looks at a kept value.
    pub fn with_kept<T>(&self, kept: Ref, look: impl FnOnce(Slot<'_>) -> Result<T>) -> Result<T> {
        self.make_room()?;
        // SAFETY: there is room, and this raises no error.
        unsafe { ffi::lua_rawgeti(self.state, ffi::LUA_REGISTRYINDEX, kept.0.into()) };
        self.top().consume(look)
    }
}
