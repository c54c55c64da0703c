//! A value on Lua's stack.

use std::any::TypeId;
use std::ffi::c_int;

use mlua::ffi;

use super::call::{Call, Item, Object, Ref, TAG};
use crate::error::{Result, fail};
use crate::script::format;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Nil,
    Bool,
    Number,
    String,
    Table,
    Function,
    Userdata,
    Coroutine,
}

/// The value stays in its place for `'a`: the stack shrinks only when the closure that was lent a slot returns.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub call: &'a Call<'a>,
    pub(super) index: c_int,
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: the index is acceptable, and this raises no error. The same holds for each query below.
        match unsafe { ffi::lua_type(self.call.state, self.index) } {
            ffi::LUA_TBOOLEAN => Kind::Bool,
            ffi::LUA_TNUMBER => Kind::Number,
            ffi::LUA_TSTRING => Kind::String,
            ffi::LUA_TTABLE => Kind::Table,
            ffi::LUA_TFUNCTION => Kind::Function,
            ffi::LUA_TUSERDATA | ffi::LUA_TLIGHTUSERDATA => Kind::Userdata,
            ffi::LUA_TTHREAD => Kind::Coroutine,
            _ => Kind::Nil,
        }
    }

    /// Its type, as Lua names it.
    pub fn type_name(self) -> &'static str {
        ["nil", "boolean", "number", "string", "table", "function", "userdata", "thread"][self.kind() as usize]
    }

    pub fn description(self) -> String {
        if self.kind() == Kind::Nil { "nil".into() } else { format!("a {}", self.type_name()) }
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        // SAFETY: a query.
        unsafe { ffi::lua_toboolean(self.call.state, self.index) != 0 }
    }

    /// A number, or a string that spells one.
    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        let mut is_number = 0;
        // SAFETY: a query.
        let number = unsafe { ffi::lua_tonumberx(self.call.state, self.index, &mut is_number) };
        (is_number != 0).then_some(number)
    }

    /// As [`number`](Self::number), if that is whole.
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        let mut is_integer = 0;
        // SAFETY: a query.
        let integer = unsafe { ffi::lua_tointegerx(self.call.state, self.index, &mut is_integer) };
        (is_integer != 0).then_some(integer)
    }

    #[inline(always)]
    pub fn bytes(self) -> Option<&'a [u8]> {
        let mut length = 0;
        // SAFETY: asking a string for its bytes converts nothing, and they last as long as it is on the stack.
        (self.kind() == Kind::String).then(|| unsafe {
            let start = ffi::lua_tolstring(self.call.state, self.index, &mut length);
            std::slice::from_raw_parts(start.cast(), length)
        })
    }

    /// The value, if it is nil, a boolean, a number or a string.
    #[inline(always)]
    pub fn item(self) -> Option<Item<'a>> {
        match self.kind() {
            Kind::Nil => Some(Item::Nil),
            Kind::Bool => Some(Item::Bool(self.is_true())),
            // SAFETY: a query.
            Kind::Number if unsafe { ffi::lua_isinteger(self.call.state, self.index) } != 0 => {
                self.integer().map(Item::Integer)
            }
            Kind::Number => self.number().map(Item::Number),
            _ => self.bytes().map(Item::Bytes),
        }
    }

    /// What [`Call::push_object`] made.
    #[inline(always)]
    pub fn object<T: Copy + 'static>(self) -> Option<&'a T> {
        // SAFETY: a block of the right size is taken for an object only if it starts as one. Nothing changes one.
        unsafe {
            let block = ffi::lua_touserdata(self.call.state, self.index).cast::<Object<T>>();
            let fits = !block.is_null() && ffi::lua_rawlen(self.call.state, self.index) == size_of::<Object<T>>();
            (fits && (*block).tag == TAG && (*block).kind == TypeId::of::<T>()).then(|| &(*block).value)
        }
    }

    /// Tells tables apart.
    pub fn address(self) -> usize {
        // SAFETY: a query.
        unsafe { ffi::lua_topointer(self.call.state, self.index) as usize }
    }

    /// The length of a list.
    pub fn len(self) -> usize {
        // SAFETY: a query.
        unsafe { ffi::lua_rawlen(self.call.state, self.index) }
    }

    /// Lends the value on top, and then pops it and whatever is above it.
    #[inline(always)]
    pub(super) fn consume<T>(self, look: impl FnOnce(Slot<'_>) -> T) -> T {
        let result = look(self);
        // SAFETY: nothing from this index up can still be borrowed, and none of it is to be closed.
        unsafe { ffi::lua_settop(self.call.state, self.index - 1) };
        result
    }

    fn need_table(self) -> Result<()> {
        if self.kind() != Kind::Table {
            fail!("table expected, got {}", self.type_name());
        }
        self.call.make_room()
    }

    /// Looks at one value of a table.
    pub fn get<T>(self, key: Item<'_>, look: impl FnOnce(Slot<'_>) -> Result<T>) -> Result<T> {
        self.need_table()?;
        self.call.push(key)?;
        // SAFETY: this is a table, and a raw read raises no error.
        unsafe { ffi::lua_rawget(self.call.state, self.index) };
        self.call.top().consume(look)
    }

    /// Looks at the first `count` items of a list.
    #[inline(always)]
    pub fn items(self, count: usize, mut look: impl FnMut(Slot<'_>) -> Result<()>) -> Result<()> {
        self.need_table()?;
        let index = self.call.top().index + 1;
        (1..=count).try_for_each(|position| {
            // SAFETY: this is a table, there is room, and a raw read raises no error.
            unsafe { ffi::lua_rawgeti(self.call.state, self.index, position as i64) };
            Slot { call: self.call, index }.consume(&mut look)
        })
    }

    /// The first `count` items of a list, or as many of them as are numbers.
    pub fn numbers(self, count: usize) -> Result<Vec<f64>> {
        const AT_ONCE: usize = 8;
        self.need_table()?;
        let (state, top, mut numbers) = (self.call.state, self.call.top().index, Vec::with_capacity(count));
        for position in 0..count {
            let place = (position % AT_ONCE) as c_int;
            // SAFETY: this is a table, there is room for so many values, and a raw read raises no error.
            unsafe {
                if place == 0 {
                    ffi::lua_settop(state, top);
                }
                ffi::lua_rawgeti(state, self.index, position as i64 + 1);
            }
            let Some(number) = (Slot { index: top + 1 + place, ..self }).number() else { break };
            numbers.push(number);
        }
        // SAFETY: only what was pushed here is dropped.
        unsafe { ffi::lua_settop(state, top) };
        Ok(numbers)
    }

    /// Looks at each key and value of a table. `look` must run no Lua code, which could change the table.
    #[inline(always)]
    pub fn pairs(self, mut look: impl FnMut(Slot<'_>, Slot<'_>) -> Result<()>) -> Result<()> {
        self.need_table()?;
        // SAFETY: there is room, and `lua_next` raises an error only for a key that the table has lost.
        unsafe {
            ffi::lua_pushnil(self.call.state);
            let key = self.call.top();
            let mut result = Ok(());
            while result.is_ok() && ffi::lua_next(self.call.state, self.index) != 0 {
                result = Slot { index: key.index + 1, ..key }.consume(|value| look(key, value));
            }
            ffi::lua_settop(self.call.state, key.index - 1);
            result
        }
    }

    pub fn has_metatable(self) -> bool {
        // SAFETY: there is room for the metatable, which is popped again.
        self.call.make_room().is_ok()
            && unsafe { ffi::lua_getmetatable(self.call.state, self.index) } != 0
            && self.call.top().consume(|_| true)
    }

    pub fn push_copy(self) -> Result<()> {
        // SAFETY: there is room, and this raises no error.
        self.call.make_room().map(|()| unsafe { ffi::lua_pushvalue(self.call.state, self.index) })
    }

    /// Runs `work` on a copy of this value, at index 1, and looks at its result.
    ///
    /// # Safety
    ///
    /// As for [`Call::protect`].
    unsafe fn convert<T>(self, work: impl FnMut(*mut ffi::lua_State), look: impl FnOnce(Slot<'_>) -> T) -> Result<T> {
        self.push_copy()?;
        // SAFETY: the caller's promise.
        unsafe { self.call.protect(1, 1, work) }?;
        Ok(self.call.top().consume(look))
    }

    /// Keeps the value beyond this call.
    pub fn keep(self) -> Result<Ref> {
        let mut kept = Ref(ffi::LUA_REFNIL);
        // SAFETY: the closure only borrows, and leaves one result.
        let keep = |state| unsafe {
            kept.0 = ffi::luaL_ref(state, ffi::LUA_REGISTRYINDEX);
            ffi::lua_pushnil(state);
        };
        // SAFETY: as above.
        unsafe { self.convert(keep, |_| ()) }.map(|()| kept)
    }

    /// Appends what `tostring` gives. That may run Lua code.
    #[inline(always)]
    pub fn write_to(self, out: &mut Vec<u8>) -> Result<()> {
        if self.item().is_some_and(|item| format::write_item(item, out)) {
            return Ok(());
        }
        // SAFETY: the closure owns nothing, and leaves one result.
        unsafe {
            self.convert(
                |state| _ = ffi::luaL_tolstring(state, 1, std::ptr::null_mut()),
                |text| out.extend(text.bytes().unwrap_or_default()),
            )
        }
    }

    /// Appends what Lua's own `string.format`, kept as `formatter`, gives for this value. That may run Lua code.
    pub fn format_to(self, formatter: Ref, format: &[u8], replacement: Option<i64>, out: &mut Vec<u8>) -> Result<()> {
        // SAFETY: the closure only borrows, and leaves one result.
        unsafe {
            let work = |state| {
                ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, formatter.0.into());
                ffi::lua_pushlstring(state, format.as_ptr().cast(), format.len());
                match replacement {
                    Some(integer) => ffi::lua_pushinteger(state, integer),
                    None => ffi::lua_pushvalue(state, 1),
                }
                ffi::lua_call(state, 2, 1);
            };
            self.convert(work, |text| out.extend(text.bytes().unwrap_or_default()))
        }
    }
}
