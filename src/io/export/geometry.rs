//! Meshes, with their skins' weights and their morph targets.

use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::container::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, Glb, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::scene::{Mesh, UvSet, animation::Deformer};

/// The numbers that a mesh's two sets of texture coordinates have in the file, if they are written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SetNumbers(pub [Option<u8>; 2]);

impl SetNumbers {
    pub const PLAIN: Self = Self([Some(0), Some(1)]);

    fn names(self) -> impl Iterator<Item = (UvSet, String)> {
        let sets = [UvSet::First, UvSet::Second].into_iter().zip(self.0);
        sets.filter_map(|(set, number)| Some((set, format!("TEXCOORD_{}", number?))))
    }
}

/// glTF has no way to say that a vertex takes its face's normal, so it is given one.
fn unit_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = mesh.normals().to_vec();
    if normals.contains(&Vec3::ZERO) {
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|vertex| mesh.positions()[vertex as usize]);
            for &vertex in triangle {
                let normal = &mut normals[vertex as usize];
                *normal = normal.normalize_or((b - a).cross(c - a).normalize_or_zero());
            }
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
    normals
}

impl Glb {
    fn attribute<T: Pod>(&mut self, attributes: &mut Value, name: &str, vectors: &[T]) {
        if !vectors.is_empty() {
            attributes[name] = json!(self.floats(vectors, Some(ARRAY_BUFFER)));
        }
    }

    /// It has no material yet. `lightmap` is empty, or becomes `TEXCOORD_1`.
    pub fn primitive(&mut self, mesh: &Mesh, sets: SetNumbers, lightmap: &[Vec2]) -> Value {
        let positions: &[[f32; 3]] = bytemuck::cast_slice(mesh.positions());
        let mut attributes = json!({"POSITION": self.bounded(positions, Some(ARRAY_BUFFER))});
        self.attribute(&mut attributes, "NORMAL", &unit_normals(mesh));
        if mesh.tangents().iter().all(|tangent| tangent.truncate() != Vec3::ZERO) {
            self.attribute(&mut attributes, "TANGENT", mesh.tangents());
        }
        for (set, name) in sets.names() {
            self.attribute(&mut attributes, &name, mesh.uvs(set));
        }
        self.attribute(&mut attributes, "TEXCOORD_1", lightmap);
        // The sets must be numbered from 0.
        if let (None, Some(second)) = (attributes.get("TEXCOORD_0"), attributes.get("TEXCOORD_1").cloned()) {
            attributes["TEXCOORD_0"] = second;
        }
        self.attribute(&mut attributes, "COLOR_0", mesh.colors());
        let view = self.view(mesh.triangles(), Some(ELEMENT_ARRAY_BUFFER));
        let indices = self.accessor(view, UNSIGNED_INT, "SCALAR", 3 * mesh.triangles().len());
        json!({"attributes": attributes, "indices": indices})
    }

    /// The mesh at rest, with all that reshapes it.
    pub(super) fn deformable(&mut self, deformer: &Deformer) -> Value {
        let mut primitive = self.primitive(&deformer.rest, SetNumbers::PLAIN, &[]);
        let (vertices, has_tangents) =
            (deformer.rest.positions().len(), primitive["attributes"].get("TANGENT").is_some());
        let targets = Vec::from_iter(deformer.targets.iter().map(|target| {
            let mut positions = Vec::from_iter(target.positions.iter().map(Vec3::to_array));
            positions.resize(vertices, [0.0; 3]);
            let mut entry = json!({"POSITION": self.bounded(&positions, Some(ARRAY_BUFFER))});
            self.attribute(&mut entry, "NORMAL", &target.normals);
            let tangents = target.tangents.iter().filter(|_| has_tangents).map(|tangent| tangent.truncate());
            self.attribute(&mut entry, "TANGENT", &Vec::from_iter(tangents));
            for (set, name) in SetNumbers::PLAIN.names() {
                self.attribute(&mut entry, &name, &target.uvs[set as usize]);
            }
            self.attribute(&mut entry, "COLOR_0", &target.colors);
            entry
        }));
        if !targets.is_empty() {
            primitive["targets"] = targets.into();
        }
        let influences = deformer.skin.as_ref().map_or(&[][..], |skin| &skin.influences);
        let each = influences.len() / vertices.max(1);
        for set in 0..each.div_ceil(4) {
            let fours = influences.chunks(each).map(|own| {
                let total: f32 = own.iter().map(|influence| influence.weight.max(0.0)).sum();
                let (mut joints, mut weights) = ([0u16; 4], Vec4::X * f32::from(total <= 0.0 && set == 0));
                for (slot, influence) in own[4 * set..].iter().take(4).enumerate() {
                    if influence.weight > 0.0 {
                        (joints[slot], weights[slot]) = (influence.joint as u16, influence.weight / total);
                    }
                }
                (joints, weights)
            });
            let (joints, weights): (Vec<_>, Vec<_>) = fours.unzip();
            let (view, attributes) = (self.view(&joints, Some(ARRAY_BUFFER)), &mut primitive["attributes"]);
            attributes[format!("JOINTS_{set}")] =
                json!(self.accessor(view, UNSIGNED_SHORT, "VEC4", vertices));
            self.attribute(attributes, &format!("WEIGHTS_{set}"), &weights);
        }
        primitive
    }
}
