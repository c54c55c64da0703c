//! Commands and exit codes: 0 is fine, 1 a script or run-time failure, and 2 wrong usage.

mod args;
mod control;
mod doctor;
mod init;
mod offline;
mod overlay;
mod relay;

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use luahud::{Error, Result};

use self::args::{Arguments, Command, OverlayArguments};

pub fn main() -> ExitCode {
    // Font libraries panic on some damaged files. That is caught, and reported as an error of the script.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_none_or(|place| place.file().starts_with("src/")) {
            report(panic);
        }
    }));
    run(Arguments::parse()).unwrap_or_else(|cause| {
        say(cause);
        ExitCode::FAILURE
    })
}

fn run(Arguments { command, overlay, guards, name }: Arguments) -> Result<ExitCode> {
    let Some(command) = command else {
        return if overlay.program.is_empty() {
            overlay::run(overlay, guards.options(), &name)
        } else {
            relay::run(&overlay)
        };
    };
    if overlay != OverlayArguments::default() {
        Arguments::command()
            .error(clap::error::ErrorKind::ArgumentConflict, "a command's options go after its name")
            .exit();
    }
    let mut text = Vec::new();
    match command {
        Command::Render { run, output, background } => {
            return offline::render(&run, guards.options(), &output, background);
        }
        Command::Check(run) => return offline::check(&run, guards.options()),
        Command::Bench(run) => return offline::bench(&run, guards.options()),
        Command::Doctor => return Ok(doctor::run()),
        Command::Send { words } => control::send(&name, &words)?,
        Command::Ctl(action) => control::act(&name, &action)?,
        Command::Init { folder } => init::run(&folder)?,
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "luahud", &mut text)
        }
        Command::Manual => clap_mangen::Man::new(Arguments::command())
            .render(&mut text)
            .map_err(|cause| Error::new(cause.to_string()))?,
    }
    print(text);
    Ok(ExitCode::SUCCESS)
}

/// Writes to standard output. A reader that has left is no error.
fn print(text: impl AsRef<[u8]>) {
    let _ = std::io::stdout().write_all(text.as_ref()).and_then(|()| std::io::stdout().flush());
}

/// Writes a line of our own to standard error.
fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(luahud::printable(&format!("luahud: {message}\n")).as_bytes());
}

/// Whether this process was started with a signal ignored, as under nohup.
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}

fn png(image: &luahud::Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image.write_png(&mut bytes).map(|()| bytes)
}
