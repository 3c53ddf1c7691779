//! The window. `docs/viewer.md` is its manual. Each part imports only those below it.
//!
//! | Part | Does |
//! |---|---|
//! | [`window`] | Runs the event loop and presents frames. Only it knows of winit, so tests need no display. |
//! | [`app`] | Lays out one frame, and carries out commands. |
//! | [`panels`] | The side panel's tabs and the timeline. |
//! | [`viewport`] | What the pointer does in the picture, and what is drawn over it. |
//! | [`commands`] | What menus, buttons and keys ask for. |
//! | [`files`] | Chooses, loads and watches files. |
//! | [`picture`] | Renders the scene that is being edited. |
//! | [`editing`] | The document, the scene that it gives, the selection and the history. |
//! | [`widgets`], [`job`] | Controls, colours and messages, and work in the background. |

mod app;
mod commands;
mod editing;
mod files;
mod job;
mod panels;
mod picture;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;
mod window;

#[cfg(test)]
pub(crate) use window::compositor::Compositor;
pub use window::{Launch, ViewerError, picture_aspect, run};
