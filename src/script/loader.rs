//! Finds, checks and reads the files that one version of a script asks for.

use std::cell::{Cell, Ref, RefCell};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::environment::Environment;
use super::files::{LuaFile, ScriptFiles, ScriptOrigin, read_code};
use crate::error::{Error, Result, error, fail};
use crate::sys::file::{self, Access};

/// Where a version's text comes from.
#[derive(Clone)]
pub(crate) enum ReadMode {
    /// From disk, as it is.
    First,
    /// From disk, unless a file is still being written and differs from these.
    AfterSave(ScriptFiles),
    /// From these, as an earlier version had them.
    Kept(ScriptFiles),
}

pub(super) struct Loader {
    environment: Rc<Environment>,
    /// Which of the HUD's scripts this is.
    script_index: usize,
    pub origin: ScriptOrigin,
    pub folder: PathBuf,
    mode: ReadMode,
    files: RefCell<ScriptFiles>,
    /// Set once the top level has run. A file that is read later is taken as it is.
    has_loaded: Cell<bool>,
    is_half_saved: Cell<bool>,
}

impl Loader {
    pub fn new(environment: Rc<Environment>, script_index: usize, origin: ScriptOrigin, mode: ReadMode) -> Self {
        Self {
            environment,
            script_index,
            folder: origin.folder(),
            origin,
            mode,
            files: RefCell::default(),
            has_loaded: Cell::new(false),
            is_half_saved: Cell::new(false),
        }
    }

    /// The Lua files that have been read so far.
    pub fn files(&self) -> Ref<'_, ScriptFiles> {
        self.files.borrow()
    }

    /// Whether a file was missing or half written when it was read, which is worth no message.
    pub fn is_half_saved(&self) -> bool {
        self.is_half_saved.get()
    }

    pub fn finish_loading(&self) {
        self.has_loaded.set(true);
    }

    /// The absolute form of a path that the script gave.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.folder.join(path).components().collect()
    }

    /// As [`absolute`](Self::absolute), or an error if the sandbox keeps the script from reading that.
    pub fn readable(&self, path: &Path) -> Result<PathBuf> {
        let options = &self.environment.options;
        let path = self.absolute(path);
        if !options.trust
            && let Some(what) = file::sandbox_refusal(&path)
        {
            fail!(NotTrusted, "{} is {what}, and reading that needs {}", path.display(), options.names.trust);
        }
        Ok(path)
    }

    /// As [`readable`](Self::readable), for a file whose change is to reload the script.
    pub fn check_and_watch(&self, path: &Path) -> Result<PathBuf> {
        let path = self.readable(path)?;
        self.environment.watcher.watch(&path, self.script_index);
        Ok(path)
    }

    /// Reads the script's own file. The user chose that, so the sandbox has no say.
    pub fn read_main(&self) -> Result<LuaFile> {
        let path = self.absolute(&self.origin.path);
        let code = match &self.origin.code {
            Some(code) => code.clone(),
            None => {
                self.environment.watcher.watch(&path, self.script_index);
                self.read(&path).map_err(|cause| {
                    // Some editors remove the file before they write the new one.
                    if cause.kind() == io::ErrorKind::NotFound && matches!(self.mode, ReadMode::AfterSave(_)) {
                        self.is_half_saved.set(true);
                    }
                    Error::io("cannot read the script", cause)
                })?
            }
        };
        self.keep(path, LuaFile { name: self.origin.name.clone(), code })
    }

    /// The script's own file, once that has been read.
    pub fn main(&self) -> Option<LuaFile> {
        self.files().get(&self.absolute(&self.origin.path)).cloned()
    }

    /// Reads a module, or a file for `dofile`. The error's kind is `NotFound` if there is none.
    pub fn read_module(&self, path: &Path) -> Result<LuaFile> {
        let path = self.check_and_watch(path)?;
        let code = self.read(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                error!(NotFound, "cannot read {}: {cause}", path.display()).with_source(cause)
            }
            _ => Error::io(format!("cannot read {}", path.display()), cause),
        })?;
        let name = self.module_name(&path);
        self.keep(path, LuaFile { name, code })
    }

    /// A script that was given by a relative path has its modules named so too.
    fn module_name(&self, path: &Path) -> String {
        if Path::new(&self.origin.name).is_relative()
            && let Ok(working_folder) = std::env::current_dir()
            && let Ok(relative) = path.strip_prefix(working_folder)
        {
            return relative.to_string_lossy().into();
        }
        path.to_string_lossy().into()
    }

    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        if let ReadMode::Kept(kept) = &self.mode
            && let Some(file) = kept.get(path)
        {
            return Ok(file.code.clone());
        }
        let file = file::open_to_read(path, Access::Anything)?;
        file::make_blocking(&file)?;
        let is_being_written = file::is_being_written(&file);
        // One byte past the limit is enough for `keep` to refuse the file.
        let code = read_code(file.take((self.environment.options.memory_limit as u64).saturating_add(1)))?;
        if let ReadMode::AfterSave(earlier) = &self.mode
            && is_being_written
            && !self.has_loaded.get()
            && earlier.get(path).is_none_or(|file| file.code != code)
        {
            self.is_half_saved.set(true);
            return Err(io::Error::other("it is being saved"));
        }
        Ok(code)
    }

    fn keep(&self, path: PathBuf, file: LuaFile) -> Result<LuaFile> {
        let options = &self.environment.options;
        if self.files().bytes_besides(&path) + file.code.len() > options.memory_limit {
            let limit = options.names.memory_limit;
            fail!(LimitExceeded, "with {}, the script's files are over its memory limit; raise {limit}", file.name);
        }
        self.files.borrow_mut().insert(path, file.clone());
        Ok(file)
    }
}
