//! A line of a script's file.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub file: String,
    pub line: u32,
}

/// `message` as Lua would raise it: after `file:line: `, if that is known.
pub(super) fn located(location: Option<&Location>, message: &str) -> String {
    match location {
        Some(Location { file, line }) => format!("{file}:{line}: {message}"),
        None => message.to_owned(),
    }
}
