//! Values on their way into or out of Lua.

use std::ffi::c_int;

use mlua::ffi::{self, lua_State};

use crate::format::{self, Formatted};

/// A value that needs no Lua state of its own.
#[derive(Clone, Copy)]
pub enum LuaValue<'a> {
    Nil,
    Bool(bool),
    Integer(i64),
    Number(f64),
    Bytes(&'a [u8]),
    /// One of the tables that `Stack::push_tables` is making, counted from 0. Anywhere else it is nil.
    NewTable(u32),
}

/// A Lua value that is kept for as long as its state lives.
#[derive(Clone, Copy)]
pub struct Reference(pub(super) c_int);

impl<'a> LuaValue<'a> {
    /// A number, as an integer if it is whole.
    #[inline(always)]
    pub fn number(number: f64) -> Self {
        // Adding this rounds to a whole number in the low bits, far more cheaply than a conversion does.
        const SHIFT: f64 = (3u64 << 51) as f64;
        let shifted = number + SHIFT;
        let is_whole = shifted - SHIFT == number && number.abs() < SHIFT / 4.0;
        if is_whole { Self::Integer(shifted.to_bits() as i64 - SHIFT.to_bits() as i64) } else { Self::Number(number) }
    }

    pub fn text(text: &'a str) -> Self {
        Self::Bytes(text.as_bytes())
    }

    /// Appends what `tostring` would give.
    #[inline(always)]
    pub fn write_to(self, out: &mut Vec<u8>) -> Formatted {
        match self {
            Self::Nil => out.extend(b"nil"),
            Self::Bool(true) => out.extend(b"true"),
            Self::Bool(false) => out.extend(b"false"),
            Self::Bytes(bytes) => out.extend(bytes),
            Self::Integer(integer) => format::write_integer(integer, out),
            Self::Number(number) => return format::write_float(number, out),
            Self::NewTable(_) => return Formatted::Declined,
        }
        Formatted::Done
    }

    /// # Safety
    ///
    /// The stack must have room. A string needs memory, so pushing one can raise an error.
    #[inline(always)]
    pub(super) unsafe fn push(self, state: *mut lua_State) {
        // SAFETY: the caller promises room, and is ready for an error.
        unsafe {
            match self {
                Self::Nil | Self::NewTable(_) => ffi::lua_pushnil(state),
                Self::Bool(boolean) => ffi::lua_pushboolean(state, boolean.into()),
                Self::Integer(integer) => ffi::lua_pushinteger(state, integer),
                Self::Number(number) => ffi::lua_pushnumber(state, number),
                Self::Bytes(bytes) => _ = ffi::lua_pushlstring(state, bytes.as_ptr().cast(), bytes.len()),
            }
        }
    }
}
