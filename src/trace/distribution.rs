use crate::math::Random;

/// Draws indices in proportion to their weights.
pub struct Distribution {
    /// Running sums, from 0.
    sums: Vec<f64>,
}

impl Distribution {
    /// A weight that is negative or not finite counts as 0.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let sums = std::iter::once(0.0).chain(weights).scan(0.0, |sum, weight: f64| {
            *sum += if weight.is_finite() { weight.max(0.0) } else { 0.0 };
            Some(*sum)
        });
        Self { sums: sums.collect() }
    }

    pub fn total(&self) -> f64 {
        self.sums[self.sums.len() - 1]
    }

    /// `None` if every weight is 0.
    pub fn sample(&self, random: &mut Random) -> Option<usize> {
        // There can be more weights than a single-precision number tells apart.
        let goal = (random.bits() >> 12) as f64 / (1_u64 << 52) as f64 * self.total();
        (goal < self.total()).then(|| self.sums.partition_point(|&sum| sum <= goal) - 1)
    }

    pub fn chance(&self, index: usize) -> f64 {
        (self.sums[index + 1] - self.sums[index]) / self.total().max(f64::MIN_POSITIVE)
    }
}
