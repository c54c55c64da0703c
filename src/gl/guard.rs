//! Saves a host's GL state, sets what drawing needs, and puts the host's back.
//!
//! A frame reads only the state that can matter to it. `glGetError` is never called, so a host's pending error stays.

use gl::types::GLenum;

use super::api::Gl;
use super::state::{self, GlState, Values};

const SHADER_STAGES: [GLenum; 5] =
    [gl::VERTEX_SHADER, gl::TESS_CONTROL_SHADER, gl::TESS_EVALUATION_SHADER, gl::GEOMETRY_SHADER, gl::FRAGMENT_SHADER];

struct SavedState {
    state: GlState,
    values: Values,
}

/// The subroutine at each location of one stage of the host's program.
struct SavedSubroutines {
    stage: GLenum,
    choices: Vec<u32>,
}

/// What is to be put back. Every method needs its context to be current.
pub(super) struct StateGuard {
    max_draw_buffers: u32,
    states: Vec<SavedState>,
    subroutines: Vec<SavedSubroutines>,
}

impl StateGuard {
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn new(gl: &Gl) -> Self {
        // SAFETY: the context is current.
        let max_draw_buffers = unsafe { gl.integer(gl::MAX_DRAW_BUFFERS) } as u32;
        Self { max_draw_buffers, states: Vec::new(), subroutines: Vec::new() }
    }

    /// Saves the state that a draw depends on or changes, and sets what it needs.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn prepare_to_draw(&mut self, gl: &Gl) {
        // SAFETY: the context is current, and a state that only some contexts have is saved only in those.
        unsafe {
            self.save_subroutines(gl);
            self.save(gl, state::DRAWING);
            if gl.is_compatibility {
                self.save(gl, state::LEGACY_DRAWING);
            }
            if gl.has_depth_bounds {
                self.save(gl, &[state::DEPTH_BOUNDS]);
            }
            if gl.integer(gl::DRAW_FRAMEBUFFER_BINDING) != 0 {
                for buffer in 1..self.max_draw_buffers {
                    if gl.integer(gl::DRAW_BUFFER0 + buffer) as GLenum != gl::NONE {
                        self.save(gl, &[GlState::OtherColorMask(buffer)]);
                    }
                }
            }
        }
    }

    /// The same, for adding to the atlas.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn prepare_to_upload(&mut self, gl: &Gl) {
        // SAFETY: as above.
        unsafe {
            self.save(gl, state::UPLOADING);
            if gl.is_compatibility {
                self.save(gl, state::LEGACY_UPLOADING);
            }
        }
    }

    /// Puts back all that was saved.
    ///
    /// # Safety
    ///
    /// See the type.
    pub unsafe fn restore(&mut self, gl: &Gl) {
        // SAFETY: the context is current, and every value came from it. Each list of choices has its stage's length.
        unsafe {
            while let Some(saved) = self.states.pop() {
                saved.state.write(gl, saved.values);
            }
            let Some(functions) = &gl.subroutines else { return };
            while let Some(saved) = self.subroutines.pop() {
                // A program that the host had deleted is gone by now, and its subroutines with it.
                if gl.integer(gl::CURRENT_PROGRAM) != 0 {
                    functions.UniformSubroutinesuiv(saved.stage, saved.choices.len() as i32, saved.choices.as_ptr());
                }
            }
        }
    }

    /// # Safety
    ///
    /// See the type. The context must have these states.
    #[inline]
    unsafe fn save(&mut self, gl: &Gl, states: &[GlState]) {
        for &state in states {
            // SAFETY: the caller's promise.
            let values = unsafe { state.read(gl) };
            let needed = state.needed();
            if needed == Some(values) {
                continue;
            }
            self.states.push(SavedState { state, values });
            if let Some(needed) = needed {
                // SAFETY: as above.
                unsafe { state.write(gl, needed) };
            }
        }
    }

    /// # Safety
    ///
    /// See the type.
    unsafe fn save_subroutines(&mut self, gl: &Gl) {
        let Some(functions) = &gl.subroutines else { return };
        // SAFETY: the context is current, and each pointer is to one live integer.
        unsafe {
            let program = gl.integer(gl::CURRENT_PROGRAM) as u32;
            if program == 0 {
                return;
            }
            for stage in SHADER_STAGES {
                // Mesa makes it an error to ask for the locations of a stage that the program lacks.
                let mut count = 0;
                functions.GetProgramStageiv(program, stage, gl::ACTIVE_SUBROUTINE_UNIFORMS, &mut count);
                if count == 0 {
                    continue;
                }
                functions.GetProgramStageiv(program, stage, gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS, &mut count);
                let mut choices = vec![0; count as usize];
                for (location, choice) in (0..).zip(&mut choices) {
                    functions.GetUniformSubroutineuiv(stage, location, choice);
                }
                self.subroutines.push(SavedSubroutines { stage, choices });
            }
        }
    }
}
