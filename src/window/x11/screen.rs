//! Monitors, panels, the scale and the compositor.

use x11rb::connection::RequestConnection;
use x11rb::protocol::randr::{self, ConnectionExt as _};
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::ConnectionExt as _;

use super::server::{Asked, Server};
use crate::geometry::Area;

const PLAIN_DPI: f64 = 96.0;

pub struct Monitor {
    pub name: String,
    pub is_primary: bool,
    pub area: Area,
    /// Without the desktop's panels.
    pub free_area: Area,
}

#[derive(Default)]
pub struct Screen {
    /// Never empty.
    pub monitors: Vec<Monitor>,
    pub scale: f64,
    pub is_composited: bool,
    pub is_wayland: bool,
}

impl Screen {
    pub(super) fn watch(server: &Server) -> Self {
        let Server { x, root, .. } = server;
        let _ = x.randr_query_version(1, 5);
        let _ = x.randr_select_input(
            *root,
            randr::NotifyMask::SCREEN_CHANGE | randr::NotifyMask::CRTC_CHANGE | randr::NotifyMask::OUTPUT_CHANGE,
        );
        let _ = x.xfixes_query_version(2, 0);
        let changes = SelectionEventMask::SET_SELECTION_OWNER
            | SelectionEventMask::SELECTION_WINDOW_DESTROY
            | SelectionEventMask::SELECTION_CLIENT_CLOSE;
        let _ = x.xfixes_select_selection_input(*root, server.compositor, changes);
        let mut screen = Self::default();
        screen.refresh(server);
        screen
    }

    pub(super) fn refresh(&mut self, server: &Server) {
        let x = &server.x;
        let size = x.get_geometry(server.root).answer();
        let whole =
            size.map_or(Area::sized(0, 0, 1, 1), |size| Area::sized(0, 0, size.width.into(), size.height.into()));
        let listed = x.randr_get_monitors(server.root, true).answer();
        let monitors = listed.into_iter().flat_map(|listed| listed.monitors).map(|monitor| {
            let name = x.get_atom_name(monitor.name).answer().map(|reply| reply.name).unwrap_or_default();
            let area = Area::sized(monitor.x.into(), monitor.y.into(), monitor.width.into(), monitor.height.into())
                .intersection(whole);
            Monitor { name: String::from_utf8_lossy(&name).into(), is_primary: monitor.primary, area, free_area: area }
        });
        self.monitors = monitors.filter(|monitor| !monitor.area.is_empty()).collect();
        if self.monitors.is_empty() {
            self.monitors.push(Monitor { name: "screen".into(), is_primary: true, area: whole, free_area: whole });
        }
        self.avoid_panels(server, whole);

        let resources = x11rb::resource_manager::new_from_resource_manager(x).ok().flatten();
        let dpi = resources.and_then(|resources| resources.get_value::<f64>("Xft.dpi", "").ok().flatten());
        self.scale = dpi.map(|dpi| dpi / PLAIN_DPI).filter(|scale| (0.25..=16.0).contains(scale)).unwrap_or(1.0);
        // Before version 23, XWayland shows only in the names of its outputs.
        self.is_wayland =
            matches!(x.extension_information("XWAYLAND"), Ok(Some(_))) || self.monitors[0].name.starts_with("XWAYLAND");
        let owner = x.get_selection_owner(server.compositor).answer();
        self.is_composited = self.is_wayland || owner.is_some_and(|reply| reply.owner != x11rb::NONE);
    }

    /// Panels' own claims say which monitor they are on. The work area is one rectangle for all, so it comes second.
    fn avoid_panels(&mut self, server: &Server, whole: Area) {
        let signed =
            |numbers: Vec<u32>| numbers.into_iter().map(|number| number.min(1 << 20) as i32).collect::<Vec<_>>();
        let mut has_claims = false;
        for client in server.clients() {
            let claim = |atom| Some(signed(server.numbers(client, atom))).filter(|claim| claim.len() >= 4);
            let Some(claim) = claim(server.atoms._NET_WM_STRUT_PARTIAL).or_else(|| claim(server.atoms._NET_WM_STRUT))
            else {
                continue;
            };
            let span =
                |side: usize| claim.get(4 + 2 * side..6 + 2 * side).map_or((0, 1 << 20), |span| (span[0], span[1] + 1));
            let [left, right, top, bottom] = [
                Area::new(0, span(0).0, claim[0], span(0).1),
                Area::new(whole.right - claim[1], span(1).0, whole.right, span(1).1),
                Area::new(span(2).0, 0, span(2).1, claim[2]),
                Area::new(span(3).0, whole.bottom - claim[3], span(3).1, whole.bottom),
            ];
            for Monitor { free_area: free, .. } in &mut self.monitors {
                let rests = [(left, Area { left: left.right, ..*free }), (right, Area { right: right.left, ..*free })];
                for (panel, rest) in rests
                    .into_iter()
                    .chain([(top, Area { top: top.bottom, ..*free }), (bottom, Area { bottom: bottom.top, ..*free })])
                {
                    if !panel.intersection(*free).is_empty() && !rest.is_empty() {
                        (*free, has_claims) = (free.intersection(rest), true);
                    }
                }
            }
        }
        let workspace =
            server.numbers(server.root, server.atoms._NET_CURRENT_DESKTOP).first().copied().unwrap_or(0) as usize;
        let work_areas = signed(server.numbers(server.root, server.atoms._NET_WORKAREA));
        if let Some(&[x, y, width, height]) = work_areas.as_chunks().0.get(workspace).filter(|_| !has_claims) {
            for monitor in &mut self.monitors {
                let rest = monitor.area.intersection(Area::sized(x, y, width, height));
                // No panel takes a quarter of a monitor: such a work area is about other monitors.
                if 4 * rest.width() > 3 * monitor.area.width() && 4 * rest.height() > 3 * monitor.area.height() {
                    monitor.free_area = rest;
                }
            }
        }
    }

    /// The monitor with this name or number, counted from 0 as `xrandr --listmonitors` does.
    pub fn find(&self, wanted: &str) -> Option<&Monitor> {
        self.monitors
            .iter()
            .find(|monitor| monitor.name.eq_ignore_ascii_case(wanted))
            .or_else(|| self.monitors.get(wanted.parse::<usize>().ok()?))
    }

    pub fn primary(&self) -> &Monitor {
        self.monitors.iter().find(|monitor| monitor.is_primary).unwrap_or(&self.monitors[0])
    }

    /// Each monitor's number, name and size.
    pub fn describe(&self) -> Vec<String> {
        let describe = |(number, monitor): (usize, &Monitor)| {
            format!("{number} {} ({}x{})", monitor.name, monitor.area.width(), monitor.area.height())
        };
        self.monitors.iter().enumerate().map(describe).collect()
    }
}
