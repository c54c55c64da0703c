//! Text, its layout, and the one draw call.

use crate::harness::{UNHURRIED, check, passes, render, render_in};
use crate::support::{BLUE, CLEAR, GREEN, Picture, RED, Scratch, WHITE, is_near};

#[test]
fn only_a_change_of_colour_adds_a_palette_entry() {
    let script = "for i, color in ipairs { 'red', 'red', 'blue', 'red', 'red' } do text(0, 20 * i, 'a b', color, { outline = false }) end
        text(-900, 0, 'off screen', 'lime') text(0, 0, '   ', 'lime')";
    let frame = render_in(&Scratch::with(script), &[]).1;
    assert_eq!(
        frame,
        serde_json::json!({ "glyphs": 10, "records": 10, "palette": 3, "draw_calls": 1, "upload_bytes": 132 })
    );
}

#[test]
fn a_first_colour_of_transparent_black_is_stored() {
    let (picture, frame) = render_in(&Scratch::with("rect(0, 0, 9, 9, 0) rect(9, 0, 9, 9, 'red')"), &[]);
    assert_eq!(([picture.at(4, 4), picture.at(12, 4)], &frame["palette"]), ([CLEAR, RED], &2.into()));
}

#[test]
fn two_hundred_thousand_glyphs_keep_a_hundred_thousand_colours() {
    let script = "local look = style { size = 5, line_height = 4, outline = false }
        for i = 0, 99999 do text(i % 250 * 6, i // 250 * 4, '██', (i * 167 & 0xFFFFFF) << 8 | 255, look) end";
    let (picture, frame) = render_in(&Scratch::with(script), &["--size", "1500x1600"]);
    assert_eq!([&frame["glyphs"], &frame["palette"], &frame["draw_calls"]], [200_000, 100_000, 1]);
    for (i, column) in (0..100_000).flat_map(|i| [(i, 1), (i, 4)]) {
        assert_eq!(
            picture.at(i % 250 * 6 + column, i / 250 * 4 + 2),
            ((i as u32 * 167) << 8 | 255).to_be_bytes(),
            "call {i}"
        );
    }
}

#[test]
fn glyphs_land_on_whole_pixels_at_any_scale() {
    for scale in ["1", "1.5", "2"] {
        let at = |x: f64| render_in(&Scratch::with(format!("text({x}, 10, 'Hud\\nHud')")), &["--scale", scale]).0;
        assert!(at(10.0) == at(10.2) && at(10.0) != at(11.0));
    }
}

#[test]
fn white_default_text_reads_over_white() {
    let picture = render_in(&Scratch::with("text(8, 8, 'Illegible?')"), &["--background", "white"]).0;
    assert!(picture.count(|pixel| pixel[0] < 90) > 200);
}

#[test]
fn an_outline_never_eats_into_a_neighbour() {
    for text in ["WWMM@@", "WW\\27[mMM\\n@@"] {
        let with = |outline: &str| {
            render(&format!("text(8, 8, '{text}', 'white', {{ size = 30, spacing = -5, outline = {outline} }})"))
        };
        let (bare, outlined) = (with("false"), with("'red'"));
        assert!(outlined.count(|pixel| pixel == RED) > 50);
        assert!(bare.count(|pixel| pixel == WHITE) > 50);
        assert!(bare.pixels.iter().zip(&outlined.pixels).all(|(&bare, &outlined)| bare != WHITE || outlined == WHITE));
    }
}

#[test]
fn bad_bytes_show_as_placeholders_and_later_text_still_draws() {
    assert!(
        render(r"text(8, 8, 'a\xFFb\xE6\x97') text(8, 40, 'later')")
            == render("text(8, 8, 'a\u{FFFD}b\u{FFFD}') text(8, 40, 'later')")
    );
}

#[test]
fn any_value_shows_as_tostring_would() {
    let values = "12, -0.5, 3.0, 1e100, 1/3, 0/0, true, setmetatable({}, { __tostring = function() return 'me' end })";
    let with = |convert: &str| {
        render(&format!(
            "for i, v in ipairs {{ {values} }} do text(0, 20 * i, {convert}(v)) end text(0, 0, {convert}(nil))"
        ))
    };
    assert!(with("").ink().is_some() && with("") == with("tostring"));
}

#[test]
fn textf_forgives_a_fraction_and_nil() {
    assert!(
        render("textf(0, 0, nil, '%d|%3d|%5.1f|%x|%d|%s', 3.9, -2.5, nil, 255.5, 1/0, nil)")
            == render("text(0, 0, '3| -2|   --|ff|inf|nil')")
    );
}

#[test]
fn call_order_wins() {
    let picture = render(
        "text(0, 0, '██', 'red', { size = 40 }) rect(10, 0, 90, 90, 'lime') text(24, 0, '█', 'blue', { size = 40 })",
    );
    assert_eq!([5, 15, 35].map(|x| picture.at(x, 25)), [RED, GREEN, BLUE]);
}

#[test]
fn the_monospace_font_keeps_columns_and_never_ligates() {
    passes("local column = measure('x')
        for text, columns in pairs { ['!=->'] = 4, ['µ°é'] = 3, ['日本'] = 4, ['a🚀'] = 3, ['e\\u{301}'] = 1, ['a\\tb'] = 9 } do
          assert(measure(text) == columns * column, text)
        end");
    assert!(
        render("text(0, 0, '!=', nil, { outline = false })")
            == render("for x, c in pairs { [0] = '!', [8] = '=' } do text(x, 0, c, nil, { outline = false }) end")
    );
}

#[test]
fn box_drawing_joins_at_every_size() {
    for size in [11, 14, 17, 23] {
        let picture = render(&format!(
            "local look = {{ size = {size}, outline = false }} text(0, 0, '██████\\n██████\\n██████', nil, look)"
        ));
        let [_, _, width, height] = picture.ink().unwrap();
        assert_eq!(picture.count(|pixel| is_near(pixel, WHITE)), width * height, "size {size}");
        let rule = render(&format!("text(0, 0, '│\\n│\\n│', nil, {{ size = {size}, outline = false }})"));
        assert!(rule.part(0, 0, 20, 1).ink().is_some(), "size {size}");
        assert!((0..height).all(|y| rule.part(0, y, 20, 1) == rule.part(0, 0, 20, 1)), "size {size}");
    }
}

#[test]
fn layout_options_do_what_they_say() {
    passes("local w, h = measure('abcd')
        assert(select(2, measure('a\\r\\nb\\nc')) == 3 * h and measure('') == 0)
        assert(measure('abcd', { spacing = 2 }) == w + 6 and measure('abcd', { spacing = -1 }) == w - 3)
        assert(select(2, measure('a\\nb', { line_height = 30 })) == 60)
        local function wrapped(text) local width, height = measure(text, { wrap = w }) return width // (w // 4), height // h end
        for text, size in pairs { ['ab cd'] = { 2, 2 }, ['a b c'] = { 3, 2 }, abcdefghij = { 4, 3 }, ['ab-cde'] = { 3, 2 }, ['日本語です'] = { 4, 3 } } do
          local columns, rows = wrapped(text)
          assert(columns == size[1] and rows == size[2], text)
        end");
    for (align, left) in [("left", 100), ("center", 84), ("right", 68)] {
        let picture = render(&format!("text(100, 10, 'abcd', 0, {{ align = '{align}', background = 'blue' }})"));
        assert_eq!(picture.bounds(|pixel| pixel == BLUE), Some([left, 10, left + 32, 28]));
    }
}

#[test]
fn text_fits_the_width_that_it_measures_at_every_scale() {
    let script = r"math.randomseed(4)
        local pieces = { 'a', 'To', 'W', ' ', ' ', '12.5', '-', 'é', '日本', 'אב', '\t', '\n', '\27[31m' }
        for _ = 1, 150 do
          local value = ''
          for _ = 1, math.random(1, 20) do value = value .. pieces[math.random(#pieces)] end
          local look = { font = ({ 'mono', 'sans' })[math.random(2)], size = math.random(11, 13), spacing = math.random(0, 1) }
          local width, height = measure(value, look)
          look.wrap = width
          for _, size in ipairs { { measure(value, look) }, { text(0, 0, value, nil, look) } } do
            assert(size[1] == width and size[2] == height, value)
          end
        end
        local look = { wrap = measure('abc def') - 1 / (...).scale }
        assert(select(2, measure('abc def', look)) > select(2, measure('abc def')))";
    for scale in ["0.7", "1", "1.1", "1.25", "1.3333", "1.5", "1.75", "3"] {
        check(script, &[&UNHURRIED[..], &["--scale", scale]].concat()).succeeded();
    }
    check("text(0, 0, 'abc', nil, { wrap = 0/0 })", &[]).failed(1, &["hud.lua:1: ", "wrap"]);
}

#[test]
fn ansi_codes_colour_text_and_other_escapes_are_dropped() {
    let picture = render(
        r"text(0, 0, '\27[38;2;1;2;3m█\27[38;5;196m█\27[0m█\27[2J\27]0;title\7\27[32m█\27[48;5;21m ', 'blue', { outline = false })",
    );
    assert_eq!(
        [4, 12, 20, 28, 36].map(|x| picture.at(x, 9)),
        [[1, 2, 3, 255], RED, BLUE, [0x23, 0xD1, 0x8B, 255], BLUE]
    );
}

#[test]
fn missing_characters_come_from_installed_fonts_or_show_as_a_box() {
    let of = |text: &str| render(&format!("text(8, 8, '{text}', nil, {{ size = 30, outline = false }})"));
    let missing = of("\u{10FFF0}");
    assert!(missing.ink().is_some());
    let drawn: Vec<Picture> = ["日", "本", "한", "★", "ع", "א", "ह", "ก"].map(of).into();
    assert!(
        drawn
            .iter()
            .enumerate()
            .all(|(index, one)| one.ink().is_some() && *one != missing && !drawn[..index].contains(one))
    );
}

#[test]
fn emoji_keep_their_colours_and_sequences_join() {
    let (picture, frame) = render_in(&Scratch::with("text(8, 8, '👩‍💻🇯🇵👍🏽❤️', 'blue', { size = 30 })"), &[]);
    assert_eq!(frame["glyphs"], 4);
    assert!(picture.count(|[red, _, blue, alpha]| alpha > 240 && red > 200 && blue < 90) > 300);
}

#[test]
fn right_to_left_text_is_reordered() {
    // U+202D forces the order in which the characters are written.
    let [logical, visual] =
        ["aאב 12", "\u{202D}a12 בא"].map(|text| render(&format!("text(0, 0, '{text}', nil, {{ size = 20 }})")));
    assert!(logical == visual && logical != render("text(0, 0, '\u{202D}aאב 12', nil, { size = 20 })"));
}

/// The last of many frames must equal that frame drawn alone, within a cap on memory.
fn outlasts_the_atlas(frames: u32, draw: &str) {
    let script = |first: u32| Scratch::with(format!("function draw(frame) local f = frame.index + {first} {draw} end"));
    let (after_many, frame) = render_in(&script(0), &["--size", "800x600", "--frames", &frames.to_string()]);
    assert!(after_many.ink().is_some() && after_many == render_in(&script(frames - 1), &["--size", "800x600"]).0);
    assert_eq!(frame["draw_calls"], 1);
    crate::support::run(
        &mut script(0).shell(&format!("ulimit -d 150000; luahud check hud.lua --frames {frames} --time-limit 60000")),
    )
    .succeeded();
}

#[test]
fn scrolling_through_twenty_thousand_characters_shows_the_right_ones() {
    outlasts_the_atlas(
        100,
        "for i = 0, 399 do text(i % 25 * 30, i // 25 * 30, utf8.char(0x4E00 + f * 200 + i), nil, { size = 24, outline = false }) end",
    );
}

#[test]
fn an_animated_size_shows_the_right_glyphs() {
    outlasts_the_atlas(99, "text(0, 0, 'Hud 42', nil, { size = 8 + f * 4 })");
}
