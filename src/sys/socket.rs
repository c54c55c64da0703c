//! Local sockets, and the private folders that hold them. Nothing here raises SIGPIPE.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::UdpSocket;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::io::retry_on_intr;
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags, SocketType,
};

pub(crate) type LocalStream = std::os::unix::net::UnixStream;
pub(crate) type LocalListener = std::os::unix::net::UnixListener;

/// The kernel delivers a write of up to this many bytes whole or not at all, even if the sender is killed.
pub(crate) const ATOMIC_BYTES: usize = 32_000;

/// The mode of a folder such as /tmp, in which everyone may have files of their own.
const STICKY: u32 = 0o1000;

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Where this user's sockets may be, best first.
pub(crate) fn folders() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if let Some(runtime) = std::env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty()) {
        folders.push(PathBuf::from(runtime).join("luahud"));
    }
    folders.push(std::env::temp_dir().join(format!("luahud-{}", user())));
    folders
}

/// Fails unless only this user can reach into the folder.
pub(crate) fn check_private_folder(folder: &Path) -> io::Result<()> {
    let metadata = folder.symlink_metadata()?;
    if !metadata.is_dir() || metadata.uid() != user() || metadata.mode() & 0o077 != 0 {
        return Err(io::Error::other("it must be a real folder that you own, with mode 700"));
    }
    Ok(())
}

/// Makes the folder if it is not there, and checks it.
pub(crate) fn make_private_folder(folder: &Path) -> io::Result<()> {
    if folder.symlink_metadata().is_err() {
        // Root, with a user's environment, would leave a folder that locks that user out.
        let parent = folder.parent().unwrap_or(folder).metadata()?;
        if parent.uid() != user() && parent.mode() & STICKY == 0 {
            return Err(io::Error::other("the folder above it is another user's"));
        }
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    check_private_folder(folder)
}

/// Makes a socket that only this user may connect to, in place of any file at that path.
pub(crate) fn listen(path: &Path) -> io::Result<LocalListener> {
    let _ = fs::remove_file(path);
    let listener = LocalListener::bind(path)?;
    let _ = fs::set_permissions(path, Permissions::from_mode(0o600));
    Ok(listener)
}

/// Connects, or fails at once if the listener has too many connections waiting.
pub(crate) fn connect_without_waiting(path: &Path) -> io::Result<LocalStream> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    net::connect(&socket, &SocketAddrUnix::new(path)?)?;
    let stream = LocalStream::from(socket);
    stream.set_nonblocking(false)?;
    Ok(stream)
}

pub(crate) fn send_all(stream: &LocalStream, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        let sent = retry_on_intr(|| net::send(stream, bytes, SendFlags::NOSIGNAL))?;
        bytes = &bytes[sent..];
    }
    Ok(())
}

/// Sends as much as there is room for, and returns how much that was.
pub(crate) fn send_without_waiting(stream: &LocalStream, bytes: &[u8]) -> io::Result<usize> {
    Ok(retry_on_intr(|| net::send(stream, bytes, SendFlags::NOSIGNAL | SendFlags::DONTWAIT))?)
}

/// Sends bytes, and with them a stream for the receiver to use.
pub(crate) fn send_with_stream(stream: &LocalStream, bytes: &[u8], attached: LocalStream) -> io::Result<()> {
    let descriptors = [attached.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut extras = SendAncillaryBuffer::new(&mut space);
    extras.push(SendAncillaryMessage::ScmRights(&descriptors));
    retry_on_intr(|| net::sendmsg(stream, &[IoSlice::new(bytes)], &mut extras, SendFlags::NOSIGNAL))?;
    Ok(())
}

pub(crate) struct Received {
    /// How much of the buffer was filled.
    pub length: usize,
    pub attached: Option<LocalStream>,
}

/// Reads once, and takes the stream that [`send_with_stream`] may have attached.
pub(crate) fn receive(stream: &LocalStream, buffer: &mut [u8]) -> io::Result<Received> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut extras = RecvAncillaryBuffer::new(&mut space);
    let mut buffers = [IoSliceMut::new(buffer)];
    let message = retry_on_intr(|| net::recvmsg(stream, &mut buffers, &mut extras, RecvFlags::CMSG_CLOEXEC))?;
    let mut attached = None;
    for extra in extras.drain() {
        if let RecvAncillaryMessage::ScmRights(mut descriptors) = extra {
            attached = descriptors.next().map(LocalStream::from);
        }
    }
    Ok(Received { length: message.bytes, attached })
}

/// Asks for room for a burst of packets. The kernel grants what it allows.
pub(crate) fn enlarge_receive_buffer(socket: &UdpSocket, bytes: usize) {
    let _ = net::sockopt::set_socket_recv_buffer_size(socket, bytes);
}
