//! What the bindings of one running version of a script work with.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::path::Path;
use std::rc::Rc;

use super::assets::Assets;
use super::colors::Colors;
use super::environment::Environment;
use super::handlers::{Handler, WantedSources};
use super::loader::Loader;
use super::location::Location;
use super::memory::MemoryBudget;
use super::output::OutputFilter;
use super::raw::{self, Reference};
use super::snapshot::StateSnapshot;
use crate::bitmap::Image;
use crate::error::{Error, Result, error, fail};
use crate::limits;
use crate::store::Store;
use crate::text::{Font, FontLease};
use crate::ui::Ui;

pub(super) type Call<'a> = raw::Call<'a, Runtime>;
pub(super) type Slot<'a> = raw::Slot<'a, Runtime>;
pub(super) type Stack<'a> = raw::Stack<'a, Runtime>;

const MAX_MISSING_KEYS: usize = 32;

/// Which of the script's code is running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// The first run of the top level, when it is not yet known whether there will be a `draw`.
    Loading,
    Drawing,
    Handling,
    /// The finalizers at its end.
    Closing,
}

/// What the prelude hands over.
#[derive(Clone, Copy)]
pub(super) struct PreludeExports {
    /// Runs the top level or `draw` for one frame.
    pub run_frame: Reference,
    pub hud_table: Reference,
    /// Lua's own `string.format`.
    pub string_format: Reference,
}

/// A call of a binding by the script.
pub(super) struct CallSite {
    pub binding: &'static str,
    pub location: Option<Location>,
}

impl CallSite {
    fn of(call: &Call<'_>) -> Self {
        Self { binding: call.signature().name, location: call.location() }
    }
}

/// A warning for the screen.
pub(super) struct Warning {
    pub message: String,
    pub time: f64,
}

pub(super) struct Runtime {
    pub environment: Rc<Environment>,
    pub loader: Loader,
    pub memory: Rc<MemoryBudget>,
    pub assets: Assets,
    pub colors: Colors,
    pub handlers: RefCell<Vec<Handler>>,
    pub sources: RefCell<WantedSources>,
    pub output_filter: RefCell<OutputFilter>,
    pub error_filter: RefCell<OutputFilter>,
    /// What `hud.state` starts as, until the prelude takes it.
    pub first_state: Cell<StateSnapshot>,
    pub exports: OnceCell<PreludeExports>,
    pub phase: Cell<Phase>,
    /// The script's clock.
    pub time: Cell<f64>,
    pub has_draw: Cell<bool>,
    /// The top level's first call that draws. It is a mistake if the script turns out to have a `draw`.
    pub first_drawing: OnceCell<CallSite>,
    /// The top level's first handler or source. It is a mistake if the script turns out to have no `draw`.
    pub first_handler: OnceCell<CallSite>,
    /// Some keys that the script asked for before they had a value.
    pub missing_keys: RefCell<Vec<String>>,
    pub last_warning: RefCell<Option<Warning>>,
}

impl Runtime {
    pub fn new(environment: Rc<Environment>, loader: Loader, first_state: StateSnapshot) -> Self {
        let memory = MemoryBudget::new(environment.options.memory_limit);
        Self {
            environment,
            loader,
            assets: Assets::new(memory.clone()),
            memory,
            colors: Colors::default(),
            handlers: RefCell::default(),
            sources: RefCell::new(WantedSources::new()),
            output_filter: RefCell::default(),
            error_filter: RefCell::default(),
            first_state: Cell::new(first_state),
            exports: OnceCell::new(),
            phase: Cell::new(Phase::Loading),
            time: Cell::new(0.0),
            has_draw: Cell::new(false),
            first_drawing: OnceCell::new(),
            first_handler: OnceCell::new(),
            missing_keys: RefCell::default(),
            last_warning: RefCell::default(),
        }
    }

    pub fn exports(&self) -> Result<PreludeExports> {
        self.exports.get().copied().ok_or_else(|| error!(InvalidState, "the script has not started"))
    }

    /// Lua code that runs while the result is held, such as a finalizer, finds the HUD closed to it.
    #[inline(always)]
    pub fn ui(&self) -> Result<RefMut<'_, Ui>> {
        match self.environment.ui.try_borrow_mut() {
            Ok(ui) if self.phase.get() != Phase::Closing => Ok(ui),
            _ => Err(closed_to_finalizer()),
        }
    }

    /// The store, or for a version on trial, its draft.
    pub fn store(&self) -> Result<Store> {
        Ok(self.ui()?.store.clone())
    }

    pub fn note_missing_key(&self, key: &str) {
        let mut missing = self.missing_keys.borrow_mut();
        if missing.len() < MAX_MISSING_KEYS && !missing.iter().any(|known| known == key) {
            missing.push(key.to_owned());
        }
    }

    pub fn warn(&self, message: String) {
        let options = &self.environment.options;
        options.report(&message);
        // Someone who edits live is looking at the screen. A rendered picture is to show only what the script drew.
        if !options.store.is_simulated() {
            self.last_warning.replace(Some(Warning { message, time: self.time.get() }));
        }
    }
}

impl Call<'_> {
    /// The [`Ui`], for a binding that draws.
    #[inline(always)]
    pub(in crate::script) fn ui_for_drawing(&self) -> Result<RefMut<'_, Ui>> {
        if self.data().phase.get() != Phase::Drawing {
            self.check_drawing_outside_draw()?;
        }
        self.data().ui()
    }

    #[cold]
    fn check_drawing_outside_draw(&self) -> Result<()> {
        if self.data().phase.get() == Phase::Handling {
            let name = self.signature().name;
            let cure = "keep what to show in a variable, and draw it in draw";
            fail!(InvalidState, "'{name}' draws, and a handler may not; {cure}");
        }
        self.data().first_drawing.get_or_init(|| CallSite::of(self));
        Ok(())
    }

    /// Checks that the script may have another handler or source.
    pub(in crate::script) fn check_room_for_handler(&self) -> Result<()> {
        let runtime = self.data();
        let name = self.signature().name;
        if runtime.phase.get() == Phase::Loading {
            runtime.first_handler.get_or_init(|| CallSite::of(self));
        } else if !runtime.has_draw.get() {
            return Err(needs_draw(name));
        }
        let limit = limits::HANDLERS;
        if runtime.handlers.borrow().len() + runtime.sources.borrow().len() >= limit {
            let cure = format!("call '{name}' once, at the top level");
            fail!(LimitExceeded, "more than the limit of {limit} handlers and sources; {cure}");
        }
        Ok(())
    }
}

impl Stack<'_> {
    /// Counts a font or a sheet towards the script's memory. Making room for it may run the script's finalizers.
    pub(in crate::script) fn add_font(&self, lease: FontLease) -> Result<Font> {
        self.data().assets.add_font(lease, || _ = self.collect_garbage())
    }

    /// An image, which is loaded if need be. Making room for it may run the script's finalizers.
    #[inline]
    pub(in crate::script) fn image(&self, path: &Path) -> Result<Image> {
        let runtime = self.data();
        if let Some(image) = runtime.assets.cached_image(path.as_os_str()) {
            return image;
        }
        let file = runtime.loader.check_and_watch(path)?;
        let image = runtime.ui()?.canvas.typesetter.fonts.exempt_timer.run(|| Image::open(file));
        runtime.assets.add_image(path.as_os_str(), image, || _ = self.collect_garbage())
    }
}

#[cold]
fn closed_to_finalizer() -> Error {
    error!(InvalidState, "the HUD cannot be used from this finalizer")
}

pub(super) fn needs_draw(binding: &str) -> Error {
    let cure = "one without is run whole for each frame, so move its drawing into function draw(frame)";
    error!(InvalidState, "'{binding}' needs a script that defines draw; {cure}")
}
