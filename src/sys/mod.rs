//! Every call to the operating system that the standard library does not make portable, but for those of a window's
//! back end. A port to another system replaces these files.
#![allow(unsafe_code)]

pub(crate) mod clock;
#[cfg(feature = "lua")]
pub(crate) mod file;
pub(crate) mod fontconfig;
pub(crate) mod fork;
#[cfg(all(feature = "lua", feature = "window"))]
pub(crate) mod memory;
pub(crate) mod per_process;
#[cfg(feature = "lua")]
pub(crate) mod process;
pub(crate) mod procfs;
pub(crate) mod pty;
pub(crate) mod signal_mask;
pub(crate) mod socket;
pub(crate) mod spawn;
pub(crate) mod stdio;
#[cfg(feature = "lua")]
pub(crate) mod stream;
#[cfg(feature = "lua")]
pub(crate) mod thread;
#[cfg(feature = "lua")]
pub(crate) mod wait;
#[cfg(feature = "cli")]
pub(crate) mod wrap;
