//! Follows a file through truncation and rotation, and waits for one that is not there yet.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use super::source::Task;
use super::{Feed, read_chunks};
use crate::sys::file::{Access, open_to_read};

/// Polling also works on network file systems, which report no changes.
const POLL_TIME: Duration = Duration::from_millis(50);
/// How much of a file that is already there is read.
const BACK_BYTES: u64 = 256 << 10;
/// How much is read before checking for a stop.
const TURN_BYTES: u64 = 1 << 20;

struct Open {
    file: File,
    /// The last bytes that were read. If they change, the file was rewritten.
    ending: Vec<u8>,
}

pub(super) fn run(mut task: Task, path: &Path, access: Access) {
    let mut open = Open::new(path, access).and_then(Open::skip_old).ok();
    loop {
        let result = match &mut open {
            Some(open) => open.read(&mut task.feed),
            None => Open::new(path, access).map(|new| open.replace(new).is_none()),
        };
        let is_busy = match result {
            Ok(is_busy) => is_busy,
            Err(cause) if [io::ErrorKind::NotFound, io::ErrorKind::WouldBlock].contains(&cause.kind()) => false,
            Err(cause) => {
                task.store.notify(&format!("hud.tail cannot read {}: {cause}", path.display()));
                false
            }
        };
        if !is_busy {
            task.unsettled = None;
            if open.take_if(|open| open.is_replaced(path)).is_some_and(|mut old| old.read(&mut task.feed).is_ok()) {
                task.feed.finish();
            }
        }
        if !task.wait(None, Some(if is_busy { Duration::ZERO } else { POLL_TIME })) {
            return;
        }
    }
}

impl Open {
    fn new(path: &Path, access: Access) -> io::Result<Self> {
        Ok(Self { file: open_to_read(path, access)?, ending: Vec::new() })
    }

    fn skip_old(mut self) -> io::Result<Self> {
        if let Some(start) = self.file.metadata()?.len().checked_sub(BACK_BYTES) {
            self.file.seek(SeekFrom::Start(start))?;
            let cut_line = BufReader::new(&self.file).skip_until(b'\n')?;
            self.file.seek(SeekFrom::Start(start + cut_line as u64))?;
        }
        Ok(self)
    }

    /// Reads what is new. Says whether there may be more.
    fn read(&mut self, feed: &mut Feed) -> io::Result<bool> {
        if let Ok(position) = self.file.stream_position() {
            let mut now = vec![0; self.ending.len()];
            if self.file.read_exact_at(&mut now, position.saturating_sub(self.ending.len() as u64)).is_err()
                || now != self.ending
            {
                self.file.rewind()?;
                self.ending.clear();
                feed.finish();
            }
        }
        let mut turn = (&self.file).take(TURN_BYTES);
        read_chunks(&mut turn, |bytes| {
            feed.push(bytes);
            self.ending = bytes[bytes.len().saturating_sub(256)..].to_vec();
        })?;
        Ok(turn.limit() == 0)
    }

    fn is_replaced(&self, path: &Path) -> bool {
        let identity = |about: io::Result<std::fs::Metadata>| about.ok().map(|about| (about.dev(), about.ino()));
        identity(path.metadata()).is_some_and(|named| Some(named) != identity(self.file.metadata()))
    }
}
