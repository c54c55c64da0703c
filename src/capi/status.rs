//! How a call tells its host that it has failed.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result, error};

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum luahud_status {
    /// It worked.
    LUAHUD_OK = 0,
    /// It failed, and luahud_error says why.
    LUAHUD_ERROR = 1,
    /// The user has closed the HUD's window.
    LUAHUD_CLOSED = 2,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last call that failed. It lasts until the next one does.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Text for the host. A NUL would end it early, so each is replaced.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

#[cold]
fn keep_error(error: &Error) {
    let _ = LAST_ERROR.try_with(|message| message.replace(c_string(error.message())));
}

/// The result of `work`. An error or a panic gives `None`, and is kept for `luahud_error`.
#[inline(always)]
pub(super) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => keep_error(&error),
        Err(_) => keep_error(&error!(Other, "luahud failed inside; this is a bug, please report it")),
    }
    None
}

/// As [`catch`], for a call that gives only its status.
#[inline(always)]
pub(super) fn status_of(work: impl FnOnce() -> Result<()>) -> luahud_status {
    match catch(work) {
        Some(()) => luahud_status::LUAHUD_OK,
        None => luahud_status::LUAHUD_ERROR,
    }
}
