//! Our GL objects, and the one draw call.

use std::ffi::CStr;
use std::ptr;

use super::state::integer;
use super::stream::Stream;
use crate::atlas::Contents;
use crate::canvas::Capacity;
use crate::error::{Result, fail};
use crate::frame::Frame;
use crate::geometry::Area;

/// The most quads in one instance. Drivers pay for each instance, and GPUs fill their waves poorly with small ones.
const BLOCK: usize = 128;

struct Program {
    id: u32,
    counts: i32,
    projection: i32,
    atlas_layout: i32,
    /// What `projection` and `atlas_layout` hold.
    constants: [[f32; 4]; 2],
}

/// Every method needs its context to be current, with the state that [`super::state`] lists.
pub(crate) struct Pipeline {
    pub capacity: Capacity,
    /// The simplest shader, and the one with shapes. Each is compiled when it is first needed.
    programs: [Option<Program>; 2],
    vertex_array: u32,
    /// Records, palette and numbers, end to end.
    words: Stream,
    max_words: usize,
    atlas: u32,
    uploaded_atlas: Contents,
    /// The serial of the frame that was uploaded last, or 0.
    pub uploaded_frame: u64,
}

impl Pipeline {
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn new() -> Result<Self> {
        // SAFETY: the context is current, and each pointer is to a live local.
        unsafe {
            let (side, max_words) =
                (integer(gl::MAX_TEXTURE_SIZE) as u32, integer(gl::MAX_TEXTURE_BUFFER_SIZE) as usize);
            let most = Capacity::default();
            let capacity = Capacity {
                atlas_side: most.atlas_side.min(side),
                picture_side: most.picture_side.min(side),
                // The dearest record is a shape: three words, a colour and twelve numbers.
                records: most.records.min(max_words / 16),
            };
            let (mut vertex_array, mut atlas, words) = (0, 0, Stream::new());
            gl::GenVertexArrays(1, &mut vertex_array);
            gl::GenTextures(1, &mut atlas);
            let programs = [Some(Program::compile(false)?), None];
            let pipeline = Self {
                capacity,
                programs,
                vertex_array,
                words,
                max_words,
                atlas,
                uploaded_atlas: Contents::default(),
                uploaded_frame: 0,
            };
            pipeline.bind();
            gl::TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST as i32);
            gl::TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAG_FILTER, gl::NEAREST as i32);
            gl::TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_WRAP_S, gl::CLAMP_TO_EDGE as i32);
            gl::TexParameteri(gl::TEXTURE_2D, gl::TEXTURE_WRAP_T, gl::CLAMP_TO_EDGE as i32);
            Ok(pipeline)
        }
    }

    /// # Safety
    ///
    /// See the type.
    pub unsafe fn bind(&self) {
        // SAFETY: the context is current, and the names are ours.
        unsafe {
            gl::BindVertexArray(self.vertex_array);
            gl::ActiveTexture(gl::TEXTURE0);
            gl::BindTexture(gl::TEXTURE_2D, self.atlas);
        }
    }

    /// Draws the part `window` of the frame so that it fills the target. Returns the number of draw calls made.
    ///
    /// # Safety
    ///
    /// See the type. Our objects must be bound.
    pub unsafe fn draw(&mut self, frame: &Frame, window: Area, is_flipped: bool) -> Result<u32> {
        let records = frame.records();
        if records == 0 || window.is_empty() {
            return Ok(0);
        }
        if frame.atlas.side > self.capacity.atlas_side || frame.upload_bytes() / 4 > self.max_words {
            fail!("the frame is more than this GL driver can hold; give the HUD the renderer's capacity");
        }
        let (width, height) = (window.width() as f32, window.height() as f32);
        let up = if is_flipped { -1.0 } else { 1.0 };
        let projection = [
            2.0 / width,
            -2.0 / height * up,
            -1.0 - 2.0 * window.left as f32 / width,
            (1.0 + 2.0 * window.top as f32 / height) * up,
        ];
        let instances = records.div_ceil(BLOCK);
        let block = records.div_ceil(instances);
        let counts = [records, block, 3 * records, 3 * records + frame.palette()].map(|count| count as i32);
        let Contents { side, white, .. } = frame.atlas;
        let layout = [f32::from(white.u + 1), f32::from(white.v + 1), 1.0 / side as f32, 0.0];
        let has_shapes = !frame.numbers.is_empty();
        // SAFETY: the context is current with our objects bound, and the shader reads only what was just uploaded.
        unsafe {
            self.upload(frame)?;
            let program = match &mut self.programs[usize::from(has_shapes)] {
                Some(program) => program,
                missing => missing.insert(Program::compile(has_shapes)?),
            };
            gl::Viewport(0, 0, window.width(), window.height());
            gl::UseProgram(program.id);
            if program.constants != [projection, layout] {
                program.constants = [projection, layout];
                gl::Uniform4fv(program.projection, 1, projection.as_ptr());
                gl::Uniform4fv(program.atlas_layout, 1, layout.as_ptr());
            }
            gl::Uniform4iv(program.counts, 1, counts.as_ptr());
            gl::DrawArraysInstanced(gl::TRIANGLES, 0, 6 * block as i32, instances as i32);
            self.words.fence();
        }
        Ok(1)
    }

    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    unsafe fn upload(&mut self, frame: &Frame) -> Result<()> {
        let is_same_atlas = frame.atlas.continues(&self.uploaded_atlas);
        // SAFETY: each pointer is to a live slice of the size that the call is given.
        unsafe {
            gl::ActiveTexture(gl::TEXTURE0);
            if !is_same_atlas {
                // llvmpipe is fastest with an unsized format, filled from BGRA.
                let side = frame.atlas.side as i32;
                gl::TexImage2D(
                    gl::TEXTURE_2D,
                    0,
                    gl::RGBA as i32,
                    side,
                    side,
                    0,
                    gl::BGRA,
                    gl::UNSIGNED_BYTE,
                    ptr::null(),
                );
            }
            for patch in frame.atlas.patches_since(&self.uploaded_atlas) {
                let [x, y, width, height] =
                    [patch.region.u, patch.region.v, patch.region.width, patch.region.height].map(i32::from);
                gl::TexSubImage2D(
                    gl::TEXTURE_2D,
                    0,
                    x,
                    y,
                    width,
                    height,
                    gl::BGRA,
                    gl::UNSIGNED_BYTE,
                    patch.pixels.as_ptr().cast(),
                );
            }
            self.uploaded_atlas.set(&frame.atlas);
            gl::ActiveTexture(gl::TEXTURE1);
            if is_same_atlas && frame.serial == self.uploaded_frame {
                self.words.bind();
                return Ok(());
            }
            self.uploaded_frame = 0;
            self.words.upload(frame.parts(), 4 * self.max_words).map(|()| self.uploaded_frame = frame.serial)
        }
    }

    /// # Safety
    ///
    /// The context must be current, and the pipeline must not be used again.
    pub unsafe fn delete(&mut self) {
        // SAFETY: the names are ours.
        unsafe {
            self.programs.iter().flatten().for_each(|program| gl::DeleteProgram(program.id));
            gl::DeleteTextures(1, &self.atlas);
            self.words.delete();
            gl::DeleteVertexArrays(1, &self.vertex_array);
        }
    }
}

impl Program {
    /// Leaves the new program in use.
    ///
    /// # Safety
    ///
    /// A context must be current.
    unsafe fn compile(has_shapes: bool) -> Result<Self> {
        const STAGES: [(u32, &str); 2] = [
            (gl::VERTEX_SHADER, include_str!("../../shaders/quad.vert")),
            (gl::FRAGMENT_SHADER, include_str!("../../shaders/quad.frag")),
        ];
        // SAFETY: the context is current, and each pointer is to a live local of the size that the call is given.
        unsafe {
            let id = gl::CreateProgram();
            for (stage, body) in STAGES {
                let source = format!("#version 330 core\n{}{body}", if has_shapes { "#define SHAPES\n" } else { "" });
                let shader = gl::CreateShader(stage);
                gl::ShaderSource(shader, 1, &source.as_ptr().cast(), &(source.len() as i32));
                gl::CompileShader(shader);
                gl::AttachShader(id, shader);
                gl::DeleteShader(shader);
            }
            gl::LinkProgram(id);
            let mut is_linked = 0;
            gl::GetProgramiv(id, gl::LINK_STATUS, &mut is_linked);
            if is_linked == 0 {
                let mut log = [0u8; 1024];
                gl::GetProgramInfoLog(id, log.len() as i32 - 1, ptr::null_mut(), log.as_mut_ptr().cast());
                gl::DeleteProgram(id);
                fail!(
                    "the GL driver rejects the shaders: {}",
                    CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy()
                );
            }
            let uniform = |name: &CStr| gl::GetUniformLocation(id, name.as_ptr());
            gl::UseProgram(id);
            gl::Uniform1i(uniform(c"words"), 1);
            Ok(Self {
                id,
                counts: uniform(c"counts"),
                projection: uniform(c"projection"),
                atlas_layout: uniform(c"atlas_layout"),
                constants: Default::default(),
            })
        }
    }
}
