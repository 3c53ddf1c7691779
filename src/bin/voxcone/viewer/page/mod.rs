//! The viewer in a web page. It runs in a worker, so that the page stays alive whatever it does:
//! the page sends it events, and it sends the page a report after each frame.

mod events;
mod report;
mod visit;

pub use visit::run;
