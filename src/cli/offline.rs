//! `render`, `check` and `bench`: frames on a simulated clock, with no display.

use std::fs::File;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use luahud::feed::Feed;
use luahud::{Color, Error, Frame, Headless, Hud, Options, Result, Stats, Store, View, limits};
use serde_json::json;

use super::args::Offline;
use super::{png, print, say, write_file};

const STEP: f64 = 1.0 / 60.0;
const BENCH_FRAMES: u32 = 300;

struct Session {
    hud: Hud,
    view: View,
    /// The store's time at the first frame.
    start: f64,
    /// Whether a script has left a line of output open.
    is_mid_line: Arc<AtomicBool>,
}

impl Offline {
    fn view(&self) -> Result<View> {
        View::scaled(self.size.0, self.size.1, self.scale).within(limits::PICTURE_SIDE)
    }

    fn start_with_gl(&self, options: Options) -> Result<(Headless, Session)> {
        let headless = self.view().and_then(|view| Headless::new(view.width_px, view.height_px))?;
        self.start(Options { capacity: headless.capacity(), ..options }).map(|session| (headless, session))
    }

    fn start(&self, options: Options) -> Result<Session> {
        let (view, store) = (self.view()?, Store::simulated());
        if let Some(path) = &self.input {
            let mut feed = Feed::new(store.clone());
            let read = if path == Path::new("-") {
                feed.replay(std::io::stdin(), STEP)
            } else {
                File::open(path).and_then(|file| feed.replay(file, STEP))
            };
            read.map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
        }
        let (start, is_mid_line) = (store.now(), Arc::new(AtomicBool::new(false)));
        let for_print = is_mid_line.clone();
        let on_print = Arc::new(move |text: &[u8]| {
            if let Some(&last) = text.last() {
                for_print.store(last != b'\n', Relaxed);
            }
            print(text);
        });
        let mut hud = Hud::new(Options {
            store,
            watch: false,
            on_print: Some(on_print),
            on_stuck: options.on_stuck.clone().or(Some(Arc::new(|_| give_up()))),
            ..options
        });
        self.scripts.iter().for_each(|script| hud.add_script(script));
        Ok(Session { hud, view, start, is_mid_line })
    }
}

/// Ends the process from the watchdog's thread.
#[allow(unsafe_code)]
fn give_up() -> ! {
    // SAFETY: ending the process at once is always sound. Exit handlers could wait for a lock that the script holds.
    unsafe { libc::_exit(1) }
}

impl Session {
    fn frame(&mut self, index: u32) -> &Frame {
        let time = f64::from(index) * STEP;
        self.hud.store().set_time(self.start + time);
        self.hud.frame(self.view, time)
    }

    /// Runs so many frames, and returns the last.
    fn frames(&mut self, count: u32) -> &Frame {
        (0..count - 1).for_each(|index| _ = self.frame(index));
        self.frame(count - 1)
    }

    /// Ends the scripts, whose finalizers may still print, and then prints the last line.
    fn finish(self, last_line: Option<String>) -> ExitCode {
        let Self { hud, is_mid_line, .. } = self;
        let has_failed = hud.has_failed();
        drop(hud);
        if let Some(line) = last_line {
            print(format!("{}{line}\n", if is_mid_line.load(Relaxed) { "\n" } else { "" }));
        }
        if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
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

pub fn check(run: &Offline, options: Options) -> Result<ExitCode> {
    let mut session = run.start(options)?;
    let frame = session.frames(run.frames.unwrap_or(1));
    let description = describe(frame, (frame.records() > 0).into());
    Ok(session.finish(run.json.then(|| description.to_string())))
}

pub fn render(run: &Offline, options: Options, output: &Path, background: Option<Color>) -> Result<ExitCode> {
    let identity = |path: &Path| path.canonicalize().ok();
    if run
        .scripts
        .iter()
        .chain(&run.input)
        .any(|source| identity(output).is_some_and(|output| Some(output) == identity(source)))
    {
        return Err(Error::new(format!(
            "{} is one of the files to read; choose another for the picture",
            output.display()
        )));
    }
    let (view, path, background) = (run.view()?, output.to_owned(), background.unwrap_or(Color::TRANSPARENT));
    let on_stuck = Arc::new(move |message: &[u8]| {
        // The frame will never end, so the picture has only the banner.
        let mut hud = Hud::new(Options { on_message: Some(Arc::new(|_| {})), ..Options::default() });
        hud.store().notify(&String::from_utf8_lossy(message));
        let written = Headless::new(view.width_px, view.height_px).and_then(|mut headless| {
            headless.draw(hud.frame(view, 0.0), background)?;
            write_file(&path, &png(&headless.picture())?)
        });
        written.unwrap_or_else(say);
        give_up()
    });
    let (mut headless, mut session) = run.start_with_gl(Options { on_stuck: Some(on_stuck), ..options })?;
    let frame = session.frames(run.frames.unwrap_or(1));
    let description = describe(frame, headless.draw(frame, background)?);
    write_file(output, &png(&headless.picture())?)?;
    Ok(session.finish(run.json.then(|| description.to_string())))
}

pub fn bench(run: &Offline, options: Options) -> Result<ExitCode> {
    let (mut headless, mut session) = run.start_with_gl(options)?;
    let (count, mut times, mut description) = (run.frames.unwrap_or(BENCH_FRAMES), Vec::new(), json!({}));
    for index in 0..count {
        let start = Instant::now();
        let frame = session.frame(index);
        let draw_calls = headless.draw(frame, Color::TRANSPARENT)?;
        let submitted = start.elapsed();
        headless.finish();
        times.push([submitted, start.elapsed()].map(|time| time.as_nanos() as f64 / 1e6));
        if index == count - 1 {
            description = describe(frame, draw_calls);
        }
    }
    let [submit, whole] = [0, 1].map(|which| {
        Stats::of(times.iter().map(|pair| pair[which])).map_or((0.0, 0.0), |stats| (stats.p50, stats.p99))
    });
    let summary = format!(
        "{count} frames of {} glyphs on {}\nwhole frame: median {:.3} ms, 99th percentile {:.3} ms\nuntil the draw call returns: median {:.3} ms, 99th percentile {:.3} ms",
        description["glyphs"],
        headless.driver(),
        whole.0,
        whole.1,
        submit.0,
        submit.1
    );
    (description["frame_ms"], description["frame_p99_ms"], description["submit_ms"]) =
        (whole.0.into(), whole.1.into(), submit.0.into());
    Ok(session.finish(Some(if run.json { description.to_string() } else { summary })))
}
