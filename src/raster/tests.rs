use glam::{DAffine3, DMat4, DQuat, DVec3, UVec2, Vec3};

use super::{
    Appearances, AtlasLimits, Bin, Detail, Geometry, Viewport,
    atlas::Format,
    culling::{CullView, Sweep, Task},
    library,
    mesh::{CLUSTER_HEADER, Cluster, RUN_TRIANGLES},
    pieces::BLOCK_PIECES,
    records::{Instance, MeshExtensions, MeshMaterial, TextureMap},
};
use crate::{
    gpu::testing::assert_same_layout,
    math::Random,
    scene::{Bounds, Census, Encoding, Material, Mesh, Object, Scene, Texture, builtin},
};

fn stored(scene: &Scene) -> Geometry {
    let mut geometry = Geometry::default();
    geometry.update(&Census::of(scene), DAffine3::IDENTITY);
    geometry
}

fn appearances_of(scene: &Scene, limits: AtlasLimits) -> Appearances {
    let mut appearances = Appearances::new(Detail::Full, limits);
    appearances.update(&Census::of(scene));
    appearances
}

fn usual_limits() -> AtlasLimits {
    AtlasLimits::new(&Default::default(), Default::default())
}

/// Takes in the box that reaches `half_size` from `center`.
fn box_view(center: DVec3, half_size: f64) -> Viewport {
    let clip =
        DMat4::from_translation(DVec3::Z * 0.5) * DMat4::from_scale(DVec3::new(1.0, 1.0, 0.5) / half_size);
    let (origin, clip_from_offset) = (center.as_vec3(), clip.as_mat4());
    Viewport { origin, clip_from_offset, least_depth: 0.0, eye: None, corner: UVec2::ZERO, size: UVec2::ONE }
}

/// The instance and the cluster of each piece in these blocks.
fn pieces_of(geometry: &Geometry, blocks: &[u32]) -> Vec<[u32; 2]> {
    let table: &[[u32; 2]] = bytemuck::cast_slice(geometry.pieces.table.items());
    let each =
        blocks.iter().flat_map(|block| &table[(block * BLOCK_PIECES) as usize..][..BLOCK_PIECES as usize]);
    each.copied().filter(|&[instance, _]| instance != 0).collect()
}

/// Cubes of side 0.8 on a square of whole coordinates, each an object of its own.
fn field(side: u32) -> Scene {
    let mut scene = Scene::default();
    let mesh = scene.meshes.add(builtin::shapes::cuboid(Vec3::splat(0.4)));
    let material = scene.materials.add(Material::default());
    for index in 0..side * side {
        let place = UVec2::new(index % side, index / side).as_dvec2().extend(0.0);
        scene.objects.add(Object::new(mesh, material, DAffine3::from_translation(place)));
    }
    scene
}

fn add_textured(scene: &mut Scene, texture: Texture) {
    let base_color_texture = Some(scene.textures.add(texture).into());
    scene.add(
        builtin::shapes::cuboid(Vec3::ONE),
        Material { base_color_texture, ..Material::default() },
        DAffine3::IDENTITY,
    );
}

fn grey_texture(size: UVec2) -> Texture {
    Texture::new(size, vec![[9; 4]; size.element_product() as usize], Encoding::Srgb).unwrap()
}

#[test]
fn records_have_one_layout_in_rust_and_wgsl() {
    let (materials, culling) = (library().source("raster/materials"), library().source("raster/culling"));
    assert_same_layout!(
        materials,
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
            first_map,
            map_count,
            flags,
            mean_share,
            by_angle,
            black_albedo,
            white_albedo,
            translucency,
            extensions,
        }
    );
    assert_same_layout!(
        materials,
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
    assert_same_layout!(materials, TextureMap { u_row, role, v_row, flags, size, levels });
    assert_same_layout!(
        culling,
        CullView {
            clip_from_offset,
            eye,
            origin,
            least_depth,
            scale,
            shift,
            corner,
            size,
            first_tile,
            tiles_in_row,
            unused
        }
    );
    assert_same_layout!(culling, Task { block, view, list, is_early });
    assert_same_layout!(culling, Sweep { task_count, is_late, first_list, first_sum, remembers });
}

#[test]
fn the_size_is_foretold_and_what_is_removed_leaves_nothing_to_draw() {
    let mut scene = builtin::atrium();
    let mut geometry = stored(&scene);
    let (foretold, found) =
        (Geometry::default().footprint_after(&scene).bytes(), geometry.footprint().bytes());
    assert!(foretold.abs_diff(found) < found / 50, "{foretold} for {found}");
    assert!(!geometry.update(&Census::of(&scene), DAffine3::IDENTITY));

    let mesh = scene.drawables().next().unwrap().object.mesh;
    scene.meshes.replace(mesh, builtin::shapes::sphere(1.0, 200));
    let foretold = geometry.footprint_after(&scene).bytes();
    geometry.update(&Census::of(&scene), DAffine3::IDENTITY);
    let grown = geometry.footprint().bytes();
    assert!(grown > found && foretold.abs_diff(grown) < grown / 20, "{foretold} for {grown}");

    for id in scene.objects.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        scene.objects.remove(id);
    }
    assert!(geometry.update(&Census::of(&scene), DAffine3::IDENTITY));
    assert_eq!((geometry.candidates(None).runs, geometry.bounds()), (0, Bounds::EMPTY));
}

#[test]
fn the_pieces_and_runs_are_foretold_when_copies_get_a_larger_mesh() {
    for (replaces_mesh, changes_objects) in [(true, false), (false, true), (true, true)] {
        let (mut scene, ball) = (field(16), builtin::shapes::sphere(0.4, 32));
        let mut geometry = stored(&scene);
        let mesh = if replaces_mesh {
            let cube = scene.drawables().next().unwrap().object.mesh;
            scene.meshes.replace(cube, ball);
            cube
        } else {
            scene.meshes.add(ball)
        };
        if changes_objects {
            for id in Vec::from_iter(scene.objects.iter().map(|(id, _)| id)) {
                scene.objects.get_mut(id).unwrap().mesh = mesh;
            }
        }
        let foretold = geometry.footprint_after(&scene);
        geometry.update(&Census::of(&scene), DAffine3::IDENTITY);
        let found = geometry.footprint();
        assert_eq!(foretold.runs, found.runs);
        assert!(
            (found.pieces..found.pieces + found.pieces / 20).contains(&foretold.pieces),
            "{foretold:?} for {found:?}"
        );
    }
}

#[test]
fn the_foretold_size_includes_the_branches_of_large_instances() {
    let (mut scene, place) = (Scene::default(), DAffine3::from_scale(DVec3::splat(1000.0)));
    let ball = scene.add(builtin::shapes::sphere(1.0, 16), Material::default(), place);
    // The branches of so many copies take most of the heap.
    scene.objects.get_mut(ball).unwrap().transforms =
        (0..100).map(|copy| DAffine3::from_translation(DVec3::X * f64::from(copy)) * place).collect();
    let mut geometry = Geometry::new(true);
    let foretold = geometry.footprint_after(&scene).texels;
    geometry.update(&Census::of(&scene), DAffine3::IDENTITY);
    assert_eq!(foretold, geometry.footprint().texels);
}

#[test]
fn moving_the_grid_moves_the_instances_and_keeps_the_revision() {
    let scene = field(3);
    let mut geometry = stored(&scene);
    let (revision, bounds, shift) = (geometry.revision(), geometry.bounds(), DVec3::new(64.0, 0.0, -32.0));
    assert!(geometry.update(&Census::of(&scene), DAffine3::from_translation(shift)));
    assert_eq!(geometry.revision(), revision);
    assert!(geometry.bounds().min.abs_diff_eq(bounds.min + shift, 1e-4));
}

#[test]
fn neither_a_small_view_nor_one_move_costs_more_in_a_larger_scene() {
    for side in [30, 300] {
        let mut scene = field(side);
        let mut geometry = stored(&scene);
        let blocks = geometry.candidates(Some(&box_view(DVec3::new(15.0, 15.0, 0.0), 1.5))).blocks.concat();
        assert!((1..=6).contains(&blocks.len()), "{blocks:?}");

        geometry.heap.texels.take_dirty();
        let id = scene.objects.iter().next().unwrap().0;
        scene.objects.get_mut(id).unwrap().transforms[0].translation.z = 1.0;
        geometry.update(&Census::of(&scene), DAffine3::IDENTITY);
        let sent: usize = geometry.heap.texels.take_dirty().into_iter().map(|range| range.len()).sum();
        assert!(geometry.has_motion() && (1..=2048).contains(&sent), "{sent}");
    }
}

#[test]
fn the_candidates_hold_every_instance_in_view_through_random_edits() {
    let (mut scene, mut random) = (field(70), Random::new(4));
    let ids: Vec<_> = scene.objects.iter().map(|(id, _)| id).collect();
    let mut geometry = stored(&scene);
    let place = |random: &mut Random| {
        DVec3::new(random.between(0.0, 70.0).into(), random.between(0.0, 70.0).into(), 0.0)
    };
    let glass = scene.materials.add(Material { transmission: 1.0, ..Material::default() });
    for round in 0..15 {
        for _ in 0..200 {
            let id = ids[random.bits() as usize % ids.len()];
            let scale = DVec3::new(if round % 5 == 1 { -1.0 } else { 1.0 }, 1.0, 1.0);
            let moved = DAffine3::from_scale_rotation_translation(scale, DQuat::IDENTITY, place(&mut random));
            match (round % 5, scene.objects.get_mut(id)) {
                (2, _) => scene.objects.remove(id),
                (3, Some(object)) => object.transforms.push(moved),
                (4, Some(object)) => object.material = glass,
                (_, Some(object)) => object.transforms[0] = moved,
                _ => {}
            }
        }
        geometry.update(&Census::of(&scene), DAffine3::IDENTITY);
        let center = place(&mut random);
        let is_in_view = |at: Vec3| (at - center.as_vec3()).abs().max_element() < 20.3;
        let key = |at: Vec3, is_mirrored: bool, is_glass: bool| {
            (at.to_array().map(f32::to_bits), is_mirrored, is_glass)
        };
        let (candidates, mut found, mut expected) =
            (geometry.candidates(Some(&box_view(center, 20.0))), vec![], vec![]);
        for bin in Bin::ALL {
            for [address, _] in pieces_of(&geometry, &candidates.blocks[bin as usize]) {
                let instance = geometry.heap.read::<Instance>(address);
                let at = instance.transform().unwrap().translation.into();
                found.extend(
                    is_in_view(at)
                        .then(|| key(at, instance.flags & Instance::MIRRORED != 0, bin == Bin::SeeThrough)),
                );
            }
        }
        for (_, object) in scene.objects.iter() {
            for transform in &object.transforms {
                let (at, is_mirrored) =
                    (transform.translation.as_vec3(), transform.matrix3.determinant() < 0.0);
                expected.extend(is_in_view(at).then(|| key(at, is_mirrored, object.material == glass)));
            }
        }
        found.sort_unstable();
        expected.sort_unstable();
        assert!(found == expected && found.len() > 100, "round {round}");
    }
}

#[test]
fn clusters_keep_every_triangle_and_are_compact() {
    let (mut scene, mesh) = (Scene::default(), builtin::shapes::sphere(1.0, 128));
    scene.add(mesh.clone(), Material::default(), DAffine3::IDENTITY);
    let (geometry, mut triangles) = (stored(&scene), Vec::new());
    for [_, address] in pieces_of(&geometry, &geometry.candidates(None).blocks.concat()) {
        let cluster = geometry.heap.read::<Cluster>(address);
        assert!(cluster.aabb().half_size().length() < 0.3);
        let texels = (0..cluster.runs * RUN_TRIANGLES)
            .map(|number| geometry.heap.read::<[u32; 4]>(address + CLUSTER_HEADER + number));
        triangles.extend(texels.map(|[a, b, c, _]| [a, b, c]).filter(|&triangle| triangle != [0; 3]));
    }
    let mut original = mesh.triangles().to_vec();
    original.sort_unstable();
    triangles.sort_unstable();
    assert!(triangles == original);
}

#[test]
fn a_mesh_far_from_its_own_origin_keeps_its_precision() {
    let far = Vec3::splat(4_000_000.0);
    let mesh = Mesh::new(vec![far, far + Vec3::X, far + Vec3::Y], vec![[0, 1, 2]]).unwrap();
    let mut scene = Scene::default();
    scene.add(mesh, Material::default(), DAffine3::from_translation(0.01 - far.as_dvec3()));
    let bounds = stored(&scene).bounds();
    assert!(bounds.min.abs_diff_eq(DVec3::splat(0.01), 1e-6), "{bounds:?}");
}

#[test]
fn levels_never_overlap_in_an_atlas_as_textures_come_and_go() {
    let (mut scene, mut random) = (Scene::default(), Random::new(9));
    let (mut geometry, mut appearances) =
        (Geometry::default(), Appearances::new(Detail::Full, usual_limits()));
    for round in 0..40 {
        add_textured(&mut scene, grey_texture([(); 2].map(|()| 1 + random.bits() as u32 % 90).into()));
        if round % 3 == 2 {
            let (first, _) = scene.objects.iter().next().unwrap();
            scene.objects.remove(first);
        }
        geometry.update(&Census::of(&scene), DAffine3::IDENTITY);
        appearances.update(&Census::of(&scene));
        let (atlas, mut taken) = (&appearances.atlases[Format::Srgb as usize], Vec::new());
        assert_eq!(atlas.placements.len(), scene.objects.iter().count());
        for placement in atlas.placements.values() {
            assert_eq!(placement.corners.len(), placement.source.levels().len());
            for (corner, level) in placement.corners.iter().zip(placement.source.levels()) {
                let (min, max) = (corner.0, corner.0 + level.size.extend(1));
                assert!(max.cmple(atlas.size).all());
                assert!(taken.iter().all(|&(low, high)| max.cmple(low).any() || min.cmpge(high).any()));
                taken.push((min, max));
            }
        }
    }
}

#[test]
fn textures_beyond_the_device_s_limits_lose_their_top_levels() {
    let mut scene = Scene::default();
    add_textured(&mut scene, grey_texture(UVec2::new(16384, 1)));
    add_textured(&mut scene, grey_texture(UVec2::splat(64)));
    let widths = |limits| {
        let appearances = appearances_of(&scene, limits);
        let mut widths = Vec::from_iter(
            appearances.atlases[Format::Srgb as usize].placements.values().map(|placed| placed.size.x),
        );
        widths.sort_unstable();
        widths
    };
    assert_eq!(widths(usual_limits()), [64, 8192]);
    let [small, large] = widths(AtlasLimits { bytes: 1 << 20, ..usual_limits() })[..] else { panic!() };
    assert!(small == 64 && (256..8192).contains(&large), "{large}");
}

#[test]
fn compressed_blocks_take_a_quarter_of_the_room_where_the_device_has_them() {
    let (mut scene, texture) = (Scene::default(), grey_texture(UVec2::splat(256)));
    let blocks = texture
        .levels()
        .iter()
        .map(|level| vec![[0; 16]; level.size.x.div_ceil(4).pow(2) as usize])
        .collect();
    add_textured(&mut scene, texture.with_blocks(blocks));
    let [plain, compressed] = [false, true].map(|has_blocks| {
        let appearances = appearances_of(&scene, AtlasLimits { has_blocks, ..usual_limits() });
        assert_eq!(appearances.traits.has_blocks, has_blocks);
        appearances.atlases.iter().map(|atlas| atlas.bytes()).sum::<u64>()
    });
    assert_eq!(plain, 4 * compressed);
}
