//! Finds the window to follow, and keeps track of where it is.

use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, EventMask, MapState};

use super::process;
use super::server::{Atoms, Request, Server, WindowId};
use crate::geometry::Area;
use crate::window::Follow;
use crate::window::backend::FollowedState;

/// The workspace of a window that is on all of them.
const ALL_WORKSPACES: u32 = u32::MAX;

struct FollowedWindow {
    id: WindowId,
    /// The child of the root that holds it: the window manager's frame, or the window itself.
    top_level: WindowId,
    /// It has none while it is minimised or on another workspace.
    visible_area: Option<Area>,
}

/// Of several windows that match, the one with the greatest rank is followed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_exact: bool,
    visible_pixels: i64,
}

#[derive(PartialEq)]
enum Match {
    Exact,
    Partial,
}

pub(super) struct Follower {
    wanted: Follow,
    window: Option<FollowedWindow>,
    is_stale: bool,
    /// Whether to search although there is a window: a program's splash screen gives way to its real window.
    has_new_candidates: bool,
}

impl Follower {
    pub fn new(server: &Server, wanted: Follow) -> Self {
        let mut follower = Self { wanted, window: None, is_stale: true, has_new_candidates: false };
        follower.refresh(server);
        follower
    }

    pub fn state(&self) -> FollowedState {
        match &self.window {
            None => FollowedState::Absent,
            Some(window) => window.visible_area.map_or(FollowedState::Hidden, FollowedState::Visible),
        }
    }

    pub fn top_level(&self) -> Option<WindowId> {
        self.window.as_ref().map(|window| window.top_level)
    }

    pub fn process(&self) -> Option<u32> {
        if let Follow::Process(process) = self.wanted { Some(process) } else { None }
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    pub fn note_window_change(&mut self) {
        self.is_stale = true;
    }

    pub fn note_new_window(&mut self) {
        self.is_stale = true;
        self.has_new_candidates = self.process().is_some();
    }

    pub fn note_property(&mut self, atoms: &Atoms, property: Atom) {
        let titles = [atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()];
        let states = [atoms._NET_CURRENT_DESKTOP, atoms._NET_WM_DESKTOP, atoms._NET_WM_STATE];
        if property == atoms._NET_CLIENT_LIST {
            self.note_new_window();
        } else if states.contains(&property) || (titles.contains(&property) && self.window.is_none()) {
            self.is_stale = true;
        }
    }

    pub fn refresh(&mut self, server: &Server) {
        if !self.is_stale {
            return;
        }
        if let Some(window) = &self.window {
            self.window = self.observe(server, window.id);
        }
        if (self.window.is_none() || self.has_new_candidates)
            && let Some(found) = self.search(server)
        {
            self.window = Some(found);
        }
        self.is_stale = false;
        self.has_new_candidates = false;
    }

    fn search(&self, server: &Server) -> Option<FollowedWindow> {
        let candidates = match self.wanted {
            Follow::Window(id) => vec![id as WindowId],
            Follow::Title(_) | Follow::Process(_) => server.program_windows(),
        };
        let ranked = candidates.into_iter().filter_map(|id| self.rank(server, id));
        let (_, best) = ranked.max_by(|(one, _), (other, _)| one.cmp(other))?;
        Some(best)
    }

    fn rank(&self, server: &Server, id: WindowId) -> Option<(Rank, FollowedWindow)> {
        // Choosing events for a window of our own would replace those that it needs.
        if server.is_hud(id) || server.is_ours(id) {
            return None;
        }
        // Its title or its state may be about to change.
        server.select(id, EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE);
        let is_exact = self.matches(server, id)? == Match::Exact;
        let window = self.observe(server, id)?;
        let visible_pixels = window.visible_area.map_or(0, |area| i64::from(area.width()) * i64::from(area.height()));
        // A window of one pixel is a program's helper, such as another HUD's probe.
        if !is_exact && visible_pixels <= 1 {
            return None;
        }
        Some((Rank { is_exact, visible_pixels }, window))
    }

    fn matches(&self, server: &Server, id: WindowId) -> Option<Match> {
        match &self.wanted {
            Follow::Window(_) => Some(Match::Exact),
            Follow::Process(ancestor) => {
                process::descends_from(server.process_of(id)?, *ancestor).then_some(Match::Partial)
            }
            Follow::Title(part) => {
                let title =
                    server.bytes(id, server.atoms._NET_WM_NAME).or_else(|| server.bytes(id, AtomEnum::WM_NAME))?;
                let title = String::from_utf8_lossy(&title).to_lowercase();
                let part = part.to_lowercase();
                // A terminal may show the very command that names the window.
                if !title.contains(&part) || title.contains("--follow") {
                    return None;
                }
                Some(if title == part { Match::Exact } else { Match::Partial })
            }
        }
    }

    /// Where a window is now, unless it is gone.
    fn observe(&self, server: &Server, id: WindowId) -> Option<FollowedWindow> {
        let connection = &server.connection;
        let attributes = connection.get_window_attributes(id);
        let size = connection.get_geometry(id);
        // The coordinates in an event are relative to the frame, so the place on screen has to be asked for.
        let corner = connection.translate_coordinates(id, server.root, 0, 0);
        let is_mapped = attributes.answer()?.map_state == MapState::VIEWABLE;
        let size = size.answer()?;
        let corner = corner.answer()?;

        // A window manager still lists a minimised window. One that its program has put away is as good as gone.
        let is_named_by_id = matches!(self.wanted, Follow::Window(_));
        if !is_mapped && !is_named_by_id && !server.managed_windows().contains(&id) {
            return None;
        }
        let is_visible = is_mapped
            && !server.numbers(id, server.atoms._NET_WM_STATE).contains(&server.atoms._NET_WM_STATE_HIDDEN)
            && !is_on_hidden_workspace(server, id);
        let area = Area::sized(corner.dst_x.into(), corner.dst_y.into(), size.width.into(), size.height.into());
        Some(FollowedWindow { id, top_level: top_level_of(server, id)?, visible_area: is_visible.then_some(area) })
    }
}

fn top_level_of(server: &Server, mut window: WindowId) -> Option<WindowId> {
    loop {
        let parent = server.connection.query_tree(window).answer()?.parent;
        if parent == server.root || parent == x11rb::NONE {
            return Some(window);
        }
        window = parent;
    }
}

/// Whether a window is out of sight although it is mapped.
///
/// Only a window manager that composites, such as KWin, can hide a mapped window. Under the others, the current
/// workspace is no guide: on i3 it is just the one with the focus, and each other monitor shows another.
fn is_on_hidden_workspace(server: &Server, window: WindowId) -> bool {
    let Server { root, atoms, .. } = server;
    let Some(own) = server.number(window, atoms._NET_WM_DESKTOP) else { return false };
    let Some(current) = server.number(*root, atoms._NET_CURRENT_DESKTOP) else { return false };
    if own == current || own == ALL_WORKSPACES {
        return false;
    }
    let Some(manager) = server.number(*root, atoms._NET_SUPPORTING_WM_CHECK) else { return false };
    server.compositor().is_some_and(|compositor| server.have_same_client(manager, compositor))
}
