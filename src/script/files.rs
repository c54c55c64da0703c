//! The text of a script and its modules.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fault::Place;
use crate::{limits, sys};

/// Where a script comes from.
#[derive(Clone, Debug)]
pub(crate) struct ScriptOrigin {
    /// What the user called it.
    pub name: String,
    /// Its absolute path. A script from a string has one too, in the working folder, that is never opened.
    pub path: PathBuf,
    pub code: Option<Arc<[u8]>>,
}

impl ScriptOrigin {
    pub fn new(name: &Path, code: Option<&[u8]>) -> Self {
        let path = std::path::absolute(name).unwrap_or_else(|_| name.to_owned());
        Self { name: name.to_string_lossy().into(), path, code: code.map(|code| clean(code).unwrap_or_default()) }
    }

    /// Whether it is a file that is not named as Lua.
    pub(super) fn may_be_a_program(&self) -> bool {
        self.code.is_none() && self.path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("lua"))
    }

    /// Where its relative paths start. For a symbolic link, that is beside the real file.
    pub(super) fn folder(&self) -> PathBuf {
        let real = self.path.canonicalize().ok().filter(|_| self.code.is_none() && self.path.is_symlink());
        real.as_ref().unwrap_or(&self.path).parent().unwrap_or(&self.path).to_owned()
    }
}

/// What one version of a script was made from: each file's name in messages, and its text.
#[derive(Clone, Default)]
pub(crate) struct Files(BTreeMap<PathBuf, (String, Arc<[u8]>)>);

impl Files {
    pub(super) fn insert(&mut self, path: &Path, name: &str, code: Arc<[u8]>) {
        self.0.insert(path.to_owned(), (name.to_owned(), code));
    }

    /// Adds the files that it lacks.
    pub fn complete(&mut self, other: Self) {
        other.0.into_iter().for_each(|(path, file)| _ = self.0.entry(path).or_insert(file));
    }

    /// The memory that its texts take, but for that of one path.
    pub(super) fn bytes_besides(&self, path: &Path) -> usize {
        self.0.iter().filter(|file| file.0 != path).map(|(_, (name, code))| 2 * name.len() + code.len()).sum()
    }

    pub(super) fn code(&self, path: &Path) -> Option<&Arc<[u8]>> {
        self.0.get(path).map(|file| &file.1)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|file| file.0.as_str())
    }

    /// Where a file defines a function that was meant to be `draw`, and that it never mentions again.
    pub(super) fn misnamed_draw(&self, path: &Path) -> Option<Place> {
        let (file, code) = self.0.get(path)?;
        let find = |(keywords, name): (&str, &str)| {
            let start = format!("{keywords} {name}(");
            let index = code.split(|&byte| byte == b'\n').position(|line| line.starts_with(start.as_bytes()))?;
            let mentions = code.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"--"));
            (mentions.flat_map(|line| memchr::memmem::find_iter(line, name)).count() == 1).then_some(index)
        };
        let index = [("local function", "draw"), ("function", "Draw")].into_iter().find_map(find)?;
        Some(Place { file: file.clone(), line: index as u32 + 1 })
    }

    pub(super) fn line(&self, place: &Place) -> Option<String> {
        let code = &self.0.values().find(|file| file.0 == place.file)?.1;
        let line_break = if code.contains(&b'\n') { b'\n' } else { b'\r' };
        let line = code.split(|&byte| byte == line_break).nth(place.line.checked_sub(1)? as usize)?.trim_ascii();
        (!line.is_empty()).then(|| String::from_utf8_lossy(&line[..line.len().min(1024)]).into())
    }
}

/// A file's text, and whether another program still has it open for writing.
pub(super) fn read(path: &Path) -> io::Result<(Arc<[u8]>, bool)> {
    // Opening a named pipe must not wait for a writer, but reading it does.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    rustix::fs::fcntl_setfl(&file, rustix::fs::OFlags::empty())?;
    let is_busy = sys::file::is_being_written(&file);
    Ok((clean(file.take(limits::SCRIPT_MEMORY as u64))?, is_busy))
}

/// Code as Lua takes it: with no byte-order mark, and with a first line such as `#!/usr/bin/env luahud` left blank.
fn clean(reader: impl Read) -> io::Result<Arc<[u8]>> {
    let mut code = Vec::new();
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
        .read_to_end(&mut code)?;
    let start = if code.starts_with(b"#") { memchr::memchr2(b'\n', b'\r', &code).unwrap_or(code.len()) } else { 0 };
    Ok(code[start..].into())
}
