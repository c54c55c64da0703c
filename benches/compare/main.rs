//! Measures every figure of docs/performance.md beside its peer, and prints the tables in Markdown.
//!
//! `make bench` runs all of it. `make bench PARTS="text live"` runs some: text, more, wide, live.

mod frames;
mod host;
mod live;
#[path = "../../tests/it/support/mod.rs"]
pub mod support;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let [first, scene, frames] = &words[..]
        && first == "host"
    {
        return host::run(scene, frames.parse().unwrap());
    }
    let bench = frames::Bench::new();
    let parts: [(_, fn(&_)); 4] =
        [("text", frames::text), ("more", frames::more), ("wide", frames::wide), ("live", live::all)];
    parts
        .iter()
        .filter(|part| words.is_empty() || words.iter().any(|word| word == part.0))
        .for_each(|part| part.1(&bench));
}

fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    luahud::Stats::of(numbers).unwrap().p50
}

/// Three significant digits.
fn short(number: f64) -> String {
    format!("{number:.*}", (2.0 - number.max(1e-3).log10().floor()).max(0.0) as usize)
}

fn header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// A row that ends in its target, and whether that is met.
fn row(cells: &[&str], target: &str, is_met: bool) {
    println!("| {} | {target}: {} |", cells.join(" | "), if is_met { "met" } else { "**missed**" });
}
