//! The one list of GL state that drawing depends on or changes.
//!
//! Each entry says how to read a state, how to write it, and what we need it to be. Saving, setting and restoring all
//! walk this list, so they cannot drift apart.

use gl::types::GLenum;

type Values = [i32; 4];

#[derive(Clone, Copy)]
enum State {
    /// A capability, and whether we need it on.
    Switch(GLenum, bool),
    /// A capability that only compatibility contexts have. We need it off.
    LegacySwitch(GLenum),
    /// A pixel-unpacking parameter, and what we need.
    Unpack(GLenum, i32),
    /// The query for a buffer binding, and its target. We need none bound.
    Buffer(GLenum, GLenum),
    /// Selects the unit that the next entries are about. It is only as much state as [`State::ActiveTexture`].
    Unit(u32),
    /// The query for a texture binding of the selected unit, and its target.
    Texture(GLenum, GLenum),
    Sampler(u32),
    ActiveTexture,
    Program,
    VertexArray,
    Viewport,
    BlendFactors,
    BlendEquations,
    ColorMask,
    PolygonMode,
}

const ALPHA_TEST: GLenum = 0x0BC0;
const POLYGON_STIPPLE: GLenum = 0x0B42;

const STATES: &[State] = {
    use State::*;
    &[
        Program,
        VertexArray,
        Viewport,
        ActiveTexture,
        Unit(1),
        Texture(gl::TEXTURE_BINDING_BUFFER, gl::TEXTURE_BUFFER),
        Unit(0),
        Texture(gl::TEXTURE_BINDING_2D, gl::TEXTURE_2D),
        Sampler(0),
        Buffer(gl::ARRAY_BUFFER_BINDING, gl::ARRAY_BUFFER),
        Buffer(gl::PIXEL_UNPACK_BUFFER_BINDING, gl::PIXEL_UNPACK_BUFFER),
        Unpack(gl::UNPACK_ALIGNMENT, 4),
        Unpack(gl::UNPACK_ROW_LENGTH, 0),
        Unpack(gl::UNPACK_SKIP_PIXELS, 0),
        Unpack(gl::UNPACK_SKIP_ROWS, 0),
        Unpack(gl::UNPACK_SWAP_BYTES, 0),
        Switch(gl::BLEND, true),
        BlendFactors,
        BlendEquations,
        ColorMask,
        PolygonMode,
        Switch(gl::SCISSOR_TEST, false),
        Switch(gl::CULL_FACE, false),
        Switch(gl::DEPTH_TEST, false),
        Switch(gl::STENCIL_TEST, false),
        Switch(gl::PRIMITIVE_RESTART, false),
        Switch(gl::FRAMEBUFFER_SRGB, false),
        Switch(gl::RASTERIZER_DISCARD, false),
        Switch(gl::COLOR_LOGIC_OP, false),
        Switch(gl::POLYGON_SMOOTH, false),
        Switch(gl::SAMPLE_ALPHA_TO_COVERAGE, false),
        Switch(gl::SAMPLE_ALPHA_TO_ONE, false),
        Switch(gl::SAMPLE_COVERAGE, false),
        Switch(gl::SAMPLE_MASK, false),
        Switch(gl::CLIP_DISTANCE0, false),
        Switch(gl::CLIP_DISTANCE1, false),
        Switch(gl::CLIP_DISTANCE2, false),
        Switch(gl::CLIP_DISTANCE3, false),
        Switch(gl::CLIP_DISTANCE4, false),
        Switch(gl::CLIP_DISTANCE5, false),
        Switch(gl::CLIP_DISTANCE6, false),
        Switch(gl::CLIP_DISTANCE7, false),
        LegacySwitch(ALPHA_TEST),
        LegacySwitch(POLYGON_STIPPLE),
    ]
};

/// # Safety
///
/// A context must be current, and `query` must have at most four values.
#[inline]
unsafe fn integers(query: GLenum) -> Values {
    let mut values = [0; 4];
    // SAFETY: as above.
    unsafe { gl::GetIntegerv(query, values.as_mut_ptr()) };
    values
}

/// # Safety
///
/// As for [`integers`].
#[inline]
pub(super) unsafe fn integer(query: GLenum) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { integers(query)[0] }
}

impl State {
    /// What we need it to be. `None` is for bindings, which drawing sets and which are always put back.
    fn wanted(self) -> Option<Values> {
        let one = |value: i32| Some([value, 0, 0, 0]);
        match self {
            Self::Switch(_, on) => one(on.into()),
            Self::Unpack(_, value) => one(value),
            Self::LegacySwitch(_) | Self::Sampler(_) | Self::Buffer(gl::PIXEL_UNPACK_BUFFER_BINDING, _) => one(0),
            Self::BlendFactors => {
                Some([gl::ONE, gl::ONE_MINUS_SRC_ALPHA, gl::ONE, gl::ONE_MINUS_SRC_ALPHA].map(|factor| factor as i32))
            }
            Self::BlendEquations => Some([gl::FUNC_ADD as i32, gl::FUNC_ADD as i32, 0, 0]),
            Self::ColorMask => Some([1; 4]),
            Self::PolygonMode => Some([gl::FILL as i32, gl::FILL as i32, 0, 0]),
            _ => None,
        }
    }

    /// # Safety
    ///
    /// A context must be current.
    #[inline]
    unsafe fn read(self, is_legacy: bool) -> Values {
        // SAFETY: every query here is valid in GL 3.3, and has at most four values.
        unsafe {
            match self {
                Self::LegacySwitch(_) if !is_legacy => [0; 4],
                Self::Switch(name, _) | Self::LegacySwitch(name) => [gl::IsEnabled(name).into(), 0, 0, 0],
                Self::Unpack(query, _) | Self::Buffer(query, _) | Self::Texture(query, _) => integers(query),
                Self::Unit(unit) => {
                    gl::ActiveTexture(gl::TEXTURE0 + unit);
                    [0; 4]
                }
                Self::Sampler(_) => integers(gl::SAMPLER_BINDING),
                Self::ActiveTexture => integers(gl::ACTIVE_TEXTURE),
                Self::Program => integers(gl::CURRENT_PROGRAM),
                Self::VertexArray => integers(gl::VERTEX_ARRAY_BINDING),
                Self::Viewport => integers(gl::VIEWPORT),
                Self::BlendFactors => [gl::BLEND_SRC_RGB, gl::BLEND_DST_RGB, gl::BLEND_SRC_ALPHA, gl::BLEND_DST_ALPHA]
                    .map(|query| integer(query)),
                Self::BlendEquations => [integer(gl::BLEND_EQUATION_RGB), integer(gl::BLEND_EQUATION_ALPHA), 0, 0],
                Self::ColorMask => integers(gl::COLOR_WRITEMASK),
                // Some core contexts answer with one value for both sides.
                Self::PolygonMode => match integers(gl::POLYGON_MODE) {
                    [front, 0, ..] => [front, front, 0, 0],
                    both => both,
                },
            }
        }
    }

    /// # Safety
    ///
    /// A context must be current, and `values` must be what [`read`](Self::read) or [`wanted`](Self::wanted) gave.
    #[inline]
    unsafe fn write(self, values: Values) {
        let [a, b, c, d] = values.map(|value| value as u32);
        // SAFETY: the values came from GL, or are constants that it accepts.
        unsafe {
            match self {
                // Each draw buffer has its own, and only the first is ours to touch.
                Self::Switch(gl::BLEND, _) => (if a != 0 { gl::Enablei } else { gl::Disablei })(gl::BLEND, 0),
                Self::Switch(name, _) | Self::LegacySwitch(name) => {
                    (if a != 0 { gl::Enable } else { gl::Disable })(name);
                }
                Self::Unpack(name, _) => gl::PixelStorei(name, values[0]),
                Self::Buffer(_, target) => gl::BindBuffer(target, a),
                Self::Unit(unit) => gl::ActiveTexture(gl::TEXTURE0 + unit),
                Self::Texture(_, target) => gl::BindTexture(target, a),
                Self::Sampler(unit) => gl::BindSampler(unit, a),
                Self::ActiveTexture => gl::ActiveTexture(a),
                // A program that the host had deleted was freed when ours took its place.
                Self::Program => gl::UseProgram(if a != 0 && gl::IsProgram(a) == gl::TRUE { a } else { 0 }),
                Self::VertexArray => gl::BindVertexArray(a),
                Self::Viewport => gl::Viewport(values[0], values[1], values[2], values[3]),
                Self::BlendFactors => gl::BlendFuncSeparate(a, b, c, d),
                Self::BlendEquations => gl::BlendEquationSeparate(a, b),
                Self::ColorMask => gl::ColorMaski(0, a as u8, b as u8, c as u8, d as u8),
                Self::PolygonMode if a == b => gl::PolygonMode(gl::FRONT_AND_BACK, a),
                Self::PolygonMode => {
                    [(gl::FRONT, a), (gl::BACK, b)].into_iter().for_each(|(side, mode)| gl::PolygonMode(side, mode))
                }
            }
        }
    }
}

/// A host's state. Dropping it puts that back.
pub(super) struct Saved([Values; STATES.len()]);

impl Saved {
    /// Saves the current state and sets what drawing needs.
    ///
    /// # Safety
    ///
    /// A context must be current, now and at the drop.
    pub unsafe fn enter() -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let is_legacy = integer(gl::CONTEXT_PROFILE_MASK) & gl::CONTEXT_COMPATIBILITY_PROFILE_BIT as i32 != 0;
            Self(std::array::from_fn(|index| {
                let (state, values) = (STATES[index], STATES[index].read(is_legacy));
                if let Some(wanted) = state.wanted().filter(|wanted| *wanted != values) {
                    state.write(wanted);
                }
                values
            }))
        }
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        let mut active_texture = None;
        for (&state, &values) in STATES.iter().zip(&self.0) {
            if matches!(state, State::ActiveTexture) {
                active_texture = Some(values);
            } else if state.wanted() != Some(values) {
                // SAFETY: the caller of `enter` promised a current context, and the values came from it.
                unsafe { state.write(values) };
            }
        }
        // Last, since putting textures back selects their units.
        if let Some(values) = active_texture {
            // SAFETY: as above.
            unsafe { State::ActiveTexture.write(values) };
        }
    }
}

/// Sets what drawing needs, for good, in a context of our own.
///
/// # Safety
///
/// A context must be current.
#[cfg(feature = "window")]
pub(super) unsafe fn adopt() {
    // SAFETY: the caller's promise.
    std::mem::forget(unsafe { Saved::enter() });
}
