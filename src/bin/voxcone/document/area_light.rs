//! Rectangles that give light from one side.

use std::{
    f32::consts::PI,
    sync::{Arc, LazyLock},
};

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use voxcone::{
    color::luminance,
    scene::{Material, Mesh, Object, Scene, builtin::shapes, color_of_kelvin},
};

use super::placement::{Motion, SCALES};

/// Shared, so that a light that has not changed is not voxelized again.
static UNIT_SQUARE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    Arc::new(shapes::quad(
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, y]| Vec3::new(x, y, 0.0)),
    ))
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AreaLight {
    pub name: String,
    /// Of its middle.
    pub position: DVec3,
    /// The way that it shines.
    pub direction: DVec3,
    /// The way that its height runs. Without it, the width is level.
    pub up: Option<DVec3>,
    /// Width and height.
    pub size: [f64; 2],
    pub lumens: f32,
    pub color: Vec3,
    /// Takes the colour's place.
    pub kelvin: Option<f32>,
    pub enabled: bool,
}

impl Default for AreaLight {
    fn default() -> Self {
        Self {
            name: String::new(),
            position: DVec3::ZERO,
            direction: DVec3::NEG_Y,
            up: None,
            size: [1.0; 2],
            lumens: 1000.0,
            color: Vec3::ONE,
            kelvin: None,
            enabled: true,
        }
    }
}

impl AreaLight {
    /// Along its width, its height and its light.
    pub fn axes(&self) -> DMat3 {
        let front = self.direction.normalize_or(DVec3::NEG_Y);
        let right = self
            .up
            .and_then(|up| up.cross(front).try_normalize())
            .unwrap_or(DVec3::Y.cross(front).normalize_or(DVec3::X));
        DMat3::from_cols(right, front.cross(right), front)
    }

    /// From the unit square around the origin that faces +Z.
    pub fn transform(&self) -> DAffine3 {
        let [width, height] = self.size;
        DAffine3::from_mat3_translation(
            self.axes() * DMat3::from_diagonal(DVec3::new(width, height, width.min(height))),
            self.position,
        )
    }

    pub fn tint(&self) -> Vec3 {
        self.kelvin.map_or(self.color, color_of_kelvin)
    }

    /// In cd/m². A Lambert emitter sends out π lumens for each candela.
    pub fn radiance(&self) -> Vec3 {
        let level = self.lumens / (PI * (self.size[0] * self.size[1]) as f32);
        Some(self.tint() * (level / luminance(self.tint())))
            .filter(|radiance| radiance.is_finite())
            .unwrap_or_default()
    }

    pub fn follow(&mut self, motion: &Motion) {
        self.position += motion.travel(self.position);
        self.size = self.size.map(|side| (side * motion.scale).clamp(*SCALES.start(), *SCALES.end()));
        if motion.turn != DQuat::IDENTITY {
            let axes = self.axes();
            (self.direction, self.up) = (motion.turn * axes.z_axis, Some(motion.turn * axes.y_axis));
        }
    }

    /// It is black, and stops light as any sheet does. One that is off is added with no copies, so that
    /// the handles of those after it stay the same.
    pub(super) fn add_to(&self, scene: &mut Scene) {
        let surface = with!(Material {
            name: self.name.clone(),
            emission: self.radiance(),
            double_sided: false,
            ..Material::matte(Vec3::ZERO)
        });
        let mut object = Object::new(
            scene.meshes.add_shared(UNIT_SQUARE.clone()),
            scene.materials.add(surface),
            self.transform(),
        );
        object.name.clone_from(&self.name);
        object.transforms.retain(|_| self.enabled);
        scene.objects.add(object);
    }
}
