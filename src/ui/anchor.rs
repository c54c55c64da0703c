//! Where panels go: the nine anchors, and the stack of panels at each.

use std::str::FromStr;

use super::theme::MARGIN;
use crate::error::{Error, Result, unknown};

/// The side or corner of the picture that a panel keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// `"top-left"`
    #[default]
    TopLeft,
    /// `"top"`
    Top,
    /// `"top-right"`
    TopRight,
    /// `"left"`
    Left,
    /// `"center"`
    Center,
    /// `"right"`
    Right,
    /// `"bottom-left"`
    BottomLeft,
    /// `"bottom"`
    Bottom,
    /// `"bottom-right"`
    BottomRight,
}

impl FromStr for Anchor {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        const NAMES: [&str; 9] =
            ["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"];
        let short = name.strip_suffix("-center").or(name.strip_prefix("center-")).unwrap_or(name);
        match short {
            "top-left" => Ok(Self::TopLeft),
            "top" => Ok(Self::Top),
            "top-right" => Ok(Self::TopRight),
            "left" => Ok(Self::Left),
            "center" => Ok(Self::Center),
            "right" => Ok(Self::Right),
            "bottom-left" => Ok(Self::BottomLeft),
            "bottom" => Ok(Self::Bottom),
            "bottom-right" => Ok(Self::BottomRight),
            _ => Err(unknown("anchor", name, &NAMES)),
        }
    }
}

/// Where an anchor lies along one axis of the picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AxisAnchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    pub(super) fn horizontal(self) -> AxisAnchor {
        match self {
            Self::TopLeft | Self::Left | Self::BottomLeft => AxisAnchor::Start,
            Self::Top | Self::Center | Self::Bottom => AxisAnchor::Middle,
            Self::TopRight | Self::Right | Self::BottomRight => AxisAnchor::End,
        }
    }

    pub(super) fn vertical(self) -> AxisAnchor {
        match self {
            Self::TopLeft | Self::Top | Self::TopRight => AxisAnchor::Start,
            Self::Left | Self::Center | Self::Right => AxisAnchor::Middle,
            Self::BottomLeft | Self::Bottom | Self::BottomRight => AxisAnchor::End,
        }
    }
}

impl AxisAnchor {
    pub fn default_offset(self) -> f64 {
        if self == Self::Middle { 0.0 } else { MARGIN }
    }

    /// Where a box of this length starts within `room`, when it is moved inwards by `offset`.
    pub fn start(self, room: f64, length: f64, offset: f64) -> f64 {
        match self {
            Self::Start => offset,
            Self::Middle => (room - length) / 2.0 + offset,
            Self::End => room - length - offset,
        }
    }
}

/// The panels that this frame has put at one anchor.
#[derive(Clone, Copy, Default)]
pub(super) struct PanelStack {
    pub count: usize,
    /// The next one's distance from the bottom if the anchor is there, or else from the top. The first has its default.
    pub next_y: Option<f64>,
    /// How far they reach from the anchor's side.
    pub reach_x: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PanelStacks {
    by_anchor: [PanelStack; 9],
}

impl PanelStacks {
    pub fn at(&mut self, anchor: Anchor) -> &mut PanelStack {
        &mut self.by_anchor[anchor as usize]
    }
}
