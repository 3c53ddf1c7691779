//! The Cornell box through Bevy, against voxcone's own renderer.

use std::f32::consts::PI;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_voxcone::{
    Voxcone,
    voxcone::{
        gi::VoxelSettings,
        glam::{self, DVec3},
        render::{Headless, Layer},
        scene::{self, Light, Scene, builtin},
    },
};

use crate::stage::{Picture, Stage, matte, on_stage};

const SIZE: UVec2 = UVec2::splat(96);
const BLOCK: UVec2 = UVec2::splat(8);
/// As in `voxcone render`.
const FRAMES: u32 = 32;
const TOLERANCE: f32 = 0.1;
/// Its bounces are about as bright as the panel's light.
const CANDELA: f32 = 600.0;

fn vector(vector: glam::Vec3) -> Vec3 {
    vector.to_array().into()
}

fn spawn_object(stage: &mut Stage, scene: &Scene, object: &scene::Object) -> Entity {
    let (mesh, material) =
        (scene.meshes.get(object.mesh).unwrap(), scene.materials.get(object.material).unwrap());
    let positions = Vec::from_iter(mesh.positions().iter().copied().map(vector));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_indices(Indices::U32(mesh.triangles().concat()))
        .with_duplicated_vertices()
        .with_computed_flat_normals();
    let material = StandardMaterial {
        emissive: LinearRgba::from_vec3(vector(material.emission)),
        emissive_exposure_weight: 1.0,
        ..matte(vector(material.base_color.truncate()))
    };
    let matrix = Mat4::from_cols_array(&glam::DMat4::from(object.transforms[0]).as_mat4().to_cols_array());
    stage.object(mesh, material, Transform::from_matrix(matrix))
}

/// The sum of the differences, over blocks and channels, as a share of the reference's sum.
fn error(picture: &Picture, reference: &Picture, block: UVec2) -> f32 {
    let blocks = SIZE / block;
    let corners = (0..blocks.element_product()).map(|i| UVec2::new(i % blocks.x, i / blocks.x) * block);
    let difference: Vec3 =
        corners.map(|corner| (picture.mean(corner, block) - reference.mean(corner, block)).abs()).sum();
    difference.element_sum() / (reference.whole().element_sum() * blocks.element_product() as f32)
}

fn reference(headless: &mut Headless, scene: &Scene) -> Picture {
    let picture = headless.render(scene, &scene.cameras[0], FRAMES).unwrap();
    Picture { size: SIZE, pixels: picture.linear.into_iter().map(vector).collect() }
}

/// What the traced camera shows, less what one without ambient light does.
fn bounced(stage: &mut Stage, [traced, direct]: &[Handle<Image>; 2], direct_camera: Entity) -> Picture {
    let mut picture = stage.settled(traced);
    stage.entity(direct_camera).get_mut::<Camera>().unwrap().is_active = true;
    stage.frames(3);
    picture.pixels.iter_mut().zip(stage.picture(direct).pixels).for_each(|(all, direct)| *all -= direct);
    stage.entity(direct_camera).get_mut::<Camera>().unwrap().is_active = false;
    picture
}

fn check(moment: &str, picture: &Picture, reference: &Picture) {
    let [whole, blocks, pixels] = [SIZE, BLOCK, UVec2::ONE].map(|block| error(picture, reference, block));
    let percent = |share: f32| format!("{:.1}%", 100.0 * share);
    println!(
        "{moment}: off by {} in all, {} by blocks, {} by pixels",
        percent(whole),
        percent(blocks),
        percent(pixels)
    );
    assert!(whole < TOLERANCE && blocks < TOLERANCE && pixels < TOLERANCE);
}

#[test]
fn the_bounced_light_is_voxcone_s_own_before_and_after_things_move() {
    on_stage(|stage| {
        let mut scene = builtin::cornell_box();
        let bulb = scene.lights.add(Light::point(DVec3::new(-0.5, 1.5, 0.5), CANDELA));
        let objects = Vec::from_iter(
            scene.objects.iter().map(|(id, object)| (id, spawn_object(stage, &scene, object))),
        );
        let light = PointLight { intensity: 4.0 * PI * CANDELA, shadow_maps_enabled: true, ..default() };
        let bulb_entity = stage.spawn((light, Transform::from_xyz(-0.5, 1.5, 0.5)));
        let targets = [(); 2].map(|()| stage.target(SIZE));
        let [_, direct] =
            targets.each_ref().map(|target| stage.camera(target, 39.0, Transform::from_xyz(0.0, 1.0, 3.8)));
        stage.entity(direct).remove::<Voxcone>().get_mut::<Camera>().unwrap().is_active = false;

        let mut headless = Headless::new(&scene, SIZE.to_array().into(), &VoxelSettings::default()).unwrap();
        headless.settings.layer = Layer::Indirect;
        let before = reference(&mut headless, &scene);
        check("at rest", &bounced(stage, &targets, direct), &before);

        for (name, step) in [("Short block", Vec3::new(-0.8, 0.0, 0.2)), ("Lamp", Vec3::new(0.55, 0.0, -0.5))]
        {
            let &(id, entity) =
                objects.iter().find(|(id, _)| scene.objects.get(*id).unwrap().name == name).unwrap();
            scene.objects.get_mut(id).unwrap().transforms[0].translation +=
                DVec3::from(step.as_dvec3().to_array());
            stage.entity(entity).get_mut::<Transform>().unwrap().translation += step;
        }
        scene.lights.get_mut(bulb).unwrap().position = DVec3::new(0.6, 0.6, -0.2);
        stage.entity(bulb_entity).insert(Transform::from_xyz(0.6, 0.6, -0.2));
        headless.start_over(&scene).unwrap();
        let after = reference(&mut headless, &scene);
        assert!(error(&before, &after, BLOCK) > 2.0 * TOLERANCE, "light that stayed as it was must fail");
        check("after moving", &bounced(stage, &targets, direct), &after);
    });
}
