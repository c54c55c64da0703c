//! Signals to a wrapped program, and its ways of stopping and dying.

use std::os::unix::process::{CommandExt, ExitStatusExt};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{LUAHUD, Running, Scratch, until, wait_for};

/// Prints its id, and then the number of each signal that it gets. Real-time signals never merge.
const REPORTER: &str = "
import os, signal
watched = [signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, 40, 41]
signal.pthread_sigmask(signal.SIG_BLOCK, watched)
print(os.getpid(), flush=True)
while True: print(int(signal.sigwait(watched)), flush=True)";

struct Job {
    wrapper: Running,
    program: Pid,
    _scratch: Scratch,
}

impl Job {
    fn start() -> Self {
        let scratch = Scratch::default();
        let wrapper = Running::start(scratch.command(LUAHUD).args(["--", "python3", "-c", REPORTER]).process_group(0));
        let program = wait_for("the program", || Pid::from_raw(wrapper.stdout().strip_suffix('\n')?.parse().ok()?));
        Self { wrapper, program, _scratch: scratch }
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.wrapper.child)
    }

    fn reported(&self) -> Vec<i32> {
        self.wrapper.stdout().lines().skip(1).map(|line| line.parse().unwrap()).collect()
    }

    #[track_caller]
    fn wait_until_both_are(&self, state: char) {
        until("both to be in one state", || {
            state_of(self.id()) == Some(state) && state_of(self.program) == Some(state)
        });
    }
}

fn state_of(process: Pid) -> Option<char> {
    let line = std::fs::read_to_string(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    line.rsplit(") ").next()?.chars().next()
}

fn real_time(number: i32) -> Signal {
    // SAFETY: the number is above those that the C library keeps for itself.
    unsafe { Signal::from_raw_unchecked(number) }
}

#[test]
fn a_signal_arrives_once_whether_it_is_sent_to_the_group_or_to_luahud() {
    let job = Job::start();
    let mut expected = Vec::new();
    for signal in [Signal::USR1, Signal::USR2, Signal::ALARM, real_time(40)].repeat(5) {
        for send in [kill_process_group, kill_process] {
            send(job.id(), signal).unwrap();
            // Lower numbers are taken first, so any second copy would come before this one.
            job.wrapper.signal(real_time(41));
            expected.extend([signal.as_raw(), 41]);
            until("both signals", || job.reported().len() >= expected.len());
            assert_eq!(job.reported(), expected);
        }
    }
}

#[test]
fn luahud_dies_of_the_signal_that_ends_the_program() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL, Signal::SEGV, Signal::ABORT] {
        let line = format!("ulimit -c 0; kill -{} $$", signal.as_raw());
        let status = Scratch::default().command(LUAHUD).args(["--", "sh", "-c", &line]).status().unwrap();
        assert_eq!(status.signal(), Some(signal.as_raw()));
    }
}

#[test]
fn killing_luahud_kills_the_program_and_leaves_no_helper() {
    let mut job = Job::start();
    let children = job.wrapper.children();
    job.wrapper.signal(Signal::KILL);
    job.wrapper.wait();
    for child in children {
        until("each child's end", || matches!(state_of(Pid::from_raw(child).unwrap()), None | Some('Z')));
    }
}

#[test]
fn luahud_and_the_program_stop_and_go_on_together_whichever_is_told() {
    let job = Job::start();
    let tell_luahud = |signal| kill_process(job.id(), signal).unwrap();
    let tell_program = |signal| kill_process(job.program, signal).unwrap();
    let tell_group = |signal| kill_process_group(job.id(), signal).unwrap();
    let ways: [&dyn Fn(Signal); 3] = [&tell_luahud, &tell_program, &tell_group];
    for stop_signal in [Signal::STOP, Signal::TSTP] {
        for stop in ways {
            for resume in ways {
                stop(stop_signal);
                job.wait_until_both_are('T');
                resume(Signal::CONT);
                let reported = job.reported().len();
                tell_luahud(Signal::USR1);
                until("the program to answer", || job.reported().len() > reported);
                job.wait_until_both_are('S');
            }
        }
    }
}
