//! Monitors and the scale.

use x11rb::connection::RequestConnection;
use x11rb::protocol::randr::{ConnectionExt as _, MonitorInfo, NotifyMask};
use x11rb::protocol::xproto::ConnectionExt as _;

use super::panels;
use super::server::{Request, Server};
use crate::geometry::Area;
use crate::window::backend::Monitor;

/// The resolution at which the scale is 1.
const PLAIN_DPI: f64 = 96.0;

/// Asks for an event whenever monitors change.
pub(super) fn watch(server: &Server) {
    let changes = NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE | NotifyMask::OUTPUT_CHANGE;
    let _ = server.connection.randr_query_version(1, 5);
    let _ = server.connection.randr_select_input(server.root, changes);
}

/// The monitors, in the order of `xrandr --listmonitors`. There is at least one.
pub(super) fn monitors(server: &Server) -> Vec<Monitor> {
    let screen = server.area(server.root).unwrap_or(Area::sized(0, 0, 1, 1));
    let mut monitors = Vec::new();
    if let Some(reply) = server.connection.randr_get_monitors(server.root, true).answer() {
        monitors.extend(reply.monitors.iter().map(|info| monitor(server, info, screen)));
    }
    monitors.retain(|monitor: &Monitor| !monitor.area.is_empty());
    if monitors.is_empty() {
        monitors.push(Monitor { name: "screen".into(), is_primary: true, area: screen, free_area: screen });
    }
    panels::leave_free(server, screen, &mut monitors);
    monitors
}

fn monitor(server: &Server, info: &MonitorInfo, screen: Area) -> Monitor {
    let name = server.connection.get_atom_name(info.name).answer().map(|reply| reply.name).unwrap_or_default();
    let area = Area::sized(info.x.into(), info.y.into(), info.width.into(), info.height.into()).intersection(screen);
    Monitor { name: String::from_utf8_lossy(&name).into(), is_primary: info.primary, area, free_area: area }
}

/// Device pixels to a logical pixel.
pub(super) fn scale(server: &Server) -> f64 {
    if let Ok(Some(resources)) = x11rb::resource_manager::new_from_resource_manager(&server.connection)
        && let Ok(Some(dpi)) = resources.get_value::<f64>("Xft.dpi", "")
        && (0.25..=16.0).contains(&(dpi / PLAIN_DPI))
    {
        return dpi / PLAIN_DPI;
    }
    1.0
}

pub(super) fn is_xwayland(server: &Server, monitors: &[Monitor]) -> bool {
    let has_extension = matches!(server.connection.extension_information("XWAYLAND"), Ok(Some(_)));
    // Before version 23, XWayland shows only in the names of its outputs.
    has_extension || monitors.iter().any(|monitor| monitor.name.starts_with("XWAYLAND"))
}
