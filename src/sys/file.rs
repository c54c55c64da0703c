//! Files.

use std::fs::File;
use std::os::fd::AsRawFd;

/// Holds writers off until `file` is closed, and says whether one has it open already.
///
/// Where leases are not to be had, such as on another user's file, the answer is no.
pub(crate) fn is_being_written(file: &File) -> bool {
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: plain calls on an open descriptor. A writer's arrival is announced with SIGURG, which is ignored unless
    // a handler is set, instead of SIGIO, which would end the process.
    unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
            && std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)
    }
}
