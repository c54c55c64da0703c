//! The C interface. cbindgen makes `include/luahud.h` from this module, comments included.
#![allow(unsafe_code, non_camel_case_types)]

mod data;
mod draw;
mod life;
mod widgets;

use std::cell::RefCell;
use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result, error};
use crate::feed::Client;
use crate::{Hud, Image, Overlay, Renderer, Store, Ui};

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

use luahud_status::{LUAHUD_ERROR, LUAHUD_OK};

/// A HUD. Any thread may set values and log. All else is for the thread that opened it.
pub struct luahud {
    sink: Sink,
    thread: libc::pthread_t,
    inner: RefCell<Inner>,
}

enum Sink {
    Store(Store),
    Client(Client),
}

struct Inner {
    engine: Engine,
    /// Between `luahud_begin` and `luahud_end`.
    is_drawing: bool,
    /// By their paths.
    images: FxHashMap<Box<[u8]>, Image>,
}

enum Engine {
    InFrame { hud: Box<Hud>, renderer: Box<Renderer>, start: Instant, is_visible: bool },
    Overlay(Box<Overlay>),
    Client,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last call that failed. It lasts until the next one does.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cold]
fn failed(cause: &Error) -> luahud_status {
    let _ = LAST_ERROR
        .try_with(|message| message.replace(CString::new(cause.message().replace('\0', " ")).unwrap_or_default()));
    LUAHUD_ERROR
}

/// Turns an error or a panic into a status.
#[inline(always)]
fn guard(work: impl FnOnce() -> Result<()>) -> luahud_status {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => LUAHUD_OK,
        Ok(Err(cause)) => failed(&cause),
        Err(_) => failed(&Error::new("luahud failed inside; this is a bug, please report it")),
    }
}

#[cold]
fn null(what: &str) -> Error {
    error!("{what} is NULL")
}

impl luahud {
    #[inline(always)]
    fn inner(&self) -> Result<std::cell::RefMut<'_, Inner>> {
        // SAFETY: this has no preconditions.
        if self.thread != unsafe { libc::pthread_self() } {
            return Err(Error::new("only the thread that opened the HUD may make this call"));
        }
        self.inner.try_borrow_mut().map_err(|_| Error::new("a callback may only set values and log"))
    }
}

/// Runs `work` on the handle's own thread.
#[inline(always)]
fn with_inner(hud: Option<&luahud>, work: impl FnOnce(&mut Inner) -> Result<()>) -> luahud_status {
    guard(|| work(&mut *hud.ok_or_else(|| null("the HUD"))?.inner()?))
}

/// Runs `draw` in the frame that is under way.
#[inline(always)]
fn with_ui(hud: Option<&luahud>, draw: impl FnOnce(&mut Ui) -> Result<()>) -> luahud_status {
    with_inner(hud, |inner| draw(&mut inner.hud()?.ui()))
}

/// A C string from the host: null, or ended by NUL and alive for the call.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct luahud_string(*const c_char);

impl luahud_string {
    #[inline(always)]
    fn bytes<'a>(self, what: &str) -> Result<&'a [u8]> {
        // SAFETY: only the host makes these, and the header asks this of it.
        if self.0.is_null() { Err(null(what)) } else { Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes()) }
    }

    #[inline(always)]
    fn text<'a>(self, what: &str) -> Result<std::borrow::Cow<'a, str>> {
        let bytes = self.bytes(what)?;
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8. Checking for it is much the cheaper on a short key.
            return Ok(unsafe { str::from_utf8_unchecked(bytes) }.into());
        }
        Ok(String::from_utf8_lossy(bytes))
    }

    fn path<'a>(self) -> Result<&'a Path> {
        self.bytes("the path").map(|bytes| Path::new(OsStr::from_bytes(bytes)))
    }

    fn optional(self) -> Option<String> {
        self.text("").ok().map(Into::into)
    }
}

/// # Safety
///
/// `start` must be null, or point to `count` items that outlive the result.
#[inline(always)]
unsafe fn slice<'a, T>(start: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(what)),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}
