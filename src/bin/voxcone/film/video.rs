//! Pipes pictures to ffmpeg.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use glam::UVec2;
use voxcone::io::{Output, SaveError, files};

use super::error::FilmError;

/// Players want even sides and BT.709 in 4:2:0. The values stay sRGB's. Encoders take the tags that say
/// so from the frames, which `setparams` marks.
const FILTER: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,\
                      setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";

/// Standard output, under a name that ffmpeg can seek in, as it must to finish a file.
const DRAFT: &str = if cfg!(windows) { "fd:" } else { "/dev/fd/1" };

/// What is asked of ffmpeg. Left to itself, it takes a codec that browsers cannot play when it lacks x264.
struct Encoding {
    container: &'static str,
    codec: &'static str,
    /// With their options, the best first.
    encoders: &'static [&'static str],
}

impl Encoding {
    fn of(path: &Path) -> Self {
        // OpenH264 is what builds without GPL code have. It has no constant quality, so its quantizer is capped.
        let h264 = |container| Self {
            container,
            codec: "H.264",
            encoders: &["libx264 -crf 17", "libopenh264 -qmin 12 -qmax 20"],
        };
        match files::extension(path).as_str() {
            "webm" => Self { container: "webm", codec: "VP9", encoders: &["libvpx-vp9 -crf 17 -b:v 0"] },
            "mkv" => h264("matroska"),
            "mov" => h264("mov"),
            _ => h264("mp4"),
        }
    }
}

/// The user's file is replaced whole or not at all, and ffmpeg never sees its name, which it might take
/// for an option or an address.
pub struct Video {
    output: Output,
    ffmpeg: Ffmpeg,
}

impl Video {
    /// Each encoder is tried on a black picture, so that one that is missing is known before any rendering.
    pub fn create(path: &Path, size: UVec2, fps: f32) -> Result<Self, FilmError> {
        let (output, Encoding { container, codec, encoders }) = (Output::create(path)?, Encoding::of(path));
        let black = vec![[0; 4]; size.element_product() as usize];
        let mut first_cause = None;
        for encoder in encoders {
            let arguments = format!(
                "-y -xerror -loglevel error -f rawvideo -pix_fmt rgba -s {}x{} -framerate {fps} -i - \
                 -vf {FILTER} -c:v {encoder} -f {container} {DRAFT}",
                size.x, size.y
            );
            let mut trial = Ffmpeg::start(&arguments, &output)?;
            match trial.add(&black).and_then(|()| trial.finish()) {
                Ok(()) => return Ok(Self { ffmpeg: Ffmpeg::start(&arguments, &output)?, output }),
                Err(cause) => _ = first_cause.get_or_insert(cause),
            }
        }
        let names: Vec<_> = encoders.iter().filter_map(|encoder| encoder.split(' ').next()).collect();
        Err(FilmError::NoEncoder {
            codec,
            encoders: names.join(" or "),
            cause: first_cause.unwrap_or_default(),
        })
    }

    pub fn add(&mut self, pixels: &[[u8; 4]]) -> Result<(), FilmError> {
        self.ffmpeg.add(pixels).map_err(FilmError::Ffmpeg)
    }

    pub fn finish(mut self) -> Result<(), FilmError> {
        self.ffmpeg.finish().map_err(FilmError::Ffmpeg)?;
        Ok(self.output.copy(&self.ffmpeg.draft)?)
    }
}

/// One run. Its files have no names, so the system removes them however the program ends.
struct Ffmpeg {
    process: Child,
    draft: File,
    log: File,
}

impl Ffmpeg {
    fn start(arguments: &str, output: &Output) -> Result<Self, FilmError> {
        let shared = || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
        let (stdout, draft) = shared().map_err(|cause| SaveError::new(output.path(), cause))?;
        let (stderr, log) = shared().map_err(|cause| SaveError::new(output.path(), cause))?;
        let mut command = Command::new("ffmpeg");
        match command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(stdout).stderr(stderr).spawn() {
            Ok(process) => Ok(Self { process, draft, log }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(FilmError::NoFfmpeg),
            Err(error) => Err(FilmError::Ffmpeg(error.to_string())),
        }
    }

    fn add(&mut self, pixels: &[[u8; 4]]) -> Result<(), String> {
        let written =
            self.process.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(pixels.as_flattened()));
        written.or_else(|_| self.finish().and(Err("it stopped before the last picture".into())))
    }

    /// Closes the pipe, and leaves the draft ready to be read. A failure is told in ffmpeg's own first
    /// words, which name the cause.
    fn finish(&mut self) -> Result<(), String> {
        let mut log = Vec::new();
        let mut end = || {
            let status = self.process.wait()?;
            self.log.rewind().and_then(|()| self.log.read_to_end(&mut log))?;
            self.draft.rewind().and_then(|()| Ok((status, self.draft.metadata()?.len())))
        };
        match end().map_err(|error| error.to_string())? {
            (status, _) if !status.success() => {
                Err(files::text(&log).lines().next().map_or_else(|| status.to_string(), str::to_owned))
            }
            (_, 0) => Err("it wrote an empty file".into()),
            _ => Ok(()),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Neither does anything if it has ended.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
