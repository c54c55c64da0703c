//! Uploads and draws a frame, guards a host's state, and reads pixels back.
#![allow(unsafe_code)]

#[cfg(feature = "cli")]
mod headless;
mod load;
mod pipeline;
mod state;
mod stream;
#[cfg(feature = "window")]
mod target;

use std::ffi::c_void;
use std::marker::PhantomData;

#[cfg(feature = "cli")]
pub use self::headless::Headless;
#[cfg(feature = "window")]
pub(crate) use self::load::NO_GL_CURE;
use self::pipeline::Pipeline;
use self::state::Saved;
#[cfg(feature = "window")]
pub(crate) use self::target::Target;
use crate::canvas::Capacity;
use crate::error::Result;
use crate::frame::Frame;

/// Draws frames on top of a host's own, in the host's OpenGL 3.3 context, and leaves all GL state as it found it.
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
    pipeline: Pipeline,
    has_clip_control: bool,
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
    pub unsafe fn new(loader: impl FnMut(&str) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller promises a current context and a true loader.
        unsafe {
            let version = load::functions(loader)?;
            let _saved = Saved::enter();
            Ok(Self { pipeline: Pipeline::new()?, has_clip_control: version >= (4, 5), _thread: PhantomData })
        }
    }

    /// What this driver can hold, for [`Options::capacity`](crate::Options::capacity).
    pub fn capacity(&self) -> Capacity {
        self.pipeline.capacity
    }

    /// Blends the frame over the framebuffer that is bound for drawing, with one draw call.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        if frame.records() == 0 {
            return Ok(());
        }
        // SAFETY: the caller of `new` promised that the context is current.
        unsafe {
            let _saved = Saved::enter();
            let is_flipped = self.has_clip_control && state::integer(gl::CLIP_ORIGIN) == gl::UPPER_LEFT as i32;
            self.pipeline.bind();
            self.pipeline.draw(frame, frame.view.area(), is_flipped).map(drop)
        }
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // SAFETY: the caller of `new` promised that the context is current. None of our objects is bound.
        unsafe { self.pipeline.delete() }
    }
}
