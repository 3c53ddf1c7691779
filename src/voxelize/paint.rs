//! Reads a material where a fragment lies.
//!
//! Most texels are in no cache. So a copy's fragments first only note which they need, and all are then fetched in
//! one short loop, in which the processor waits for many at once.

use glam::{DVec3, Vec2, Vec3A, Vec4};

use super::look::Look;
use crate::scene::{
    self, AlphaMode, Decoder, Drawable, Encoding, Finish, Material, MipLevel, Scene, Texture, TextureSlot,
};

/// Points at which an alpha mask is read in a square leaf.
const MASK_DENSITY: f32 = 12.0;
/// What a material without a map reads in its place.
static WHITE: [u8; 4] = [u8::MAX; 4];

/// A material's texture, with the mesh's coordinates for it.
#[derive(Clone, Copy)]
struct Map<'a> {
    slot: TextureSlot,
    texture: &'a Texture,
    uvs: &'a [Vec2],
    /// The texture coordinates of the current triangle's first corner, and the steps to the other two.
    origin: Vec2,
    edges: [Vec2; 2],
    /// The mip level whose texels are about as large as that triangle's fragments.
    level: &'a MipLevel,
}

impl<'a> Map<'a> {
    /// The triangle has `pieces` fragments, or at least one.
    #[inline]
    fn enter(&mut self, [a, b, c]: [u32; 3], pieces: f32) {
        let uv = |vertex: u32| self.uvs.get(vertex as usize).copied().unwrap_or_default();
        let (transform, a) = (self.slot.transform, uv(a));
        self.edges = [transform.transform_vector2(uv(b) - a), transform.transform_vector2(uv(c) - a)];
        self.origin = transform.transform_point2(a);
        let share = self.edges[0].perp_dot(self.edges[1]).abs() * 0.5;
        let texels = share * self.texture.size().as_vec2().element_product() / pieces;
        self.level = self.texture.level((texels as u32).max(1).ilog2().div_ceil(2) as usize);
    }

    #[inline(always)]
    fn find(&self, weights: Vec2, level: &'a MipLevel) -> &'a [u8; 4] {
        level.at(self.origin + self.edges[0] * weights.x + self.edges[1] * weights.y, self.slot.wrap)
    }
}

/// What a fragment's look is made of.
pub struct Sample<'a> {
    tint: Vec4,
    /// One for each map, and what it holds once it has been fetched.
    texels: [&'a [u8; 4]; 4],
    bytes: [[u8; 4]; 4],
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
    /// The base colour at the current triangle's first corner, and the steps to the other two.
    tints: [Vec4; 3],
    first: Vec3A,
    /// Turn an offset from the `first` corner into the second and third barycentric weight.
    gradients: [Vec3A; 2],
}

impl<'a> Paint<'a> {
    pub fn new(scene: &'a Scene, Drawable { mesh, material, .. }: Drawable<'a>) -> Self {
        let map = |slot: Option<TextureSlot>| {
            let slot = slot?;
            let (texture, uvs) = (scene.textures.get(slot.texture)?, mesh.uvs(slot.uv_set));
            Some(Map {
                slot,
                texture,
                uvs,
                origin: Vec2::ZERO,
                edges: [Vec2::ZERO; 2],
                level: texture.level(0),
            })
        };
        let maps = [
            map(material.base_color_texture),
            map(material.metallic_roughness_texture),
            map(material.emission_texture),
            map(material.maps.get(scene::Map::Transmission)),
        ];
        let (colors, tints) = (mesh.colors(), [material.base_color, Vec4::ZERO, Vec4::ZERO]);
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
    #[inline]
    pub fn enter(&mut self, vertices: [u32; 3], &[a, b, c]: &[DVec3; 3]) {
        if self.uniform.is_some() {
            return;
        }
        let cross = (b - a).cross(c - a);
        let dual = (cross * cross.length_squared().recip()).as_vec3a();
        (self.first, self.gradients) =
            (a.as_vec3a(), [(c - a).as_vec3a().cross(dual), dual.cross((b - a).as_vec3a())]);
        let pieces = (cross.length() as f32 * 0.5).max(1.0);
        self.maps.iter_mut().flatten().for_each(|map| map.enter(vertices, pieces));
        if !self.colors.is_empty() {
            let [a, b, c] = vertices.map(|vertex| self.material.base_color * self.colors[vertex as usize]);
            self.tints = [a, b - a, c - a];
        }
    }

    #[inline]
    fn weights(&self, at: Vec3A) -> Vec2 {
        Vec2::new(self.gradients[0].dot(at - self.first), self.gradients[1].dot(at - self.first))
    }

    #[inline]
    fn tint(&self, weights: Vec2) -> Vec4 {
        self.tints[0] + self.tints[1] * weights.x + self.tints[2] * weights.y
    }

    fn decoder(&self, map: usize) -> Decoder {
        self.maps[map].as_ref().map_or(Encoding::Linear, |map| map.texture.encoding()).decoder()
    }

    /// The colour of what a mask keeps of a fragment, with the share that it keeps as alpha. A
    /// mip level would blur the alpha, which moves the edge, so this reads the full image.
    fn masked_color(&self, corners: &[Vec3A], area: f32, cutoff: f32) -> Vec4 {
        const GOLDEN_RATIO: f32 = 0.618_034;
        let (count, decoder) = ((area * MASK_DENSITY) as u8 + 2, self.decoder(0));
        let (mut sum, mut passed, mut next) = (Vec4::ZERO, 0.0, 0);
        for edge in corners[1..].windows(2) {
            let [a, b, c] = [corners[0], edge[0], edge[1]];
            let part = (b - a).cross(c - a).length() * 0.5;
            while next < count {
                // Halfway through its share, one point would lie on the edge of a square's first triangle.
                let within = ((f32::from(next) + GOLDEN_RATIO) / f32::from(count) * area - passed) / part;
                if within >= 1.0 {
                    break;
                }
                let turns = (f32::from(next) + 0.5) * GOLDEN_RATIO + a.element_sum() * 7.3;
                let across = turns - turns as u32 as f32;
                let weights = self.weights(a.lerp(b.lerp(c, across), within.max(0.0).sqrt()));
                let texel =
                    self.maps[0].as_ref().map_or(&WHITE, |map| map.find(weights, map.texture.level(0)));
                let color = self.tint(weights) * decoder.decode(*texel);
                sum += color.with_w(1.0) * f32::from(color.w >= cutoff);
                next += 1;
            }
            passed += part;
        }
        (sum / sum.w.max(1.0)).with_w(sum.w / f32::from(next.max(1)))
    }

    /// Notes the texels that a convex piece of the current triangle needs. `None` if the look is uniform.
    #[inline(always)]
    pub fn sample(&self, corners: &[Vec3A], centroid: Vec3A, area: f32) -> Option<Sample<'a>> {
        if self.uniform.is_some() {
            return None;
        }
        let weights = self.weights(centroid);
        let (mut tint, mut texels) = (self.tint(weights), [&WHITE; 4]);
        for (texel, map) in texels.iter_mut().zip(&self.maps) {
            if let Some(map) = map {
                *texel = map.find(weights, map.level);
            }
        }
        if let AlphaMode::Mask(cutoff) = self.material.alpha_mode {
            (tint, texels[0]) = (self.masked_color(corners, area, cutoff), &WHITE);
        }
        Some(Sample { tint, texels, bytes: Default::default() })
    }

    /// Writes the looks of the pieces that have been sampled.
    pub fn shade<'b>(&self, samples: &mut [Sample], looks: impl Iterator<Item = &'b mut Look>) {
        if let Some(uniform) = self.uniform {
            return looks.for_each(|look| *look = uniform);
        }
        for Sample { texels: [a, b, c, d], bytes, .. } in &mut *samples {
            *bytes = [**a, **b, **c, **d];
        }
        let (material, decoders) = (self.material, [0, 1, 2, 3].map(|map| self.decoder(map)));
        let is_core = !material.is_extended() && !material.is_see_through();
        for (look, sample) in looks.zip(&*samples) {
            let read = |map: usize| decoders[map].decode(sample.bytes[map]);
            let color = sample.tint * read(0);
            let color = if material.alpha_mode == AlphaMode::Opaque { color.with_w(1.0) } else { color };
            *look = if is_core {
                Look::of_core(material, color, read(1), read(2))
            } else {
                let finish = Finish::new(material, color.truncate(), read(1), |map, slot| match map {
                    scene::Map::Transmission => read(3),
                    _ => self.scene.mean_texel(Some(slot)),
                });
                Look::new(material, &finish, color.w, read(2))
            };
        }
    }
}
