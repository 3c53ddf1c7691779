//! Finds what an option names.

use crate::cli::CliError;

/// The place among `names` of the scene's `kind` of thing. A name wins over an index that is spelled the same.
pub fn choose(option: &str, kind: &str, wanted: &str, names: &[impl AsRef<str>]) -> Result<usize, CliError> {
    const LISTED: usize = 12;
    let by_index = wanted.parse().ok().filter(|&index: &usize| index < names.len());
    names.iter().position(|name| name.as_ref() == wanted).or(by_index).ok_or_else(|| {
        let listed =
            names.iter().take(LISTED).enumerate().map(|(index, name)| format!("{index} '{}'", name.as_ref()));
        let more = (names.len() > LISTED).then(|| format!("and {} more", names.len() - LISTED));
        let known = listed.chain(more).collect::<Vec<_>>().join(", ");
        let known = if names.is_empty() { "none" } else { &known };
        CliError::Usage(format!("--{option} '{wanted}' is not one of the scene's {kind}s; it has {known}"))
    })
}
