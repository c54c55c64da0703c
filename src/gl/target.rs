//! Drawing in a context of our own: to its window, or to a picture that is read back.

use std::ffi::c_void;
use std::sync::Arc;

use super::api::Gl;
use super::guard::StateGuard;
use super::pipeline::{ClipOrigin, Pipeline, allocate_texture};
use crate::bitmap::{Bitmap, Image, premultiplied};
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::geometry::{Area, View};

/// Every unsafe method needs its context to be current. The context's end frees what this made.
pub(crate) struct Target {
    pub(super) gl: Box<Gl>,
    pub(super) pipeline: Pipeline,
    /// The driver's name for the device, and its version.
    pub driver: String,
}

/// A framebuffer off screen.
pub(super) struct Offscreen {
    framebuffer: u32,
    texture: u32,
    pub area: Area,
}

impl Target {
    /// # Safety
    ///
    /// A context that nothing else uses must be current, and `loader` must return the named function or null.
    pub unsafe fn new(mut loader: impl FnMut(&str) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let gl = Box::new(Gl::load(&mut loader)?);
            // The context is ours, so the state that drawing needs is set once and never put back.
            let mut guard = StateGuard::new(&gl);
            guard.prepare_to_draw(&gl);
            guard.prepare_to_upload(&gl);
            let pipeline = Pipeline::new(&gl)?;
            // Mesa's compiler holds 6 MB, which most HUDs never need again.
            if let Some(compiler) = &gl.compiler {
                compiler.ReleaseShaderCompiler();
            }
            Ok(Self { driver: gl.driver.clone(), gl, pipeline })
        }
    }

    pub fn capacity(&self) -> Capacity {
        self.pipeline.capacity
    }

    /// Clears the bound framebuffer and fills it with the part `window` of the frame. Returns the draw calls made.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn paint(&mut self, frame: &Frame, window: Area, background: Color) -> Result<u32> {
        let [red, green, blue, alpha] = premultiplied(background.components()).map(|part| f32::from(part) / 255.0);
        // SAFETY: the context is current, and nothing has unbound our objects.
        unsafe {
            self.gl.ClearColor(red, green, blue, alpha);
            self.gl.Clear(gl::COLOR_BUFFER_BIT);
            self.pipeline.draw(&self.gl, frame, window, ClipOrigin::LowerLeft)
        }
    }

    /// The bound framebuffer, which is the size of `area`.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn read_pixels(&self, area: Area) -> Image {
        let width = area.width() as usize;
        let height = area.height() as usize;
        let mut pixels = vec![[0u8; 4]; width * height];
        let place = pixels.as_mut_ptr().cast();
        // SAFETY: the buffer has room for every pixel, and packing is at its defaults.
        unsafe { self.gl.ReadPixels(0, 0, area.width(), area.height(), gl::RGBA, gl::UNSIGNED_BYTE, place) };
        // GL counts rows from the bottom. Reversing all the pixels mends that, but mirrors each row.
        pixels.reverse();
        for row in pixels.chunks_mut(width.max(1)) {
            row.reverse();
        }
        Image(Arc::new(Bitmap { width, height, pixels }))
    }

    /// The whole frame as a picture.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn picture(&mut self, frame: &Frame, background: Color) -> Result<Image> {
        // SAFETY: the context is current throughout.
        unsafe {
            let offscreen = self.bind_new_offscreen(frame.view.width_px, frame.view.height_px)?;
            let painted = self.paint(frame, offscreen.area, background);
            let picture = painted.map(|_draw_calls| self.read_pixels(offscreen.area));
            self.delete_offscreen(offscreen);
            picture
        }
    }

    /// # Safety
    ///
    /// See the type.
    pub(super) unsafe fn bind_new_offscreen(&self, width: u32, height: u32) -> Result<Offscreen> {
        View::new(width, height, 1.0).within(self.capacity().picture_side)?;
        let area = Area::sized(0, 0, width.max(1) as i32, height.max(1) as i32);
        let mut offscreen = Offscreen { framebuffer: 0, texture: 0, area };
        let gl = &*self.gl;
        // SAFETY: the context is current, and each pointer is to a live local.
        unsafe {
            gl.GenFramebuffers(1, &mut offscreen.framebuffer);
            gl.BindFramebuffer(gl::FRAMEBUFFER, offscreen.framebuffer);
            // A window's pixels are BGRA, on which llvmpipe is twice as fast. Only a texture can be asked for that order.
            gl.GenTextures(1, &mut offscreen.texture);
            gl.BindTexture(gl::TEXTURE_2D, offscreen.texture);
            allocate_texture(gl, area.width(), area.height());
            gl.FramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, offscreen.texture, 0);
            self.pipeline.bind(gl);
            if gl.CheckFramebufferStatus(gl::FRAMEBUFFER) != gl::FRAMEBUFFER_COMPLETE {
                self.delete_offscreen(offscreen);
                fail!(
                    LimitExceeded,
                    "the GL driver has no room for a picture of {width}x{height}; choose a smaller size or scale"
                );
            }
        }
        Ok(offscreen)
    }

    /// Deleting the bound framebuffer binds the window again.
    ///
    /// # Safety
    ///
    /// See the type.
    unsafe fn delete_offscreen(&self, offscreen: Offscreen) {
        // SAFETY: the context is current, and the names are ours.
        unsafe {
            self.gl.DeleteFramebuffers(1, &offscreen.framebuffer);
            self.gl.DeleteTextures(1, &offscreen.texture);
        }
    }
}
