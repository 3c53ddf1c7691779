//! The constants that the rasterizer's shaders share with Rust.

use super::{
    appearances::TextureFilter,
    atlas::{CELL, Format, MAX_LEVELS},
    culling::{LIST_WORDS, SUMMED_TASKS, TILE_FLOATS, TILE_PIXELS},
    heap::HEAP_SIDE,
    mesh::{CLUSTER_HEADER, CLUSTER_TRIANGLES, RUN_TRIANGLES},
    pieces::BLOCK_PIECES,
    records::{Instance, MeshMaterial, Role},
};
use crate::{
    gpu::{Library, graph::Groups},
    scene::{FACING_MARGIN, Map, Wrap},
};

pub fn library() -> Library {
    Library::default()
        .with_integers(&[
            ("ROW_THREADS", Groups::ROW_THREADS),
            ("HEAP_SIDE", HEAP_SIDE),
            ("CLUSTER_HEADER", CLUSTER_HEADER),
            ("CLUSTER_TRIANGLES", CLUSTER_TRIANGLES),
            ("RUN_TRIANGLES", RUN_TRIANGLES),
            ("BLOCK_PIECES", BLOCK_PIECES),
            ("LIST_WORDS", LIST_WORDS),
            ("SUMMED_TASKS", SUMMED_TASKS),
            ("PYRAMID_TILE_PIXELS", TILE_PIXELS),
            ("PYRAMID_TILE_FLOATS", TILE_FLOATS),
            ("INSTANCE_MIRRORED", Instance::MIRRORED.into()),
            ("MATERIAL_BLENDS", MeshMaterial::BLENDS),
            ("MATERIAL_UNLIT", MeshMaterial::UNLIT),
            ("MATERIAL_ONE_SIDED", MeshMaterial::ONE_SIDED),
            ("MATERIAL_EXTENDED", MeshMaterial::EXTENDED),
            ("MATERIAL_HAS_BASE_MAP", MeshMaterial::HAS_BASE_MAP),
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
