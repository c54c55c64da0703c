//! `render`, `check` and `bench`: frames on a simulated clock, with no display.

use std::fs::File;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use luahud::feed::Feed;
use luahud::feed::process::exit_at_once;
use luahud::{Color, Error, ErrorKind, Frame, Headless, Hud, Options, Result, Stats, Store, View, limits};
use serde_json::json;

use super::args::OfflineArguments;
use super::{encode_png, print, say, write_file};

/// The seconds between frames, and between lines of input.
const STEP: f64 = 1.0 / 60.0;
const BENCH_FRAMES: u32 = 300;

/// Standard output, as the scripts have left it.
#[derive(Default)]
struct ScriptOutput {
    is_mid_line: AtomicBool,
    first_error: OnceLock<Error>,
}

impl ScriptOutput {
    fn write(&self, text: &[u8]) {
        if let Some(&last) = text.last() {
            self.is_mid_line.store(last != b'\n', Relaxed);
        }
        if let Err(error) = print(text) {
            let _ = self.first_error.set(error);
        }
    }
}

/// A HUD with its scripts and its input loaded.
struct Session {
    hud: Hud,
    view: View,
    /// The store's time at the first frame.
    start_time: f64,
    output: Arc<ScriptOutput>,
}

impl Session {
    fn start(arguments: &OfflineArguments, mut options: Options) -> Result<Self> {
        let view = view_of(arguments)?;
        let store = Store::simulated();
        if let Some(path) = &arguments.input {
            read_input(path, &store)?;
        }
        let start_time = store.now();
        let output = Arc::new(ScriptOutput::default());
        let scripts_output = output.clone();
        options.store = store;
        options.watch = false;
        options.on_print = Some(Arc::new(move |text| scripts_output.write(text)));
        // The stuck script may hold a lock that an ordinary exit would wait for.
        options.on_stuck.get_or_insert(Arc::new(|_| exit_at_once(1)));
        let mut hud = Hud::new(options);
        for script in &arguments.scripts {
            hud.add_script(script);
        }
        Ok(Self { hud, view, start_time, output })
    }

    fn frame(&mut self, index: u32) -> &Frame {
        let time = f64::from(index) * STEP;
        self.hud.store().set_time(self.start_time + time);
        self.hud.frame(self.view, time)
    }

    /// Runs so many frames, and returns the last.
    fn frames(&mut self, count: u32) -> &Frame {
        for index in 0..count - 1 {
            self.frame(index);
        }
        self.frame(count - 1)
    }

    /// Ends the scripts, whose finalizers may still print, and then prints the last line.
    fn finish(self, last_line: Option<String>) -> Result<ExitCode> {
        let Self { hud, output, .. } = self;
        let has_failed = hud.has_failed();
        drop(hud);
        if let Some(error) = output.first_error.get() {
            return Err(error.clone());
        }
        if let Some(line) = last_line {
            let line_break = if output.is_mid_line.load(Relaxed) { "\n" } else { "" };
            print(format!("{line_break}{line}\n"))?;
        }
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn view_of(arguments: &OfflineArguments) -> Result<View> {
    let (width, height) = arguments.size;
    View::scaled(width, height, arguments.scale).within(limits::PICTURE_SIDE)
}

fn read_input(path: &Path, store: &Store) -> Result<()> {
    let mut feed = Feed::new(store.clone());
    let result = if path == Path::new("-") {
        feed.replay(std::io::stdin(), STEP)
    } else {
        File::open(path).and_then(|file| feed.replay(file, STEP))
    };
    result.map_err(|cause| Error::io(format!("cannot read {}", path.display()), cause))
}

fn describe(frame: &Frame, draw_calls: u32) -> serde_json::Value {
    json!({
        "glyphs": frame.glyphs(),
        "records": frame.records(),
        "palette": frame.palette(),
        "draw_calls": draw_calls,
        "upload_bytes": frame.upload_bytes(),
    })
}

pub fn check(arguments: &OfflineArguments, options: Options) -> Result<ExitCode> {
    let mut session = Session::start(arguments, options)?;
    let frame = session.frames(arguments.frames.unwrap_or(1));
    let draw_calls = if frame.records() > 0 { 1 } else { 0 };
    let description = describe(frame, draw_calls);
    session.finish(arguments.json.then(|| description.to_string()))
}

pub fn render(
    arguments: &OfflineArguments,
    mut options: Options,
    output: &Path,
    background: Option<Color>,
) -> Result<ExitCode> {
    check_not_read(output, arguments)?;
    let view = view_of(arguments)?;
    let background = background.unwrap_or(Color::TRANSPARENT);
    let mut headless = Headless::new(view.width_px, view.height_px)?;
    options.capacity = headless.capacity();
    let path = output.to_owned();
    options.on_stuck = Some(Arc::new(move |message| {
        // The frame will never end, so the picture has only the banner.
        if let Err(error) = render_banner(&String::from_utf8_lossy(message), view, background, &path) {
            say(error);
        }
        exit_at_once(1)
    }));
    let mut session = Session::start(arguments, options)?;
    let frame = session.frames(arguments.frames.unwrap_or(1));
    let draw_calls = headless.draw(frame, background)?;
    let description = describe(frame, draw_calls);
    write_file(output, &encode_png(&headless.picture())?)?;
    session.finish(arguments.json.then(|| description.to_string()))
}

/// Fails if writing `output` would destroy a script or the input.
fn check_not_read(output: &Path, arguments: &OfflineArguments) -> Result<()> {
    let Ok(real_output) = output.canonicalize() else { return Ok(()) };
    for source in arguments.scripts.iter().chain(&arguments.input) {
        if source.canonicalize().is_ok_and(|real_source| real_source == real_output) {
            let message = format!("{} is one of the files to read; choose another for the picture", output.display());
            return Err(Error::with_kind(ErrorKind::InvalidInput, message));
        }
    }
    Ok(())
}

fn render_banner(message: &str, view: View, background: Color, output: &Path) -> Result<()> {
    let mut hud = Hud::new(Options { on_message: Some(Arc::new(|_| {})), ..Options::default() });
    hud.store().notify(message);
    let mut headless = Headless::new(view.width_px, view.height_px)?;
    headless.draw(hud.frame(view, 0.0), background)?;
    write_file(output, &encode_png(&headless.picture())?)
}

/// How long a part of each frame took, in milliseconds.
#[derive(Default)]
struct Timing {
    median: f64,
    p99: f64,
}

impl Timing {
    fn of(times: &[Duration]) -> Self {
        match Stats::of(times.iter().map(|time| time.as_nanos() as f64 / 1e6)) {
            Some(stats) => Self { median: stats.p50, p99: stats.p99 },
            None => Self::default(),
        }
    }

    fn summary(&self) -> String {
        format!("median {:.3} ms, 99th percentile {:.3} ms", self.median, self.p99)
    }
}

pub fn bench(arguments: &OfflineArguments, mut options: Options) -> Result<ExitCode> {
    let view = view_of(arguments)?;
    let mut headless = Headless::new(view.width_px, view.height_px)?;
    options.capacity = headless.capacity();
    let mut session = Session::start(arguments, options)?;
    let count = arguments.frames.unwrap_or(BENCH_FRAMES);
    let mut submit_times = Vec::new();
    let mut frame_times = Vec::new();
    let mut description = json!({});
    for index in 0..count {
        let start = Instant::now();
        let frame = session.frame(index);
        let draw_calls = headless.draw(frame, Color::TRANSPARENT)?;
        let submit_time = start.elapsed();
        headless.finish();
        frame_times.push(start.elapsed());
        submit_times.push(submit_time);
        if index == count - 1 {
            description = describe(frame, draw_calls);
        }
    }
    let whole = Timing::of(&frame_times);
    let submit = Timing::of(&submit_times);
    if arguments.json {
        description["frame_ms"] = whole.median.into();
        description["frame_p99_ms"] = whole.p99.into();
        description["submit_ms"] = submit.median.into();
        return session.finish(Some(description.to_string()));
    }
    let lines = [
        format!("{count} frames of {} glyphs on {}", description["glyphs"], headless.driver()),
        format!("whole frame: {}", whole.summary()),
        format!("until the draw call returns: {}", submit.summary()),
    ];
    session.finish(Some(lines.join("\n")))
}
