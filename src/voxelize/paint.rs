//! Reads a material where a fragment lies.

use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};

use crate::octree::Through;
use crate::scene::{self, AlphaMode, Drawable, Finish, Material, Scene, Seen, Texture, TextureSlot};

/// Points at which an alpha mask is read in a square leaf.
const MASK_DENSITY: f32 = 12.0;

/// How a fragment treats light.
#[derive(Clone, Copy)]
pub struct Look {
    /// Diffuse and specular reflectance together.
    pub albedo: Vec3A,
    pub emission: Vec3A,
    /// The share of light that goes straight on; or if it `is_translucent`, that is scattered through it.
    pub through: Vec3A,
    /// The share of light that it stops.
    pub opacity: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub emits_behind: bool,
    /// Of a see-through material: as how many smooth faces its transmittance falls off at a slant.
    pub glass_faces: Option<f32>,
    pub is_translucent: bool,
}

impl Look {
    /// `coverage` is the share of the surface that is there, and `glow` a texel of its emission.
    fn new(material: &Material, finish: &Finish, coverage: f32, glow: Vec4) -> Self {
        let albedos = finish.albedos(Seen::OnAverage);
        let passes = Vec3A::from(albedos.passes * finish.unabsorbed());
        // Only the light that is stopped can be reflected, so the albedo is a share of that.
        let (stopped, coverage) = ((1.0 - passes.element_sum() / 3.0).max(1e-3), coverage.min(1.0));
        let is_translucent = albedos.translucent.element_sum() > passes.element_sum();
        Self {
            albedo: Vec3A::from(albedos.reflected()) / stopped,
            emission: Vec3A::from(material.emission)
                * Vec3A::from_vec4(glow)
                * ((1.0 - albedos.coat) / stopped),
            through: if is_translucent {
                Vec3A::from(albedos.translucent) / stopped
            } else {
                Vec3A::ONE.lerp(passes, coverage)
            },
            opacity: coverage * stopped,
            roughness: finish.roughness,
            metallic: finish.metallic,
            emits_behind: material.double_sided,
            glass_faces: material.is_see_through().then(|| {
                let square_on = finish.albedos(Seen::At { base: 1.0, coat: 1.0 }).passes;
                let passed = |passes: Vec3| 1.0 - coverage + coverage * passes.element_sum() / 3.0;
                (passed(albedos.passes) / passed(square_on)).log(Through::DIFFUSE_SHARE).max(0.0)
            }),
            is_translucent,
        }
    }

    /// The share of light that goes straight on.
    pub fn passes(&self) -> Vec3A {
        if self.is_translucent { Vec3A::splat(1.0 - self.opacity) } else { self.through }
    }
}

/// A material's texture, with the mesh's coordinates for it.
#[derive(Clone, Copy)]
struct Map<'a> {
    slot: TextureSlot,
    texture: &'a Texture,
    uvs: &'a [Vec2],
    /// The texture coordinates of the current triangle's corners.
    corners: [Vec2; 3],
    /// The mip level whose texels are about as large as that triangle's fragments.
    level: usize,
}

impl Map<'_> {
    fn enter(&mut self, vertices: [usize; 3], area: f32) {
        let uv =
            |i: usize| self.slot.transform.transform_point2(self.uvs.get(i).copied().unwrap_or_default());
        let [a, b, c] = [uv(vertices[0]), uv(vertices[1]), uv(vertices[2])];
        let texels = (b - a).perp_dot(c - a).abs() * 0.5 * self.texture.size().as_vec2().element_product();
        self.level = ((texels / area.max(1.0)) as u32).max(1).ilog2().div_ceil(2) as usize;
        self.corners = [a, b, c];
    }

    fn read(&self, weights: Vec2, level: usize) -> Vec4 {
        let [a, b, c] = self.corners;
        self.texture.texel(a + (b - a) * weights.x + (c - a) * weights.y, self.slot.wrap, level)
    }
}

/// Evaluates one object's material, a triangle at a time.
pub struct Paint<'a> {
    material: &'a Material,
    colors: &'a [Vec4],
    scene: &'a Scene,
    /// Base colour, metallic-roughness, emission and transmission. Other maps count by their means.
    maps: [Option<Map<'a>>; 4],
    /// The look of every fragment, when nothing varies.
    uniform: Option<Look>,
    /// The base colour at the current triangle's corners.
    tints: [Vec4; 3],
    first: Vec3A,
    /// Turn an offset from the `first` corner into the second and third barycentric weight.
    gradients: [Vec3A; 2],
}

impl<'a> Paint<'a> {
    pub fn new(scene: &'a Scene, Drawable { mesh, material, .. }: Drawable<'a>) -> Self {
        let [base, finish, _, emission, ..] = material.texture_slots();
        let maps = [base, finish, emission, material.maps.get(scene::Map::Transmission)].map(|slot| {
            let slot = slot?;
            let (texture, uvs) = (scene.textures.get(slot.texture)?, mesh.uvs(slot.uv_set));
            Some(Map { slot, texture, uvs, corners: [Vec2::ZERO; 3], level: 0 })
        });
        let (colors, tints) = (mesh.colors(), [material.base_color; 3]);
        let uniform = (colors.is_empty() && maps.iter().all(Option::is_none)).then(|| {
            let alpha = match material.alpha_mode {
                AlphaMode::Opaque => 1.0,
                AlphaMode::Mask(cutoff) => f32::from(material.base_color.w >= cutoff),
                AlphaMode::Blend => material.base_color.w,
            };
            let finish = scene.mean_finish(material, material.base_color.truncate());
            Look::new(material, &finish, alpha, Vec4::ONE)
        });
        Self {
            material,
            colors,
            scene,
            maps,
            uniform,
            tints,
            first: Vec3A::ZERO,
            gradients: [Vec3A::ZERO; 2],
        }
    }

    /// Moves on to a triangle, whose corners are in leaves.
    pub fn enter(&mut self, vertices: [usize; 3], &[a, b, c]: &[DVec3; 3]) {
        if self.uniform.is_some() {
            return;
        }
        let cross = (b - a).cross(c - a);
        let dual = cross * cross.length_squared().recip();
        (self.first, self.gradients) =
            (a.as_vec3a(), [(c - a).cross(dual).as_vec3a(), dual.cross(b - a).as_vec3a()]);
        let area = cross.length() as f32 * 0.5;
        self.maps.iter_mut().flatten().for_each(|map| map.enter(vertices, area));
        if !self.colors.is_empty() {
            self.tints = vertices.map(|i| self.material.base_color * self.colors[i]);
        }
    }

    fn weights(&self, at: Vec3A) -> Vec2 {
        Vec2::new(self.gradients[0].dot(at - self.first), self.gradients[1].dot(at - self.first))
    }

    fn tint(&self, weights: Vec2) -> Vec4 {
        let [a, b, c] = self.tints;
        a + (b - a) * weights.x + (c - a) * weights.y
    }

    /// The colour of what a mask keeps of a fragment, with the share that it keeps as alpha. A
    /// mip level would blur the alpha, which moves the edge, so this reads the full image.
    fn masked_color(&self, corners: &[Vec3A], area: f32, cutoff: f32) -> Vec4 {
        const GOLDEN_RATIO: f32 = 0.618_034;
        let count = (area * MASK_DENSITY) as u8 + 2;
        let (mut sum, mut passed, mut next) = (Vec4::ZERO, 0.0, 0);
        for edge in corners[1..].windows(2) {
            let [a, b, c] = [corners[0], edge[0], edge[1]];
            let part = (b - a).cross(c - a).length() * 0.5;
            while next < count {
                let within = ((f32::from(next) + 0.5) / f32::from(count) * area - passed) / part;
                if within >= 1.0 {
                    break;
                }
                let across = (f32::from(next) * GOLDEN_RATIO + a.element_sum() * 7.3).fract().abs();
                let weights = self.weights(a.lerp(b.lerp(c, across), within.max(0.0).sqrt()));
                let color =
                    self.tint(weights) * self.maps[0].as_ref().map_or(Vec4::ONE, |map| map.read(weights, 0));
                sum += color.with_w(1.0) * f32::from(color.w >= cutoff);
                next += 1;
            }
            passed += part;
        }
        (sum / sum.w.max(1.0)).with_w(sum.w / f32::from(next.max(1)))
    }

    /// The look of a convex piece of the current triangle.
    pub fn look(&self, corners: &[Vec3A], centroid: Vec3A, area: f32) -> Look {
        if let Some(look) = self.uniform {
            return look;
        }
        let weights = self.weights(centroid);
        let read = |map: usize| self.maps[map].as_ref().map_or(Vec4::ONE, |map| map.read(weights, map.level));
        let color = match self.material.alpha_mode {
            AlphaMode::Opaque => (self.tint(weights) * read(0)).with_w(1.0),
            AlphaMode::Mask(cutoff) => self.masked_color(corners, area, cutoff),
            AlphaMode::Blend => self.tint(weights) * read(0),
        };
        let finish = Finish::new(self.material, color.truncate(), read(1), |map, slot| match map {
            scene::Map::Transmission => read(3),
            _ => self.scene.mean_texel(Some(slot)),
        });
        Look::new(self.material, &finish, color.w, read(2))
    }
}
