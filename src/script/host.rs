//! What one script's bindings work with.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fault::Place;
use super::files::{self, Files, ScriptOrigin};
use super::raw::{Call, Ref};
use super::snapshot::Snapshot;
use super::watchdog::Watchdog;
use crate::bitmap::Image;
use crate::color::Color;
use crate::error::{Error, Result, error, fail};
use crate::feed::SourceSpec;
use crate::keys::Hotkey;
use crate::limits;
use crate::options::Options;
use crate::store::{Store, Value};
use crate::text::{Font, FontLease, Fonts};
use crate::ui::Ui;
use crate::watch::Watcher;

/// A function of the host program that scripts can call.
pub(crate) type Function = Rc<dyn Fn(&[Value]) -> Result<Vec<Value>>>;

/// What all scripts of one HUD share.
pub(crate) struct Env {
    pub ui: Rc<RefCell<Ui>>,
    pub options: Options,
    pub watchdog: Watchdog,
    pub watcher: Watcher,
    pub functions: RefCell<Vec<(String, Function)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// The first run of the top level, when it is not yet known whether there will be a `draw`.
    Loading,
    Drawing,
    Handling,
    Closed,
}

/// What the prelude hands over.
#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub run: Ref,
    pub hud: Ref,
    /// Lua's own `string.format`.
    pub format: Ref,
}

pub(super) enum Trigger {
    Every { seconds: f64, due: f64 },
    Line,
    Key(Hotkey),
}

/// Where a version's text comes from.
#[derive(Clone)]
pub(crate) enum Reading {
    /// From disk, as it is.
    First,
    /// From disk, unless a file is being written and differs from these.
    Again(Files),
    /// From these, as an earlier version had them.
    Kept(Files),
}

pub(super) struct Host {
    pub env: Rc<Env>,
    /// Which of the HUD's scripts this is.
    pub seat: usize,
    pub origin: ScriptOrigin,
    pub folder: PathBuf,
    pub reading: Reading,
    pub files: RefCell<Files>,
    /// Set when a file is missing or half written, which is worth no message.
    pub is_premature: Cell<bool>,
    /// Some keys that the script asked for before they had a value.
    pub missed_keys: RefCell<Vec<String>>,
    pub first_state: Cell<Snapshot>,
    pub hooks: OnceCell<Hooks>,
    pub phase: Cell<Phase>,
    pub has_draw: Cell<bool>,
    /// The script's clock.
    pub time: Cell<f64>,
    /// The top level's first call that draws, and its first that needs a `draw`.
    pub first_drawing: OnceCell<(&'static str, Option<Place>)>,
    pub first_handler: OnceCell<(&'static str, Option<Place>)>,
    pub handlers: RefCell<Vec<(Trigger, Ref)>>,
    /// Each source under its number, and whether they have changed.
    pub sources: RefCell<Vec<(i64, SourceSpec)>>,
    pub sources_made: Cell<i64>,
    pub sources_changed: Cell<bool>,
    pub colors: RefCell<FxHashMap<Box<[u8]>, Color>>,
    pub warned: RefCell<HashSet<Option<Place>>>,
    /// The last warning for the screen, and when it was given.
    pub warning: RefCell<Option<(String, f64)>>,
    /// By the name that the script gave.
    pub font_names: RefCell<FxHashMap<Box<str>, Font>>,
    pub fonts: RefCell<FxHashMap<Font, FontLease>>,
    pub images: RefCell<FxHashMap<OsString, Result<Image>>>,
}

impl Host {
    pub fn new(env: Rc<Env>, seat: usize, origin: ScriptOrigin, reading: Reading, state: Snapshot) -> Self {
        Self {
            env,
            seat,
            folder: origin.folder(),
            origin,
            reading,
            files: RefCell::default(),
            is_premature: Cell::new(false),
            missed_keys: RefCell::default(),
            first_state: Cell::new(state),
            hooks: OnceCell::new(),
            phase: Cell::new(Phase::Loading),
            has_draw: Cell::new(false),
            time: Cell::new(0.0),
            first_drawing: OnceCell::new(),
            first_handler: OnceCell::new(),
            handlers: RefCell::default(),
            sources: RefCell::default(),
            sources_made: Cell::new(0),
            sources_changed: Cell::new(true),
            colors: RefCell::default(),
            warned: RefCell::default(),
            warning: RefCell::default(),
            font_names: RefCell::default(),
            fonts: RefCell::default(),
            images: RefCell::default(),
        }
    }

    pub fn hooks(&self) -> Result<Hooks> {
        self.hooks.get().copied().ok_or_else(|| Error::new("the script has not started"))
    }

    /// Hold it only while no Lua code can run.
    #[inline(always)]
    pub fn ui(&self) -> Result<RefMut<'_, Ui>> {
        let ui = self.env.ui.try_borrow_mut().ok().filter(|_| self.phase.get() != Phase::Closed);
        ui.ok_or_else(|| Error::new("the HUD cannot be used from this finalizer"))
    }

    pub fn store(&self) -> Result<Store> {
        Ok(self.ui()?.store.clone())
    }

    /// Runs something that draws. A script that fills the frame is stopped.
    #[inline(always)]
    pub fn draw<T>(&self, call: &Call<'_>, draw: impl FnOnce(&mut Ui) -> Result<T>) -> Result<T> {
        let drawn = draw(&mut *self.ui_to_draw(call)?);
        drawn.inspect_err(|cause| self.stop_if_full(cause))
    }

    #[inline(always)]
    pub fn ui_to_draw(&self, call: &Call<'_>) -> Result<RefMut<'_, Ui>> {
        if self.phase.get() != Phase::Drawing {
            self.draw_outside_frame(call)?;
        }
        self.ui()
    }

    #[cold]
    pub fn stop_if_full(&self, cause: &Error) {
        if cause.kind() == crate::ErrorKind::FrameFull {
            self.env.watchdog.stop(format!("stopped: {cause}"));
        }
    }

    #[cold]
    fn draw_outside_frame(&self, call: &Call<'_>) -> Result<()> {
        let name = call.signature().name;
        if self.phase.get() == Phase::Handling {
            fail!("'{name}' draws, and a handler may not; keep what to show in a variable, and draw it in draw");
        }
        self.first_drawing.get_or_init(|| (name, call.place()));
        Ok(())
    }

    /// Notes a call that only a script with a `draw` may make.
    pub fn need_draw(&self, call: &Call<'_>) -> Result<()> {
        let name = call.signature().name;
        match self.phase.get() {
            Phase::Loading => _ = self.first_handler.get_or_init(|| (name, call.place())),
            _ if !self.has_draw.get() => return Err(needs_draw(name)),
            _ => {}
        }
        if self.handlers.borrow().len() + self.sources.borrow().len() >= limits::HANDLERS {
            fail!(
                "more than the limit of {} handlers and sources; call '{name}' once, at the top level",
                limits::HANDLERS
            );
        }
        Ok(())
    }

    pub fn miss(&self, key: &str) {
        let mut missed = self.missed_keys.borrow_mut();
        if missed.len() < 32 && !missed.iter().any(|known| known == key) {
            missed.push(key.to_owned());
        }
    }

    /// The absolute path of a file that the script depends on, which is watched from now on.
    pub fn depend_on(&self, path: &Path) -> PathBuf {
        let path = self.folder.join(path).components().collect::<PathBuf>();
        self.env.watcher.watch(&path, self.seat);
        path
    }

    /// The name and text of a Lua file, or of the script itself.
    pub fn read(&self, module: Option<&Path>) -> io::Result<(String, Arc<[u8]>)> {
        let (path, name) = match module {
            None if self.origin.code.is_some() => (self.origin.path.clone(), self.origin.name.clone()),
            None => (self.depend_on(&self.origin.path), self.origin.name.clone()),
            Some(module) => {
                let path = self.depend_on(module);
                let short =
                    std::env::current_dir().ok().and_then(|folder| Some(path.strip_prefix(folder).ok()?.to_owned()));
                let name = short.filter(|_| Path::new(&self.origin.name).is_relative()).unwrap_or(path.clone());
                (path, name.to_string_lossy().into())
            }
        };
        let code = match (&self.reading, &self.origin.code) {
            (_, Some(code)) if module.is_none() => code.clone(),
            (Reading::Kept(kept), _) if let Some(code) = kept.code(&path) => code.clone(),
            (Reading::Again(before), _) if self.phase.get() == Phase::Loading => {
                let read = files::read(&path);
                let is_premature = match &read {
                    Ok((code, is_busy)) => *is_busy && before.code(&path) != Some(code),
                    Err(cause) => module.is_none() && cause.kind() == io::ErrorKind::NotFound,
                };
                self.is_premature.set(self.is_premature.get() || is_premature);
                if is_premature { Err(io::Error::other("it is being saved")) } else { read }?.0
            }
            _ => files::read(&path)?.0,
        };
        if self.files.borrow().bytes_besides(&path) + code.len() > self.env.options.memory_limit {
            return Err(io::Error::other(
                "the script's files together are over its memory limit; raise --memory-limit",
            ));
        }
        self.files.borrow_mut().insert(&path, &name, code.clone());
        Ok((name, code))
    }

    pub fn font(&self, name: &str) -> Result<Font> {
        if let Some(&font) = self.font_names.borrow().get(name) {
            return Ok(font);
        }
        let fonts = &mut self.ui()?.canvas.typesetter.fonts;
        let lease =
            if Fonts::is_path(name) { fonts.file(&self.depend_on(Path::new(name))) } else { fonts.family(name) }?;
        let font = lease.font();
        self.fonts.borrow_mut().insert(font, lease);
        remember(&mut self.font_names.borrow_mut(), name.into(), font);
        Ok(font)
    }

    pub fn image(&self, path: &Path) -> Result<Image> {
        let mut images = self.images.borrow_mut();
        if let Some(image) = images.get(path.as_os_str()) {
            return image.clone();
        }
        let bytes = |image: &Result<Image>| image.as_ref().map_or(0, |image| 4 * image.0.pixels.len()).max(1 << 14);
        if images.values().map(bytes).sum::<usize>() > limits::IMAGE_CACHE_BYTES {
            images.clear();
        }
        let image = self.ui()?.canvas.typesetter.fonts.exempt_timer.run(|| Image::open(self.depend_on(path)));
        images.entry(path.into()).or_insert(image).clone()
    }
}

/// Adds to a cache that a script could otherwise grow without end.
pub(super) fn remember<K: std::hash::Hash + Eq + ?Sized, V>(cache: &mut FxHashMap<Box<K>, V>, key: Box<K>, value: V) {
    if cache.len() >= 16_384 {
        cache.clear();
    }
    if size_of_val(&*key) <= 256 {
        cache.insert(key, value);
    }
}

pub(super) fn needs_draw(name: &str) -> Error {
    error!(
        "'{name}' needs a script that defines draw; one without is run whole for each frame, so move its drawing into function draw(frame)"
    )
}
