//! The constants that the core's shaders share with Rust.

use super::{
    lights::{MAX_CASCADES, MAX_LIGHTS, MapKind, SUN_COSINE},
    memory::{ARRAY_WIDTH, BRICK_ROWS, BRICKS_IN_ROW},
    schedule::{AVERAGING_GAIN, MAX_DISTURBANCES},
    settings::{CLUTTER_APERTURE, Cones, SPARE_SURFACES, UNREFLECTED},
    view::{
        DRIFT_CELL, Extent, IMPORTANCE_CELLS, IMPORTANCE_SIDE, LightAge, MAX_LAGS, SHARED_DRIFT_CELL,
        SMALLEST_BEAM, SquareRule,
    },
};
use crate::{
    gpu::Library,
    math::ggx::SHARP_ALPHA,
    octree::{
        CONTOUR_PAD, FIRST_BRICK_LEVEL, Face, Node, PAGE_HEADER, PROBE_SITES, Probe, STAND_IN_THICKNESS,
        Site, Through, TileOwner,
    },
    raster,
};

pub fn library() -> Library {
    raster::library()
        .with_variants("LIGHT_AGE", [LightAge::None, LightAge::Previous].map(|age| (age, age as u32)))
        .with_variants("SQUARE", SquareRule::ALL.map(|rule| (rule, rule as u32)))
        .with_variants("EXTENT", Extent::ALL.map(|extent| (extent, extent as u32)))
        .with_integers(&[
            ("EXTENTS", Extent::ALL.len() as u32),
            ("ARRAY_WIDTH", ARRAY_WIDTH),
            ("BRICKS_IN_ROW", BRICKS_IN_ROW),
            ("BRICK_ROWS", BRICK_ROWS),
            ("FIRST_BRICK_LEVEL", FIRST_BRICK_LEVEL),
            ("NODE_OCCUPIED", Node::OCCUPIED),
            ("NODE_PLANAR", Node::PLANAR),
            ("NODE_GLOWS", Node::GLOWS),
            ("NODE_TINTS", Node::TINTS),
            ("THROUGH_TINTED", Through::TINTED),
            ("THROUGH_LAST", Through::LAST),
            ("PAGE_BITS", Site::PAGE_BITS),
            ("PAGE_MASK", Site::PAGE_MASK),
            ("NODE_FINER", Node::FINER),
            ("NODE_LINKS", Node::LINKS),
            ("PAGE_HEADER", PAGE_HEADER),
            ("OWNER_LEVEL", TileOwner::LEVEL_MASK),
            ("OWNER_PLANAR", TileOwner::PLANAR),
            ("PARTITIONS_SHIFT", Face::PARTITIONS_SHIFT),
            ("ROOM_SHIFT", Face::ROOM_SHIFT),
            ("FACE_EMITS", Face::EMITS),
            ("FACE_SCATTERS", Face::SCATTERS),
            ("MAX_MIRRORS", Face::MAX_MIRRORS),
            ("SITE_STEPS", Site::STEPS),
            ("PROBE_MASK", Face::PROBE_MASK),
            ("PROBE_SITES", PROBE_SITES as u32),
            ("PROBE_UNUSED", Probe::UNUSED),
            ("UNREFLECTED", UNREFLECTED),
            ("SPARE_SURFACES", SPARE_SURFACES),
            ("MAX_LIGHTS", MAX_LIGHTS as u32),
            ("MAX_CASCADES", MAX_CASCADES as u32),
            ("MAX_DISTURBANCES", MAX_DISTURBANCES as u32),
            ("MAX_LAGS", MAX_LAGS as u32),
            ("LIGHT_SUN", MapKind::Sun as u32),
            ("LIGHT_CUBE", MapKind::Cube as u32),
            ("IMPORTANCE_CELLS", IMPORTANCE_CELLS),
            ("IMPORTANCE_SIDE", IMPORTANCE_SIDE),
            ("DRIFT_CELL", DRIFT_CELL),
            ("SHARED_DRIFT_CELL", SHARED_DRIFT_CELL),
            ("SMALLEST_BEAM", SMALLEST_BEAM),
        ])
        .with_floats(&[
            ("AVERAGING_GAIN", AVERAGING_GAIN),
            ("MIRROR_ROUGHNESS", Face::MIRROR_ROUGHNESS),
            ("SHARP_ALPHA", SHARP_ALPHA),
            ("SKY_SUN_COSINE", SUN_COSINE),
            ("GREATEST_TINT", Through::GREATEST_TINT),
            ("CONTOUR_PAD", CONTOUR_PAD),
            ("STAND_IN_THICKNESS", STAND_IN_THICKNESS),
            ("CLUTTER_SPREAD", Cones::spread(CLUTTER_APERTURE)),
        ])
}
