//! Finds the window to follow, and keeps track of where it is.

use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, EventMask, MapState};

use super::server::{Asked, Atoms, Server};
use crate::geometry::Area;
use crate::window::Follow;

pub(super) struct Target {
    window: u32,
    /// The child of the root that holds it: the window manager's frame, or the window itself.
    pub frame: u32,
    /// `None` while it is minimised or on another workspace.
    pub area: Option<Area>,
}

pub(super) struct Followed {
    wanted: Follow,
    pub target: Option<Target>,
    pub is_stale: bool,
    /// Whether to search even if there is a target: a program's splash screen gives way to its real window.
    has_newcomers: bool,
}

impl Followed {
    pub fn new(server: &Server, wanted: Follow) -> Self {
        let mut followed = Self { wanted, target: None, is_stale: true, has_newcomers: false };
        followed.refresh(server);
        followed
    }

    pub fn note_property(&mut self, atoms: &Atoms, property: u32) {
        let is_title = [atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()].contains(&property);
        self.has_newcomers |= property == atoms._NET_CLIENT_LIST && matches!(self.wanted, Follow::Process(_));
        self.is_stale |= is_title && self.target.is_none()
            || [atoms._NET_CLIENT_LIST, atoms._NET_CURRENT_DESKTOP, atoms._NET_WM_DESKTOP, atoms._NET_WM_STATE]
                .contains(&property);
    }

    pub fn refresh(&mut self, server: &Server) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        let known = self.target.take().and_then(|target| observe(server, target.window));
        self.target = if known.is_none() || std::mem::take(&mut self.has_newcomers) {
            self.search(server).or(known)
        } else {
            known
        };
    }

    /// Of several that match, an exact title wins, and then the largest that can be seen.
    fn search(&self, server: &Server) -> Option<Target> {
        let candidates = if let Follow::Window(id) = self.wanted { vec![id as u32] } else { server.clients() };
        let rank = |window: u32| {
            // Its title or its state may be about to change. Our own window, whose events differ, is no candidate.
            server.select(window, EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE);
            let is_exact = match &self.wanted {
                Follow::Window(_) => true,
                Follow::Title(part) => {
                    let title = server
                        .bytes(window, server.atoms._NET_WM_NAME)
                        .or_else(|| server.bytes(window, AtomEnum::WM_NAME))?;
                    let (title, part) = (String::from_utf8_lossy(&title).to_lowercase(), part.to_lowercase());
                    // A terminal may show the very command that names the window.
                    (title.contains(&part) && !title.contains("--follow")).then_some(title == part)?
                }
                Follow::Process(ancestor) => descends_from(owner(server, window)?, *ancestor).then_some(false)?,
            };
            let target = observe(server, window).filter(|target| is_exact || target.area.is_some())?;
            Some(((is_exact, target.area.map_or(0, |area| i64::from(area.width()) * i64::from(area.height()))), target))
        };
        candidates
            .into_iter()
            .filter(|&window| !server.is_overlay(window))
            .filter_map(rank)
            .max_by_key(|ranked| ranked.0)
            .map(|ranked| ranked.1)
    }
}

/// `None` if the window is gone.
fn observe(server: &Server, window: u32) -> Option<Target> {
    let Server { x, root, atoms, .. } = server;
    // The coordinates in an event are relative to the frame, so the place on screen has to be asked for.
    let (attributes, size, corner) = (
        x.get_window_attributes(window).ok()?,
        x.get_geometry(window).ok()?,
        x.translate_coordinates(window, *root, 0, 0).ok()?,
    );
    let (attributes, size, corner) = (attributes.reply().ok()?, size.reply().ok()?, corner.reply().ok()?);
    let mut frame = window;
    while let Some(parent) =
        Some(x.query_tree(frame).answer()?.parent).filter(|parent| ![*root, x11rb::NONE].contains(parent))
    {
        frame = parent;
    }
    let workspaces = server
        .numbers(window, atoms._NET_WM_DESKTOP)
        .pop()
        .zip(server.numbers(*root, atoms._NET_CURRENT_DESKTOP).pop());
    let is_visible = attributes.map_state == MapState::VIEWABLE
        && workspaces.is_none_or(|(own, current)| own == current || own == u32::MAX)
        && !server.numbers(window, atoms._NET_WM_STATE).contains(&atoms._NET_WM_STATE_HIDDEN);
    let area = Area::sized(corner.dst_x.into(), corner.dst_y.into(), size.width.into(), size.height.into());
    Some(Target { window, frame, area: is_visible.then_some(area) })
}

/// The process that made a window. The server knows even when the program does not say.
fn owner(server: &Server, window: u32) -> Option<u32> {
    let asked = server.x.res_query_client_ids(&[ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }]);
    let known = asked.answer().and_then(|mut reply| reply.ids.pop()?.value.pop());
    known.or_else(|| server.numbers(window, server.atoms._NET_WM_PID).pop())
}

fn descends_from(process: u32, ancestor: u32) -> bool {
    let parent = |process: &u32| {
        let status = std::fs::read(format!("/proc/{process}/status")).ok()?;
        String::from_utf8_lossy(&status).lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
    };
    std::iter::successors(Some(process), parent).take(64).any(|process| process == ancestor)
}
