//! The process's own outputs. A reader that has left is no error, and raises no signal in the host.

use std::io::{self, Write};

use super::signal_mask::SigpipeBlock;

#[cfg(feature = "lua")]
pub(crate) fn write_standard_output(bytes: &[u8]) {
    let _no_signal = SigpipeBlock::new();
    let mut output = io::stdout().lock();
    let _ = output.write_all(bytes);
    let _ = output.flush();
}

pub(crate) fn write_standard_error(bytes: &[u8]) {
    let _no_signal = SigpipeBlock::new();
    let _ = io::stderr().write_all(bytes);
}
