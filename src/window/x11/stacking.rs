//! Keeps the overlay just above the window that it follows, or else above all others, but always below a locker.

use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt as _, CreateWindowAux, MapState, StackMode, WindowClass,
};

use super::follow::Follower;
use super::lockers::Lockers;
use super::server::{Request, Server, WindowId};
use crate::window::backend::Monitor;

/// Being covered again within this time means that another program wants the top too.
const FIGHT_TIME: Duration = Duration::from_millis(100);
const SHORTEST_PAUSE: Duration = Duration::from_millis(4);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

/// A child of the root.
pub(super) struct TopLevel {
    pub id: WindowId,
    /// Whether it can cover the overlay. Other overlays do not count, so that two of them never fight.
    pub is_covering: bool,
    /// Whether it is override-redirect, and so placed by no window manager.
    pub is_unmanaged: bool,
}

#[derive(Debug, PartialEq)]
enum Move {
    Below(WindowId),
    AboveFollowed(WindowId),
    /// It names the highest window that we saw, and not the top, where a locker may have appeared since.
    AboveHighest(WindowId),
}

pub(super) struct Stacking {
    lockers: Lockers,
    backoff: Backoff,
}

impl Stacking {
    pub fn new(server: &Server) -> Self {
        let id = server.connection.generate_id().unwrap_or(x11rb::NONE);
        let attributes = CreateWindowAux::new().override_redirect(1);
        let _ =
            server.connection.create_window(0, id, server.root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &attributes);
        Self { lockers: Lockers::new(id), backoff: Backoff::default() }
    }

    /// When to restack even if nothing happens.
    pub fn deadline(&self) -> Option<Instant> {
        self.backoff.deadline().into_iter().chain(self.lockers.deadline()).min()
    }

    pub fn note_unmapped(&mut self, window: WindowId) {
        self.lockers.forget(window);
    }

    pub fn restack(&mut self, server: &Server, overlay: WindowId, monitors: &[Monitor], follower: Option<&Follower>) {
        let stack = read_stack(server);
        let locker = self.lockers.find(server, &stack, monitors, follower);
        let wanted = choose_move(&stack, overlay, follower.and_then(Follower::top_level), locker);
        if !matches!(wanted, Some(Move::AboveHighest(_))) {
            self.backoff.cancel();
        }
        let change = match wanted {
            None => return,
            Some(Move::AboveHighest(_)) if self.backoff.ask_to_raise() == Permission::Wait => return,
            Some(Move::AboveHighest(sibling) | Move::AboveFollowed(sibling)) => {
                ConfigureWindowAux::new().sibling(sibling).stack_mode(StackMode::ABOVE)
            }
            Some(Move::Below(sibling)) => ConfigureWindowAux::new().sibling(sibling).stack_mode(StackMode::BELOW),
        };
        let _ = server.connection.configure_window(overlay, &change);
    }
}

/// The root's children, from the bottom up.
fn read_stack(server: &Server) -> Vec<TopLevel> {
    let ids = server.top_levels();
    // All are asked about before any answer is awaited, which makes it one round trip.
    let requests: Vec<_> = ids.iter().map(|&id| server.connection.get_window_attributes(id)).collect();
    let mut stack = Vec::new();
    for (id, request) in ids.into_iter().zip(requests) {
        let Some(attributes) = request.answer() else { continue };
        let is_drawn = attributes.map_state == MapState::VIEWABLE && attributes.class == WindowClass::INPUT_OUTPUT;
        let is_unmanaged = attributes.override_redirect;
        let is_covering = is_drawn && !server.is_ours(id) && !(is_unmanaged && server.is_hud(id));
        stack.push(TopLevel { id, is_covering, is_unmanaged });
    }
    stack
}

fn choose_move(
    stack: &[TopLevel],
    overlay: WindowId,
    followed: Option<WindowId>,
    locker: Option<WindowId>,
) -> Option<Move> {
    let height_of = |id: WindowId| stack.iter().position(|window| window.id == id);
    let own_height = height_of(overlay)?;
    let ceiling = locker.and_then(height_of).unwrap_or(stack.len());
    let followed_height = followed.and_then(height_of).filter(|&height| height < ceiling);

    if let Some(height) = followed_height {
        let is_in_place = height < own_height && !stack[height + 1..own_height].iter().any(|window| window.is_covering);
        return if is_in_place { None } else { Some(Move::AboveFollowed(stack[height].id)) };
    }
    if own_height > ceiling {
        return Some(Move::Below(stack[ceiling].id));
    }
    let highest = stack[own_height..ceiling].iter().rfind(|window| window.is_covering)?;
    Some(Move::AboveHighest(highest.id))
}

#[derive(PartialEq)]
enum Permission {
    Raise,
    Wait,
}

/// Waits longer and longer between raises while they do not last.
#[derive(Default)]
struct Backoff {
    last_raise: Option<Instant>,
    pause: Duration,
    is_waiting: bool,
}

impl Backoff {
    fn deadline(&self) -> Option<Instant> {
        if self.is_waiting { Some(self.last_raise? + self.pause) } else { None }
    }

    fn cancel(&mut self) {
        self.is_waiting = false;
    }

    fn ask_to_raise(&mut self) -> Permission {
        let since_last_raise = self.last_raise.map_or(Duration::MAX, |time| time.elapsed());
        if !self.is_waiting {
            let is_fight = since_last_raise < FIGHT_TIME;
            self.pause = if is_fight { (4 * self.pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) } else { Duration::ZERO };
        }
        self.is_waiting = since_last_raise < self.pause;
        if self.is_waiting {
            return Permission::Wait;
        }
        self.last_raise = Some(Instant::now());
        Permission::Raise
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERLAY: WindowId = 1;
    const GAME: WindowId = 2;
    const EDITOR: WindowId = 3;
    const LOCKER: WindowId = 4;

    fn move_in(order: &[WindowId], followed: Option<WindowId>) -> Option<Move> {
        let stack: Vec<_> =
            order.iter().map(|&id| TopLevel { id, is_covering: id != OVERLAY, is_unmanaged: false }).collect();
        choose_move(&stack, OVERLAY, followed, order.contains(&LOCKER).then_some(LOCKER))
    }

    #[test]
    fn it_rises_as_far_as_the_locker() {
        assert_eq!(move_in(&[OVERLAY, GAME, EDITOR], None), Some(Move::AboveHighest(EDITOR)));
        assert_eq!(move_in(&[OVERLAY, GAME, LOCKER, EDITOR], None), Some(Move::AboveHighest(GAME)));
        assert_eq!(move_in(&[GAME, OVERLAY, LOCKER], None), None);
        assert_eq!(move_in(&[GAME, LOCKER, OVERLAY], None), Some(Move::Below(LOCKER)));
    }

    #[test]
    fn it_does_not_follow_a_window_past_the_locker() {
        assert_eq!(move_in(&[GAME, OVERLAY, EDITOR], Some(GAME)), None);
        assert_eq!(move_in(&[GAME, LOCKER, OVERLAY], Some(GAME)), Some(Move::AboveFollowed(GAME)));
        assert_eq!(move_in(&[OVERLAY, LOCKER, GAME], Some(GAME)), None);
        assert_eq!(move_in(&[LOCKER, GAME, OVERLAY], Some(GAME)), Some(Move::Below(LOCKER)));
    }
}
