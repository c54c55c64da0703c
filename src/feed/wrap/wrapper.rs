//! The process that the shell started. It gets the program's signals, and stops and ends as the program does.

use std::io;
use std::time::{Duration, Instant};

use super::job::{ShellJob, is_stopped};
use super::relay::{Outcome, Relay, Report};
use super::witness::Witness;
use crate::sys::process::Ending;
use crate::sys::wait::{Condition, wait_for_any};
use crate::sys::wrap::family::{self, ChildEvent};
use crate::sys::wrap::signal::{Delivery, PendingSignals, Signal, SignalSet};
use crate::sys::wrap::terminal;

/// How long the last output may take before the program counts as waiting in a write.
const WRITE_TIME: Duration = Duration::from_millis(500);
/// How long the helpers get to end by themselves.
const QUIT_TIME: Duration = Duration::from_secs(3);

pub(super) struct Wrapper {
    job: ShellJob,
    relay: Relay,
    witness: Witness,
    /// The relay, the witness and the overlay, until each is reaped.
    live_helpers: Vec<u32>,
    pending: PendingSignals,
    /// The signals that were blocked when the wrapper was started.
    inherited_mask: SignalSet,
}

impl Wrapper {
    /// Every signal must be blocked already.
    pub fn new(job: ShellJob, relay: Relay, witness: Witness, inherited_mask: SignalSet) -> io::Result<Self> {
        let live_helpers = vec![relay.id, witness.id];
        Ok(Self { job, relay, witness, live_helpers, pending: SignalSet::all().watch()?, inherited_mask })
    }

    pub fn set_overlay(&mut self, id: u32) {
        self.live_helpers.push(id);
    }

    /// Ends the helpers of a program that could not be started.
    pub fn abandon(mut self) {
        self.live_helpers.push(self.job.program);
        self.relay.tell_ended(Ending::Exited(1));
        self.end_helpers();
        self.inherited_mask.set_as_mask();
    }

    pub fn run(mut self) -> ! {
        let ending = self.wait_for_program();
        let report = self.wait_for_output(ending);
        if report.stays {
            self.live_helpers.retain(|&helper| helper != self.relay.id);
        }
        self.end_helpers();
        family::end_as(match (ending, report.outcome) {
            (Ending::Exited(0), Outcome::ReaderLeft) => Ending::Killed(Signal::PIPE.0),
            (Ending::Exited(0), Outcome::WriteFailed) => Ending::Exited(1),
            _ => ending,
        })
    }

    fn wait_for_program(&mut self) -> Ending {
        loop {
            self.pass_on_signals();
            match family::next_child_event() {
                Some(ChildEvent::Ended { child, ending }) if child == self.job.program => return ending,
                Some(ChildEvent::Stopped { child, signal }) if child == self.job.program => {
                    self.stop_like_program(signal)
                }
                Some(ChildEvent::Ended { child, .. }) => self.live_helpers.retain(|&helper| helper != child),
                Some(ChildEvent::Stopped { .. }) => {}
                None => _ = wait_for_any([Condition::readable(&self.pending)], None),
            }
        }
    }

    fn pass_on_signals(&mut self) {
        while let Some(delivery) = SignalSet::all().take(Duration::ZERO) {
            if delivery.signal == Signal::CONTINUE {
                self.relay.tell_continued();
            }
            let is_about_a_child = delivery.signal == Signal::CHILD && delivery.sender.is_none();
            if !is_about_a_child {
                self.pass_on(delivery);
            }
        }
    }

    fn pass_on(&mut self, delivery: Delivery) {
        if self.witness.also_got(delivery) {
            self.skip_repeats(delivery.signal);
            if self.job.has_program_split_off() {
                delivery.signal.send_to_group(self.job.program);
            }
        } else if delivery.sender == Some(self.relay.id) {
            // The relay's other signal only wakes the wrapper, when the program is already running.
            if delivery.signal == Signal::BACKGROUND_INPUT {
                self.hand_over_terminal();
            }
        } else if delivery.sender == Some(self.job.program) {
            // The program meant this for its parent, as an X server does to say that it is ready.
            delivery.pass_to(family::parent());
        } else {
            delivery.pass_to(self.job.program);
        }
    }

    /// Drops what came while the witness was asked. The witness may have counted both as one, as the program may.
    fn skip_repeats(&mut self, signal: Signal) {
        if signal.is_queued() {
            return;
        }
        while let Some(repeat) = SignalSet::of(&[signal]).take(Duration::ZERO) {
            self.witness.also_got(repeat);
        }
    }

    /// Lets a program that has split off use the terminal. This waits until it tries, since the job's other members,
    /// such as a pager at the end of a pipe, lose the terminal by it.
    fn hand_over_terminal(&self) {
        if self.job.is_program_locked_out() && terminal::set_foreground(self.job.program).is_ok() {
            Signal::CONTINUE.send_to_group(self.job.program);
        }
    }

    fn stop_like_program(&mut self, signal: Signal) {
        if [Signal::BACKGROUND_INPUT, Signal::BACKGROUND_OUTPUT].contains(&signal) {
            self.hand_over_terminal();
        }
        self.relay.tell_stopped();
        // Meanwhile a signal to continue may have come, which stopping would wipe out.
        self.pass_on_signals();
        if is_stopped(self.job.program) {
            signal.suffer();
        }
        self.relay.tell_continued();
    }

    fn wait_for_output(&mut self, ending: Ending) -> Report {
        self.relay.tell_ended(ending);
        if !self.relay.has_report_within(WRITE_TIME) {
            // The program would still be waiting for its reader, and a signal would end it or stop it there.
            self.inherited_mask.set_as_mask();
        }
        let report = self.relay.report();
        SignalSet::all().block();
        report
    }

    fn end_helpers(&mut self) {
        self.witness.dismiss();
        let deadline = Instant::now() + QUIT_TIME;
        self.reap_helpers(deadline);
        for &helper in &self.live_helpers {
            Signal::KILL.send_to(helper);
        }
        self.reap_helpers(deadline + QUIT_TIME);
    }

    fn reap_helpers(&mut self, deadline: Instant) {
        while !self.live_helpers.is_empty() {
            match (family::next_child_event(), deadline.checked_duration_since(Instant::now())) {
                (Some(ChildEvent::Ended { child, .. }), _) => self.live_helpers.retain(|&helper| helper != child),
                (Some(ChildEvent::Stopped { .. }), _) => {}
                (None, Some(time_left)) => _ = SignalSet::of(&[Signal::CHILD]).take(time_left),
                (None, None) => return,
            }
        }
    }
}
