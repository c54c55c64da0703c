//! The host's functions, which scripts call.

use std::ffi::{CString, c_void};

use super::handle::{Mode, luahud, only_sends, with_state};
use super::pointers::{UserPointer, as_number, luahud_string, luahud_value, null};
use super::status::{c_string, luahud_status};
use crate::Value;
use crate::error::{Result, fail};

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
    with_state(hud, |state| {
        let name = name.text("the name")?;
        let function = function.ok_or_else(|| null("the function"))?;
        let user = UserPointer(user);
        let call = move |arguments: &[Value]| {
            call_with_c_values(arguments, |values, result| function(user.get(), values.as_ptr(), values.len(), result))
        };
        match &mut state.mode {
            Mode::InFrame { hud, .. } => hud.add_function(&name, call),
            Mode::Overlay(overlay) => overlay.add_function(&name, call),
            Mode::SendOnly => return Err(only_sends()),
        }
        Ok(())
    })
}

fn call_with_c_values(
    arguments: &[Value],
    function: impl FnOnce(&[luahud_value], &mut luahud_value) -> bool,
) -> Result<Vec<Value>> {
    let mut texts: Vec<CString> = Vec::new();
    let mut values = Vec::new();
    for argument in arguments {
        let mut value = luahud_value { number: as_number(argument).unwrap_or(0.0), text: luahud_string::NULL };
        if let Value::Text(text) = argument {
            // SAFETY: `texts` outlives the values and the result, and a string does not move when the list grows.
            value.text = unsafe { luahud_string::borrowing(texts.push_mut(c_string(text))) };
        }
        values.push(value);
    }
    let mut result = luahud_value { number: 0.0, text: luahud_string::NULL };
    if !function(&values, &mut result) {
        fail!(Other, "{}", result.text.optional().as_deref().unwrap_or("it failed"));
    }
    Ok(vec![result.to_value()])
}
