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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ImageKey {
    address: usize,
    width: usize,
    height: usize,
}

pub(super) struct AtlasImage {
    region: Region,
    /// This keeps the address in the key from being reused.
    _image: Weak<Bitmap>,
}

/// The shader blends only neighbouring pixels, so an image that shrinks is first halved often enough.
fn halved(mut length: usize, wanted_px: i32) -> usize {
    while length >= 2 * wanted_px as usize {
        length = length.div_ceil(2);
    }
    length
}

impl Canvas {
    /// Draws an image into `rect`, smoothly scaled, and multiplied by `tint`.
    pub fn image(&mut self, rect: Rect, image: &Image, tint: Color) -> Result<()> {
        let area = self.area(rect);
        if !area.overlaps(self.clip) {
            return Ok(());
        }
        let bitmap = image.bitmap();
        let key = ImageKey {
            address: Arc::as_ptr(bitmap) as usize,
            width: halved(bitmap.width, area.width()),
            height: halved(bitmap.height, area.height()),
        };
        let region = match self.images.get(&key) {
            Some(cached) => cached.region,
            None => self.add_image(key, bitmap)?,
        };
        if key.width as i32 == area.width() && key.height as i32 == area.height() {
            return self.draw_sprite(&Sprite::tinted(region), area.left, area.top, tint);
        }
        let [left, top, right, bottom] = [area.left, area.top, area.right, area.bottom].map(f64::from);
        let [u, v, width, height] = [region.u, region.v, region.width, region.height].map(f64::from);
        self.draw_shape(Shape::ScaledImage, area, [left, top, right, bottom, u, v, width, height], tint)
    }

    #[cold]
    fn add_image(&mut self, key: ImageKey, bitmap: &Arc<Bitmap>) -> Result<Region> {
        let region = self.typesetter.fonts.exempt_timer.run(|| {
            if key.width == bitmap.width && key.height == bitmap.height {
                self.atlas.insert(bitmap)
            } else {
                self.atlas.insert(&bitmap.resized(key.width, key.height))
            }
        })?;
        self.images.insert(key, AtlasImage { region, _image: Arc::downgrade(bitmap) });
        Ok(region)
    }
}
