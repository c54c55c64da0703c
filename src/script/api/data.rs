//! The store, handlers and sources.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::Duration;

use crate::error::{Result, error, fail};
use crate::feed::{SourceKind, SourceSpec};
use crate::limits;
use crate::script::args::item;
use crate::script::host::Trigger;
use crate::script::raw::{Call, Item, Kind, Return};
use crate::store::{Reading, Sample, Stats};

super::list! {
    "hud.get"(key, default) => get,
    "hud.age"(key) => age,
    "hud.changed"(key) => changed,
    "hud.keys"(glob, options) => keys,
    "hud.set"(key, value) => set,
    "hud.log"(line) => log,
    "hud.history"(key, seconds) => history,
    "hud.stats"(key, seconds) => stats,
    "hud.lines"(n) => lines,
    "hud.every"(seconds, fn) => every,
    "hud.on_line"(fn) => |call| handle(call, Trigger::Line, 1),
    "hud.on_key"(keys, fn) => on_key,
    "hud.tail"(path, options) => tail,
    "hud.command"(argv, options) => command,
    "native.stop_source"(id) => stop_source,
}

/// Notes a key that has no value yet.
fn reading(call: &Call<'_>) -> Result<Option<Reading>> {
    let key = call.arg(1)?;
    let reading = call.host().store()?.reading(key);
    if reading.is_none() {
        call.host().miss(key);
    }
    Ok(reading)
}

fn get(call: &Call<'_>) -> Result<Return> {
    match reading(call)? {
        Some(reading) => call.give([item(&reading.value)]),
        None => call.slot(2).push_copy().map(|()| Return::Values(1)),
    }
}

fn age(call: &Call<'_>) -> Result<Return> {
    let (reading, now) = (reading(call)?, call.host().store()?.now());
    call.give([reading.map_or(Item::Nil, |reading| Item::Number((now - reading.time).max(0.0)))])
}

fn changed(call: &Call<'_>) -> Result<Return> {
    call.give([Item::Bool(reading(call)?.is_some_and(|reading| reading.has_changed))])
}

fn keys(call: &Call<'_>) -> Result<Return> {
    let (found, mut is_natural) = (call.host().store()?.keys(call.arg::<Option<&str>>(1)?.unwrap_or("*")), false);
    call.options(2, &["natural"], |_, value| value.to().map(|natural| is_natural = natural))?;
    let mut keys: Vec<&str> = found.iter().map(AsRef::as_ref).collect();
    if !is_natural {
        keys.sort();
    }
    call.push_list(&keys, |key| Item::Bytes(key.as_bytes())).map(|()| Return::Values(1))
}

fn set(call: &Call<'_>) -> Result<Return> {
    let key = call.arg(1)?;
    let value = call.slot(2).plain_value().map_err(|cause| call.bad_argument(2, &cause))?;
    call.host().store()?.set(key, value);
    Return::NOTHING
}

fn log(call: &Call<'_>) -> Result<Return> {
    let line: String = call.arg(1)?;
    call.host().store()?.log(&line);
    Return::NOTHING
}

/// The samples that were asked for, with their times on the script's clock.
fn samples(call: &Call<'_>) -> Result<Vec<Sample>> {
    let (store, seconds) = (call.host().store()?, call.arg::<Option<f64>>(2)?);
    let now = store.now();
    let mut samples = store.history(call.arg(1)?, seconds.map_or(f64::MIN, |seconds| now - seconds - 1e-9), 0);
    if samples.is_empty() {
        reading(call)?;
    }
    let shift = call.host().time.get() - now;
    samples.iter_mut().for_each(|sample| sample.time += shift);
    Ok(samples)
}

fn history(call: &Call<'_>) -> Result<Return> {
    let samples = samples(call)?;
    // Whole numbers come back as they were most likely sent.
    call.push_list(&samples, |sample| Item::of(sample.value))?;
    call.push_list(&samples, |sample| Item::Number(sample.time))?;
    Ok(Return::Values(2))
}

fn stats(call: &Call<'_>) -> Result<Return> {
    let stats = Stats::of(samples(call)?.iter().map(|sample| sample.value));
    let figures = stats.iter().flat_map(|stats| {
        [("min", stats.min), ("max", stats.max), ("mean", stats.mean), ("p50", stats.p50), ("p99", stats.p99)]
    });
    let figures = figures.chain([("count", stats.map_or(0, |stats| stats.count) as f64)]);
    let entries: Vec<_> =
        figures.map(|(name, figure)| [Item::Table(0), Item::Bytes(name.as_bytes()), Item::of(figure)]).collect();
    call.push_tables(1, &entries).map(|()| Return::Values(1))
}

fn lines(call: &Call<'_>) -> Result<Return> {
    let lines =
        call.host().store()?.lines(call.arg::<Option<u32>>(1)?.map_or(limits::LOG_LINES, |count| count as usize));
    call.push_list(&lines, |line| Item::Bytes(line.as_bytes())).map(|()| Return::Values(1))
}

/// Adds the function at `position` as a handler.
fn handle(call: &Call<'_>, trigger: Trigger, position: usize) -> Result<Return> {
    call.host().need_draw(call)?;
    let function = call.arg(position)?;
    call.host().handlers.borrow_mut().push((trigger, function));
    Return::NOTHING
}

fn period(seconds: f64) -> Result<f64> {
    if seconds > 0.0 && seconds < 1e9 {
        Ok(seconds)
    } else {
        Err(error!("a number of seconds above 0 expected, got {seconds}"))
    }
}

fn every(call: &Call<'_>) -> Result<Return> {
    let seconds = period(call.arg(1)?).map_err(|cause| call.bad_argument(1, &cause))?;
    handle(call, Trigger::Every { seconds, due: call.host().time.get() + seconds }, 2)
}

fn on_key(call: &Call<'_>) -> Result<Return> {
    handle(call, Trigger::Key(call.arg::<&str>(1)?.parse().map_err(|cause| call.bad_argument(1, &cause))?), 2)
}

fn tail(call: &Call<'_>) -> Result<Return> {
    let (path, mut prefix): (&Path, _) = (call.arg(1)?, String::new());
    call.options(2, &["prefix"], |_, value| value.to::<&str>().map(|text| prefix = text.into()))?;
    add_source(call, SourceSpec { kind: SourceKind::Tail(call.host().folder.join(path)), prefix })
}

fn command(call: &Call<'_>) -> Result<Return> {
    if !call.host().env.options.trust {
        fail!("hud.command starts a program, which needs --trust");
    }
    if call.slot(1).kind() != Kind::Table || call.slot(1).len() == 0 {
        return Err(call.bad_argument(
            1,
            &error!("a list expected, such as {{ \"ping\", \"localhost\" }} or {{ \"sh\", \"-c\", line }}"),
        ));
    }
    let argv = call.slot(1).list(|word| word.with_text(|text| Ok(OsString::from_vec(text.to_vec()))))?;
    let (mut every, mut prefix) = (None, String::new());
    call.options(2, &["every", "prefix"], |name, value| {
        match name {
            "every" => every = Some(Duration::from_secs_f64(period(value.to()?)?)),
            _ => prefix = value.to::<&str>()?.into(),
        }
        Ok(())
    })?;
    add_source(
        call,
        SourceSpec { kind: SourceKind::Command { argv, folder: call.host().folder.clone(), every }, prefix },
    )
}

/// Returns the source's number. The prelude makes a handle of that.
fn add_source(call: &Call<'_>, spec: SourceSpec) -> Result<Return> {
    let host = call.host();
    let known = host.sources.borrow().iter().find(|source| source.1 == spec).map(|source| source.0);
    if known.is_none() {
        host.need_draw(call)?;
        host.sources_made.set(host.sources_made.get() + 1);
        host.sources.borrow_mut().push((host.sources_made.get(), spec));
        host.sources_changed.set(true);
    }
    call.give([Item::Integer(known.unwrap_or(host.sources_made.get()))])
}

fn stop_source(call: &Call<'_>) -> Result<Return> {
    call.host().sources.borrow_mut().retain(|source| Some(source.0) != call.slot(1).integer());
    call.host().sources_changed.set(true);
    Return::NOTHING
}
