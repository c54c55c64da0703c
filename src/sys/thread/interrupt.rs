//! Runs a function on another thread, from a signal handler.
//!
//! The signal is SIGURG, which is ignored by default and which debuggers pass on silently. Signal handlers belong to
//! the host, so ours is installed only while one request is under way, and passes on a signal that is not for it.
//!
//! ```text
//! sender:   install handler ─ publish request ─ signal ─ wait ──────────────────── put the host's handler back
//! target:                                         └─ claim request ─ action ─ done ┘
//! ```
//!
//! A sender that runs out of patience claims the request itself, so the action runs before `run_on` returns or never.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::sync::lock;

const SIGNAL: c_int = libc::SIGURG;
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// Whether an interrupt's action ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InterruptOutcome {
    Done,
    /// The thread got no processor, or sleeps in the kernel where no signal wakes it.
    TimedOut,
}

struct InterruptRequest<'a> {
    action: &'a (dyn Fn() + Sync),
    is_done: AtomicBool,
}

/// Held by the one sender that may use the statics below.
static SENDER: Mutex<()> = Mutex::new(());
/// The request that nobody has claimed yet, and the thread that it is for.
static REQUEST: AtomicPtr<InterruptRequest<'static>> = AtomicPtr::new(ptr::null_mut());
static TARGET: AtomicUsize = AtomicUsize::new(0);
/// The host's handler, or `SIG_DFL` or `SIG_IGN`.
static HOST_HANDLER: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

type SignalHandler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

extern "C" fn handle_signal(signal: c_int, information: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this call has no preconditions.
    let is_target = TARGET.load(SeqCst) == unsafe { libc::pthread_self() } as usize;
    let claimed = if is_target { REQUEST.swap(ptr::null_mut(), SeqCst) } else { ptr::null_mut() };
    // SAFETY: the sender keeps a request that was claimed here alive until `is_done` is set.
    if let Some(request) = unsafe { claimed.as_ref() } {
        (request.action)();
        request.is_done.store(true, SeqCst);
        return;
    }
    let host_handler = HOST_HANDLER.load(SeqCst);
    if host_handler != libc::SIG_DFL && host_handler != libc::SIG_IGN {
        // SAFETY: this is the address of the host's handler. The kernel too passes three arguments to either kind.
        unsafe { std::mem::transmute::<usize, SignalHandler>(host_handler)(signal, information, context) };
    }
}

/// # Safety
///
/// See [`Thread::interrupt`](super::Thread::interrupt).
pub(super) unsafe fn run_on(
    thread: libc::pthread_t,
    patience: Duration,
    action: &(dyn Fn() + Sync),
) -> InterruptOutcome {
    let _only_sender = lock(&SENDER);
    let _installed = InstalledHandler::new();
    let request = InterruptRequest { action, is_done: AtomicBool::new(false) };
    TARGET.store(thread as usize, SeqCst);
    REQUEST.store(ptr::from_ref(&request).cast_mut().cast(), SeqCst);
    // SAFETY: the caller promises that the thread is alive.
    unsafe { libc::pthread_kill(thread, SIGNAL) };
    let start = Instant::now();
    while !request.is_done.load(SeqCst) {
        if start.elapsed() >= patience && !REQUEST.swap(ptr::null_mut(), SeqCst).is_null() {
            return InterruptOutcome::TimedOut;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    InterruptOutcome::Done
}

/// Our handler is installed for as long as this lives.
struct InstalledHandler {
    host_action: libc::sigaction,
}

impl InstalledHandler {
    fn new() -> Self {
        // SAFETY: zeroes are a valid `sigaction`, and each pointer is null or to a live local.
        unsafe {
            let mut host_action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGNAL, ptr::null(), &mut host_action);
            HOST_HANDLER.store(host_action.sa_sigaction, SeqCst);
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handle_signal as SignalHandler as usize;
            // Go hosts need every handler to use the alternate stack.
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(SIGNAL, &action, ptr::null_mut());
            Self { host_action }
        }
    }
}

impl Drop for InstalledHandler {
    fn drop(&mut self) {
        // SAFETY: the action is the one that the system gave us.
        unsafe { libc::sigaction(SIGNAL, &self.host_action, ptr::null_mut()) };
    }
}

/// Runs `work` so that it can be interrupted, even on a thread whose owner blocks all signals.
pub(crate) fn with_interrupts_allowed<T>(work: impl FnOnce() -> T) -> T {
    let was_blocked = change_mask(libc::SIG_UNBLOCK);
    let result = work();
    if was_blocked {
        change_mask(libc::SIG_BLOCK);
    }
    result
}

/// Blocks or unblocks the signal on this thread, and returns whether it was blocked.
fn change_mask(change: c_int) -> bool {
    // SAFETY: zeroes are a valid set of signals, and each pointer is to a live local.
    unsafe {
        let mut only_ours: libc::sigset_t = std::mem::zeroed();
        let mut before: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&mut only_ours, SIGNAL);
        libc::pthread_sigmask(change, &only_ours, &mut before);
        libc::sigismember(&before, SIGNAL) == 1
    }
}
