//! The light follows the ECS.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{NoFrustumCulling, RenderLayers},
    ecs::entity_disabling::Disabled,
    mesh::{
        VertexAttributeValues,
        morph::{MeshMorphWeights, MorphAttributes},
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_voxcone::{NotVoxelized, VoxelMaterial};

use crate::{
    stage::{EXPOSURE, matte, on_stage},
    yard::{SKY, Yard, overhead, roof, roof_share, shaded},
};

type Switch = fn(EntityWorldMut, bool);

#[test]
fn a_roof_shades_the_floor_while_it_is_there() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        yard.expect(stage, "open", Vec3::ONE);
        let roof = stage.object(roof(), matte(Vec3::ZERO), overhead());
        yard.expect(stage, "spawned", shaded());
        let switches: [(&str, Switch); 4] = [
            ("hidden", |mut roof, on| {
                _ = roof.insert(if on { Visibility::Hidden } else { Visibility::Visible })
            }),
            ("on another layer", |mut roof, on| _ = roof.insert(RenderLayers::layer(on.into()))),
            ("not voxelized", |mut roof, on| {
                _ = if on { roof.insert(NotVoxelized) } else { roof.remove::<NotVoxelized>() }
            }),
            ("disabled", |mut roof, on| {
                _ = if on { roof.insert(Disabled) } else { roof.remove::<Disabled>() }
            }),
        ];
        for (what, switch) in switches {
            switch(stage.entity(roof), true);
            yard.expect(stage, what, Vec3::ONE);
            switch(stage.entity(roof), false);
            yard.expect(stage, "back", shaded());
        }
        stage.entity(roof).despawn();
        yard.expect(stage, "despawned", Vec3::ONE);
    });
}

#[test]
fn assets_count_once_they_come_and_when_they_change() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        let mesh = stage.assets::<Mesh>().reserve_handle();
        let material = stage.assets::<StandardMaterial>().reserve_handle();
        let image = stage.assets::<Image>().reserve_handle();
        stage.spawn((Mesh3d(mesh.clone()), VoxelMaterial(material.clone()), overhead(), Visibility::Visible));
        yard.expect(stage, "nothing loaded", Vec3::ONE);

        let mut shape = roof();
        shape.asset_usage = RenderAssetUsages::RENDER_WORLD;
        stage.assets().insert(&mesh, shape).unwrap();
        // As bright as the sky, in the units of the picture.
        let emissive = LinearRgba::WHITE * SKY * EXPOSURE.exposure();
        let glowing =
            StandardMaterial { emissive, emissive_texture: Some(image.clone()), ..matte(Vec3::ZERO) };
        stage.assets().insert(&material, glowing).unwrap();
        yard.expect(stage, "no texture yet", Vec3::ONE);

        // In sRGB 188 is a half.
        for (texel, glow) in [([255, 188, 0, 255], Vec3::new(1.0, 0.5, 0.0)), ([0, 0, 255, 255], Vec3::Z)] {
            let size = Extent3d { width: 300, height: 5, depth_or_array_layers: 1 };
            let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
            stage
                .assets()
                .insert(&image, Image::new_fill(size, TextureDimension::D2, &texel, format, usage))
                .unwrap();
            yard.expect(stage, "textured", shaded() + glow * roof_share());
        }
        stage.assets().insert(&material, matte(Vec3::ZERO)).unwrap();
        yard.expect(stage, "another material", shaded());
        stage.assets().insert(&mesh, roof().translated_by(Vec3::X * 7.0)).unwrap();
        yard.expect(stage, "another mesh", Vec3::ONE);
    });
}

#[test]
fn joints_and_morph_targets_move_the_voxels() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        let away = Vec3::X * 7.0;
        let mesh = roof()
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]),
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4])
            .with_morph_targets(vec![MorphAttributes::new(-away, Vec3::ZERO, Vec3::ZERO); 4]);
        let (roof, joint) = (
            stage.object(mesh, matte(Vec3::ZERO), Transform::from_translation(away)),
            stage.spawn(overhead()),
        );
        let inverse_bindposes = stage.add(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY]));
        let weights = |weight| MeshMorphWeights::Value { weights: vec![weight] };
        stage.entity(roof).insert((
            SkinnedMesh { inverse_bindposes, joints: vec![joint] },
            weights(0.0),
            NoFrustumCulling,
        ));
        yard.expect(stage, "at its joint", shaded());
        stage.entity(joint).insert(Transform::from_translation(Vec3::Y + away));
        yard.expect(stage, "carried away", Vec3::ONE);
        stage.entity(roof).insert(weights(1.0));
        yard.expect(stage, "morphed back", shaded());
    });
}
