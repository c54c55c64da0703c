//! What went wrong in a script, and where.

use std::fmt;

use super::files::Files;
use crate::error::printable;
use crate::store::Store;

/// What the prelude is called in Lua's messages.
pub(super) const PRELUDE: &str = "[luahud]";

/// A line of a script's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
}

impl Place {
    /// What Lua puts before a message.
    pub fn prefix(&self) -> String {
        format!("{}:{}: ", self.file, self.line)
    }
}

/// A call that failed, as Lua tells it.
pub(super) struct Failure {
    message: String,
    pub place: Option<Place>,
    is_stop: bool,
}

impl Failure {
    pub fn error(message: String, place: Option<Place>) -> Self {
        Self { message, place, is_stop: false }
    }

    pub fn stop(message: String, place: Option<Place>) -> Self {
        Self { message, place, is_stop: true }
    }

    /// `name` is the script's, for when no line is known.
    pub fn explain(self, name: &str, files: &Files, memory_limit: usize) -> Fault {
        let Self { mut message, mut place, mut is_stop } = self;
        if let Some((_, rest)) = message.strip_prefix(PRELUDE).and_then(split_line) {
            message = rest.to_owned();
        }
        // A message names its own line if it is a syntax error, comes from a coroutine, or blames the caller.
        let named = files.names().find_map(|file| {
            let rest = message.strip_prefix(file).or_else(|| strip_shortened(&message, file))?;
            split_line(rest).map(|(line, rest)| (Place { file: file.to_owned(), line }, rest.to_owned()))
        });
        if let Some(named) = named {
            (place, message) = (Some(named.0), named.1);
        }
        if message.ends_with("not enough memory") {
            message =
                format!("stopped at the memory limit of {} MB; keep less, or raise --memory-limit", memory_limit >> 20);
            is_stop = true;
        } else if message.ends_with("stack overflow") {
            message += "; look for a function that calls itself for ever";
            is_stop = true;
        }
        message += &suggestion(&message).map(|name| format!("; did you mean '{name}'?")).unwrap_or_default();
        let source = place.as_ref().and_then(|place| files.line(place));
        let (file, line) = place.map_or((name.to_owned(), None), |place| (place.file, Some(place.line)));
        Fault { file, line, message, source, is_stop }
    }
}

/// The binding that a call of something undefined was most likely meant for.
fn suggestion(message: &str) -> Option<&'static str> {
    let (kind, name) = message.strip_prefix("attempt to call a nil value (")?.strip_suffix("')")?.split_once(" '")?;
    let mut names =
        super::api::bindings().map(|binding| binding.signature.name).filter_map(|known| match known.split_once('.') {
            Some(("hud" | "ui", field)) if kind == "field" => Some(field),
            None if kind == "global" => Some(known),
            _ => None,
        });
    names.find(|known| is_slip(known, name))
}

/// What to add to an error about nil on a line that names one of the keys that had no value.
pub(super) fn missed_key_hint(fault: &Fault, missed: &[String], store: &Store) -> Option<String> {
    let source = fault.source.as_ref().filter(|_| fault.message.contains("nil"))?;
    let is_named = |key: &&String| {
        source.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| key.rsplit('.').next() == Some(word))
    };
    let key = missed.iter().filter(is_named).find(|key| store.reading(key).is_none())?;
    // A script may fail in every frame, so only so many keys are compared.
    let known = store.keys("*");
    Some(match known.iter().take(if key.len() <= 64 { 500 } else { 0 }).find(|known| is_slip(known, key)) {
        Some(known) => format!("; '{key}' has no value; did you mean '{known}'?"),
        None => format!("; '{key}' has no value yet, so give it a default: hud.get(\"{key}\", 0)"),
    })
}

/// Whether `written` is a slip of the hand for `meant`.
fn is_slip(meant: &str, written: &str) -> bool {
    let most = 1 + written.len() / 8;
    meant != written
        && meant.len().abs_diff(written.len()) <= most
        && strsim::damerau_levenshtein(meant, written) <= most
}

/// Splits `:12: message`.
fn split_line(text: &str) -> Option<(u32, &str)> {
    let (line, rest) = text.strip_prefix(':')?.split_once(": ")?;
    Some((line.parse().ok()?, rest))
}

/// Lua cuts the start off a long name. Returns what follows that name.
fn strip_shortened<'a>(message: &'a str, file: &str) -> Option<&'a str> {
    const KEPT_BYTES: usize = 56;
    let ending = String::from_utf8_lossy(&file.as_bytes()[file.len().checked_sub(KEPT_BYTES)?..]);
    message.strip_prefix("...")?.strip_prefix(&*ending)
}

/// A script's error, ready to show.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
    /// The text of that line.
    pub source: Option<String>,
    /// Whether the script ran away, and may not run again.
    pub is_stop: bool,
}

impl Fault {
    pub fn stop(file: &str, message: &str) -> Self {
        Self { file: file.into(), line: None, message: message.into(), source: None, is_stop: true }
    }

    /// `file:line`, or only the file.
    pub fn heading(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!("{}: {}", self.heading(), self.message)))
    }
}
