//! Panels and widgets, between `luahud_begin` and `luahud_end`.

use super::{luahud, luahud_status, luahud_string, with_ui};
use crate::ui::theme;
use crate::{Color, Graph, Panel, Ui};

/// Starts a panel at an anchor such as "top-right". Both strings may be NULL. A widget outside a panel goes into a
/// default one.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_panel_begin(
    hud: Option<&luahud>,
    anchor: luahud_string,
    title: luahud_string,
) -> luahud_status {
    with_ui(hud, |ui| {
        let anchor = anchor.optional().map(|name| name.parse()).transpose()?.unwrap_or_default();
        ui.open_panel(Panel { anchor, title: title.optional(), ..Panel::default() })
    })
}

/// Draws the panel.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_panel_end(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, Ui::close_panel)
}

/// A widget of text. The colour 0 is the usual one.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_label(hud: Option<&luahud>, text: luahud_string, color: u32) -> luahud_status {
    with_ui(hud, |ui| ui.label(&text.text("the text")?, if color == 0 { theme::TEXT } else { Color(color) }))
}

/// A name and a number.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_value(hud: Option<&luahud>, name: luahud_string, value: f64) -> luahud_status {
    with_ui(hud, |ui| ui.value(&name.text("the name")?, value))
}

/// The keys that match a glob, with their values.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_watch(hud: Option<&luahud>, glob: luahud_string) -> luahud_status {
    with_ui(hud, |ui| ui.watch(&glob.text("the glob")?))
}

/// A graph of a key, with a line at budget unless that is 0.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_graph(hud: Option<&luahud>, key: luahud_string, budget: f64) -> luahud_status {
    with_ui(hud, |ui| {
        ui.graph(&[key.text("the key")?], Graph { budget: (budget != 0.0).then_some(budget), ..Graph::default() })
    })
}

/// How the recent numbers of a key are spread.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_histogram(hud: Option<&luahud>, key: luahud_string) -> luahud_status {
    with_ui(hud, |ui| ui.histogram(&key.text("the key")?, Graph::default()))
}

/// A value out of max, as a bar.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_bar(hud: Option<&luahud>, name: luahud_string, value: f64, max: f64) -> luahud_status {
    with_ui(hud, |ui| ui.bar(&name.text("the name")?, Some(value), (max != 0.0).then_some(max)))
}

/// The last lines of the log.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_log(hud: Option<&luahud>, count: usize) -> luahud_status {
    with_ui(hud, |ui| ui.log(count))
}

/// A thin rule.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_ui_separator(hud: Option<&luahud>) -> luahud_status {
    with_ui(hud, Ui::separator)
}
