//! Text, shapes and images.

use std::path::Path;

use crate::canvas::Corners;
use crate::color::Color;
use crate::error::{Result, error, fail};
use crate::geometry::{Rect, Size};
use crate::script::format;
use crate::script::raw::{Call, Item, Return};
use crate::text::{Sheet, Style};

super::list! {
    "text"(x, y, value, color, style) => text,
    "textf"(x, y, color, style, format) => textf,
    "measure"(value, style) => measure,
    "style"(fields) => style,
    "sheet"(fields) => sheet,
    "rgba"(r, g, b, a) => rgba,
    "rect"(x, y, w, h, color, options) => rect,
    "line"(x1, y1, x2, y2, color, width) => line,
    "polyline"(points, color, width) => polyline,
    "circle"(x, y, r, color, options) => circle,
    "image"(x, y, path, options) => image,
    "clip"(x, y, w, h, fn) => clip,
    "native.end_clip"() => end_clip,
}

#[inline(always)]
fn text(call: &Call<'_>) -> Result<Return> {
    let ([x, y], color, mut spare) = (call.numbers()?, call.arg(4)?, None);
    let style = call.style(5, &mut spare)?;
    match call.slot(3).bytes() {
        Some(text) => draw_text(call, x, y, text, color, style),
        None => call.slot(3).with_text(|text| draw_text(call, x, y, text, color, style)),
    }
}

#[inline(always)]
fn draw_text(call: &Call<'_>, x: f64, y: f64, text: &[u8], color: Color, style: &Style) -> Result<Return> {
    let drawn = call.host().ui_to_draw(call)?.canvas.text(x, y, text, color, style);
    let size = drawn.inspect_err(|cause| call.host().stop_if_full(cause))?;
    call.give_pair([size.width, size.height])
}

#[inline(always)]
fn textf(call: &Call<'_>) -> Result<Return> {
    let ([x, y], mut spare) = (call.numbers()?, None);
    let color = call.arg(3).map_err(|cause| match call.slot(3).bytes() {
        Some(text) if text.contains(&b'%') => error!("'textf' takes a colour before its format; nil is white"),
        _ => cause,
    })?;
    let (style, format, position) = match call.slot(4).bytes() {
        Some(format) => (&Style::DEFAULT, format, 4),
        None => (call.style(4, &mut spare)?, call.arg(5)?, 5),
    };
    call.with_scratch(|text| {
        format::lenient(call, format, position, text)?;
        draw_text(call, x, y, text, color, style)
    })
}

fn measure(call: &Call<'_>) -> Result<Return> {
    let style = call.arg(2)?;
    let size = call.slot(1).with_text(|text| call.host().ui()?.canvas.measure(text, &style))?;
    call.give_pair([size.width, size.height])
}

fn style(call: &Call<'_>) -> Result<Return> {
    let style: Style = call.arg(1)?;
    // What is wrong with it is said here, and not at its first use.
    call.host().ui()?.canvas.typesetter.select(&style)?;
    call.push_object(c"style", style).map(|()| Return::Values(1))
}

fn sheet(call: &Call<'_>) -> Result<Return> {
    let (host, mut sheet): (_, Sheet) = (call.host(), call.arg(1)?);
    sheet.image = host.depend_on(&sheet.image);
    let lease = host.ui()?.canvas.typesetter.fonts.sheet(&sheet)?;
    let font = lease.font();
    host.fonts.borrow_mut().insert(font, lease);
    call.push_object(c"sheet", font).map(|()| Return::Values(1))
}

fn rgba(call: &Call<'_>) -> Result<Return> {
    let ([red, green, blue], alpha) = (call.numbers()?, call.arg::<Option<f64>>(4)?.unwrap_or(1.0));
    let color = Color::rgba(red, green, blue, alpha)?;
    // Every invisible colour is the same, and this one is never taken for the 0xRRGGBB habit.
    call.give([Item::Integer(if color.0 & 0xFF00_00FF == 0 { 0 } else { color.0.into() })])
}

#[inline(always)]
fn rect(call: &Call<'_>) -> Result<Return> {
    let ([x, y, width, height], color) = (call.numbers()?, call.arg(5)?);
    let rect = Rect::new(x, y, width, height);
    match if call.count() > 5 { call.arg::<Option<Corners>>(6)? } else { None } {
        Some(corners) => call.host().draw(call, |ui| ui.canvas.rect_with(rect, color, corners)),
        None => call.host().draw(call, |ui| ui.canvas.rect(rect, color)),
    }?;
    Return::NOTHING
}

fn line(call: &Call<'_>) -> Result<Return> {
    let ([x1, y1, x2, y2], color, width) = (call.numbers()?, call.arg(5)?, call.arg::<Option<f64>>(6)?);
    call.host().draw(call, |ui| ui.canvas.line([x1, y1], [x2, y2], color, width.unwrap_or(1.0)))?;
    Return::NOTHING
}

fn polyline(call: &Call<'_>) -> Result<Return> {
    let numbers: Vec<f64> = call.arg(1)?;
    let (color, width) = (call.arg(2)?, call.arg::<Option<f64>>(3)?);
    let (points, []) = numbers.as_chunks() else {
        fail!("'polyline' takes an x and a y for each point, and got {} numbers", numbers.len())
    };
    call.host().draw(call, |ui| ui.canvas.polyline(points, color, width.unwrap_or(1.0)))?;
    Return::NOTHING
}

fn circle(call: &Call<'_>) -> Result<Return> {
    let ([x, y, radius], color, mut stroke) = (call.numbers()?, call.arg(4)?, 0.0);
    call.options(5, &["stroke"], |_, value| value.to().map(|width| stroke = width))?;
    call.host().draw(call, |ui| ui.canvas.circle(x, y, radius, color, stroke))?;
    Return::NOTHING
}

fn image(call: &Call<'_>) -> Result<Return> {
    let ([x, y], path): (_, &Path) = (call.numbers()?, call.arg(3)?);
    let (mut width, mut height, mut color) = (None::<f64>, None::<f64>, Color::WHITE);
    call.options(4, &["width", "height", "color"], |name, value| {
        match name {
            "width" => width = value.to()?,
            "height" => height = value.to()?,
            _ => color = value.to()?,
        }
        Ok(())
    })?;
    let image = call.host().image(path)?;
    let Size { width, height } = image.size(width, height);
    call.host().draw(call, |ui| ui.canvas.image(Rect::new(x, y, width, height), &image, color))?;
    call.give_pair([width, height])
}

/// Starts a clip. The prelude calls the function, and ends it.
fn clip(call: &Call<'_>) -> Result<Return> {
    let [x, y, width, height] = call.numbers()?;
    call.need_function(5)?;
    call.host().draw(call, |ui| {
        ui.canvas.push_clip(Rect::new(x, y, width, height));
        Return::NOTHING
    })
}

fn end_clip(call: &Call<'_>) -> Result<Return> {
    call.host().ui()?.canvas.pop_clip();
    Return::NOTHING
}
