//! Reads the geometry and the material at a point of a triangle.

use std::ops::{Add, Mul};

use glam::{DVec3, Mat3, Vec2, Vec3, Vec4};

use super::brdf::{Brdf, Lobe};
use crate::{
    math::bvh::Ray,
    scene::{
        AlphaMode, Finish, Map, Material, Scene, TextureSlot,
        world::{self, Instance, Spot, World},
    },
};

/// Rays start this far off a surface, as a share of its coordinates in its mesh. That clears a
/// second face in the same plane, whose corners were rounded to single precision another way.
const MESH_CLEARANCE: f64 = 1e-6;
/// The same for its coordinates in the world, which are in double precision.
const WORLD_CLEARANCE: f64 = 1e-13;

pub struct Surface<'a> {
    scene: &'a Scene,
    instance: &'a Instance<'a>,
    spot: Spot,
    pub material: &'a Material,
}

/// The triangle in the world.
pub struct Facet {
    pub point: DVec3,
    /// On the front.
    pub normal: Vec3,
    pub area: f64,
    pub clearance: f64,
}

impl Facet {
    /// A ray that starts just off the surface, on the side that it leaves by.
    pub fn ray(&self, direction: Vec3) -> Ray {
        let lift = self.clearance.copysign(self.normal.dot(direction).into());
        Ray { origin: self.point + self.normal.as_dvec3() * lift, direction: direction.as_dvec3() }
    }
}

impl<'a> Surface<'a> {
    pub fn at(world: &'a World<'a>, spot: Spot) -> Self {
        let instance = &world.instances[spot.instance];
        Self { scene: world.scene, instance, spot, material: instance.drawable.material }
    }

    pub fn facet(&self) -> Facet {
        let (place, weights) = (&self.instance.world_from_mesh, self.spot.weights);
        let [a, b, c] = self.corners();
        let point = a * weights.x + b * weights.y + c * weights.z + place.translation;
        let extent = a.abs().max(b.abs()).max(c.abs()).max_element();
        // A mirror reverses the winding, but not which side is the front.
        let across = (b - a).cross(c - a) * place.matrix3.determinant().signum();
        Facet {
            point,
            normal: across.normalize_or_zero().as_vec3(),
            area: 0.5 * across.length(),
            clearance: extent * MESH_CLEARANCE + point.abs().max_element() * WORLD_CLEARANCE,
        }
    }

    /// The share of the surface that is there at all.
    pub fn coverage(&self) -> f32 {
        match self.material.alpha_mode {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask(cutoff) => f32::from(self.color().w >= cutoff),
            AlphaMode::Blend => self.color().w.clamp(0.0, 1.0),
        }
    }

    /// Whether the side that lies `towards` the viewer is drawn, and emits.
    pub fn shows(&self, towards: Vec3) -> bool {
        self.material.double_sided || self.material.is_solid_glass() || self.facet().normal.dot(towards) > 0.0
    }

    /// Whether a camera that lies `towards` it draws it here.
    pub fn is_drawn(&self, towards: Vec3) -> bool {
        self.coverage() > 0.0 && self.shows(towards)
    }

    /// The radiance that leaves `towards` a viewer.
    pub fn emission(&self, towards: Vec3) -> Vec3 {
        if self.material.emission == Vec3::ZERO || !self.shows(towards) {
            return Vec3::ZERO;
        }
        let has_coat = self.material.extensions.clearcoat > 0.0;
        let leaves =
            self.coverage() * if has_coat { self.brdf(&self.facet(), towards).uncoated() } else { 1.0 };
        self.material.emission * self.texel(self.material.emission_texture).truncate() * leaves
    }

    pub fn color(&self) -> Vec4 {
        let tint = self.interpolated(self.instance.drawable.mesh.colors()).unwrap_or(Vec4::ONE);
        self.material.base_color * tint * self.texel(self.material.base_color_texture)
    }

    pub fn brdf(&self, facet: &Facet, to_eye: Vec3) -> Brdf {
        let (material, texel) = (self.material, self.texel(self.material.metallic_roughness_texture));
        let finish = Finish::new(material, self.color().truncate(), texel, |_, slot| self.texel(Some(slot)));
        let (more, (smooth, side)) = (&finish.extensions, self.smooth_normal(facet, to_eye));
        let along = (more.anisotropy > 0.0).then(|| {
            let slot = material.maps.get(Map::Anisotropy).or(material.normal_texture);
            Some(self.frame(slot, smooth)? * more.anisotropy_direction.extend(0.0))
        });
        let normal = self.mapped(material.normal_texture, material.normal_scale, smooth);
        let glossy = Lobe::new(normal * side, along.flatten(), finish.alphas(), to_eye);
        let mut coat = glossy;
        if more.clearcoat > 0.0 {
            let normal =
                self.mapped(material.maps.get(Map::ClearcoatNormal), more.clearcoat_normal_scale, smooth);
            coat = Lobe::new(normal * side, None, Vec2::splat(more.clearcoat_roughness.powi(2)), to_eye);
        }
        Brdf::new(finish, self.coverage(), glossy, coat)
    }

    /// The share of light that goes straight through, on its way `towards` a viewer.
    pub fn passes(&self, towards: Vec3) -> Vec3 {
        if self.material.transmission > 0.0 {
            let brdf = self.brdf(&self.facet(), towards);
            brdf.passes * brdf.finish.unabsorbed()
        } else {
            Vec3::splat(1.0 - self.coverage())
        }
    }

    /// On the viewer's side.
    pub fn shading_normal(&self, facet: &Facet, to_eye: Vec3) -> Vec3 {
        let (smooth, side) = self.smooth_normal(facet, to_eye);
        self.mapped(self.material.normal_texture, self.material.normal_scale, smooth) * side
    }

    /// The vertices' normal, and the sign that turns it to the viewer.
    fn smooth_normal(&self, facet: &Facet, to_eye: Vec3) -> (Vec3, f32) {
        let local = self.interpolated(self.instance.drawable.mesh.normals()).unwrap_or_default();
        let smooth = self.instance.mesh_from_world.matrix3.transpose() * local.as_dvec3();
        let normal = smooth.try_normalize().map_or(facet.normal, DVec3::as_vec3);
        // Not the winding's side, since a mesh's normals may point against that.
        (normal, (facet.normal.dot(to_eye) * facet.normal.dot(normal)).signum())
    }

    /// Tilts a normal by a map, if there is one.
    fn mapped(&self, slot: Option<TextureSlot>, scale: f32, normal: Vec3) -> Vec3 {
        let tilted = slot.filter(|slot| self.scene.textures.get(slot.texture).is_some()).and_then(|slot| {
            let tilt = (self.texel(Some(slot)).truncate() * 2.0 - 1.0) * Vec3::new(scale, scale, 1.0);
            (self.frame(Some(slot), normal)? * tilt).try_normalize()
        });
        tilted.unwrap_or(normal)
    }

    /// A map's right and up, and the normal: the mesh's own frame, or else the one that its coordinates span.
    fn frame(&self, slot: Option<TextureSlot>, normal: Vec3) -> Option<Mat3> {
        let (right, up) = self.given_axes(normal).or_else(|| self.texture_axes(slot))?;
        let tangent = right.reject_from_normalized(normal).try_normalize()?;
        Some(Mat3::from_cols(tangent, normal.cross(tangent) * normal.cross(tangent).dot(up).signum(), normal))
    }

    /// A normal map's right and up, from the mesh's tangents.
    fn given_axes(&self, normal: Vec3) -> Option<(Vec3, Vec3)> {
        let (given, place) = (
            self.interpolated(self.instance.drawable.mesh.tangents())?,
            self.instance.world_from_mesh.matrix3,
        );
        let right = (place * given.truncate().as_dvec3()).try_normalize()?.as_vec3();
        Some((right, normal.cross(right) * given.w * place.determinant().signum() as f32))
    }

    fn texture_axes(&self, slot: Option<TextureSlot>) -> Option<(Vec3, Vec3)> {
        let (set, transform) = slot.map_or_else(Default::default, |slot| (slot.uv_set, slot.transform));
        let uvs = self.at_corners(self.instance.drawable.mesh.uvs(set))?;
        let ([a, b, c], [s, t, u]) = (self.corners(), uvs.map(|uv| transform.transform_point2(uv)));
        let (ab, ac, st, su) = (b - a, c - a, (t - s).as_dvec2(), (u - s).as_dvec2());
        let winding = st.perp_dot(su).signum();
        let right = ((ab * su.y - ac * st.y) * winding).try_normalize()?.as_vec3();
        // The coordinate v runs down the image.
        Some((right, ((ab * su.x - ac * st.x) * winding).try_normalize()?.as_vec3()))
    }

    /// With the world's axes and scale, about the instance's origin.
    fn corners(&self) -> [DVec3; 3] {
        let local = world::corners(self.instance.drawable.mesh, self.spot.triangle);
        local.map(|corner| self.instance.world_from_mesh.matrix3 * corner)
    }

    /// White where there is no texture. Many samples a pixel take the place of mip levels.
    fn texel(&self, slot: Option<TextureSlot>) -> Vec4 {
        let Some((slot, texture)) =
            slot.and_then(|slot| Some((slot, self.scene.textures.get(slot.texture)?)))
        else {
            return Vec4::ONE;
        };
        let uv = self.interpolated(self.instance.drawable.mesh.uvs(slot.uv_set)).unwrap_or(Vec2::ZERO);
        texture.sample(slot.transform.transform_point2(uv), slot.wrap, slot.filter)
    }

    fn at_corners<T: Copy>(&self, attribute: &[T]) -> Option<[T; 3]> {
        let vertices = self.instance.drawable.mesh.triangles()[self.spot.triangle];
        (!attribute.is_empty()).then(|| vertices.map(|vertex| attribute[vertex as usize]))
    }

    fn interpolated<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, attribute: &[T]) -> Option<T> {
        let ([a, b, c], weights) = (self.at_corners(attribute)?, self.spot.weights.as_vec3());
        Some(a * weights.x + b * weights.y + c * weights.z)
    }
}
