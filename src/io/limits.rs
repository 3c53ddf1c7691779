//! How much a file may ask for. `docs/formats.md` states the same figures.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Cause;

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: u64,
    what: &'static str,
}

pub const FILE_BYTES: Limit = Limit { most: 8 << 30, what: "bytes in one file" };
pub const TRIANGLES: Limit = Limit { most: 500_000_000, what: "triangles, counting every instance" };
pub const INSTANCES: Limit = Limit { most: 16_000_000, what: "instances" };
pub const BUFFER_BYTES: Limit = Limit { most: 8 << 30, what: "bytes in all buffers together" };
pub const UNSTORED_ELEMENTS: Limit = Limit { most: 1 << 22, what: "elements in an accessor with no data" };
pub const FACE_CORNERS: Limit = Limit { most: 65_536, what: "corners in one face" };
pub const VOX_NODES: Limit = Limit { most: 1_000_000, what: "nodes, counting every use" };
#[cfg(feature = "fbx")]
pub const CURVE_KEYS: Limit = Limit { most: 1_000_000, what: "keys of one property, counting every repeat" };
pub const IMAGE_SIDE: Limit = Limit { most: 16_384, what: "pixels along an image's side" };
pub const TEXELS: Limit = Limit { most: 1 << 31, what: "pixels in all textures together" };

/// In one Draco stream.
pub const DRACO_TRIANGLES: u64 = 50_000_000;

/// Lengths are squared in `f32`, which ends at 3e38.
pub const COORDINATE: f64 = 1e18;

/// What buffers of `stored` bytes may expand to. A few lines of JSON can ask for one array
/// countless times, so a small file gets less room than a large one.
pub fn decoded_geometry(stored: usize) -> Limit {
    let most = (stored as u64).saturating_mul(256).saturating_add(1 << 30).min(8 << 30);
    Limit { most, what: "bytes of decoded geometry" }
}

impl Limit {
    pub fn check(self, amount: u64) -> Result<(), Cause> {
        if amount <= self.most {
            return Ok(());
        }
        Err(Cause::TooLarge(format!("{amount} {}; the limit is {}", self.what, self.most)))
    }
}

/// A running total that may not pass its limit. Spend before allocating.
pub struct Budget {
    limit: Limit,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(limit: Limit) -> Self {
        Self { limit, spent: 0.into() }
    }

    /// Adds `count` things of `size` each.
    pub fn spend(&self, count: usize, size: usize) -> Result<(), Cause> {
        let amount = (count as u64).saturating_mul(size as u64);
        self.limit.check(self.spent.fetch_add(amount, Ordering::Relaxed).saturating_add(amount))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_adds_up_to_its_limit_and_no_further() {
        let budget = Budget::new(decoded_geometry(4));
        assert!(budget.spend(1 << 20, 1 << 10).is_ok() && budget.spend(4, 256).is_ok());
        assert!(matches!(budget.spend(1, 1), Err(Cause::TooLarge(_))));
        assert!(Budget::new(decoded_geometry(usize::MAX)).spend(usize::MAX, usize::MAX).is_err());
    }
}
