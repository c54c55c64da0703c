//! Any format with any number: our `string.format` agrees with Lua's own, and `textf` does not panic.
#![no_main]

use std::cell::RefCell;

use luahud::{Hud, Options, View};

const SCRIPT: &str = "
    local _, original = debug.getupvalue(string.format, 2)
    local format, number, integer = hud.get('format'), hud.get('number'), hud.get('integer')
    for _, value in ipairs { number, integer, integer % 100000 / 1000, format } do
      local works, expected = pcall(original, format, value, value)
      local ours_works, ours = pcall(string.format, format, value, value)
      assert(works == ours_works and (not works or ours == expected), ours)
      local drawn, message = pcall(textf, 0, 0, nil, format, value, value)
      assert(drawn or not works and not message:find('this is a bug'), message)
    end";

thread_local! {
    static HUD: RefCell<Hud> = RefCell::new({
        let mut hud = Hud::new(Options { trust: true, time_limit: std::time::Duration::from_secs(60), ..Options::default() });
        hud.add_source("fuzz.lua", SCRIPT);
        hud
    });
}

libfuzzer_sys::fuzz_target!(|input: (f64, i64, &str)| {
    HUD.with_borrow_mut(|hud| {
        hud.store().set("number", input.0);
        hud.store().set("integer", input.1);
        // Other characters would only make it search for fonts.
        hud.store().set("format", input.2.replace(|c: char| !c.is_ascii(), ""));
        hud.frame(View::default(), 0.0);
        assert!(!hud.has_failed());
    });
});
