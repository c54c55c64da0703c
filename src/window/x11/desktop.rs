//! Keeps our picture of the desktop up to date with the server's events.
//!
//! An event only marks what it makes stale. The server is asked afterwards, once for any number of events.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xproto::{AtomEnum, ConfigureNotifyEvent, ConnectionExt as _, EventMask, PropertyNotifyEvent};
use x11rb::wrapper::ConnectionExt as _;

use super::compositor::Compositing;
use super::follow::Follower;
use super::hotkeys::Hotkeys;
use super::keymap::Keymap;
use super::overlay_window::{Blending, OverlayWindow};
use super::server::{Server, WindowId};
use super::stacking::Stacking;
use super::surface::SurfaceKind;
use super::{display_lost, screen, shape};
use crate::bitmap::Image;
use crate::error::{Error, Result, fail};
use crate::geometry::Area;
use crate::keys::Hotkey;
use crate::window::Follow;
use crate::window::backend::{Event, Layout, Placement};

#[derive(Default)]
struct Stale {
    screen: bool,
    stack: bool,
    keymap: bool,
}

pub(super) struct Desktop {
    server: Server,
    pub layout: Layout,
    compositing: Compositing,
    follower: Option<Follower>,
    hotkeys: Hotkeys,
    gl_window: WindowId,
    /// An ordinary window has none.
    overlay: Option<OverlayWindow>,
    stacking: Stacking,
    stale: Stale,
    /// What has not been taken yet.
    events: Vec<Event>,
    has_new_layout: bool,
}

impl Desktop {
    pub fn connect(follow: Option<&Follow>) -> Result<Self> {
        if let Some(&Follow::Window(id)) = follow
            && (id == 0 || id > WindowId::MAX.into())
        {
            fail!(InvalidInput, "{id:#x} is not the id of an X11 window; xwininfo prints one");
        }
        let server = Server::connect()?;
        server.select(
            server.root,
            EventMask::STRUCTURE_NOTIFY | EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE,
        );
        screen::watch(&server);
        Keymap::watch(&server);
        let monitors = screen::monitors(&server);
        let is_wayland = screen::is_xwayland(&server, &monitors);
        let follower = follow.map(|follow| Follower::new(&server, follow.clone()));
        let followed = follower.as_ref().map(Follower::state).unwrap_or_default();
        Ok(Self {
            layout: Layout { monitors, scale: screen::scale(&server), followed, ordinary_window: None },
            compositing: if is_wayland { Compositing::Always } else { Compositing::watch(&server) },
            follower,
            hotkeys: Hotkeys::default(),
            gl_window: x11rb::NONE,
            overlay: None,
            stacking: Stacking::new(&server),
            stale: Stale::default(),
            events: Vec::new(),
            has_new_layout: false,
            server,
        })
    }

    /// Takes charge of the window that GLFW has made, which is not yet mapped.
    pub fn adopt(&mut self, gl_window: WindowId, kind: SurfaceKind) -> Result<()> {
        self.gl_window = gl_window;
        if kind == SurfaceKind::Overlay {
            self.overlay = Some(OverlayWindow::around(&self.server, gl_window)?);
        } else {
            self.server.select(gl_window, EventMask::EXPOSURE | EventMask::STRUCTURE_NOTIFY);
            let _ = self.server.connection.map_window(gl_window);
            let area = self.server.area(gl_window).ok_or_else(display_lost)?;
            self.layout.ordinary_window = Some(Area::sized(0, 0, area.width(), area.height()));
        }
        self.update()
    }

    pub fn has_alpha(&self) -> bool {
        self.overlay.as_ref().is_some_and(|overlay| overlay.has_alpha)
    }

    pub fn is_composited(&self) -> bool {
        self.compositing.is_on()
    }

    pub fn is_wayland(&self) -> bool {
        matches!(self.compositing, Compositing::Always)
    }

    /// This is readable when there are events to read.
    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.server.connection.stream().as_fd()
    }

    /// Gives the window back to GLFW, to be destroyed.
    pub fn release(&mut self) -> Result<()> {
        if let Some(overlay) = self.overlay.take() {
            overlay.take_apart(&self.server);
        }
        self.server.connection.sync().map_err(|_| display_lost())
    }

    /// When [`update`](Self::update) has something to do even if nothing happens.
    pub fn deadline(&self) -> Option<Instant> {
        let Stale { screen, stack, keymap } = self.stale;
        if screen || stack || keymap || self.follower.as_ref().is_some_and(Follower::is_stale) {
            return Some(Instant::now());
        }
        if self.placement().is_some() { self.stacking.deadline() } else { None }
    }

    pub fn has_news(&self) -> bool {
        self.has_new_layout || !self.events.is_empty()
    }

    pub fn take_news(&mut self) -> Vec<Event> {
        self.has_new_layout = false;
        std::mem::take(&mut self.events)
    }

    pub fn report(&mut self, event: Event) {
        if !self.events.contains(&event) {
            self.events.push(event);
        }
    }

    /// Reads all events, and brings everything up to date with them.
    pub fn update(&mut self) -> Result<()> {
        self.read_events()?;
        if self.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
            self.refresh();
        }
        self.server.connection.flush().map_err(|_| display_lost())
    }

    fn refresh(&mut self) {
        let stale = std::mem::take(&mut self.stale);
        if stale.screen {
            self.layout.monitors = screen::monitors(&self.server);
            self.layout.scale = screen::scale(&self.server);
        }
        if stale.keymap {
            self.hotkeys.follow_layout(&self.server);
        }
        if let Some(follower) = &mut self.follower {
            follower.refresh(&self.server);
            self.layout.followed = follower.state();
        }
        self.restack();
        // This also keeps the caller from sleeping on events that came in with the answers.
        self.has_new_layout = true;
    }

    fn read_events(&mut self) -> Result<()> {
        let was_composited = self.is_composited();
        while let Some(event) = self.server.connection.poll_for_event().map_err(|_| display_lost())? {
            self.handle(&event);
        }
        if self.is_composited() != was_composited {
            self.report(Event::NeedsRedraw);
        }
        Ok(())
    }

    fn handle(&mut self, event: &XEvent) {
        match event {
            XEvent::Expose(_) => self.report(Event::NeedsRedraw),
            XEvent::KeyPress(press) => {
                self.events.extend(self.hotkeys.pressed_by(press).into_iter().map(Event::Pressed))
            }
            XEvent::KeyRelease(release) => self.hotkeys.note_release(release),
            XEvent::MappingNotify(_)
            | XEvent::XkbMapNotify(_)
            | XEvent::XkbNewKeyboardNotify(_)
            | XEvent::XkbStateNotify(_) => {
                self.stale.keymap = true;
            }
            XEvent::RandrScreenChangeNotify(_) | XEvent::RandrNotify(_) => self.stale.screen = true,
            XEvent::VisibilityNotify(change) => self.compositing.note_visibility(change),
            XEvent::XfixesSelectionNotify(change) => self.compositing.note_selection_owner(change.owner),
            XEvent::PropertyNotify(change) => self.note_property(change),
            XEvent::ConfigureNotify(change) => self.note_geometry(change),
            XEvent::MapNotify(change) => {
                self.note_window_change(change.window);
                if !change.override_redirect
                    && let Some(follower) = &mut self.follower
                {
                    follower.note_new_window();
                }
            }
            XEvent::UnmapNotify(change) => {
                self.stacking.note_unmapped(change.window);
                self.note_window_change(change.window);
            }
            XEvent::DestroyNotify(change) if change.window == self.gl_window => self.report(Event::CloseRequested),
            XEvent::DestroyNotify(change) => self.note_window_change(change.window),
            XEvent::ReparentNotify(change) => self.note_window_change(change.window),
            XEvent::CirculateNotify(_) => self.stale.stack = true,
            _ => {}
        }
    }

    fn note_property(&mut self, change: &PropertyNotifyEvent) {
        let atoms = &self.server.atoms;
        let about_screen = [atoms._NET_WORKAREA, atoms._NET_CURRENT_DESKTOP, AtomEnum::RESOURCE_MANAGER.into()];
        if change.window == self.server.root && about_screen.contains(&change.atom) {
            self.stale.screen = true;
        }
        if let Some(follower) = &mut self.follower {
            follower.note_property(atoms, change.atom);
        }
    }

    fn note_geometry(&mut self, change: &ConfigureNotifyEvent) {
        if change.window == self.server.root {
            self.stale.screen = true;
        } else if change.window == self.gl_window && self.overlay.is_none() {
            self.layout.ordinary_window = Some(Area::sized(0, 0, change.width.into(), change.height.into()));
            self.has_new_layout = true;
        } else {
            self.note_window_change(change.window);
        }
    }

    fn note_window_change(&mut self, window: WindowId) {
        if window == self.gl_window || self.server.is_ours(window) {
            return;
        }
        self.stale.stack = true;
        if let Some(follower) = &mut self.follower {
            follower.note_window_change();
        }
    }

    pub fn set_hotkeys(&mut self, keys: &[Hotkey]) -> Vec<Error> {
        let problems = self.hotkeys.set(&self.server, keys);
        let _ = self.server.connection.flush();
        problems
    }

    /// Where the overlay is, while it is on screen.
    pub fn placement(&self) -> Option<Placement> {
        self.overlay.as_ref()?.placement
    }

    /// Shows the overlay there. An ordinary window is the user's to place.
    pub fn place(&mut self, placement: Placement) {
        let blending = self.blending();
        let Some(overlay) = &mut self.overlay else { return };
        let was_mapped = overlay.placement.is_some();
        overlay.place(&self.server, placement, blending);
        if !was_mapped {
            // The screen may have been locked while the overlay was away.
            self.stacking.restack(&self.server, overlay.outer, &self.layout.monitors, self.follower.as_ref());
            overlay.map(&self.server);
        }
    }

    pub fn hide(&mut self) {
        if let Some(overlay) = &mut self.overlay {
            overlay.unmap(&self.server);
        }
    }

    /// Cuts the overlay to the pixels that are about to be shown, if they cannot be blended.
    pub fn prepare_for_swap(&mut self, read_pixels: &dyn Fn() -> Image) -> Result<()> {
        let blending = self.blending();
        if let Some(overlay) = &mut self.overlay
            && overlay.is_cut()
        {
            let Image(bitmap) = read_pixels();
            overlay.cut_to(&self.server, shape::solid_areas(&bitmap));
        }
        self.read_events()?;
        // The swap paints all that has been exposed up to here.
        if self.blending() == blending {
            self.events.retain(|event| *event != Event::NeedsRedraw);
        }
        Ok(())
    }

    fn blending(&self) -> Blending {
        if !self.has_alpha() || !self.is_composited() {
            Blending::Off
        } else if self.is_wayland() {
            Blending::Wayland
        } else {
            Blending::X11
        }
    }

    fn restack(&mut self) {
        if let Some(overlay) = &self.overlay
            && overlay.placement.is_some()
        {
            self.stacking.restack(&self.server, overlay.outer, &self.layout.monitors, self.follower.as_ref());
        }
    }
}
