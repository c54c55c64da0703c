//! The part of a frame that an overlay covers: only what is drawn, which saves clearing and compositing the rest.

use std::time::{Duration, Instant};

use crate::geometry::Area;

/// What is covered is rounded out to this.
pub(super) const GRID_PX: i32 = 16;
/// How long an overlay keeps room that it has stopped using.
const SHRINK_TIME: Duration = Duration::from_secs(2);

/// Grows at once and shrinks late, so that content which changes its size seldom resizes the window.
#[derive(Default)]
pub(super) struct Cover {
    area: Area,
    /// All that was drawn since `since`.
    lately: Area,
    since: Option<Instant>,
}

impl Cover {
    /// The area to cover for a frame that draws within `drawn`, on a picture of the size `whole`. It is never empty.
    pub fn fit(&mut self, drawn: Area, whole: Area) -> Area {
        let (down, up) = (|px: i32| px.div_euclid(GRID_PX) * GRID_PX, |px: i32| -(-px).div_euclid(GRID_PX) * GRID_PX);
        let wanted = Area::new(down(drawn.left), down(drawn.top), up(drawn.right), up(drawn.bottom));
        if self.since.is_none_or(|since| since.elapsed() >= SHRINK_TIME) {
            *self = Self { area: self.lately, lately: Area::default(), since: Some(Instant::now()) };
        }
        self.lately = self.lately.union(wanted);
        self.area = self.area.union(wanted).intersection(whole);
        if self.area.is_empty() { Area::sized(0, 0, 1, 1) } else { self.area }
    }
}
