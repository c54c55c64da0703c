//! Drawing in a context of our own: to its window, or to a picture that is read back.

use std::ffi::c_void;
use std::sync::Arc;

use super::{Pipeline, load, state};
use crate::bitmap::{Bitmap, Image, premultiplied};
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::geometry::{Area, View};

/// Every method needs its context to be current. The context's end frees what this made.
pub(crate) struct Target {
    pub pipeline: Pipeline,
    /// The driver's name for the device, and its version.
    pub driver: String,
}

/// A picture off screen. It is bound for as long as it lives.
pub(super) struct Offscreen {
    framebuffer: u32,
    color: u32,
    pub area: Area,
}

impl Target {
    /// # Safety
    ///
    /// A context that nothing else uses must be current, and `loader` must return the named function or null.
    pub unsafe fn new(mut loader: impl FnMut(&str) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let version = load::functions(&mut loader)?;
            state::adopt();
            let driver =
                [gl::RENDERER, gl::VERSION].map(|name| load::string(name).unwrap_or_default()).join(", OpenGL ");
            let pipeline = Pipeline::new()?;
            // Mesa's compiler holds 6 MB, which most HUDs never need again.
            let release = loader("glReleaseShaderCompiler");
            if version >= (4, 1) && !release.is_null() {
                gl::ReleaseShaderCompiler::load_with(|_| release);
                gl::ReleaseShaderCompiler();
            }
            Ok(Self { pipeline, driver })
        }
    }

    /// Clears the bound framebuffer and fills it with the part `window` of the frame. Returns the draw calls made.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn paint(&mut self, frame: &Frame, window: Area, background: Color) -> Result<u32> {
        let [red, green, blue, alpha] = premultiplied(background.0.to_be_bytes()).map(|part| f32::from(part) / 255.0);
        // SAFETY: the context is current, and nothing has unbound our objects.
        unsafe {
            gl::ClearColor(red, green, blue, alpha);
            gl::Clear(gl::COLOR_BUFFER_BIT);
            self.pipeline.draw(frame, window, false)
        }
    }

    /// # Safety
    ///
    /// See the type. It must also be current when the result is dropped.
    pub(super) unsafe fn offscreen(&self, width: u32, height: u32) -> Result<Offscreen> {
        View::new(width, height, 1.0).within(self.pipeline.capacity.picture_side)?;
        let mut picture =
            Offscreen { framebuffer: 0, color: 0, area: Area::sized(0, 0, width.max(1) as i32, height.max(1) as i32) };
        // SAFETY: the context is current, and each pointer is to a live local.
        unsafe {
            gl::GenFramebuffers(1, &mut picture.framebuffer);
            gl::GenTextures(1, &mut picture.color);
            gl::BindFramebuffer(gl::FRAMEBUFFER, picture.framebuffer);
            // A window's pixels are BGRA, on which llvmpipe is twice as fast. Only a texture can be asked for that order.
            let (width, height) = (picture.area.width(), picture.area.height());
            gl::BindTexture(gl::TEXTURE_2D, picture.color);
            gl::TexImage2D(
                gl::TEXTURE_2D,
                0,
                gl::RGBA as i32,
                width,
                height,
                0,
                gl::BGRA,
                gl::UNSIGNED_BYTE,
                std::ptr::null(),
            );
            gl::FramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, picture.color, 0);
            self.pipeline.bind();
            if gl::CheckFramebufferStatus(gl::FRAMEBUFFER) != gl::FRAMEBUFFER_COMPLETE {
                fail!("the GL driver has no room for a picture of {width}x{height}; choose a smaller size or scale");
            }
        }
        Ok(picture)
    }

    /// The bound framebuffer, which is the size of `area`.
    ///
    /// # Safety
    ///
    /// A context of our own must be current.
    pub unsafe fn read_pixels(&self, area: Area) -> Image {
        let (width, height) = (area.width() as usize, area.height() as usize);
        let mut pixels = vec![[0u8; 4]; width * height];
        // SAFETY: the buffer has room for every pixel, and packing is at its defaults.
        unsafe {
            gl::ReadPixels(0, 0, area.width(), area.height(), gl::RGBA, gl::UNSIGNED_BYTE, pixels.as_mut_ptr().cast())
        };
        // GL counts rows from the bottom.
        pixels.reverse();
        pixels.chunks_mut(width).for_each(<[_]>::reverse);
        Image(Arc::new(Bitmap { width, height, pixels }))
    }

    pub fn capacity(&self) -> Capacity {
        self.pipeline.capacity
    }

    /// The whole frame as a picture.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn picture(&mut self, frame: &Frame, background: Color) -> Result<Image> {
        // SAFETY: the context is current throughout.
        unsafe {
            let picture = self.offscreen(frame.view.width_px, frame.view.height_px)?;
            self.paint(frame, picture.area, background)?;
            Ok(self.read_pixels(picture.area))
        }
    }
}

impl Drop for Offscreen {
    fn drop(&mut self) {
        // SAFETY: the maker promised a current context, and the names are ours. The window is bound again.
        unsafe {
            gl::DeleteFramebuffers(1, &self.framebuffer);
            gl::DeleteTextures(1, &self.color);
        }
    }
}
