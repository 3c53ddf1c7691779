use voxcone::{io::SaveError, render::RenderError, trace::TraceError};

#[derive(Debug, thiserror::Error)]
pub enum FilmError {
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Trace(#[from] TraceError),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error(
        "a video needs ffmpeg, and there is none on the PATH; install it, or write pictures such as frame_####.png"
    )]
    NoFfmpeg,
    #[error(
        "ffmpeg failed to write {codec} by {encoders}: {cause}; install a build that can, or write pictures such as frame_####.png"
    )]
    NoEncoder { codec: &'static str, encoders: String, cause: String },
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
}
