//! Panels and widgets, on a canvas and a store.

mod banner;
mod brush;
mod chart;
mod numbers;
mod panel;
mod rows;
mod table;
pub(crate) mod theme;
mod widgets;

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::banner::Banner;
pub use self::chart::Graph;
pub use self::panel::{Anchor, Panel};
use self::panel::{Open, Stack, Widget, Widths};
#[cfg(feature = "lua")]
pub(crate) use self::widgets::MAX_COLUMNS;
pub use self::widgets::TreeRow;
use crate::canvas::Canvas;
use crate::error::{Error, Result, error};
use crate::geometry::Rect;
use crate::limits;
use crate::store::Store;

const MAX_TOASTS: usize = 8;
/// Entries in each of the tables that keep layouts still.
const MAX_REMEMBERED: usize = 10_000;

struct Toast {
    key: String,
    text: String,
    until: f64,
}

/// Draws panels of widgets that show a [`Store`].
///
/// A widget outside a panel goes into a default one at the top left. A key with no data yet shows as waiting.
///
/// ```
/// use luahud::{Anchor, Graph, Hud, Options, Panel, View};
///
/// let mut hud = Hud::new(Options::default());
/// hud.store().set("frame_ms", 16.4);
/// let frame = hud.frame_with(View::new(640, 480, 1.0), 0.0, |ui| {
///     ui.panel(Panel { anchor: Anchor::TopRight, ..Panel::default() }, |ui| {
///         ui.graph(&["frame_ms"], Graph { budget: Some(16.7), ..Graph::default() })?;
///         ui.watch("player.*")
///     })
/// });
/// assert!(frame.glyphs() > 0);
/// ```
pub struct Ui {
    pub(crate) canvas: Canvas,
    pub(crate) store: Store,
    /// Panels that are being filled, innermost last.
    open: Vec<Open>,
    loose: Open,
    widget_count: usize,
    stacks: Stacks,
    widths: FxHashMap<u64, Widths>,
    /// The most decimals that each name has needed, and the most that each table's column or bar has reached.
    decimals: FxHashMap<u64, usize>,
    columns: FxHashMap<u64, table::Column>,
    bar_powers: FxHashMap<u64, f64>,
    toasts: Vec<Toast>,
    time: f64,
}

/// The panels of this frame at each anchor.
#[derive(Clone, Copy, Default)]
struct Stacks([Stack; 9]);

impl Stacks {
    /// The left and right of the gap between the panels in the top corners.
    fn free_top(&self, screen_width: f64) -> (f64, f64) {
        (self.0[Anchor::TopLeft as usize].across, screen_width - self.0[Anchor::TopRight as usize].across)
    }
}

/// The entry for `id` in one of the tables that keep layouts still.
fn remembered<T: Default>(table: &mut FxHashMap<u64, T>, id: impl Hash) -> &mut T {
    if table.len() > MAX_REMEMBERED {
        table.clear();
    }
    table.entry(FxBuildHasher.hash_one(id)).or_default()
}

fn too_many_widgets() -> Error {
    error!(
        FrameFull,
        "more than the limit of {} widgets in one frame; draw less, or look for an endless loop",
        limits::WIDGETS
    )
}

impl Ui {
    pub(crate) fn new(canvas: Canvas, store: Store) -> Self {
        Self {
            canvas,
            store,
            open: Vec::new(),
            loose: Open::default(),
            widget_count: 0,
            stacks: Stacks::default(),
            widths: FxHashMap::default(),
            decimals: FxHashMap::default(),
            columns: FxHashMap::default(),
            bar_powers: FxHashMap::default(),
            toasts: Vec::new(),
            time: 0.0,
        }
    }

    /// The canvas, for text and shapes. A panel is drawn when it closes, so it covers what was drawn before then.
    pub fn canvas(&mut self) -> &mut Canvas {
        &mut self.canvas
    }

    /// The values and the log that widgets show.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// As [`Canvas::clip`], for panels too.
    pub fn clip<T>(&mut self, rect: Rect, draw: impl FnOnce(&mut Self) -> T) -> T {
        self.canvas.push_clip(rect);
        let result = draw(self);
        self.canvas.pop_clip();
        result
    }

    /// Stacks the widgets that `fill` adds in a panel that sizes itself to them.
    pub fn panel(&mut self, options: Panel, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.open_panel(options)?;
        fill(self).and(self.close_panel())
    }

    /// Shows a message at the bottom for some seconds. A later one with the same key replaces it.
    pub fn toast(&mut self, key: &str, text: &str, seconds: f64) {
        let toast = Toast { key: brush::one_line(key), text: brush::one_line(text), until: self.time + seconds };
        match self.toasts.iter_mut().find(|old| old.key == toast.key) {
            Some(old) => *old = toast,
            None => self.toasts.push(toast),
        }
        self.toasts.drain(..self.toasts.len().saturating_sub(MAX_TOASTS));
    }

    pub(crate) fn begin(&mut self, time: f64) {
        (self.time, self.widget_count, self.stacks) = (time, 0, Stacks::default());
    }

    fn count_widget(&mut self) -> Result<()> {
        self.widget_count += 1;
        if self.widget_count > limits::WIDGETS { Err(too_many_widgets()) } else { Ok(()) }
    }

    pub(crate) fn open_panel(&mut self, mut options: Panel) -> Result<()> {
        self.count_widget()?;
        options.title = options.title.as_deref().map(brush::one_line);
        self.open.push(Open { options, widgets: Vec::new() });
        Ok(())
    }

    pub(crate) fn close_panel(&mut self) -> Result<()> {
        self.open.pop().map_or(Ok(()), |panel| self.draw_panel(&panel))
    }

    fn draw_panel(&mut self, panel: &Open) -> Result<()> {
        if panel.widgets.is_empty() && panel.options.title.is_none() {
            return Ok(());
        }
        let anchor = panel.options.anchor;
        let stack = &mut self.stacks.0[anchor as usize];
        stack.count += 1;
        let widths = remembered(&mut self.widths, (anchor, stack.count, &panel.options.title));
        panel.draw(&mut self.canvas, widths, stack)
    }

    fn add(&mut self, widget: Widget) -> Result<()> {
        self.count_widget()?;
        self.open.last_mut().unwrap_or(&mut self.loose).widgets.push(widget);
        Ok(())
    }

    /// Ends one script's or host's part of the frame: draws the panels that it left open, and its default one.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.canvas.unclip();
        while !self.open.is_empty() {
            self.close_panel()?;
        }
        if self.loose.widgets.is_empty() {
            return Ok(());
        }
        let loose = std::mem::take(&mut self.loose);
        self.draw_panel(&loose)
    }

    pub(crate) fn draw_toasts(&mut self) -> Result<()> {
        let now = self.time;
        self.toasts.retain(|toast| toast.until > now);
        for index in (0..self.toasts.len()).rev() {
            let text = self.toasts[index].text.clone();
            let width = self.canvas.measure(&text, &theme::BODY)?.width + 2.0 * theme::PADDING;
            let width = Some(width.min(self.canvas.view().size().width - 2.0 * theme::MARGIN));
            self.panel(Panel { anchor: Anchor::Bottom, width, ..Panel::default() }, |ui| ui.label(&text, theme::TEXT))?;
        }
        Ok(())
    }
}

/// How far a frame had got, to go back to.
#[cfg(feature = "lua")]
#[derive(Clone, Copy)]
pub(crate) struct Mark(crate::frame::FrameMark, Stacks, usize);

#[cfg(feature = "lua")]
impl Ui {
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.canvas.frame.mark(), self.stacks, self.widget_count)
    }

    /// Takes back everything that was drawn since the mark.
    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.canvas.frame.roll_back(mark.0);
        (self.stacks, self.widget_count) = (mark.1, mark.2);
        self.open.clear();
        self.loose.widgets.clear();
    }

    /// Lets panels shrink again, as they should after a script has changed.
    pub(crate) fn forget_layout(&mut self) {
        self.widths.clear();
        self.decimals.clear();
        self.columns.clear();
        self.bar_powers.clear();
    }
}
