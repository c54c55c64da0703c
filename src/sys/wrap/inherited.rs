//! What this process was started with, which the program must be started with too.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, RawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::signal::Signal;

static WAS_CLOSED: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];
static WAS_PIPE_IGNORED: AtomicBool = AtomicBool::new(false);

/// Before `main`, Rust ignores SIGPIPE and opens /dev/null on each closed standard stream. This runs earlier still.
#[used]
#[unsafe(link_section = ".init_array")]
static LOOK_AT_START: extern "C" fn() = {
    extern "C" fn look() {
        WAS_PIPE_IGNORED.store(Signal::PIPE.is_ignored(), Relaxed);
        for (number, was_closed) in (0..).zip(&WAS_CLOSED) {
            was_closed.store(descriptor_flags(number).is_none(), Relaxed);
        }
    }
    look
};

/// `None` if the descriptor is closed.
fn descriptor_flags(number: RawFd) -> Option<libc::c_int> {
    // SAFETY: this only reads, and any number may be asked about.
    let flags = unsafe { libc::fcntl(number, libc::F_GETFD) };
    (flags >= 0).then_some(flags)
}

/// Undoes what Rust did before `main`, for the program that this process is about to become.
pub(super) fn restore_for_exec() {
    if WAS_PIPE_IGNORED.load(Relaxed) {
        Signal::PIPE.ignore();
    }
    for (number, was_closed) in (0..).zip(&WAS_CLOSED) {
        if was_closed.load(Relaxed) {
            // SAFETY: this only marks the descriptor, so that exec closes it.
            unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
}

/// A copy of standard output, unless this process was started without one.
pub(crate) fn stdout() -> io::Result<Option<File>> {
    copy_unless_closed(io::stdout(), &WAS_CLOSED[1])
}

/// A copy of standard error, unless this process was started without one.
pub(crate) fn stderr() -> io::Result<Option<File>> {
    copy_unless_closed(io::stderr(), &WAS_CLOSED[2])
}

fn copy_unless_closed(stream: impl AsFd, was_closed: &AtomicBool) -> io::Result<Option<File>> {
    if was_closed.load(Relaxed) {
        return Ok(None);
    }
    Ok(Some(stream.as_fd().try_clone_to_owned()?.into()))
}

/// Points every inherited descriptor at /dev/null, so that a pipe or a lock ends when the program closes it.
pub(crate) fn release_descriptors() -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    for entry in std::fs::read_dir("/proc/self/fd")? {
        let Ok(number) = entry?.file_name().to_string_lossy().parse::<RawFd>() else { continue };
        // All that Rust opens is closed on exec, so a descriptor without that mark came through one.
        if descriptor_flags(number) == Some(0) {
            let flags = if number > libc::STDERR_FILENO { libc::O_CLOEXEC } else { 0 };
            // SAFETY: the number stays open, so whatever holds it still holds a valid descriptor.
            unsafe { libc::dup3(std::os::fd::AsRawFd::as_raw_fd(&null), number, flags) };
        }
    }
    Ok(())
}
