//! The shaders, and their uniforms.

use std::ffi::CStr;
use std::ptr;

use super::api::Gl;
use crate::error::{Result, fail};

const VERTEX_SHADER: &str = include_str!("../../shaders/quad.vert");
const FRAGMENT_SHADER: &str = include_str!("../../shaders/quad.frag");

/// What a program can draw.
#[derive(Clone, Copy)]
pub(super) enum Variant {
    /// Sprites and solid rectangles, which a software renderer draws far faster this way.
    Simple,
    WithShapes,
}

/// The uniforms that seldom change. `shaders/quad.vert` describes them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Constants {
    pub projection: [f32; 4],
    pub atlas_layout: [f32; 4],
}

/// Every method needs its context to be current.
pub(super) struct Program {
    name: u32,
    counts_location: i32,
    projection_location: i32,
    atlas_layout_location: i32,
    constants: Constants,
}

impl Program {
    /// Leaves the new program in use.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn compile(gl: &Gl, variant: Variant) -> Result<Self> {
        let header = match variant {
            Variant::Simple => "#version 330 core\n",
            Variant::WithShapes => "#version 330 core\n#define SHAPES\n",
        };
        // SAFETY: the context is current, and each pointer is to a live local of the size that the call is given.
        unsafe {
            let name = gl.CreateProgram();
            for (stage, body) in [(gl::VERTEX_SHADER, VERTEX_SHADER), (gl::FRAGMENT_SHADER, FRAGMENT_SHADER)] {
                let source = format!("{header}{body}");
                let shader = gl.CreateShader(stage);
                gl.ShaderSource(shader, 1, &source.as_ptr().cast(), &(source.len() as i32));
                gl.CompileShader(shader);
                gl.AttachShader(name, shader);
                gl.DeleteShader(shader);
            }
            gl.LinkProgram(name);
            let mut is_linked = 0;
            gl.GetProgramiv(name, gl::LINK_STATUS, &mut is_linked);
            if is_linked == 0 {
                let mut log = [0u8; 1024];
                gl.GetProgramInfoLog(name, log.len() as i32 - 1, ptr::null_mut(), log.as_mut_ptr().cast());
                gl.DeleteProgram(name);
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                fail!(Unsupported, "the GL driver rejects the shaders: {log}");
            }
            let location = |uniform: &CStr| gl.GetUniformLocation(name, uniform.as_ptr());
            gl.UseProgram(name);
            gl.Uniform1i(location(c"words"), 1);
            Ok(Self {
                name,
                counts_location: location(c"counts"),
                projection_location: location(c"projection"),
                atlas_layout_location: location(c"atlas_layout"),
                constants: Constants::default(),
            })
        }
    }

    /// Puts the program in use, with these uniforms.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn activate(&mut self, gl: &Gl, constants: Constants, counts: [i32; 4]) {
        // SAFETY: the context is current, and each pointer is to four live numbers.
        unsafe {
            gl.UseProgram(self.name);
            if self.constants != constants {
                self.constants = constants;
                gl.Uniform4fv(self.projection_location, 1, constants.projection.as_ptr());
                gl.Uniform4fv(self.atlas_layout_location, 1, constants.atlas_layout.as_ptr());
            }
            gl.Uniform4iv(self.counts_location, 1, counts.as_ptr());
        }
    }

    /// # Safety
    ///
    /// See the type. The program must not be used again.
    pub unsafe fn delete(&self, gl: &Gl) {
        // SAFETY: the name is ours.
        unsafe { gl.DeleteProgram(self.name) }
    }
}
