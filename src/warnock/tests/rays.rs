//! Comparison with brute-force ray casting.

use glam::{DQuat, Vec4};

use super::*;
use crate::{
    math::Random,
    scene::{AlphaMode, Drawable, Encoding, Texture, UvSet, builtin::shapes},
};

/// The depth of the nearest surface along one ray, or 0 (Möller and Trumbore, 1997).
fn cast(scene: &Scene, camera: &Camera, near: f64, ndc: Vec2, aspect: f32) -> f32 {
    let (eye, direction) = camera.ray(ndc, aspect);
    let mut nearest = f64::INFINITY;
    for Drawable { object, mesh, material, .. } in scene.drawables() {
        for to_mesh in object.transforms.iter().map(DAffine3::inverse) {
            // In the mesh's own space, fronts are counter-clockwise whatever the transform.
            let (eye, direction) =
                (to_mesh.transform_point3(eye), to_mesh.transform_vector3(direction.as_dvec3()));
            for triangle in mesh.triangles().iter().map(|corners| corners.map(|i| i as usize)) {
                let [a, b, c] = triangle.map(|i| mesh.positions()[i].as_dvec3());
                let (p, q) = (direction.cross(c - a), (eye - a).cross(b - a));
                let facing = (b - a).dot(p);
                let (u, v, depth) =
                    ((eye - a).dot(p) / facing, direction.dot(q) / facing, (c - a).dot(q) / facing);
                let inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (near..nearest).contains(&depth);
                if !inside || (facing < 0.0 && !material.double_sided) {
                    continue;
                }
                if let (AlphaMode::Mask(cutoff), Some(slot)) =
                    (material.alpha_mode, material.base_color_texture)
                {
                    let weighted = triangle.into_iter().zip([1.0 - u - v, u, v].map(|weight| weight as f32));
                    let uv = weighted.clone().map(|(i, weight)| mesh.uvs(UvSet::First)[i] * weight).sum();
                    let alpha: f32 = weighted.map(|(i, weight)| mesh.colors()[i].w * weight).sum();
                    let texel = scene.textures.get(slot.texture).unwrap().sample(uv, slot.wrap, slot.filter);
                    if texel.w * alpha * material.base_color.w < cutoff {
                        continue;
                    }
                }
                nearest = depth;
            }
        }
    }
    if nearest.is_finite() { nearest as f32 } else { 0.0 }
}

/// Triangles of all sizes around and through the camera: one-sided, masked and mirrored ones among them.
fn random_scene(random: &mut Random, center: DVec3) -> Scene {
    let mut scene = Scene::default();
    let noise = (0..16).map(|_| [random.bits() as u8; 4]).collect();
    let mask = scene.textures.add(Texture::new(UVec2::splat(4), noise, Encoding::Srgb).unwrap());
    for kind in 0..6 {
        let mut positions = Vec::new();
        for _ in 0..12 {
            let (middle, size) = (random.direction() * random.between(0.5, 4.0), random.unit().powi(3) * 5.0);
            positions.extend([(); 3].map(|()| middle + random.direction() * size));
        }
        let uvs = positions.iter().map(|_| random.direction().truncate()).collect();
        let colors = positions.iter().map(|_| Vec4::splat(random.between(0.6, 1.0))).collect();
        let mesh = Mesh::new(positions, (0..12).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect()).unwrap();
        let material = Material {
            double_sided: kind % 2 == 0,
            alpha_mode: [AlphaMode::Opaque, AlphaMode::Mask(0.35), AlphaMode::Blend][kind % 3],
            base_color: Vec4::splat(0.9),
            base_color_texture: Some(mask.into()),
            ..Material::default()
        };
        let scale = DVec3::new(if random.unit() < 0.5 { -1.0 } else { 1.0 }, 1.2, 0.8);
        let rotation = DQuat::from_scaled_axis(random.direction().as_dvec3());
        let mesh = mesh.with_uvs(UvSet::First, uvs).unwrap().with_colors(colors).unwrap();
        scene.add(mesh, material, DAffine3::from_scale_rotation_translation(scale, rotation, center));
    }
    scene
}

#[test]
fn random_scenes_have_the_depths_that_rays_find() {
    let (mut compared, mut differing, mut rules) = (0, 0, [0; 5]);
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let center = DVec3::splat(if seed % 7 == 0 { 1e6 } else { 0.0 });
        let scene = random_scene(&mut random, center);
        let eye = center + (random.direction() * random.between(0.1, 6.0)).as_dvec3();
        let mut camera = Camera::look_at(eye, center, random.between(0.3, 2.2));
        camera.near = (seed % 2 == 0).then(|| random.between(0.1, 2.0));
        if seed % 5 == 0 {
            camera.projection = Projection::Orthographic { height: 6.0 };
        }
        let size = UVec2::new(1 + (random.bits() % 90) as u32, 1 + (random.bits() % 70) as u32);
        let subdivision = Subdivision::new(&scene, &camera, size, 1).unwrap();
        rules.iter_mut().zip(subdivision.rule_counts()).for_each(|(sum, count)| *sum += count);

        let (near, aspect) = (camera.near_plane(scene.bounds()).into(), size.x as f32 / size.y as f32);
        for (index, depth) in (0..).zip(subdivision.image(Layer::Depth)) {
            let pixel = UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5;
            let agrees = |offset: Vec2| {
                let ndc = ((pixel + offset) / size.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
                (cast(&scene, &camera, near, ndc, aspect) - depth.x).abs() <= 1e-3 * depth.x
            };
            compared += 1;
            if !agrees(Vec2::ZERO) {
                // Only a centre within the rounding of an edge may fall on its other side.
                differing += 1;
                let nudges =
                    [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|nudge| nudge / grid::STEPS as f32);
                assert!(nudges.into_iter().any(agrees), "seed {seed}, pixel {pixel}: {depth}");
            }
        }
    }
    assert!(differing * 2000 < compared, "{differing} of {compared}");
    assert!(rules.iter().all(|&count| count > 50), "the scenes should exercise every rule: {rules:?}");
}

#[test]
fn more_samples_see_what_a_larger_picture_sees() {
    for samples in [2, 3, 5] {
        let scene = random_scene(&mut Random::new(samples.into()), DVec3::ZERO);
        let (camera, size) = (Camera::look_at(DVec3::Z * 3.0, DVec3::ZERO, 1.5), UVec2::new(23, 14));
        let fine = Subdivision::new(&scene, &camera, size * samples, 1).unwrap();
        assert_eq!(shares(&Subdivision::new(&scene, &camera, size, samples).unwrap()), shares(&fine));
    }
}

#[test]
fn a_closed_mesh_has_no_cracks_however_it_is_clipped() {
    let mut random = Random::new(3);
    for case in 0..40 {
        let mut scene = Scene::default();
        let room = if case % 2 == 0 { shapes::sphere(1.0, 2 + case) } else { shapes::cuboid(Vec3::ONE) };
        scene.add(room, Material::default(), DAffine3::IDENTITY);
        // From the middle along an axis, corners and edges fall exactly on pixel centres.
        let eye = if case < 8 { DVec3::ZERO } else { random.direction().as_dvec3() * 0.5 };
        let camera = Camera::look_at(eye, DVec3::AXES[case as usize % 3], [1.0, 2.0, 3.0][case as usize % 3]);
        let subdivision = Subdivision::new(&scene, &camera, UVec2::splat(101), 1 + case % 3).unwrap();
        assert_eq!(shares(&subdivision), [1.0], "case {case}");
    }
}

#[test]
fn a_vast_floor_under_the_eye_is_clipped_to_its_true_depth() {
    let mut scene = Scene::default();
    let corners =
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z) * 1e7);
    scene.add(shapes::quad(corners), Material::default(), DAffine3::IDENTITY);
    let mut camera = Camera::look_at(DVec3::Y, DVec3::Y - DVec3::Z, 90.0_f32.to_radians());
    camera.near = Some(1e-4);
    let depths = Subdivision::new(&scene, &camera, UVec2::new(3, 64), 1).unwrap().image(Layer::Depth);
    for (row, depths) in depths.chunks(3).enumerate() {
        let expected = (32.0 / (row as f32 - 31.5)).max(0.0);
        assert!(
            depths.iter().all(|depth| (depth.x - expected).abs() <= 1e-5 * expected),
            "row {row}: {depths:?}"
        );
    }
}
