use glam::{Affine2, Vec2, Vec3};

use super::textures;
use crate::scene::{Id, Material, Scene, Texture, TextureSlot, Wrap};

/// Everything that the atrium is made of.
pub struct Materials {
    pub tiles: Id<Material>,
    pub masonry: Id<Material>,
    pub plaster: Id<Material>,
    pub trim: Id<Material>,
    pub marble: Id<Material>,
    pub terracotta: Id<Material>,
    pub wood: Id<Material>,
    pub leaves: Id<Material>,
    pub iron: Id<Material>,
    pub brass: Id<Material>,
    pub glow: Id<Material>,
    /// Red, blue, green and gold.
    pub cloth: [Id<Material>; 4],
}

impl Materials {
    pub fn add_to(scene: &mut Scene) -> Self {
        let Scene { textures: images, materials, .. } = scene;
        let mut image = |texture: Texture, transform| TextureSlot { transform, ..images.add(texture).into() };
        let mut add = |name: &str, material| materials.add(Material { name: name.into(), ..material });
        let textured = |slot, material| Material { base_color_texture: Some(slot), ..material };

        // The shapes' texture coordinates are in metres.
        let diagonal =
            Affine2::from_scale_angle_translation(Vec2::splat(0.3), 45.0_f32.to_radians(), Vec2::ZERO);
        let tiles = image(textures::tiles(), diagonal);
        let masonry = image(textures::masonry(), Affine2::from_scale(Vec2::splat(1.0 / super::plan::BAY)));
        let dyes = [
            ("Red cloth", Vec3::new(0.72, 0.035, 0.03)),
            ("Blue cloth", Vec3::new(0.03, 0.16, 0.62)),
            ("Green cloth", Vec3::new(0.04, 0.42, 0.13)),
            ("Gold cloth", Vec3::new(0.85, 0.45, 0.04)),
        ];
        Self {
            tiles: add("Polished tiles", textured(tiles, solid([1.0; 3], 0.2))),
            masonry: add("Masonry", textured(masonry, solid([1.0; 3], 0.9))),
            plaster: add("Plaster", solid([0.72, 0.66, 0.57], 1.0)),
            trim: add("Limestone", solid([0.7, 0.66, 0.58], 0.8)),
            marble: add("Marble", solid([0.74, 0.72, 0.68], 0.45)),
            terracotta: add("Terracotta", solid([0.52, 0.17, 0.07], 0.8)),
            wood: add("Wood", solid([0.2, 0.1, 0.045], 0.7)),
            leaves: add("Leaves", Material { double_sided: true, ..solid([0.07, 0.22, 0.035], 0.6) }),
            iron: add("Iron", solid([0.05, 0.04, 0.035], 0.5)),
            brass: add("Brass", Material { metallic: 1.0, ..solid([0.93, 0.7, 0.32], 0.28) }),
            glow: add(
                "Glowing glass",
                Material { emission: Vec3::new(60_000.0, 30_000.0, 9000.0), ..solid([0.5; 3], 0.5) },
            ),
            cloth: dyes.map(|(name, dye)| {
                let slot =
                    TextureSlot { wrap: [Wrap::Clamp; 2], ..image(textures::cloth(dye), Affine2::IDENTITY) };
                add(name, textured(slot, Material::matte(Vec3::ONE)))
            }),
        }
    }
}

/// The surface of a closed shape, whose back is never seen.
fn solid(color: [f32; 3], roughness: f32) -> Material {
    Material {
        base_color: Vec3::from(color).extend(1.0),
        roughness,
        double_sided: false,
        ..Material::default()
    }
}
