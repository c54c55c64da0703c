//! Keeps a thread that is slow to end from calling a host that has closed the HUD.

use std::sync::{Arc, PoisonError, RwLock};

use crate::options::Callback;

#[derive(Clone, Default)]
pub(super) struct CallbackGate {
    is_closed: Arc<RwLock<bool>>,
}

impl CallbackGate {
    /// Makes the call, unless the gate is closed.
    pub fn call<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        let is_closed = self.is_closed.read().unwrap_or_else(PoisonError::into_inner);
        if *is_closed { None } else { Some(call()) }
    }

    /// The same callback, behind the gate.
    pub fn guard(&self, callback: Option<Callback>) -> Option<Callback> {
        let callback = callback?;
        let gate = self.clone();
        Some(Arc::new(move |text| _ = gate.call(|| callback(text))))
    }

    /// Waits for the calls that are under way.
    pub fn close(&self) {
        *self.is_closed.write().unwrap_or_else(PoisonError::into_inner) = true;
    }
}
