//! How much of the light gathered so far is still worth keeping.

use std::sync::atomic::{AtomicU64, Ordering};

/// A change, by what it does to the light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Upheaval {
    /// A light has moved or dimmed a little.
    Drift,
    /// Part of the geometry is different.
    Motion,
    /// The light is no longer what it was.
    Reset,
}

/// When each kind of upheaval last happened. Revisions are unique among all volumes, so a view
/// that is given another volume finds that it has been reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Revisions([u64; 3]);

impl Revisions {
    pub fn note(&mut self, upheaval: Upheaval) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.0[upheaval as usize] = NEXT.fetch_add(1, Ordering::Relaxed);
    }

    pub fn latest(&self) -> u64 {
        self.0.into_iter().fold(0, u64::max)
    }

    /// The greatest upheaval since `seen`.
    pub fn since(&self, seen: &Self) -> Option<Upheaval> {
        [Upheaval::Reset, Upheaval::Motion, Upheaval::Drift]
            .into_iter()
            .find(|&kind| self.0[kind as usize] != seen.0[kind as usize])
    }
}
