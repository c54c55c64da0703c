//! What tests and benchmarks share: scratch folders, processes, pictures and desktops.

mod desktop;
mod picture;
mod process;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use self::desktop::Desktop;
pub use self::picture::{BLACK, BLUE, CLEAR, GREEN, Picture, RED, WHITE, is_near};
pub use self::process::{Outcome, Running, run};

pub const LUAHUD: &str = env!("CARGO_BIN_EXE_luahud");
pub const MONO_FONT: &str = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(40);

/// Undoes what `make test &` and `nohup` do, since every program that a test starts would ignore these signals too.
fn heed_terminal_signals() {
    for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP] {
        // SAFETY: the default action runs none of our code, and tests set no handler for these signals.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// A file of the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The folder that holds the C library of this build.
pub fn library_folder() -> PathBuf {
    Path::new(LUAHUD).with_file_name("deps")
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for: {what}");
        std::thread::sleep(Duration::from_millis(1).max(start.elapsed() / 50));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A folder to work in, whose path has a space in it. Overlays that start here have their own sockets.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::Builder::new().prefix("my hud ").tempdir().unwrap())
    }
}

impl Scratch {
    /// A folder with this as its `hud.lua`.
    pub fn with(script: impl AsRef<[u8]>) -> Self {
        let scratch = Self::default();
        scratch.write("hud.lua", script);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// A program that runs here, with no display.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        heed_terminal_signals();
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("XDG_RUNTIME_DIR", self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command.env_remove("LD_LIBRARY_PATH").stdin(std::process::Stdio::null());
        command
    }

    pub fn luahud(&self, arguments: &[&str]) -> Outcome {
        run(self.command(LUAHUD).args(arguments))
    }

    /// Runs a line of shell, in which `luahud` is the program.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = self.command("sh");
        let folder = Path::new(LUAHUD).parent().unwrap().display();
        command.args(["-c", line]).env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
        command
    }

    /// Builds a C or C++ file of the project, which may use the C library and these pkg-config packages.
    pub fn compile(&self, source: &str, packages: &str, flags: &str) -> PathBuf {
        let (compiler, standard) = if source.ends_with(".c") { ("cc", "c99") } else { ("c++", "c++17") };
        let program = self.path(Path::new(source).file_stem().unwrap().to_str().unwrap());
        let packages =
            if packages.is_empty() { String::new() } else { format!("$(pkg-config --cflags --libs {packages})") };
        let line = format!(
            r#"{compiler} -std={standard} -O2 -Wall -Wextra -Wpedantic -Werror "$SOURCE" -o "$PROGRAM" -I"$INCLUDE" {flags} {packages} -L"$LIBRARY" -Wl,-rpath,"$LIBRARY" -Wl,--as-needed -lluahud -lm"#
        );
        let places = [
            ("SOURCE", project(source)),
            ("PROGRAM", program.clone()),
            ("INCLUDE", project("include")),
            ("LIBRARY", library_folder()),
        ];
        run(self.shell(&line).envs(places)).succeeded();
        program
    }

    /// What `ctl status` says, once the overlay answers.
    pub fn status(&self) -> serde_json::Value {
        wait_for("the overlay to answer", || serde_json::from_str(&self.luahud(&["ctl", "status"]).stdout).ok())
    }

    /// What `ctl get` says.
    pub fn get(&self, key: &str) -> String {
        self.luahud(&["ctl", "get", key]).stdout.trim_end().to_owned()
    }

    /// Waits until the scripts have drawn so many more frames.
    pub fn let_frames_pass(&self, count: u64) {
        let frames = || self.status()["frames_run"].as_u64().unwrap();
        let goal = frames() + count;
        until("frames to pass", || frames() >= goal);
    }
}
