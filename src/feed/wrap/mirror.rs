//! Makes the program's pseudo-terminal and our real terminal act as one.
//!
//! ```text
//!              output, and changes of mode
//! pseudo-    ------------------------------->    real
//! terminal   <-------------------------------    terminal  ---> the program's standard input, and /dev/tty
//!              the size, and keys on demand
//! ```
//!
//! The program keeps the real terminal for its input and its job control. But full-screen programs set the keyboard's
//! mode through their output, and pagers read their keys from it.

use std::fs::File;
use std::io;
use std::time::Duration;

use super::channel::write_all;
use super::job::{Place, ShellJob, Turn};
use crate::sys::procfs;
use crate::sys::stream::is_same_file;
use crate::sys::wait::{Condition, Flag, wait_for_any};
use crate::sys::wrap::output::reopen_to_read;
use crate::sys::wrap::signal::Signal;
use crate::sys::wrap::terminal::{self, Modes, TerminalSize};

/// The kernel announces no change of mode or size to us, so this is how often they are looked at.
const POLL_TIME: Duration = Duration::from_millis(50);
/// How often keys that nobody has read are offered again.
const KEY_POLL_TIME: Duration = Duration::from_millis(15);

pub(super) struct Mirror {
    pub master: File,
    pub real: File,
    /// The real terminal again, if it may be read.
    keyboard: Option<File>,
    /// Whether the real terminal is the one that controls the job.
    is_controlling: bool,
    /// Whether the job has been seen to go on when told to stop in the background.
    is_free_in_background: bool,
    first_modes: Modes,
    /// The pseudo-terminal's modes that the real one has been given.
    mirrored_modes: Modes,
    size: TerminalSize,
    /// Whether the last output ended in a carriage return that may belong to a line feed yet to be read.
    holds_return: bool,
}

impl Mirror {
    pub fn new(master: File, real: File) -> io::Result<Self> {
        Modes::of(&real)?.apply_to(&master);
        let modes = Modes::of(&master)?;
        let size = TerminalSize::of(&real).unwrap_or(TerminalSize::USUAL);
        size.apply_to(&master);
        let is_controlling = terminal::is_controlling(&real);
        let mut keyboard = reopen_to_read(&real).ok();
        // After su, the terminal is still another user's, and only /dev/tty may be opened.
        if keyboard.is_none()
            && is_controlling
            && let Ok(controlling) = terminal::open_controlling()
        {
            keyboard = reopen_to_read(&controlling).ok();
        }
        Ok(Self {
            master,
            real,
            keyboard,
            is_controlling,
            is_free_in_background: false,
            first_modes: modes,
            mirrored_modes: modes,
            size,
            holds_return: false,
        })
    }

    /// Keeps the two in step until there is output, the flag is raised, or a terminal has closed.
    pub fn wait(&mut self, job: ShellJob, flag: &Flag) {
        let mut are_keys_waiting = false;
        loop {
            let keys = match &self.keyboard {
                Some(keyboard) if !are_keys_waiting => Condition::readable(keyboard),
                _ => Condition::closed(&self.real),
            };
            let conditions =
                [Condition::readable(&self.master), Condition::readable(flag), Condition::closed(&self.real), keys];
            let time = if are_keys_waiting { KEY_POLL_TIME } else { POLL_TIME };
            let [has_output, is_flag_raised, has_closed, has_keys] = wait_for_any(conditions, Some(time));
            self.copy_size(job);
            if !has_output {
                self.copy_modes(job);
            }
            if has_keys || are_keys_waiting {
                self.offer_keys(job);
                are_keys_waiting = self.keyboard.as_ref().is_some_and(|keyboard| Condition::readable(keyboard).holds());
            }
            if has_output || is_flag_raised || has_closed {
                return;
            }
        }
    }

    /// Writes what was read from the pseudo-terminal to the real one.
    pub fn write(&mut self, job: ShellJob, output: &[u8]) -> io::Result<()> {
        if Modes::of(&self.real).is_ok_and(Modes::stops_background_output) {
            self.wait_for_turn(job);
        }
        // It is unknown whether a change of mode came before this output or after. Either way the bytes arrive as the
        // pseudo-terminal made them, if they are written under the mode that adds nothing.
        if self.mirrored_modes.adds_returns() {
            self.copy_modes(job);
        }
        let mut bytes = Vec::with_capacity(output.len() + 1);
        if std::mem::take(&mut self.holds_return) {
            bytes.push(b'\r');
        }
        bytes.extend_from_slice(output);
        if self.mirrored_modes.adds_returns() {
            bytes = without_added_returns(&bytes);
            if bytes.last() == Some(&b'\r') && Condition::readable(&self.master).holds() {
                bytes.pop();
                self.holds_return = true;
            }
        }
        write_all(&self.real, &bytes)?;
        self.copy_modes(job);
        Ok(())
    }

    /// Passes on what is left, once the pseudo-terminal has closed.
    pub fn finish(&mut self, job: ShellJob) {
        if self.holds_return {
            let _ = write_all(&self.real, b"\r");
        }
        self.copy_modes(job);
    }

    fn wait_for_turn(&mut self, job: ShellJob) {
        if self.is_controlling && !self.is_free_in_background {
            self.is_free_in_background = job.wait_for_foreground() == Turn::NotNeeded;
        }
    }

    pub fn copy_modes(&mut self, job: ShellJob) {
        let Ok(modes) = Modes::of(&self.master) else { return };
        if modes == self.mirrored_modes {
            return;
        }
        self.wait_for_turn(job);
        // Only the change is copied, since the program may have set other modes through its input.
        if let Ok(real_modes) = Modes::of(&self.real) {
            real_modes.with_changes(self.mirrored_modes, modes).apply_to(&self.real);
        }
        self.mirrored_modes = modes;
    }

    fn copy_size(&mut self, job: ShellJob) {
        let size = TerminalSize::of(&self.real).unwrap_or(self.size);
        if size != self.size {
            self.size = size;
            size.apply_to(&self.master);
            // The terminal's own signal came too early: a program that asked then was told the old size.
            if self.is_controlling {
                job.signal_foreground(Signal::WINDOW_SIZE);
            }
        }
    }

    /// Moves typed keys to the pseudo-terminal if something reads it. Otherwise they stay for whoever they are for.
    fn offer_keys(&self, job: ShellJob) {
        let Some(keyboard) = &self.keyboard else { return };
        let is_wanted = terminal::has_waiting_reader(&self.master) || self.is_input_of_a_program(job);
        if is_wanted && (!self.is_controlling || job.place() == Place::Foreground) {
            let _ = terminal::pass_keys(keyboard, &self.master);
        }
    }

    /// Whether a program has set the pseudo-terminal up as its standard input, as vim does at the end of a pipe.
    fn is_input_of_a_program(&self, job: ShellJob) -> bool {
        if self.mirrored_modes == self.first_modes {
            return false;
        }
        let Ok(program_end) = terminal::open_program_end(&self.master).and_then(|end| end.metadata()) else {
            return false;
        };
        job.processes().into_iter().filter_map(procfs::input_of).any(|input| is_same_file(&input, &program_end))
    }
}

/// Takes out the carriage return that the pseudo-terminal put before each line feed. The real one adds its own.
fn without_added_returns(bytes: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(bytes.len());
    let mut start = 0;
    for added in memchr::memmem::find_iter(bytes, b"\r\n") {
        kept.extend_from_slice(&bytes[start..added]);
        start = added + 1;
    }
    kept.extend_from_slice(&bytes[start..]);
    kept
}
