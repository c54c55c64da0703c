//! With no compositor, cuts the overlay to what is drawn.

use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{ClipOrdering, Rectangle};
use x11rb::wrapper::ConnectionExt as _;

use super::Desktop;
use crate::bitmap::Bitmap;
use crate::geometry::Area;

/// With no compositor, pixels with less alpha than this are left to the desktop.
const SOLID_ALPHA: u8 = 72;

impl Desktop {
    pub fn is_cut(&self) -> bool {
        self.shape.is_some()
    }

    /// Cuts the overlay to the pixels of `picture` that show, or makes it whole again.
    pub fn cut_to(&mut self, picture: Option<&Bitmap>) {
        let (shape, x) = (picture.map(solid_areas), &self.server.x);
        let Some(window) = self.overlay.filter(|_| shape != self.shape) else { return };
        let rectangle = |area: &Area| Rectangle {
            x: area.left as i16,
            y: area.top as i16,
            width: area.width() as u16,
            height: area.height() as u16,
        };
        let _ = match &shape {
            Some(areas) => x.shape_rectangles(
                SO::SET,
                SK::BOUNDING,
                ClipOrdering::YX_BANDED,
                window,
                0,
                0,
                &areas.iter().map(rectangle).collect::<Vec<_>>(),
            ),
            None => x.shape_mask(SO::SET, SK::BOUNDING, window, 0, 0, x11rb::NONE),
        };
        let _ = x.sync();
        self.shape = shape;
    }
}

/// Runs of pixels that show, in bands of equal rows.
fn solid_areas(picture: &Bitmap) -> Vec<Area> {
    let (mut areas, mut band): (Vec<Area>, _) = (Vec::new(), 0);
    for (y, row) in (0..).zip(picture.pixels.chunks(picture.width.max(1))) {
        let (first, mut x) = (areas.len(), 0);
        for run in row.chunk_by(|a, b| (a[3] >= SOLID_ALPHA) == (b[3] >= SOLID_ALPHA)) {
            areas.extend((run[0][3] >= SOLID_ALPHA).then(|| Area::sized(x, y, run.len() as i32, 1)));
            x += run.len() as i32;
        }
        let (above, own) = areas[band..].split_at_mut(first - band);
        if above.iter().map(|area| (area.left, area.right)).eq(own.iter().map(|area| (area.left, area.right))) {
            above.iter_mut().for_each(|area| area.bottom += 1);
            areas.truncate(first);
        } else {
            band = first;
        }
    }
    areas
}
