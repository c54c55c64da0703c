//! One version of one script, in a Lua state of its own: bindings, budget and sandbox.

mod api;
mod args;
mod fault;
mod files;
mod format;
mod host;
mod raw;
mod snapshot;
mod watchdog;

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

pub(crate) use self::fault::Fault;
use self::fault::{Failure, PRELUDE};
pub(crate) use self::files::{Files, ScriptOrigin};
pub(crate) use self::host::{Env, Reading};
use self::host::{Host, Phase, Trigger};
use self::raw::{Item, Ref, Vm};
pub(crate) use self::snapshot::Snapshot;
pub(crate) use self::watchdog::{Rescue, Watchdog};
use crate::error::Error;
use crate::feed::SourceSpec;
use crate::geometry::View;
use crate::keys::Hotkey;
use crate::limits;

/// What a script is told about a frame.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub view: View,
    pub time: f64,
    pub dt: f64,
    pub index: u64,
}

/// Something that handlers wait for.
#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    Tick,
    Line(&'a str),
    Key(Hotkey),
}

pub(crate) struct Script(Vm);

impl Script {
    /// Makes the state. Nothing of the script's own runs until [`load`](Self::load).
    pub fn new(
        env: &Rc<Env>,
        seat: usize,
        origin: &ScriptOrigin,
        reading: Reading,
        state: Snapshot,
    ) -> Result<Self, Fault> {
        let vm = Vm::new(Host::new(env.clone(), seat, origin.clone(), reading, state));
        let script = Self(vm.map_err(|cause| Fault::stop(&origin.name, cause.message()))?);
        script.0.with(|call| call.install(api::bindings())).map_err(|cause| script.fault(cause))?;
        let sandbox = (!env.options.trust).then_some(include_str!("sandbox.lua"));
        for code in [include_str!("prelude.lua")].into_iter().chain(sandbox) {
            let chunk = script
                .0
                .with(|call| call.keep_chunk(&format!("={PRELUDE}"), code.as_bytes()))
                .map_err(|cause| script.fault(cause))?;
            script.run(Phase::Loading, chunk, &[])?;
        }
        Ok(script)
    }

    fn host(&self) -> &Host {
        self.0.host()
    }

    fn fault(&self, cause: Error) -> Fault {
        self.explain(Failure::stop(cause.to_string(), None))
    }

    fn explain(&self, failure: Failure) -> Fault {
        let host = self.host();
        let mut fault = failure.explain(&host.origin.name, &host.files.borrow(), host.env.options.memory_limit);
        fault.message.extend(fault::missed_key_hint(&fault, &host.missed_keys.borrow(), &host.env.options.store));
        fault
    }

    fn run(&self, phase: Phase, function: Ref, arguments: &[Item<'_>]) -> Result<(), Fault> {
        let limit = self.host().env.options.time_limit;
        let budget: Duration = if phase == Phase::Loading { limit.max(limits::LOAD_TIME) } else { limit };
        self.host().phase.set(phase);
        self.0.run(budget, function, arguments).map_err(|failure| self.explain(failure))
    }

    fn run_frame(&self, phase: Phase, Moment { view, time, dt, index }: Moment) -> Result<(), Fault> {
        let (size, run) = (view.size(), self.host().hooks().map_err(|cause| self.fault(cause))?.run);
        self.host().time.set(time);
        let arguments = [
            Item::of(size.width),
            Item::of(size.height),
            Item::Number(time),
            Item::Number(dt),
            Item::Integer(index as i64),
            Item::of(view.scale),
        ];
        let result = self.run(phase, run, &arguments);
        let flushed = self.host().env.ui.borrow_mut().flush();
        result.and(flushed.map_err(|cause| self.fault(cause)))
    }

    /// Runs the top level. For a script with no `draw`, that draws the frame.
    pub fn load(&self, moment: Moment) -> Result<(), Fault> {
        self.run_frame(Phase::Loading, moment)
    }

    pub fn draw(&self, moment: Moment) -> Result<(), Fault> {
        self.run_frame(Phase::Drawing, moment)
    }

    pub fn has_draw(&self) -> bool {
        self.host().has_draw.get()
    }

    /// Whether a file was missing or half written when it was read.
    pub fn is_premature(&self) -> bool {
        self.host().is_premature.get()
    }

    /// Keys that had no value when the script asked, which may be why it failed.
    pub fn missed_keys(&self) -> Vec<String> {
        self.host().missed_keys.take()
    }

    /// A warning to show, if it has given one lately.
    pub fn warning(&self, time: f64) -> Option<String> {
        const SHOWN_SECONDS: f64 = 10.0;
        let warning = self.host().warning.borrow();
        warning.as_ref().filter(|warning| time - warning.1 < SHOWN_SECONDS).map(|warning| warning.0.clone())
    }

    pub fn files(&self) -> Files {
        self.host().files.borrow().clone()
    }

    /// Calls the handlers of an event, and hands over their errors. Says whether the script may go on.
    pub fn handle(&self, event: Event<'_>, time: f64, failed: &mut Vec<Fault>) -> bool {
        let host = self.host();
        host.time.set(time);
        let count = host.handlers.borrow().len();
        for index in 0..count {
            let mut handlers = host.handlers.borrow_mut();
            let (trigger, function) = &mut handlers[index];
            let argument = match (trigger, event) {
                (Trigger::Every { seconds, due }, Event::Tick) if time + 1e-9 >= *due => {
                    // One that has fallen behind does not try to catch up.
                    *due = if *due + *seconds > time { *due + *seconds } else { time + *seconds };
                    None
                }
                (Trigger::Line, Event::Line(line)) => Some(Item::Bytes(line.as_bytes())),
                (Trigger::Key(wanted), Event::Key(key)) if *wanted == key => None,
                _ => continue,
            };
            let function = *function;
            drop(handlers);
            if let Err(fault) = self.run(Phase::Handling, function, argument.as_slice()) {
                failed.push(fault);
                if failed.last().is_some_and(|fault| fault.is_stop) {
                    return false;
                }
            }
        }
        true
    }

    pub fn wants_lines(&self) -> bool {
        self.host().handlers.borrow().iter().any(|handler| matches!(handler.0, Trigger::Line))
    }

    pub fn hotkeys(&self) -> Vec<Hotkey> {
        self.host()
            .handlers
            .borrow()
            .iter()
            .filter_map(|handler| if let Trigger::Key(key) = handler.0 { Some(key) } else { None })
            .collect()
    }

    /// The sources that the script wants, if they have changed since this was last asked.
    pub fn changed_sources(&self) -> Option<Vec<SourceSpec>> {
        self.host()
            .sources_changed
            .take()
            .then(|| self.host().sources.borrow().iter().map(|source| source.1.clone()).collect())
    }

    /// Makes the script read an image again. Says whether it had one from this file.
    pub fn forget_image(&self, changed: &Path) -> bool {
        let host = self.host();
        host.images.borrow_mut().extract_if(|path, _| host.folder.join(path) == changed).count() > 0
    }

    /// A copy of `hud.state`, and what had to be left out of it.
    pub fn state(&self) -> Option<(Snapshot, Vec<String>)> {
        let mut taken = None;
        // Looking through the table needs no memory, which a stopped script may have used up.
        let search = |hud: raw::Slot<'_>| {
            hud.pairs(|key, value| {
                if key.bytes() == Some(b"state") {
                    taken = Some(Snapshot::take(value));
                }
                Ok(())
            })
        };
        self.0.with(|call| call.with_kept(self.host().hooks()?.hud, search)).ok()?;
        taken.or_else(|| Some(Default::default()))
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.host().phase.set(Phase::Closed);
    }
}
