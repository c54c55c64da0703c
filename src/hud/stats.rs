//! The panel that shows an overlay's own cost.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::frame::Frame;
use crate::ui::{Anchor, Panel, Ui};

/// The figures change this seldom, so that they can be read.
const UPDATE_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Figures {
    script_ms: f64,
    draw_ms: f64,
    glyphs: usize,
    palette: usize,
}

#[derive(Default)]
pub(super) struct CostPanel {
    shown: Figures,
    last_update: Option<Instant>,
    /// The total of the frames since that update.
    script_time: Duration,
    frames: u32,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

impl CostPanel {
    /// Takes note of a frame that was begun at `start`, and has just been made.
    pub fn add_frame(&mut self, start: Instant, draw_time: Duration, frame: &Frame) {
        self.script_time += start.elapsed();
        self.frames += 1;
        if self.last_update.is_some_and(|last_update| start - last_update < UPDATE_INTERVAL) {
            return;
        }
        let shown = Figures {
            script_ms: milliseconds(self.script_time / self.frames),
            draw_ms: milliseconds(draw_time),
            glyphs: frame.glyphs(),
            palette: frame.palette(),
        };
        *self = Self { shown, last_update: Some(start), ..Self::default() };
    }

    pub fn draw(&self, ui: &mut Ui) -> Result<()> {
        ui.panel(Panel { anchor: Anchor::BottomRight, title: Some("luahud".into()), ..Panel::default() }, |ui| {
            ui.value("script ms", self.shown.script_ms)?;
            ui.value("draw ms", self.shown.draw_ms)?;
            ui.value("glyphs", self.shown.glyphs)?;
            ui.value("palette", self.shown.palette)
        })
    }
}
