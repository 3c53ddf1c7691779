//! Compares a recording with the files of `shaders/`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::gpu::Recording;

/// Entry points that never run, and only tell `Program` which resources a layout has.
const LAYOUT_ONLY: [&str; 2] = ["every_resource", "every_resource_of_fragments"];

/// Each entry point that no pipeline uses, with its file.
pub fn missed_entry_points(recording: &Recording) -> Vec<String> {
    let (mut missed, mut found) = (Vec::new(), 0);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    // The viewer's are the program's, and the page's tests build them in Dawn.
    for path in files(&folder).into_iter().filter(|path| !path.starts_with(folder.join("viewer"))) {
        let text = fs::read_to_string(&path).unwrap();
        let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for (kind, name, function) in entry_points(&code.join("\n")) {
            // Names repeat from file to file, so the module must hold this very function.
            let is_used = recording.stages().any(|stage| {
                let holds =
                    |line: &str| line.trim_start().starts_with('#') || stage.module.code.contains(line);
                stage.kind == kind
                    && stage.entry_point.is_none_or(|entry_point| entry_point == name)
                    && function.lines().all(holds)
            });
            missed.extend(
                (!is_used && !LAYOUT_ONLY.contains(&name)).then(|| format!("{name} of {}", path.display())),
            );
            found += 1;
        }
    }
    assert!(found > 0, "no entry point was found");
    missed
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "wgsl").then(|| path.to_owned())),
    }
}

/// The stage, name and text of each.
fn entry_points(code: &str) -> impl Iterator<Item = (&'static str, &str, &str)> {
    ["compute", "vertex", "fragment"].into_iter().flat_map(move |kind| {
        code.split('@')
            .scan(0, move |start, attribute| {
                let rest = &code[*start..];
                *start += attribute.len() + 1;
                Some(attribute.starts_with(kind).then(|| {
                    let (_, function) = rest.split_once("fn ").expect("a stage's attribute is on a function");
                    let until = |end: &str| function.split(end).next().unwrap_or(function);
                    (kind, until("("), until("\n}"))
                }))
            })
            .flatten()
    })
}

#[test]
fn an_empty_recording_misses_entry_points() {
    let code = "@vertex\nfn a(@builtin(vertex_index) i: u32) {\n}\nfn b() {\n}\n@compute @workgroup_size(1) fn c() {\n}";
    assert_eq!(
        entry_points(code).map(|(kind, name, _)| (kind, name)).collect::<Vec<_>>(),
        [("compute", "c"), ("vertex", "a")]
    );
    assert!(missed_entry_points(&Recording::default()).len() > 10);
}
