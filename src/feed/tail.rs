//! Follows a file through truncation and rotation, and waits for one that is not there yet.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use super::source::{SourceContext, Stopped};
use super::{Feed, Splitter, read_chunks};
use crate::sys::file::{Access, open_to_read};
use crate::sys::stream::{is_same_file, read_exact_at};

/// Polling also works on network file systems, which report no changes.
const POLL_TIME: Duration = Duration::from_millis(50);
/// How much of a file that is already there is read.
const BACK_BYTES: u64 = 256 << 10;
/// How much is read before checking for a stop.
const TURN_BYTES: u64 = 1 << 20;
/// How much is compared to tell whether a file was rewritten.
const COMPARED_BYTES: usize = 256;

#[derive(PartialEq)]
enum Progress {
    CaughtUp,
    MoreToRead,
}

pub(super) fn run(context: &mut SourceContext, path: &Path, access: Access) -> Result<Infallible, Stopped> {
    let mut followed = FollowedFile::open(path, access).and_then(|file| file.skip_old(&mut context.feed)).ok();
    loop {
        let progress = match take_turn(&mut followed, path, access, &mut context.feed) {
            Ok(progress) => progress,
            Err(cause) => {
                if ![io::ErrorKind::NotFound, io::ErrorKind::WouldBlock].contains(&cause.kind()) {
                    context.store.notify(&format!("hud.tail cannot read {}: {cause}", path.display()));
                }
                Progress::CaughtUp
            }
        };
        if progress == Progress::MoreToRead {
            context.pause(Duration::ZERO)?;
            continue;
        }
        context.note_caught_up();
        if let Some(mut rotated) = followed.take_if(|followed| followed.is_replaced(path)) {
            // The writer may have added its last lines since the read above.
            match rotated.read(&mut context.feed) {
                Ok(Progress::CaughtUp) => context.feed.finish(),
                Ok(Progress::MoreToRead) => followed = Some(rotated),
                Err(_) => context.feed.finish_cut(),
            }
        }
        context.pause(POLL_TIME)?;
    }
}

/// Reads the file, or opens it if it is not open.
fn take_turn(
    followed: &mut Option<FollowedFile>,
    path: &Path,
    access: Access,
    feed: &mut Feed,
) -> io::Result<Progress> {
    if let Some(followed) = followed {
        return followed.read(feed);
    }
    *followed = Some(FollowedFile::open(path, access)?);
    Ok(Progress::MoreToRead)
}

struct FollowedFile {
    file: File,
    /// The last bytes that were read. If they change, the file was rewritten.
    last_bytes: Vec<u8>,
}

impl FollowedFile {
    fn open(path: &Path, access: Access) -> io::Result<Self> {
        Ok(Self { file: open_to_read(path, access)?, last_bytes: Vec::new() })
    }

    /// Moves to the first whole line near the end of a long file.
    fn skip_old(mut self, feed: &mut Feed) -> io::Result<Self> {
        if let Some(start) = self.file.metadata()?.len().checked_sub(BACK_BYTES) {
            self.file.seek(SeekFrom::Start(start))?;
            let cut_line_bytes = BufReader::new((&self.file).take(BACK_BYTES)).skip_until(b'\n')?;
            let position = self.file.seek(SeekFrom::Start(start + cut_line_bytes as u64))?;
            feed.splitter = Splitter::starting_at(position);
        }
        Ok(self)
    }

    fn read(&mut self, feed: &mut Feed) -> io::Result<Progress> {
        if self.was_rewritten() {
            self.file.rewind()?;
            self.last_bytes.clear();
            feed.finish();
        }
        let mut turn = (&self.file).take(TURN_BYTES);
        read_chunks(&mut turn, |bytes| {
            feed.push(bytes);
            self.last_bytes = bytes[bytes.len().saturating_sub(COMPARED_BYTES)..].to_vec();
        })?;
        Ok(if turn.limit() == 0 { Progress::MoreToRead } else { Progress::CaughtUp })
    }

    fn was_rewritten(&self) -> bool {
        // A named pipe has no position, and cannot be rewritten.
        let Ok(position) = (&self.file).stream_position() else { return false };
        let mut present_bytes = vec![0; self.last_bytes.len()];
        let start = position.saturating_sub(self.last_bytes.len() as u64);
        read_exact_at(&self.file, &mut present_bytes, start).is_err() || present_bytes != self.last_bytes
    }

    /// Whether the path now leads to another file.
    fn is_replaced(&self, path: &Path) -> bool {
        let Ok(named) = path.metadata() else { return false };
        !self.file.metadata().is_ok_and(|open| is_same_file(&open, &named))
    }
}
