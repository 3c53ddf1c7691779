//! Runs the program as a user would, in an empty folder.

use std::{
    path::PathBuf,
    process::{Command, Output},
};

use image::Rgb32FImage;
use tempfile::TempDir;

pub struct Program {
    folder: TempDir,
}

impl Program {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    /// A file in the folder that the program runs in.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_voxcone"));
        command.args(line.split_whitespace()).current_dir(self.folder.path()).env_remove("XDG_RUNTIME_DIR");
        // The window keeps its recovery copies there.
        command.env("XDG_STATE_HOME", self.path("state"));
        command
    }

    /// Expects success, and gives standard output.
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Expects this exit code, no results, and one line of message that holds `cause`.
    pub fn refuse(&self, line: &str, code: i32, cause: &str) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert_eq!(
            (status.code(), stdout.len(), message.lines().count()),
            (Some(code), 0, 1),
            "{line}: {message}"
        );
        assert!(message.starts_with("voxcone: ") && message.contains(cause), "{line}: {message}");
    }

    /// A picture that the program wrote, with its values as stored.
    pub fn picture(&self, name: &str) -> Rgb32FImage {
        image::open(self.path(name)).unwrap().into_rgb32f()
    }
}
