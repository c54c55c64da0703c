//! Lua values to Rust ones, with errors that name the call and the argument.

mod color;
mod options;
mod style;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::raw::{Call, Item, Kind, Ref, Slot};
use crate::error::{Error, Result, error, excerpt, fail, unknown};
use crate::limits;
use crate::store::Value;
use crate::text::Style;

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
                error!("the __tostring of a value given to '{}' failed: {cause}", self.call.signature().name)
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
        // Knowing this spares a check for each.
        if self.count() < N {
            return Err(self.first_non_number());
        }
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = self.slot(index + 1).number().ok_or_else(|| self.first_non_number())?;
        }
        Ok(numbers)
    }

    #[cold]
    fn first_non_number(&self) -> Error {
        let position = (1..=self.count()).take_while(|&position| self.slot(position).number().is_some()).count() + 1;
        self.bad_argument(position, &self.slot(position).expected("number"))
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
        let (name, parameters) = (self.signature().name, self.signature().parameters);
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
