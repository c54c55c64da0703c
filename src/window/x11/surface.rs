//! The GLFW window and its GL context.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::os::fd::BorrowedFd;
use std::rc::Rc;

use glfw::{Context, Glfw, OpenGlProfileHint, PWindow, SwapInterval, WindowHint, WindowMode, ffi};

use super::context::{HostContext, keep_glx_loaded};
use super::glfw_session::{ErrorCallbackPause, GlfwSession};
use crate::bitmap::Image;
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::geometry::Area;
use crate::gl::{NO_GL_CURE, Target};
use crate::sys::signal_mask::SigpipeBlock;
use crate::window::backend::WINDOW_NAME;

/// An overlay has this size until its first frame.
const FIRST_OVERLAY_SIZE: Area = Area::sized(0, 0, 16, 16);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SurfaceKind {
    /// A window with an alpha channel.
    Overlay,
    /// An opaque window of this size.
    Ordinary(Area),
}

pub(super) struct Surface {
    window: GlWindow,
    target: Target,
    /// The width and height of the last frame. Its place does not matter here.
    drawn_size: Area,
    /// Mesa looks at a window's size only when it first draws after a swap.
    has_just_swapped: bool,
}

impl Surface {
    pub fn new(kind: SurfaceKind) -> Result<Self> {
        let session = GlfwSession::join()?;
        let _silence = ErrorCallbackPause::new();
        let mut window = session.run(|| GlWindow::new(&session, kind))?;
        let target = window.with_context(|window| {
            keep_glx_loaded();
            let glfw = &mut window.glfw;
            // Frames are paced by the clock, and a host must never wait for our swap.
            glfw.set_swap_interval(SwapInterval::None);
            let find = |name: &str| glfw.get_proc_address_raw(name).map_or(std::ptr::null(), |it| it as *const c_void);
            // SAFETY: our new context is current, and GLFW finds its functions.
            unsafe { Target::new(find) }
        })?;
        Ok(Self { window, target, drawn_size: Area::default(), has_just_swapped: false })
    }

    /// The X11 window.
    pub fn id(&self) -> u32 {
        self.window.glfw_window.get_x11_window() as u32
    }

    pub fn driver(&self) -> &str {
        &self.target.driver
    }

    pub fn capacity(&self) -> Capacity {
        self.target.capacity()
    }

    /// Takes GLFW's events, unless they are the host's.
    pub fn poll_events(&mut self) -> Result<()> {
        let GlWindow { session, glfw_window, .. } = &mut self.window;
        session.run(|| {
            if session.is_ours() {
                glfw_window.glfw.poll_events();
            }
            Ok(())
        })
    }

    pub fn should_close(&self) -> bool {
        self.window.glfw_window.should_close()
    }

    /// This is readable when there are events to poll.
    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.window.session.descriptor()
    }

    pub fn set_keeps_context(&mut self, keeps_context: bool) {
        self.window.keeps_context = keeps_context;
        if !keeps_context && !self.window.is_off_limits() {
            let _trap = self.window.session.trap_errors();
            self.window.release_context();
        }
    }

    pub fn note_lost_display(&mut self) {
        self.window.is_display_lost = true;
    }

    /// Draws the part `bounds` of a frame, which is the window's size, and swaps. In between, `before_swap` gets a
    /// function that reads the new pixels.
    pub fn draw(
        &mut self,
        frame: &Frame,
        bounds: Area,
        background: Color,
        before_swap: impl FnOnce(&dyn Fn() -> Image) -> Result<()>,
    ) -> Result<()> {
        let size = Area::sized(0, 0, bounds.width(), bounds.height());
        let has_stale_size = size != self.drawn_size && !self.has_just_swapped;
        self.drawn_size = size;
        self.has_just_swapped = false;
        let target = &mut self.target;
        self.window.with_context(|window| {
            if has_stale_size {
                // SAFETY: our context is current.
                unsafe { target.paint(&Frame::default(), bounds, background) }?;
                window.swap_buffers();
            }
            // SAFETY: our context is current.
            unsafe { target.paint(frame, bounds, background) }?;
            // SAFETY: our context is current for as long as this function can be borrowed.
            before_swap(&|| unsafe { target.read_pixels(bounds) })?;
            window.swap_buffers();
            Ok(())
        })?;
        self.has_just_swapped = true;
        Ok(())
    }

    pub fn picture(&mut self, frame: &Frame) -> Result<Image> {
        self.has_just_swapped = false;
        // SAFETY: our context is current.
        self.window.with_context(|_| unsafe { self.target.picture(frame, Color::TRANSPARENT) })
    }
}

/// A GLFW window whose context is current only within [`with_context`](Self::with_context), as far as a host can tell.
struct GlWindow {
    glfw_window: ManuallyDrop<PWindow>,
    session: Rc<GlfwSession>,
    keeps_context: bool,
    is_display_lost: bool,
}

impl GlWindow {
    fn new(session: &Rc<GlfwSession>, kind: SurfaceKind) -> Result<Self> {
        let size = match kind {
            SurfaceKind::Overlay => FIRST_OVERLAY_SIZE,
            SurfaceKind::Ordinary(size) => size,
        };
        let mut glfw = session.glfw();
        set_hints(&mut glfw, kind);
        // SAFETY: the session outlives this, and no context is destroyed here but our new one.
        let _host_context = unsafe { HostContext::save() };
        let created = glfw.create_window(size.width() as u32, size.height() as u32, WINDOW_NAME, WindowMode::Windowed);
        glfw.default_window_hints();
        let Some((window, _events)) = created else {
            fail!(Unsupported, "luahud needs OpenGL 3.3, and this display has none; {NO_GL_CURE}")
        };
        Ok(Self {
            glfw_window: ManuallyDrop::new(window),
            session: session.clone(),
            keeps_context: false,
            is_display_lost: false,
        })
    }

    /// Runs `work` with our context current. It must call nothing of the host's.
    fn with_context<T>(&mut self, work: impl FnOnce(&mut PWindow) -> Result<T>) -> Result<T> {
        let window = &mut *self.glfw_window;
        self.session.run(|| {
            if window.is_current() {
                return work(window);
            }
            // SAFETY: the session outlives this, and only this file's closures run meanwhile.
            let host_context = unsafe { HostContext::save() };
            window.make_current();
            if !window.is_current() {
                fail!(Unsupported, "the GL driver cannot switch to the HUD's context");
            }
            let result = work(window);
            if self.keeps_context && host_context.is_empty() {
                std::mem::forget(host_context);
            }
            result
        })
    }

    fn release_context(&mut self) {
        if self.glfw_window.is_current() {
            // SAFETY: the session keeps GLFW initialised, and null asks for no context.
            unsafe { ffi::glfwMakeContextCurrent(std::ptr::null_mut()) };
        }
    }

    /// Whether a call into Xlib would do harm: to the parent of a fork, or through the host's handler, which exits.
    fn is_off_limits(&self) -> bool {
        self.session.has_forked() || (self.is_display_lost && !self.session.is_ours())
    }
}

fn set_hints(glfw: &mut Glfw, kind: SurfaceKind) {
    let is_overlay = kind == SurfaceKind::Overlay;
    glfw.default_window_hints();
    glfw.window_hint(WindowHint::ContextVersion(3, 3));
    glfw.window_hint(WindowHint::OpenGlProfile(OpenGlProfileHint::Core));
    glfw.window_hint(WindowHint::DepthBits(Some(0)));
    glfw.window_hint(WindowHint::StencilBits(Some(0)));
    // The desktop maps the window. GLFW would wait for it to appear, for ever if the server died meanwhile.
    glfw.window_hint(WindowHint::Visible(false));
    glfw.window_hint(WindowHint::TransparentFramebuffer(is_overlay));
    glfw.window_hint(WindowHint::X11ClassName(Some(WINDOW_NAME.into())));
    glfw.window_hint(WindowHint::X11InstanceName(Some(WINDOW_NAME.into())));
}

impl Drop for GlWindow {
    fn drop(&mut self) {
        if self.is_off_limits() {
            return;
        }
        let _sigpipe = SigpipeBlock::new();
        let _trap = self.session.trap_errors();
        self.release_context();
        // SAFETY: the session outlives this, and our context, which is destroyed, is not the one that is saved.
        let _host_context = unsafe { HostContext::save() };
        // SAFETY: the window is not used again.
        unsafe { ManuallyDrop::drop(&mut self.glfw_window) };
    }
}
