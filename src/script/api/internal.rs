//! What the prelude and the sandbox need, under `native`, and the standard function that is replaced for speed.

use std::cell::RefCell;
use std::path::Path;

use super::format;
use super::list::internal_bindings;
use crate::error::{ErrorKind, Result, error, fail};
use crate::format::Formatted;
use crate::limits;
use crate::script::args::to_lua;
use crate::script::files::LuaFile;
use crate::script::location::located;
use crate::script::output::OutputFilter;
use crate::script::raw::{LuaType, LuaValue, Return};
use crate::script::runtime::{Call, CallSite, PreludeExports, needs_draw};

/// Lua's bytecode starts with this.
const BYTECODE_MARK: &[u8] = b"\x1b";
/// Filtering can make a text several times as long, outside the script's memory, so it goes in pieces.
const FILTERED_PIECE_BYTES: usize = 64 * 1024;

internal_bindings! {
    "string.format"(format: "string", ...: "any") => string_format;
    "native.export"(run_frame: "function", hud: "table", format: "function") => export;
    "native.check_top_level"(draw: "any") => check_top_level;
    "native.is_stopped"() => is_stopped;
    "native.max_open_files"() => max_open_files;
    "native.trust_name"() => trust_name;
    "native.compile_main"() => compile_main;
    "native.compile"(path: "string") => compile;
    "native.path"(path: "string") => readable_path;
    "native.write"(text: "string") => write;
    "native.write_error"(text: "string") => write_error;
    "native.end_clip"(...: "any") => end_clip;
    "native.end_panel"(...: "any") => end_panel;
    "native.stop_source"(id: "integer") => stop_source;
    "native.host_names"() => host_names;
    "native.host_call"(index: "integer", ...: "any") => host_call;
}

#[inline(always)]
fn string_format(call: &Call<'_>) -> Result<Return> {
    match call.with_scratch(|text| format::string_format(call, text)) {
        Formatted::Done => Ok(Return::ScratchText),
        Formatted::Declined => Ok(Return::CallOriginal),
    }
}

/// Takes what is called from Rust later, and returns the `hud.state` that the script starts with.
fn export(call: &Call<'_>) -> Result<Return> {
    let exports = PreludeExports {
        run_frame: call.argument(1)?,
        hud_table: call.slot(2).keep()?,
        string_format: call.argument(3)?,
    };
    call.data().exports.get_or_init(|| exports);
    call.data().first_state.take().push(call)?;
    Ok(Return::Pushed)
}

/// Checks what the top level did in its first run against what its global `draw` turned out to be.
fn check_top_level(call: &Call<'_>) -> Result<Return> {
    let runtime = call.data();
    let draw = call.slot(1);
    runtime.has_draw.set(draw.is(LuaType::Function));
    if draw.is(LuaType::Function) {
        let Some(CallSite { binding, location }) = runtime.first_drawing.get() else { return Ok(Return::Nothing) };
        let message =
            format!("'{binding}' draws at the top level, which a script that defines draw may not; move it into draw");
        fail!(InvalidState, "{}", located(location.as_ref(), &message));
    }
    if !draw.is(LuaType::Nil) {
        fail!(InvalidInput, "the global draw is {}, and must be a function", draw.description());
    }
    if let Some(CallSite { binding, location }) = runtime.first_handler.get() {
        return Err(needs_draw(binding).reworded(|message| located(location.as_ref(), message)));
    }
    if runtime.first_drawing.get().is_none()
        && let Some(location) = runtime.loader.main().and_then(|main| main.misnamed_draw())
    {
        let message = "nothing calls this function; luahud calls only a global one, written: function draw(frame)";
        fail!(InvalidInput, "{}", located(Some(&location), message));
    }
    Ok(Return::Nothing)
}

fn is_stopped(call: &Call<'_>) -> Result<Return> {
    call.return_values([LuaValue::Bool(call.is_stopped())])
}

fn max_open_files(call: &Call<'_>) -> Result<Return> {
    call.return_values([LuaValue::Integer(limits::FILES)])
}

fn trust_name(call: &Call<'_>) -> Result<Return> {
    call.return_values([LuaValue::text(call.data().environment.options.names.trust)])
}

fn push_compiled(call: &Call<'_>, file: &LuaFile) -> Result<()> {
    let options = &call.data().environment.options;
    if file.code.starts_with(BYTECODE_MARK) && !options.trust {
        fail!(NotTrusted, "{} is bytecode, which needs {}", file.name, options.names.trust);
    }
    call.push_chunk(&format!("@{}", file.name), &file.code, options.trust)?;
    call.data().colors.read_literals(&file.code);
    Ok(())
}

/// Returns the chunk of the script itself.
fn compile_main(call: &Call<'_>) -> Result<Return> {
    let loader = &call.data().loader;
    let Err(error) = push_compiled(call, &loader.read_main()?) else { return Ok(Return::Pushed) };
    if error.kind() == ErrorKind::Script
        && loader.origin.may_be_a_program()
        && let Some(separator) = call.data().environment.options.names.program_separator
    {
        return Err(error.with_cure(format!("if this is a program to run, put {separator} before it")));
    }
    Err(error)
}

/// Returns the chunk of a file. Or else: nil, a message, and whether the file is absent.
fn compile(call: &Call<'_>) -> Result<Return> {
    let file = call.data().loader.read_module(call.argument(1)?);
    match file.and_then(|file| push_compiled(call, &file)) {
        Ok(()) => Ok(Return::Pushed),
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
        Err(error) => {
            let is_absent = error.kind() == ErrorKind::NotFound;
            call.return_values([LuaValue::Nil, LuaValue::text(error.message()), LuaValue::Bool(is_absent)])
        }
    }
}

/// Returns a path from the script's folder, if the script may read that.
fn readable_path(call: &Call<'_>) -> Result<Return> {
    let given: &Path = call.slot(1).to()?;
    let path = call.data().loader.readable(given)?;
    call.return_values([LuaValue::Bytes(path.as_os_str().as_encoded_bytes())])
}

/// Hands the first argument to `write`, through the stream's filter unless the script is trusted.
fn write_through(call: &Call<'_>, filter: &RefCell<OutputFilter>, write: impl Fn(&[u8])) -> Result<Return> {
    let text: &[u8] = call.argument(1)?;
    if call.data().environment.options.trust {
        write(text);
        return Ok(Return::Nothing);
    }
    for piece in text.chunks(FILTERED_PIECE_BYTES).take_while(|_| !call.is_stopped()) {
        let safe = filter.borrow_mut().filter(piece);
        write(safe.as_bytes());
    }
    Ok(Return::Nothing)
}

fn write(call: &Call<'_>) -> Result<Return> {
    write_through(call, &call.data().output_filter, |text| call.data().environment.options.print(text))
}

fn write_error(call: &Call<'_>) -> Result<Return> {
    write_through(call, &call.data().error_filter, crate::sys::stdio::write_standard_error)
}

fn end_clip(call: &Call<'_>) -> Result<Return> {
    call.data().ui()?.canvas.pop_clip();
    Ok(Return::Nothing)
}

fn end_panel(call: &Call<'_>) -> Result<Return> {
    call.ui_for_drawing()?.close_panel()?;
    Ok(Return::Nothing)
}

fn stop_source(call: &Call<'_>) -> Result<Return> {
    if let Some(id) = call.slot(1).integer() {
        call.data().sources.borrow_mut().remove(id);
    }
    Ok(Return::Nothing)
}

fn host_names(call: &Call<'_>) -> Result<Return> {
    let functions = call.data().environment.host_functions.borrow().clone();
    call.push_list(functions.iter().map(|function| LuaValue::text(&function.name)))?;
    Ok(Return::Pushed)
}

fn host_call(call: &Call<'_>) -> Result<Return> {
    // A finalizer at the script's end must not call a host that may be closing the HUD.
    drop(call.data().ui()?);
    let index = call.argument::<u32>(1)? as usize - 1;
    let function = call.data().environment.host_functions.borrow()[index].clone();
    let name = &function.name;
    let mut arguments = Vec::new();
    for position in 1..call.argument_count() {
        let blame = |message: &str| format!("bad argument #{position} to 'host.{name}' ({message})");
        arguments.push(call.slot(position + 1).plain_value().map_err(|error| error.reworded(blame))?);
    }
    // Whatever the kind of the host's error, to the script it is an ordinary one.
    let results =
        (function.call)(&arguments).map_err(|error| error!(Script, "host.{name}: {error}").with_source(error))?;
    call.return_values(results.iter().map(to_lua))
}
