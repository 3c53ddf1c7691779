//! The hierarchies against testing every triangle.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{ALBEDO, assert_near, origin};
use crate::{
    math::{Random, bvh::Ray},
    render::Layer,
    scene::{
        Material, Mesh, Scene,
        builtin::shapes,
        world::{self, World},
    },
};

#[test]
fn the_nearest_hit_is_that_of_all_triangles() {
    let (mut scene, mut random) = (Scene::default(), Random::new(1));
    // Some triangles have no area, and many are the same one.
    let positions: Vec<_> = (0..40).map(|_| random.direction()).collect();
    let triangles =
        (0..60).map(|_| [0; 3].map(|_| (random.bits() % 40) as u32)).chain([[0, 1, 2]; 9]).collect();
    let soup = scene.add(Mesh::new(positions, triangles).unwrap(), Material::default(), DAffine3::IDENTITY);
    let places = (0..30).map(|_| {
        let [scale, axis, shift] = [0; 3].map(|_| random.direction().as_dvec3());
        DAffine3::from_scale_rotation_translation(scale * 2.0, DQuat::from_scaled_axis(axis), shift * 3.0)
    });
    scene.objects.get_mut(soup).unwrap().transforms = places.collect();

    let (world, drawable) = (World::new(&scene), scene.drawable(soup).unwrap());
    let mut hits = 0;
    for case in 0..400 {
        let direction = if case % 4 == 0 { Vec3::AXES[case % 3] } else { random.direction() }.as_dvec3();
        let ray = Ray { origin: random.direction().as_dvec3() * 2.0, direction };
        let every = drawable.object.transforms.iter().flat_map(|place| {
            (0..drawable.mesh.triangles().len()).filter_map(|triangle| {
                let corners =
                    world::corners(drawable.mesh, triangle).map(|corner| place.transform_point3(corner));
                world::intersect(ray, corners).map(|(distance, _)| distance)
            })
        });
        match (world.nearest(ray, f64::INFINITY, |_| true), every.min_by(f64::total_cmp)) {
            (Some(hit), Some(distance)) if (hit.distance - distance).abs() < 1e-9 => hits += 1,
            (None, None) => {}
            differing => panic!("case {case}: {differing:?}"),
        }
    }
    assert!((100..390).contains(&hits), "{hits}");
}

#[test]
fn a_copy_that_is_squashed_flat_is_seen_and_one_with_no_area_is_not() {
    let albedo = |scale: DVec3| {
        let mut scene = Scene::default();
        scene.add(shapes::cuboid(Vec3::ONE), Material::matte(ALBEDO), DAffine3::from_scale(scale));
        origin(&scene, Layer::Albedo, 1)
    };
    assert_near(albedo(DVec3::new(1.0, 0.0, 1.0)), ALBEDO, 1e-6);
    assert_eq!([DVec3::X, DVec3::ZERO, DVec3::NAN].map(albedo), [Vec3::ZERO; 3]);
    assert_eq!(origin(&Scene::default(), Layer::Final, 1), Vec3::ZERO);
}
