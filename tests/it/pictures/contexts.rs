//! GL contexts: a host's that uses rare features, and several of our own.

use std::ffi::c_void;
use std::sync::Barrier;

use luahud::{Color, Headless, Hud, Options, Rect, Style, View};

use crate::support::{BLUE, Desktop, Picture, RED, Scratch, run};

/// Runs each case of tests/hosts/exotic.c, with Mesa claiming this version, or else its own.
fn exotic_hosts_work(version: Option<&str>, cases: &[&str]) {
    let scratch = Scratch::default();
    let host = scratch.compile("tests/hosts/exotic.c", "egl gl", "");
    let mut failures = Vec::new();
    for case in cases {
        let mut command = scratch.command(&host);
        command.arg(case).envs(version.map(|version| ("MESA_GL_VERSION_OVERRIDE", version)));
        let outcome = run(&mut command);
        assert!(outcome.stdout.starts_with(version.unwrap_or("4.")), "{case}: {}{}", outcome.stdout, outcome.stderr);
        if outcome.code != Some(0) {
            failures.push(format!("{case}: {}", outcome.stderr));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

const FROM_EXTENSIONS: [&str; 6] = ["clip-control", "blend", "viewports", "scissors", "feedback", "program-pipeline"];

#[test]
fn a_host_that_has_rare_state_from_extensions_gets_our_pixels_and_keeps_it() {
    exotic_hosts_work(Some("3.3"), &FROM_EXTENSIONS);
}

#[test]
fn a_host_that_has_rare_state_from_its_version_gets_our_pixels_and_keeps_it() {
    let more = ["advanced-blend", "draw-buffers", "subroutines", "pixel-transfer", "pending-error"];
    exotic_hosts_work(None, &[&FROM_EXTENSIONS[..], &more].concat());
}

#[test]
fn a_hostile_host_below_gl_4_5_gets_our_pixels_upright() {
    let desktop = Desktop::bare(320, 200);
    let host = desktop.scratch.compile("tests/hosts/hostile.c", "egl gl lua5.3", "-pthread");
    run(desktop.command(&host).args(["core", "plain"]).env("MESA_GL_VERSION_OVERRIDE", "3.3")).succeeded();
}

/// A picture of its own size, with a square of its own colour and some text.
struct Painter {
    hud: Hud,
    headless: Headless,
    side: u32,
    color: [u8; 4],
}

impl Painter {
    fn new(side: u32, color: [u8; 4]) -> Self {
        Self { hud: Hud::new(Options::default()), headless: Headless::new(side, side).unwrap(), side, color }
    }

    fn draw(&mut self, square: usize) {
        let color = Color(u32::from_be_bytes(self.color));
        let frame = self.hud.frame_with(View::new(self.side, self.side, 1.0), 0.0, |ui| {
            ui.canvas().text(0.0, 30.0, square.to_string(), Color::WHITE, &Style::DEFAULT)?;
            ui.canvas().rect(Rect::new(0.0, 0.0, square as f64, square as f64), color)
        });
        self.headless.draw(frame, Color::TRANSPARENT).unwrap();
    }

    #[track_caller]
    fn shows(&mut self, square: usize) {
        let picture = Picture::of(&self.headless.picture());
        assert_eq!(picture.width, self.side as usize);
        assert_eq!(picture.bounds(|pixel| pixel == self.color), Some([0, 0, square, square]));
        assert!(picture.part(0, 30, 20, 18).ink().is_some());
    }
}

#[test]
fn two_headless_on_one_thread_keep_their_own_pictures() {
    let mut first = Painter::new(50, RED);
    let mut second = Painter::new(70, BLUE);
    first.draw(10);
    second.draw(20);
    first.shows(10);
    second.shows(20);
    drop(second);
    first.draw(11);
    first.shows(11);

    let mut third = Painter::new(60, BLUE);
    drop(first);
    third.draw(12);
    third.shows(12);
}

#[test]
fn headless_on_two_threads_draw_while_others_come_and_go() {
    let start = Barrier::new(2);
    std::thread::scope(|scope| {
        for (side, color) in [(50, RED), (70, BLUE)] {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                for _ in 0..3 {
                    let mut painter = Painter::new(side, color);
                    for square in 1..20 {
                        painter.draw(square);
                        painter.shows(square);
                    }
                }
            });
        }
    });
}

#[test]
fn a_hosts_own_gl_pointers_are_left_alone() {
    extern "system" fn the_hosts(_program: u32) -> u8 {
        77
    }
    gl::IsProgram::load_with(|_| the_hosts as *const c_void);
    let _headless = Headless::new(1, 1).unwrap();
    // SAFETY: the function is the one above, or else GL's with a context current.
    assert_eq!(unsafe { gl::IsProgram(0) }, 77);
    assert!(!gl::Clear::is_loaded());
}
