//! The process that passes the program's output on, and the wrapper's handle to it.
//!
//! It is out of the job's reach, so what the program wrote arrives even if the whole job is killed. For the same
//! reason it is the one that notices SIGSTOP, which the wrapper can neither catch nor pass on.

use std::fs::File;
use std::io::{self, Read};
use std::net::Shutdown;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::channel::Channel;
use super::job::{ShellJob, is_stopped};
use super::outputs::Route;
use crate::feed::Client;
use crate::limits;
use crate::sys::process::Ending;
use crate::sys::socket::{self, LocalStream};
use crate::sys::wait::Condition;
use crate::sys::wrap::family::{self, Fork};
use crate::sys::wrap::inherited;
use crate::sys::wrap::signal::Signal;

/// How often the relay looks at whether the wrapper and the program are stopped.
const POLL_TIME: Duration = Duration::from_millis(100);
/// How long a stop waits for the output before it. The reader may have been stopped too.
const STOP_FLUSH_TIME: Duration = Duration::from_millis(500);
/// How long the last lines get to reach an overlay that is behind.
const LAST_LINES_TIME: Duration = Duration::from_secs(2);

/// What became of an output, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    /// All arrived, or the program has been told otherwise by a write that failed.
    Delivered,
    /// The program ended in time only because our pipe took what its reader never made room for.
    ReaderLeft,
    /// A write of ours failed, and that has been said.
    WriteFailed,
}

/// The relay's last word.
pub(super) struct Report {
    pub outcome: Outcome,
    /// Whether the relay stays, for children of the program that still have an output open.
    pub stays: bool,
}

// What the wrapper tells the relay, one byte each.
const STOPPED: u8 = b's';
const CONTINUED: u8 = b'c';
const EXITED: u8 = b'e';
const KILLED: u8 = b'k';

pub(super) struct Relay {
    pub id: u32,
    control: LocalStream,
}

impl Relay {
    /// Also returns the stream on which the overlay gets the program's lines.
    pub fn fork(routes: Vec<Route>, job: ShellJob, messages: Option<&File>) -> io::Result<(Self, LocalStream)> {
        let (control, relays_control) = LocalStream::pair()?;
        let (lines, relays_lines) = LocalStream::pair()?;
        if let Fork::InParent { child } = family::fork()? {
            return Ok((Self { id: child, control }, lines));
        }
        drop(control);
        drop(lines);
        family::leave_session();
        family::rename(c"hud-relay");
        let _ = inherited::release_descriptors();
        if let Err(cause) = serve(routes, job, &relays_control, relays_lines, messages) {
            super::say(messages, &format!("cannot pass the program's output on: {cause}"));
        }
        family::exit_at_once(0)
    }

    /// Returns when the output from before the stop has been passed on, so that it comes before the shell's prompt.
    pub fn tell_stopped(&mut self) {
        if socket::send_all(&self.control, &[STOPPED]).is_ok() {
            let _ = self.control.read_exact(&mut [0]);
        }
    }

    pub fn tell_continued(&self) {
        let _ = socket::send_all(&self.control, &[CONTINUED]);
    }

    pub fn tell_ended(&self, ending: Ending) {
        let message = if matches!(ending, Ending::Killed(_)) { KILLED } else { EXITED };
        let _ = socket::send_all(&self.control, &[message]);
    }

    pub fn has_report_within(&self, time: Duration) -> bool {
        Condition::readable(&self.control).holds_within(time)
    }

    /// Waits until all that the program wrote has been passed on.
    pub fn report(&mut self) -> Report {
        let mut report = [0; 2];
        if self.control.read_exact(&mut report).is_err() {
            return Report { outcome: Outcome::WriteFailed, stays: false };
        }
        let [outcome, stays] = report;
        let failure = [Outcome::ReaderLeft, Outcome::WriteFailed].into_iter().find(|&known| known as u8 == outcome);
        Report { outcome: failure.unwrap_or(Outcome::Delivered), stays: stays != 0 }
    }
}

fn serve(
    routes: Vec<Route>,
    job: ShellJob,
    control: &LocalStream,
    lines: LocalStream,
    messages: Option<&File>,
) -> io::Result<()> {
    let overlay = Arc::new(Client::to(lines.try_clone()?));
    let mut channels = Vec::new();
    for route in routes {
        channels.push(Channel::start(route, job, overlay.clone())?);
    }
    let ending = serve_until_end(&channels, job, control, messages);

    for channel in &channels {
        channel.note_program_end();
    }
    let _ = flush(&channels).recv();
    let outcome = channels.iter().filter_map(Channel::outcome).max().unwrap_or(Outcome::Delivered);
    let stays = channels.iter().any(|channel| channel.outcome().is_none());
    let _ = socket::send_all(control, &[outcome as u8, stays.into()]);

    for channel in &channels {
        channel.send_last_line(ending, &overlay);
    }
    overlay.close(LAST_LINES_TIME);
    let _ = lines.shutdown(Shutdown::Both);
    for channel in channels {
        channel.wait_until_closed();
    }
    Ok(())
}

fn serve_until_end(channels: &[Channel], job: ShellJob, mut control: &LocalStream, messages: Option<&File>) -> Ending {
    let mut stops = StopWatcher::default();
    loop {
        if !Condition::readable(control).holds_within(POLL_TIME) {
            stops.keep_in_step(job);
            if job.is_program_locked_out() && job.program_awaits_terminal() {
                // Only a process in the terminal's session can hand it over, so this asks the wrapper to.
                Signal::BACKGROUND_INPUT.send_to(job.wrapper);
            }
            empty_if_huge(messages);
            continue;
        }
        let mut message = [0];
        // If the wrapper has been killed, the kernel kills the program too.
        let _ = control.read(&mut message);
        match message {
            [STOPPED] => {
                stops.were_both_stopped = true;
                let _ = flush(channels).recv_timeout(STOP_FLUSH_TIME);
                let _ = socket::send_all(control, &[STOPPED]);
            }
            [CONTINUED] => stops = StopWatcher::default(),
            [EXITED] => return Ending::Exited(0),
            _ => return Ending::Killed(Signal::KILL.0),
        }
    }
}

/// The receiver is disconnected once every channel has passed on what it holds now.
fn flush(channels: &[Channel]) -> mpsc::Receiver<()> {
    let (request, done) = mpsc::channel();
    for channel in channels {
        channel.flush(request.clone());
    }
    done
}

/// The file of messages is in a folder that lives in memory, so a script that prints every frame must not fill it.
fn empty_if_huge(messages: Option<&File>) {
    if let Some(messages) = messages
        && messages.metadata().is_ok_and(|metadata| metadata.len() > limits::LOG_BYTES as u64)
    {
        let _ = messages.set_len(0);
    }
}

/// Acts for the wrapper while that is stopped.
#[derive(Default)]
struct StopWatcher {
    were_both_stopped: bool,
    /// Whether the last look, too, found only the wrapper stopped. One look may fall within a signal to both.
    was_out_of_step: bool,
}

impl StopWatcher {
    fn keep_in_step(&mut self, job: ShellJob) {
        let was_out_of_step = std::mem::take(&mut self.was_out_of_step);
        if !is_stopped(job.wrapper) {
            return;
        }
        if is_stopped(job.program) {
            self.were_both_stopped = true;
        } else if !was_out_of_step {
            self.was_out_of_step = true;
        } else if self.were_both_stopped || is_stopped(job.witness) {
            // The program was stopped too, and it alone has been continued or killed.
            Signal::CONTINUE.send_to(job.wrapper);
        } else {
            Signal::STOP.send_to(job.program);
            self.were_both_stopped = true;
        }
    }
}
