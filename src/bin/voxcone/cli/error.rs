use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};
use voxcone::io::{LoadError, SaveError};

use crate::film::FilmError;

/// Why a command stopped. Each message is one line that names the file or option and the cause.
#[derive(Debug, thiserror::Error)]
pub enum CliError {
    /// The arguments are wrong.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error(transparent)]
    Render(#[from] voxcone::render::RenderError),
    #[error(transparent)]
    Viewer(#[from] crate::viewer::ViewerError),
    #[error(transparent)]
    Film(FilmError),
    #[error(transparent)]
    Study(#[from] voxcone::study::StudyError),
    #[error(transparent)]
    Bake(#[from] voxcone::bake::BakeError),
    #[error("cannot write to standard output: {0}")]
    Stdout(std::io::Error),
}

impl CliError {
    pub fn misplaced(word: impl std::fmt::Display) -> Self {
        Self::Usage(format!("unexpected '{word}': the command comes first, and --help lists them"))
    }

    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::Usage(_) => ExitCode::from(2),
            _ => ExitCode::FAILURE,
        }
    }
}

impl From<FilmError> for CliError {
    fn from(error: FilmError) -> Self {
        if matches!(error, FilmError::Trace(_)) { Self::Usage(error.to_string()) } else { Self::Film(error) }
    }
}

/// Folds clap's message and its tips into one line, without the usage summary that follows them.
impl From<clap::Error> for CliError {
    fn from(error: clap::Error) -> Self {
        if let (ErrorKind::ArgumentConflict, Some(word)) =
            (error.kind(), error.get(ContextKind::InvalidSubcommand))
        {
            return Self::misplaced(word);
        }
        let text = error.render().to_string();
        let paragraphs: Vec<String> = text
            .trim_start_matches("error: ")
            .split("\n\n")
            .take_while(|paragraph| !paragraph.starts_with("Usage:") && !paragraph.starts_with("For more"))
            .map(|paragraph| paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" "))
            .collect();
        Self::Usage(paragraphs.join("; "))
    }
}
