//! Every call to the operating system that the standard library does not make portable, but for those of a window's
//! back end. A port to another system replaces these files.
#![allow(unsafe_code)]

#[cfg(feature = "lua")]
pub(crate) mod file;
pub(crate) mod fork;
#[cfg(all(feature = "lua", feature = "window"))]
pub(crate) mod memory;
#[cfg(feature = "lua")]
pub(crate) mod process;
#[cfg(feature = "lua")]
pub(crate) mod thread;
