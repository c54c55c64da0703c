//! Functions that scripts can call: how Lua enters one, and how it ends.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mlua::ffi::{self, lua_State};

use super::call::{Call, Item, push_raw};
use super::within;
use crate::error::{Error, Result, error};

pub struct Signature {
    /// Such as `text` or `hud.get`.
    pub name: &'static str,
    /// For messages. The last name also stands for any further arguments.
    pub parameters: &'static [&'static str],
}

impl Signature {
    /// Its table, and its field there.
    fn place(&self) -> (&'static str, &'static str) {
        self.name.split_once('.').unwrap_or(("_G", self.name))
    }
}

/// What a binding does. Each has a type of its own, so that Lua enters its code with no look-up.
pub trait Body {
    const SIGNATURE: &'static Signature;
    const RUN: fn(&Call<'_>) -> Result<Return>;
}

/// A function that scripts can call.
pub struct Binding {
    pub signature: &'static Signature,
    entry: ffi::lua_CFunction,
}

impl Binding {
    pub const fn of<B: Body>() -> Self {
        Self { signature: B::SIGNATURE, entry: dispatch::<B> }
    }
}

/// How a binding ends.
pub enum Return {
    /// With this many values, which it has pushed.
    Values(c_int),
    /// With the scratch text as a string.
    Scratch,
    /// By leaving the call to the standard function that it replaced.
    Original,
}

impl Return {
    pub const NOTHING: Result<Self> = Ok(Self::Values(0));
}

/// The table that the binding is in, and what it replaced there.
const OWNER: c_int = ffi::lua_upvalueindex(1);
const ORIGINAL: c_int = ffi::lua_upvalueindex(2);

unsafe extern "C-unwind" fn dispatch<B: Body>(state: *mut lua_State) -> c_int {
    // SAFETY: Lua is calling a closure that `install` made. No destructor is live when `leave` is called.
    unsafe {
        let call = Call::new(state, ffi::lua_gettop(state), B::SIGNATURE);
        let is_field = matches!(B::SIGNATURE.name.as_bytes(), [b'u', b'i', b'.', ..] | [b'h', b'u', b'd', b'.', ..]);
        let may_be_meant = B::SIGNATURE.name == "ui.inspect" && call.count() == 1;
        let outcome = if is_field && !may_be_meant && ffi::lua_rawequal(state, 1, OWNER) != 0 {
            call.prepare_error(Some(error!("call '{}' with a dot, not a colon", B::SIGNATURE.name)))
        } else {
            match catch_unwind(AssertUnwindSafe(|| B::RUN(&call))) {
                Ok(Ok(Return::Values(count))) => return count,
                Ok(Ok(outcome)) => Some(outcome),
                Ok(Err(cause)) => call.prepare_error(Some(cause)),
                Err(_) => call.prepare_error(None),
            }
        };
        call.leave(outcome)
    }
}

impl Call<'_> {
    /// Leaves the message in the scratch text, after the script's file and line. No cause means a panic.
    #[cold]
    fn prepare_error(&self, cause: Option<Error>) -> Option<Return> {
        let name = self.signature().name;
        let cause = cause.unwrap_or_else(|| error!("{name} failed inside luahud; this is a bug, please report it"));
        let start = self.place().map(|place| place.prefix()).unwrap_or_default();
        self.context.scratch.set(format!("{start}{cause}").into_bytes());
        // SAFETY: dropping values raises no error, and makes room for the message.
        unsafe { ffi::lua_settop(self.state, 0) };
        None
    }

    /// Returns to Lua. With no outcome, it raises the scratch text as an error.
    ///
    /// # Safety
    ///
    /// Lua may raise an error here, so no destructor may be live between this and Lua.
    unsafe fn leave(&self, outcome: Option<Return>) -> c_int {
        // SAFETY: the caller's promise. The scratch text is copied before a finalizer could change it.
        unsafe {
            match outcome {
                Some(Return::Values(count)) => count,
                Some(Return::Original) => {
                    ffi::lua_settop(self.state, self.count() as c_int);
                    ffi::lua_tocfunction(self.state, ORIGINAL).map_or(0, |original| original(self.state))
                }
                Some(Return::Scratch) | None => {
                    let scratch = &*self.context.scratch.as_ptr();
                    ffi::lua_pushlstring(self.state, scratch.as_ptr().cast(), scratch.len());
                    if outcome.is_none() { ffi::lua_error(self.state) } else { 1 }
                }
            }
        }
    }

    /// Puts each binding where its name says. The table `native` also gets `within`, and Lua's own `string.format`.
    pub fn install(&self, bindings: impl Iterator<Item = &'static Binding>) -> Result<()> {
        let places: Vec<(&Binding, (&str, &str))> =
            bindings.map(|binding| (binding, binding.signature.place())).collect();
        // SAFETY: the closure only borrows, and the bindings are static.
        unsafe {
            self.protect(0, 0, |state| {
                ffi::lua_pushglobaltable(state);
                ffi::luaL_getsubtable(state, 1, c"native".as_ptr());
                ffi::lua_pushcfunction(state, within);
                ffi::lua_setfield(state, 2, c"within".as_ptr());
                ffi::lua_getfield(state, 1, c"string".as_ptr());
                ffi::lua_getfield(state, 3, c"format".as_ptr());
                ffi::lua_setfield(state, 2, c"format".as_ptr());
                ffi::lua_settop(state, 1);
                for &(binding, (table, field)) in &places {
                    push_raw(state, Item::Bytes(table.as_bytes()));
                    ffi::luaL_getsubtable(state, 1, ffi::lua_tostring(state, 2));
                    push_raw(state, Item::Bytes(field.as_bytes()));
                    ffi::lua_pushvalue(state, 3);
                    ffi::lua_pushvalue(state, 4);
                    ffi::lua_rawget(state, 3);
                    ffi::lua_pushcclosure(state, binding.entry, 2);
                    ffi::lua_rawset(state, 3);
                    ffi::lua_settop(state, 1);
                }
            })
        }
    }
}
