//! All the scripts of a HUD.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::Hud;
use super::seat::{Record, Seat};
use super::trial::NextTrial;
use crate::error::Result;
use crate::keys::Hotkey;
use crate::options::Options;
use crate::script::{Env, Fault, Moment, Rescue, ScriptOrigin, Watchdog};
use crate::store::Value;
use crate::sync::lock;
use crate::ui::{Banner, Ui};
use crate::watch::Watcher;

const FIRST_DT: f64 = 1.0 / 60.0;

/// How one script is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptStatus {
    /// Its path or name, as it was given.
    pub path: String,
    /// The error on screen, as `file:line: message`.
    pub error: Option<String>,
}

/// The part of a HUD's scripts that any thread may hold, and that a new HUD can go on from.
#[derive(Clone)]
pub(super) struct Cast {
    records: Arc<Mutex<Vec<Arc<Mutex<Record>>>>>,
    watcher: Watcher,
    pub options: Options,
}

impl Cast {
    /// `wake` is called, on another thread, when a file has changed.
    pub fn new(options: &Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { records: Arc::default(), watcher: Watcher::new(options, wake), options: options.clone() }
    }

    pub fn add(&self, origin: ScriptOrigin) {
        lock(&self.records).push(Arc::new(Mutex::new(Record::new(origin))));
    }

    fn each<T>(&self, visit: impl Fn(&mut Record) -> T) -> Vec<T> {
        lock(&self.records).iter().map(|record| visit(&mut lock(record))).collect()
    }

    pub fn reload(&self) {
        self.each(|record| record.next_trial = NextTrial::Now);
    }

    pub fn status(&self, time: f64) -> Vec<ScriptStatus> {
        self.each(|record| ScriptStatus { path: record.origin.name.clone(), error: record.faults.message(time) })
    }

    /// Stops every source, and reports what has not been.
    pub fn close(&self) {
        self.each(|record| {
            record.sources.clear();
            record.faults.close(&self.options);
        });
    }

    /// Blames a script for being stuck, and returns the message.
    pub fn blame(&self, seat: usize, is_replaced: bool) -> String {
        let record = lock(&self.records)[seat].clone();
        let mut record = lock(&record);
        let message = "stuck in one long native call, such as a slow pattern or a read that blocks";
        let fault = Fault::stop(&record.origin.name, message);
        if is_replaced {
            record.condemn(fault.clone(), &self.options);
        } else {
            self.options.say(&fault.to_string());
        }
        fault.to_string()
    }
}

pub(super) struct Scripts {
    seats: Vec<Seat>,
    cast: Cast,
    ui: Rc<RefCell<Ui>>,
    rescue: Rescue,
    /// Made with the first script, since it starts the watchdog.
    env: Option<Rc<Env>>,
    pub keys: Vec<Hotkey>,
    last_time: Option<f64>,
    pub may_reload: bool,
}

impl Scripts {
    pub fn new(cast: Cast, ui: &Rc<RefCell<Ui>>, rescue: Option<Rescue>) -> Self {
        let (for_rescue, on_stuck) = (cast.clone(), cast.options.on_stuck.clone());
        let report = move |seat| {
            let message = for_rescue.blame(seat, false);
            if let Some(on_stuck) = &on_stuck {
                on_stuck(message.as_bytes());
            }
        };
        let rescue = rescue.unwrap_or_else(|| Rescue { abandons: false, call: Arc::new(report) });
        Self {
            seats: Vec::new(),
            cast,
            ui: ui.clone(),
            rescue,
            env: None,
            keys: Vec::new(),
            last_time: None,
            may_reload: true,
        }
    }

    fn env(&mut self) -> &Rc<Env> {
        self.env.get_or_insert_with(|| {
            let (options, exempt_timer) =
                (self.cast.options.clone(), self.ui.borrow().canvas.typesetter.fonts.exempt_timer.clone());
            let watchdog = Watchdog::new(options.time_limit, exempt_timer, self.rescue.clone());
            Rc::new(Env {
                ui: self.ui.clone(),
                options,
                watchdog,
                watcher: self.cast.watcher.clone(),
                functions: RefCell::default(),
            })
        })
    }

    #[cfg(feature = "window")]
    pub fn is_abandoned(&self) -> bool {
        self.env.as_ref().is_some_and(|env| env.watchdog.is_abandoned())
    }

    #[cfg(feature = "window")]
    pub fn function_count(&self) -> usize {
        self.env.as_ref().map_or(0, |env| env.functions.borrow().len())
    }

    #[cfg(feature = "window")]
    pub fn save_states(&mut self) {
        self.seats.iter_mut().for_each(|seat| seat.save_state(0.0));
    }

    /// Runs each script's part of a frame. With no banners to add to, the HUD is hidden.
    pub fn run(&mut self, time: f64, mut banners: Option<&mut Vec<Banner>>) {
        let newcomers = lock(&self.cast.records)[self.seats.len()..].to_vec();
        for record in newcomers {
            let seat = Seat::new(self.seats.len(), self.env().clone(), record);
            self.seats.push(seat);
        }
        if self.seats.is_empty() {
            return;
        }
        self.note_changes();
        let dt = self.last_time.replace(time).map_or(FIRST_DT, |last| (time - last).max(0.0));
        let moment = Moment { view: self.ui.borrow().canvas.view(), time, dt, index: 0 };
        let keys = std::mem::take(&mut self.keys);
        for seat in &mut self.seats {
            if seat.run(moment, &keys, banners.is_some(), self.may_reload).is_none() {
                return;
            }
            if let Some(banners) = &mut banners {
                seat.record().faults.add_banners(time, seat.script.is_some(), banners);
                let warning = seat.script.as_ref().and_then(|script| script.warning(time));
                banners.extend(warning.map(Banner::notice));
            }
        }
    }

    fn note_changes(&self) {
        let changes = self.cast.watcher.changed();
        for (path, dependants) in &changes {
            self.ui.borrow_mut().canvas.typesetter.fonts.forget_file(path);
            for seat in dependants.iter().filter_map(|&number| self.seats.get(number)) {
                let is_image = seat.script.as_ref().is_some_and(|script| script.forget_image(path));
                let mut record = seat.record();
                if !is_image || record.faults.standing.is_some() {
                    record.next_trial = NextTrial::Now;
                }
            }
        }
    }
}

impl Drop for Scripts {
    fn drop(&mut self) {
        if !self.rescue.abandons {
            self.cast.close();
        }
    }
}

impl Hud {
    /// Adds a script from a file, which is reloaded whenever it, or anything that it uses, is saved.
    ///
    /// Scripts draw in the order that they were added, each in its own Lua state. They load in the next frame.
    pub fn add_script(&mut self, path: impl AsRef<Path>) {
        self.scripts.cast.add(ScriptOrigin::new(path.as_ref(), None));
    }

    /// Adds a script from a string. `name` is its path in messages, and its relative paths start beside that.
    pub fn add_source(&mut self, name: &str, code: impl AsRef<[u8]>) {
        self.scripts.cast.add(ScriptOrigin::new(name.as_ref(), Some(code.as_ref())));
    }

    /// Lets scripts call `host.NAME(...)` with numbers, booleans and strings. Its error becomes a Lua error.
    ///
    /// ```
    /// use luahud::{Hud, Options, Value, View};
    ///
    /// let mut hud = Hud::new(Options::default());
    /// hud.add_function("position", |_arguments| Ok(vec![3.5.into(), 4.into()]));
    /// hud.add_source("hud.lua", "local x, y = host.position(); hud.set('sum', x + y)");
    /// hud.frame(View::new(640, 480, 1.0), 0.0);
    /// assert_eq!(hud.store().get("sum"), Some(Value::Number(7.5)));
    /// ```
    pub fn add_function(&mut self, name: &str, function: impl Fn(&[Value]) -> Result<Vec<Value>> + 'static) {
        self.scripts.env().functions.borrow_mut().push((name.to_owned(), Rc::new(function)));
        // Scripts that have not started will find it anyway.
        self.scripts.seats.iter().for_each(|seat| seat.record().next_trial = NextTrial::Now);
    }

    /// Reads every script again in the next frame, as if it had been saved.
    pub fn reload(&mut self) {
        self.scripts.cast.reload();
    }

    /// Runs handlers and reloads, but no `draw`. Call it instead of [`frame`](Self::frame) while the HUD is hidden.
    pub fn idle(&mut self, view: crate::geometry::View, time: f64) {
        self.begin(view, time);
        self.end_hidden();
    }

    pub(crate) fn end_hidden(&mut self) {
        let _ = self.ui().flush();
        self.scripts.run(self.time, None);
        self.report_notices(false);
    }

    /// The keys that scripts wait for with `hud.on_key`.
    pub fn hotkeys(&self) -> Vec<Hotkey> {
        self.scripts.seats.iter().flat_map(|seat| &seat.script).flat_map(|script| script.hotkeys()).collect()
    }

    /// Calls the handlers of this key in the next frame.
    pub fn press(&mut self, key: Hotkey) {
        self.scripts.keys.push(key);
    }

    /// How each script is doing.
    pub fn status(&self) -> Vec<ScriptStatus> {
        self.scripts.cast.status(self.time)
    }

    /// Whether any script has ever had an error.
    pub fn has_failed(&self) -> bool {
        self.scripts.cast.each(|record| record.faults.has_had_any).contains(&true)
    }
}
