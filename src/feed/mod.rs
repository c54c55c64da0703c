//! Lines from outside, to the store. Everything here runs off the frame's thread.

mod client;
#[cfg(feature = "lua")]
mod command;
mod grammar;
#[cfg(feature = "cli")]
pub mod process;
mod process_tree;
mod socket;
#[cfg(feature = "lua")]
mod source;
mod splitter;
mod system;
#[cfg(feature = "lua")]
mod tail;
#[cfg(feature = "cli")]
pub mod wrap;

use std::io::{self, Read};
use std::net::{SocketAddr, UdpSocket};

pub use self::client::Client;
pub use self::grammar::line_from_words;
use self::grammar::{LineKind, LineParser};
pub use self::socket::{Connection, DEFAULT_NAME, Listener, running_overlays};
#[cfg(feature = "lua")]
pub(crate) use self::source::{Source, SourceKind, SourceSpec};
pub use self::splitter::Splitter;
pub use self::system::sample_system;
use crate::error::{Error, Result};
use crate::store::{Loss, Store};
pub use crate::sys::pty::pseudo_terminal;
use crate::sys::spawn::spawn;
use crate::{limits, sys};

/// Starts the line in which a [`Client`] says how many lines it had to drop.
const DROPPED_MARK: &str = "\0dropped ";
/// Goes before a line whose end may be missing. Such a line is only logged, since `hp=1` may be the start of `hp=100`.
const CUT_MARK: &str = "\0cut ";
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
    writer: StoreWriter,
}

/// Puts whole lines into a store.
struct StoreWriter {
    store: Store,
    parser: LineParser,
}

impl StoreWriter {
    fn write(&mut self, line: &[u8], time: f64) {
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
        if line.starts_with('\0') {
            if let Some(Ok(count)) = line.strip_prefix(DROPPED_MARK).map(str::parse::<u32>) {
                return self.store.table().lose(Loss::Backlog, count.into());
            }
            if let Some(cut_line) = line.strip_prefix(CUT_MARK) {
                return self.write_cut(cut_line.as_bytes());
            }
        }
        let kind = self.parser.parse(line);
        let mut table = self.store.table();
        match kind {
            LineKind::TooDeep => return table.lose(Loss::DeepJson, 1),
            LineKind::Log if !line.trim_ascii().is_empty() => table.log(line),
            LineKind::Log | LineKind::Data => {}
        }
        table.receive(line);
        for field in self.parser.take_fields() {
            table.set(field.key, field.value, field.unit, time - field.age);
        }
    }

    #[cold]
    fn write_cut(&mut self, line: &[u8]) {
        if line.len() > limits::LINE_BYTES {
            self.store.table().lose(Loss::LongLine, 1);
        } else if !line.trim_ascii().is_empty() {
            self.store.table().log(&String::from_utf8_lossy(line));
        }
    }
}

impl Feed {
    /// A feed into this store.
    pub fn new(store: Store) -> Self {
        Self { splitter: Splitter::default(), writer: StoreWriter { store, parser: LineParser::default() } }
    }

    /// Puts `prefix` before every key.
    pub fn with_prefix(mut self, prefix: &str) -> Self {
        self.writer.parser.prefix = prefix.to_owned();
        self
    }

    /// Takes the next bytes of the stream. A line may be split across calls.
    pub fn push(&mut self, bytes: &[u8]) {
        let time = self.writer.store.now();
        self.splitter.push(bytes, |line| self.writer.write(line, time));
    }

    /// Ends the stream, and takes a last line that has no line break.
    ///
    /// If the stream ends just where a C program's buffer would, that program has probably crashed in the middle of
    /// the line. The line is then only logged.
    pub fn finish(&mut self) {
        if self.splitter.seems_cut() {
            return self.finish_cut();
        }
        let time = self.writer.store.now();
        self.splitter.finish(|line| self.writer.write(line, time));
    }

    /// Ends a stream that was broken off. A last line that has no line break is only logged.
    pub fn finish_cut(&mut self) {
        self.splitter.finish(|line| self.writer.write_cut(line));
    }

    /// Reads a stream to its end.
    pub fn read_from(&mut self, reader: impl Read) -> io::Result<()> {
        let result = read_chunks(reader, |bytes| self.push(bytes));
        match result {
            Ok(()) => self.finish(),
            Err(_) => self.finish_cut(),
        }
        result
    }

    /// Reads a recording into a [simulated](Store::simulated) store, with its lines `step` seconds apart.
    ///
    /// The store's clock ends at the last line.
    pub fn replay(&mut self, reader: impl Read, step: f64) -> io::Result<()> {
        let mut lines = 0.0;
        let mut write_next = |line: &[u8]| {
            self.writer.store.set_time(lines * step);
            self.writer.write(line, lines * step);
            lines += 1.0;
        };
        read_chunks(reader, |bytes| self.splitter.push(bytes, &mut write_next))?;
        if self.splitter.seems_cut() {
            self.finish_cut();
        } else {
            self.splitter.finish(write_next);
        }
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
    let unbound = |cause| Error::io(format!("cannot listen on UDP {address}"), cause).with_cure("choose another port");
    let socket = UdpSocket::bind(address).map_err(unbound)?;
    sys::socket::enlarge_receive_buffer(&socket, limits::BACKLOG_BYTES);
    let bound = socket.local_addr().map_err(unbound)?;
    spawn("udp", move || {
        let mut feed = Feed::new(store);
        feed.writer.parser.takes_bare_teleplot = true;
        let mut packet = vec![0; READ_BYTES];
        loop {
            if let Ok(length) = socket.recv(&mut packet) {
                feed.push(&packet[..length]);
                // A packet comes whole, so its last line is complete.
                feed.push(b"\n");
            }
        }
    })?;
    Ok(bound)
}
