//! `-- PROGRAM`: this process becomes the wrapper, and starts itself again as the overlay.

use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};

use luahud::ErrorKind;
use luahud::feed::wrap::{self, WrapOptions, Wrapped};

use super::args::OverlayArguments;
use super::say;

// These are the statuses that a shell gives.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Returns only if the program could not be started.
pub fn run(arguments: OverlayArguments, overlay_name: String) -> ExitCode {
    let options = WrapOptions { command: arguments.program, pty: arguments.pty, overlay_name };
    let Err(mut error) = wrap::run(&options, overlay_command);
    if error.kind() != ErrorKind::NotFound {
        say(error);
        return CANNOT_RUN.into();
    }
    let program = Path::new(&options.command[0]);
    if program.is_file() && program.iter().count() == 1 {
        error = error.with_cure(format!("write ./{}", program.display()));
    }
    say(error);
    NOT_FOUND.into()
}

/// This same command line, with the wrapper's processes in place of the program.
fn overlay_command(wrapped: Wrapped) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1).take_while(|argument| argument != "--"));
    command.arg(format!("--wrapped={wrapped}"));
    Ok(command)
}
