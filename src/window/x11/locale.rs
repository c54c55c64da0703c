//! The parts of the process's locale that GLFW changes when it starts.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::ptr::null;

unsafe extern "C" {
    fn XSetLocaleModifiers(modifiers: *const c_char) -> *mut c_char;
}

pub(super) struct Locale {
    character_type: CString,
    /// These choose Xlib's input method.
    modifiers: CString,
}

impl Locale {
    pub fn current() -> Self {
        Self { character_type: character_type(), modifiers: modifiers() }
    }

    /// Makes this the process's locale. What is so already is not set, since other threads may be reading it.
    pub fn restore(&self) {
        if character_type() != self.character_type {
            // SAFETY: the name is a C string that the C library copies.
            unsafe { libc::setlocale(libc::LC_CTYPE, self.character_type.as_ptr()) };
        }
        if modifiers() != self.modifiers {
            // SAFETY: the list is a C string that Xlib copies.
            unsafe { XSetLocaleModifiers(self.modifiers.as_ptr()) };
        }
    }
}

fn character_type() -> CString {
    // SAFETY: with null this only asks, and the answer is null or a C string.
    unsafe { copy(libc::setlocale(libc::LC_CTYPE, null())) }
}

fn modifiers() -> CString {
    // SAFETY: with null this only asks, and the answer is null or a C string.
    unsafe { copy(XSetLocaleModifiers(null())) }
}

/// # Safety
///
/// `text` must be null or a C string.
unsafe fn copy(text: *const c_char) -> CString {
    if text.is_null() {
        return CString::default();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_owned()
}
