//! Every limit, stated once.

use std::time::Duration;

const MIB: usize = 1 << 20;

/// Processor time for one `draw` or handler, by default.
pub const CALL_TIME: Duration = Duration::from_millis(100);
/// Calls of one function in a row, or of any in one frame, that may time out before the script is stopped.
pub const SLOW_CALLS: u32 = 3;
/// Processor time for loading a script, unless the time for a call is set higher.
pub const LOAD_TIME: Duration = Duration::from_secs(1);
/// Time that a call may spend waiting rather than computing, unless its budget is longer.
pub const WAIT_TIME: Duration = Duration::from_secs(1);
/// Time after which a call that was stopped, and has not returned, counts as stuck.
pub const STUCK_TIME: Duration = Duration::from_millis(500);
/// Time in one call that finding fonts and filling the atlas may take without counting against the script.
pub const EXEMPT_TIME: Duration = Duration::from_secs(5);
/// Memory of one script in bytes, by default.
pub const SCRIPT_MEMORY: usize = 256 * MIB;
/// Size of `hud.state` in bytes.
pub const STATE_BYTES: usize = 16 * MIB;
/// Depth of nested tables in `hud.state`, and of JSON.
pub const DEPTH: usize = 64;
/// Handlers, and sources, of one script.
pub const HANDLERS: usize = 256;
/// Files that one script has open.
pub const FILES: i64 = 128;
/// Files that are watched for edits.
pub const WATCHED_FILES: usize = 16_384;
/// Folders that the kernel is asked to watch. Files in further ones are only polled.
pub const WATCHED_FOLDERS: usize = 1024;
/// Threads that may be left behind in native calls.
pub const STUCK_THREADS: usize = 4;

/// Records in a frame.
pub const RECORDS: usize = 1 << 20;
/// Widgets in a frame.
pub const WIDGETS: usize = 100_000;
/// Bytes of text and samples in the widgets of the panels that are open at once.
pub const WIDGET_BYTES: usize = 128 * MIB;
/// Bytes in one piece of text.
pub const TEXT_BYTES: usize = 4 * MIB;
/// Font size in device pixels.
pub const FONT_SIZE: f64 = 1024.0;
/// Different fonts and sheets.
pub const FONTS: usize = 4096;
/// Side of an image or sheet in pixels.
pub const IMAGE_SIDE: u32 = 4096;
/// Bytes in the file of an image or a font.
pub const ASSET_FILE_BYTES: u64 = 256 << 20;
/// Side of the picture in device pixels.
pub const PICTURE_SIDE: u32 = 16_384;
/// Side of the atlas in pixels.
pub const ATLAS_SIDE: u32 = 8192;

/// Bytes in one input line.
pub const LINE_BYTES: usize = MIB;
/// Keys in the store.
pub const KEYS: usize = 100_000;
/// Bytes in one key.
pub const KEY_BYTES: usize = 1024;
/// Bytes in all text values together.
pub const VALUE_BYTES: usize = 64 * MIB;
/// Samples in the history of one key.
pub const KEY_SAMPLES: usize = 65_536;
/// Bytes in all histories together.
pub const HISTORY_BYTES: usize = 128 * MIB;
/// Lines in the log, and lines that wait for `hud.on_line`.
pub const LOG_LINES: usize = 10_000;
/// Bytes in the log.
pub const LOG_BYTES: usize = 16 * MIB;
/// Bytes of a sender's lines that wait for a stalled overlay.
pub const BACKLOG_BYTES: usize = 16 * MIB;
