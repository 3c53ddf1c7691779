use glam::{DAffine3, DMat4, DQuat, DVec3, UVec2, Vec3, Vec4};

use super::{
    Appearances, Frustum, Geometry, GeometryLayout, Opacity, TextureFilter,
    clusters::Topology,
    uniform::{MeshExtensions, MeshMaterial},
};
use crate::{
    gpu::{
        Library,
        testing::{assert_same_layout, gpu},
    },
    math::Random,
    scene::{Bounds, Encoding, Maps, Material, Mesh, Object, Scene, Texture, builtin},
};

fn uploaded(scene: &Scene) -> Geometry {
    let gpu = gpu();
    let mut geometry = Geometry::new(&gpu.device, &gpu.queue, &GeometryLayout::new(&gpu.device));
    geometry.update(scene, DAffine3::IDENTITY);
    gpu.check().unwrap();
    geometry
}

/// Takes in the box that reaches `half_size` from `center`.
fn box_frustum(center: DVec3, half_size: f64) -> Frustum {
    let clip = DMat4::from_translation(DVec3::Z * 0.5)
        * DMat4::from_scale(DVec3::new(1.0, 1.0, 0.5) / half_size)
        * DMat4::from_translation(-center);
    Frustum::new(clip.as_mat4())
}

fn no_appearances() -> Appearances {
    Appearances::new(&gpu().device, &gpu().queue, &GeometryLayout::new(&gpu().device))
}

fn appearances_of(geometry: &Geometry) -> Appearances {
    let mut appearances = no_appearances();
    geometry.draw_list(&mut appearances, TextureFilter::default(), &box_frustum(DVec3::ZERO, 1.0));
    appearances
}

/// Balls of 0.4 in radius on a square of whole coordinates, each an object of its own.
fn field(side: u32) -> Scene {
    let mut scene = Scene::default();
    let mesh = scene.meshes.add(builtin::shapes::sphere(0.4, 24));
    let material = scene.materials.add(Material::default());
    for index in 0..side * side {
        let place = UVec2::new(index % side, index / side).as_dvec2().extend(0.0);
        scene.objects.add(Object::new(mesh, material, DAffine3::from_translation(place)));
    }
    scene
}

#[test]
fn the_material_has_one_layout_in_rust_and_wgsl() {
    let source =
        Library::default().with_integers(&[("MAX_MAP_SLOTS", Maps::MAX_SLOTS as u32)]).source("lib/mesh");
    assert_same_layout!(
        source,
        MeshMaterial {
            base_color,
            emission,
            cutoff,
            metallic,
            roughness,
            specular,
            transmission,
            transmittance,
            normal_scale,
            blends,
            unlit,
            unused,
            extensions,
            map_slots,
            uv_rows,
        }
    );
    assert_same_layout!(
        source,
        MeshExtensions {
            specular_color,
            ior,
            sheen_color,
            sheen_roughness,
            absorption,
            thickness,
            diffuse_transmission_color,
            diffuse_transmission,
            anisotropy_direction,
            film_thickness,
            anisotropy,
            iridescence,
            film_ior,
            refracts,
            clearcoat,
            clearcoat_roughness,
            clearcoat_normal_scale,
            dispersion,
        }
    );
}

#[test]
fn sizes_are_known_without_a_device_and_follow_removals() {
    let mut scene = builtin::atrium();
    let mut geometry = uploaded(&scene);
    assert_eq!(geometry.allocated_bytes(), Geometry::bytes_for(&scene));
    assert!(!geometry.update(&scene, DAffine3::IDENTITY));
    for id in scene.objects.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        scene.objects.remove(id);
    }
    assert!(geometry.update(&scene, DAffine3::IDENTITY));
    assert_eq!((geometry.allocated_bytes(), geometry.bounds()), (0, Bounds::EMPTY));
}

#[test]
fn a_camera_uploads_only_what_shadows_lack() {
    let mesh = Mesh::new(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![[0, 1, 2]]).unwrap();
    let mesh = mesh.with_colors(vec![Vec4::ONE; 3]).unwrap();
    let own_streams = [0.0, 0.5].map(|transmission| {
        let mut scene = Scene::default();
        scene.add(mesh.clone(), Material { transmission, ..Material::default() }, DAffine3::IDENTITY);
        appearances_of(&uploaded(&scene)).bytes() - size_of::<MeshMaterial>() as u64
    });
    assert_eq!(own_streams, [3 * 12, 0]);
}

#[test]
fn moving_the_grid_moves_the_instances_and_keeps_the_revision() {
    let scene = field(3);
    let mut geometry = uploaded(&scene);
    let (revision, bounds, shift) = (geometry.revision(), geometry.bounds(), DVec3::new(64.0, 0.0, -32.0));
    assert!(geometry.update(&scene, DAffine3::from_translation(shift)));
    assert_eq!(geometry.revision(), revision);
    assert!(geometry.bounds().min.abs_diff_eq(bounds.min + shift, 1e-4));
}

#[test]
fn the_draws_of_a_small_view_do_not_grow_with_the_scene() {
    for side in [10, 100] {
        let (geometry, mut appearances) = (uploaded(&field(side)), no_appearances());
        let frustum = box_frustum(DVec3::new(5.0, 5.0, 0.0), 1.5);
        let list = geometry.draw_list(&mut appearances, TextureFilter::default(), &frustum);
        let draws = &list.draws[Opacity::Opaque as usize];
        assert_eq!(draws.iter().map(|draw| draw.instances.len()).sum::<usize>(), 9);
    }
}

#[test]
fn culling_keeps_every_instance_in_view_through_random_edits() {
    let (mut scene, mut random) = (field(70), Random::new(4));
    let ids: Vec<_> = scene.objects.iter().map(|(id, _)| id).collect();
    let (mut geometry, mut appearances) = (uploaded(&scene), no_appearances());
    let place = |random: &mut Random| {
        DVec3::new(random.between(0.0, 70.0).into(), random.between(0.0, 70.0).into(), 0.0)
    };
    for round in 0..12 {
        for _ in 0..200 {
            let id = ids[random.bits() as usize % ids.len()];
            let scale = DVec3::new(if round % 4 == 1 { -1.0 } else { 1.0 }, 1.0, 1.0);
            let moved = DAffine3::from_scale_rotation_translation(scale, DQuat::IDENTITY, place(&mut random));
            match (round % 4, scene.objects.get_mut(id)) {
                (2, _) => scene.objects.remove(id),
                (3, Some(object)) => object.transforms.push(moved),
                (_, Some(object)) => object.transforms[0] = moved,
                _ => {}
            }
        }
        geometry.update(&scene, DAffine3::IDENTITY);
        let center = place(&mut random);
        let list = geometry.draw_list(&mut appearances, TextureFilter::default(), &box_frustum(center, 20.0));
        let is_in_view = |transform: &&DAffine3| (transform.translation - center).abs().max_element() < 20.3;
        let mut drawn = 0;
        for draw in &list.draws[Opacity::Opaque as usize] {
            let sources = &draw.block.sources[draw.instances.start as usize..draw.instances.end as usize];
            for transform in sources.iter().map(|source| source.pose(&scene).unwrap().0).filter(is_in_view) {
                assert_eq!(transform.matrix3.determinant() < 0.0, draw.is_mirrored());
                drawn += 1;
            }
        }
        let all = scene.objects.iter().flat_map(|(_, object)| &object.transforms);
        assert_eq!(drawn, all.filter(is_in_view).count());
    }
}

#[test]
fn the_size_after_an_edit_is_foretold() {
    let mut scene = builtin::atrium();
    let mut geometry = uploaded(&scene);
    let before = geometry.allocated_bytes();
    assert_eq!(geometry.bytes_after(&scene), before);
    let mesh = scene.drawables().next().unwrap().object.mesh;
    scene.meshes.replace(mesh, builtin::shapes::sphere(1.0, 48));
    let foretold = geometry.bytes_after(&scene);
    geometry.update(&scene, DAffine3::IDENTITY);
    assert_ne!(foretold, before);
    assert_eq!(foretold, geometry.allocated_bytes());
}

#[test]
fn a_texture_beyond_the_limit_loses_its_top_level() {
    let mut scene = Scene::default();
    let texture = Texture::new(UVec2::new(16384, 1), vec![[9; 4]; 16384], Encoding::Srgb).unwrap();
    let material =
        Material { base_color_texture: Some(scene.textures.add(texture).into()), ..Material::default() };
    scene.add(builtin::shapes::cuboid(Vec3::ONE), material, DAffine3::IDENTITY);
    let textures = appearances_of(&uploaded(&scene)).materials.bytes() - size_of::<MeshMaterial>() as u64;
    assert_eq!(textures, 4 * (2 * 8192 - 1));
}

#[test]
fn a_mesh_far_from_its_own_origin_keeps_its_precision() {
    let far = Vec3::splat(4_000_000.0);
    let mesh = Mesh::new(vec![far, far + Vec3::X, far + Vec3::Y], vec![[0, 1, 2]]).unwrap();
    let mut scene = Scene::default();
    scene.add(mesh, Material::default(), DAffine3::from_translation(0.01 - far.as_dvec3()));
    let bounds = uploaded(&scene).bounds();
    assert!(bounds.min.abs_diff_eq(DVec3::splat(0.01), 1e-6), "{bounds:?}");
}

#[test]
fn clusters_keep_every_triangle_and_are_compact() {
    let mesh = builtin::shapes::sphere(1.0, 128);
    let mut topology = Topology::of_parts(&mesh).next().unwrap();
    topology.sort(mesh.positions());
    let clusters = topology.clusters(mesh.positions());
    assert!(clusters.len() > 32 && clusters.iter().all(|cluster| cluster.aabb.half_size().length() < 0.6));
    assert_eq!(clusters.last().unwrap().indices.end as usize, 3 * mesh.triangles().len());
    let mut original = mesh.triangles().to_vec();
    original.sort_unstable();
    topology.triangles.sort_unstable();
    assert_eq!(topology.triangles, original);
}
