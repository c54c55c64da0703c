//! Scripts, and the calls that a host makes once a frame.

use super::handle::{Mode, OwnedState, luahud, non_null, only_sends, with_state};
use super::pointers::luahud_string;
use super::status::catch;
use super::status::luahud_status::{self, LUAHUD_CLOSED, LUAHUD_ERROR, LUAHUD_OK};
use crate::View;
use crate::error::{Result, fail};

/// Adds a script from a file, which is reloaded whenever it is saved. It loads in the next frame.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_add_script(hud: Option<&luahud>, path: luahud_string) -> luahud_status {
    with_state(hud, |state| {
        let path = path.path()?;
        match &mut state.mode {
            Mode::InFrame { hud, .. } => hud.add_script(path),
            Mode::Overlay(overlay) => overlay.add_script(path),
            Mode::SendOnly => return Err(only_sends()),
        }
        Ok(())
    })
}

/// Adds a script from a string. name is its path in messages, and its relative paths start beside that.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_add_source(hud: Option<&luahud>, name: luahud_string, code: luahud_string) -> luahud_status {
    with_state(hud, |state| {
        let name = name.text("the name")?;
        let code = code.bytes("the code")?;
        match &mut state.mode {
            Mode::InFrame { hud, .. } => hud.add_source(&name, code),
            Mode::Overlay(overlay) => overlay.add_source(&name, code),
            Mode::SendOnly => return Err(only_sends()),
        }
        Ok(())
    })
}

/// Shows or hides the HUD. While it is hidden, handlers run and draw does not.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_visible(hud: Option<&luahud>, visible: bool) -> luahud_status {
    with_state(hud, |state| {
        match &mut state.mode {
            Mode::InFrame { is_visible, .. } => *is_visible = visible,
            Mode::Overlay(overlay) => overlay.window().set_visible(visible),
            Mode::SendOnly => return Err(only_sends()),
        }
        Ok(())
    })
}

/// As `with_state`, for work that may find the HUD's window closed.
fn run_frame(hud: Option<&luahud>, work: impl FnOnce(&mut OwnedState) -> Result<luahud_status>) -> luahud_status {
    catch(|| work(&mut *non_null(hud)?.owned_state()?)).unwrap_or(LUAHUD_ERROR)
}

fn window_status(is_open: bool) -> luahud_status {
    if is_open { LUAHUD_OK } else { LUAHUD_CLOSED }
}

/// For an overlay, once a frame: follows the desktop and shows the scripts' newest frame, without waiting for them.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_pump(hud: Option<&luahud>) -> luahud_status {
    run_frame(hud, |state| match &mut state.mode {
        Mode::Overlay(overlay) if !state.is_drawing => Ok(window_status(overlay.pump()?)),
        Mode::SendOnly => Ok(LUAHUD_OK),
        _ => {
            let cure = "in your own frame, call luahud_draw";
            fail!(InvalidState, "luahud_pump is for an overlay, outside luahud_begin and luahud_end; {cure}")
        }
    })
}

/// In your own frame, once a frame: runs the scripts, and blends them over the bound framebuffer with one draw call.
/// width and height are in device pixels. All GL state is left as it was.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_draw(hud: Option<&luahud>, width: i32, height: i32, scale: f64) -> luahud_status {
    run_frame(hud, |state| {
        state.begin(width, height, scale)?;
        state.end()
    })
}

/// Instead of luahud_draw or luahud_pump: starts a frame that you draw into too, under the scripts. An overlay ignores
/// the size and the scale, and from now on runs its scripts on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_begin(hud: Option<&luahud>, width: i32, height: i32, scale: f64) -> luahud_status {
    with_state(hud, |state| state.begin(width, height, scale))
}

/// Ends that frame: runs the scripts, and draws or pumps.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_end(hud: Option<&luahud>) -> luahud_status {
    run_frame(hud, OwnedState::end)
}

impl OwnedState {
    fn begin(&mut self, width: i32, height: i32, scale: f64) -> Result<()> {
        if self.is_drawing {
            fail!(InvalidState, "a frame is under way; call luahud_end first");
        }
        match &mut self.mode {
            Mode::InFrame { hud, start, .. } => {
                let view = View::new(width.max(0) as u32, height.max(0) as u32, scale);
                hud.begin(view, start.elapsed().as_secs_f64());
            }
            Mode::Overlay(overlay) => _ = overlay.begin(),
            Mode::SendOnly => return Err(only_sends()),
        }
        self.is_drawing = true;
        Ok(())
    }

    fn end(&mut self) -> Result<luahud_status> {
        self.hud_in_frame()?;
        self.is_drawing = false;
        match &mut self.mode {
            Mode::InFrame { hud, renderer, is_visible: true, .. } => renderer.draw(hud.end(Ok(())))?,
            Mode::InFrame { hud, .. } => hud.end_hidden(),
            Mode::Overlay(overlay) => return Ok(window_status(overlay.end(Ok(()))?)),
            Mode::SendOnly => {}
        }
        Ok(LUAHUD_OK)
    }
}
