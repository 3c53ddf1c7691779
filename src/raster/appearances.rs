//! The materials that a scene uses, and their textures.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    atlas::{Atlas, AtlasLimits, Format},
    pieces::Bin,
    records::{MeshMaterial, Role, TextureMap},
};
use crate::{
    gpu::graph::Kernel,
    octree::{Allocator, Store},
    scene::{AlphaMode, Census, Id, Material, Pool, Revision, Scene, Texture, TextureSlot},
};

/// A shadow map cannot show finer holes than a texture of this size has.
const SHADOW_TEXTURE_SIDE: u32 = 2048;

/// How a texture is read where its texels are smaller than a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum TextureFilter {
    /// Four texels of the nearest mip level.
    Bilinear,
    /// Two mip levels, which hides the seam between them.
    #[default]
    Trilinear,
    /// Up to eight trilinear reads along the slope, which keeps slanting surfaces sharp.
    Anisotropic,
}

impl TextureFilter {
    /// Every filter, from the cheapest.
    pub const ALL: &[Self] = &[Self::Bilinear, Self::Trilinear, Self::Anisotropic];
}

/// How much of a material is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The base colour of masked and see-through surfaces, without mip levels.
    Shadow,
    Full,
}

/// What any of the materials needs. Kernels leave out the rest, and none of it depends on the view, so moving a
/// camera never calls for another kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    pub has_maps: bool,
    pub has_blocks: bool,
    pub has_unlit: bool,
    /// Of a material that can be solid, and of one that can be seen through.
    pub has_solid_extensions: bool,
    pub has_clear_extensions: bool,
    /// Whether a blended material can hide all that is behind it in places.
    pub has_solid_blends: bool,
    pub refracts: bool,
    pub disperses: bool,
}

impl Traits {
    /// For a kernel that reads textures.
    pub fn for_maps(&self, kernel: Kernel) -> Kernel {
        kernel.with("HAS_MAPS", self.has_maps).with("HAS_BLOCKS", self.has_blocks)
    }
}

#[derive(Debug)]
pub struct Appearances {
    detail: Detail,
    limits: AtlasLimits,
    /// By the materials' slots.
    pub(super) materials: Store<MeshMaterial>,
    pub(super) maps: Store<TextureMap>,
    /// For each [`Format`].
    pub(super) atlases: [Atlas; 4],
    allocator: Allocator,
    /// What each record was made from, and its maps.
    stored: FxHashMap<Id<Material>, (Arc<Material>, Range<u32>)>,
    /// What it was last brought up to: the revision of the materials in use, and the scene's textures.
    seen: (Revision, Pool<Texture>),
    pub traits: Traits,
}

impl Appearances {
    pub fn new(detail: Detail, limits: AtlasLimits) -> Self {
        let side = if detail == Detail::Shadow { SHADOW_TEXTURE_SIDE } else { limits.side };
        Self {
            detail,
            limits: AtlasLimits { side: side.min(limits.side), ..limits },
            materials: Store::default(),
            maps: Store::default(),
            atlases: Format::ALL.map(|format| Atlas::new(format, detail == Detail::Full)),
            allocator: Allocator::default(),
            stored: FxHashMap::default(),
            seen: Default::default(),
            traits: Traits::default(),
        }
    }

    pub fn update(&mut self, census: &Census) {
        let scene = census.scene();
        let has_other_textures = !scene.textures.is_clone_of(&self.seen.1);
        if self.seen.0 != census.materials_revision || has_other_textures {
            self.seen = (census.materials_revision, scene.textures.clone());
            self.store(scene, census.materials().map(|(id, _)| id), has_other_textures);
        }
    }

    /// Holds the materials in `used`, which may repeat, and no others.
    pub fn store(
        &mut self,
        scene: &Scene,
        used: impl Iterator<Item = Id<Material>>,
        has_other_textures: bool,
    ) {
        let used = used.filter_map(|id| Some((id, scene.materials.shared(id)?)));
        // Nothing of an opaque material shows in its shadow.
        let used: FxHashMap<_, _> = used
            .filter(|(_, material)| self.detail == Detail::Full || !Bin::of(material).is_opaque())
            .collect();
        let mut wanted: [FxHashMap<_, _>; 4] = Default::default();
        for (_, slot, texture) in used.values().flat_map(|material| maps(scene, material, self.detail)) {
            wanted[Format::of(texture, self.limits) as usize].insert(slot.texture, texture);
        }
        let moves =
            self.atlases.iter_mut().zip(&wanted).map(|(atlas, wanted)| atlas.update(wanted, self.limits));
        let rewrites_all = moves.fold(has_other_textures, |any, has_moved| any | has_moved);

        self.stored.retain(|id, (source, maps)| {
            let stays = !rewrites_all && used.get(id).is_some_and(|material| Arc::ptr_eq(material, source));
            self.allocator.release(if stays { 0..0 } else { maps.clone() });
            stays
        });
        for (&id, &material) in &used {
            if !self.stored.contains_key(&id) {
                let maps = self.write(scene, id, material);
                self.stored.insert(id, (material.clone(), maps));
            }
        }
        let any = |has: fn(&Material) -> bool| used.values().any(|material| has(material));
        self.traits = Traits {
            has_maps: wanted.iter().any(|wanted| !wanted.is_empty()),
            has_blocks: [Format::SrgbBlocks, Format::LinearBlocks]
                .iter()
                .any(|&f| !wanted[f as usize].is_empty()),
            has_unlit: any(|material| material.unlit),
            has_solid_extensions: any(|material| material.is_extended() && material.transmission == 0.0),
            has_clear_extensions: any(|material| material.is_extended() && material.is_see_through()),
            has_solid_blends: any(|material| {
                material.alpha_mode == AlphaMode::Blend && material.transmission == 0.0
            }),
            refracts: any(Material::refracts),
            disperses: any(Material::disperses),
        };
    }

    /// Gives where its maps are.
    fn write(&mut self, scene: &Scene, id: Id<Material>, material: &Material) -> Range<u32> {
        let records = maps(scene, material, self.detail).filter_map(|(role, slot, texture)| {
            let atlas = Format::of(texture, self.limits) as usize;
            Some(TextureMap::new(
                role,
                slot,
                atlas as u32,
                self.atlases[atlas].placements.get(&slot.texture)?,
            ))
        });
        let records: Vec<_> = records.collect();
        let range = self.allocator.allocate(records.len());
        range.clone().zip(&records).for_each(|(index, &record)| self.maps.set(index, record));
        self.materials.set(id.index() as u32, MeshMaterial::new(scene, material, range.start, &records));
        range
    }

    /// On the GPU.
    pub fn bytes(&self) -> u64 {
        let tables = size_of_val(self.materials.items()) + size_of_val(self.maps.items());
        tables as u64 + self.atlases.iter().map(Atlas::bytes).sum::<u64>()
    }
}

/// The textures that are drawn at this detail.
fn maps<'a>(
    scene: &'a Scene,
    material: &'a Material,
    detail: Detail,
) -> impl Iterator<Item = (Role, TextureSlot, &'a Arc<Texture>)> {
    let wanted =
        Role::all_of(material).filter(move |&(role, _)| detail == Detail::Full || role == Role::Base);
    wanted.filter_map(|(role, slot)| Some((role, slot, scene.textures.shared(slot.texture)?)))
}
