//! The scripts' clock, and the times at which frames are due.

use std::time::{Duration, Instant};

/// Seconds since the first frame, without pauses.
#[derive(Default)]
pub(super) struct ScriptClock {
    pub time: f64,
    /// When it last moved, unless it stands still.
    last_tick: Option<Instant>,
}

impl ScriptClock {
    pub fn tick(&mut self, is_paused: bool) {
        if is_paused {
            self.last_tick = None;
            return;
        }
        let now = Instant::now();
        if let Some(last_tick) = self.last_tick.replace(now) {
            self.time += (now - last_tick).as_secs_f64();
        }
    }
}

/// When the frame after one that starts `now` is due. Frames keep to a grid, and missed ones are not made up for.
pub(super) fn next_due(due: Instant, now: Instant, period: Duration) -> Instant {
    if now < due {
        due
    } else if now < due + period {
        due + period
    } else {
        now + period
    }
}
