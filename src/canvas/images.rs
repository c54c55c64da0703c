//! Images.

use std::sync::{Arc, Weak};

use super::Canvas;
use crate::atlas::Region;
use crate::bitmap::{Bitmap, Image};
use crate::color::Color;
use crate::error::Result;
use crate::frame::Shape;
use crate::geometry::Rect;
use crate::text::Sprite;

/// An image's address, and the size at which it went into the atlas.
pub(super) type Key = (usize, usize, usize);

pub(super) struct Entry {
    region: Region,
    /// Keeps the address in the key from being reused.
    _image: Weak<Bitmap>,
}

impl Canvas {
    /// Draws an image into `rect`, smoothly scaled, and multiplied by `tint`.
    pub fn image(&mut self, rect: Rect, image: &Image, tint: Color) -> Result<()> {
        let (area, bitmap) = (self.area(rect), &image.0);
        if area.intersection(self.clip).is_empty() {
            return Ok(());
        }
        // The shader blends only neighbouring pixels, so an image that shrinks is first halved often enough.
        let halved = |mut length: usize, wanted_px: i32| {
            while length >= 2 * wanted_px as usize {
                length = length.div_ceil(2);
            }
            length
        };
        let (width, height) = (halved(bitmap.width, area.width()), halved(bitmap.height, area.height()));
        let key = (Arc::as_ptr(bitmap) as usize, width, height);
        let region = match self.images.get(&key) {
            Some(entry) => entry.region,
            None => {
                let is_whole = (width, height) == (bitmap.width, bitmap.height);
                let insert = || {
                    if is_whole { self.atlas.insert(bitmap) } else { self.atlas.insert(&bitmap.resized(width, height)) }
                };
                let region = self.typesetter.fonts.exempt_timer.run(insert)?;
                self.images.insert(key, Entry { region, _image: Arc::downgrade(bitmap) });
                region
            }
        };
        if (width as i32, height as i32) == (area.width(), area.height()) {
            return self.blit(&Sprite { x: 0, y: 0, region, tinted: true }, area.left, area.top, tint).map(drop);
        }
        let [left, top, right, bottom] = [area.left, area.top, area.right, area.bottom].map(f64::from);
        let [u, v, width, height] = [region.u, region.v, region.width, region.height].map(f64::from);
        self.shape(Shape::Scaled, area, [left, top, right, bottom, u, v, width, height], tint)
    }
}
