//! The options of rectangles, graphs and panels.

use super::FromLua;
use crate::canvas::Corners;
use crate::color::Color;
use crate::error::Result;
use crate::script::raw::{Item, Slot};
use crate::ui::{Graph, Panel};

impl FromLua<'_> for Corners {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut corners = Self::default();
        slot.fields(&["radius", "stroke"], |name, value| {
            *(if name == "radius" { &mut corners.radius } else { &mut corners.stroke }) = value.to()?;
            Ok(())
        })?;
        Ok(corners)
    }
}

impl FromLua<'_> for Graph {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut graph = Self::default();
        slot.fields(&["seconds", "min", "max", "budget", "floor", "height"], |name, value| {
            *match name {
                "seconds" => &mut graph.seconds,
                "min" => &mut graph.min,
                "max" => &mut graph.max,
                "budget" => &mut graph.budget,
                "floor" => &mut graph.floor,
                _ => &mut graph.height,
            } = value.to()?;
            Ok(())
        })?;
        Ok(graph)
    }
}

impl FromLua<'_> for Panel {
    fn read(slot: Slot<'_>) -> Result<Self> {
        let mut panel = Self::default();
        slot.fields(&["anchor", "title", "x", "y", "width", "background"], |name, value| {
            match name {
                "anchor" => panel.anchor = value.to::<&str>()?.parse()?,
                "title" => {}
                "x" => panel.x = value.to()?,
                "y" => panel.y = value.to()?,
                "width" => panel.width = value.to()?,
                _ => panel.background = Some(if value.is_true() { value.to()? } else { Color::TRANSPARENT }),
            }
            Ok(())
        })?;
        // Apart, since a title's `__tostring` could change the table.
        panel.title = slot.get(Item::Bytes(b"title"), |title| title.to())?;
        Ok(panel)
    }
}
