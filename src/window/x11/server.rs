//! Our connection, with the questions that every part asks.
//!
//! A window can vanish between any two requests, so a request that fails is simply without an answer. That the server
//! itself has gone is found out when events are next read.

use x11rb::connection::Connection;
use x11rb::cookie::Cookie;
use x11rb::errors::{ConnectError, ConnectionError};
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask};
use x11rb::rust_connection::RustConnection;
use x11rb::x11_utils::TryParse;

use super::display_lost;
use crate::error::{Error, Result, error};
use crate::geometry::Area;
use crate::window::backend::WINDOW_NAME;

pub(super) type WindowId = u32;

/// The most that is read of a property, in units of four bytes.
const PROPERTY_LENGTH: u32 = 1 << 16;

/// A request that has been sent, or has failed to be.
pub(super) trait Request<Reply> {
    /// Waits for the reply.
    fn answer(self) -> Option<Reply>;
}

impl<Reply: TryParse> Request<Reply> for Result<Cookie<'_, RustConnection, Reply>, ConnectionError> {
    fn answer(self) -> Option<Reply> {
        self.ok()?.reply().ok()
    }
}

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        _COMPTON_SHADOW,
        _KDE_SCREEN_LOCKER,
        _NET_CLIENT_LIST,
        _NET_CURRENT_DESKTOP,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_BYPASS_COMPOSITOR,
        _NET_WM_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_SKIP_PAGER,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_STRUT,
        _NET_WM_STRUT_PARTIAL,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DND,
        _NET_WORKAREA,
        _SCREENSAVER_VERSION,
    }
}

pub(super) struct Server {
    pub connection: RustConnection,
    pub root: WindowId,
    pub atoms: Atoms,
    /// The selection that a compositor owns.
    pub compositor_selection: Atom,
}

impl Server {
    pub fn connect() -> Result<Self> {
        let (connection, screen) = RustConnection::connect(None).map_err(no_display)?;
        let atoms = Atoms::new(&connection).map_err(|_| display_lost())?.reply().map_err(|_| display_lost())?;
        let selection_name = format!("_NET_WM_CM_S{screen}");
        let selection = connection.intern_atom(false, selection_name.as_bytes()).answer().ok_or_else(display_lost)?;
        let root = connection.setup().roots[screen].root;
        Ok(Self { connection, root, atoms, compositor_selection: selection.atom })
    }

    /// A property, if the window has it.
    pub fn bytes(&self, window: WindowId, property: impl Into<Atom>) -> Option<Vec<u8>> {
        let request = self.connection.get_property(false, window, property.into(), AtomEnum::ANY, 0, PROPERTY_LENGTH);
        let reply = request.answer()?;
        (reply.format != 0).then_some(reply.value)
    }

    /// A property that is a list of 32-bit numbers. One that is absent is empty.
    pub fn numbers(&self, window: WindowId, property: Atom) -> Vec<u32> {
        let bytes = self.bytes(window, property).unwrap_or_default();
        let (words, _) = bytes.as_chunks();
        words.iter().copied().map(u32::from_ne_bytes).collect()
    }

    pub fn number(&self, window: WindowId, property: Atom) -> Option<u32> {
        self.numbers(window, property).first().copied()
    }

    /// A window's area within its parent.
    pub fn area(&self, window: WindowId) -> Option<Area> {
        let geometry = self.connection.get_geometry(window).answer()?;
        Some(Area::sized(geometry.x.into(), geometry.y.into(), geometry.width.into(), geometry.height.into()))
    }

    /// The root's children, from the bottom up.
    pub fn top_levels(&self) -> Vec<WindowId> {
        self.connection.query_tree(self.root).answer().map(|tree| tree.children).unwrap_or_default()
    }

    /// The programs' windows that a window manager looks after.
    pub fn managed_windows(&self) -> Vec<WindowId> {
        self.numbers(self.root, self.atoms._NET_CLIENT_LIST)
    }

    /// The programs' own windows, with or without a window manager.
    pub fn program_windows(&self) -> Vec<WindowId> {
        let managed = self.managed_windows();
        if managed.is_empty() { self.top_levels() } else { managed }
    }

    /// A window's instance name and class name.
    pub fn class_names(&self, window: WindowId) -> Vec<String> {
        let bytes = self.bytes(window, AtomEnum::WM_CLASS).unwrap_or_default();
        String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect()
    }

    /// Whether a window belongs to a HUD, ours or another.
    pub fn is_hud(&self, window: WindowId) -> bool {
        self.class_names(window).get(1).is_some_and(|class| class == WINDOW_NAME)
    }

    /// The process that made a window. The server knows even when the program does not say.
    pub fn process_of(&self, window: WindowId) -> Option<u32> {
        let question = [ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }];
        if let Some(reply) = self.connection.res_query_client_ids(&question).answer()
            && let Some(process) = reply.ids.first().and_then(|id| id.value.first())
        {
            return Some(*process);
        }
        self.number(window, self.atoms._NET_WM_PID)
    }

    /// Whether two windows were made through one connection.
    pub fn have_same_client(&self, one: WindowId, other: WindowId) -> bool {
        let client_bits = !self.connection.setup().resource_id_mask;
        one & client_bits == other & client_bits
    }

    /// Whether a window was made through this connection.
    pub fn is_ours(&self, window: WindowId) -> bool {
        self.have_same_client(window, self.connection.setup().resource_id_base)
    }

    /// A window of the compositor, if one runs.
    pub fn compositor(&self) -> Option<WindowId> {
        let owner = self.connection.get_selection_owner(self.compositor_selection).answer()?.owner;
        (owner != x11rb::NONE).then_some(owner)
    }

    /// Chooses which of a window's events we get, in place of those chosen before.
    pub fn select(&self, window: WindowId, events: EventMask) {
        let _ = self.connection.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events));
    }
}

fn no_display(cause: ConnectError) -> Error {
    let display = std::env::var("DISPLAY").unwrap_or_default();
    let error = if !display.is_empty() {
        error!(NoDisplay, "cannot open the display {display}; check DISPLAY")
    } else if std::env::var_os("WAYLAND_DISPLAY").is_some() {
        error!(NoDisplay, "there is no X display; turn on XWayland in your compositor, and set DISPLAY")
    } else {
        error!(NoDisplay, "there is no display; set DISPLAY")
    };
    error.with_source(cause)
}
