//! Standard output and error. `println!` panics on a closed pipe, so commands print through here.

use std::{
    fmt::Display,
    io::{self, Write},
    ops::ControlFlow,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use voxcone::gi::Statistics;

use super::CliError;

/// Prints a result, and a line break, to standard output.
pub fn print(result: impl Display) -> Result<(), CliError> {
    printed(writeln!(io::stdout(), "{result}"))
}

/// A reader may have had enough, as `head` does. That is no failure, and the files are still to be made.
pub fn printed(outcome: io::Result<()>) -> Result<(), CliError> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(CliError::Stdout),
    }
}

/// Prints a message to standard error, as one line.
pub fn note(message: impl Display) {
    // Messages quote names from files, which may hold line breaks or terminal escapes.
    let line = message.to_string().replace(char::is_control, " ");
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "voxcone: {line}");
}

/// Prints a warning to standard error.
pub fn warn(warning: impl Display) {
    note(format_args!("warning: {warning}"));
}

pub fn warn_if_reduced(octree: Statistics) {
    if octree.is_reduced {
        warn(Statistics::REDUCED);
    }
}

/// It is drawn on standard error, and only if that is a terminal.
pub fn progress_bar(length: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(length as u64).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}

/// A progress bar for work that reports the share of it that is done. It never stops the work.
pub fn percent_bar() -> impl Fn(f32) -> ControlFlow<()> + Sync {
    let bar = progress_bar(100, "per cent");
    move |share: f32| {
        bar.set_position(bar.position().max((100.0 * share) as u64));
        ControlFlow::Continue(())
    }
}
