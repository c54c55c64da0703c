//! A safe surface over Lua's C interface, which costs a quarter of what mlua's own functions do for each call.
//!
//! A Lua error is a longjmp, so it must never pass a Rust value that has a destructor. Here, whatever can raise one
//! either runs inside `Stack::protect`, or runs after the binding has returned. Tables are read raw, which cannot.
//!
//! Nothing here knows what the bindings do. The type parameter `D` is the data that they share.
#![allow(unsafe_code)]

mod binding;
mod call;
mod context;
mod object;
mod slot;
mod stack;
mod stop;
mod table;
mod value;
mod vm;

pub(super) use self::binding::{Binding, Body};
pub(super) use self::call::{Call, Parameter, Return, Signature};
pub(super) use self::slot::{LuaType, Slot};
pub(super) use self::stack::{Stack, TableEntry};
pub(super) use self::stop::StopSwitch;
pub(super) use self::value::{LuaValue, Reference};
pub(super) use self::vm::{Failure, Vm};
