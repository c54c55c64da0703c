//! The overlay as the X server sees it: a window that no window manager touches and no input reaches.
//!
//! ```text
//! ┌ outer window: what a compositor sees ─┐
//! │        ┌ GL window ┐                  │   The GL window covers only what is drawn, which keeps swaps cheap.
//! │        │ fps 60    │                  │   The outer window's shape leaves out the rest.
//! │        └───────────┘                  │
//! └───────────────────────────────────────┘
//! ```
//!
//! A compositor learns a window's place and gets its pixels in two steps. If the window is resized in between, it
//! shows the new pixels at the old place, and the HUD blinks. So the outer window starts as small as the GL window,
//! but the first time that the content changes size it takes the whole stage. From then on only the GL window changes.

use x11rb::connection::Connection;
use x11rb::errors::{ReplyError, ReplyOrIdError};
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClipOrdering, ConfigureWindowAux, ConnectionExt as _, CreateWindowAux,
    EventMask, Gravity, PropMode, Rectangle, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::display_lost;
use super::server::{Server, WindowId};
use crate::error::{Result, error};
use crate::geometry::Area;
use crate::window::backend::{Placement, WINDOW_NAME};

/// The value of `_NET_WM_BYPASS_COMPOSITOR` that asks for compositing to stay on.
const NEVER_BYPASS: u32 = 2;
const DEPTH_WITH_ALPHA: u8 = 32;

/// How the overlay's pixels get to the screen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blending {
    /// They replace what is below, so the overlay is cut to those that show.
    Off,
    X11,
    /// XWayland ignores shapes, and its windows take clicks, so the outer window must stay small.
    Wayland,
}

pub(super) struct OverlayWindow {
    pub outer: WindowId,
    gl_window: WindowId,
    pub has_alpha: bool,
    /// It has one while it is mapped.
    pub placement: Option<Placement>,
    spans_stage: bool,
    /// The outer window's area on the screen, and the GL window's within that.
    outer_area: Area,
    gl_area: Area,
    /// What shows of the outer window, if not all.
    shape: Option<Vec<Area>>,
    /// Whether the shape follows the pixels that are drawn.
    is_cut: bool,
}

impl OverlayWindow {
    /// Puts a GL window that is not yet mapped into a new overlay.
    pub fn around(server: &Server, gl_window: WindowId) -> Result<Self> {
        Self::create(server, gl_window).map_err(|cause| match cause {
            ReplyOrIdError::ConnectionError(x11rb::errors::ConnectionError::IoError(_)) => display_lost(),
            _ => error!(Unsupported, "the X server cannot make an overlay: {cause}").with_source(cause),
        })
    }

    fn create(server: &Server, gl_window: WindowId) -> Result<Self, ReplyOrIdError> {
        let connection = &server.connection;
        let depth = connection.get_geometry(gl_window)?.reply()?.depth;
        let gl_attributes = connection.get_window_attributes(gl_window)?.reply()?;

        // A clear background and contents that keep their place on screen leave nothing to flash in a resize.
        let outer = connection.generate_id()?;
        let attributes = CreateWindowAux::new()
            .override_redirect(1)
            .background_pixel(0)
            .border_pixel(0)
            .colormap(gl_attributes.colormap);
        let class = WindowClass::INPUT_OUTPUT;
        connection
            .create_window(depth, outer, server.root, 0, 0, 1, 1, 0, class, gl_attributes.visual, &attributes)?
            .check()?;
        let attributes = ChangeWindowAttributesAux::new()
            .background_pixel(0)
            .bit_gravity(Gravity::STATIC)
            .win_gravity(Gravity::STATIC)
            .event_mask(EventMask::EXPOSURE | EventMask::STRUCTURE_NOTIFY);
        connection.change_window_attributes(gl_window, &attributes)?;
        connection.reparent_window(gl_window, outer, 0, 0)?;
        connection.map_window(gl_window)?;
        set_properties(server, outer, gl_window)?;
        connection.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, outer, 0, 0, &[])?.check()?;
        Ok(Self {
            outer,
            gl_window,
            has_alpha: depth == DEPTH_WITH_ALPHA,
            placement: None,
            spans_stage: false,
            outer_area: Area::default(),
            gl_area: Area::default(),
            shape: None,
            is_cut: false,
        })
    }

    /// Moves and sizes the overlay, without mapping it. The server has done so when this returns.
    pub fn place(&mut self, server: &Server, placement: Placement, blending: Blending) {
        let must_cut = blending == Blending::Off;
        if self.placement == Some(placement) && self.is_cut == must_cut {
            return;
        }
        if must_cut && !self.is_cut {
            // Nothing shows until the pixels are known.
            self.set_shape(server, Some(Vec::new()));
        }
        self.is_cut = must_cut;
        let has_new_bounds = self.placement.is_some_and(|old| old.bounds != placement.bounds);
        if must_cut || (has_new_bounds && blending == Blending::X11) {
            self.spans_stage = true;
        }
        self.placement = Some(placement);

        let Placement { stage, bounds } = placement;
        let bounds_on_screen = bounds.moved(stage.left, stage.top);
        let outer_area = if self.spans_stage { stage } else { bounds_on_screen };
        let gl_area = bounds_on_screen.moved(-outer_area.left, -outer_area.top);
        if outer_area != self.outer_area {
            configure(server, self.outer, outer_area);
        }
        // A resize of the outer window moves the GL window within it, by its gravity.
        if outer_area != self.outer_area || gl_area != self.gl_area {
            configure(server, self.gl_window, gl_area);
        }
        self.outer_area = outer_area;
        self.gl_area = gl_area;
        if !self.is_cut {
            self.set_shape(server, self.spans_stage.then(|| vec![gl_area]));
        }
        let _ = server.connection.sync();
    }

    pub fn map(&self, server: &Server) {
        let _ = server.connection.map_window(self.outer);
        let _ = server.connection.sync();
    }

    pub fn unmap(&mut self, server: &Server) {
        self.placement = None;
        self.spans_stage = false;
        self.is_cut = false;
        let _ = server.connection.unmap_window(self.outer);
        let _ = server.connection.sync();
    }

    /// Takes the GL window out, which would otherwise be destroyed with the outer one, behind GLFW's back.
    pub fn take_apart(self, server: &Server) {
        let _ = server.connection.unmap_window(self.outer);
        let _ = server.connection.unmap_window(self.gl_window);
        let _ = server.connection.reparent_window(self.gl_window, server.root, 0, 0);
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Lets only these areas of the GL window show.
    pub fn cut_to(&mut self, server: &Server, mut areas: Vec<Area>) {
        for area in &mut areas {
            *area = area.moved(self.gl_area.left, self.gl_area.top);
        }
        self.set_shape(server, Some(areas));
    }

    fn set_shape(&mut self, server: &Server, shape: Option<Vec<Area>>) {
        if shape == self.shape {
            return;
        }
        let connection = &server.connection;
        if let Some(areas) = &shape {
            let rectangles: Vec<_> = areas.iter().map(rectangle).collect();
            let _ = connection.shape_rectangles(
                SO::SET,
                SK::BOUNDING,
                ClipOrdering::YX_BANDED,
                self.outer,
                0,
                0,
                &rectangles,
            );
        } else {
            let _ = connection.shape_mask(SO::SET, SK::BOUNDING, self.outer, 0, 0, x11rb::NONE);
        }
        let _ = connection.sync();
        self.shape = shape;
    }
}

fn set_properties(server: &Server, outer: WindowId, gl_window: WindowId) -> Result<(), ReplyError> {
    let Server { connection, atoms, .. } = server;
    let set_text = |property: AtomEnum, text: &str| {
        connection.change_property8(PropMode::REPLACE, outer, property, AtomEnum::STRING, text.as_bytes())
    };
    let set_numbers = |property, kind: AtomEnum, values: &[u32]| {
        connection.change_property32(PropMode::REPLACE, outer, property, kind, values)
    };
    set_text(AtomEnum::WM_NAME, WINDOW_NAME)?;
    set_text(AtomEnum::WM_CLASS, &format!("{WINDOW_NAME}\0{WINDOW_NAME}\0"))?;
    set_numbers(atoms._NET_WM_PID, AtomEnum::CARDINAL, &[std::process::id()])?;
    // Compositors give a dragged icon no shadow, blur or animation, and Wayland's give it no focus.
    set_numbers(atoms._NET_WM_WINDOW_TYPE, AtomEnum::ATOM, &[atoms._NET_WM_WINDOW_TYPE_DND])?;
    let states = [atoms._NET_WM_STATE_SKIP_TASKBAR, atoms._NET_WM_STATE_SKIP_PAGER];
    set_numbers(atoms._NET_WM_STATE, AtomEnum::ATOM, &states)?;
    set_numbers(atoms._COMPTON_SHADOW, AtomEnum::CARDINAL, &[0])?;
    set_numbers(atoms._NET_WM_BYPASS_COMPOSITOR, AtomEnum::CARDINAL, &[NEVER_BYPASS])?;
    // A tool that searches for the HUD's window should find one.
    for name in [AtomEnum::WM_NAME.into(), AtomEnum::WM_CLASS.into(), atoms._NET_WM_NAME, atoms._NET_WM_PID] {
        connection.delete_property(gl_window, name)?;
    }
    Ok(())
}

fn configure(server: &Server, window: WindowId, area: Area) {
    let geometry =
        ConfigureWindowAux::new().x(area.left).y(area.top).width(area.width() as u32).height(area.height() as u32);
    let _ = server.connection.configure_window(window, &geometry);
}

fn rectangle(area: &Area) -> Rectangle {
    Rectangle { x: area.left as i16, y: area.top as i16, width: area.width() as u16, height: area.height() as u16 }
}
