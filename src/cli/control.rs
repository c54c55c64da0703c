//! `send` and `ctl`, and the overlay's answers to them.

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;

use luahud::feed::Connection;
use luahud::{Error, Overlay, Remote, Result, Store};
use serde_json::json;

use super::args::Action;
use super::{png, print, write_file};

const SAMPLE_SECONDS: f64 = 1.0;

pub fn send(name: &str, words: &[OsString]) -> Result<()> {
    let connection = Connection::open(name)?;
    if words.is_empty() {
        connection.send(std::io::stdin())
    } else {
        connection.send(words.join(OsStr::new(" ")).as_encoded_bytes())
    }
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
    let answer = Connection::open(name)?.request(request);
    match action {
        // This end writes the file, so its path means what the user expects.
        Action::Screenshot { file } => write_file(file, &answer?),
        // An overlay may end before its answer has left.
        Action::Quit => answer.map(drop).or_else(|cause| Connection::open(name).map_or(Ok(()), |_| Err(cause))),
        // A value is a feed's text, which must not drive a terminal.
        Action::Get { .. } if std::io::stdout().is_terminal() => {
            answer.map(|value| print(luahud::printable(&String::from_utf8_lossy(&value))))
        }
        _ => answer.map(print),
    }
}

/// The overlay's side of [`act`].
pub fn answer(request: &str, store: &Store, remote: &Remote) -> Result<Vec<u8>> {
    if let Some(key) = request.strip_prefix("get ") {
        // A built-in figure is sampled only from the moment that it is asked for.
        let (is_built_in, start) = (Store::is_built_in(key), store.now());
        while is_built_in
            && store.now() < start + SAMPLE_SECONDS
            && store.reading(key).is_none_or(|reading| reading.time < start - SAMPLE_SECONDS)
        {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let value = store.get(key).ok_or_else(|| Error::new(format!("no value has come for '{key}'")))?;
        return Ok(format!("{value}\n").into_bytes());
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
        "screenshot" => return png(&remote.call(Overlay::screenshot)??),
        "status" => {
            let status = remote.call(|overlay| overlay.status())?;
            let status = json!({
                "frames_run": status.frames_run,
                "frames_drawn": status.frames_drawn,
                "lines_received": store.lines_received(),
                "lines_dropped": store.lines_dropped(),
                "scripts": status.scripts.iter().map(|script| json!({ "path": script.path, "error": script.error })).collect::<Vec<_>>(),
            });
            return Ok(format!("{status}\n").into_bytes());
        }
        _ => return Err(Error::new("this overlay does not know that action; restart it with this version of luahud")),
    };
    remote.call(job).map(|()| Vec::new())
}
