use std::io::Write;
use std::path::Path;

use harfrust::{Direction, Script};

use super::metrics::{Fixed, whole_px};
use super::raster::{GlyphScale, rasterize};
use super::*;
use crate::error::{Result, fail};
use crate::{Color, Hud, Options, Rect, View};

const INSTALLED: [&str; 4] = ["DejaVu Sans Mono", "DejaVu Sans", "Noto Sans", "Noto Serif"];

#[test]
fn the_table_places_glyphs_exactly_as_the_shaper_would() {
    let alphabet: Vec<char> = (' '..='~').chain("AVToWafil.,1é°µßÅ±×—…→€".chars()).collect();
    let mut random = fastrand::Rng::with_seed(6);
    let mut typesetter = Typesetter::new();
    for name in ["mono", "sans"].into_iter().chain(INSTALLED) {
        let font = typesetter.fonts.family(name).unwrap().font();
        typesetter.select(&Style { font, ..Style::DEFAULT }).unwrap();
        // JetBrains Mono has a rule for the backtick.
        let shaped: String = (' '..='~')
            .filter(|&c| c != '`' && typesetter.fill_table(&[c as u8], None).unwrap() == Plainness::NotPlain)
            .collect();
        assert!(shaped.is_empty() || INSTALLED[1..].contains(&name), "{name} shapes {shaped}");
        let mut plain = 0;
        for _ in 0..600 {
            let text: String = (0..random.usize(1..16)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            typesetter.select(&Style { font, size: Some(random.u8(16..80) as f32 / 2.0), ..Style::DEFAULT }).unwrap();
            if typesetter.fill_table(text.as_bytes(), None).unwrap() == Plainness::NotPlain {
                continue;
            }
            plain += 1;
            let mut placed = Vec::new();
            let width_px =
                typesetter.table().walk(text.as_bytes(), Readiness::Advance, |_, px| placed.push(px)).unwrap();
            placed.push(width_px);

            let metrics = *typesetter.metrics();
            let face = typesetter.fonts.faces.get_mut(metrics.face);
            let mut pen = 0;
            let mut expected = Vec::new();
            for (shaped, c) in
                face.shaper.shape(&text, Script::LATIN, Direction::LeftToRight).unwrap().into_iter().zip(text.chars())
            {
                assert_eq!((Some(shaped.glyph), shaped.y), (face.shaper.nominal_glyph(c), 0), "{name}: {text}");
                expected.push(whole_px(pen + Fixed::from(shaped.x) * metrics.unit));
                pen += metrics.advance_scale().apply(shaped.advance);
            }
            expected.push(whole_px(pen));
            assert_eq!(placed, expected, "{name}: {text}");
        }
        assert!(plain > 200, "{name}: only {plain} lines took the table");
    }
}

#[test]
fn every_path_from_a_text_to_records_gives_the_same_ones() {
    for style in [Style::DEFAULT, Style { font: Font::SANS, outline: Outline::Color(Color(0xFF)), ..Style::DEFAULT }] {
        let mut hud = Hud::new(Options::default());
        // A text with an escape code is laid out once it has been seen again, and comes from the cache after that.
        let escaped = "To AV\x1b[m 16.4 µs";
        let [table, others @ ..] = ["To AV 16.4 µs", escaped, escaped, escaped].map(|text| {
            let frame = hud.frame_with(View::new(300, 40, 1.0), 0.0, |ui| {
                ui.canvas().text(9.0, 9.0, text, Color::WHITE, &style)?;
                Ok(())
            });
            frame.parts().concat()
        });
        assert_eq!(hud.ui().canvas.typesetter.layouts, 1);
        assert!(table.len() > 200 && others.iter().all(|other| *other == table));
    }
}

#[test]
fn the_table_and_the_layout_agree_on_lines_colours_sheets_wrapping_and_clips() {
    let pieces = ["To", "AV", "T", ".", " ", "j", "1", "é", "°", "-", "\n", "\x1b[31m", "\x1b[m", "\x1b[K"];
    let mut random = fastrand::Rng::with_seed(3);
    let mut hud = Hud::new(Options::default());
    let mut fonts = vec![Font::MONO, Font::SANS];
    hud.frame_with(View::default(), 0.0, |ui| {
        for kerning in [Kerning::None, Kerning::Zones([('T', [0, 6, 6, 18, 9, 9])].into())] {
            let image = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/sheet.png");
            fonts.push(ui.canvas().sheet(&Sheet { image, columns: 32, rows: 3, first: 32, kerning }).unwrap());
        }
        Ok(())
    });
    let mut compared = 0;
    for round in 0..3000 {
        let text: String = (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
        let style = Style {
            font: fonts[random.usize(..4)],
            size: Some(random.choice([11.0, 24.0, 31.5]).unwrap()),
            outline: random.choice([Outline::None, Outline::Dark, Outline::Color(Color(0xFF))]).unwrap(),
            align: random.choice([Align::Left, Align::Center, Align::Right]).unwrap(),
            spacing: random.choice([0.0, 0.0, 1.5, -1.0]).unwrap(),
            background: random.bool().then_some(Color(0x80)),
            wrap: random.bool().then(|| random.i8(-9..120).into()),
            ..Style::DEFAULT
        };
        let clip =
            Rect::new(random.u16(400..460).into(), random.u8(..30).into(), random.u8(..).into(), random.u8(..).into());
        let clip = if random.bool() { clip } else { Rect::new(0.0, 0.0, 900.0, 900.0) };
        let mut draw = |text: &str| {
            let layouts = hud.ui().canvas.typesetter.layouts;
            let mut size = None;
            let frame = hud.frame_with(View::new(900, 900, 1.0), 0.0, |ui| {
                size = Some(ui.canvas().clip(clip, |canvas| canvas.text(450.0, 20.0, text, Color::WHITE, &style))?);
                Ok(())
            });
            let drawn = (frame.parts().concat(), size.unwrap());
            (drawn, hud.ui().canvas.typesetter.layouts > layouts)
        };
        let (first, first_was_laid_out) = draw(&text);
        // A background that is set and unset at once sends the text to the layout, and a new one keeps it from the cache.
        let (second, second_was_laid_out) = draw(&format!("{text}\x1b[48;2;0;{};{}m\x1b[m", round / 256, round % 256));
        assert!(second_was_laid_out, "{text:?} in {style:?}");
        assert!(first == second, "{text:?} in {style:?}");
        compared += usize::from(!first_was_laid_out && !first.0.is_empty());
    }
    assert!(compared > 1000, "only {compared} texts were drawn from the table");
}

#[test]
fn a_changing_number_in_a_japanese_line_shapes_nothing() {
    let mut typesetter = Typesetter::new();
    typesetter.select(&Style::DEFAULT).unwrap();
    let mut shaped_bytes = |number: u32| {
        typesetter.new_block(format!("敵の体力 {number} です").as_bytes(), &Style::DEFAULT).unwrap();
        typesetter.runs.bytes
    };
    let first = shaped_bytes(0);
    assert!(first > 0 && (1..500).all(|number| shaped_bytes(number) == first));
}

/// Runs the cases of unicode-org/text-rendering-tests in the folder that `TEXT_RENDERING_TESTS` names, if it is set.
#[test]
fn unicodes_cases_have_the_right_positions_and_shapes() {
    let Some(folder) = std::env::var_os("TEXT_RENDERING_TESTS") else {
        // The test harness hides what `eprintln!` writes, but not this.
        let notice = "SKIPPED: Unicode's text rendering cases, since TEXT_RENDERING_TESTS names no folder\n";
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return;
    };
    let folder = Path::new(&folder);
    let mut count = 0;
    let mut failures = Vec::new();
    for page in folder.join("testcases").read_dir().unwrap() {
        let text = std::fs::read_to_string(page.unwrap().path()).unwrap();
        let page = roxmltree::Document::parse_with_options(
            &text,
            roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() },
        )
        .unwrap();
        for case in page.descendants().filter(|node| node.attribute("class") == Some("expected")) {
            count += 1;
            failures.extend(run_case(folder, case).err().map(|cause| format!("{}: {cause}", attribute(case, "id"))));
        }
    }
    assert!(count > 0 && failures.is_empty(), "{} of {count} failed: {failures:#?}", failures.len());
    println!("all {count} cases pass");
}

fn attribute<'a>(node: roxmltree::Node<'a, '_>, name: &str) -> &'a str {
    node.attributes().find(|attribute| attribute.name() == name).map_or("", |attribute| attribute.value())
}

fn run_case(folder: &Path, case: roxmltree::Node<'_, '_>) -> Result<()> {
    const SHAPE_PX: f32 = 250.0;
    let mut typesetter = Typesetter::new();
    typesetter.fonts.falls_back = false;
    let font = typesetter.fonts.file(&folder.join("fonts").join(attribute(case, "font")))?.font();
    let style = Style { font, size: Some(1000.0), ..Style::DEFAULT };
    typesetter.select(&style)?;
    let block = typesetter.new_block(attribute(case, "render").as_bytes(), &style)?;
    let uses: Vec<_> = case.descendants().filter(|node| node.has_tag_name("use")).collect();
    if uses.len() != block.layout.glyphs.len() {
        fail!(Other, "{} glyphs instead of {}", block.layout.glyphs.len(), uses.len());
    }
    for (placed, expected) in block.layout.glyphs.iter().zip(uses) {
        let [x, y] = ["x", "y"].map(|name| attribute(expected, name).parse::<i32>().unwrap());
        if (placed.x - x).abs() > 1 || (placed.y + y).abs() > 1 {
            fail!(Other, "a glyph is at {},{} instead of {x},{y}", placed.x, -placed.y);
        }
        let symbol =
            case.descendants().find(|node| node.attribute("id") == Some(&attribute(expected, "href")[1..])).unwrap();
        let path = symbol.descendants().find_map(|node| node.attribute("d")).unwrap_or_default();
        let drawn =
            rasterize(typesetter.fonts.faces.get_mut(placed.face), placed.glyph, GlyphScale::uniform(SHAPE_PX.into()))?;

        // Both go on one sheet, with the origin in its middle.
        const SIDE: i32 = 1000;
        let transform = swash::zeno::Transform::scale(SHAPE_PX / 1000.0, -SHAPE_PX / 1000.0)
            .then_translate(SIDE as f32 / 2.0, SIDE as f32 / 2.0);
        let mut sheet =
            swash::zeno::Mask::new(path).transform(Some(transform)).size(SIDE as u32, SIDE as u32).render().0;
        for (index, pixel) in (0..).zip(&drawn.bitmap.pixels) {
            let x = SIDE / 2 + drawn.left + index % drawn.area().width();
            let y = SIDE / 2 + drawn.top + index / drawn.area().width();
            sheet[(y * SIDE + x) as usize] = sheet[(y * SIDE + x) as usize].abs_diff(pixel[3]);
        }
        // One unit is a quarter of a pixel, and each rasteriser flattens curves by about as much.
        if let Some(worst) = sheet.into_iter().max().filter(|&worst| worst > 160) {
            fail!(Other, "the shape of glyph {} is off by {worst} of 255 in a pixel", placed.glyph);
        }
    }
    Ok(())
}
