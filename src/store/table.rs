//! Everything in a store, behind its lock.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::lines::Lines;
use super::notices::Notices;
use super::order::NaturalKey;
use super::{Loss, Reading, Sample, Value};
use crate::limits;
use crate::sys::clock::Tick;

/// How many globs have their matches remembered.
const MAX_GLOBS: usize = 64;
/// One in so many samples is looked at to estimate the age of all. A prime does not fall in step with their lengths.
const SAMPLING_STEP: usize = 1021;

/// The time that all values get which are set during one tick.
#[derive(Default)]
pub(super) struct SharedTime {
    pub tick: Tick,
    pub seconds: f64,
}

pub(super) struct Entry {
    pub reading: Reading,
    pub history: VecDeque<Sample>,
}

#[derive(Default)]
pub(crate) struct Table {
    pub(super) entries: FxHashMap<Arc<str>, Entry>,
    sorted: BTreeSet<NaturalKey>,
    /// What each recent glob matches. A new key empties this.
    matches: FxHashMap<String, Arc<[Arc<str>]>>,
    pub(super) shared_time: SharedTime,
    text_bytes: usize,
    /// Samples that all histories have room for.
    history_room: usize,
    pub(super) log: Lines,
    /// Every line that came, understood or not.
    pub(super) received: Lines,
    pub(super) lines_dropped: u64,
    pub(super) notices: Notices,
}

impl Table {
    #[inline(always)]
    pub fn set(&mut self, key: &str, value: Value, unit: &str, time: f64) {
        let Some(entry) = self.entries.get_mut(key) else { return self.insert(key, value, unit, time) };
        let reading = &mut entry.reading;
        let text_bytes = self.text_bytes + value.text_bytes() - reading.value.text_bytes();
        if text_bytes > limits::VALUE_BYTES {
            return self.lose(Loss::TextValues, 1);
        }
        self.text_bytes = text_bytes;
        let is_new_unit = match &reading.unit {
            Some(old_unit) => **old_unit != *unit,
            None => !unit.is_empty(),
        };
        if is_new_unit {
            reading.unit = (!unit.is_empty()).then(|| unit.into());
        }
        // Threads read the clock before they get the lock, and senders give times of their own.
        let time = if time < reading.time { reading.time } else { time };
        reading.interval = if time > reading.time { time - reading.time } else { reading.interval };
        let number = value.number();
        reading.has_changed |= reading.value != value;
        reading.value = value;
        reading.time = time;
        let Some(value) = number else { return };
        let history = &mut entry.history;
        if history.len() == limits::KEY_SAMPLES {
            history.pop_front();
        }
        let room = history.capacity();
        if history.len() == room {
            history.reserve_exact((room / 4).max(4).min(limits::KEY_SAMPLES - room));
            self.history_room += history.capacity() - room;
        }
        history.push_back(Sample { time, value });
        if self.history_room * size_of::<Sample>() > limits::HISTORY_BYTES {
            self.forget_oldest_samples();
        }
    }

    #[cold]
    #[inline(never)]
    fn insert(&mut self, key: &str, value: Value, unit: &str, time: f64) {
        if self.entries.len() >= limits::KEYS {
            return self.lose(Loss::Keys, 1);
        }
        if key.len() > limits::KEY_BYTES {
            return self.lose(Loss::LongKey, 1);
        }
        if self.text_bytes + value.text_bytes() > limits::VALUE_BYTES {
            return self.lose(Loss::TextValues, 1);
        }
        self.text_bytes += value.text_bytes();
        let reading = Reading { value: value.clone(), unit: None, time, interval: 0.0, has_changed: false };
        let shared: Arc<str> = key.into();
        self.entries.insert(shared.clone(), Entry { reading, history: VecDeque::new() });
        self.sorted.insert(NaturalKey(shared));
        self.matches.clear();
        self.set(key, value, unit, time);
    }

    /// Frees about the oldest third of all samples.
    #[cold]
    fn forget_oldest_samples(&mut self) {
        let samples = self.entries.values().flat_map(|entry| &entry.history);
        let mut times: Vec<f64> = samples.step_by(SAMPLING_STEP).map(|sample| sample.time).collect();
        times.sort_by(f64::total_cmp);
        let cutoff = times.get(times.len() / 3).copied().unwrap_or(f64::MAX);
        self.history_room = 0;
        for Entry { history, .. } in self.entries.values_mut() {
            let older = history.partition_point(|sample| sample.time < cutoff);
            let as_old = history.partition_point(|sample| sample.time <= cutoff) - older;
            history.drain(..older + as_old / 2);
            history.shrink_to_fit();
            self.history_room += history.capacity();
        }
    }

    pub fn log(&mut self, line: &str) {
        self.log.push(line);
    }

    pub fn receive(&mut self, line: &str) {
        self.received.push(line);
    }

    pub(super) fn keys(&mut self, glob: &str) -> Arc<[Arc<str>]> {
        if let Some(keys) = self.matches.get(glob) {
            return keys.clone();
        }
        let pattern = WildMatch::new(glob);
        let literal_start = glob.split(['*', '?']).next().unwrap_or(glob);
        // Keys that start alike lie together only up to a digit, since numbers sort by their length first.
        let prefix = literal_start.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut keys = Vec::new();
        for NaturalKey(key) in self.sorted.range(NaturalKey(prefix.into())..) {
            if !key.starts_with(prefix) {
                break;
            }
            if pattern.matches(key) {
                keys.push(key.clone());
            }
        }
        let keys: Arc<[_]> = keys.into();
        if self.matches.len() == MAX_GLOBS {
            self.matches.clear();
        }
        self.matches.insert(glob.to_owned(), keys.clone());
        keys
    }

    #[cold]
    pub fn lose(&mut self, loss: Loss, count: u64) {
        if matches!(loss, Loss::LongLine | Loss::DeepJson | Loss::Backlog) {
            self.lines_dropped += count;
        }
        self.notices.lose(loss, count);
    }
}
