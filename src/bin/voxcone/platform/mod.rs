//! What differs between a desktop and a browser: where files come from, and work in the background. Both
//! have the same functions. The clock is `web_time`'s.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod device;
#[cfg(target_family = "wasm")]
pub mod host;
mod locker;

#[cfg(target_family = "wasm")]
pub use browser::*;
#[cfg(not(target_family = "wasm"))]
pub use desktop::*;
pub use device::OwnDevice;
pub use locker::Locker;
