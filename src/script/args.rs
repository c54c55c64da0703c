//! Lua values to Rust ones, with errors that name the call and the argument.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::host::remember;
use super::raw::{Call, Item, Kind, Ref, Slot};
use crate::canvas::Corners;
use crate::color::Color;
use crate::error::{Error, Result, error, excerpt, fail, unknown};
use crate::limits;
use crate::store::Value;
use crate::text::{Align, Font, Kerning, Outline, Sheet, Style};
use crate::ui::{Graph, Panel};

pub(super) trait FromLua<'a>: Sized {
    fn read(slot: Slot<'a>) -> Result<Self>;
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub fn to<T: FromLua<'a>>(self) -> Result<T> {
        T::read(self)
    }

    #[cold]
    pub fn expected(self, what: &str) -> Error {
        error!("{what} expected, got {}", self.type_name())
    }

    /// A number, a boolean or a string, and nothing that would only be shown as one.
    pub fn plain_value(self) -> Result<Value> {
        match self.kind() {
            Kind::Number | Kind::Bool | Kind::String => self.to(),
            _ => Err(self.expected("number, boolean or string")),
        }
    }

    /// Looks at each field of a table of options. `look` must run no Lua code.
    #[inline(always)]
    pub fn fields(
        self,
        known: &[&'static str],
        mut look: impl FnMut(&'static str, Slot<'_>) -> Result<()>,
    ) -> Result<()> {
        self.pairs(|key, value| {
            let Some(key) = key.bytes() else { fail!("fields need names, as in {{ {} = ... }}", known[0]) };
            match known.iter().find(|name| name.as_bytes() == key) {
                Some(name) => look(name, value).map_err(|cause| error!("{name}: {cause}")),
                None => Err(unknown("field", &String::from_utf8_lossy(&key[..key.len().min(256)]), known)),
            }
        })
    }

    /// A table with holes can claim any length.
    fn list_len(self) -> Result<usize> {
        const MOST: usize = 4 * limits::RECORDS;
        if self.kind() == Kind::Table && self.len() > MOST {
            fail!("the list has {} items, and the limit is {MOST}", self.len());
        }
        Ok(self.len())
    }

    /// Each item of a list.
    #[inline(always)]
    pub fn list<T>(self, mut read: impl FnMut(Slot<'_>) -> Result<T>) -> Result<Vec<T>> {
        let mut list = Vec::with_capacity(self.len().min(4096));
        self.items(self.list_len()?, |item| {
            list.push(read(item).map_err(|cause| error!("item {}: {cause}", list.len() + 1))?);
            Ok(())
        })?;
        Ok(list)
    }

    /// Lends the value as `tostring` would show it.
    #[inline(always)]
    pub fn with_text<T>(self, look: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        if let Some(bytes) = self.bytes() {
            return look(bytes);
        }
        self.call.with_scratch(|text| {
            self.write_to(text).map_err(|cause| {
                error!("the __tostring of a value given to '{}' failed: {cause}", self.call.binding().name)
            })?;
            look(text)
        })
    }
}

impl Call<'_> {
    /// The argument at `position`, from 1.
    #[inline(always)]
    pub fn arg<'a, T: FromLua<'a>>(&'a self, position: usize) -> Result<T> {
        T::read(self.slot(position)).map_err(|cause| self.bad_argument(position, &cause))
    }

    /// A style, without the cost of copying one that `style` made. Any other is read into `spare`.
    #[inline(always)]
    pub fn style<'a>(&'a self, position: usize, spare: &'a mut Option<Style>) -> Result<&'a Style> {
        match self.slot(position).object() {
            Some(style) => Ok(style),
            None if self.slot(position).kind() == Kind::Nil => Ok(&Style::DEFAULT),
            None => Ok(spare.insert(self.arg(position)?)),
        }
    }

    /// The first `N` arguments, as numbers.
    #[inline(always)]
    pub fn numbers<const N: usize>(&self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = self.arg(index + 1)?;
        }
        Ok(numbers)
    }

    /// Looks at each field of an optional table of options.
    pub fn options(
        &self,
        position: usize,
        known: &[&'static str],
        look: impl FnMut(&'static str, Slot<'_>) -> Result<()>,
    ) -> Result<()> {
        match self.slot(position) {
            slot if slot.kind() == Kind::Nil => Ok(()),
            slot => slot.fields(known, look).map_err(|cause| self.bad_argument(position, &cause)),
        }
    }

    pub fn need_function(&self, position: usize) -> Result<()> {
        match self.slot(position) {
            slot if slot.kind() == Kind::Function => Ok(()),
            slot => Err(self.bad_argument(position, &slot.expected("function"))),
        }
    }

    #[cold]
    pub fn bad_argument(&self, position: usize, cause: &Error) -> Error {
        let (name, parameters) = (self.binding().name, self.binding().parameters);
        let parameter = parameters.get(position - 1).or(parameters.last()).unwrap_or(&"?");
        error!("bad argument #{position} to '{}' ({parameter}: {cause})", name.trim_start_matches("native."))
    }
}

impl<'a, T: FromLua<'a>> FromLua<'a> for Option<T> {
    #[inline(always)]
    fn read(slot: Slot<'a>) -> Result<Self> {
        if slot.kind() == Kind::Nil { Ok(None) } else { T::read(slot).map(Some) }
    }
}

impl FromLua<'_> for f64 {
    #[inline(always)]
    fn read(slot: Slot<'_>) -> Result<Self> {
        slot.number().ok_or_else(|| slot.expected("number"))
    }
}

impl FromLua<'_> for Vec<f64> {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let numbers = slot.numbers(slot.list_len()?)?;
        // Reading it again finds the words for the item that is no number.
        if numbers.len() == slot.len() { Ok(numbers) } else { slot.list(|number| number.to()) }
    }
}

impl FromLua<'_> for f32 {
    fn read(slot: Slot<'_>) -> Result<Self> {
        slot.to::<f64>().map(|number| number as f32)
    }
}

/// A count. A fraction is cut.
impl FromLua<'_> for u32 {
    fn read(slot: Slot<'_>) -> Result<Self> {
        match slot.to::<f64>()? {
            count @ 0.0.. => Ok(count as u32),
            other => fail!("a count from 0 up expected, got {other}"),
        }
    }
}

impl FromLua<'_> for bool {
    fn read(slot: Slot<'_>) -> Result<Self> {
        if slot.kind() == Kind::Bool { Ok(slot.is_true()) } else { Err(slot.expected("true or false")) }
    }
}

impl<'a> FromLua<'a> for &'a [u8] {
    #[inline(always)]
    fn read(slot: Slot<'a>) -> Result<Self> {
        slot.bytes().ok_or_else(|| slot.expected("string"))
    }
}

/// A name of some kind.
impl<'a> FromLua<'a> for &'a str {
    #[inline(always)]
    fn read(slot: Slot<'a>) -> Result<Self> {
        let bytes: &[u8] = slot.to()?;
        if bytes.len() > 4 * limits::KEY_BYTES {
            fail!("the name has {} bytes, and the limit is {}", bytes.len(), limits::KEY_BYTES);
        }
        str::from_utf8(bytes).map_err(|_| error!("'{}' is not UTF-8", excerpt(&String::from_utf8_lossy(bytes))))
    }
}

impl<'a> FromLua<'a> for &'a Path {
    fn read(slot: Slot<'a>) -> Result<Self> {
        match slot.to::<&[u8]>()? {
            bytes if bytes.len() > libc::PATH_MAX as usize => {
                fail!("the path has {} bytes, which is too long", bytes.len())
            }
            bytes => Ok(Path::new(OsStr::from_bytes(bytes))),
        }
    }
}

/// Any value, as `tostring` would show it, and no longer than a line of input may be.
impl FromLua<'_> for String {
    fn read(slot: Slot<'_>) -> Result<Self> {
        slot.with_text(|text| Ok(String::from_utf8_lossy(&text[..text.len().min(limits::LINE_BYTES)]).into()))
    }
}

/// Any value. What is not a number or a boolean becomes text.
impl FromLua<'_> for Value {
    fn read(slot: Slot<'_>) -> Result<Self> {
        Ok(match slot.item() {
            Some(Item::Bool(boolean)) => boolean.into(),
            Some(Item::Integer(integer)) => integer.into(),
            Some(Item::Number(number)) => number.into(),
            _ => slot.to::<String>()?.into(),
        })
    }
}

pub(super) fn item(value: &Value) -> Item<'_> {
    match value {
        Value::Integer(integer) => Item::Integer(*integer),
        Value::Number(number) => Item::Number(*number),
        Value::Bool(boolean) => Item::Bool(*boolean),
        Value::Text(text) => Item::Bytes(text.as_bytes()),
    }
}

/// A function, to call later.
impl FromLua<'_> for Ref {
    fn read(slot: Slot<'_>) -> Result<Self> {
        if slot.kind() == Kind::Function { slot.keep() } else { Err(slot.expected("function")) }
    }
}

/// Nil is white.
impl FromLua<'_> for Color {
    #[inline(always)]
    fn read(slot: Slot<'_>) -> Result<Self> {
        match slot.kind() {
            Kind::Number => match slot.integer().and_then(|integer| u32::try_from(integer).ok()) {
                Some(packed) if packed & 0xFF00_00FF != 0 || packed == 0 => Ok(Self(packed)),
                packed => odd_color(slot, packed),
            },
            Kind::Nil => Ok(Self::WHITE),
            _ => spelt_color(slot),
        }
    }
}

#[cold]
fn odd_color(slot: Slot<'_>, packed: Option<u32>) -> Result<Color> {
    let Some(packed) = packed else {
        fail!("{} is not a colour; a number must be whole, as in 0xRRGGBBAA", slot.to::<String>()?)
    };
    let (host, place) = (slot.call.host(), slot.call.place());
    if host.warned.borrow().len() < 64 && host.warned.borrow_mut().insert(place.clone()) {
        let start = place.map(|place| place.prefix()).unwrap_or_default();
        let warning = format!(
            "{start}warning: the colour 0x{packed:06X} has alpha 0, so it is invisible; colours are 0xRRGGBBAA, so write 0x{packed:06X}FF"
        );
        host.env.options.say(&warning);
        // Someone who edits live is looking at the screen, where the text has just vanished.
        if !host.env.options.store.is_simulated() {
            host.ui()?.toast("\0colour", &warning, 8.0);
        }
    }
    Ok(Color(packed))
}

fn spelt_color(slot: Slot<'_>) -> Result<Color> {
    if let Some(name) = slot.bytes() {
        let mut colors = slot.call.host().colors.borrow_mut();
        if let Some(&color) = colors.get(name) {
            return Ok(color);
        }
        let color = String::from_utf8_lossy(&name[..name.len().min(256)]).parse()?;
        remember(&mut colors, name[..name.len().min(257)].into(), color);
        return Ok(color);
    }
    if slot.object::<Style>().is_some() {
        fail!("colour expected, got a style; the colour comes first, and nil is white");
    }
    if slot.kind() != Kind::Table {
        return Err(slot.expected("colour"));
    }
    let (mut parts, mut count) = ([1.0; 4], 0);
    if !(3..=4).contains(&slot.len()) {
        fail!("a table is a colour only as {{ r, g, b }} or {{ r, g, b, a }}; a style comes after the colour");
    }
    slot.items(slot.len(), |part| {
        (parts[count], count) = (part.to()?, count + 1);
        Ok(())
    })?;
    Color::rgba(parts[0], parts[1], parts[2], parts[3])
}

/// Nil is the default style.
impl FromLua<'_> for Style {
    #[inline(always)]
    fn read(slot: Slot<'_>) -> Result<Self> {
        match slot.object() {
            Some(&style) => Ok(style),
            None if slot.kind() == Kind::Nil => Ok(Self::DEFAULT),
            None => spelt_style(slot),
        }
    }
}

fn spelt_style(slot: Slot<'_>) -> Result<Style> {
    const FIELDS: [&str; 10] =
        ["size", "font", "outline", "align", "weight", "italic", "background", "wrap", "spacing", "line_height"];
    if slot.kind() != Kind::Table {
        return Err(slot
            .object::<Font>()
            .map_or_else(|| slot.expected("style"), |_| error!("a sheet is a font; write {{ font = sheet }}")));
    }
    let mut style = Style::DEFAULT;
    slot.fields(&FIELDS, |name, value| {
        match name {
            "size" => style.size = value.to()?,
            "font" => style.font = value.object().copied().map_or_else(|| value.call.host().font(value.to()?), Ok)?,
            "outline" if value.kind() == Kind::Bool => {
                style.outline = if value.is_true() { Outline::Dark } else { Outline::None }
            }
            "outline" => style.outline = Outline::Color(value.to()?),
            "align" => {
                style.align =
                    choice(value, &[("left", Align::Left), ("center", Align::Center), ("right", Align::Right)])?
            }
            "weight" if value.kind() == Kind::Number => style.weight = value.to::<u32>()?.clamp(1, 1000) as u16,
            "weight" => {
                style.weight = choice(
                    value,
                    &[
                        ("light", 300),
                        ("normal", 400),
                        ("regular", 400),
                        ("medium", 500),
                        ("semibold", 600),
                        ("bold", 700),
                        ("black", 900),
                    ],
                )?
            }
            "italic" => style.italic = value.to()?,
            "background" => style.background = value.is_true().then(|| value.to()).transpose()?,
            "wrap" => style.wrap = value.is_true().then(|| value.to()).transpose()?,
            "spacing" => style.spacing = value.to()?,
            _ => style.line_height = value.to()?,
        }
        Ok(())
    })?;
    Ok(style)
}

fn choice<T: Copy>(slot: Slot<'_>, choices: &[(&str, T)]) -> Result<T> {
    let name: &str = slot.to()?;
    let chosen = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    chosen.ok_or_else(|| unknown("value", name, &choices.iter().map(|choice| choice.0).collect::<Vec<_>>()))
}

impl FromLua<'_> for Sheet {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut sheet = Self::new("");
        slot.fields(&["image", "columns", "rows", "first", "kerning"], |name, value| {
            match name {
                "image" => sheet.image = value.to::<&Path>()?.to_owned(),
                "columns" => sheet.columns = value.to()?,
                "rows" => sheet.rows = value.to()?,
                "first" => sheet.first = value.to()?,
                _ if value.kind() == Kind::Table => sheet.kerning = Kerning::Zones(zones(value)?),
                _ if choice(value, &[("none", false), ("zones", true)])? => {
                    sheet.kerning = Kerning::Zones(BTreeMap::new())
                }
                _ => {}
            }
            Ok(())
        })?;
        if sheet.image.as_os_str().is_empty() {
            fail!("a sheet needs an image, as in {{ image = \"font.png\" }}");
        }
        Ok(sheet)
    }
}

fn zones(slot: Slot<'_>) -> Result<BTreeMap<char, [i16; 6]>> {
    let mut zones = BTreeMap::new();
    slot.pairs(|key, value| {
        let Ok(c) = key.to::<&str>()?.parse() else { fail!("each key must be one character") };
        let numbers = value.list(|number| Ok(number.to::<f64>()? as i16))?;
        zones.insert(
            c,
            numbers.try_into().map_err(|_| error!("{c:?} needs six numbers: three left, then three right"))?,
        );
        Ok(())
    })?;
    Ok(zones)
}

impl FromLua<'_> for Corners {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut corners = Self::default();
        slot.fields(&["radius", "stroke"], |name, value| {
            *(if name == "radius" { &mut corners.radius } else { &mut corners.stroke }) = value.to()?;
            Ok(())
        })?;
        Ok(corners)
    }
}

impl FromLua<'_> for Graph {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut graph = Self::default();
        slot.fields(&["seconds", "min", "max", "budget", "height"], |name, value| {
            *match name {
                "seconds" => &mut graph.seconds,
                "min" => &mut graph.min,
                "max" => &mut graph.max,
                "budget" => &mut graph.budget,
                _ => &mut graph.height,
            } = value.to()?;
            Ok(())
        })?;
        Ok(graph)
    }
}

impl FromLua<'_> for Panel {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut panel = Self::default();
        slot.fields(&["anchor", "title", "x", "y", "width", "background"], |name, value| {
            match name {
                "anchor" => panel.anchor = value.to::<&str>()?.parse()?,
                "title" => {}
                "x" => panel.x = value.to()?,
                "y" => panel.y = value.to()?,
                "width" => panel.width = value.to()?,
                _ => panel.background = Some(if value.is_true() { value.to()? } else { Color::TRANSPARENT }),
            }
            Ok(())
        })?;
        // Apart, since a title's `__tostring` could change the table.
        panel.title = slot.get(Item::Bytes(b"title"), |title| title.to())?;
        Ok(panel)
    }
}
