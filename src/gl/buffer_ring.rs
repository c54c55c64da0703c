//! The buffers that frames are uploaded to.
//!
//! A few are used in turn, each with a fence, so that an upload neither waits for the GPU nor allocates.

use std::ptr;

use gl::types::GLsync;

use super::api::Gl;
use crate::error::{Result, fail};

const BUFFERS: usize = 3;

#[derive(Default)]
struct Buffer {
    name: u32,
    /// The vertex shader reads the buffer through this.
    texture: u32,
    bytes: usize,
    /// This is set after the last draw that reads the buffer, and is null before any has.
    fence: GLsync,
}

/// Every method needs its context to be current.
#[derive(Default)]
pub(super) struct BufferRing {
    buffers: [Buffer; BUFFERS],
    /// The buffer that holds the last frame.
    current: usize,
}

impl BufferRing {
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn new(gl: &Gl) -> Self {
        let mut ring = Self::default();
        for buffer in &mut ring.buffers {
            // SAFETY: the context is current, and each pointer is to a live field.
            unsafe {
                gl.GenBuffers(1, &mut buffer.name);
                gl.GenTextures(1, &mut buffer.texture);
            }
        }
        ring
    }

    /// Binds the last frame to the active texture unit.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn bind(&self, gl: &Gl) {
        // SAFETY: the name is ours.
        unsafe { gl.BindTexture(gl::TEXTURE_BUFFER, self.buffers[self.current].texture) };
    }

    /// Puts the parts end to end in the next buffer, and binds that.
    ///
    /// # Safety
    ///
    /// See the type. Together, the parts must have from 1 to `max_bytes` bytes.
    pub unsafe fn upload(&mut self, gl: &Gl, parts: [&[u8]; 3], max_bytes: usize) -> Result<()> {
        let bytes: usize = parts.iter().map(|part| part.len()).sum();
        self.current = (self.current + 1) % BUFFERS;
        // SAFETY: the names are ours, the mapped range has room for the parts, and the GPU is done with it or it is new.
        unsafe {
            self.bind(gl);
            let buffer = &mut self.buffers[self.current];
            let fence = std::mem::take(&mut buffer.fence);
            let is_free = fence.is_null()
                || matches!(gl.ClientWaitSync(fence, 0, 0), gl::ALREADY_SIGNALED | gl::CONDITION_SATISFIED);
            gl.DeleteSync(fence);
            gl.BindBuffer(gl::ARRAY_BUFFER, buffer.name);
            if bytes > buffer.bytes || !is_free {
                buffer.bytes = bytes.next_power_of_two().min(max_bytes);
                gl.BufferData(gl::ARRAY_BUFFER, buffer.bytes as isize, ptr::null(), gl::STREAM_DRAW);
                gl.TexBuffer(gl::TEXTURE_BUFFER, gl::R32UI, buffer.name);
            }
            let access = gl::MAP_WRITE_BIT | gl::MAP_UNSYNCHRONIZED_BIT;
            let mut place = gl.MapBufferRange(gl::ARRAY_BUFFER, 0, bytes as isize, access).cast::<u8>();
            if place.is_null() {
                fail!(LimitExceeded, "the GL driver has no room for a frame of {bytes} bytes; draw less");
            }
            for part in parts {
                place.copy_from_nonoverlapping(part.as_ptr(), part.len());
                place = place.add(part.len());
            }
            gl.UnmapBuffer(gl::ARRAY_BUFFER);
        }
        Ok(())
    }

    /// Notes that a draw has just read the last frame.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn fence(&mut self, gl: &Gl) {
        let buffer = &mut self.buffers[self.current];
        // SAFETY: the old fence is ours, or null, which is ignored.
        unsafe {
            gl.DeleteSync(buffer.fence);
            buffer.fence = gl.FenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0);
        }
    }

    /// # Safety
    ///
    /// See the type. The ring must not be used again.
    pub unsafe fn delete(&self, gl: &Gl) {
        for buffer in &self.buffers {
            // SAFETY: the names are ours, and a null fence is ignored.
            unsafe {
                gl.DeleteSync(buffer.fence);
                gl.DeleteTextures(1, &buffer.texture);
                gl.DeleteBuffers(1, &buffer.name);
            }
        }
    }
}
