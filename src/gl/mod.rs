//! Uploads and draws a frame, guards a host's state, and reads pixels back.
#![allow(unsafe_code)]

mod api;
mod buffer_ring;
mod functions;
mod guard;
#[cfg(feature = "cli")]
mod headless;
mod pipeline;
mod program;
mod state;
#[cfg(feature = "window")]
mod target;

use std::ffi::c_void;
use std::marker::PhantomData;

use self::api::Gl;
#[cfg(feature = "window")]
pub(crate) use self::functions::NO_GL_CURE;
use self::guard::StateGuard;
#[cfg(feature = "cli")]
pub use self::headless::Headless;
use self::pipeline::{ClipOrigin, Pipeline};
#[cfg(feature = "window")]
pub(crate) use self::target::Target;
use crate::canvas::Capacity;
use crate::error::Result;
use crate::frame::Frame;

/// Draws frames on top of a host's own, in the host's OpenGL 3.3 context, and leaves all GL state as it found it.
///
/// It keeps its own function pointers, and leaves those of the `gl` crate alone. GL has no way to suspend a query or
/// conditional rendering, so one that is under way applies to this draw as to the host's own.
///
/// ```no_run
/// # fn get_proc_address(_: &str) -> *const std::ffi::c_void { std::ptr::null() }
/// use luahud::{Hud, Options, Renderer, View};
///
/// // SAFETY: the host's context is current here, and whenever the renderer is used or dropped.
/// let mut renderer = unsafe { Renderer::new(get_proc_address) }?;
/// let mut hud = Hud::new(Options { capacity: renderer.capacity(), ..Options::default() });
/// // Once a frame, after the host has drawn:
/// renderer.draw(hud.frame(View::new(1280, 720, 1.0), 0.0))?;
/// # Ok::<(), luahud::Error>(())
/// ```
pub struct Renderer {
    gl: Box<Gl>,
    guard: StateGuard,
    pipeline: Pipeline,
    /// A context is current on one thread.
    _thread: PhantomData<*const ()>,
}

impl Renderer {
    /// Makes a renderer in the current context. `loader` finds a GL function by name.
    ///
    /// # Safety
    ///
    /// `loader` must return the named function or null. The same context must be current on this thread now, in every
    /// call of [`draw`](Self::draw), and when the renderer is dropped.
    pub unsafe fn new(mut loader: impl FnMut(&str) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller promises a current context and a true loader.
        unsafe {
            let gl = Box::new(Gl::load(&mut loader)?);
            let mut guard = StateGuard::new(&gl);
            guard.prepare_to_draw(&gl);
            let pipeline = Pipeline::new(&gl);
            guard.restore(&gl);
            Ok(Self { pipeline: pipeline?, gl, guard, _thread: PhantomData })
        }
    }

    /// What this driver can hold, for [`Options::capacity`](crate::Options::capacity).
    pub fn capacity(&self) -> Capacity {
        self.pipeline.capacity
    }

    /// Blends the frame over the first draw buffer of the bound framebuffer, with one draw call.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        if frame.records() == 0 {
            return Ok(());
        }
        let gl = &*self.gl;
        // SAFETY: the caller of `new` promised that the context is current. The guard sets the state that is needed.
        unsafe {
            self.guard.prepare_to_draw(gl);
            if !self.pipeline.has_atlas_of(frame) {
                self.guard.prepare_to_upload(gl);
            }
            let is_upper_left = gl.has_clip_control && gl.integer(gl::CLIP_ORIGIN) == gl::UPPER_LEFT as i32;
            let origin = if is_upper_left { ClipOrigin::UpperLeft } else { ClipOrigin::LowerLeft };
            self.pipeline.bind(gl);
            let drawn = self.pipeline.draw(gl, frame, frame.view.area(), origin);
            self.guard.restore(gl);
            drawn?;
        }
        Ok(())
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // SAFETY: the caller of `new` promised that the context is current. None of our objects is bound.
        unsafe { self.pipeline.delete(&self.gl) }
    }
}
