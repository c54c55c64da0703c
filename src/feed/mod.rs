//! Lines from outside, to the store. Everything here runs off the frame's thread.

mod client;
#[cfg(feature = "lua")]
mod command;
mod grammar;
mod socket;
#[cfg(feature = "lua")]
mod source;
mod splitter;
mod system;
#[cfg(feature = "lua")]
mod tail;
mod terminal;

use std::io::{self, Read};
use std::net::{SocketAddr, UdpSocket};

pub use self::client::Client;
use self::grammar::{Parsed, Verdict};
pub use self::socket::{Connection, DEFAULT_NAME, Listener};
#[cfg(feature = "lua")]
pub(crate) use self::source::{Source, SourceKind, SourceSpec};
pub use self::splitter::Splitter;
pub use self::system::sample_system;
pub use self::terminal::pseudo_terminal;
use crate::error::{Result, error};
use crate::limits;
use crate::store::{Loss, Store};
use crate::sync::spawn;

/// Starts the line in which a [`Client`] says how many lines it had to drop.
const DROPPED: &str = "\0dropped ";
const READ_BYTES: usize = 64 << 10;

/// Reads one stream of lines into a store: logfmt, JSON, `name: number`, Teleplot, or anything else as the log.
///
/// ```
/// use luahud::{Store, Value, feed::Feed};
///
/// let store = Store::new();
/// let mut feed = Feed::new(store.clone());
/// feed.push(b"fps=60 state=\"in menu\"\nloading le");
/// feed.push(b"vel 2\n");
/// assert_eq!(store.get("fps"), Some(Value::Integer(60)));
/// assert_eq!(store.lines(1), ["loading level 2"]);
/// ```
pub struct Feed {
    splitter: Splitter,
    sink: Sink,
}

struct Sink {
    store: Store,
    parsed: Parsed,
}

impl Sink {
    fn take(&mut self, line: &[u8], time: f64) {
        if line.len() > limits::LINE_BYTES {
            return self.store.table().lose(Loss::LongLine, 1);
        }
        let lossy;
        let line = match str::from_utf8(line) {
            Ok(line) => line,
            Err(_) => {
                lossy = String::from_utf8_lossy(line);
                &lossy
            }
        };
        let line = line.strip_prefix('\u{FEFF}').unwrap_or(line);
        if let Some(Ok(count)) = line.strip_prefix(DROPPED).map(str::parse::<u32>) {
            return self.store.table().lose(Loss::Backlog, count.into());
        }
        let verdict = self.parsed.parse(line);
        let mut table = self.store.table();
        match verdict {
            Verdict::TooDeep => return table.lose(Loss::DeepJson, 1),
            Verdict::Log if !line.trim_ascii().is_empty() => table.log(line),
            Verdict::Log | Verdict::Data => {}
        }
        table.receive(line);
        for (key, value, unit, age) in self.parsed.drain() {
            table.set(key, value, unit, time - age);
        }
    }
}

impl Feed {
    /// A feed into this store.
    pub fn new(store: Store) -> Self {
        Self { splitter: Splitter::default(), sink: Sink { store, parsed: Parsed::default() } }
    }

    /// Puts `prefix` before every key.
    pub fn with_prefix(mut self, prefix: &str) -> Self {
        self.sink.parsed.prefix = prefix.to_owned();
        self
    }

    /// Takes the next bytes of the stream. A line may be split across calls.
    pub fn push(&mut self, bytes: &[u8]) {
        let time = self.sink.store.now();
        self.splitter.push(bytes, |line| self.sink.take(line, time));
    }

    /// Takes a last line that has no line break.
    pub fn finish(&mut self) {
        let time = self.sink.store.now();
        self.splitter.finish(|line| self.sink.take(line, time));
    }

    /// Reads a stream to its end.
    pub fn read_from(&mut self, reader: impl Read) -> io::Result<()> {
        let result = read_chunks(reader, |bytes| self.push(bytes));
        self.finish();
        result
    }

    /// Reads a recording into a [simulated](Store::simulated) store, with its lines `step` seconds apart.
    ///
    /// The store's clock ends at the last line.
    pub fn replay(&mut self, reader: impl Read, step: f64) -> io::Result<()> {
        let mut lines = 0.0;
        let mut take = |line: &[u8]| {
            self.sink.store.set_time(lines * step);
            self.sink.take(line, lines * step);
            lines += 1.0;
        };
        read_chunks(reader, |bytes| self.splitter.push(bytes, &mut take))?;
        self.splitter.finish(take);
        Ok(())
    }
}

/// Hands over what `reader` gives, until it ends or fails.
fn read_chunks(mut reader: impl Read, mut chunk: impl FnMut(&[u8])) -> io::Result<()> {
    let mut buffer = vec![0; READ_BYTES];
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => chunk(&buffer[..count]),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
}

/// Takes lines from UDP packets for as long as the process runs, and returns the address that it bound.
///
/// Packets carry data only, and Teleplot's forms need no `>`.
pub fn listen_udp(address: SocketAddr, store: Store) -> Result<SocketAddr> {
    let unbound = |cause| error!("cannot listen on UDP {address}: {cause}; choose another port");
    let socket = UdpSocket::bind(address).map_err(unbound)?;
    // Room for bursts. The kernel grants what it allows.
    let _ = rustix::net::sockopt::set_socket_recv_buffer_size(&socket, limits::BACKLOG_BYTES);
    let bound = socket.local_addr().map_err(unbound)?;
    spawn("udp", move || {
        let mut feed = Feed::new(store);
        feed.sink.parsed.bare_teleplot = true;
        let mut packet = vec![0; READ_BYTES];
        loop {
            if let Ok(length) = socket.recv(&mut packet) {
                feed.push(&packet[..length]);
                feed.finish();
            }
        }
    })?;
    Ok(bound)
}
