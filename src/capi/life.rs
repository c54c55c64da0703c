//! Opening, frames and closing.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::luahud_status::{self, LUAHUD_CLOSED};
use super::{Engine, Inner, Sink, guard, luahud, luahud_string, with_inner};
use crate::error::{Error, Result};
use crate::feed::Client;
use crate::{Callback, Follow, Hud, Options, Overlay, Renderer, View, WindowOptions};

/// How to open a HUD. Zero is the default of every field, and gives an overlay on the primary monitor.
#[repr(C)]
pub struct luahud_options {
    /// Set this to draw in your own frame, in the OpenGL 3.3 context that is current now. That context must also be
    /// current in luahud_draw, luahud_end and luahud_close.
    pub get_proc_address: Option<extern "C" fn(name: *const c_char) -> *mut c_void>,
    /// Set this to only send values and lines to the running luahud of this name, usually "default". That never
    /// blocks, and does nothing while there is none.
    pub send_to: luahud_string,
    /// An X11 window for the overlay to sit on.
    pub follow_window: u64,
    /// Or a part of such a window's title.
    pub follow_title: luahud_string,
    /// A monitor's name, or its number from 0.
    pub monitor: luahud_string,
    /// A key that shows and hides the overlay, such as "ctrl+shift+f12".
    pub toggle_key: luahud_string,
    /// The window's size, or the most that the overlay covers, in logical pixels.
    pub width: u32,
    /// See width.
    pub height: u32,
    /// The overlay's device pixels to a logical pixel. Default: the desktop's.
    pub scale: f64,
    /// The overlay's frames a second. Default: 60.
    pub fps: f64,
    /// Processor time for one draw or handler. Default: 100.
    pub time_limit_ms: u32,
    /// Memory for each script. Default: 256.
    pub memory_limit_mb: u32,
    /// An ordinary window instead of an overlay.
    pub windowed: bool,
    /// Lets scripts write files and start programs.
    pub trust: bool,
    /// Turns live reload off.
    pub no_watch: bool,
    /// Takes each error and warning of a script, on any thread. Default: standard error.
    pub on_message: Option<extern "C" fn(user: *mut c_void, message: *const c_char)>,
    /// Passed to on_message.
    pub user: *mut c_void,
}

/// The host's own pointer, which it has agreed to be handed on any thread.
#[derive(Clone, Copy)]
pub(super) struct User(pub *mut c_void);

// SAFETY: it is only ever handed back.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

impl User {
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

impl luahud_options {
    fn for_hud(&self) -> Options {
        let (user, default) = (User(self.user), Options::default());
        let on_message = self.on_message.map(|take| -> Callback {
            Arc::new(move |message| take(user.get(), CString::new(message).unwrap_or_default().as_ptr()))
        });
        Options {
            trust: self.trust,
            watch: !self.no_watch,
            time_limit: if self.time_limit_ms == 0 {
                default.time_limit
            } else {
                Duration::from_millis(self.time_limit_ms.into())
            },
            memory_limit: if self.memory_limit_mb == 0 {
                default.memory_limit
            } else {
                (self.memory_limit_mb as usize) << 20
            },
            on_message,
            ..default
        }
    }

    fn for_window(&self) -> Result<WindowOptions> {
        Ok(WindowOptions {
            windowed: self.windowed,
            size: (self.width > 0 && self.height > 0).then_some((self.width, self.height)),
            monitor: self.monitor.optional(),
            follow: (self.follow_window != 0)
                .then_some(Follow::Window(self.follow_window))
                .or(self.follow_title.optional().map(Follow::Title)),
            scale: (self.scale > 0.0).then_some(self.scale),
            fps: self.fps,
            toggle_key: self.toggle_key.optional().map(|key| key.parse()).transpose()?,
            stats: false,
        })
    }

    fn open(&self) -> Result<(Sink, Engine)> {
        if let Some(name) = self.send_to.optional() {
            return Ok((Sink::Client(Client::new(&name)), Engine::Client));
        }
        let options = self.for_hud();
        let sink = Sink::Store(options.store.clone());
        let Some(find) = self.get_proc_address else {
            return Ok((sink, Engine::Overlay(Box::new(Overlay::open(self.for_window()?, options)?))));
        };
        // SAFETY: the header asks the host for a true loader and a current context.
        let renderer =
            Box::new(unsafe { Renderer::new(|name| find(CString::new(name).unwrap_or_default().as_ptr())) }?);
        let hud = Box::new(Hud::new(Options { capacity: renderer.capacity(), ..options }));
        Ok((sink, Engine::InFrame { hud, renderer, start: Instant::now(), is_visible: true }))
    }
}

/// Opens a HUD, or returns NULL, and luahud_error says why. options may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_open(options: Option<&luahud_options>) -> *mut luahud {
    let mut handle = std::ptr::null_mut();
    guard(|| {
        // SAFETY: zero is a valid value of every field, and `pthread_self` has no preconditions.
        let (default, thread) = unsafe { (std::mem::zeroed(), libc::pthread_self()) };
        let (sink, engine) = options.unwrap_or(&default).open()?;
        handle = Box::into_raw(Box::new(luahud {
            sink,
            thread,
            inner: RefCell::new(Inner { engine, is_drawing: false, images: Default::default() }),
        }));
        Ok(())
    });
    handle
}

/// Closes a HUD, which no thread may use afterwards. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_close(hud: *mut luahud) -> luahud_status {
    // SAFETY: the handle is null or came from `luahud_open`, and no call on it is under way.
    guard(|| unsafe {
        hud.as_ref()
            .map_or(Ok(()), |open| open.inner().map(drop))
            .map(|()| drop((!hud.is_null()).then(|| Box::from_raw(hud))))
    })
}

pub(super) fn only_sends() -> Error {
    Error::new("a HUD that was opened with send_to can only set values and log")
}

/// Adds a script from a file, which is reloaded whenever it is saved. It loads in the next frame.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_add_script(hud: Option<&luahud>, path: luahud_string) -> luahud_status {
    with_inner(hud, |inner| {
        let path = path.path()?;
        match &mut inner.engine {
            Engine::InFrame { hud, .. } => hud.add_script(path),
            Engine::Overlay(overlay) => overlay.add_script(path),
            Engine::Client => return Err(only_sends()),
        }
        Ok(())
    })
}

/// Adds a script from a string. name is its path in messages, and its relative paths start beside that.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_add_source(hud: Option<&luahud>, name: luahud_string, code: luahud_string) -> luahud_status {
    with_inner(hud, |inner| {
        let (name, code) = (name.text("the name")?, code.bytes("the code")?);
        match &mut inner.engine {
            Engine::InFrame { hud, .. } => hud.add_source(&name, code),
            Engine::Overlay(overlay) => overlay.add_source(&name, code),
            Engine::Client => return Err(only_sends()),
        }
        Ok(())
    })
}

/// Shows or hides the HUD. While it is hidden, handlers run and draw does not.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_visible(hud: Option<&luahud>, visible: bool) -> luahud_status {
    with_inner(hud, |inner| {
        match &mut inner.engine {
            Engine::InFrame { is_visible, .. } => *is_visible = visible,
            Engine::Overlay(overlay) => overlay.window().set_visible(visible),
            Engine::Client => return Err(only_sends()),
        }
        Ok(())
    })
}

/// Runs `work`, which says whether the HUD is still open.
fn while_open(hud: Option<&luahud>, work: impl FnOnce(&mut Inner) -> Result<bool>) -> luahud_status {
    let mut is_open = true;
    let status = with_inner(hud, |inner| work(inner).map(|answer| is_open = answer));
    if is_open { status } else { LUAHUD_CLOSED }
}

/// For an overlay, once a frame: follows the desktop and shows the scripts' newest frame, without waiting for them.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_pump(hud: Option<&luahud>) -> luahud_status {
    while_open(hud, |inner| match &mut inner.engine {
        Engine::Overlay(overlay) if !inner.is_drawing => overlay.pump(),
        Engine::Client => Ok(true),
        _ => Err(Error::new(
            "luahud_pump is for an overlay, outside luahud_begin and luahud_end; in your own frame, call luahud_draw",
        )),
    })
}

/// In your own frame, once a frame: runs the scripts, and blends them over the bound framebuffer with one draw call.
/// width and height are in device pixels. All GL state is left as it was.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_draw(hud: Option<&luahud>, width: i32, height: i32, scale: f64) -> luahud_status {
    while_open(hud, |inner| inner.begin(width, height, scale).and_then(|()| inner.end()))
}

/// Instead of luahud_draw or luahud_pump: starts a frame that you draw into too, under the scripts. An overlay ignores
/// the size and the scale, and from now on runs its scripts on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_begin(hud: Option<&luahud>, width: i32, height: i32, scale: f64) -> luahud_status {
    with_inner(hud, |inner| inner.begin(width, height, scale))
}

/// Ends that frame: runs the scripts, and draws or pumps.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_end(hud: Option<&luahud>) -> luahud_status {
    while_open(hud, Inner::end)
}

impl Inner {
    fn begin(&mut self, width: i32, height: i32, scale: f64) -> Result<()> {
        match &mut self.engine {
            _ if self.is_drawing => return Err(Error::new("a frame is under way; call luahud_end first")),
            Engine::InFrame { hud, start, .. } => {
                hud.begin(View::new(width.max(0) as u32, height.max(0) as u32, scale), start.elapsed().as_secs_f64())
            }
            Engine::Overlay(overlay) => _ = overlay.begin(),
            Engine::Client => return Err(only_sends()),
        }
        self.is_drawing = true;
        Ok(())
    }

    fn end(&mut self) -> Result<bool> {
        self.hud()?;
        self.is_drawing = false;
        match &mut self.engine {
            Engine::InFrame { hud, renderer, is_visible: true, .. } => renderer.draw(hud.end(Ok(())))?,
            Engine::InFrame { hud, .. } => hud.end_hidden(),
            Engine::Overlay(overlay) => return overlay.end(Ok(())),
            Engine::Client => {}
        }
        Ok(true)
    }

    /// The HUD whose frame is under way.
    #[inline]
    pub(super) fn hud(&mut self) -> Result<&mut Hud> {
        let hud = match &mut self.engine {
            Engine::InFrame { hud, .. } => Some(&mut **hud),
            Engine::Overlay(overlay) => overlay.inline(),
            Engine::Client => None,
        };
        hud.filter(|_| self.is_drawing).ok_or_else(|| Error::new("no frame is under way; call luahud_begin first"))
    }
}
