//! The constants that the rasterizer's shaders share with Rust.

use super::{
    appearances::TextureFilter,
    atlas::{CELL, Format, MAX_LEVELS},
    heap::{HEAP_SIDE, RAY_ROOT},
    mesh::{CLUSTER_HEADER, CLUSTER_TRIANGLES, RUN_TRIANGLES},
    pieces::BLOCK_PIECES,
    rays::LEAF,
    records::{Instance, MeshMaterial, Role},
};
use crate::{
    gpu::{Library, graph::Groups},
    scene::{FACING_MARGIN, Map, Wrap},
};

/// The side of a pyramid's tile, in pixels, and its floats: 8 × 8, 4 × 4, 2 × 2 and 1.
pub(super) const TILE_PIXELS: u32 = 32;
pub(super) const TILE_FLOATS: u32 = 85;
/// A list has the arguments of an indirect draw, and then where it starts among the runs.
pub(super) const LIST_WORDS: u32 = 5;
/// The runs of this many tasks are added up, so that a task finds its place in few reads.
pub(super) const SUMMED_TASKS: u32 = 64;

pub fn library() -> Library {
    Library::default()
        .with_integers(&[
            ("ROW_THREADS", Groups::ROW_THREADS),
            ("HEAP_SIDE", HEAP_SIDE),
            ("HEAP_RAY_ROOT", RAY_ROOT),
            ("CLUSTER_HEADER", CLUSTER_HEADER),
            ("CLUSTER_TRIANGLES", CLUSTER_TRIANGLES),
            ("RUN_TRIANGLES", RUN_TRIANGLES),
            ("BLOCK_PIECES", BLOCK_PIECES),
            ("LIST_WORDS", LIST_WORDS),
            ("SUMMED_TASKS", SUMMED_TASKS),
            ("PYRAMID_TILE_PIXELS", TILE_PIXELS),
            ("PYRAMID_TILE_FLOATS", TILE_FLOATS),
            ("INSTANCE_MIRRORED", Instance::MIRRORED.into()),
            ("INSTANCE_OPAQUE", Instance::OPAQUE.into()),
            ("BVH_LEAF", LEAF),
            ("MATERIAL_BLENDS", MeshMaterial::BLENDS),
            ("MATERIAL_UNLIT", MeshMaterial::UNLIT),
            ("MATERIAL_ONE_SIDED", MeshMaterial::ONE_SIDED),
            ("MATERIAL_EXTENDED", MeshMaterial::EXTENDED),
            ("MATERIAL_HAS_BASE_MAP", MeshMaterial::HAS_BASE_MAP),
            ("MATERIAL_PANE", MeshMaterial::PANE),
            ("ATLAS_CELL", CELL),
            ("MAX_MIP_LEVELS", MAX_LEVELS as u32),
        ])
        .with_variants("MAP", Role::CORE.map(|role| (role, role.number())))
        .with_variants("MAP", Map::ALL.map(|map| (map, Role::Extension(map).number())))
        .with_variants("ATLAS", Format::ALL.map(|format| (format, format as u32)))
        .with_variants("WRAP", [Wrap::Repeat, Wrap::Mirror].map(|wrap| (wrap, wrap as u32)))
        .with_variants("FILTER", TextureFilter::ALL.iter().map(|&filter| (filter, filter as u32)))
        .with_floats(&[("FACING_MARGIN", FACING_MARGIN)])
}
