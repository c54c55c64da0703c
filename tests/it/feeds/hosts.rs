//! What stores and clients do to the process that hosts them.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use luahud::feed::{Client, sample_system};
use luahud::{Store, Value};

use crate::support::{Running, Scratch, until};

/// Whether `work` succeeds in a forked child, which then ends at once, as those of Python's multiprocessing do.
fn works_in_a_child(work: impl FnOnce() -> bool) -> bool {
    // SAFETY: the child uses only the code under test and the allocator, and never returns into the test harness.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // A child that hangs is ended by this.
            libc::alarm(20);
            let has_worked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(false);
            libc::_exit(if has_worked { 0 } else { 1 });
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        status == 0
    }
}

/// Whether `work` succeeds in each of many children that are forked while another thread calls `busy`.
fn works_in_children_beside(busy: impl Fn() + Sync, work: impl Fn() -> bool) -> bool {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                busy();
            }
        });
        let has_worked = (0..30).all(|_| works_in_a_child(&work));
        is_done.store(true, Relaxed);
        has_worked
    })
}

#[test]
fn a_store_works_in_a_child_that_was_forked_while_another_thread_set() {
    let store = Store::new();
    let set_and_get = || {
        store.set("child", 1);
        store.get("child") == Some(Value::Integer(1))
    };
    assert!(works_in_children_beside(|| store.set("parent", 1), || set_and_get() && works_in_a_child(set_and_get)));
    assert!(works_in_a_child(|| store.get("parent") == Some(Value::Integer(1))));
    assert_eq!(store.get("child"), None);
}

#[test]
fn a_client_works_in_a_child_that_was_forked_while_another_thread_sent() {
    let absent = Client::new("an-overlay-that-is-not-running");
    let send = || {
        absent.send("child=1");
        true
    };
    assert!(works_in_children_beside(|| absent.send("parent=1"), send));

    let (stream, mut overlays_end) = UnixStream::pair().unwrap();
    let client = Client::to(stream);
    assert!(works_in_a_child(|| {
        client.set("child", 1);
        true
    }));
    overlays_end.set_nonblocking(true).unwrap();
    let mut lines = String::new();
    let _ = overlays_end.read_to_string(&mut lines);
    assert_eq!(lines, "{\"child\":1}\n");
}

#[test]
fn sampling_keeps_no_file_of_a_process_open_and_leaves_the_limit_alone() {
    let limit = || rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let limit_before = limit();
    let sleeper = Running::start(std::process::Command::new("sleep").arg("1000"));
    let store = Store::simulated();
    sample_system(&store, Some(sleeper.child.id()));
    assert_eq!(store.get("proc.threads"), Some(Value::Integer(1)));
    let folder = format!("/proc/{}", sleeper.child.id());
    until("the process's files to be closed", || {
        let mut descriptors = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        !descriptors.any(|entry| entry.path().read_link().is_ok_and(|target| target.starts_with(&folder)))
    });
    assert_eq!(limit(), limit_before);
}

#[test]
fn a_descendant_still_counts_after_its_parent_has_ended() {
    let scratch = Scratch::default();
    let launcher = "exec 3<&0; sh -c 'cat <&3 & until [ -e go ]; do :; done'; read end";
    let shell = Running::start(scratch.shell(launcher).stdin(std::process::Stdio::piped()));
    let store = Store::new();
    sample_system(&store, Some(shell.child.id()));
    let figure = |key| store.get(key).and_then(|value| value.number()).unwrap_or(0.0);
    until("all three", || figure("proc.threads") == 3.0 && figure("proc.cpu") > 5.0);
    scratch.write("go", "");
    until("the shell and the orphan", || figure("proc.threads") == 2.0 && figure("proc.cpu") == 0.0);
}
