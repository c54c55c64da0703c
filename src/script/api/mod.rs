//! The functions that scripts call.
//!
//! Each file lists its bindings once. That list also gives the editor's stubs and the tables of `docs/lua.md`, and
//! names each binding's counterparts in Rust and C. `reference.rs` checks all of them.

mod data;
mod drawing;
mod format;
mod handlers;
mod internal;
mod list;
#[cfg(test)]
mod reference;
mod tables;
mod widgets;

use super::raw::Binding;
use super::runtime::Runtime;

pub(super) fn bindings() -> impl Iterator<Item = &'static Binding<Runtime>> {
    [drawing::BINDINGS, data::BINDINGS, handlers::BINDINGS, widgets::BINDINGS, internal::BINDINGS].into_iter().flatten()
}
