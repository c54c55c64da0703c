//! Values, their histories, and the log. They live outside Lua, and any thread may use them.

#[cfg(feature = "lua")]
mod draft;
mod history;
mod lines;
mod notices;
mod order;
mod table;
mod value;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::Instant;

pub use self::history::{Sample, Stats};
use self::notices::Counts;
pub(crate) use self::notices::{DueNotices, Loss};
use self::order::NaturalKey;
use self::table::SharedTime;
pub(crate) use self::table::Table;
pub use self::value::Value;
use crate::sync::lock;
use crate::sys::clock::Tick;
use crate::sys::per_process::PerProcess;

/// The latest value of a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The value.
    pub value: Value,
    /// The unit that came with it, such as `ms`.
    pub unit: Option<Arc<str>>,
    /// When it came, in seconds on the store's clock.
    pub time: f64,
    /// The seconds between that and the last value that came earlier, or 0.
    pub interval: f64,
    /// Whether the key has ever had another value.
    pub has_changed: bool,
}

#[derive(Clone)]
enum Clock {
    Real(Instant),
    /// The bits of a number of seconds.
    Simulated(Arc<AtomicU64>),
}

/// Asks for fresh values of the built-in keys.
type SampleRequest = Box<dyn Fn() + Send + Sync>;

struct StoreShared {
    table: PerProcess<Mutex<Table>>,
    clock: Clock,
    /// The store that a draft reads through to.
    parent: Option<Store>,
    /// Called before the built-in figures are read.
    sample_request: OnceLock<SampleRequest>,
}

/// A handle that does not keep its store alive.
#[derive(Clone)]
pub(crate) struct WeakStore(Weak<StoreShared>);

impl WeakStore {
    pub fn upgrade(&self) -> Option<Store> {
        self.0.upgrade().map(Store)
    }
}

/// A handle to a HUD's values and log. It is cheap to clone, works from any thread, and never waits for a frame.
///
/// A forked child has a store of its own. That starts as a copy, or empty if another thread was using the store.
///
/// ```
/// use luahud::{Store, Value};
///
/// let store = Store::new();
/// let from_a_thread = store.clone();
/// std::thread::spawn(move || from_a_thread.set("player.hp", 80)).join().unwrap();
/// assert_eq!(store.get("player.hp"), Some(Value::Integer(80)));
/// ```
#[derive(Clone)]
pub struct Store(Arc<StoreShared>);

impl Default for Store {
    fn default() -> Self {
        Self::new()
    }
}

impl Store {
    /// An empty store whose clock starts now.
    pub fn new() -> Self {
        Self::with(Clock::Real(Instant::now()), None)
    }

    /// An empty store whose clock moves only with [`set_time`](Self::set_time), so that results repeat.
    pub fn simulated() -> Self {
        Self::with(Clock::Simulated(Arc::default()), None)
    }

    fn with(clock: Clock, parent: Option<Self>) -> Self {
        let table = PerProcess::new(Mutex::default());
        Self(Arc::new(StoreShared { table, clock, parent, sample_request: OnceLock::new() }))
    }

    /// The store's clock, in seconds.
    #[inline]
    pub fn now(&self) -> f64 {
        match &self.0.clock {
            Clock::Real(start) => start.elapsed().as_secs_f64(),
            Clock::Simulated(bits) => f64::from_bits(bits.load(Relaxed)),
        }
    }

    /// Moves a simulated clock. A real one ignores this.
    pub fn set_time(&self, seconds: f64) {
        if let Clock::Simulated(bits) = &self.0.clock {
            bits.store(seconds.to_bits(), Relaxed);
        }
    }

    pub(crate) fn is_simulated(&self) -> bool {
        matches!(self.0.clock, Clock::Simulated(_))
    }

    #[inline]
    pub(crate) fn table(&self) -> MutexGuard<'_, Table> {
        lock(self.0.table.get(inherit_table))
    }

    /// Sets a value. A number also joins the key's history.
    ///
    /// Values that are set within one tick of the scheduler, a few milliseconds, share the time of the first.
    #[inline]
    pub fn set(&self, key: &str, value: impl Into<Value>) {
        // Reading the exact clock would be half the cost.
        let value = value.into();
        let tick = Tick::now();
        let mut table = self.table();
        if table.shared_time.tick != tick || self.is_simulated() {
            table.shared_time = SharedTime { tick, seconds: self.now() };
        }
        let time = table.shared_time.seconds;
        table.set(key, value, "", time);
    }

    /// Adds to the log, one line for each line of `text`.
    pub fn log(&self, text: &str) {
        let mut table = self.table();
        for line in text.lines() {
            table.log(line);
        }
    }

    /// Tells the user something once, on screen and through the HUD's reporter.
    pub fn notify(&self, text: &str) {
        self.root().table().notices.tell(text);
    }

    fn root(&self) -> &Self {
        self.0.parent.as_ref().unwrap_or(self)
    }

    /// Installs what samples the `sys.` and `proc.` keys, unless there is one.
    pub(crate) fn set_sample_request(&self, make: impl FnOnce() -> SampleRequest) {
        self.0.sample_request.get_or_init(make);
    }

    pub(crate) fn downgrade(&self) -> WeakStore {
        WeakStore(Arc::downgrade(&self.0))
    }

    /// Whether this is one of the `sys.` and `proc.` keys, which are sampled only while something reads them.
    pub fn is_built_in(key: &str) -> bool {
        key.starts_with("sys.") || key.starts_with("proc.")
    }

    fn table_for(&self, key: &str) -> MutexGuard<'_, Table> {
        if Self::is_built_in(key)
            && let Some(request_sample) = self.0.sample_request.get()
        {
            request_sample();
        }
        self.table()
    }

    /// The latest value of a key.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.reading(key).map(|reading| reading.value)
    }

    /// The latest value of a key, with its unit and its time.
    pub fn reading(&self, key: &str) -> Option<Reading> {
        let own = self.table_for(key).entries.get(key).map(|entry| entry.reading.clone());
        own.or_else(|| self.0.parent.as_ref()?.reading(key))
    }

    /// The keys that match a glob, in which `*` is any text and `?` any character.
    ///
    /// They are sorted for reading: `cpu.9` comes before `cpu.10`.
    pub fn keys(&self, glob: &str) -> Arc<[Arc<str>]> {
        let own = self.table_for(glob).keys(glob);
        let Some(parent) = &self.0.parent else { return own };
        let mut keys = [parent.keys(glob), own].concat();
        keys.sort_by_cached_key(|key| NaturalKey(key.clone()));
        keys.dedup();
        keys.into()
    }

    /// The numbers of a key that came at or after `since`, oldest first, but no fewer than the last `at_least`.
    pub fn history(&self, key: &str, since: f64, at_least: usize) -> Vec<Sample> {
        let mut samples = match &self.0.parent {
            Some(parent) => parent.history(key, since, at_least),
            None => Vec::new(),
        };
        if let Some(entry) = self.table_for(key).entries.get(key) {
            let history = &entry.history;
            let first_in_time = history.partition_point(|sample| sample.time < since);
            let first = first_in_time.min(history.len().saturating_sub(at_least));
            let (front, back) = history.as_slices();
            samples.extend_from_slice(&front[first.min(front.len())..]);
            samples.extend_from_slice(&back[first.saturating_sub(front.len())..]);
        }
        samples
    }

    /// The last `count` lines of the log, oldest first.
    pub fn lines(&self, count: usize) -> Vec<String> {
        let table = self.table();
        let first = table.log.total.saturating_sub(count as u64);
        let own: Vec<String> = table.log.starting_at(first).collect();
        drop(table);
        match &self.0.parent {
            Some(parent) => [parent.lines(count - own.len()), own].concat(),
            None => own,
        }
    }

    /// Lines taken from all sources, blank ones aside.
    pub fn lines_received(&self) -> u64 {
        self.table().received.total
    }

    /// Lines that were past a limit.
    pub fn lines_dropped(&self) -> u64 {
        self.table().lines_dropped
    }

    pub(crate) fn due_notices(&self) -> DueNotices {
        let now = self.now();
        self.table().notices.due(now, Counts::Settled)
    }

    /// Takes the warnings that a HUD has not yet reported, with their final counts.
    ///
    /// A HUD reports these when it is dropped. This is for a host that ends in another way.
    pub fn take_unreported(&self) -> Vec<String> {
        let now = self.now();
        self.table().notices.due(now, Counts::All).to_report
    }
}

/// A forked child's table. One that was locked at the fork may be half changed, and nobody is left to unlock it.
#[cold]
fn inherit_table(parents: &Mutex<Table>) -> Mutex<Table> {
    match parents.try_lock() {
        Ok(mut table) => Mutex::new(std::mem::take(&mut *table)),
        Err(_) => Mutex::default(),
    }
}
