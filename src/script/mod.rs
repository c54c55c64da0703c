//! One version of one script, in a Lua state of its own: bindings, budget and sandbox.
//!
//! Each row imports only from those above it.
//!
//! | Files | Job |
//! |---|---|
//! | `location`, `fault`, `memory`, `files`, `hex_literals`, `output` | Plain data, with no Lua |
//! | `raw/` | A safe surface over Lua's C interface |
//! | `watchdog`, `environment` | What the scripts of one HUD share |
//! | `loader`, `assets`, `colors`, `handlers`, `snapshot` | The parts of one running version |
//! | `runtime` | Those parts together, as a binding reaches them |
//! | `args/`, `api/` | Arguments to Rust values; the bindings |
//! | `explain`, `version` | Failures to messages; the calls into the script |

mod api;
mod args;
mod assets;
mod colors;
mod environment;
mod explain;
mod fault;
mod files;
mod handlers;
mod hex_literals;
mod loader;
mod location;
mod memory;
mod output;
mod raw;
mod runtime;
mod snapshot;
mod version;
mod watchdog;

pub(crate) use self::environment::{Environment, HostFunction};
pub(crate) use self::fault::{Fault, Severity};
pub(crate) use self::files::{ScriptFiles, ScriptOrigin};
pub(crate) use self::handlers::HandlerEvent;
pub(crate) use self::loader::ReadMode;
pub(crate) use self::snapshot::StateSnapshot;
pub(crate) use self::version::{FrameInfo, RunningVersion, with_script_guards};
pub(crate) use self::watchdog::{StuckHandler, VersionId, Watchdog};
