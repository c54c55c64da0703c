//! The part of a frame that an overlay covers: only what is drawn, which saves clearing and compositing the rest.

use std::time::{Duration, Instant};

use crate::geometry::Area;

/// The bounds are rounded outwards to a multiple of this.
const GRID_PX: i32 = 16;
/// How long an overlay keeps room that it has stopped using.
const SHRINK_TIME: Duration = Duration::from_secs(2);

/// The bounds grow at once and shrink late, so that content which changes its size seldom resizes the window.
#[derive(Default)]
pub(super) struct WindowBounds {
    current: Area,
    /// All that was drawn since the last shrink.
    recently_drawn: Area,
    last_shrink: Option<Instant>,
}

impl WindowBounds {
    /// The area to cover for a frame that draws within `drawn`, on a picture of the size `whole`. It is never empty.
    pub fn fit(&mut self, drawn: Area, whole: Area) -> Area {
        if self.last_shrink.is_none_or(|time| time.elapsed() >= SHRINK_TIME) {
            self.current = std::mem::take(&mut self.recently_drawn);
            self.last_shrink = Some(Instant::now());
        }
        let needed =
            Area::new(round_down(drawn.left), round_down(drawn.top), round_up(drawn.right), round_up(drawn.bottom));
        self.recently_drawn = self.recently_drawn.union(needed);
        self.current = self.current.union(needed).intersection(whole);
        if self.current.is_empty() { Area::sized(0, 0, 1, 1) } else { self.current }
    }
}

fn round_down(px: i32) -> i32 {
    px.div_euclid(GRID_PX) * GRID_PX
}

fn round_up(px: i32) -> i32 {
    -round_down(-px)
}
