//! The viewer, in a window or in a web page. `docs/viewer.md` is its manual. Each part imports only those below it.
//!
//! | Part | Does |
//! |---|---|
//! | [`window`] | Runs a window's event loop. Only it knows of winit, so tests need no display. |
//! | `page` | Takes its place in a browser, and talks to the scripts in `web`. |
//! | [`shell`] | Starts the app, presents its frames, and replaces a lost device. |
//! | [`app`] | Lays out one frame, and carries out commands. |
//! | [`panels`] | The side panel's tabs and the timeline. |
//! | [`viewport`] | What the pointer does in the picture, and what is drawn over it. |
//! | [`commands`] | What menus, buttons and keys ask for. |
//! | [`files`] | Chooses, loads and watches files, and measures, bakes and renders in the background. |
//! | [`picture`] | Renders the scene that is being edited. |
//! | [`editing`] | The document, the scene that it gives, the selection and the history. |
//! | [`widgets`], [`job`] | Controls, colours and messages, and work in the background. |

mod app;
mod commands;
mod editing;
mod files;
mod job;
#[cfg(target_family = "wasm")]
mod page;
mod panels;
mod picture;
mod shell;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;
#[cfg(not(target_family = "wasm"))]
mod window;

#[cfg(target_family = "wasm")]
pub use page::run as run_in_page;
#[cfg(not(target_family = "wasm"))]
pub use {
    shell::{Launch, ViewerError, picture_aspect},
    window::run,
};
