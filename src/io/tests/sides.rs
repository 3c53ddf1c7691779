//! Faces that are written twice, back to back.

use serde_json::json;

use super::{gltf_file::*, *};
use crate::math::Random;

/// The area that can be seen of each object from +Z and from −Z, summed by the red of its material.
fn seen(model: &Model) -> [f32; 2] {
    [1.0, -1.0].map(|side| {
        let of_object = |drawable: crate::scene::Drawable| {
            let area = |triangle: &[u32; 3]| {
                let [a, b, c] = triangle.map(|index| drawable.mesh.positions()[index as usize]);
                let facing = (b - a).cross(c - a).z * side / 2.0;
                if drawable.material.double_sided { facing.abs() } else { facing.max(0.0) }
            };
            drawable.mesh.triangles().iter().map(area).sum::<f32>() * drawable.material.base_color.x
        };
        model.scene.drawables().map(of_object).sum()
    })
}

fn sheet(text: &str) -> Model {
    let library = "newmtl front\nKd 1 0 0\nnewmtl back\nKd 0.25 0 0\n";
    Folder::new().with("a.mtl", library).load("a.obj", format!("mtllib a.mtl\n{text}")).unwrap()
}

const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n";

#[test]
fn each_side_of_any_polygon_shows_its_own_material() {
    let mut random = Random::new(5);
    for corners in 3..24 {
        let turn = |i: usize| Vec2::from_angle(i as f32 / corners as f32 * std::f32::consts::TAU);
        let points: Vec<Vec2> = (0..corners).map(|i| turn(i) * random.between(0.5, 1.0)).collect();
        let area: f32 = (0..corners).map(|i| points[i].perp_dot(points[(i + 1) % corners]) / 2.0).sum();
        // The back has vertices of its own, and starts at any corner.
        let vertices: String = points.iter().map(|p| format!("v {} {} 0\n", p.x, p.y)).collect();
        let start = random.bits() as usize % corners;
        let front: String = (1..=corners).map(|i| format!(" {i}")).collect();
        let back: String =
            (0..corners).rev().map(|i| format!(" {}", corners + 1 + (i + start) % corners)).collect();
        let model = sheet(&format!("{vertices}{vertices}s 1\nusemtl front\nf{front}\nusemtl back\nf{back}"));
        assert!(Vec2::from(seen(&model)).abs_diff_eq(Vec2::new(area, area / 4.0), 1e-4), "{corners} corners");
        assert_eq!((model.scene.objects.len(), model.scene.materials.len()), (2, 2));
        assert!(model.mesh(0).normals().iter().all(|normal| normal.x == 0.0 && normal.z >= 0.0));
    }
}

#[test]
fn faces_with_no_twin_keep_both_sides() {
    let model = sheet(&format!("{SQUARE}usemtl front\nf 1 2 3\nf 1 3 4\nusemtl back\nf 3 2 1"));
    assert_eq!((seen(&model), model.triangles, model.scene.meshes.len()), ([4.0, 2.5], 3, 3));
    let turned_over = sheet(&format!("{SQUARE}usemtl front\nf 1 2 3\nusemtl back\nf 4 3 1"));
    assert_eq!(seen(&turned_over), [2.5, 2.5]);
}

#[test]
fn the_colours_of_a_ply_face_are_parted_too() {
    let text = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nelement face 2\n\
        property list uchar int vertex_index\nproperty uchar red\nend_header\n0 0\n1 0\n0 1\n3 0 1 2 255\n3 2 1 0 0\n";
    assert!(!open("a.ply", text).material(0).double_sided);
}

#[test]
fn twins_in_two_gltf_nodes_are_found_and_still_follow_their_animation() {
    let mut file = File::new(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 2.0, 0.0, 0.0, 2.0, 0.0]);
    let (front, back) = (file.accessor(U8, 1, &[0_u8, 1, 2, 0, 2, 3]), file.accessor(U8, 1, &[2_u8, 1, 0]));
    let mesh = |indices, material| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": indices, "material": material }] });
    let material =
        |red| json!({ "doubleSided": true, "pbrMetallicRoughness": { "baseColorFactor": [red, 0, 0, 1] } });
    let output = file.floats(3, &[0.0, 0.0, 0.0, 0.0, 0.0, 6.0]);
    let file = file
        .with("/meshes", json!([mesh(front, 0), mesh(back, 1)]))
        .with("/materials", json!([material(1.0), material(0.25)]))
        .with("/nodes", json!([{ "children": [1, 2] }, { "mesh": 0 }, { "mesh": 1 }]));
    let file = gltf_animation::animate(file, json!({ "node": 0, "path": "translation" }), "LINEAR", output);
    let model = gltf_animation::posed(&file, 1.0);
    assert_eq!(seen(&model), [4.0, 2.5]);
    model.assert_bounds([0.0, 0.0, 3.0], [2.0, 2.0, 3.0]);
}
