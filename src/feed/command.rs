//! Runs a program for its output, once or again and again.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::source::Task;
use super::{READ_BYTES, pseudo_terminal};
use crate::sys::process;

pub(super) fn run(mut task: Task, argv: &[OsString], folder: &Path, every: Option<Duration>) {
    loop {
        let start = Instant::now();
        if let Err(cause) = run_once(&mut task, argv, folder) {
            task.store.notify(&format!("hud.command cannot run {}: {cause}", argv[0].display()));
        }
        task.unsettled = None;
        if !every.is_some_and(|every| task.wait(None, Some(every.saturating_sub(start.elapsed())))) {
            return;
        }
    }
}

fn run_once(task: &mut Task, argv: &[OsString], folder: &Path) -> io::Result<()> {
    let (mut output, terminal) = pseudo_terminal()?;
    let mut command = Command::new(&argv[0]);
    command.args(&argv[1..]).current_dir(folder).process_group(0);
    // A program that sees a terminal may start a pager, which would wait for ever.
    command.env("PAGER", "cat").env("GIT_PAGER", "cat");
    command.stdin(Stdio::null()).stdout(terminal.try_clone()?).stderr(terminal);
    process::end_with_this_thread(&mut command, Signal::KILL);
    let mut child = command.spawn()?;
    drop(command);
    let mut buffer = vec![0; READ_BYTES];
    while task.wait(Some(output.as_fd()), None)
        && let Ok(count @ 1..) = output.read(&mut buffer)
    {
        task.feed.push(&buffer[..count]);
    }
    task.feed.finish();
    // A program that closed its output may still be at work.
    while !process::has_ended(&child) && task.wait(None, Some(Duration::from_millis(5))) {}
    // The child is not yet reaped, so its group's id cannot have been reused.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    child.wait().map(drop)
}
