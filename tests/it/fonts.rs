//! Fonts from files and families, and bitmap sheets.

mod memory;

use luahud::{Color, ErrorKind, Image, Sheet, Style};

use crate::harness::{UNHURRIED, check, passes, render, render_in};
use crate::pictures::render_with;
use crate::support::{BLACK, CLEAR, MONO_FONT, Picture, RED, Scratch, WHITE, project, run};

#[test]
fn widths_agree_with_harfbuzz() {
    for (font, text) in [
        ("NotoSans", "AVATAR office To. Waffle"),
        ("NotoSansArabic", "مرحبا بالعالم"),
        ("NotoSansHebrew", "שָׁלוֹם עולם"),
        ("NotoSansDevanagari", "नमस्ते दुनिया क्षत्रिय"),
        ("NotoSansThai", "สวัสดีชาวโลก น้ำ"),
    ] {
        let path = format!("/usr/share/fonts/truetype/noto/{font}-Regular.ttf");
        let shaped = run(Scratch::default().command("hb-shape").args([
            "--output-format=json",
            "--font-size=40000",
            &path,
            text,
        ]))
        .succeeded()
        .json();
        let expected =
            shaped.as_array().unwrap().iter().map(|glyph| glyph["ax"].as_f64().unwrap()).sum::<f64>() / 1000.0;
        let ours: f64 =
            passes(&format!("io.write((measure('{text}', {{ font = '{path}', size = 40 }})))")).stdout.parse().unwrap();
        assert!((ours - expected).abs() <= 1.0, "{font}: {ours} and {expected}");
    }
}

#[test]
fn fonts_are_found_by_family_weight_slant_and_path() {
    let with = |fields: &str| render(&format!("text(8, 8, 'Hud 42', nil, {{ {fields} }})"));
    assert!(with("font = 'dejavu sans mono'") == with(&format!("font = '{MONO_FONT}'")));
    assert!(
        with("font = 'Noto Sans', weight = 700, italic = true")
            == with("font = '/usr/share/fonts/truetype/noto/NotoSans-BoldItalic.ttf'")
    );
    assert!(with("font = '/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc'").ink().is_some());
    assert!(with("weight = 'bold'") != with("") && with("italic = true") != with(""));
}

#[test]
fn a_font_from_bytes_draws_as_its_file_does() {
    let contents = std::fs::read(MONO_FONT).unwrap();
    let picture = render_with(|ui| {
        let canvas = ui.canvas();
        let font = canvas.font_from_bytes("mine", contents.clone())?;
        assert_eq!(canvas.font_from_bytes("again", contents.clone())?, font);
        for junk in [&[][..], b"no font", &contents[..400]] {
            let error = canvas.font_from_bytes("junk", junk).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(error.message().contains("junk"), "{error}");
        }
        canvas.text(8.0, 8.0, "Hud 42", Color::WHITE, &Style { font, ..Style::DEFAULT })?;
        Ok(())
    });
    assert!(picture.ink().is_some());
    assert!(picture == render(&format!("text(8, 8, 'Hud 42', nil, {{ font = '{MONO_FONT}' }})")));
}

#[test]
fn a_name_that_fontconfig_knows_gives_its_match() {
    let with = |font: &str| render(&format!("text(8, 8, 'Hud 42', nil, {{ font = '{font}' }})"));
    for name in ["Arial", "times new roman", "Courier", "Consolas", "Verdana", "DejaVuSerif", "Serif", "monospace"] {
        let matched = run(Scratch::default().command("fc-match").args(["--format=%{family[0]}", name])).succeeded();
        assert!(with(name) == with(&matched.stdout), "{name} is not {}", matched.stdout);
    }
    for name in ["Arail", "Courier Neu", "DejaVu Sans Mnoo", "", "Arial\\0"] {
        check(&format!("style {{ font = '{name}' }}"), &[]).failed(1, &["no font family", "did you mean"]);
    }
}

/// The sum of alpha.
fn weight_of(picture: &Picture) -> u32 {
    picture.pixels.iter().map(|pixel| u32::from(pixel[3])).sum()
}

#[test]
fn every_named_weight_is_imitated() {
    for font in ["'mono'", "'sans'", "sheet { image = 'square.png' }"] {
        let weights = ["light", "normal", "medium", "bold", "black"].map(|weight| {
            let style = format!("font = {font}, weight = '{weight}', size = 36, outline = false");
            weight_of(&with_sheets(&format!("text(8, 8, 'T o', nil, {{ {style} }})")))
        });
        assert!(weights.is_sorted_by(|lighter, heavier| lighter < heavier), "{font}: {weights:?}");
    }
    render_with(|ui| {
        for weight in [0, 1001] {
            let error = ui.canvas().measure("a", &Style { weight, ..Style::DEFAULT }).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
        }
        Ok(())
    });
}

#[test]
fn a_sheet_can_be_italic_and_keeps_its_hard_pixels() {
    let picture = with_sheets(
        "local look = { font = sheet { image = 'square.png' }, size = 30, outline = false }
        text(10, 10, '#', 'red', look) look.italic = true text(10, 50, '#', 'red', look)",
    );
    let left_of_row = |y: usize| picture.part(0, y, 99, 1).ink().unwrap()[0];
    assert_eq!([10, 39, 50, 79].map(left_of_row), [10, 10, 16, 10]);
    assert_eq!(picture.count(|pixel| pixel == RED), 2 * 900);
}

#[test]
fn a_sheet_has_only_the_glyphs_of_its_cells_and_only_cells_that_are_characters() {
    let scratch = Scratch::default();
    let image = scratch.write("wide.png", sheet(32, 3, 32, BLACK));
    render_with(|ui| {
        let wide = Sheet { columns: 32, rows: 3, first: 65, ..Sheet::new(image) };
        let style = Style { font: ui.canvas().sheet(&wide)?, ..Style::DEFAULT };
        assert!(ui.canvas().has_glyphs("A z", &style)?);
        assert!(!ui.canvas().has_glyphs("Aé", &style)?);
        let error = ui.canvas().sheet(&Sheet { first: 0x11_0000, ..wide }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        Ok(())
    });
}

#[test]
fn a_pipe_or_a_huge_file_is_refused_unread() {
    let scratch = Scratch::default();
    run(&mut scratch.shell("mkfifo pipe.png pipe.ttf && truncate -s 100G huge.png huge.ttf")).succeeded();
    render_with(|ui| {
        for (name, kind) in [("pipe", ErrorKind::InvalidInput), ("huge", ErrorKind::LimitExceeded)] {
            let image = scratch.path(&format!("{name}.png"));
            let font = scratch.path(&format!("{name}.ttf"));
            assert_eq!(Image::open(&image).unwrap_err().kind(), kind);
            assert_eq!(ui.canvas().sheet(&Sheet::new(image)).unwrap_err().kind(), kind);
            assert_eq!(ui.canvas().font(font.to_str().unwrap()).unwrap_err().kind(), kind);
        }
        Ok(())
    });
}

#[test]
fn a_bad_font_or_image_is_an_error_that_names_it() {
    check("style { font = 'DejaVu Sanz' }", &[]).failed(1, &["hud.lua:1: ", "did you mean 'DejaVu Sans'?"]);
    for (call, file) in [
        ("text(0, 0, 'a', nil, { font = 'f.ttf' })", "f.ttf"),
        ("image(0, 0, 'i.png')", "i.png"),
        ("sheet { image = 's.png' }", "s.png"),
    ] {
        let scratch = Scratch::with(call);
        scratch.luahud(&["check", "hud.lua"]).failed(1, &["hud.lua:1: ", file]);
        scratch.write(file, "not what its name says");
        scratch.luahud(&["check", "hud.lua"]).failed(1, &["hud.lua:1: ", file]);
    }
}

#[test]
fn damaged_fonts_never_crash() {
    let mut random = fastrand::Rng::with_seed(3);
    let scratch = Scratch::with(
        "for i = 0, 119 do
          local ok, message = pcall(text, 0, 0, 'Hud 42 é→ ffi', nil, { font = i .. '.ttf', italic = i % 3 == 0 })
          assert(ok or message:find(i .. '.ttf', 1, true), message)
          failed = failed or not ok
        end
        assert(failed)",
    );
    for index in 0..120 {
        let mut font =
            std::fs::read(project(["fonts/Inter-Regular.otf", "fonts/JetBrainsMono-Regular.ttf"][index % 2])).unwrap();
        let reach = if index % 4 < 2 { 600 } else { font.len() };
        (0..reach / 100).for_each(|_| font[random.usize(..reach)] = random.u8(..));
        scratch.write(&format!("{index}.ttf"), font);
    }
    assert_eq!(scratch.luahud(&[&["check", "hud.lua"], &UNHURRIED[..]].concat()).succeeded().stderr, "");
}

/// Cells of 6 by 6: a `T`, a small `o`, a blank space, and every other one solid.
fn sheet(columns: usize, rows: usize, first: usize, ground: [u8; 4]) -> Vec<u8> {
    let pixel = |x: usize, y: usize| {
        let is_ink = match ((first + y / 6 * columns + x / 6) as u8, x % 6, y % 6) {
            (b'T', x, y) => y < 2 || (2..4).contains(&x),
            (b'o', x, y) => y >= 2 && (1..5).contains(&x),
            (other, ..) => other != b' ',
        };
        if is_ink { WHITE } else { ground }
    };
    Picture::from_fn(6 * columns, 6 * rows, pixel).png()
}

fn with_sheets(script: &str) -> Picture {
    let scratch = Scratch::with(script);
    scratch.write("square.png", sheet(16, 16, 0, CLEAR));
    scratch.write("wide.png", sheet(32, 3, 32, BLACK));
    render_in(&scratch, &[]).0
}

#[test]
fn both_layouts_of_a_sheet_scale_with_hard_pixels() {
    let draw = |fields: &str| {
        with_sheets(&format!(
            "text(10, 10, 'To', 'red', {{ font = sheet {{ {fields} }}, size = 18, outline = false }})"
        ))
    };
    let picture = draw("image = 'square.png'");
    assert!(picture == draw("image = 'wide.png', columns = 32, rows = 3, first = 32"));
    assert_eq!(picture.ink(), Some([10, 10, 43, 28]));
    assert_eq!((picture.count(|pixel| pixel == RED), picture.count(|pixel| pixel[3] > 0)), (9 * 36, 9 * 36));
}

#[test]
fn no_neighbouring_cell_bleeds_in_at_any_size() {
    let picture = with_sheets(
        "for size = 3, 60, 0.7 do text(size, size, ' ', nil, { font = sheet { image = 'square.png' }, size = size }) end",
    );
    assert_eq!(picture.ink(), None);
    // The space's neighbours are solid, so there is ink that could bleed.
    assert!(with_sheets("text(9, 9, '!', nil, { font = sheet { image = 'square.png' } })").ink().is_some());
}

#[test]
fn zones_close_up_what_does_not_touch() {
    let picture = with_sheets(
        "local function width(text, kerning, size) return (measure(text, { font = sheet { image = 'square.png', kerning = kerning }, spacing = 1, size = size })) end
        assert(width('To', 'none') == 13 and width('TT', 'zones') == 13 and width('To', 'zones') == 9 and width('To', 'zones', 12) == 18)
        assert(width('o o', 'zones') == 13 and width('To', { T = { 0, 0, 0, 6, 6, 6 } }) == 11)
        text(10, 10, 'oT', nil, { font = sheet { image = 'square.png', kerning = 'zones' }, outline = false })",
    );
    assert_eq!(picture.ink(), Some([10, 10, 18, 16]));
}
