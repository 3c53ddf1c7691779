//! How far the octree's copy of an object is from where the object is.

use glam::{DAffine3, DVec3};

use super::index::{CopyId, SceneIndex};
use crate::scene::{Bounds, Object, Scene};

/// The most vertices that are compared.
const SAMPLES: usize = 16;

/// How far one copy's voxels trail behind it, in lattice space.
#[derive(Clone, Copy, Debug)]
pub struct Lag {
    /// Around the copy as it is.
    pub bounds: Bounds,
    /// From its vertices to where the octree has them, in the mean…
    pub shift: DVec3,
    /// …and the root mean square of what turning and deforming add to that.
    pub scatter: f64,
}

impl Lag {
    /// `None` unless both `index` and `scene` have the copy, at finite coordinates.
    pub fn of((id, copy): CopyId, index: &SceneIndex, scene: &Scene) -> Option<Self> {
        let (old, new) = (index.held(id)?, scene.drawable(id)?);
        let place = |object: &Object| Some(index.lattice_from_world * *object.transforms.get(copy as usize)?);
        let (before, after): (DAffine3, DAffine3) = (place(&old.object)?, place(new.object)?);
        // With another number of vertices nothing tells which was which, so only the transforms are compared.
        let now = new.mesh.positions();
        let then = Some(old.mesh.positions()).filter(|then| then.len() == now.len()).unwrap_or(now);
        let (mut sum, mut squares, mut count) = (DVec3::ZERO, 0.0, 0.0);
        for (then, now) in then.iter().zip(now).step_by(now.len().div_ceil(SAMPLES).max(1)) {
            let step = before.transform_point3(then.as_dvec3()) - after.transform_point3(now.as_dvec3());
            (sum, squares, count) = (sum + step, squares + step.length_squared(), count + 1.0);
        }
        let (shift, bounds) = (sum / count, new.mesh.bounds().transformed(&after));
        let scatter = (squares / count - shift.length_squared()).max(0.0).sqrt();
        (shift.is_finite() && bounds.size().is_finite()).then_some(Self { bounds, shift, scatter })
    }

    pub fn length(&self) -> f64 {
        self.shift.length() + self.scatter
    }

    pub fn radius(&self) -> f64 {
        0.5 * self.bounds.size().length()
    }

    /// About the solid angle that is wrong from this `distance`, if the copy is off by this `length`.
    pub fn solid_angle(&self, length: f64, distance: f64) -> f64 {
        let radius = self.radius();
        radius * length.min(radius) / distance.max(radius).max(f64::MIN_POSITIVE.sqrt()).powi(2)
    }
}
