//! Turns a failed call into a [`Fault`]: finds its line, and adds the likely cure.
//!
//! What a failure means is decided by its kind alone. Lua's own wording is read only for the line and for hints.

use super::api;
use super::fault::{Fault, Severity};
use super::files::ScriptFiles;
use super::location::Location;
use super::raw::Failure;
use super::runtime::Runtime;
use super::watchdog::Timeout;
use crate::error::ErrorKind;

/// What the prelude is called in Lua's messages.
pub(super) const PRELUDE_NAME: &str = "[luahud]";
/// Lua keeps this much of the end of a long file name.
const SHORTENED_NAME_BYTES: usize = 56;
/// A script may fail in every frame, so a key is compared with only so many others, and only if it is this short.
const COMPARED_KEYS: usize = 500;
const COMPARED_KEY_BYTES: usize = 64;

pub(super) fn explain_timeout(runtime: &Runtime, timeout: Timeout, location: Option<Location>) -> Fault {
    let time_limit = runtime.environment.options.names.time_limit;
    let message = match timeout {
        Timeout::Computed(budget) => {
            let ms = budget.as_millis();
            format!("stopped after the time limit of {ms} ms; look for an endless loop, or raise {time_limit}")
        }
        Timeout::Waited(patience) => {
            let ms = patience.as_millis();
            format!("stopped after waiting for {ms} ms; read slow things with hud.tail or hud.command")
        }
        Timeout::Stuck => "stopped after one long native call, such as a slow pattern or a read that blocks".into(),
    };
    let severity = if timeout == Timeout::Stuck { Severity::Fatal } else { Severity::Slow };
    fault_at(runtime, location, message, severity)
}

pub(super) fn explain_failure(runtime: &Runtime, failure: Failure) -> Fault {
    let Failure { error, mut location } = failure;
    let mut message = error.message();
    if let Some((_, rest)) = message.strip_prefix(PRELUDE_NAME).and_then(split_line_number) {
        message = rest;
    }
    // A message names its own line if it is a syntax error, comes from a coroutine, or blames the caller.
    if let Some((named, rest)) = split_location(message, &runtime.loader.files()) {
        location = Some(named);
        message = rest;
    }
    let fatal_message = match error.kind() {
        ErrorKind::OutOfMemory => out_of_memory_message(runtime),
        ErrorKind::StackOverflow => format!("{message}; look for a function that calls itself for ever"),
        ErrorKind::FrameFull => format!("stopped: {message}"),
        ErrorKind::Script => {
            let mut fault = fault_at(runtime, location, message.to_owned(), Severity::Error);
            if let Some(hint) = binding_hint(message).or_else(|| missing_key_hint(runtime, &fault)) {
                fault.message = format!("{message}; {hint}");
            }
            return fault;
        }
        _ => message.to_owned(),
    };
    fault_at(runtime, location, fatal_message, Severity::Fatal)
}

fn fault_at(runtime: &Runtime, location: Option<Location>, message: String, severity: Severity) -> Fault {
    let Some(location) = location else {
        return Fault { severity, ..Fault::fatal(&runtime.loader.origin.name, &message) };
    };
    let source_line = runtime.loader.files().line(&location);
    Fault { file: location.file, line: Some(location.line), message, source_line, severity }
}

fn out_of_memory_message(runtime: &Runtime) -> String {
    let options = &runtime.environment.options;
    let share = match runtime.memory.asset_bytes() >> 20 {
        0 => String::new(),
        megabytes => format!(", of which images, sheets and fonts hold {megabytes}"),
    };
    let limit = options.memory_limit >> 20;
    format!("stopped at the memory limit of {limit} MB{share}; keep less, or raise {}", options.names.memory_limit)
}

/// Splits `file:12: message`, for one of the script's files.
fn split_location<'a>(message: &'a str, files: &ScriptFiles) -> Option<(Location, &'a str)> {
    files.names().find_map(|file| {
        let after_name = message.strip_prefix(file).or_else(|| strip_shortened_name(message, file))?;
        let (line, rest) = split_line_number(after_name)?;
        Some((Location { file: file.to_owned(), line }, rest))
    })
}

/// Splits `:12: message`.
fn split_line_number(text: &str) -> Option<(u32, &str)> {
    let (line, rest) = text.strip_prefix(':')?.split_once(": ")?;
    Some((line.parse().ok()?, rest))
}

fn strip_shortened_name<'a>(message: &'a str, file: &str) -> Option<&'a str> {
    let start = file.len().checked_sub(SHORTENED_NAME_BYTES)?;
    let ending = String::from_utf8_lossy(&file.as_bytes()[start..]);
    message.strip_prefix("...")?.strip_prefix(&*ending)
}

/// Names the binding that a call of something undefined was most likely meant for.
fn binding_hint(message: &str) -> Option<String> {
    let variable = message.strip_prefix("attempt to call a nil value (")?.strip_suffix("')")?;
    let (scope, written) = variable.split_once(" '")?;
    let name_in_scope = |name: &'static str| match name.split_once('.') {
        Some(("hud" | "ui", field)) if scope == "field" => Some(field),
        None if scope == "global" => Some(name),
        _ => None,
    };
    let mut names = api::bindings().filter_map(|binding| name_in_scope(binding.signature.name));
    let meant = names.find(|name| is_typo_of(name, written))?;
    Some(format!("did you mean '{meant}'?"))
}

/// Explains an error about nil on a line that names one of the keys that had no value.
fn missing_key_hint(runtime: &Runtime, fault: &Fault) -> Option<String> {
    if !fault.message.contains("nil") {
        return None;
    }
    let store = &runtime.environment.options.store;
    let words: Vec<&str> = fault.source_line.as_ref()?.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_on_the_line = |key: &str| key.rsplit('.').next().is_some_and(|last_part| words.contains(&last_part));
    let missing_keys = runtime.missing_keys.borrow();
    let key = missing_keys.iter().find(|key| is_on_the_line(key) && store.reading(key).is_none())?;
    if key.len() <= COMPARED_KEY_BYTES
        && let Some(meant) = store.keys("*").iter().take(COMPARED_KEYS).find(|known| is_typo_of(known, key))
    {
        return Some(format!("'{key}' has no value; did you mean '{meant}'?"));
    }
    Some(format!("'{key}' has no value yet, so give it a default: hud.get(\"{key}\", 0)"))
}

fn is_typo_of(meant: &str, written: &str) -> bool {
    let max_edits = 1 + written.len() / 8;
    meant != written
        && meant.len().abs_diff(written.len()) <= max_edits
        && strsim::damerau_levenshtein(meant, written) <= max_edits
}
