//! Our GL objects, and the one draw call.

use std::ptr;

use super::api::Gl;
use super::buffer_ring::BufferRing;
use super::program::{Constants, Program, Variant};
use crate::atlas::{Contents, Region};
use crate::canvas::Capacity;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::geometry::Area;

/// The most quads in one instance. Drivers pay for each instance, and GPUs fill their waves poorly with small ones.
const MAX_INSTANCE_QUADS: usize = 128;
/// The dearest record is a shape: three words, a colour and twelve numbers.
const MAX_RECORD_WORDS: usize = 16;

/// The corner of the viewport that GL puts the lowest clip coordinates in. A host can choose with `glClipControl`.
#[derive(Clone, Copy)]
pub(super) enum ClipOrigin {
    LowerLeft,
    UpperLeft,
}

/// Every method needs its context to be current, with the state that [`super::state`] lists.
pub(super) struct Pipeline {
    pub capacity: Capacity,
    simple_program: Program,
    /// This one is compiled when a frame first has shapes.
    shapes_program: Option<Program>,
    vertex_array: u32,
    /// A frame's records, palette and numbers, end to end.
    words: BufferRing,
    max_words: usize,
    atlas_texture: u32,
    uploaded_atlas: Contents,
    /// The serial of the frame that is in `words`.
    uploaded_serial: Option<u64>,
}

impl Pipeline {
    /// Leaves our objects bound.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn new(gl: &Gl) -> Result<Self> {
        // SAFETY: the context is current, and each pointer is to a live field.
        unsafe {
            let max_side = gl.integer(gl::MAX_TEXTURE_SIZE) as u32;
            let max_words = gl.integer(gl::MAX_TEXTURE_BUFFER_SIZE) as usize;
            let most = Capacity::default();
            let mut pipeline = Self {
                capacity: Capacity {
                    atlas_side: most.atlas_side.min(max_side),
                    picture_side: most.picture_side.min(max_side),
                    records: most.records.min(max_words / MAX_RECORD_WORDS),
                },
                simple_program: Program::compile(gl, Variant::Simple)?,
                shapes_program: None,
                vertex_array: 0,
                words: BufferRing::new(gl),
                max_words,
                atlas_texture: 0,
                uploaded_atlas: Contents::default(),
                uploaded_serial: None,
            };
            gl.GenVertexArrays(1, &mut pipeline.vertex_array);
            gl.GenTextures(1, &mut pipeline.atlas_texture);
            pipeline.bind(gl);
            gl.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST as i32);
            gl.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
            gl.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_WRAP_S, gl::CLAMP_TO_EDGE as i32);
            gl.TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_WRAP_T, gl::CLAMP_TO_EDGE as i32);
            Ok(pipeline)
        }
    }

    /// # Safety
    ///
    /// See the type.
    pub unsafe fn bind(&self, gl: &Gl) {
        // SAFETY: the context is current, and the names are ours.
        unsafe {
            gl.BindVertexArray(self.vertex_array);
            gl.ActiveTexture(gl::TEXTURE0);
            gl.BindTexture(gl::TEXTURE_2D, self.atlas_texture);
        }
    }

    /// Whether drawing this frame will upload no pixels.
    pub fn has_atlas_of(&self, frame: &Frame) -> bool {
        frame.atlas.is_same_as(&self.uploaded_atlas)
    }

    /// Makes the next draw upload its frame, even if that is the last one again.
    #[cfg(feature = "cli")]
    pub fn forget_frame(&mut self) {
        self.uploaded_serial = None;
    }

    /// Draws the part `window` of the frame so that it fills the target. Returns the number of draw calls made.
    ///
    /// # Safety
    ///
    /// See the type. Our objects must be bound.
    pub unsafe fn draw(&mut self, gl: &Gl, frame: &Frame, window: Area, origin: ClipOrigin) -> Result<u32> {
        let records = frame.records();
        if records == 0 || window.is_empty() {
            return Ok(0);
        }
        if frame.atlas.side > self.capacity.atlas_side || frame.upload_bytes() / 4 > self.max_words {
            fail!(
                LimitExceeded,
                "the frame is more than this GL driver can hold; give the HUD the renderer's capacity"
            );
        }
        let instances = records.div_ceil(MAX_INSTANCE_QUADS);
        let instance_quads = records.div_ceil(instances);
        let palette_start = 3 * records;
        let numbers_start = palette_start + frame.palette();
        // The vertex shader takes these four as one vector, in this order.
        let counts = [records, instance_quads, palette_start, numbers_start].map(|count| count as i32);
        let constants = Constants { projection: projection(window, origin), atlas_layout: atlas_layout(&frame.atlas) };
        // SAFETY: the context is current with our objects bound, and the shader reads only what was just uploaded.
        unsafe {
            if !self.has_atlas_of(frame) {
                self.upload_atlas(gl, &frame.atlas);
            }
            self.upload_words(gl, frame)?;
            let program = match &mut self.shapes_program {
                _ if frame.numbers.is_empty() => &mut self.simple_program,
                Some(program) => program,
                missing => missing.insert(Program::compile(gl, Variant::WithShapes)?),
            };
            gl.set_viewport([0.0, 0.0, window.width() as f32, window.height() as f32]);
            program.activate(gl, constants, counts);
            gl.DrawArraysInstanced(gl::TRIANGLES, 0, 6 * instance_quads as i32, instances as i32);
            self.words.fence(gl);
        }
        Ok(1)
    }

    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    unsafe fn upload_atlas(&mut self, gl: &Gl, atlas: &Contents) {
        // SAFETY: unpacking is at its defaults, and each patch has the pixels of its region.
        unsafe {
            gl.ActiveTexture(gl::TEXTURE0);
            if !atlas.continues(&self.uploaded_atlas) {
                allocate_texture(gl, atlas.side as i32, atlas.side as i32);
                // Serials count the frames of one HUD, and another atlas may be another HUD's.
                self.uploaded_serial = None;
            }
            for patch in atlas.patches_since(&self.uploaded_atlas) {
                let Region { u, v, width, height } = patch.region;
                let [u, v, width, height] = [u, v, width, height].map(i32::from);
                let pixels = patch.pixels.as_ptr().cast();
                gl.TexSubImage2D(gl::TEXTURE_2D, 0, u, v, width, height, gl::BGRA, gl::UNSIGNED_BYTE, pixels);
            }
        }
        self.uploaded_atlas.copy_from(atlas);
    }

    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    unsafe fn upload_words(&mut self, gl: &Gl, frame: &Frame) -> Result<()> {
        // SAFETY: the context is current, and `draw` has seen that the frame has records and fits.
        unsafe {
            gl.ActiveTexture(gl::TEXTURE1);
            if self.uploaded_serial == Some(frame.serial) {
                self.words.bind(gl);
                return Ok(());
            }
            self.uploaded_serial = None;
            self.words.upload(gl, frame.parts(), 4 * self.max_words)?;
        }
        self.uploaded_serial = Some(frame.serial);
        Ok(())
    }

    /// # Safety
    ///
    /// The context must be current, and the pipeline must not be used again.
    pub unsafe fn delete(&mut self, gl: &Gl) {
        // SAFETY: the names are ours.
        unsafe {
            self.simple_program.delete(gl);
            if let Some(program) = &self.shapes_program {
                program.delete(gl);
            }
            gl.DeleteTextures(1, &self.atlas_texture);
            self.words.delete(gl);
            gl.DeleteVertexArrays(1, &self.vertex_array);
        }
    }
}

/// Gives the bound texture room for so many pixels. llvmpipe is fastest with an unsized format that is filled from BGRA.
///
/// # Safety
///
/// The context must be current, with no unpack buffer bound.
pub(super) unsafe fn allocate_texture(gl: &Gl, width: i32, height: i32) {
    let storage = gl::RGBA as i32;
    // SAFETY: with no unpack buffer, a null pointer reads nothing.
    unsafe { gl.TexImage2D(gl::TEXTURE_2D, 0, storage, width, height, 0, gl::BGRA, gl::UNSIGNED_BYTE, ptr::null()) };
}

/// The factors and the offsets that take the pixels of `window` to clip space.
fn projection(window: Area, origin: ClipOrigin) -> [f32; 4] {
    let width = window.width() as f32;
    let height = window.height() as f32;
    let up = match origin {
        ClipOrigin::LowerLeft => 1.0,
        ClipOrigin::UpperLeft => -1.0,
    };
    let x_offset = -1.0 - 2.0 * window.left as f32 / width;
    let y_offset = 1.0 + 2.0 * window.top as f32 / height;
    [2.0 / width, -2.0 / height * up, x_offset, y_offset * up]
}

/// The shader's vector of that name: a white texel that has white all around it, and the size of one texel.
fn atlas_layout(atlas: &Contents) -> [f32; 4] {
    [f32::from(atlas.white.u + 1), f32::from(atlas.white.v + 1), 1.0 / atlas.side as f32, 0.0]
}
