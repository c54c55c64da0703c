//! The modes and the size of terminals. Either end of a pseudo-terminal stands for all of it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;

use rustix::pty::OpenptFlags;
use rustix::termios::{self, Winsize};

/// Opens the terminal that this process was started from, for writing.
pub(crate) fn open_controlling() -> io::Result<File> {
    File::options().write(true).open("/dev/tty")
}

/// Whether a terminal is the one whose job control this process is under.
pub(crate) fn is_controlling(terminal: &File) -> bool {
    termios::tcgetpgrp(terminal).is_ok()
}

/// Puts a process group in the foreground of this process's terminal.
pub(crate) fn set_foreground(group: u32) -> io::Result<()> {
    let group = rustix::process::Pid::from_raw(group as i32).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(termios::tcsetpgrp(open_controlling()?, group)?)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TerminalSize(Winsize);

impl TerminalSize {
    pub const USUAL: Self = Self(Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 });

    pub fn of(terminal: &File) -> Option<Self> {
        termios::tcgetwinsize(terminal).ok().map(Self)
    }

    pub fn apply_to(self, terminal: &File) {
        let _ = termios::tcsetwinsize(terminal, self.0);
    }
}

/// How a terminal treats keys and output: what `stty` shows.
#[derive(Clone, Copy)]
pub(crate) struct Modes(libc::termios);

impl PartialEq for Modes {
    fn eq(&self, other: &Self) -> bool {
        self.0.c_iflag == other.0.c_iflag
            && self.0.c_oflag == other.0.c_oflag
            && (self.0.c_lflag ^ other.0.c_lflag) & !libc::EXTPROC == 0
            && self.0.c_cc == other.0.c_cc
    }
}

impl Modes {
    pub fn of(terminal: &File) -> io::Result<Self> {
        // SAFETY: zeroes are a valid `termios`, and the call writes only to it.
        unsafe {
            let mut modes = std::mem::zeroed();
            match libc::tcgetattr(terminal.as_raw_fd(), &mut modes) {
                0 => Ok(Self(modes)),
                _ => Err(io::Error::last_os_error()),
            }
        }
    }

    pub fn apply_to(self, terminal: &File) {
        // SAFETY: the call only reads the modes.
        unsafe { libc::tcsetattr(terminal.as_raw_fd(), libc::TCSANOW, &self.0) };
    }

    /// These modes, with each setting that differs between `before` and `after` taken from `after`.
    pub fn with_changes(mut self, before: Self, after: Self) -> Self {
        let merge = |own: &mut libc::tcflag_t, before: libc::tcflag_t, after: libc::tcflag_t| {
            let changed = before ^ after;
            *own = (*own & !changed) | (after & changed);
        };
        merge(&mut self.0.c_iflag, before.0.c_iflag, after.0.c_iflag);
        merge(&mut self.0.c_oflag, before.0.c_oflag, after.0.c_oflag);
        merge(&mut self.0.c_lflag, before.0.c_lflag & !libc::EXTPROC, after.0.c_lflag & !libc::EXTPROC);
        for (index, own) in self.0.c_cc.iter_mut().enumerate() {
            if before.0.c_cc[index] != after.0.c_cc[index] {
                *own = after.0.c_cc[index];
            }
        }
        self
    }

    /// Whether the terminal puts a carriage return before each line feed.
    pub fn adds_returns(self) -> bool {
        let both = libc::OPOST | libc::ONLCR;
        self.0.c_oflag & both == both
    }

    /// Whether a job that writes from the background is stopped, as after `stty tostop`.
    pub fn stops_background_output(self) -> bool {
        self.0.c_lflag & libc::TOSTOP != 0
    }
}

/// Whether a process waits in a read of the pseudo-terminal that `master` drives.
pub(crate) fn has_waiting_reader(master: &File) -> bool {
    let Ok(program_end) = open_program_end(master) else { return false };
    // Readers take turns. So a read of no bytes, which may not wait, is refused exactly while another is under way.
    rustix::io::read(&program_end, &mut [0u8; 0]) == Err(rustix::io::Errno::AGAIN)
}

/// Opens the end of a pseudo-terminal that programs have, for reads that never wait.
pub(crate) fn open_program_end(master: &File) -> io::Result<File> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let program_end = rustix::pty::ioctl_tiocgptpeer(master, flags)?;
    rustix::io::ioctl_fionbio(&program_end, true)?;
    Ok(program_end.into())
}

/// Moves what was typed on `keyboard` to the pseudo-terminal that `master` drives.
pub(crate) fn pass_keys(mut keyboard: &File, mut master: &File) -> io::Result<()> {
    let mut keys = [0; 256];
    let count = keyboard.read(&mut keys)?;
    let mut modes = Modes::of(master)?;
    if modes.0.c_lflag & (libc::ECHO | libc::ICANON) != 0 {
        // The real terminal has echoed and edited these keys, and this flag keeps that from happening twice.
        modes.0.c_lflag |= libc::EXTPROC;
        modes.apply_to(master);
    }
    match count {
        0 => master.write_all(&[modes.0.c_cc[libc::VEOF]]),
        _ => master.write_all(&keys[..count]),
    }
}
