//! The options of rectangles, graphs and panels.

use super::from_lua::FromLua;
use crate::canvas::Corners;
use crate::color::Color;
use crate::error::Result;
use crate::script::runtime::Slot;
use crate::ui::{Graph, Panel};

pub const GRAPH_FIELDS: &[&str] = &["seconds", "min", "max", "budget", "floor", "height"];
pub const PANEL_FIELDS: &[&str] = &["anchor", "title", "x", "y", "width", "background"];

impl FromLua<'_> for Corners {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        let mut corners = Self::default();
        slot.fields(&["radius", "stroke"], |name, value| {
            match name {
                "radius" => corners.radius = value.to()?,
                _ => corners.stroke = value.to()?,
            }
            Ok(())
        })?;
        Ok(corners)
    }
}

impl FromLua<'_> for Graph {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        let mut graph = Self::default();
        slot.fields(GRAPH_FIELDS, |name, value| {
            match name {
                "seconds" => graph.seconds = value.to()?,
                "min" => graph.min = value.to()?,
                "max" => graph.max = value.to()?,
                "budget" => graph.budget = value.to()?,
                "floor" => graph.floor = value.to()?,
                _ => graph.height = value.to()?,
            }
            Ok(())
        })?;
        Ok(graph)
    }
}

impl FromLua<'_> for Panel {
    fn from_lua(slot: Slot<'_>) -> Result<Self> {
        let mut panel = Self::default();
        slot.fields(PANEL_FIELDS, |name, value| {
            match name {
                "anchor" => panel.anchor = value.to::<&str>()?.parse()?,
                "title" => panel.title = value.to()?,
                "x" => panel.x = value.to()?,
                "y" => panel.y = value.to()?,
                "width" => panel.width = value.to()?,
                _ => panel.background = Some(value.to_unless_false()?.unwrap_or(Color::TRANSPARENT)),
            }
            Ok(())
        })?;
        Ok(panel)
    }
}
