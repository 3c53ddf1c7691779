//! The surface under the pointer, by casting a ray at the triangles.

use glam::{DVec3, Vec3};

use super::surface::Surface;
use crate::{
    math::bvh::Ray,
    scene::{
        Id, Object, Scene,
        world::{Hit, World},
    },
};

/// A point of a surface that a ray has met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// What it belongs to.
    pub object: Id<Object>,
    /// Among the object's transforms.
    pub copy: usize,
    /// Along the ray.
    pub distance: f64,
    /// In the world.
    pub position: DVec3,
    /// The triangle's, on the side that the ray came from.
    pub normal: Vec3,
}

/// The nearest surface that a camera would draw: back faces and masked holes let the ray through.
pub fn pick(scene: &Scene, ray: Ray) -> Option<Pick> {
    let (world, to_eye) = (World::along(scene, ray), -ray.direction.as_vec3());
    let Hit { spot, distance } =
        world.nearest(ray, f64::INFINITY, |spot| Surface::at(&world, spot).is_drawn(to_eye))?;
    let (instance, front) = (&world.instances[spot.instance], Surface::at(&world, spot).facet().normal);
    let normal = front * front.dot(to_eye).signum();
    Some(Pick {
        object: instance.drawable.id,
        copy: instance.copy,
        distance,
        position: ray.at(distance),
        normal,
    })
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec4};

    use super::*;
    use crate::scene::{AlphaMode, Material, builtin::shapes};

    #[test]
    fn a_ray_passes_back_faces_and_holes_and_stops_at_the_nearest_surface() {
        let mut scene = Scene::default();
        let mut add = |z: f64, material| {
            let sheet = shapes::quad([Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y]);
            scene.add(sheet, material, DAffine3::from_translation(DVec3::Z * z))
        };
        let back = add(0.0, Material::default());
        let one_sided = add(-1.0, Material { double_sided: false, ..Material::default() });
        add(
            1.0,
            Material { alpha_mode: AlphaMode::Mask(0.5), base_color: Vec4::ZERO, ..Material::default() },
        );
        let cast = |x: f64, z: f64| {
            let hit = pick(&scene, Ray { origin: DVec3::new(x, 0.6, z), direction: DVec3::Z * -z.signum() })?;
            Some((hit.object, hit.distance, hit.normal))
        };
        assert_eq!(cast(0.2, 5.0), Some((back, 5.0, Vec3::Z)));
        assert_eq!(cast(0.9, -5.0), Some((back, 5.0, Vec3::NEG_Z)));
        assert_eq!(cast(1.1, 5.0), None);
        let between = Ray { origin: DVec3::new(0.5, 0.2, -0.5), direction: DVec3::NEG_Z };
        assert_eq!(pick(&scene, between).map(|hit| hit.object), Some(one_sided));
        let long = Ray { origin: DVec3::new(0.9, 0.8, 8.0), direction: DVec3::Z * -4.0 };
        assert_eq!(pick(&scene, long).map(|hit| (hit.object, hit.distance)), Some((back, 2.0)));
    }
}
