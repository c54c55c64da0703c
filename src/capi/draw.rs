//! Text, shapes and images, between `luahud_begin` and `luahud_end`.

use super::{luahud, luahud_status, luahud_string, null, slice, with_inner, with_ui};
use crate::{Align, Color, Corners, Font, Image, Kerning, Outline, Rect, Sheet, Style};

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

/// Makes a font from a PNG grid of equal cells, the first of which is the code point first. With kerned, cells close up
/// until they would touch in one of three bands.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_sheet(
    hud: Option<&luahud>,
    path: luahud_string,
    columns: u32,
    rows: u32,
    first: u32,
    kerned: bool,
    font: Option<&mut u32>,
) -> luahud_status {
    with_ui(hud, |ui| {
        let kerning = if kerned { Kerning::Zones(Default::default()) } else { Kerning::None };
        let sheet = Sheet { image: path.path()?.into(), columns, rows, first, kerning };
        *font.ok_or_else(|| null("the place for the font"))? = ui.canvas.sheet(&sheet)?.0;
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
    with_ui(hud, |ui| ui.canvas.polyline(unsafe { slice(points.cast(), count, "points") }?, Color(color), width))
}

/// Draws a PNG file, multiplied by color. A side that is 0 keeps its proportions. The file is read only once.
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
    with_inner(hud, |inner| {
        let name = path.bytes("the path")?;
        let image = match inner.images.get(name) {
            Some(image) => image.clone(),
            None => inner.images.entry(name.into()).or_insert(Image::open(path.path()?)?).clone(),
        };
        let size = image.size((width != 0.0).then_some(width), (height != 0.0).then_some(height));
        inner.hud()?.ui().canvas.image(Rect::new(x, y, size.width, size.height), &image, Color(color))
    })
}

/// Keeps what is drawn inside a rectangle, until luahud_clip_end or luahud_end. Clips nest.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_clip_begin(hud: Option<&luahud>, x: f64, y: f64, width: f64, height: f64) -> luahud_status {
    with_ui(hud, |ui| {
        ui.canvas.push_clip(Rect::new(x, y, width, height));
        Ok(())
    })
}

/// Ends the innermost clip.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_clip_end(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, |ui| {
        ui.canvas.pop_clip();
        Ok(())
    })
}
