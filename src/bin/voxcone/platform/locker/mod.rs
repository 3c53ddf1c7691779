//! Folders that outlive the program. Each belongs to one window or page at a time, by a lock that the
//! system releases however that one ends.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::Locker;
#[cfg(not(target_family = "wasm"))]
pub use desktop::Locker;
