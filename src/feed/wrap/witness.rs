//! Tells whether a signal went to the wrapper's whole process group, and so has reached the program already.
//!
//! A signal does not say whom else it was sent to. So a second process sits in the group, with every signal blocked,
//! and the wrapper asks it whether it has the same one pending. The kernel signals a group's members newest first, so
//! by the time that the wrapper has a signal to the group, the witness has it too.

use std::io::{self, Read};
use std::net::Shutdown;
use std::time::Duration;

use super::job::is_stopped;
use crate::sys::socket::{self, LocalStream};
use crate::sys::wait::Condition;
use crate::sys::wrap::family::{self, Fork};
use crate::sys::wrap::inherited;
use crate::sys::wrap::signal::{Delivery, Signal, SignalSet};

/// How long the wrapper waits for an answer before it checks whether the witness is stopped.
const ANSWER_TIME: Duration = Duration::from_millis(20);
/// Stands for the kernel where a sender's id is written.
const KERNEL: u32 = u32::MAX;

pub(super) struct Witness {
    pub id: u32,
    questions: LocalStream,
}

impl Witness {
    /// Every signal must be blocked already. The witness closes its copy of `keep_out`, and the caller gets it back.
    pub fn fork<T>(keep_out: T) -> io::Result<(Self, T)> {
        let (questions, witnesses_end) = LocalStream::pair()?;
        if let Fork::InParent { child } = family::fork()? {
            return Ok((Self { id: child, questions }, keep_out));
        }
        // `pkill luahud` must not reach the witness, or its signal would look like one to the group.
        family::rename(c"hud-witness");
        let _ = inherited::release_descriptors();
        drop(keep_out);
        drop(questions);
        let _ = answer_questions(&witnesses_end);
        family::exit_at_once(0)
    }

    /// Whether the witness got the same signal from the same sender. It then forgets it.
    pub fn also_got(&mut self, delivery: Delivery) -> bool {
        // Without a witness, the best guess is that the kernel speaks for the terminal, and so to the group.
        self.ask(delivery).unwrap_or(delivery.sender.is_none())
    }

    fn ask(&mut self, delivery: Delivery) -> io::Result<bool> {
        let question = [delivery.signal.0.to_ne_bytes(), delivery.sender.unwrap_or(KERNEL).to_ne_bytes()];
        socket::send_all(&self.questions, question.as_flattened())?;
        while !Condition::readable(&self.questions).holds_within(ANSWER_TIME) {
            // SIGSTOP to the group stops the witness too, and the wrapper may have been continued alone.
            if is_stopped(self.id) {
                Signal::CONTINUE.send_to(self.id);
            }
        }
        let mut answer = [0];
        self.questions.read_exact(&mut answer)?;
        Ok(answer != [0])
    }

    /// Makes the witness end.
    pub fn dismiss(&self) {
        let _ = self.questions.shutdown(Shutdown::Both);
    }
}

fn answer_questions(mut questions: &LocalStream) -> io::Result<()> {
    loop {
        let mut question = [[0; 4]; 2];
        questions.read_exact(question.as_flattened_mut())?;
        let [number, sender] = question;
        let pending = SignalSet::of(&[Signal(i32::from_ne_bytes(number))]).take(Duration::ZERO);
        let is_same = pending.is_some_and(|pending| pending.sender.unwrap_or(KERNEL) == u32::from_ne_bytes(sender));
        socket::send_all(questions, &[is_same.into()])?;
    }
}
