//! Fonts, sheets and the caches of text give their memory back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use luahud::{Canvas, Color, ErrorKind, Font, Hud, Options, Sheet, Style, View};

use crate::support::{MONO_FONT, Picture, Scratch, WHITE};

const MIB: isize = 1 << 20;

thread_local! {
    /// The bytes that this thread has allocated and not freed.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on unchanged, and the count allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, place: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(place, layout) }
    }
}

fn frame<T>(hud: &mut Hud, draw: impl FnOnce(&mut Canvas) -> T) -> T {
    let mut result = None;
    hud.frame_with(View::new(1200, 1200, 1.0), 0.0, |ui| {
        result = Some(draw(ui.canvas()));
        Ok(())
    });
    result.unwrap()
}

fn write(canvas: &mut Canvas, text: &str, style: Style) {
    canvas.text(0.0, 0.0, text, Color::WHITE, &style).unwrap();
}

/// What `work` leaves allocated, once a few more frames have passed.
fn growth(hud: &mut Hud, work: impl FnOnce(&mut Hud)) -> isize {
    let settle = |hud: &mut Hud| {
        for index in 0..3 {
            frame(hud, |canvas| write(canvas, &index.to_string(), Style::DEFAULT));
        }
        HELD.get()
    };
    let before = settle(hud);
    work(hud);
    settle(hud) - before
}

#[test]
fn a_freed_sheet_takes_its_pixels_and_its_glyphs_with_it() {
    let scratch = Scratch::default();
    let image = scratch.write("big.png", Picture::from_fn(1000, 500, |_, _| WHITE).png());
    let grown = growth(&mut Hud::new(Options::default()), |hud| {
        frame(hud, |canvas| {
            let font = canvas.sheet(&Sheet { columns: 2, rows: 1, first: 65, ..Sheet::new(image) }).unwrap();
            write(canvas, "AB", Style { font, ..Style::DEFAULT });
            canvas.release_font(font);
        });
    });
    assert!(grown < MIB / 4, "{grown} bytes stay");
}

#[test]
fn a_new_font_and_a_new_sheet_in_each_frame_leave_nothing_behind() {
    let scratch = Scratch::default();
    let image = scratch.write("blank.png", Picture::from_fn(16, 16, |_, _| [0; 4]).png());
    let contents = std::fs::read(MONO_FONT).unwrap();
    let churn = |hud: &mut Hud| {
        for _ in 0..150 {
            frame(hud, |canvas| {
                let sheet = canvas.sheet(&Sheet::new(&image)).unwrap();
                let font = canvas.font_from_bytes("mine", contents.clone()).unwrap();
                // Blank glyphs take no room in the atlas, so replacing that cannot hide a leak.
                write(canvas, "the quick brown fox", Style { font: sheet, ..Style::DEFAULT });
                write(canvas, " ", Style { font, ..Style::DEFAULT });
                canvas.release_font(sheet);
                canvas.release_font(font);
            });
        }
    };
    let mut hud = Hud::new(Options::default());
    growth(&mut hud, churn);
    let grown = growth(&mut hud, churn);
    assert!(grown < 20_000, "{grown} bytes stay");
}

#[test]
fn a_freed_font_and_another_huds_are_errors() {
    let refuses = |hud: &mut Hud, font: Font| {
        frame(hud, |canvas| {
            let style = Style { font, ..Style::DEFAULT };
            assert_eq!(canvas.measure("a", &style).unwrap_err().kind(), ErrorKind::NotFound);
            assert_eq!(canvas.text(0.0, 0.0, "a\nb", Color::WHITE, &style).unwrap_err().kind(), ErrorKind::NotFound);
        });
    };
    let mut hud = Hud::new(Options::default());
    let font = frame(&mut hud, |canvas| {
        let font = canvas.font(MONO_FONT).unwrap();
        canvas.release_font(font);
        write(canvas, "a\nb", Style { font, ..Style::DEFAULT });
        font
    });
    refuses(&mut hud, font);

    let mut other = Hud::new(Options::default());
    frame(&mut other, |canvas| canvas.font(MONO_FONT).unwrap());
    refuses(&mut other, font);
}

#[test]
fn the_faces_of_many_weights_are_not_all_kept() {
    let mut contents = std::fs::read(MONO_FONT).unwrap();
    let grown = growth(&mut Hud::new(Options::default()), |hud| {
        for padding in 0..8 {
            contents.resize((3 << 20) + padding, 0);
            frame(hud, |canvas| {
                let font = canvas.font_from_bytes("mine", contents.clone()).unwrap();
                for weight in (50..=1000).step_by(50) {
                    write(canvas, "a", Style { font, weight, ..Style::DEFAULT });
                }
            });
        }
    });
    assert!(grown < 160 * MIB, "{grown} bytes stay");
}

#[test]
fn huge_graphemes_are_not_kept() {
    let marks = "\u{301}".repeat(20_000);
    let mut hud = Hud::new(Options::default());
    let measure = |hud: &mut Hud, code: u32, tail: &str| {
        let text = format!("{}{tail}", char::from_u32(code).unwrap());
        frame(hud, |canvas| canvas.measure(text, &Style::DEFAULT).unwrap());
    };
    measure(&mut hud, 0x4E00, "\u{301}");
    let grown = growth(&mut hud, |hud| {
        for code in 0x4E00..0x4E00 + 200 {
            measure(hud, code, &marks);
        }
    });
    assert!(grown < 6 * MIB, "{grown} bytes stay");
}
