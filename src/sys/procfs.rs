//! What /proc says about a process. No file stays open between calls.

use std::fs;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct ProcessInfo {
    pub id: u32,
    pub parent: u32,
    /// When it started, in the kernel's ticks. This tells it from a later process with the same id.
    pub start: u64,
    /// The processor time of its own threads.
    pub own_time: Duration,
    /// The processor time of the children that it has waited for.
    pub reaped_time: Duration,
    pub resident_bytes: u64,
    pub threads: u64,
    pub has_ended: bool,
    #[cfg(feature = "cli")]
    pub job: JobState,
}

/// A process's part in job control.
#[cfg(feature = "cli")]
#[derive(Clone, Copy)]
pub(crate) struct JobState {
    pub is_stopped: bool,
    /// Whether it was stopped for using its terminal from the background. This is known until its parent is told.
    pub awaits_terminal: bool,
    pub group: u32,
    /// The process group in the foreground of its terminal, if it has a terminal.
    pub foreground_group: Option<u32>,
}

impl ProcessInfo {
    /// `None` if there is no such process.
    pub fn of(id: u32) -> Option<Self> {
        let line = fs::read(format!("/proc/{id}/stat")).ok()?;
        // The second field is a name in brackets, which may hold any byte.
        let name_end = memchr::memrchr(b')', &line)?;
        let fields: Vec<&str> = str::from_utf8(&line[name_end + 1..]).ok()?.split_ascii_whitespace().collect();
        // Fields are numbered as in the manual page of proc.
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let time = |ticks: u64| Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64);
        let state = *fields.first()?;
        let threads = field(20)?;
        Some(Self {
            id,
            parent: field(4)? as u32,
            start: field(22)?,
            own_time: time(field(14)? + field(15)?),
            reaped_time: time(field(16)? + field(17)?),
            resident_bytes: field(24)? * rustix::param::page_size() as u64,
            threads,
            has_ended: state == "Z" && threads <= 1,
            #[cfg(feature = "cli")]
            job: JobState {
                is_stopped: state == "T",
                awaits_terminal: state == "T"
                    && [libc::SIGTTIN, libc::SIGTTOU].contains(&(field(52).unwrap_or(0) as i32)),
                group: field(5)? as u32,
                foreground_group: field(8).filter(|&group| group > 0).map(|group| group as u32),
            },
        })
    }
}

/// The ids of a process's children.
pub(crate) fn children_of(id: u32) -> Vec<u32> {
    let mut children = Vec::new();
    if !fs::exists("/proc/thread-self/children").unwrap_or(false) {
        // This kernel does not list children, so every process has to be asked for its parent.
        children = numbered_entries("/proc");
        children.retain(|&other| ProcessInfo::of(other).is_some_and(|other| other.parent == id));
        return children;
    }
    for thread in numbered_entries(&format!("/proc/{id}/task")) {
        let list = fs::read_to_string(format!("/proc/{id}/task/{thread}/children")).unwrap_or_default();
        children.extend(list.split_ascii_whitespace().filter_map(|child| child.parse::<u32>().ok()));
    }
    children
}

fn numbered_entries(folder: &str) -> Vec<u32> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
}

/// The file that a process has as its standard input.
#[cfg(feature = "cli")]
pub(crate) fn input_of(id: u32) -> Option<fs::Metadata> {
    fs::metadata(format!("/proc/{id}/fd/0")).ok()
}
