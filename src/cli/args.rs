//! The command line.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueHint};
use luahud::{Color, Follow, Hotkey, OptionNames, Options, limits};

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
    pub guards: Guards,
    /// The overlay's name, by which send and ctl find it
    #[arg(long, global = true, default_value = luahud::feed::DEFAULT_NAME, value_parser = name)]
    pub name: String,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Guards {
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

impl Guards {
    pub fn options(&self) -> Options {
        Options {
            trust: self.trust,
            time_limit: Duration::from_millis(self.time_limit.into()),
            memory_limit: (self.memory_limit as usize) << 20,
            names: OptionNames { trust: "--trust", time_limit: "--time-limit", memory_limit: "--memory-limit" },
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
    /// Use an ordinary window instead of an overlay
    #[arg(long, conflicts_with_all = ["follow", "monitor"])]
    pub windowed: bool,
    /// The window's size, or the most that the overlay covers
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// The monitor, by name or by number from 0 [default: the primary one]
    #[arg(long, value_name = "N|NAME", conflicts_with = "follow")]
    pub monitor: Option<String>,
    /// Sit on the window that has this in its title, or this id
    #[arg(long, value_name = "TITLE|0xID", value_parser = follow)]
    pub follow: Option<Follow>,
    /// Frames a second [default: 60]
    #[arg(long, value_name = "N", value_parser = |text: &str| number(text, 0.01, 10_000.0))]
    pub fps: Option<f64>,
    /// Device pixels to a logical pixel [default: the desktop's]
    #[arg(long, value_name = "S", value_parser = scale)]
    pub scale: Option<f64>,
    /// Also take lines from UDP packets. The address is loopback unless one is given
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = address)]
    pub udp: Option<SocketAddr>,
    /// The process that proc.cpu, proc.memory and proc.threads describe
    #[arg(long)]
    pub pid: Option<u32>,
    /// The key that shows and hides the HUD [default: ctrl+shift+f12]
    #[arg(long, value_name = "KEYS")]
    pub toggle_key: Option<Hotkey>,
    /// Show the HUD's own cost
    #[arg(long)]
    pub stats: bool,
    /// Given by the relay to the overlay that it starts: the program's process.
    #[arg(long, hide = true)]
    pub wrapped: Option<u32>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw scripts to a PNG file, with no display
    Render {
        #[command(flatten)]
        run: Offline,
        /// The file to write
        #[arg(short, long, value_name = "FILE.png")]
        output: PathBuf,
        /// A colour behind the HUD [default: transparent]
        #[arg(long, value_name = "COLOR", value_parser = color)]
        background: Option<Color>,
    },
    /// Load scripts and run frames, with no GL and no display
    Check(Offline),
    /// Time whole frames, with no display
    Bench(Offline),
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
pub struct Offline {
    /// Lua scripts, drawn in this order
    #[arg(value_name = "SCRIPT", required = true, value_hint = ValueHint::FilePath)]
    pub scripts: Vec<PathBuf>,
    /// The picture's size in logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: (u32, u32),
    /// Device pixels to a logical pixel
    #[arg(long, value_name = "S", default_value = "1", value_parser = scale)]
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

fn name(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || text.contains('/') { Err("use a word without '/'") } else { Ok(text.into()) }
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=limits::PICTURE_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| {
        format!("write a width and a height, as in 1280x720, from 1 to the limit of {}", limits::PICTURE_SIDE)
    })
}

fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("write a number from {least} to {most}"))
}

fn scale(text: &str) -> Result<f64, String> {
    number(text, 0.1, 16.0)
}

fn color(text: &str) -> Result<Color, luahud::Error> {
    let packed = text
        .strip_prefix("0x")
        .filter(|digits| digits.len() == 8)
        .and_then(|digits| u32::from_str_radix(digits, 16).ok());
    packed.map_or_else(|| text.parse(), |packed| Ok(Color(packed)))
}

fn follow(text: &str) -> Result<Follow, &'static str> {
    match text.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16)) {
        Some(Ok(id)) => Ok(Follow::Window(id.into())),
        _ if text.is_empty() => Err("write a part of the window's title, or its id as xwininfo prints it"),
        _ => Ok(Follow::Title(text.into())),
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse::<u16>().ok().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|| text.to_socket_addrs().ok()?.next())
        .ok_or("write a port, as in 47269, or an address and a port, as in 0.0.0.0:47269")
}
