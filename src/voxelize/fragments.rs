//! Cuts a region's triangles into one fragment a leaf, and reads each fragment's material.

use std::ops::Range;

use glam::{DAffine3, DVec3, UVec3, Vec2, Vec3A, Vec4};

use super::{Place, bins::Run};
use crate::{
    math::{clip, ggx, morton},
    scene::{AlphaMode, Drawable, Scene, Texture, TextureSlot},
};

/// Square leaves below which a fragment is only rounding.
const LEAST_AREA: f32 = 1e-12;
/// Points at which a fragment reads an alpha mask.
const MASK_SAMPLES: u16 = 12;
/// A dielectric's reflectance head on, in glTF.
const DIELECTRIC_F0: f32 = 0.04;

/// How a fragment treats light.
#[derive(Clone, Copy, Default)]
pub struct Look {
    /// Diffuse and specular reflectance together.
    pub albedo: Vec3A,
    pub emission: Vec3A,
    /// The share of light that it stops.
    pub opacity: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub emits_behind: bool,
}

/// The part of one triangle in one leaf.
#[derive(Clone)]
pub struct Fragment {
    /// Of unit length, on the triangle's front.
    pub normal: Vec3A,
    pub centroid: Vec3A,
    pub look: Look,
    pub leaf: UVec3,
    pub area: f32,
    pub corners: Range<u32>,
}

/// A region's fragments, in the Morton order of their leaves. It is reused between regions.
#[derive(Default)]
pub struct Fragments {
    pub list: Vec<Fragment>,
    pub corners: Vec<Vec3A>,
    unsorted: Vec<Fragment>,
    unsorted_corners: Vec<Vec3A>,
    /// A leaf's code above a fragment's place in `unsorted`.
    order: Vec<u64>,
}

impl Fragments {
    pub fn corners_of(&self, fragment: &Fragment) -> &[Vec3A] {
        &self.corners[fragment.corners.start as usize..fragment.corners.end as usize]
    }

    pub fn cut(&mut self, scene: &Scene, runs: &[Run], place: &Place) {
        self.unsorted.clear();
        self.unsorted_corners.clear();
        self.order.clear();
        let grid = place.cascades.get(place.cascade);
        let region_from_world = DAffine3::from_translation(-place.corner.as_dvec3()) * grid.grid_from_world();
        let hole = (place.cascade > 0).then(|| {
            let far = DVec3::splat(place.levels.resolution().into());
            [DVec3::ZERO, far].map(|p| region_from_world.transform_point3(place.cascades.inner.to_world(p)) - 0.5)
        });
        let in_hole = |leaf: DVec3| hole.is_some_and(|[low, high]| leaf.cmpgt(low).all() && leaf.cmplt(high).all());

        for copy in runs.chunk_by(|a, b| (a.object, a.copy) == (b.object, b.copy)) {
            let Some(drawable) = scene.drawable(copy[0].object) else { continue };
            let transform = region_from_world * drawable.object.transforms[copy[0].copy as usize];
            let handedness = transform.matrix3.determinant().signum();
            let paint = Paint::new(scene, drawable);
            for number in copy.iter().flat_map(|run| run.triangles.clone()) {
                let vertices = drawable.mesh.triangles()[number as usize].map(|i| i as usize);
                let corners = vertices.map(|i| transform.transform_point3(drawable.mesh.positions()[i].as_dvec3()));
                let Some(triangle) = Triangle::new(vertices, corners, handedness) else { continue };
                clip::for_each_cell(corners, place.size(), |leaf, piece| {
                    if !in_hole(leaf.as_dvec3()) {
                        self.push(leaf, piece, &triangle, &paint);
                    }
                });
            }
        }

        self.order.sort_unstable();
        self.list.clear();
        self.corners.clear();
        for &key in &self.order {
            let fragment = &self.unsorted[key as u32 as usize];
            let start = self.corners.len() as u32;
            let Range { start: from, end: to } = fragment.corners;
            self.corners.extend_from_slice(&self.unsorted_corners[from as usize..to as usize]);
            self.list.push(Fragment { corners: start..self.corners.len() as u32, ..*fragment });
        }
    }

    fn push(&mut self, leaf: UVec3, piece: &[DVec3], triangle: &Triangle, paint: &Paint) {
        let start = self.unsorted_corners.len();
        self.unsorted_corners.extend(piece.iter().map(|corner| corner.as_vec3a()));
        let corners = &self.unsorted_corners[start..];
        let (area, moment) = fan(corners, triangle.normal)
            .fold((0.0, Vec3A::ZERO), |(sum, moment), ([a, b, c], area)| (sum + area, moment + (a + b + c) * area));
        if area < LEAST_AREA {
            return self.unsorted_corners.truncate(start);
        }
        let centroid = moment / (3.0 * area);
        let look = paint.look(triangle, corners, centroid, area);
        if look.opacity <= 0.0 {
            return self.unsorted_corners.truncate(start);
        }
        let corners = start as u32..self.unsorted_corners.len() as u32;
        self.order.push(u64::from(morton::encode(leaf)) << 32 | self.unsorted.len() as u64);
        self.unsorted.push(Fragment { normal: triangle.normal, centroid, look, leaf, area, corners });
    }
}

/// The triangles of a convex polygon, with their areas.
fn fan(corners: &[Vec3A], normal: Vec3A) -> impl Iterator<Item = ([Vec3A; 3], f32)> {
    corners[1..].windows(2).map(move |edge| {
        let [a, b, c] = [corners[0], edge[0], edge[1]];
        ([a, b, c], (b - a).cross(c - a).dot(normal).abs() * 0.5)
    })
}

struct Triangle {
    vertices: [usize; 3],
    first: Vec3A,
    /// Turn an offset from the first corner into the second and third barycentric weight.
    gradients: [Vec3A; 2],
    normal: Vec3A,
    area: f32,
}

impl Triangle {
    fn new(vertices: [usize; 3], [a, b, c]: [DVec3; 3], handedness: f64) -> Option<Self> {
        let cross = (b - a).cross(c - a);
        let length = cross.length();
        let dual = cross / (length * length);
        (length > 0.0 && length.is_finite()).then(|| Self {
            vertices,
            first: a.as_vec3a(),
            gradients: [(c - a).cross(dual).as_vec3a(), dual.cross(b - a).as_vec3a()],
            normal: (dual * (length * handedness)).as_vec3a(),
            area: length as f32 * 0.5,
        })
    }

    fn interpolate<T>(&self, values: &[T], at: Vec3A) -> T
    where
        T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let [u, v] = self.gradients.map(|gradient| gradient.dot(at - self.first));
        let [a, b, c] = self.vertices.map(|i| values[i]);
        a * (1.0 - u - v) + b * u + c * v
    }
}

/// A material's texture, with the mesh's coordinates for it.
#[derive(Clone, Copy)]
struct Map<'a> {
    slot: TextureSlot,
    texture: &'a Texture,
    uvs: &'a [Vec2],
}

impl Map<'_> {
    /// The mean over `area` around `at`, from the mip level whose texels are about that large.
    fn read(&self, triangle: &Triangle, at: Vec3A, area: f32) -> Vec4 {
        if self.uvs.is_empty() {
            return self.texture.texel(self.slot.transform.translation, self.slot.wrap, 0);
        }
        let [a, b, c] = triangle.vertices.map(|i| self.uvs[i]);
        let uv_area = ((b - a).perp_dot(c - a) * self.slot.transform.matrix2.determinant()).abs() * 0.5;
        let texels = uv_area * self.texture.size().as_vec2().element_product() * area / triangle.area;
        let uv = self.slot.transform.transform_point2(triangle.interpolate(self.uvs, at));
        self.texture.texel(uv, self.slot.wrap, (texels as u32).max(1).ilog2() as usize / 2)
    }
}

/// Evaluates one object's material.
struct Paint<'a> {
    drawable: Drawable<'a>,
    base_color: Option<Map<'a>>,
    metallic_roughness: Option<Map<'a>>,
    emission: Option<Map<'a>>,
}

impl<'a> Paint<'a> {
    fn new(scene: &'a Scene, drawable: Drawable<'a>) -> Self {
        let [base_color, metallic_roughness, _, emission] = drawable.material.texture_slots().map(|slot| {
            let slot = slot?;
            Some(Map { slot, texture: scene.textures.get(slot.texture)?, uvs: drawable.mesh.uvs(slot.uv_set) })
        });
        Self { drawable, base_color, metallic_roughness, emission }
    }

    fn base_color(&self, triangle: &Triangle, at: Vec3A, area: f32) -> Vec4 {
        let colors = self.drawable.mesh.colors();
        let tint = if colors.is_empty() { Vec4::ONE } else { triangle.interpolate(colors, at) };
        self.drawable.material.base_color * tint * self.base_color.map_or(Vec4::ONE, |map| map.read(triangle, at, area))
    }

    /// The colour of what a mask keeps of a fragment, with the share that it keeps as alpha. A
    /// mip level would blur the alpha, which moves the edge, so this reads the full image.
    fn masked_color(&self, triangle: &Triangle, corners: &[Vec3A], area: f32, cutoff: f32) -> Vec4 {
        const GOLDEN_RATIO: f32 = 0.618_034;
        let (mut sum, mut passed, mut next) = (Vec4::ZERO, 0.0, 0);
        for ([a, b, c], part) in fan(corners, triangle.normal) {
            while next < MASK_SAMPLES {
                let within = ((f32::from(next) + 0.5) / f32::from(MASK_SAMPLES) * area - passed) / part;
                if within >= 1.0 {
                    break;
                }
                let across = (f32::from(next) * GOLDEN_RATIO + a.element_sum() * 7.3).fract().abs();
                let color = self.base_color(triangle, a.lerp(b.lerp(c, across), within.max(0.0).sqrt()), 0.0);
                sum += if color.w >= cutoff { color.with_w(1.0) } else { Vec4::ZERO };
                next += 1;
            }
            passed += part;
        }
        (sum / sum.w.max(1.0)).with_w(sum.w / f32::from(next.max(1)))
    }

    fn look(&self, triangle: &Triangle, corners: &[Vec3A], centroid: Vec3A, area: f32) -> Look {
        let material = self.drawable.material;
        let color = match material.alpha_mode {
            AlphaMode::Opaque => self.base_color(triangle, centroid, area).with_w(1.0),
            AlphaMode::Mask(cutoff) => self.masked_color(triangle, corners, area, cutoff),
            AlphaMode::Blend => self.base_color(triangle, centroid, area),
        };
        let read = |map: Option<Map>| map.map_or(Vec4::ONE, |map| map.read(triangle, centroid, area));
        let finish = read(self.metallic_roughness);
        let (roughness, metallic) = (material.roughness * finish.y, material.metallic * finish.z);
        let base = Vec3A::from_vec4(color);
        let lobe = ggx::mean_albedo(roughness);
        let coat = material.specular * (DIELECTRIC_F0 * lobe.x + lobe.y);
        let passed = material.transmission * (1.0 - metallic) * (1.0 - coat) * base.element_sum() / 3.0;
        let dielectric = base * (1.0 - coat) * (1.0 - material.transmission) + coat;
        // Only the light that is stopped can be reflected, so the albedo is a share of that.
        let stopped = (1.0 - passed).max(1e-3);
        Look {
            albedo: dielectric.lerp(base * lobe.x + lobe.y, metallic) / stopped,
            emission: Vec3A::from(material.emission) * Vec3A::from_vec4(read(self.emission)) / stopped,
            opacity: color.w.min(1.0) * stopped,
            roughness,
            metallic,
            emits_behind: material.double_sided,
        }
    }
}
