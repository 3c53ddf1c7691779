use std::path::{Path, PathBuf};

use crate::scene::SceneError;

/// A file that could not be read. It displays as one line with the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}", one_line(&format!("{}: {cause}", path.display())))]
#[non_exhaustive]
pub struct LoadError {
    /// The file that was asked for.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

impl LoadError {
    /// For a file of a host's own.
    pub fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }
}

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not deliver it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is damaged, or is not what its name says.
    #[error("{0}")]
    Invalid(String),
    /// It needs something that is not supported.
    #[error("{0}")]
    Unsupported(String),
    /// It is past one of the limits in `docs/formats.md`.
    #[error("{0}")]
    TooLarge(String),
}

impl Cause {
    /// Says which part of the file the cause is about.
    pub fn within(self, part: impl std::fmt::Display) -> Self {
        let message = format!("{part}: {self}");
        match self {
            Self::Io(error) => Self::Io(std::io::Error::new(error.kind(), message)),
            Self::Invalid(_) => Self::Invalid(message),
            Self::Unsupported(_) => Self::Unsupported(message),
            Self::TooLarge(_) => Self::TooLarge(message),
        }
    }
}

impl From<SceneError> for Cause {
    fn from(error: SceneError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// A [`Cause::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::io::Cause::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;

/// A file that could not be written. Whatever was there before is still whole.
#[derive(Debug, thiserror::Error)]
#[error("{}", one_line(&format!("cannot write {}: {cause}", path.display())))]
#[non_exhaustive]
pub struct SaveError {
    /// The file that was asked for.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: std::io::Error,
}

impl SaveError {
    /// For a file of a host's own.
    pub fn new(path: &Path, cause: std::io::Error) -> Self {
        Self { path: path.to_owned(), cause }
    }
}

/// Messages quote files, which may hold line breaks, terminal escapes or megabytes in one name.
pub(super) fn one_line(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 400;
    let mut line: Vec<char> = text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    if line.len() > 2 * KEPT_AT_EACH_END {
        line.splice(KEPT_AT_EACH_END..line.len() - KEPT_AT_EACH_END, ['…']);
    }
    line.into_iter().collect()
}
