//! Version numbers, by which a cache can tell that its source has changed.

use std::sync::atomic::{AtomicU64, Ordering};

/// No two are alike in the whole program, so whoever is handed another volume or geometry sees that it differs.
/// The default comes before all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl From<Revision> for u64 {
    fn from(revision: Revision) -> Self {
        revision.0
    }
}
