//! Sets of a region's leaves.

/// A bit for each leaf, by its Morton code.
#[derive(Clone, Default)]
pub struct Cells(Vec<u64>);

impl Cells {
    /// Makes it the empty set of a region with this many leaves along a side.
    pub fn reset(&mut self, size: u32) {
        self.0.clear();
        self.0.resize((size as usize).pow(3).div_ceil(64), 0);
    }

    /// Tells whether it is new, as the standard sets do.
    #[inline]
    pub fn insert(&mut self, code: u32) -> bool {
        let is_new = !self.contains(code);
        self.0[code as usize / 64] |= 1 << (code % 64);
        is_new
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        self.0[code as usize / 64] >> (code % 64) & 1 == 1
    }

    /// The codes in the set, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().zip(0..).flat_map(|(&word, number)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * number + rest.trailing_zeros())
        })
    }
}
