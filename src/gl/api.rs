//! What one context can do, by its version and its extensions.

use std::ffi::{CStr, c_char};
use std::ops::Deref;

use gl::types::GLenum;

#[cfg(feature = "window")]
use super::functions::Compiler;
use super::functions::{
    Core, FunctionLoader, IndexedBlend, IndexedViewport, NO_GL_CURE, PausableFeedback, PixelTransfer, Strings,
    Subroutines,
};
use crate::error::{Result, fail};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct GlVersion {
    major: u32,
    minor: u32,
}

impl GlVersion {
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
    pub unsafe fn load(loader: FunctionLoader<'_>) -> Result<Self> {
        // SAFETY: the loader is true to its names. With no context current, `GetString` returns null, and nothing else
        // is called. A loader may find functions that the context lacks, so each group is loaded only if it has them.
        unsafe {
            let strings = Strings::load(loader, "")?;
            let Some(description) = copy_string(strings.GetString(gl::VERSION)) else {
                fail!(InvalidState, "no OpenGL context is current; make one current first")
            };
            let version = GlVersion::parse(&description);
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
