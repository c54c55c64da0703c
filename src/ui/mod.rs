//! Panels and widgets, on a canvas and a store.
//!
//! A call such as [`Ui::watch`] reads its data at once, and adds a widget to the innermost open panel. When that panel
//! closes, it measures its widgets, fits them to the screen, takes its place at its anchor, and draws them.

mod anchor;
mod banner;
mod bar;
mod chart;
mod graphs;
mod memory;
mod numbers;
mod painter;
mod panel;
mod plot;
mod rows;
mod table;
pub(crate) mod theme;
mod widget;
mod widgets;

pub use self::anchor::Anchor;
use self::anchor::PanelStacks;
pub(crate) use self::banner::Banner;
#[cfg(feature = "lua")]
pub(crate) use self::banner::SourceLine;
pub use self::chart::Graph;
use self::memory::LayoutMemory;
use self::painter::one_line;
use self::panel::OpenPanel;
pub use self::panel::Panel;
use self::widget::Widget;
#[cfg(feature = "lua")]
pub(crate) use self::widgets::MAX_COLUMNS;
pub use self::widgets::TreeRow;
use crate::canvas::Canvas;
use crate::error::{Result, fail};
use crate::geometry::Rect;
use crate::limits;
use crate::store::Store;

const MAX_TOASTS: usize = 8;
/// How long a toast shows if a script or a C host does not say.
#[cfg(feature = "lua")]
pub(crate) const TOAST_SECONDS: f64 = 3.0;

#[derive(Clone)]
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
    /// The panels that are being filled, innermost last.
    open_panels: Vec<OpenPanel>,
    /// This takes the widgets that are outside any panel.
    default_panel: OpenPanel,
    /// The memory that all of those hold.
    open_bytes: usize,
    /// The widgets and panels of this frame.
    widget_count: usize,
    stacks: PanelStacks,
    memory: LayoutMemory,
    toasts: Vec<Toast>,
    time: f64,
}

impl Ui {
    pub(crate) fn new(canvas: Canvas, store: Store) -> Self {
        Self {
            canvas,
            store,
            open_panels: Vec::new(),
            default_panel: OpenPanel::default(),
            open_bytes: 0,
            widget_count: 0,
            stacks: PanelStacks::default(),
            memory: LayoutMemory::default(),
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
        let filled = fill(self);
        let closed = self.close_panel();
        filled.and(closed)
    }

    /// Shows a message at the bottom for some seconds. A later one with the same key replaces it.
    pub fn toast(&mut self, key: &str, text: &str, seconds: f64) {
        let toast = Toast { key: one_line(key), text: one_line(text), until: self.time + seconds };
        match self.toasts.iter_mut().find(|old| old.key == toast.key) {
            Some(old) => *old = toast,
            None => self.toasts.push(toast),
        }
        if self.toasts.len() > MAX_TOASTS {
            self.toasts.remove(0);
        }
    }

    pub(crate) fn begin(&mut self, time: f64) {
        self.time = time;
        self.widget_count = 0;
        self.stacks = PanelStacks::default();
    }

    /// Counts a widget or a panel that holds so many bytes against the limits.
    fn admit(&mut self, bytes: usize) -> Result<()> {
        const CURE: &str = "draw less, or look for an endless loop";
        self.widget_count += 1;
        if self.widget_count > limits::WIDGETS {
            fail!(FrameFull, "more than the limit of {} widgets in one frame; {CURE}", limits::WIDGETS);
        }
        if self.open_bytes + bytes > limits::WIDGET_BYTES {
            fail!(
                FrameFull,
                "more than the limit of {} MiB in the widgets of open panels; {CURE}",
                limits::WIDGET_BYTES >> 20
            );
        }
        self.open_bytes += bytes;
        Ok(())
    }

    fn add(&mut self, widget: Widget) -> Result<()> {
        let bytes = widget.bytes();
        self.admit(bytes)?;
        let panel = self.open_panels.last_mut().unwrap_or(&mut self.default_panel);
        panel.widgets.push(widget);
        panel.bytes += bytes;
        Ok(())
    }

    pub(crate) fn open_panel(&mut self, mut options: Panel) -> Result<()> {
        options.title = options.title.as_deref().map(one_line);
        let bytes = options.title.as_ref().map_or(0, String::len);
        self.admit(bytes)?;
        self.open_panels.push(OpenPanel { options, widgets: Vec::new(), bytes });
        Ok(())
    }

    pub(crate) fn close_panel(&mut self) -> Result<()> {
        match self.open_panels.pop() {
            Some(panel) => self.draw_panel(panel),
            None => Ok(()),
        }
    }

    fn draw_panel(&mut self, panel: OpenPanel) -> Result<()> {
        self.open_bytes -= panel.bytes;
        let Panel { anchor, ref title, .. } = panel.options;
        if panel.widgets.is_empty() && title.is_none() {
            return Ok(());
        }
        let stack = self.stacks.at(anchor);
        stack.count += 1;
        let widths = self.memory.panel_widths.entry((anchor, stack.count, title));
        panel.draw(&mut self.canvas, widths, stack)
    }

    /// Ends one script's or host's part of the frame: draws the panels that it left open, and its default one.
    #[inline]
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.canvas.unclip();
        if self.open_panels.is_empty() && self.default_panel.widgets.is_empty() {
            return Ok(());
        }
        let drawn = self.draw_open_panels();
        // After an error, what is left must not turn up in another script's part.
        self.discard_open_panels();
        drawn
    }

    fn draw_open_panels(&mut self) -> Result<()> {
        while !self.open_panels.is_empty() {
            self.close_panel()?;
        }
        let default_panel = std::mem::take(&mut self.default_panel);
        self.draw_panel(default_panel)
    }

    fn discard_open_panels(&mut self) {
        self.open_panels.clear();
        self.default_panel = OpenPanel::default();
        self.open_bytes = 0;
    }

    pub(crate) fn draw_toasts(&mut self) -> Result<()> {
        let now = self.time;
        self.toasts.retain(|toast| toast.until > now);
        // Panels stack upwards from the bottom, so the newest goes first.
        for index in (0..self.toasts.len()).rev() {
            let text = self.toasts[index].text.clone();
            let wanted_width = self.canvas.measure(&text, &theme::BODY)?.width + 2.0 * theme::PADDING;
            let available_width = (self.canvas.view().size().width - 2.0 * theme::MARGIN).max(0.0);
            let options =
                Panel { anchor: Anchor::Bottom, width: Some(wanted_width.min(available_width)), ..Panel::default() };
            self.panel(options, |ui| ui.text(&text))?;
        }
        Ok(())
    }
}

/// How far a frame had got, to go back to.
#[cfg(feature = "lua")]
pub(crate) struct Mark {
    frame: crate::frame::FrameMark,
    stacks: PanelStacks,
    widget_count: usize,
    toasts: Vec<Toast>,
}

#[cfg(feature = "lua")]
impl Ui {
    pub(crate) fn mark(&self) -> Mark {
        Mark {
            frame: self.canvas.frame.mark(),
            stacks: self.stacks,
            widget_count: self.widget_count,
            toasts: self.toasts.clone(),
        }
    }

    /// Takes back everything that was drawn since the mark, toasts included.
    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.canvas.frame.roll_back(mark.frame);
        self.stacks = mark.stacks;
        self.widget_count = mark.widget_count;
        self.toasts = mark.toasts;
        self.discard_open_panels();
    }

    /// Lets panels shrink again, as they should after a script has changed.
    pub(crate) fn forget_layout(&mut self) {
        self.memory = LayoutMemory::default();
    }
}
