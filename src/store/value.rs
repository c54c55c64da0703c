//! What a key holds.

use std::fmt;
use std::sync::Arc;

/// A number, a boolean or text.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An exact whole number.
    Integer(i64),
    /// Any other number. NaN and the infinities leave a gap in a graph.
    Number(f64),
    /// True or false.
    Bool(bool),
    /// Text. It is never run, nor used as a format or a command.
    Text(Arc<str>),
}

impl Value {
    /// The value as a number, if it is one.
    #[inline]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            Self::Bool(_) | Self::Text(_) => None,
        }
    }

    #[inline]
    pub(super) fn text_bytes(&self) -> usize {
        if let Self::Text(text) = self { text.len() } else { 0 }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Number(number) if number.is_nan() => f.write_str("nan"),
            Self::Number(number) if *number != 0.0 && !(1e-5..1e16).contains(&number.abs()) => write!(f, "{number:e}"),
            Self::Number(number) => number.fmt(f),
            Self::Bool(boolean) => boolean.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

macro_rules! from {
    ($variant:ident: $($type:ty),+) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

from!(Integer: i8, i16, i32, i64, u8, u16, u32);
from!(Number: f32, f64);
from!(Bool: bool);
from!(Text: &str, String);

impl From<u64> for Value {
    /// One that is too large for [`Value::Integer`] becomes text, and so stays exact.
    fn from(value: u64) -> Self {
        match i64::try_from(value) {
            Ok(integer) => Self::Integer(integer),
            Err(_) => value.to_string().into(),
        }
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        (value as u64).into()
    }
}
