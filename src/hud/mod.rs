//! The sequence of a frame: the host's drawing, each script, toasts, and then errors.

#[cfg(feature = "lua")]
mod faults;
#[cfg(feature = "lua")]
mod scripts;
#[cfg(feature = "lua")]
mod seat;
#[cfg(all(feature = "lua", feature = "window"))]
mod stats;
#[cfg(feature = "lua")]
mod trial;
#[cfg(all(feature = "lua", feature = "window"))]
mod worker;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

#[cfg(feature = "lua")]
pub use self::scripts::ScriptStatus;
#[cfg(feature = "lua")]
use self::scripts::Scripts;
#[cfg(all(feature = "lua", feature = "window"))]
pub(crate) use self::worker::{FrameSettings, Worker};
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
    scripts: Scripts,
    ui: Rc<RefCell<Ui>>,
    options: Options,
    /// The last frame that differed from the one before it.
    last: Frame,
    time: f64,
    /// What the host's own drawing last failed with.
    host_error: Option<Error>,
}

impl Hud {
    /// A HUD with no scripts.
    pub fn new(options: Options) -> Self {
        #[cfg(feature = "lua")]
        return Self::resume(scripts::Cast::new(&options, || {}), None);
        #[cfg(not(feature = "lua"))]
        Self { ui: new_ui(&options), options, last: Frame::default(), time: 0.0, host_error: None }
    }

    /// A HUD that goes on from where another with these scripts left off.
    #[cfg(feature = "lua")]
    fn resume(cast: scripts::Cast, rescue: Option<crate::script::Rescue>) -> Self {
        let (ui, options) = (new_ui(&cast.options), cast.options.clone());
        Self {
            scripts: Scripts::new(cast, &ui, rescue),
            ui,
            options,
            last: Frame::default(),
            time: 0.0,
            host_error: None,
        }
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
        let drawn = draw(&mut self.ui());
        self.end(drawn)
    }

    pub(crate) fn begin(&mut self, view: View, time: f64) {
        self.time = time;
        let mut ui = self.ui();
        ui.canvas.begin(view, self.options.capacity);
        ui.begin(time);
    }

    pub(crate) fn ui(&self) -> RefMut<'_, Ui> {
        self.ui.borrow_mut()
    }

    /// `drawn` is how the host's own drawing went.
    pub(crate) fn end(&mut self, drawn: Result<()>) -> &Frame {
        self.end_under(drawn, |_| Ok(()))
    }

    /// As [`end`](Self::end), with `top` drawn over the scripts.
    fn end_under(&mut self, drawn: Result<()>, top: impl FnOnce(&mut Ui) -> Result<()>) -> &Frame {
        let mut banners = Vec::new();
        let flushed = self.ui().flush();
        if let Err(cause) = drawn.and(flushed) {
            banners.push(Banner {
                heading: Some("the host program".into()),
                message: cause.to_string(),
                ..Banner::default()
            });
            if self.host_error.replace(cause.clone()).is_none_or(|before| before != cause) {
                self.options.say(&format!("luahud: {cause}"));
            }
        }
        #[cfg(feature = "lua")]
        self.scripts.run(self.time, Some(&mut banners));
        banners.extend(self.report_notices(false).into_iter().map(Banner::notice));
        let mut ui = self.ui.borrow_mut();
        // These fail only in a frame that is already full, which has been reported.
        let _ = top(&mut ui);
        let _ = ui.draw_toasts();
        let _ = ui.draw_banners(&banners);
        ui.canvas.finish(&mut self.last);
        &self.last
    }

    /// Returns those to show.
    fn report_notices(&self, is_last: bool) -> Vec<String> {
        let due = self.options.store.due_notices(is_last);
        due.to_report.iter().for_each(|notice| self.options.say(&format!("luahud: {notice}")));
        due.to_show
    }
}

fn new_ui(options: &Options) -> Rc<RefCell<Ui>> {
    sample_system(&options.store, None);
    Rc::new(RefCell::new(Ui::new(Canvas::new(options.capacity), options.store.clone())))
}

impl Drop for Hud {
    fn drop(&mut self) {
        self.report_notices(true);
    }
}
