//! The most recent lines, within a limit of count and of bytes.

use std::collections::VecDeque;

use crate::limits;

/// Lines lie end to end in one buffer, so that adding one allocates nothing.
#[derive(Default)]
pub(super) struct Lines {
    bytes: VecDeque<u8>,
    /// Where each line starts, counted in bytes from the first line ever.
    starts: VecDeque<u64>,
    /// How many bytes were ever added.
    end: u64,
    /// How many lines were ever added.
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
    pub fn starting_at(&self, number: u64) -> impl Iterator<Item = String> {
        let first_index = number.saturating_sub(self.first()) as usize;
        (first_index..self.starts.len()).map(|index| self.line(index))
    }

    fn line(&self, index: usize) -> String {
        let forgotten_bytes = self.end - self.bytes.len() as u64;
        let start = self.starts[index] - forgotten_bytes;
        let end = self.starts.get(index + 1).unwrap_or(&self.end) - forgotten_bytes;
        let bytes = self.bytes.range(start as usize..end as usize).copied().collect();
        String::from_utf8(bytes).unwrap_or_default()
    }
}
