//! Every variable that a wrapped program gets beyond the user's. One that the user has set is left alone.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use crate::sys::wrap::preload;

/// `is_stdout_buffered` is whether programs would hold their output back, as they do for all but a terminal.
pub(super) fn prepare(command: &mut Command, is_stdout_buffered: bool) {
    // SDL asks the compositor to step aside for its windows, and without one the HUD has no transparency.
    set_default(command, "SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR", "0");
    if is_stdout_buffered {
        set_default(command, "PYTHONUNBUFFERED", "1");
        flush_each_line_in_c(command);
    }
}

fn set_default(command: &mut Command, name: &str, value: &str) {
    if env::var_os(name).is_none() {
        command.env(name, value);
    }
}

/// Does what `stdbuf -oL` does. This is the only place that loads anything into the program.
fn flush_each_line_in_c(command: &mut Command) {
    const BUFFERING: &str = "_STDBUF_O";
    if env::var_os(BUFFERING).is_some() {
        return;
    }
    let Some(library) = preload::find_stdbuf_library() else { return };
    let Some(preload_list) = preload::preload_list_with(&library) else { return };
    command.env(BUFFERING, "L").env("LD_PRELOAD", preload_list);

    // A program that is built with AddressSanitizer refuses to start when any library is loaded before that one.
    let mut sanitizer_options = OsString::from("verify_asan_link_order=0");
    if let Some(users_options) = env::var_os("ASAN_OPTIONS") {
        sanitizer_options.push(":");
        sanitizer_options.push(users_options);
    }
    command.env("ASAN_OPTIONS", sanitizer_options);
}
