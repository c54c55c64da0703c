//! Keeps the overlay just above the window that it follows, or else above all others.

use std::time::{Duration, Instant};

use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt as _, MapState, StackMode, WindowClass};

use super::Desktop;
use super::server::Asked;

/// Being covered again within this time means that another program wants the top too.
const FIGHT_TIME: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

/// Waits longer and longer between raises while they do not last.
#[derive(Default)]
pub(super) struct Backoff {
    last_raise: Option<Instant>,
    pause: Duration,
    is_waiting: bool,
}

impl Backoff {
    pub fn deadline(&self) -> Option<Instant> {
        self.last_raise.filter(|_| self.is_waiting).map(|last| last + self.pause)
    }

    fn allows_raise(&mut self) -> bool {
        let held = self.last_raise.map_or(Duration::MAX, |last| last.elapsed());
        if !self.is_waiting {
            self.pause = if held < FIGHT_TIME {
                (4 * self.pause).clamp(Duration::from_millis(4), LONGEST_PAUSE)
            } else {
                Duration::ZERO
            };
        }
        self.is_waiting = held < self.pause;
        if !self.is_waiting {
            self.last_raise = Some(Instant::now());
        }
        !self.is_waiting
    }
}

impl Desktop {
    pub(super) fn restack(&mut self) {
        let (server, frame) = (
            &self.server,
            self.followed.as_ref().and_then(|followed| followed.target.as_ref()).map(|target| target.frame),
        );
        let stack = if self.placed.is_some() { server.top_levels() } else { Vec::new() };
        let height = |window: Option<u32>| stack.iter().position(|&other| Some(other) == window);
        // Other overlays do not count, so two of them never fight.
        let shows = |&window: &u32| {
            let attributes = server.x.get_window_attributes(window).answer();
            let is_overlay = |is_unmanaged: bool| is_unmanaged && server.is_overlay(window);
            attributes.is_some_and(|it| {
                it.map_state == MapState::VIEWABLE
                    && it.class == WindowClass::INPUT_OUTPUT
                    && !is_overlay(it.override_redirect)
            })
        };
        let must_move = match (height(self.overlay), height(frame)) {
            (Some(own), Some(frame)) => own < frame || stack[frame + 1..own].iter().any(shows),
            (Some(own), None) => stack[own + 1..].iter().any(shows),
            (None, _) => false,
        };
        self.backoff.is_waiting &= must_move;
        if let Some(window) = self.overlay.filter(|_| must_move && (frame.is_some() || self.backoff.allows_raise())) {
            let _ = server
                .x
                .configure_window(window, &ConfigureWindowAux::new().sibling(frame).stack_mode(StackMode::ABOVE));
        }
    }
}
