//! Glass, mirrors and layered materials against closed forms.

use std::f32::consts::PI;

use super::*;
use crate::scene::{AlphaMode, Encoding, Extensions, Filter, Light, Map, Sky, Texture, TextureSlot};

fn under_white_sky() -> Scene {
    Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() }
}

/// The mean of a picture's middle 5 × 5 pixels.
fn middle_of(picture: &Picture) -> Vec3 {
    let row =
        |y: isize| (-2..=2).map(move |x| picture.linear[MIDDLE.wrapping_add_signed(y * SIZE.x as isize + x)]);
    (-2..=2).flat_map(row).sum::<Vec3>() / 25.0
}

fn seen(scene: &Scene, camera: &Camera, frames: u32) -> Vec3 {
    middle_of(&start(scene, Layer::Final).render(scene, camera, frames).unwrap())
}

fn narrow_view() -> Camera {
    Camera::look_at(DVec3::Z * 4.0, DVec3::ZERO, 0.2)
}

fn glass(extensions: Extensions) -> Material {
    Material { transmission: 1.0, roughness: 0.0, double_sided: false, extensions, ..Material::default() }
}

#[test]
fn each_layer_reflects_what_its_closed_form_says() {
    let (none, black) = (Extensions::default(), Material { roughness: 0.05, ..Material::matte(Vec3::ZERO) });
    let shiny = |extensions| Material { specular: 1.0, extensions, ..black.clone() };
    let white_metal =
        |roughness, extensions| Material { metallic: 1.0, roughness, extensions, ..Material::default() };
    // A quarter of a wave thick, and of the geometric mean of the indices: the film of a lens.
    let film_ior = 1.5f32.sqrt();
    let film = Extensions { iridescence: 1.0, film_ior, film_thickness: [0.0, 136.0 / film_ior], ..none };
    let all = Extensions {
        clearcoat: 0.7,
        sheen_color: Vec3::ONE,
        sheen_roughness: 0.6,
        diffuse_transmission: 0.0,
        ..none
    };
    let cases = [
        (shiny(Extensions { ior: 2.0, ..none }), Vec3::splat(1.0 / 9.0)),
        (
            shiny(Extensions { specular_color: Vec3::new(3.0, 1.0, 0.25), ..none }),
            Vec3::new(0.12, 0.04, 0.01),
        ),
        (Material { extensions: Extensions { clearcoat: 0.5, ..none }, ..black.clone() }, Vec3::splat(0.02)),
        (shiny(Extensions { ior: 9.0, ..none }), Vec3::splat(0.64)),
        (
            shiny(Extensions { ior: 1e6, specular_color: Vec3::new(0.9, 0.6, 0.3), ..none }),
            Vec3::new(0.9, 0.6, 0.3),
        ),
        (white_metal(1.0, none), Vec3::ONE),
        (Material { metallic: 0.5, ..Material::default() }, Vec3::ONE),
        (white_metal(0.4, Extensions { anisotropy: 0.8, ..none }), Vec3::ONE),
        (Material { roughness: 0.5, extensions: all, ..Material::default() }, Vec3::ONE),
    ];
    let mut scene = under_white_sky();
    let pane = add_pane(&mut scene, 0.0, black.clone());
    let (id, mut headless) = (scene.objects.get(pane).unwrap().material, start(&scene, Layer::Final));
    let mut reflected = |material| {
        scene.materials.replace(id, material);
        headless.start_over(&scene).unwrap();
        middle_of(&headless.render(&scene, &narrow_view(), 4).unwrap())
    };
    for (material, expected) in cases {
        assert_near(reflected(material), expected, 0.03);
    }
    let coated = reflected(shiny(film));
    assert!(coated.y < 0.002 && coated.z > 2.0 * coated.y, "{coated}");
}

#[test]
fn a_translucent_sheet_shows_the_light_behind_it_and_passes_it_on() {
    let color = Vec3::new(0.8, 0.4, 0.2);
    let extensions =
        Extensions { diffuse_transmission: 1.0, diffuse_transmission_color: color, ..Extensions::default() };
    let mut scene = Scene::default();
    add_pane(&mut scene, 0.0, Material { extensions, ..Material::matte(Vec3::ZERO) });
    scene.lights.add(Light::sun(Vec3::new(0.0, 0.6, -0.8), PI / 0.8));
    assert_near(seen(&scene, &narrow_view(), 4), color, 0.02);

    let (mut solid, absorption) = (scene.clone(), Vec3::new(0.1, 0.5, 1.0));
    let id = solid.materials.iter().next().unwrap().0;
    solid.materials.get_mut(id).unwrap().extensions = Extensions { thickness: 2.0, absorption, ..extensions };
    assert_near(seen(&solid, &narrow_view(), 4), color * (-absorption).exp(), 0.02);

    // A card in its shadow sees it over the form factor of a square twice as wide as it is far.
    let card =
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(0.1 * x, 0.1 * y, 1.0));
    scene.add(shapes::quad(card), Material::matte(Vec3::splat(0.5)), DAffine3::IDENTITY);
    let found = seen(&scene, &Camera::look_at(DVec3::Z * 0.5, DVec3::Z, 0.2), 32);
    assert_near(found, color * 0.5 * 0.5541, 0.05);
}

#[test]
fn a_slab_absorbs_by_the_length_of_the_way_through_it() {
    let absorption = Vec3::new(0.5, 2.0, 4.0);
    let mut scene = under_white_sky();
    // Its given thickness is wrong, and must not count.
    let slab = glass(Extensions { ior: 1.5, thickness: 3.0, absorption, ..Extensions::default() });
    scene.add(
        shapes::cuboid(Vec3::new(2.0, 2.0, 0.25)),
        Material { specular: 0.0, ..slab },
        DAffine3::IDENTITY,
    );
    // Snell's law turns a sine of 0.6 to 0.4.
    let found = seen(&scene, &Camera::look_at(DVec3::new(2.4, 0.0, 3.2), DVec3::ZERO, 0.1), 8);
    assert_near(found, (absorption * (-0.5 / 0.84f32.sqrt())).exp(), 0.02);
}

#[test]
fn a_ball_turns_over_what_is_behind_it_and_frosted_glass_blurs_it() {
    let mut scene = Scene::default();
    for (color, y) in [(Vec3::X, 4.0), (Vec3::Z, -4.0)] {
        let half = add_pane(&mut scene, -1.0, glowing(color));
        scene.objects.get_mut(half).unwrap().transforms[0] =
            DAffine3::from_translation(DVec3::Y * y) * DAffine3::from_scale(DVec3::splat(4.0));
    }
    let above = Camera::look_at(DVec3::Z * 4.0, DVec3::Y * 0.15, 0.1);
    let mut ball = scene.clone();
    ball.add(
        shapes::sphere(0.5, 24),
        glass(Extensions { thickness: 1.0, ..Extensions::default() }),
        DAffine3::IDENTITY,
    );
    assert_near(seen(&ball, &above, 8), Vec3::Z * 0.96 * 0.96, 0.04);

    add_pane(&mut scene, 0.0, Material { roughness: 0.35, specular: 0.0, ..glass(Extensions::default()) });
    let blurred = seen(&scene, &above, 32);
    assert!(
        blurred.z > 0.2 && blurred.x > blurred.z && (blurred.x + blurred.z - 0.95).abs() < 0.06,
        "{blurred}"
    );
}

#[test]
fn a_frosted_sheet_has_the_width_of_its_roughness() {
    for roughness in [0.3f32, 0.8] {
        let mut scene = Scene::default();
        let frosted = Material { roughness, specular: 0.0, ..glass(Extensions::default()) };
        add_pane(&mut scene, 0.0, frosted);
        // A ball fills a cone of twice this tilt, and GGX has a closed form for the facets within a tilt.
        let tilt = 0.8 * roughness.powi(2).atan();
        let place = DAffine3::from_translation(DVec3::NEG_Z * 12.0);
        scene.add(shapes::sphere(12.0 * (2.0 * tilt).sin(), 24), glowing(Vec3::ONE), place);
        let within = |tilt: f32| 1.0 / (1.0 + (roughness.powi(2) / tilt.tan()).powi(2));
        let found = seen(&scene, &Camera::look_at(DVec3::Z * 4.0, DVec3::ZERO, 0.05), 48);
        assert_near(found, Vec3::splat(within(tilt) / within(PI / 4.0)), 0.12);
    }
}

#[test]
fn a_dispersive_slab_shifts_each_colour_by_its_own_index() {
    let mut scene = Scene::default();
    let slab = glass(Extensions { thickness: 1.0, dispersion: 20.0, ..Extensions::default() });
    scene.add(
        shapes::cuboid(Vec3::new(4.0, 2.0, 0.5)),
        Material { specular: 0.0, ..slab },
        DAffine3::IDENTITY,
    );
    let lamp = add_pane(&mut scene, -0.8, glowing(Vec3::ONE));
    // At a sine of 0.8, indices of 1.25, 1.5 and 1.75 take the view 0.83, 0.63 and 0.51 along the slab.
    let camera = Camera::look_at(DVec3::new(3.2, 0.0, 2.9), DVec3::Z * 0.5, 0.02);
    for (edge, expected) in [(0.73, Vec3::X), (0.57, Vec3::X + Vec3::Y)] {
        let middle = DVec3::NEG_X * (edge + 0.3 * 4.0 / 3.0 + 1.0);
        scene.objects.get_mut(lamp).unwrap().transforms[0] = DAffine3::from_translation(middle);
        assert_near(seen(&scene, &camera, 16), expected, 0.05);
    }
}

#[test]
fn a_map_makes_half_of_a_pane_clear() {
    let mut scene = under_white_sky();
    let image =
        Texture::new(UVec2::new(2, 1), vec![[0, 255, 255, 255], [255, 0, 0, 0]], Encoding::Linear).unwrap();
    let mut material = Material { specular: 0.0, ..glass(Extensions::default()) };
    material.maps.insert(
        Map::Transmission,
        TextureSlot { filter: Filter::Nearest, ..scene.textures.add(image).into() },
    );
    add_pane(&mut scene, 0.0, material);
    let picture = start(&scene, Layer::Direct).render(&scene, &facing_panes(), 1).unwrap().linear;
    assert_eq!([picture[MIDDLE - 6].x.round(), picture[MIDDLE + 6].x.round()], [0.0, 1.0]);
}

#[test]
fn the_panes_of_one_mesh_are_blended_in_order_however_many() {
    for order in [[0, 1, 2, 3, 4, 5], [3, 5, 0, 2, 4, 1]] {
        let mut scene = Scene { sky: Sky::Uniform(Vec3::Z), ..Scene::default() };
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        let positions =
            order.iter().flat_map(|&pane| corners.map(|[x, y]| Vec3::new(x, y, -0.1 * pane as f32)));
        let triangles =
            (0..6).flat_map(|pane| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|i| 4 * pane + i)));
        let colors =
            order.iter().flat_map(|&pane| [if pane == 1 { Vec3::X } else { Vec3::Y }.extend(0.2); 4]);
        let mesh = Mesh::new(positions.collect(), triangles.collect())
            .unwrap()
            .with_colors(colors.collect())
            .unwrap();
        let paint = Material { unlit: true, alpha_mode: AlphaMode::Blend, ..Material::matte(Vec3::ONE) };
        scene.add(mesh, paint, DAffine3::IDENTITY);
        let mut headless = start(&scene, Layer::Final);
        headless.settings.exposure = Exposure::Fixed(1.0);
        let left = 0.8f32.powi(6);
        let found = headless.render(&scene, &facing_panes(), 1).unwrap().linear[MIDDLE];
        assert_near(found, Vec3::new(0.16, 1.0 - 0.16 - left, left), 0.01);
    }
}

#[test]
fn the_sky_and_emitters_take_the_colour_of_glass_and_keep_their_power_behind_it() {
    let tint = Vec3::new(0.2, 0.9, 0.5);
    let pane = Material { transmission: 1.0, roughness: 0.0, ..Material::matte(tint) };
    let card =
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(0.1 * x, 0.1 * y, 0.0));
    let camera = Camera::look_at(DVec3::Z * 0.5, DVec3::ZERO, 0.2);
    for gap in [None, Some(0.003), Some(0.3)] {
        let mut scene = if gap.is_none() { under_white_sky() } else { Scene::default() };
        scene.add(shapes::quad(card), Material::matte(Vec3::splat(0.5)), DAffine3::IDENTITY);
        add_pane(&mut scene, 1.013 - gap.unwrap_or(0.0), pane.clone());
        gap.inspect(|_| _ = add_pane(&mut scene, 1.013, glowing(Vec3::ONE)));
        let form_factor = 0.5481;
        let received = tint * form_factor + if gap.is_none() { 1.0 - form_factor } else { 0.0 };
        assert_near(seen(&scene, &camera, 32), received * 0.5, 0.04);
    }
}

#[test]
fn a_mirror_is_as_sharp_as_the_picture() {
    let stripes = (0..32).map(|x| [255 * (x % 2), 128, 0, 255]).collect();
    let mut scene = Scene::default();
    let image = scene.textures.add(Texture::new(UVec2::new(32, 1), stripes, Encoding::Srgb).unwrap());
    let emission_texture = Some(TextureSlot { filter: Filter::Nearest, ..image.into() });
    add_pane(&mut scene, 0.0, Material { emission_texture, ..glowing(Vec3::ONE) });
    let (camera, twin) = (Camera::look_at(DVec3::new(0.0, 0.3, 1.0), DVec3::ZERO, 0.7), scene.clone());
    let floor = [[-9.0, 9.0], [9.0, 9.0], [9.0, 0.0], [-9.0, 0.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    scene.add(
        shapes::quad(floor),
        Material { metallic: 1.0, roughness: 0.0, ..Material::default() },
        DAffine3::IDENTITY,
    );
    let [mirrored, whole] = [scene, twin].map(|scene| {
        let row = (SIZE.x * (SIZE.y / 2 + 8)) as usize;
        start(&scene, Layer::Final).render(&scene, &camera, 16).unwrap().linear[row + 10..row + 55].to_vec()
    });
    assert!(distance(&mirrored, &whole) < 0.25, "{}", distance(&mirrored, &whole));
}
