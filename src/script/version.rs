//! Starts one version of a script, and calls its top level, its `draw` and its handlers.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;

use super::api;
use super::environment::Environment;
use super::explain::{PRELUDE_NAME, explain_failure, explain_timeout};
use super::fault::{Fault, Severity};
use super::files::{ScriptFiles, ScriptOrigin};
use super::handlers::{HandlerEvent, Trigger};
use super::loader::{Loader, ReadMode};
use super::raw::{Failure, LuaValue, Reference, Vm};
use super::runtime::{Phase, Runtime, Slot};
use super::snapshot::{CopiedState, StateSnapshot, copy_state};
use super::watchdog::{VersionId, Watched};
use crate::error::Error;
use crate::feed::SourceSpec;
use crate::geometry::View;
use crate::keys::Hotkey;
use crate::limits;
use crate::sys::thread::with_interrupts_allowed;

const PRELUDE: &str = include_str!("prelude.lua");
const IO: &str = include_str!("io.lua");
const SANDBOX: &str = include_str!("sandbox.lua");
/// How long a warning stays on screen.
const WARNING_SECONDS: f64 = 10.0;

/// Lua stops at 200 nested native calls. This is twice what those were found to take in an unoptimised build.
const NEEDED_STACK_BYTES: usize = 1536 << 10;

/// Runs `work`, which calls or drops scripts, so that a loop in one can be stopped and a recursion has room to fail.
///
/// A thread with less stack left than that needs gets another for the while.
pub(crate) fn with_script_guards<T>(work: impl FnOnce() -> T) -> T {
    with_interrupts_allowed(|| stacker::maybe_grow(NEEDED_STACK_BYTES, NEEDED_STACK_BYTES, work))
}

/// What a script is told about a frame.
#[derive(Clone, Copy)]
pub(crate) struct FrameInfo {
    pub view: View,
    pub time: f64,
    pub dt: f64,
    pub index: u64,
}

pub(crate) struct RunningVersion {
    id: VersionId,
    environment: Rc<Environment>,
    vm: Vm<Runtime>,
    /// How many of the latest calls of `draw` have timed out.
    slow_draws: RefCell<u32>,
    /// How many calls of any function have timed out in this frame.
    slow_calls_this_frame: Cell<u32>,
}

impl RunningVersion {
    /// Makes the Lua state. Nothing of the script's own runs until [`load`](Self::load).
    pub fn new(
        environment: &Rc<Environment>,
        id: VersionId,
        origin: &ScriptOrigin,
        read_mode: ReadMode,
        state: StateSnapshot,
    ) -> Result<Self, Fault> {
        let loader = Loader::new(environment.clone(), id.script, origin.clone(), read_mode);
        let runtime = Runtime::new(environment.clone(), loader, state);
        let memory = runtime.memory.clone();
        let vm = Vm::new(runtime, memory).map_err(|error| Fault::fatal(&origin.name, error.message()))?;
        let mut script = Self {
            id,
            environment: environment.clone(),
            vm,
            slow_draws: RefCell::new(0),
            slow_calls_this_frame: Cell::new(0),
        };
        script.vm.with_stack(|stack| stack.install(api::bindings())).map_err(|error| script.explain(error))?;
        script.run_built_in(PRELUDE)?;
        script.run_built_in(IO)?;
        if !environment.options.trust {
            script.run_built_in(SANDBOX)?;
        }
        script.run_built_in("native = nil")?;
        Ok(script)
    }

    fn run_built_in(&mut self, code: &str) -> Result<(), Fault> {
        let chunk = self.vm.with_stack(|stack| stack.keep_chunk(&format!("={PRELUDE_NAME}"), code.as_bytes()));
        let chunk = chunk.map_err(|error| self.explain(error))?;
        self.call(Phase::Loading, chunk, &[])
    }

    pub fn id(&self) -> VersionId {
        self.id
    }

    fn runtime(&self) -> &Runtime {
        self.vm.data()
    }

    fn explain(&self, error: Error) -> Fault {
        explain_failure(self.runtime(), Failure { error, location: None })
    }

    fn call(&mut self, phase: Phase, function: Reference, arguments: &[LuaValue<'_>]) -> Result<(), Fault> {
        let mut budget = self.environment.options.time_limit;
        if phase == Phase::Loading {
            budget = budget.max(limits::LOAD_TIME);
        }
        self.runtime().phase.set(phase);
        let stop_switch = self.vm.stop_switch().clone();
        let call = || self.vm.call(function, arguments);
        match self.environment.watchdog.watch(self.id, budget, stop_switch, call) {
            Ok(Watched { result, timeout: None }) => result.map_err(|failure| explain_failure(self.runtime(), failure)),
            Ok(Watched { result, timeout: Some(timeout) }) => {
                let location = result.err().and_then(|failure| failure.location);
                Err(explain_timeout(self.runtime(), timeout, location))
            }
            Err(error) => Err(self.explain(error)),
        }
    }

    /// Counts a timeout, and makes it fatal if it is one too many. `slow_calls` is the called function's own count.
    fn escalate_if_repeated(&self, result: Result<(), Fault>, slow_calls: &mut u32) -> Result<(), Fault> {
        let Err(mut fault @ Fault { severity: Severity::Slow, .. }) = result else {
            *slow_calls = 0;
            return result;
        };
        *slow_calls += 1;
        self.slow_calls_this_frame.update(|count| count + 1);
        if *slow_calls >= limits::SLOW_CALLS || self.slow_calls_this_frame.get() >= limits::SLOW_CALLS {
            fault.severity = Severity::Fatal;
            fault.message = format!("too slow {} times in a row: {}", limits::SLOW_CALLS, fault.message);
        }
        Err(fault)
    }

    /// Call this in each frame, before its handlers.
    pub fn start_frame(&mut self, time: f64) {
        self.slow_calls_this_frame.set(0);
        self.runtime().time.set(time);
        self.runtime().assets.start_frame();
    }

    fn run_frame(&mut self, phase: Phase, frame: FrameInfo) -> Result<(), Fault> {
        let run_frame = self.runtime().exports().map_err(|error| self.explain(error))?.run_frame;
        let size = frame.view.size();
        let arguments = [
            LuaValue::number(size.width),
            LuaValue::number(size.height),
            LuaValue::Number(frame.time),
            LuaValue::Number(frame.dt),
            LuaValue::Integer(frame.index as i64),
            LuaValue::number(frame.view.scale),
        ];
        let result = self.call(phase, run_frame, &arguments);
        let flushed = self.environment.ui.borrow_mut().flush();
        result?;
        flushed.map_err(|error| self.explain(error))
    }

    /// Runs the top level. For a script with no `draw`, that draws the frame.
    pub fn load(&mut self, frame: FrameInfo) -> Result<(), Fault> {
        self.start_frame(frame.time);
        let result = self.run_frame(Phase::Loading, frame);
        self.runtime().loader.finish_loading();
        result
    }

    pub fn draw(&mut self, frame: FrameInfo) -> Result<(), Fault> {
        let result = self.run_frame(Phase::Drawing, frame);
        self.escalate_if_repeated(result, &mut self.slow_draws.borrow_mut())
    }

    /// Calls the handlers of an event. Their errors go to `faults`, but for a fatal one, which ends the work.
    pub fn handle(&mut self, event: HandlerEvent<'_>, faults: &mut Vec<Fault>) -> Result<(), Fault> {
        let time = self.runtime().time.get();
        let argument = if let HandlerEvent::Line(line) = event { Some(LuaValue::text(line)) } else { None };
        // A handler may add others, which wait for the next event.
        let count = self.runtime().handlers.borrow().len();
        for index in 0..count {
            let function = self.runtime().handlers.borrow_mut()[index].take_event(event, time);
            let Some(function) = function else { continue };
            let result = self.call(Phase::Handling, function, argument.as_slice());
            let mut handlers = self.runtime().handlers.borrow_mut();
            match self.escalate_if_repeated(result, &mut handlers[index].slow_calls) {
                Ok(()) => {}
                Err(fault) if fault.severity == Severity::Fatal => return Err(fault),
                Err(fault) => faults.push(fault),
            }
        }
        Ok(())
    }

    pub fn has_draw(&self) -> bool {
        self.runtime().has_draw.get()
    }

    /// Whether a file was missing or half written when it was read.
    pub fn is_half_saved(&self) -> bool {
        self.runtime().loader.is_half_saved()
    }

    /// Keys that had no value when the script asked, which may be why it failed.
    pub fn missing_keys(&self) -> Vec<String> {
        self.runtime().missing_keys.borrow().clone()
    }

    /// A warning to show, if it has given one lately.
    pub fn warning(&self, time: f64) -> Option<String> {
        match &*self.runtime().last_warning.borrow() {
            Some(warning) if time - warning.time < WARNING_SECONDS => Some(warning.message.clone()),
            _ => None,
        }
    }

    pub fn files(&self) -> ScriptFiles {
        self.runtime().loader.files().clone()
    }

    pub fn wants_lines(&self) -> bool {
        self.runtime().handlers.borrow().iter().any(|handler| matches!(handler.trigger, Trigger::Line))
    }

    pub fn hotkeys(&self) -> Vec<Hotkey> {
        let mut hotkeys = Vec::new();
        for handler in self.runtime().handlers.borrow().iter() {
            if let Trigger::Key(hotkey) = handler.trigger {
                hotkeys.push(hotkey);
            }
        }
        hotkeys
    }

    /// The sources that the script wants, if they have changed since this was last asked.
    pub fn changed_sources(&self) -> Option<Vec<SourceSpec>> {
        self.runtime().sources.borrow_mut().take_if_changed()
    }

    /// Makes the script read an image again when it next draws it. Returns how many it had from this file.
    pub fn forget_images_from(&self, changed: &Path) -> usize {
        let runtime = self.runtime();
        runtime.assets.forget_images(|path| runtime.loader.absolute(path.as_ref()) == changed)
    }

    /// A copy of `hud.state`, unless that cannot be reached.
    pub fn copy_state(&self) -> Option<CopiedState> {
        let mut copied = CopiedState::default();
        // Looking through the table needs no memory, which a stopped script may have used up. Naming the key would.
        let find_state = |hud: Slot<'_>| {
            hud.pairs(|key, value| {
                if key.bytes() == Some(b"state") {
                    copied = copy_state(value);
                }
                Ok(())
            })
        };
        let hud_table = self.runtime().exports().ok()?.hud_table;
        self.vm.with_stack(|stack| stack.with_kept(hud_table, find_state)).ok()?;
        Some(copied)
    }
}

impl Drop for RunningVersion {
    fn drop(&mut self) {
        self.runtime().phase.set(Phase::Closing);
        let stop_switch = self.vm.stop_switch().clone();
        // With no watchdog, the switch stays as the last call left it, and the state closes when it is dropped.
        let _ = self.environment.watchdog.watch(self.id, limits::LOAD_TIME, stop_switch, || self.vm.close());
    }
}
