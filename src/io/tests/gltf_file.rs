//! Builds glTF fixtures.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{Model, assert_refused, open};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl File {
    /// One node with one primitive over these positions, which are accessor 0.
    pub fn new(positions: &[f32]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats(3, positions);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, component: u32, width: usize, numbers: &[T]) -> usize {
        let kind = if width == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1] };
        let (view, count) = (self.view(bytemuck::cast_slice(numbers)), numbers.len() / width);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    pub fn floats(&mut self, width: usize, numbers: &[f32]) -> usize {
        self.accessor(F32, width, numbers)
    }

    pub fn normalized<T: bytemuck::Pod>(&mut self, component: u32, width: usize, numbers: &[T]) -> usize {
        let index = self.accessor(component, width, numbers);
        self.json["accessors"][index]["normalized"] = true.into();
        index
    }

    pub fn attribute(&mut self, name: &str, accessor: usize) {
        self.primitive()["attributes"][name] = accessor.into();
    }

    /// A copy with the value at a JSON pointer set; its parent must exist.
    pub fn with(&self, pointer: &str, value: Value) -> Self {
        let (mut file, (parent, key)) = (self.clone(), pointer.rsplit_once('/').unwrap());
        file.json.pointer_mut(parent).unwrap()[key] = value;
        file
    }

    pub fn text(&self, uri: &str) -> String {
        self.with("/buffers/0/uri", uri.into()).json.to_string()
    }

    pub fn embedded(&self) -> String {
        self.text(&data_uri(&self.buffer))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let size = |bytes: usize| (bytes as u32).to_le_bytes();
        let header =
            [*b"glTF", size(2), size(28 + text.len() + self.buffer.len()), size(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &size(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    #[track_caller]
    pub fn open(&self) -> Model {
        open("model.glb", self.glb())
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert_refused("model.glb", self.glb(), cause);
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes))
}
