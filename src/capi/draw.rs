//! Text, shapes and images, between `luahud_begin` and `luahud_end`.

use super::abi::{HostStruct, unless_zero};
use super::handle::{luahud, non_null, with_state, with_ui};
use super::pointers::{luahud_string, slice};
use super::status::luahud_status;
use crate::error::{Result, fail};
use crate::{Align, Color, Corners, Font, Image, Outline, Rect, Style};

/// How text looks. Zero is the default of every field, and so is a NULL style.
#[repr(C)]
pub struct luahud_style {
    /// 0 is the built-in monospace font and 1 the proportional one. luahud_font and luahud_sheet give others.
    pub font: u32,
    /// The em in logical pixels. Default: 14. For a sheet, its cells' height, and by default their own.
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
    /// Leaves out the thin edge.
    pub no_outline: bool,
    /// The colour of that edge. Default: a dark one. This field and the next two came with ABI version 2.
    pub outline: u32,
    /// Added between glyphs. It may be negative.
    pub spacing: f32,
    /// In pixels, or below 4 a multiple of the font's own.
    pub line_height: f32,
}

// SAFETY: every field is a number or a boolean, and an offset is within the struct.
unsafe impl HostStruct for luahud_style {
    #[inline(always)]
    fn size_in(version: u32) -> usize {
        if version < 2 { std::mem::offset_of!(Self, outline) } else { size_of::<Self>() }
    }
}

/// # Safety
///
/// `style` must be null, or point to a style of the host's version.
#[inline(always)]
unsafe fn read_style(hud: Option<&luahud>, style: *const luahud_style) -> Result<Style> {
    if style.is_null() {
        return Ok(Style::DEFAULT);
    }
    // SAFETY: the caller makes the same promise.
    let style = unsafe { non_null(hud)?.abi.read(style) };
    Ok(Style {
        font: Font(style.font),
        size: unless_zero(style.size),
        outline: match style.outline {
            _ if style.no_outline => Outline::None,
            0 => Outline::Dark,
            color => Outline::Color(Color(color)),
        },
        weight: unless_zero(style.weight).unwrap_or(Style::DEFAULT.weight),
        italic: style.italic,
        background: unless_zero(style.background).map(Color),
        align: match style.align {
            0 => Align::Left,
            1 => Align::Center,
            2 => Align::Right,
            other => fail!(InvalidInput, "the style's align is {other}; use 0, 1 or 2"),
        },
        wrap: unless_zero(style.wrap),
        spacing: style.spacing,
        line_height: unless_zero(style.line_height),
    })
}

/// Draws UTF-8 text. Coordinates are logical pixels from the top left, and colours are 0xRRGGBBAA.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_text(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    text: luahud_string,
    color: u32,
    style: *const luahud_style,
) -> luahud_status {
    with_ui(hud, |ui| {
        // SAFETY: the host gives a style of its version.
        let style = unsafe { read_style(hud, style) }?;
        ui.canvas().text(x, y, text.bytes("the text")?, Color(color), &style)?;
        Ok(())
    })
}

/// Draws count numbers in a format of %d, %x, %f and %g, at a fraction of the cost of snprintf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_textf(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    color: u32,
    style: *const luahud_style,
    format: luahud_string,
    numbers: *const f64,
    count: usize,
) -> luahud_status {
    with_ui(hud, |ui| {
        // SAFETY: the host gives a style of its version.
        let style = unsafe { read_style(hud, style) }?;
        // SAFETY: the host gives that many numbers.
        let numbers = unsafe { slice(numbers, count, "numbers") }?;
        ui.canvas().textf(x, y, Color(color), &style, format.bytes("the format")?, numbers)?;
        Ok(())
    })
}

/// Gives the size that luahud_text would draw. Either of width and height may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_measure(
    hud: Option<&luahud>,
    text: luahud_string,
    style: *const luahud_style,
    width: Option<&mut f64>,
    height: Option<&mut f64>,
) -> luahud_status {
    with_ui(hud, |ui| {
        // SAFETY: the host gives a style of its version.
        let style = unsafe { read_style(hud, style) }?;
        let size = ui.canvas().measure(text.bytes("the text")?, &style)?;
        if let Some(width) = width {
            *width = size.width;
        }
        if let Some(height) = height {
            *height = size.height;
        }
        Ok(())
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
    let rect = Rect::new(x, y, width, height);
    with_ui(hud, |ui| ui.canvas().rect_with(rect, Color(color), Corners { radius, stroke: 0.0 }))
}

/// Draws only the edge of that rectangle, this wide, inside its sides.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_rect_stroke(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    color: u32,
    radius: f64,
    stroke: f64,
) -> luahud_status {
    let rect = Rect::new(x, y, width, height);
    with_ui(hud, |ui| ui.canvas().rect_with(rect, Color(color), Corners { radius, stroke }))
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
    with_ui(hud, |ui| ui.canvas().line([x1, y1], [x2, y2], Color(color), width))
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
    with_ui(hud, |ui| ui.canvas().circle(x, y, radius, Color(color), stroke))
}

/// Draws lines through count points, each of which is an x and then a y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_polyline(
    hud: Option<&luahud>,
    points: *const f64,
    count: usize,
    color: u32,
    width: f64,
) -> luahud_status {
    // SAFETY: the host gives that many points.
    with_ui(hud, |ui| ui.canvas().polyline(unsafe { slice(points.cast(), count, "points") }?, Color(color), width))
}

/// Makes an image from a copy of these pixels, which luahud_image then draws for this name. They are red, green, blue
/// and straight alpha, top row first. It replaces an image of the same name, and needs no frame to be under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_add_image(
    hud: Option<&luahud>,
    name: luahud_string,
    width: u32,
    height: u32,
    pixels: *const u8,
) -> luahud_status {
    with_state(hud, |state| {
        let Some(size) = (width as usize * height as usize).checked_mul(4) else {
            fail!(LimitExceeded, "an image of {width}x{height} is too large");
        };
        // SAFETY: the host gives that many pixels.
        let image = Image::from_rgba(width, height, unsafe { slice(pixels, size, "pixels") }?)?;
        state.images.insert(name.bytes("the name")?.into(), image);
        Ok(())
    })
}

/// Draws a PNG file, or an image from luahud_add_image, multiplied by color. A side that is 0 keeps its proportions. A
/// file is read only once.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_image(
    hud: Option<&luahud>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    path: luahud_string,
    color: u32,
) -> luahud_status {
    with_state(hud, |state| {
        let name = path.bytes("the path")?;
        let image = match state.images.get(name) {
            Some(image) => image.clone(),
            None => state.images.entry(name.into()).or_insert(Image::open(path.path()?)?).clone(),
        };
        let size = image.size(unless_zero(width), unless_zero(height));
        state.hud_in_frame()?.ui().canvas().image(Rect::new(x, y, size.width, size.height), &image, Color(color))
    })
}

/// Keeps what is drawn inside a rectangle, until luahud_clip_end or luahud_end. Clips nest.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_clip_begin(hud: Option<&luahud>, x: f64, y: f64, width: f64, height: f64) -> luahud_status {
    with_ui(hud, |ui| {
        ui.canvas().push_clip(Rect::new(x, y, width, height));
        Ok(())
    })
}

/// Ends the innermost clip.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_clip_end(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, |ui| {
        ui.canvas().pop_clip();
        Ok(())
    })
}
