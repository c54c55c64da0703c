//! Keeps Xlib, which GLFW and the GL driver use, from ending the process.
//!
//! When a connection breaks, Xlib calls two handlers, and by default each of them exits:
//!
//! ```text
//! the I/O error handler, one for the process   ours only while an ErrorTrap lives
//! the exit handler, one for each display       ours, on our own display
//! ```
//!
//! If both return, the display stays usable in that every later call on it fails. Errors on the host's displays go
//! to the host's handlers throughout.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use super::library::Library;
use crate::sync::lock;

pub(super) type Display = *mut c_void;
type IoErrorHandler = unsafe extern "C-unwind" fn(Display) -> c_int;
type ErrorHandler = unsafe extern "C" fn(Display, *mut c_void) -> c_int;
type ExitHandler = extern "C" fn(Display, *mut c_void);

// GLFW is linked with Xlib.
unsafe extern "C" {
    pub(super) fn XConnectionNumber(display: Display) -> c_int;
    fn XSetIOErrorHandler(handler: Option<IoErrorHandler>) -> Option<IoErrorHandler>;
    fn XSetErrorHandler(handler: Option<ErrorHandler>) -> Option<ErrorHandler>;
}

unsafe extern "C-unwind" {
    /// The glfw crate declares this too, but not as a function that can be unwound.
    #[allow(clashing_extern_declarations)]
    fn glfwInit() -> c_int;
}

#[derive(Clone, Copy)]
struct Handlers {
    on_io_error: Option<IoErrorHandler>,
    on_error: Option<ErrorHandler>,
}

/// What was installed before the trap. Only the thread that has GLFW sets a trap, so there is one at a time.
static HOST_HANDLERS: Mutex<Handlers> = Mutex::new(Handlers { on_io_error: None, on_error: None });

/// Which errors this thread takes for its own.
#[derive(Clone, Copy, PartialEq)]
enum Trapping {
    Nothing,
    /// GLFW is opening its display, whose address is not known yet.
    GlfwStart,
    Display(Display),
}

thread_local! {
    static TRAPPING: Cell<Trapping> = const { Cell::new(Trapping::Nothing) };
    /// Whether the display of this thread's GLFW has broken.
    static IS_LOST: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn is_lost() -> bool {
    IS_LOST.get()
}

/// While this lives, an error on our display reaches neither Xlib's handlers nor the host's.
pub(super) struct ErrorTrap {
    outer: Trapping,
}

impl ErrorTrap {
    pub fn new(display: Display) -> Self {
        Self::install(Trapping::Display(display))
    }

    fn install(trapping: Trapping) -> Self {
        let outer = TRAPPING.replace(trapping);
        if outer == Trapping::Nothing {
            // The lock makes an error on another thread wait until it can be passed on.
            let mut host = lock(&HOST_HANDLERS);
            // SAFETY: the handlers have the types that Xlib expects.
            unsafe {
                host.on_io_error = XSetIOErrorHandler(Some(on_io_error));
                host.on_error = XSetErrorHandler(Some(on_error));
            }
        }
        Self { outer }
    }
}

impl Drop for ErrorTrap {
    fn drop(&mut self) {
        TRAPPING.set(self.outer);
        if self.outer == Trapping::Nothing {
            let host = *lock(&HOST_HANDLERS);
            // SAFETY: Xlib gave us these handlers.
            unsafe {
                XSetIOErrorHandler(host.on_io_error);
                XSetErrorHandler(host.on_error);
            }
        }
    }
}

unsafe extern "C-unwind" fn on_io_error(display: Display) -> c_int {
    match TRAPPING.get() {
        Trapping::GlfwStart => {
            IS_LOST.set(true);
            // The display has no exit handler of ours yet, so to return would be to exit.
            std::panic::resume_unwind(Box::new(()))
        }
        Trapping::Display(ours) if ours == display => {
            if !IS_LOST.replace(true) {
                // SAFETY: Xlib has just found this display broken, and only this thread uses it.
                unsafe { give_room_for_requests(display) };
            }
            0
        }
        _ => {
            let host = *lock(&HOST_HANDLERS);
            // SAFETY: the host's handler gets what Xlib would have given it.
            host.on_io_error.map_or(0, |handler| unsafe { handler(display) })
        }
    }
}

/// The start of Xlib's display, as X11/Xlibint.h declares it. Every extension library is compiled against this layout.
#[repr(C)]
struct DisplayHead {
    _extension_data_and_destructors: [*mut c_void; 2],
    _descriptor_and_versions: [c_int; 4],
    _vendor: *mut c_char,
    _resource_ids: [c_ulong; 3],
    _resource_shift: c_int,
    _resource_allocator: *mut c_void,
    _image_format: [c_int; 5],
    _pixmap_formats: *mut c_void,
    _version_and_release: [c_int; 2],
    _event_queue: [*mut c_void; 2],
    _queue_length: c_int,
    _request_numbers: [c_ulong; 2],
    _last_request: *mut c_char,
    buffer: *mut c_char,
    buffer_position: *mut c_char,
    buffer_end: *mut c_char,
}

/// Gives a broken display a new output buffer.
///
/// Xlib can no longer flush the old one, which has no room at all if the driver last wrote through XCB. The next
/// request would then be written through a null pointer.
///
/// # Safety
///
/// `display` must be open and broken, and no other thread may use it.
unsafe fn give_room_for_requests(display: Display) {
    /// This is far more than the rest of a frame and the closing of every window send.
    const BYTES: usize = 1 << 20;
    // SAFETY: the layout is Xlib's, which frees the buffer with `free`. The old one is leaked, because the call that
    // met the error may still point into it.
    unsafe {
        let buffer = libc::calloc(BYTES, 1).cast::<c_char>();
        if !buffer.is_null() {
            let head = display.cast::<DisplayHead>();
            (*head).buffer = buffer;
            (*head).buffer_position = buffer;
            (*head).buffer_end = buffer.add(BYTES);
        }
    }
}

/// A request of ours fails when another program has destroyed our window, which the desktop reports as a close.
unsafe extern "C" fn on_error(display: Display, event: *mut c_void) -> c_int {
    let trapping = TRAPPING.get();
    if trapping == Trapping::GlfwStart || trapping == Trapping::Display(display) {
        return 0;
    }
    let host = *lock(&HOST_HANDLERS);
    // SAFETY: the host's handler gets what Xlib would have given it.
    host.on_error.map_or(0, |handler| unsafe { handler(display, event) })
}

pub(super) enum GlfwStart {
    Started,
    Failed,
    DisplayLost,
}

/// Starts GLFW, and makes its display one that can be lost.
///
/// # Safety
///
/// GLFW must not be initialised, and no other thread may use it.
pub(super) unsafe fn start_glfw() -> GlfwStart {
    extern "C" fn do_not_exit(_: Display, _: *mut c_void) {}

    IS_LOST.set(false);
    let _trap = ErrorTrap::install(Trapping::GlfwStart);
    // SAFETY: the caller's promise. A start that is unwound leaks its display, and the next begins afresh.
    match std::panic::catch_unwind(|| unsafe { glfwInit() }) {
        Ok(0) => return GlfwStart::Failed,
        Ok(_) => {}
        Err(_) => return GlfwStart::DisplayLost,
    }
    // The function is looked up because libX11 lacks it before version 1.7.
    if let Some(xlib) = Library::find(&[c"libX11.so.6"]) {
        type SetExitHandler = unsafe extern "C" fn(Display, ExitHandler, *mut c_void);
        // SAFETY: that is the function's type, and the display is open.
        unsafe {
            if let Some(set_exit_handler) = xlib.function::<SetExitHandler>(c"XSetIOErrorExitHandler") {
                set_exit_handler(glfw::ffi::glfwGetX11Display(), do_not_exit, null_mut());
            }
        }
    }
    GlfwStart::Started
}

/// Makes Xlib, which ends the process when it loses a display, say so in one line.
///
/// This is for connections of the host's own. A [`Window`](crate::Window) that loses its display returns an error.
pub fn exit_on_lost_display() {
    extern "C-unwind" fn exit(_: Display) -> c_int {
        eprintln!("luahud: {}", super::display_lost());
        // SAFETY: ending the process at once is always sound. Exit handlers could call Xlib again.
        unsafe { libc::_exit(1) }
    }
    // SAFETY: the handler has the type that Xlib expects, and does not return.
    unsafe { XSetIOErrorHandler(Some(exit)) };
}
