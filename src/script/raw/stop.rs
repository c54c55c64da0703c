//! The switch that stops a running script. While it is off, it costs the script nothing.
//!
//! Turning it on gives a hook to every coroutine that is running, and the hook fails each further step. Lua allows a
//! hook to be set from a signal handler, but not from another thread. So the running coroutines form a list that a
//! handler can walk with no lock: each link lives in the native frame that runs its coroutine.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use mlua::ffi::{self, lua_State};

pub struct StopSwitch {
    is_on: AtomicBool,
    innermost: AtomicPtr<RunningCoroutine>,
    hook: ffi::lua_Hook,
}

/// A coroutine that is running, or waiting for one that it resumed.
struct RunningCoroutine {
    coroutine: *mut lua_State,
    outer: *const RunningCoroutine,
}

impl StopSwitch {
    pub(super) fn new(hook: ffi::lua_Hook) -> Self {
        Self { is_on: AtomicBool::new(false), innermost: AtomicPtr::default(), hook }
    }

    pub fn is_on(&self) -> bool {
        self.is_on.load(SeqCst)
    }

    /// Lets the script run again. Each hook that is left removes itself when it is next called.
    pub fn turn_off(&self) {
        self.is_on.store(false, SeqCst);
    }

    /// Makes every further step of the script raise an error. It neither locks nor allocates.
    ///
    /// # Safety
    ///
    /// This must be called on the script's own thread. It may be called from a signal handler there.
    pub unsafe fn turn_on(&self) {
        self.is_on.store(true, SeqCst);
        let mut next = self.innermost.load(SeqCst).cast_const();
        // SAFETY: the list belongs to this thread, and `while_running` unlinks each coroutine before it can end.
        unsafe {
            while let Some(link) = next.as_ref() {
                self.set_hook(link.coroutine);
                next = link.outer;
            }
        }
    }

    /// Keeps `coroutine` within the switch's reach while `run` runs.
    ///
    /// # Safety
    ///
    /// The coroutine must stay alive, and `run` must return: it may neither panic nor raise a Lua error.
    pub(super) unsafe fn while_running<T>(&self, coroutine: *mut lua_State, run: impl FnOnce() -> T) -> T {
        let outer = self.innermost.load(SeqCst);
        let link = RunningCoroutine { coroutine, outer };
        self.innermost.store(ptr::from_ref(&link).cast_mut(), SeqCst);
        if self.is_on() {
            // SAFETY: the caller promises that the coroutine is alive.
            unsafe { self.set_hook(coroutine) };
        }
        let result = run();
        self.innermost.store(outer, SeqCst);
        result
    }

    /// # Safety
    ///
    /// The coroutine must be alive, and belong to this thread.
    unsafe fn set_hook(&self, coroutine: *mut lua_State) {
        let events = ffi::LUA_MASKCOUNT | ffi::LUA_MASKCALL | ffi::LUA_MASKRET;
        // SAFETY: the caller's promise is all that this call needs.
        unsafe { ffi::lua_sethook(coroutine, Some(self.hook), events, 1) };
    }
}
