//! `doctor`: tries each thing that the HUD needs.

use std::process::ExitCode;

use luahud::feed::Connection;
use luahud::{Abilities, Headless, Hud, Options, Result, Style, View, Window, WindowOptions};

use super::overlay::{TOGGLE_KEY, with_window_cure};
use super::print;

/// A kind of text that the built-in fonts lack.
struct FontSample {
    kind: &'static str,
    text: &'static str,
    debian_package: &'static str,
}

const FONT_SAMPLES: [FontSample; 4] = [
    FontSample { kind: "CJK", text: "日本語한", debian_package: "fonts-noto-cjk" },
    FontSample { kind: "Arabic and Hebrew", text: "עא", debian_package: "fonts-noto-core" },
    FontSample { kind: "Devanagari and Thai", text: "हก", debian_package: "fonts-noto-core" },
    FontSample { kind: "emoji", text: "🚀", debian_package: "fonts-noto-color-emoji" },
];

fn report_fine(topic: &str, fact: &str) -> Result<()> {
    print(format!("ok  {topic:<14} {fact}\n"))
}

fn report_problem(topic: &str, problem_and_cure: &str) -> Result<()> {
    print(format!("NO  {topic:<14} {problem_and_cure}\n"))
}

/// Fails if there can be no overlay at all. `name` is that of an overlay which may be running.
pub fn run(name: &str) -> Result<ExitCode> {
    let window = Window::open(WindowOptions { toggle_key: TOGGLE_KEY.parse().ok(), ..WindowOptions::default() });
    let code = if window.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    match window {
        Ok(window) => examine_desktop(window, name)?,
        Err(cause) => report_problem("overlay", with_window_cure(cause).message())?,
    }
    match Headless::new(1, 1) {
        Ok(headless) => report_fine("headless GL", headless.driver())?,
        Err(cause) => report_problem("headless GL", cause.message())?,
    }
    examine_fonts()?;
    Ok(code)
}

fn examine_desktop(mut window: Window, name: &str) -> Result<()> {
    let desktop = window.abilities();
    let system = if desktop.is_wayland { "Wayland, through XWayland" } else { "X11" };
    report_fine("display", &format!("{system}, scale {}", window.view().scale))?;
    report_fine("monitors", &desktop.monitors.join(", "))?;
    report_fine("OpenGL", &desktop.driver)?;
    examine_transparency(&desktop)?;
    // The window would not have opened if it could not let clicks through.
    report_fine("click-through", "the overlay takes no input")?;

    let topic = "hotkeys";
    if desktop.is_wayland {
        let problem = "they work only while an X11 window has the focus; bind a desktop shortcut to: luahud ctl toggle";
        return report_problem(topic, problem);
    }
    match window.take_messages().pop() {
        None => report_fine(topic, &format!("{TOGGLE_KEY} is free")),
        Some(_) if Connection::open(name).is_ok() => {
            report_fine(topic, &format!("{TOGGLE_KEY} is taken, and an overlay is running"))
        }
        Some(message) => report_problem(topic, &format!("{message} with --toggle-key")),
    }
}

fn examine_transparency(desktop: &Abilities) -> Result<()> {
    let problem = if !desktop.has_alpha {
        "windows get no alpha channel, so the HUD is cut to its shape; install libXrender (Debian: libxrender1)"
    } else if !desktop.is_composited {
        "no compositor runs, so the HUD is cut to its shape and nothing shows through it; start one, such as picom"
    } else {
        return report_fine("transparency", "a compositor runs");
    };
    report_problem("transparency", problem)
}

fn examine_fonts() -> Result<()> {
    let mut missing_kinds = Vec::new();
    Hud::new(Options::default()).frame_with(View::default(), 0.0, |ui| {
        for sample in &FONT_SAMPLES {
            if !ui.canvas().has_glyphs(sample.text, &Style::DEFAULT).unwrap_or(false) {
                missing_kinds.push(sample.kind);
            }
        }
        Ok(())
    });
    for FontSample { kind, debian_package, .. } in FONT_SAMPLES {
        if missing_kinds.contains(&kind) {
            report_problem("fonts", &format!("{kind} will show as boxes; install a font (Debian: {debian_package})"))?;
        } else {
            report_fine("fonts", kind)?;
        }
    }
    Ok(())
}
