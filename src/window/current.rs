//! Makes our context current for a while, and puts back the one that the host had, whether GLX's or EGL's.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use glfw::ffi::{GLFWwindow, glfwGetCurrentContext, glfwMakeContextCurrent};

type Handle = *mut c_void;
/// `glXMakeContextCurrent` and `eglMakeCurrent` both take a display, two surfaces and a context.
type MakeCurrent = unsafe extern "C" fn(Handle, Handle, Handle, Handle) -> c_int;

const GLX: [&CStr; 2] = [c"libGLX.so.0", c"libGL.so.1"];

/// GLFW unloads GLX when it ends, but the `gl` crate keeps pointers into it.
pub(super) fn keep_glx_loaded() {
    std::mem::forget(Library::find(&GLX));
}

/// A library that the process has loaded. One that it has not can have no current context.
struct Library(Handle);

impl Library {
    fn find(names: &[&CStr]) -> Option<Self> {
        // SAFETY: with `RTLD_NOLOAD`, nothing is loaded or run.
        names
            .iter()
            .map(|name| unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) })
            .find(|it| !it.is_null())
            .map(Self)
    }

    /// # Safety
    ///
    /// `F` must be the function's type.
    unsafe fn function<F: Copy>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open, and the type is the caller's promise.
        unsafe {
            Some(libc::dlsym(self.0, name.as_ptr())).filter(|it| !it.is_null()).map(|it| std::mem::transmute_copy(&it))
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: this gives back only our own reference.
        unsafe { libc::dlclose(self.0) };
    }
}

struct Saved {
    make_current: MakeCurrent,
    handles: [Handle; 4],
    _library: Library,
}

impl Saved {
    /// `getters` name the display, the two surfaces and the context. EGL's for a surface takes which one.
    fn from(libraries: &[&CStr], getters: [&CStr; 4], make_current: &CStr) -> Option<Self> {
        const EGL_DRAW: c_int = 0x3059;
        let library = Library::find(libraries)?;
        // SAFETY: these are the functions' types. The C calling convention lets those that take nothing ignore the int.
        unsafe {
            let get = |index: usize| {
                library
                    .function::<unsafe extern "C" fn(c_int) -> Handle>(getters[index])
                    .map(|get| get(EGL_DRAW - 1 + index as c_int))
            };
            let context = get(3).filter(|context| !context.is_null())?;
            Some(Self {
                make_current: library.function(make_current)?,
                handles: [get(0)?, get(1)?, get(2)?, context],
                _library: library,
            })
        }
    }

    fn set(&self, [display, draw, read, context]: [Handle; 4]) {
        // SAFETY: the handles are null, or were current on this thread a moment ago.
        unsafe { (self.make_current)(display, draw, read, context) };
    }
}

/// While this lives, our context is current. It must not outlive the window.
pub(super) struct Current(Option<(*mut GLFWwindow, Option<Saved>)>);

impl Current {
    /// Saves what is current, and leaves no EGL context, beside which GLX cannot work.
    ///
    /// # Safety
    ///
    /// GLFW must be initialised for as long as the result lives.
    pub unsafe fn save() -> Self {
        let egl = [c"eglGetCurrentDisplay", c"eglGetCurrentSurface", c"eglGetCurrentSurface", c"eglGetCurrentContext"];
        let glx =
            [c"glXGetCurrentDisplay", c"glXGetCurrentDrawable", c"glXGetCurrentReadDrawable", c"glXGetCurrentContext"];
        let saved = Saved::from(&[c"libEGL.so.1"], egl, c"eglMakeCurrent")
            .inspect(|egl| egl.set([egl.handles[0], null_mut(), null_mut(), null_mut()]));
        let saved = saved.or_else(|| Saved::from(&GLX, glx, c"glXMakeContextCurrent"));
        // SAFETY: the caller's promise.
        Self(Some((unsafe { glfwGetCurrentContext() }, saved)))
    }

    /// # Safety
    ///
    /// The window must live for as long as the result does.
    pub unsafe fn enter(window: *mut GLFWwindow) -> Self {
        // SAFETY: the caller's promise. A window implies that GLFW is initialised.
        unsafe {
            if glfwGetCurrentContext() == window {
                return Self(None);
            }
            let saved = Self::save();
            glfwMakeContextCurrent(window);
            saved
        }
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        if let Some((window, saved)) = &self.0 {
            // SAFETY: GLFW is initialised, and the window, if any, was current a moment ago.
            unsafe { glfwMakeContextCurrent(*window) };
            if let Some(saved) = saved {
                saved.set(saved.handles);
            }
        }
    }
}
