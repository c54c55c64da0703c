//! Teleplot's forms: `name:value`, `name:time:value` and lists of those, then an optional `§unit` and `|flags`.

use super::{LineKind, LineParser, parse_number, starts_name};
use crate::store::Value;

const MAX_UNIT_BYTES: usize = 64;
const MAX_AGE_SECONDS: f64 = 1e9;

/// `None` if the line is not Teleplot's at all.
pub(super) fn parse(line: &str, parser: &mut LineParser) -> Option<LineKind> {
    if line.starts_with("3D|") {
        return Some(LineKind::Log);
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
    if has("xy") || unit.len() > MAX_UNIT_BYTES {
        return Some(LineKind::Log);
    }
    if has("t") {
        let text = match samples.split_once(':') {
            // Up to two digits are the start of a text such as `12:30`.
            Some((time, text)) if time.len() > 2 && parse_number(time).is_some() => text,
            _ => samples,
        };
        parser.push(name, Value::from(text), unit, 0.0);
        return Some(LineKind::Data);
    }
    // The sender's clock is unknown, so the last sample counts as now, and the others keep their distance from it.
    let mut last_ms = 0.0;
    for sample in samples.split(';').filter(|sample| !sample.is_empty()) {
        let (time, value) = sample.split_once(':').unwrap_or(("0", sample));
        last_ms = parse_number(time.trim_ascii())?.number().filter(|time| time.is_finite())?;
        parser.push(name, parse_number(value.trim_ascii())?, unit, last_ms);
    }
    for field in &mut parser.fields {
        // Until the last time was known, each field held its own time in place of its age.
        let own_ms = field.age;
        field.age = ((last_ms - own_ms) / 1000.0).clamp(0.0, MAX_AGE_SECONDS);
    }
    (!parser.fields.is_empty()).then_some(LineKind::Data)
}
