//! Pipes pictures to ffmpeg.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use glam::UVec2;
use tempfile::TempDir;

use super::error::FilmError;
use crate::io::{Output, files};

/// Players want even sides and BT.709 in 4:2:0. The values stay sRGB's.
const FILTER: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p";
const ENCODING: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf 17";
const LOG: &str = "messages.txt";

/// ffmpeg writes to a temporary folder under a name of ours, so that the user's file is replaced whole
/// or not at all, and its name is never taken for an option or an address.
pub struct Video {
    output: Output,
    encoder: Child,
    draft: PathBuf,
    folder: TempDir,
}

impl Video {
    pub fn create(path: &Path, size: UVec2, fps: f32) -> Result<Self, FilmError> {
        let output = Output::create(path)?;
        let folder = TempDir::new().map_err(|cause| output.error(cause))?;
        let log = File::create(folder.path().join(LOG)).map_err(|cause| output.error(cause))?;
        let draft = folder.path().join("film").with_extension(files::extension(path));
        let input = format!(
            "-loglevel error -f rawvideo -pix_fmt rgba -s {}x{} -framerate {fps} -i - -vf",
            size.x, size.y
        );
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ')).arg(FILTER).args(ENCODING.split(' ')).arg(&draft);
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn() {
            Ok(encoder) => Ok(Self { output, encoder, draft, folder }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(FilmError::NoFfmpeg),
            Err(error) => Err(FilmError::Ffmpeg(error.to_string())),
        }
    }

    pub fn add(&mut self, pixels: &[[u8; 4]]) -> Result<(), FilmError> {
        let written =
            self.encoder.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(pixels.as_flattened()));
        written.or_else(|error| self.wait().and(Err(FilmError::Ffmpeg(error.to_string()))))
    }

    pub fn finish(mut self) -> Result<(), FilmError> {
        self.wait()?;
        let draft = File::open(&self.draft).map_err(|_| FilmError::Ffmpeg("it wrote no file".into()))?;
        Ok(self.output.copy(draft)?)
    }

    /// Closes the pipe. A failure is told in ffmpeg's own first words, which name the cause.
    fn wait(&mut self) -> Result<(), FilmError> {
        let status = self.encoder.wait().map_err(|error| FilmError::Ffmpeg(error.to_string()))?;
        let log = fs::read(self.folder.path().join(LOG)).unwrap_or_default();
        let cause = files::text(&log).lines().next().map_or_else(|| status.to_string(), str::to_owned);
        if status.success() { Ok(()) } else { Err(FilmError::Ffmpeg(cause)) }
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        // Neither does anything if it has ended.
        _ = self.encoder.kill();
        _ = self.encoder.wait();
    }
}
