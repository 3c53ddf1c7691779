//! A GLB file in the making: its lists, and the binary chunk that they describe.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use bytemuck::Pod;
use serde_json::{Value, json};

// OpenGL's numbers, which glTF uses.
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
pub const ARRAY_BUFFER: u32 = 34962;
pub const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Default)]
pub struct Glb {
    bytes: Vec<u8>,
    lists: BTreeMap<&'static str, Vec<Value>>,
    extensions: BTreeSet<String>,
}

impl Glb {
    /// Adds to one of the top-level lists, such as `nodes`, and gives the index there.
    pub fn push(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    /// One that [`Self::push`] has added.
    pub fn entry(&mut self, list: &'static str, index: usize) -> &mut Value {
        &mut self.lists.entry(list).or_default()[index]
    }

    /// Declares an extension, and gives its object in `owner`.
    pub fn extension<'a>(&mut self, owner: &'a mut Value, name: &str) -> &'a mut Value {
        self.extensions.insert(name.into());
        &mut owner["extensions"][name]
    }

    pub fn view<T: Pod>(&mut self, items: &[T], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items)});
        target.into_iter().for_each(|target| view["target"] = json!(target));
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, view: usize, component: u32, kind: &str, count: usize) -> usize {
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        )
    }

    /// An accessor for floats, vectors of them, or 4 × 4 matrices.
    pub fn floats<T: Pod>(&mut self, items: &[T], target: Option<u32>) -> usize {
        let view = self.view(items, target);
        let kind = match size_of::<T>() / 4 {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            width => format!("VEC{width}"),
        };
        self.accessor(view, FLOAT, &kind, items.len())
    }

    /// The same, with the least and the greatest numbers, which positions and times must have.
    pub fn bounded<const N: usize>(&mut self, items: &[[f32; N]], target: Option<u32>) -> usize {
        let accessor = self.floats(items, target);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let ends = (0..N).map(|axis| items.iter().map(|item| item[axis]).reduce(pick));
            self.entry("accessors", accessor)[key] = json!(Vec::from_iter(ends));
        }
        accessor
    }

    /// `document` has the one scene, and whatever else is in no list.
    pub fn finish(mut self, mut document: Value) -> io::Result<Vec<u8>> {
        (document["asset"], document["scene"]) =
            (json!({"version": "2.0", "generator": "voxcone"}), json!(0));
        if !self.bytes.is_empty() {
            self.push("buffers", json!({"byteLength": self.bytes.len()}));
        }
        if !self.extensions.is_empty() {
            document["extensionsUsed"] = json!(self.extensions);
        }
        self.lists.into_iter().for_each(|(name, list)| document[name] = list.into());
        let json = serde_json::to_vec(&document)?;
        // With the headers and their padding.
        if u32::try_from(json.len() as u64 + self.bytes.len() as u64 + 32).is_err() {
            return Err(io::Error::other("a GLB file cannot hold more than 4 GiB"));
        }
        // The header's length is worked out as it is written.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let bin = (!self.bytes.is_empty()).then(|| self.bytes.into());
        gltf::Glb { header, json: json.into(), bin }.to_vec().map_err(io::Error::other)
    }
}
