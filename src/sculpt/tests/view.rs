use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, UVec2, UVec3, Vec2};

use super::*;
use crate::{
    scene::{AlphaMode, Encoding, Material, Mesh, Scene, Texture, UvSet, faces_away},
    sculpt::{palette::Palette, triangle::Triangle},
};

fn shown(sculpture: &Sculpture, transform: DAffine3) -> (SculptureView, Scene) {
    let (mut view, mut scene) = (SculptureView::new(transform), Scene::default());
    view.update(sculpture, &mut scene);
    (view, scene)
}

/// Every copy of an element and every face of the canvas, in no particular order.
fn contents(scene: &Scene) -> Vec<String> {
    let mut items = Vec::new();
    for part in scene.drawables() {
        if part.object.facing.is_empty() {
            items.extend(part.mesh.positions().chunks(3).map(|corners| format!("{corners:?}")));
        } else {
            assert_eq!(part.object.facing.len(), part.object.transforms.len());
            let copies = part.object.transforms.iter().zip(&part.object.facing);
            items.extend(copies.map(|copy| format!("{} {copy:?}", part.material.name)));
        }
    }
    items.sort();
    items
}

#[test]
fn an_updated_view_equals_a_fresh_one() {
    let place =
        DAffine3::from_scale_rotation_translation(DVec3::splat(2.0), DQuat::from_rotation_x(1.0), DVec3::X);
    let (mut sculpture, mut random) = (random_sculpture(1, 0.12), Random::new(3));
    let (mut view, mut scene) = shown(&sculpture, place);
    for round in 0..6 {
        match round {
            2 => assert!(sculpture.undo()),
            4 => sculpture
                .set_look(Look { shape: Shape::Brick, emission: Vec3::ONE, squish: 0.5, color: None })
                .unwrap(),
            _ => {
                let stroke = random_stroke(&sculpture, &mut random);
                play(&mut sculpture, &stroke, |sculpture| view.update(sculpture, &mut scene));
            }
        }
        view.update(&sculpture, &mut scene);
        let expected = contents(&shown(&sculpture, place).1);
        assert_eq!(expected.len(), sculpture.element_count() + sculpture.face_count());
        assert!(contents(&scene) == expected, "round {round}");
    }
    view.remove(&mut scene);
    assert_eq!(
        [scene.objects.len(), scene.meshes.len(), scene.materials.len(), scene.textures.len()],
        [0; 4]
    );
}

#[test]
fn a_stroke_touches_only_what_is_near_it() {
    let mut sculpture = ball(0.06, 0.04);
    let (mut view, mut scene) = shown(&sculpture, DAffine3::IDENTITY);
    let before = scene.clone();
    sculpture.apply(&inflate(0.2, 0.05, Vec3::Y)).unwrap();
    view.update(&sculpture, &mut scene);
    let (mut touched, mut moved_far_away) = (0, 0);
    for part in scene.drawables() {
        assert!(part.object.transforms.len() < 500);
        if !scene.objects.shares(&before.objects, part.id)
            || !scene.meshes.shares(&before.meshes, part.object.mesh)
        {
            touched += 1;
            assert!(part.bounds().max.y > 0.9);
            let pairs = part.object.transforms.iter().zip(&before.objects.get(part.id).unwrap().transforms);
            moved_far_away +=
                pairs.filter(|(new, old)| new != old && old.translation.distance(DVec3::Y) > 0.4).count();
        }
    }
    assert!(touched > 0 && touched * 8 < scene.objects.len());
    assert_eq!(moved_far_away, 0);
}

#[test]
fn elements_are_squished_along_the_normal_and_have_their_mean_size() {
    let mut sculpture = ball(DETAIL, 0.1);
    sculpture.set_look(Look { squish: 0.5, ..Look::default() }).unwrap();
    let scene = shown(&sculpture, DAffine3::IDENTITY).1;
    let mut total = 0.0;
    for part in scene.drawables().filter(|part| !part.object.facing.is_empty()) {
        for (copy, facing) in part.object.transforms.iter().zip(&part.object.facing) {
            let outward = copy.translation.normalize();
            assert!(outward.as_vec3().dot(*facing) > 0.999);
            assert!((copy.matrix3.y_axis.dot(outward) / copy.matrix3.x_axis.length() - 0.5).abs() < 1e-3);
            total += copy.matrix3.x_axis.length();
        }
    }
    assert!((total / sculpture.element_count() as f64 - 0.1).abs() < 0.002);

    // The mean width of a cube is one and a half sides.
    let (mut corners, _) = start::cube(UVec3::ONE);
    crate::sculpt::diameter::fit_unit_diameter(&mut corners);
    assert!((2.0 * corners[0].x.abs() * 1.5 - 1.0).abs() < 0.01);
}

/// The depth of the nearest surface at each pixel, seen from far along +Z.
fn depth_map(scene: &Scene, cull: bool) -> (Vec<f32>, usize) {
    const SIDE: usize = 300;
    let (mut depths, mut skipped) = (vec![f32::INFINITY; SIDE * SIDE], 0);
    for part in scene.drawables() {
        for (index, transform) in part.object.transforms.iter().enumerate() {
            if cull && part.object.facing.get(index).is_some_and(|&normal| faces_away(normal, Vec3::Z)) {
                skipped += 1;
                continue;
            }
            let to_pixels = |v: u32| {
                (transform.transform_point3(part.mesh.positions()[v as usize].into()).as_vec3() / 5.0 + 0.5)
                    * SIDE as f32
            };
            for corners @ [a, b, c] in part.mesh.triangles().iter().map(|corners| corners.map(to_pixels)) {
                let (low, high) = (a.min(b).min(c).ceil().as_uvec3(), a.max(b).max(c).as_uvec3());
                for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                    let eye = UVec3::new(x, y, SIDE as u32).as_vec3();
                    let pixel = &mut depths[y as usize * SIDE + x as usize];
                    *pixel =
                        Triangle(corners).hit(eye, Vec3::NEG_Z, 1e-4).map_or(*pixel, |hit| hit.0.min(*pixel));
                }
            }
        }
    }
    (depths, skipped)
}

#[test]
fn culling_the_far_side_keeps_the_picture_and_its_silhouette() {
    let mut sculpture = ball(0.1, 0.1);
    for horn in [false, true] {
        if horn {
            sculpture.apply(&sweep(0.7, [Vec3::Y, Vec3::Y * 1.8, Vec3::new(0.5, 2.1, 0.0)])).unwrap();
        }
        let scene = shown(&sculpture, DAffine3::IDENTITY).1;
        let ((whole, _), (culled, skipped)) = (depth_map(&scene, false), depth_map(&scene, true));
        let covered = whole.iter().filter(|depth| depth.is_finite()).count();
        let changed = whole.iter().zip(&culled).filter(|(a, b)| a != b).count();
        assert!(skipped * 5 > sculpture.element_count());
        assert!(changed <= if horn { covered / 1000 } else { 0 }, "{changed} of {covered}");
    }
}

#[test]
fn built_in_elements_are_light_varied_and_face_outwards() {
    for shape in [Shape::Pebble, Shape::Leaf, Shape::Berry, Shape::Brick] {
        let palette = Palette::new(&Look { shape: shape.clone(), ..Look::default() });
        assert!(palette.variants.windows(2).all(|pair| pair[0].0 != pair[1].0 && pair[0].1 != pair[1].1));
        for (mesh, _) in &palette.variants {
            assert!((20..=80).contains(&mesh.triangles().len()));
            for triangle in mesh.triangles().iter().map(|t| Triangle(t.map(|v| mesh.positions()[v as usize])))
            {
                let outwards = if shape == Shape::Leaf { Vec3::Y } else { triangle.center() };
                assert!(triangle.cross().dot(outwards) > 0.0, "{shape:?}");
            }
        }
    }
}

#[test]
fn a_large_model_is_reduced_and_keeps_its_proportions_and_colour() {
    let mut scene = Scene::default();
    let place =
        DAffine3::from_translation(DVec3::splat(1e7)) * DAffine3::from_scale(DVec3::new(-30.0, 20.0, 10.0));
    scene.add(ball(0.08, 1.0).canvas_mesh(), Material::matte(Vec3::X), place);
    let model = ElementModel::from_scene(&scene).unwrap();
    assert!((200..=500).contains(&model.mesh.triangles().len()));
    assert!(model.mesh.bounds().size().normalize().distance(DVec3::new(3.0, 2.0, 1.0).normalize()) < 0.03);
    assert!(model.mesh.colors().iter().all(|color| color.truncate() == Vec3::X));
    assert_eq!(ElementModel::from_scene(&Scene::default()), Err(SculptError::EmptyModel));
}

#[test]
fn a_small_model_keeps_its_cut_out_texture() {
    let mut scene = Scene::default();
    let texture = Texture::new(UVec2::new(2, 1), vec![[9, 200, 9, 255], [0; 4]], Encoding::Srgb).unwrap();
    let mut material = Material { alpha_mode: AlphaMode::Mask(0.3), ..Material::default() };
    material.base_color_texture = Some(scene.textures.add(texture.clone()).into());
    let card = Mesh::new(vec![Vec3::ZERO, Vec3::Z, Vec3::X], vec![[0, 1, 2]]).unwrap();
    scene.add(
        card.with_uvs(UvSet::First, vec![Vec2::ZERO, Vec2::Y, Vec2::X]).unwrap(),
        material,
        DAffine3::IDENTITY,
    );
    let shape = Shape::Model(Arc::new(ElementModel::from_scene(&scene).unwrap()));
    let palette = Palette::new(&Look { shape, ..Look::default() });
    assert_eq!(palette.texture, texture);
    assert_eq!(palette.variants[3].0.uvs(UvSet::First), [Vec2::ZERO, Vec2::Y, Vec2::X]);
    assert_eq!(palette.variants[3].1.alpha_mode, AlphaMode::Mask(0.3));
}
