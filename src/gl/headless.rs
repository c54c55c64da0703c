//! The same renderer with no display, on EGL.

use std::ffi::c_void;
use std::ptr;

use khronos_egl as egl;

use super::target::{Offscreen, Target};
use crate::bitmap::Image;
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Result, error};
use crate::frame::Frame;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
const PLATFORM_DEVICE: egl::Enum = 0x313F;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

/// Draws frames into a picture, with no display. It keeps a GL context current on its thread while it lives.
pub struct Headless {
    picture: Offscreen,
    target: Target,
    _context: Context,
}

struct Context {
    egl: &'static Egl,
    display: egl::Display,
    context: egl::Context,
}

impl Headless {
    /// A picture of this many device pixels.
    pub fn new(width_px: u32, height_px: u32) -> Result<Self> {
        let missing = || {
            error!("drawing with no display needs EGL with OpenGL 3.3; install it (Debian: libegl1 libgl1-mesa-dri)")
        };
        // SAFETY: libEGL is what its name says. It stays loaded, since the `gl` crate keeps pointers into it.
        let egl: &Egl = Box::leak(Box::new(unsafe { Egl::load_required() }.map_err(|_| missing())?));
        // Mesa has a platform without surfaces. NVIDIA's driver has only devices.
        let context = Context::new(egl, PLATFORM_SURFACELESS, ptr::null_mut());
        let context =
            context.or_else(|| devices(egl).into_iter().find_map(|device| Context::new(egl, PLATFORM_DEVICE, device)));
        let context = context.ok_or_else(missing)?;
        // SAFETY: the new context is current, and stays so until `_context` is dropped, which is last.
        unsafe {
            let target = Target::new(|name| {
                egl.get_proc_address(name).map_or(ptr::null(), |function| function as *const c_void)
            })?;
            Ok(Self { picture: target.offscreen(width_px, height_px)?, target, _context: context })
        }
    }

    /// What this driver can hold, for [`Options::capacity`](crate::Options::capacity).
    pub fn capacity(&self) -> Capacity {
        self.target.pipeline.capacity
    }

    /// The driver's name for the device, and its version.
    pub fn driver(&self) -> &str {
        &self.target.driver
    }

    /// Clears, uploads and draws, whether or not the frame has changed. Returns the number of draw calls made.
    pub fn draw(&mut self, frame: &Frame, background: Color) -> Result<u32> {
        self.target.pipeline.uploaded_frame = 0;
        // SAFETY: our context is current.
        unsafe { self.target.paint(frame, self.picture.area, background) }
    }

    /// Waits until all drawing is done.
    pub fn finish(&mut self) {
        // SAFETY: our context is current.
        unsafe { gl::Finish() }
    }

    /// What was drawn last.
    pub fn picture(&mut self) -> Image {
        // SAFETY: our context is current, with the picture bound.
        unsafe { self.target.read_pixels(self.picture.area) }
    }
}

fn devices(egl: &Egl) -> Vec<*mut c_void> {
    type Query = unsafe extern "system" fn(i32, *mut *mut c_void, *mut i32) -> egl::Boolean;
    let Some(query) = egl.get_proc_address("eglQueryDevicesEXT") else { return Vec::new() };
    let (mut devices, mut count) = ([ptr::null_mut(); 16], 0);
    // SAFETY: this is that extension's signature, and the array is as long as it is told.
    unsafe {
        std::mem::transmute::<extern "system" fn(), Query>(query)(
            devices.len() as i32,
            devices.as_mut_ptr(),
            &mut count,
        )
    };
    devices[..count as usize].to_vec()
}

impl Context {
    fn new(egl: &'static Egl, platform: egl::Enum, native: *mut c_void) -> Option<Self> {
        // SAFETY: `native` is null for the surfaceless platform, and a device that EGL listed for the other.
        let display = unsafe { egl.get_platform_display(platform, native, &[egl::ATTRIB_NONE]) }.ok()?;
        egl.initialize(display).ok()?;
        egl.bind_api(egl::OPENGL_API).ok()?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted).ok()??;
        let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        let context = Self { egl, display, context: egl.create_context(display, config, None, &version).ok()? };
        egl.make_current(display, None, None, Some(context.context)).ok()?;
        Some(context)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = self.egl.make_current(self.display, None, None, None);
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}
