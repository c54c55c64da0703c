//! Tells screen lockers and savers from fullscreen games.
//!
//! X has no notion of a lock. A locker is just an unmanaged window that fills a monitor, and so are some games. A HUD
//! above a lock shows its log to anyone, so in doubt it stays below. For each such window the first row that holds
//! decides:
//!
//! | The window | Is taken for |
//! |---|---|
//! | has the name or the marks of a locker or a saver | a locker |
//! | is the followed one, is of the followed process or of ours, or its program has managed windows too | harmless |
//! | was seen below a managed window while nobody had the keyboard, as a moving wallpaper is | harmless |
//! | has only just appeared, since a locker shows itself before it takes the keyboard | a locker |
//! | is up while some program has the whole keyboard | a locker |
//! | is any other | harmless |

use std::time::{Duration, Instant};

use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, GrabStatus};

use super::follow::Follower;
use super::process;
use super::server::{Request, Server, WindowId};
use super::stacking::TopLevel;
use crate::window::backend::Monitor;

/// How long a locker may take to get the keyboard.
const GRAB_TIME: Duration = Duration::from_secs(2);
/// No event tells of a grab, so it is asked about this often while an unknown window fills a monitor.
const RECHECK_TIME: Duration = Duration::from_millis(250);
/// These end in "lock", and do not make a program a locker.
const INNOCENT_WORDS: [&str; 6] = ["block", "clock", "flock", "warlock", "deadlock", "sherlock"];

#[derive(Clone, Copy)]
enum Identity {
    Locker,
    Harmless,
    Unknown { since: Instant },
}

/// A mapped, unmanaged window that fills a monitor.
#[derive(Clone, Copy)]
struct FullscreenWindow {
    id: WindowId,
    identity: Identity,
}

pub(super) struct Lockers {
    /// A window that is never mapped. A grab for it always fails, and the reason tells whether another holds one.
    unmapped_window: WindowId,
    known: Vec<FullscreenWindow>,
    next_check: Option<Instant>,
}

impl Lockers {
    pub fn new(unmapped_window: WindowId) -> Self {
        Self { unmapped_window, known: Vec::new(), next_check: None }
    }

    /// When the answer may have changed without an event.
    pub fn deadline(&self) -> Option<Instant> {
        self.next_check
    }

    /// The lowest locker among the root's children, which are given from the bottom up.
    pub fn find(
        &mut self,
        server: &Server,
        stack: &[TopLevel],
        monitors: &[Monitor],
        follower: Option<&Follower>,
    ) -> Option<WindowId> {
        let known_before = std::mem::take(&mut self.known);
        for (height, top_level) in stack.iter().enumerate() {
            let id = top_level.id;
            if !(top_level.is_covering && top_level.is_unmanaged && fills_a_monitor(server, id, monitors)) {
                continue;
            }
            let mut identity = match known_before.iter().find(|window| window.id == id).map(|window| window.identity) {
                // A window manager may list the program's other windows late, so an unknown one is looked at again.
                Some(unknown @ Identity::Unknown { .. }) => identify(server, id, follower).unwrap_or(unknown),
                Some(identity) => identity,
                None => identify(server, id, follower).unwrap_or(Identity::Unknown { since: Instant::now() }),
            };
            let is_buried = stack[height..].iter().any(|above| above.is_covering && !above.is_unmanaged);
            if matches!(identity, Identity::Unknown { .. }) && is_buried && !self.is_keyboard_grabbed(server) {
                identity = Identity::Harmless;
            }
            self.known.push(FullscreenWindow { id, identity });
        }
        let has_unknown = self.known.iter().any(|window| matches!(window.identity, Identity::Unknown { .. }));
        self.next_check = has_unknown.then(|| Instant::now() + RECHECK_TIME);

        let followed = follower.and_then(Follower::top_level);
        let is_locker = |window: &&FullscreenWindow| match window.identity {
            Identity::Locker => true,
            Identity::Harmless => false,
            Identity::Unknown { .. } if Some(window.id) == followed => false,
            Identity::Unknown { since } => since.elapsed() < GRAB_TIME || self.is_keyboard_grabbed(server),
        };
        self.known.iter().find(is_locker).map(|window| window.id)
    }

    /// Forgets a window that was unmapped, so that it is new when it comes back.
    pub fn forget(&mut self, id: WindowId) {
        self.known.retain(|window| window.id != id);
    }

    fn is_keyboard_grabbed(&self, server: &Server) -> bool {
        let mode = GrabMode::ASYNC;
        let attempt = server.connection.grab_keyboard(false, self.unmapped_window, x11rb::CURRENT_TIME, mode, mode);
        attempt.answer().is_none_or(|reply| reply.status == GrabStatus::ALREADY_GRABBED)
    }
}

fn fills_a_monitor(server: &Server, window: WindowId, monitors: &[Monitor]) -> bool {
    server.area(window).is_some_and(|area| monitors.iter().any(|monitor| area.contains(monitor.area)))
}

fn identify(server: &Server, window: WindowId, follower: Option<&Follower>) -> Option<Identity> {
    let owner = server.process_of(window);
    let mut names = server.class_names(window);
    names.extend(owner.and_then(process::name));
    let marks = [server.atoms._KDE_SCREEN_LOCKER, server.atoms._SCREENSAVER_VERSION];
    if names.iter().any(|name| is_locker_name(name)) || marks.iter().any(|&mark| server.bytes(window, mark).is_some()) {
        return Some(Identity::Locker);
    }

    if let Some(owner) = owner {
        let followed_process = follower.and_then(Follower::process);
        if owner == std::process::id()
            || followed_process.is_some_and(|ancestor| process::descends_from(owner, ancestor))
        {
            return Some(Identity::Harmless);
        }
    }
    let has_managed_windows =
        server.managed_windows().into_iter().any(|managed| server.have_same_client(managed, window));
    has_managed_windows.then_some(Identity::Harmless)
}

/// The kernel cuts a process's name to 15 bytes, so `mate-screensaver` is matched by a part of the word.
fn is_locker_name(name: &str) -> bool {
    let name = name.to_lowercase();
    if ["screensav", "screenlock", "lockscreen"].iter().any(|part| name.contains(part)) {
        return true;
    }
    for word in name.split(|character: char| !character.is_alphanumeric()) {
        let stem = word.strip_suffix("er").unwrap_or(word);
        if stem.ends_with("lock") && !INNOCENT_WORDS.iter().any(|innocent| stem.ends_with(innocent)) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::is_locker_name;

    #[test]
    fn lockers_are_known_by_name_and_games_are_not() {
        for name in
            ["i3lock", "slock", "XScreenSaver", "xsecurelock", "light-locker", "mate-screensave", "kscreenlocker_g"]
        {
            assert!(is_locker_name(name), "{name}");
        }
        for name in ["xclock", "blockout2", "block-game", "Warlock", "game", ""] {
            assert!(!is_locker_name(name), "{name}");
        }
    }
}
