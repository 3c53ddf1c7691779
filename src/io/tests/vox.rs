use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};

use super::*;
use crate::math::Random;

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]);
    let texts = texts.flat_map(|text| [words(&[text.len() as u32]), text.into()].concat());
    words(&[pairs.len() as u32]).into_iter().chain(texts).collect()
}

fn chunk(kind: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    [kind.into(), words(&[parts.concat().len() as u32, 0]), parts.concat()].concat()
}

fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    ["VOX ".into(), words(&[150]), "MAIN".into(), words(&[0, chunks.concat().len() as u32]), chunks.concat()]
        .concat()
}

/// Each voxel is x, y, z and a colour index from 1.
fn model(size: [u32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    [chunk("SIZE", &[words(&size)]), chunk("XYZI", &[words(&[voxels.len() as u32]), voxels.concat()])]
        .concat()
}

fn transform(
    id: u32,
    child: u32,
    layer: u32,
    attributes: &[(&str, &str)],
    frame: &[(&str, &str)],
) -> Vec<u8> {
    chunk("nTRN", &[words(&[id]), dict(attributes), words(&[child, u32::MAX, layer, 1]), dict(frame)])
}

fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[id, 0, children.len() as u32]), words(children)])
}

fn shape(id: u32, model: u32) -> Vec<u8> {
    chunk("nSHP", &[words(&[id, 0, 1, model, 0])])
}

fn material(id: u32, properties: &[(&str, &str)]) -> Vec<u8> {
    chunk("MATL", &[words(&[id]), dict(properties)])
}

/// Colour `i` is (i, 0, 255).
fn palette() -> Vec<u8> {
    chunk("RGBA", &[(1..=256).flat_map(|index| [index as u8, 0, 255, 255]).collect()])
}

/// A bar from x = 0 to 2, turned to point along the file's +Y and lifted by 10; and two hidden ones.
pub fn scene() -> Vec<u8> {
    file(&[
        model([4, 2, 2], &[[2, 1, 1, 1], [3, 1, 1, 1]]),
        shape(9, 0),
        transform(0, 1, u32::MAX, &[], &[("_t", "0 0 10")]),
        group(1, &[2, 3, 4]),
        transform(2, 9, 0, &[("_name", "bar")], &[("_r", "17")]),
        transform(3, 9, 0, &[("_hidden", "1")], &[]),
        transform(4, 9, 5, &[], &[]),
        chunk("LAYR", &[words(&[5]), dict(&[("_hidden", "1")]), words(&[u32::MAX])]),
        palette(),
        material(1, &[("_type", "_metal"), ("_metal", "0.5")]),
    ])
}

#[test]
fn the_graph_places_visible_models_with_z_turned_up() {
    let model = open("a.VOX", scene());
    model.assert_bounds([-1.0, 10.0, -2.0], [0.0, 11.0, 0.0]);
    assert_eq!((model.source_voxels, model.triangles), (Some(2), 12));
    assert_eq!(model.scene.drawables().next().unwrap().object.name, "bar");
    assert_warns(&model, &["hidden"]);
}

#[test]
fn a_file_that_is_all_hidden_is_refused_with_that_reason() {
    let hidden = transform(0, 9, u32::MAX, &[("_hidden", "1")], &[]);
    let chunks = [model([1; 3], &[[0, 0, 0, 1]]), shape(9, 0), hidden, palette()];
    assert_refused("a.vox", file(&chunks), "no surface to show (hidden objects");
}

#[test]
fn merged_faces_cover_exactly_the_exposed_ones() {
    let mut random = Random::new(5);
    for fill in [0.1, 0.5, 0.9, 1.0] {
        // Against the far corner of the grid, where a coordinate would overflow.
        let places = (0..216).map(|i| IVec3::new(i % 6, i / 6 % 6, i / 36) + 250);
        let filled: Vec<_> = places.filter(|_| random.unit() < fill).collect();
        let colors: HashMap<IVec3, u8> =
            filled.into_iter().map(|p| (p, if random.unit() < 0.8 { 255 } else { 1 })).collect();
        let voxels: Vec<_> =
            colors.iter().map(|(p, &color)| [p.x as u8, p.y as u8, p.z as u8, color]).collect();
        let steps = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let sides =
            steps.flat_map(|step| colors.iter().map(move |(&place, &color)| (place, step, color == 255)));
        let mut exposed: HashSet<_> =
            sides.filter(|(place, step, _)| !colors.contains_key(&(place + step))).collect();
        let model = open("a.vox", file(&[model([256; 3], &voxels), palette()]));
        assert!(fill < 0.5 || model.triangles < 2 * exposed.len() as u64);
        for (quad, color) in model.mesh(0).positions().chunks(4).zip(model.mesh(0).colors().iter().step_by(4))
        {
            let (u, v) = (quad[1] - quad[0], quad[3] - quad[0]);
            let normal = u.cross(v).normalize();
            for (i, j) in
                (0..u.length() as u32).flat_map(|i| (0..v.length() as u32).map(move |j| (i as f32, j as f32)))
            {
                let inside = quad[0] + u.normalize() * (i + 0.5) + v.normalize() * (j + 0.5) - normal * 0.5;
                assert!(exposed.remove(&(inside.as_ivec3(), normal.round().as_ivec3(), color.x > 0.5)));
            }
        }
        assert!(exposed.is_empty());
    }
}

#[test]
fn with_no_palette_or_graph_the_first_model_has_default_colours() {
    let model =
        open("a.vox", file(&[model([1; 3], &[[0, 0, 0, 36]]), model([2; 3], &[[0, 0, 0, 1], [1, 1, 1, 1]])]));
    assert_eq!((model.source_voxels, model.mesh(0).colors()[0]), (Some(1), Vec4::X + Vec4::W));
    assert_warns(&model, &["first frame"]);
}

#[test]
fn metal_glass_and_lamps_get_materials_and_solids_show_through_glass() {
    let old_metal = chunk("MATT", &[words(&[1, 1, 0.75_f32.to_bits(), 0b11, 0, 0.5_f32.to_bits()])]);
    let glass = material(2, &[("_type", "_glass"), ("_alpha", "0.5"), ("_rough", "0")]);
    let lamp = material(255, &[("_type", "_emit"), ("_emit", "0.5"), ("_flux", "2")]);
    let model = open(
        "a.vox",
        file(&[
            model([9; 3], &[[0, 0, 0, 1], [1, 0, 0, 2], [5, 0, 0, 255]]),
            palette(),
            old_metal,
            glass,
            lamp,
        ]),
    );
    assert_eq!((model.material(0).metallic, model.material(0).roughness), (0.75, 0.5));
    assert_eq!(model.material(1).transmission, 0.5);
    assert_eq!(model.material(2).emission, Vec3::new(50.0, 0.0, 50.0));
    assert_eq!([0, 1, 2].map(|object| model.mesh(object).triangles().len()), [12, 10, 12]);
}

#[test]
fn each_fault_is_named() {
    let cube = model([1; 3], &[[0, 0, 0, 1]]);
    let doubling: Vec<u8> = (0..40).flat_map(|id| group(id, &[id + 1, id + 1])).chain(shape(40, 0)).collect();
    let faults = [
        (group(0, &[0]), "cycle"),
        (group(0, &[7]), "node 7 does not exist"),
        (shape(0, 3), "model 3 does not exist"),
        ([transform(0, 1, 0, &[], &[("_r", "0")]), shape(1, 0)].concat(), "rotation"),
        (chunk("XYZI", &[words(&[4_000_000_000])]), "model chunk is damaged"),
        (chunk("RGBA", &[vec![0; 8]]), "palette chunk is damaged"),
        (doubling, "the limit is"),
    ];
    for (extra, cause) in faults {
        assert_refused("a.vox", file(&[cube.clone(), extra]), cause);
    }
    assert_refused("a.vox", &scene()[..100], "cut short");
    assert_refused("a.vox", file(&[model([1; 3], &[])]), "no surface");
}
