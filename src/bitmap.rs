//! Pixels on the CPU, and PNG files.

use std::fs::File;
use std::io::{BufReader, Write};
use std::ops::Range;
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

fn unpremultiplied(pixel: [u8; 4]) -> [u8; 4] {
    let [red, green, blue, alpha] = pixel;
    if alpha == 0 || alpha == 255 {
        return pixel;
    }
    let divide = |component: u8| {
        let rounded = (u32::from(component) * 255 + u32::from(alpha) / 2) / u32::from(alpha);
        rounded.min(255) as u8
    };
    [divide(red), divide(green), divide(blue), alpha]
}

/// The file of an image or a font, with its length when it was opened.
pub(crate) struct AssetFile {
    pub file: File,
    pub bytes: u64,
}

impl AssetFile {
    /// Refuses what could take long or for ever to read: a pipe, a device or a huge file. `what` is for messages.
    pub fn open(what: &str, path: &Path) -> Result<Self> {
        let shown = path.display();
        let unreadable = |cause| Error::io(format!("cannot read the {what} {shown}"), cause);
        // The check comes first, because merely opening a pipe waits for its writer.
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            fail!(InvalidInput, "the {what} {shown} is not a file");
        }
        let bytes = metadata.len();
        // The kernel's own files claim to be empty, and some of them never end.
        if bytes == 0 {
            fail!(InvalidInput, "the {what} {shown} is empty");
        }
        if bytes > limits::ASSET_FILE_BYTES {
            let limit = limits::ASSET_FILE_BYTES >> 20;
            fail!(
                LimitExceeded,
                "the {what} {shown} has {bytes} bytes, and the limit is {limit} MiB; use a smaller one"
            );
        }
        let file = File::open(path).map_err(unreadable)?;
        Ok(Self { file, bytes })
    }
}

/// `what` names the image in the message.
fn check_image_size(what: &str, width: u32, height: u32) -> Result<()> {
    let limit = limits::IMAGE_SIDE;
    if width.max(height) > limit {
        fail!(LimitExceeded, "{what} is {width}x{height}, and the limit is {limit} px a side; scale it down");
    }
    Ok(())
}

/// How much one old pixel adds to a new one, along one axis.
struct Contribution {
    old_index: usize,
    share: f32,
}

/// The contributions to each new pixel, when an axis is resized.
fn contributions(old_length: usize, new_length: usize) -> Vec<Vec<Contribution>> {
    // Both grids are whole numbers in units of which an old pixel has `new_length`, and a new one `old_length`.
    let of_one_pixel = |new: Range<usize>| {
        let mut parts = Vec::new();
        for old_index in new.start / new_length..new.end.div_ceil(new_length) {
            let start = new.start.max(old_index * new_length);
            let end = new.end.min((old_index + 1) * new_length);
            parts.push(Contribution { old_index, share: (end - start) as f32 / old_length as f32 });
        }
        parts
    };
    (0..new_length).map(|index| of_one_pixel(index * old_length..(index + 1) * old_length)).collect()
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

    pub fn rows(&self) -> impl Iterator<Item = &[[u8; 4]]> {
        self.pixels.chunks(self.width.max(1))
    }

    pub fn cropped(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::from_fn(width, height, |x, y| self.at(left + x, top + y))
    }

    /// Each new pixel is the mean of the area that it covers, so whole multiples keep hard edges.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let columns = contributions(self.width, width);
        let rows = contributions(self.height, height);
        Self::from_fn(width, height, |x, y| {
            // Starting at a half makes the final cut round.
            let mut sum = [0.5; 4];
            for row in &rows[y] {
                for column in &columns[x] {
                    for (total, value) in sum.iter_mut().zip(self.at(column.old_index, row.old_index)) {
                        *total += f32::from(value) * column.share * row.share;
                    }
                }
            }
            sum.map(|total| total as u8)
        })
    }

    pub fn load(path: &Path) -> Result<Self> {
        let damaged = |cause: png::DecodingError| {
            error!(InvalidInput, "cannot read the PNG image {}: {cause}", path.display()).with_source(cause)
        };
        let mut decoder = png::Decoder::new(BufReader::new(AssetFile::open("PNG image", path)?.file));
        decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
        check_image_size(&format!("the image {}", path.display()), width, height)?;

        let mut reader = decoder.read_info().map_err(damaged)?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let info = reader.next_frame(&mut bytes).map_err(damaged)?;
        let samples = info.color_type.samples();
        Ok(Self::from_fn(info.width as usize, info.height as usize, |x, y| {
            let start = y * info.line_size + x * samples;
            match bytes[start..start + samples] {
                [red, green, blue, alpha] => premultiplied([red, green, blue, alpha]),
                [grey, alpha] => premultiplied([grey, grey, grey, alpha]),
                _ => unreachable!("the decoder adds alpha to every image"),
            }
        }))
    }
}

/// A picture: one to draw, or one that was read back. Clones share their pixels.
#[derive(Clone, Debug)]
pub struct Image(pub(crate) Arc<Bitmap>);

impl Image {
    /// Reads a PNG file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(Arc::new(Bitmap::load(path.as_ref())?)))
    }

    /// Makes an image from red, green, blue and straight alpha: four bytes for each pixel, top row first.
    ///
    /// ```
    /// use luahud::{ErrorKind, Image};
    ///
    /// let image = Image::from_rgba(2, 1, &[255, 0, 0, 255, 0, 0, 255, 128])?;
    /// assert_eq!(image.to_rgba(), [[255, 0, 0, 255], [0, 0, 255, 128]]);
    /// assert_eq!(Image::from_rgba(2, 2, &[0; 12]).unwrap_err().kind(), ErrorKind::InvalidInput);
    /// # Ok::<(), luahud::Error>(())
    /// ```
    pub fn from_rgba(width: u32, height: u32, pixels: &[u8]) -> Result<Self> {
        if width == 0 || height == 0 {
            fail!(InvalidInput, "the image is {width}x{height}, and needs at least one pixel");
        }
        check_image_size("the image", width, height)?;
        let needed = 4 * width as usize * height as usize;
        if pixels.len() != needed {
            let given = pixels.len();
            fail!(
                InvalidInput,
                "an image of {width}x{height} needs {needed} bytes, four for each pixel, and got {given}"
            );
        }
        let (straight, _) = pixels.as_chunks();
        let pixels = straight.iter().copied().map(premultiplied).collect();
        Ok(Self(Arc::new(Bitmap { width: width as usize, height: height as usize, pixels })))
    }

    pub(crate) fn bitmap(&self) -> &Arc<Bitmap> {
        &self.0
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.bitmap().width as u32
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.bitmap().height as u32
    }

    /// The size to draw it at. With one side given it keeps its proportions, and with none, its own size.
    pub fn size(&self, width: Option<f64>, height: Option<f64>) -> Size {
        let own = Size { width: self.width().into(), height: self.height().into() };
        match (width, height) {
            (Some(width), Some(height)) => Size { width, height },
            (Some(width), None) => Size { width, height: width * own.height / own.width },
            (None, Some(height)) => Size { width: height * own.width / own.height, height },
            (None, None) => own,
        }
    }

    /// The pixels as RGBA with straight alpha, top row first.
    pub fn to_rgba(&self) -> Vec<[u8; 4]> {
        self.bitmap().pixels.iter().copied().map(unpremultiplied).collect()
    }

    /// Writes the picture as a PNG.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        let unwritable = |cause: png::EncodingError| Error::io("cannot write the PNG", cause);
        let mut encoder = png::Encoder::new(out, self.width(), self.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().map_err(unwritable)?;
        writer.write_image_data(self.to_rgba().as_flattened()).map_err(unwritable)?;
        writer.finish().map_err(unwritable)
    }
}
