//! Remembers what is on screen, so that a frame which is there already costs nothing.

use super::backend::{Backend, Placement};
use super::bounds::WindowBounds;
use crate::atlas::Contents;
use crate::color::Color;
use crate::error::Result;
use crate::frame::Frame;
use crate::geometry::Area;

const ORDINARY_BACKGROUND: Color = Color(0x0D0F_14FF);

struct ShownFrame {
    serial: u64,
    atlas: Contents,
    placement: Placement,
}

impl ShownFrame {
    fn has_pixels_of(&self, frame: &Frame) -> bool {
        // Serial 0 is the blank frame, which uses no atlas.
        self.serial == frame.serial && (frame.serial == 0 || frame.atlas.continues(&self.atlas))
    }
}

pub(super) struct Presenter {
    /// An ordinary window is filled whole. An overlay covers only what is drawn.
    is_windowed: bool,
    shown: Option<ShownFrame>,
    bounds: WindowBounds,
    frames_drawn: u64,
}

impl Presenter {
    pub fn new(is_windowed: bool) -> Self {
        Self { is_windowed, shown: None, bounds: WindowBounds::default(), frames_drawn: 0 }
    }

    pub fn frames_drawn(&self) -> u64 {
        self.frames_drawn
    }

    /// Makes the next frame be drawn, whatever the last one was.
    pub fn invalidate(&mut self) {
        self.shown = None;
    }

    pub fn show(&mut self, backend: &mut dyn Backend, frame: &Frame, stage: Area) -> Result<()> {
        let whole = Area::sized(0, 0, stage.width(), stage.height());
        if let Some(shown) = &mut self.shown {
            let bounds = shown.placement.bounds;
            let fits = if self.is_windowed { bounds == whole } else { whole.contains(bounds) };
            if fits && shown.has_pixels_of(frame) {
                shown.placement.stage = stage;
                return backend.move_to(shown.placement);
            }
        }

        self.shown = None;
        let needed = if self.is_windowed { whole } else { frame.bounds() };
        let placement = Placement { stage, bounds: self.bounds.fit(needed, whole) };
        let background = if self.is_windowed { ORDINARY_BACKGROUND } else { Color::TRANSPARENT };
        backend.draw(frame, placement, background)?;
        self.shown = Some(ShownFrame { serial: frame.serial, atlas: frame.atlas.clone(), placement });
        self.frames_drawn += 1;
        Ok(())
    }

    /// An overlay leaves the screen. An ordinary window stays, and is empty.
    pub fn hide(&mut self, backend: &mut dyn Backend, stage: Area) -> Result<()> {
        if self.is_windowed {
            return self.show(backend, &Frame::default(), stage);
        }
        self.shown = None;
        self.bounds = WindowBounds::default();
        backend.hide()
    }
}
