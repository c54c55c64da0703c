//! Bytes, in whatever pieces they come, to lines.

use crate::limits;

/// C, Go and others write out a buffer when it holds a multiple of this, wherever in a line that is.
const BUFFER_BYTES: u64 = 4096;
/// After how many of a burst's first lines the writer may have flushed.
const EARLY_LINES: usize = 8;

/// Cuts a stream into lines at `\n` and `\r`. Empty lines are skipped.
#[derive(Default)]
pub struct Splitter {
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
    /// How many bytes of the stream have come.
    position: u64,
    /// Where the writer may have last flushed. This is empty while the stream is at the end of a line.
    flush_positions: Vec<u64>,
}

impl Splitter {
    /// For a stream whose first bytes were skipped.
    #[cfg(feature = "lua")]
    pub(crate) fn starting_at(position: u64) -> Self {
        Self { position, ..Self::default() }
    }

    /// Hands over each line that `bytes` completes.
    ///
    /// A line that is over the limit is cut one byte past it, so that memory is bounded and the receiver can tell.
    pub fn push(&mut self, bytes: &[u8], mut line: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if !self.partial.is_empty() || end - start > limits::LINE_BYTES {
                self.keep(&bytes[start..end]);
                self.take_partial(&mut line);
            } else if end > start {
                line(&bytes[start..end]);
            }
            start = end + 1;
        }
        self.keep(&bytes[start..]);
        self.advance(bytes);
    }

    fn advance(&mut self, bytes: &[u8]) {
        if self.partial.is_empty() {
            self.flush_positions.clear();
        } else if self.flush_positions.is_empty() {
            // Full buffers have begun, either here or after a few flushed lines that the same read brought along.
            self.flush_positions.push(self.position);
            for end in memchr::memchr_iter(b'\n', bytes).take(EARLY_LINES) {
                self.flush_positions.push(self.position + end as u64 + 1);
            }
        }
        self.position += bytes.len() as u64;
    }

    /// Whether the stream stands in the middle of a line, a whole number of buffers after its start or a flush.
    ///
    /// A stream that ends there is from a program that died with the rest of the line in its buffer.
    pub(crate) fn seems_cut(&self) -> bool {
        let is_whole_buffers_back = |start: &u64| (self.position - start).is_multiple_of(BUFFER_BYTES);
        !self.partial.is_empty()
            && (is_whole_buffers_back(&0) || self.flush_positions.iter().any(is_whole_buffers_back))
    }

    /// Hands over a last line that has no end. What is pushed next starts a new stream.
    pub fn finish(&mut self, line: impl FnMut(&[u8])) {
        self.take_partial(line);
        self.position = 0;
        self.flush_positions.clear();
    }

    fn take_partial(&mut self, mut line: impl FnMut(&[u8])) {
        if !self.partial.is_empty() {
            line(&self.partial);
            self.partial.clear();
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = limits::LINE_BYTES + 1 - self.partial.len();
        self.partial.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }
}
