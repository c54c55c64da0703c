//! The most recent lines, within a limit of count and of bytes.

use std::collections::VecDeque;

use crate::limits;

/// Lines lie end to end in one buffer, so that adding one allocates nothing.
#[derive(Default)]
pub(super) struct Lines {
    bytes: VecDeque<u8>,
    /// Where each line starts, counted in bytes from the first line ever.
    starts: VecDeque<u64>,
    /// Bytes, and lines, ever added.
    end: u64,
    pub total: u64,
}

impl Lines {
    pub fn push(&mut self, line: &str) {
        let line = &line[..line.floor_char_boundary(limits::LINE_BYTES)];
        while self.starts.len() >= limits::LOG_LINES || self.bytes.len() + line.len() > limits::LOG_BYTES {
            self.starts.pop_front();
            let kept = self.end - self.starts.front().unwrap_or(&self.end);
            self.bytes.drain(..self.bytes.len() - kept as usize);
        }
        self.bytes.extend(line.as_bytes());
        self.starts.push_back(self.end);
        self.end += line.len() as u64;
        self.total += 1;
    }

    /// The number of the oldest line that is kept.
    pub fn first(&self) -> u64 {
        self.total - self.starts.len() as u64
    }

    /// The kept lines from this number on.
    pub fn from(&self, number: u64) -> impl Iterator<Item = String> {
        let base = self.end - self.bytes.len() as u64;
        (number.saturating_sub(self.first()) as usize..self.starts.len()).map(move |index| {
            let (start, end) = (self.starts[index] - base, self.starts.get(index + 1).unwrap_or(&self.end) - base);
            let bytes = self.bytes.range(start as usize..end as usize).copied().collect();
            String::from_utf8(bytes).unwrap_or_default()
        })
    }
}
