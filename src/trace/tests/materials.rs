//! Reflection, alpha and glass.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{ALBEDO, add_square, assert_near, floor, origin, seen};
use crate::{
    render::Layer,
    scene::{
        AlphaMode, Encoding, Extensions, Filter, Light, Material, Scene, Sky, Texture, TextureSlot,
        builtin::shapes,
    },
};

fn under_white_sky(material: Material, cos_view: f64) -> Vec3 {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    add_square(&mut scene, 1.0, 0.0, material);
    let eye = DVec3::new((1.0 - cos_view * cos_view).sqrt(), cos_view, 0.0);
    seen(&scene, eye, DVec3::ZERO, Layer::Final, 20_000)
}

#[test]
fn a_white_dielectric_neither_gains_nor_loses_light() {
    for (roughness, cos_view) in [(0.0, 1.0), (0.1, 0.2), (0.4, 0.7), (1.0, 0.3)] {
        for transmission in [0.0, 0.6] {
            let material = Material { roughness, transmission, ..Material::default() };
            assert_near(under_white_sky(material, cos_view), Vec3::ONE, 0.015);
        }
    }
}

#[test]
fn a_white_mixture_of_metal_and_dielectric_loses_no_light() {
    for (metallic, roughness) in [(0.25, 1.0), (0.5, 0.7), (0.8, 0.9)] {
        assert_near(
            under_white_sky(Material { metallic, roughness, ..Material::default() }, 0.8),
            Vec3::ONE,
            0.02,
        );
    }
}

#[test]
fn a_translucent_surface_absorbs_for_half_of_its_solid() {
    let extensions =
        Extensions { diffuse_transmission: 1.0, thickness: 4.0, absorption: ALBEDO, ..Extensions::default() };
    let found = under_white_sky(Material { extensions, ..Material::matte(Vec3::ZERO) }, 0.8);
    assert_near(found, (ALBEDO * -2.0).exp(), 0.015);
}

#[test]
fn a_frosted_sheet_spreads_the_view_as_widely_as_its_reflection() {
    let lit_from = |y: f32, material: Material| {
        let mut scene = Scene::default();
        add_square(&mut scene, 9.0, 0.0, Material { roughness: 0.3, ..material });
        add_square(&mut scene, 0.2, y, Material { emission: Vec3::ONE, ..Material::matte(Vec3::ZERO) });
        seen(&scene, DVec3::new(0.0, 0.5, 0.05), DVec3::ZERO, Layer::Final, 20_000)
    };
    let reflected = lit_from(1.0, Material { metallic: 1.0, ..Material::default() });
    assert_near(
        lit_from(-1.0, Material { transmission: 1.0, ..Material::matte(Vec3::ONE) }),
        reflected,
        0.03,
    );
}

#[test]
fn a_dispersive_slab_bends_each_colour_by_its_own_index() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    let extensions =
        Extensions { thickness: 1.0, absorption: Vec3::ONE, dispersion: 20.0, ..Extensions::default() };
    let glass = Material { transmission: 1.0, roughness: 0.0, extensions, ..Material::matte(Vec3::ONE) };
    scene.add(shapes::cuboid(Vec3::new(9.0, 0.5, 9.0)), glass, DAffine3::IDENTITY);
    // An Abbe number of 1 spreads the indices over 0.5. The way through the slab tells each one's angle.
    let sines = 0.8 / Vec3::new(1.25, 1.5, 1.75);
    let found = seen(&scene, DVec3::new(4.0, 3.0, 0.0), DVec3::ZERO, Layer::Final, 200);
    assert_near(found, (-(1.0 - sines * sines).sqrt().recip()).exp(), 0.005);
}

#[test]
fn metal_reflects_what_its_lobe_integrates_to() {
    let metal = |color: Vec3, roughness| Material { metallic: 1.0, roughness, ..Material::matte(color) };
    // A mirror follows Schlick's curve. Rough white metal loses nothing.
    assert_near(under_white_sky(metal(ALBEDO, 0.0), 0.3), ALBEDO.lerp(Vec3::ONE, 0.7_f32.powi(5)), 0.005);
    assert_near(under_white_sky(metal(Vec3::ONE, 1.0), 1.0), Vec3::ONE, 0.02);
}

#[test]
fn white_layers_neither_gain_nor_lose_light() {
    let none = Extensions::default();
    for extensions in [
        Extensions { clearcoat: 1.0, clearcoat_roughness: 0.3, ..none },
        Extensions { sheen_color: Vec3::ONE, sheen_roughness: 0.5, ..none },
        Extensions { anisotropy: 0.7, ior: 2.0, ..none },
        Extensions { diffuse_transmission: 0.6, ..none },
    ] {
        assert_near(
            under_white_sky(Material { roughness: 0.4, extensions, ..Material::default() }, 0.6),
            Vec3::ONE,
            0.025,
        );
    }
}

#[test]
fn a_slab_bends_the_view_and_absorbs_along_it() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    let extensions = Extensions { thickness: 9.0, absorption: ALBEDO, ..Extensions::default() };
    let glass = Material { transmission: 1.0, roughness: 0.0, extensions, ..Material::matte(Vec3::ONE) };
    scene.add(shapes::cuboid(Vec3::new(9.0, 0.5, 9.0)), glass, DAffine3::IDENTITY);
    // Snell's law turns a sine of 0.6 to 0.4.
    let found = seen(&scene, DVec3::new(3.0, 4.0, 0.0), DVec3::ZERO, Layer::Final, 200);
    assert_near(found, (-ALBEDO / 0.84f32.sqrt()).exp(), 0.005);
}

#[test]
fn an_edge_hides_its_share_of_a_wide_sun() {
    let mut scene = floor();
    let roof = shapes::blocks([(Vec3::new(-9.0, 1.0, -9.0), Vec3::new(-0.05, 1.001, 9.0))]);
    scene.add(roof, Material::matte(Vec3::ZERO), DAffine3::IDENTITY);
    scene.lights.add(Light { angular_diameter: 2.0 * 0.1f32.atan(), ..Light::sun(Vec3::Y, PI) });
    // The edge is half a radius from the disc's middle.
    assert_near(origin(&scene, Layer::Direct, 20_000), ALBEDO * 0.8045, 0.015);
}

#[test]
fn a_sheet_passes_its_share_to_the_eye_and_to_shadows() {
    let black = |alpha, alpha_mode| Material {
        base_color: Vec3::ZERO.extend(alpha),
        alpha_mode,
        ..Material::matte(Vec3::ZERO)
    };
    let tint = Vec3::new(0.9, 0.6, 0.3);
    let sheets = [
        (black(0.25, AlphaMode::Opaque), Vec3::ZERO),
        (black(0.25, AlphaMode::Blend), Vec3::splat(0.75)),
        (black(0.25, AlphaMode::Mask(0.5)), Vec3::ONE),
        (black(0.75, AlphaMode::Mask(0.5)), Vec3::ZERO),
        (Material { transmission: 1.0, roughness: 0.0, ..Material::matte(tint) }, tint),
    ];
    for (sheet, passed) in sheets {
        let mut scene = floor();
        add_square(&mut scene, 50.0, 1.0, sheet);
        scene.lights.add(Light { angular_diameter: 0.0, ..Light::sun(Vec3::new(3.0, 4.0, 1e-3), PI / 0.8) });
        assert_near(origin(&scene, Layer::Final, 4), ALBEDO * passed, 1e-4);
        let from_above = seen(&scene, DVec3::new(0.0, 2.0, 1.0), DVec3::ZERO, Layer::Direct, 4);
        assert_near(from_above, ALBEDO * passed * passed, 1e-4);
    }
}

#[test]
fn a_mask_with_half_of_its_texels_open_lets_in_half_of_the_sky() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..floor() };
    let texels = vec![[0, 0, 0, 255], [0; 4]];
    let image = scene.textures.add(Texture::new(UVec2::new(2, 1), texels, Encoding::Srgb).unwrap());
    let base_color_texture = Some(TextureSlot { filter: Filter::Nearest, ..image.into() });
    let roof =
        Material { base_color_texture, alpha_mode: AlphaMode::Mask(0.5), ..Material::matte(Vec3::ONE) };
    add_square(&mut scene, 100.0, 1.0, roof);
    assert_near(origin(&scene, Layer::Final, 20_000), ALBEDO * 0.5, 0.02);
}

#[test]
fn a_normal_texture_tilts_towards_its_right_and_its_top() {
    let mut scene = Scene::default();
    let image =
        scene.textures.add(Texture::new(UVec2::ONE, vec![[204, 153, 255, 255]], Encoding::Linear).unwrap());
    add_square(&mut scene, 1.0, 0.0, Material { normal_texture: Some(image.into()), ..Material::default() });
    assert_near(origin(&scene, Layer::Normal, 1), Vec3::new(0.6, 1.0, -0.2).normalize() * 0.5 + 0.5, 1e-4);
}

#[test]
fn the_eye_sees_through_the_back_of_a_one_sided_surface() {
    let mut scene = floor();
    add_square(&mut scene, 1.0, -1.0, Material { double_sided: false, ..Material::default() });
    let depth = |y: f64| seen(&scene, DVec3::Y * y, DVec3::Y * -0.7, Layer::Depth, 1);
    assert_near(depth(-0.25), Vec3::splat(0.75), 1e-5);
    assert_near(depth(-3.0), Vec3::splat(3.0), 1e-5);
}
