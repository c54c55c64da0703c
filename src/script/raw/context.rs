//! What every function of one Lua state can reach, and the functions that Lua calls back for memory and for stops.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};

use super::stop::StopSwitch;
use crate::error::Error;
use crate::script::location::Location;
use crate::script::memory::MemoryBudget;

/// How many calls up from an error a line of the script is looked for.
const LOCATION_LEVELS: c_int = 64;

/// A pointer to this is in the extra space of the state and of each of its coroutines.
pub(super) struct Context<D> {
    pub data: D,
    /// Text that a binding builds.
    pub scratch: Cell<Vec<u8>>,
    pub memory: Rc<MemoryBudget>,
    /// mlua's allocator, and the pointer that it takes.
    pub allocator: ffi::lua_Alloc,
    pub allocator_data: *mut c_void,
    pub stop_switch: Arc<StopSwitch>,
    /// The line that the script had reached when it was stopped.
    pub stopped_at: RefCell<Option<Location>>,
    /// Why a binding stopped the script, if one did.
    pub stop_cause: RefCell<Option<Error>>,
    /// Counts the calls from Rust in which Lua code may have run.
    pub protected_calls: Cell<u64>,
}

impl<D> Context<D> {
    /// # Safety
    ///
    /// `state` must belong to a live `Vm<D>`.
    #[inline]
    pub unsafe fn of<'a>(state: *mut lua_State) -> &'a Self {
        // SAFETY: `Vm::new` put the pointer there, and Lua copies it to every coroutine.
        unsafe { &**ffi::lua_getextraspace(state).cast::<*const Self>() }
    }
}

/// Lua's allocator: mlua's, within the script's budget.
pub(super) unsafe extern "C" fn allocate<D>(
    context: *mut c_void,
    block: *mut c_void,
    old_size: usize,
    new_size: usize,
) -> *mut c_void {
    // SAFETY: the context outlives its time as the allocator's data.
    let context = unsafe { &*context.cast::<Context<D>>() };
    // For a new block, Lua passes its type in place of an old size.
    let old_bytes = if block.is_null() { 0 } else { old_size };
    if new_size > old_bytes && !context.memory.has_room_for(new_size - old_bytes) {
        context.memory.note_refusal();
        return ptr::null_mut();
    }
    // SAFETY: the arguments are Lua's own, passed on unchanged.
    let resized = unsafe { (context.allocator)(context.allocator_data, block, old_size, new_size) };
    if !resized.is_null() || new_size == 0 {
        context.memory.note_resize(old_bytes, new_size);
    }
    resized
}

/// The hook that the stop switch sets.
pub(super) unsafe extern "C-unwind" fn stop_hook<D>(state: *mut lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Lua calls this with room on the stack, and no destructor is live when the error is raised.
    unsafe {
        let context = Context::<D>::of(state);
        if !context.stop_switch.is_on() {
            ffi::lua_sethook(state, None, 0, 0);
            // A stop that came between those two lines has lost its hook.
            if !context.stop_switch.is_on() {
                return;
            }
            context.stop_switch.turn_on();
        }
        if context.stopped_at.borrow().is_none() {
            context.stopped_at.replace(location(state));
        }
        ffi::lua_pushboolean(state, 0);
        ffi::lua_error(state)
    }
}

/// `native.within(coroutine, function, ...)`: calls the function, while the stop switch can reach the coroutine.
pub(super) unsafe extern "C-unwind" fn within<D>(state: *mut lua_State) -> c_int {
    // SAFETY: the coroutine stays on the stack throughout, the call is protected, and no destructor is live at an error.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        ffi::luaL_checktype(state, 2, ffi::LUA_TFUNCTION);
        let coroutine = ffi::lua_tothread(state, 1);
        let call = || ffi::lua_pcall(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 0);
        if Context::<D>::of(state).stop_switch.while_running(coroutine, call) != ffi::LUA_OK {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}

/// `native.was_stopped(coroutine)`: whether a stop killed it. Lua leaves hooks off in such a coroutine for good.
pub(super) unsafe extern "C-unwind" fn was_stopped(state: *mut lua_State) -> c_int {
    // SAFETY: Lua calls this with room for a result, and no destructor is live at an error.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        let coroutine = ffi::lua_tothread(state, 1);
        let has_failed = ffi::lua_status(coroutine) > ffi::LUA_YIELD;
        ffi::lua_pushboolean(state, (has_failed && ffi::lua_gethook(coroutine).is_some()).into());
    }
    1
}

/// `native.set_metatable_unfinalized(object, metatable)`: sets it without Lua marking the object for its `__gc`.
///
/// The field is absent for a moment. No stop can land in a native call, so it is always put back.
pub(super) unsafe extern "C-unwind" fn set_metatable_unfinalized(state: *mut lua_State) -> c_int {
    const OBJECT: c_int = 1;
    const METATABLE: c_int = 2;
    const FIELD: c_int = 3;
    // SAFETY: Lua calls this with room for a few values, the types are checked, and no destructor is live at an error.
    unsafe {
        ffi::luaL_checktype(state, OBJECT, ffi::LUA_TTABLE);
        ffi::luaL_checktype(state, METATABLE, ffi::LUA_TTABLE);
        ffi::lua_settop(state, METATABLE);
        ffi::lua_pushstring(state, c"__gc".as_ptr());
        ffi::lua_pushvalue(state, FIELD);
        ffi::lua_rawget(state, METATABLE);

        ffi::lua_pushvalue(state, FIELD);
        ffi::lua_pushnil(state);
        ffi::lua_rawset(state, METATABLE);
        ffi::lua_pushvalue(state, METATABLE);
        ffi::lua_setmetatable(state, OBJECT);

        // The field's name and its value are on top.
        ffi::lua_rawset(state, METATABLE);
    }
    0
}

/// The innermost line of a script's file that `state` has reached.
///
/// # Safety
///
/// `state` must be alive.
pub(super) unsafe fn location(state: *mut lua_State) -> Option<Location> {
    // SAFETY: zeroes are a valid `lua_Debug`, and these two calls raise no error.
    unsafe {
        let mut call: ffi::lua_Debug = std::mem::zeroed();
        for level in 0..LOCATION_LEVELS {
            if ffi::lua_getstack(state, level, &mut call) == 0 {
                break;
            }
            ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut call);
            if let [b'@', file @ ..] = std::slice::from_raw_parts(call.source.cast::<u8>(), call.srclen)
                && call.currentline > 0
            {
                return Some(Location { file: String::from_utf8_lossy(file).into(), line: call.currentline as u32 });
            }
        }
        None
    }
}
