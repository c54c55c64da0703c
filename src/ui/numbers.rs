//! Numbers as widgets show them.

use crate::store::Value;

/// The fewest decimals that show `number`, but no more than are worth reading.
pub(super) fn decimals(number: f64) -> usize {
    let most = match number.abs() {
        1000.0.. => 1,
        1.0.. => 2,
        0.01.. => 3,
        _ => 5,
    };
    let is_whole = |decimals: &usize| {
        let scaled = number * 10f64.powi(*decimals as i32);
        (scaled - scaled.round()).abs() <= scaled.abs().min(1.0) * 1e-5
    };
    (0..most).find(is_whole).unwrap_or(most)
}

pub(super) fn number(number: f64, decimals: usize) -> String {
    match number.abs() {
        size if !size.is_finite() => Value::Number(number).to_string(),
        size if size >= 1e15 || size > 0.0 && size < 1e-4 => format!("{number:.2e}"),
        // Adding zero turns -0 into 0.
        _ => format!("{:.decimals$}", number + 0.0),
    }
}

/// As [`number`], but within about seven characters.
fn brief(value: f64, decimals: usize) -> String {
    match value.abs() {
        1e15.. => format!("{value:.1e}"),
        1e12.. => format!("{:.2}T", value / 1e12),
        1e9.. => format!("{:.2}G", value / 1e9),
        1e6.. => format!("{:.2}M", value / 1e6),
        1e4.. => number(value, 0),
        1.0.. => number(value, decimals.min(2)),
        _ => number(value, decimals),
    }
}

/// Rising numbers, briefly unless that would make the first and the last look the same.
pub(super) fn distinct<const N: usize>(values: [f64; N], decimals: usize) -> [String; N] {
    let briefly = values.map(|value| brief(value, if value.abs() >= 100.0 { decimals.min(1) } else { decimals }));
    let gap = values[N - 1] - values[0];
    if briefly[0] != briefly[N - 1] || gap <= 0.0 {
        return briefly;
    }
    values.map(|value| format!("{value:.*}", (1.0 - gap.log10().floor()).clamp(0.0, 12.0) as usize))
}

/// Round bounds that hold `low` and `high`, with 0 as one of them when that wastes little of the range.
pub(super) fn round_bounds(mut low: f64, mut high: f64) -> (f64, f64) {
    if low >= 0.0 && (low <= high / 2.0 || low == high) {
        low = 0.0;
    } else if high <= 0.0 && (high >= low / 2.0 || low == high) {
        high = 0.0;
    }
    if low == high {
        return (0.0, 1.0);
    }
    let quarter = high / 4.0 - low / 4.0;
    let power = 10f64.powf(quarter.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= quarter / 2.0)
        .unwrap_or(power);
    let bounds = ((low / step).floor() * step, (high / step).ceil() * step);
    if bounds.0.is_finite() && bounds.1.is_finite() && bounds.0 < bounds.1 { bounds } else { (low, high) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_as_few_as_show_the_number() {
        let shown = [16.0, 16.4, 16.666_666, 0.125, 12_345.678, 0.000_012, -0.0, f64::from(16.4f32)]
            .map(|n| number(n, decimals(n)));
        assert_eq!(shown, ["16", "16.4", "16.67", "0.125", "12345.7", "1.20e-5", "0", "16.4"]);
    }

    #[test]
    fn close_numbers_are_told_apart() {
        assert_eq!(distinct([1e9, 2e9], 0), ["1.00G", "2.00G"]);
        assert_eq!(distinct([1e9, 1e9 + 199.0], 0), ["1000000000", "1000000199"]);
        assert_eq!(distinct([1.0, 1.00002], 2), ["1.000000", "1.000020"]);
    }

    #[test]
    fn bounds_are_round_and_hold_the_data() {
        assert_eq!(round_bounds(3.0, 17.2), (0.0, 20.0));
        assert_eq!(round_bounds(1001.0, 1039.0), (1000.0, 1040.0));
        assert_eq!(round_bounds(-3.2, 7.5), (-4.0, 8.0));
        assert_eq!(round_bounds(0.0, 0.0), (0.0, 1.0));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| (random.f64() - 0.5) * 10f64.powi(random.i32(-300..308)));
            let (low, high) = round_bounds(a.min(b), a.max(b));
            let slack = (high / 2.0 - low / 2.0) * 1e-9;
            assert!(low < high && low <= a.min(b) + slack && high >= a.max(b) - slack, "{a} {b}: {low} {high}");
        }
    }
}
