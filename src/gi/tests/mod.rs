//! The core, run on a real adapter.
