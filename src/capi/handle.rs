//! What a handle holds, and who may use it.

use std::cell::{RefCell, RefMut};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::abi::Abi;
use super::pointers::null;
use super::status::{luahud_status, status_of};
use crate::error::{Error, Result, error, fail};
use crate::feed::Client;
use crate::sys::fork::Generation;
use crate::sys::thread::Thread;
use crate::{Hud, Image, Overlay, Renderer, Store, Ui};

/// A HUD. Any thread may set and read values, and log. All else is for the thread that opened it.
pub struct luahud {
    pub(super) abi: Abi,
    pub(super) destination: Destination,
    pub(super) process: Generation,
    owner: Thread,
    /// Only the owner touches this.
    owned: RefCell<OwnedState>,
}

/// Where values and lines go.
pub(super) enum Destination {
    Store(Store),
    Client(Client),
}

pub(super) struct OwnedState {
    pub mode: Mode,
    /// Whether the host is between `luahud_begin` and `luahud_end`.
    pub is_drawing: bool,
    /// By their paths or names.
    pub images: FxHashMap<Box<[u8]>, Image>,
}

pub(super) enum Mode {
    InFrame { hud: Box<Hud>, renderer: Box<Renderer>, start: Instant, is_visible: bool },
    Overlay(Box<Overlay>),
    SendOnly,
}

pub(super) fn only_sends() -> Error {
    error!(InvalidState, "a HUD that was opened with send_to can only set values and log")
}

impl luahud {
    pub(super) fn new(abi: Abi, destination: Destination, mode: Mode) -> Self {
        let owned = RefCell::new(OwnedState { mode, is_drawing: false, images: FxHashMap::default() });
        Self { abi, destination, process: Generation::current(), owner: Thread::current(), owned }
    }

    #[inline(always)]
    pub(super) fn owned_state(&self) -> Result<RefMut<'_, OwnedState>> {
        if !self.owner.is_current() || self.process.has_forked() {
            return Err(self.wrong_caller());
        }
        self.owned
            .try_borrow_mut()
            .map_err(|_| error!(InvalidState, "a callback may only set and read values, and log"))
    }

    #[cold]
    fn wrong_caller(&self) -> Error {
        if self.process.has_forked() {
            return error!(InvalidState, "the HUD belongs to the process that opened it; open another after fork");
        }
        error!(InvalidState, "only the thread that opened the HUD may make this call")
    }

    pub(super) fn store(&self) -> Result<&Store> {
        match &self.destination {
            Destination::Store(store) => Ok(store),
            Destination::Client(_) => Err(only_sends()),
        }
    }
}

impl OwnedState {
    /// The HUD whose frame is under way.
    #[inline]
    pub fn hud_in_frame(&mut self) -> Result<&mut Hud> {
        let hud = match &mut self.mode {
            Mode::InFrame { hud, .. } => Some(&mut **hud),
            Mode::Overlay(overlay) => overlay.inline_hud(),
            Mode::SendOnly => None,
        };
        match hud {
            Some(hud) if self.is_drawing => Ok(hud),
            _ => fail!(InvalidState, "no frame is under way; call luahud_begin first"),
        }
    }
}

#[inline(always)]
pub(super) fn non_null(hud: Option<&luahud>) -> Result<&luahud> {
    hud.ok_or_else(|| null("the HUD"))
}

/// Runs `work`, if this is the handle's own thread.
#[inline(always)]
pub(super) fn with_state(hud: Option<&luahud>, work: impl FnOnce(&mut OwnedState) -> Result<()>) -> luahud_status {
    status_of(|| work(&mut *non_null(hud)?.owned_state()?))
}

/// Runs `draw` in the frame that is under way.
#[inline(always)]
pub(super) fn with_ui(hud: Option<&luahud>, draw: impl FnOnce(&mut Ui) -> Result<()>) -> luahud_status {
    with_state(hud, |state| draw(&mut state.hud_in_frame()?.ui()))
}
