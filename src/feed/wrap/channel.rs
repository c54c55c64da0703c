//! The relay's thread for one of the program's outputs.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::job::ShellJob;
use super::mirror::Mirror;
use super::outputs::{Route, Stream};
use super::relay::Outcome;
use crate::feed::{Client, READ_BYTES, Splitter};
use crate::sync::lock;
use crate::sys::process::Ending;
use crate::sys::procfs::{self, ProcessInfo};
use crate::sys::stream::read_exact_at;
use crate::sys::wait::{Condition, Flag, wait_for_any};
use crate::sys::wrap::output::{WriteWatch, room_in, waiting_bytes};
use crate::sys::wrap::signal::Signal;

/// More than a pseudo-terminal holds. Whatever comes after this much was written after a flush was asked for.
const TERMINAL_BYTES: u64 = 128 << 10;
/// How much of a file's unread end the overlay still gets when the program has ended.
const LAST_FILE_BYTES: u64 = crate::limits::BACKLOG_BYTES as u64;
/// How long small writes are left to gather, so that a program does not pay to wake us for every line.
const GATHER_TIME: Duration = Duration::from_micros(250);
const SMALL_BYTES: usize = 1024;

/// Dropped when all that had been written before the request has been passed on.
type FlushRequest = mpsc::Sender<()>;

pub(super) struct Channel {
    shared: Arc<ChannelShared>,
    requests: mpsc::Sender<FlushRequest>,
    thread: JoinHandle<()>,
}

struct ChannelShared {
    has_request: Flag,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    splitter: Splitter,
    has_program_ended: bool,
    /// `None` while the output is open.
    outcome: Option<Outcome>,
}

impl Channel {
    pub fn start(route: Route, job: ShellJob, overlay: Arc<Client>) -> io::Result<Self> {
        let shared = Arc::new(ChannelShared { has_request: Flag::new()?, state: Mutex::default() });
        let (requests, incoming) = mpsc::channel();
        let copier =
            StreamCopier { shared: shared.clone(), incoming, flush: None, overlay, job, buffer: vec![0; READ_BYTES] };
        let thread = thread::Builder::new().spawn(move || copier.run(route))?;
        Ok(Self { shared, requests, thread })
    }

    pub fn flush(&self, request: FlushRequest) {
        let _ = self.requests.send(request);
        self.shared.has_request.raise();
    }

    pub fn note_program_end(&self) {
        lock(&self.shared.state).has_program_ended = true;
    }

    /// Gives the overlay a last line that has no end. A program that was killed may not have finished it.
    pub fn send_last_line(&self, ending: Ending, overlay: &Client) {
        let splitter = &mut lock(&self.shared.state).splitter;
        if matches!(ending, Ending::Killed(_)) || splitter.seems_cut() {
            splitter.finish(|line| overlay.send_cut(line));
        } else {
            splitter.finish(|line| overlay.send(line));
        }
    }

    /// `None` while something still has the output open.
    pub fn outcome(&self) -> Option<Outcome> {
        lock(&self.shared.state).outcome
    }

    pub fn wait_until_closed(self) {
        let _ = self.thread.join();
    }
}

struct StreamCopier {
    shared: Arc<ChannelShared>,
    incoming: mpsc::Receiver<FlushRequest>,
    flush: Option<Flush>,
    overlay: Arc<Client>,
    job: ShellJob,
    buffer: Vec<u8>,
}

/// A flush that is under way.
struct Flush {
    _requests: Vec<FlushRequest>,
    /// It is over after this much more, even if the program's children keep writing.
    bytes_left: u64,
}

enum Chunk {
    /// This much of the buffer is filled.
    Bytes(usize),
    NotYet,
    End,
}

impl StreamCopier {
    fn run(mut self, route: Route) {
        let outcome = match route {
            Route::File { file, position } => self.follow_file(&file, position),
            Route::Terminal(mirror) => self.copy_to_terminal(mirror),
            Route::Stream(stream) => self.copy_stream(stream),
        };
        // The outcome is in place before the requests that wait are dropped with `self`.
        lock(&self.shared.state).outcome = Some(outcome);
    }

    fn has_program_ended(&self) -> bool {
        lock(&self.shared.state).has_program_ended
    }

    fn show(&self, length: usize) {
        lock(&self.shared.state).splitter.push(&self.buffer[..length], |line| self.overlay.send(line));
    }

    fn take_requests(&self) -> Vec<FlushRequest> {
        self.shared.has_request.lower();
        self.incoming.try_iter().collect()
    }

    /// Reads what is there, without waiting, and begins or ends a flush.
    fn read(&mut self, mut source: &File) -> Chunk {
        if self.flush.is_none() {
            let requests = self.take_requests();
            if !requests.is_empty() {
                let bytes_left = if source.is_terminal() { TERMINAL_BYTES } else { waiting_bytes(source) };
                self.flush = Some(Flush { _requests: requests, bytes_left });
            }
        }
        if !Condition::readable(source).holds() {
            return Chunk::NotYet;
        }
        let Ok(length @ 1..) = source.read(&mut self.buffer) else { return Chunk::End };
        self.show(length);
        // All that the flush waited for was passed on before this read.
        self.flush.take_if(|flush| flush.bytes_left == 0);
        if let Some(flush) = &mut self.flush {
            flush.bytes_left = flush.bytes_left.saturating_sub(length as u64);
        }
        Chunk::Bytes(length)
    }

    fn copy_to_terminal(&mut self, mut mirror: Mirror) -> Outcome {
        // When the real terminal goes, dropping the mirror hangs the program's up too.
        while !Condition::closed(&mirror.real).holds() {
            match self.read(&mirror.master) {
                Chunk::Bytes(length) => {
                    if mirror.write(self.job, &self.buffer[..length]).is_err() {
                        break;
                    }
                    if self.flush.is_none() {
                        mirror.wait(self.job, &self.shared.has_request);
                    }
                }
                Chunk::NotYet => {
                    mirror.copy_modes(self.job);
                    self.flush = None;
                    mirror.wait(self.job, &self.shared.has_request);
                }
                Chunk::End => {
                    mirror.finish(self.job);
                    break;
                }
            }
        }
        Outcome::Delivered
    }

    /// Returning closes the source, so that the program's next write fails as it would have without us.
    fn copy_stream(&mut self, stream: Stream) -> Outcome {
        let mut was_small = false;
        loop {
            let length = match self.read(&stream.source) {
                Chunk::Bytes(length) => length,
                Chunk::End => return Outcome::Delivered,
                Chunk::NotYet => {
                    self.flush = None;
                    let conditions = [
                        Condition::readable(&stream.source),
                        Condition::readable(&self.shared.has_request),
                        Condition::closed(&stream.destination),
                    ];
                    let [_, _, has_reader_left] = wait_for_any(conditions, None);
                    if has_reader_left && !stream.source.is_terminal() {
                        return Outcome::Delivered;
                    }
                    was_small = false;
                    continue;
                }
            };
            let chunk = &self.buffer[..length];
            let had_room = Condition::writable(&stream.destination).holds();
            // A write that waits is cut short only if its reader leaves meanwhile.
            let at_once = (&stream.destination).write(chunk).unwrap_or(0);
            if let Err(cause) = write_all(&stream.destination, &chunk[at_once..]) {
                // The reader may have left before this thread got to fill its pipe.
                let backlog = (length - at_once) as u64 + waiting_bytes(&stream.source);
                let would_overflow = room_in(&stream.destination).is_some_and(|room| backlog > room);
                return self.outcome_of_failure(&stream, &cause, !had_room || at_once > 0 || would_overflow);
            }
            if was_small && length < SMALL_BYTES {
                thread::sleep(GATHER_TIME);
            }
            was_small = length < SMALL_BYTES;
        }
    }

    fn outcome_of_failure(&self, stream: &Stream, cause: &io::Error, was_full: bool) -> Outcome {
        if ![io::ErrorKind::BrokenPipe, io::ErrorKind::ConnectionReset].contains(&cause.kind()) {
            super::say(stream.stderr.as_ref(), &format!("cannot write the program's output: {cause}"));
            return Outcome::WriteFailed;
        }
        // The reader can learn of the program's end before the wrapper has told us.
        if self.has_program_ended() || ProcessInfo::of(self.job.program).is_none_or(|program| program.has_ended) {
            // What fits in the reader's pipe would have been written without an error, whether it was read or not.
            return if was_full { Outcome::ReaderLeft } else { Outcome::Delivered };
        }
        // A pseudo-terminal that closes gives errors but no signal. With no children, the writer is the program.
        if stream.source.is_terminal() && procfs::children_of(self.job.program).is_empty() {
            Signal::PIPE.send_to(self.job.program);
        }
        Outcome::Delivered
    }

    fn follow_file(&mut self, file: &File, mut position: u64) -> Outcome {
        let watch = WriteWatch::new(file);
        loop {
            // The program writes to the file itself, so a flush has nothing to wait for but the last lines.
            let requests = self.take_requests();
            let has_program_ended = self.has_program_ended();
            let Ok(mut end) = file.metadata().map(|metadata| metadata.len()) else { return Outcome::Delivered };
            if end < position {
                position = 0;
            }
            end = end.min(position + LAST_FILE_BYTES);
            let is_idle = position == end;
            while position < end {
                let length = READ_BYTES.min((end - position) as usize);
                if read_exact_at(file, &mut self.buffer[..length], position).is_ok() {
                    self.show(length);
                }
                position += length as u64;
            }
            if has_program_ended {
                self.flush = Some(Flush { _requests: requests, bytes_left: 0 });
                return Outcome::Delivered;
            }
            drop(requests);
            if is_idle {
                watch.wait(&self.shared.has_request);
            } else {
                thread::sleep(GATHER_TIME);
            }
        }
    }
}

/// Writes all, even to an output that another program has made non-blocking.
pub(super) fn write_all(mut destination: &File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match destination.write(bytes) {
            Ok(length) => bytes = &bytes[length..],
            Err(cause) if [io::ErrorKind::WouldBlock, io::ErrorKind::Interrupted].contains(&cause.kind()) => {
                wait_for_any([Condition::writable(destination)], None);
            }
            Err(cause) => return Err(cause),
        }
    }
    Ok(())
}
