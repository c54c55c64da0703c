//! Handlers, and sources of lines.

use std::time::Duration;

use super::list::bindings;
use crate::error::{Result, error, fail};
use crate::feed::{SourceKind, SourceSpec};
use crate::keys::Hotkey;
use crate::script::handlers::{Handler, Trigger};
use crate::script::raw::{LuaType, LuaValue, Return};
use crate::script::runtime::{Call, Slot};
use crate::sys::file::path_from_bytes;

/// A longer period, of some thirty years, would overflow a clock.
const MAX_PERIOD_SECONDS: f64 = 1e9;

bindings! {
    /// Calls `fn` after that many seconds, and so on. It is called at most once a frame.
    "hud.every"(seconds: "number", fn: "function") => every;
    /// Calls `fn` with each line that comes in, understood or not. Lines that it cannot keep up with are skipped by it
    /// and counted; they still reach the store.
    "hud.on_line"(fn: "fun(line: string)") => on_line;
    /// Calls `fn` when a key such as `"ctrl+f9"` is pressed, whichever program has the focus. A key that types needs
    /// `ctrl`, `alt` or `super`, unless the script is trusted.
    "hud.on_key"(keys: "string", fn: "function") => on_key;
    /// Reads a file as it grows, from its last 256 KiB, through truncation and rotation. If the file is not there yet,
    /// an overlay says so and waits.
    "hud.tail"(path: "string", [options]: "{ prefix?: string }") -> (handle: "Source") => tail;
    /// Reads the output of a program, run once or `every` so many seconds. The script must be trusted.
    "hud.command"(argv: "string[]", [options]: "{ every?: number, prefix?: string }") -> (handle: "Source") => command;
}

/// Adds the function at `position` as a handler.
fn add_handler(call: &Call<'_>, trigger: Trigger, position: usize) -> Result<Return> {
    call.check_room_for_handler()?;
    let function = call.argument(position)?;
    call.data().handlers.borrow_mut().push(Handler { trigger, function, slow_calls: 0 });
    Ok(Return::Nothing)
}

fn period(slot: Slot<'_>) -> Result<f64> {
    let seconds: f64 = slot.to()?;
    if seconds > 0.0 && seconds < MAX_PERIOD_SECONDS {
        return Ok(seconds);
    }
    fail!(InvalidInput, "a number of seconds above 0 expected, got {seconds}")
}

fn every(call: &Call<'_>) -> Result<Return> {
    let seconds = period(call.slot(1)).map_err(|error| call.bad_argument(1, error))?;
    let due = call.data().time.get() + seconds;
    add_handler(call, Trigger::Every { seconds, due }, 2)
}

fn on_line(call: &Call<'_>) -> Result<Return> {
    add_handler(call, Trigger::Line, 1)
}

fn on_key(call: &Call<'_>) -> Result<Return> {
    let hotkey: Hotkey = call.argument::<&str>(1)?.parse().map_err(|error| call.bad_argument(1, error))?;
    let options = &call.data().environment.options;
    if hotkey.is_typing() && !options.trust {
        let cure = format!("write \"ctrl+alt+{hotkey}\", or use {}", options.names.trust);
        fail!(
            NotTrusted,
            "the hotkey '{hotkey}' would take what the user types, so it needs ctrl, alt or super; {cure}"
        );
    }
    add_handler(call, Trigger::Key(hotkey), 2)
}

fn tail(call: &Call<'_>) -> Result<Return> {
    let path = call.data().loader.readable(call.argument(1)?)?;
    let mut prefix = String::new();
    call.options(2, &["prefix"], |_, value| {
        prefix = value.to::<&str>()?.into();
        Ok(())
    })?;
    add_source(call, SourceSpec { kind: SourceKind::Tail(path), prefix })
}

fn command(call: &Call<'_>) -> Result<Return> {
    let options = &call.data().environment.options;
    if !options.trust {
        fail!(NotTrusted, "hud.command starts a program, which needs {}", options.names.trust);
    }
    let words = call.slot(1);
    if !words.is(LuaType::Table) || words.len() == 0 {
        let examples = r#"{ "ping", "localhost" } or { "sh", "-c", line }"#;
        return Err(call.bad_argument(1, error!(InvalidInput, "a list expected, such as {examples}")));
    }
    let argv = words.list(|word| word.with_text(|text| Ok(path_from_bytes(text).into())))?;
    let mut every = None;
    let mut prefix = String::new();
    call.options(2, &["every", "prefix"], |name, value| {
        match name {
            "every" => every = Some(Duration::from_secs_f64(period(value)?)),
            _ => prefix = value.to::<&str>()?.into(),
        }
        Ok(())
    })?;
    let folder = call.data().loader.folder.clone();
    add_source(call, SourceSpec { kind: SourceKind::Command { argv, folder, every }, prefix })
}

/// Returns the source's number. The prelude makes a handle of that.
fn add_source(call: &Call<'_>, spec: SourceSpec) -> Result<Return> {
    let sources = &call.data().sources;
    let known = sources.borrow().find(&spec);
    let id = match known {
        Some(id) => id,
        None => {
            call.check_room_for_handler()?;
            sources.borrow_mut().add(spec)
        }
    };
    call.return_values([LuaValue::Integer(id)])
}
