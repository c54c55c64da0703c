//! The part of [`Hud`]'s interface that is about scripts.

use std::path::Path;
use std::rc::Rc;

use super::Hud;
use super::runner::Visibility;
use super::script_list::ScriptStatus;
use crate::error::Result;
use crate::geometry::View;
use crate::keys::Hotkey;
use crate::script::{HostFunction, ScriptOrigin};
use crate::store::Value;

impl Hud {
    /// Adds a script from a file, which is reloaded whenever it, or anything that it uses, is saved.
    ///
    /// Scripts draw in the order that they were added, each in its own Lua state. They load in the next frame.
    pub fn add_script(&mut self, path: impl AsRef<Path>) {
        self.scripts.list.add(ScriptOrigin::new(path.as_ref(), None));
    }

    /// Adds a script from a string. `name` is its path in messages, and its relative paths start beside that.
    pub fn add_source(&mut self, name: &str, code: impl AsRef<[u8]>) {
        self.scripts.list.add(ScriptOrigin::new(name.as_ref(), Some(code.as_ref())));
    }

    /// Lets scripts call `host.NAME(...)` with numbers, booleans and strings. Its error becomes a Lua error.
    ///
    /// ```
    /// use luahud::{Hud, Options, Value, View};
    ///
    /// let mut hud = Hud::new(Options::default());
    /// hud.add_function("position", |_arguments| Ok(vec![3.5.into(), 4.into()]));
    /// hud.add_source("hud.lua", "local x, y = host.position(); hud.set('sum', x + y)");
    /// hud.frame(View::new(640, 480, 1.0), 0.0);
    /// assert_eq!(hud.store().get("sum"), Some(Value::Number(7.5)));
    /// ```
    pub fn add_function(&mut self, name: &str, function: impl Fn(&[Value]) -> Result<Vec<Value>> + 'static) {
        self.scripts.add_function(HostFunction { name: name.to_owned(), call: Rc::new(function) });
    }

    /// Reads every script again in the next frame, as if it had been saved.
    pub fn reload(&mut self) {
        self.scripts.list.request_reload();
    }

    /// Runs handlers and reloads, but no `draw`. Call it instead of [`frame`](Self::frame) while the HUD is hidden.
    pub fn idle(&mut self, view: View, time: f64) {
        self.begin(view, time);
        self.end_hidden();
    }

    pub(crate) fn end_hidden(&mut self) {
        // Nothing of this frame is shown, so it does not matter if the host has overfilled it.
        let _ = self.ui().flush();
        self.scripts.run_frame(self.time, Visibility::Hidden);
        super::report_due_notices(&self.options);
    }

    /// The keys that scripts wait for with `hud.on_key`.
    pub fn hotkeys(&self) -> Vec<Hotkey> {
        self.scripts.hotkeys()
    }

    /// Calls the handlers of this key in the next frame.
    pub fn press(&mut self, key: Hotkey) {
        self.scripts.presses.push(key);
    }

    /// How each script is doing.
    pub fn status(&self) -> Vec<ScriptStatus> {
        self.scripts.list.status(self.time)
    }

    /// Whether any script has ever had an error.
    pub fn has_failed(&self) -> bool {
        self.scripts.list.has_any_failed()
    }
}
