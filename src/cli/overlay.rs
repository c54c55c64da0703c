//! The overlay itself, with its sources of lines.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::thread;

use luahud::feed::{self, Feed, Listener};
use luahud::{Error, Follow, Options, Overlay, Result, WindowOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::args::OverlayArguments;
use super::{control, is_ignored, say};

pub const TOGGLE_KEY: &str = "ctrl+shift+f12";
const DASHBOARD: &str = include_str!("../../scripts/dashboard.lua");

/// A script that is not there at all is a slip of the hand, which no banner should make the user wait on.
pub fn find_scripts(arguments: &OverlayArguments) -> Result<()> {
    match arguments.scripts.iter().find(|script| !script.exists() || script.is_dir()) {
        Some(script) => Err(Error::new(format!(
            "there is no script {}; write one with luahud init, or put -- before a program to run",
            script.display()
        ))),
        None => Ok(()),
    }
}

pub fn run(arguments: OverlayArguments, options: Options, name: &str) -> Result<ExitCode> {
    find_scripts(&arguments)?;
    let store = options.store.clone();
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)))
        .map_err(|cause| Error::new(format!("cannot handle signals: {cause}")))?;
    feed::sample_system(&store, arguments.pid.or(arguments.wrapped));
    if let Some(address) = arguments.udp {
        let bound = feed::listen_udp(address, store.clone())?;
        if address.port() == 0 {
            say(format!("listening on UDP {bound}"));
        }
    }
    if !std::io::stdin().is_terminal() {
        let (mut feed, is_wrapped) = (Feed::new(store.clone()), arguments.wrapped.is_some());
        thread::spawn(move || {
            let _ = feed.read_from(std::io::stdin());
            if is_wrapped {
                let _ = signal_hook::low_level::raise(SIGTERM);
            }
        });
    }

    luahud::exit_on_lost_display();
    let window = WindowOptions {
        follow: arguments.follow.or(arguments.wrapped.filter(|_| arguments.monitor.is_none()).map(Follow::Process)),
        windowed: arguments.windowed,
        size: arguments.size,
        monitor: arguments.monitor,
        scale: arguments.scale,
        fps: arguments.fps.unwrap_or(WindowOptions::default().fps),
        toggle_key: Some(arguments.toggle_key.map_or_else(|| TOGGLE_KEY.parse(), Ok)?),
        stats: arguments.stats,
    };
    let mut overlay = Overlay::open(window, options)?;
    if overlay.window().abilities().is_wayland {
        say(
            "on Wayland the toggle key works only while an X11 window has the focus; bind a desktop shortcut to: luahud ctl toggle",
        );
    }
    arguments.scripts.iter().for_each(|script| overlay.add_script(script));
    if arguments.scripts.is_empty() {
        overlay.add_source("dashboard.lua", DASHBOARD);
    }

    let listener = Listener::bind(name)?;
    if listener.name() != name {
        say(format!(
            "an overlay named '{name}' is running, so this one is '{0}'; reach it with --name {0}",
            listener.name()
        ));
    }
    let (for_requests, for_signals) = (overlay.remote(), overlay.remote());
    listener.serve(store.clone(), move |request| control::answer(request, &store, &for_requests))?;
    thread::spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        thread::spawn(move || for_signals.call(Overlay::close));
        // A second one does not wait for a display that has stopped answering.
        if let Some(signal) = signals.next() {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    overlay.run().map(|()| ExitCode::SUCCESS)
}
