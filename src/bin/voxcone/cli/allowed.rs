//! The option that lets models name files outside their own folders.
//!
//! It has no key in the settings file, since that may come from whoever made the model.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use voxcone::io::AllowedFolders;

use super::CliError;

#[derive(Clone, Debug, Default, Args)]
pub struct AllowedArgs {
    /// Let models name textures, buffers and libraries in or under this folder too. May be repeated
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    allow_folder: Vec<PathBuf>,
}

impl AllowedArgs {
    pub fn folders(&self) -> Result<AllowedFolders, CliError> {
        let mut allowed = AllowedFolders::default();
        for folder in &self.allow_folder {
            let refusal = |cause| CliError::Usage(format!("--allow-folder {}: {cause}", folder.display()));
            allowed.allow(folder).map_err(refusal)?;
        }
        Ok(allowed)
    }
}
