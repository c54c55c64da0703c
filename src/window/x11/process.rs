//! What /proc says of the processes behind windows.

/// No line of descent is followed further than this.
const MOST_ANCESTORS: usize = 64;

pub(super) fn name(process: u32) -> Option<String> {
    status_field(process, "Name:")
}

/// Whether `process` is `ancestor`, or was started by it through any others.
pub(super) fn descends_from(mut process: u32, ancestor: u32) -> bool {
    for _ in 0..MOST_ANCESTORS {
        if process == ancestor {
            return true;
        }
        let Some(parent) = parent(process) else { break };
        process = parent;
    }
    false
}

fn parent(process: u32) -> Option<u32> {
    status_field(process, "PPid:")?.parse().ok()
}

fn status_field(process: u32, label: &str) -> Option<String> {
    let status = std::fs::read(format!("/proc/{process}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let value = status.lines().find_map(|line| line.strip_prefix(label))?;
    Some(value.trim().to_owned())
}
