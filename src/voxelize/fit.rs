//! Chooses the cube that the first page covers.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::focus::{dense_part, side};
use crate::{
    octree::{Lattice, Levels},
    scene::{Bounds, Scene},
};

/// Empty leaves around the geometry.
const MARGIN: f64 = 1.5;
/// Shifts the grid by a part of a leaf that no modeller would choose, so that walls at round
/// coordinates do not lie exactly between two leaves.
const SKEW: DVec3 = DVec3::new(0.137, 0.173, 0.119);

/// Where the octree is finest. Whatever lies outside gets coarser voxels with its distance, so that it
/// still blocks and bounces light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    /// The scene without its far, sparse geometry, such as a huge ground plane; and finer still around
    /// the cameras that [`Volume::set_views`](crate::gi::Volume::set_views) names.
    #[default]
    Auto,
    /// The whole scene.
    Scene,
    /// The cube on this box's longest side.
    Box(Bounds),
}

/// The box around what `coverage` names of `scene`.
pub fn focus(scene: &Scene, coverage: Coverage) -> Bounds {
    let finite = |bounds: Bounds| !bounds.is_empty() && bounds.size().is_finite();
    let whole =
        scene.drawables().map(|d| d.bounds()).filter(|&b| finite(b)).fold(Bounds::EMPTY, Bounds::union);
    let whole = if finite(whole) { whole } else { Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE } };
    match coverage {
        Coverage::Box(bounds) => bounds,
        Coverage::Scene => whole,
        Coverage::Auto => dense_part(scene, whole).unwrap_or(whole),
    }
}

/// The lattice whose first page covers what `coverage` names of `scene`.
pub fn lattice(scene: &Scene, coverage: Coverage, levels: Levels) -> Lattice {
    let (resolution, focus) = (f64::from(levels.resolution()), focus(scene, coverage));
    let voxel = if side(focus) > 0.0 { side(focus) } else { 1.0 } / (resolution - 2.0 * MARGIN);
    Lattice { origin: focus.center() - (SKEW + resolution * 0.5) * voxel, voxel }
}
