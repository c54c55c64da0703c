//! Starts and ends GLFW, which a process has once and which allows one thread.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::os::fd::BorrowedFd;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, Ordering};

use glfw::{Glfw, InitHint, Platform, ffi};

use super::display_lost;
use super::locale::Locale;
use super::xlib::{self, Display, ErrorTrap, GlfwStart};
use crate::error::{Result, error, fail};
use crate::sys::fork::Generation;
use crate::sys::signal_mask::SigpipeBlock;

static IS_CLAIMED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static SESSION: RefCell<Weak<GlfwSession>> = const { RefCell::new(Weak::new()) };
}

/// While this lives, no other thread of ours calls GLFW.
struct ThreadClaim;

impl ThreadClaim {
    fn take() -> Result<Self> {
        if IS_CLAIMED.swap(true, Ordering::Acquire) {
            fail!(InvalidState, "another thread has a HUD window open; open all of them on one thread");
        }
        Ok(Self)
    }
}

impl Drop for ThreadClaim {
    fn drop(&mut self) {
        IS_CLAIMED.store(false, Ordering::Release);
    }
}

enum Owner {
    /// We started GLFW. It must end under the locale that it chose, or Xlib keeps its callback for input methods.
    Us { locale: Locale },
    /// A Rust host started it, so its events and its errors are the host's.
    Host,
}

/// Proof that GLFW is initialised on X11, and that this thread may call it. All our windows share one.
pub(super) struct GlfwSession {
    glfw: ManuallyDrop<Glfw>,
    display: Display,
    owner: Owner,
    generation: Generation,
    claim: Option<ThreadClaim>,
}

impl GlfwSession {
    pub fn join() -> Result<Rc<Self>> {
        if let Some(session) = SESSION.with_borrow(Weak::upgrade) {
            if session.has_forked() {
                fail!(InvalidState, "a HUD window was open when this process was forked; close it before the fork");
            }
            if session.is_lost() {
                return Err(display_lost().with_cure("close the HUD windows that were on it first"));
            }
            return Ok(session);
        }
        let session = Rc::new(Self::start(ThreadClaim::take()?)?);
        SESSION.set(Rc::downgrade(&session));
        Ok(session)
    }

    fn start(claim: ThreadClaim) -> Result<Self> {
        let _silence = ErrorCallbackPause::new();
        // SAFETY: this may be called at any time. It gives 0 unless GLFW is initialised.
        let is_running = unsafe { ffi::glfwGetPlatform() } != 0;
        let owner = if is_running { Owner::Host } else { Owner::Us { locale: start_glfw(&claim)? } };
        let glfw = glfw::init_no_callbacks().map_err(|cause| error!(Unsupported, "cannot start GLFW: {cause}"))?;
        // The last handle's end terminates GLFW, which must not happen to one that is the host's.
        let glfw = ManuallyDrop::new(glfw);
        if glfw.get_platform() != Platform::X11 {
            fail!(
                Unsupported,
                "this program's GLFW is not on X11, which an overlay needs; draw the HUD in its frame instead"
            );
        }
        Ok(Self { display: glfw.get_x11_display(), glfw, owner, generation: Generation::current(), claim: Some(claim) })
    }

    pub fn glfw(&self) -> Glfw {
        Glfw::clone(&self.glfw)
    }

    pub fn is_ours(&self) -> bool {
        matches!(self.owner, Owner::Us { .. })
    }

    /// In a forked child the connection is still the parent's, and a request on it would derail the parent.
    pub fn has_forked(&self) -> bool {
        self.generation.has_forked()
    }

    fn is_lost(&self) -> bool {
        self.is_ours() && xlib::is_lost()
    }

    /// Keeps errors on our own display from ending the process, while the result lives.
    pub fn trap_errors(&self) -> Option<ErrorTrap> {
        self.is_ours().then(|| ErrorTrap::new(self.display))
    }

    /// Runs calls to GLFW or GL. If the display breaks meanwhile, that is the error, whatever they returned.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_lost() {
            return Err(display_lost());
        }
        let _trap = self.trap_errors();
        let result = work();
        if self.is_lost() { Err(display_lost()) } else { result }
    }

    /// This is readable when GLFW has events that are ours to take.
    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        // SAFETY: the display stays open for as long as the session lives.
        self.is_ours().then(|| unsafe { BorrowedFd::borrow_raw(xlib::XConnectionNumber(self.display)) })
    }
}

/// Starts GLFW and puts the host's locale back. Returns the locale that GLFW chose.
fn start_glfw(_claim: &ThreadClaim) -> Result<Locale> {
    let host_locale = Locale::current();
    glfw::init_hint(InitHint::Platform(Platform::X11));
    // SAFETY: the caller found GLFW not initialised, and the claim keeps other threads out.
    let start = unsafe { xlib::start_glfw() };
    let (_, description) = glfw::get_error_string();
    glfw::init_hint(InitHint::Platform(Platform::Any));
    let glfw_locale = Locale::current();
    host_locale.restore();
    match start {
        GlfwStart::Started => Ok(glfw_locale),
        GlfwStart::Failed => fail!(NoDisplay, "cannot start GLFW: {description}"),
        GlfwStart::DisplayLost => Err(display_lost()),
    }
}

impl Drop for GlfwSession {
    fn drop(&mut self) {
        let Owner::Us { locale } = &self.owner else { return };
        if self.has_forked() {
            // The claim stays taken, so that nothing in this process uses the parent's GLFW.
            std::mem::forget(self.claim.take());
            return;
        }
        let _sigpipe = SigpipeBlock::new();
        let _trap = self.trap_errors();
        let host_locale = Locale::current();
        locale.restore();
        // SAFETY: the handle is not used again.
        unsafe { ManuallyDrop::drop(&mut self.glfw) };
        host_locale.restore();
    }
}

/// While this lives, a host's GLFW error callback does not hear of our attempts.
pub(super) struct ErrorCallbackPause {
    host_callback: ffi::GLFWerrorfun,
}

impl ErrorCallbackPause {
    pub fn new() -> Self {
        // SAFETY: this may be called at any time.
        Self { host_callback: unsafe { ffi::glfwSetErrorCallback(None) } }
    }
}

impl Drop for ErrorCallbackPause {
    fn drop(&mut self) {
        // SAFETY: GLFW gave us this callback.
        unsafe { ffi::glfwSetErrorCallback(self.host_callback) };
    }
}
