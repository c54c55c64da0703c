//! The connection, with the questions that every part asks.

use x11rb::cookie::Cookie;
use x11rb::errors::ConnectionError;
use x11rb::protocol::xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask};
use x11rb::rust_connection::RustConnection;
use x11rb::x11_utils::TryParse;

use crate::window::CLASS;

/// A request that has been sent, or has failed to be.
pub(super) trait Asked<Reply> {
    /// Waits for the reply.
    fn answer(self) -> Option<Reply>;
}

impl<Reply: TryParse> Asked<Reply> for Result<Cookie<'_, RustConnection, Reply>, ConnectionError> {
    fn answer(self) -> Option<Reply> {
        self.ok()?.reply().ok()
    }
}

x11rb::atom_manager! {
    pub(super) Atoms: AtomsCookie {
        _COMPTON_SHADOW,
        _NET_CLIENT_LIST,
        _NET_CURRENT_DESKTOP,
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
    }
}

pub(super) struct Server {
    pub x: RustConnection,
    pub root: u32,
    /// The selection that a compositor owns.
    pub compositor: u32,
    pub atoms: Atoms,
}

impl Server {
    pub fn bytes(&self, window: u32, property: impl Into<u32>) -> Option<Vec<u8>> {
        let reply = self.x.get_property(false, window, property.into(), AtomEnum::ANY, 0, 1 << 16).answer()?;
        (reply.format != 0).then_some(reply.value)
    }

    pub fn numbers(&self, window: u32, property: u32) -> Vec<u32> {
        self.bytes(window, property).unwrap_or_default().as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
    }

    /// From the bottom up.
    pub fn top_levels(&self) -> Vec<u32> {
        self.x.query_tree(self.root).answer().map(|tree| tree.children).unwrap_or_default()
    }

    /// The programs' own windows.
    pub fn clients(&self) -> Vec<u32> {
        Some(self.numbers(self.root, self.atoms._NET_CLIENT_LIST))
            .filter(|clients| !clients.is_empty())
            .unwrap_or_else(|| self.top_levels())
    }

    pub fn is_overlay(&self, window: u32) -> bool {
        self.bytes(window, AtomEnum::WM_CLASS)
            .is_some_and(|class| class.split(|&byte| byte == 0).nth(1) == Some(CLASS.as_bytes()))
    }

    pub fn select(&self, window: u32, events: EventMask) {
        let _ = self.x.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events));
    }
}
