//! Setting values, and the log.

use super::handle::{Destination, luahud, non_null};
use super::pointers::luahud_string;
use super::status::{luahud_status, status_of};
use crate::Value;
use crate::error::Result;

#[inline(always)]
fn set(hud: Option<&luahud>, key: luahud_string, value: Value) -> Result<()> {
    match &non_null(hud)?.destination {
        Destination::Store(store) => store.set(&key.text("the key")?, value),
        Destination::Client(client) => client.set(&key.text("the key")?, value),
    }
    Ok(())
}

/// Sets a number, which also joins the key's history. From any thread; it never waits for a frame.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set(hud: Option<&luahud>, key: luahud_string, value: f64) -> luahud_status {
    status_of(|| set(hud, key, value.into()))
}

/// As luahud_set, and exact.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_integer(hud: Option<&luahud>, key: luahud_string, value: i64) -> luahud_status {
    status_of(|| set(hud, key, value.into()))
}

/// As luahud_set.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_bool(hud: Option<&luahud>, key: luahud_string, value: bool) -> luahud_status {
    status_of(|| set(hud, key, value.into()))
}

/// As luahud_set.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_set_text(hud: Option<&luahud>, key: luahud_string, value: luahud_string) -> luahud_status {
    status_of(|| set(hud, key, Value::from(&*value.text("the value")?)))
}

/// Adds to the log, from any thread. With send_to, the line is read like any that is piped in.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_log(hud: Option<&luahud>, line: luahud_string) -> luahud_status {
    status_of(|| {
        match &non_null(hud)?.destination {
            Destination::Store(store) => store.log(&line.text("the line")?),
            Destination::Client(client) => client.send(line.bytes("the line")?),
        }
        Ok(())
    })
}
