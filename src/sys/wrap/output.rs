//! What an output of this process is connected to.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::time::Duration;

use rustix::fs::{OFlags, inotify};
use rustix::net::SocketType;

use crate::sys::wait::{Condition, Flag, wait_for_any};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Terminal,
    /// A pipe or a stream socket that has a reader.
    Pipe,
    File,
    /// /dev/null.
    Null,
    /// Another device, a socket for packets, or something that cannot be written to.
    Other,
}

impl OutputKind {
    pub fn of(output: &File) -> io::Result<Self> {
        let metadata = output.metadata()?;
        let file_type = metadata.file_type();
        let is_writable = rustix::fs::fcntl_getfl(output)?.intersects(OFlags::WRONLY | OFlags::RDWR);
        let is_stream = file_type.is_fifo() || rustix::net::sockopt::socket_type(output) == Ok(SocketType::STREAM);
        Ok(if !is_writable || Condition::closed(output).holds() {
            Self::Other
        } else if output.is_terminal() {
            Self::Terminal
        } else if is_stream {
            Self::Pipe
        } else if file_type.is_file() {
            Self::File
        } else if file_type.is_char_device() && metadata.rdev() == rustix::fs::makedev(1, 3) {
            Self::Null
        } else {
            Self::Other
        })
    }
}

/// The two ends of a pipe or a pseudo-terminal.
pub(crate) struct Ends {
    pub reader: File,
    pub writer: File,
}

impl Ends {
    pub fn of_pipe() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader: OwnedFd::from(reader).into(), writer: OwnedFd::from(writer).into() })
    }

    pub fn of_pseudo_terminal() -> io::Result<Self> {
        let (reader, writer) = crate::sys::pty::pseudo_terminal()?;
        Ok(Self { reader, writer: writer.into() })
    }
}

/// A socket, as something to give a child for its input.
pub(crate) fn as_input(stream: crate::sys::socket::LocalStream) -> std::process::Stdio {
    OwnedFd::from(stream).into()
}

fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Opens the same file again, with a position of its own, for reads that never wait.
pub(crate) fn reopen_to_read(file: &File) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path_of(file))
}

/// How many bytes wait in a pipe.
pub(crate) fn waiting_bytes(pipe: &File) -> u64 {
    rustix::io::ioctl_fionread(pipe).unwrap_or(0)
}

/// How many more bytes a pipe takes before a write waits, even after its reader has left. `None` if it is no pipe.
pub(crate) fn room_in(pipe: &File) -> Option<u64> {
    let capacity = rustix::pipe::fcntl_getpipe_size(pipe).ok()? as u64;
    Some(capacity.saturating_sub(waiting_bytes(pipe)))
}

/// Wakes a reader when its file is written to.
pub(crate) struct WriteWatch {
    /// `None` if the user has used up the kernel's watches.
    events: Option<File>,
}

impl WriteWatch {
    /// How often a file is looked at without a watch.
    const POLL_TIME: Duration = Duration::from_millis(10);

    pub fn new(file: &File) -> Self {
        let watch = || -> io::Result<File> {
            let events = inotify::init(inotify::CreateFlags::CLOEXEC | inotify::CreateFlags::NONBLOCK)?;
            inotify::add_watch(&events, path_of(file), inotify::WatchFlags::MODIFY)?;
            Ok(events.into())
        };
        Self { events: watch().ok() }
    }

    /// Waits until the file may have changed, or the flag is raised.
    pub fn wait(&self, flag: &Flag) {
        let Some(mut events) = self.events.as_ref() else {
            Condition::readable(flag).holds_within(Self::POLL_TIME);
            return;
        };
        wait_for_any([Condition::readable(flag), Condition::readable(events)], None);
        let _ = events.read(&mut [0; 4096]);
    }
}
