//! One script through all its versions.
//!
//! A saved version is tried on a copy of `hud.state` and a draft of the store, and takes over only once it has loaded
//! and drawn a frame. One that runs away later gives way to the version before it.

use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::faults::Faults;
use super::trial::NextTrial;
use crate::feed::Source;
use crate::keys::Hotkey;
use crate::options::Options;
use crate::script::{Env, Event, Fault, Files, Moment, Reading, Script, ScriptOrigin, Snapshot};
use crate::sync::lock;

const STATE_SECONDS: f64 = 1.0;
/// How long `hud.on_line` may hold up a frame, and how many lines it is given between looks at the clock.
const LINES_TIME: Duration = Duration::from_millis(8);
const LINES_AT_ONCE: usize = 32;

struct Version {
    files: Files,
    /// Whether it has drawn a frame with no error.
    is_proven: bool,
}

/// Why a version does not take over.
enum Refusal {
    /// With the keys that had no value when it asked, which may be why.
    Failed(Fault, Vec<String>),
    HalfSaved,
}

/// All of a script that outlives its Lua state, and its thread. Nothing holds its lock while Lua runs.
pub(super) struct Record {
    pub origin: ScriptOrigin,
    /// The running version last, and before it the one to fall back on.
    versions: Vec<Version>,
    pub next_trial: NextTrial,
    /// Whether the code that Lua runs is other than that of the last of `versions`.
    is_on_trial: bool,
    state: Snapshot,
    pub sources: Vec<Source>,
    /// The next line for `hud.on_line`.
    next_line: u64,
    frames: u64,
    pub faults: Faults,
}

impl Record {
    pub fn new(origin: ScriptOrigin) -> Self {
        let (versions, sources) = Default::default();
        Self {
            origin,
            versions,
            next_trial: NextTrial::Now,
            is_on_trial: false,
            state: Snapshot::default(),
            sources,
            next_line: 0,
            frames: 0,
            faults: Faults::default(),
        }
    }

    /// Takes note that the code which Lua was running has run away.
    pub fn condemn(&mut self, fault: Fault, options: &Options) {
        if !std::mem::take(&mut self.is_on_trial) {
            self.versions.pop();
            self.faults.close(options);
        }
        self.faults.stand(fault, options);
    }
}

pub(super) struct Seat {
    number: usize,
    env: Rc<Env>,
    record: Arc<Mutex<Record>>,
    pub script: Option<Script>,
    /// When `hud.state` is next copied out.
    state_due: f64,
}

impl Seat {
    pub fn new(number: usize, env: Rc<Env>, record: Arc<Mutex<Record>>) -> Self {
        Self { number, env, record, script: None, state_due: f64::MIN }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        lock(&self.record)
    }

    /// Runs this script's part of a frame. While hidden, it draws only to try a new version.
    ///
    /// `None` means that another thread has taken this one's place, after which nothing may be touched.
    pub fn run(&mut self, mut moment: Moment, keys: &[Hotkey], is_shown: bool, may_reload: bool) -> Option<()> {
        let mut record = lock(&self.record);
        moment.index = record.frames;
        record.frames += u64::from(is_shown);
        let retry_wait = record.next_trial.take(&self.env.options.store).filter(|_| may_reload);
        drop(record);
        let mut has_drawn = match retry_wait {
            Some(wait) => self.try_saved(moment, wait)?,
            None => false,
        };
        if self.script.is_none() {
            has_drawn = self.fall_back(moment)?;
        }
        let mark = self.env.ui.borrow().mark();
        let mut failed = Vec::new();
        if let Some(script) = &self.script
            && self.handle(script, moment.time, keys, &mut failed)
            && is_shown
            && !has_drawn
        {
            match script.draw(moment) {
                Ok(()) => {
                    if let Some(version) = self.record().versions.last_mut() {
                        version.is_proven = true;
                    }
                }
                Err(fault) => failed.push(fault),
            }
        }
        self.is_alive()?;
        for fault in failed {
            if !fault.is_stop {
                self.record().faults.repeat(fault, moment.time, &self.env.options);
                continue;
            }
            self.env.ui.borrow_mut().roll_back(mark);
            self.save_state(moment.time);
            self.record().condemn(fault, &self.env.options);
            self.retire(|seat| seat.script.take())?;
        }
        if moment.time >= self.state_due {
            self.save_state(moment.time);
        }
        self.update_sources();
        Some(())
    }

    fn is_alive(&self) -> Option<()> {
        (!self.env.watchdog.is_abandoned()).then_some(())
    }

    /// Ends a version, which runs its finalizers.
    fn retire(&mut self, which: impl FnOnce(&mut Self) -> Option<Script>) -> Option<()> {
        self.record().is_on_trial = true;
        drop(which(self));
        self.is_alive().map(|()| self.record().is_on_trial = false)
    }

    /// Calls the handlers that are due. Says whether the script may go on.
    fn handle(&self, script: &Script, time: f64, keys: &[Hotkey], failed: &mut Vec<Fault>) -> bool {
        self.handle_lines(script, time, failed)
            && keys
                .iter()
                .map(|&key| Event::Key(key))
                .chain([Event::Tick])
                .all(|event| script.handle(event, time, failed))
    }

    fn handle_lines(&self, script: &Script, time: f64, failed: &mut Vec<Fault>) -> bool {
        let store = &self.env.options.store;
        let end = store.lines_received();
        if !script.wants_lines() {
            self.record().next_line = end;
            return true;
        }
        let start = Instant::now();
        while self.record().next_line < end && (start.elapsed() < LINES_TIME || store.is_simulated()) {
            let lines = store.received_since(&mut self.record().next_line, LINES_AT_ONCE);
            if !lines.iter().all(|line| script.handle(Event::Line(line), time, failed)) {
                return false;
            }
        }
        true
    }

    /// Tries the files on disk. Says whether a new version has taken over and drawn this frame.
    fn try_saved(&mut self, moment: Moment, wait: Duration) -> Option<bool> {
        self.save_state(moment.time);
        let record = self.record();
        let has_rival = record.versions.iter().any(|version| version.is_proven);
        let reading = match record.versions.last() {
            Some(version) => Reading::Again(version.files.clone()),
            None if record.faults.standing.is_some() => Reading::Again(Files::default()),
            None => Reading::First,
        };
        drop(record);
        let (script, has_drawn) = match self.start(moment, reading, has_rival)? {
            Ok(started) => started,
            Err(Refusal::Failed(fault, missed_keys)) => {
                let mut record = self.record();
                record.next_trial.plan(NextTrial::OnKey(missed_keys));
                record.faults.stand(fault, &self.env.options);
                return Some(false);
            }
            Err(Refusal::HalfSaved) => {
                self.record().next_trial.plan(NextTrial::After(Instant::now(), wait));
                return Some(false);
            }
        };
        let mut record = self.record();
        record.versions.retain(|version| version.is_proven);
        let older = record.versions.len().saturating_sub(1);
        record.versions.drain(..older);
        record.versions.push(Version { files: script.files(), is_proven: has_drawn });
        record.faults.standing = None;
        record.faults.close(&self.env.options);
        drop(record);
        self.retire(|seat| seat.script.replace(script))?;
        self.state_due = f64::MIN;
        self.update_sources();
        Some(has_drawn)
    }

    /// Starts the last version that is still trusted, from the text that it had. Says whether it has drawn.
    fn fall_back(&mut self, moment: Moment) -> Option<bool> {
        loop {
            let Some(files) = self.record().versions.last().map(|version| version.files.clone()) else {
                return Some(false);
            };
            match self.start(moment, Reading::Kept(files), false)? {
                Ok((script, has_drawn)) => {
                    self.script = Some(script);
                    return Some(has_drawn);
                }
                Err(refusal) => {
                    let mut record = self.record();
                    record.versions.pop();
                    if let Refusal::Failed(fault, _) = refusal
                        && record.faults.standing.is_none()
                    {
                        record.faults.stand(fault, &self.env.options);
                    }
                }
            }
        }
    }

    /// Loads a version, and makes it draw if it must prove itself. If it fails, all that it did is taken back.
    ///
    /// Returns it and whether it has drawn.
    fn start(&mut self, moment: Moment, reading: Reading, must_draw: bool) -> Option<Result<(Script, bool), Refusal>> {
        let (env, mut record) = (self.env.clone(), self.record());
        record.is_on_trial = !matches!(reading, Reading::Kept(_));
        let (origin, state) = (record.origin.clone(), record.state.clone());
        drop(record);
        let (mark, draft) = (env.ui.borrow().mark(), env.options.store.draft());
        env.ui.borrow_mut().store = draft.clone();
        env.ui.borrow_mut().forget_layout();
        let mut script = None;
        let result = Script::new(&env, self.number, &origin, reading, state).and_then(|new| {
            let script = script.insert(new);
            script.load(moment)?;
            if script.has_draw() && must_draw { script.draw(moment) } else { Ok(()) }
        });
        self.is_alive()?;
        env.ui.borrow_mut().store = env.options.store.clone();
        let is_premature = script.as_ref().is_some_and(Script::is_premature);
        if let Some(script) = script.take_if(|_| result.is_ok() && !is_premature) {
            draft.commit();
            self.record().is_on_trial = false;
            let has_drawn = must_draw || !script.has_draw();
            return Some(Ok((script, has_drawn)));
        }
        env.ui.borrow_mut().roll_back(mark);
        let refusal = match result {
            Err(fault) if !is_premature => {
                let missed_keys = script.iter().filter(|_| !fault.is_stop).flat_map(Script::missed_keys).collect();
                Refusal::Failed(fault, missed_keys)
            }
            _ => Refusal::HalfSaved,
        };
        self.retire(|_| script)?;
        Some(Err(refusal))
    }

    pub fn save_state(&mut self, time: f64) {
        let start = Instant::now();
        if let Some(script) = &self.script
            && let Some((state, losses)) = script.state()
        {
            let mut record = self.record();
            record.state = state;
            // It may have required more since it loaded.
            if let Some(version) = record.versions.last_mut() {
                version.files.complete(script.files());
            }
            losses.iter().for_each(|loss| self.env.options.store.notify(&format!("{}: {loss}", record.origin.name)));
        }
        // A large state is copied less often, so that this never takes more than a hundredth of the time.
        self.state_due = time + STATE_SECONDS.max(100.0 * start.elapsed().as_secs_f64());
    }

    /// Starts and stops sources to match what the script wants. One that it still wants keeps running.
    fn update_sources(&self) {
        let Some(wanted) = self.script.as_ref().and_then(Script::changed_sources) else { return };
        let (store, mut record) = (&self.env.options.store, self.record());
        record.sources.retain(|source| wanted.contains(&source.spec));
        for spec in wanted {
            if !record.sources.iter().any(|source| source.spec == spec) {
                if let Some(path) = spec.absent_file().filter(|_| !store.is_simulated()) {
                    self.env.options.say(&format!("luahud: hud.tail is waiting for {}", path.display()));
                }
                record.sources.extend(Source::start(spec, store).inspect_err(|cause| store.notify(cause.message())));
            }
        }
    }
}
