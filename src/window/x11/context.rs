//! Puts back the GL context that the host had, whether GLFW's, GLX's or EGL's.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use glfw::ffi::{GLFWwindow, glfwGetCurrentContext, glfwMakeContextCurrent};

use super::library::Library;

type Handle = *mut c_void;
type GetHandle = unsafe extern "C" fn() -> Handle;
/// `glXMakeContextCurrent` and `eglMakeCurrent` both take a display, two surfaces and a context.
type MakeCurrent = unsafe extern "C" fn(Handle, Handle, Handle, Handle) -> c_int;

const GLX_LIBRARIES: [&CStr; 2] = [c"libGLX.so.0", c"libGL.so.1"];
const EGL_DRAW: c_int = 0x3059;
const EGL_READ: c_int = 0x305A;

/// GLFW unloads GLX when it ends, but the `gl` crate keeps pointers into it.
pub(super) fn keep_glx_loaded() {
    std::mem::forget(Library::find(&GLX_LIBRARIES));
}

/// A context that was current, with its surfaces. A library that is not loaded can have none.
struct NativeContext {
    display: Handle,
    draw_surface: Handle,
    read_surface: Handle,
    context: Handle,
    make_current: MakeCurrent,
    _library: Library,
}

impl NativeContext {
    fn current_in_egl() -> Option<Self> {
        let library = Library::find(&[c"libEGL.so.1"])?;
        // SAFETY: these are the functions' types, and the getters may be called at any time.
        unsafe {
            let context = library.function::<GetHandle>(c"eglGetCurrentContext")?();
            if context.is_null() {
                return None;
            }
            let get_surface = library.function::<unsafe extern "C" fn(c_int) -> Handle>(c"eglGetCurrentSurface")?;
            Some(Self {
                display: library.function::<GetHandle>(c"eglGetCurrentDisplay")?(),
                draw_surface: get_surface(EGL_DRAW),
                read_surface: get_surface(EGL_READ),
                context,
                make_current: library.function(c"eglMakeCurrent")?,
                _library: library,
            })
        }
    }

    fn current_in_glx() -> Option<Self> {
        let library = Library::find(&GLX_LIBRARIES)?;
        // SAFETY: these are the functions' types, and the getters may be called at any time.
        unsafe {
            let context = library.function::<GetHandle>(c"glXGetCurrentContext")?();
            if context.is_null() {
                return None;
            }
            Some(Self {
                display: library.function::<GetHandle>(c"glXGetCurrentDisplay")?(),
                draw_surface: library.function::<GetHandle>(c"glXGetCurrentDrawable")?(),
                read_surface: library.function::<GetHandle>(c"glXGetCurrentReadDrawable")?(),
                context,
                make_current: library.function(c"glXMakeContextCurrent")?,
                _library: library,
            })
        }
    }
}

/// What was current on this thread. It is current again when this is dropped.
pub(super) struct HostContext {
    glfw_window: *mut GLFWwindow,
    native: Option<NativeContext>,
}

impl HostContext {
    /// Saves what is current, and leaves no EGL context, beside which GLX cannot work.
    ///
    /// # Safety
    ///
    /// While the result lives, GLFW must stay initialised, and what is current now must not be destroyed.
    pub unsafe fn save() -> Self {
        let egl = NativeContext::current_in_egl();
        if let Some(egl) = &egl {
            // SAFETY: the display is in use, and nulls ask for no context.
            unsafe { (egl.make_current)(egl.display, null_mut(), null_mut(), null_mut()) };
        }
        // SAFETY: the caller's promise.
        let glfw_window = unsafe { glfwGetCurrentContext() };
        Self { glfw_window, native: egl.or_else(NativeContext::current_in_glx) }
    }

    /// Whether the host had no context at all.
    pub fn is_empty(&self) -> bool {
        self.glfw_window.is_null() && self.native.is_none()
    }
}

impl Drop for HostContext {
    fn drop(&mut self) {
        // SAFETY: the caller of `save` promised that GLFW and all these handles still live.
        unsafe {
            glfwMakeContextCurrent(self.glfw_window);
            if let Some(native) = &self.native {
                (native.make_current)(native.display, native.draw_surface, native.read_surface, native.context);
            }
        }
    }
}
