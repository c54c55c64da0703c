use std::io::Write;
use std::sync::{Arc, mpsc};

use super::channel::Channel;
use super::job::ShellJob;
use super::outputs::{Route, Stream};
use crate::feed::{Client, Feed};
use crate::store::{Store, Value};
use crate::sys::process::Ending;
use crate::sys::socket::LocalStream;
use crate::sys::wrap::output::Ends;

/// What the overlay holds once a program has written this and ended so.
fn store_after(output: &str, ending: Ending) -> Store {
    let mut programs_pipe = Ends::of_pipe().unwrap();
    programs_pipe.writer.write_all(output.as_bytes()).unwrap();
    let stream = Stream { source: programs_pipe.reader, destination: tempfile::tempfile().unwrap(), stderr: None };
    let (lines, overlays_end) = LocalStream::pair().unwrap();
    let overlay = Arc::new(Client::to(lines));
    let job = ShellJob { wrapper: 0, program: 0, witness: 0 };
    let channel = Channel::start(Route::Stream(stream), job, overlay.clone()).unwrap();

    let (request, flushed) = mpsc::channel();
    channel.flush(request);
    let _ = flushed.recv();
    channel.send_last_line(ending, &overlay);
    drop(programs_pipe.writer);
    channel.wait_until_closed();
    drop(overlay);

    let store = Store::new();
    Feed::new(store.clone()).read_from(overlays_end).unwrap();
    store
}

#[test]
fn a_last_line_with_no_end_counts_unless_a_signal_ended_the_program() {
    assert_eq!(store_after("hp=100\nhp=1", Ending::Exited(0)).get("hp"), Some(Value::Integer(1)));
    let store = store_after("hp=100\nhp=1", Ending::Killed(6));
    assert_eq!(store.get("hp"), Some(Value::Integer(100)));
    assert_eq!(store.lines(9), ["hp=1"]);
}
