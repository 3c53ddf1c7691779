//! Occlusion culling must save triangles and lose no pixel.

use super::*;
use crate::{
    math::Random,
    raster::Culling,
    scene::{AlphaMode, Projection, builtin},
    warnock::{self, Subdivision},
};

/// Balls in rows that recede from z = −1, each an object of its own, behind a wall with a gap.
fn crowd(rows: u32, material: Material) -> (Scene, Id<Object>) {
    let mut scene = Scene::default();
    let (mesh, material) = (scene.meshes.add(shapes::sphere(0.2, 6)), scene.materials.add(material));
    for index in 0..rows * 9 {
        let place = DVec3::new(f64::from(index % 9) * 0.5 - 2.0, 0.0, -1.0 - f64::from(index / 9) * 0.5);
        let mirror = DVec3::new(if index % 4 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        scene.objects.add(Object::new(
            mesh,
            material,
            DAffine3::from_translation(place) * DAffine3::from_scale(mirror),
        ));
    }
    let wall = add_pane(&mut scene, 0.0, Material::default());
    (scene, wall)
}

#[test]
fn what_a_wall_hides_is_not_drawn() {
    let blended = Material { alpha_mode: AlphaMode::Blend, ..Material::default() };
    let ball = shapes::sphere(0.2, 6).triangles().len() as u32;
    for (rows, material) in [(20, Material::default()), (200, Material::default()), (20, blended)] {
        let (scene, _) = crowd(rows, material);
        let mut headless = start(&scene, Layer::Depth);
        for _ in 0..2 {
            headless.frame(&scene, &Camera::look_at(DVec3::Z, DVec3::ZERO, 1.0)).unwrap();
            let drawn = Culling::read_triangles(&headless.renderer().executor);
            // Only the wall, and the nearest balls, which are large enough to be taken for occluders.
            assert!((2..=9 * 4 * ball).contains(&drawn), "{drawn} of {rows} rows");
        }
    }
}

#[test]
fn every_frame_is_whole_while_the_camera_jumps_and_the_wall_moves() {
    let ((mut scene, wall), mut random) =
        (crowd(20, Material { double_sided: false, ..Material::default() }), Random::new(5));
    scene.add(
        builtin::wobble(1.0, 0.0),
        Material::default(),
        DAffine3::from_translation(DVec3::new(0.5, 0.7, -2.0)),
    );
    let mut headless = start(&scene, Layer::Depth);
    for frame in 0..16 {
        let eye = DVec3::Z * 1.5 + random.direction().as_dvec3();
        let mut camera = Camera::look_at(eye, DVec3::NEG_Z, 1.0);
        if frame % 4 == 3 {
            camera.projection = Projection::Orthographic { height: 3.0 };
        }
        scene.objects.get_mut(wall).unwrap().transforms[0].translation.x = random.between(-1.5, 1.5).into();
        let expected = Subdivision::new(&scene, &camera, SIZE, 1).unwrap().image(warnock::Layer::Depth);
        // The second frame has the right pyramid, and the first has that of another view.
        for _ in 0..2 {
            let found = headless.render(&scene, &camera, 1).unwrap().linear;
            let wrong = found.iter().zip(&expected).filter(|(a, b)| (a.x - b.x).abs() > 0.01 * b.x).count();
            assert!(wrong <= 3, "{wrong} pixels are wrong in frame {frame}");
        }
    }
}
