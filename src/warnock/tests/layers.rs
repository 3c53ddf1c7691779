//! The values in the pictures, against closed forms.

use glam::Vec4;

use super::*;
use crate::scene::{AlphaMode, Encoding, Filter, Texture, TextureSlot, builtin::shapes};

/// A textured sheet that just fills the picture at depth 1.
fn sheet() -> Mesh {
    shapes::quad(rectangle([0.0; 2], [SIDE as f32; 2], -1.0).map(Vec3::from))
}

fn texture(scene: &mut Scene, width: u32, texels: Vec<[u8; 4]>) -> Option<TextureSlot> {
    let size = UVec2::new(width, texels.len() as u32 / width);
    let id = scene.textures.add(Texture::new(size, texels, Encoding::Linear).unwrap());
    Some(TextureSlot { filter: Filter::Nearest, ..id.into() })
}

#[test]
fn a_pixel_is_the_mean_of_its_parts() {
    let mut scene = Scene::default();
    add_polygon(&mut scene, &wall(2.0), Material::matte(Vec3::Z));
    add_polygon(&mut scene, &rectangle([-1.0, -1.0], [3.3, 20.0], 1.0), Material::matte(Vec3::X));
    for (samples, share) in [(1, 0.0), (2, 0.5), (3, 1.0 / 3.0), (4, 0.25), (10, 0.3)] {
        let pixel = flat_view(&scene, samples).image(Layer::Albedo)[3];
        assert!(pixel.abs_diff_eq(Vec3::Z.lerp(Vec3::X, share), 1e-6), "{samples} samples gave {pixel}");
    }
}

#[test]
fn albedo_is_factor_times_texture_times_vertex_colour_and_the_right_way_up() {
    let mut scene = Scene::default();
    let base_color_texture =
        texture(&mut scene, 2, vec![[255, 0, 0, 0], [0, 255, 0, 0], [0, 0, 255, 0], [255; 4]]);
    let mesh = sheet().with_colors(vec![Vec4::splat(0.5); 4]).unwrap();
    scene.add(mesh, Material { base_color_texture, ..Material::matte(Vec3::splat(0.5)) }, DAffine3::IDENTITY);
    let image = flat_view(&scene, 1).image(Layer::Albedo);
    assert_eq!([0, 15, 240].map(|pixel| image[pixel] * 4.0), Vec3::AXES);
}

#[test]
fn fine_texture_is_averaged_for_colour_but_not_for_masks() {
    let mut scene = Scene::default();
    // Pixel centres all fall on the white and opaque one of every four columns.
    let stripes = (0..64 * 64).map(|i| if i % 4 == 2 { [255; 4] } else { [0; 4] }).collect();
    let slot = texture(&mut scene, 64, stripes).unwrap();
    let slot = TextureSlot {
        transform: glam::Affine2::from_scale(Vec2::new(1.0, 1.5))
            * glam::Affine2::from_translation(Vec2::X / 128.0),
        ..slot
    };
    let material =
        Material { base_color_texture: Some(slot), alpha_mode: AlphaMode::Mask(0.5), ..Material::default() };
    scene.add(sheet(), material, DAffine3::IDENTITY);
    assert!(flat_view(&scene, 1).image(Layer::Albedo).iter().all(|pixel| (pixel.x - 0.25).abs() < 0.01));
}

#[test]
fn a_mask_shows_what_is_behind_but_a_blended_surface_does_not() {
    for (alpha_mode, expected) in [(AlphaMode::Mask(0.5), [0.25, 0.75]), (AlphaMode::Blend, [1.0, 0.0])] {
        let mut scene = Scene::default();
        let base_color_texture = texture(&mut scene, 4, [0, 127, 128, 0].map(|alpha| [alpha; 4]).to_vec());
        scene.add(
            sheet(),
            Material { base_color_texture, alpha_mode, ..Material::default() },
            DAffine3::IDENTITY,
        );
        add_polygon(&mut scene, &wall(2.0), Material::default());
        assert_eq!(shares(&flat_view(&scene, 1)), expected);
    }
}

#[test]
fn a_sphere_has_its_normals_in_world_space_from_inside_and_out_also_when_mirrored() {
    for (eye, mirror) in [(DVec3::new(3.0, 2.0, 1.0), 1.0), (DVec3::X * 3.0, -1.0), (DVec3::Y * 0.2, -1.0)] {
        let mut scene = Scene::default();
        let stretch = DVec3::new(mirror, 1.5, 1.0);
        scene.add(shapes::sphere(1.0, 48), Material::default(), DAffine3::from_scale(stretch));
        let camera = Camera::look_at(eye, DVec3::new(0.1, 0.5, 0.3), 0.1);
        let subdivision = Subdivision::new(&scene, &camera, UVec2::ONE, 1).unwrap();
        let point = eye + (camera.forward() * subdivision.image(Layer::Depth)[0].x).as_dvec3();
        let outward = (point / (stretch * stretch)).normalize().as_vec3();
        let normal = subdivision.image(Layer::Normal)[0] * 2.0 - 1.0;
        assert!(
            normal.abs_diff_eq(outward * -outward.dot(camera.forward()).signum(), 0.01),
            "from {eye}: {normal}"
        );
    }
}

#[test]
fn a_normal_texture_tilts_red_to_the_right_and_green_up() {
    let mut scene = Scene::default();
    let normal_texture = texture(&mut scene, 1, vec![[170, 212, 212, 255]]);
    scene.add(sheet(), Material { normal_texture, ..Material::default() }, DAffine3::IDENTITY);
    let normal = flat_view(&scene, 1).image(Layer::Normal)[0] * 2.0 - 1.0;
    assert!(normal.abs_diff_eq(Vec3::new(1.0, 2.0, 2.0) / 3.0, 0.01), "{normal}");
}
