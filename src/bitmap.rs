//! Pixels on the CPU, and PNG files.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use crate::color::multiply;
use crate::error::{Error, Result, error, fail};
use crate::geometry::Size;
use crate::limits;

/// Premultiplied RGBA pixels, top row first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
}

pub(crate) fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    [multiply(red, alpha), multiply(green, alpha), multiply(blue, alpha), alpha]
}

impl Bitmap {
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.width + x]
    }

    pub fn cropped(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::from_fn(width, height, |x, y| self.at(left + x, top + y))
    }

    /// Each new pixel is the mean of the area that it covers, so whole multiples keep hard edges.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let spans = |from: usize, to: usize| -> Vec<Vec<(usize, f32)>> {
            // In units of which an old pixel has `to` and a new one has `from`.
            let span = |new: usize| {
                let (start, end) = (new * from, (new + 1) * from);
                let share = |old: usize| (end.min((old + 1) * to) - start.max(old * to)) as f32 / from as f32;
                (start / to..end.div_ceil(to)).map(|old| (old, share(old))).collect()
            };
            (0..to).map(span).collect()
        };
        let (columns, rows) = (spans(self.width, width), spans(self.height, height));
        Self::from_fn(width, height, |x, y| {
            let mut sum = [0.5; 4];
            for &(row, row_share) in &rows[y] {
                for &(column, share) in &columns[x] {
                    for (total, value) in sum.iter_mut().zip(self.at(column, row)) {
                        *total += f32::from(value) * share * row_share;
                    }
                }
            }
            sum.map(|total| total as u8)
        })
    }

    pub fn load(path: &Path) -> Result<Self> {
        let unreadable =
            |cause: &dyn std::fmt::Display| error!("cannot read the PNG image {}: {cause}", path.display());
        let file = File::open(path)
            .map_err(|cause| Error::io(format!("cannot read the PNG image {}", path.display()), cause))?;
        let mut decoder = png::Decoder::new(BufReader::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let (width, height) = decoder.read_header_info().map_err(|cause| unreadable(&cause))?.size();
        if width.max(height) > limits::IMAGE_SIDE {
            let (path, limit) = (path.display(), limits::IMAGE_SIDE);
            fail!("the image {path} is {width}x{height}, and the limit is {limit} px a side; scale it down");
        }
        let mut reader = decoder.read_info().map_err(|cause| unreadable(&cause))?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let info = reader.next_frame(&mut bytes).map_err(|cause| unreadable(&cause))?;
        let samples = info.color_type.samples();
        Ok(Self::from_fn(info.width as usize, info.height as usize, |x, y| {
            premultiplied(match bytes[y * info.line_size + x * samples..][..samples] {
                [red, green, blue, alpha] => [red, green, blue, alpha],
                [grey, alpha] => [grey, grey, grey, alpha],
                _ => unreachable!("the decoder adds alpha to every image"),
            })
        }))
    }
}

/// A picture: one to draw, or one that was read back. Clones share their pixels.
#[derive(Clone, Debug)]
pub struct Image(pub(crate) Arc<Bitmap>);

impl Image {
    /// Reads a PNG file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Bitmap::load(path.as_ref()).map(|bitmap| Self(Arc::new(bitmap)))
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.0.width as u32
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.0.height as u32
    }

    /// The size to draw it at. With one side given it keeps its proportions, and with none, its own size.
    pub fn size(&self, width: Option<f64>, height: Option<f64>) -> Size {
        let (own_width, own_height) = (f64::from(self.width()), f64::from(self.height()));
        let width = width.or(height.map(|height| height * own_width / own_height)).unwrap_or(own_width);
        Size { width, height: height.unwrap_or(width * own_height / own_width) }
    }

    /// The pixels as RGBA with straight alpha, top row first.
    pub fn to_rgba(&self) -> Vec<[u8; 4]> {
        let straight = |&pixel: &[u8; 4]| match pixel {
            [.., 0 | 255] => pixel,
            [red, green, blue, alpha] => {
                let divide = |c: u8| ((u32::from(c) * 255 + u32::from(alpha) / 2) / u32::from(alpha)).min(255) as u8;
                [divide(red), divide(green), divide(blue), alpha]
            }
        };
        self.0.pixels.iter().map(straight).collect()
    }

    /// Writes the picture as a PNG.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        let mut encoder = png::Encoder::new(out, self.width(), self.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let write = || {
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.to_rgba().as_flattened())?;
            writer.finish()
        };
        write().map_err(|cause| error!("cannot write the PNG: {cause}"))
    }
}
