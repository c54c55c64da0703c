//! The product as its users meet it. All of it is one program, which links once.

mod commands;
mod control;
mod desktop;
mod docs;
mod embedding;
mod feeds;
mod fonts;
mod guards;
mod harness;
mod limits;
mod overlay;
mod pictures;
mod properties;
mod reload;
mod sandbox;
mod scripts;
mod shapes;
mod soak;
mod structure;
pub mod support;
mod text;
mod widgets;
mod wrapping;
