//! What a script has asked for beside `draw`: its handlers, and its sources of lines.

use super::raw::Reference;
use crate::feed::SourceSpec;
use crate::keys::Hotkey;

/// Clocks that are added up from frames are this inexact.
const TIME_TOLERANCE: f64 = 1e-9;

/// Something that handlers wait for.
#[derive(Clone, Copy)]
pub(crate) enum HandlerEvent<'a> {
    /// A frame has begun.
    Tick,
    Line(&'a str),
    Key(Hotkey),
}

pub(super) enum Trigger {
    Every { seconds: f64, due: f64 },
    Line,
    Key(Hotkey),
}

pub(super) struct Handler {
    pub trigger: Trigger,
    pub function: Reference,
    /// How many of its latest calls have timed out.
    pub slow_calls: u32,
}

impl Handler {
    /// The function to call, if the event is for this handler. A timer moves on to its next time.
    pub fn take_event(&mut self, event: HandlerEvent<'_>, time: f64) -> Option<Reference> {
        match (&mut self.trigger, event) {
            (Trigger::Every { seconds, due }, HandlerEvent::Tick) if time + TIME_TOLERANCE >= *due => {
                *due += *seconds;
                // A timer that has fallen behind does not try to catch up.
                if *due <= time {
                    *due = time + *seconds;
                }
            }
            (Trigger::Line, HandlerEvent::Line(_)) => {}
            (Trigger::Key(wanted), HandlerEvent::Key(pressed)) if *wanted == pressed => {}
            _ => return None,
        }
        Some(self.function)
    }
}

/// The number by which a script stops a source.
pub(super) type SourceId = i64;

/// The sources that a script wants.
pub(super) struct WantedSources {
    specs: Vec<(SourceId, SourceSpec)>,
    last_id: SourceId,
    has_changed: bool,
}

impl WantedSources {
    /// A new version counts as a change, so that the sources of the one before it are stopped.
    pub fn new() -> Self {
        Self { specs: Vec::new(), last_id: 0, has_changed: true }
    }

    pub fn len(&self) -> usize {
        self.specs.len()
    }

    pub fn find(&self, wanted: &SourceSpec) -> Option<SourceId> {
        self.specs.iter().find(|(_, spec)| spec == wanted).map(|(id, _)| *id)
    }

    pub fn add(&mut self, spec: SourceSpec) -> SourceId {
        self.last_id += 1;
        self.specs.push((self.last_id, spec));
        self.has_changed = true;
        self.last_id
    }

    pub fn remove(&mut self, unwanted: SourceId) {
        self.specs.retain(|(id, _)| *id != unwanted);
        self.has_changed = true;
    }

    /// All of them, if they have changed since this was last asked.
    pub fn take_if_changed(&mut self) -> Option<Vec<SourceSpec>> {
        if !std::mem::take(&mut self.has_changed) {
            return None;
        }
        Some(self.specs.iter().map(|(_, spec)| spec.clone()).collect())
    }
}
