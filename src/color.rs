//! Colours.

use std::str::FromStr;

use crate::error::{Error, Result, excerpt, fail};

/// A colour as `0xRRGGBBAA`, with straight alpha.
///
/// ```
/// use luahud::Color;
///
/// assert_eq!("red".parse(), Ok(Color(0xFF0000FF)));
/// assert_eq!(Color::rgba(1.0, 0.0, 0.0, 1.0), Ok(Color(0xFF0000FF)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub u32);

impl Color {
    /// Opaque white, the default colour.
    pub const WHITE: Self = Self(0xFFFF_FFFF);
    /// No colour at all.
    pub const TRANSPARENT: Self = Self(0);

    /// A colour from components between 0 and 1.
    ///
    /// One that is slightly out of range is clamped. One above 2 is an error, since it most likely counts to 255.
    pub fn rgba(red: f64, green: f64, blue: f64, alpha: f64) -> Result<Self> {
        let mut packed = 0;
        for component in [red, green, blue, alpha] {
            if component > 2.0 {
                fail!(
                    InvalidInput,
                    "colour components run from 0 to 1, and one is {component}; if they count to 255, divide each by that"
                );
            }
            packed = packed << 8 | u32::from((component * 255.0 + 0.5) as u8);
        }
        Ok(Self(packed))
    }

    #[inline(always)]
    pub(crate) const fn bits(self) -> u32 {
        self.0
    }

    /// Red, green, blue and alpha.
    pub(crate) const fn components(self) -> [u8; 4] {
        self.bits().to_be_bytes()
    }

    /// The alpha component.
    pub const fn alpha(self) -> u8 {
        self.bits() as u8
    }

    /// The same colour with another alpha.
    pub const fn with_alpha(self, alpha: u8) -> Self {
        Self(self.bits() & !0xFF | alpha as u32)
    }

    /// What text in this colour becomes under an escape code's, if there is one. It keeps its alpha.
    #[inline]
    pub(crate) fn overridden_by(self, escape: Option<Self>) -> Self {
        match escape {
            Some(escape) => escape.with_alpha(self.alpha()),
            None => self,
        }
    }
}

impl FromStr for Color {
    type Err = Error;

    /// Reads `#rgb`, `#rrggbb`, `#rrggbbaa`, and CSS names and functions.
    fn from_str(text: &str) -> Result<Self> {
        match csscolorparser::parse(text) {
            Ok(color) => Ok(Self(u32::from_be_bytes(color.to_rgba8()))),
            Err(_) => fail!(
                InvalidInput,
                "'{}' is not a colour; write \"#rrggbb\", \"#rrggbbaa\" or a CSS name such as \"tomato\"",
                excerpt(text)
            ),
        }
    }
}

/// The product of two fractions of 255, rounded.
pub(crate) fn multiply(a: u8, b: u8) -> u8 {
    ((u32::from(a) * u32::from(b) + 127) / 255) as u8
}
