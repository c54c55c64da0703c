//! Chooses the stage: the rectangle of the screen in which the HUD's coordinates lie.

use super::backend::{FollowedState, Layout};
use super::options::{Follow, WindowOptions};
use crate::geometry::{Area, View};

#[derive(Clone, Copy, Default)]
pub(super) struct Stage {
    /// The area in the screen's device pixels.
    pub area: Area,
    pub scale: f64,
    /// This is false while the followed window is hidden or awaited.
    pub is_available: bool,
}

impl Stage {
    pub fn update(&mut self, options: &WindowOptions, layout: &Layout) {
        self.scale = options.scale.unwrap_or(layout.scale);
        self.is_available = true;
        if let Some(inside) = layout.ordinary_window {
            self.area = inside;
            return;
        }

        let chosen_monitor = options.monitor.as_ref().and_then(|name| layout.find_monitor(name));
        let monitor = chosen_monitor.unwrap_or(layout.primary_monitor());
        let needs_window = options.follow.as_ref().is_some_and(Follow::needs_window);
        match layout.followed {
            FollowedState::Visible(area) => self.area = area,
            FollowedState::Absent if !needs_window => self.area = monitor.free_area,
            FollowedState::Absent | FollowedState::Hidden => {
                self.is_available = false;
                // A hidden stage keeps its last size, so that scripts see no change.
                if self.area.is_empty() {
                    self.area = monitor.free_area;
                }
            }
        }

        if let Some((width, height)) = options.size {
            let largest = View::scaled(width, height, self.scale).area().moved(self.area.left, self.area.top);
            self.area = self.area.intersection(largest);
        }
    }

    pub fn view(&self) -> View {
        View::new(self.area.width() as u32, self.area.height() as u32, self.scale)
    }
}
