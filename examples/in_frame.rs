//! A game that uses the glfw and gl crates draws a HUD in its own frame: `cargo run --example in_frame`.
//!
//! It has an overlay as well, which it draws into with no Lua. Space opens and closes that.

use glfw::{Action, Context, Key, WindowEvent, WindowHint};
use luahud::{Color, Follow, Hud, Options, Overlay, Rect, Renderer, Style, View, WindowOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut glfw = glfw::init(glfw::fail_on_errors)?;
    glfw.window_hint(WindowHint::ContextVersion(3, 3));
    glfw.window_hint(WindowHint::OpenGlProfile(glfw::OpenGlProfileHint::Core));
    let (mut window, events) = glfw.create_window(640, 360, "game", glfw::WindowMode::Windowed).ok_or("no window")?;
    window.make_current();
    window.set_key_polling(true);
    let mut loader = |name: &str| glfw.get_proc_address_raw(name).map_or(std::ptr::null(), |function| function as _);
    gl::load_with(&mut loader);

    // SAFETY: the window's context stays current, and outlives the renderer.
    let mut renderer = unsafe { Renderer::new(loader) }?;
    let mut hud = Hud::new(Options { capacity: renderer.capacity(), ..Options::default() });
    hud.add_script(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hud.lua"));
    hud.add_function("player_name", |_| Ok(vec!["Rust".into()]));
    hud.store().set("player.hp", 80);

    let on_our_window =
        WindowOptions { follow: Some(Follow::Window(window.get_x11_window() as u64)), ..WindowOptions::default() };
    let mut overlay = Some(Overlay::open(on_our_window.clone(), Options::default())?);

    while !window.should_close() {
        let start = glfw.get_time();
        glfw.wait_events_timeout(0.01);
        if glfw::flush_messages(&events)
            .any(|(_, event)| matches!(event, WindowEvent::Key(Key::Space, _, Action::Press, _)))
        {
            overlay =
                overlay.is_none().then(|| Overlay::open(on_our_window.clone(), Options::default())).transpose()?;
        }
        if let Some(overlay) = &mut overlay {
            overlay.pump_with(|ui| {
                ui.canvas().rect(Rect::new(16.0, 300.0, 12.0, 12.0), Color(0x00FF_00FF))?;
                ui.canvas()
                    .text(36.0, 297.0, "This is an overlay. Space closes it.", Color::WHITE, &Style::DEFAULT)
                    .map(drop)
            })?;
        }

        // SAFETY: the context is current.
        unsafe {
            gl::ClearColor(0.2, 0.2, 0.4, 1.0);
            gl::Clear(gl::COLOR_BUFFER_BIT);
        }
        let (width, height) = window.get_framebuffer_size();
        renderer.draw(hud.frame(View::new(width as u32, height as u32, 1.0), glfw.get_time()))?;
        window.swap_buffers();
        hud.store().set("frame_ms", (glfw.get_time() - start) * 1000.0);
    }
    Ok(())
}
