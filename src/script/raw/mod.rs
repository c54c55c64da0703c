//! A safe surface over Lua's C interface, which costs a quarter of what mlua's own functions do for each call.
//!
//! A Lua error is a longjmp, so it must never pass a Rust value that has a destructor. Here, whatever can raise one
//! either runs inside [`Call::protect`], or runs after the binding has returned. Tables are read raw, which cannot.
#![allow(unsafe_code)]

mod binding;
mod call;
mod slot;

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use mlua::ffi::{self, lua_State};

pub(super) use self::binding::{Binding, Body, Return, Signature};
pub(super) use self::call::{Call, Item, Ref};
pub(super) use self::slot::{Kind, Slot};
use super::fault::{Failure, Place};
use super::host::Host;
use crate::error::{Result, error};

/// What every function of one Lua state can reach, through the state's extra space.
struct Context {
    host: Host,
    /// Text that a binding builds.
    scratch: Cell<Vec<u8>>,
    /// Set when the script is stopped, to the line that it had reached.
    stopped_at: RefCell<Option<Option<Place>>>,
    /// mlua's allocator, which keeps to the memory limit.
    allocator: (ffi::lua_Alloc, *mut c_void),
    is_arming: Arc<AtomicBool>,
}

/// # Safety
///
/// `state` must belong to a live [`Vm`].
#[inline]
unsafe fn context<'a>(state: *mut lua_State) -> &'a Context {
    // SAFETY: `Vm::new` put the pointer there, and Lua copies it to every coroutine.
    unsafe { &**ffi::lua_getextraspace(state).cast::<*const Context>() }
}

/// A coroutine that is running, or waiting for one that it resumed.
pub(super) struct Coroutine(*mut lua_State);

// SAFETY: another thread can only call `arm`.
unsafe impl Send for Coroutine {}

impl Coroutine {
    /// Makes its every next step raise an error. Call it with the watchdog's lock held.
    pub fn arm(&self, is_arming: &AtomicBool) {
        is_arming.store(true, SeqCst);
        // SAFETY: the coroutine is alive for as long as the watchdog lists it. `lua_sethook` is made to interrupt one
        // that runs. It walks the list of calls, which holds still: the hook makes every call and return wait for the
        // lock, and `allocate` frees nothing meanwhile.
        unsafe { ffi::lua_sethook(self.0, Some(stop), ffi::LUA_MASKCOUNT | ffi::LUA_MASKCALL | ffi::LUA_MASKRET, 1) };
        is_arming.store(false, SeqCst);
    }
}

unsafe extern "C-unwind" fn stop(state: *mut lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Lua calls this with room on the stack, and no destructor is live when the error is raised.
    unsafe {
        let context = context(state);
        context.host.env.watchdog.wait_until_armed();
        context.stopped_at.borrow_mut().get_or_insert_with(|| place(state));
        ffi::lua_pushboolean(state, 0);
        ffi::lua_error(state)
    }
}

unsafe extern "C" fn allocate(context: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    // SAFETY: the context outlives its time as the allocator's data, and the arguments are passed on unchanged.
    unsafe {
        let context = &*context.cast::<Context>();
        while context.is_arming.load(SeqCst) {
            std::thread::yield_now();
        }
        (context.allocator.0)(context.allocator.1, block, old, new)
    }
}

/// The innermost line of a script's file that `state` has reached.
///
/// # Safety
///
/// `state` must be alive.
unsafe fn place(state: *mut lua_State) -> Option<Place> {
    // SAFETY: zeroes are a valid `lua_Debug`, and these two calls raise no error.
    unsafe {
        let mut about: ffi::lua_Debug = std::mem::zeroed();
        for level in 0..64 {
            if ffi::lua_getstack(state, level, &mut about) == 0
                || ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut about) == 0
            {
                break;
            }
            if let [b'@', file @ ..] = std::slice::from_raw_parts(about.source.cast::<u8>(), about.srclen)
                && about.currentline > 0
            {
                return Some(Place { file: String::from_utf8_lossy(file).into(), line: about.currentline as u32 });
            }
        }
        None
    }
}

/// Calls its first argument. Under it, a script cannot yield to the host.
unsafe extern "C-unwind" fn enter(state: *mut lua_State) -> c_int {
    // SAFETY: `Vm::run` pushed a function and its arguments.
    unsafe { ffi::lua_call(state, ffi::lua_gettop(state) - 1, 0) };
    0
}

/// `within(coroutine, function, ...)`: calls the function, while the watchdog can reach the coroutine.
unsafe extern "C-unwind" fn within(state: *mut lua_State) -> c_int {
    // SAFETY: the coroutine stays on the stack while it is listed, and no destructor is live at an error.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        ffi::luaL_checktype(state, 2, ffi::LUA_TFUNCTION);
        let watchdog = &context(state).host.env.watchdog;
        watchdog.push(Coroutine(ffi::lua_tothread(state, 1)));
        let status = ffi::lua_pcall(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 0);
        watchdog.pop();
        if status != ffi::LUA_OK {
            ffi::lua_error(state);
        }
        ffi::lua_gettop(state) - 1
    }
}

/// One Lua state.
pub(super) struct Vm {
    lua: Option<mlua::Lua>,
    main: *mut lua_State,
    /// Scripts run in this coroutine, whose calls can still be read after any error, even for lack of memory.
    runner: *mut lua_State,
    context: std::rc::Rc<Context>,
}

impl Vm {
    /// A state with the whole standard library. The prelude closes what is not trusted.
    pub fn new(host: Host) -> Result<Self> {
        // SAFETY: nothing has run in the state yet, and `Drop` takes the context out before it is freed.
        unsafe {
            let lua = mlua::Lua::unsafe_new();
            let main = lua.state();
            lua.set_memory_limit(host.env.options.memory_limit.max(1 << 20)).map_err(|cause| error!("{cause}"))?;
            let mut data = ptr::null_mut();
            let allocator = (ffi::lua_getallocf(main, &mut data), data);
            let is_arming = host.env.watchdog.is_arming.clone();
            let context = std::rc::Rc::new(Context {
                host,
                scratch: Cell::default(),
                stopped_at: RefCell::new(None),
                allocator,
                is_arming,
            });
            ffi::lua_getextraspace(main).cast::<*const Context>().write(&*context);
            ffi::lua_setallocf(main, allocate, ptr::from_ref(&*context).cast_mut().cast());
            let mut vm = Self { lua: Some(lua), main, runner: ptr::null_mut(), context };
            vm.runner = vm.with(|call| {
                let mut runner = ptr::null_mut();
                call.protect(0, 0, |state| {
                    runner = ffi::lua_newthread(state);
                    ffi::luaL_ref(state, ffi::LUA_REGISTRYINDEX);
                })
                .map(|()| runner)
            })?;
            Ok(vm)
        }
    }

    pub fn host(&self) -> &Host {
        &self.context.host
    }

    /// Works on the state between runs. `work` must run no Lua code, since nothing could stop that.
    pub fn with<T>(&self, work: impl FnOnce(&mut Call<'_>) -> T) -> T {
        // SAFETY: the main thread is alive and idle, and its stack is put back.
        unsafe {
            let top = ffi::lua_gettop(self.main);
            let result = work(&mut Call::outside(self.main));
            ffi::lua_settop(self.main, top);
            result
        }
    }

    /// Calls a function, and stops it when it has used its budget.
    pub fn run(&self, budget: Duration, function: Ref, arguments: &[Item<'_>]) -> Result<(), Failure> {
        let (host, runner) = (self.host(), self.runner);
        let watchdog = &host.env.watchdog;
        watchdog.enter(host.seat, budget, [Coroutine(self.main), Coroutine(runner)])?;
        // SAFETY: the runner is idle with an empty stack, and is left so unless the script is stopped, after which
        // nothing is run again.
        let failure = unsafe {
            ffi::lua_pushcfunction(runner, enter);
            ffi::lua_rawgeti(runner, ffi::LUA_REGISTRYINDEX, function.0.into());
            let call = Call::outside(runner);
            match arguments.iter().try_for_each(|&argument| call.push(argument)) {
                Ok(())
                    if ffi::lua_resume(runner, ptr::null_mut(), 1 + arguments.len() as c_int, &mut 0)
                        == ffi::LUA_OK =>
                {
                    None
                }
                Ok(()) => Some(self.recover()),
                Err(cause) => Some(Failure::stop(cause.to_string(), None)),
            }
        };
        let Some(reason) = watchdog.leave() else { return failure.map_or(Ok(()), Err) };
        // If the hook never ran, the script failed by itself first.
        let place = self.context.stopped_at.borrow_mut().get_or_insert(None).clone();
        Err(Failure::stop(reason, place.or(failure.and_then(|failure| failure.place))))
    }

    /// Reads the error that ended the runner, and makes it ready to run again.
    ///
    /// # Safety
    ///
    /// The runner must have just failed.
    #[cold]
    unsafe fn recover(&self) -> Failure {
        // SAFETY: a failed coroutine has its error on top, and the idle main thread has room for it.
        unsafe {
            let place = place(self.runner);
            let message = self.with(|call| {
                let mut text = Vec::new();
                ffi::lua_xmove(self.runner, self.main, 1);
                call.top()
                    .write_to(&mut text)
                    .map(|()| String::from_utf8_lossy(&text[..text.len().min(4096)]).into_owned())
            });
            // A stopped coroutine is left as it is: hooks are off in it, so its `__close` methods could run for ever.
            if !self.host().env.watchdog.has_stopped() {
                ffi::lua_closethread(self.runner, ptr::null_mut());
                ffi::lua_settop(self.runner, 0);
            }
            Failure::error(message.unwrap_or_else(|cause| format!("the error's __tostring failed: {cause}")), place)
        }
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        let (host, (allocator, data)) = (&self.context.host, self.context.allocator);
        // Finalizers run now, each in a coroutine that the watchdog can stop. The main thread is about to be freed,
        // so it is not listed.
        let is_guarded = host.env.watchdog.enter(host.seat, crate::limits::LOAD_TIME, []).is_ok();
        // SAFETY: mlua must find its own allocator to free it.
        unsafe { ffi::lua_setallocf(self.main, allocator, data) };
        self.lua = None;
        if is_guarded {
            host.env.watchdog.leave();
        }
    }
}
