//! Bytes, in whatever pieces they come, to lines.

use crate::limits;

/// Cuts a stream into lines at `\n` and `\r`. Empty lines are skipped.
#[derive(Default)]
pub struct Splitter {
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
}

impl Splitter {
    /// Hands over each line that `bytes` completes.
    ///
    /// A line that is over the limit is cut one byte past it, so that memory is bounded and the receiver can tell.
    pub fn push(&mut self, bytes: &[u8], mut line: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if !self.partial.is_empty() || end - start > limits::LINE_BYTES {
                self.keep(&bytes[start..end]);
                self.finish(&mut line);
            } else if end > start {
                line(&bytes[start..end]);
            }
            start = end + 1;
        }
        self.keep(&bytes[start..]);
    }

    /// Hands over a last line that has no end.
    pub fn finish(&mut self, mut line: impl FnMut(&[u8])) {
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
