//! The GLFW window and its context.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::os::fd::BorrowedFd;

use glfw::{Context, WindowHint, ffi};

use super::CLASS;
use super::cover::GRID_PX;
use super::current::{Current, keep_glx_loaded};
use crate::bitmap::Image;
use crate::color::Color;
use crate::error::{Result, error};
use crate::frame::Frame;
use crate::geometry::Area;
use crate::gl::{NO_GL_CURE, Target};

// GLFW is linked with Xlib, which it starts and owns.
unsafe extern "C" {
    fn XConnectionNumber(display: *mut c_void) -> c_int;
    fn XSetIOErrorHandler(handler: extern "C" fn(*mut c_void) -> c_int) -> *mut c_void;
}

/// Makes Xlib, which ends the process when it loses the display, say so in one line.
pub fn exit_on_lost_display() {
    extern "C" fn exit(_: *mut c_void) -> c_int {
        eprintln!("luahud: {}", super::x11::lost());
        // SAFETY: ending the process at once is always sound. Exit handlers could call Xlib again.
        unsafe { libc::_exit(1) }
    }
    // SAFETY: the handler has the type that Xlib expects, and does not return.
    unsafe { XSetIOErrorHandler(exit) };
}

pub(super) struct Surface {
    window: ManuallyDrop<glfw::PWindow>,
    pub target: Target,
    painted_size: (i32, i32),
    has_just_swapped: bool,
    /// Whether we started GLFW, and so may take its events.
    owns_glfw: bool,
    /// With the display gone, any call into Xlib would end the process.
    pub is_lost: bool,
}

impl Surface {
    /// A hidden overlay, or a visible ordinary window of this size.
    pub fn new(ordinary: Option<Area>) -> Result<Self> {
        // SAFETY: both may be called at any time. A host's error callback must not hear of our attempts.
        unsafe {
            let callback = ffi::glfwSetErrorCallback(None);
            let surface = Self::create(ordinary, ffi::glfwGetPlatform() == 0);
            ffi::glfwSetErrorCallback(callback);
            surface
        }
    }

    fn create(ordinary: Option<Area>, owns_glfw: bool) -> Result<Self> {
        if owns_glfw {
            glfw::init_hint(glfw::InitHint::Platform(glfw::Platform::X11));
        }
        let mut glfw =
            glfw::init_no_callbacks().map_err(|_| error!("cannot start GLFW: {}", glfw::get_error_string().1))?;
        if !owns_glfw {
            // The last handle's end would terminate a GLFW that is the host's.
            std::mem::forget(glfw.clone());
        }
        if glfw.get_platform() != glfw::Platform::X11 {
            return Err(error!(
                "this program's GLFW is not on X11, which an overlay needs; draw the HUD in its frame instead"
            ));
        }
        let is_overlay = ordinary.is_none();
        glfw.default_window_hints();
        let hints = [
            WindowHint::ContextVersion(3, 3),
            WindowHint::OpenGlProfile(glfw::OpenGlProfileHint::Core),
            WindowHint::DepthBits(Some(0)),
            WindowHint::StencilBits(Some(0)),
            WindowHint::Visible(!is_overlay),
            WindowHint::TransparentFramebuffer(is_overlay),
            WindowHint::X11ClassName(Some(CLASS.into())),
            WindowHint::X11InstanceName(Some(CLASS.into())),
        ];
        hints.into_iter().for_each(|hint| glfw.window_hint(hint));
        // SAFETY: `glfw` outlives this, since it was made before.
        let _host_context = unsafe { Current::save() };
        let size = ordinary.unwrap_or(Area::sized(0, 0, GRID_PX, GRID_PX));
        let created = glfw.create_window(size.width() as u32, size.height() as u32, CLASS, glfw::WindowMode::Windowed);
        glfw.default_window_hints();
        let (mut window, _) =
            created.ok_or_else(|| error!("luahud needs OpenGL 3.3, and this display has none; {NO_GL_CURE}"))?;
        window.make_current();
        keep_glx_loaded();
        // Frames are paced by the clock, and a host must never wait for our swap.
        glfw.set_swap_interval(glfw::SwapInterval::None);
        // SAFETY: our new context is current, and GLFW finds its functions.
        let target = unsafe {
            Target::new(|name| glfw.get_proc_address_raw(name).map_or(std::ptr::null(), |it| it as *const c_void))
        }?;
        Ok(Self {
            window: ManuallyDrop::new(window),
            target,
            painted_size: (0, 0),
            has_just_swapped: false,
            owns_glfw,
            is_lost: false,
        })
    }

    pub fn id(&self) -> u32 {
        self.window.get_x11_window() as u32
    }

    pub fn size(&self) -> Area {
        let (width, height) = self.window.get_framebuffer_size();
        Area::sized(0, 0, width, height)
    }

    /// Takes GLFW's events, unless they are the host's. Says whether the user has asked to close the window.
    pub fn poll(&mut self) -> bool {
        if self.owns_glfw {
            self.window.glfw.poll_events();
        }
        self.window.should_close()
    }

    /// Readable when there is something to poll.
    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        // SAFETY: the display stays open for as long as the window lives.
        self.owns_glfw.then(|| unsafe { BorrowedFd::borrow_raw(XConnectionNumber(self.window.glfw.get_x11_display())) })
    }

    /// Makes our context current until the result is dropped, which must be before the surface is.
    pub fn enter(&self) -> Current {
        // SAFETY: each caller drops the result while it still borrows the surface.
        unsafe { Current::enter(self.window.window_ptr()) }
    }

    /// Draws the part `area` of a frame, lets `before_swap` see that as a picture if it wants to, and shows it.
    pub fn show(
        &mut self,
        frame: &Frame,
        area: Area,
        background: Color,
        before_swap: impl FnOnce(&dyn Fn() -> Image) -> Result<()>,
    ) -> Result<()> {
        let _current = self.enter();
        let size = (area.width(), area.height());
        if std::mem::replace(&mut self.painted_size, size) != size && !self.has_just_swapped {
            // Mesa looks at a window's size only after a swap.
            // SAFETY: our context is current.
            unsafe { self.target.paint(&Frame::default(), area, background) }?;
            self.window.swap_buffers();
        }
        self.has_just_swapped = true;
        // SAFETY: our context is current, and the window is the size of `area`.
        unsafe {
            self.target.paint(frame, area, background)?;
            before_swap(&|| self.target.read_pixels(area))?;
        }
        self.window.swap_buffers();
        Ok(())
    }

    pub fn picture(&mut self, frame: &Frame) -> Result<Image> {
        let _current = self.enter();
        self.has_just_swapped = false;
        // SAFETY: our context is current.
        unsafe { self.target.picture(frame, Color::TRANSPARENT) }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        if self.is_lost {
            return;
        }
        // GLFW must outlive the saved context, and may end with the window.
        let _glfw = self.window.glfw.clone();
        // SAFETY: GLFW is initialised, and the window is not used again.
        unsafe {
            let _host_context = Current::save();
            ManuallyDrop::drop(&mut self.window);
        }
    }
}
