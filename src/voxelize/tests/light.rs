//! What the surfels say about light: areas, colours, emitted power and probes.

use std::collections::HashMap;

use glam::{UVec2, Vec2};

use super::*;
use crate::{
    math::color,
    scene::{AlphaMode, Encoding, Texture, UvSet},
};

fn surface_area(voxelizer: &Voxelizer) -> f32 {
    triangles(voxelizer).iter().map(|&[a, b, c]| (b - a).cross(c - a).length() as f32 / 2.0).sum()
}

fn assert_near(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() < share, "{found} for {expected}");
}

#[test]
fn areas_add_up() {
    for seed in 0..12 {
        let (mut random, mut scene) = (Random::new(seed), Scene::default());
        let mesh = [floor(1.0), shapes::sphere(0.9, 24), shapes::cuboid(Vec3::splat(0.6))];
        scene.add(mesh[seed as usize % 3].clone(), gray(), random_place(&mut random));
        let voxelizer = build(&scene, levels(64), STAGE);
        let surfels = surfels(&voxelizer.octree);
        let stored =
            |surfel: &Found| (surfel.faces[0].probe >> 24) as f32 / 255.0 * surfel.slab.normal.length();
        assert_near(surfels.iter().map(stored).sum(), surface_area(&voxelizer), 0.02);
        assert_near(surfels.iter().map(Found::area).sum(), surface_area(&voxelizer), 0.08);
    }
}

#[test]
fn emitted_power_adds_up_for_lamps_of_any_size() {
    let radiance = Vec3::new(300.0, 200.0, 100.0);
    for seed in 0..36 {
        let (mut random, mut scene) = (Random::new(seed), Scene::default());
        let (size, double_sided) = ([0.004, 0.04, 0.2, 0.9][seed as usize % 4], seed % 3 == 0);
        let mesh = if seed % 3 == 2 { shapes::sphere(size, 12) } else { floor(size) };
        let mirror = DAffine3::from_scale(DVec3::new(if seed % 5 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0));
        let place = random_place(&mut random) * mirror;
        scene.add(mesh, Material { emission: radiance, double_sided, ..gray() }, place);
        let voxelizer = build(&scene, levels(64), STAGE);
        let mut power = 0.0;
        for surfel in surfels(&voxelizer.octree) {
            for side in (0..2).filter(|&side| surfel.faces[side].albedo & Face::EMITS != 0) {
                power += color::unpack_rgbe(surfel.site.emission).x * surfel.area();
                let front = place.transform_vector3(DVec3::Y).as_vec3a();
                assert!(seed % 3 != 1 || surfel.normal(side).dot(front) > 0.99, "seed {seed} glows behind");
            }
        }
        let expected = radiance.x * surface_area(&voxelizer) * if double_sided { 2.0 } else { 1.0 };
        assert!((power / expected - 1.0).abs() < 0.04, "seed {seed}: {power} for {expected}");
    }
}

#[test]
fn the_sides_of_a_wall_thinner_than_a_voxel_keep_their_albedo() {
    for seed in 0..8 {
        let (mut random, mut scene) = (Random::new(seed), Scene::default());
        let place = if seed == 0 { DAffine3::IDENTITY } else { random_place(&mut random) };
        let (above, below) = (Vec3::new(0.8, 0.1, 0.1), Vec3::new(0.1, 0.1, 0.8));
        scene.add(floor(1.0), Material::matte(below), place);
        scene.add(floor(1.0), Material::matte(above), place * DAffine3::from_translation(DVec3::Y * 0.01));
        let octree = build(&scene, levels(32), STAGE).octree;
        let surfels: HashMap<_, _> =
            surfels(&octree).into_iter().map(|surfel| (surfel.cell.index, surfel)).collect();
        for (height, expected) in [(0.3, above), (-0.3, below)] {
            let toward = place.transform_vector3(DVec3::Y * -height).normalize().as_vec3a();
            let mut seen = Vec3::ZERO;
            for _ in 0..500 {
                let start =
                    DVec3::new(random.between(-0.8, 0.8).into(), height, random.between(-0.8, 0.8).into());
                let origin = octree.lattice.to_lattice(place.transform_point3(start));
                let surfel = &surfels[&octree.trace(origin, toward, 0.0).unwrap().1.index];
                seen += surfel.albedo(usize::from(surfel.slab.normal.dot(toward) > 0.0)) / 500.0;
            }
            assert!(seen.abs_diff_eq(expected, 0.03), "seed {seed}: {seen} for {expected}");
        }
    }
}

#[test]
fn textures_give_colour_emission_and_holes() {
    let mut scene = Scene::default();
    let column =
        |x: u32| [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 0], [0, 0, 255, 0]][x as usize / 16];
    let texels = (0..64 * 64).map(|i| column(i % 64)).collect();
    let texture = scene.textures.add(Texture::new(UVec2::splat(64), texels, Encoding::Srgb).unwrap());
    let uvs = floor(1.0).positions().iter().map(|p| Vec2::new(p.x, p.z) * 0.5 + 0.5).collect();
    let material = Material {
        base_color_texture: Some(texture.into()),
        emission_texture: Some(texture.into()),
        emission: Vec3::new(0.0, 7.0, 0.0),
        alpha_mode: AlphaMode::Mask(0.5),
        ..Material::matte(Vec3::ONE)
    };
    scene.add(floor(1.0).with_uvs(UvSet::First, uvs).unwrap(), material, DAffine3::IDENTITY);
    let voxelizer = build(&scene, levels(64), Coverage::Scene);
    let surfels = surfels(&voxelizer.octree);
    assert_near(surfels.iter().map(Found::area).sum(), surface_area(&voxelizer) / 2.0, 0.03);
    for surfel in surfels {
        let DVec3 { x, z, .. } = voxelizer.octree.lattice.to_world(surfel.position);
        let (albedo, emission) = (surfel.albedo(0), color::unpack_rgbe(surfel.site.emission));
        assert!(x < 0.03 && albedo.z == 0.0);
        assert!(x > -0.55 || (albedo == Vec3::X && emission == Vec3::ZERO));
        let is_green = (-0.45..-0.05).contains(&x) && z.abs() < 0.95;
        assert!(!is_green || (albedo == Vec3::Y && (6.9..7.1).contains(&emission.y)));
    }
}

#[test]
fn glass_and_blended_surfaces_stop_their_share() {
    let blended = Material { base_color: Vec3::ONE.extend(0.25), alpha_mode: AlphaMode::Blend, ..gray() };
    for (material, share) in [(blended, 0.25), (Material { transmission: 1.0, ..gray() }, 0.5)] {
        let mut scene = Scene::default();
        scene.add(floor(1.0), material, random_place(&mut Random::new(1)));
        let voxelizer = build(&scene, levels(64), STAGE);
        let area = surfels(&voxelizer.octree).iter().map(Found::area).sum();
        assert_near(area, surface_area(&voxelizer) * share, 0.08);
    }
}

#[test]
fn a_probe_never_spans_a_wall() {
    for seed in 0..80 {
        let (mut random, mut scene) = (Random::new(seed), Scene::default());
        let shift = DAffine3::from_translation((random.direction() * 0.3).as_dvec3());
        let place = if seed % 4 == 0 { shift } else { random_place(&mut random) };
        scene.add(shapes::cuboid(Vec3::splat(0.7)), gray(), place);
        scene.add(floor(0.7), gray(), place);
        let octree = build(&scene, levels(64), STAGE).octree;
        let mut rooms = HashMap::new();
        let surfels = surfels(&octree);
        for (surfel, side) in surfels.iter().flat_map(|surfel| [(surfel, 0), (surfel, 1)]) {
            let lifted = surfel.position.as_vec3a() + surfel.normal(side) * 0.03;
            let point = place.inverse().transform_point3(octree.lattice.to_world(lifted.as_dvec3()));
            // A site that all but touches a wall is in neither room.
            if point.y.abs().min((point.abs().max_element() - 0.7).abs()) < 0.02 * octree.lattice.voxel {
                continue;
            }
            let room = if point.abs().max_element() > 0.7 { 0.0 } else { point.y.signum() };
            let first = *rooms.entry(surfel.faces[side].probe & Face::PROBE_MASK).or_insert(room);
            assert_eq!(first, room, "seed {seed} at {point}");
        }
        assert!(rooms.len() * 10 < 2 * surfels.len(), "seed {seed}: {} probes are too many", rooms.len());
    }
}
