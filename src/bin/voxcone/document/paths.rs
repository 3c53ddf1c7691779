//! Paths in a settings file, which are relative to it and mean the same on every system.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use voxcone::io::files;

use crate::platform::{self, real_folder};

/// The extension of settings files.
pub const EXTENSION: &str = "toml";

/// The scene that is shown when none is named.
pub const DEFAULT_SCENE: &str = "builtin:atrium";

/// What follows `builtin:`, if that is how `path` starts.
pub fn builtin_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("builtin:")
}

pub fn is_settings_file(path: &Path) -> bool {
    files::extension(path) == EXTENSION
}

/// The file that `written` names, in a settings file that lies in `folder`.
pub fn resolve(folder: &Path, written: &Path) -> io::Result<PathBuf> {
    if builtin_name(written).is_some() {
        return Ok(written.to_owned());
    }
    let name = written.to_string_lossy();
    let local = path_in_address(&name);
    let advice = if local.is_some() { "; download it into the folder of the settings" } else { "" };
    let missing = || io::Error::new(io::ErrorKind::NotFound, format!("there is no file '{name}'{advice}"));
    let found = files::locate(folder, local.as_deref().unwrap_or(&name));
    platform::named_file(folder, &name, found).ok_or_else(missing)
}

/// A page names a linked file by its web address. This is the relative path by which a copy of it is sought.
fn path_in_address(name: &str) -> Option<String> {
    let rest = name.strip_prefix("https://").or_else(|| name.strip_prefix("http://"))?;
    let (_host, path) = rest.split(['?', '#']).next()?.split_once('/')?;
    Some(percent_decode_str(path).decode_utf8_lossy().trim_start_matches('/').to_owned())
}

/// How to write `path` in a settings file that lies in `folder`. One on another drive stays absolute.
pub fn relative(folder: &Path, path: &Path) -> io::Result<PathBuf> {
    if builtin_name(path).is_some() {
        return Ok(path.to_owned());
    }
    if let Some(name) = platform::name_of(folder, path) {
        return Ok(name.into());
    }
    let from = real_folder(folder)?;
    let to = real_folder(path.parent().unwrap_or(Path::new("")))?.join(path.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(from, to)| from == to).count();
    if shared == 0 {
        return std::path::absolute(path);
    }
    let steps =
        from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    let names: Option<Vec<&str>> = steps.map(|step| step.as_os_str().to_str()).collect();
    let not_text = || io::Error::other(format!("the name of {} is not Unicode", path.display()));
    Ok(names.ok_or_else(not_text)?.join("/").into())
}
