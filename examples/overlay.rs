//! A program with no GL of its own floats a HUD over the desktop: `cargo run --example overlay`.

use std::time::{Duration, Instant};

use luahud::{Options, Overlay, WindowOptions};

fn main() -> luahud::Result<()> {
    let mut overlay = Overlay::open(WindowOptions::default(), Options::default())?;
    overlay.add_script(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hud.lua"));
    overlay.add_function("player_name", |_| Ok(vec!["Rust".into()]));

    // Any thread may set values.
    let store = overlay.store().clone();
    std::thread::spawn(move || store.set("player.hp", 80));

    while overlay.pump()? {
        let start = Instant::now();
        std::thread::sleep(Duration::from_millis(15));
        overlay.store().set("frame_ms", start.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(())
}
