//! The errors of a script's running version: each is reported once, and shown with a count.

use crate::options::Options;
use crate::script::{Fault, Severity};

/// How long an error stays on screen after it last happened.
const SHOWN_SECONDS: f64 = 10.0;
const MAX_ERRORS: usize = 16;

pub(super) struct RepeatedFault {
    /// The latest of them.
    pub fault: Fault,
    pub count: u64,
    last_time: f64,
}

#[derive(Default)]
pub(super) struct ErrorLog(Vec<RepeatedFault>);

/// Errors are the same if they have the same line. A timeout strikes on any line, so all of those are the same.
fn is_same(first: &Fault, second: &Fault) -> bool {
    let has_same_line = first.file == second.file && first.line == second.line;
    first.severity == second.severity && (has_same_line || first.severity == Severity::Slow)
}

impl ErrorLog {
    pub fn add(&mut self, fault: Fault, time: f64, options: &Options) {
        if let Some(known) = self.0.iter_mut().find(|known| is_same(&known.fault, &fault)) {
            *known = RepeatedFault { fault, count: known.count + 1, last_time: time };
        } else if self.0.len() < MAX_ERRORS {
            options.report(&fault.to_string());
            self.0.push(RepeatedFault { fault, count: 1, last_time: time });
        }
    }

    /// Forgets timeouts, for when the one that ends the version tells of them.
    pub fn forget_timeouts(&mut self) {
        self.0.retain(|known| known.fault.severity != Severity::Slow);
    }

    /// Forgets the errors of a version that has ended, and reports how often they happened.
    pub fn close(&mut self, options: &Options) {
        for RepeatedFault { fault, count, .. } in self.0.drain(..).filter(|known| known.count > 1) {
            let place = match fault.line {
                Some(line) => format!("line {line} of {}", fault.file),
                None => fault.file,
            };
            options.report(&format!("luahud: {place} failed {count} times"));
        }
    }

    /// Those that are still to be shown.
    pub fn recent(&self, time: f64) -> impl Iterator<Item = &RepeatedFault> {
        self.0.iter().filter(move |known| time - known.last_time < SHOWN_SECONDS)
    }
}
