//! Finds the GL functions that we call.

use std::ffi::{CStr, c_void};

use crate::error::{Result, fail};

pub(crate) const NO_GL_CURE: &str =
    "install your graphics driver or Mesa's (Debian: libgl1-mesa-dri), or set LIBGL_ALWAYS_SOFTWARE=1";

/// Loads the functions, and returns the context's version.
///
/// The `gl` crate keeps its pointers in globals, which a Rust host may share, so none is ever replaced with null.
///
/// # Safety
///
/// A context must be current, and `loader` must return the named function or null.
pub(crate) unsafe fn functions(mut loader: impl FnMut(&str) -> *const c_void) -> Result<(u32, u32)> {
    macro_rules! load {
        ($($name:ident)+) => {$(
            let address = loader(concat!("gl", stringify!($name)));
            if address.is_null() {
                fail!("luahud needs OpenGL 3.3, and gl{} is missing; {NO_GL_CURE}", stringify!($name));
            }
            gl::$name::load_with(|_| address);
        )+};
    }
    load!(GetString);
    // SAFETY: the function is loaded.
    let Some(description) = (unsafe { string(gl::VERSION) }) else {
        fail!("no OpenGL context is current; make one current first")
    };
    let mut numbers = description.split(['.', ' ']).map(|number| number.parse().unwrap_or(0));
    let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    if version < (3, 3) {
        fail!("luahud needs OpenGL 3.3, and this context is {description}; {NO_GL_CURE}");
    }
    load!(
        ActiveTexture AttachShader BindBuffer BindFramebuffer BindSampler BindTexture BindVertexArray
        BlendEquationSeparate BlendFuncSeparate BufferData ClientWaitSync DeleteSync FenceSync MapBufferRange UnmapBuffer CheckFramebufferStatus Clear ClearColor
        ColorMaski CompileShader CreateProgram CreateShader DeleteBuffers DeleteFramebuffers DeleteProgram
        DeleteShader DeleteTextures DeleteVertexArrays Disable Disablei DrawArraysInstanced Enable
        Enablei Finish FramebufferTexture2D GenBuffers GenFramebuffers GenTextures GenVertexArrays
        GetIntegerv GetProgramInfoLog GetProgramiv GetUniformLocation IsEnabled IsProgram LinkProgram PixelStorei
        PolygonMode ReadPixels ShaderSource TexBuffer TexImage2D TexParameteri TexSubImage2D
        Uniform1i Uniform4fv Uniform4iv UseProgram Viewport
    );
    Ok(version)
}

/// # Safety
///
/// `glGetString` must be loaded.
pub(crate) unsafe fn string(name: u32) -> Option<String> {
    // SAFETY: GL returns null or a string that outlives the call.
    unsafe {
        gl::GetString(name)
            .as_ref()
            .map(|text| CStr::from_ptr(std::ptr::from_ref(text).cast()).to_string_lossy().into_owned())
    }
}
