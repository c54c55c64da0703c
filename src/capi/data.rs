//! Values, the log, and the host's functions.

use std::ffi::{CString, c_void};

use super::life::{User, only_sends};
use super::{Engine, Sink, guard, luahud, luahud_status, luahud_string, null, with_inner};
use crate::Value;
use crate::error::{Error, Result};

#[inline(always)]
fn set(hud: Option<&luahud>, key: luahud_string, value: impl FnOnce() -> Result<Value>) -> luahud_status {
    guard(|| {
        match &hud.ok_or_else(|| null("the HUD"))?.sink {
            Sink::Store(store) => store.set(&key.text("the key")?, value()?),
            Sink::Client(client) => client.set(&key.text("the key")?, value()?),
        }
        Ok(())
    })
}

/// Sets a number, which also joins the key's history. From any thread; it never waits for a frame.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set(hud: Option<&luahud>, key: luahud_string, value: f64) -> luahud_status {
    set(hud, key, || Ok(value.into()))
}

/// As luahud_set, and exact.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_integer(hud: Option<&luahud>, key: luahud_string, value: i64) -> luahud_status {
    set(hud, key, || Ok(value.into()))
}

/// As luahud_set.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_bool(hud: Option<&luahud>, key: luahud_string, value: bool) -> luahud_status {
    set(hud, key, || Ok(value.into()))
}

/// As luahud_set.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_text(hud: Option<&luahud>, key: luahud_string, value: luahud_string) -> luahud_status {
    set(hud, key, || Ok(Value::from(&*value.text("the value")?)))
}

/// Adds to the log, from any thread. With send_to, the line is read like any that is piped in.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_log(hud: Option<&luahud>, line: luahud_string) -> luahud_status {
    guard(|| {
        match &hud.ok_or_else(|| null("the HUD"))?.sink {
            Sink::Store(store) => store.log(&line.text("the line")?),
            Sink::Client(client) => client.send(line.bytes("the line")?),
        }
        Ok(())
    })
}

/// An argument or the result of one of your functions: text if text is not NULL, or else a number. A boolean
/// argument comes as 0 or 1.
#[repr(C)]
pub struct luahud_value {
    /// The number.
    pub number: f64,
    /// The text. That of a result must outlive your function's return, and is copied at once.
    pub text: luahud_string,
}

/// One of your functions. It fills in result, which starts as the number 0, and returns true. To raise a Lua error
/// instead, it puts the message in the result's text and returns false.
pub type luahud_function = Option<
    extern "C" fn(user: *mut c_void, arguments: *const luahud_value, count: usize, result: *mut luahud_value) -> bool,
>;

/// Lets scripts call host.NAME(...). An overlay calls it on its scripts' thread.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_add_function(
    hud: Option<&luahud>,
    name: luahud_string,
    function: luahud_function,
    user: *mut c_void,
) -> luahud_status {
    with_inner(hud, |inner| {
        let (name, function, user) =
            (name.text("the name")?, function.ok_or_else(|| null("the function"))?, User(user));
        let call = move |arguments: &[Value]| {
            let text = |value: &Value| {
                if let Value::Text(text) = value { CString::new(text.replace('\0', "\u{FFFD}")).ok() } else { None }
            };
            let texts: Vec<_> = arguments.iter().map(text).collect();
            let convert = |(value, text): (&Value, &Option<CString>)| luahud_value {
                number: value.number().unwrap_or(f64::from(*value == Value::Bool(true))),
                text: luahud_string(text.as_ref().map_or(std::ptr::null(), |text| text.as_ptr())),
            };
            let arguments: Vec<_> = arguments.iter().zip(&texts).map(convert).collect();
            let mut result = luahud_value { number: 0.0, text: luahud_string(std::ptr::null()) };
            let has_worked = function(user.get(), arguments.as_ptr(), arguments.len(), &mut result);
            match result.text.optional() {
                message if !has_worked => Err(Error::new(message.unwrap_or_else(|| "it failed".into()))),
                Some(text) => Ok(vec![text.into()]),
                None if result.number.fract() == 0.0 && result.number.abs() < 1e15 => {
                    Ok(vec![(result.number as i64).into()])
                }
                None => Ok(vec![result.number.into()]),
            }
        };
        match &mut inner.engine {
            Engine::InFrame { hud, .. } => hud.add_function(&name, call),
            Engine::Overlay(overlay) => overlay.add_function(&name, call),
            Engine::Client => return Err(only_sends()),
        }
        Ok(())
    })
}
