//! Teleplot's forms: `name:value`, `name:time:value` and lists of those, then an optional `§unit` and `|flags`.

use super::{Parsed, Verdict, number, starts_name};
use crate::store::Value;

/// `None` if the line is not Teleplot's at all.
pub(super) fn parse(line: &str, out: &mut Parsed) -> Option<Verdict> {
    if line.starts_with("3D|") {
        return Some(Verdict::Log);
    }
    let (name, rest) = line.split_once(':')?;
    // What follows a comma names a widget.
    let name = name.split(',').next()?.trim_ascii_end();
    if !name.starts_with(starts_name) || name.contains(['=', '|']) {
        return None;
    }
    let (rest, flags) = rest.rsplit_once('|').unwrap_or((rest, ""));
    let (samples, unit) = rest.split_once('§').unwrap_or((rest, ""));
    let has = |flag: &str| flags.split(',').any(|given| given == flag);
    if has("xy") || unit.len() > 64 {
        return Some(Verdict::Log);
    }
    if has("t") {
        let stamped = samples.split_once(':').filter(|(time, _)| time.len() > 2 && number(time).is_some());
        out.push(name, Value::from(stamped.map_or(samples, |(_, text)| text)), unit, 0.0);
        return Some(Verdict::Data);
    }
    // The sender's clock is unknown, so the last sample counts as now, and the others keep their distance from it.
    let mut last_ms = 0.0;
    for sample in samples.split(';').filter(|sample| !sample.is_empty()) {
        let (time, value) = sample.split_once(':').unwrap_or(("0", sample));
        last_ms = number(time.trim_ascii())?.number().filter(|time| time.is_finite())?;
        out.push(name, number(value.trim_ascii())?, unit, last_ms);
    }
    out.pairs.iter_mut().for_each(|pair| pair.age = ((last_ms - pair.age) / 1000.0).clamp(0.0, 1e9));
    (!out.pairs.is_empty()).then_some(Verdict::Data)
}
