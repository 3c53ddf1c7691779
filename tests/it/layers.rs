//! The source keeps to its layers: imports point downward only, and never go round in a circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::imports::{Import, Sources};

const LAYERS: &[(&str, u8)] = &[
    ("math", 1),
    ("scene", 2),
    ("octree", 2),
    ("voxelize", 3),
    ("warnock", 3),
    ("sculpt", 3),
    ("io", 4),
    ("daylight", 5),
    ("gpu", 6),
    ("raster", 7),
    ("gi", 8),
    ("render", 9),
    ("sensing", 9),
    ("trace", 10),
    ("bake", 11),
    ("study", 11),
    ("conformance", 12),
    // The program's.
    ("with", 13),
    ("fixtures", 13),
    ("platform", 13),
    ("document", 14),
    ("film", 15),
    ("viewer", 16),
    ("cli", 17),
];
const FIRST_GPU_LAYER: u8 = 6;

fn folder(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap_or(file)
}

fn layer(file: &str) -> Option<u8> {
    LAYERS.iter().find(|(name, _)| *name == folder(file)).map(|&(_, layer)| layer)
}

fn breaks_layers(Import { from, to, written, .. }: &Import) -> bool {
    let points_up = layer(from).is_some_and(|own| layer(to) > Some(own));
    let is_inside_gi = matches!(&written[..], [root, gi, inner, _, ..]
        if root == "crate" && gi == "gi" && inner.starts_with(char::is_lowercase));
    points_up || (folder(from) == "render" && is_inside_gi)
}

fn offences(sources: &Sources) -> BTreeSet<String> {
    let imports = sources.imports().into_iter().filter(breaks_layers);
    let libraries = sources.first_segments().into_iter().filter_map(|(file, word)| {
        let Some(own) = layer(file) else {
            return (!matches!(file, "lib.rs" | "main.rs")).then(|| format!("{file} is in no layer"));
        };
        let is_banned = match word.split('_').next() {
            Some("wgpu") => own < FIRST_GPU_LAYER || folder(file) == "trace",
            Some("winit" | "egui") => folder(file) != "viewer",
            _ => false,
        };
        is_banned.then(|| format!("{file} uses {word}"))
    });
    imports.map(|import| format!("{} uses {}", import.from, import.to)).chain(libraries).collect()
}

/// The shortest circle through each file that is on one, starting at its first file by name.
fn circles(sources: &Sources) -> BTreeSet<Vec<String>> {
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for import in sources.imports().into_iter().filter(|import| !import.is_reexport && !import.is_in_test) {
        uses.entry(import.from).or_default().insert(import.to);
    }
    let shortest = |start: &String| {
        let (mut seen, mut trails) = (BTreeSet::new(), VecDeque::from([vec![start.clone()]]));
        while let Some(mut trail) = trails.pop_front() {
            for next in uses.get(trail.last()?).into_iter().flatten().filter(|&next| seen.insert(next)) {
                if next == start {
                    let first = (0..trail.len()).min_by_key(|&place| &trail[place])?;
                    trail.rotate_left(first);
                    return Some(trail);
                }
                trails.push_back([&trail[..], std::slice::from_ref(next)].concat());
            }
        }
        None
    };
    uses.keys().filter_map(shortest).collect()
}

#[test]
fn imports_point_downward() {
    for sources in Sources::read() {
        assert!(sources.imports().iter().any(|import| layer(&import.to) < layer(&import.from)));
        let found = offences(&sources);
        assert!(found.is_empty(), "{found:#?}");
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found: Vec<_> = Sources::read().iter().flat_map(circles).map(|circle| circle.join(" -> ")).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_kind_of_offence_is_noticed() {
    let others = [
        ("lib.rs", "pub use gi::Volume;"),
        ("math/mod.rs", "pub fn a() {} pub fn b() {}"),
        ("io/mod.rs", "pub struct Svg; pub fn load() {}"),
        ("gi/mod.rs", "pub use volume::Volume; pub enum Mode { Walked }"),
        ("gi/volume.rs", "pub struct Volume;"),
    ];
    for (file, text, expected) in [
        ("scene/a.rs", "use crate::{math::{a, b as c}, gi::{Mode,},};", Some("uses gi/mod.rs")),
        ("scene/a.rs", "fn f() { super::super::io::load() }", Some("uses io/mod.rs")),
        ("sculpt/a.rs", "pub use crate::io::Svg;", Some("uses io/mod.rs")),
        ("sculpt/a.rs", "use wgpu::Device; // not winit", Some("uses wgpu")),
        ("cli/a.rs", "use egui_wgpu::Renderer;", Some("uses egui_wgpu")),
        ("render/a.rs", "use crate::gi::{Mode::Walked, volume::Volume};", Some("uses gi/volume.rs")),
        ("gpu/a.rs", "use crate::Volume;", Some("uses gi/volume.rs")),
        ("viewer/a.rs", "use crate::{io::Svg, gi::Volume}; use winit::window;", None),
        ("audio/a.rs", "fn play() {}", Some("is in no layer")),
    ] {
        let found = offences(&Sources::parse(others.into_iter().chain([(file, text)])));
        assert_eq!(found, expected.map(|what| format!("{file} {what}")).into_iter().collect(), "{text}");
    }
}

#[test]
fn a_circle_is_noticed_however_it_is_written() {
    let circles_with = |text| {
        let files = [
            ("m/mod.rs", "mod a; mod b; #[cfg(test)] mod tests; pub use a::{A, make as new}; pub use c::*;"),
            ("m/a.rs", "use super::C; pub struct A(C); pub fn make() { super::tests::helper() }"),
            ("m/b.rs", text),
            ("m/c.rs", "use crate::m::b::B; pub struct C(B);"),
            ("m/tests.rs", "use super::*; pub fn helper() { new(); }"),
        ];
        Vec::from_iter(circles(&Sources::parse(files)))
    };
    for text in [
        "use super::a::A;",
        "use super::A;",
        "use crate::m::{A as Other};",
        "use crate::m; fn f() { m::new(); }",
        "use super::*; fn f(a: A) {}",
        "fn f() { println!(\"{}\", crate::m::A::LEAST); }",
        "fn f() { for _ in 0..super::A::COUNT {} }",
        "mod inner { use super::super::A; }",
        "pub use super::A; fn f(a: A) {}",
    ] {
        assert_eq!(circles_with(text), [["m/a.rs", "m/c.rs", "m/b.rs"]], "{text}");
    }
    for text in ["/// [`super::A`]\nfn f() { \"super::A\"; }", "#[cfg(test)] mod tests { use crate::m::A; }"]
    {
        assert!(circles_with(text).is_empty(), "{text}");
    }
    let parent = [("m/mod.rs", "mod a; struct M; fn f() { a::g() }"), ("m/a.rs", "pub fn g(m: super::M) {}")];
    assert_eq!(Vec::from_iter(circles(&Sources::parse(parent))), [["m/a.rs", "m/mod.rs"]]);
}
