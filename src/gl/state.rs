//! The GL state that drawing depends on or changes.
//!
//! Each [`GlState`] says how to read itself, how to write itself, and what we need it to be. Saving, setting and restoring
//! all go by that, so they cannot drift apart.
//!
//! ```text
//! save      in the lists' order:  read the host's value; if it is not what we need, remember it and write ours
//! draw
//! restore   in reverse:           write what was remembered
//! ```

use gl::types::GLenum;

use super::api::Gl;

/// What a state holds. Floats are kept as their bits, and unused places are 0.
pub(super) type Values = [u32; 4];

#[derive(Clone, Copy)]
pub(super) enum GlState {
    /// A capability that we need off.
    Off(GLenum),
    /// The scissor test of the first viewport, which we need off.
    Scissor,
    /// The blending of the first draw buffer, which we need on. The next three are that buffer's too.
    Blend,
    BlendFactors,
    BlendEquations,
    ColorMask,
    /// The mask of a further draw buffer. Our shader has no colour for it, so it would be filled with anything.
    OtherColorMask(u32),
    PolygonMode,
    /// Whether transform feedback is recording.
    Feedback,
    /// The sampler of unit 0, which must be the active unit when this is read.
    Sampler,
    UnpackBuffer,
    Unpack {
        name: GLenum,
        needed: u32,
    },
    Transfer {
        name: GLenum,
        needed: f32,
    },
    // Drawing sets the rest itself, so they are always put back.
    Program,
    VertexArray,
    ArrayBuffer,
    Viewport,
    ActiveTexture,
    /// Reading or writing this makes its unit the active one.
    Texture {
        unit: u32,
        query: GLenum,
        target: GLenum,
    },
}

/// What matters to every frame. Feedback is first, since it must not run while the program is ours.
pub(super) const DRAWING: &[GlState] = {
    use GlState::*;
    &[
        Feedback,
        Program,
        VertexArray,
        ArrayBuffer,
        Viewport,
        ActiveTexture,
        Texture { unit: 1, query: gl::TEXTURE_BINDING_BUFFER, target: gl::TEXTURE_BUFFER },
        Texture { unit: 0, query: gl::TEXTURE_BINDING_2D, target: gl::TEXTURE_2D },
        Sampler,
        Blend,
        BlendFactors,
        BlendEquations,
        ColorMask,
        PolygonMode,
        Scissor,
        Off(gl::CULL_FACE),
        Off(gl::DEPTH_TEST),
        Off(gl::STENCIL_TEST),
        Off(gl::PRIMITIVE_RESTART),
        Off(gl::FRAMEBUFFER_SRGB),
        Off(gl::RASTERIZER_DISCARD),
        Off(gl::COLOR_LOGIC_OP),
        Off(gl::POLYGON_SMOOTH),
        Off(gl::SAMPLE_ALPHA_TO_COVERAGE),
        Off(gl::SAMPLE_ALPHA_TO_ONE),
        Off(gl::SAMPLE_COVERAGE),
        Off(gl::SAMPLE_MASK),
        Off(gl::CLIP_DISTANCE0),
        Off(gl::CLIP_DISTANCE1),
        Off(gl::CLIP_DISTANCE2),
        Off(gl::CLIP_DISTANCE3),
        Off(gl::CLIP_DISTANCE4),
        Off(gl::CLIP_DISTANCE5),
        Off(gl::CLIP_DISTANCE6),
        Off(gl::CLIP_DISTANCE7),
    ]
};

/// The same, in a compatibility context.
pub(super) const LEGACY_DRAWING: &[GlState] =
    &[GlState::Off(legacy::ALPHA_TEST), GlState::Off(legacy::POLYGON_STIPPLE)];

/// The same, with `EXT_depth_bounds_test`.
pub(super) const DEPTH_BOUNDS: GlState = GlState::Off(0x8890);

/// What matters only to a frame that adds to the atlas.
pub(super) const UPLOADING: &[GlState] = {
    use GlState::*;
    &[
        UnpackBuffer,
        Unpack { name: gl::UNPACK_ALIGNMENT, needed: 4 },
        Unpack { name: gl::UNPACK_ROW_LENGTH, needed: 0 },
        Unpack { name: gl::UNPACK_SKIP_PIXELS, needed: 0 },
        Unpack { name: gl::UNPACK_SKIP_ROWS, needed: 0 },
        Unpack { name: gl::UNPACK_SWAP_BYTES, needed: 0 },
    ]
};

/// The same, in a compatibility context.
pub(super) const LEGACY_UPLOADING: &[GlState] = {
    use GlState::Transfer;
    &[
        Transfer { name: legacy::MAP_COLOR, needed: 0.0 },
        Transfer { name: legacy::RED_SCALE, needed: 1.0 },
        Transfer { name: legacy::GREEN_SCALE, needed: 1.0 },
        Transfer { name: legacy::BLUE_SCALE, needed: 1.0 },
        Transfer { name: legacy::ALPHA_SCALE, needed: 1.0 },
        Transfer { name: legacy::RED_BIAS, needed: 0.0 },
        Transfer { name: legacy::GREEN_BIAS, needed: 0.0 },
        Transfer { name: legacy::BLUE_BIAS, needed: 0.0 },
        Transfer { name: legacy::ALPHA_BIAS, needed: 0.0 },
    ]
};

/// The `gl` crate has only the core profile's constants.
mod legacy {
    pub const POLYGON_STIPPLE: u32 = 0x0B42;
    pub const ALPHA_TEST: u32 = 0x0BC0;
    pub const MAP_COLOR: u32 = 0x0D10;
    pub const RED_SCALE: u32 = 0x0D14;
    pub const RED_BIAS: u32 = 0x0D15;
    pub const GREEN_SCALE: u32 = 0x0D18;
    pub const GREEN_BIAS: u32 = 0x0D19;
    pub const BLUE_SCALE: u32 = 0x0D1A;
    pub const BLUE_BIAS: u32 = 0x0D1B;
    pub const ALPHA_SCALE: u32 = 0x0D1C;
    pub const ALPHA_BIAS: u32 = 0x0D1D;
}

const fn one(value: u32) -> Values {
    [value, 0, 0, 0]
}

impl GlState {
    /// What we need it to be, or `None` if drawing sets it.
    #[inline]
    pub fn needed(self) -> Option<Values> {
        match self {
            Self::Off(_) | Self::Scissor | Self::Feedback | Self::Sampler | Self::UnpackBuffer => Some(one(0)),
            Self::Blend => Some(one(1)),
            Self::BlendFactors => Some([gl::ONE, gl::ONE_MINUS_SRC_ALPHA, gl::ONE, gl::ONE_MINUS_SRC_ALPHA]),
            Self::BlendEquations => Some([gl::FUNC_ADD, gl::FUNC_ADD, 0, 0]),
            Self::ColorMask => Some([1; 4]),
            Self::OtherColorMask(_) => Some([0; 4]),
            Self::PolygonMode => Some([gl::FILL, gl::FILL, 0, 0]),
            Self::Unpack { needed, .. } => Some(one(needed)),
            Self::Transfer { needed, .. } => Some(one(needed.to_bits())),
            Self::Program
            | Self::VertexArray
            | Self::ArrayBuffer
            | Self::Viewport
            | Self::ActiveTexture
            | Self::Texture { .. } => None,
        }
    }

    /// # Safety
    ///
    /// The context must be current, and must have this state.
    #[inline]
    pub unsafe fn read(self, gl: &Gl) -> Values {
        // SAFETY: the context has each query that is made, and none has more than four values.
        unsafe {
            let integer = |query| gl.integer(query) as u32;
            let integers = |query| gl.integers(query).map(|value| value as u32);
            let floats = |query| {
                let mut values = [0.0; 4];
                gl.GetFloatv(query, values.as_mut_ptr());
                values.map(f32::to_bits)
            };
            // Where there is one of a state for each draw buffer or viewport, a plain query gives the first.
            match self {
                Self::Off(capability) => one(gl.IsEnabled(capability).into()),
                Self::Scissor => one(gl.IsEnabled(gl::SCISSOR_TEST).into()),
                Self::Blend => one(gl.IsEnabled(gl::BLEND).into()),
                Self::BlendFactors => {
                    [gl::BLEND_SRC_RGB, gl::BLEND_DST_RGB, gl::BLEND_SRC_ALPHA, gl::BLEND_DST_ALPHA].map(integer)
                }
                Self::BlendEquations => [integer(gl::BLEND_EQUATION_RGB), integer(gl::BLEND_EQUATION_ALPHA), 0, 0],
                Self::ColorMask => integers(gl::COLOR_WRITEMASK),
                Self::OtherColorMask(buffer) => {
                    let mut mask = [0; 4];
                    gl.GetBooleani_v(gl::COLOR_WRITEMASK, buffer, mask.as_mut_ptr());
                    mask.map(u32::from)
                }
                // Some core contexts answer with one value for both sides.
                Self::PolygonMode => match integers(gl::POLYGON_MODE) {
                    [front, 0, ..] => [front, front, 0, 0],
                    both => both,
                },
                Self::Feedback => {
                    let is_recording = gl.pausable_feedback.is_some()
                        && integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0
                        && integer(gl::TRANSFORM_FEEDBACK_PAUSED) == 0;
                    one(is_recording.into())
                }
                Self::Sampler => integers(gl::SAMPLER_BINDING),
                Self::UnpackBuffer => integers(gl::PIXEL_UNPACK_BUFFER_BINDING),
                Self::Unpack { name, .. } => integers(name),
                Self::Transfer { name, .. } => floats(name),
                Self::Program => integers(gl::CURRENT_PROGRAM),
                Self::VertexArray => integers(gl::VERTEX_ARRAY_BINDING),
                Self::ArrayBuffer => integers(gl::ARRAY_BUFFER_BINDING),
                Self::Viewport => floats(gl::VIEWPORT),
                Self::ActiveTexture => integers(gl::ACTIVE_TEXTURE),
                Self::Texture { unit, query, .. } => {
                    gl.ActiveTexture(gl::TEXTURE0 + unit);
                    integers(query)
                }
            }
        }
    }

    /// # Safety
    ///
    /// The context must be current, and `values` must be what [`read`](Self::read) or [`needed`](Self::needed) gave.
    #[inline]
    pub unsafe fn write(self, gl: &Gl, values: Values) {
        let [value, ..] = values;
        let is_on = value != 0;
        let mask = values.map(|value| value as u8);
        // SAFETY: the values came from GL, or are constants that it accepts.
        unsafe {
            match self {
                Self::Off(capability) if is_on => gl.Enable(capability),
                Self::Off(capability) => gl.Disable(capability),
                Self::Scissor if gl.indexed_viewport.is_none() => Self::Off(gl::SCISSOR_TEST).write(gl, values),
                Self::Scissor if is_on => gl.Enablei(gl::SCISSOR_TEST, 0),
                Self::Scissor => gl.Disablei(gl::SCISSOR_TEST, 0),
                Self::Blend if is_on => gl.Enablei(gl::BLEND, 0),
                Self::Blend => gl.Disablei(gl::BLEND, 0),
                Self::BlendFactors => write_blend_factors(gl, values),
                Self::BlendEquations => write_blend_equations(gl, values),
                Self::ColorMask => gl.ColorMaski(0, mask[0], mask[1], mask[2], mask[3]),
                Self::OtherColorMask(buffer) => gl.ColorMaski(buffer, mask[0], mask[1], mask[2], mask[3]),
                Self::PolygonMode => match values {
                    [front, back, ..] if front == back => gl.PolygonMode(gl::FRONT_AND_BACK, front),
                    [front, back, ..] => {
                        gl.PolygonMode(gl::FRONT, front);
                        gl.PolygonMode(gl::BACK, back);
                    }
                },
                Self::Feedback => match &gl.pausable_feedback {
                    Some(feedback) if is_on => feedback.ResumeTransformFeedback(),
                    Some(feedback) => feedback.PauseTransformFeedback(),
                    None => {}
                },
                Self::Sampler => gl.BindSampler(0, value),
                Self::UnpackBuffer => gl.BindBuffer(gl::PIXEL_UNPACK_BUFFER, value),
                Self::Unpack { name, .. } => gl.PixelStorei(name, value as i32),
                Self::Transfer { name, .. } => {
                    if let Some(transfer) = &gl.pixel_transfer {
                        transfer.PixelTransferf(name, f32::from_bits(value));
                    }
                }
                // A program that the host had deleted was freed when ours took its place.
                Self::Program if is_on && gl.IsProgram(value) == gl::TRUE => gl.UseProgram(value),
                Self::Program => gl.UseProgram(0),
                Self::VertexArray => gl.BindVertexArray(value),
                Self::ArrayBuffer => gl.BindBuffer(gl::ARRAY_BUFFER, value),
                Self::Viewport => gl.set_viewport(values.map(f32::from_bits)),
                Self::ActiveTexture => gl.ActiveTexture(value),
                Self::Texture { unit, target, .. } => {
                    gl.ActiveTexture(gl::TEXTURE0 + unit);
                    gl.BindTexture(target, value);
                }
            }
        }
    }
}

/// # Safety
///
/// As for [`GlState::write`].
unsafe fn write_blend_factors(gl: &Gl, [source_rgb, target_rgb, source_alpha, target_alpha]: Values) {
    // SAFETY: the caller's promise.
    unsafe {
        match &gl.indexed_blend {
            Some(indexed) => indexed.BlendFuncSeparatei(0, source_rgb, target_rgb, source_alpha, target_alpha),
            None => gl.BlendFuncSeparate(source_rgb, target_rgb, source_alpha, target_alpha),
        }
    }
}

/// # Safety
///
/// As for [`GlState::write`].
unsafe fn write_blend_equations(gl: &Gl, [rgb, alpha, ..]: Values) {
    // SAFETY: the caller's promise.
    unsafe {
        // The separate calls refuse the equations of `KHR_blend_equation_advanced`, which are the same for both parts.
        match &gl.indexed_blend {
            Some(indexed) if rgb == alpha => indexed.BlendEquationi(0, rgb),
            Some(indexed) => indexed.BlendEquationSeparatei(0, rgb, alpha),
            None if rgb == alpha => gl.BlendEquation(rgb),
            None => gl.BlendEquationSeparate(rgb, alpha),
        }
    }
}
