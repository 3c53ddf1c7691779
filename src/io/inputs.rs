//! Keeps outputs from replacing inputs.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use super::{
    Model, SaveError,
    disk::{self, FileId, Local},
    files::Finder,
    model::Mention,
};

/// The files that a piece of work is made from, which none of its outputs may replace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    files: Vec<PathBuf>,
    mentions: Vec<Mention>,
    /// The files by their identities. It is filled only when an output already exists, since that needs a search.
    by_id: OnceLock<HashMap<FileId, PathBuf>>,
}

impl Inputs {
    /// These files, whether or not they exist.
    pub fn add(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.files.extend(files.into_iter().map(|file| file.as_ref().to_owned()));
        self.by_id.take();
    }

    /// The model's own file and all that it names, including images that were never read.
    pub fn add_model(&mut self, model: &Model) {
        self.mentions.extend_from_slice(&model.mentions);
        self.add(&model.files);
    }

    /// All that `other` has.
    pub fn merge(&mut self, other: &Self) {
        self.mentions.extend_from_slice(&other.mentions);
        self.add(&other.files);
    }

    /// Refuses an `output` that is one of them, by whatever path or link.
    pub fn spare(&self, output: &Path) -> Result<(), SaveError> {
        let Some(input) = disk::file_id(output).and_then(|id| self.by_id().get(&id)) else {
            return Ok(());
        };
        let message = format!("that would replace the input {}; choose another name", input.display());
        Err(SaveError {
            path: output.to_owned(),
            cause: io::Error::new(io::ErrorKind::InvalidInput, message),
        })
    }

    fn by_id(&self) -> &HashMap<FileId, PathBuf> {
        self.by_id.get_or_init(|| {
            let mut finder = Finder::new(Arc::new(Local));
            let mentioned =
                self.mentions.iter().filter_map(|named| finder.locate(&named.folder, &named.name));
            let files = mentioned.chain(self.files.iter().cloned());
            files.filter_map(|file| Some((disk::file_id(&file)?, file))).collect()
        })
    }
}
