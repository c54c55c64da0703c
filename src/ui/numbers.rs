//! Numbers as widgets show them.

use crate::store::Value;

/// A number nearer to 0 than this is shown with an exponent.
pub(super) const TINY: f64 = 1e-4;

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct NumberRange {
    pub low: f64,
    pub high: f64,
}

impl NumberRange {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.low > self.high
    }

    /// This runs for every sample of a graph, and `min` and `max` would spend time on NaN.
    #[inline(always)]
    pub fn include(&mut self, value: f64) {
        self.low = if value < self.low { value } else { self.low };
        self.high = if value > self.high { value } else { self.high };
    }

    /// 0 at `low` and 1 at `high`. Halves are used, so that an interval as wide as a float allows does not overflow.
    #[inline(always)]
    pub fn share_of(&self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)
    }
}

/// The fewest decimals that show `number`, but no more than are worth reading.
pub(super) fn decimals(number: f64) -> usize {
    let most = match number.abs() {
        1000.0.. => 1,
        1.0.. => 2,
        0.01.. => 3,
        _ => 5,
    };
    let is_enough = |&decimals: &usize| {
        let scaled = number * 10f64.powi(decimals as i32);
        (scaled - scaled.round()).abs() <= scaled.abs().min(1.0) * 1e-5
    };
    (0..most).find(is_enough).unwrap_or(most)
}

pub(super) fn format(number: f64, decimals: usize) -> String {
    let size = number.abs();
    if !size.is_finite() {
        Value::Number(number).to_string()
    } else if size >= 1e15 || (size > 0.0 && size < TINY) {
        format!("{number:.2e}")
    } else {
        // Adding zero turns -0 into 0.
        format!("{:.decimals$}", number + 0.0)
    }
}

/// As [`format()`], but within about seven characters.
fn format_briefly(number: f64, decimals: usize) -> String {
    match number.abs() {
        1e15.. => format!("{number:.1e}"),
        1e12.. => format!("{:.2}T", number / 1e12),
        1e9.. => format!("{:.2}G", number / 1e9),
        1e6.. => format!("{:.2}M", number / 1e6),
        1e4.. => format(number, 0),
        100.0.. => format(number, decimals.min(1)),
        1.0.. => format(number, decimals.min(2)),
        _ => format(number, decimals),
    }
}

/// Rising numbers, briefly unless that would make the first and the last look the same.
pub(super) fn distinct<const N: usize>(values: [f64; N], decimals: usize) -> [String; N] {
    let briefly = values.map(|value| format_briefly(value, decimals));
    let gap = values[N - 1] - values[0];
    if briefly[0] != briefly[N - 1] || gap <= 0.0 {
        return briefly;
    }
    let decimals = (1.0 - gap.log10().floor()).clamp(0.0, 12.0) as usize;
    values.map(|value| format!("{value:.decimals$}"))
}

/// Round ends that hold `needed`, with 0 as one of them when that wastes little of the range.
pub(super) fn rounded_outwards(needed: NumberRange) -> NumberRange {
    let NumberRange { mut low, mut high } = needed;
    if low >= 0.0 && (low <= high / 2.0 || low == high) {
        low = 0.0;
    } else if high <= 0.0 && (high >= low / 2.0 || low == high) {
        high = 0.0;
    }
    if low >= high {
        return NumberRange { low: 0.0, high: 1.0 };
    }
    let quarter = high / 4.0 - low / 4.0;
    let power = 10f64.powf(quarter.log10().floor());
    let steps = [power, 2.0 * power, 5.0 * power, 10.0 * power];
    let step = steps.into_iter().find(|&step| step >= quarter / 2.0).unwrap_or(power);
    let rounded = NumberRange { low: (low / step).floor() * step, high: (high / step).ceil() * step };
    let is_usable = rounded.low.is_finite() && rounded.high.is_finite() && rounded.low < rounded.high;
    if is_usable { rounded } else { NumberRange { low, high } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_bounds(low: f64, high: f64) -> (f64, f64) {
        let rounded = rounded_outwards(NumberRange { low, high });
        (rounded.low, rounded.high)
    }

    #[test]
    fn decimals_are_as_few_as_show_the_number() {
        let shown = [16.0, 16.4, 16.666_666, 0.125, 12_345.678, 0.000_012, -0.0, f64::from(16.4f32)]
            .map(|n| format(n, decimals(n)));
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
