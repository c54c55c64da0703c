//! A real desktop: Xvfb with openbox and picom, i3 or KWin, and windows that stand in for a user's programs.

use std::process::{Command, Stdio};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, ImageFormat, MapState, PropMode, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::{LUAHUD, Picture, Running, Scratch, is_near, run, until, wait_for};

pub struct Desktop {
    pub compositor: Option<Running>,
    _manager: Option<Running>,
    pub server: Running,
    pub display: String,
    pub x: RustConnection,
    pub root: u32,
    pub scratch: Scratch,
}

impl Desktop {
    /// An X server with nothing on it.
    pub fn bare(width: u32, height: u32) -> Self {
        let size = format!("{width}x{height}x24");
        let server = Running::start(Command::new("Xvfb").args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &size,
        ]));
        let display = wait_for("Xvfb", || Some(format!(":{}", server.stdout().strip_suffix('\n')?)));
        let x = wait_for("Xvfb to answer", || RustConnection::connect(Some(&display)).ok()).0;
        Self {
            compositor: None,
            _manager: None,
            server,
            display,
            root: x.setup().roots[0].root,
            x,
            scratch: Scratch::default(),
        }
    }

    /// With a window manager and a compositor.
    pub fn new(width: u32, height: u32) -> Self {
        let mut desktop = Self::bare(width, height);
        let started = desktop.scratch.path("openbox-started");
        desktop._manager =
            Some(Running::start(desktop.command("openbox").args(["--startup", &format!("touch {started:?}")])));
        until("openbox", || started.exists());
        desktop.start_compositor();
        desktop
    }

    /// With i3 and no compositor. Windows have no borders, and `config` is added to i3's own.
    pub fn start_i3(&mut self, config: &str) {
        self.scratch
            .write("i3.conf", format!("# i3 config file (v4)\nfont pango:sans 8\ndefault_border none\n{config}\n"));
        self._manager = Some(Running::start(self.command("i3").args(["-c", "i3.conf"])));
        until("i3", || run(self.command("i3-msg").arg("nop")).code == Some(0));
    }

    /// With KWin, which composites by itself, and has two workspaces.
    pub fn with_kwin(width: u32, height: u32) -> Self {
        let mut desktop = Self::bare(width, height);
        desktop.scratch.write("config/kwinrc", "[Desktops]\nNumber=2\n");
        desktop.scratch.write("config/kdeglobals", "[KDE]\nAnimationDurationFactor=0\n");
        // KWin runs without a session bus, and would otherwise start one that outlives the test.
        let mut kwin = desktop.command("kwin_x11");
        kwin.arg("--no-kactivities").env("KWIN_COMPOSE", "O2").env("HOME", desktop.scratch.path(""));
        kwin.env("XDG_CONFIG_HOME", desktop.scratch.path("config")).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        desktop._manager = Some(Running::start(&mut kwin));
        desktop.wait_for_compositor();
        desktop
    }

    pub fn start_compositor(&mut self) {
        self.start_picom(&[]);
    }

    pub fn start_picom(&mut self, options: &[&str]) {
        self.compositor = Some(Running::start(
            self.command("picom").args(["--backend", "xrender", "--config", "/dev/null"]).args(options),
        ));
        self.wait_for_compositor();
    }

    fn wait_for_compositor(&self) {
        let selection = self.atom("_NET_WM_CM_S0");
        until("a compositor", || self.x.get_selection_owner(selection).unwrap().reply().unwrap().owner != 0);
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.scratch.command(program);
        command.env("DISPLAY", &self.display);
        command
    }

    /// Runs a line of shell on this desktop, and returns its output.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        run(self.scratch.shell(line).env("DISPLAY", &self.display)).succeeded().stdout.trim().to_owned()
    }

    /// Starts an overlay whose standard input is a pipe.
    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::start(self.command(LUAHUD).args(arguments).stdin(Stdio::piped()))
    }

    /// Starts an overlay with this as its `hud.lua`.
    pub fn overlay(&self, script: &str, options: &[&str]) -> Running {
        self.scratch.write("hud.lua", script);
        self.start(&[&["hud.lua"], options].concat())
    }

    #[track_caller]
    pub fn ctl(&self, action: &str) {
        self.scratch.luahud(&["ctl", action]).succeeded();
    }

    pub fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// Makes a window of one colour, which is not yet mapped. Its clicks are events of `self.x`.
    pub fn create(
        &self,
        title: &str,
        [x, y, width, height]: [i16; 4],
        [red, green, blue, _]: [u8; 4],
        is_unmanaged: bool,
    ) -> u32 {
        let window = self.x.generate_id().unwrap();
        let attributes = CreateWindowAux::new().background_pixel(u32::from_be_bytes([0, red, green, blue]));
        let attributes = attributes.event_mask(EventMask::BUTTON_PRESS).override_redirect(u32::from(is_unmanaged));
        self.x
            .create_window(
                0,
                window,
                self.root,
                x,
                y,
                width as u16,
                height as u16,
                0,
                WindowClass::INPUT_OUTPUT,
                0,
                &attributes,
            )
            .unwrap();
        self.x
            .change_property8(PropMode::REPLACE, window, AtomEnum::WM_NAME, AtomEnum::STRING, title.as_bytes())
            .unwrap();
        // The user chose the position, which is that of the content and not of the frame.
        let mut hints = [0; 18];
        (hints[0], hints[17]) = (1 | 512, 10);
        self.x
            .change_property32(PropMode::REPLACE, window, AtomEnum::WM_NORMAL_HINTS, AtomEnum::WM_SIZE_HINTS, &hints)
            .unwrap();
        window
    }

    pub fn map(&self, window: u32) -> u32 {
        self.x.map_window(window).unwrap();
        until("the window to be mapped", || {
            self.x.get_window_attributes(window).unwrap().reply().unwrap().map_state == MapState::VIEWABLE
        });
        window
    }

    pub fn window(&self, title: &str, place: [i16; 4], color: [u8; 4]) -> u32 {
        self.map(self.create(title, place, color, false))
    }

    /// Covers the screen with a fullscreen window of one colour.
    pub fn backdrop(&self, color: [u8; 4]) -> u32 {
        let window = self.create("backdrop", [0, 0, 64, 64], color, false);
        let state = [self.atom("_NET_WM_STATE_FULLSCREEN")];
        self.x
            .change_property32(PropMode::REPLACE, window, self.atom("_NET_WM_STATE"), AtomEnum::ATOM, &state)
            .unwrap();
        self.map(window);
        let screen = &self.x.setup().roots[0];
        self.shows(screen.width_in_pixels as i16 - 1, screen.height_in_pixels as i16 - 1, color);
        window
    }

    /// Where a window's content is on screen, and its size.
    pub fn place(&self, window: u32) -> [i16; 4] {
        let corner = self.x.translate_coordinates(window, self.root, 0, 0).unwrap().reply().unwrap();
        let size = self.x.get_geometry(window).unwrap().reply().unwrap();
        [corner.dst_x, corner.dst_y, size.width as i16, size.height as i16]
    }

    pub fn grab(&self, [x, y, width, height]: [i16; 4]) -> Picture {
        let image = self
            .x
            .get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width as u16, height as u16, !0)
            .unwrap()
            .reply()
            .unwrap();
        Picture {
            width: width as usize,
            pixels: image.data.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue, 255]).collect(),
        }
    }

    pub fn screen(&self) -> Picture {
        self.grab(self.place(self.root))
    }

    pub fn pixel(&self, x: i16, y: i16) -> [u8; 4] {
        self.grab([x, y, 1, 1]).at(0, 0)
    }

    /// Waits for a pixel of the screen to be this colour.
    #[track_caller]
    pub fn shows(&self, x: i16, y: i16, color: [u8; 4]) {
        until(&format!("{color:?} at {x},{y}, where {:?} was", self.pixel(x, y)), || is_near(self.pixel(x, y), color));
    }

    /// Waits for the pixels of this colour to have these bounds.
    #[track_caller]
    pub fn shows_box(&self, color: [u8; 4], bounds: Option<[i16; 4]>) {
        let find = || self.screen().bounds(|pixel| pixel == color).map(|found| found.map(|side| side as i16));
        until(&format!("{color:?} within {bounds:?}, after {:?}", find()), || find() == bounds);
    }
}
