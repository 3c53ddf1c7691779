//! The core's shaders, and the constants that they share with Rust.

use std::collections::HashSet;

use super::{
    Cones,
    memory::{ARRAY_WIDTH, BRICK_ROWS, BRICKS_IN_ROW},
    view::SMALLEST_BEAM,
    volume::{CLUTTER_APERTURE, MAX_LIGHTS, MapKind, UNREFLECTED},
};
use crate::{
    gpu::{Groups, Library, shader_files},
    octree::{FIRST_BRICK_LEVEL, Face, HULL_PAD, Node, PROBE_SITES, Probe, STAND_IN_THICKNESS, TileOwner},
};

pub fn library() -> Library {
    Library::new(shader_files![
        "gi/accumulate",
        "gi/bounce",
        "gi/denoise",
        "gi/eye",
        "gi/filter",
        "gi/forward",
        "gi/guide",
        "gi/inject",
        "gi/inspect",
        "gi/resolve",
        "gi/shadows",
        "gi/subdivide",
        "gi/trace",
        "lib/bricks",
        "lib/classic",
        "lib/dividers",
        "lib/emitters",
        "lib/gather",
        "lib/grid",
        "lib/hull",
        "lib/lights",
        "lib/lobe",
        "lib/math",
        "lib/mesh",
        "lib/noisy",
        "lib/octree",
        "lib/packing",
        "lib/radiance",
        "lib/random",
        "lib/screen",
        "lib/sky",
        "lib/squares",
        "lib/walk",
        "lib/worklist",
    ])
    .with_integers(&[
        ("ROW_THREADS", Groups::ROW_THREADS),
        ("ARRAY_WIDTH", ARRAY_WIDTH),
        ("BRICKS_IN_ROW", BRICKS_IN_ROW),
        ("BRICK_ROWS", BRICK_ROWS),
        ("FIRST_BRICK_LEVEL", FIRST_BRICK_LEVEL),
        ("NODE_OCCUPIED", Node::OCCUPIED),
        ("NODE_PLAIN", Node::PLAIN),
        ("NODE_GLOWS", Node::GLOWS),
        ("OWNER_LEVEL", TileOwner::LEVEL_MASK),
        ("OWNER_FEEDS_PLAIN", TileOwner::FEEDS_PLAIN),
        ("DIVIDERS_SHIFT", Face::DIVIDERS_SHIFT),
        ("ROOM_SHIFT", Face::ROOM_SHIFT),
        ("FACE_EMITS", Face::EMITS),
        ("FACE_OUTER", Face::OUTER),
        ("PROBE_MASK", Face::PROBE_MASK),
        ("PROBE_SITES", PROBE_SITES as u32),
        ("PROBE_UNUSED", Probe::UNUSED),
        ("UNREFLECTED", UNREFLECTED),
        ("MAX_LIGHTS", MAX_LIGHTS as u32),
        ("LIGHT_SUN", MapKind::Sun as u32),
        ("LIGHT_CUBE", MapKind::Cube as u32),
        ("SMALLEST_BEAM", SMALLEST_BEAM),
    ])
    .with_floats(&[
        ("MIRROR_ROUGHNESS", Face::MIRROR_ROUGHNESS),
        ("HULL_PAD", HULL_PAD),
        ("STAND_IN_THICKNESS", STAND_IN_THICKNESS),
        ("CLUTTER_SPREAD", Cones::spread(CLUTTER_APERTURE)),
    ])
}

/// `gi/forward` for a host's shader: no entry point, and every name that it declares prefixed.
pub fn for_host(group: u32) -> String {
    let source = library().source_in_group("gi/forward", group);
    let source = &source[..source.rfind("// Uses every resource").unwrap_or(source.len())];
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let declared: HashSet<&str> = source
        .lines()
        .filter_map(|line| {
            let declaration =
                ["const ", "fn ", "struct "].iter().find_map(|keyword| line.strip_prefix(keyword));
            let resource = || line.strip_prefix("@group")?.split_once(':')?.0.rsplit(' ').next();
            declaration.or_else(resource)?.split(|c| !is_word(c)).next()
        })
        .collect();
    let mut renamed = String::new();
    for piece in source.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        match piece.strip_prefix("host_") {
            Some(public) => renamed.extend(["voxcone_", public]),
            None if word == "Incidence" => renamed.extend(["voxcone_", piece]),
            None if declared.contains(word) => renamed.extend(["voxcone_own_", piece]),
            None => renamed.push_str(piece),
        }
    }
    renamed
}
