//! Sends lines to an overlay in another process, without ever waiting for it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::DROPPED_MARK;
use crate::limits;
use crate::store::Value;
use crate::sync::lock;
use crate::sys::per_process::PerProcess;
use crate::sys::socket::{self, LocalStream};
use crate::sys::spawn::spawn;

/// How long a client that found no overlay waits before it looks again.
const RETRY_TIME: Duration = Duration::from_millis(250);
/// How long dropping a client waits for its last lines to leave.
const FLUSH_TIME: Duration = Duration::from_millis(200);

/// Sends to a running `luahud` without blocking, and does nothing while there is none.
///
/// It connects when an overlay starts, and again when one restarts. If the overlay stalls, lines wait up to a limit,
/// and the overlay is told how many were dropped past it. It goes on working in a forked child.
///
/// ```
/// let client = luahud::feed::Client::new("an-overlay-that-is-not-running");
/// client.set("frame_ms", 16.4);
/// client.send("level 2 loaded");
/// ```
pub struct Client(PerProcess<OutboxOwner>);

impl Client {
    /// A client of the overlay with this name, usually [`DEFAULT_NAME`](super::DEFAULT_NAME).
    pub fn new(name: &str) -> Self {
        Self::start(Recipient::Named(name.to_owned()))
    }

    /// A client of whatever reads the other end of `stream`.
    pub fn to(stream: LocalStream) -> Self {
        Self::start(Recipient::Stream(Arc::new(stream)))
    }

    fn start(target: Recipient) -> Self {
        let outbox = Outbox::new(target, SendTiming::ByThread);
        outbox.start_thread(&mut lock(&outbox.queue));
        Self(PerProcess::new(OutboxOwner(outbox)))
    }

    fn outbox(&self) -> &Arc<Outbox> {
        let OutboxOwner(outbox) =
            self.0.get(|OutboxOwner(parents)| OutboxOwner(Outbox::new(parents.target.clone(), SendTiming::AtOnce)));
        outbox
    }

    /// Sends one line, in any form of the line grammar.
    pub fn send(&self, line: impl AsRef<[u8]>) {
        self.outbox().send(line.as_ref());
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

    /// Sends a line whose end may be missing, to be logged and nothing more.
    #[cfg(feature = "cli")]
    pub(crate) fn send_cut(&self, line: &[u8]) {
        self.send([super::CUT_MARK.as_bytes(), line].concat());
    }

    /// Takes no more lines, and gives those that wait this long to leave.
    #[cfg(feature = "cli")]
    pub(crate) fn close(&self, time: Duration) {
        self.outbox().close(time);
    }
}

#[derive(Clone)]
enum Recipient {
    Named(String),
    Stream(Arc<LocalStream>),
}

#[derive(PartialEq)]
enum SendTiming {
    /// Every line goes through the queue, so the caller makes no system call.
    ByThread,
    /// A line is written by its caller if the socket has room. Forked children tend to end with `_exit`, which would
    /// lose what waits in the queue.
    AtOnce,
}

/// The lines of one process, on their way out.
struct Outbox {
    target: Recipient,
    timing: SendTiming,
    queue: Mutex<Queue>,
    queue_changed: Condvar,
    /// The thread locks this only while the queue says that it is sending, so a caller never waits for it.
    link: Mutex<ClientLink>,
}

/// Closes the outbox when the client is dropped, which ends the thread that shares it.
struct OutboxOwner(Arc<Outbox>);

impl Drop for OutboxOwner {
    fn drop(&mut self) {
        self.0.close(FLUSH_TIME);
    }
}

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    /// How many lines found no room since the overlay was last told.
    dropped_lines: u32,
    has_thread: bool,
    is_sending: bool,
    is_closed: bool,
}

impl Queue {
    fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.dropped_lines == 0
    }

    fn is_idle(&self) -> bool {
        self.is_empty() && !self.is_sending
    }
}

#[derive(Default)]
struct ClientLink {
    stream: Option<Arc<LocalStream>>,
    last_try: Option<Instant>,
}

impl ClientLink {
    /// The stream, after connecting if that is due.
    fn stream(&mut self, target: &Recipient) -> Option<&LocalStream> {
        if self.stream.is_none() && self.last_try.is_none_or(|time| time.elapsed() >= RETRY_TIME) {
            self.stream = match target {
                Recipient::Named(name) => super::socket::connect_without_waiting(name).map(Arc::new),
                Recipient::Stream(stream) => Some(stream.clone()),
            };
            self.last_try = Some(Instant::now());
        }
        self.stream.as_deref()
    }
}

impl Outbox {
    fn new(target: Recipient, timing: SendTiming) -> Arc<Self> {
        Arc::new(Self {
            target,
            timing,
            queue: Mutex::default(),
            queue_changed: Condvar::new(),
            link: Mutex::default(),
        })
    }

    fn start_thread(self: &Arc<Self>, queue: &mut Queue) {
        let outbox = self.clone();
        queue.has_thread = spawn("client", move || outbox.deliver()).is_ok();
        queue.is_closed = !queue.has_thread;
    }

    fn send(self: &Arc<Self>, line: &[u8]) {
        let mut queue = lock(&self.queue);
        if queue.is_closed {
            return;
        }
        let was_idle = queue.is_idle();
        if queue.bytes.len() + line.len() >= limits::BACKLOG_BYTES {
            queue.dropped_lines = queue.dropped_lines.saturating_add(1);
        } else {
            queue.bytes.extend_from_slice(line);
            queue.bytes.push(b'\n');
        }
        if !was_idle {
            return;
        }
        if self.timing == SendTiming::AtOnce {
            self.send_what_fits(&mut queue.bytes);
            if queue.is_empty() {
                return;
            }
            if !queue.has_thread {
                self.start_thread(&mut queue);
            }
        }
        drop(queue);
        self.queue_changed.notify_all();
    }

    /// Takes out of `bytes` all that need not wait for room in the socket.
    fn send_what_fits(&self, bytes: &mut Vec<u8>) {
        let mut link = lock(&self.link);
        let Some(stream) = link.stream(&self.target) else { return bytes.clear() };
        match socket::send_without_waiting(stream, bytes) {
            Ok(length) => _ = bytes.drain(..length),
            Err(cause) if cause.kind() == std::io::ErrorKind::WouldBlock => {}
            Err(_) => {
                link.stream = None;
                bytes.clear();
            }
        }
    }

    fn deliver(&self) {
        let mut batch = Vec::new();
        while let Some(mut queue) = self.wait_for_lines() {
            batch.clear();
            std::mem::swap(&mut batch, &mut queue.bytes);
            let dropped_lines = std::mem::take(&mut queue.dropped_lines);
            queue.is_sending = true;
            drop(queue);
            if dropped_lines > 0 {
                batch.extend(format!("{DROPPED_MARK}{dropped_lines}\n").bytes());
            }
            let mut link = lock(&self.link);
            if let Some(stream) = link.stream(&self.target)
                && send_in_whole_lines(stream, &batch).is_err()
            {
                link.stream = None;
            }
        }
    }

    /// `None` once the outbox is closed and empty.
    fn wait_for_lines(&self) -> Option<MutexGuard<'_, Queue>> {
        let mut queue = lock(&self.queue);
        queue.is_sending = false;
        self.queue_changed.notify_all();
        let must_wait = |queue: &mut Queue| queue.is_empty() && !queue.is_closed;
        queue = self.queue_changed.wait_while(queue, must_wait).unwrap_or_else(PoisonError::into_inner);
        if queue.is_empty() { None } else { Some(queue) }
    }

    fn close(&self, time: Duration) {
        let mut queue = lock(&self.queue);
        queue.is_closed = true;
        self.queue_changed.notify_all();
        drop(self.queue_changed.wait_timeout_while(queue, time, |queue| queue.has_thread && !queue.is_idle()));
    }
}

/// Ends each write with a line, so that a sender which is killed between two leaves no line cut.
fn send_in_whole_lines(stream: &LocalStream, mut lines: &[u8]) -> std::io::Result<()> {
    while !lines.is_empty() {
        let most = lines.len().min(socket::ATOMIC_BYTES);
        let length = memchr::memrchr(b'\n', &lines[..most]).map_or(most, |end| end + 1);
        socket::send_all(stream, &lines[..length])?;
        lines = &lines[length..];
    }
    Ok(())
}
