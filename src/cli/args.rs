//! The command line.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};
use luahud::feed::process;
use luahud::feed::wrap::Wrapped;
use luahud::{Color, Follow, Hotkey, OptionNames, Options, limits};

use super::values::{parse_address, parse_color, parse_follow, parse_fps, parse_name, parse_scale, parse_size};

const EXAMPLES: &str = "\
Examples:
  ./game | luahud                    Graph what the game prints, such as: frame_ms=16.4 hp=80
  luahud init && luahud hud.lua      Start a script of your own; save it to see each change
  luahud hud.lua -- ./game           Run the game, read its output, and sit on its window
  luahud send fps=60                 Give a value to the running overlay
  luahud render hud.lua -o hud.png   Draw to a file, with no display";

/// A debug HUD that you script in Lua and edit while it runs.
#[derive(Parser)]
#[command(name = "luahud", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(override_usage = "luahud [OPTIONS] [SCRIPT]... [-- <PROGRAM>...]\n       luahud <COMMAND> ...")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub overlay: OverlayArguments,
    #[command(flatten)]
    pub limits: ScriptLimits,
    /// The overlay's name, by which send and ctl find it
    #[arg(long, global = true, default_value = luahud::feed::DEFAULT_NAME, value_parser = parse_name)]
    pub name: String,
}

impl Arguments {
    /// Reads the command line. Wrong usage ends the process, and that includes an option that would have no effect.
    pub fn read() -> Self {
        let matches = Self::command().get_matches();
        let arguments = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if let Some(mistake) = arguments.find_mistake(&matches) {
            Self::command().error(ErrorKind::ArgumentConflict, mistake).exit();
        }
        arguments
    }

    fn find_mistake(&self, matches: &ArgMatches) -> Option<String> {
        let Some(command) = &self.command else { return self.overlay.find_mistake() };
        if self.overlay != OverlayArguments::default() {
            return Some("a command's options go after its name".into());
        }
        let mut unused_options = Vec::new();
        if !matches!(command, Command::Render { .. } | Command::Check(_) | Command::Bench(_)) {
            unused_options.extend(["trust", "time_limit", "memory_limit"].map(|id| (id, "runs no script")));
        }
        if !matches!(command, Command::Send { .. } | Command::Ctl(_) | Command::Doctor) {
            unused_options.push(("name", "reaches no overlay"));
        }
        let command_name = matches.subcommand_name()?;
        let (id, reason) =
            unused_options.into_iter().find(|(id, _)| matches.value_source(id) == Some(ValueSource::CommandLine))?;
        Some(format!("--{} has no effect on {command_name}, which {reason}", id.replace('_', "-")))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct ScriptLimits {
    /// Let scripts write files, start programs and load native modules
    #[arg(long, global = true)]
    trust: bool,
    /// Processor time for one draw or handler
    #[arg(long, global = true, value_name = "MS", default_value_t = limits::CALL_TIME.as_millis() as u32, value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: u32,
    /// Memory for each script
    #[arg(long, global = true, value_name = "MB", default_value_t = (limits::SCRIPT_MEMORY >> 20) as u32, value_parser = clap::value_parser!(u32).range(1..))]
    memory_limit: u32,
}

impl ScriptLimits {
    pub fn options(&self) -> Options {
        Options {
            trust: self.trust,
            time_limit: Duration::from_millis(self.time_limit.into()),
            memory_limit: (self.memory_limit as usize) << 20,
            names: OptionNames {
                trust: "--trust",
                time_limit: "--time-limit",
                memory_limit: "--memory-limit",
                program_separator: Some("--"),
            },
            ..Options::default()
        }
    }
}

#[derive(Args, Default, PartialEq)]
pub struct OverlayArguments {
    /// Lua scripts, drawn in this order. With none: a dashboard of the system and of every value received
    #[arg(value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    pub scripts: Vec<PathBuf>,
    /// A program to run. Its output is read and passed through, and its window is followed
    #[arg(last = true)]
    pub program: Vec<OsString>,
    /// Give the program a terminal for its output, even where that goes to a file or a pipe
    #[arg(long)]
    pub pty: bool,
    /// Use an ordinary window instead of an overlay
    #[arg(long, conflicts_with_all = ["follow", "monitor"])]
    pub windowed: bool,
    /// The window's size, or the most that the overlay covers
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(u32, u32)>,
    /// The monitor, by name or by number from 0 [default: the primary one]
    #[arg(long, value_name = "N|NAME", conflicts_with = "follow")]
    pub monitor: Option<String>,
    /// Sit on the window that has this in its title, or this id
    #[arg(long, value_name = "TITLE|0xID", value_parser = parse_follow)]
    pub follow: Option<Follow>,
    /// Frames a second [default: 60]
    #[arg(long, value_name = "N", value_parser = parse_fps)]
    pub fps: Option<f64>,
    /// Device pixels to a logical pixel [default: the desktop's]
    #[arg(long, value_name = "S", value_parser = parse_scale)]
    pub scale: Option<f64>,
    /// Also take lines from UDP packets. The address is loopback unless one is given
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = parse_address)]
    pub udp: Option<SocketAddr>,
    /// The process that proc.cpu, proc.memory and proc.threads describe, with its descendants
    #[arg(long)]
    pub pid: Option<u32>,
    /// The key that shows and hides the HUD [default: ctrl+shift+f12]
    #[arg(long, value_name = "KEYS")]
    pub toggle_key: Option<Hotkey>,
    /// Show the HUD's own cost
    #[arg(long)]
    pub stats: bool,
    /// The wrapper gives this to the overlay that it starts.
    #[arg(long, hide = true)]
    pub wrapped: Option<Wrapped>,
}

impl OverlayArguments {
    fn find_mistake(&self) -> Option<String> {
        if self.wrapped.is_some() {
            // The wrapper has checked the same arguments.
            return None;
        }
        if self.pty && self.program.is_empty() {
            return Some("--pty is for a program that luahud runs; name one after --".into());
        }
        match self.pid {
            Some(id) if !process::is_running(id) => Some(format!("--pid {id} names no running process")),
            _ => None,
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw scripts to a PNG file, with no display
    Render {
        #[command(flatten)]
        offline: OfflineArguments,
        /// The file to write
        #[arg(short, long, value_name = "FILE.png")]
        output: PathBuf,
        /// A colour behind the HUD [default: transparent]
        #[arg(long, value_name = "COLOR", value_parser = parse_color)]
        background: Option<Color>,
    },
    /// Load scripts and run frames, with no GL and no display
    Check(OfflineArguments),
    /// Time whole frames, with no display
    Bench(OfflineArguments),
    /// Send a line, or else standard input, to a running overlay
    Send {
        /// Words that are joined into one line
        #[arg(value_name = "LINE", allow_negative_numbers = true)]
        words: Vec<OsString>,
    },
    /// Control a running overlay
    #[command(subcommand)]
    #[command(
        override_usage = "luahud ctl show|hide|toggle|pause|resume|reload|status|quit\n       luahud ctl screenshot <FILE>\n       luahud ctl get <KEY>"
    )]
    Ctl(Action),
    /// Write a starter script, and the stubs that let an editor complete and check it
    Init {
        /// Where to write them
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Say what this desktop can do, and how to mend what it cannot
    Doctor,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(hide = true)]
    Manual,
}

#[derive(Args)]
pub struct OfflineArguments {
    /// Lua scripts, drawn in this order
    #[arg(value_name = "SCRIPT", required = true, value_hint = ValueHint::FilePath)]
    pub scripts: Vec<PathBuf>,
    /// The picture's size in logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: (u32, u32),
    /// Device pixels to a logical pixel
    #[arg(long, value_name = "S", default_value = "1", value_parser = parse_scale)]
    pub scale: f64,
    /// Frames to run, 1/60 s apart [default: 1, or 300 for bench]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Lines to read before the first frame, 1/60 s apart; - is standard input
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Describe the last frame in JSON, on the last line of standard output
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Action {
    /// Show the HUD
    Show,
    /// Hide the HUD. Data and handlers go on
    Hide,
    /// Show it if it is hidden, or else hide it
    Toggle,
    /// Freeze the picture and the scripts' clock
    Pause,
    /// Go on after a pause
    Resume,
    /// Read every script again
    Reload,
    /// Write the HUD to a PNG file
    Screenshot { file: PathBuf },
    /// Print the latest value of a key
    Get { key: String },
    /// Print counts and errors, as JSON
    Status,
    /// End the overlay. A program that it started runs on
    Quit,
}
