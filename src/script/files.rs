//! The text of a script and its modules.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::location::Location;

/// A longer line of source is cut for a message.
const QUOTED_LINE_BYTES: usize = 1024;

/// Where a script comes from.
#[derive(Clone, Debug)]
pub(crate) struct ScriptOrigin {
    /// What the user called it.
    pub name: String,
    /// Its absolute path. A script from a string has one too, in the working folder, that is never opened.
    pub path: PathBuf,
    /// The text of a script from a string.
    pub code: Option<Arc<[u8]>>,
}

impl ScriptOrigin {
    pub fn new(name: &Path, code: Option<&[u8]>) -> Self {
        Self {
            name: name.to_string_lossy().into(),
            path: std::path::absolute(name).unwrap_or_else(|_| name.to_owned()),
            code: code.map(|code| read_code(code).unwrap_or_default()),
        }
    }

    /// Whether it is a file that is not named as Lua.
    pub(super) fn may_be_a_program(&self) -> bool {
        self.code.is_none() && self.path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("lua"))
    }

    /// Where its relative paths start. For a symbolic link, that is beside the real file.
    pub(super) fn folder(&self) -> PathBuf {
        let mut path = self.path.clone();
        if self.code.is_none()
            && path.is_symlink()
            && let Ok(real_path) = path.canonicalize()
        {
            path = real_path;
        }
        path.pop();
        path
    }
}

#[derive(Clone)]
pub(super) struct LuaFile {
    /// What messages call it.
    pub name: String,
    pub code: Arc<[u8]>,
}

impl LuaFile {
    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let line_break = if self.code.contains(&b'\n') { b'\n' } else { b'\r' };
        self.code.split(move |&byte| byte == line_break)
    }

    /// Where it defines a function that was meant to be `draw`, and that it never mentions again.
    pub fn misnamed_draw(&self) -> Option<Location> {
        for (definition, name) in [("local function draw(", "draw"), ("function Draw(", "Draw")] {
            let Some(index) = self.lines().position(|line| line.starts_with(definition.as_bytes())) else { continue };
            let code_lines = self.lines().filter(|line| !line.trim_ascii_start().starts_with(b"--"));
            let mentions = code_lines.flat_map(|line| memchr::memmem::find_iter(line, name)).count();
            if mentions == 1 {
                return Some(Location { file: self.name.clone(), line: index as u32 + 1 });
            }
        }
        None
    }
}

/// What one version of a script was made from, by absolute path.
#[derive(Clone, Default)]
pub(crate) struct ScriptFiles(BTreeMap<PathBuf, LuaFile>);

impl ScriptFiles {
    pub(super) fn insert(&mut self, path: PathBuf, file: LuaFile) {
        self.0.insert(path, file);
    }

    /// Adds those of `other` that it lacks.
    pub fn add_missing(&mut self, other: Self) {
        for (path, file) in other.0 {
            self.0.entry(path).or_insert(file);
        }
    }

    pub(super) fn get(&self, path: &Path) -> Option<&LuaFile> {
        self.0.get(path)
    }

    /// The memory that its files take, but for the one at `excluded`.
    pub(super) fn bytes_besides(&self, excluded: &Path) -> usize {
        let others = self.0.iter().filter(|(path, _)| *path != excluded);
        others.map(|(path, file)| path.as_os_str().len() + file.name.len() + file.code.len()).sum()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|file| file.name.as_str())
    }

    /// The text at a location, unless that line is blank.
    pub(super) fn line(&self, location: &Location) -> Option<String> {
        let file = self.0.values().find(|file| file.name == location.file)?;
        let line = file.lines().nth(location.line.checked_sub(1)? as usize)?.trim_ascii();
        if line.is_empty() {
            return None;
        }
        Some(String::from_utf8_lossy(&line[..line.len().min(QUOTED_LINE_BYTES)]).into())
    }
}

/// Code as Lua takes it: with no byte-order mark, and with a first line such as `#!/usr/bin/env luahud` left blank.
pub(super) fn read_code(reader: impl Read) -> io::Result<Arc<[u8]>> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let mut code = Vec::new();
    decoder.read_to_end(&mut code)?;
    let start = if code.starts_with(b"#") { memchr::memchr2(b'\n', b'\r', &code).unwrap_or(code.len()) } else { 0 };
    Ok(code[start..].into())
}
