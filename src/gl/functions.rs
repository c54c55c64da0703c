//! The GL functions of one context, and what that context can do.
//!
//! The `gl` crate gives only types and constants here. Its own function pointers are globals: writing them would race
//! with another thread that draws, and would replace those of a Rust host that uses the same crate.
#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{CStr, c_char, c_void};
use std::ops::Deref;

use gl::types::{GLenum, GLsync};

use crate::error::{Result, fail};

pub(crate) const NO_GL_CURE: &str =
    "install your graphics driver or Mesa's (Debian: libgl1-mesa-dri), or set LIBGL_ALWAYS_SOFTWARE=1";

/// Finds a GL function by its name.
pub(super) type Loader<'a> = &'a mut dyn FnMut(&str) -> *const c_void;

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
            unsafe fn load(loader: Loader<'_>, suffix: &str) -> Result<Self> {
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

fn find(loader: Loader<'_>, name: &str, suffix: &str) -> Result<*const c_void> {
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

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Version {
    major: u32,
    minor: u32,
}

impl Version {
    /// Reads the start of a description such as `4.5 (Core Profile) Mesa`. OpenGL ES, which starts with words, is 0.
    fn parse(description: &str) -> Self {
        let mut numbers = description.split(['.', ' ']).map(|number| number.parse().unwrap_or(0));
        let major = numbers.next().unwrap_or(0);
        let minor = numbers.next().unwrap_or(0);
        Self { major, minor }
    }

    fn is_at_least(self, major: u32, minor: u32) -> bool {
        self >= Self { major, minor }
    }
}

/// One context's functions. Those that it may lack are in groups, each of which is `None` if it does.
pub(super) struct Gl {
    core: Core,
    pub indexed_blend: Option<IndexedBlend>,
    pub indexed_viewport: Option<IndexedViewport>,
    pub pausable_feedback: Option<PausableFeedback>,
    pub subroutines: Option<Subroutines>,
    pub pixel_transfer: Option<PixelTransfer>,
    #[cfg(feature = "window")]
    pub compiler: Option<Compiler>,
    pub is_compatibility: bool,
    pub has_clip_control: bool,
    pub has_depth_bounds: bool,
    /// The driver's name for the device, and its version.
    #[cfg(feature = "window")]
    pub driver: String,
}

impl Deref for Gl {
    type Target = Core;

    #[inline(always)]
    fn deref(&self) -> &Core {
        &self.core
    }
}

impl Gl {
    /// # Safety
    ///
    /// `loader` must return the named function or null.
    pub unsafe fn load(loader: Loader<'_>) -> Result<Self> {
        // SAFETY: the loader is true to its names. With no context current, `GetString` returns null, and nothing else
        // is called. A loader may find functions that the context lacks, so each group is loaded only if it has them.
        unsafe {
            let strings = Strings::load(loader, "")?;
            let Some(description) = copy_string(strings.GetString(gl::VERSION)) else {
                fail!(InvalidState, "no OpenGL context is current; make one current first")
            };
            let version = Version::parse(&description);
            if !version.is_at_least(3, 3) {
                fail!(Unsupported, "luahud needs OpenGL 3.3, and this context is {description}; {NO_GL_CURE}");
            }
            let core = Core::load(loader, "")?;
            let extensions = core.extensions();
            let has = |extension: &str| extensions.iter().any(|listed| listed == extension);
            let profile = core.integer(gl::CONTEXT_PROFILE_MASK) as u32;
            let mut gl = Self {
                core,
                indexed_blend: None,
                indexed_viewport: None,
                pausable_feedback: None,
                subroutines: None,
                pixel_transfer: None,
                #[cfg(feature = "window")]
                compiler: None,
                is_compatibility: profile & gl::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0,
                has_clip_control: version.is_at_least(4, 5) || has("GL_ARB_clip_control"),
                has_depth_bounds: has("GL_EXT_depth_bounds_test"),
                #[cfg(feature = "window")]
                driver: copy_string(strings.GetString(gl::RENDERER)).unwrap_or_default() + ", OpenGL " + &description,
            };
            if version.is_at_least(4, 0) {
                gl.indexed_blend = IndexedBlend::load(loader, "").ok();
                gl.subroutines = Subroutines::load(loader, "").ok();
            } else if has("GL_ARB_draw_buffers_blend") {
                gl.indexed_blend = IndexedBlend::load(loader, "ARB").ok();
            }
            if version.is_at_least(4, 0) || has("GL_ARB_transform_feedback2") {
                gl.pausable_feedback = PausableFeedback::load(loader, "").ok();
            }
            if version.is_at_least(4, 1) || has("GL_ARB_viewport_array") {
                gl.indexed_viewport = IndexedViewport::load(loader, "").ok();
            }
            if gl.is_compatibility {
                gl.pixel_transfer = PixelTransfer::load(loader, "").ok();
            }
            #[cfg(feature = "window")]
            if version.is_at_least(4, 1) {
                gl.compiler = Compiler::load(loader, "").ok();
            }
            Ok(gl)
        }
    }

    /// Sets the first viewport, and no other.
    ///
    /// # Safety
    ///
    /// The context must be current.
    #[inline]
    pub unsafe fn set_viewport(&self, [x, y, width, height]: [f32; 4]) {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.indexed_viewport {
                Some(indexed) => indexed.ViewportIndexedf(0, x, y, width, height),
                None => self.Viewport(x as i32, y as i32, width as i32, height as i32),
            }
        }
    }
}

impl Core {
    /// # Safety
    ///
    /// The context must be current, and `query` must have at most four values.
    #[inline]
    pub unsafe fn integers(&self, query: GLenum) -> [i32; 4] {
        let mut values = [0; 4];
        // SAFETY: the caller's promise.
        unsafe { self.GetIntegerv(query, values.as_mut_ptr()) };
        values
    }

    /// # Safety
    ///
    /// As for [`integers`](Self::integers).
    #[inline]
    pub unsafe fn integer(&self, query: GLenum) -> i32 {
        // SAFETY: the caller's promise.
        unsafe { self.integers(query)[0] }
    }

    /// # Safety
    ///
    /// The context must be current.
    unsafe fn extensions(&self) -> Vec<String> {
        // SAFETY: the context is current, and each index is below the count that it gave.
        unsafe {
            let count = self.integer(gl::NUM_EXTENSIONS) as u32;
            (0..count).filter_map(|index| copy_string(self.GetStringi(gl::EXTENSIONS, index))).collect()
        }
    }
}

/// # Safety
///
/// `text` must be null, or a C string.
unsafe fn copy_string(text: *const c_char) -> Option<String> {
    if text.is_null() {
        return None;
    }
    // SAFETY: the caller's promise.
    Some(unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
