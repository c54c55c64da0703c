//! Runs one script's part of each frame: tries a saved version, calls handlers, and draws.
//!
//! A saved version is tried on a copy of `hud.state` and a draft of the store, so that one which fails leaves no trace.

use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::reload::{KeptVersion, Trial};
use super::script_list::ScriptEntry;
use crate::feed::Source;
use crate::keys::Hotkey;
use crate::script::{Environment, Fault, FrameInfo, HandlerEvent, ReadMode, RunningVersion, Severity, VersionId};
use crate::sync::lock;
use crate::sys::file::Access;

/// How often `hud.state` is copied out, for a thread that takes over from a stuck one.
const STATE_COPY_SECONDS: f64 = 1.0;
/// A large state is copied less often, so that copying takes no more than one part in this many of the time.
const STATE_COPY_RATIO: f64 = 100.0;
/// How long `hud.on_line` may hold up a frame, and how many lines it is given between looks at the clock.
const LINES_TIME: Duration = Duration::from_millis(8);
const LINES_AT_ONCE: usize = 32;

/// Another thread has taken this one's place, so nothing that they share may be touched any more.
pub(super) struct Abandoned;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visibility {
    Shown,
    /// Handlers still run, but a script draws only to try a new version.
    Hidden,
}

/// What all scripts are to do in one frame.
#[derive(Clone, Copy)]
pub(super) struct FrameWork<'a> {
    pub info: FrameInfo,
    pub presses: &'a [Hotkey],
    pub visibility: Visibility,
    pub may_reload: bool,
}

/// How starting a version went.
enum Start {
    Running { script: Box<RunningVersion>, drew_while_starting: bool },
    Failed { fault: Fault, missing_keys: Vec<String> },
    HalfSaved,
}

pub(super) struct ScriptRunner {
    /// Which of the HUD's scripts this is.
    index: usize,
    environment: Rc<Environment>,
    entry: Arc<Mutex<ScriptEntry>>,
    script: Option<RunningVersion>,
    /// Whether the script has already drawn the frame under way, as a part of starting.
    has_drawn_this_frame: bool,
    next_state_copy: f64,
}

impl ScriptRunner {
    pub fn new(index: usize, environment: Rc<Environment>, entry: Arc<Mutex<ScriptEntry>>) -> Self {
        Self { index, environment, entry, script: None, has_drawn_this_frame: false, next_state_copy: f64::MIN }
    }

    pub fn entry(&self) -> MutexGuard<'_, ScriptEntry> {
        lock(&self.entry)
    }

    /// The version that runs.
    pub fn script(&self) -> Option<&RunningVersion> {
        self.script.as_ref()
    }

    pub fn run_frame(&mut self, mut work: FrameWork<'_>) -> Result<(), Abandoned> {
        let mut entry = lock(&self.entry);
        work.info.index = entry.frames_shown;
        entry.frames_shown += u64::from(work.visibility == Visibility::Shown);
        let has_value = |key: &str| self.environment.options.store.reading(key).is_some();
        let trial = if work.may_reload { entry.reload.begin_trial(Instant::now, has_value) } else { None };
        drop(entry);

        self.has_drawn_this_frame = false;
        if let Some(trial) = trial {
            self.try_saved(trial, work.info)?;
        }
        if self.script.is_none() {
            self.fall_back(work.info)?;
        }
        self.run_script(work)?;
        if work.info.time >= self.next_state_copy {
            let start = Instant::now();
            self.snapshot_state();
            let interval = STATE_COPY_SECONDS.max(STATE_COPY_RATIO * start.elapsed().as_secs_f64());
            self.next_state_copy = work.info.time + interval;
        }
        self.update_sources();
        Ok(())
    }

    /// Call this after any Lua code has run.
    fn check_not_abandoned(&self) -> Result<(), Abandoned> {
        if self.environment.watchdog.is_abandoned() { Err(Abandoned) } else { Ok(()) }
    }

    /// Ends a version, which runs its finalizers.
    fn end_version(&self, script: Option<RunningVersion>) -> Result<(), Abandoned> {
        drop(script);
        self.check_not_abandoned()
    }

    /// Calls the handlers and `draw` of the version that runs, and deals with their errors.
    fn run_script(&mut self, work: FrameWork<'_>) -> Result<(), Abandoned> {
        let Some(version) = self.script.as_ref().map(RunningVersion::id) else { return Ok(()) };
        let before_drawing = self.environment.ui.borrow().mark();
        let mut faults = Vec::new();
        let outcome = self.handle_and_draw(work, &mut faults);
        self.check_not_abandoned()?;
        for fault in faults {
            self.entry().add_error(fault, work.info.time, &self.environment.options);
        }
        let Err(fatal) = outcome else { return Ok(()) };
        self.environment.ui.borrow_mut().roll_back(before_drawing);
        self.snapshot_state();
        self.entry().stop(version, fatal, &self.environment.options);
        let stopped = self.script.take();
        self.end_version(stopped)
    }

    /// Errors go to `faults`, but for a fatal one, which ends the work.
    fn handle_and_draw(&mut self, work: FrameWork<'_>, faults: &mut Vec<Fault>) -> Result<(), Fault> {
        let Some(script) = &mut self.script else { return Ok(()) };
        script.start_frame(work.info.time);
        handle_lines(script, &self.entry, &self.environment, faults)?;
        for &key in work.presses {
            script.handle(HandlerEvent::Key(key), faults)?;
        }
        script.handle(HandlerEvent::Tick, faults)?;
        if work.visibility == Visibility::Hidden || self.has_drawn_this_frame {
            return Ok(());
        }
        match script.draw(work.info) {
            Ok(()) => {
                if let Some(version) = self.entry().reload.current_mut() {
                    version.has_ever_drawn = true;
                }
            }
            Err(fault) if fault.severity == Severity::Fatal => return Err(fault),
            Err(fault) => faults.push(fault),
        }
        Ok(())
    }

    /// Tries the files on disk.
    fn try_saved(&mut self, trial: Trial, frame: FrameInfo) -> Result<(), Abandoned> {
        self.snapshot_state();
        let number = trial.number;
        match self.start(trial, frame)? {
            Start::Failed { fault, missing_keys } => {
                self.entry().refuse(fault, missing_keys, &self.environment.options)
            }
            Start::HalfSaved => self.entry().reload.postpone(Instant::now()),
            Start::Running { script, drew_while_starting } => {
                let mut entry = self.entry();
                entry.reload.accept(KeptVersion { number, files: script.files(), has_ever_drawn: drew_while_starting });
                entry.errors.close(&self.environment.options);
                drop(entry);
                self.has_drawn_this_frame = drew_while_starting;
                let replaced = self.script.replace(*script);
                self.end_version(replaced)?;
                self.next_state_copy = f64::MIN;
                self.update_sources();
            }
        }
        Ok(())
    }

    /// Starts the last version that has not run away, from the text that it had.
    fn fall_back(&mut self, frame: FrameInfo) -> Result<(), Abandoned> {
        while self.script.is_none() {
            let Some(KeptVersion { number, files, .. }) = self.entry().reload.current().cloned() else { break };
            match self.start(Trial { number, read_mode: ReadMode::Kept(files), must_draw: false }, frame)? {
                Start::Running { script, drew_while_starting } => {
                    self.script = Some(*script);
                    self.has_drawn_this_frame = drew_while_starting;
                }
                Start::Failed { fault, .. } => {
                    let mut entry = self.entry();
                    entry.reload.discard(number);
                    // The error of the saved files is the one that the user has to mend.
                    if entry.reload.fault().is_none() {
                        entry.refuse(fault, Vec::new(), &self.environment.options);
                    }
                }
                Start::HalfSaved => self.entry().reload.discard(number),
            }
        }
        Ok(())
    }

    /// Loads a version, and makes it draw if it must. If it fails, all that it did is taken back.
    fn start(&self, trial: Trial, frame: FrameInfo) -> Result<Start, Abandoned> {
        let id = VersionId { script: self.index, number: trial.number };
        let origin = self.entry().origin.clone();
        let state = self.entry().state.clone();
        let mut script = match RunningVersion::new(&self.environment, id, &origin, trial.read_mode, state) {
            Ok(script) => script,
            Err(fault) => {
                self.check_not_abandoned()?;
                return Ok(Start::Failed { fault, missing_keys: Vec::new() });
            }
        };

        let ui = &self.environment.ui;
        let store = &self.environment.options.store;
        let before_drawing = ui.borrow().mark();
        let draft = store.draft();
        ui.borrow_mut().store = draft.clone();
        ui.borrow_mut().forget_layout();
        let mut result = script.load(frame);
        if result.is_ok() && trial.must_draw && script.has_draw() {
            result = script.draw(frame);
        }
        self.check_not_abandoned()?;
        ui.borrow_mut().store = store.clone();

        let refusal = match result {
            _ if script.is_half_saved() => Start::HalfSaved,
            Err(fault) if fault.severity == Severity::Error => {
                Start::Failed { fault, missing_keys: script.missing_keys() }
            }
            Err(fault) => Start::Failed { fault, missing_keys: Vec::new() },
            Ok(()) => {
                draft.commit();
                // For a script with no `draw`, loading is drawing.
                let drew_while_starting = trial.must_draw || !script.has_draw();
                return Ok(Start::Running { script: Box::new(script), drew_while_starting });
            }
        };
        ui.borrow_mut().roll_back(before_drawing);
        self.end_version(Some(script))?;
        Ok(refusal)
    }

    /// Copies `hud.state` out of Lua, for the next version.
    pub fn snapshot_state(&self) {
        if let Some(script) = &self.script
            && let Some(copied) = script.copy_state()
        {
            let mut entry = self.entry();
            entry.state = copied.snapshot;
            // The script may have required more since it loaded.
            if let Some(version) = entry.reload.current_mut() {
                version.files.add_missing(script.files());
            }
            for omission in copied.omissions {
                self.environment.options.store.notify(&format!("{}: {omission}", entry.origin.name));
            }
        }
    }

    /// Starts and stops sources to match what the script wants. One that it still wants keeps running.
    fn update_sources(&self) {
        let Some(wanted) = self.script.as_ref().and_then(RunningVersion::changed_sources) else { return };
        let options = &self.environment.options;
        let access = if options.trust { Access::Anything } else { Access::Sandboxed };
        let mut entry = self.entry();
        entry.sources.retain(|source| wanted.contains(&source.spec));
        for spec in wanted {
            if entry.sources.iter().any(|source| source.spec == spec) {
                continue;
            }
            if let Some(path) = spec.absent_file()
                && !options.store.is_simulated()
            {
                options.report(&format!("luahud: hud.tail is waiting for {}", path.display()));
            }
            match Source::start(spec, &options.store, access) {
                Ok(source) => entry.sources.push(source),
                Err(error) => options.store.notify(error.message()),
            }
        }
    }
}

/// Gives `hud.on_line` the lines that have come, for as long as the frame can wait.
fn handle_lines(
    script: &mut RunningVersion,
    entry: &Mutex<ScriptEntry>,
    environment: &Environment,
    faults: &mut Vec<Fault>,
) -> Result<(), Fault> {
    let store = &environment.options.store;
    let end = store.lines_received();
    if !script.wants_lines() {
        lock(entry).next_line = end;
        return Ok(());
    }
    let start = Instant::now();
    while lock(entry).next_line < end && (start.elapsed() < LINES_TIME || store.is_simulated()) {
        let lines = store.received_since(&mut lock(entry).next_line, LINES_AT_ONCE);
        for line in &lines {
            script.handle(HandlerEvent::Line(line), faults)?;
        }
    }
    Ok(())
}
