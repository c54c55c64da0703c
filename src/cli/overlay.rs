//! The overlay itself, with its sources of lines.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;

use luahud::feed::{self, Feed, Listener, process};
use luahud::{Error, ErrorKind, Follow, Options, Overlay, Result, Store, WindowOptions};

use super::args::OverlayArguments;
use super::{control, say};

pub const TOGGLE_KEY: &str = "ctrl+shift+f12";
const DASHBOARD: &str = include_str!("../../scripts/dashboard.lua");

/// A script that is not there at all is a slip of the hand, which no banner should make the user wait on.
pub fn check_scripts_exist(scripts: &[PathBuf]) -> Result<()> {
    for script in scripts {
        if !script.exists() || script.is_dir() {
            let error = Error::with_kind(ErrorKind::NotFound, format!("there is no script {}", script.display()));
            return Err(error.with_cure("write one with luahud init, or put -- before a program to run"));
        }
    }
    Ok(())
}

/// Adds what a user of this program can do about a window that did not open.
pub fn with_window_cure(error: Error) -> Error {
    match error.kind() {
        ErrorKind::NoDisplay => error.with_cure("or draw to a file with: luahud render"),
        ErrorKind::Unsupported => error.with_cure("try --windowed"),
        _ => error,
    }
}

pub fn run(arguments: OverlayArguments, options: Options, name: &str) -> Result<()> {
    let store = options.store.clone();
    let result = show_until_closed(arguments, options, name);
    // Lines come in until the very end, and a script that is stuck has kept its HUD from reporting.
    for warning in store.take_unreported() {
        say(warning);
    }
    result
}

fn show_until_closed(arguments: OverlayArguments, options: Options, name: &str) -> Result<()> {
    let store = options.store.clone();
    // A request to close may come before there is an overlay to take it.
    let (close, close_requests) = mpsc::channel();
    let close_on_signal = close.clone();
    process::on_request_to_end(move || _ = close_on_signal.send(()))
        .map_err(|cause| Error::io("cannot handle signals", cause))?;
    start_sources(&arguments, &store, close)?;

    let opened = Overlay::open(window_options(&arguments)?, options);
    let mut overlay = match opened {
        Err(error) if arguments.windowed && error.kind() == ErrorKind::Unsupported => return Err(error),
        opened => opened.map_err(with_window_cure)?,
    };
    if overlay.window().abilities().is_wayland {
        say(
            "on Wayland the toggle key works only while an X11 window has the focus; bind a desktop shortcut to: luahud ctl toggle",
        );
    }
    for script in &arguments.scripts {
        overlay.add_script(script);
    }
    if arguments.scripts.is_empty() {
        overlay.add_source("dashboard.lua", DASHBOARD);
    }

    let listener = listen(name, store, &overlay);
    if let Err(error) = &listener {
        say(format!("send and ctl will not reach this overlay: {error}"));
    }
    let remote = overlay.remote();
    thread::spawn(move || {
        if close_requests.recv().is_ok() {
            let _ = remote.call(Overlay::close);
        }
    });
    overlay.run()
}

/// The overlay of a wrapped program is told to `close` when the program's lines end.
fn start_sources(arguments: &OverlayArguments, store: &Store, close: mpsc::Sender<()>) -> Result<()> {
    match arguments.wrapped {
        Some(wrapped) if arguments.pid.is_none() => wrapped.sample_system(store),
        _ => feed::sample_system(store, arguments.pid),
    }
    if let Some(address) = arguments.udp {
        let bound = feed::listen_udp(address, store.clone())?;
        if address.port() == 0 {
            say(format!("listening on UDP {bound}"));
        }
    }
    if !std::io::stdin().is_terminal() {
        let mut feed = Feed::new(store.clone());
        let is_wrapped = arguments.wrapped.is_some();
        thread::spawn(move || {
            let _ = feed.read_from(std::io::stdin());
            if is_wrapped {
                let _ = close.send(());
            }
        });
    }
    Ok(())
}

fn window_options(arguments: &OverlayArguments) -> Result<WindowOptions> {
    let follow = match arguments.wrapped {
        Some(wrapped) if arguments.follow.is_none() && arguments.monitor.is_none() => {
            Some(Follow::Process(wrapped.program()))
        }
        _ => arguments.follow.clone(),
    };
    let toggle_key = match arguments.toggle_key {
        Some(key) => key,
        None => TOGGLE_KEY.parse()?,
    };
    Ok(WindowOptions {
        follow,
        windowed: arguments.windowed,
        size: arguments.size,
        monitor: arguments.monitor.clone(),
        scale: arguments.scale,
        fps: arguments.fps.unwrap_or(WindowOptions::default().fps),
        toggle_key: Some(toggle_key),
        stats: arguments.stats,
    })
}

fn listen(name: &str, store: Store, overlay: &Overlay) -> Result<Listener> {
    let listener = Listener::bind(name)?;
    let own_name = listener.name();
    if own_name != name {
        say(format!(
            "an overlay named '{name}' is running, so this one is '{own_name}'; reach it with --name {own_name}"
        ));
    }
    let remote = overlay.remote();
    listener.serve(store.clone(), move |request| control::answer(request, &store, &remote))?;
    Ok(listener)
}
