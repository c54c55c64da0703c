//! Shapes, images and clipping.

use luahud::{Color, ErrorKind, Image, Rect};

use crate::harness::{render, render_in};
use crate::pictures::render_with;
use crate::support::{BLUE, CLEAR, GREEN, Picture, RED, Scratch, WHITE, is_near};

/// The sum of alpha, in pixels.
fn coverage(picture: &Picture) -> f64 {
    picture.pixels.iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

#[test]
fn whole_pixel_rectangles_are_exact() {
    for extra in ["", "circle(-50, -50, 1, 'red') line(300, 0, 310, 7, 0)"] {
        let picture =
            render(&format!("rect(10, 20, 30, 40, 'red') rect(50, 20, 30, 40, 0x0000FF80, {{ stroke = 2 }}) {extra}"));
        assert_eq!(
            (picture.bounds(|pixel| pixel == RED), picture.count(|pixel| pixel == RED)),
            (Some([10, 20, 40, 60]), 1200)
        );
        assert_eq!(picture.count(|pixel| is_near(pixel, [0, 0, 255, 128])), 1200 - 26 * 36);
        assert_eq!(picture.count(|pixel| pixel[3] > 0), 2400 - 26 * 36);
    }
}

#[test]
fn curved_and_slanted_shapes_are_antialiased_and_cover_their_area() {
    use std::f64::consts::PI;
    for (call, area) in [
        ("circle(100, 100, 40, 'red')", PI * 1600.0),
        ("circle(100.3, 100, 40, 'red', { stroke = 4 })", PI * (1600.0 - 1296.0)),
        ("rect(10, 10, 100, 80, 'red', { radius = 20 })", 8000.0 - (4.0 - PI) * 400.0),
        ("rect(10, 10, 200, 160, 'red', { radius = 50, stroke = 5 })", 3500.0 - (4.0 - PI) * (2500.0 - 2025.0)),
        ("line(10, 10, 130, 100, 'red', 4)", 600.0 + PI * 4.0),
        ("polyline({ 10, 10, 130, 100, 250, 10 }, 'red', 2)", 600.0 + PI),
    ] {
        let picture = render(call);
        assert!((coverage(&picture) / area - 1.0).abs() < 0.01, "{call}: {} for {area}", coverage(&picture));
        assert!(picture.count(|pixel| (20..235).contains(&pixel[3])) > 40, "{call}");
    }
}

#[test]
fn a_translucent_joint_is_not_drawn_twice() {
    let picture = render("polyline({ 10, 10, 100, 60, 20, 120, 200, 130 }, 0xFF000080, 12)");
    assert!(is_near(picture.at(100, 60), [255, 0, 0, 128]));
    assert_eq!(picture.count(|pixel| pixel[3] > 130), 0);
}

#[test]
fn translucent_things_leave_a_panel_opaque() {
    let picture = render(
        "rect(0, 0, 320, 200, 'black') rect(9, 9, 50, 50, 0xFFFFFF80) text(9, 70, 'Hud', 0xFF000040) circle(99, 99, 30, 0x00FF0010) line(0, 0, 99, 70, 0xFFFFFF80, 3)",
    );
    assert_eq!(picture.count(|pixel| pixel[3] != 255), 0);
    assert!(is_near(picture.at(50, 12), [128, 128, 128, 255]));
}

#[test]
fn a_line_that_runs_far_away_keeps_its_slope() {
    let (near, far) = (render("line(10, 10, 1010, 510, 'red', 2)"), render("line(10, 10, 2e300, 1e300, 'red', 2)"));
    assert!(
        near.ink().is_some() && near.pixels.iter().zip(&far.pixels).all(|(near, far)| near[3].abs_diff(far[3]) <= 2)
    );
}

#[test]
fn nan_draws_nothing() {
    let script = "local n = 0/0 text(n, 1, 'a') rect(1, n, 9, 9) rect(1, 1, n, 9) line(1, 1, n, 9) line(1, 1, 1, n) circle(9, 9, n) polyline({ n, 1, 5, 5 })
        clip(n, 0, 99, 99, function() rect(1, 1, 9, 9) end)";
    assert_eq!(render_in(&Scratch::with(script), &[]).1["records"], 0);
}

#[test]
fn clips_nest_cut_everything_and_end_even_with_an_error() {
    let things = "text(0, 20, 'WWWW', 'red', { size = 60 }) circle(60, 60, 33, 'lime') line(0, 0, 200, 150, 'blue', 9) rect(0, 66, 200, 5)";
    let clipped = render(&format!(
        "clip(40, 0, 99, 80, function() clip(0, 50, 90, 99, function() {things} end) end) pcall(clip, 0, 0, 1, 1, error) rect(300, 0, 1, 1)"
    ));
    assert_eq!((clipped.part(0, 0, 299, 200).ink(), clipped.at(300, 0)), (Some([40, 50, 90, 80]), WHITE));
    let whole = render(things).part(40, 50, 50, 30);
    assert!(
        clipped
            .part(40, 50, 50, 30)
            .pixels
            .iter()
            .zip(&whole.pixels)
            .all(|(&a, &b)| a[3].abs_diff(b[3]) <= 2 && (a[3] < 128 || is_near(a, b)))
    );
}

#[test]
fn images_are_exact_scaled_and_tinted() {
    let scratch = Scratch::with(
        "image(0, 0, 'i.png') image(0, 50, 'i.png', { width = 1200 }) image(0, 170, 'i.png', { width = 60, height = 4, color = 'lime' })",
    );
    let source = Picture::from_fn(600, 40, |x, y| [[RED, WHITE], [BLUE, CLEAR]][y / 20][x / 300]);
    scratch.write("i.png", source.png());
    let picture = render_in(&scratch, &["--size", "1300x200"]).0;
    assert!(picture.part(0, 0, 600, 40) == source);
    assert_eq!(
        [(0, 50), (1199, 50), (0, 129), (1200, 50), (50, 170)].map(|(x, y)| picture.at(x, y)),
        [RED, WHITE, BLUE, CLEAR, GREEN]
    );
}

#[test]
fn an_image_from_pixels_is_drawn_as_it_is() {
    let source = Picture::from_fn(4, 2, |x, y| [[RED, WHITE], [[0, 0, 255, 128], CLEAR]][y][x / 2]);
    let image = Image::from_rgba(4, 2, source.pixels.as_flattened()).unwrap();
    let picture = render_with(|ui| ui.canvas().image(Rect::new(0.0, 0.0, 4.0, 2.0), &image, Color::WHITE));
    assert!(picture.part(0, 0, 4, 2) == source);

    let refusal = |width, height, bytes| Image::from_rgba(width, height, &vec![0; bytes]).unwrap_err().kind();
    assert_eq!(refusal(4, 2, 31), ErrorKind::InvalidInput);
    assert_eq!(refusal(4, 2, 33), ErrorKind::InvalidInput);
    assert_eq!(refusal(0, 2, 0), ErrorKind::InvalidInput);
    assert_eq!(refusal(4097, 1, 4 * 4097), ErrorKind::LimitExceeded);
    assert_eq!(refusal(u32::MAX, u32::MAX, 4), ErrorKind::LimitExceeded);
}
