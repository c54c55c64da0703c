//! Functions that scripts can call: how Lua enters one, and how it ends.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mlua::ffi::{self, lua_State};

use super::call::{Call, Return, Signature};
use super::context::{set_metatable_unfinalized, was_stopped, within};
use super::stack::Stack;
use super::value::LuaValue;
use crate::error::{Error, ErrorKind, Result, error};
use crate::script::location::located;

/// A binding's upvalues: the table that it is in, and what it replaced there.
const OWNER: c_int = ffi::lua_upvalueindex(1);
const ORIGINAL: c_int = ffi::lua_upvalueindex(2);
/// Lua takes an error with exactly this message for a lack of memory.
const LUA_MEMORY_ERROR: &str = "not enough memory";

/// What a binding does. Each has a type of its own, so that Lua enters its code with no look-up.
pub trait Body {
    type Data;
    const SIGNATURE: &'static Signature;

    fn run(call: &Call<'_, Self::Data>) -> Result<Return>;
}

/// A function that scripts can call.
pub struct Binding<D> {
    pub signature: &'static Signature,
    entry: ffi::lua_CFunction,
    /// The entry is sound only in a state that has this data.
    data: PhantomData<fn(&D)>,
}

impl<D> Binding<D> {
    pub const fn of<B: Body<Data = D>>() -> Self {
        Self { signature: B::SIGNATURE, entry: dispatch::<B>, data: PhantomData }
    }
}

unsafe extern "C-unwind" fn dispatch<B: Body>(state: *mut lua_State) -> c_int {
    // SAFETY: Lua is calling a closure that `install` made in a `Vm<B::Data>`.
    let call = unsafe { Call::new(state, B::SIGNATURE) };
    let ending = match catch_unwind(AssertUnwindSafe(|| B::run(&call))) {
        Ok(Ok(ending)) => Some(ending),
        Ok(Err(error)) => {
            call.prepare_error(error);
            None
        }
        Err(panic) => {
            drop(panic);
            call.prepare_error(error!(Other, "{} failed inside luahud; please report this bug", B::SIGNATURE.name));
            None
        }
    };
    // SAFETY: the binding has returned, so no destructor is live when Lua raises an error.
    unsafe {
        match ending {
            Some(ending) => call.finish(ending),
            None => {
                call.push_scratch();
                ffi::lua_error(state)
            }
        }
    }
}

impl<D> Call<'_, D> {
    /// Whether the first argument is the table that the binding is in, as it is after `ui:watch()`.
    #[inline(always)]
    pub fn has_owner_as_first_argument(&self) -> bool {
        // SAFETY: both indices are acceptable in a binding, and a raw comparison raises no error.
        unsafe { ffi::lua_rawequal(self.state, 1, OWNER) != 0 }
    }

    /// Leaves the message to raise in the scratch text. A full frame also stops the script, so `pcall` cannot go on.
    #[cold]
    fn prepare_error(&self, error: Error) {
        let message = match error.kind() {
            ErrorKind::OutOfMemory => LUA_MEMORY_ERROR.to_owned(),
            _ => located(self.location().as_ref(), error.message()),
        };
        self.context.scratch.set(message.into_bytes());
        if error.kind() == ErrorKind::FrameFull {
            self.context.stopped_at.replace(self.location());
            self.context.stop_cause.replace(Some(error));
            // SAFETY: a binding runs on the script's thread.
            unsafe { self.context.stop_switch.turn_on() };
        }
    }

    /// Returns the number of results that Lua is to take.
    ///
    /// # Safety
    ///
    /// Lua may raise an error here, so no destructor may be live between this and Lua.
    #[inline(always)]
    unsafe fn finish(&self, ending: Return) -> c_int {
        // SAFETY: the caller is ready for an error. Lua gives a call spare places, and every push leaves some.
        unsafe {
            match ending {
                Return::Nothing => 0,
                Return::Pushed => self.height() - self.argument_count() as c_int,
                Return::Numbers(first, second) => {
                    LuaValue::number(first).push(self.state);
                    LuaValue::number(second).push(self.state);
                    2
                }
                Return::ScratchText => {
                    self.push_scratch();
                    1
                }
                Return::CallOriginal => {
                    ffi::lua_settop(self.state, self.argument_count() as c_int);
                    ffi::lua_tocfunction(self.state, ORIGINAL).map_or(0, |original| original(self.state))
                }
            }
        }
    }

    /// # Safety
    ///
    /// As for [`finish`](Self::finish).
    unsafe fn push_scratch(&self) {
        // SAFETY: the caller is ready for an error. Lua copies the text before it runs a finalizer that could change it.
        unsafe {
            let scratch = &*self.context.scratch.as_ptr();
            ffi::lua_pushlstring(self.state, scratch.as_ptr().cast(), scratch.len());
        }
    }
}

impl<D> Stack<'_, D> {
    /// Puts each binding where its name says.
    ///
    /// The table `native` also gets the functions of `context`, and as `format`, Lua's own `string.format`.
    pub fn install<'b>(&self, bindings: impl Iterator<Item = &'b Binding<D>>) -> Result<()>
    where
        D: 'b,
    {
        // SAFETY: the closure owns nothing, and assigns only to tables.
        unsafe {
            self.protect(0, 0, |state| {
                const GLOBALS: c_int = 1;
                const NATIVE: c_int = 2;
                ffi::lua_pushglobaltable(state);
                ffi::luaL_getsubtable(state, GLOBALS, c"native".as_ptr());
                ffi::lua_pushcfunction(state, within::<D>);
                ffi::lua_setfield(state, NATIVE, c"within".as_ptr());
                ffi::lua_pushcfunction(state, was_stopped);
                ffi::lua_setfield(state, NATIVE, c"was_stopped".as_ptr());
                ffi::lua_pushcfunction(state, set_metatable_unfinalized);
                ffi::lua_setfield(state, NATIVE, c"set_metatable_unfinalized".as_ptr());
                ffi::lua_getfield(state, GLOBALS, c"string".as_ptr());
                ffi::lua_getfield(state, -1, c"format".as_ptr());
                ffi::lua_setfield(state, NATIVE, c"format".as_ptr());
            })?;
        }
        for binding in bindings {
            self.install_one(binding)?;
        }
        Ok(())
    }

    fn install_one(&self, binding: &Binding<D>) -> Result<()> {
        let name = binding.signature.name;
        let (table_name, field_name) = name.split_once('.').unwrap_or(("_G", name));
        // SAFETY: the closure only borrows, and assigns only to a table. The binding is for this type of state.
        unsafe {
            self.protect(0, 0, |state| {
                const GLOBALS: c_int = 1;
                const TABLE_NAME: c_int = 2;
                const TABLE: c_int = 3;
                const FIELD_NAME: c_int = 4;
                ffi::lua_pushglobaltable(state);
                LuaValue::text(table_name).push(state);
                ffi::luaL_getsubtable(state, GLOBALS, ffi::lua_tostring(state, TABLE_NAME));
                LuaValue::text(field_name).push(state);
                // These two become the upvalues `OWNER` and `ORIGINAL`.
                ffi::lua_pushvalue(state, TABLE);
                ffi::lua_pushvalue(state, FIELD_NAME);
                ffi::lua_rawget(state, TABLE);
                ffi::lua_pushcclosure(state, binding.entry, 2);
                ffi::lua_rawset(state, TABLE);
            })
        }
    }
}
