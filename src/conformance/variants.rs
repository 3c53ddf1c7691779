//! Takes the renderer through everything that chooses a pipeline.

use std::sync::Arc;

use glam::{DAffine3, DVec3, UVec2, Vec3, Vec4};

use crate::{
    gi::{ConeMode, Cones, Eye, Quality, Sensor, Surfaces, Tracer, View, Volume, VoxelSettings, Voxels},
    gpu::{Gpu, Offsets, Program, graph::ImageShape, testing::gpu},
    render::{Headless, Layer, Mirrors, WhiteBalance},
    scene::{
        AlphaMode, Camera, Encoding, EnvironmentMap, Extensions, Light, Map, Maps, Material, Object, Scene,
        Sky, Texture, TextureSlot,
        builtin::{
            cornell_box, shapes,
            town::{Hour, town_of},
        },
    },
    study::{Survey, Year},
};

pub fn make_every_pipeline() {
    let gpu = gpu();
    let (plain, mut varied) = (cornell_box(), with_every_material_and_light());
    let mut camera = plain.cameras[0].clone();
    let voxels = VoxelSettings { resolution: 32, ..VoxelSettings::default() };
    let mut headless = Headless::on(gpu.clone(), &plain, UVec2::splat(32), &voxels, None).unwrap();

    for mode in [ConeMode::Walked, ConeMode::Classic] {
        for subdivision in [true, false] {
            (headless.cones.mode, headless.cones.subdivision) = (mode, subdivision);
            through_the_layers(&mut headless, &plain, &mut camera);
        }
    }
    for quality in [Quality::Low, Quality::Medium, Quality::High, Quality::Reference] {
        headless.cones = Cones { aperture: 60.0, bounces: Some(2), ..quality.into() };
        headless.settings = Default::default();
        headless.render(&plain, &camera, 2).unwrap();
    }
    // A lens, before paper.
    let mut staged = plain.clone();
    (staged.staging.backdrop, staged.staging.white) = (Some(Vec3::ONE), Vec3::ONE);
    headless.render(&staged, &camera, 2).unwrap();
    let settings = &mut headless.settings;
    (settings.white_balance, settings.f_number, settings.bloom) = (WhiteBalance::Auto, Some(1.0), 0.1);
    headless.render(&staged, &camera, 2).unwrap();
    headless.settings = Default::default();
    // A settled picture is shown again in another way.
    (headless.cones, headless.settings.layer) = (voxels.quality.into(), Layer::Depth);
    while !headless.renderer().is_settled() {
        headless.frame(&plain, &camera).unwrap();
    }
    headless.settings.compensation = 1.0;
    headless.frame(&plain, &camera).unwrap();
    through_the_layers(&mut headless, &varied, &mut camera);

    // An object that is added, stands, moves and deforms, at the full size and upsampled.
    headless.settings = Default::default();
    let block = varied.add(shapes::cuboid(Vec3::splat(0.1)), Material::default(), DAffine3::IDENTITY);
    for scale in [0.5, 1.0] {
        headless.settings.scale = scale;
        headless.render(&varied, &camera, 2).unwrap();
        camera.position.x += 1e-3;
        headless.frame(&varied, &camera).unwrap();
        varied.objects.get_mut(block).unwrap().transforms[0].translation.y += 0.2;
        headless.frame(&varied, &camera).unwrap();
        let mesh = varied.objects.get(block).unwrap().mesh;
        varied.meshes.replace(mesh, shapes::cuboid(Vec3::splat(0.15 * scale)));
        headless.frame(&varied, &camera).unwrap();
    }

    // Regions that change their level, and more lamps than there are shadow maps.
    let mut town = town_of(8, Hour::Night);
    for step in 0..300 {
        town.lights.add(Light::point(DVec3::new(0.2 * f64::from(step), 3.0, -2.0), 1.0));
    }
    headless.start_over(&town).unwrap();
    for camera in &town.cameras {
        headless.render(&town, camera, 8).unwrap();
    }

    // Sensors among those lamps and beside an emitter, and the meter under the pointer.
    let sensors = [Sensor { position: DVec3::new(0.0, 1.0, 0.5), direction: Vec3::Y }];
    let mut lamps = plain.clone();
    town.lights.iter().for_each(|(_, light)| _ = lamps.lights.add(light.clone()));
    let (voxels, cones) = (
        VoxelSettings { resolution: 16, quality: Quality::Low, ..voxels },
        Cones { bounces: Some(0), ..Cones::default() },
    );
    let survey = Survey { scene: &lamps, sensors: &sensors, voxels: &voxels, cones: &cones, noise: 0.2 };
    pollster::block_on(survey.run(gpu, |_| std::ops::ControlFlow::Continue(()))).unwrap();
    let climate = &Arc::new(crate::daylight::steady_wea(100, 100));
    let year = Year {
        scene: &varied,
        sensors: &sensors,
        climate,
        north: 0.0,
        ground: 0.2,
        cones: &cones,
        noise: 0.2,
    };
    pollster::block_on(year.run(gpu, |_| std::ops::ControlFlow::Continue(()))).unwrap();
    assert!(headless.spot_reading(glam::Vec2::splat(0.5)).is_none());
    headless.frame(&town, &town.cameras[0]).unwrap();
    headless.spot_reading(glam::Vec2::splat(0.5)).unwrap();

    // The presets whose cones begin as rays.
    let exact = VoxelSettings { quality: Quality::High, ..voxels.clone() };
    let mut crowded = varied.clone();
    town.lights.iter().for_each(|(_, light)| _ = crowded.lights.add(light.clone()));
    Headless::on(gpu.clone(), &crowded, UVec2::splat(32), &exact, None)
        .unwrap()
        .frame(&crowded, &camera)
        .unwrap();
    as_a_host(&plain, &voxels);
    as_a_host(&varied, &voxels);
    // With the optional features, the maps of several lights are drawn at once.
    let mut headless =
        Headless::on(Gpu::headless().unwrap(), &varied, UVec2::splat(32), &voxels, None).unwrap();
    headless.frame(&varied, &camera).unwrap();
    gpu.check().unwrap();
}

/// A view with results of floats, and the functions for a host's own shaders.
fn as_a_host(scene: &Scene, voxels: &VoxelSettings) {
    let (device, size) = (&gpu().device, UVec2::splat(8));
    let tracer = Tracer::new(device, &gpu().queue);
    let mut volume = Volume::new(&tracer, Voxels::build(scene, voxels).unwrap()).unwrap();
    let [depth, color] = [wgpu::TextureFormat::Depth32Float, wgpu::TextureFormat::Rgba16Float]
        .map(|format| ImageShape::new(size, format).create(device, "host"));
    let mut encoder = device.create_command_encoder(&Default::default());
    volume.update(&mut encoder, scene, &Cones::default()).unwrap();
    let eye = Eye::new(DAffine3::IDENTITY, glam::Mat4::IDENTITY);
    let (view, surfaces) = (&mut View::new(&tracer, size), Surfaces::new(&depth, &color, &color));
    Mirrors::new(&tracer).trace(&mut encoder, view, &volume, &eye, surfaces, Some(surfaces));
    Program::new(device, "Tracer::wgsl", &Tracer::wgsl(0), &[], Offsets::Fixed);
}

/// Each layer for a still frame and for a moving one, with and without squares.
fn through_the_layers(headless: &mut Headless, scene: &Scene, camera: &mut Camera) {
    for &layer in Layer::ALL {
        for squares in [false, true] {
            (headless.settings.layer, headless.settings.squares) = (layer, squares);
            headless.render(scene, camera, 2).unwrap();
            camera.position.x += 1e-3;
            headless.frame(scene, camera).unwrap();
        }
    }
}

/// Each kind of alpha twice: bare and one-sided, then mirrored and with every texture. Pipelines
/// for the combinations in between differ only in which of the same branches they keep.
fn with_every_material_and_light() -> Scene {
    let mut scene = cornell_box();
    let image = Texture::new(UVec2::ONE, vec![[128, 128, 255, 200]], Encoding::Linear).unwrap();
    let plain = TextureSlot::from(scene.textures.add(image));
    let slot = Some(plain);
    let mesh = scene.meshes.add(shapes::cuboid(Vec3::splat(0.08)));
    let mut maps = Maps::default();
    for (map, turns) in Map::ALL.into_iter().zip(0u8..) {
        maps.insert(map, TextureSlot { transform: glam::Affine2::from_angle(turns.into()), ..plain });
    }
    let kinds = [
        Material { roughness: 0.2, metallic: 1.0, ..Material::default() },
        Material { unlit: true, ..Material::default() },
        Material { alpha_mode: AlphaMode::Mask(0.5), ..Material::default() },
        Material { alpha_mode: AlphaMode::Blend, base_color: Vec4::splat(0.5), ..Material::default() },
        Material {
            transmission: 0.9,
            extensions: Extensions { thickness: 0.1, dispersion: 1.0, ..Extensions::default() },
            ..Material::default()
        },
        Material {
            maps,
            extensions: Extensions { clearcoat: 1.0, ..Extensions::default() },
            ..Material::default()
        },
    ];
    for (kind, column) in kinds.into_iter().zip(-2..) {
        let textured = Material {
            base_color_texture: slot,
            metallic_roughness_texture: slot,
            normal_texture: slot,
            emission_texture: slot,
            emission: Vec3::ONE,
            ..kind.clone()
        };
        for (material, side) in [(Material { double_sided: false, ..kind }, 1.0), (textured, -1.0)] {
            let place =
                DAffine3::from_translation(DVec3::new(0.3 * f64::from(column), 1.0 + 0.2 * side, 0.8));
            let mirror = DAffine3::from_scale(DVec3::new(side, 1.0, 1.0));
            scene.objects.add(Object::new(mesh, scene.materials.add(material), place * mirror));
        }
    }
    let lamp = DVec3::new(0.0, 1.7, 0.5);
    for light in [
        Light::sun(Vec3::ONE, 100.0),
        Light::point(lamp, 100.0),
        Light::spot(lamp, Vec3::NEG_Y, 100.0, 0.3, 0.6),
    ] {
        scene.lights.add(light);
    }
    scene.sky = Sky::Map(Arc::new(EnvironmentMap::new(UVec2::new(4, 2), vec![Vec3::ONE; 8]).unwrap()));
    scene
}
