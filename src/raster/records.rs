//! Instances and materials, as `shaders/raster` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DAffine3, DMat4, Mat4, Vec2, Vec3, Vec4};

use super::{
    atlas::{MAX_LEVELS, Placement},
    heap::Texel,
    mesh::{self, StoredMesh},
};
use crate::{
    math::color::encode_unorm,
    scene::{AlphaMode, Extensions, Filter, Map, Material, Object, Scene, Seen, TextureSlot, UvSet, pane},
};

/// The angles at which a material's transmittance is stored.
const ANGLES: usize = 16;
pub const INSTANCE_TEXELS: u32 = (size_of::<Instance>() / size_of::<Texel>()) as u32;

/// One copy of a mesh. `shaders/raster/heap.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub rows: [[f32; 4]; 3],
    pub vertices: u32,
    pub earlier: u32,
    pub material: u32,
    pub facing: [i8; 3],
    pub flags: u8,
}

impl Instance {
    /// Above the two bits of the vertices' stride.
    pub const MIRRORED: u8 = 4;
    /// No light passes it anywhere.
    pub const OPAQUE: u8 = 8;

    pub fn new(
        mesh: &StoredMesh,
        object: &Object,
        copy: usize,
        is_opaque: bool,
        grid_from_world: &DAffine3,
    ) -> Self {
        let (transform, facing) = object.pose(copy).unwrap_or((&DAffine3::ZERO, Vec3::ZERO));
        let exact = mesh.grid_from_mesh(transform, grid_from_world);
        let handedness = if exact.matrix3.determinant() < 0.0 { Self::MIRRORED } else { 0 };
        Self {
            rows: rows(exact.into()),
            vertices: mesh.vertices.start,
            earlier: 0,
            material: object.material.index() as u32,
            facing: (facing * 127.0).round().to_array().map(|value| value as i8),
            flags: mesh::vertex_stride(&mesh.source) as u8
                | handedness
                | if is_opaque { Self::OPAQUE } else { 0 },
        }
    }

    fn matrix(&self) -> Mat4 {
        let [x, y, z] = self.rows;
        Mat4::from_cols_array_2d(&[x, y, z, Vec4::W.into()]).transpose()
    }

    /// `None` for a copy that has no finite place.
    pub fn transform(&self) -> Option<Affine3A> {
        (self.rows != [[0.0; 4]; 3]).then(|| Affine3A::from_mat4(self.matrix()))
    }

    pub fn transformed(self, by: &DAffine3) -> Self {
        Self { rows: rows(DMat4::from(*by) * self.matrix().as_dmat4()), ..self }
    }

    pub fn texels(&self) -> &[Texel] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }
}

/// All zeros unless they are finite.
fn rows(transform: DMat4) -> [[f32; 4]; 3] {
    let rounded = Some(transform.as_mat4()).filter(Mat4::is_finite).unwrap_or(Mat4::ZERO);
    [0, 1, 2].map(|row| rounded.row(row).to_array())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeshExtensions {
    pub specular_color: Vec3,
    pub ior: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub absorption: Vec3,
    pub thickness: f32,
    pub diffuse_transmission_color: Vec3,
    pub diffuse_transmission: f32,
    pub anisotropy_direction: Vec2,
    pub film_thickness: [f32; 2],
    pub anisotropy: f32,
    pub iridescence: f32,
    pub film_ior: f32,
    pub refracts: u32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub dispersion: f32,
}

impl MeshExtensions {
    fn new(from: &Extensions, refracts: bool) -> Self {
        Self {
            specular_color: from.specular_color,
            ior: from.ior,
            sheen_color: from.sheen_color,
            sheen_roughness: from.sheen_roughness,
            absorption: from.absorption,
            thickness: from.thickness,
            diffuse_transmission_color: from.diffuse_transmission_color,
            diffuse_transmission: from.diffuse_transmission,
            anisotropy_direction: from.anisotropy_direction,
            film_thickness: from.film_thickness,
            anisotropy: from.anisotropy,
            iridescence: from.iridescence,
            film_ior: from.film_ior,
            clearcoat: from.clearcoat,
            clearcoat_roughness: from.clearcoat_roughness,
            clearcoat_normal_scale: from.clearcoat_normal_scale,
            refracts: refracts.into(),
            dispersion: from.dispersion,
        }
    }
}

/// `shaders/raster/materials.wgsl` explains the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeshMaterial {
    pub base_color: Vec4,
    pub emission: Vec3,
    pub cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub specular: f32,
    pub transmission: f32,
    pub transmittance: Vec3,
    pub normal_scale: f32,
    pub first_map: u32,
    pub map_count: u32,
    pub flags: u32,
    pub mean_share: f32,
    pub by_angle: [u8; ANGLES],
    pub black_albedo: Vec4,
    pub white_albedo: Vec4,
    pub translucency: Vec4,
    pub extensions: MeshExtensions,
}

impl MeshMaterial {
    pub const BLENDS: u32 = 1;
    pub const UNLIT: u32 = 2;
    pub const ONE_SIDED: u32 = 4;
    pub const EXTENDED: u32 = 8;
    /// Then that is its first map.
    pub const HAS_BASE_MAP: u32 = 16;
    pub const PANE: u32 = 32;

    pub fn new(scene: &Scene, material: &Material, first_map: u32, maps: &[TextureMap]) -> Self {
        let white = scene.mean_finish(material, Vec3::ONE);
        // The darker a pane is, the more of its light it loses at a slant.
        let tint = material.base_color.truncate().max(Vec3::splat(1e-3));
        let passes: [Vec3; ANGLES] = std::array::from_fn(|step| {
            let cosine = (step as f32 / (ANGLES - 1) as f32).powi(2);
            let seen = Seen::At { base: cosine, coat: cosine };
            if material.extensions.is_pane {
                pane::passes(tint, Some(cosine)) / tint
            } else if material.transmission > 0.0 {
                white.albedos(seen).passes
            } else {
                Vec3::ZERO
            }
        });
        let most = passes.into_iter().fold(Vec3::ZERO, Vec3::max);
        let mut mean = white.albedos(Seen::OnAverage);
        if material.extensions.is_pane {
            mean.passes = pane::passes(tint, None) / tint;
        }
        let flags = [
            (Self::BLENDS, material.alpha_mode == AlphaMode::Blend),
            (Self::UNLIT, material.unlit),
            (Self::PANE, material.extensions.is_pane),
            // The view leaves solid glass by its back.
            (Self::ONE_SIDED, !material.double_sided && !material.is_solid_glass()),
            (Self::EXTENDED, material.is_extended()),
            (Self::HAS_BASE_MAP, maps.first().is_some_and(|map| map.role == Role::Base.number())),
        ];
        Self {
            base_color: material.base_color,
            emission: material.emission,
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { f32::MIN },
            metallic: material.metallic,
            roughness: material.roughness,
            specular: material.specular,
            transmission: material.transmission,
            transmittance: most * white.unabsorbed(),
            normal_scale: material.normal_scale,
            first_map,
            map_count: maps.len() as u32,
            flags: flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum(),
            mean_share: mean.passes.element_sum() / most.element_sum().max(f32::MIN_POSITIVE),
            black_albedo: scene
                .mean_finish(material, Vec3::ZERO)
                .albedos(Seen::OnAverage)
                .reflected()
                .extend(0.0),
            white_albedo: mean.reflected().extend(0.0),
            translucency: mean.translucent.extend(0.0),
            by_angle: passes.map(|share| encode_unorm(share.element_sum() / most.element_sum())),
            extensions: MeshExtensions::new(&material.extensions, material.refracts()),
        }
    }
}

/// What a material uses a texture for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Base,
    MetallicRoughness,
    Normal,
    Emission,
    Extension(Map),
}

impl Role {
    pub const CORE: [Self; 4] = [Self::Base, Self::MetallicRoughness, Self::Normal, Self::Emission];

    /// The core's come first, in their order.
    pub fn all_of(material: &Material) -> impl Iterator<Item = (Self, TextureSlot)> {
        let core = Self::CORE.into_iter().zip(material.texture_slots());
        let extensions = material.maps.iter().map(|(map, slot)| (Self::Extension(map), slot));
        core.filter_map(|(role, slot)| Some((role, slot?))).chain(extensions)
    }

    pub fn number(self) -> u32 {
        match self {
            Self::Base => 0,
            Self::MetallicRoughness => 1,
            Self::Normal => 2,
            Self::Emission => 3,
            Self::Extension(map) => 4 + map as u32,
        }
    }
}

/// A texture as one material uses it. `shaders/raster/textures.wgsl` explains the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TextureMap {
    pub u_row: Vec3,
    pub role: u32,
    pub v_row: Vec3,
    pub flags: u32,
    pub size: u32,
    pub levels: [u32; MAX_LEVELS],
}

impl TextureMap {
    pub fn new(role: Role, slot: TextureSlot, atlas: u32, placement: &Placement) -> Self {
        let [u_row, v_row] =
            [0, 1].map(|row| slot.transform.matrix2.row(row).extend(slot.transform.translation[row]));
        let [wrap_u, wrap_v] = slot.wrap.map(|wrap| wrap as u32);
        let (is_nearest, is_second) = (slot.filter == Filter::Nearest, slot.uv_set == UvSet::Second);
        let last_level = placement.corners.len() as u32 - 1;
        Self {
            u_row,
            role: role.number(),
            v_row,
            flags: atlas
                | wrap_u << 2
                | wrap_v << 4
                | u32::from(is_nearest) << 6
                | u32::from(is_second) << 7
                | last_level << 8,
            size: placement.size.x | placement.size.y << 16,
            levels: std::array::from_fn(|level| {
                placement.corners.get(level).map_or(0, |corner| corner.packed())
            }),
        }
    }
}
