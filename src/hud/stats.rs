//! The panel of `--stats`.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::frame::Frame;
use crate::ui::{Anchor, Panel, Ui};

const STATS_TIME: Duration = Duration::from_millis(500);

/// The HUD's own cost, as means that change slowly enough to read.
#[derive(Default)]
pub(super) struct Stats {
    shown: (f64, f64, usize, usize),
    since: Option<Instant>,
    script_time: Duration,
    frames: u32,
}

impl Stats {
    pub fn note(&mut self, start: Instant, draw_time: Duration, frame: &Frame) {
        (self.script_time, self.frames) = (self.script_time + start.elapsed(), self.frames + 1);
        if self.since.is_none_or(|since| start - since >= STATS_TIME) {
            let ms = |time: Duration| time.as_micros() as f64 / 1000.0;
            let shown = (ms(self.script_time / self.frames), ms(draw_time), frame.glyphs(), frame.palette());
            *self = Self { shown, since: Some(start), ..Self::default() };
        }
    }

    pub fn draw(&self, ui: &mut Ui) -> Result<()> {
        let (script_ms, draw_ms, glyphs, palette) = self.shown;
        ui.panel(Panel { anchor: Anchor::BottomRight, title: Some("luahud".into()), ..Panel::default() }, |ui| {
            ui.value("script ms", script_ms)?;
            ui.value("draw ms", draw_ms)?;
            ui.value("glyphs", glyphs)?;
            ui.value("palette", palette)
        })
    }
}
