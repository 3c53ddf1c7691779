//! Motion vectors, and the anti-aliasing and upsampling that follow them.

use glam::Vec2;
use half::f16;

use super::*;
use crate::{
    gpu::readback,
    render::passes::MOTION_IMAGE,
    scene::{Encoding, Filter, Texture, TextureSlot, UvSet},
};

/// The pixels across one unit at z = 0, as [`facing_panes`] sees it.
const PIXELS_A_UNIT: f32 = SIZE.y as f32 / 4.0;

fn motion_after(headless: &mut Headless, scene: &Scene, camera: &Camera) -> Option<Vec<Vec2>> {
    headless.frame(scene, camera).unwrap();
    let image = headless.renderer().executor.kept(MOTION_IMAGE)?;
    let texels = pollster::block_on(readback::texture::<[f16; 2]>(gpu(), image)).unwrap();
    Some(texels.into_iter().map(|texel| texel.map(f32::from).into()).collect())
}

#[test]
fn motion_vectors_follow_objects_deformations_and_the_camera() {
    let (mut scene, mut camera) = (Scene::default(), facing_panes());
    let pane = add_pane(&mut scene, 0.0, Material::default());
    let back = add_pane(&mut scene, -2.0, Material::default());
    scene.objects.get_mut(back).unwrap().transforms[0] = DAffine3::from_scale(DVec3::new(8.0, 8.0, 1.0));
    let mut headless = start(&scene, Layer::Albedo);
    let assert_motion = |found: Option<Vec<Vec2>>, of_pane: [f32; 2], of_back: [f32; 2]| {
        for (pixel, expected) in [(MIDDLE, of_pane), (0, of_back)] {
            let (found, expected) = (found.as_ref().unwrap()[pixel], Vec2::from(expected) * PIXELS_A_UNIT);
            assert!(found.abs_diff_eq(expected, 0.02), "{found} is not {expected}");
        }
    };
    assert!(motion_after(&mut headless, &scene, &camera).is_none());

    scene.objects.get_mut(pane).unwrap().transforms[0].translation = DVec3::new(0.2, 0.1, 0.0);
    assert_motion(motion_after(&mut headless, &scene, &camera), [-0.2, 0.1], [0.0, 0.0]);

    let mesh = scene.objects.get(pane).unwrap().mesh;
    let old = scene.meshes.get(mesh).unwrap();
    let shifted = old.positions().iter().map(|position| position - Vec3::Y * 0.3).collect();
    scene.meshes.replace(mesh, crate::scene::Mesh::new(shifted, old.triangles().to_vec()).unwrap());
    camera.position.x += 0.4;
    assert_motion(motion_after(&mut headless, &scene, &camera), [0.4, -0.3], [0.2, 0.0]);

    camera.position.x += 0.1;
    assert!(motion_after(&mut headless, &scene, &camera).is_none());
}

/// A pane of squares about four pixels wide, turned so that their edges slant.
fn chequered_pane() -> (Scene, Id<Object>) {
    patterned_pane(Filter::Nearest, |x, y| if (x ^ y) & 8 == 0 { 60 } else { 255 })
}

fn patterned_pane(filter: Filter, grey: impl Fn(u32, u32) -> u8) -> (Scene, Id<Object>) {
    let mut scene = Scene::default();
    let texels = (0..64 * 64).map(|texel| grey(texel % 64, texel / 64)).map(|grey| [grey, grey, grey, 255]);
    let texture =
        scene.textures.add(Texture::new(UVec2::splat(64), texels.collect(), Encoding::Srgb).unwrap());
    let slot = TextureSlot { filter, ..texture.into() };
    let pane = add_pane(&mut scene, 0.0, Material { base_color_texture: Some(slot), ..Material::default() });
    let object = scene.objects.get_mut(pane).unwrap();
    object.transforms[0] = DAffine3::from_rotation_z(0.3) * DAffine3::from_scale(DVec3::splat(1.5));
    let mesh = scene.meshes.get(object.mesh).unwrap().clone();
    let uvs = mesh.positions().iter().map(|position| position.truncate() * 0.5).collect();
    scene.meshes.replace(object.mesh, mesh.with_uvs(UvSet::First, uvs).unwrap());
    (scene, pane)
}

fn converged(scene: &Scene, camera: &Camera, scale: f32) -> Vec<Vec3> {
    let mut headless = start(scene, Layer::Albedo);
    headless.settings.scale = scale;
    headless.render(scene, camera, 128).unwrap().linear
}

#[test]
fn a_moving_picture_stays_sharper_than_one_blur_by_half_a_pixel() {
    for moves_camera in [true, false] {
        let ((mut scene, pane), mut camera) = (chequered_pane(), facing_panes());
        let mut headless = start(&scene, Layer::Albedo);
        for _ in 0..20 {
            let step = DVec3::new(0.033, 0.011, 0.0);
            if moves_camera {
                camera.position += step;
            } else {
                scene.objects.get_mut(pane).unwrap().transforms[0].translation += step;
            }
            headless.frame(&scene, &camera).unwrap();
        }
        let truth = converged(&scene, &camera, 1.0);
        let moving = distance(&headless.picture().unwrap().linear, &truth);
        let row = SIZE.x as usize;
        let around = |pixel: usize| [0, 1, row, row + 1].map(|step| truth[(pixel + step) % truth.len()]);
        let blurred: Vec<_> =
            (0..truth.len()).map(|pixel| around(pixel).iter().sum::<Vec3>() / 4.0).collect();
        let blurred = distance(&blurred, &truth);
        assert!(moving < 0.5 * blurred, "{moving} against {blurred}");
    }
}

#[test]
fn the_jitter_does_not_show_in_a_moving_picture() {
    let wave = |texel: u32| (texel as f32 * std::f32::consts::TAU / 32.0).sin();
    let (scene, _) = patterned_pane(Filter::Linear, |x, y| (150.0 + 50.0 * (wave(x) + wave(y))) as u8);
    let [one, other] = [1, 2].map(|seed| {
        let (mut headless, mut camera) = (start(&scene, Layer::Albedo), facing_panes());
        headless.cones.seed = seed;
        for _ in 0..6 {
            camera.position += DVec3::new(0.033, 0.011, 0.0);
            headless.frame(&scene, &camera).unwrap();
        }
        // The middle of the pane, away from its outline.
        let picture = headless.picture().unwrap().linear;
        let rows = (MIDDLE - 8 * SIZE.x as usize..MIDDLE + 8 * SIZE.x as usize).step_by(SIZE.x as usize);
        rows.flat_map(|middle| picture[middle - 8..middle + 8].to_vec()).collect::<Vec<_>>()
    });
    let difference = distance(&one, &other);
    // With each sample taken for its pixel's centre, it is 0.0032.
    assert!((1e-5..0.002).contains(&difference), "{difference}");
}

#[test]
fn half_the_scale_converges_to_the_detail_of_the_whole() {
    let ((scene, _), camera) = (chequered_pane(), facing_panes());
    let truth = converged(&scene, &camera, 1.0);
    let mut headless = start(&scene, Layer::Albedo);
    headless.settings.scale = 0.5;
    let stretched = distance(&headless.render(&scene, &camera, 1).unwrap().linear, &truth);
    let upsampled = distance(&converged(&scene, &camera, 0.5), &truth);
    assert!(upsampled < 0.25 * stretched, "{upsampled} against {stretched}");
}

#[test]
fn the_first_frame_after_a_cut_shows_nothing_of_the_last_on_plain_surfaces() {
    let (mut scene, pane) = chequered_pane();
    let mut headless = start(&scene, Layer::Albedo);
    headless.render(&scene, &facing_panes(), 8).unwrap();
    scene.objects.remove(pane);
    add_pane(&mut scene, 0.0, Material::matte(Vec3::ONE));
    let picture = headless.render(&scene, &facing_panes(), 1).unwrap().linear;
    assert!(picture[MIDDLE - 10..MIDDLE + 10].iter().all(|&pixel| pixel == Vec3::ONE));
    assert!(picture[MIDDLE + 15..MIDDLE + 30].iter().all(|&pixel| pixel == Vec3::ZERO));
}

fn metal(roughness: f32) -> Material {
    Material { metallic: 1.0, roughness, ..Material::default() }
}

#[test]
fn what_moves_leaves_no_trail_in_a_distant_mirror() {
    let (mut scene, camera) = (Scene::default(), Camera::look_at(DVec3::Z * 2.0, DVec3::ZERO, 0.2));
    add_pane(&mut scene, 0.0, metal(0.0));
    let place = DAffine3::from_translation(DVec3::Z * 30.0);
    let cube = scene.add(shapes::cuboid(Vec3::splat(0.5)), Material::matte(Vec3::ZERO), place);
    scene.sky = crate::scene::Sky::Uniform(Vec3::ONE);
    let mut headless = start(&scene, Layer::Final);
    assert!(headless.render(&scene, &camera, 32).unwrap().linear[MIDDLE].x < 0.1);
    scene.objects.get_mut(cube).unwrap().transforms[0].translation.x = 2.0;
    assert_near(headless.render(&scene, &camera, 1).unwrap().linear[MIDDLE], Vec3::ONE, 0.1);
}

#[test]
fn a_reflection_keeps_its_history_and_its_place_as_it_slides() {
    let (mut scene, mut camera) = (Scene::default(), Camera::look_at(DVec3::Z, DVec3::ZERO, 0.5));
    let wall = add_pane(&mut scene, 0.0, metal(0.22));
    scene.objects.get_mut(wall).unwrap().transforms[0] = DAffine3::from_scale(DVec3::splat(3.0));
    scene.sky = crate::scene::Sky::Uniform(Vec3::ONE);
    for step in -3..=3 {
        let place = DAffine3::from_translation(DVec3::new(1.5 * f64::from(step), 0.0, 5.0));
        scene.add(shapes::cuboid(Vec3::new(0.4, 3.0, 0.05)), Material::matte(Vec3::ZERO), place);
    }
    let mut headless = start(&scene, Layer::Final);
    headless.settings.antialiasing = false;
    for _ in 0..24 {
        camera.position.x += 0.03;
        headless.frame(&scene, &camera).unwrap();
    }
    let moving = headless.picture().unwrap().linear;
    let error = distance(&moving, &headless.render(&scene, &camera, 128).unwrap().linear);
    // With the history of the surface alone, it is 0.33.
    assert!(error < 0.23, "{error}");
}

#[test]
fn an_object_is_not_shaded_by_its_own_late_voxels() {
    let mut scene = Scene { sky: crate::scene::Sky::Uniform(Vec3::ONE), ..Scene::default() };
    // It has too many triangles to be voxelized in every frame.
    let ball = scene.add(shapes::sphere(0.8, 160), Material::matte(Vec3::splat(0.5)), DAffine3::IDENTITY);
    let (mut headless, mut camera) = (start(&scene, Layer::Indirect), facing_panes());
    let mut darkest = f32::INFINITY;
    for _ in 0..12 {
        // It backs away from a camera that follows it, so the side that is seen lies inside the late voxels.
        scene.objects.get_mut(ball).unwrap().transforms[0].translation.z -= 0.1;
        camera.position.z -= 0.1;
        darkest = darkest.min(first_frame(&mut headless, &scene, &camera, Layer::Indirect).linear[MIDDLE].x);
    }
    assert!(darkest > 0.45, "{darkest}");
}
