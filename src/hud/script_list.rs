//! What outlives the Lua states of a HUD's scripts. Any thread may hold it, and a new HUD can go on from it.

use std::sync::{Arc, Mutex};

use super::error_log::ErrorLog;
use super::reload::Reload;
use crate::feed::Source;
use crate::options::Options;
use crate::script::{Fault, ScriptOrigin, StateSnapshot, VersionId};
use crate::sync::lock;
use crate::ui::{Banner, SourceLine};
use crate::watch::Watcher;

const MAX_ERROR_BANNERS: usize = 2;
const STUCK_MESSAGE: &str = "stuck in one long native call, such as a slow pattern or a read that blocks";

/// How one script is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptStatus {
    /// Its path or name, as it was given.
    pub path: String,
    /// The error on screen, as `file:line: message`.
    pub error: Option<String>,
}

/// One script through all its versions. Nothing holds its lock while Lua runs.
pub(super) struct ScriptEntry {
    pub origin: ScriptOrigin,
    pub reload: Reload,
    pub errors: ErrorLog,
    pub has_ever_failed: bool,
    /// The last copy of `hud.state`.
    pub state: StateSnapshot,
    pub sources: Vec<Source>,
    /// The number of the next line for `hud.on_line`.
    pub next_line: u64,
    pub frames_shown: u64,
}

impl ScriptEntry {
    fn new(origin: ScriptOrigin) -> Self {
        Self {
            origin,
            reload: Reload::new(),
            errors: ErrorLog::default(),
            has_ever_failed: false,
            state: StateSnapshot::default(),
            sources: Vec::new(),
            next_line: 0,
            frames_shown: 0,
        }
    }

    /// Takes note of an error after which the running version goes on.
    pub fn add_error(&mut self, fault: Fault, time: f64, options: &Options) {
        self.has_ever_failed = true;
        self.errors.add(fault, time, options);
    }

    /// Takes note that the version on trial has failed.
    pub fn refuse(&mut self, fault: Fault, missing_keys: Vec<String>, options: &Options) {
        self.has_ever_failed = true;
        options.report(&fault.to_string());
        self.reload.refuse(fault, missing_keys);
    }

    /// Takes note that a version has run away.
    pub fn stop(&mut self, version: VersionId, fault: Fault, options: &Options) {
        self.has_ever_failed = true;
        if self.reload.current().is_some_and(|current| current.number == version.number) {
            self.errors.forget_timeouts();
            self.errors.close(options);
        }
        options.report(&fault.to_string());
        self.reload.stop(version.number, fault);
    }

    fn status(&self, time: f64) -> ScriptStatus {
        let recent_fault = self.errors.recent(time).next().map(|repeated| &repeated.fault);
        ScriptStatus {
            path: self.origin.name.clone(),
            error: self.reload.fault().or(recent_fault).map(Fault::to_string),
        }
    }

    pub fn add_banners(&self, time: f64, banners: &mut Vec<Banner>) {
        if let Some(fault) = self.reload.fault() {
            let is_running = self.reload.current().is_some();
            let aside = if is_running { "the last good version runs on" } else { "waiting for a save" };
            banners.push(banner(fault, aside.into()));
        }
        for repeated in self.errors.recent(time).take(MAX_ERROR_BANNERS) {
            let aside = if repeated.count > 1 { format!("{} times", repeated.count) } else { String::new() };
            banners.push(banner(&repeated.fault, aside));
        }
    }
}

fn banner(fault: &Fault, aside: String) -> Banner {
    Banner {
        heading: Some(fault.heading()),
        aside,
        message: fault.message.clone(),
        source_line: fault.line.zip(fault.source_line.clone()).map(|(number, text)| SourceLine { number, text }),
    }
}

#[derive(Clone)]
pub(super) struct ScriptList {
    entries: Arc<Mutex<Vec<Arc<Mutex<ScriptEntry>>>>>,
    pub watcher: Watcher,
    pub options: Options,
}

impl ScriptList {
    /// `wake` is called, on another thread, when a file has changed.
    pub fn new(options: &Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { entries: Arc::default(), watcher: Watcher::new(options, wake), options: options.clone() }
    }

    pub fn add(&self, origin: ScriptOrigin) {
        lock(&self.entries).push(Arc::new(Mutex::new(ScriptEntry::new(origin))));
    }

    /// The scripts from this index on.
    pub fn entries_from(&self, first: usize) -> Vec<Arc<Mutex<ScriptEntry>>> {
        lock(&self.entries)[first..].to_vec()
    }

    pub fn request_reload(&self) {
        for entry in self.entries_from(0) {
            lock(&entry).reload.request();
        }
    }

    pub fn status(&self, time: f64) -> Vec<ScriptStatus> {
        self.entries_from(0).iter().map(|entry| lock(entry).status(time)).collect()
    }

    pub fn has_any_failed(&self) -> bool {
        self.entries_from(0).iter().any(|entry| lock(entry).has_ever_failed)
    }

    /// Stops every source, and reports the counts of errors.
    pub fn close(&self) {
        for entry in self.entries_from(0) {
            let mut entry = lock(&entry);
            entry.sources.clear();
            entry.errors.close(&self.options);
        }
    }

    /// Reports a version that is stuck on a thread which cannot be replaced.
    pub fn report_stuck(&self, version: VersionId) {
        let message = self.stuck_fault(version).to_string();
        self.options.report(&message);
        if let Some(on_stuck) = &self.options.on_stuck {
            on_stuck(message.as_bytes());
        }
    }

    /// Gives up a version that is stuck on a thread which is left behind.
    #[cfg(feature = "window")]
    pub fn stop_stuck(&self, version: VersionId) {
        let fault = self.stuck_fault(version);
        lock(&self.entries_from(version.script)[0]).stop(version, fault, &self.options);
    }

    fn stuck_fault(&self, version: VersionId) -> Fault {
        Fault::fatal(&lock(&self.entries_from(version.script)[0]).origin.name, STUCK_MESSAGE)
    }
}
