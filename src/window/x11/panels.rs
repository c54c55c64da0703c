//! Takes the desktop's panels out of each monitor's free area.

use super::server::{Server, WindowId};
use crate::geometry::Area;
use crate::window::backend::Monitor;

/// This is beyond every screen, and sums of a few such numbers do not overflow.
const FAR_PX: i32 = 1 << 20;

#[derive(Clone, Copy)]
enum Edge {
    Left,
    Right,
    Top,
    Bottom,
}

/// A strip along an edge of the screen that a panel claims.
struct Strut {
    edge: Edge,
    area: Area,
}

impl Strut {
    /// What is left of `free` beside this, if this takes a part of it and not all.
    fn remainder_of(&self, free: Area) -> Option<Area> {
        let remainder = match self.edge {
            Edge::Left => Area { left: self.area.right, ..free },
            Edge::Right => Area { right: self.area.left, ..free },
            Edge::Top => Area { top: self.area.bottom, ..free },
            Edge::Bottom => Area { bottom: self.area.top, ..free },
        };
        if self.area.intersection(free).is_empty() || remainder.is_empty() {
            return None;
        }
        Some(free.intersection(remainder))
    }
}

/// Struts say which monitor they are on. The work area is one rectangle for all monitors, so it comes second.
pub(super) fn leave_free(server: &Server, screen: Area, monitors: &mut [Monitor]) {
    let mut has_struts = false;
    for window in server.program_windows() {
        for strut in struts(server, window, screen) {
            for monitor in monitors.iter_mut() {
                if let Some(remainder) = strut.remainder_of(monitor.free_area) {
                    monitor.free_area = remainder;
                    has_struts = true;
                }
            }
        }
    }
    if !has_struts && let Some(work_area) = work_area(server) {
        for monitor in monitors {
            let remainder = monitor.area.intersection(work_area);
            // No panel takes a quarter of a monitor: such a work area is about other monitors.
            if 4 * remainder.width() > 3 * monitor.area.width() && 4 * remainder.height() > 3 * monitor.area.height() {
                monitor.free_area = remainder;
            }
        }
    }
}

/// The property has a thickness for each edge. Its partial form then has a first and a last pixel along each.
fn struts(server: &Server, window: WindowId, screen: Area) -> Vec<Strut> {
    let mut numbers = pixels(server, window, server.atoms._NET_WM_STRUT_PARTIAL);
    if numbers.len() < 4 {
        numbers = pixels(server, window, server.atoms._NET_WM_STRUT);
    }
    let Some((thicknesses, spans)) = numbers.split_first_chunk::<4>() else { return Vec::new() };
    let mut spans = spans.chunks_exact(2);
    let mut struts = Vec::new();
    for (edge, &thickness) in [Edge::Left, Edge::Right, Edge::Top, Edge::Bottom].into_iter().zip(thicknesses) {
        let span = match spans.next() {
            Some(&[first, last]) => first..last + 1,
            _ => 0..FAR_PX,
        };
        let area = match edge {
            Edge::Left => Area::new(0, span.start, thickness, span.end),
            Edge::Right => Area::new(screen.right - thickness, span.start, screen.right, span.end),
            Edge::Top => Area::new(span.start, 0, span.end, thickness),
            Edge::Bottom => Area::new(span.start, screen.bottom - thickness, span.end, screen.bottom),
        };
        struts.push(Strut { edge, area });
    }
    struts
}

fn work_area(server: &Server) -> Option<Area> {
    let workspace = server.number(server.root, server.atoms._NET_CURRENT_DESKTOP).unwrap_or(0);
    let numbers = pixels(server, server.root, server.atoms._NET_WORKAREA);
    let (work_areas, _) = numbers.as_chunks();
    let &[x, y, width, height] = work_areas.get(workspace as usize)?;
    Some(Area::sized(x, y, width, height))
}

fn pixels(server: &Server, window: WindowId, property: u32) -> Vec<i32> {
    server.numbers(window, property).into_iter().map(|number| number.min(FAR_PX as u32) as i32).collect()
}
