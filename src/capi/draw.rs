//! Drawing and widgets, between `luahud_begin` and `luahud_end`.

use super::{luahud, luahud_status, luahud_string, null, slice, with_inner};
use crate::error::Result;
use crate::ui::theme;
use crate::{Align, Color, Corners, Font, Graph, Outline, Panel, Rect, Style, Ui};

#[inline(always)]
fn with_ui(hud: Option<&luahud>, draw: impl FnOnce(&mut Ui) -> Result<()>) -> luahud_status {
    with_inner(hud, |inner| draw(&mut inner.hud()?.ui()))
}

/// How text looks. Zero is the default of every field, and so is a NULL style.
#[repr(C)]
pub struct luahud_style {
    /// 0 is the built-in monospace font and 1 the proportional one. luahud_font gives others.
    pub font: u32,
    /// The em in logical pixels. Default: 14.
    pub size: f32,
    /// The width at which lines break.
    pub wrap: f32,
    /// A colour behind the text.
    pub background: u32,
    /// 400 is regular and 700 bold.
    pub weight: u16,
    /// Whether each line starts at x (0), has its middle there (1), or ends there (2).
    pub align: u8,
    /// Whether the text slants.
    pub italic: bool,
    /// Leaves out the thin dark edge.
    pub no_outline: bool,
}

#[inline(always)]
fn to_style(style: Option<&luahud_style>) -> Style {
    style.map_or(Style::DEFAULT, |style| Style {
        font: Font(style.font),
        size: (style.size != 0.0).then_some(style.size),
        outline: if style.no_outline { Outline::None } else { Outline::Dark },
        weight: if style.weight == 0 { Style::DEFAULT.weight } else { style.weight },
        italic: style.italic,
        background: (style.background != 0).then_some(Color(style.background)),
        align: [Align::Left, Align::Center, Align::Right][usize::from(style.align.min(2))],
        wrap: (style.wrap != 0.0).then_some(style.wrap),
        ..Style::DEFAULT
    })
}

/// Finds a font by its family or its path. This and all that follow go between luahud_begin and luahud_end.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_font(hud: Option<&luahud>, name: luahud_string, font: Option<&mut u32>) -> luahud_status {
    with_ui(hud, |ui| {
        *font.ok_or_else(|| null("the place for the font"))? = ui.canvas.font(&name.text("the name")?)?.0;
        Ok(())
    })
}

/// Draws UTF-8 text. Coordinates are logical pixels from the top left, and colours are 0xRRGGBBAA.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_text(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    text: luahud_string,
    color: u32,
    style: Option<&luahud_style>,
) -> luahud_status {
    with_ui(hud, |ui| ui.canvas.text(x, y, text.bytes("the text")?, Color(color), &to_style(style)).map(drop))
}

/// Draws count numbers in a format of %d, %x, %f and %g, at a fraction of the cost of snprintf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_textf(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    color: u32,
    style: Option<&luahud_style>,
    format: luahud_string,
    numbers: *const f64,
    count: usize,
) -> luahud_status {
    with_ui(hud, |ui| {
        // SAFETY: the host gives that many numbers.
        let numbers = unsafe { slice(numbers, count, "numbers") }?;
        ui.canvas.textf(x, y, Color(color), &to_style(style), format.bytes("the format")?, numbers).map(drop)
    })
}

/// Fills a rectangle, with corners of this radius.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_rect(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    color: u32,
    radius: f64,
) -> luahud_status {
    with_ui(hud, |ui| {
        ui.canvas.rect_with(Rect::new(x, y, width, height), Color(color), Corners { radius, stroke: 0.0 })
    })
}

/// Draws a line.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_line(
    hud: Option<&luahud>,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    color: u32,
    width: f64,
) -> luahud_status {
    with_ui(hud, |ui| ui.canvas.line([x1, y1], [x2, y2], Color(color), width))
}

/// Draws a circle: filled if stroke is 0, or else only an edge of that width.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_circle(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    radius: f64,
    color: u32,
    stroke: f64,
) -> luahud_status {
    with_ui(hud, |ui| ui.canvas.circle(x, y, radius, Color(color), stroke))
}

/// Starts a panel at an anchor such as "top-right". Both strings may be NULL. A widget outside a panel goes into a
/// default one.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_panel_begin(
    hud: Option<&luahud>,
    anchor: luahud_string,
    title: luahud_string,
) -> luahud_status {
    with_ui(hud, |ui| {
        let anchor = anchor.optional().map(|name| name.parse()).transpose()?.unwrap_or_default();
        ui.open_panel(Panel { anchor, title: title.optional(), ..Panel::default() })
    })
}

/// Draws the panel.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_panel_end(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, Ui::close_panel)
}

/// A widget of text. The colour 0 is the usual one.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_label(hud: Option<&luahud>, text: luahud_string, color: u32) -> luahud_status {
    with_ui(hud, |ui| ui.label(&text.text("the text")?, if color == 0 { theme::TEXT } else { Color(color) }))
}

/// A name and a number.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_value(hud: Option<&luahud>, name: luahud_string, value: f64) -> luahud_status {
    with_ui(hud, |ui| ui.value(&name.text("the name")?, value))
}

/// The keys that match a glob, with their values.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_watch(hud: Option<&luahud>, glob: luahud_string) -> luahud_status {
    with_ui(hud, |ui| ui.watch(&glob.text("the glob")?))
}

/// A graph of a key, with a line at budget unless that is 0.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_graph(hud: Option<&luahud>, key: luahud_string, budget: f64) -> luahud_status {
    with_ui(hud, |ui| {
        ui.graph(&[key.text("the key")?], Graph { budget: (budget != 0.0).then_some(budget), ..Graph::default() })
    })
}

/// How the recent numbers of a key are spread.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_histogram(hud: Option<&luahud>, key: luahud_string) -> luahud_status {
    with_ui(hud, |ui| ui.histogram(&key.text("the key")?, Graph::default()))
}

/// A value out of max, as a bar.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_bar(hud: Option<&luahud>, name: luahud_string, value: f64, max: f64) -> luahud_status {
    with_ui(hud, |ui| ui.bar(&name.text("the name")?, Some(value), (max != 0.0).then_some(max)))
}

/// The last lines of the log.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_log(hud: Option<&luahud>, count: usize) -> luahud_status {
    with_ui(hud, |ui| ui.log(count))
}

/// A thin rule.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_separator(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, Ui::separator)
}
