//! Two quick ways to run a script: to a picture, and frame by frame in this process.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use luahud::{Frame, Hud, Options, Store, View};

use crate::support::{Outcome, Picture, Scratch, until};

/// For tests that are not about the time limit, which an unoptimised build on a busy machine could reach.
pub const UNHURRIED: [&str; 2] = ["--time-limit", "60000"];

/// Renders a folder's `hud.lua`, 320x200 unless told otherwise.
pub fn try_render(scratch: &Scratch, options: &[&str]) -> Outcome {
    let size: &[&str] = if options.contains(&"--size") { &[] } else { &["--size", "320x200"] };
    scratch.luahud(&[&["render", "hud.lua", "-o", "out.png", "--json"], &UNHURRIED[..], size, options].concat())
}

#[track_caller]
pub fn render_in(scratch: &Scratch, options: &[&str]) -> (Picture, serde_json::Value) {
    let outcome = try_render(scratch, options).succeeded();
    (Picture::open(&scratch.path("out.png")), outcome.json())
}

#[track_caller]
pub fn render(script: &str) -> Picture {
    render_in(&Scratch::with(script), &[]).0
}

pub fn check(script: &str, options: &[&str]) -> Outcome {
    Scratch::with(script).luahud(&[&["check", "hud.lua"], options].concat())
}

/// Runs a script whose own `assert`s are the test.
#[track_caller]
pub fn passes(script: &str) -> Outcome {
    check(script, &UNHURRIED).succeeded()
}

/// A HUD that runs a folder's `hud.lua`, on a simulated clock.
pub struct Live {
    pub hud: Hud,
    pub scratch: Scratch,
    pub time: f64,
    messages: Arc<Mutex<Vec<String>>>,
}

impl Live {
    pub fn new(script: &str) -> Self {
        Self::of(Scratch::with(script), Options { time_limit: Duration::from_secs(60), ..Options::default() })
    }

    /// Runs the first frame.
    pub fn of(scratch: Scratch, options: Options) -> Self {
        let messages = Arc::<Mutex<Vec<String>>>::default();
        let kept = messages.clone();
        let on_message =
            Arc::new(move |message: &[u8]| kept.lock().unwrap().push(String::from_utf8_lossy(message).into()));
        let mut hud = Hud::new(Options { store: Store::simulated(), on_message: Some(on_message), ..options });
        hud.add_script(scratch.path("hud.lua"));
        let mut live = Self { hud, scratch, time: 0.0, messages };
        live.frame();
        live
    }

    pub fn frame(&mut self) -> &Frame {
        self.time += 1.0 / 60.0;
        self.hud.store().set_time(self.time);
        self.hud.frame(View::new(640, 480, 1.0), self.time)
    }

    pub fn get(&self, key: &str) -> String {
        self.hud.store().get(key).map(|value| value.to_string()).unwrap_or_default()
    }

    pub fn error(&self) -> Option<String> {
        self.hud.status().remove(0).error
    }

    pub fn messages(&self) -> Vec<String> {
        self.messages.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn run_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        until(what, || {
            self.frame();
            holds(self)
        });
    }

    /// Runs frames until a key has this value.
    #[track_caller]
    pub fn reaches(&mut self, key: &str, value: impl ToString) {
        let value = value.to_string();
        self.run_until(&format!("{key} to be {value}"), |live| live.get(key) == value);
    }

    /// Runs frames until the script's error has this in it.
    #[track_caller]
    pub fn fails_with(&mut self, part: &str) {
        self.run_until(part, |live| live.error().is_some_and(|error| error.contains(part)));
    }

    pub fn save(&self, script: &str) {
        self.scratch.write("hud.lua", script);
    }
}
