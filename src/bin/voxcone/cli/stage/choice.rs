//! Finds what an option names.

use std::collections::HashMap;

use crate::cli::CliError;

/// The names of a scene's things of one kind.
pub struct Choices<'a> {
    kind: &'a str,
    names: Vec<&'a str>,
    /// The first index of each name.
    indices: HashMap<&'a str, usize>,
}

pub fn choose(option: &str, kind: &str, wanted: &str, names: &[impl AsRef<str>]) -> Result<usize, CliError> {
    Choices::new(kind, names).find(option, wanted)
}

impl<'a> Choices<'a> {
    pub fn new(kind: &'a str, names: &'a [impl AsRef<str>]) -> Self {
        let names = Vec::from_iter(names.iter().map(AsRef::as_ref));
        Self {
            kind,
            indices: names.iter().enumerate().rev().map(|(index, &name)| (name, index)).collect(),
            names,
        }
    }

    /// The index of what an option wants. A name wins over an index that is spelled the same.
    pub fn find(&self, option: &str, wanted: &str) -> Result<usize, CliError> {
        const LISTED: usize = 12;
        let Self { kind, names, indices } = self;
        let by_index = wanted.parse().ok().filter(|&index: &usize| index < names.len());
        indices.get(wanted).copied().or(by_index).ok_or_else(|| {
            let listed =
                names.iter().take(LISTED).enumerate().map(|(index, name)| format!("{index} '{name}'"));
            let more = (names.len() > LISTED).then(|| format!("and {} more", names.len() - LISTED));
            let known = listed.chain(more).collect::<Vec<_>>().join(", ");
            let known = if names.is_empty() { "none" } else { &known };
            CliError::Usage(format!(
                "--{option} '{wanted}' is not one of the scene's {kind}s; it has {known}"
            ))
        })
    }
}
