//! The three kinds of record, each cut to the clip and counted against the frame's limit.

use super::Canvas;
use crate::atlas::Region;
use crate::color::Color;
use crate::error::{Error, Result, error};
use crate::frame::{MAX_QUAD_PX, PackedPosition, Record, Shape};
use crate::geometry::Area;
use crate::text::Sprite;

impl Canvas {
    #[inline]
    pub(super) fn has_room(&self, records: usize) -> bool {
        self.frame.records() + records <= self.capacity.records
    }

    #[inline]
    pub(super) fn need_room(&self, records: usize) -> Result<()> {
        if self.has_room(records) { Ok(()) } else { Err(self.frame_full()) }
    }

    #[cold]
    pub(super) fn frame_full(&self) -> Error {
        let limit = self.capacity.records;
        error!(FrameFull, "more than the limit of {limit} records in one frame; draw less, or look for an endless loop")
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, area: Area, color: Color) -> Result<()> {
        let visible = area.intersection(self.clip);
        if !visible.is_empty() {
            self.need_room(1)?;
            let color = self.frame.add_color(color);
            self.frame.push(Record::solid(visible, color));
        }
        Ok(())
    }

    /// Draws the visible part of a sprite.
    #[inline(always)]
    pub(super) fn draw_sprite(&mut self, sprite: &Sprite, x: i32, y: i32, color: Color) -> Result<()> {
        let whole = sprite.area().moved(x, y);
        if !whole.is_empty()
            && self.clip.contains(whole)
            && self.has_room(1)
            && let Some(record) = sprite.record()
        {
            let color = self.frame.add_color(color);
            self.frame.push(record.placed(PackedPosition::new(x, y), color));
            return Ok(());
        }
        self.draw_tiles(sprite, whole, color)
    }

    /// Draws a sprite that is clipped or large, in as many records as it takes.
    fn draw_tiles(&mut self, sprite: &Sprite, whole: Area, color: Color) -> Result<()> {
        let visible = whole.intersection(self.clip);
        if visible.is_empty() {
            return Ok(());
        }
        for top in (visible.top..visible.bottom).step_by(MAX_QUAD_PX as usize) {
            for left in (visible.left..visible.right).step_by(MAX_QUAD_PX as usize) {
                self.need_room(1)?;
                let region = Region {
                    u: sprite.region.u + (left - whole.left) as u16,
                    v: sprite.region.v + (top - whole.top) as u16,
                    width: (visible.right - left).min(MAX_QUAD_PX) as u16,
                    height: (visible.bottom - top).min(MAX_QUAD_PX) as u16,
                };
                let tile = Record::sprite(0, 0, region, sprite.is_tinted);
                let color = self.frame.add_color(color);
                self.frame.push(tile.placed(PackedPosition::new(left, top), color));
            }
        }
        Ok(())
    }

    /// Adds the clip of the shapes that follow to the frame's numbers, and returns its index.
    pub(super) fn push_shape_clip(&mut self, clip: Area) -> usize {
        let index = self.frame.numbers.len();
        self.frame.numbers.extend([clip.left, clip.top, clip.right, clip.bottom].map(|px| px as f32));
        index
    }

    /// Draws a shape that the fragment shader computes over the visible part of `bounds`.
    pub(super) fn draw_shape(&mut self, shape: Shape, bounds: Area, numbers: [f64; 8], color: Color) -> Result<()> {
        let visible = bounds.intersection(self.clip);
        if !visible.is_empty() {
            self.need_room(1)?;
            let clip = self.push_shape_clip(visible);
            self.frame.numbers.extend(numbers.map(|number| number as f32));
            self.frame.shape_bounds = self.frame.shape_bounds.union(visible);
            let color = self.frame.add_color(color);
            self.frame.push(Record::shape(shape, clip, clip + 4, color));
        }
        Ok(())
    }
}
