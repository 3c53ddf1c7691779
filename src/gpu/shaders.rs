//! WGSL files, joined into modules.
//!
//! Two things are added to the language. A line `#include lib/name` inserts that file, once. The
//! attribute `@bound` stands for a group and the next free binding; resources are bound by name.

use std::{borrow::Cow, fmt::Write, path::Path};

/// Set to a checkout's `shaders` folder, to work on them without building again.
const LIVE_FOLDER: &str = "VOXCONE_SHADERS";

/// Embeds files of `shaders/`, named without their extension.
macro_rules! shader_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")))),*]
    };
}
pub(crate) use shader_files;

/// Shader files, and the constants that Rust defines for them.
#[derive(Clone, Debug)]
pub struct Library {
    files: &'static [(&'static str, &'static str)],
    constants: String,
}

impl Library {
    pub fn new(files: &'static [(&'static str, &'static str)]) -> Self {
        Self { files, constants: String::new() }
    }

    pub fn with_integers(mut self, constants: &[(&str, u32)]) -> Self {
        self.constants.extend(constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n")));
        self
    }

    pub fn with_floats(mut self, constants: &[(&str, f32)]) -> Self {
        self.constants.extend(constants.iter().map(|(name, value)| format!("const {name} = {value:e}f;\n")));
        self
    }

    /// The module whose main file is `name`, with its resources in group 0.
    pub fn source(&self, name: &str) -> String {
        self.source_in_group(name, 0)
    }

    pub fn source_in_group(&self, name: &str, group: u32) -> String {
        let mut text = self.constants.clone();
        self.append(name, &mut Vec::new(), &mut text);
        self.number_bindings(&text, group)
    }

    /// The module of a main file that is not in the library.
    #[cfg(test)]
    pub fn source_around(&self, main: &str) -> String {
        let mut text = self.constants.clone();
        self.append_text(main, &mut Vec::new(), &mut text);
        self.number_bindings(&text, 0)
    }

    fn number_bindings(&self, text: &str, group: u32) -> String {
        let mut parts = text.split("@bound");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.enumerate().fold(start, |mut source, (binding, part)| {
            _ = write!(source, "@group({group}) @binding({binding}){part}");
            source
        })
    }

    fn append(&self, name: &str, included: &mut Vec<String>, text: &mut String) {
        if !included.iter().any(|done| done == name) {
            included.push(name.to_owned());
            self.append_text(&self.file(name), included, text);
        }
    }

    fn append_text(&self, file: &str, included: &mut Vec<String>, text: &mut String) {
        for line in file.lines() {
            match line.trim_start().strip_prefix("#include ") {
                Some(name) => self.append(name.trim(), included, text),
                None => text.extend([line, "\n"]),
            }
        }
    }

    fn file(&self, name: &str) -> Cow<'static, str> {
        if let Some(folder) = std::env::var_os(LIVE_FOLDER)
            && let Ok(text) = std::fs::read_to_string(Path::new(&folder).join(format!("{name}.wgsl")))
        {
            return text.into();
        }
        let embedded = self.files.iter().find(|&&(file, _)| file == name);
        embedded.unwrap_or_else(|| panic!("shader {name} is not in its library's list")).1.into()
    }
}
