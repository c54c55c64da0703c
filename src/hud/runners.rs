//! Runs all the scripts of a HUD, on the thread that makes its frames.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::runner::{FrameWork, ScriptRunner, Visibility};
use super::script_list::ScriptList;
use crate::keys::Hotkey;
use crate::script::{Environment, FrameInfo, HostFunction, StuckHandler, Watchdog, with_script_guards};
use crate::ui::{Banner, Ui};

/// What `frame.dt` is in the first frame.
const FIRST_DT: f64 = 1.0 / 60.0;

pub(super) struct ScriptRunners {
    runners: Vec<ScriptRunner>,
    pub list: ScriptList,
    ui: Rc<RefCell<Ui>>,
    on_stuck: StuckHandler,
    /// Made when it is first needed, since that starts the watchdog's thread.
    environment: Option<Rc<Environment>>,
    /// Keys whose handlers are to be called in the next frame.
    pub presses: Vec<Hotkey>,
    last_time: Option<f64>,
    pub may_reload: bool,
}

impl ScriptRunners {
    /// With no `on_stuck`, a stuck script is only reported.
    pub fn new(list: ScriptList, ui: Rc<RefCell<Ui>>, on_stuck: Option<StuckHandler>) -> Self {
        let on_stuck = on_stuck.unwrap_or_else(|| {
            let list = list.clone();
            StuckHandler { abandons_thread: false, handle: Arc::new(move |version| list.report_stuck(version)) }
        });
        Self {
            runners: Vec::new(),
            list,
            ui,
            on_stuck,
            environment: None,
            presses: Vec::new(),
            last_time: None,
            may_reload: true,
        }
    }

    fn environment(&mut self) -> &Rc<Environment> {
        self.environment.get_or_insert_with(|| {
            let options = self.list.options.clone();
            let exempt_timer = self.ui.borrow().canvas.typesetter.fonts.exempt_timer.clone();
            Rc::new(Environment {
                ui: self.ui.clone(),
                watchdog: Watchdog::new(&options, exempt_timer, self.on_stuck.clone()),
                options,
                watcher: self.list.watcher.clone(),
                host_functions: RefCell::default(),
            })
        })
    }

    pub fn add_function(&mut self, function: HostFunction) {
        self.environment().host_functions.borrow_mut().push(function);
        // A script finds the host's functions as it starts, so those that have started must start again.
        for runner in &self.runners {
            runner.entry().reload.request();
        }
    }

    pub fn hotkeys(&self) -> Vec<Hotkey> {
        self.runners.iter().filter_map(ScriptRunner::script).flat_map(|script| script.hotkeys()).collect()
    }

    /// Runs each script's part of a frame.
    pub fn run_frame(&mut self, time: f64, visibility: Visibility) {
        for entry in self.list.entries_from(self.runners.len()) {
            let runner = ScriptRunner::new(self.runners.len(), self.environment().clone(), entry);
            self.runners.push(runner);
        }
        if self.runners.is_empty() {
            return;
        }
        self.note_changed_files();
        let dt = self.last_time.replace(time).map_or(FIRST_DT, |last_time| (time - last_time).max(0.0));
        let info = FrameInfo { view: self.ui.borrow().canvas.view(), time, dt, index: 0 };
        let presses = std::mem::take(&mut self.presses);
        let work = FrameWork { info, presses: &presses, visibility, may_reload: self.may_reload };
        with_script_guards(|| {
            for runner in &mut self.runners {
                if runner.run_frame(work).is_err() {
                    break;
                }
            }
        });
    }

    fn note_changed_files(&self) {
        for change in self.list.watcher.take_changes() {
            self.ui.borrow_mut().canvas.typesetter.fonts.forget_file(&change.path);
            for runner in change.scripts.iter().filter_map(|&index| self.runners.get(index)) {
                // An image is read again when it is next drawn, so its script need not start again.
                let is_image = runner.script().is_some_and(|script| script.forget_images_from(&change.path) > 0);
                let mut entry = runner.entry();
                if !is_image || entry.reload.fault().is_some() {
                    entry.reload.request();
                }
            }
        }
    }

    /// Adds each script's errors and warnings.
    pub fn add_banners(&self, time: f64, banners: &mut Vec<Banner>) {
        for runner in &self.runners {
            runner.entry().add_banners(time, banners);
            if let Some(warning) = runner.script().and_then(|script| script.warning(time)) {
                banners.push(Banner::notice(warning));
            }
        }
    }
}

/// What a worker needs, which hands its scripts from thread to thread.
#[cfg(feature = "window")]
impl ScriptRunners {
    pub fn is_abandoned(&self) -> bool {
        self.environment.as_ref().is_some_and(|environment| environment.watchdog.is_abandoned())
    }

    pub fn function_count(&self) -> usize {
        self.environment.as_ref().map_or(0, |environment| environment.host_functions.borrow().len())
    }

    pub fn snapshot_states(&self) {
        for runner in &self.runners {
            runner.snapshot_state();
        }
    }
}

impl Drop for ScriptRunners {
    fn drop(&mut self) {
        // A worker's list outlives the threads that run it, and the worker closes it.
        if !self.on_stuck.abandons_thread {
            self.list.close();
        }
        with_script_guards(|| self.runners.clear());
    }
}
