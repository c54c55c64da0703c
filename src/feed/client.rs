//! Sends lines to an overlay in another process, without ever waiting for it.

use std::os::unix::net::UnixStream;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::net::SendFlags;

use super::{Connection, DROPPED};
use crate::limits;
use crate::store::Value;
use crate::sync::{lock, spawn};

const RETRY_TIME: Duration = Duration::from_millis(250);
/// How long dropping a client waits for its last lines to leave.
const FLUSH_TIME: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    dropped: u32,
    is_sending: bool,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// Sends to a running `luahud` without blocking, and does nothing while there is none.
///
/// It connects when an overlay starts, and again when one restarts. If the overlay stalls, lines wait up to a limit,
/// and the overlay is told how many were dropped past it.
///
/// ```
/// let client = luahud::feed::Client::new("an-overlay-that-is-not-running");
/// client.set("frame_ms", 16.4);
/// client.send("level 2 loaded");
/// ```
pub struct Client(Arc<Shared>);

impl Client {
    /// A client of the overlay with this name, usually [`DEFAULT_NAME`](super::DEFAULT_NAME).
    pub fn new(name: &str) -> Self {
        let name = name.to_owned();
        Self::start(move || Connection::open(&name).ok().map(|connection| connection.0))
    }

    /// A client of whatever reads the other end of `stream`.
    pub fn to(stream: UnixStream) -> Self {
        let mut stream = Some(stream);
        Self::start(move || stream.take())
    }

    fn start(connect: impl FnMut() -> Option<UnixStream> + Send + 'static) -> Self {
        let shared = Arc::new(Shared::default());
        let for_thread = shared.clone();
        lock(&shared.queue).is_closed = spawn("client", move || for_thread.deliver(connect)).is_err();
        Self(shared)
    }

    /// Sends one line, in any form of the line grammar.
    pub fn send(&self, line: impl AsRef<[u8]>) {
        let (line, mut queue) = (line.as_ref(), lock(&self.0.queue));
        if queue.bytes.len() + line.len() >= limits::BACKLOG_BYTES || queue.is_closed {
            queue.dropped = queue.dropped.saturating_add(1);
            return;
        }
        let was_idle = queue.bytes.is_empty() && !queue.is_sending;
        queue.bytes.extend_from_slice(line);
        queue.bytes.push(b'\n');
        drop(queue);
        if was_idle {
            self.0.changed.notify_all();
        }
    }

    /// Sends one value.
    pub fn set(&self, key: &str, value: impl Into<Value>) {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let json = match value.into() {
            Value::Text(text) => quoted(&text),
            Value::Number(number) => format!("{number:?}").replace("inf", "Infinity"),
            other => other.to_string(),
        };
        self.send(format!("{{{}:{json}}}", quoted(key)));
    }
}

impl Shared {
    fn deliver(&self, mut connect: impl FnMut() -> Option<UnixStream>) {
        let (mut stream, mut next_try, mut batch) = (None, Instant::now(), Vec::new());
        loop {
            let mut queue = lock(&self.queue);
            queue.is_sending = false;
            self.changed.notify_all();
            let is_idle = |queue: &mut Queue| queue.bytes.is_empty() && !queue.is_closed;
            queue = self.changed.wait_while(queue, is_idle).unwrap_or_else(PoisonError::into_inner);
            if queue.bytes.is_empty() {
                return;
            }
            batch.clear();
            std::mem::swap(&mut batch, &mut queue.bytes);
            if queue.dropped > 0 {
                batch.extend(format!("{DROPPED}{}\n", std::mem::take(&mut queue.dropped)).bytes());
            }
            queue.is_sending = true;
            drop(queue);
            if stream.is_none() && Instant::now() >= next_try {
                (stream, next_try) = (connect(), Instant::now() + RETRY_TIME);
            }
            stream = stream.filter(|stream| send_all(stream, &batch).is_ok());
        }
    }
}

/// A closed socket must not raise SIGPIPE in a host that has not asked for it.
fn send_all(stream: &UnixStream, mut bytes: &[u8]) -> rustix::io::Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[rustix::io::retry_on_intr(|| rustix::net::send(stream, bytes, SendFlags::NOSIGNAL))?..];
    }
    Ok(())
}

impl Drop for Client {
    fn drop(&mut self) {
        let mut queue = lock(&self.0.queue);
        queue.is_closed = true;
        self.0.changed.notify_all();
        drop(self.0.changed.wait_timeout_while(queue, FLUSH_TIME, |queue| queue.is_sending || !queue.bytes.is_empty()));
    }
}
