//! Signals. They are blocked and taken one by one, so no handler ever runs.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signal(pub i32);

impl Signal {
    pub const CHILD: Self = Self(libc::SIGCHLD);
    pub const CONTINUE: Self = Self(libc::SIGCONT);
    pub const HANG_UP: Self = Self(libc::SIGHUP);
    pub const INTERRUPT: Self = Self(libc::SIGINT);
    pub const KILL: Self = Self(libc::SIGKILL);
    pub const PIPE: Self = Self(libc::SIGPIPE);
    pub const STOP: Self = Self(libc::SIGSTOP);
    pub const TERMINATE: Self = Self(libc::SIGTERM);
    /// What a terminal sends to a job that reads it from the background.
    pub const BACKGROUND_INPUT: Self = Self(libc::SIGTTIN);
    /// What a terminal sends to a job that writes to it, or sets its modes, from the background.
    pub const BACKGROUND_OUTPUT: Self = Self(libc::SIGTTOU);
    pub const WINDOW_SIZE: Self = Self(libc::SIGWINCH);

    /// Whether two of these that arrive together count as two. Ordinary signals count as one.
    pub fn is_queued(self) -> bool {
        self.0 >= libc::SIGRTMIN()
    }

    pub fn is_ignored(self) -> bool {
        // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(self.0, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }

    pub fn ignore(self) {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(self.0, libc::SIG_IGN) };
    }

    pub fn restore_default_action(self) {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(self.0, libc::SIG_DFL) };
    }

    pub fn send_to(self, process: u32) {
        if let Ok(process @ 1..) = i32::try_from(process) {
            // SAFETY: this touches no memory.
            unsafe { libc::kill(process, self.0) };
        }
    }

    pub fn send_to_group(self, group: u32) {
        if let Ok(group @ 2..) = i32::try_from(group) {
            // SAFETY: this touches no memory.
            unsafe { libc::kill(-group, self.0) };
        }
    }

    /// Lets the signal's default action happen to this process. After a stop, this returns when it is continued.
    pub fn suffer(self) {
        self.restore_default_action();
        self.send_to(std::process::id());
        let before = SignalSet::of(&[self]).change_mask(libc::SIG_UNBLOCK);
        before.set_as_mask();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SignalSet(libc::sigset_t);

impl SignalSet {
    pub fn of(signals: &[Signal]) -> Self {
        // SAFETY: zeroes are a valid set, and the calls write only to it.
        unsafe {
            let mut set = std::mem::zeroed();
            libc::sigemptyset(&mut set);
            for signal in signals {
                libc::sigaddset(&mut set, signal.0);
            }
            Self(set)
        }
    }

    pub fn all() -> Self {
        let mut all = Self::of(&[]);
        // SAFETY: the call writes only to the set.
        unsafe { libc::sigfillset(&mut all.0) };
        all
    }

    /// Blocks these for the calling thread and those that it starts. Returns what was blocked before.
    pub fn block(self) -> Self {
        self.change_mask(libc::SIG_BLOCK)
    }

    /// Blocks these and no others.
    pub fn set_as_mask(self) {
        self.change_mask(libc::SIG_SETMASK);
    }

    fn change_mask(self, how: libc::c_int) -> Self {
        let mut before = Self::of(&[]);
        // SAFETY: both sets are valid.
        unsafe { libc::pthread_sigmask(how, &self.0, &mut before.0) };
        before
    }

    /// Takes one of these blocked signals, if one is pending or comes in time.
    pub fn take(self, time: Duration) -> Option<Delivery> {
        let time = libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos() as _ };
        // SAFETY: zeroes are a valid `siginfo_t`, all pointers are valid, and its fields are plain numbers.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let number = libc::sigtimedwait(&self.0, &mut info, &time);
            if number <= 0 {
                return None;
            }
            let is_from_a_process = [libc::SI_USER, libc::SI_QUEUE, libc::SI_TKILL].contains(&info.si_code);
            Some(Delivery {
                signal: Signal(number),
                sender: is_from_a_process.then(|| info.si_pid() as u32),
                value: (info.si_code == libc::SI_QUEUE).then(|| info.si_value().sival_ptr as usize),
            })
        }
    }

    /// Gives a descriptor that is readable while one of these blocked signals is pending.
    pub fn watch(self) -> io::Result<PendingSignals> {
        // SAFETY: the set is valid.
        let descriptor = unsafe { libc::signalfd(-1, &self.0, libc::SFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(PendingSignals(unsafe { OwnedFd::from_raw_fd(descriptor) }))
    }
}

pub(crate) struct PendingSignals(OwnedFd);

impl AsFd for PendingSignals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// A signal that has come.
#[derive(Clone, Copy)]
pub(crate) struct Delivery {
    pub signal: Signal,
    /// `None` if the kernel sent it, as it does for a terminal's keys.
    pub sender: Option<u32>,
    /// What `sigqueue` sent with it.
    value: Option<usize>,
}

impl Delivery {
    pub fn pass_to(self, process: u32) {
        match self.value {
            None => self.signal.send_to(process),
            Some(value) => {
                let value = libc::sigval { sival_ptr: value as *mut libc::c_void };
                // SAFETY: this touches no memory. The value is only carried along.
                unsafe { libc::sigqueue(process as libc::pid_t, self.signal.0, value) };
            }
        }
    }
}

/// Calls `end` on another thread when this process is interrupted, terminated or hung up on.
///
/// A second such signal ends the process at once, in case `end` waits for something that has stopped answering.
pub fn on_request_to_end(end: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut numbers = vec![Signal::INTERRUPT.0, Signal::TERMINATE.0];
    // nohup asks for hang-ups to be ignored.
    if !Signal::HANG_UP.is_ignored() {
        numbers.push(Signal::HANG_UP.0);
    }
    let mut signals = signal_hook::iterator::Signals::new(numbers)?;
    std::thread::Builder::new().spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        std::thread::spawn(end);
        if let Some(second) = signals.next() {
            let _ = signal_hook::low_level::emulate_default_handler(second);
        }
    })?;
    Ok(())
}
