//! Text, shapes and images.

use std::any::Any;
use std::path::Path;
use std::rc::Rc;

use super::format;
use super::list::bindings;
use crate::canvas::Corners;
use crate::color::Color;
use crate::error::{Result, error, fail};
use crate::geometry::{Rect, Size};
use crate::script::raw::{LuaValue, Return};
use crate::script::runtime::Call;
use crate::text::{Font, Sheet, Style};

bindings! {
    /// Draws any value as `tostring` would show it, with line breaks, tabs and ANSI colours. `x, y` is the top left of
    /// the first line. Bad UTF-8 shows as U+FFFD.
    "text"(x: "number", y: "number", value: "any", [color]: "Color", [style]: "Style")
        -> (width: "number", height: "number") => text, rust: "Canvas::text", c: "luahud_text";
    /// Draws the text of `string.format`, with no Lua string made. `%d` cuts a fraction, and `nil` for a number shows
    /// as `--`.
    "textf"(x: "number", y: "number", color: "Color?", [style]: "Style", format: "string", ...: "any")
        -> (width: "number", height: "number") => textf, rust: "Canvas::textf", c: "luahud_textf";
    /// Measures what `text` would draw.
    "measure"(value: "any", [style]: "Style")
        -> (width: "number", height: "number") => measure, rust: "Canvas::measure", c: "luahud_measure";
    /// Makes a style once. A plain table works wherever a style does, more slowly.
    "style"(fields: "StyleFields") -> (style: "MadeStyle") => style, rust: "Canvas::font", c: "luahud_font";
    /// Makes a font from a grid of bitmaps.
    "sheet"(fields: "SheetFields") -> (font: "Sheet")
        => sheet, rust: "Canvas::sheet", c: "luahud_sheet luahud_sheet_with_zones";
    /// Makes a colour from components between 0 and 1.
    "rgba"(r: "number", g: "number", b: "number", [a]: "number") -> (color: "integer") => rgba;
    /// Draws a rectangle whose sides land on whole pixels. With `stroke`, only an edge of that width is drawn, inside
    /// them.
    "rect"(x: "number", y: "number", w: "number", h: "number", color: "Color",
        [options]: "{ radius?: number, stroke?: number }")
        => rect, rust: "Canvas::rect Canvas::rect_with", c: "luahud_rect luahud_rect_stroke";
    /// Draws a circle. With `stroke`, only an edge of that width is drawn.
    "circle"(x: "number", y: "number", r: "number", color: "Color", [options]: "{ stroke?: number }")
        => circle, rust: "Canvas::circle", c: "luahud_circle";
    /// Draws a line. A level or upright one lands on whole pixels. Any other is antialiased.
    "line"(x1: "number", y1: "number", x2: "number", y2: "number", color: "Color", [width]: "number")
        => line, rust: "Canvas::line", c: "luahud_line";
    /// Draws lines through the points `{ x1, y1, x2, y2, ... }`. A NaN leaves a gap.
    "polyline"(points: "number[]", color: "Color", [width]: "number")
        => polyline, rust: "Canvas::polyline", c: "luahud_polyline";
    /// Draws a PNG file. With one of the two sizes, it keeps its proportions.
    "image"(x: "number", y: "number", path: "string", [options]: "{ width?: number, height?: number, color?: Color }")
        -> (width: "number", height: "number") => image, rust: "Canvas::image", c: "luahud_image";
    /// Keeps what `fn` draws inside the rectangle. Clips nest.
    "clip"(x: "number", y: "number", w: "number", h: "number", fn: "function")
        => start_clip, rust: "Canvas::clip", c: "luahud_clip_begin luahud_clip_end";
}

#[inline(always)]
fn text(call: &Call<'_>) -> Result<Return> {
    let [x, y] = call.numbers()?;
    let color = call.argument(4)?;
    let mut spare_style = None;
    let style = call.style(5, &mut spare_style)?;
    match call.slot(3).bytes() {
        Some(text) => draw_text(call, x, y, text, color, style),
        None => call.with_text(3, |text| draw_text(call, x, y, text, color, style)),
    }
}

#[inline(always)]
fn draw_text(call: &Call<'_>, x: f64, y: f64, text: &[u8], color: Color, style: &Style) -> Result<Return> {
    let size = call.ui_for_drawing()?.canvas.text(x, y, text, color, style)?;
    Ok(Return::Numbers(size.width, size.height))
}

#[inline(always)]
fn textf(call: &Call<'_>) -> Result<Return> {
    let [x, y] = call.numbers()?;
    let color = call.argument(3).map_err(|error| match call.slot(3).bytes() {
        Some(text) if text.contains(&b'%') => {
            error!(InvalidInput, "'textf' takes a colour before its format; nil is white")
        }
        _ => error,
    })?;
    let mut spare_style = None;
    let (style, format, format_position) = match call.slot(4).bytes() {
        Some(format) => (&Style::DEFAULT, format, 4),
        None => (call.style(4, &mut spare_style)?, call.argument(5)?, 5),
    };
    call.with_scratch(|text| {
        format::textf(call, format, format_position, text)?;
        draw_text(call, x, y, text, color, style)
    })
}

fn measure(call: &Call<'_>) -> Result<Return> {
    let style = call.argument(2)?;
    let size = call.with_text(1, |text| call.data().ui()?.canvas.measure(text, &style))?;
    Ok(Return::Numbers(size.width, size.height))
}

/// What a style or a sheet must hold, for its font to stay loaded.
fn font_dependency(call: &Call<'_>, font: Font) -> Option<Rc<dyn Any>> {
    Some(call.data().assets.loaded_font(font)?)
}

fn style(call: &Call<'_>) -> Result<Return> {
    let style: Style = call.argument(1)?;
    // What is wrong with the style is said here, and not at its first use.
    call.data().ui()?.canvas.measure("", &style)?;
    call.push_object(c"style", style, font_dependency(call, style.font))?;
    Ok(Return::Pushed)
}

fn sheet(call: &Call<'_>) -> Result<Return> {
    let mut sheet: Sheet = call.argument(1)?;
    sheet.image = call.data().loader.check_and_watch(&sheet.image)?;
    let lease = call.data().ui()?.canvas.typesetter.fonts.sheet(&sheet)?;
    let font = call.add_font(lease)?;
    call.push_object(c"sheet", font, font_dependency(call, font))?;
    Ok(Return::Pushed)
}

fn rgba(call: &Call<'_>) -> Result<Return> {
    let [red, green, blue] = call.numbers()?;
    let alpha = call.argument::<Option<f64>>(4)?.unwrap_or(1.0);
    let mut color = Color::rgba(red, green, blue, alpha)?;
    let has_red = color.0 >> 24 != 0;
    if !has_red {
        // Every invisible colour looks the same, and this one gets no warning about a forgotten alpha.
        if color.alpha() == 0 {
            color = Color::TRANSPARENT;
        }
        call.data().colors.note_computed(color.0);
    }
    call.return_values([LuaValue::Integer(color.0.into())])
}

#[inline(always)]
fn rect(call: &Call<'_>) -> Result<Return> {
    let [x, y, width, height] = call.numbers()?;
    let rect = Rect::new(x, y, width, height);
    let color = call.argument(5)?;
    let corners: Option<Corners> = if call.argument_count() > 5 { call.argument(6)? } else { None };
    match corners {
        Some(corners) => call.ui_for_drawing()?.canvas.rect_with(rect, color, corners)?,
        None => call.ui_for_drawing()?.canvas.rect(rect, color)?,
    }
    Ok(Return::Nothing)
}

fn line(call: &Call<'_>) -> Result<Return> {
    let [x1, y1, x2, y2] = call.numbers()?;
    let color = call.argument(5)?;
    let width = call.argument::<Option<f64>>(6)?.unwrap_or(1.0);
    call.ui_for_drawing()?.canvas.line([x1, y1], [x2, y2], color, width)?;
    Ok(Return::Nothing)
}

fn polyline(call: &Call<'_>) -> Result<Return> {
    let numbers: Vec<f64> = call.argument(1)?;
    let color = call.argument(2)?;
    let width = call.argument::<Option<f64>>(3)?.unwrap_or(1.0);
    let (points, []) = numbers.as_chunks() else {
        fail!(InvalidInput, "'polyline' takes an x and a y for each point, and got {} numbers", numbers.len());
    };
    call.ui_for_drawing()?.canvas.polyline(points, color, width)?;
    Ok(Return::Nothing)
}

fn circle(call: &Call<'_>) -> Result<Return> {
    let [x, y, radius] = call.numbers()?;
    let color = call.argument(4)?;
    let mut stroke = 0.0;
    call.options(5, &["stroke"], |_, value| {
        stroke = value.to()?;
        Ok(())
    })?;
    call.ui_for_drawing()?.canvas.circle(x, y, radius, color, stroke)?;
    Ok(Return::Nothing)
}

fn image(call: &Call<'_>) -> Result<Return> {
    let [x, y] = call.numbers()?;
    let path: &Path = call.argument(3)?;
    let mut width = None;
    let mut height = None;
    let mut color = Color::WHITE;
    call.options(4, &["width", "height", "color"], |name, value| {
        match name {
            "width" => width = value.to()?,
            "height" => height = value.to()?,
            _ => color = value.to()?,
        }
        Ok(())
    })?;
    let image = call.image(path)?;
    let Size { width, height } = image.size(width, height);
    call.ui_for_drawing()?.canvas.image(Rect::new(x, y, width, height), &image, color)?;
    Ok(Return::Numbers(width, height))
}

/// The prelude then calls the function, and ends the clip.
fn start_clip(call: &Call<'_>) -> Result<Return> {
    let [x, y, width, height] = call.numbers()?;
    call.check_function(5)?;
    call.ui_for_drawing()?.canvas.push_clip(Rect::new(x, y, width, height));
    Ok(Return::Nothing)
}
