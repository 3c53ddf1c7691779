//! Chooses the cubes that the octree covers.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::focus::{dense_part, side};
use crate::{
    octree::{Cascades, Grid, Levels},
    scene::{Bounds, Scene},
};

/// Empty leaves around the geometry.
const MARGIN: f64 = 1.5;
/// Shifts the grid by a part of a leaf that no modeller would choose, so that walls at round
/// coordinates do not lie exactly between two leaves.
const SKEW: DVec3 = DVec3::new(0.137, 0.173, 0.119);
/// The share of its size that a grid gains on every side after something has left it.
pub const ROOM_TO_MOVE: f64 = 0.125;

/// What the fine voxels cover. Whatever lies outside gets a second, coarser octree, so that it
/// still blocks and bounces light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Coverage {
    /// The scene without its far, sparse geometry, such as a huge ground plane.
    #[default]
    Auto,
    /// The whole scene.
    Scene,
    /// The cube on this box's longest side.
    Box(Bounds),
}

/// The grids for `scene`, with `room` times their size to spare on every side.
pub fn cascades(scene: &Scene, coverage: Coverage, levels: Levels, room: f64) -> Cascades {
    let resolution = f64::from(levels.resolution());
    let finite = |bounds: Bounds| !bounds.is_empty() && bounds.size().is_finite();
    let whole =
        scene.drawables().map(|d| d.bounds()).filter(|&b| finite(b)).fold(Bounds::EMPTY, Bounds::union);
    let whole = if finite(whole) { whole } else { Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE } };
    let widen = |bounds: Bounds| {
        let spare = room * side(bounds);
        Bounds { min: bounds.min - spare, max: bounds.max + spare }
    };
    let focus = match coverage {
        Coverage::Box(bounds) => bounds,
        Coverage::Scene => widen(whole),
        Coverage::Auto => widen(dense_part(scene, whole).unwrap_or(whole)),
    };
    let voxel = if side(focus) > 0.0 { side(focus) } else { 1.0 } / (resolution - 2.0 * MARGIN);
    let inner = Grid { origin: focus.center() - (SKEW + resolution * 0.5) * voxel, voxel };
    let mut cascades = Cascades { inner, outer: None };
    if !holds(cascades, levels, whole) {
        let inner_side = voxel * resolution;
        let all = widen(whole).union(Bounds { min: inner.origin, max: inner.origin + inner_side });
        let leaves_in_hole = (inner_side * (resolution - 2.0 * MARGIN) / side(all)).floor().max(1.0);
        let voxel = inner_side / leaves_in_hole;
        let ideal_origin = all.center() - resolution * 0.5 * voxel;
        let hole = ((inner.origin - ideal_origin) / voxel).round();
        let hole = hole.clamp(DVec3::ZERO, DVec3::splat(resolution - leaves_in_hole));
        cascades.outer = Some(Grid { origin: inner.origin - hole * voxel, voxel });
    }
    cascades
}

/// Whether the widest cascade contains `bounds`.
pub fn holds(cascades: Cascades, levels: Levels, bounds: Bounds) -> bool {
    let grid = cascades.outer.unwrap_or(cascades.inner);
    bounds.is_empty()
        || (grid.to_grid(bounds.min).min_element() >= 0.0
            && grid.to_grid(bounds.max).max_element() < f64::from(levels.resolution()))
}
