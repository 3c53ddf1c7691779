//! Chooses the cubes that the octree covers.

use glam::DVec3;
use serde::{Deserialize, Serialize};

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
/// Geometry is set apart from the rest of the scene when that is this many times as wide…
const FAR: f64 = 16.0;
/// …or this many times, if the rest is only a flat ground.
const FAR_GROUND: f64 = 3.0;
/// The most triangles that are examined to find the dense part of a scene.
const SAMPLE: u64 = 200_000;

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

fn side(bounds: Bounds) -> f64 {
    bounds.size().max_element()
}

/// The box around the scene's detail, if that is much smaller than the `whole`.
fn dense_part(scene: &Scene, whole: Bounds) -> Option<Bounds> {
    let stride = scene.triangle_count().div_ceil(SAMPLE).max(1) as usize;
    let triangles = scene.drawables().flat_map(|drawable| {
        let (mesh, transforms) = (drawable.mesh, &drawable.object.transforms);
        // Small meshes are read whole: they are the walls and floors that set the bounds.
        let stride = if mesh.triangles().len() * transforms.len() < 256 { 1 } else { stride };
        let all =
            transforms.iter().flat_map(move |t| mesh.triangles().iter().map(move |corners| (t, corners)));
        all.step_by(stride).map(move |(transform, corners)| {
            Bounds::around(
                corners.map(|i| transform.transform_point3(mesh.positions()[i as usize].as_dvec3())),
            )
        })
    });
    let (huge, detail): (Vec<_>, Vec<_>) =
        triangles.partition(|&triangle| side(triangle) > side(whole) / 4.0);
    let union = |boxes: &[Bounds]| boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let is_ground = !huge.is_empty() && union(&huge).size().min_element() < 0.05 * side(whole);
    let far = if is_ground { FAR_GROUND } else { FAR };
    let candidates = [(union(&detail), far), (without_strays(&detail), FAR)];
    let (dense, _) = candidates
        .into_iter()
        .filter(|&(dense, far)| !dense.is_empty() && side(dense) > 0.0 && side(dense) * far < side(whole))
        .reduce(|all, fewer| if side(fewer.0) * FAR_GROUND < side(all.0) { fewer } else { all })?;
    // A little of the surroundings comes along: most of the light from outside bounces there.
    let apron = 0.05 * side(dense);
    Some(Bounds { min: dense.min - apron, max: dense.max + apron })
}

/// The box around the middle 96% of the triangles along each axis, and those near it.
fn without_strays(triangles: &[Bounds]) -> Bounds {
    if triangles.is_empty() {
        return Bounds::EMPTY;
    }
    let mut core = Bounds::EMPTY;
    for axis in 0..3 {
        let mut along: Vec<f64> = triangles.iter().map(|triangle| triangle.center()[axis]).collect();
        let (strays, last) = (along.len() / 50, along.len() - 1);
        core.min[axis] = *along.select_nth_unstable_by(strays, f64::total_cmp).1;
        core.max[axis] = *along.select_nth_unstable_by(last - strays, f64::total_cmp).1;
    }
    let (low, high) = (core.min - side(core), core.max + side(core));
    let near =
        triangles.iter().filter(|triangle| triangle.min.cmpge(low).all() && triangle.max.cmple(high).all());
    near.copied().fold(core, Bounds::union)
}
