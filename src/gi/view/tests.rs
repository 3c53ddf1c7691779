//! The view without an adapter.
