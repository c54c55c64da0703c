//! Plain sizes and rectangles.

use crate::error::{Result, fail};
use crate::limits;

/// A width and a height in logical pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// The width.
    pub width: f64,
    /// The height.
    pub height: f64,
}

/// A rectangle in logical pixels, from its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// The width. A negative one extends to the left.
    pub width: f64,
    /// The height. A negative one extends upwards.
    pub height: f64,
}

impl Rect {
    /// A rectangle from its top left corner and its size.
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }
}

/// The picture that a frame is drawn for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The width in device pixels.
    pub width_px: u32,
    /// The height in device pixels.
    pub height_px: u32,
    /// Device pixels to a logical pixel.
    pub scale: f64,
}

impl View {
    /// A view of this many device pixels.
    pub const fn new(width_px: u32, height_px: u32, scale: f64) -> Self {
        Self { width_px, height_px, scale }
    }

    /// A view of this many logical pixels. Each side has at least one device pixel.
    pub fn scaled(width: u32, height: u32, scale: f64) -> Self {
        let to_px = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
        Self { width_px: to_px(width), height_px: to_px(height), scale }
    }

    /// The same view, or an error if a side is over `limit` device pixels.
    pub fn within(self, limit: u32) -> Result<Self> {
        let Self { width_px: width, height_px: height, .. } = self;
        if width.max(height) > limit {
            fail!(
                LimitExceeded,
                "the picture would be {width}x{height}, and the limit is {limit} px a side; choose a smaller size or scale"
            );
        }
        Ok(self)
    }

    /// The size in logical pixels.
    pub fn size(&self) -> Size {
        Size { width: f64::from(self.width_px) / self.scale, height: f64::from(self.height_px) / self.scale }
    }

    /// The whole picture, cut to the limit.
    pub(crate) fn area(&self) -> Area {
        let limited = |side: u32| side.min(limits::PICTURE_SIDE) as i32;
        Area::sized(0, 0, limited(self.width_px), limited(self.height_px))
    }
}

impl Default for View {
    fn default() -> Self {
        Self::new(0, 0, 1.0)
    }
}

/// A width and a height in whole device pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SizePx {
    pub width: i32,
    pub height: i32,
}

/// A rectangle of whole device pixels. `right` and `bottom` are one past the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Area {
    /// What [`stretched`](Self::stretched) turns into the first area that it is given.
    pub const INSIDE_OUT: Self = Self::new(i32::MAX, i32::MAX, i32::MIN, i32::MIN);

    #[inline]
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    #[inline]
    pub const fn sized(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self::new(left, top, left + width, top + height)
    }

    #[inline]
    pub fn width(self) -> i32 {
        self.right - self.left
    }

    #[inline]
    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    #[inline]
    pub fn size(self) -> SizePx {
        SizePx { width: self.width(), height: self.height() }
    }

    #[inline]
    pub fn contains_point(self, x: i32, y: i32) -> bool {
        self.contains(Self::sized(x, y, 0, 0))
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.left <= other.left && self.top <= other.top && self.right >= other.right && self.bottom >= other.bottom
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(
            self.left.max(other.left),
            self.top.max(other.top),
            self.right.min(other.right),
            self.bottom.min(other.bottom),
        )
    }

    /// The smallest area that holds both. An empty one adds nothing.
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        }
        if other.is_empty() {
            return self;
        }
        self.stretched(other)
    }

    /// The same area with each side moved out as far as that of `other`.
    #[inline]
    pub fn stretched(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    #[inline]
    pub fn moved(self, x: i32, y: i32) -> Self {
        Self::new(self.left + x, self.top + y, self.right + x, self.bottom + y)
    }

    #[inline]
    pub fn grown(self, margin: i32) -> Self {
        Self::new(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)
    }
}

/// Pixel coordinates stay within this distance of zero, so that adding three of them cannot overflow.
pub(crate) const FAR_PX: i32 = 1 << 29;

/// The nearest whole pixel. NaN lands far off screen.
#[inline]
pub(crate) fn snap(px: f64) -> i32 {
    // Adding this leaves the number in the low bits of the sum, with 16 of fraction: far cheaper than a conversion.
    const SHIFT: f64 = (3u64 << 35) as f64 + 0.5;
    if px.abs() < FAR_PX as f64 {
        return ((px + SHIFT).to_bits() >> 16) as i32;
    }
    std::hint::cold_path();
    if px > 0.0 { FAR_PX } else { -FAR_PX }
}
