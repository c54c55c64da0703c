//! One Lua state, and calls into it.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};

use super::context::{Context, allocate, location, stop_hook};
use super::stack::{MESSAGE_BYTES, Stack};
use super::stop::StopSwitch;
use super::value::{LuaValue, Reference};
use crate::error::{Error, ErrorKind, Result, error};
use crate::script::location::Location;
use crate::script::memory::MemoryBudget;

/// The registry's field that keeps the runner alive.
const RUNNER_FIELD: &std::ffi::CStr = c"luahud.runner";

/// A call that did not end well.
pub struct Failure {
    pub error: Error,
    pub location: Option<Location>,
}

pub struct Vm<D> {
    /// `None` once the state is closed.
    lua: Option<mlua::Lua>,
    main: *mut lua_State,
    /// Scripts run in this coroutine, whose calls can still be read after any error, even for lack of memory.
    /// It is null until the first call, and again after a stop, which leaves it useless.
    runner: Cell<*mut lua_State>,
    context: Rc<Context<D>>,
}

/// Calls its first argument. Under it, a script cannot yield to the host.
unsafe extern "C-unwind" fn enter(state: *mut lua_State) -> c_int {
    // SAFETY: `Vm::resume` pushed a function and its arguments.
    unsafe { ffi::lua_call(state, ffi::lua_gettop(state) - 1, 0) };
    0
}

impl<D> Vm<D> {
    /// A state with the whole standard library. The sandbox closes what is not trusted.
    pub fn new(data: D, memory: Rc<MemoryBudget>) -> Result<Self> {
        // SAFETY: nothing has run in the state yet, and `close` takes the context out of it before that is freed.
        unsafe {
            let lua = mlua::Lua::unsafe_new();
            let main = lua.state();
            // Finalizers at the end run on mlua's allocator alone, so it gets the limit too.
            lua.set_memory_limit(memory.limit()).map_err(|cause| error!(Other, "cannot limit Lua: {cause}"))?;
            memory.note_resize(0, lua.used_memory());
            let mut allocator_data = ptr::null_mut();
            let allocator = ffi::lua_getallocf(main, &mut allocator_data);
            let context = Rc::new(Context {
                data,
                scratch: Cell::default(),
                memory,
                allocator,
                allocator_data,
                stop_switch: Arc::new(StopSwitch::new(stop_hook::<D>)),
                stopped_at: RefCell::new(None),
                stop_cause: RefCell::new(None),
                protected_calls: Cell::new(0),
            });
            ffi::lua_getextraspace(main).cast::<*const Context<D>>().write(Rc::as_ptr(&context));
            ffi::lua_setallocf(main, allocate::<D>, Rc::as_ptr(&context).cast_mut().cast());
            Ok(Self { lua: Some(lua), main, runner: Cell::new(ptr::null_mut()), context })
        }
    }

    pub fn data(&self) -> &D {
        &self.context.data
    }

    pub fn stop_switch(&self) -> &Arc<StopSwitch> {
        &self.context.stop_switch
    }

    /// Works on the state between calls. No watchdog looks on, so `work` should run none of the script's code.
    pub fn with_stack<T>(&self, work: impl FnOnce(&Stack<'_, D>) -> Result<T>) -> Result<T> {
        if self.lua.is_none() {
            return Err(error!(InvalidState, "the script has ended"));
        }
        // SAFETY: the main coroutine is alive, and its stack is put back.
        unsafe {
            let stack = Stack::new(self.main);
            let height = stack.height();
            let result = work(&stack);
            ffi::lua_settop(self.main, height);
            result
        }
    }

    /// Calls a function. Turning the stop switch on makes that fail.
    pub fn call(&mut self, function: Reference, arguments: &[LuaValue<'_>]) -> Result<(), Failure> {
        self.context.memory.forget_refusals();
        self.context.stop_cause.take();
        self.context.stopped_at.take();
        let runner = self.runner().map_err(|error| Failure { error, location: None })?;
        let switch = &self.context.stop_switch;
        // SAFETY: the state is open, both coroutines are kept alive by it, and `resume` catches every Lua error.
        unsafe { switch.while_running(self.main, || switch.while_running(runner, || self.resume(function, arguments))) }
    }

    fn runner(&self) -> Result<*mut lua_State> {
        if self.runner.get().is_null() {
            // SAFETY: the closure only borrows. The registry keeps the new coroutine, and lets go of the one before.
            self.with_stack(|stack| unsafe {
                stack.protect(0, 0, |state| {
                    let runner = ffi::lua_newthread(state);
                    ffi::lua_setfield(state, ffi::LUA_REGISTRYINDEX, RUNNER_FIELD.as_ptr());
                    self.runner.set(runner);
                })
            })?;
        }
        Ok(self.runner.get())
    }

    /// # Safety
    ///
    /// The runner must be idle, with an empty stack. It is left so, or is given up.
    unsafe fn resume(&self, function: Reference, arguments: &[LuaValue<'_>]) -> Result<(), Failure> {
        let runner = self.runner.get();
        // SAFETY: an empty stack has room for two values, and neither push raises an error.
        unsafe {
            ffi::lua_pushcfunction(runner, enter);
            ffi::lua_rawgeti(runner, ffi::LUA_REGISTRYINDEX, function.0.into());
            let stack = Stack::<D>::new(runner);
            for &argument in arguments {
                if let Err(error) = stack.push(argument) {
                    ffi::lua_settop(runner, 0);
                    return Err(Failure { error, location: None });
                }
            }
            let status = ffi::lua_resume(runner, ptr::null_mut(), 1 + arguments.len() as c_int, &mut 0);
            if status == ffi::LUA_OK { Ok(()) } else { Err(self.recover(status)) }
        }
    }

    /// Reads the error that ended the runner, and makes ready for the next call.
    ///
    /// # Safety
    ///
    /// The runner must have just failed with this status.
    #[cold]
    unsafe fn recover(&self, status: c_int) -> Failure {
        let runner = self.runner.get();
        // SAFETY: a failed coroutine keeps its calls, and has its error on top. The idle main one has room for that.
        unsafe {
            let location = self.context.stopped_at.take().or_else(|| location(runner));
            if self.context.stop_switch.is_on() {
                // Hooks stay off in a coroutine that a hook has killed, so its `__close` methods could run for ever.
                self.runner.set(ptr::null_mut());
                let error = self.context.stop_cause.take().unwrap_or_else(|| error!(Script, "stopped"));
                return Failure { error, location };
            }
            let main = Stack::<D>::new(self.main);
            let has_full_stack = self.has_full_stack();
            let mut text = Vec::new();
            ffi::lua_xmove(runner, self.main, 1);
            let message = match main.lend_top(|error| error.write_to(&mut text)) {
                Ok(()) => String::from_utf8_lossy(&text[..text.len().min(MESSAGE_BYTES)]).into_owned(),
                Err(cause) => format!("the error's __tostring failed: {cause}"),
            };
            let has_overflowed = has_full_stack || self.has_too_many_native_calls(&message);
            let kind = if has_overflowed { ErrorKind::StackOverflow } else { main.kind_of_status(status) };
            ffi::lua_closethread(runner, ptr::null_mut());
            ffi::lua_settop(runner, 0);
            Failure { error: Error::with_kind(kind, message), location }
        }
    }

    /// Whether the runner has no room for one more call of the largest kind. Lua has no status for an overflow.
    ///
    /// # Safety
    ///
    /// There must be a runner.
    unsafe fn has_full_stack(&self) -> bool {
        // A call takes up to 255 places, and after an overflow Lua adds 200 for handling it.
        const LARGEST_CALL: c_int = 512;
        // SAFETY: the caller promises the runner, and this call raises no error.
        let has_room = unsafe { ffi::lua_checkstack(self.runner.get(), LARGEST_CALL) } != 0;
        !has_room && !self.context.memory.has_refused()
    }

    /// Whether the runner failed at Lua's limit of 200 calls through metamethods and native functions.
    ///
    /// A script can raise the same words, so the runner must be deep in calls as well.
    ///
    /// # Safety
    ///
    /// There must be a runner.
    unsafe fn has_too_many_native_calls(&self, message: &str) -> bool {
        const DEEP: c_int = 150;
        // SAFETY: the caller promises the runner, zeroes are a valid `lua_Debug`, and this call raises no error.
        let is_deep = unsafe { ffi::lua_getstack(self.runner.get(), DEEP, &mut std::mem::zeroed()) } != 0;
        is_deep && message.ends_with("C stack overflow")
    }

    /// Ends the state, which runs the script's finalizers. The prelude keeps them within the stop switch's reach.
    pub fn close(&mut self) {
        if let Some(lua) = self.lua.take() {
            self.runner.set(ptr::null_mut());
            // SAFETY: the state is still open, and mlua must find its own allocator there to free it.
            unsafe { ffi::lua_setallocf(self.main, self.context.allocator, self.context.allocator_data) };
            drop(lua);
        }
    }
}

impl<D> Drop for Vm<D> {
    fn drop(&mut self) {
        self.close();
    }
}
