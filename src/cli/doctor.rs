//! `doctor`: tries each thing that the HUD needs.

use std::process::ExitCode;

use luahud::feed::{Connection, DEFAULT_NAME};
use luahud::{Headless, Hud, Options, Style, View, Window, WindowOptions};

use super::overlay::TOGGLE_KEY;
use super::print;

/// A sample of each kind of text, and the Debian package that has a font for it.
const SAMPLES: [(&str, &str, &str); 4] = [
    ("CJK", "日本語한", "fonts-noto-cjk"),
    ("Arabic and Hebrew", "عא", "fonts-noto-core"),
    ("Devanagari and Thai", "हก", "fonts-noto-core"),
    ("emoji", "🚀", "fonts-noto-color-emoji"),
];

fn report(topic: &str, finding: Result<String, String>) {
    let (mark, text) = finding.map_or_else(|cure| ("NO", cure), |fact| ("ok", fact));
    print(format!("{mark}  {topic:<14} {text}\n"));
}

/// Fails if there can be no overlay at all.
pub fn run() -> ExitCode {
    let window = Window::open(WindowOptions { toggle_key: TOGGLE_KEY.parse().ok(), ..WindowOptions::default() });
    let can_open = window.map(examine).map_err(|cause| report("overlay", Err(cause.to_string()))).is_ok();
    report(
        "headless GL",
        Headless::new(1, 1).map(|headless| headless.driver().into()).map_err(|cause| cause.to_string()),
    );

    Hud::new(Options::default()).frame_with(View::default(), 0.0, |ui| {
        for (kind, sample, package) in SAMPLES {
            let is_covered = ui.canvas().has_glyphs(sample, &Style::DEFAULT).unwrap_or(false);
            report(
                "fonts",
                if is_covered {
                    Ok(kind.into())
                } else {
                    Err(format!("{kind} will show as boxes; install a font (Debian: {package})"))
                },
            );
        }
        Ok(())
    });
    if can_open { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn examine(mut window: Window) {
    let (desktop, view) = (window.abilities(), window.view());
    report(
        "display",
        Ok(format!("{}, scale {}", if desktop.is_wayland { "Wayland, through XWayland" } else { "X11" }, view.scale)),
    );
    report("monitors", Ok(desktop.monitors.join(", ")));
    report("OpenGL", Ok(desktop.driver));
    let transparency = match (desktop.has_alpha, desktop.is_composited) {
        (false, _) => Err(
            "windows get no alpha channel, so the HUD is cut to its shape; install libXrender (Debian: libxrender1)"
                .into(),
        ),
        (_, false) => Err(
            "no compositor runs, so the HUD is cut to its shape and nothing shows through it; start one, such as picom"
                .into(),
        ),
        _ => Ok("a compositor runs".into()),
    };
    report("transparency", transparency);
    // The window would not have opened without it.
    report("click-through", Ok("the overlay takes no input".into()));
    let hotkeys = match window.take_messages().pop() {
        _ if desktop.is_wayland => {
            Err("they work only while an X11 window has the focus; bind a desktop shortcut to: luahud ctl toggle"
                .into())
        }
        Some(_) if Connection::open(DEFAULT_NAME).is_ok() => {
            Ok(format!("{TOGGLE_KEY} is taken, and an overlay is running"))
        }
        Some(message) => Err(format!("{message} with --toggle-key")),
        None => Ok(format!("{TOGGLE_KEY} is free")),
    };
    report("hotkeys", hotkeys);
}
