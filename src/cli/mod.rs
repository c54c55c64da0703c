//! Commands and exit codes: 0 is fine, 1 a script or run-time failure, and 2 wrong usage.

mod args;
mod control;
mod doctor;
mod init;
mod offline;
mod overlay;
mod values;
mod wrap;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;
use luahud::{Error, Result};

use self::args::{Arguments, Command};

pub fn main() -> ExitCode {
    // Font libraries panic on some damaged files. That is caught, and reported as an error of the script.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_none_or(|place| place.file().starts_with("src/")) {
            report(panic);
        }
    }));
    match run(Arguments::read()) {
        Ok(code) => code,
        Err(cause) => {
            say(cause);
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { command, overlay, limits, name }: Arguments) -> Result<ExitCode> {
    let Some(command) = command else {
        overlay::check_scripts_exist(&overlay.scripts)?;
        if !overlay.program.is_empty() {
            return Ok(wrap::run(overlay, name));
        }
        overlay::run(overlay, limits.options(), &name)?;
        return Ok(ExitCode::SUCCESS);
    };
    match command {
        Command::Render { offline, output, background } => {
            return offline::render(&offline, limits.options(), &output, background);
        }
        Command::Check(offline) => return offline::check(&offline, limits.options()),
        Command::Bench(offline) => return offline::bench(&offline, limits.options()),
        Command::Doctor => return doctor::run(&name),
        Command::Send { words } => control::send(&name, &words)?,
        Command::Ctl(action) => control::act(&name, &action)?,
        Command::Init { folder } => init::run(&folder)?,
        Command::Completions { shell } => print_completions(shell)?,
        Command::Manual => print_manual()?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "luahud", &mut text);
    print(text)
}

fn print_manual() -> Result<()> {
    let mut text = Vec::new();
    let manual = clap_mangen::Man::new(Arguments::command());
    manual.render(&mut text).map_err(|cause| Error::io("cannot make the manual page", cause))?;
    print(text)
}

/// Writes to standard output. A reader that has left is no error.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("cannot write to standard output", cause))
        }
        _ => Ok(()),
    }
}

/// Writes a line of our own to standard error.
fn say(message: impl Display) {
    let _ = io::stderr().write_all(luahud::printable(&format!("luahud: {message}\n")).as_bytes());
}

fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).map_err(|cause| Error::io(format!("cannot write {}", path.display()), cause))
}

fn encode_png(image: &luahud::Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image.write_png(&mut bytes)?;
    Ok(bytes)
}
