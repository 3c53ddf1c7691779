//! WGSL files, joined into modules.
//!
//! Two things are added to the language. A line `#include lib/name` inserts that file, once. The
//! attribute `@bound` stands for a group and the next free binding; resources are bound by name.

use std::{
    borrow::Cow,
    collections::HashSet,
    fmt::{Debug, Write},
    path::Path,
};

/// Set to a checkout's `shaders` folder, to work on them without building again.
const LIVE_FOLDER: &str = "VOXCONE_SHADERS";

/// Embeds files of `shaders/`, named without their extension.
macro_rules! shader_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")))),*]
    };
}

const FILES: &[(&str, &str)] = shader_files![
    "gi/accumulate",
    "gi/bounce",
    "gi/classic",
    "gi/denoise",
    "gi/diffuse",
    "gi/dispatches",
    "gi/drift",
    "gi/eye",
    "gi/filter",
    "gi/glossy",
    "gi/guide",
    "gi/host",
    "gi/host_layout",
    "gi/importance",
    "gi/inject",
    "gi/inspect",
    "gi/lamps",
    "gi/probe_jobs",
    "gi/resolve",
    "gi/sensors",
    "gi/shadows_clipped",
    "gi/shadows_scissored",
    "gi/subdivide",
    "gi/year",
    "gi/year_cells",
    "gi/year_paths",
    "gi/year_tallies",
    "lib/brdf",
    "lib/bricks",
    "lib/cache",
    "lib/casters",
    "lib/classic",
    "lib/cone_paths",
    "lib/contour",
    "lib/direct",
    "lib/drift",
    "lib/emitters",
    "lib/exact",
    "lib/falloff",
    "lib/gather",
    "lib/grid",
    "lib/history",
    "lib/importance",
    "lib/lamps",
    "lib/light_list",
    "lib/lights",
    "lib/lobe",
    "lib/math",
    "lib/noisy",
    "lib/octree",
    "lib/packing",
    "lib/pane",
    "lib/partitions",
    "lib/paths",
    "lib/radiance",
    "lib/random",
    "lib/screen",
    "lib/screen_light",
    "lib/sky",
    "lib/squares",
    "lib/thin_film",
    "lib/walk",
    "lib/worklist",
    "raster/culling",
    "raster/heap",
    "raster/materials",
    "raster/meetings",
    "raster/pull",
    "raster/pyramid",
    "raster/rays",
    "raster/textures",
    "raster/views",
    "render/bloom",
    "render/defocus",
    "render/display",
    "render/edges",
    "render/fragment",
    "render/frame",
    "render/gbuffer",
    "render/glass",
    "render/illuminance",
    "render/inspect",
    "render/layers",
    "render/lighting",
    "render/look",
    "render/mean",
    "render/meter",
    "render/mirrors",
    "render/packing",
    "render/paper",
    "render/penumbra",
    "render/reading",
    "render/resampling",
    "render/sample",
    "render/shade",
    "render/solid",
    "render/staging",
    "render/surface",
    "render/tally",
    "render/tone",
    "render/transparency",
    "render/visibility",
];

/// Every shader file, and the constants that Rust has defined for them.
#[derive(Clone, Debug, Default)]
pub struct Library {
    constants: String,
}

impl Library {
    pub fn with_integers(mut self, constants: &[(&str, u32)]) -> Self {
        self.constants.extend(constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n")));
        self
    }

    /// A constant for each variant of an enum, under `prefix` and the variant's name in capitals.
    pub fn with_variants<T: Debug>(
        mut self,
        prefix: &str,
        variants: impl IntoIterator<Item = (T, u32)>,
    ) -> Self {
        for (variant, value) in variants {
            self = self.with_integers(&[(&format!("{prefix}_{variant:?}").to_uppercase(), value)]);
        }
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

    fn source_in_group(&self, name: &str, group: u32) -> String {
        let mut text = self.constants.clone();
        self.append(name, &mut Vec::new(), &mut text);
        self.number_bindings(&text, group)
    }

    /// A module to put before someone else's WGSL, with its resources in `group`. It exports the names
    /// that start with `prefix`; all others that it declares are mangled, so that none can clash.
    pub fn source_in_namespace(&self, name: &str, group: u32, prefix: &str) -> String {
        let source = self.source_in_group(name, group);
        let private: HashSet<_> =
            source.lines().filter_map(declared).filter(|name| !name.starts_with(prefix)).collect();
        let mangled = |piece: &str| private.contains(piece.trim_end_matches(is_separator));
        let pieces = source.split_inclusive(is_separator);
        pieces
            .flat_map(|piece| if mangled(piece) { [prefix, "own_", piece] } else { ["", "", piece] })
            .collect()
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
                // A directive must come before every declaration.
                None if line.starts_with("enable ") => text.insert_str(0, &format!("{line}\n")),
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
        let embedded = FILES.iter().find(|&&(file, _)| file == name);
        embedded.unwrap_or_else(|| panic!("shader {name} is not in the library's list")).1.into()
    }
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

/// The name that a line declares at the module's scope.
fn declared(line: &str) -> Option<&str> {
    let item = ["const ", "fn ", "struct "].iter().find_map(|keyword| line.strip_prefix(keyword));
    let resource = || line.strip_prefix("@group")?.split_once(':')?.0.rsplit(' ').next();
    item.or_else(resource)?.split(is_separator).next()
}
