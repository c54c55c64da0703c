//! All that an overlay needs of X11 beyond GLFW. A port to another desktop replaces this module.
//!
//! It has a connection of its own, so a host's events are never touched. A window can vanish between any two requests,
//! so a request that fails is simply without an answer. Only [`Desktop::poll`] reports that the server is gone.

mod follow;
mod keys;
mod screen;
mod server;
mod shape;
mod stacking;

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClipOrdering, ConfigureWindowAux, ConnectionExt as _, EventMask, Gravity,
    PropMode,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use self::follow::Followed;
use self::keys::Grabs;
pub(super) use self::screen::Screen;
use self::server::{Asked, Atoms, Server};
use self::stacking::Backoff;
use super::Follow;
use crate::error::{Error, Result, error};
use crate::geometry::Area;
use crate::keys::Hotkey;

/// What has happened since the last poll.
#[derive(Default)]
pub(super) struct News {
    pub is_exposed: bool,
    pub presses: Vec<Hotkey>,
}

pub(super) struct Desktop {
    server: Server,
    pub screen: Screen,
    followed: Option<Followed>,
    grabs: Grabs,
    /// Our window, if it is an overlay, and where it is while it is mapped.
    overlay: Option<u32>,
    placed: Option<Area>,
    pub has_alpha: bool,
    shape: Option<Vec<Area>>,
    backoff: Backoff,
    is_screen_stale: bool,
    is_stack_stale: bool,
    pub news: News,
}

pub(super) fn lost() -> Error {
    Error::new("the connection to the display was lost")
}

impl Desktop {
    pub fn connect(follow: Option<&Follow>) -> Result<Self> {
        let (x, screen) = RustConnection::connect(None).map_err(|_| match std::env::var("DISPLAY") {
            Ok(display) if !display.is_empty() => {
                error!("cannot open the display {display}; check DISPLAY, or draw to a file with: luahud render")
            }
            _ if std::env::var_os("WAYLAND_DISPLAY").is_some() => {
                error!("there is no X display; turn on XWayland in your compositor, and set DISPLAY")
            }
            _ => error!("there is no display; set DISPLAY, or draw to a file with: luahud render"),
        })?;
        let atoms = Atoms::new(&x).ok().and_then(|cookie| cookie.reply().ok()).ok_or_else(lost)?;
        let compositor =
            x.intern_atom(false, format!("_NET_WM_CM_S{screen}").as_bytes()).answer().ok_or_else(lost)?.atom;
        let server = Server { root: x.setup().roots[screen].root, x, compositor, atoms };
        server.select(
            server.root,
            EventMask::STRUCTURE_NOTIFY | EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE,
        );
        Ok(Self {
            screen: Screen::watch(&server),
            followed: follow.map(|follow| Followed::new(&server, follow.clone())),
            server,
            grabs: Grabs::default(),
            overlay: None,
            placed: None,
            has_alpha: false,
            shape: None,
            backoff: Backoff::default(),
            is_screen_stale: false,
            is_stack_stale: false,
            news: News::default(),
        })
    }

    /// Makes a window that is not yet mapped into an overlay: no window manager touches it, and no input reaches it.
    pub fn adopt_overlay(&mut self, window: u32) -> Result<()> {
        let Server { x, atoms, .. } = &self.server;
        // A clear background and contents that keep their place on screen leave nothing to flash in a resize.
        let attributes = ChangeWindowAttributesAux::new()
            .override_redirect(1)
            .background_pixel(0)
            .bit_gravity(Gravity::STATIC)
            .event_mask(EventMask::EXPOSURE);
        let refused =
            |cause: &dyn std::fmt::Display| error!("the X server cannot make an overlay: {cause}; use --windowed");
        x.change_window_attributes(window, &attributes)
            .map_err(|_| lost())?
            .check()
            .map_err(|cause| refused(&cause))?;
        let no_input = x.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, window, 0, 0, &[]);
        no_input.map_err(|cause| refused(&cause))?.check().map_err(|cause| refused(&cause))?;
        let set = |property, kind: AtomEnum, values: &[u32]| {
            _ = x.change_property32(PropMode::REPLACE, window, property, kind, values)
        };
        // Compositors give a dragged icon no shadow, blur or animation, and Wayland's give it no focus.
        set(atoms._NET_WM_WINDOW_TYPE, AtomEnum::ATOM, &[atoms._NET_WM_WINDOW_TYPE_DND]);
        set(atoms._NET_WM_STATE, AtomEnum::ATOM, &[atoms._NET_WM_STATE_SKIP_TASKBAR, atoms._NET_WM_STATE_SKIP_PAGER]);
        set(atoms._COMPTON_SHADOW, AtomEnum::CARDINAL, &[0]);
        const NEVER_BYPASS: u32 = 2;
        set(atoms._NET_WM_BYPASS_COMPOSITOR, AtomEnum::CARDINAL, &[NEVER_BYPASS]);
        self.has_alpha = x.get_geometry(window).answer().is_some_and(|it| it.depth == 32);
        self.overlay = Some(window);
        Ok(())
    }

    /// Makes an ordinary window report when it must be painted.
    pub fn adopt_ordinary(&mut self, window: u32) {
        self.server.select(window, EventMask::EXPOSURE | EventMask::STRUCTURE_NOTIFY);
    }

    /// Readable when there is something to poll.
    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.server.x.stream().as_fd()
    }

    /// When [`poll`](Self::poll) has something to do even if nothing happens.
    pub fn deadline(&self) -> Option<Instant> {
        let is_stale = self.is_screen_stale
            || self.is_stack_stale
            || self.followed.as_ref().is_some_and(|followed| followed.is_stale);
        if is_stale { Some(Instant::now()) } else { self.backoff.deadline() }
    }

    /// Takes all events, and brings everything up to date with them. Says whether that took any work.
    pub fn poll(&mut self) -> Result<bool> {
        self.drain()?;
        let has_work = self.deadline().is_some_and(|deadline| deadline <= Instant::now());
        if has_work {
            if std::mem::take(&mut self.is_screen_stale) {
                self.screen.refresh(&self.server);
            }
            if let Some(followed) = &mut self.followed {
                followed.refresh(&self.server);
            }
            self.is_stack_stale = false;
            self.restack();
        }
        self.server.x.flush().map_err(|_| lost())?;
        Ok(has_work)
    }

    /// Takes all events, and only notes what they make stale.
    pub fn drain(&mut self) -> Result<()> {
        while let Some(event) = self.server.x.poll_for_event().map_err(|_| lost())? {
            self.take(&event);
        }
        Ok(())
    }

    fn take(&mut self, event: &Event) {
        let (root, atoms) = (self.server.root, &self.server.atoms);
        let is_other = |window: u32| Some(window) != self.overlay;
        let mut has_window_changed = false;
        match event {
            Event::Expose(_) => self.news.is_exposed = true,
            Event::KeyPress(_) | Event::KeyRelease(_) | Event::MappingNotify(_) => {
                self.news.presses.extend(self.grabs.take(&self.server, event))
            }
            Event::RandrScreenChangeNotify(_) | Event::RandrNotify(_) | Event::XfixesSelectionNotify(_) => {
                self.is_screen_stale = true
            }
            Event::ConfigureNotify(change) if change.window == root => self.is_screen_stale = true,
            Event::ConfigureNotify(change) => has_window_changed = is_other(change.window),
            Event::MapNotify(change) => has_window_changed = is_other(change.window),
            Event::UnmapNotify(change) => has_window_changed = is_other(change.window),
            Event::DestroyNotify(_) | Event::ReparentNotify(_) | Event::CirculateNotify(_) => has_window_changed = true,
            Event::PropertyNotify(change) => {
                let about_screen = [atoms._NET_WORKAREA, atoms._NET_CURRENT_DESKTOP, AtomEnum::RESOURCE_MANAGER.into()];
                self.is_screen_stale |= change.window == root && about_screen.contains(&change.atom);
                if let Some(followed) = &mut self.followed {
                    followed.note_property(atoms, change.atom);
                }
            }
            _ => {}
        }
        self.is_stack_stale |= has_window_changed;
        if let Some(followed) = &mut self.followed {
            followed.is_stale |= has_window_changed;
        }
    }

    /// `None` unless a window to follow exists. Then, its content area if it can be seen.
    pub fn followed(&self) -> Option<Option<Area>> {
        self.followed.as_ref()?.target.as_ref().map(|target| target.area)
    }

    /// Grabs these keys and no others. Returns what is wrong with those that are new.
    pub fn grab(&mut self, keys: &[Hotkey]) -> Vec<Error> {
        self.grabs.set(&self.server, keys)
    }

    /// Shows the overlay there, or hides it. The server has done so when this returns.
    pub fn place(&mut self, area: Option<Area>) {
        let (Some(window), before) = (self.overlay, std::mem::replace(&mut self.placed, area)) else { return };
        match area {
            _ if area == before => return,
            None => _ = self.server.x.unmap_window(window),
            Some(area) => {
                let geometry = ConfigureWindowAux::new()
                    .x(area.left)
                    .y(area.top)
                    .width(area.width() as u32)
                    .height(area.height() as u32);
                let _ = self.server.x.configure_window(window, &geometry);
                if before.is_none() {
                    self.restack();
                    let _ = self.server.x.map_window(window);
                }
            }
        }
        let _ = self.server.x.sync();
    }
}
