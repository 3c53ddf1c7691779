//! A document as TOML.

use std::path::{Path, PathBuf};

use voxcone::{
    daylight::Weather,
    gi::Cones,
    io::{Cause, LoadError, Output, SaveError, files},
    render::Metering,
};

use super::{Document, SkyChoice, check, contents::VERSION, paths, rewrite};
use crate::platform;

/// Far above any real file, and quick to parse.
const MAX_BYTES: u64 = 16 << 20;

/// Of a line that is not TOML.
const QUOTED_CHARACTERS: usize = 24;

impl Document {
    /// Reads a settings file, and finds the files that it names.
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let read = || -> Result<Self, Cause> {
            let mut document = Self::parse(&files::text(&read_bytes(path)?))?;
            document.map_paths(|written| paths::resolve(folder(path), written))?;
            Ok(document)
        };
        read().map_err(|cause| LoadError::new(path, cause))
    }

    /// Replaces the file whole or not at all. It keeps the comments and the layout of `origin`, the file
    /// that the document came from, or if there is none, those of the file that it replaces.
    pub fn write(&self, path: &Path, origin: Option<&Path>) -> Result<(), SaveError> {
        let output = Output::create(path)?;
        let mut new = self.text_for(path).map_err(|cause| SaveError::new(path, cause))?;
        // In a browser, the name that was chosen is not that of a file to look for.
        let replaced = Some(path).filter(|path| platform::would_replace(path));
        if let Some(old) = origin.or(replaced).and_then(|file| read_bytes(file).ok()) {
            let meaning = |text: &str| toml::to_string(&Self::parse(text).ok()?).ok()?.parse().ok();
            new = rewrite::rewritten(&files::decode(&old), &new, meaning);
        }
        output.write(new.as_bytes())
    }

    /// What a settings file at `path` is to hold.
    pub fn text_for(&self, path: &Path) -> std::io::Result<String> {
        let mut portable = self.without_stopgaps();
        portable.map_paths(|file| paths::relative(folder(path), file))?;
        toml::to_string(&portable).map_err(std::io::Error::other)
    }

    pub(super) fn parse(text: &str) -> Result<Self, Cause> {
        let located = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = before.map(|before| format!("line {}: ", before.matches('\n').count() + 1));
            Cause::Invalid(format!("{}{}", line.unwrap_or_default(), error.message()))
        };
        // What is found there is quoted with escapes, since it may be invisible.
        let quoted = |error: toml::de::Error| {
            let rest = error.span().and_then(|span| text.get(span.start..)?.lines().next());
            let found: String = rest.unwrap_or_default().chars().take(QUOTED_CHARACTERS).collect();
            let cause = located(error);
            if found.is_empty() { cause } else { Cause::Invalid(format!("{cause}, at {found:?}")) }
        };
        // The version comes first, so that a later one is not reported as an unknown key.
        let table: toml::Table = text.parse().map_err(quoted)?;
        let version = match table.get("version") {
            Some(&toml::Value::Integer(version @ 1..=VERSION)) => version,
            Some(other) => {
                return Err(Cause::Unsupported(format!(
                    "`version` is {other}; only 1 to {VERSION} can be read"
                )));
            }
            None => return Err(Cause::Invalid(format!("a settings file must say `version = {VERSION}`"))),
        };
        check::numbers(&table).map_err(Cause::Invalid)?;
        let mut document: Self = toml::from_str(text).map_err(located)?;

        // What `[cones]` leaves out comes from the file's preset, not from the default one.
        let mut cones = toml::Table::try_from(Cones::from(document.voxels.quality)).unwrap_or_default();
        cones.extend(table.get("cones").and_then(toml::Value::as_table).cloned().unwrap_or_default());
        document.cones = cones.try_into().map_err(located)?;
        if table.get("picture").and_then(|picture| picture.get("texture_filter")).is_none() {
            document.picture.texture_filter = document.voxels.quality.into();
        }
        if version == 1 && table.get("picture").and_then(|picture| picture.get("metering")).is_none() {
            document.picture.metering = Metering::Frame;
        }
        // A weather file that is only named lights the scene too.
        if document.daylight.year.is_some() && table["daylight"].get("weather").is_none() {
            document.daylight.weather = Weather::Recorded;
            document.daylight.site.get_or_insert_default();
        }
        document.version = Default::default();
        check::ranges(&document).map_err(Cause::Invalid)?;
        let models =
            std::mem::take(&mut document.models).into_iter().map(|place| Some((place.file.clone()?, place)));
        let models: Option<Vec<_>> = models.collect();
        document.add_models(models.ok_or_else(|| Cause::Invalid("each of `models` needs a `file`".into()))?);
        Ok(document)
    }

    fn map_paths(&mut self, map: impl Fn(&Path) -> std::io::Result<PathBuf>) -> std::io::Result<()> {
        self.paths_mut().try_for_each(|path| map(path).map(|mapped| *path = mapped))
    }

    /// Of every file that it names.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let sky = match &mut self.sky {
            Some(SkyChoice::Panorama(panorama)) => Some(&mut panorama.path),
            _ => None,
        };
        let sculpture = self.sculpture.as_mut().map(|place| &mut place.file);
        let models = self.models.iter_mut().filter_map(|place| Some(&mut place.file.as_mut()?.path));
        let weather = self.daylight.year.as_mut().map(|file| &mut file.path);
        [self.scene.as_mut(), sky, sculpture, weather].into_iter().flatten().chain(models)
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Cause> {
    if files::size(path)? > MAX_BYTES {
        return Err(Cause::TooLarge(format!("a settings file may have {} MiB", MAX_BYTES >> 20)));
    }
    files::read_content(path)
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
