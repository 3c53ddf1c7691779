//! The surface under the pointer, by casting a ray at the triangles.

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::lens::Ray;
use crate::scene::{AlphaMode, Bounds, Drawable, Id, Object, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub object: Id<Object>,
    pub copy: usize,
    pub distance: f64,
    pub position: DVec3,
    /// The triangle's, on the side that the ray came from.
    pub normal: Vec3,
}

/// The nearest surface that a camera would draw: back faces and masked holes let the ray through.
pub fn cast(scene: &Scene, ray: Ray) -> Option<Hit> {
    let mut nearest: Option<Hit> = None;
    for drawable in scene.drawables() {
        for (copy, transform) in drawable.object.transforms.iter().enumerate() {
            let reach = nearest.map_or(f64::INFINITY, |hit| hit.distance);
            if let Some((distance, normal)) = cast_at_copy(scene, drawable, transform, ray, reach) {
                nearest =
                    Some(Hit { object: drawable.id, copy, distance, position: ray.at(distance), normal });
            }
        }
    }
    nearest
}

fn cast_at_copy(
    scene: &Scene,
    drawable: Drawable,
    transform: &DAffine3,
    ray: Ray,
    mut reach: f64,
) -> Option<(f64, Vec3)> {
    if !crosses(drawable.mesh.bounds().transformed(transform), ray, reach) {
        return None;
    }
    let mirror = transform.matrix3.determinant().signum();
    let positions = drawable.mesh.positions();
    let mut normal = None;
    for &triangle in drawable.mesh.triangles() {
        // Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997).
        let [a, b, c] =
            triangle.map(|vertex| transform.transform_point3(positions[vertex as usize].as_dvec3()));
        let area = (b - a).cross(c - a);
        let facing = -area.dot(ray.direction);
        let turn = (ray.origin - a).cross(ray.direction);
        let [u, v, distance] =
            [(c - a).dot(turn), (a - b).dot(turn), (ray.origin - a).dot(area)].map(|x| x / facing);
        let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 && distance < reach;
        if is_inside
            && (drawable.material.double_sided || facing * mirror > 0.0)
            && !is_hole(scene, drawable, triangle, DVec3::new(1.0 - u - v, u, v).as_vec3())
        {
            (reach, normal) = (distance, Some((area * facing).normalize().as_vec3()));
        }
    }
    normal.map(|normal| (reach, normal))
}

fn crosses(bounds: Bounds, ray: Ray, reach: f64) -> bool {
    // The margin keeps rounding from losing a flat box.
    let margin = bounds.size().length() * 1e-9;
    let [low, high] =
        [bounds.min - margin, bounds.max + margin].map(|side| (side - ray.origin) / ray.direction);
    low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(reach)
}

fn is_hole(scene: &Scene, drawable: Drawable, triangle: [u32; 3], weights: Vec3) -> bool {
    let AlphaMode::Mask(cutoff) = drawable.material.alpha_mode else { return false };
    let texel = drawable.material.base_color_texture.and_then(|slot| {
        let uvs = drawable.mesh.uvs(slot.uv_set);
        let corners = triangle.into_iter().zip(weights.to_array());
        let uv: Option<Vec2> = corners.map(|(vertex, weight)| Some(uvs.get(vertex as usize)? * weight)).sum();
        Some(scene.textures.get(slot.texture)?.sample(
            slot.transform.transform_point2(uv?),
            slot.wrap,
            slot.filter,
        ))
    });
    drawable.material.base_color.w * texel.map_or(1.0, |texel| texel.w) < cutoff
}

#[cfg(test)]
mod tests {
    use glam::Vec4;

    use super::*;
    use crate::scene::{Material, builtin::shapes};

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
            let hit = cast(&scene, Ray { origin: DVec3::new(x, 0.6, z), direction: DVec3::Z * -z.signum() })?;
            Some((hit.object, hit.distance, hit.normal))
        };
        assert_eq!(cast(0.2, 5.0), Some((back, 5.0, Vec3::Z)));
        assert_eq!(cast(0.9, -5.0), Some((back, 5.0, Vec3::NEG_Z)));
        assert_eq!(cast(1.1, 5.0), None);
        let between = Ray { origin: DVec3::new(0.5, 0.2, -0.5), direction: DVec3::NEG_Z };
        assert_eq!(super::cast(&scene, between).map(|hit| hit.object), Some(one_sided));
    }
}
