//! What the host hands in by pointer: strings, arrays and values.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

use crate::error::{Error, Result, error};
use crate::store::Value;
use crate::sys::file::path_from_bytes;

/// Up to this size, a double holds every whole number exactly.
const LARGEST_EXACT_INTEGER: f64 = 1e15;

/// The error for a pointer that must not be null.
#[cold]
pub(super) fn null(what: &str) -> Error {
    error!(InvalidInput, "{what} is NULL")
}

/// A C string from the host: null, or ended by NUL and alive for the call.
#[repr(transparent)]
pub struct luahud_string(*const c_char);

impl luahud_string {
    pub(super) const NULL: Self = Self(std::ptr::null());

    /// # Safety
    ///
    /// The result must not be read after `text` is gone.
    pub(super) unsafe fn borrowing(text: &CStr) -> Self {
        Self(text.as_ptr())
    }

    pub(super) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// `what` names it in the error for null.
    #[inline(always)]
    pub(super) fn bytes(&self, what: &str) -> Result<&[u8]> {
        if self.is_null() {
            return Err(null(what));
        }
        // SAFETY: the header asks the host for a string that is ended, and that outlives this argument.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    #[inline(always)]
    pub(super) fn text(&self, what: &str) -> Result<Cow<'_, str>> {
        let bytes = self.bytes(what)?;
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8. Checking for it is much the cheaper on a short key.
            return Ok(unsafe { str::from_utf8_unchecked(bytes) }.into());
        }
        Ok(String::from_utf8_lossy(bytes))
    }

    pub(super) fn path(&self) -> Result<&Path> {
        Ok(path_from_bytes(self.bytes("the path")?))
    }

    /// The text, for where null stands for none.
    pub(super) fn optional(&self) -> Option<String> {
        if self.is_null() { None } else { self.text("").ok().map(Cow::into_owned) }
    }
}

/// A value: text if text is not NULL, or else a number. A boolean is 0 or 1. This struct never gains fields.
#[repr(C)]
pub struct luahud_value {
    /// The number.
    pub number: f64,
    /// The text. That of your function's result must outlive its return, and is copied at once.
    pub text: luahud_string,
}

impl luahud_value {
    /// A whole number becomes an integer, as it would be in a script.
    pub(super) fn to_value(&self) -> Value {
        match self.text.optional() {
            Some(text) => text.into(),
            None if self.number.fract() == 0.0 && self.number.abs() < LARGEST_EXACT_INTEGER => {
                (self.number as i64).into()
            }
            None => self.number.into(),
        }
    }
}

/// A value as C takes a number, unless it is text.
pub(super) fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(boolean) => Some(f64::from(*boolean)),
        other => other.number(),
    }
}

/// # Safety
///
/// `start` must be null, or point to `count` items that outlive the result.
#[inline(always)]
pub(super) unsafe fn slice<'a, T>(start: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(what)),
        // SAFETY: the caller promises that many items.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// # Safety
///
/// As for [`slice()`].
pub(super) unsafe fn strings(start: *const luahud_string, count: usize, what: &str) -> Result<Vec<String>> {
    // SAFETY: the caller makes the same promise.
    let strings = unsafe { slice(start, count, what) }?;
    strings.iter().map(|string| Ok(string.text(what)?.into_owned())).collect()
}

/// The host's own pointer, which it has agreed to be handed on any thread.
#[derive(Clone, Copy)]
pub(super) struct UserPointer(pub *mut c_void);

// SAFETY: the pointer is never followed, only handed back.
unsafe impl Send for UserPointer {}
// SAFETY: the pointer is never followed, only handed back.
unsafe impl Sync for UserPointer {}

impl UserPointer {
    /// A closure that calls this captures the whole wrapper, and not the bare pointer in it.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}
