//! Lets other threads reach an overlay.

use std::sync::mpsc;

use super::backend::Waker;
use super::overlay::Overlay;
use crate::error::{Result, error};

pub(super) type RemoteJob = Box<dyn FnOnce(&mut Overlay) + Send>;

/// Controls an [`Overlay`] from any thread.
#[derive(Clone)]
pub struct Remote {
    jobs: mpsc::Sender<RemoteJob>,
    wake: Waker,
}

impl Remote {
    pub(super) fn new(jobs: mpsc::Sender<RemoteJob>, wake: Waker) -> Self {
        Self { jobs, wake }
    }

    /// Runs `job` in the overlay's next pump, and waits for its result.
    pub fn call<T: Send + 'static>(&self, job: impl FnOnce(&mut Overlay) -> T + Send + 'static) -> Result<T> {
        let (result_sender, result) = mpsc::channel();
        // A closed overlay drops the job, and with it the sender, which ends the wait below.
        let _ = self.jobs.send(Box::new(move |overlay| {
            let _ = result_sender.send(job(overlay));
        }));
        (self.wake)();
        result.recv().map_err(|_| error!(InvalidState, "the overlay has closed"))
    }
}
