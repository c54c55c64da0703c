//! The GL functions that we call, in tables of pointers that each context has for itself.
//!
//! The `gl` crate gives only types and constants here. Its own function pointers are globals: writing them would race
//! with another thread that draws, and would replace those of a Rust host that uses the same crate.
#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_char, c_void};

use gl::types::{GLenum, GLsync};

use crate::error::{Result, fail};

pub(crate) const NO_GL_CURE: &str =
    "install your graphics driver or Mesa's (Debian: libgl1-mesa-dri), or set LIBGL_ALWAYS_SOFTWARE=1";

/// Finds a GL function by its name.
pub(super) type FunctionLoader<'a> = &'a mut dyn FnMut(&str) -> *const c_void;

/// Declares a struct of function pointers, with a method that calls each one.
macro_rules! functions {
    ($(#[$doc:meta])* $table:ident { $($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)+ }) => {
        $(#[$doc])*
        pub(super) struct $table {
            $($name: unsafe extern "system" fn($($type),*) $(-> $result)?,)+
        }

        // Only a context of our own needs some of them.
        #[cfg_attr(not(feature = "cli"), allow(dead_code))]
        impl $table {
            /// `suffix` ends each name, as `ARB` does those of some extensions.
            ///
            /// # Safety
            ///
            /// `loader` must return the named function or null.
            pub unsafe fn load(loader: FunctionLoader<'_>, suffix: &str) -> Result<Self> {
                Ok(Self {$(
                    $name: {
                        type Function = unsafe extern "system" fn($($type),*) $(-> $result)?;
                        let address = find(loader, stringify!($name), suffix)?;
                        // SAFETY: the address is that of the named function, which has this signature in every GL.
                        unsafe { std::mem::transmute::<*const c_void, Function>(address) }
                    },
                )+})
            }

            $(
                /// # Safety
                ///
                /// The context must be current, and the arguments must be what GL's manual asks for.
                #[inline(always)]
                pub unsafe fn $name(&self, $($argument: $type),*) $(-> $result)? {
                    // SAFETY: the caller's promise.
                    unsafe { (self.$name)($($argument),*) }
                }
            )+
        }
    };
}

fn find(loader: FunctionLoader<'_>, name: &str, suffix: &str) -> Result<*const c_void> {
    let address = loader(&format!("gl{name}{suffix}"));
    if address.is_null() {
        fail!(Unsupported, "luahud needs OpenGL 3.3, and gl{name} is missing; {NO_GL_CURE}");
    }
    Ok(address)
}

functions! {
    /// What is needed to learn a context's version, before anything else may be called.
    Strings {
        GetString(name: GLenum) -> *const c_char;
    }
}

functions! {
    /// What every OpenGL 3.3 context has.
    Core {
        ActiveTexture(unit: GLenum);
        AttachShader(program: u32, shader: u32);
        BindBuffer(target: GLenum, buffer: u32);
        BindFramebuffer(target: GLenum, framebuffer: u32);
        BindSampler(unit: u32, sampler: u32);
        BindTexture(target: GLenum, texture: u32);
        BindVertexArray(array: u32);
        BlendEquation(both: GLenum);
        BlendEquationSeparate(rgb: GLenum, alpha: GLenum);
        BlendFuncSeparate(source_rgb: GLenum, target_rgb: GLenum, source_alpha: GLenum, target_alpha: GLenum);
        BufferData(target: GLenum, bytes: isize, data: *const c_void, usage: GLenum);
        CheckFramebufferStatus(target: GLenum) -> GLenum;
        Clear(mask: u32);
        ClearColor(red: f32, green: f32, blue: f32, alpha: f32);
        ClientWaitSync(fence: GLsync, flags: u32, timeout: u64) -> GLenum;
        ColorMaski(buffer: u32, red: u8, green: u8, blue: u8, alpha: u8);
        CompileShader(shader: u32);
        CreateProgram() -> u32;
        CreateShader(stage: GLenum) -> u32;
        DeleteBuffers(count: i32, names: *const u32);
        DeleteFramebuffers(count: i32, names: *const u32);
        DeleteProgram(program: u32);
        DeleteShader(shader: u32);
        DeleteSync(fence: GLsync);
        DeleteTextures(count: i32, names: *const u32);
        DeleteVertexArrays(count: i32, names: *const u32);
        Disable(capability: GLenum);
        Disablei(capability: GLenum, index: u32);
        DrawArraysInstanced(mode: GLenum, first: i32, vertices: i32, instances: i32);
        Enable(capability: GLenum);
        Enablei(capability: GLenum, index: u32);
        FenceSync(condition: GLenum, flags: u32) -> GLsync;
        Finish();
        FramebufferTexture2D(target: GLenum, attachment: GLenum, texture_target: GLenum, texture: u32, level: i32);
        GenBuffers(count: i32, names: *mut u32);
        GenFramebuffers(count: i32, names: *mut u32);
        GenTextures(count: i32, names: *mut u32);
        GenVertexArrays(count: i32, names: *mut u32);
        GetBooleani_v(query: GLenum, index: u32, values: *mut u8);
        GetFloatv(query: GLenum, values: *mut f32);
        GetIntegerv(query: GLenum, values: *mut i32);
        GetProgramInfoLog(program: u32, room: i32, length: *mut i32, log: *mut c_char);
        GetProgramiv(program: u32, query: GLenum, value: *mut i32);
        GetStringi(name: GLenum, index: u32) -> *const c_char;
        GetUniformLocation(program: u32, name: *const c_char) -> i32;
        IsEnabled(capability: GLenum) -> u8;
        IsProgram(program: u32) -> u8;
        LinkProgram(program: u32);
        MapBufferRange(target: GLenum, offset: isize, bytes: isize, access: u32) -> *mut c_void;
        PixelStorei(name: GLenum, value: i32);
        PolygonMode(side: GLenum, mode: GLenum);
        ReadPixels(x: i32, y: i32, width: i32, height: i32, format: GLenum, kind: GLenum, pixels: *mut c_void);
        ShaderSource(shader: u32, count: i32, texts: *const *const c_char, lengths: *const i32);
        TexBuffer(target: GLenum, format: GLenum, buffer: u32);
        TexImage2D(
            target: GLenum, level: i32, storage: i32, width: i32, height: i32, border: i32,
            format: GLenum, kind: GLenum, pixels: *const c_void
        );
        TexParameteri(target: GLenum, name: GLenum, value: i32);
        TexSubImage2D(
            target: GLenum, level: i32, x: i32, y: i32, width: i32, height: i32,
            format: GLenum, kind: GLenum, pixels: *const c_void
        );
        Uniform1i(location: i32, value: i32);
        Uniform4fv(location: i32, count: i32, values: *const f32);
        Uniform4iv(location: i32, count: i32, values: *const i32);
        UnmapBuffer(target: GLenum) -> u8;
        UseProgram(program: u32);
        Viewport(x: i32, y: i32, width: i32, height: i32);
    }
}

functions! {
    /// With these, each draw buffer blends in its own way, and the plain calls would overwrite them all.
    IndexedBlend {
        BlendEquationi(buffer: u32, both: GLenum);
        BlendEquationSeparatei(buffer: u32, rgb: GLenum, alpha: GLenum);
        BlendFuncSeparatei(buffer: u32, source_rgb: GLenum, target_rgb: GLenum, source_alpha: GLenum, target_alpha: GLenum);
    }
}

functions! {
    /// With this, there are several viewports and scissor tests, and the plain calls would overwrite them all.
    IndexedViewport {
        ViewportIndexedf(index: u32, x: f32, y: f32, width: f32, height: f32);
    }
}

functions! {
    /// While transform feedback runs, GL refuses a change of program.
    PausableFeedback {
        PauseTransformFeedback();
        ResumeTransformFeedback();
    }
}

functions! {
    /// A change of program resets the choice of subroutines.
    Subroutines {
        GetProgramStageiv(program: u32, stage: GLenum, query: GLenum, value: *mut i32);
        GetUniformSubroutineuiv(stage: GLenum, location: i32, subroutine: *mut u32);
        UniformSubroutinesuiv(stage: GLenum, count: i32, subroutines: *const u32);
    }
}

functions! {
    /// A compatibility context can recolour pixels as they are uploaded.
    PixelTransfer {
        PixelTransferf(name: GLenum, value: f32);
    }
}

#[cfg(feature = "window")]
functions! {
    /// A driver can free its shader compiler until that is next needed.
    Compiler {
        ReleaseShaderCompiler();
    }
}
