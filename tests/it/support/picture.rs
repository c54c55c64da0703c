//! Pixels to look at.

use std::path::Path;

pub const CLEAR: [u8; 4] = [0; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Whether two pixels differ by no more than rounding does.
pub fn is_near(a: [u8; 4], b: [u8; 4]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2)
}

/// RGBA with straight alpha, top row first.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    #[track_caller]
    pub fn open(path: &Path) -> Self {
        Self::of(&luahud::Image::open(path).unwrap())
    }

    pub fn of(image: &luahud::Image) -> Self {
        Self { width: image.width() as usize, pixels: image.to_rgba() }
    }

    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Self {
        Self { width, pixels: (0..width * height).map(|index| pixel(index % width, index / width)).collect() }
    }

    pub fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, (self.pixels.len() / self.width) as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
        bytes
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.width + x]
    }

    pub fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::from_fn(width, height, |x, y| self.at(left + x, top + y))
    }

    pub fn count(&self, is_it: impl Fn([u8; 4]) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| is_it(pixel)).count()
    }

    /// Left, top, right and bottom of such pixels. The last two are one past them.
    pub fn bounds(&self, is_it: impl Fn([u8; 4]) -> bool) -> Option<[usize; 4]> {
        let places = (0..self.pixels.len())
            .filter(|&index| is_it(self.pixels[index]))
            .map(|index| (index % self.width, index / self.width));
        places
            .map(|(x, y)| [x, y, x + 1, y + 1])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    }

    /// The bounds of all that is not clear.
    pub fn ink(&self) -> Option<[usize; 4]> {
        self.bounds(|pixel| pixel[3] > 0)
    }
}
