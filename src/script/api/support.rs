//! What the prelude needs, and the standard functions that are replaced for speed.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::error::{Error, Result, error, fail};
use crate::script::args::item;
use crate::script::format;
use crate::script::host::{Hooks, needs_draw};
use crate::script::raw::{Call, Item, Kind, Return};
use crate::store::Value;

super::list! {
    "string.format"(format) => string_format,
    "native.ready"(run, hud, format) => ready,
    "native.loaded"(draw) => loaded,
    "native.is_stopped"() => |call| call.give([Item::Bool(call.is_stopped())]),
    "native.most_files"() => |call| call.give([Item::Integer(crate::limits::FILES)]),
    "native.compile"(path) => compile,
    "native.resolve"(path) => resolve,
    "native.write"(text) => write,
    "native.host_names"() => host_names,
    "native.host_call"(index, argument) => host_call,
}

fn string_format(call: &Call<'_>) -> Result<Return> {
    Ok(if call.with_scratch(|text| format::common(call, text)) { Return::Scratch } else { Return::Original })
}

/// Takes what the host calls later, and returns the state that the script starts with.
fn ready(call: &Call<'_>) -> Result<Return> {
    let _ = call.host().hooks.set(Hooks { run: call.arg(1)?, hud: call.slot(2).keep()?, format: call.arg(3)? });
    call.host().first_state.take().push(call).map(|()| Return::Values(1))
}

/// Checks the top level's first run against what its global `draw` turned out to be.
fn loaded(call: &Call<'_>) -> Result<Return> {
    let (host, draw) = (call.host(), call.slot(1));
    host.has_draw.set(draw.kind() == Kind::Function);
    let (place, cause) = match (draw.kind(), host.first_drawing.get(), host.first_handler.get()) {
        (Kind::Function, Some((name, place)), _) => (
            place,
            error!("'{name}' draws at the top level, which a script that defines draw may not; move it into draw"),
        ),
        (Kind::Nil, _, Some((name, place))) => (place, needs_draw(name)),
        (Kind::Nil, None, _) if let Some(place) = host.files.borrow().misnamed_draw(&host.origin.path) => {
            fail!(
                "{}nothing calls this function; luahud calls only a global one, written: function draw(frame)",
                place.prefix()
            )
        }
        (Kind::Function | Kind::Nil, ..) => return Return::NOTHING,
        _ => fail!("the global draw is {}, and must be a function", draw.description()),
    };
    fail!("{}{cause}", place.as_ref().map(|place| place.prefix()).unwrap_or_default())
}

/// Returns the chunk of a file, or of the script itself. Else: nil, a message, and whether the file is absent.
fn compile(call: &Call<'_>) -> Result<Return> {
    let (host, path): (_, Option<&Path>) = (call.host(), call.arg(1)?);
    let (cause, is_absent) = match host.read(path) {
        Ok((name, code)) => match call.push_chunk(&format!("@{name}"), &code, host.env.options.trust) {
            Ok(()) => return Ok(Return::Values(1)),
            Err(_) if code.starts_with(b"\x1bLua") && !host.env.options.trust => {
                (error!("{name} is bytecode, which needs --trust"), false)
            }
            Err(cause) if path.is_none() && host.origin.may_be_a_program() => {
                (error!("{cause}; if this is a program to run, put -- before it"), false)
            }
            Err(cause) => (cause, false),
        },
        Err(cause) => {
            let file = path.map_or("the script".into(), |path| host.folder.join(path).to_string_lossy().into_owned());
            (
                error!("cannot read {file}: {cause}"),
                matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
            )
        }
    };
    call.give([Item::Nil, Item::Bytes(cause.message().as_bytes()), Item::Bool(is_absent)])
}

/// A path from the script's folder. What is not a string is returned as it is, for the caller to refuse.
fn resolve(call: &Call<'_>) -> Result<Return> {
    match call.slot(1).to::<&Path>() {
        Ok(path) => call.give([Item::Bytes(call.host().folder.join(path).as_os_str().as_bytes())]),
        Err(_) => call.slot(1).push_copy().map(|()| Return::Values(1)),
    }
}

fn write(call: &Call<'_>) -> Result<Return> {
    call.host().env.options.write(call.arg(1)?);
    Return::NOTHING
}

fn host_names(call: &Call<'_>) -> Result<Return> {
    let names: Vec<String> = call.host().env.functions.borrow().iter().map(|function| function.0.clone()).collect();
    call.push_list(&names, |name| Item::Bytes(name.as_bytes())).map(|()| Return::Values(1))
}

fn host_call(call: &Call<'_>) -> Result<Return> {
    drop(call.host().ui()?);
    let function = call.host().env.functions.borrow().get(call.arg::<u32>(1)? as usize - 1).cloned();
    let (name, function) = function.ok_or_else(|| Error::new("the host has no such function"))?;
    let argument = |position: usize| {
        call.slot(position)
            .plain_value()
            .map_err(|cause| error!("bad argument #{} to 'host.{name}' ({cause})", position - 1))
    };
    let arguments = (2..=call.count()).map(argument).collect::<Result<Vec<Value>>>()?;
    let results = function(&arguments).map_err(|cause| error!("host.{name}: {cause}"))?;
    call.give(results.iter().map(item))
}
