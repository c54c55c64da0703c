//! Reference pictures, in tests/pictures. After a change that is meant, run with `UPDATE_PICTURES=1`, and look at them.

mod contexts;

use std::time::Duration;

use luahud::{Color, Headless, Hud, Options, Store, Ui, View};

use crate::harness::{UNHURRIED, render};
use crate::support::{Picture, Scratch, project};

/// How far a component may be from the reference's. Drivers differ by less in how they round blends and distances.
const ROUNDING: u8 = 6;

fn differs(a: [u8; 4], b: [u8; 4]) -> bool {
    a.into_iter().zip(b).any(|(a, b)| a.abs_diff(b) > ROUNDING)
}

fn count_differences(a: &Picture, b: &Picture) -> usize {
    a.pixels.iter().zip(&b.pixels).filter(|&(&a, &b)| differs(a, b)).count()
}

#[track_caller]
fn assert_matches(name: &str, picture: &Picture) {
    let path = project(&format!("tests/pictures/{name}.png"));
    if std::env::var_os("UPDATE_PICTURES").is_some_and(|value| value == "1") {
        std::fs::write(&path, picture.png()).unwrap();
    }
    let reference = Picture::open(&path);
    let is_same_size = picture.width == reference.width && picture.pixels.len() == reference.pixels.len();
    let differences = count_differences(picture, &reference);
    if is_same_size && differences == 0 {
        return;
    }
    let kept = format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&kept, picture.png()).unwrap();
    panic!("{differences} pixels of {kept} differ from {}; if that is meant, set UPDATE_PICTURES=1", path.display());
}

/// Renders a script of the project. The background is opaque, since a nearly clear pixel's colour is mostly rounding.
fn render_script(script: &str, options: &[&str]) -> Picture {
    let scratch = Scratch::default();
    let script = project(script);
    let command = ["render", script.to_str().unwrap(), "-o", "out.png", "--background", "#2b3648"];
    scratch.luahud(&[&command, &UNHURRIED[..], options].concat()).succeeded();
    Picture::open(&scratch.path("out.png"))
}

/// What a Rust host draws, at the size of [`render`].
#[track_caller]
pub fn render_with(draw: impl FnOnce(&mut Ui) -> luahud::Result<()>) -> Picture {
    let mut hud = Hud::new(Options::default());
    let mut headless = Headless::new(320, 200).unwrap();
    let frame = hud.frame_with(View::new(320, 200, 1.0), 0.0, |ui| {
        draw(ui).unwrap();
        Ok(())
    });
    headless.draw(frame, Color::TRANSPARENT).unwrap();
    Picture::of(&headless.picture())
}

#[test]
fn the_widgets_look_as_they_did() {
    let options = ["--frames", "300", "--size", "920x500"];
    assert_matches("widgets", &render_script("docs/pictures/widgets.lua", &options));
}

#[test]
fn crowded_and_light_panels_look_as_they_did_at_a_fractional_scale() {
    let options = ["--frames", "120", "--size", "720x400", "--scale", "1.25"];
    assert_matches("crowded", &render_script("tests/pictures/crowded.lua", &options));
}

#[test]
fn the_gallery_looks_as_it_did() {
    assert_matches("gallery", &render_script("scripts/gallery.lua", &["--size", "760x372"]));
}

#[test]
fn sheets_look_as_they_did() {
    assert_matches("sheet", &render_script("scripts/sheet.lua", &["--size", "680x232"]));
}

#[test]
fn the_dashboard_looks_as_it_did() {
    // The system's own figures change, so the dashboard is shown made-up ones under another prefix.
    let dashboard = std::fs::read_to_string(project("scripts/dashboard.lua")).unwrap();
    let dashboard = dashboard.replace(r#""sys."#, r#""box."#);
    let dashboard = dashboard.replace(r#"key:find("^sys%.")"#, r#"key:find("^sys%.") or key:find("^box%.")"#);
    let store = Store::simulated();
    let mut hud = Hud::new(Options { store: store.clone(), time_limit: Duration::from_secs(60), ..Options::default() });
    hud.add_source("dashboard.lua", &dashboard);
    for step in 0..200 {
        let time = f64::from(step) / 60.0;
        store.set_time(time);
        store.set("frame_ms", 16.0 + f64::from(step * 7 % 11) / 4.0);
        store.set("enemies", step / 25);
        store.set("level", "keep");
        store.set("paused", false);
        store.set("box.cpu", 12.5);
        store.set("box.memory", 2048);
    }
    store.log("level 2 loaded");
    store.log("\x1b[33mWARN\x1b[0m texture cache is full");

    let view = View::new(800, 400, 1.0);
    let mut headless = Headless::new(view.width_px, view.height_px).unwrap();
    headless.draw(hud.frame(view, store.now()), Color(0x2B36_48FF)).unwrap();
    assert_matches("dashboard", &Picture::of(&headless.picture()));
}

#[test]
fn the_comparison_notices_the_faintest_small_glyph_moving_by_one_pixel() {
    let with_dot_at = |x: u32, y: u32| {
        render(&format!(
            "rect(0, 0, 320, 200, 0x171A21FF) text({x}, {y}, '.', 0x788192FF, {{ size = 11, outline = false }})"
        ))
    };
    let reference = with_dot_at(10, 10);
    assert!(count_differences(&reference, &with_dot_at(11, 10)) > 0);
    assert!(count_differences(&reference, &with_dot_at(10, 11)) > 0);
}
