//! Finds functions in shared libraries that the process has loaded already.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};

pub(super) struct Library {
    handle: *mut c_void,
}

impl Library {
    /// The first of these that is loaded. It stays loaded while the result lives.
    pub fn find(names: &[&CStr]) -> Option<Self> {
        for name in names {
            // SAFETY: with `RTLD_NOLOAD`, nothing is loaded or run.
            let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
            if !handle.is_null() {
                return Some(Self { handle });
            }
        }
        None
    }

    /// # Safety
    ///
    /// `F` must be the function's type, and the result must not be called once the library is unloaded.
    pub unsafe fn function<F: Copy>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open.
        let address = unsafe { libc::dlsym(self.handle, name.as_ptr()) };
        if address.is_null() {
            return None;
        }
        // SAFETY: the type is the caller's promise.
        Some(unsafe { std::mem::transmute_copy(&address) })
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: this gives back only our own reference.
        unsafe { libc::dlclose(self.handle) };
    }
}
