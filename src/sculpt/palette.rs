//! The few meshes and materials that all the elements share, each varied by noise.

use std::f32::consts::TAU;

use glam::{Quat, UVec2, UVec3, Vec2, Vec3, Vec4};

use super::{
    diameter::fit_unit_diameter,
    settings::{Look, Shape},
    start::{cube, triangulate},
    triangle::Triangle,
};
use crate::{
    math::{Random, color},
    scene::{AlphaMode, Encoding, Material, Mesh, Texture, UvSet},
};

/// The number of different meshes, each with a material of its own.
pub const VARIANTS: usize = 8;

const TEXTURE_SIZE: u32 = 64;

/// How far flat-topped elements lean, in radians. Level ones would merge into a smooth skin.
const LEAN: f32 = 0.25;

/// The canvas's albedo as a share of the elements', so that gaps read as shadow.
const CANVAS_SHADE: f32 = 0.15;

/// Albedos in sRGB.
type Colors = [[u8; 3]; VARIANTS];

#[rustfmt::skip]
const STONE: Colors = [
    [168, 163, 155], [128, 127, 128], [196, 184, 164], [150, 128, 106],
    [100, 102, 108], [214, 209, 200], [170, 140, 116], [142, 142, 132],
];
#[rustfmt::skip]
const FOLIAGE: Colors = [
    [84, 140, 50], [62, 116, 44], [116, 158, 56], [74, 128, 62],
    [150, 166, 58], [52, 102, 46], [98, 148, 48], [186, 160, 56],
];
#[rustfmt::skip]
const FRUIT: Colors = [
    [190, 26, 40], [150, 18, 44], [214, 46, 42], [112, 20, 58],
    [176, 22, 52], [78, 24, 70], [202, 34, 34], [134, 16, 34],
];
#[rustfmt::skip]
const CLAY: Colors = [
    [176, 86, 60], [154, 70, 52], [192, 108, 74], [132, 62, 50],
    [182, 96, 62], [166, 92, 72], [204, 132, 94], [144, 76, 60],
];

/// Everything needed to draw a [`Look`]. It depends on nothing else.
pub struct Palette {
    /// `VARIANTS` meshes of mean diameter 1 with +Y outwards, and their materials without `texture`.
    pub variants: Vec<(Mesh, Material)>,
    /// Multiplies every variant's colour and emission.
    pub texture: Texture,
    pub canvas: Material,
}

impl Palette {
    pub fn new(look: &Look) -> Self {
        let mut random = Random::new(0);
        let (name, colors, roughness) = match look.shape {
            Shape::Pebble => ("pebble", STONE, 0.8),
            Shape::Leaf => ("leaf", FOLIAGE, 0.55),
            Shape::Berry => ("berry", FRUIT, 0.3),
            Shape::Brick => ("brick", CLAY, 0.95),
            Shape::Model(_) => ("element", std::array::from_fn(|i| [255 - 6 * i as u8; 3]), 0.8),
        };
        let colors = colors.map(|srgb| Vec3::from(srgb.map(color::decode_srgb)));
        let mean = color::luminance(colors.iter().sum::<Vec3>() / VARIANTS as f32);
        let colors = colors
            .map(|own| look.color.map_or(own, |tint| (tint * color::luminance(own) / mean).min(Vec3::ONE)));
        let model = if let Shape::Model(model) = &look.shape { Some(model) } else { None };
        let variant = |(index, albedo): (usize, &Vec3)| {
            let material = Material {
                name: format!("{name} {}", index + 1),
                base_color: albedo.extend(1.0),
                roughness,
                emission: look.emission,
                alpha_mode: model.and_then(|model| model.cutoff).map_or(AlphaMode::Opaque, AlphaMode::Mask),
                double_sided: model.is_some() || look.shape == Shape::Leaf,
                ..Material::default()
            };
            (mesh(&look.shape, &mut random), material)
        };
        let variants = colors.iter().enumerate().map(variant).collect();
        let texture = model.and_then(|model| model.texture.clone());
        let texture = texture.unwrap_or_else(|| paint(&look.shape, &mut random));
        let albedo = colors.iter().sum::<Vec3>() / VARIANTS as f32 * CANVAS_SHADE;
        Self { variants, texture, canvas: Material { name: "canvas".into(), ..Material::matte(albedo) } }
    }
}

/// Smooth noise of about unit amplitude: a sum of plane waves.
struct Noise([(Vec3, f32); 8]);

impl Noise {
    /// `frequency` is in cycles for each unit of length.
    fn new(frequency: f32, random: &mut Random) -> Self {
        Self(std::array::from_fn(|_| {
            (random.direction() * random.between(0.6, 1.4) * frequency * TAU, random.unit() * TAU)
        }))
    }

    fn at(&self, point: Vec3) -> f32 {
        self.0.iter().map(|(wave, phase)| (wave.dot(point) + phase).sin()).sum::<f32>() / 3.0
    }
}

fn mesh(shape: &Shape, random: &mut Random) -> Mesh {
    let mut colors = Vec::new();
    let (mut points, triangles, mut uvs, unevenness) = match shape {
        Shape::Pebble => {
            let axes =
                Vec3::new(random.between(1.0, 1.35), random.between(0.8, 1.0), random.between(0.85, 1.05));
            let (points, triangles) = ball(axes);
            (points, triangles, Vec::new(), 0.075)
        }
        Shape::Berry => {
            let (points, triangles) = ball(Vec3::ONE);
            (points, triangles, Vec::new(), 0.015)
        }
        Shape::Brick => {
            let (points, quads) = cube(UVec3::new(2, 1, 1));
            let tilt = Quat::from_axis_angle(random.direction(), LEAN);
            let triangles = triangulate(&points, &quads);
            let points = points.iter().map(|&p| tilt * (p * Vec3::new(1.0, 0.42, 0.5))).collect();
            (points, triangles, Vec::new(), 0.015)
        }
        Shape::Leaf => {
            let (points, triangles, uvs) = leaf(random);
            (points, triangles, uvs, 0.04)
        }
        Shape::Model(model) => {
            colors = model.mesh.colors().to_vec();
            let (mesh, tilt) = (&model.mesh, Quat::from_axis_angle(random.direction(), LEAN));
            (
                mesh.positions().iter().map(|&p| tilt * p).collect(),
                mesh.triangles().to_vec(),
                mesh.uvs(UvSet::First).to_vec(),
                0.03,
            )
        }
    };
    fit_unit_diameter(&mut points);
    let noise = [(); 3].map(|()| Noise::new(0.8, random));
    points.iter_mut().for_each(|p| *p += Vec3::from(noise.each_ref().map(|n| n.at(*p))) * unevenness);
    fit_unit_diameter(&mut points);
    if uvs.is_empty() {
        // Projected from above, each variant onto its own part of the texture.
        let middle = Vec2::new(random.between(0.4, 0.6), random.between(0.4, 0.6));
        uvs = points.iter().map(|p| middle + Vec2::new(p.x + 0.3 * p.y, p.z + 0.3 * p.y) * 0.45).collect();
    }
    let normals = (*shape != Shape::Brick).then(|| smooth_normals(&points, &triangles));
    let mut mesh = Mesh::new(points, triangles).and_then(|mesh| mesh.with_uvs(UvSet::First, uvs));
    if let Some(normals) = normals {
        mesh = mesh.and_then(|mesh| mesh.with_normals(normals));
    }
    if !colors.is_empty() {
        mesh = mesh.and_then(|mesh| mesh.with_colors(colors));
    }
    mesh.expect("every attribute has one finite value a vertex")
}

fn smooth_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; points.len()];
    for corners in triangles {
        let cross = Triangle(corners.map(|v| points[v as usize])).cross();
        corners.iter().for_each(|&v| sums[v as usize] += cross);
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
}

/// An ellipsoid of 78 triangles, with most of them in the outline seen from above.
fn ball(axes: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (points, quads) = cube(UVec3::new(3, 2, 3));
    let points: Vec<Vec3> = points.iter().map(|p| p.map(|x| (x * TAU / 8.0).tan()).normalize()).collect();
    let mut triangles = triangulate(&points, &quads);
    // The underside lies in the layers below, so its nine quads are drawn as a fan from its rim.
    let is_under = |v: u32| points[v as usize].y < -0.9;
    let pole = (0..points.len() as u32).find(|&v| is_under(v)).unwrap_or(0);
    triangles.iter_mut().flatten().filter(|v| is_under(**v)).for_each(|v| *v = pole);
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    let place = |(v, &p): (u32, &Vec3)| if is_under(v) { Vec3::NEG_Y * axes } else { p * axes };
    ((0..).zip(&points).map(place).collect(), triangles)
}

/// A blade along X, folded at its midrib, arched and with its tip raised.
fn leaf(random: &mut Random) -> (Vec<Vec3>, Vec<[u32; 3]>, Vec<Vec2>) {
    const HALF_WIDTHS: [f32; 7] = [0.0, 0.2, 0.29, 0.3, 0.24, 0.13, 0.0];
    let tilt =
        Quat::from_rotation_z(random.between(0.1, 0.4)) * Quat::from_rotation_x(random.between(-0.3, 0.3));
    let (mut points, mut uvs, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for (row, half_width) in HALF_WIDTHS.into_iter().enumerate() {
        let x = row as f32 / 6.0 - 0.5;
        for z in [-half_width, 0.0, half_width] {
            points.push(tilt * Vec3::new(x, 0.25 * z.abs() - 0.4 * x * x, z));
            uvs.push(Vec2::new(x, z) + 0.5);
        }
    }
    for corner in (0..6).flat_map(|row| [3 * row, 3 * row + 1]) {
        triangles.extend([[corner, corner + 1, corner + 4], [corner, corner + 4, corner + 3]]);
    }
    triangles.retain(|corners| Triangle(corners.map(|v: u32| points[v as usize])).area() > 0.0);
    (points, triangles, uvs)
}

/// A grey texture of blotches and grain, with veins for a leaf.
fn paint(shape: &Shape, random: &mut Random) -> Texture {
    let (blotches, mottle) = (Noise::new(3.0, random), Noise::new(9.0, random));
    let grain = if matches!(shape, Shape::Pebble | Shape::Brick) { 0.13 } else { 0.03 };
    let texel = |index: u32| {
        let uv =
            (UVec2::new(index % TEXTURE_SIZE, index / TEXTURE_SIZE).as_vec2() + 0.5) / TEXTURE_SIZE as f32;
        let mut value = 0.78 + 0.12 * blotches.at(uv.extend(0.0)) + 0.07 * mottle.at(uv.extend(0.0));
        value += random.between(-grain, grain);
        if *shape == Shape::Leaf {
            let aside = (uv.y - 0.5).abs();
            let on_vein = aside < 0.015 || ((uv.x - aside) * 7.0).rem_euclid(1.0) < 0.14;
            value = if on_vein { 1.0 } else { 0.8 * value };
        }
        Vec4::new(value, value, value, 1.0).min(Vec4::ONE).to_array().map(color::encode_srgb)
    };
    let texels = (0..TEXTURE_SIZE * TEXTURE_SIZE).map(texel).collect();
    Texture::new(UVec2::splat(TEXTURE_SIZE), texels, Encoding::Srgb).expect("there is one texel a pixel")
}
