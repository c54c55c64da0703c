//! Pseudo-terminals, on which programs flush every line.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::Mode;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

/// Opens a pseudo-terminal that changes no byte: the end to read, and the end to give a program as its output.
///
/// Reading fails with `EIO` once every writer has closed and all is read.
pub fn pseudo_terminal() -> io::Result<(File, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let reader = pty::openpt(flags)?;
    pty::grantpt(&reader)?;
    pty::unlockpt(&reader)?;
    let name = pty::ptsname(&reader, Vec::new())?;
    let writer = rustix::fs::open(name, flags.into(), Mode::empty())?;
    let mut settings = termios::tcgetattr(&writer)?;
    settings.make_raw();
    termios::tcsetattr(&writer, OptionalActions::Now, &settings)?;
    Ok((reader.into(), writer))
}
