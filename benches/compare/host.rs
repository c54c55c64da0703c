//! The text scenes through the Rust interface. It runs as a process of its own, since GL reads its settings at start.

use std::time::Instant;

use luahud::{Color, Headless, Hud, Options, Outline, Style, View};

use crate::median;
use crate::support::MONO_FONT;

const FORMAT: &str = "e%04d:x=%08.2f,y=%08.2f,hp=%03d,t=%03d";
const COLORS: [u32; 8] =
    [0xFFFFFFFF, 0xFF8080FF, 0x80FF80FF, 0x8080FFFF, 0xFFFF80FF, 0xFF80FFFF, 0x80FFFFFF, 0xC0C0C0FF];

fn numbers(i: u32, f: u32) -> [f64; 5] {
    let (x, y) = (f64::from((i * 7919 + f * 13) % 100_000) * 0.25, f64::from((i * 104_729 + f * 7) % 100_000) * 0.75);
    [i.into(), x, y, ((i + f) % 1000).into(), ((i * 3 + f) % 1000).into()]
}

pub fn run(scene: &str, frames: u32) {
    let view = View::new(1920, 1080, 1.0);
    let mut headless = Headless::new(view.width_px, view.height_px).unwrap();
    let mut hud = Hud::new(Options { capacity: headless.capacity(), ..Options::default() });
    let mut style = Style { size: Some(13.3), outline: Outline::None, ..Style::DEFAULT };
    hud.frame_with(view, 0.0, |ui| ui.canvas().font(MONO_FONT).map(|font| style.font = font));
    let (is_labels, is_hud, store) = (scene == "labels", scene == "hud", hud.store().clone());
    let (count, columns, colors) = if is_hud { (40, 1, 4) } else { (if is_labels { 10_000 } else { 402 }, 6, 8) };
    let changing = if is_hud { 4 } else { u32::from(scene == "wall-dynamic") };
    let line = |[i, x, y, hp, t]: [f64; 5]| format!("e{i:04}:x={x:08.2},y={y:08.2},hp={hp:03},t={t:03}");
    let made: Vec<String> =
        (0..count).map(|i| if is_labels { format!("unit{i:04}") } else { line(numbers(i, 0)) }).collect();

    let frame = |f: u32| {
        let start = Instant::now();
        if scene == "set" {
            (0..1000).for_each(|i| store.set(if i % 2 == 1 { "frame_ms" } else { "player.position.x" }, f64::from(i)));
            return start.elapsed().as_secs_f64() * 1000.0;
        }
        let frame = hud.frame_with(view, 0.0, |ui| {
            let canvas = ui.canvas();
            for (i, line) in (0..).zip(&made) {
                if is_labels {
                    let color = Color(u32::wrapping_mul(i, 2_654_435_761) | 0x4040_40FF);
                    canvas.text(((i * 37 + f) % 1850).into(), ((i * 91 + f) % 1060).into(), line, color, &style)?;
                    continue;
                }
                let (x, y, color) =
                    (f64::from(i % columns * 320), f64::from(i / columns * 16), Color(COLORS[i as usize % colors]));
                if changing > 0 && i % changing == 0 {
                    canvas.textf(x, y, color, &style, FORMAT, &numbers(i, f))
                } else {
                    canvas.text(x, y, line, color, &style)
                }?;
            }
            Ok(())
        });
        assert_eq!(frame.glyphs(), made.len() * made[0].len());
        headless.draw(frame, Color::TRANSPARENT).unwrap();
        headless.finish();
        start.elapsed().as_secs_f64() * 1000.0
    };
    println!("{{\"frame_ms\": {}}}", median((0..frames).map(frame)));
}
