//! The tree of nodes.

use glam::{DAffine3, DMat3, DMat4, DVec3};
use serde_json::{Value, json};

use super::container::Glb;

/// Axes count as perpendicular up to this cosine, which is above single precision's rounding.
const SQUARE: f64 = 1e-5;
/// Two transforms are the same if they differ by less than this, which is above double precision's rounding.
pub const SAME: f64 = 1e-7;

/// A file's nodes, and the ones that have no parent.
#[derive(Default)]
pub struct Tree {
    pub glb: Glb,
    pub roots: Vec<usize>,
}

/// The rotation after which the axes of `matrix` are perpendicular (one-sided Jacobi), if they are not yet.
fn unshearing(matrix: DMat3) -> Option<DMat3> {
    let mut turn = None;
    for axis in (0..3).cycle().take(30) {
        let so_far = turn.unwrap_or(DMat3::IDENTITY);
        let [a, b] = [1, 2].map(|step| (matrix * so_far).col((axis + step) % 3));
        if a.dot(b).abs() > SQUARE * a.length() * b.length() {
            // The smaller of the two turns that would do. The other swaps axes, and may do so without end.
            let angle = 0.5 * (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan();
            turn = Some(so_far * DMat3::from_axis_angle(DVec3::AXES[axis], angle));
        }
    }
    turn
}

impl Tree {
    pub fn add(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.glb.push("nodes", node);
        match parent.map(|parent| &mut self.glb.entry("nodes", parent)["children"]) {
            Some(Value::Array(children)) => children.push(index.into()),
            Some(absent) => *absent = json!([index]),
            None => self.roots.push(index),
        }
        index
    }

    /// Gives `host` what `node` carries, or else makes that its child. Gives the index of the one that has it.
    pub fn join(&mut self, host: usize, transform: DAffine3, mut node: Value) -> usize {
        let own = self.glb.entry("nodes", host);
        let is_taken = ["/mesh", "/camera", "/extensions/KHR_lights_punctual"]
            .iter()
            .any(|pointer| own.pointer(pointer).is_some());
        let is_namesake = own.get("name").is_none_or(|name| *name == node["name"]);
        if is_taken || !is_namesake || !transform.abs_diff_eq(DAffine3::IDENTITY, SAME) {
            return self.place(Some(host), transform, node);
        }
        for (key, value) in node.as_object_mut().map(std::mem::take).unwrap_or_default() {
            match (&mut own[&key], value) {
                (Value::Object(members), Value::Object(more)) => members.extend(more),
                (member, value) => *member = value,
            }
        }
        host
    }

    /// A node cannot be sheared, so one that is to be gets a parent of its own.
    pub fn place(&mut self, mut parent: Option<usize>, mut transform: DAffine3, mut node: Value) -> usize {
        let matrix = |transform: DAffine3| json!(DMat4::from(transform).to_cols_array());
        if let Some(turn) = unshearing(transform.matrix3) {
            parent = Some(self.add(parent, json!({"matrix": matrix(transform * DAffine3::from_mat3(turn))})));
            transform = DAffine3::from_mat3(turn.transpose());
        }
        if !transform.abs_diff_eq(DAffine3::IDENTITY, 1e-12) {
            node["matrix"] = matrix(transform);
        }
        self.add(parent, node)
    }
}

#[test]
fn a_shear_is_a_turn_and_then_a_scale_along_other_axes() {
    let sheared = DMat3::from_diagonal(DVec3::new(3.0, -1.0, 0.2))
        * DMat3::from_axis_angle(DVec3::ONE.normalize(), 0.7);
    let square = sheared * unshearing(sheared).unwrap();
    assert_eq!(unshearing(square), None);
    let mut lengths = [0, 1, 2].map(|axis| square.col(axis).length());
    lengths.sort_by(f64::total_cmp);
    assert!(DVec3::from(lengths).abs_diff_eq(DVec3::new(0.2, 1.0, 3.0), 1e-4), "{lengths:?}");
}
