use std::{f32::consts::PI, ops::ControlFlow};

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};

use super::{job::bake_on, reflections, *};
use crate::{
    gi::Quality,
    gpu::testing::gpu,
    io::Model,
    math::bvh::Ray,
    scene::{
        Animation, Camera, Clip, Light, Material, Mesh, Object, Scene, Sky, UvSet,
        animation::{Channel, Placement, Rig},
        builtin::shapes,
        world::World,
    },
};

fn quick(density: f32) -> BakeSettings {
    let mut settings = BakeSettings::default();
    (settings.voxels.resolution, settings.voxels.quality) = (32, Quality::Low);
    (settings.maps.density, settings.maps.paths, settings.maps.probe_spacing) =
        (Some(density), Some(64), Some(1.0));
    settings
}

fn try_model(model: &Model, settings: &BakeSettings) -> Result<Baked, BakeError> {
    pollster::block_on(bake_on(gpu(), model.into(), settings, |_| ControlFlow::Continue(())))
}

fn baked(scene: &Scene, settings: &BakeSettings) -> Baked {
    try_model(&Model { scene: scene.clone(), ..Model::default() }, settings).unwrap()
}

/// What the lightmaps show on the first front that a ray meets.
fn seen(baked: &Baked, origin: DVec3, direction: DVec3) -> Vec3 {
    let world = World::new(&baked.export.scene);
    let faces = |spot: crate::scene::world::Spot| {
        let instance = &world.instances[spot.instance];
        let corners = crate::scene::world::corners(instance.drawable.mesh, spot.triangle)
            .map(|corner| instance.world_from_mesh.transform_point3(corner));
        geometry::area_vector(corners, &instance.world_from_mesh).dot(direction) < 0.0
    };
    let spot = world.nearest(Ray { origin, direction }, f64::INFINITY, faces).unwrap().spot;
    let instance = &world.instances[spot.instance];
    baked.mapped_lux(instance.drawable.id, instance.copy, spot.triangle, spot.weights.as_vec3()).unwrap()
}

fn on_floor(baked: &Baked, x: f64, z: f64) -> f32 {
    seen(baked, DVec3::new(x, 1e-3, z), DVec3::NEG_Y).y
}

fn floor(half: f32) -> Mesh {
    shapes::quad(
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z) * half),
    )
}

fn black() -> Material {
    Material::matte(Vec3::ZERO)
}

fn under_the_sky() -> Scene {
    Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() }
}

fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

#[test]
fn a_furnace_is_even_on_its_maps_and_its_probes_whichever_way_its_faces_look() {
    let mut scene = Scene::default();
    let glowing = Material { emission: Vec3::ONE, ..Material::matte(Vec3::splat(0.5)) };
    scene.add(shapes::cuboid(Vec3::splat(1.5)), glowing.clone(), DAffine3::IDENTITY);
    scene.add(shapes::cuboid(Vec3::splat(0.4)), glowing, DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0)));
    let baked = baked(&scene, &quick(6.0));
    // The room has both its sides, and the block only its outside.
    assert_eq!(baked.export.scene.triangle_count(), 36);
    for way in
        geometry::fibonacci_points(60).map(|u| geometry::direction_around(Vec3::Y, 1.0 - 2.0 * u.y, u.x))
    {
        let found = [
            seen(&baked, way.as_dvec3(), way.as_dvec3()),
            seen(&baked, way.as_dvec3(), -way.as_dvec3()),
            baked.probed_lux(way.as_dvec3() * 0.2, way),
        ];
        assert!(found.iter().all(|lux| (lux.y / (2.0 * PI) - 1.0).abs() < 0.06), "{found:?} along {way}");
    }
}

#[test]
fn no_light_passes_under_a_wall_of_no_thickness() {
    for copies in [1, 2] {
        let mut scene = under_the_sky();
        let ground = scene.add(floor(2.0), black(), DAffine3::IDENTITY);
        // A mesh that has copies cannot be cut.
        scene.objects.get_mut(ground).unwrap().transforms.extend((1..copies).map(|_| at(5.0, 0.0, 0.0)));
        let turn = DAffine3::from_rotation_y(0.4);
        scene.add(shapes::cuboid(Vec3::ONE), black(), turn);
        // Without it, nothing could see into so small a box, and it would count as a solid.
        scene.cameras.push(Camera::look_at(DVec3::Y * 0.5, DVec3::X, 1.0));
        let baked = baked(&scene, &quick(8.0));
        for along in (-9..=9).map(|step| f64::from(step) / 10.0) {
            let [inside, outside] =
                [0.995, 1.005].map(|across| turn.transform_point3(DVec3::new(across, 0.0, along)));
            assert!(on_floor(&baked, inside.x, inside.z) < 0.01, "{copies} at {along}");
            assert!(copies > 1 || on_floor(&baked, outside.x, outside.z) > 0.4 * PI, "{along}");
        }
    }
}

#[test]
fn a_post_and_a_rug_leave_no_dark_rim() {
    let mut scene = under_the_sky();
    scene.add(floor(2.0), black(), DAffine3::IDENTITY);
    scene.add(shapes::cuboid(Vec3::splat(0.21)), black(), at(-1.0, 0.0, 0.0));
    scene.add(floor(0.43), black(), at(1.0, 0.003, 0.0));
    let baked = baked(&scene, &quick(8.0));
    for along in (-4..=4).map(|step| f64::from(step) / 20.0) {
        let [post, rug] = [-0.785, 0.565].map(|x| on_floor(&baked, x, along) / PI);
        assert!(post > 0.5 && rug > 0.9, "{post} and {rug} at {along}");
    }
}

#[test]
fn a_wide_block_that_stands_askew_leaves_no_dark_rim() {
    let (mut scene, turn) = (under_the_sky(), DAffine3::from_rotation_y(0.4));
    scene.add(floor(2.0), black(), DAffine3::IDENTITY);
    let solid = Material { double_sided: false, ..black() };
    scene.add(shapes::cuboid(Vec3::splat(0.7)), solid, turn * at(0.0, 0.7, 0.0));
    let baked = baked(&scene, &quick(8.0));
    for along in (-30..=30).map(|step| f64::from(step) / 50.0) {
        let beside = turn.transform_point3(DVec3::new(0.702, 0.0, along));
        assert!(on_floor(&baked, beside.x, beside.z) > 0.45 * PI, "{along}");
    }
}

#[test]
fn a_ledge_that_is_pushed_through_a_hollow_wall_has_no_dark_rim() {
    let mut scene = under_the_sky();
    // So large a box counts as a room. The ledge is too short to be cut, and reaches two texels into it.
    scene.add(shapes::cuboid(Vec3::splat(2.0)), black(), at(-2.16, 0.0, 0.0));
    scene.add(floor(0.4), Material { double_sided: false, ..black() }, DAffine3::IDENTITY);
    let baked = baked(&scene, &quick(8.0));
    for along in (-7..=7).map(|step| f64::from(step) / 20.0) {
        assert!(on_floor(&baked, -0.155, along) > 0.4 * PI, "{along}");
    }
}

#[test]
fn copies_share_a_mesh_and_meet_without_a_seam_on_as_many_maps_as_they_need() {
    let mut scene = Scene::default();
    let tiles = scene.add(floor(1.0), Material { double_sided: false, ..black() }, DAffine3::IDENTITY);
    scene.objects.get_mut(tiles).unwrap().transforms =
        (0..4).map(|step| at(2.0 * f64::from(step), 0.0, 0.0)).collect();
    scene.lights.add(Light::point(DVec3::new(0.0, 1.5, 0.0), 10.0));
    let mut settings = quick(20.0);
    (settings.maps.direct, settings.maps.size) = (true, 64);
    let baked = baked(&scene, &settings);
    let objects = Vec::from_iter(baked.export.scene.drawables().map(|own| own.object.transforms.len()));
    assert_eq!((objects, baked.lightmaps().len(), baked.lightmaps()[0].size), (vec![4], 4, UVec2::splat(64)));
    for (x, z) in [(1.0, -0.71), (1.0, 0.33), (3.0, 0.1)] {
        let [left, right] = [-1e-5, 1e-5].map(|step| on_floor(&baked, x + step, z));
        let expected = 15.0 / DVec3::new(x, 1.5, z).length().powi(3) as f32;
        assert!(
            (left / right - 1.0).abs() < 0.002 && (left / expected - 1.0).abs() < 0.02,
            "{left} and {right} for {expected}"
        );
    }
}

#[test]
fn own_coordinates_are_kept_unless_they_overlap_or_leave_their_square() {
    let square = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    for (uvs, is_kept) in [
        (square.map(|uv| uv * 0.7 + 0.1), true),
        (square.map(|uv| uv * 3.0), false),
        ([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::X], false),
    ] {
        let mut scene = under_the_sky();
        let sheet = Mesh::new(
            square.map(|corner| Vec3::new(corner.y, 0.0, corner.x)).into(),
            vec![[0, 1, 2], [0, 2, 3]],
        )
        .unwrap();
        scene.add(sheet.with_uvs(UvSet::Second, uvs.into()).unwrap(), black(), DAffine3::IDENTITY);
        let baked = baked(&scene, &quick(8.0));
        assert!(baked.uvs.values().all(|found| (*found == uvs) == is_kept), "{uvs:?}");
        assert!((on_floor(&baked, 0.01, 0.99) / PI - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_vast_ground_takes_few_texels_from_what_stands_on_it() {
    let density = |half| {
        let mut scene = under_the_sky();
        scene.add(floor(half), black(), DAffine3::IDENTITY);
        scene.add(shapes::cuboid(Vec3::splat(0.5)), black(), at(0.0, 0.5, 0.0));
        let mut settings = quick(1.0);
        (settings.maps.density, settings.maps.paths) = (None, Some(32));
        let baked = baked(&scene, &settings);
        assert!(
            on_floor(&baked, 0.51, 0.0) < 0.7 * PI
                && on_floor(&baked, 0.99 * f64::from(half), 0.0) > 0.9 * PI
        );
        (baked.density(), baked.lightmaps()[0].lux.len())
    };
    let [small, vast] = [2.0, 2000.0].map(density);
    assert!(vast.0 > 0.5 * small.0 && vast.1 < 16 * small.1, "{small:?} and {vast:?}");
}

#[test]
fn what_moves_gets_probes_along_its_way_and_leaves_no_shadow() {
    let (mut scene, mut rig) = (under_the_sky(), Rig::default());
    scene.add(floor(1.0), black(), DAffine3::IDENTITY);
    let (node, lid) = (
        rig.add_node(None, Placement::Matrix(at(0.0, 0.3, 0.0))),
        scene.add(floor(1.0), black(), DAffine3::IDENTITY),
    );
    rig.attach_object(&mut scene, node, lid);
    let rising = Clip::new("Up", vec![Channel::translation(node, [(0.0, Vec3::Y), (1.0, Vec3::Y * 5.0)])]);
    let baked = try_model(
        &Model { scene, animation: Animation::new(rig, vec![rising]), ..Model::default() },
        &quick(4.0),
    )
    .unwrap();
    assert!(
        baked.export.scene.objects.get(lid).is_some()
            && !baked.rects.contains_key(&lid)
            && baked.grid.bounds.max.y >= 5.0
    );
    assert!((on_floor(&baked, 0.0, 0.0) / PI - 1.0).abs() < 0.01);
    assert!((baked.probed_lux(DVec3::Y * 4.5, Vec3::Y).y / PI - 1.0).abs() < 0.03);
}

#[test]
fn a_reflection_sees_each_thing_where_it_is_and_keeps_its_light_when_blurred() {
    let mut scene = under_the_sky();
    for (place, emission) in [(DVec3::X, Vec3::X), (DVec3::Y, Vec3::Y), (DVec3::NEG_Z, Vec3::Z)] {
        scene.add(
            shapes::cuboid(Vec3::splat(0.3)),
            Material { emission: emission * 5.0, ..black() },
            DAffine3::from_translation(place),
        );
    }
    let levels =
        &baked(&scene, &BakeSettings { reflections: vec![DVec3::ZERO], ..quick(2.0) }).reflections[0].levels;
    for (way, expected) in [
        (Vec3::X, Vec3::X * 5.0),
        (Vec3::Y, Vec3::Y * 5.0),
        (Vec3::NEG_Z, Vec3::Z * 5.0),
        (Vec3::Z, Vec3::ONE),
    ] {
        let found = levels[0][reflections::index_towards(way, reflections::SIDE)] / PI;
        assert!(found.abs_diff_eq(expected, 0.02), "{found} along {way}");
    }
    let [sharp, rough] = [2, 5]
        .map(|level| levels[level][reflections::index_towards(Vec3::X, reflections::SIDE >> level)].x / PI);
    assert!(sharp > 3.5 && (1.3..2.0).contains(&rough), "{sharp} and {rough}");
}

#[test]
fn what_cannot_be_unwrapped_is_named_and_a_bake_can_be_stopped() {
    let mut scene = under_the_sky();
    let wire = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::X * 2.0], vec![[0, 1, 2]]).unwrap();
    let material = scene.materials.add(black());
    scene.objects.add(Object {
        name: "Wire".into(),
        ..Object::new(scene.meshes.add(wire), material, DAffine3::IDENTITY)
    });
    assert!(baked(&scene, &quick(4.0)).warnings()[0].starts_with("'Wire' cannot be unwrapped"));

    let gravel = scene
        .meshes
        .add(shapes::blocks((0..200u8).map(|step| Vec3::X * f32::from(step)).map(|low| (low, low + 0.5))));
    let transforms = vec![DAffine3::IDENTITY, at(0.0, 2.0, 0.0)];
    scene.objects.add(Object {
        name: "Gravel".into(),
        transforms,
        ..Object::new(gravel, material, DAffine3::IDENTITY)
    });
    let (model, mut settings) = (Model { scene, ..Model::default() }, quick(1.0));
    for share in [0.0, 0.1, 0.5] {
        let listener = |done| if done < share { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        assert!(matches!(
            pollster::block_on(bake_on(gpu(), (&model).into(), &settings, listener)),
            Err(BakeError::Stopped)
        ));
    }
    settings.maps.size = 64;
    assert!(
        try_model(&model, &settings).unwrap_err().to_string().starts_with("'Gravel' cannot be unwrapped")
    );
    settings.maps.density = Some(f32::NAN);
    assert!(matches!(try_model(&model, &settings), Err(BakeError::Setting(_))));
}
