//! The back end for X11, and so for XWayland.
//!
//! It has two connections to the server. GLFW's is only for the GL window, and a Rust host may share it. Ours is for
//! all else, so that a host's events are never touched. Neither sends with `MSG_NOSIGNAL`, so SIGPIPE is blocked
//! around each use.
//!
//! ```text
//! X11Backend ┬ Surface   GLFW's connection: glfw_session, context, and xlib and locale to protect the host
//!            └ Desktop   our connection: screen, compositor, follow, hotkeys, overlay_window, stacking, lockers
//! ```

mod compositor;
mod context;
mod desktop;
mod follow;
mod glfw_session;
mod hotkeys;
mod keymap;
mod library;
mod locale;
mod lockers;
mod overlay_window;
mod panels;
mod process;
mod screen;
mod server;
mod shape;
mod stacking;
mod surface;
mod xlib;

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec};

use self::desktop::Desktop;
use self::surface::{Surface, SurfaceKind};
pub use self::xlib::exit_on_lost_display;
use super::backend::{Abilities, Backend, Event, Layout, Placement, Waker};
use super::options::WindowOptions;
use crate::bitmap::Image;
use crate::canvas::Capacity;
use crate::color::Color;
use crate::error::{Error, ErrorKind, Result, error, fail};
use crate::frame::Frame;
use crate::keys::Hotkey;
use crate::sys::fork::Generation;
use crate::sys::signal_mask::SigpipeBlock;

fn display_lost() -> Error {
    error!(DisplayLost, "the connection to the display was lost")
}

pub(super) struct X11Backend {
    surface: Surface,
    desktop: Desktop,
    /// An eventfd, which a waker makes readable.
    wake_signal: Arc<OwnedFd>,
    is_lost: bool,
    generation: Generation,
}

/// Why a sleep ended.
#[derive(PartialEq)]
enum Wakeup {
    OnlyWaker,
    DesktopOrTimeout,
}

impl X11Backend {
    pub fn open(options: &WindowOptions) -> Result<Self> {
        let wake_signal = rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)
            .map_err(|cause| Error::io("cannot open a window", cause))?;
        let _sigpipe = SigpipeBlock::new();
        let follow = if options.windowed { None } else { options.follow.as_ref() };
        let desktop = Desktop::connect(follow)?;
        let kind = if options.windowed {
            SurfaceKind::Ordinary(options.ordinary_size(desktop.layout.scale)?)
        } else {
            SurfaceKind::Overlay
        };
        let mut backend = Self {
            surface: Surface::new(kind)?,
            desktop,
            wake_signal: Arc::new(wake_signal),
            is_lost: false,
            generation: Generation::current(),
        };
        backend.talk(|surface, desktop| desktop.adopt(surface.id(), kind))?;
        Ok(backend)
    }

    fn check_usable(&self) -> Result<()> {
        if self.generation.has_forked() {
            fail!(InvalidState, "a window cannot be used after a fork; use it in the process that opened it");
        }
        if self.is_lost { Err(display_lost()) } else { Ok(()) }
    }

    /// Every exchange with the server goes through this, so that the server's end is an error and no more.
    fn talk<T>(&mut self, work: impl FnOnce(&mut Surface, &mut Desktop) -> Result<T>) -> Result<T> {
        self.check_usable()?;
        let _sigpipe = SigpipeBlock::new();
        let result = work(&mut self.surface, &mut self.desktop);
        self.is_lost = result.as_ref().is_err_and(|error| error.kind() == ErrorKind::DisplayLost);
        result
    }

    /// Takes the events of both connections.
    fn poll(&mut self) -> Result<()> {
        self.talk(|surface, desktop| {
            desktop.update()?;
            surface.poll_events()?;
            if surface.should_close() {
                desktop.report(Event::CloseRequested);
            }
            Ok(())
        })
    }

    fn sleep(&self, timeout: Duration) -> Wakeup {
        let mut sources = vec![
            PollFd::from_borrowed_fd(self.wake_signal.as_fd(), PollFlags::IN),
            PollFd::from_borrowed_fd(self.desktop.descriptor(), PollFlags::IN),
        ];
        if let Some(descriptor) = self.surface.descriptor() {
            sources.push(PollFd::from_borrowed_fd(descriptor, PollFlags::IN));
        }
        // A timeout that is too long to convert means for ever.
        let timeout = Timespec::try_from(timeout).ok();
        let ready_count = rustix::event::poll(&mut sources, timeout.as_ref());
        if sources[0].revents().is_empty() {
            return Wakeup::DesktopOrTimeout;
        }
        let _ = rustix::io::read(&self.wake_signal, &mut [0; 8]);
        if ready_count == Ok(1) { Wakeup::OnlyWaker } else { Wakeup::DesktopOrTimeout }
    }
}

impl Backend for X11Backend {
    fn abilities(&self) -> Abilities {
        Abilities {
            driver: self.surface.driver().to_owned(),
            has_alpha: self.desktop.has_alpha(),
            is_composited: self.desktop.is_composited(),
            is_wayland: self.desktop.is_wayland(),
            monitors: self.desktop.layout.describe_monitors(),
        }
    }

    fn capacity(&self) -> Capacity {
        self.surface.capacity()
    }

    fn layout(&self) -> &Layout {
        &self.desktop.layout
    }

    fn wait(&mut self, timeout: Duration) -> Result<Vec<Event>> {
        self.poll()?;
        if !timeout.is_zero() && !self.desktop.has_news() {
            let timeout = match self.desktop.deadline() {
                Some(deadline) => timeout.min(deadline.saturating_duration_since(Instant::now())),
                None => timeout,
            };
            // A new frame is the usual reason to wake, and then the desktop has nothing to say.
            if self.sleep(timeout) != Wakeup::OnlyWaker {
                self.poll()?;
            }
        }
        Ok(self.desktop.take_news())
    }

    fn waker(&self) -> Waker {
        let signal = self.wake_signal.clone();
        Arc::new(move || {
            let _ = rustix::io::write(&signal, &1u64.to_ne_bytes());
        })
    }

    fn set_hotkeys(&mut self, keys: &[Hotkey]) -> Vec<Error> {
        // A lost display is for the next wait to report.
        self.talk(|_, desktop| Ok(desktop.set_hotkeys(keys))).unwrap_or_default()
    }

    fn draw(&mut self, frame: &Frame, placement: Placement, background: Color) -> Result<()> {
        self.talk(|surface, desktop| {
            desktop.place(placement);
            surface.draw(frame, placement.bounds, background, |read_pixels| desktop.prepare_for_swap(read_pixels))
        })
    }

    fn move_to(&mut self, placement: Placement) -> Result<()> {
        if self.desktop.placement() == Some(placement) {
            return self.check_usable();
        }
        self.talk(|_, desktop| {
            desktop.place(placement);
            Ok(())
        })
    }

    fn hide(&mut self) -> Result<()> {
        if self.desktop.placement().is_none() {
            return self.check_usable();
        }
        self.talk(|_, desktop| {
            desktop.hide();
            Ok(())
        })
    }

    fn picture(&mut self, frame: &Frame) -> Result<Image> {
        self.talk(|surface, _| surface.picture(frame))
    }

    fn set_keeps_context(&mut self, keeps_context: bool) {
        let _sigpipe = SigpipeBlock::new();
        self.surface.set_keeps_context(keeps_context);
    }
}

impl Drop for X11Backend {
    fn drop(&mut self) {
        if self.talk(|_, desktop| desktop.release()).is_err() {
            self.surface.note_lost_display();
        }
    }
}
