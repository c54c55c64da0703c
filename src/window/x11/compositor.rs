//! Finds out whether windows are being blended.
//!
//! A compositor owns a selection, but keeps it while it stands aside for a game, as KWin and picom do. No event is
//! meant to tell of that, but one does. While windows are composited, each is drawn in a buffer of its own, and the
//! server calls it wholly visible wherever it is. So we keep a *probe*: a one-pixel window off the screen, which is
//! visible exactly while compositing is on.

use x11rb::connection::Connection;
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt as _, CreateWindowAux, EventMask, StackMode, Visibility, VisibilityNotifyEvent,
    WindowClass,
};

use super::server::{Server, WindowId};

/// Both coordinates of the probe. They are far enough out that its shadow is off the screen too.
const PROBE_POSITION: i16 = -200;

pub(super) enum Compositing {
    /// A Wayland compositor always blends, and would show a probe.
    Always,
    Watched {
        probe: WindowId,
        is_probe_visible: bool,
        has_compositor: bool,
    },
}

impl Compositing {
    pub fn watch(server: &Server) -> Self {
        let connection = &server.connection;
        let changes = SelectionEventMask::SET_SELECTION_OWNER
            | SelectionEventMask::SELECTION_WINDOW_DESTROY
            | SelectionEventMask::SELECTION_CLIENT_CLOSE;
        let _ = connection.xfixes_query_version(2, 0);
        let _ = connection.xfixes_select_selection_input(server.root, server.compositor_selection, changes);

        let probe = connection.generate_id().unwrap_or(x11rb::NONE);
        let attributes = CreateWindowAux::new().override_redirect(1).event_mask(EventMask::VISIBILITY_CHANGE);
        let _ = connection.create_window(
            x11rb::COPY_DEPTH_FROM_PARENT,
            probe,
            server.root,
            PROBE_POSITION,
            PROBE_POSITION,
            1,
            1,
            0,
            WindowClass::INPUT_OUTPUT,
            x11rb::COPY_FROM_PARENT,
            &attributes,
        );
        let _ = connection.configure_window(probe, &ConfigureWindowAux::new().stack_mode(StackMode::BELOW));
        let _ = connection.map_window(probe);
        Self::Watched { probe, is_probe_visible: false, has_compositor: server.compositor().is_some() }
    }

    pub fn is_on(&self) -> bool {
        match *self {
            Self::Always => true,
            Self::Watched { is_probe_visible, has_compositor, .. } => is_probe_visible && has_compositor,
        }
    }

    pub fn note_visibility(&mut self, event: &VisibilityNotifyEvent) {
        if let Self::Watched { probe, is_probe_visible, .. } = self
            && event.window == *probe
        {
            *is_probe_visible = event.state != Visibility::FULLY_OBSCURED;
        }
    }

    pub fn note_selection_owner(&mut self, owner: WindowId) {
        if let Self::Watched { has_compositor, .. } = self {
            *has_compositor = owner != x11rb::NONE;
        }
    }
}
