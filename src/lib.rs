#![deny(unsafe_code)]
mod atlas;
mod bitmap;
mod canvas;
mod color;
mod error;
pub mod feed;
mod frame;
mod geometry;
mod gl;
pub mod limits;
mod os;
mod store;
mod sync;
mod text;
mod ui;
pub use canvas::*;
