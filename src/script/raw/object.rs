//! Rust values that Lua holds as userdata: styles and sheets.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::rc::Rc;

use mlua::ffi::{self, lua_State};

use super::slot::Slot;
use super::stack::Stack;
use crate::error::Result;

/// Our userdata starts with this, so that it can be told from a file or a native module's.
const TAG: u64 = u64::from_le_bytes(*b"luahud\xFF\0");
/// Lua aligns userdata at least this well.
const USERDATA_ALIGNMENT: usize = 8;

#[repr(C)]
struct Object<T> {
    tag: u64,
    type_id: TypeId,
    /// What the value refers to. It is released when Lua finalizes the object.
    dependency: Cell<Option<Rc<dyn Any>>>,
    value: T,
}

/// # Safety
///
/// `index` must be one that Lua accepts, and the result must not outlive the value there.
#[inline(always)]
unsafe fn object_at<'a, T: 'static>(state: *mut lua_State, index: c_int) -> Option<&'a Object<T>> {
    // SAFETY: a block of the right size is taken for an object only if it starts as one.
    unsafe {
        let block = ffi::lua_touserdata(state, index).cast::<Object<T>>();
        let has_right_size = !block.is_null() && ffi::lua_rawlen(state, index) == size_of::<Object<T>>();
        let is_object = has_right_size && (*block).tag == TAG && (*block).type_id == TypeId::of::<T>();
        is_object.then(|| &*block)
    }
}

unsafe extern "C-unwind" fn finalize<T: 'static>(state: *mut lua_State) -> c_int {
    // SAFETY: Lua accepts the index 1 in any function, and keeps the value there during this call.
    if let Some(object) = unsafe { object_at::<T>(state, 1) } {
        drop(object.dependency.take());
    }
    0
}

impl<D> Stack<'_, D> {
    /// Pushes a value that only [`Slot::object`] can read. `name` is its type in messages.
    ///
    /// The `dependency` is kept for as long as the script can reach the object.
    pub fn push_object<T: Copy + 'static>(&self, name: &CStr, value: T, dependency: Option<Rc<dyn Any>>) -> Result<()> {
        const { assert!(align_of::<Object<T>>() <= USERDATA_ALIGNMENT) };
        let needs_finalizer = dependency.is_some();
        // SAFETY: the closure owns nothing, and the new block has the size and alignment of what is written to it.
        unsafe {
            self.protect(0, 1, |state| {
                let block = ffi::lua_newuserdatauv(state, size_of::<Object<T>>(), 0).cast::<Object<T>>();
                block.write(Object { tag: TAG, type_id: TypeId::of::<T>(), dependency: Cell::new(None), value });
                // A finalizer slows the collector, so the metatable that most objects share has none.
                if needs_finalizer {
                    ffi::lua_createtable(state, 0, 3);
                    ffi::lua_pushstring(state, name.as_ptr());
                    ffi::lua_setfield(state, -2, c"__name".as_ptr());
                    ffi::lua_pushcfunction(state, finalize::<T>);
                    ffi::lua_setfield(state, -2, c"__gc".as_ptr());
                } else {
                    ffi::luaL_newmetatable(state, name.as_ptr());
                }
                ffi::lua_pushboolean(state, 0);
                ffi::lua_setfield(state, -2, c"__metatable".as_ptr());
                ffi::lua_setmetatable(state, -2);
            })?;
        }
        // SAFETY: the object is on top.
        if let Some(object) = unsafe { object_at::<T>(self.state, -1) } {
            object.dependency.set(dependency);
        }
        Ok(())
    }
}

impl<'a, D> Slot<'a, D> {
    /// What [`Stack::push_object`] made.
    #[inline(always)]
    pub fn object<T: Copy + 'static>(self) -> Option<&'a T> {
        // SAFETY: a slot's index is acceptable, and its value stays for `'a`.
        let object = unsafe { object_at::<T>(self.stack.state, self.index) }?;
        Some(&object.value)
    }
}
