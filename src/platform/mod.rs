//! What differs between a desktop and a browser: files, and work in the background. Both have the
//! same functions. The clock is `web_time`'s.

#[cfg(all(target_family = "wasm", feature = "app"))]
mod browser;
#[cfg(not(all(target_family = "wasm", feature = "app")))]
mod desktop;
#[cfg(all(target_family = "wasm", feature = "app"))]
pub mod host;
#[cfg(feature = "app")]
mod locker;

#[cfg(all(target_family = "wasm", feature = "app"))]
pub use browser::*;
#[cfg(not(all(target_family = "wasm", feature = "app")))]
pub use desktop::*;
#[cfg(feature = "app")]
pub use locker::Locker;
