//! How many calls a frame makes, which is known without a GPU, and that a moving view compiles nothing.

use super::*;
use crate::{
    gi::{Cones, Pace, Stages, Tracer, ViewRequest, Volume, Voxels, plan_volume},
    raster::AtlasLimits,
    render::{
        RenderSettings, Renderer, Shot,
        director::{Director, Take},
    },
    scene::{
        Light, LightKind,
        builtin::{
            self,
            town::{Hour, town_of},
        },
    },
};

const FULL_HD: UVec2 = UVec2::new(1920, 1080);

fn walk(_: &mut Scene, camera: &mut Camera) {
    camera.position.x += 0.01;
    camera.rotation = glam::Quat::from_rotation_y(0.01) * camera.rotation;
}

fn move_lights(scene: &mut Scene, _: &mut Camera) {
    for id in Vec::from_iter(scene.lights.iter().map(|(id, _)| id)) {
        let light = scene.lights.get_mut(id).unwrap();
        match light.kind {
            LightKind::Directional => light.direction = light.direction.rotate_z(0.005),
            _ => light.position.x += 0.01,
        }
    }
}

fn move_an_object(scene: &mut Scene, camera: &mut Camera) {
    let (last, _) = scene.objects.iter().last().unwrap();
    scene.objects.get_mut(last).unwrap().transforms[0].translation.x += 0.01;
    walk(scene, camera);
}

/// The most dispatches and the most draws in any frame after the first few.
fn most_calls(mut scene: Scene, motion: fn(&mut Scene, &mut Camera)) -> [u32; 2] {
    let (limits, features) = (wgpu::Limits::default(), wgpu::Features::CLIP_DISTANCES);
    let voxels =
        Voxels::build(&scene, &VoxelSettings { resolution: 64, ..VoxelSettings::default() }).unwrap();
    let mut director = Director::new(AtlasLimits::new(&limits, features));
    let (mut stages, mut camera) = (Stages::new(voxels, limits, features).unwrap(), scene.cameras[0].clone());
    let each = (0..12).map(|_| {
        motion(&mut scene, &mut camera);
        stages.set_views(&[ViewRequest::new(camera.position, FULL_HD)]);
        let update =
            stages.advance(&scene, &Cones::default()).unwrap().map(|work| plan_volume(&stages, &work));
        let (settings, staging) = (&RenderSettings::default(), scene.staging);
        let view = director.plan(Take {
            stages: &stages,
            staging,
            camera: &camera,
            settings,
            seed: 0,
            size: FULL_HD,
        });
        let graphs = Vec::from_iter(update.into_iter().chain([view]));
        [graphs.iter().map(|graph| graph.dispatches()).sum(), graphs.iter().map(|graph| graph.draws()).sum()]
    });
    each.skip(3).fold([0; 2], |most, calls: [u32; 2]| [0, 1].map(|kind| most[kind].max(calls[kind])))
}

#[test]
fn a_frame_makes_few_calls_whatever_moves() {
    for (name, scene, most) in [
        ("atrium", builtin::atrium(), [48, 32]),
        ("studio", builtin::studio(), [72, 48]),
        ("town", town_of(24, Hour::Night), [72, 64]),
    ] {
        for motion in [walk, move_lights, move_an_object] {
            let calls = most_calls(scene.clone(), motion);
            assert!(
                (10..=most[0]).contains(&calls[0]) && (1..=most[1]).contains(&calls[1]),
                "{name}: {calls:?}"
            );
        }
    }
}

#[test]
fn the_calls_do_not_grow_with_the_meshes_or_the_materials() {
    let [few, many] = [10, 1000].map(|count| {
        let mut scene = Scene { cameras: vec![facing_panes()], ..Scene::default() };
        scene.lights.add(Light::sun(Vec3::ONE, 1.0));
        for number in 0..count {
            let share = number as f32 / count as f32;
            add_pane(&mut scene, -share, Material::matte(Vec3::splat(share)));
        }
        most_calls(scene, move_lights)
    });
    assert!(many[0] <= few[0] + 2 && many[1] == few[1], "{few:?} and {many:?}");
}

#[test]
fn a_view_that_does_not_wait_has_every_pipeline_from_its_first_frame() {
    let (device, queue) = (&gpu().device, &gpu().queue);
    let (tracer, mut scene) = (Tracer::new(device, queue), builtin::studio());
    let voxels =
        Voxels::build(&scene, &VoxelSettings { resolution: 16, ..VoxelSettings::default() }).unwrap();
    let (mut volume, mut renderer) =
        (Volume::new(&tracer, voxels).unwrap(), Renderer::new(&tracer, SIZE).unwrap());
    volume.set_pace(Pace { waits: false, ..Pace::default() });
    let (cones, mut settings) = (Cones::default(), RenderSettings::default());
    // It starts with nothing in view.
    let mut camera = Camera::look_at(DVec3::Y * 50.0, DVec3::new(1.0, 60.0, 0.0), 1.0);
    let counts = (0..10).map(|frame| {
        match frame {
            1 => camera = scene.cameras[0].clone(),
            4 => move_an_object(&mut scene, &mut camera),
            5 => move_lights(&mut scene, &mut camera),
            6 => settings.scale = 0.5,
            7 => camera = scene.cameras[1].clone(),
            _ => {}
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        volume.set_views(&[renderer.request(&camera, &settings)]);
        volume.update(&mut encoder, &scene, &cones).unwrap();
        renderer.render(&mut encoder, Shot::new(&scene, &volume, &camera, &settings));
        queue.submit([encoder.finish()]);
        gpu().wait().unwrap();
        tracer.pipelines().count()
    });
    let counts = Vec::from_iter(counts);
    assert!(counts[0] > 10 && counts.iter().all(|&count| count == counts[0]), "{counts:?}");
}
