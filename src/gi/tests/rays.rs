//! Rays on the GPU against a test of every triangle, and what cones make of glass.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{Rig, add_floor, assert_near, grey};
use crate::{
    math::Random,
    scene::{AlphaMode, Light, Material, Mesh, Object, Scene, Sky, builtin::shapes},
};

/// The distance to the nearest triangle, by the plane of each and the sides of its edges.
fn nearest(scene: &Scene, origin: DVec3, direction: DVec3) -> Option<f64> {
    let mut distances = Vec::new();
    for drawable in scene.drawables() {
        for (place, triangle) in drawable
            .object
            .transforms
            .iter()
            .flat_map(|place| drawable.mesh.triangles().iter().map(move |t| (place, t)))
        {
            let [a, b, c] =
                triangle.map(|i| place.transform_point3(drawable.mesh.positions()[i as usize].into()));
            let normal = (b - a).cross(c - a);
            let distance = normal.dot(a - origin) / normal.dot(direction);
            let is_inside = |(from, to): (DVec3, DVec3)| {
                (to - from).cross(origin + direction * distance - from).dot(normal) > 0.0
            };
            distances.extend(
                (distance > 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)).then_some(distance),
            );
        }
    }
    distances.into_iter().min_by(f64::total_cmp)
}

fn mirror() -> Material {
    Material { metallic: 1.0, roughness: 0.0, ..Material::default() }
}

#[test]
fn a_ray_finds_the_nearest_of_all_triangles_as_things_come_move_deform_and_go() {
    // At the higher resolution the objects are large, and enter the hierarchy by their branches.
    [16, 256].into_iter().for_each(compare_rays);
}

fn compare_rays(resolution: u32) {
    let (mut scene, mut random) = (Scene::default(), Random::new(6));
    let place = |random: &mut Random| {
        let [scale, axis, shift] = [0; 3].map(|_| random.direction().as_dvec3());
        DAffine3::from_scale_rotation_translation(scale * 0.5, DQuat::from_scaled_axis(axis), shift * 1.3)
    };
    let points = |random: &mut Random| Vec::from_iter((0..40).map(|_| random.direction()));
    let triangles = (0..90).map(|_| [0; 3].map(|_| (random.bits() % 40) as u32)).collect();
    let soup = Mesh::new(points(&mut random), triangles).unwrap();
    let (meshes, material) = (
        [soup.clone(), shapes::sphere(1.0, 9)].map(|mesh| scene.meshes.add(mesh)),
        scene.materials.add(mirror()),
    );
    let mut objects = Vec::from_iter(
        (0..40).map(|i| scene.objects.add(Object::new(meshes[i % 2], material, place(&mut random)))),
    );
    let (mut rig, mut hits) = (Rig::new(scene, resolution, Some(0)), 0);
    for round in 0..12 {
        let chosen = random.bits() as usize % objects.len();
        match round % 4 {
            0 => rig.scene.objects.get_mut(objects[chosen]).unwrap().transforms[0] = place(&mut random),
            1 => rig.scene.objects.remove(objects.swap_remove(chosen)),
            2 => objects.extend(
                (0..round)
                    .map(|_| rig.scene.objects.add(Object::new(meshes[0], material, place(&mut random)))),
            ),
            _ => rig.scene.meshes.replace(meshes[0], soup.deformed(points(&mut random)).unwrap()),
        }
        rig.run(1);
        let rays = Vec::from_iter((0..100).map(|i| {
            (random.direction() * 1.5, if i % 5 == 0 { Vec3::AXES[i % 3] } else { random.direction() })
        }));
        let found = rig
            .ask("crossing", rays.iter().map(|&(origin, direction)| (rig.to_grid(origin), direction, 0.0)));
        for (&(origin, direction), found) in rays.iter().zip(found) {
            let found = (found.y > 0.0).then(|| f64::from(found.x) * rig.volume.statistics().voxel_size);
            match (found, nearest(&rig.scene, origin.into(), direction.into())) {
                (Some(found), Some(expected)) if (found - expected).abs() < 1e-3 => hits += 1,
                (None, None) => {}
                differing => panic!("round {round}: {differing:?}"),
            }
        }
    }
    assert!((200..1100).contains(&hits), "{hits}");
}

#[test]
fn a_scene_with_no_use_for_rays_has_no_hierarchy_until_it_gets_a_mirror() {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::ZERO, 1.0, grey(0.5));
    let mut rig = Rig::new(scene, 16, Some(0));
    assert!(!rig.volume.stages().geometry.serves_rays());
    add_floor(&mut rig.scene, Vec3::Y, 1.0, mirror());
    rig.run(1);
    let found = rig.ask("crossing", [(rig.to_grid(Vec3::Y * 0.25), Vec3::NEG_Y, 0.0)])[0];
    assert!((f64::from(found.x) * rig.volume.statistics().voxel_size - 0.25).abs() < 1e-4);
}

fn clear_glass() -> Material {
    Material { transmission: 1.0, roughness: 0.0, base_color: glam::Vec4::ONE, ..Material::default() }
}

#[test]
fn a_shadow_map_passes_less_of_a_sun_at_a_slant() {
    for cosine in [1.0f32, 0.5, 0.17] {
        let mut scene = Scene::default();
        add_floor(&mut scene, Vec3::ZERO, 0.5, grey(0.5));
        add_floor(&mut scene, Vec3::Y * 0.15, 1.9, clear_glass());
        scene
            .lights
            .add(Light::sun(Vec3::new((1.0 - cosine * cosine).sqrt(), cosine, 0.0), std::f32::consts::PI));
        let passes = 0.96 * (1.0 - (1.0 - cosine).powi(5));
        assert_near(Rig::new(scene, 64, Some(1)).leaf_under(Vec3::Y * 0.05).0, 0.5 * cosine * passes, 0.025);
    }
}

#[test]
fn cones_pass_each_face_of_a_window_once_by_its_angle_and_in_no_steps() {
    let veil =
        |alpha| Material { alpha_mode: AlphaMode::Blend, base_color: glam::Vec4::W * alpha, ..grey(0.0) };
    // Of a uniform sky, by the integral of the cosine times each face's Schlick term.
    let through_glass = |faces: i32| {
        (0..100)
            .map(|i| (i as f32 + 0.5) / 100.0)
            .map(|c| 0.02 * c * (0.96 * (1.0 - (1.0 - c).powi(5))).powi(faces))
            .sum()
    };
    for (material, faces, expected) in
        [(veil(0.1), 6, 0.9f32.powi(6)), (veil(0.99), 1, 0.01), (clear_glass(), 4, through_glass(4))]
    {
        let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
        (0..faces).for_each(|face| {
            _ = add_floor(&mut scene, Vec3::Y * (0.251 + 0.008 * face as f32), 30.0, material.clone())
        });
        let rig = Rig::new(scene, 32, Some(0));
        assert_near(rig.diffuse(Vec3::Y * 0.1, Vec3::Y), expected, if faces == 1 { 0.35 } else { 0.04 });
    }
}
