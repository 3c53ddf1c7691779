//! Finds which file of a crate uses which, following re-exports to the file that defines a name.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a Rust path.
type Segments = Vec<String>;

/// The words that come before the name of a new item.
const ITEMS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

/// Re-exports are followed this far, so that one that names itself ends.
const MOST_HOPS: u32 = 8;

/// One use of a name from another file. Files are named from their crate's folder, as in `io/obj/mod.rs`.
pub struct Import {
    pub from: String,
    pub to: String,
    pub written: Segments,
    /// Whether it only passes the name on.
    pub is_reexport: bool,
    pub is_in_test: bool,
}

#[derive(Default)]
struct Module {
    file: String,
    /// Declared under `#[cfg(test)]`.
    test_children: BTreeSet<String>,
    items: BTreeSet<String>,
    /// What each `use` calls its path.
    aliases: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// Every path in it, and whether that is in a `pub use`.
    paths: Vec<(Segments, bool)>,
}

/// What a path leads to.
enum Target {
    Module(Segments),
    /// An item, by the module that defines it.
    Item(Segments),
}

#[derive(Default)]
pub struct Sources(BTreeMap<Segments, Module>);

impl Sources {
    /// Of the library, and of the program.
    pub fn read() -> [Self; 2] {
        ["src", "src/bin/voxcone"].map(|folder| {
            let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
            Self::parse(files_under(root.clone()).into_iter().filter_map(|file| {
                let name = file.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/");
                (name.ends_with(".rs") && !name.starts_with("bin/"))
                    .then(|| (name, fs::read_to_string(file).unwrap()))
            }))
        })
    }

    /// From each file's name and text.
    pub fn parse(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let mut sources = Self::default();
        for (file, text) in files {
            let parts = file.as_ref().trim_end_matches(".rs").split('/');
            let module: Segments =
                parts.filter(|&part| !matches!(part, "mod" | "lib" | "main")).map(Into::into).collect();
            (0..module.len()).for_each(|depth| _ = sources.0.entry(module[..depth].to_vec()).or_default());
            sources.scan(file.as_ref(), &module, text.as_ref().parse().unwrap());
        }
        sources
    }

    /// Each file with the first segment of every path in it, which may be another crate's name.
    pub fn first_segments(&self) -> BTreeSet<(&str, &str)> {
        let modules = self.0.values();
        modules.flat_map(|module| module.paths.iter().map(|(path, _)| (&*module.file, &*path[0]))).collect()
    }

    pub fn imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (name, module) in &self.0 {
            let is_in_test = (0..name.len()).any(|depth| {
                self.0.get(&name[..depth]).is_some_and(|parent| parent.test_children.contains(&name[depth]))
            });
            for (written, is_reexport) in &module.paths {
                if let Some(Target::Item(owner)) = self.resolve(name, written, MOST_HOPS) {
                    let (from, to) = (module.file.clone(), self.0[&owner].file.clone());
                    let (written, is_reexport) = (written.clone(), *is_reexport);
                    imports.push(Import { from, to, written, is_reexport, is_in_test });
                }
            }
        }
        imports.retain(|import| import.from != import.to);
        imports
    }

    /// `None` for a local name, or one of another crate.
    fn resolve(&self, scope: &[String], path: &[String], hops: u32) -> Option<Target> {
        let Some((first, rest)) = path.split_first() else { return Some(Target::Module(scope.to_vec())) };
        let (module, child) = (self.0.get(scope)?, [scope, &path[..1]].concat());
        let is_child = self.0.contains_key(&child);
        let through =
            |start: &[String], rest| self.resolve(scope, &[start, rest].concat(), hops.checked_sub(1)?);
        match first.as_str() {
            "crate" => self.resolve_inside(&[], rest, hops),
            "super" => self.resolve_inside(scope.split_last()?.1, rest, hops),
            "self" => self.resolve_inside(scope, rest, hops),
            // A function may have the name of a module.
            _ if is_child && !rest.is_empty() => self.resolve_inside(&child, rest, hops),
            _ if module.items.contains(first) => Some(Target::Item(scope.to_vec())),
            _ => match module.aliases.get(first) {
                Some(alias) if alias[0] == *first && !is_child => None,
                Some(alias) => through(alias, rest),
                None if is_child => Some(Target::Module(child)),
                None => module.globs.iter().find_map(|glob| {
                    match self.resolve_glob(scope, glob, first, hops)? {
                        Target::Module(opened) => self.resolve(&opened, path, hops.checked_sub(1)?),
                        Target::Item(_) => None,
                    }
                }),
            },
        }
    }

    fn resolve_glob(&self, scope: &[String], glob: &[String], name: &str, hops: u32) -> Option<Target> {
        if glob[0] == name { None } else { self.resolve(scope, glob, hops.checked_sub(1)?) }
    }

    /// The name is known to be in `scope`. If no item has it, a macro has defined it there.
    fn resolve_inside(&self, scope: &[String], path: &[String], hops: u32) -> Option<Target> {
        let is_foreign = || self.0.get(scope).is_none_or(|module| module.aliases.contains_key(&path[0]));
        self.resolve(scope, path, hops).or_else(|| (!is_foreign()).then(|| Target::Item(scope.to_vec())))
    }

    fn scan(&mut self, file: &str, name: &Segments, stream: TokenStream) {
        self.0.entry(name.clone()).or_default().file = file.into();
        self.scan_block(name, stream, true);
    }

    fn scan_block(&mut self, name: &Segments, stream: TokenStream, is_top_level: bool) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let (mut rest, mut previous) = (&tokens[..], String::new());
        let (mut is_public, mut is_for_tests) = (false, false);
        while let Some(token) = rest.first() {
            let (module, word) = (self.0.get_mut(name).unwrap(), spelling(token));
            let following = rest.get(1).map(spelling).unwrap_or_default();
            match token {
                TokenTree::Ident(_) if word == "use" && following != "<" => {
                    rest = &rest[1..];
                    module.add_use(&mut rest, Segments::new(), is_public);
                }
                TokenTree::Ident(_) if word == "mod" => {
                    module.test_children.extend(is_for_tests.then(|| following.clone()));
                    if let Some(TokenTree::Group(body)) = rest.get(2) {
                        let file = module.file.clone();
                        self.scan(&file, &[&name[..], &[following]].concat(), body.stream());
                    }
                    rest = &rest[3..];
                    (is_public, is_for_tests) = (false, false);
                }
                TokenTree::Ident(_) => {
                    is_public |= word == "pub";
                    let path = take_path(&mut rest);
                    if is_top_level && ITEMS.contains(&previous.as_str()) {
                        module.items.insert(word.clone());
                    } else if is_top_level && word == "macro_rules" {
                        module.items.extend(rest.get(1).map(spelling));
                    } else if previous != "." && previous != "fn" {
                        module.paths.push((path, false));
                    }
                }
                TokenTree::Group(group) => {
                    is_for_tests |= previous == "#" && group.to_string().replace(' ', "") == "[cfg(test)]";
                    if previous != "pub" {
                        self.scan_block(name, group.stream(), false);
                    }
                    rest = &rest[1..];
                }
                _ => rest = &rest[1..],
            }
            if word == ";" || word == "{" {
                (is_public, is_for_tests) = (false, false);
            }
            previous = if previous == "." && word == "." { "..".into() } else { word };
        }
    }
}

impl Module {
    /// Takes the `use` tree at the start of `tokens`.
    fn add_use(&mut self, tokens: &mut &[TokenTree], mut path: Segments, is_public: bool) {
        path.extend(take_path(tokens).into_iter().filter(|segment| segment != "self"));
        while tokens.first().is_some_and(|token| spelling(token) == ":") {
            *tokens = &tokens[1..];
        }
        let alias = match *tokens {
            [TokenTree::Group(list), ..] => {
                let list: Vec<_> = list.stream().into_iter().collect();
                for mut tree in list.split(|token| spelling(token) == ",").filter(|tree| !tree.is_empty()) {
                    self.add_use(&mut tree, path.clone(), is_public);
                }
                *tokens = &tokens[1..];
                return;
            }
            [star, ..] if spelling(star) == "*" => return self.globs.push(path),
            [word, alias, ..] if spelling(word) == "as" => Some(spelling(alias)),
            _ => path.last().cloned(),
        };
        if let Some(alias) = alias {
            self.aliases.insert(alias, path.clone());
            self.paths.push((path, is_public));
        }
    }
}

/// A word or a mark, and for a group its opening brace, if that is what it has.
fn spelling(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) => if group.delimiter() == Delimiter::Brace { "{" } else { "" }.into(),
        _ => token.to_string(),
    }
}

/// Takes the words at the start of `tokens` that `::` joins.
fn take_path(tokens: &mut &[TokenTree]) -> Segments {
    let mut path = Segments::new();
    while let [TokenTree::Ident(word), rest @ ..] = *tokens {
        path.push(word.to_string());
        *tokens = rest;
        match rest {
            [a, b, TokenTree::Ident(_), ..] if spelling(a) == ":" && spelling(b) == ":" => {
                *tokens = &rest[2..]
            }
            _ => break,
        }
    }
    path
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}
