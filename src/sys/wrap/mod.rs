//! What it takes to stand between a shell and a program without either of them noticing.

pub(crate) mod family;
pub(crate) mod inherited;
pub(crate) mod output;
pub(crate) mod preload;
pub(crate) mod signal;
pub(crate) mod terminal;
