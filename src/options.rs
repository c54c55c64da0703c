//! How a HUD is set up.

use std::sync::Arc;
use std::time::Duration;

use crate::canvas::Capacity;
use crate::error::printable;
use crate::limits;
use crate::store::Store;
use crate::sys::stdio;

/// A function that takes text. It may be called from any thread.
pub type Callback = Arc<dyn Fn(&[u8]) + Send + Sync>;

/// What messages call the settings that they tell the user to change.
///
/// A host that lets its own users change them gives its own names, such as those of its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OptionNames {
    /// For [`Options::trust`].
    pub trust: &'static str,
    /// For [`Options::time_limit`].
    pub time_limit: &'static str,
    /// For [`Options::memory_limit`].
    pub memory_limit: &'static str,
    /// For a host that can also run a program: what its user writes before one. A script that fails to compile, and
    /// is not named as Lua, then gets that as a hint.
    pub program_separator: Option<&'static str>,
}

impl Default for OptionNames {
    fn default() -> Self {
        Self {
            trust: "Options::trust",
            time_limit: "Options::time_limit",
            memory_limit: "Options::memory_limit",
            program_separator: None,
        }
    }
}

/// How a [`Hud`](crate::Hud) is set up. The default is safe and suits most hosts.
///
/// It gains fields from release to release, so end a literal with `..Options::default()`.
#[derive(Clone)]
pub struct Options {
    /// The values and the log that it shows.
    pub store: Store,
    /// What the GL driver can hold: [`Renderer::capacity`](crate::Renderer::capacity).
    pub capacity: Capacity,
    /// Whether scripts get the whole standard library, and may start programs.
    pub trust: bool,
    /// Processor time for one `draw` or handler.
    pub time_limit: Duration,
    /// Bytes of memory for each script.
    pub memory_limit: usize,
    /// Whether scripts are reloaded when their files change.
    pub watch: bool,
    /// Takes each error and warning, once, as UTF-8 with no line break at its end. Default: standard error.
    pub on_message: Option<Callback>,
    /// Takes what scripts print. Default: standard output.
    pub on_print: Option<Callback>,
    /// Called, with the message, when a script is stuck in a native call and the HUD's thread cannot go on.
    ///
    /// An overlay does not need this: it starts another thread.
    pub on_stuck: Option<Callback>,
    /// What messages call these settings.
    pub names: OptionNames,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            store: Store::new(),
            capacity: Capacity::default(),
            trust: false,
            time_limit: limits::CALL_TIME,
            memory_limit: limits::SCRIPT_MEMORY,
            watch: true,
            on_message: None,
            on_print: None,
            on_stuck: None,
            names: OptionNames::default(),
        }
    }
}

impl Options {
    /// Tells the user of an error or a warning.
    pub(crate) fn report(&self, message: &str) {
        let message = printable(message);
        match &self.on_message {
            Some(on_message) => on_message(message.as_bytes()),
            None => stdio::write_standard_error(format!("{message}\n").as_bytes()),
        }
    }

    /// Passes on what a script prints.
    #[cfg(feature = "lua")]
    pub(crate) fn print(&self, text: &[u8]) {
        match &self.on_print {
            Some(on_print) => on_print(text),
            None => stdio::write_standard_output(text),
        }
    }
}
