//! Which files a model may open. Its author may be a stranger, and what it reads reaches the output.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::Cause;

/// What exporters and asset stores call the folder of images beside a model's own.
const IMAGE_FOLDERS: [&str; 7] = ["textures", "texture", "tex", "maps", "images", "img", "sourceimages"];

/// Folders whose files a model may name, besides those in its own. Take them from the user, and never
/// from a file that came with the model.
#[derive(Clone, Debug, Default)]
pub struct AllowedFolders(Vec<PathBuf>);

impl AllowedFolders {
    /// Allows all that is in or under `folder`, which must exist.
    pub fn allow(&mut self, folder: impl AsRef<Path>) -> io::Result<()> {
        let folder = folder.as_ref().canonicalize()?;
        if folder.is_file() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        self.0.push(folder);
        Ok(())
    }

    /// Each is absolute, with its links followed.
    pub fn folders(&self) -> &[PathBuf] {
        &self.0
    }
}

/// What a named file is read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// Only pixels come of it, and only if it is an image.
    Image,
    /// A buffer, a material library or an element's model. Any bytes will do for some of these.
    Data,
}

/// The folders that one model or stroke file may read. Paths are compared with their links followed, so no link
/// leads out of them.
pub struct Fence {
    /// Where the model was named, and if that is a link, where it really lies.
    homes: Vec<PathBuf>,
    allowed: AllowedFolders,
    /// What a refusal calls the model.
    kind: &'static str,
}

impl Fence {
    pub fn around(model: &Path, kind: &'static str, allowed: &AllowedFolders) -> Self {
        let named = model.with_file_name(".").canonicalize().ok();
        let real = model.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
        Self { homes: named.into_iter().chain(real).collect(), allowed: allowed.clone(), kind }
    }

    /// The error names the file, and the way to allow it.
    pub fn check(&self, file: &Path, content: Content) -> Result<(), Cause> {
        let real = file.canonicalize()?;
        let is_inside = self.homes.iter().chain(&self.allowed.0).any(|folder| real.starts_with(folder));
        let is_beside = || self.homes.iter().any(|home| is_in_image_folder_beside(home, &real));
        if is_inside || content == Content::Image && is_beside() {
            return Ok(());
        }
        let advice = "allow its folder with --allow-folder, or in the window's File menu";
        let message = format!("{} lies outside the {}'s folder; {advice}", real.display(), self.kind);
        Err(io::Error::new(io::ErrorKind::PermissionDenied, message).into())
    }
}

fn is_in_image_folder_beside(home: &Path, file: &Path) -> bool {
    let from_parent = home.parent().and_then(|parent| file.parent()?.strip_prefix(parent).ok());
    let sibling = from_parent.and_then(|steps| steps.iter().next());
    sibling.is_some_and(|name| IMAGE_FOLDERS.iter().any(|usual| name.eq_ignore_ascii_case(usual)))
}
