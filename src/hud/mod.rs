//! The sequence of a frame: the host's drawing, each script, toasts, and then errors.

#[cfg(feature = "lua")]
mod error_log;
#[cfg(feature = "lua")]
mod reload;
#[cfg(feature = "lua")]
mod runner;
#[cfg(feature = "lua")]
mod runners;
#[cfg(feature = "lua")]
mod script_list;
#[cfg(feature = "lua")]
mod scripting;
#[cfg(all(feature = "lua", feature = "window"))]
mod stats;
#[cfg(all(feature = "lua", feature = "window"))]
mod worker;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

#[cfg(feature = "lua")]
pub use self::script_list::ScriptStatus;
#[cfg(all(feature = "lua", feature = "window"))]
pub(crate) use self::worker::{FrameSettings, Worker, WorkerOutput};
#[cfg(feature = "lua")]
use self::{runner::Visibility, runners::ScriptRunners, script_list::ScriptList};
use crate::canvas::Canvas;
use crate::error::{Error, Result};
use crate::feed::sample_system;
use crate::frame::Frame;
use crate::geometry::View;
use crate::options::Options;
use crate::store::Store;
use crate::ui::{Banner, Ui};

/// Runs scripts, and makes frames for a [`Renderer`](crate::Renderer) to draw. It needs no GL itself.
///
/// Everything happens on the calling thread, inside the call that asks for a frame. A script that fails or runs away
/// shows a banner, and never makes that call fail.
///
/// ```
/// # #[cfg(feature = "lua")] {
/// use luahud::{Hud, Options, View};
///
/// let mut hud = Hud::new(Options::default());
/// hud.add_source("hud.lua", r#"text(8, 8, hud.get("fps"))"#);
/// hud.store().set("fps", 144);
/// assert_eq!(hud.frame(View::new(640, 480, 1.0), 0.0).glyphs(), 3);
/// # }
/// ```
pub struct Hud {
    #[cfg(feature = "lua")]
    scripts: ScriptRunners,
    ui: Rc<RefCell<Ui>>,
    options: Options,
    /// The last frame that differed from the one before it.
    last_frame: Frame,
    time: f64,
    /// The line that was last reported about the host's own drawing, so that it is not repeated in each frame.
    last_host_report: String,
}

impl Hud {
    /// A HUD with no scripts.
    pub fn new(options: Options) -> Self {
        #[cfg(feature = "lua")]
        return Self::resume(ScriptList::new(&options, || {}), None);
        #[cfg(not(feature = "lua"))]
        Self { ui: new_ui(&options), options, last_frame: Frame::default(), time: 0.0, last_host_report: String::new() }
    }

    /// A HUD that goes on from where another with these scripts left off.
    #[cfg(feature = "lua")]
    fn resume(list: ScriptList, on_stuck: Option<crate::script::StuckHandler>) -> Self {
        let options = list.options.clone();
        let ui = new_ui(&options);
        let scripts = ScriptRunners::new(list, ui.clone(), on_stuck);
        Self { scripts, ui, options, last_frame: Frame::default(), time: 0.0, last_host_report: String::new() }
    }

    /// The values and the log. Clone it to set values from other threads.
    pub fn store(&self) -> &Store {
        &self.options.store
    }

    /// Runs the scripts and returns their frame. `time` is their clock, in seconds.
    pub fn frame(&mut self, view: View, time: f64) -> &Frame {
        self.frame_with(view, time, |_| Ok(()))
    }

    /// As [`frame`](Self::frame), with `draw` going first. Its error shows in a banner, as a script's does.
    pub fn frame_with(&mut self, view: View, time: f64, draw: impl FnOnce(&mut Ui) -> Result<()>) -> &Frame {
        self.begin(view, time);
        let host_result = draw(&mut self.ui());
        self.end(host_result)
    }

    /// Starts a frame, which the host may then draw into.
    pub(crate) fn begin(&mut self, view: View, time: f64) {
        self.time = time;
        let mut ui = self.ui();
        ui.canvas.begin(view, self.options.capacity);
        ui.begin(time);
    }

    pub(crate) fn ui(&self) -> RefMut<'_, Ui> {
        self.ui.borrow_mut()
    }

    /// Runs the scripts, and ends the frame. `host_result` is how the host's own drawing went.
    pub(crate) fn end(&mut self, host_result: Result<()>) -> &Frame {
        self.end_with(host_result, |_| Ok(()))
    }

    /// As [`end`](Self::end), with `draw_on_top` going after the scripts.
    fn end_with(&mut self, host_result: Result<()>, draw_on_top: impl FnOnce(&mut Ui) -> Result<()>) -> &Frame {
        let mut banners = Vec::new();
        let flushed = self.ui().flush();
        if let Err(error) = host_result.and(flushed) {
            banners.push(self.report_host_error(&error));
        }
        #[cfg(feature = "lua")]
        {
            self.scripts.run_frame(self.time, Visibility::Shown);
            self.scripts.add_banners(self.time, &mut banners);
        }
        banners.extend(report_due_notices(&self.options).into_iter().map(Banner::notice));
        let mut ui = self.ui.borrow_mut();
        // These fail only in a frame that is already full, which has been reported.
        let _ = draw_on_top(&mut ui);
        let _ = ui.draw_toasts();
        let _ = ui.draw_banners(&banners);
        ui.canvas.finish(&mut self.last_frame);
        &self.last_frame
    }

    fn report_host_error(&mut self, error: &Error) -> Banner {
        let report = format!("luahud: {error}");
        if report != self.last_host_report {
            self.options.report(&report);
            self.last_host_report = report;
        }
        Banner { heading: Some("the host program".into()), message: error.to_string(), ..Banner::default() }
    }
}

fn new_ui(options: &Options) -> Rc<RefCell<Ui>> {
    sample_system(&options.store, None);
    Rc::new(RefCell::new(Ui::new(Canvas::new(options.capacity), options.store.clone())))
}

/// Reports the store's notices that are due, and returns those to show on screen.
fn report_due_notices(options: &Options) -> Vec<String> {
    let notices = options.store.due_notices();
    report(options, notices.to_report);
    notices.to_show
}

/// Reports the notices that are left at the end, with their final counts.
fn report_last_notices(options: &Options) {
    report(options, options.store.take_unreported());
}

fn report(options: &Options, notices: Vec<String>) {
    for notice in notices {
        options.report(&format!("luahud: {notice}"));
    }
}

impl Drop for Hud {
    fn drop(&mut self) {
        report_last_notices(&self.options);
    }
}
