//! `-- PROGRAM`: this process runs the program and passes its output through. The overlay is another child, which
//! gets a copy of each line if it keeps up, so nothing that happens to it can reach the program.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use luahud::feed::{Client, Splitter, pseudo_terminal};
use luahud::{Error, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::args::OverlayArguments;
use super::{is_ignored, overlay, say};

/// More than a pseudo-terminal holds. What comes after this much, once the program has ended, is from its children.
const LAST_BYTES: usize = 1 << 20;
/// How long the overlay gets to end by itself.
const QUIT_TIME: Duration = Duration::from_secs(1);

/// One of the program's outputs, and ours that it goes to.
struct Channel {
    from: File,
    to: File,
}

impl Channel {
    /// Also returns the end for the program.
    fn new(to: BorrowedFd<'_>) -> io::Result<(Self, OwnedFd)> {
        let (from, terminal) = pseudo_terminal()?;
        let channel = Self { from, to: to.try_clone_to_owned()?.into() };
        channel.copy_size();
        Ok((channel, terminal))
    }

    fn copy_size(&self) {
        let usual = rustix::termios::Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        let _ = rustix::termios::tcsetwinsize(&self.from, rustix::termios::tcgetwinsize(&self.to).unwrap_or(usual));
    }

    /// Copies until the output closes, or until `ended` does and nothing is left but what the children may write.
    fn relay(&self, overlay: &Client, program: Pid, ended: &UnixStream) {
        let (mut buffer, mut splitter, mut late_bytes) = (vec![0; 64 << 10], Splitter::default(), 0);
        while late_bytes < LAST_BYTES {
            let mut events = [PollFd::new(&self.from, PollFlags::IN), PollFd::new(ended, PollFlags::IN)];
            let _ = rustix::io::retry_on_intr(|| poll(&mut events, None));
            let has_ended = !events[1].revents().is_empty();
            // The first look may have come just before the program's last words.
            if has_ended && poll(&mut events[..1], Some(&Default::default())) == Ok(0) {
                break;
            }
            let Ok(count @ 1..) = (&self.from).read(&mut buffer) else {
                return splitter.finish(|line| overlay.send(line));
            };
            late_bytes += if has_ended { count } else { 0 };
            splitter.push(&buffer[..count], |line| overlay.send(line));
            if self.write(&buffer[..count]).is_err_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) && !has_ended
            {
                // As it would have got without us.
                let _ = kill_process(program, Signal::PIPE);
            }
        }
        if let Err(cause) = self.hand_over() {
            say(format!("cannot run cat for the output of the program's children: {cause}"));
        }
    }

    /// Leaves a `cat` to pass on what the program's children write, until they end.
    fn hand_over(&self) -> io::Result<()> {
        // It ends with an error, as every read of a terminal that has closed does. We end first, so it is no zombie.
        Command::new("cat")
            .stdin(self.from.try_clone()?)
            .stdout(self.to.try_clone()?)
            .stderr(Stdio::null())
            .spawn()
            .map(drop)
    }

    /// Writes all, even to an output that another program has made non-blocking.
    fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            match (&self.to).write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(cause) if [io::ErrorKind::WouldBlock, io::ErrorKind::Interrupted].contains(&cause.kind()) => {
                    let _ = poll(&mut [PollFd::new(&self.to, PollFlags::OUT)], None);
                }
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }
}

pub fn run(arguments: &OverlayArguments) -> Result<ExitCode> {
    overlay::find_scripts(arguments)?;
    relay(arguments).map_err(|cause| {
        let program = Path::new(&arguments.program[0]);
        let is_here = cause.kind() == io::ErrorKind::NotFound && program.is_file() && program.iter().count() == 1;
        let cure = if is_here { format!("; write ./{}", program.display()) } else { String::new() };
        Error::new(format!("cannot run {}: {cause}{cure}", program.display()))
    })
}

fn relay(arguments: &OverlayArguments) -> io::Result<ExitCode> {
    let (stdout, stderr) = (io::stdout(), io::stderr());
    let identity = |output: BorrowedFd<'_>| rustix::fs::fstat(output).ok().map(|about| (about.st_dev, about.st_ino));
    let (first, output) = Channel::new(stdout.as_fd())?;
    // Outputs that go to one place share a channel, which keeps their order.
    let second =
        (identity(stdout.as_fd()) != identity(stderr.as_fd())).then(|| Channel::new(stderr.as_fd())).transpose()?;
    let errors = second.as_ref().map_or(&output, |second| &second.1).try_clone()?;
    let channels: Vec<_> = [first].into_iter().chain(second.map(|second| second.0)).collect();

    // A signal that is ignored stays so for the program.
    let forwarded =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(forwarded.chain([SIGCHLD, SIGWINCH]))?;
    let mut program =
        Command::new(&arguments.program[0]).args(&arguments.program[1..]).stdout(output).stderr(errors).spawn()?;
    let id = Pid::from_child(&program);
    let (lines, for_overlay) = UnixStream::pair()?;
    let mut overlay = start_overlay(&program, for_overlay)
        .inspect_err(|cause| say(format!("cannot start the overlay: {cause}")))
        .ok();
    let (client, (running, ended)) = (Client::to(lines), UnixStream::pair()?);

    let status = thread::scope(|scope| {
        channels.iter().for_each(|channel| _ = scope.spawn(|| channel.relay(&client, id, &ended)));
        let _running = running;
        loop {
            if let Some(status) = program.try_wait().transpose() {
                return status;
            }
            for signal in signals.wait() {
                match signal.si_signo {
                    SIGCHLD => _ = overlay.as_mut().map(Child::try_wait),
                    SIGWINCH => channels.iter().for_each(|channel| channel.copy_size()),
                    _ => {}
                }
                // What the terminal sends, the program gets by itself, since it is in our process group. Only a hang-up
                // goes to the session's leader alone.
                let is_new = match signal.si_signo {
                    SIGCHLD => false,
                    SIGWINCH => true,
                    SIGHUP if rustix::process::getsid(None) == Ok(rustix::process::getpid()) => true,
                    _ => signal.si_code != libc::SI_KERNEL,
                };
                if is_new && let Some(signal) = Signal::from_named_raw(signal.si_signo) {
                    let _ = kill_process(id, signal);
                }
            }
        }
    })?;
    drop(client);
    if let Some(overlay) = overlay {
        end_overlay(overlay);
    }
    Ok(ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8))
}

/// It ends when its input does. In a process group of its own, it is spared the terminal's signals.
fn start_overlay(program: &Child, lines: UnixStream) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(std::env::args_os().skip(1).take_while(|argument| argument != "--"))
        .arg(format!("--wrapped={}", program.id()));
    command.stdin(OwnedFd::from(lines)).stdout(io::stderr()).process_group(0).spawn()
}

fn end_overlay(mut overlay: Child) {
    let start = Instant::now();
    while matches!(overlay.try_wait(), Ok(None)) && start.elapsed() < QUIT_TIME {
        thread::sleep(Duration::from_millis(2));
    }
    let _ = overlay.kill().and_then(|()| overlay.wait());
}
