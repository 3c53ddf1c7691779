//! The source keeps to its layers: imports point downward only.

use std::{
    fs,
    path::{Path, PathBuf},
};

const LAYERS: [(&str, u8); 14] = [
    ("math", 1),
    ("scene", 2),
    ("octree", 2),
    ("io", 3),
    ("voxelize", 3),
    ("warnock", 3),
    ("sculpt", 3),
    ("exchange", 3),
    ("gpu", 4),
    ("gi", 5),
    ("render", 6),
    ("document", 7),
    ("viewer", 8),
    ("cli", 8),
];
const FIRST_GPU_LAYER: u8 = 4;

fn layer(module: &str) -> Option<u8> {
    LAYERS.iter().find(|(name, _)| *name == module).map(|&(_, layer)| layer)
}

/// Words and single marks, without comments. `::` counts as one mark.
fn tokens(source: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in source.lines() {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
            let length = match first {
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ if rest.starts_with("::") => 2,
                _ => first.len_utf8(),
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// Spells out the path or `use` tree at the start of `tokens`.
fn expand<'a>(tokens: &mut &[&'a str], mut prefix: Vec<&'a str>, paths: &mut Vec<Vec<&'a str>>) {
    while let [name, "::", rest @ ..] = *tokens {
        prefix.push(name);
        *tokens = rest;
    }
    if tokens.first() != Some(&"{") {
        prefix.extend(tokens.split_off_first());
        return paths.push(prefix);
    }
    while let Some(&token) = tokens.split_off_first().filter(|&&token| token != "}") {
        if matches!(token, "{" | ",") && tokens.first() != Some(&"}") {
            expand(tokens, prefix.clone(), paths);
        }
    }
}

/// The paths that start at the crate's root, in a file `depth` modules below it.
fn paths_from_root<'a>(tokens: &[&'a str], depth: usize) -> Vec<Vec<&'a str>> {
    let mut paths = Vec::new();
    let climb = ["super", "::"].repeat(depth);
    // Inside an inline test module, `super` reaches one level less far.
    let inline_tests = tokens.windows(3).position(|w| w == ["mod", "tests", "{"]).unwrap_or(tokens.len());
    for start in 0..tokens.len() {
        let climbed = tokens[start..].strip_prefix(&climb[..]).filter(|_| start < inline_tests);
        if let Some(mut rest) = tokens[start..].strip_prefix(&["crate", "::"]).or(climbed) {
            expand(&mut rest, Vec::new(), &mut paths);
        }
    }
    paths
}

/// What `source`, a file `depth` modules deep in `module`, does against the rules.
fn offences(module: &str, depth: usize, source: &str) -> Vec<String> {
    let Some(own) = layer(module) else { return vec![format!("{module} is in no layer")] };
    let tokens = tokens(source);
    let mut offences = Vec::new();
    for path in paths_from_root(&tokens, depth) {
        // A name at the root is a re-export, which would hide the layer it comes from.
        let is_library = matches!(path[0], "glam" | "wgpu");
        let points_up = !is_library && layer(path[0]).is_none_or(|used| used > own);
        let is_inside_gi = path[0] == "gi" && path.len() > 2 && path[1].starts_with(char::is_lowercase);
        if points_up || (module == "render" && is_inside_gi) {
            offences.push(path.join("::"));
        }
    }
    let is_banned = |word: &str| match word.split('_').next() {
        Some("wgpu") => own < FIRST_GPU_LAYER,
        Some("winit" | "egui") => module != "viewer",
        _ => false,
    };
    offences.extend(tokens.into_iter().filter(|word| is_banned(word)).map(String::from));
    offences
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn imports_point_downward() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut checked) = (Vec::new(), 0);
    for file in files_under(root.clone()).iter().filter(|file| file.extension().is_some_and(|e| e == "rs")) {
        let stem = file.strip_prefix(&root).unwrap().with_extension("");
        let modules: Vec<_> =
            stem.iter().map(|part| part.to_str().unwrap()).filter(|&m| m != "mod").collect();
        if !matches!(modules[..], ["lib" | "main"]) {
            let offences = offences(modules[0], modules.len(), &fs::read_to_string(file).unwrap());
            found.extend(offences.iter().map(|offence| format!("{}: {offence}", stem.display())));
            checked += 1;
        }
    }
    assert!(checked > LAYERS.len());
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_kind_of_offence_is_noticed() {
    for (module, source, expected) in [
        ("scene", "use crate::{math::{a, b as c}, gi::{Gi,},};", &["gi::Gi"][..]),
        ("scene", "fn f() { super::super::io::load() }", &["io::load"]),
        ("sculpt", "use wgpu::Device; // not winit", &["wgpu"]),
        ("cli", "use egui_wgpu::Renderer;", &["egui_wgpu"]),
        ("render", "use crate::gi::{Layer::Final, volume::Volume};", &["gi::volume::Volume"]),
        ("gpu", "use crate::Renderer;", &["Renderer"]),
        ("viewer", "use crate::{cli::Stage, gi::Gi}; use winit::window;", &[]),
        ("audio", "", &["audio is in no layer"]),
    ] {
        assert_eq!(offences(module, 2, source), expected, "{source}");
    }
}
