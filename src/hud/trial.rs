//! When a script's files on disk are next tried.

use std::time::{Duration, Instant};

use crate::store::Store;

/// The kernel reports that a file is closed just before it stops counting the writer, and reports nothing after.
const FIRST_RETRY: Duration = Duration::from_millis(4);

pub(super) enum NextTrial {
    Now,
    /// When a file is next saved.
    OnSave,
    /// Or when one of these keys, which a refused version found no value for, gets one.
    OnKey(Vec<String>),
    /// Or this long after a file was found half saved.
    After(Instant, Duration),
}

impl NextTrial {
    /// If a trial is due, takes note that it starts, and returns how long to wait should it find a file half saved.
    pub fn take(&mut self, store: &Store) -> Option<Duration> {
        let wait = match self {
            Self::Now => FIRST_RETRY,
            Self::OnKey(keys) if keys.iter().any(|key| store.reading(key).is_some()) => FIRST_RETRY,
            Self::After(since, wait) if since.elapsed() >= *wait => 2 * *wait,
            _ => return None,
        };
        *self = Self::OnSave;
        Some(wait)
    }

    /// Plans another trial, unless one has been asked for meanwhile.
    pub fn plan(&mut self, next: Self) {
        if !matches!(self, Self::Now) {
            *self = next;
        }
    }
}
