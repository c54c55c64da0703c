//! Runs a program so that it behaves as it would alone, while an overlay gets a copy of its lines.
//!
//! ```text
//! shell -- wrapper -+- program --output--> relay --> the real pipe or terminal
//!                   +- witness               |
//!                   +- relay                 | lines, if it keeps up
//!                   +- overlay <-------------+
//! ```
//!
//! | Process | Role | Process group |
//! |---|---|---|
//! | wrapper | Stands in for the program: passes signals on, and stops and ends as the program does | The shell's job |
//! | witness | Tells a signal to the whole job from one to the wrapper alone | The shell's job |
//! | relay | Passes output on, for as long as any descendant writes | A session of its own |
//! | overlay | Draws. Nothing waits for it, so nothing that happens to it reaches the program. | A session of its own |
//!
//! The wrapper does not simply become the program, because the shell would then see the end before the last output
//! had been passed on.

mod channel;
mod environment;
mod job;
mod mirror;
mod outputs;
mod relay;
#[cfg(test)]
mod tests;
mod witness;
mod wrapper;

use std::convert::Infallible;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::str::FromStr;

use self::job::ShellJob;
use self::outputs::Outputs;
use self::relay::Relay;
use self::witness::Witness;
use self::wrapper::Wrapper;
use super::process_tree::ProcessTree;
use crate::error::{Error, Result, error, fail};
use crate::store::Store;
use crate::sys::socket::{self, LocalStream};
use crate::sys::wrap::family::{self, Fork};
use crate::sys::wrap::signal::{Signal, SignalSet};
use crate::sys::wrap::{inherited, output, terminal};

/// What to run, and how.
#[derive(Clone, Debug, Default)]
pub struct WrapOptions {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// Gives the program pseudo-terminals for its outputs, even where ours are not terminals.
    pub pty: bool,
    /// The overlay's name. With no terminal, its messages go to a file of this name beside its socket.
    pub overlay_name: String,
}

/// The processes around a wrapped program. The wrapper hands this to the overlay as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wrapped {
    program: u32,
    wrapper: u32,
    witness: u32,
    relay: u32,
}

impl Wrapped {
    /// The program's process id.
    pub fn program(&self) -> u32 {
        self.program
    }

    /// As [`sample_system`](super::sample_system) for the program, with every descendant that has lost its parent.
    pub fn sample_system(&self, store: &Store) {
        let helpers = vec![self.witness, self.relay, std::process::id()];
        super::system::sample_with(store, Some(ProcessTree::below(self.wrapper, helpers)));
    }
}

impl fmt::Display for Wrapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.program, self.wrapper, self.witness, self.relay)
    }
}

impl FromStr for Wrapped {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ids: Option<Vec<u32>> = text.split(',').map(|id| id.parse().ok()).collect();
        let Some(&[program, wrapper, witness, relay]) = ids.as_deref() else {
            fail!(InvalidInput, "'{text}' is not four process ids");
        };
        Ok(Self { program, wrapper, witness, relay })
    }
}

/// Runs the program, and ends this process in the way that the program ends. It must have no other thread.
///
/// `overlay` gives the command that starts the overlay, which reads the program's lines from its standard input and
/// should end when that does.
///
/// This returns only if the program could not be started. The error's kind is then `NotFound` if there is no such
/// program.
pub fn run(options: &WrapOptions, overlay: impl FnOnce(Wrapped) -> io::Result<Command>) -> Result<Infallible> {
    let Some((program, arguments)) = options.command.split_first() else { fail!(InvalidInput, "no program is named") };
    let mut command = Command::new(program);
    command.args(arguments);
    let what = format!("cannot run {}", program.display());
    match start(command, options, overlay) {
        Ok(wrapper) => wrapper.run(),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            Err(error!(NotFound, "{what}: {cause}").with_source(cause))
        }
        Err(cause) => Err(Error::io(what, cause)),
    }
}

fn start(
    mut command: Command,
    options: &WrapOptions,
    overlay: impl FnOnce(Wrapped) -> io::Result<Command>,
) -> io::Result<Wrapper> {
    let outputs = Outputs::connect(&mut command, options.pty)?;
    environment::prepare(&mut command, outputs.is_stdout_buffered);
    let inherited_mask = SignalSet::all().block();
    let program = HeldProgram::fork(command, inherited_mask)?;
    // If this were ignored, the kernel would throw the program's status away.
    Signal::CHILD.restore_default_action();
    family::adopt_orphans();

    let messages = open_place_for_messages(&options.overlay_name);
    let (witness, routes) = Witness::fork(outputs.routes)?;
    let job = ShellJob { wrapper: std::process::id(), program: program.id, witness: witness.id };
    let (relay, lines) = Relay::fork(routes, job, messages.as_ref())?;
    let ids = Wrapped { program: program.id, wrapper: job.wrapper, witness: witness.id, relay: relay.id };
    let mut wrapper = Wrapper::new(job, relay, witness, inherited_mask)?;
    if let Err(cause) = program.release() {
        wrapper.abandon();
        return Err(cause);
    }

    let _ = inherited::release_descriptors();
    match overlay(ids).and_then(|command| start_overlay(command, lines, messages.as_ref())) {
        Ok(id) => wrapper.set_overlay(id),
        Err(cause) => say(messages.as_ref(), &format!("cannot start the overlay: {cause}")),
    }
    Ok(wrapper)
}

/// The program's process before it becomes the program. It waits until the helpers are in place, so that not even its
/// first signal can be miscounted.
struct HeldProgram {
    id: u32,
    gate: LocalStream,
}

impl HeldProgram {
    fn fork(command: Command, inherited_mask: SignalSet) -> io::Result<Self> {
        let (gate, mut childs_gate) = LocalStream::pair()?;
        if let Fork::InParent { child } = family::fork()? {
            return Ok(Self { id: child, gate });
        }
        family::end_with_parent();
        drop(gate);
        if childs_gate.read_exact(&mut [0]).is_ok() {
            let cause = family::become_program(command, inherited_mask);
            let _ = socket::send_all(&childs_gate, &cause.raw_os_error().unwrap_or(0).to_ne_bytes());
        }
        family::exit_at_once(1)
    }

    /// Lets it become the program, and fails if it cannot.
    fn release(mut self) -> io::Result<()> {
        // A process that has been killed meanwhile is reported like a program that was.
        let _ = socket::send_all(&self.gate, &[0]);
        let mut error_number = [0; 4];
        match self.gate.read_exact(&mut error_number) {
            Ok(()) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(error_number))),
            Err(_) => Ok(()),
        }
    }
}

fn start_overlay(mut command: Command, lines: LocalStream, messages: Option<&File>) -> io::Result<u32> {
    let to_messages = || messages.map_or(Ok(Stdio::null()), |messages| messages.try_clone().map(Stdio::from));
    command.stdin(output::as_input(lines)).stdout(to_messages()?).stderr(to_messages()?);
    family::start_detached(command)
}

/// Where the overlay's messages and its scripts' prints go, which is never a file or a pipe of the program's.
fn open_place_for_messages(overlay_name: &str) -> Option<File> {
    if io::stderr().is_terminal() {
        return inherited::stderr().ok()?;
    }
    if let Ok(terminal) = terminal::open_controlling() {
        return Some(terminal);
    }
    let path = super::socket::usable_folder().ok()?.join(format!("{overlay_name}.log"));
    let log = File::options().append(true).create(true).open(path).ok()?;
    log.set_len(0).ok()?;
    Some(log)
}

fn say(place: Option<&File>, message: &str) {
    if let Some(mut place) = place {
        let _ = io::Write::write_all(&mut place, format!("luahud: {message}\n").as_bytes());
    }
}
