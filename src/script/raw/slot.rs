//! One value on Lua's stack.

use std::ffi::c_int;

use mlua::ffi;

use super::stack::Stack;
use super::value::{LuaValue, Reference};
use crate::error::Result;
use crate::format::Formatted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LuaType {
    Nil,
    Bool,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Coroutine,
}

/// The value stays in its place for `'a`: the stack shrinks only when the closure that was lent a slot returns.
///
/// Its index is always one that Lua accepts, so the queries below, which raise no error, are always safe.
pub struct Slot<'a, D> {
    pub(super) stack: &'a Stack<'a, D>,
    pub(super) index: c_int,
}

impl<D> Clone for Slot<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for Slot<'_, D> {}

impl<D> Stack<'_, D> {
    /// Lends the value on top, and then pops it and whatever is above it.
    ///
    /// # Safety
    ///
    /// The caller must have pushed that value, and have no slot of it.
    #[inline(always)]
    pub(super) unsafe fn lend_top<T>(&self, look: impl FnOnce(Slot<'_, D>) -> T) -> T {
        // SAFETY: the caller makes the same promise.
        unsafe { self.lend_from(self.height(), look) }
    }

    /// As [`lend_top`](Self::lend_top), for a caller that knows the top's index.
    ///
    /// # Safety
    ///
    /// The same.
    #[inline(always)]
    pub(super) unsafe fn lend_from<T>(&self, index: c_int, look: impl FnOnce(Slot<'_, D>) -> T) -> T {
        let result = look(Slot { stack: self, index });
        // SAFETY: nothing from this index up can still be borrowed, and none of it is to be closed.
        unsafe { ffi::lua_settop(self.state, index - 1) };
        result
    }

    /// Compiles a chunk and keeps it.
    pub fn keep_chunk(&self, name: &str, code: &[u8]) -> Result<Reference> {
        self.push_chunk(name, code, false)?;
        // SAFETY: the chunk was pushed just now.
        unsafe { self.lend_top(|chunk| chunk.keep()) }
    }

    /// Looks at a kept value.
    pub fn with_kept<T>(&self, kept: Reference, look: impl FnOnce(Slot<'_, D>) -> Result<T>) -> Result<T> {
        self.make_room()?;
        // SAFETY: there is room, a raw read raises no error, and it pushes the value.
        unsafe {
            ffi::lua_rawgeti(self.state, ffi::LUA_REGISTRYINDEX, kept.0.into());
            self.lend_top(look)
        }
    }
}

impl<'a, D> Slot<'a, D> {
    #[inline(always)]
    pub fn stack(self) -> &'a Stack<'a, D> {
        self.stack
    }

    #[inline(always)]
    pub fn lua_type(self) -> LuaType {
        // SAFETY: this is a query.
        match unsafe { ffi::lua_type(self.stack.state, self.index) } {
            ffi::LUA_TBOOLEAN => LuaType::Bool,
            ffi::LUA_TNUMBER => LuaType::Number,
            ffi::LUA_TSTRING => LuaType::String,
            ffi::LUA_TTABLE => LuaType::Table,
            ffi::LUA_TFUNCTION => LuaType::Function,
            ffi::LUA_TUSERDATA | ffi::LUA_TLIGHTUSERDATA => LuaType::Userdata,
            ffi::LUA_TTHREAD => LuaType::Coroutine,
            _ => LuaType::Nil,
        }
    }

    #[inline(always)]
    pub fn is(self, lua_type: LuaType) -> bool {
        self.lua_type() == lua_type
    }

    /// Its type, as Lua names it.
    pub fn type_name(self) -> &'static str {
        match self.lua_type() {
            LuaType::Nil => "nil",
            LuaType::Bool => "boolean",
            LuaType::Number => "number",
            LuaType::String => "string",
            LuaType::Table => "table",
            LuaType::Function => "function",
            LuaType::Userdata => "userdata",
            LuaType::Coroutine => "thread",
        }
    }

    /// Its type in a sentence: "nil", or "a table".
    pub fn description(self) -> String {
        if self.is(LuaType::Nil) { "nil".into() } else { format!("a {}", self.type_name()) }
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        // SAFETY: this is a query.
        unsafe { ffi::lua_toboolean(self.stack.state, self.index) != 0 }
    }

    /// A number, or a string that spells one.
    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        let mut is_number = 0;
        // SAFETY: this is a query.
        let number = unsafe { ffi::lua_tonumberx(self.stack.state, self.index, &mut is_number) };
        (is_number != 0).then_some(number)
    }

    /// As [`number`](Self::number), if that is whole.
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        let mut is_integer = 0;
        // SAFETY: this is a query.
        let integer = unsafe { ffi::lua_tointegerx(self.stack.state, self.index, &mut is_integer) };
        (is_integer != 0).then_some(integer)
    }

    #[inline(always)]
    pub fn bytes(self) -> Option<&'a [u8]> {
        if !self.is(LuaType::String) {
            return None;
        }
        let mut length = 0;
        // SAFETY: asking a string for its bytes converts nothing, and they last as long as it is on the stack.
        unsafe {
            let start = ffi::lua_tolstring(self.stack.state, self.index, &mut length);
            Some(std::slice::from_raw_parts(start.cast(), length))
        }
    }

    /// The value, if it is nil, a boolean, a number or a string.
    #[inline(always)]
    pub fn value(self) -> Option<LuaValue<'a>> {
        match self.lua_type() {
            LuaType::Nil => Some(LuaValue::Nil),
            LuaType::Bool => Some(LuaValue::Bool(self.is_true())),
            // SAFETY: this is a query.
            LuaType::Number if unsafe { ffi::lua_isinteger(self.stack.state, self.index) } != 0 => {
                self.integer().map(LuaValue::Integer)
            }
            LuaType::Number => self.number().map(LuaValue::Number),
            _ => self.bytes().map(LuaValue::Bytes),
        }
    }

    /// A number that tells tables apart.
    pub fn address(self) -> usize {
        // SAFETY: this is a query.
        unsafe { ffi::lua_topointer(self.stack.state, self.index) as usize }
    }

    /// The length of a list or a string.
    pub fn len(self) -> usize {
        // SAFETY: this is a query.
        unsafe { ffi::lua_rawlen(self.stack.state, self.index) }
    }

    pub fn push_copy(self) -> Result<()> {
        self.stack.make_room()?;
        // SAFETY: there is room, and this call raises no error.
        unsafe { ffi::lua_pushvalue(self.stack.state, self.index) };
        Ok(())
    }

    /// Keeps the value beyond this call.
    pub fn keep(self) -> Result<Reference> {
        let mut kept = Reference(ffi::LUA_REFNIL);
        self.push_copy()?;
        // SAFETY: the closure only borrows, and pops its one argument.
        unsafe { self.stack.protect(1, 0, |state| kept.0 = ffi::luaL_ref(state, ffi::LUA_REGISTRYINDEX)) }?;
        Ok(kept)
    }

    /// Appends what `tostring` gives. That may run Lua code.
    #[inline(always)]
    pub fn write_to(self, out: &mut Vec<u8>) -> Result<()> {
        if self.value().is_some_and(|value| value.write_to(out) == Formatted::Done) {
            return Ok(());
        }
        // SAFETY: the closure owns nothing, and leaves a string.
        unsafe { self.write_converted(out, |state| _ = ffi::luaL_tolstring(state, 1, std::ptr::null_mut())) }
    }

    /// Appends `formatter(format, value)`, where the value is `replacement` if there is one. That may run Lua code.
    pub fn format_to(
        self,
        formatter: Reference,
        format: &[u8],
        replacement: Option<i64>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        // SAFETY: the closure only borrows, and leaves one result.
        unsafe {
            self.write_converted(out, |state| {
                ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, formatter.0.into());
                LuaValue::Bytes(format).push(state);
                match replacement {
                    Some(integer) => ffi::lua_pushinteger(state, integer),
                    None => ffi::lua_pushvalue(state, 1),
                }
                ffi::lua_call(state, 2, 1);
            })
        }
    }

    /// Runs `convert` on a copy of this value, at index 1, and appends the string that it leaves.
    ///
    /// # Safety
    ///
    /// As for `Stack::protect`, and `convert` must leave a result.
    unsafe fn write_converted(self, out: &mut Vec<u8>, convert: impl FnMut(*mut ffi::lua_State)) -> Result<()> {
        self.push_copy()?;
        // SAFETY: the caller vouches for `convert`, whose result is then on top.
        unsafe {
            self.stack.protect(1, 1, convert)?;
            self.stack.lend_top(|text| out.extend(text.bytes().unwrap_or_default()));
        }
        Ok(())
    }
}
