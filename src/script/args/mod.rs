//! Lua values to Rust ones, with errors that name the call and the argument.

mod arguments;
mod color;
mod from_lua;
mod options;
mod style;

pub(super) use self::from_lua::{Seconds, to_lua};
#[cfg(test)]
pub(super) use self::options::{GRAPH_FIELDS, PANEL_FIELDS};
#[cfg(test)]
pub(super) use self::style::{SHEET_FIELDS, STYLE_FIELDS};
