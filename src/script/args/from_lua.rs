//! Reading one Lua value as a Rust one.

use std::path::Path;

use crate::error::{Error, Result, error, excerpt, fail, unknown};
use crate::limits;
use crate::script::raw::{LuaType, LuaValue, Reference};
use crate::script::runtime::Slot;
use crate::store::Value;
use crate::sys::file::{MAX_PATH_BYTES, path_from_bytes};

/// A table with holes can claim any length, so a longer list is refused before it is read.
const MAX_LIST_ITEMS: usize = 4 * limits::RECORDS;
/// A name that is too long for the store is still read, so that the store can count it. Past this, it is refused.
const MAX_NAME_BYTES: usize = 4 * limits::KEY_BYTES;

pub trait FromLua<'a>: Sized {
    fn from_lua(slot: Slot<'a>) -> Result<Self>;
}

pub fn to_lua(value: &Value) -> LuaValue<'_> {
    match value {
        Value::Integer(integer) => LuaValue::Integer(*integer),
        Value::Number(number) => LuaValue::Number(*number),
        Value::Bool(boolean) => LuaValue::Bool(*boolean),
        Value::Text(text) => LuaValue::text(text),
    }
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub(in crate::script) fn to<T: FromLua<'a>>(self) -> Result<T> {
        T::from_lua(self)
    }

    /// As [`to`](Self::to), but `false` too stands for none.
    pub(in crate::script) fn to_unless_false<T: FromLua<'a>>(self) -> Result<Option<T>> {
        if self.is_true() { self.to().map(Some) } else { Ok(None) }
    }

    /// The error for a value of the wrong type.
    #[cold]
    pub(in crate::script) fn expected(self, what: &str) -> Error {
        error!(InvalidInput, "{what} expected, got {}", self.type_name())
    }

    /// A number, a boolean or a string, and nothing that would only be shown as one.
    pub(in crate::script) fn plain_value(self) -> Result<Value> {
        match self.lua_type() {
            LuaType::Number | LuaType::Bool | LuaType::String => self.to(),
            _ => Err(self.expected("number, boolean or string")),
        }
    }

    /// Looks at each field of a table of options. One that is not `known` is an error.
    #[inline(always)]
    pub(in crate::script) fn fields(
        self,
        known: &[&'static str],
        mut look: impl FnMut(&'static str, Slot<'_>) -> Result<()>,
    ) -> Result<()> {
        self.pairs(|key, value| {
            let Some(key) = key.bytes() else {
                fail!(InvalidInput, "fields need names, as in {{ {} = ... }}", known[0]);
            };
            let Some(name) = known.iter().find(|name| name.as_bytes() == key) else {
                return Err(unknown("field", &String::from_utf8_lossy(&key[..key.len().min(256)]), known));
            };
            look(name, value).map_err(|error| error.reworded(|message| format!("{name}: {message}")))
        })
    }

    fn list_length(self) -> Result<usize> {
        if self.is(LuaType::Table) && self.len() > MAX_LIST_ITEMS {
            fail!(LimitExceeded, "the list has {} items, and the limit is {MAX_LIST_ITEMS}", self.len());
        }
        Ok(self.len())
    }

    /// Reads each item of a list.
    #[inline(always)]
    pub(in crate::script) fn list<T>(self, mut read: impl FnMut(Slot<'_>) -> Result<T>) -> Result<Vec<T>> {
        let mut list = Vec::with_capacity(self.len().min(4096));
        self.items(self.list_length()?, |item| {
            let position = list.len() + 1;
            list.push(read(item).map_err(|error| error.reworded(|message| format!("item {position}: {message}")))?);
            Ok(())
        })?;
        Ok(list)
    }

    /// Lends the value as `tostring` would show it.
    #[inline(always)]
    pub(in crate::script) fn with_text<T>(self, look: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        if let Some(bytes) = self.bytes() {
            return look(bytes);
        }
        self.stack().with_scratch(|text| {
            self.write_to(text)
                .map_err(|error| error.reworded(|message| format!("its __tostring failed: {message}")))?;
            look(text)
        })
    }
}

impl<'a, T: FromLua<'a>> FromLua<'a> for Option<T> {
    #[inline(always)]
    fn from_lua(slot: Slot<'a>) -> Result<Self> {
        if slot.is(LuaType::Nil) { Ok(None) } else { slot.to().map(Some) }
    }
}

impl FromLua<'_> for f64 {
    #[inline(always)]
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        slot.number().ok_or_else(|| slot.expected("number"))
    }
}

impl FromLua<'_> for f32 {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        Ok(slot.to::<f64>()? as f32)
    }
}

impl FromLua<'_> for Vec<f64> {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        let numbers = slot.numbers(slot.list_length()?)?;
        if numbers.len() == slot.len() {
            return Ok(numbers);
        }
        // Reading the list again, the slow way, finds the words for the item that is no number.
        slot.list(|number| number.to())
    }
}

/// A count. A fraction is cut.
impl FromLua<'_> for u32 {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        match slot.to::<f64>()? {
            count @ 0.0.. => Ok(count as u32),
            other => fail!(InvalidInput, "a count from 0 up expected, got {other}"),
        }
    }
}

/// A length of time.
pub struct Seconds(pub f64);

impl FromLua<'_> for Seconds {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        match slot.to::<f64>()? {
            seconds @ 0.0.. => Ok(Self(seconds)),
            other => fail!(InvalidInput, "a number of seconds from 0 up expected, got {other}"),
        }
    }
}

impl FromLua<'_> for bool {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        if slot.is(LuaType::Bool) { Ok(slot.is_true()) } else { Err(slot.expected("true or false")) }
    }
}

impl<'a> FromLua<'a> for &'a [u8] {
    #[inline(always)]
    fn from_lua(slot: Slot<'a>) -> Result<Self> {
        slot.bytes().ok_or_else(|| slot.expected("string"))
    }
}

/// A name of some kind.
impl<'a> FromLua<'a> for &'a str {
    #[inline(always)]
    fn from_lua(slot: Slot<'a>) -> Result<Self> {
        let bytes: &[u8] = slot.to()?;
        if bytes.len() > MAX_NAME_BYTES {
            fail!(LimitExceeded, "the name has {} bytes, and the limit is {}", bytes.len(), limits::KEY_BYTES);
        }
        match str::from_utf8(bytes) {
            Ok(name) => Ok(name),
            Err(_) => fail!(InvalidInput, "'{}' is not UTF-8", excerpt(&String::from_utf8_lossy(bytes))),
        }
    }
}

impl<'a> FromLua<'a> for &'a Path {
    fn from_lua(slot: Slot<'a>) -> Result<Self> {
        let bytes: &[u8] = slot.to()?;
        if bytes.len() > MAX_PATH_BYTES {
            fail!(LimitExceeded, "the path has {} bytes, which is too long", bytes.len());
        }
        // Lua's own functions would open the path up to the NUL, which is not the one that the sandbox checked.
        if memchr::memchr(0, bytes).is_some() {
            fail!(InvalidInput, "the path has a NUL in it");
        }
        Ok(path_from_bytes(bytes))
    }
}

/// Any value, as `tostring` would show it, and no longer than a line of input may be.
impl FromLua<'_> for String {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        slot.with_text(|text| Ok(String::from_utf8_lossy(&text[..text.len().min(limits::LINE_BYTES)]).into()))
    }
}

/// Any value. What is not a number or a boolean becomes text.
impl FromLua<'_> for Value {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        Ok(match slot.value() {
            Some(LuaValue::Bool(boolean)) => boolean.into(),
            Some(LuaValue::Integer(integer)) => integer.into(),
            Some(LuaValue::Number(number)) => number.into(),
            _ => slot.to::<String>()?.into(),
        })
    }
}

/// A function, to call later.
impl FromLua<'_> for Reference {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        if slot.is(LuaType::Function) { slot.keep() } else { Err(slot.expected("function")) }
    }
}
