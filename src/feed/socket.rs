//! The socket of a running overlay, which only its user can reach.
//!
//! What is written to it is data. A control request is told apart by something that no text can forge: it comes with
//! a file descriptor, on which the answer goes back.

use std::fs::{DirBuilder, File};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};

use super::{Feed, READ_BYTES};
use crate::error::{Error, Result, error, excerpt, fail};
use crate::store::Store;
use crate::sync::spawn;

/// The name of an overlay that was given none.
pub const DEFAULT_NAME: &str = "default";
const ANSWER_TIME: Duration = Duration::from_secs(10);

/// `luahud` in the user's runtime folder, made if need be, and checked to be the user's alone.
fn folder() -> Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = match std::env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty()) {
        Some(runtime) => PathBuf::from(runtime).join("luahud"),
        None => std::env::temp_dir().join(format!("luahud-{user}")),
    };
    let unusable = |cause| {
        error!("cannot use {} for the socket: {cause}; set XDG_RUNTIME_DIR to a folder of your own", folder.display())
    };
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(unusable)?;
    let about = folder.symlink_metadata().map_err(unusable)?;
    if !about.is_dir() || about.uid() != user || about.mode() & 0o077 != 0 {
        return Err(unusable(io::Error::other("it must be a real folder that you own, with mode 700")));
    }
    Ok(folder)
}

fn path(name: &str) -> Result<PathBuf> {
    if name.is_empty() || name.contains(['/', '\0']) {
        fail!("'{}' cannot name an overlay; use a word without '/'", excerpt(name));
    }
    Ok(folder()?.join(format!("{name}.sock")))
}

/// The socket of this process's overlay. Dropping it removes the file.
pub struct Listener {
    name: String,
    path: PathBuf,
    socket: UnixListener,
    /// Held for as long as the name is ours. The kernel frees it however the process ends.
    _lock: File,
}

impl Listener {
    /// Takes `name`, or the first of `name-2`, `name-3` and so on that no running overlay has.
    pub fn bind(name: &str) -> Result<Self> {
        for number in 1..1000 {
            let name = if number == 1 { name.to_owned() } else { format!("{name}-{number}") };
            let path = path(&name)?;
            let unbound = |cause| error!("cannot make the socket {}: {cause}", path.display());
            let lock = File::create(path.with_extension("lock")).map_err(unbound)?;
            if lock.try_lock().is_ok() {
                // A killed overlay leaves its socket behind.
                let _ = std::fs::remove_file(&path);
                let socket = UnixListener::bind(&path).map_err(unbound)?;
                let _ = std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
                return Ok(Self { name, path, socket, _lock: lock });
            }
        }
        fail!("too many overlays are named {name}; quit some, or choose another name")
    }

    /// The name that it got.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The socket's file.
    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    /// Feeds lines to `store` and answers requests with `answer`, on threads that last as long as the process.
    pub fn serve(&self, store: Store, answer: impl Fn(&str) -> Result<Vec<u8>> + Send + Sync + 'static) -> Result<()> {
        let socket = self.socket.try_clone().map_err(|cause| error!("cannot serve the socket: {cause}"))?;
        let answer = Arc::new(answer);
        spawn("socket", move || {
            for stream in socket.incoming() {
                let (store, answer) = (store.clone(), answer.clone());
                if !stream.is_ok_and(|stream| spawn("sender", move || _ = converse(&stream, store, &*answer)).is_ok()) {
                    // Out of descriptors or threads, which only other senders leaving can mend.
                    std::thread::sleep(Duration::from_millis(50));
                }
            }
        })?;
        Ok(())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

fn converse(stream: &UnixStream, store: Store, answer: &dyn Fn(&str) -> Result<Vec<u8>>) -> io::Result<()> {
    let mut first = vec![0; READ_BYTES];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut extras = RecvAncillaryBuffer::new(&mut space);
    let receive = || net::recvmsg(stream, &mut [IoSliceMut::new(&mut first)], &mut extras, RecvFlags::CMSG_CLOEXEC);
    let length = rustix::io::retry_on_intr(receive)?.bytes;
    let reply: Option<OwnedFd> = extras.drain().find_map(|extra| match extra {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    let Some(reply) = reply else { return Feed::new(store).read_from(first[..length].chain(stream)) };
    let message = match answer(&String::from_utf8_lossy(&first[..length])) {
        Ok(body) => [b"+", &body[..]].concat(),
        Err(refusal) => format!("-{refusal}").into_bytes(),
    };
    UnixStream::from(reply).write_all(&message)
}

/// A connection to a running overlay. Its calls wait for the overlay; a [`Client`](super::Client) does not.
pub struct Connection(pub(super) UnixStream);

impl Connection {
    /// Connects to the overlay of this name.
    pub fn open(name: &str) -> Result<Self> {
        let path = path(name)?;
        UnixStream::connect(&path).map(Self).map_err(|_| {
            let sockets = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
            let live = sockets.map(|entry| entry.path()).filter(|path| UnixStream::connect(path).is_ok());
            let mut names: Vec<String> = live.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect();
            names.sort();
            match names.join(", ") {
                others if others.is_empty() => error!("no overlay is running; start one with: luahud"),
                others => error!("no overlay named '{}' is running; choose one with --name: {others}", excerpt(name)),
            }
        })
    }

    /// Sends all that `lines` holds, and returns once the overlay has taken it.
    pub fn send(mut self, mut lines: impl Read) -> Result<()> {
        let mut send = || {
            io::copy(&mut lines, &mut self.0)?;
            self.0.shutdown(Shutdown::Write)?;
            self.0.set_read_timeout(Some(ANSWER_TIME))?;
            self.0.read(&mut [0])
        };
        send().map(drop).map_err(|cause| error!("cannot send to the overlay: {cause}"))
    }

    /// Makes a control request and returns the answer.
    pub fn request(self, request: &str) -> Result<Vec<u8>> {
        let exchange = || -> io::Result<Vec<u8>> {
            let (mut ours, theirs) = UnixStream::pair()?;
            let descriptors = [theirs.as_fd()];
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let mut extras = SendAncillaryBuffer::new(&mut space);
            extras.push(SendAncillaryMessage::ScmRights(&descriptors));
            net::sendmsg(&self.0, &[IoSlice::new(request.as_bytes())], &mut extras, SendFlags::NOSIGNAL)?;
            drop(theirs);
            let mut answer = Vec::new();
            ours.set_read_timeout(Some(ANSWER_TIME))?;
            ours.read_to_end(&mut answer).map(|_| answer)
        };
        match &exchange().map_err(|cause| error!("the overlay does not answer: {cause}"))?[..] {
            [b'+', body @ ..] => Ok(body.to_vec()),
            [b'-', refusal @ ..] => Err(Error::new(String::from_utf8_lossy(refusal))),
            _ => fail!("the overlay ended before it answered"),
        }
    }
}
