//! Finding and reading MTL files. Each material is kept as its keywords and their text.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use super::{
    material::{self, Definition},
    statements::statements,
};
use crate::{
    io::{
        Cause,
        fence::Content,
        import::{self, Import},
        text,
    },
    scene::{Id, Material},
};

#[derive(Default)]
pub struct Libraries {
    definitions: Vec<Definition>,
    by_name: HashMap<String, usize>,
    by_lower_case: HashMap<String, usize>,
    paths: HashSet<PathBuf>,
    is_incomplete: bool,
    /// Whether any is in a legacy code page.
    pub has_code_page: bool,
    materials: HashMap<(Option<usize>, bool), Id<Material>>,
}

impl Libraries {
    /// Reads what the `mtllib` lines name. If that gives nothing and materials `are_used`, the
    /// library named after the model stands in, since models are often renamed along with it.
    pub fn read(lines: &[String], are_used: bool, import: &mut Import) -> Self {
        let mut libraries = Self::default();
        let names: Vec<&str> = lines.iter().flat_map(|line| names(line, import)).collect();
        for name in names {
            if !libraries.add(name, import) {
                libraries.is_incomplete = true;
                import.warn(format!("the material library \"{name}\" was not found"));
            }
        }
        if are_used && libraries.paths.is_empty() {
            libraries.add(&format!("{}.mtl", import.name()), import);
        }
        libraries.definitions.iter().for_each(|definition| definition.mention_maps(import));
        libraries
    }

    /// Whether the file was found.
    fn add(&mut self, name: &str, import: &mut Import) -> bool {
        let Some(path) = import.locate(&import.folder.clone(), name, Content::Data) else { return false };
        if !self.paths.contains(&path) {
            match import.finder.read(&path) {
                Ok(bytes) => {
                    self.has_code_page |= !text::is_unicode(&bytes);
                    self.parse(&text::decode(&bytes), path.parent().unwrap_or(Path::new("")));
                }
                Err(cause) => {
                    self.is_incomplete = true;
                    import.warn(format!("the material library \"{name}\" was skipped: {cause}"));
                }
            }
            self.paths.insert(path);
        }
        true
    }

    fn parse(&mut self, text: &str, folder: &Path) {
        let first = self.definitions.len();
        for statement in statements(text) {
            let (keyword, value) = (statement.keyword().into_owned(), statement.rest().to_owned());
            if keyword == "newmtl" {
                // The format searches libraries in order, so the first definition wins.
                self.by_name.entry(value.clone()).or_insert(self.definitions.len());
                self.by_lower_case.entry(value.to_lowercase()).or_insert(self.definitions.len());
                self.definitions.push(Definition {
                    name: value,
                    folder: folder.to_owned(),
                    values: BTreeMap::new(),
                });
            } else if let Some(definition) = self.definitions[first..].last_mut() {
                definition.values.insert(keyword, value);
            }
        }
    }

    /// The material called `name`, or a plain one.
    pub fn material(
        &mut self,
        name: Option<&str>,
        has_colors: bool,
        import: &mut Import,
    ) -> Result<Id<Material>, Cause> {
        let index = name.and_then(|name| {
            let index =
                self.by_name.get(name).or_else(|| self.by_lower_case.get(&name.to_lowercase())).copied();
            // Blender writes the last two for a face with no material.
            if index.is_none() && !self.is_incomplete && !matches!(name, "" | "(null)" | "None") {
                import.warn(format!("the material \"{name}\" is not defined"));
            }
            index
        });
        let key = (index, index.is_none() && has_colors);
        if let Some(&id) = self.materials.get(&key) {
            return Ok(id);
        }
        let id = match index {
            Some(index) => material::add(&self.definitions[index], import)?,
            None => import.model.scene.materials.add(import::plain_material(has_colors)),
        };
        self.materials.insert(key, id);
        Ok(id)
    }
}

/// A line may name several files, and a name may hold spaces.
fn names<'a>(line: &'a str, import: &mut Import) -> Vec<&'a str> {
    if import.finder.locate(&import.folder, line).is_some() {
        return vec![line];
    }
    let lower = line.to_ascii_lowercase();
    let mut start = 0;
    let ends = lower.match_indices(".mtl").map(|(at, extension)| at + extension.len()).chain([line.len()]);
    let names = ends.map(|end| line[std::mem::replace(&mut start, end)..end].trim_matches([' ', '\t', '"']));
    names.take_while(|name| !name.starts_with('#')).filter(|name| !name.is_empty()).collect()
}
