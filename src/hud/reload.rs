//! Which version of a script runs, and when the files on disk are tried again. No Lua runs here.
//!
//! ```text
//!              ┌───────────────────────── a save, in any state ─────────────────────────┐
//!              ▼                                                                        │
//! Untried ─► OnTrial ──it loaded and drew────────► UpToDate ──it ran away──┐            │
//!             ▲ ▲ ├────a file was half written───► HalfSaved               │            │
//!             │ │ └────it failed, or got stuck───► Refused ◄───────────────┘ ───────────┘
//!             │ └──────after a delay, from HalfSaved
//!             └────────when a key that it lacked comes, from Refused
//! ```
//!
//! Beside the state lie up to two versions: the one that runs, and one to fall back on if that runs away.

use std::time::{Duration, Instant};

use crate::script::{Fault, ReadMode, ScriptFiles};

/// The kernel reports that a file is closed just before it stops counting the writer, and reports nothing after.
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(4);

/// How the files on disk stand to the version that runs.
enum ReloadState {
    Untried,
    /// They are being loaded. `earlier_fault` stays on screen until the outcome is known.
    OnTrial {
        earlier_fault: Option<Fault>,
        retry_delay: Duration,
    },
    /// They are what runs.
    UpToDate,
    /// One of them was still being written.
    HalfSaved {
        earlier_fault: Option<Fault>,
        since: Instant,
        retry_delay: Duration,
    },
    /// They do not work. `missing_keys` had no value when the script asked, which may be why.
    Refused {
        fault: Fault,
        missing_keys: Vec<String>,
    },
}

/// What is kept of a version that has loaded, so that it can be started again.
#[derive(Clone)]
pub(super) struct KeptVersion {
    pub number: u64,
    pub files: ScriptFiles,
    /// Whether it has drawn a frame with no error. Only such a version is worth falling back on.
    pub has_ever_drawn: bool,
}

/// How to try the files on disk.
pub(super) struct Trial {
    pub number: u64,
    pub read_mode: ReadMode,
    /// A version that has worked gives way only to one that has drawn a frame.
    pub must_draw: bool,
}

pub(super) struct Reload {
    state: ReloadState,
    /// Set by a save, which can come from another thread in any state.
    is_requested: bool,
    current: Option<KeptVersion>,
    fallback: Option<KeptVersion>,
    trials: u64,
}

impl Reload {
    pub fn new() -> Self {
        Self { state: ReloadState::Untried, is_requested: false, current: None, fallback: None, trials: 0 }
    }

    /// The version that is to run.
    pub fn current(&self) -> Option<&KeptVersion> {
        self.current.as_ref()
    }

    pub fn current_mut(&mut self) -> Option<&mut KeptVersion> {
        self.current.as_mut()
    }

    /// Why the files on disk are not what runs.
    pub fn fault(&self) -> Option<&Fault> {
        match &self.state {
            ReloadState::Untried | ReloadState::UpToDate => None,
            ReloadState::OnTrial { earlier_fault, .. } | ReloadState::HalfSaved { earlier_fault, .. } => {
                earlier_fault.as_ref()
            }
            ReloadState::Refused { fault, .. } => Some(fault),
        }
    }

    /// Takes note of a save.
    pub fn request(&mut self) {
        self.is_requested = true;
    }

    /// Starts a trial, if one is due. It ends with `accept`, `postpone`, `refuse` or `stop`.
    pub fn begin_trial(&mut self, now: impl FnOnce() -> Instant, has_value: impl Fn(&str) -> bool) -> Option<Trial> {
        let retry_delay = match &self.state {
            _ if self.is_requested => FIRST_RETRY_DELAY,
            ReloadState::Untried => FIRST_RETRY_DELAY,
            ReloadState::Refused { missing_keys, .. } if missing_keys.iter().any(|key| has_value(key)) => {
                FIRST_RETRY_DELAY
            }
            ReloadState::HalfSaved { since, retry_delay, .. } if now() >= *since + *retry_delay => 2 * *retry_delay,
            _ => return None,
        };
        let read_mode = match (&self.state, &self.current) {
            (ReloadState::Untried, _) => ReadMode::First,
            (_, Some(current)) => ReadMode::AfterSave(current.files.clone()),
            (_, None) => ReadMode::AfterSave(ScriptFiles::default()),
        };
        self.is_requested = false;
        self.state = ReloadState::OnTrial { earlier_fault: self.fault().cloned(), retry_delay };
        self.trials += 1;
        let must_draw = self.current.iter().chain(&self.fallback).any(|version| version.has_ever_drawn);
        Some(Trial { number: self.trials, read_mode, must_draw })
    }

    /// The version on trial takes over.
    pub fn accept(&mut self, version: KeptVersion) {
        self.state = ReloadState::UpToDate;
        if let Some(replaced) = self.current.replace(version)
            && replaced.has_ever_drawn
        {
            self.fallback = Some(replaced);
        }
    }

    /// The trial found a file half written.
    pub fn postpone(&mut self, now: Instant) {
        if let ReloadState::OnTrial { earlier_fault, retry_delay } = &mut self.state {
            let retry_delay = *retry_delay;
            self.state = ReloadState::HalfSaved { earlier_fault: earlier_fault.take(), since: now, retry_delay };
        }
    }

    /// The version on trial has failed.
    pub fn refuse(&mut self, fault: Fault, missing_keys: Vec<String>) {
        self.state = ReloadState::Refused { fault, missing_keys };
    }

    /// The version with this number has run away. It may be on trial, running, or in its last finalizers.
    pub fn stop(&mut self, number: u64, fault: Fault) {
        self.discard(number);
        self.refuse(fault, Vec::new());
    }

    /// Gives up the version with this number, if it is the current one.
    pub fn discard(&mut self, number: u64) {
        if self.current.as_ref().is_some_and(|current| current.number == number) {
            self.current = self.fallback.take();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begin(reload: &mut Reload) -> Option<Trial> {
        reload.begin_trial(Instant::now, |_| false)
    }

    /// Saves a version that loads, and returns its number.
    fn save_and_accept(reload: &mut Reload, has_ever_drawn: bool) -> u64 {
        reload.request();
        let number = begin(reload).unwrap().number;
        reload.accept(KeptVersion { number, files: ScriptFiles::default(), has_ever_drawn });
        number
    }

    fn running(reload: &Reload) -> Option<u64> {
        reload.current().map(|version| version.number)
    }

    fn fault(message: &str) -> Fault {
        Fault::fatal("hud.lua", message)
    }

    #[test]
    fn the_first_trial_needs_no_save_and_no_frame() {
        let mut reload = Reload::new();
        let trial = begin(&mut reload).unwrap();
        assert!(matches!(trial.read_mode, ReadMode::First) && !trial.must_draw);
        reload.accept(KeptVersion { number: trial.number, files: ScriptFiles::default(), has_ever_drawn: true });
        assert!(begin(&mut reload).is_none());
        reload.request();
        let trial = begin(&mut reload).unwrap();
        assert!(matches!(trial.read_mode, ReadMode::AfterSave(_)) && trial.must_draw);
    }

    #[test]
    fn a_refused_version_leaves_the_last_good_one_and_its_fault_stays_until_a_save_works() {
        let mut reload = Reload::new();
        let good = save_and_accept(&mut reload, true);
        reload.request();
        begin(&mut reload).unwrap();
        reload.refuse(fault("broken"), Vec::new());
        assert_eq!(running(&reload), Some(good));
        assert!(begin(&mut reload).is_none());

        reload.request();
        begin(&mut reload).unwrap();
        reload.postpone(Instant::now());
        assert_eq!(reload.fault(), Some(&fault("broken")));
        save_and_accept(&mut reload, true);
        assert_eq!(reload.fault(), None);
    }

    #[test]
    fn a_save_during_a_trial_is_not_lost() {
        let mut reload = Reload::new();
        begin(&mut reload).unwrap();
        reload.request();
        reload.refuse(fault("broken"), Vec::new());
        assert!(begin(&mut reload).is_some());
    }

    #[test]
    fn a_half_saved_file_is_tried_again_after_ever_longer_delays() {
        let mut reload = Reload::new();
        let start = Instant::now();
        begin(&mut reload).unwrap();
        for delay in [FIRST_RETRY_DELAY, 2 * FIRST_RETRY_DELAY, 4 * FIRST_RETRY_DELAY] {
            reload.postpone(start);
            assert!(reload.begin_trial(|| start + delay * 3 / 4, |_| true).is_none());
            assert!(reload.begin_trial(|| start + delay, |_| false).is_some());
        }
    }

    #[test]
    fn a_version_that_lacked_a_key_is_tried_again_when_that_comes() {
        let mut reload = Reload::new();
        begin(&mut reload).unwrap();
        reload.refuse(fault("nil"), vec!["hp".into()]);
        assert!(reload.begin_trial(Instant::now, |key| key == "mana").is_none());
        assert!(reload.begin_trial(Instant::now, |key| key == "hp").is_some());
    }

    #[test]
    fn a_runaway_gives_way_to_the_last_version_that_drew() {
        let mut reload = Reload::new();
        save_and_accept(&mut reload, true);
        let last_that_drew = save_and_accept(&mut reload, true);
        save_and_accept(&mut reload, false);
        let runaway = save_and_accept(&mut reload, true);
        reload.stop(runaway, fault("loop"));
        assert_eq!(running(&reload), Some(last_that_drew));
        reload.stop(last_that_drew, fault("loop"));
        assert_eq!(running(&reload), None);
        assert!(begin(&mut reload).is_none());
    }

    #[test]
    fn a_version_that_is_stuck_on_trial_or_in_its_finalizers_spares_the_one_that_runs() {
        let mut reload = Reload::new();
        let replaced = save_and_accept(&mut reload, true);
        let good = save_and_accept(&mut reload, true);
        reload.stop(replaced, fault("stuck in a finalizer"));
        assert_eq!(running(&reload), Some(good));
        reload.request();
        let on_trial = begin(&mut reload).unwrap().number;
        reload.stop(on_trial, fault("stuck on trial"));
        assert_eq!(running(&reload), Some(good));
        assert_eq!(reload.fault(), Some(&fault("stuck on trial")));
    }
}
