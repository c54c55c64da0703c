//! The socket of a running overlay, which only its user can reach.
//!
//! What is written to it is data. A control request is told apart by something that no text can forge: it comes with
//! a second stream attached, on which the answer goes back.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::net::Shutdown;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Feed, READ_BYTES};
use crate::error::{Error, Result, error, excerpt, fail};
use crate::store::Store;
use crate::sys::socket::{self, LocalListener, LocalStream};
use crate::sys::spawn::spawn;

/// The name of an overlay that was given none.
pub const DEFAULT_NAME: &str = "default";
const ANSWER_TIME: Duration = Duration::from_secs(10);
/// How long the listener pauses when it is out of descriptors or threads, which only senders that leave can mend.
const CROWDED_TIME: Duration = Duration::from_millis(50);
const MAX_NAMESAKES: u32 = 999;
/// The first byte of an answer.
const GRANTED: u8 = b'+';
const REFUSED: u8 = b'-';

fn unusable_folder(folder: &Path, cause: io::Error) -> Error {
    let error = Error::io(format!("cannot use {} for the socket", folder.display()), cause);
    error.with_cure("set XDG_RUNTIME_DIR to a folder of your own")
}

/// Tries the folders in turn, making each if need be. The error is that of the best one.
fn in_first_usable_folder<T>(mut attempt: impl FnMut(&Path) -> io::Result<T>) -> Result<T> {
    let mut first_error = None;
    for folder in socket::folders() {
        match socket::make_private_folder(&folder).and_then(|()| attempt(&folder)) {
            Ok(result) => return Ok(result),
            Err(cause) => _ = first_error.get_or_insert_with(|| unusable_folder(&folder, cause)),
        }
    }
    Err(first_error.unwrap_or_else(|| error!(NotFound, "there is no folder for the socket")))
}

/// The folder in which an overlay would make its socket.
#[cfg(feature = "cli")]
pub(super) fn usable_folder() -> Result<PathBuf> {
    in_first_usable_folder(|folder| Ok(folder.to_owned()))
}

/// The folders that are there and may be trusted. A client makes none.
fn trusted_folders() -> impl Iterator<Item = PathBuf> {
    socket::folders().into_iter().filter(|folder| socket::check_private_folder(folder).is_ok())
}

fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(['/', '\0']) {
        fail!(InvalidInput, "'{}' cannot name an overlay; use a word without '/'", excerpt(name));
    }
    Ok(())
}

fn socket_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.sock"))
}

pub(super) fn connect_without_waiting(name: &str) -> Option<LocalStream> {
    check_name(name).ok()?;
    trusted_folders().find_map(|folder| socket::connect_without_waiting(&socket_path(&folder, name)).ok())
}

/// The names of this user's overlays that are running, in order.
pub fn running_overlays() -> Vec<String> {
    let mut names = Vec::new();
    for folder in trusted_folders() {
        let Ok(entries) = folder.read_dir() else { continue };
        for entry in entries.flatten() {
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".sock")
                && socket::connect_without_waiting(&entry.path()).is_ok()
            {
                names.push(name.to_owned());
            }
        }
    }
    names.sort();
    names.dedup();
    names
}

/// The socket of this process's overlay. Dropping it removes the file.
pub struct Listener {
    name: String,
    path: PathBuf,
    socket: LocalListener,
    /// This is held for as long as the name is ours. The kernel frees it however the process ends.
    _lock: File,
}

impl Listener {
    /// Takes `name`, or the first of `name-2`, `name-3` and so on that no running overlay has.
    ///
    /// The socket is in the user's runtime folder, or if that cannot be used, in the temporary one.
    pub fn bind(name: &str) -> Result<Self> {
        check_name(name)?;
        let listener = in_first_usable_folder(|folder| Self::bind_in(folder, name))?;
        listener.ok_or_else(|| {
            error!(LimitExceeded, "too many overlays are named {name}; quit some, or choose another name")
        })
    }

    /// `None` if every name is taken.
    fn bind_in(folder: &Path, wanted_name: &str) -> io::Result<Option<Self>> {
        for number in 1..=MAX_NAMESAKES {
            let name = if number == 1 { wanted_name.to_owned() } else { format!("{wanted_name}-{number}") };
            let path = socket_path(folder, &name);
            let lock = File::create(path.with_extension("lock"))?;
            match lock.try_lock() {
                // Any socket that is there was left behind by an overlay that was killed.
                Ok(()) => return Ok(Some(Self { name, socket: socket::listen(&path)?, path, _lock: lock })),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
        }
        Ok(None)
    }

    /// The name that it got.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The socket's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Feeds lines to `store` and answers requests with `answer`, on threads that last as long as the process.
    pub fn serve(&self, store: Store, answer: impl Fn(&str) -> Result<Vec<u8>> + Send + Sync + 'static) -> Result<()> {
        let socket = self.socket.try_clone().map_err(|cause| Error::io("cannot serve the socket", cause))?;
        let answer = Arc::new(answer);
        spawn("socket", move || {
            for stream in socket.incoming() {
                let store = store.clone();
                let answer = answer.clone();
                let start_thread = |stream| spawn("sender", move || _ = serve_sender(&stream, store, &*answer)).ok();
                if stream.ok().and_then(start_thread).is_none() {
                    std::thread::sleep(CROWDED_TIME);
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

fn serve_sender(stream: &LocalStream, store: Store, answer: &dyn Fn(&str) -> Result<Vec<u8>>) -> io::Result<()> {
    let mut buffer = vec![0; READ_BYTES];
    let received = socket::receive(stream, &mut buffer)?;
    let first_bytes = &buffer[..received.length];
    let Some(reply_stream) = received.attached else { return Feed::new(store).read_from(first_bytes.chain(stream)) };
    let reply = match answer(&String::from_utf8_lossy(first_bytes)) {
        Ok(body) => [&[GRANTED], &body[..]].concat(),
        Err(refusal) => [&[REFUSED], refusal.message().as_bytes()].concat(),
    };
    socket::send_all(&reply_stream, &reply)
}

/// A connection to a running overlay. Its calls wait for the overlay; a [`Client`](super::Client) does not.
pub struct Connection(LocalStream);

impl Connection {
    /// Connects to the overlay of this name. The error's kind is `NotFound` if none is running.
    pub fn open(name: &str) -> Result<Self> {
        check_name(name)?;
        for folder in trusted_folders() {
            if let Ok(stream) = LocalStream::connect(socket_path(&folder, name)) {
                return Ok(Self(stream));
            }
        }
        if let Some(best_folder) = socket::folders().first()
            && best_folder.symlink_metadata().is_ok()
            && let Err(cause) = socket::check_private_folder(best_folder)
        {
            return Err(unusable_folder(best_folder, cause));
        }
        if running_overlays().is_empty() {
            fail!(NotFound, "no overlay is running");
        }
        fail!(NotFound, "no overlay named '{}' is running", excerpt(name))
    }

    /// Sends all that `lines` holds, and returns once the overlay has taken it.
    pub fn send(self, lines: impl Read) -> Result<()> {
        self.send_and_wait(lines).map_err(|cause| Error::io("cannot send to the overlay", cause))
    }

    fn send_and_wait(self, mut lines: impl Read) -> io::Result<()> {
        let Self(mut stream) = self;
        let mut buffer = vec![0; READ_BYTES];
        loop {
            match lines.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => socket::send_all(&stream, &buffer[..length])?,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        stream.shutdown(Shutdown::Write)?;
        // The overlay closes its end when it has taken the last line.
        stream.set_read_timeout(Some(ANSWER_TIME))?;
        stream.read_to_end(&mut Vec::new())?;
        Ok(())
    }

    /// Makes a control request and returns the answer.
    pub fn request(self, request: &str) -> Result<Vec<u8>> {
        let reply = self.exchange(request).map_err(|cause| Error::io("the overlay does not answer", cause))?;
        match &reply[..] {
            [GRANTED, body @ ..] => Ok(body.to_vec()),
            [REFUSED, refusal @ ..] => fail!(InvalidState, "{}", String::from_utf8_lossy(refusal)),
            _ => fail!(InvalidState, "the overlay ended before it answered"),
        }
    }

    fn exchange(&self, request: &str) -> io::Result<Vec<u8>> {
        let (mut reply_stream, overlays_end) = LocalStream::pair()?;
        socket::send_with_stream(&self.0, request.as_bytes(), overlays_end)?;
        reply_stream.set_read_timeout(Some(ANSWER_TIME))?;
        let mut reply = Vec::new();
        reply_stream.read_to_end(&mut reply)?;
        Ok(reply)
    }
}
