//! A script's error, ready to show.

use std::fmt;

use crate::error::printable;

/// What an error means for the version that had it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// The call failed, and the script may go on.
    Error,
    /// The call passed its time limit. The script may go on, unless that keeps happening.
    Slow,
    /// The script has run away, and may not run again.
    Fatal,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
    /// The text of that line.
    pub source_line: Option<String>,
    pub severity: Severity,
}

impl Fault {
    /// A fatal error whose line is not known.
    pub fn fatal(file: &str, message: &str) -> Self {
        Self { file: file.into(), line: None, message: message.into(), source_line: None, severity: Severity::Fatal }
    }

    /// `file:line`, or only the file.
    pub fn heading(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.clone(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!("{}: {}", self.heading(), self.message)))
    }
}
