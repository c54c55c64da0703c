//! The shell's job, as the relay sees it from outside.
//!
//! The relay is in a session of its own, so the kernel applies no job control to it. It applies the rules itself.

use std::thread;
use std::time::{Duration, Instant};

use crate::sys::procfs::{self, JobState, ProcessInfo};
use crate::sys::wrap::family::group_of;
use crate::sys::wrap::signal::Signal;

/// How long a job gets to obey a signal to stop, before it counts as one that ignores it.
const OBEY_TIME: Duration = Duration::from_secs(2);
const POLL_TIME: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(super) struct ShellJob {
    pub wrapper: u32,
    pub program: u32,
    pub witness: u32,
}

/// Whose turn it is at the job's terminal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Foreground,
    Background,
    /// The wrapper has ended, or has lost its terminal.
    Over,
}

/// What came of waiting for the foreground.
#[derive(PartialEq, Eq)]
pub(super) enum Turn {
    Came,
    /// The job does not stop in the background, so the terminal would have let it go on.
    NotNeeded,
}

pub(super) fn is_stopped(process: u32) -> bool {
    ProcessInfo::of(process).is_some_and(|process| process.job.is_stopped)
}

impl ShellJob {
    /// `None` once the wrapper has ended.
    pub fn wrapper_state(self) -> Option<JobState> {
        ProcessInfo::of(self.wrapper).filter(|wrapper| !wrapper.has_ended).map(|wrapper| wrapper.job)
    }

    /// The wrapper's descendants.
    pub fn processes(self) -> Vec<u32> {
        let mut processes = procfs::children_of(self.wrapper);
        let mut next = 0;
        while let Some(&parent) = processes.get(next) {
            processes.extend(procfs::children_of(parent));
            next += 1;
        }
        processes
    }

    /// Whether the program has made a process group of its own, as `timeout` does, though the wrapper leads the job.
    ///
    /// Without the wrapper, the program would have led the job itself. Its group would still be the job.
    pub fn has_program_split_off(self) -> bool {
        group_of(self.program) == Some(self.program) && group_of(self.wrapper) == Some(self.wrapper)
    }

    /// Whether the job has the terminal, but the program's group has split off and so may not use it.
    pub fn is_program_locked_out(self) -> bool {
        self.has_program_split_off()
            && self.wrapper_state().is_some_and(|wrapper| wrapper.foreground_group == Some(self.wrapper))
    }

    /// Whether a process of the program's own group has been stopped for using the terminal.
    pub fn program_awaits_terminal(self) -> bool {
        let mut states = self.processes().into_iter().filter_map(ProcessInfo::of).map(|process| process.job);
        states.any(|state| state.group == self.program && state.awaits_terminal)
    }

    pub fn place(self) -> Place {
        let Some(wrapper) = self.wrapper_state() else { return Place::Over };
        match wrapper.foreground_group {
            None => Place::Over,
            // A program with job control of its own hands the terminal to groups that its children lead.
            Some(group) if group == wrapper.group || self.processes().contains(&group) => Place::Foreground,
            Some(_) => Place::Background,
        }
    }

    /// Sends a signal as the terminal would, if the job is in its foreground.
    pub fn signal_foreground(self, signal: Signal) {
        if self.place() == Place::Foreground
            && let Some(group) = self.wrapper_state().and_then(|wrapper| wrapper.foreground_group)
        {
            signal.send_to_group(group);
        }
    }

    /// Stops a job that is in the background, as its terminal would, and waits until it is in the foreground.
    pub fn wait_for_foreground(self) -> Turn {
        let mut told_to_stop: Option<Instant> = None;
        while self.place() == Place::Background
            && let Some(wrapper) = self.wrapper_state()
        {
            if wrapper.is_stopped {
                told_to_stop = None;
            } else if told_to_stop.is_some_and(|time| time.elapsed() > OBEY_TIME) {
                self.undo_partial_stop();
                return Turn::NotNeeded;
            } else if told_to_stop.is_none() || ProcessInfo::of(self.program).is_none() {
                // The wrapper leaves a signal to the program, so one that came as the program ended is sent again.
                Signal::BACKGROUND_OUTPUT.send_to_group(wrapper.group);
                told_to_stop.get_or_insert_with(Instant::now);
            }
            thread::sleep(POLL_TIME);
        }
        if told_to_stop.is_some() {
            self.undo_partial_stop();
        }
        Turn::Came
    }

    /// Continues the processes that obeyed a stop which the program did not, such as a child that it waits for in
    /// `vfork`. The shell has seen no stop, so it never would.
    fn undo_partial_stop(self) {
        if let Some(wrapper) = self.wrapper_state() {
            Signal::CONTINUE.send_to_group(wrapper.group);
        }
    }
}
