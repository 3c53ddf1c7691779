//! Buffers and their views, from the file itself, data URIs, files beside it or meshopt streams.

use std::{borrow::Cow, cell::OnceCell};

use base64::Engine;
use gltf::json;
use meshoptimizer_rs::{Workspace, codec};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::document::{extension, item};
use crate::io::{
    Cause,
    error::invalid,
    fence::Content,
    import::Import,
    limits::{self, Budget},
};

const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub struct Buffers<'a> {
    pub root: &'a json::Root,
    /// Bytes of everything decoded. One accessor may be read any number of times.
    pub budget: Budget,
    buffers: Vec<Cow<'a, [u8]>>,
    unpacked_views: Vec<OnceCell<Vec<u8>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meshopt {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl<'a> Buffers<'a> {
    pub fn load(
        root: &'a json::Root,
        mut binary_chunk: Option<Cow<'a, [u8]>>,
        import: &mut Import,
    ) -> Result<Self, Cause> {
        // In a browser, a load that misses a file downloads all that it has looked for, and starts again.
        // Looking for every buffer first makes that one round trip.
        for uri in root.buffers.iter().filter_map(|buffer| buffer.uri.as_deref()).filter(|uri| !is_data(uri))
        {
            _ = Resource::parse(uri, import);
        }
        let mut stored = 0;
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            let others = buffer.extensions.as_ref().map(|extensions| &extensions.others);
            let is_fallback = MESHOPT
                .iter()
                .any(|name| others.and_then(|o| o.get(*name)).is_some_and(|m| m["fallback"] == true));
            let bytes = match &buffer.uri {
                _ if is_fallback => Cow::default(),
                Some(uri) => read_buffer(uri, import)
                    .map_err(|cause| cause.within(format_args!("buffer {index}")))?
                    .into(),
                None => binary_chunk.take().unwrap_or_default(),
            };
            stored += bytes.len();
            limits::BUFFER_BYTES.check(stored as u64)?;
            buffers.push(bytes);
        }
        let budget = Budget::new(limits::decoded_geometry(stored));
        Ok(Self { root, budget, buffers, unpacked_views: vec![OnceCell::new(); root.buffer_views.len()] })
    }

    /// A view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), Cause> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let bytes = self.view_bytes(view, &self.unpacked_views[index]);
        Ok((bytes.map_err(|cause| cause.within(format_args!("buffer view {index}")))?, stride))
    }

    fn view_bytes<'s>(
        &'s self,
        view: &json::buffer::View,
        unpacked: &'s OnceCell<Vec<u8>>,
    ) -> Result<&'s [u8], Cause> {
        if let Some(bytes) = unpacked.get() {
            return Ok(bytes);
        }
        for name in MESHOPT {
            if let Some(packed) = extension(view.extensions.as_ref().map(|e| &e.others), name)? {
                let bytes = self.unpack(&packed)?;
                return Ok(unpacked.get_or_init(|| bytes));
            }
        }
        self.range(view.buffer.value(), view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)
    }

    fn range(&self, buffer: usize, offset: u64, length: u64) -> Result<&[u8], Cause> {
        let (bytes, end) = (item(&self.buffers, buffer, "buffer")?, offset.saturating_add(length));
        if end > bytes.len() as u64 {
            let name = self.root.buffers[buffer].uri.as_deref().filter(|uri| !is_data(uri));
            let name = name.map_or(buffer.to_string(), |name| format!("\"{name}\""));
            return Err(invalid!(
                "buffer {name} is cut short: it has {} bytes, and {end} are needed",
                bytes.len()
            ));
        }
        Ok(&bytes[offset as usize..end as usize])
    }

    fn unpack(&self, packed: &Meshopt) -> Result<Vec<u8>, Cause> {
        // The densest stream spends two bits on a byte of each of 256 vertices.
        const BEST_RATIO: usize = 1024;
        let source = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
        let (count, stride) = (packed.count, packed.byte_stride);
        if count.saturating_mul(stride) > source.len().saturating_mul(BEST_RATIO) {
            return Err(invalid!("{} bytes of meshopt data cannot hold {count} elements", source.len()));
        }
        self.budget.spend(count, stride)?;
        packed.decode(source).map_err(|error| invalid!("the meshopt data is damaged ({error})"))
    }
}

impl Meshopt {
    /// Step by step, since the crate's single call refuses what the KHR extension added.
    fn decode(&self, source: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
        let (count, stride, workspace) = (self.count, self.byte_stride, &mut Workspace::default());
        let mut bytes = match codec::Mode::parse(&self.mode)? {
            codec::Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace)?,
            codec::Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace)?,
            codec::Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace)?,
        };
        let filter = match self.filter.as_deref() {
            None | Some("NONE") => return Ok(bytes),
            Some("OCTAHEDRAL") => codec::decode_filter_oct,
            Some("QUATERNION") => codec::decode_filter_quat,
            Some("EXPONENTIAL") => codec::decode_filter_exp,
            Some("COLOR") => codec::decode_filter_color,
            Some(_) => return Err(meshoptimizer_rs::Error::InvalidParameter),
        };
        filter(&mut bytes, count, stride, workspace)?;
        Ok(bytes)
    }
}

/// What a URI stands for.
pub enum Resource {
    Embedded(Vec<u8>),
    /// A file's name, relative to the scene's folder.
    File(String),
}

impl Resource {
    pub fn parse(uri: &str, import: &mut Import) -> Result<Self, Cause> {
        if is_data(uri) {
            let (header, data) = uri.split_once(',').ok_or_else(|| invalid!("the data URI has no comma"))?;
            let data: Cow<[u8]> = percent_decode_str(data).into();
            if !header.ends_with(";base64") {
                return Ok(Self::Embedded(data.into_owned()));
            }
            let bytes = base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT.decode(data);
            return bytes.map(Self::Embedded).map_err(|error| invalid!("the data URI is damaged ({error})"));
        }
        let name = uri.strip_prefix("file://").unwrap_or(uri);
        // Some exporters write a name with a percent sign as it is.
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        match [&*decoded, name].into_iter().find(|name| import.finder.locate(&import.folder, name).is_some())
        {
            Some(name) => Ok(Self::File(name.to_owned())),
            None if name.contains("://") => {
                Err(Cause::Unsupported(format!("{uri} is on the network, which is never used")))
            }
            None => Ok(Self::File(decoded.to_string())),
        }
    }
}

pub fn mention_images(root: &json::Root, import: &mut Import) {
    let folder = import.folder.clone();
    for uri in root.images.iter().filter_map(|image| image.uri.as_deref()).filter(|uri| !is_data(uri)) {
        import.mention(&folder, &percent_decode_str(uri.trim_start_matches("file://")).decode_utf8_lossy());
    }
}

pub fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

fn read_buffer(uri: &str, import: &mut Import) -> Result<Vec<u8>, Cause> {
    match Resource::parse(uri, import)? {
        Resource::Embedded(bytes) => Ok(bytes),
        Resource::File(name) => {
            let path = import.locate(&import.folder.clone(), &name, Content::Data);
            let path = path.ok_or_else(|| invalid!("the file \"{name}\" was not found"))?;
            import.finder.read(&path).map_err(|cause| cause.within(name))
        }
    }
}
