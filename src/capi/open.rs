//! Opening and closing.

use std::ffi::{c_char, c_void};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::abi::{Abi, HostStruct, unless_zero};
use super::handle::{Destination, Mode, luahud};
use super::pointers::{UserPointer, luahud_string};
use super::status::{c_string, catch, luahud_status, status_of};
use crate::error::{Result, fail};
use crate::feed::Client;
use crate::{Follow, Hud, OptionNames, Options, Overlay, Renderer, WindowOptions};

const OPTION_NAMES: OptionNames = OptionNames {
    trust: "luahud_options.trust",
    time_limit: "luahud_options.time_limit_ms",
    memory_limit: "luahud_options.memory_limit_mb",
    program_separator: None,
};

/// How to open a HUD. Zero is the default of every field, and gives an overlay on the primary monitor. A field that
/// the chosen kind of HUD cannot use is an error.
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
    /// The overlay's monitor, by name or by number from 0.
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

// SAFETY: every field is a number, a boolean or a pointer that may be null.
unsafe impl HostStruct for luahud_options {}

fn first_set(fields: &[(&'static str, bool)]) -> Option<&'static str> {
    fields.iter().find(|(_, is_set)| *is_set).map(|(name, _)| *name)
}

impl luahud_options {
    /// The name of a field that is set, and that only a window can use.
    fn window_field(&self) -> Option<&'static str> {
        first_set(&[
            ("follow_window", self.follow_window != 0),
            ("follow_title", !self.follow_title.is_null()),
            ("monitor", !self.monitor.is_null()),
            ("toggle_key", !self.toggle_key.is_null()),
            ("width", self.width != 0),
            ("height", self.height != 0),
            ("scale", self.scale != 0.0),
            ("fps", self.fps != 0.0),
            ("windowed", self.windowed),
        ])
    }

    /// The name of a field that is set, and that only a HUD in this process can use.
    fn hud_field(&self) -> Option<&'static str> {
        first_set(&[
            ("get_proc_address", self.get_proc_address.is_some()),
            ("time_limit_ms", self.time_limit_ms != 0),
            ("memory_limit_mb", self.memory_limit_mb != 0),
            ("trust", self.trust),
            ("no_watch", self.no_watch),
        ])
    }

    fn hud_options(&self) -> Options {
        let mut options =
            Options { trust: self.trust, watch: !self.no_watch, names: OPTION_NAMES, ..Options::default() };
        if self.time_limit_ms != 0 {
            options.time_limit = Duration::from_millis(self.time_limit_ms.into());
        }
        if self.memory_limit_mb != 0 {
            options.memory_limit = (self.memory_limit_mb as usize) << 20;
        }
        if let Some(on_message) = self.on_message {
            let user = UserPointer(self.user);
            let pass_on =
                move |message: &[u8]| on_message(user.get(), c_string(&String::from_utf8_lossy(message)).as_ptr());
            options.on_message = Some(Arc::new(pass_on));
        }
        options
    }

    fn window_options(&self) -> Result<WindowOptions> {
        let follow = match (unless_zero(self.follow_window), self.follow_title.optional()) {
            (Some(_), Some(_)) => fail!(InvalidInput, "follow_window and follow_title are both set; choose one"),
            (Some(id), None) => Some(Follow::Window(id)),
            (None, title) => title.map(Follow::Title),
        };
        if (self.width == 0) != (self.height == 0) {
            fail!(InvalidInput, "only one of width and height is set; set both, or neither");
        }
        let default = WindowOptions::default();
        Ok(WindowOptions {
            windowed: self.windowed,
            size: (self.width != 0).then_some((self.width, self.height)),
            monitor: self.monitor.optional(),
            follow,
            scale: unless_zero(self.scale),
            fps: unless_zero(self.fps).unwrap_or(default.fps),
            toggle_key: self.toggle_key.optional().map(|key| key.parse()).transpose()?,
            ..default
        })
    }

    /// # Safety
    ///
    /// `get_proc_address` must be as the header asks.
    unsafe fn open(&self, abi: Abi) -> Result<luahud> {
        if let Some(name) = self.send_to.optional() {
            if let Some(field) = self.hud_field().or(self.window_field()) {
                fail!(
                    InvalidInput,
                    "{field} has no effect with send_to, since the running luahud has its own; leave it zero"
                );
            }
            return Ok(luahud::new(abi, Destination::Client(Client::new(&name)), Mode::SendOnly));
        }
        let mut options = self.hud_options();
        let destination = Destination::Store(options.store.clone());
        let Some(get_proc_address) = self.get_proc_address else {
            let overlay = Overlay::open(self.window_options()?, options)?;
            return Ok(luahud::new(abi, destination, Mode::Overlay(Box::new(overlay))));
        };
        if let Some(field) = self.window_field() {
            let cure = "leave it zero, and use luahud_draw's arguments and luahud_set_visible";
            fail!(InvalidInput, "{field} is for an overlay, and has no effect with get_proc_address; {cure}");
        }
        // SAFETY: the caller promises a true loader and a current context.
        let renderer = Box::new(unsafe { Renderer::new(|name| get_proc_address(c_string(name).as_ptr())) }?);
        options.capacity = renderer.capacity();
        let mode =
            Mode::InFrame { hud: Box::new(Hud::new(options)), renderer, start: Instant::now(), is_visible: true };
        Ok(luahud::new(abi, destination, mode))
    }
}

/// Opens a HUD, or returns NULL, and luahud_error says why. options may be NULL.
///
/// In C and C++, a macro makes this luahud_open_abi with the header's version. The function itself, which other
/// languages find, reads every struct as version 1 had it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_open(options: *const luahud_options) -> *mut luahud {
    // SAFETY: the host makes the same promises.
    unsafe { luahud_open_abi(options, Abi::FIRST_VERSION) }
}

/// As luahud_open, for a host whose structs are those of this LUAHUD_ABI_VERSION.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_open_abi(options: *const luahud_options, abi_version: u32) -> *mut luahud {
    let opened = catch(|| {
        let abi = Abi::new(abi_version)?;
        // SAFETY: the header asks the host for options of that version, with a true loader and a current context.
        unsafe { abi.read(options).open(abi) }
    });
    opened.map_or(std::ptr::null_mut(), |hud| Box::into_raw(Box::new(hud)))
}

/// Closes a HUD, which no thread may use afterwards. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_close(hud: *mut luahud) -> luahud_status {
    status_of(|| {
        // SAFETY: the handle is null, or came from `luahud_open`.
        let Some(open) = (unsafe { hud.as_ref() }) else { return Ok(()) };
        if !open.process.has_forked() {
            drop(open.owned_state()?);
        } else if open.store().is_ok() {
            // The window and the threads are the parent's, so a forked child may neither end them nor wait for them.
            return Ok(());
        }
        // SAFETY: the handle came from `luahud_open`, and the host makes no other call on it.
        drop(unsafe { Box::from_raw(hud) });
        Ok(())
    })
}
