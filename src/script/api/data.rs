//! Reading and writing the store.

use super::list::bindings;
use crate::error::Result;
use crate::limits;
use crate::script::args::{Seconds, to_lua};
use crate::script::raw::{LuaValue, Return, TableEntry};
use crate::script::runtime::Call;
use crate::store::{Reading, Sample, Stats};

bindings! {
    /// The latest value of a key.
    "hud.get"(key: "string", [default]: "any") -> (value: "any")
        => get, rust: "Store::get", c: "luahud_get luahud_get_text";
    /// The seconds since a key's latest value came, or `nil`.
    "hud.age"(key: "string") -> (seconds: "number?") => age, rust: "Store::reading", c: "luahud_age";
    /// Whether the key has ever had another value.
    "hud.changed"(key: "string") -> (changed: "boolean") => changed, rust: "Store::reading", c: "luahud_changed";
    /// The names that match, sorted as `<` sorts them, or with `natural = true` so that `cpu.9` comes before `cpu.10`.
    /// `*` matches any text, and `?` any character.
    "hud.keys"([glob]: "string", [options]: "{ natural?: boolean }") -> (keys: "string[]")
        => keys, rust: "Store::keys", c: "luahud_keys";
    /// Reads a key's last `seconds`, or all that is kept, oldest first. Times are on `frame.time`'s clock.
    "hud.history"(key: "string", [seconds]: "number") -> (values: "number[]", times: "number[]")
        => history, rust: "Store::history", c: "luahud_history";
    /// Figures about those numbers: `count`, and unless that is 0, `min`, `max`, `mean`, `p50` and `p99`.
    "hud.stats"(key: "string", [seconds]: "number") -> (figures: "Stats")
        => stats, rust: "Stats::of", c: "luahud_stats";
    /// The last lines of the log, oldest first.
    "hud.lines"([n]: "integer") -> (lines: "string[]") => lines, rust: "Store::lines", c: "luahud_lines";
    /// Sets a key.
    "hud.set"(key: "string", value: "Value")
        => set, rust: "Store::set", c: "luahud_set luahud_set_integer luahud_set_bool luahud_set_text";
    /// Adds to the log.
    "hud.log"(line: "any") => log, rust: "Store::log", c: "luahud_log";
}

/// The reading of the key that is the first argument. A key with none may be why the script then fails.
fn read_key(call: &Call<'_>) -> Result<Option<Reading>> {
    let key = call.argument(1)?;
    let reading = call.data().store()?.reading(key);
    if reading.is_none() {
        call.data().note_missing_key(key);
    }
    Ok(reading)
}

fn get(call: &Call<'_>) -> Result<Return> {
    match read_key(call)? {
        Some(reading) => call.push(to_lua(&reading.value))?,
        None => call.slot(2).push_copy()?,
    }
    Ok(Return::Pushed)
}

fn age(call: &Call<'_>) -> Result<Return> {
    let Some(reading) = read_key(call)? else { return call.return_values([LuaValue::Nil]) };
    let seconds = call.data().store()?.now() - reading.time;
    call.return_values([LuaValue::Number(seconds.max(0.0))])
}

fn changed(call: &Call<'_>) -> Result<Return> {
    let has_changed = read_key(call)?.is_some_and(|reading| reading.has_changed);
    call.return_values([LuaValue::Bool(has_changed)])
}

fn keys(call: &Call<'_>) -> Result<Return> {
    let glob = call.argument::<Option<&str>>(1)?.unwrap_or("*");
    let mut is_natural = false;
    call.options(2, &["natural"], |_, value| {
        is_natural = value.to()?;
        Ok(())
    })?;
    let matches = call.data().store()?.keys(glob);
    let mut keys: Vec<&str> = matches.iter().map(AsRef::as_ref).collect();
    if !is_natural {
        keys.sort();
    }
    call.push_list(keys.into_iter().map(LuaValue::text))?;
    Ok(Return::Pushed)
}

fn set(call: &Call<'_>) -> Result<Return> {
    let key = call.argument(1)?;
    let value = call.slot(2).plain_value().map_err(|error| call.bad_argument(2, error))?;
    call.data().store()?.set(key, value);
    Ok(Return::Nothing)
}

fn log(call: &Call<'_>) -> Result<Return> {
    let line: String = call.argument(1)?;
    call.data().store()?.log(&line);
    Ok(Return::Nothing)
}

/// The samples that the first two arguments ask for, with their times on the store's clock.
fn samples(call: &Call<'_>, now: f64) -> Result<Vec<Sample>> {
    let key = call.argument(1)?;
    let since = match call.argument(2)? {
        // A sample that is exactly that old counts, however the subtraction rounds.
        Some(Seconds(seconds)) => now - seconds - 1e-9,
        None => f64::MIN,
    };
    let samples = call.data().store()?.history(key, since, 0);
    if samples.is_empty() {
        read_key(call)?;
    }
    Ok(samples)
}

fn history(call: &Call<'_>) -> Result<Return> {
    let now = call.data().store()?.now();
    let samples = samples(call, now)?;
    let to_script_clock = call.data().time.get() - now;
    // Whole numbers come back as integers, as they were most likely sent.
    call.push_list(samples.iter().map(|sample| LuaValue::number(sample.value)))?;
    call.push_list(samples.iter().map(|sample| LuaValue::Number(sample.time + to_script_clock)))?;
    Ok(Return::Pushed)
}

fn stats(call: &Call<'_>) -> Result<Return> {
    let now = call.data().store()?.now();
    let field = |name, figure| TableEntry { table: 0, key: LuaValue::text(name), value: LuaValue::number(figure) };
    let fields = match Stats::of(samples(call, now)?.iter().map(|sample| sample.value)) {
        Some(stats) => vec![
            field("count", stats.count as f64),
            field("min", stats.min),
            field("max", stats.max),
            field("mean", stats.mean),
            field("p50", stats.p50),
            field("p99", stats.p99),
        ],
        None => vec![field("count", 0.0)],
    };
    call.push_tables(1, &fields)?;
    Ok(Return::Pushed)
}

fn lines(call: &Call<'_>) -> Result<Return> {
    let count = call.argument::<Option<u32>>(1)?.map_or(limits::LOG_LINES, |count| count as usize);
    let lines = call.data().store()?.lines(count);
    call.push_list(lines.iter().map(|line| LuaValue::text(line)))?;
    Ok(Return::Pushed)
}
