//! Reading the arguments of a call.

use super::from_lua::FromLua;
use crate::error::{Error, Result, error, fail};
use crate::script::raw::{LuaType, LuaValue, Signature};
use crate::script::runtime::{Call, Slot};
use crate::text::Style;

/// A smaller number is more likely a count than a colour. This one is blue.
const COUNT_LIMIT: i64 = 0xFFFF;

impl Call<'_> {
    /// The argument at `position`, counted from 1.
    #[inline(always)]
    pub(in crate::script) fn argument<'a, T: FromLua<'a>>(&'a self, position: usize) -> Result<T> {
        self.slot(position).to().map_err(|error| self.bad_argument(position, error))
    }

    /// Lends an argument as `tostring` would show it.
    #[inline(always)]
    pub(in crate::script) fn with_text<T>(&self, position: usize, look: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        // The outer result is the conversion's, which is the argument's fault.
        let looked = self.slot(position).with_text(|text| Ok(look(text)));
        looked.map_err(|error| self.bad_argument(position, error))?
    }

    /// A style, without the cost of copying one that `style` made. Any other is read into `spare`.
    #[inline(always)]
    pub(in crate::script) fn style<'a>(&'a self, position: usize, spare: &'a mut Option<Style>) -> Result<&'a Style> {
        match self.slot(position).object() {
            Some(style) => Ok(style),
            None if self.slot(position).is(LuaType::Nil) => Ok(&Style::DEFAULT),
            None => Ok(spare.insert(self.argument(position)?)),
        }
    }

    /// The first `N` arguments, as numbers.
    #[inline(always)]
    pub(in crate::script) fn numbers<const N: usize>(&self) -> Result<[f64; N]> {
        // Checking the count here spares a check for each number.
        if self.argument_count() < N {
            return Err(self.first_non_number());
        }
        let mut numbers = [0.0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = self.slot(index + 1).number().ok_or_else(|| self.first_non_number())?;
        }
        Ok(numbers)
    }

    #[cold]
    fn first_non_number(&self) -> Error {
        let mut position = 1;
        while self.slot(position).number().is_some() {
            position += 1;
        }
        self.bad_argument(position, self.slot(position).expected("number"))
    }

    /// Looks at each field of an optional table of options.
    pub(in crate::script) fn options(
        &self,
        position: usize,
        known: &[&'static str],
        look: impl FnMut(&'static str, Slot<'_>) -> Result<()>,
    ) -> Result<()> {
        let options = self.slot(position);
        if options.is(LuaType::Nil) {
            return Ok(());
        }
        options.fields(known, look).map_err(|error| self.bad_argument(position, error))
    }

    pub(in crate::script) fn check_function(&self, position: usize) -> Result<()> {
        let slot = self.slot(position);
        if slot.is(LuaType::Function) { Ok(()) } else { Err(self.bad_argument(position, slot.expected("function"))) }
    }

    /// `error`, with the names of the call and of the argument.
    #[cold]
    pub(in crate::script) fn bad_argument(&self, position: usize, error: Error) -> Error {
        let Signature { name, parameters } = self.signature();
        let name = name.trim_start_matches("native.");
        let parameter = parameters.get(position - 1).or(parameters.last()).map_or("?", |parameter| parameter.name());
        error.reworded(|message| format!("bad argument #{position} to '{name}' ({parameter}: {message})"))
    }

    /// Refuses a call whose arguments would be misread or ignored. `signature` is the call's own, as a constant.
    #[inline(always)]
    pub(in crate::script) fn check_shape(&self, signature: &'static Signature) -> Result<()> {
        let is_in_a_table = matches!(signature.name.as_bytes(), [b'u', b'i', b'.', ..] | [b'h', b'u', b'd', b'.', ..]);
        if is_in_a_table && self.has_owner_as_first_argument() {
            self.check_colon()?;
        }
        if self.argument_count() > signature.max_arguments() {
            self.check_surplus_arguments()?;
        }
        Ok(())
    }

    #[cold]
    fn check_colon(&self) -> Result<()> {
        let Signature { name, parameters } = self.signature();
        // The table itself is a fair argument for a function that takes one value of any kind, as in `ui.inspect(ui)`.
        if matches!(parameters, [only] if only.annotation == "any") && self.argument_count() == 1 {
            return Ok(());
        }
        fail!(InvalidInput, "call '{name}' with a dot, not a colon")
    }

    #[cold]
    fn check_surplus_arguments(&self) -> Result<()> {
        let Signature { name, parameters } = self.signature();
        let mut surplus = parameters.len() + 1..=self.argument_count();
        let Some(position) = surplus.find(|&position| !self.slot(position).is(LuaType::Nil)) else { return Ok(()) };
        // A string and then a small count are what `gsub` returns, as in `hud.log(line:gsub("a", "b"))`.
        let is_count = matches!(self.slot(position).value(), Some(LuaValue::Integer(0..COUNT_LIMIT)));
        if is_count && position == self.argument_count() && self.slot(position - 1).is(LuaType::String) {
            return Ok(());
        }
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name()).collect();
        let error = error!(InvalidInput, "'{name}' has no argument #{position}, and takes ({})", names.join(", "));
        let takes_a_list = parameters.last().is_some_and(|last| last.annotation.contains("string[]"));
        if takes_a_list && self.slot(position).is(LuaType::String) {
            return Err(error.with_cure("give several names as one list, as in { \"a\", \"b\" }"));
        }
        Err(error.with_cure("leave it out, or put brackets around a call that returns several values"))
    }
}
