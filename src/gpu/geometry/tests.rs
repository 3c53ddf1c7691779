use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{materials::MeshMaterial, *};
use crate::{
    gpu::{
        Library, shader_files,
        testing::{assert_same_layout, gpu},
    },
    scene::{Encoding, Texture, builtin},
};

fn uploaded(scene: &Scene, detail: Detail) -> Geometry {
    let gpu = gpu();
    let mut geometry = Geometry::new(&gpu.device, &gpu.queue, &GeometryLayout::new(&gpu.device), detail);
    geometry.update(scene, DAffine3::IDENTITY);
    gpu.check().unwrap();
    geometry
}

#[test]
fn the_material_has_one_layout_in_rust_and_wgsl() {
    assert_same_layout!(
        Library::new(shader_files!["lib/mesh"]).source("lib/mesh"),
        MeshMaterial {
            base_color,
            emission,
            cutoff,
            metallic,
            roughness,
            specular,
            transmission,
            normal_scale,
            clearness,
            blends,
            unlit,
            uv_rows,
        }
    );
}

#[test]
fn sizes_are_known_without_a_device_and_follow_removals() {
    let mut scene = builtin::atrium();
    let [mut shadow, full] = [Detail::Shadow, Detail::Full].map(|detail| {
        let geometry = uploaded(&scene, detail);
        assert_eq!(geometry.bytes(), Geometry::bytes_for(&scene, detail));
        geometry
    });
    assert!(shadow.bytes() < full.bytes());
    assert!(!shadow.update(&scene, DAffine3::IDENTITY));
    for id in scene.objects.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        scene.objects.remove(id);
    }
    assert!(shadow.update(&scene, DAffine3::IDENTITY));
    assert_eq!((shadow.bytes(), shadow.bounds()), (0, Bounds::EMPTY));
}

#[test]
fn the_size_after_an_edit_is_foretold() {
    let mut scene = builtin::atrium();
    let mut geometry = uploaded(&scene, Detail::Shadow);
    let before = geometry.bytes();
    assert_eq!(geometry.bytes_after(&scene), before);
    let mesh = drawn(&scene).next().unwrap().object.mesh;
    scene.meshes.replace(mesh, builtin::shapes::sphere(1.0, 48));
    let foretold = geometry.bytes_after(&scene);
    geometry.update(&scene, DAffine3::IDENTITY);
    assert_ne!(foretold, before);
    assert_eq!(foretold, geometry.bytes());
}

#[test]
fn a_texture_beyond_the_limit_loses_its_top_level() {
    let mut scene = Scene::default();
    let texture = Texture::new(UVec2::new(16384, 1), vec![[9; 4]; 16384], Encoding::Srgb).unwrap();
    let material =
        Material { base_color_texture: Some(scene.textures.add(texture).into()), ..Material::default() };
    scene.add(builtin::shapes::cuboid(Vec3::ONE), material, DAffine3::IDENTITY);
    let textures = uploaded(&scene, Detail::Full).materials.bytes() - size_of::<MeshMaterial>() as u64;
    assert_eq!(textures, 4 * (2 * 8192 - 1));
}

#[test]
fn a_mesh_far_from_its_own_origin_keeps_its_precision() {
    let far = Vec3::splat(4_000_000.0);
    let mesh = Mesh::new(vec![far, far + Vec3::X, far + Vec3::Y], vec![[0, 1, 2]]).unwrap();
    let mut scene = Scene::default();
    scene.add(mesh, Material::default(), DAffine3::from_translation(0.01 - far.as_dvec3()));
    let bounds = uploaded(&scene, Detail::Shadow).bounds();
    assert!(bounds.min.abs_diff_eq(DVec3::splat(0.01), 1e-6), "{bounds:?}");
}

#[test]
fn chunks_keep_every_triangle_and_are_compact() {
    let mesh = builtin::shapes::sphere(1.0, 128);
    let mut cut = chunks::Cut::all(&mesh).next().unwrap();
    cut.sort(mesh.positions());
    let chunks = cut.chunks(mesh.positions());
    assert!(chunks.len() > 32 && chunks.iter().all(|chunk| chunk.extent.reach().length() < 0.6));
    assert_eq!(chunks.last().unwrap().indices.end as usize, 3 * mesh.triangles().len());
    let mut original = mesh.triangles().to_vec();
    original.sort_unstable();
    cut.triangles.sort_unstable();
    assert_eq!(cut.triangles, original);
}
