//! Decides what the program gets for each of its two outputs.
//!
//! | Ours is | The program gets | Its lines come from |
//! |---|---|---|
//! | A file | That very file, so it can seek, and its own writes fail | Reading the file as it grows |
//! | A terminal | A pseudo-terminal that mirrors ours | The relay |
//! | A pipe, a stream socket or /dev/null | A pipe | The relay |
//! | Anything else, such as a device | That very thing | Nowhere |

use std::fs::File;
use std::io;
use std::process::Command;

use super::mirror::Mirror;
use crate::sys::stream::is_same_file;
use crate::sys::wrap::inherited;
use crate::sys::wrap::output::{Ends, OutputKind, reopen_to_read};
use crate::sys::wrap::terminal::TerminalSize;

/// How the relay gets at one of the program's outputs.
pub(super) enum Route {
    /// The program writes to this file itself, from `position` on.
    File {
        file: File,
        position: u64,
    },
    Terminal(Mirror),
    Stream(Stream),
}

/// A pipe or a plain pseudo-terminal, and our output that it is copied to.
pub(super) struct Stream {
    pub source: File,
    pub destination: File,
    /// Where to say that a write failed, for a destination that can be full.
    pub stderr: Option<File>,
}

pub(super) struct Outputs {
    pub routes: Vec<Route>,
    /// Whether the program's standard output is read, and is not a terminal.
    pub is_stdout_buffered: bool,
}

/// One output of ours, and what stands for it in the program.
struct ConnectedOutput {
    route: Route,
    /// `None` if the program gets our own.
    program_end: Option<File>,
}

impl Outputs {
    /// Sets the outputs of `command`.
    pub fn connect(command: &mut Command, wants_pty: bool) -> io::Result<Self> {
        let stdout = inherited::stdout()?;
        let stderr = inherited::stderr()?;
        let is_shared = match (&stdout, &stderr) {
            (Some(stdout), Some(stderr)) => must_keep_order(stdout, stderr)?,
            _ => false,
        };
        let mut outputs = Self { routes: Vec::new(), is_stdout_buffered: false };
        if let Some(ConnectedOutput { route, program_end }) = connect_one(stdout, wants_pty)? {
            outputs.is_stdout_buffered = !program_end.as_ref().is_some_and(io::IsTerminal::is_terminal);
            outputs.routes.push(route);
            if let Some(program_end) = program_end {
                if is_shared {
                    command.stderr(program_end.try_clone()?);
                }
                command.stdout(program_end);
            }
        }
        if !is_shared && let Some(ConnectedOutput { route, program_end }) = connect_one(stderr, wants_pty)? {
            outputs.routes.push(route);
            if let Some(program_end) = program_end {
                command.stderr(program_end);
            }
        }
        Ok(outputs)
    }
}

/// Whether both go to one place, where only a single route keeps them in the order in which they were written.
fn must_keep_order(stdout: &File, stderr: &File) -> io::Result<bool> {
    Ok(is_same_file(&stdout.metadata()?, &stderr.metadata()?) && OutputKind::of(stdout)? != OutputKind::Null)
}

/// `None` if the program gets ours as it is, and nothing reads it.
fn connect_one(ours: Option<File>, wants_pty: bool) -> io::Result<Option<ConnectedOutput>> {
    let Some(ours) = ours else { return Ok(None) };
    let kind = OutputKind::of(&ours)?;
    if kind == OutputKind::Terminal {
        let ends = Ends::of_pseudo_terminal()?;
        let route = Route::Terminal(Mirror::new(ends.reader, ours)?);
        return Ok(Some(ConnectedOutput { route, program_end: Some(ends.writer) }));
    }
    let ends = if wants_pty {
        let ends = Ends::of_pseudo_terminal()?;
        TerminalSize::USUAL.apply_to(&ends.reader);
        ends
    } else if kind == OutputKind::Other {
        return Ok(None);
    } else if kind == OutputKind::File
        && let Ok(file) = reopen_to_read(&ours)
    {
        let position = file.metadata()?.len();
        return Ok(Some(ConnectedOutput { route: Route::File { file, position }, program_end: None }));
    } else {
        Ends::of_pipe()?
    };
    let stderr = if matches!(kind, OutputKind::File | OutputKind::Other) { inherited::stderr()? } else { None };
    let route = Route::Stream(Stream { source: ends.reader, destination: ours, stderr });
    Ok(Some(ConnectedOutput { route, program_end: Some(ends.writer) }))
}
