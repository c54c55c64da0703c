//! One call from Lua to a binding: its arguments and its results.

use std::ffi::c_int;
use std::ops::Deref;

use mlua::ffi::{self, lua_State};

use super::slot::Slot;
use super::stack::Stack;
use super::value::LuaValue;
use crate::error::Result;

/// An index that Lua accepts, and that never holds a value.
const NO_VALUE: c_int = ffi::lua_upvalueindex(255);

pub struct Signature {
    /// Such as `text` or `hud.get`.
    pub name: &'static str,
    pub parameters: &'static [Parameter],
}

pub struct Parameter {
    /// Its name, in brackets if it may be left out. `...` stands for any further arguments.
    pub spelling: &'static str,
    /// Its type, as the Lua language server writes it.
    pub annotation: &'static str,
}

impl Signature {
    /// The most arguments that the function can use.
    pub const fn max_arguments(&self) -> usize {
        match self.parameters.last() {
            Some(last) if matches!(last.spelling.as_bytes(), b"...") => usize::MAX,
            _ => self.parameters.len(),
        }
    }
}

impl Parameter {
    pub fn name(&self) -> &'static str {
        self.spelling.trim_matches(['[', ']'])
    }
}

/// How a binding ends.
pub enum Return {
    Nothing,
    /// With the values that it has pushed.
    Pushed,
    /// With two numbers, as integers if they are whole.
    Numbers(f64, f64),
    /// With the scratch text as a string.
    ScratchText,
    /// By leaving the call to the standard function that it replaced.
    CallOriginal,
}

pub struct Call<'a, D> {
    stack: Stack<'a, D>,
    argument_count: c_int,
    signature: &'static Signature,
}

impl<'a, D> Deref for Call<'a, D> {
    type Target = Stack<'a, D>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.stack
    }
}

impl<D> Call<'_, D> {
    /// # Safety
    ///
    /// Lua must have just called a function on `state`, which belongs to a `Vm<D>`.
    #[inline(always)]
    pub(super) unsafe fn new(state: *mut lua_State, signature: &'static Signature) -> Self {
        // SAFETY: the caller promises that this coroutine is running.
        let stack = unsafe { Stack::new(state) };
        Self { argument_count: stack.height(), stack, signature }
    }

    #[inline(always)]
    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    #[inline(always)]
    pub fn argument_count(&self) -> usize {
        self.argument_count as usize
    }

    /// An argument, counted from 1. One that was not given is nil.
    #[inline(always)]
    pub fn slot(&self, position: usize) -> Slot<'_, D> {
        let is_given = position >= 1 && position <= self.argument_count();
        Slot { stack: &self.stack, index: if is_given { position as c_int } else { NO_VALUE } }
    }

    /// Ends a binding with these values.
    pub fn return_values<'v>(&self, values: impl IntoIterator<Item = LuaValue<'v>>) -> Result<Return> {
        for value in values {
            self.push(value)?;
        }
        Ok(Return::Pushed)
    }
}
