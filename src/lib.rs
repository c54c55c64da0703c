//! A debug HUD that you script in Lua and edit while it runs, drawn with one instanced call a frame.
//!
//! | To | Use |
//! |---|---|
//! | Float a HUD over your program, with or without GL of your own | `Overlay` |
//! | Draw it in your own GL frame | [`Hud`] and [`Renderer`] |
//! | Draw text, shapes and widgets with no Lua | [`Hud::frame_with`], [`Ui`] and [`Canvas`] |
//! | Give it numbers, from any thread | [`Store`] |
//! | Send numbers to a running `luahud` | [`feed::Client`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `lua` | Scripts, live reload and their guards |
//! | `window` | `Window`, and with `lua`, `Overlay` |
//! | `capi` | The C interface |
//! | `cli` | The `luahud` program, and `Headless` |
//!
//! All are on by default.
#![deny(unsafe_code)]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod atlas;
mod bitmap;
mod canvas;
#[cfg(feature = "capi")]
mod capi;
mod color;
mod error;
pub mod feed;
mod format;
mod frame;
mod geometry;
mod gl;
mod hud;
#[cfg(any(feature = "lua", feature = "window"))]
mod keys;
pub mod limits;
mod options;
#[cfg(feature = "lua")]
mod script;
mod store;
mod sync;
mod sys;
mod text;
mod ui;
#[cfg(feature = "lua")]
mod watch;
#[cfg(feature = "window")]
mod window;

pub use crate::bitmap::Image;
pub use crate::canvas::{Canvas, Capacity, Corners};
pub use crate::color::Color;
pub use crate::error::{Error, ErrorKind, Result, printable};
pub use crate::frame::Frame;
pub use crate::geometry::{Rect, Size, View};
#[cfg(feature = "cli")]
pub use crate::gl::Headless;
pub use crate::gl::Renderer;
pub use crate::hud::Hud;
#[cfg(feature = "lua")]
pub use crate::hud::ScriptStatus;
#[cfg(any(feature = "lua", feature = "window"))]
pub use crate::keys::Hotkey;
pub use crate::options::{Callback, OptionNames, Options};
pub use crate::store::{Reading, Sample, Stats, Store, Value};
pub use crate::text::{Align, Font, Kerning, Outline, Sheet, Style};
pub use crate::ui::{Anchor, Graph, Panel, TreeRow, Ui};
#[cfg(feature = "window")]
pub use crate::window::{Abilities, Follow, Window, WindowOptions, exit_on_lost_display};
#[cfg(all(feature = "lua", feature = "window"))]
pub use crate::window::{Overlay, Remote, Status};
