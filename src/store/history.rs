//! The numbers that a key has had, and figures about them.

/// A number and when it came, in seconds on the store's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// When it came.
    pub time: f64,
    /// The number.
    pub value: f64,
}

/// Figures about the finite numbers in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    /// How many there are.
    pub count: usize,
    /// The smallest.
    pub min: f64,
    /// The largest.
    pub max: f64,
    /// Their mean.
    pub mean: f64,
    /// The median, by nearest rank.
    pub p50: f64,
    /// The 99th percentile, by nearest rank.
    pub p99: f64,
}

impl Stats {
    /// `None` if no number is finite.
    ///
    /// ```
    /// let stats = luahud::Stats::of([3.0, 1.0, f64::NAN, 2.0]).unwrap();
    /// assert_eq!((stats.count, stats.min, stats.p50, stats.p99), (3, 1.0, 2.0, 3.0));
    /// ```
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut numbers: Vec<f64> = numbers.into_iter().collect();
        numbers.retain(|number| number.is_finite());
        let count = numbers.len();
        let mut min = *numbers.first()?;
        let mut max = min;
        let mut sum = 0.0f64;
        for &number in &numbers {
            min = if number < min { number } else { min };
            max = if number > max { number } else { max };
            sum += number;
        }
        let share = |number: &f64| number / count as f64;
        // Huge numbers can overflow their sum, but not the sum of their shares.
        let mean = if sum.is_finite() { share(&sum) } else { numbers.iter().map(share).sum() };
        let rank = |percent: usize| (count * percent).div_ceil(100) - 1;
        let (_, &mut p50, _) = numbers.select_nth_unstable_by(rank(50), f64::total_cmp);
        let upper_half = &mut numbers[rank(50)..];
        let (_, &mut p99, _) = upper_half.select_nth_unstable_by(rank(99) - rank(50), f64::total_cmp);
        Some(Self { count, min, max, mean: mean.clamp(min, max), p50, p99 })
    }
}
