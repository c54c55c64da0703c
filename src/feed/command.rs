//! Runs a program for its output, once or again and again.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::source::{SourceContext, Stopped};
use super::{READ_BYTES, pseudo_terminal};
use crate::sys::process::{ChildGroup, Ending};
use crate::sys::wait::{Condition, Flag, wait_for_any};

/// How often a program that has closed its output is asked whether it has ended.
const POLL_TIME: Duration = Duration::from_millis(5);

pub(super) struct RepeatedCommand {
    pub argv: Vec<OsString>,
    pub folder: PathBuf,
    /// `None` runs it once.
    pub every: Option<Duration>,
    pub stop_flag: Arc<Flag>,
}

impl RepeatedCommand {
    pub fn run(&self, context: &mut SourceContext) -> Result<(), Stopped> {
        loop {
            let start = Instant::now();
            match self.start() {
                Ok((child, output)) => {
                    let ending = self.read_to_end(context, &child, &output);
                    match ending {
                        Ok(Ending::Exited(_)) => context.feed.finish(),
                        Ok(Ending::Killed(_)) | Err(Stopped) => context.feed.finish_cut(),
                    }
                    ending?;
                }
                Err(cause) => {
                    context.store.notify(&format!("hud.command cannot run {}: {cause}", self.argv[0].display()));
                }
            }
            context.note_caught_up();
            let Some(every) = self.every else { return Ok(()) };
            context.pause(every.saturating_sub(start.elapsed()))?;
        }
    }

    fn start(&self) -> io::Result<(ChildGroup, File)> {
        let (output, terminal) = pseudo_terminal()?;
        let mut command = Command::new(&self.argv[0]);
        command.args(&self.argv[1..]).current_dir(&self.folder);
        // A program that sees a terminal may start a pager, which would wait for ever.
        command.env("PAGER", "cat").env("GIT_PAGER", "cat");
        command.stdin(Stdio::null()).stdout(terminal.try_clone()?).stderr(terminal);
        Ok((ChildGroup::start(command)?, output))
    }

    fn read_to_end(
        &self,
        context: &mut SourceContext,
        child: &ChildGroup,
        mut output: &File,
    ) -> Result<Ending, Stopped> {
        let mut buffer = vec![0; READ_BYTES];
        loop {
            let [is_stopped, _] =
                wait_for_any([Condition::readable(&*self.stop_flag), Condition::readable(output)], None);
            if is_stopped {
                return Err(Stopped);
            }
            let Ok(length @ 1..) = output.read(&mut buffer) else { break };
            context.feed.push(&buffer[..length]);
        }
        // A program that has closed its output may still be at work.
        loop {
            match child.ending() {
                Some(ending) => return Ok(ending),
                None => context.pause(POLL_TIME)?,
            }
        }
    }
}
