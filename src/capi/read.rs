//! Reading values, their histories, and the log.

use std::ffi::{c_char, c_void};

use super::abi::unless_zero;
use super::handle::{luahud, non_null};
use super::pointers::{as_number, luahud_string, null};
use super::status::{c_string, catch, luahud_status, status_of};
use crate::error::{Result, error};
use crate::{Reading, Sample, Stats};

/// Takes one of several texts, which lasts only for the call.
pub type luahud_text_callback = Option<extern "C" fn(user: *mut c_void, text: *const c_char)>;

/// Takes one number of a history, and how many seconds ago it came.
pub type luahud_sample_callback = Option<extern "C" fn(user: *mut c_void, value: f64, age: f64)>;

/// Figures about a key's finite numbers. With none, all are 0. This struct never gains fields.
#[repr(C)]
#[derive(Default)]
pub struct luahud_figures {
    /// How many there are.
    pub count: usize,
    /// The smallest.
    pub min: f64,
    /// The largest.
    pub max: f64,
    /// Their mean.
    pub mean: f64,
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
}

fn reading(hud: Option<&luahud>, key: &luahud_string) -> Result<Reading> {
    let key = key.text("the key")?;
    non_null(hud)?.store()?.reading(&key).ok_or_else(|| error!(NotFound, "no value has come for '{key}'"))
}

/// The latest number of a key. If it has none, or the call fails, the result is fallback. From any thread, as are all
/// the calls that read.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_get(hud: Option<&luahud>, key: luahud_string, fallback: f64) -> f64 {
    catch(|| reading(hud, &key)).and_then(|reading| as_number(&reading.value)).unwrap_or(fallback)
}

/// Copies the latest value of a key, as text, as snprintf would. Returns its whole length, or -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luahud_get_text(
    hud: Option<&luahud>,
    key: luahud_string,
    buffer: *mut c_char,
    size: usize,
) -> isize {
    let copy = || {
        let text = reading(hud, &key)?.value.to_string();
        if size > 0 {
            if buffer.is_null() {
                return Err(null("the buffer"));
            }
            let length = text.floor_char_boundary(size - 1);
            // SAFETY: the host gives a buffer of that size, and the text and its NUL take no more.
            unsafe {
                buffer.copy_from_nonoverlapping(text.as_ptr().cast(), length);
                buffer.add(length).write(0);
            }
        }
        Ok(text.len() as isize)
    };
    catch(copy).unwrap_or(-1)
}

/// The seconds since a key's latest value came, or -1 if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_age(hud: Option<&luahud>, key: luahud_string) -> f64 {
    let age = || {
        let time = reading(hud, &key)?.time;
        Ok((non_null(hud)?.store()?.now() - time).max(0.0))
    };
    catch(age).unwrap_or(-1.0)
}

/// Whether a key has ever had another value than its latest.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_changed(hud: Option<&luahud>, key: luahud_string) -> bool {
    catch(|| reading(hud, &key)).is_some_and(|reading| reading.has_changed)
}

fn hand_over(texts: &[impl AsRef<str>], callback: luahud_text_callback, user: *mut c_void) -> Result<()> {
    let callback = callback.ok_or_else(|| null("the callback"))?;
    for text in texts {
        callback(user, c_string(text.as_ref()).as_ptr());
    }
    Ok(())
}

/// Calls back with each key that matches a glob, in natural order.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_keys(
    hud: Option<&luahud>,
    glob: luahud_string,
    callback: luahud_text_callback,
    user: *mut c_void,
) -> luahud_status {
    status_of(|| hand_over(&non_null(hud)?.store()?.keys(&glob.text("the glob")?), callback, user))
}

/// Calls back with each of the last count lines of the log, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_lines(
    hud: Option<&luahud>,
    count: usize,
    callback: luahud_text_callback,
    user: *mut c_void,
) -> luahud_status {
    status_of(|| hand_over(&non_null(hud)?.store()?.lines(count), callback, user))
}

fn samples(hud: Option<&luahud>, key: &luahud_string, seconds: f64) -> Result<Vec<Sample>> {
    let store = non_null(hud)?.store()?;
    let since = unless_zero(seconds).map_or(f64::MIN, |seconds| store.now() - seconds);
    Ok(store.history(&key.text("the key")?, since, 0))
}

/// Calls back with each number that a key has had in the last seconds, oldest first. 0 seconds is all that are kept.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_history(
    hud: Option<&luahud>,
    key: luahud_string,
    seconds: f64,
    callback: luahud_sample_callback,
    user: *mut c_void,
) -> luahud_status {
    status_of(|| {
        let callback = callback.ok_or_else(|| null("the callback"))?;
        let samples = samples(hud, &key, seconds)?;
        let now = non_null(hud)?.store()?.now();
        for sample in samples {
            callback(user, sample.value, now - sample.time);
        }
        Ok(())
    })
}

/// Gives figures about those numbers.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_stats(
    hud: Option<&luahud>,
    key: luahud_string,
    seconds: f64,
    figures: Option<&mut luahud_figures>,
) -> luahud_status {
    status_of(|| {
        let figures = figures.ok_or_else(|| null("the place for the figures"))?;
        *figures = match Stats::of(samples(hud, &key, seconds)?.iter().map(|sample| sample.value)) {
            Some(Stats { count, min, max, mean, p50, p99 }) => luahud_figures { count, min, max, mean, p50, p99 },
            None => luahud_figures::default(),
        };
        Ok(())
    })
}
