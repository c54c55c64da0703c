//! The same renderer with no display, on EGL.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use khronos_egl as egl;

use super::target::Target;
use crate::bitmap::Image;
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Error, Result, error};
use crate::frame::Frame;
use crate::geometry::Area;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
const PLATFORM_DEVICE: egl::Enum = 0x313F;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

/// Draws frames into a picture, with no display.
///
/// It has a GL context of its own, so a thread may have several. Each call makes that context current, and then puts
/// back the EGL context that was. If there was none, its own stays current.
pub struct Headless {
    target: Target,
    area: Area,
    context: EglContext,
}

impl Headless {
    /// A picture of this many device pixels.
    pub fn new(width_px: u32, height_px: u32) -> Result<Self> {
        let egl = load_egl().ok_or_else(no_egl)?;
        // Mesa has a platform without surfaces. NVIDIA's driver has only devices.
        let on_a_device = || devices(egl).into_iter().find_map(|device| EglContext::new(egl, Platform::Device(device)));
        let context = EglContext::new(egl, Platform::Surfaceless).or_else(on_a_device).ok_or_else(no_egl)?;
        let loader = |name: &str| egl.get_proc_address(name).map_or(ptr::null(), |function| function as *const c_void);

        let entered = context.enter()?;
        // SAFETY: the new context is current, nothing else uses it, and EGL finds its functions.
        let target = unsafe { Target::new(loader) }?;
        // SAFETY: as above. The framebuffer stays bound, and is freed with the context.
        let area = unsafe { target.bind_new_offscreen(width_px, height_px) }?.area;
        drop(entered);
        Ok(Self { target, area, context })
    }

    /// What this driver can hold, for [`Options::capacity`](crate::Options::capacity).
    pub fn capacity(&self) -> Capacity {
        self.target.capacity()
    }

    /// The driver's name for the device, and its version.
    pub fn driver(&self) -> &str {
        &self.target.driver
    }

    /// Clears, uploads and draws, whether or not the frame has changed. Returns the number of draw calls made.
    pub fn draw(&mut self, frame: &Frame, background: Color) -> Result<u32> {
        let _entered = self.context.enter()?;
        self.target.pipeline.forget_frame();
        // SAFETY: our context is current.
        unsafe { self.target.paint(frame, self.area, background) }
    }

    /// Waits until all drawing is done.
    pub fn finish(&mut self) {
        // A context that cannot be entered has given way to another, and was flushed then.
        if let Ok(_entered) = self.context.enter() {
            // SAFETY: our context is current.
            unsafe { self.target.gl.Finish() }
        }
    }

    /// What was drawn last.
    ///
    /// # Panics
    ///
    /// If this thread now has a current context that is not EGL's. [`draw`](Self::draw) returns an error then.
    pub fn picture(&mut self) -> Image {
        let _entered = self.context.enter().unwrap_or_else(|cause| panic!("{cause}"));
        // SAFETY: our context is current, with its framebuffer bound.
        unsafe { self.target.read_pixels(self.area) }
    }
}

fn no_egl() -> Error {
    error!(
        Unsupported,
        "drawing with no display needs EGL with OpenGL 3.3; install it (Debian: libegl1 libgl1-mesa-dri)"
    )
}

/// The library stays loaded, since a driver may leave threads and exit handlers behind.
fn load_egl() -> Option<&'static Egl> {
    static EGL: OnceLock<Option<Egl>> = OnceLock::new();
    // SAFETY: libEGL is what its name says.
    EGL.get_or_init(|| unsafe { Egl::load_required() }.ok()).as_ref()
}

/// A device that EGL has listed.
#[derive(Clone, Copy)]
struct Device {
    handle: *mut c_void,
}

enum Platform {
    Surfaceless,
    Device(Device),
}

fn devices(egl: &Egl) -> Vec<Device> {
    type QueryDevices = unsafe extern "system" fn(i32, *mut *mut c_void, *mut i32) -> egl::Boolean;
    let Some(address) = egl.get_proc_address("eglQueryDevicesEXT") else { return Vec::new() };
    let mut handles = [ptr::null_mut(); 16];
    let mut count = 0;
    // SAFETY: this is that extension's signature, and the array is as long as it is told.
    unsafe {
        let query = std::mem::transmute::<extern "system" fn(), QueryDevices>(address);
        query(handles.len() as i32, handles.as_mut_ptr(), &mut count);
    }
    handles[..count as usize].iter().map(|&handle| Device { handle }).collect()
}

struct EglContext {
    egl: &'static Egl,
    display: egl::Display,
    handle: egl::Context,
}

/// A context that was current before ours, with its surfaces.
struct Displaced {
    display: egl::Display,
    draw: Option<egl::Surface>,
    read: Option<egl::Surface>,
    handle: egl::Context,
}

/// While this lives, our context is current.
struct Entered<'a> {
    context: &'a EglContext,
    displaced: Option<Displaced>,
}

impl EglContext {
    fn new(egl: &'static Egl, platform: Platform) -> Option<Self> {
        let none = &[egl::ATTRIB_NONE];
        // SAFETY: the surfaceless platform takes null, and the other a device that EGL listed.
        let display = unsafe {
            match platform {
                Platform::Surfaceless => egl.get_platform_display(PLATFORM_SURFACELESS, ptr::null_mut(), none),
                Platform::Device(device) => egl.get_platform_display(PLATFORM_DEVICE, device.handle, none),
            }
        };
        let display = display.ok()?;
        egl.initialize(display).ok()?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted).ok().flatten()?;

        // The bound API decides what kind of context the thread makes next, so the host's choice is put back.
        let host_api = egl.query_api();
        egl.bind_api(egl::OPENGL_API).ok()?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        let created = egl.create_context(display, config, None, &version);
        let _ = egl.bind_api(host_api);
        Some(Self { egl, display, handle: created.ok()? })
    }

    fn enter(&self) -> Result<Entered<'_>> {
        let egl = self.egl;
        let current = egl.get_current_context();
        if current == Some(self.handle) {
            return Ok(Entered { context: self, displaced: None });
        }
        let displaced = current.zip(egl.get_current_display()).map(|(handle, display)| Displaced {
            display,
            draw: egl.get_current_surface(egl::DRAW),
            read: egl.get_current_surface(egl::READ),
            handle,
        });
        egl.make_current(self.display, None, None, Some(self.handle)).map_err(|cause| {
            let cure = "if this thread has a GLX context, draw with no display on another";
            error!(InvalidState, "EGL cannot make its context current; {cure}").with_source(cause)
        })?;
        Ok(Entered { context: self, displaced })
    }
}

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        if let Some(Displaced { display, draw, read, handle }) = self.displaced {
            let _ = self.context.egl.make_current(display, draw, read, Some(handle));
        }
    }
}

impl Drop for EglContext {
    fn drop(&mut self) {
        if self.egl.get_current_context() == Some(self.handle) {
            let _ = self.egl.make_current(self.display, None, None, None);
        }
        let _ = self.egl.destroy_context(self.display, self.handle);
    }
}
