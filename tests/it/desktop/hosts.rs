//! A window never ends its host, changes its state or ignores its options.

use luahud::{ErrorKind, Follow, Options, Overlay, Window, WindowOptions};
use rustix::process::Signal;

use crate::support::{Desktop, RED, Running, run, until};

fn host(desktop: &Desktop, arguments: &[&str]) -> std::process::Command {
    let mut program = desktop.scratch.path("window_host");
    if !program.exists() {
        program = desktop.scratch.compile("tests/hosts/window_host.c", "x11", "-pthread -rdynamic");
    }
    let mut command = desktop.command(program);
    command.args(arguments);
    command
}

#[test]
fn threads_that_open_overlays_at_once_get_one_or_an_error() {
    let desktop = Desktop::bare(320, 200);
    run(&mut host(&desktop, &["threads"])).succeeded();
}

#[test]
fn the_host_keeps_its_locale_signals_and_handlers() {
    let desktop = Desktop::bare(320, 200);
    run(host(&desktop, &["state"]).env("LC_ALL", "C.UTF-8")).succeeded();
}

#[test]
fn the_host_outlives_the_server() {
    for signal in [Signal::TERM, Signal::KILL] {
        let desktop = Desktop::bare(320, 200);
        let mut host = Running::start(&mut host(&desktop, &["outlive"]));
        until("the host to draw", || host.stdout().contains("drawing"));
        desktop.server.signal(signal);
        assert!(host.wait().success());
        assert!(host.stdout().ends_with("the connection to the display was lost\n"));
        assert_eq!(host.stderr(), "");
    }
}

#[test]
fn the_host_outlives_a_connection_that_breaks_at_any_write() {
    let desktop = Desktop::bare(320, 200);
    // A fuller search is for when the back end changes: STRIDE=1 tries every write.
    let stride = std::env::var("STRIDE").unwrap_or("7".into());
    for kind in ["overlay", "windowed"] {
        let outcome = run(&mut host(&desktop, &["break", kind, &stride])).succeeded();
        for stage in ["open", "frame", "close"] {
            assert!(outcome.stdout.contains(stage), "no break in {stage}: {}", outcome.stdout);
        }
    }
}

#[test]
fn an_overlay_that_another_program_destroys_is_closed() {
    let desktop = Desktop::bare(320, 200);
    let mut host = Running::start(&mut host(&desktop, &["outlive"]));
    until("the host to draw", || host.stdout().contains("drawing"));
    desktop.shell("xdotool search --class luahud windowclose");
    assert!(host.wait().success());
    assert!(host.stdout().ends_with("closed\n"));
}

#[test]
fn options_that_could_not_take_effect_are_an_error() {
    let plain = WindowOptions::default;
    let title = || Some(Follow::Title("game".into()));
    let cases = [
        (WindowOptions { windowed: true, follow: title(), ..plain() }, "'windowed' or 'follow'"),
        (WindowOptions { windowed: true, follow: Some(Follow::Window(7)), ..plain() }, "'windowed' or 'follow'"),
        (WindowOptions { windowed: true, monitor: Some("0".into()), ..plain() }, "'windowed' or 'monitor'"),
        (WindowOptions { follow: title(), monitor: Some("0".into()), ..plain() }, "'follow' or 'monitor'"),
        (WindowOptions { follow: Some(Follow::Title(String::new())), ..plain() }, "title"),
        (WindowOptions { follow: Some(Follow::Window(1 << 32)), ..plain() }, "0x100000000"),
        (WindowOptions { scale: Some(0.0), ..plain() }, "scale"),
        (WindowOptions { scale: Some(f64::NAN), ..plain() }, "scale"),
        (WindowOptions { size: Some((0, 100)), ..plain() }, "0x100"),
        (WindowOptions { size: Some((100, 100_000)), ..plain() }, "100x100000"),
        (WindowOptions { fps: -1.0, ..plain() }, "fps"),
        (WindowOptions { fps: f64::INFINITY, ..plain() }, "fps"),
    ];
    for (options, part) in cases {
        let error = Overlay::open(options, Options::default()).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
        assert!(error.message().contains(part), "{error}");
    }
    for options in [WindowOptions { stats: true, ..plain() }, WindowOptions { fps: 30.0, ..plain() }] {
        assert_eq!(Window::open(options).err().unwrap().kind(), ErrorKind::InvalidInput);
    }
}

#[test]
fn a_wrapped_program_can_have_an_ordinary_window() {
    let desktop = Desktop::new(640, 400);
    let _overlay = desktop.overlay(crate::overlay::RED_BOX, &["--windowed", "--size", "300x200", "--", "sleep", "600"]);
    until("the HUD", || desktop.screen().count(|pixel| pixel == RED) == 1200);
}
