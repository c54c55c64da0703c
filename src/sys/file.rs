//! Files: what a sandboxed script may read, and whether one is still being saved.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

/// The longest path that the system takes, in bytes.
pub(crate) const MAX_PATH_BYTES: usize = libc::PATH_MAX as usize;

/// The file systems in which the kernel describes itself and its processes.
const KERNEL_FILE_SYSTEMS: [i64; 4] =
    [libc::PROC_SUPER_MAGIC, libc::SYSFS_MAGIC, libc::DEBUGFS_MAGIC, libc::TRACEFS_MAGIC];
const READABLE_BY_ALL: u32 = 0o004;

/// Which files may be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Anything,
    /// Only what [`sandbox_refusal`] has nothing against.
    Sandboxed,
}

/// Says what a path is, such as "a device or a terminal", if a sandboxed script may not read it.
///
/// Reading an ordinary file takes nothing from anyone. Reading a terminal, a device or a pipe takes what was meant for
/// another reader, and the kernel's private files hold the memory and secrets of running programs. A path that is not
/// there is not refused: opening it will say so.
pub(crate) fn sandbox_refusal(path: &Path) -> Option<&'static str> {
    let metadata = path.metadata().ok()?;
    // A link under /proc/PID/fd leads to what that process has open, even if that has no name of its own.
    let Ok(real_path) = path.canonicalize() else { return Some("something that a process has open") };
    let file_type = metadata.file_type();
    if file_type.is_fifo() || file_type.is_socket() {
        return Some("a pipe or a socket");
    }
    if file_type.is_char_device() || file_type.is_block_device() {
        return (real_path != Path::new("/dev/null")).then_some("a device or a terminal");
    }
    is_private_to_the_kernel(&real_path, &metadata).then_some("a private file of a process or of the kernel")
}

/// The kernel marks figures as readable by all, but for a process's counts of input and output.
fn is_private_to_the_kernel(path: &Path, metadata: &Metadata) -> bool {
    if metadata.mode() & READABLE_BY_ALL != 0 || path.ends_with("io") {
        return false;
    }
    match rustix::fs::statfs(path) {
        Ok(file_system) => KERNEL_FILE_SYSTEMS.contains(&file_system.f_type),
        Err(_) => true,
    }
}

/// Opens a file without waiting, even for the writer of a named pipe. Reads do not wait either.
pub(crate) fn open_to_read(path: &Path, access: Access) -> io::Result<File> {
    if access == Access::Sandboxed
        && let Some(what) = sandbox_refusal(path)
    {
        let message = format!("it is {what}, which only a trusted script may read");
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)
}

/// Makes reads of a file from [`open_to_read`] wait for data.
pub(crate) fn make_blocking(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fcntl_setfl(file, rustix::fs::OFlags::empty())?)
}

/// Whether a writer has the file open. Until `file` is closed, new writers wait.
///
/// Where leases are not to be had, such as on another user's file, the answer is no.
pub(crate) fn is_being_written(file: &File) -> bool {
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: these are plain calls on an open descriptor. A writer's arrival is announced with SIGURG, which is
    // ignored unless a handler is set, instead of SIGIO, which would end the process.
    unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
            && io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)
    }
}

/// Whether a file has another name besides the one that it was found by.
pub(crate) fn has_hard_links(metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}

/// What changes whenever a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    inode: u64,
    length: u64,
    modified: SystemTime,
}

impl Fingerprint {
    /// `None` unless the path leads to an ordinary file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self { inode: metadata.ino(), length: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// A path as Lua and C give one.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
