//! The C interface. cbindgen makes `include/luahud.h` from this module, comments included.
#![allow(unsafe_code, non_camel_case_types)]

mod abi;
mod draw;
mod fonts;
mod frame;
mod functions;
mod handle;
mod open;
mod pointers;
mod read;
mod status;
mod widgets;
mod write;
