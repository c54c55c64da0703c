//! Processes that a test starts. Each is ended by its id when the test ends.

use std::io::Write;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tempfile::NamedTempFile;

use super::{until, wait_for};

/// How a process ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Checks the exit status, and that standard error has each of these in it.
    #[track_caller]
    pub fn failed(self, code: i32, parts: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        parts.iter().for_each(|part| assert!(self.stderr.contains(part), "no {part:?} in {:?}", self.stderr));
        self
    }

    /// The last line of standard output.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.stdout.lines().last().unwrap_or_default())
            .unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A process in the background, whose outputs go to files.
pub struct Running {
    pub child: Child,
    outputs: [NamedTempFile; 2],
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let outputs = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdout(outputs[0].reopen().unwrap()).stderr(outputs[1].reopen().unwrap());
        Self { child: command.spawn().unwrap_or_else(|cause| panic!("cannot start {command:?}: {cause}")), outputs }
    }

    fn output(&self, which: usize) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.outputs[which]).unwrap()).into()
    }

    pub fn stdout(&self) -> String {
        self.output(0)
    }

    pub fn stderr(&self) -> String {
        self.output(1)
    }

    /// Waits for standard error to have this in it.
    #[track_caller]
    pub fn says(&self, part: &str) {
        until(part, || self.stderr().contains(part));
    }

    /// Writes to standard input, which must be piped.
    pub fn feed(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_for("the process to end", || self.child.try_wait().unwrap())
    }

    /// The entries of one of its folders in /proc, such as `task` or `fd`.
    pub fn entries(&self, folder: &str) -> Vec<std::path::PathBuf> {
        std::fs::read_dir(format!("/proc/{}/{folder}", self.child.id()))
            .unwrap()
            .flatten()
            .map(|entry| entry.path())
            .collect()
    }

    fn of_each_thread(&self, file: &str) -> impl Iterator<Item = String> {
        self.entries("task").into_iter().filter_map(move |task| std::fs::read_to_string(task.join(file)).ok())
    }

    /// The ids of its children, zombies included.
    pub fn children(&self) -> Vec<i32> {
        self.of_each_thread("children").collect::<String>().split_whitespace().map(|id| id.parse().unwrap()).collect()
    }

    /// The processor time of its live threads.
    pub fn busy_time(&self) -> Duration {
        Duration::from_nanos(
            self.of_each_thread("schedstat").map(|line| line.split(' ').next().unwrap().parse::<u64>().unwrap()).sum(),
        )
    }

    /// A figure of /proc/ID/status in MB, such as `VmRSS`.
    pub fn megabytes(&self, name: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("process {} said: {}", self.child.id(), self.stderr());
        }
        // First kindly, so that it removes its sockets and ends its own children.
        let start = std::time::Instant::now();
        if let Ok(None) = self.child.try_wait() {
            [Signal::TERM, Signal::CONT].into_iter().for_each(|signal| self.signal(signal));
        }
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < Duration::from_secs(3) {
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
