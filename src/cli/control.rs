//! `send` and `ctl`, and the overlay's answers to them.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::time::Duration;

use luahud::feed::{self, Connection};
use luahud::{Error, ErrorKind, Overlay, Remote, Result, Store};
use serde_json::json;

use super::args::Action;
use super::{encode_png, print, write_file};

/// How old a built-in figure may be, and how long `get` waits for a newer one.
const SAMPLE_SECONDS: f64 = 1.0;
const POLL_TIME: Duration = Duration::from_millis(20);

fn connect(name: &str) -> Result<Connection> {
    Connection::open(name).map_err(|error| {
        if error.kind() != ErrorKind::NotFound {
            return error;
        }
        let others = feed::running_overlays();
        if others.is_empty() {
            error.with_cure("start one with: luahud")
        } else {
            error.with_cure(format!("choose one with --name: {}", others.join(", ")))
        }
    })
}

pub fn send(name: &str, words: &[OsString]) -> Result<()> {
    let connection = connect(name)?;
    if words.is_empty() {
        return connection.send(std::io::stdin());
    }
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let line = feed::line_from_words(&words) + "\n";
    connection.send(line.as_bytes())
}

pub fn act(name: &str, action: &Action) -> Result<()> {
    let request = match action {
        Action::Show => "show",
        Action::Hide => "hide",
        Action::Toggle => "toggle",
        Action::Pause => "pause",
        Action::Resume => "resume",
        Action::Reload => "reload",
        Action::Screenshot { .. } => "screenshot",
        Action::Get { key } => &format!("get {key}"),
        Action::Status => "status",
        Action::Quit => "quit",
    };
    let answer = connect(name)?.request(request);
    match action {
        // This end writes the file, so its path means what the user expects.
        Action::Screenshot { file } => write_file(file, &answer?),
        // An overlay may end before its answer has left.
        Action::Quit if answer.is_err() && Connection::open(name).is_err() => Ok(()),
        // A value is a feed's text, which must not drive a terminal.
        Action::Get { .. } if std::io::stdout().is_terminal() => {
            print(luahud::printable(&String::from_utf8_lossy(&answer?)))
        }
        _ => print(answer?),
    }
}

/// The overlay's side of [`act`].
pub fn answer(request: &str, store: &Store, remote: &Remote) -> Result<Vec<u8>> {
    if let Some(key) = request.strip_prefix("get ") {
        return answer_get(key, store);
    }
    let job: fn(&mut Overlay) = match request {
        "show" => |overlay| overlay.window().set_visible(true),
        "hide" => |overlay| overlay.window().set_visible(false),
        "toggle" => |overlay| {
            let is_visible = overlay.window().is_visible();
            overlay.window().set_visible(!is_visible);
        },
        "pause" => |overlay| overlay.set_paused(true),
        "resume" => |overlay| overlay.set_paused(false),
        "reload" => Overlay::reload,
        "quit" => Overlay::close,
        "screenshot" => return encode_png(&remote.call(Overlay::screenshot)??),
        "status" => return answer_status(store, remote),
        _ => {
            let message = "this overlay does not know that action; restart it with this version of luahud";
            return Err(Error::with_kind(ErrorKind::Unsupported, message));
        }
    };
    remote.call(job)?;
    Ok(Vec::new())
}

fn answer_get(key: &str, store: &Store) -> Result<Vec<u8>> {
    if Store::is_built_in(key) {
        // A built-in figure is sampled only from the moment that it is asked for.
        let start = store.now();
        let is_fresh = || store.reading(key).is_some_and(|reading| reading.time >= start - SAMPLE_SECONDS);
        while !is_fresh() && store.now() < start + SAMPLE_SECONDS {
            std::thread::sleep(POLL_TIME);
        }
    }
    match store.get(key) {
        Some(value) => Ok(format!("{value}\n").into_bytes()),
        None => Err(Error::with_kind(ErrorKind::NotFound, format!("no value has come for '{key}'"))),
    }
}

fn answer_status(store: &Store, remote: &Remote) -> Result<Vec<u8>> {
    let status = remote.call(|overlay| overlay.status())?;
    let scripts: Vec<_> =
        status.scripts.iter().map(|script| json!({ "path": script.path, "error": script.error })).collect();
    let description = json!({
        "frames_run": status.frames_run,
        "frames_drawn": status.frames_drawn,
        "lines_received": store.lines_received(),
        "lines_dropped": store.lines_dropped(),
        "scripts": scripts,
    });
    Ok(format!("{description}\n").into_bytes())
}
