//! The scenes of benches/scenes.lua through the Rust interface. It runs as a process of its own, since GL reads its
//! settings at start.

use std::time::Instant;

use luahud::{
    Align, Color, Graph, Headless, Hud, Image, Kerning, Options, Outline, Rect, Result, Sheet, Style, Ui, Value, View,
};

use crate::median;
use crate::support::{MONO_FONT, project};

const FORMAT: &str = "e%04d:x=%08.2f,y=%08.2f,hp=%03d,t=%03d";
const COLORS: [u32; 8] =
    [0xFFFFFFFF, 0xFF8080FF, 0x80FF80FF, 0x8080FFFF, 0xFFFF80FF, 0xFF80FFFF, 0x80FFFFFF, 0xC0C0C0FF];
const WHITE: Color = Color::WHITE;

struct Host {
    headless: Headless,
    hud: Hud,
    view: View,
    frames: u32,
}

fn time(frames: u32, mut frame: impl FnMut(u32)) {
    let milliseconds = |f| {
        let start = Instant::now();
        frame(f);
        start.elapsed().as_secs_f64() * 1000.0
    };
    println!("{{\"frame_ms\": {}}}", median((0..frames).map(milliseconds)));
}

impl Host {
    /// Times frames in which `each` is called with a place, its number and the frame's, so many times.
    fn scattered<T>(&mut self, count: u32, mut each: impl FnMut(&mut Ui, [f64; 2], u32, u32) -> Result<T>) {
        time(self.frames, |f| {
            let frame = self.hud.frame_with(self.view, 0.0, |ui| {
                for i in 0..count {
                    each(ui, [(i * 37 + f) % 1850, (i * 91 + f) % 1060].map(f64::from), i, f).unwrap();
                }
                Ok(())
            });
            assert!(frame.records() >= count as usize);
            self.headless.draw(frame, Color::TRANSPARENT).unwrap();
            self.headless.finish();
        });
    }

    /// Every line whose number `changing` divides changes in each frame; 0 for none.
    fn lines(&mut self, style: &Style, format: &str, [count, columns, colors, changing]: [u32; 4]) {
        let numbers = |i: u32, f: u32| {
            let (x, y) = ((i * 7919 + f * 13) % 100_000, (i * 104_729 + f * 7) % 100_000);
            [i.into(), f64::from(x) * 0.25, f64::from(y) * 0.75, ((i + f) % 1000).into(), ((i * 3 + f) % 1000).into()]
        };
        let line = |[i, x, y, hp, t]: [f64; 5]| format!("e{i:04}:x={x:08.2},y={y:08.2},hp={hp:03},t={t:03}");
        let made: Vec<String> = (0..count).map(|i| line(numbers(i, 0))).collect();
        self.scattered(count, |ui, _, i, f| {
            let (x, y, color) =
                ((i % columns * 320).into(), (i / columns * 16).into(), Color(COLORS[(i % colors) as usize]));
            if changing > 0 && i % changing == 0 {
                ui.canvas().textf(x, y, color, style, format, &numbers(i, f))
            } else {
                ui.canvas().text(x, y, &made[i as usize], color, style)
            }
        });
    }
}

pub fn run(scene: &str, frames: u32) {
    let view = View::scaled(1920, 1080, std::env::var("SCALE").map_or(1.0, |scale| scale.parse().unwrap()));
    let headless = Headless::new(view.width_px, view.height_px).unwrap();
    let mut hud = Hud::new(Options { capacity: headless.capacity(), ..Options::default() });
    let mut style = Style { size: Some(13.3), outline: Outline::None, ..Style::DEFAULT };
    let (mut cells, sheet) = (Style { size: None, ..style }, project("scripts/sheet.png"));
    hud.frame_with(view, 0.0, |ui| {
        let kerning = Kerning::Zones([].into());
        cells.font = ui.canvas().sheet(&Sheet { image: sheet.clone(), columns: 32, rows: 3, first: 32, kerning })?;
        ui.canvas().font(MONO_FONT).map(|font| style.font = font)
    });
    let (store, style, host) = (hud.store().clone(), &style, &mut Host { headless, hud, view, frames });
    const WALL: [u32; 4] = [402, 6, 8, 1];
    match scene {
        "hud" => host.lines(style, FORMAT, [40, 1, 4, 4]),
        "wall-static" => host.lines(style, FORMAT, [402, 6, 8, 0]),
        "wall-dynamic" => host.lines(style, FORMAT, WALL),
        "wall-lines" => host.lines(style, "e%04d:x=%08.2f\ny=%08.2f\nhp=%03d,t=%03d", WALL),
        "wall-japanese" => host.lines(style, "敵%04d 位置 %08.2f と %08.2f 体力 %03d", WALL),
        "wall-ansi" => host.lines(style, "\x1b[32me%04d\x1b[0m:x=%08.2f,y=%08.2f,\x1b[31mhp=%03d\x1b[0m,t=%03d", WALL),
        "labels" => {
            let names: Vec<String> = (0..10_000).map(|i| format!("unit{i:04}")).collect();
            let color = |i: u32| Color(i.wrapping_mul(2_654_435_761) | 0x4040_40FF);
            host.scattered(10_000, |ui, [x, y], i, _| ui.canvas().text(x, y, &names[i as usize], color(i), style));
        }
        "made-style" => host.scattered(1000, |ui, [x, y], _, _| ui.canvas().text(x, y, "unit0000", WHITE, style)),
        "numbers" => host.scattered(1000, |ui, [x, y], i, f| {
            ui.canvas().textf(x, y, WHITE, style, "%g", &[f64::from(i) * 1.25 + f64::from(f)])
        }),
        "centered" => {
            let style = Style { align: Align::Center, background: Some(Color(0x88)), ..Style::DEFAULT };
            host.scattered(1000, |ui, [x, y], _, _| ui.canvas().text(x, y, "unit0000", WHITE, &style));
        }
        "clips" => host.scattered(1000, |ui, [x, y], _, _| {
            ui.canvas().clip(Rect::new(x, y, 40.0, 12.0), |canvas| canvas.text(x, y, "unit0000", WHITE, style))
        }),
        "sheets" => host.scattered(1000, |ui, [x, y], i, f| {
            ui.canvas().textf(x, y, WHITE, &cells, "hp %05d", &[(i * 31 + f).into()])
        }),
        "wrapped" => {
            let format = "Entity %d took %d points of damage from a trap in the northern corridor, and fled.";
            let style = Style { wrap: Some(200.0), ..*style };
            host.scattered(100, |ui, [x, y], i, f| {
                ui.canvas().textf(x, y, WHITE, &style, format, &[i.into(), f.into()])
            });
        }
        "rectangles" => host.scattered(10_000, |ui, _, i, f| {
            let rect = Rect::new((i % 100 * 18).into(), (i / 100 * 10 + f % 8).into(), 12.0, 8.0);
            ui.canvas().rect(rect, Color(0x4040_40FF + ((i % 100) << 24)))
        }),
        "images" => {
            let image = Image::open(&sheet).unwrap();
            host.scattered(1000, |ui, [x, y], _, _| ui.canvas().image(Rect::new(x, y, 60.0, 7.0), &image, WHITE));
        }
        "circles" => host.scattered(1000, |ui, [x, y], _, _| ui.canvas().circle(x, y, 6.0, WHITE, 0.0)),
        "widgets" => host.scattered(1, |ui, _, _, f| {
            store.set("frame_ms", 10 + f % 7);
            store.log(&format!("line {f}"));
            let rows = [("knight", 92), ("archer", 64), ("goblin", 7)];
            ui.label("label", WHITE)?;
            ui.value("frame", f)?;
            ui.watch("*")?;
            ui.graph(&["frame_ms"], Graph::default())?;
            ui.histogram("frame_ms", Graph::default())?;
            ui.bar("bar", Some((f % 100).into()), Some(100.0))?;
            ui.table(&["name", "hp"], rows.iter().map(|&(name, hp)| vec![Value::from(name), hp.into()]))?;
            ui.inspect(&rows)?;
            ui.separator()?;
            ui.log(5)
        }),
        "keys" => {
            (1..=10_000).for_each(|i| store.set(&format!("entity.{i}.hp"), i));
            host.scattered(1, |ui, _, _, f| {
                store.set("entity.1.hp", f);
                ui.watch("entity.*")
            });
        }
        "set" => time(frames, |_| {
            (0..1000).for_each(|i| store.set(if i % 2 == 1 { "frame_ms" } else { "player.position.x" }, f64::from(i)))
        }),
        _ => panic!("there is no scene {scene}"),
    }
}
