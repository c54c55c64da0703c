//! With no compositor, nothing can be blended, so the overlay is cut to the pixels that show.

use crate::bitmap::Bitmap;
use crate::geometry::Area;

/// Pixels with less alpha than this are left to the desktop.
const SOLID_ALPHA: u8 = 72;

/// The pixels that show, from the top left. Rows that are equal share one *band* of rectangles, as X likes them.
pub(super) fn solid_areas(picture: &Bitmap) -> Vec<Area> {
    let mut areas: Vec<Area> = Vec::new();
    let mut band_start = 0;
    for (y, row) in (0..).zip(picture.pixels.chunks(picture.width.max(1))) {
        let row_start = areas.len();
        push_solid_runs(&mut areas, row, y);
        let (band, runs) = areas[band_start..].split_at_mut(row_start - band_start);
        if have_same_columns(band, runs) {
            for area in band {
                area.bottom += 1;
            }
            areas.truncate(row_start);
        } else {
            band_start = row_start;
        }
    }
    areas
}

fn push_solid_runs(areas: &mut Vec<Area>, row: &[[u8; 4]], y: i32) {
    let is_solid = |&[.., alpha]: &[u8; 4]| alpha >= SOLID_ALPHA;
    let mut x = 0;
    for run in row.chunk_by(|one, next| is_solid(one) == is_solid(next)) {
        let width = run.len() as i32;
        if is_solid(&run[0]) {
            areas.push(Area::sized(x, y, width, 1));
        }
        x += width;
    }
}

fn have_same_columns(above: &[Area], below: &[Area]) -> bool {
    above.len() == below.len() && above.iter().zip(below).all(|(a, b)| a.left == b.left && a.right == b.right)
}
