//! Textures, whose wrapping and mip levels the kernels work out themselves.

use glam::Vec2;

use super::*;
use crate::{
    gpu::Gpu,
    scene::{Encoding, Filter, Texture, TextureSlot, UvSet, Wrap},
};

/// A pane that shows `texture` this many times across, with its coordinates' origin in the middle.
fn textured_pane(texture: Texture, wrap: Wrap, repeats: f32) -> Scene {
    let mut scene = Scene::default();
    let slot = TextureSlot { wrap: [wrap; 2], ..scene.textures.add(texture).into() };
    let pane =
        add_pane(&mut scene, 0.0, Material { base_color_texture: Some(slot), ..Material::matte(Vec3::ONE) });
    let id = scene.objects.get(pane).unwrap().mesh;
    let mesh = scene.meshes.get(id).unwrap().clone();
    let uvs = mesh.positions().iter().map(|position| position.truncate() * (0.5 * repeats)).collect();
    scene.meshes.replace(id, mesh.with_uvs(UvSet::First, uvs).unwrap());
    scene
}

fn grey_texture(side: u32, grey: impl Fn(u32, u32) -> u8) -> Texture {
    let texels =
        (0..side * side).map(|texel| grey(texel % side, texel / side)).map(|grey| [grey, grey, grey, 255]);
    Texture::new(UVec2::splat(side), texels.collect(), Encoding::Linear).unwrap()
}

/// The albedo at each pixel around the middle, with the point of the pane that it shows.
fn albedos(gpu: &Gpu, scene: &Scene) -> Vec<(Vec2, Vec3)> {
    let voxels = VoxelSettings { resolution: 16, ..VoxelSettings::default() };
    let mut headless = Headless::on(gpu.clone(), scene, SIZE, &voxels, None).unwrap();
    (headless.settings.layer, headless.settings.antialiasing) = (Layer::Albedo, false);
    let picture = headless.render(scene, &facing_panes(), 1).unwrap().linear;
    let steps = (-10..=10).flat_map(|x| (-10..=10).map(move |y| (x, y)));
    let point = |x, y| Vec2::new(x as f32, y as f32) * (4.0 / SIZE.y as f32);
    steps.map(|(x, y)| (point(x, y), picture[(MIDDLE as i32 + x - y * SIZE.x as i32) as usize])).collect()
}

#[test]
fn each_wrap_blends_across_the_edges_as_a_sampler_would() {
    let texture = grey_texture(3, |x, y| (30 * x + 80 * y) as u8);
    for wrap in [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp] {
        for (point, found) in albedos(gpu(), &textured_pane(texture.clone(), wrap, 3.0)) {
            let expected = texture.sample(point * 1.5, [wrap; 2], Filter::Linear).truncate();
            assert!(found.abs_diff_eq(expected, 0.012), "{wrap:?} at {point}: {found} is not {expected}");
        }
    }
}

#[test]
fn the_mip_level_is_that_of_a_pixel_s_footprint() {
    // A pixel spans 8 texels, which blurs stripes of 2 texels to grey, and leaves those of 32.
    for (stripe, contrast) in [(2, 0.0..0.02), (32, 0.95..1.01)] {
        let texture = grey_texture(256, |x, _| if x & stripe == 0 { 0 } else { 255 });
        let greys = albedos(gpu(), &textured_pane(texture, Wrap::Repeat, SIZE.y as f32 / 64.0));
        let [least, most] =
            [f32::min, f32::max].map(|pick| greys.iter().map(|(_, albedo)| albedo.x).reduce(pick).unwrap());
        assert!(contrast.contains(&(most - least)) && (least + most - 1.0).abs() < 0.05, "{least} to {most}");
    }
}

#[test]
fn compressed_blocks_are_drawn_in_place_of_the_texels_where_the_device_has_them() {
    // BC7's mode 6, with every bit of both end points set.
    let white = (0x40 | ((1u128 << 58) - 1) << 7).to_le_bytes();
    let texture = grey_texture(6, |_, _| 0).with_blocks(vec![vec![white; 4], vec![white], vec![white]]);
    let scene = textured_pane(texture, Wrap::Repeat, 5.0);
    for gpu in [gpu(), &Gpu::headless().unwrap()] {
        let has_blocks = gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
        assert!(
            albedos(gpu, &scene)
                .iter()
                .all(|(_, albedo)| albedo.abs_diff_eq(Vec3::splat(has_blocks.into()), 0.01))
        );
    }
}
