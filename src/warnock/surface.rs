//! A polygon's material and normal at a point.

use std::ops::{Add, Mul, Sub};

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec4};

use super::{
    grid::{self, STEPS},
    polygon::Polygon,
    project::{Instance, View},
};
use crate::scene::{AlphaMode, Drawable, TextureSlot};

/// The triangle that a polygon was cut from.
pub struct Surface<'a> {
    view: &'a View<'a>,
    polygon: &'a Polygon,
    instance: &'a Instance<'a>,
    vertices: [u32; 3],
    /// The first corner and the edges from it, in the camera's space.
    origin: DVec3,
    edges: [DVec3; 2],
}

/// A small part of a triangle.
#[derive(Clone, Copy)]
pub struct Spot {
    /// Barycentric coordinates of its middle.
    weights: Vec3,
    /// Its area over the triangle's, which chooses the mip level.
    share: f32,
}

impl Spot {
    /// The whole triangle.
    pub const WHOLE: Self = Self { weights: Vec3::splat(1.0 / 3.0), share: 1.0 };
}

impl View<'_> {
    /// Whether the polygon is there at a sample's centre, its mask considered.
    pub fn covers(&self, polygon: &Polygon, sample: UVec2) -> bool {
        let center = grid::center(sample);
        polygon.outline.holds(center)
            && (!polygon.masked || Surface::new(self, polygon).passes_mask(center.as_dvec2()))
    }
}

impl<'a> Surface<'a> {
    pub fn new(view: &'a View<'a>, polygon: &'a Polygon) -> Self {
        let instance = &view.instances[polygon.instance as usize];
        let mesh = instance.drawable.mesh;
        let vertices = mesh.triangles()[polygon.triangle as usize];
        let [a, b, c] = vertices.map(|i| instance.to_view(mesh.positions()[i as usize]));
        Self { view, polygon, instance, vertices, origin: a, edges: [b - a, c - a] }
    }

    pub fn drawable(&self) -> Drawable<'a> {
        self.instance.drawable
    }

    /// The pixel-sized spot around a point of the screen.
    pub fn spot(&self, point: DVec2) -> Spot {
        let pixel = f64::from(STEPS) * f64::from(self.view.grid.samples);
        let [here, right, below] =
            [DVec2::ZERO, DVec2::X, DVec2::Y].map(|offset| self.weights(point + offset * pixel));
        Spot {
            weights: here,
            share: 2.0 * (right - here).truncate().perp_dot((below - here).truncate()).abs(),
        }
    }

    fn weights(&self, point: DVec2) -> Vec3 {
        let offset = self.view.lens.unproject(point, self.polygon.plane_at(point)) - self.origin;
        let normal = self.edges[0].cross(self.edges[1]);
        let [second, third] = [offset.cross(self.edges[1]), self.edges[0].cross(offset)]
            .map(|area| area.dot(normal) / normal.length_squared());
        DVec3::new(1.0 - second - third, second, third).as_vec3()
    }

    /// Whether an alpha mask leaves the surface there, read from the full-size texture.
    pub fn passes_mask(&self, point: DVec2) -> bool {
        match self.drawable().material.alpha_mode {
            AlphaMode::Mask(cutoff) => {
                self.base_color(Spot { weights: self.weights(point), share: 0.0 }).w >= cutoff
            }
            _ => true,
        }
    }

    pub fn base_color(&self, spot: Spot) -> Vec4 {
        let Drawable { mesh, material, .. } = self.drawable();
        let tint = self.corners(mesh.colors()).map_or(Vec4::ONE, |colors| blend(colors, spot));
        material.base_color * tint * self.texture(material.base_color_texture, spot).unwrap_or(Vec4::ONE)
    }

    pub fn emission(&self, spot: Spot) -> Vec3 {
        let material = self.drawable().material;
        material.emission * self.texture(material.emission_texture, spot).map_or(Vec3::ONE, Vec4::truncate)
    }

    /// The unit shading normal of the side that is seen, in the camera's space.
    pub fn normal(&self, spot: Spot) -> DVec3 {
        let face = self.edges[0].cross(self.edges[1]) * if self.instance.mirrored { -1.0 } else { 1.0 };
        let smooth =
            self.corners(self.drawable().mesh.normals()).map_or(Vec3::ZERO, |normals| blend(normals, spot));
        let normal =
            (self.instance.normals_to_view * smooth.as_dvec3()).normalize_or(face.normalize_or(DVec3::Z));
        // A mesh's normals may point against its winding.
        let is_turned = self.polygon.from_behind != (normal.dot(face) < 0.0);
        let normal = self.mapped(normal, spot).unwrap_or(normal);
        if is_turned { -normal } else { normal }
    }

    /// Tilts a normal by the normal texture, in the mesh's own frame or else the one that the texture
    /// coordinates span.
    fn mapped(&self, normal: DVec3, spot: Spot) -> Option<DVec3> {
        let material = self.drawable().material;
        let tilt = (self.texture(material.normal_texture, spot)?.truncate() * 2.0 - 1.0).as_dvec3();
        let given =
            self.corners(self.drawable().mesh.tangents()).map(|tangents| blend(tangents, spot).as_dvec4());
        let (right, up) = if let Some(given) = given.filter(|given| given.truncate() != DVec3::ZERO) {
            let right = self.instance.to_view.matrix3 * given.truncate();
            (right, normal.cross(right) * if self.instance.mirrored { -given.w } else { given.w })
        } else {
            let [a, b, c] = self.uvs(material.normal_texture?).map(|uv| uv.as_dvec2());
            let (first, second) = (b - a, c - a);
            let along = |first_part: f64, second_part: f64| {
                (self.edges[0] * second_part - self.edges[1] * first_part) / first.perp_dot(second)
            };
            (along(first.y, second.y), along(first.x, second.x))
        };
        let tangent = right.reject_from_normalized(normal).try_normalize()?;
        let bitangent = normal.cross(tangent) * normal.cross(tangent).dot(up).signum();
        ((tangent * tilt.x + bitangent * tilt.y) * f64::from(material.normal_scale) + normal * tilt.z)
            .try_normalize()
    }

    fn texture(&self, slot: Option<TextureSlot>, spot: Spot) -> Option<Vec4> {
        let slot = slot?;
        let texture = self.view.scene.textures.get(slot.texture)?;
        let uvs @ [a, b, c] = self.uvs(slot);
        let texels =
            0.5 * (b - a).perp_dot(c - a).abs() * texture.size().as_vec2().element_product() * spot.share;
        // Each level has a quarter of the texels of the one before.
        Some(match (texels as u64).max(1).ilog2() / 2 {
            0 => texture.sample(blend(uvs, spot), slot.wrap, slot.filter),
            level => texture.texel(blend(uvs, spot), slot.wrap, level as usize),
        })
    }

    fn uvs(&self, slot: TextureSlot) -> [Vec2; 3] {
        let uvs = self.corners(self.drawable().mesh.uvs(slot.uv_set)).unwrap_or_default();
        uvs.map(|uv| slot.transform.transform_point2(uv))
    }

    /// An attribute's values at the three corners, if the mesh has it.
    fn corners<T: Copy>(&self, attribute: &[T]) -> Option<[T; 3]> {
        (!attribute.is_empty()).then(|| self.vertices.map(|i| attribute[i as usize]))
    }
}

/// Written from the first corner, so that equal values give exactly that value.
fn blend<T>([a, b, c]: [T; 3], spot: Spot) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    a + (b - a) * spot.weights.y + (c - a) * spot.weights.z
}
