//! The file's chunks.
//!
//! `dot_vox` drops a damaged chunk without a word, and forgets the ids of nodes and layers. So the
//! chunks are also listed here, to check its result and to keep what it leaves out.

use std::collections::HashMap;

use dot_vox::DotVoxData;

use crate::io::{Cause, error::invalid};

pub struct File<'a> {
    pub data: DotVoxData,
    /// Places in `data.scenes`, by id.
    pub nodes: HashMap<u32, usize>,
    /// Places in `data.layers`, by id.
    pub layers: HashMap<u32, usize>,
    /// The contents of the `MATT` chunks, which held materials before version 0.99.
    pub old_materials: Vec<&'a [u8]>,
}

struct Chunk<'a> {
    kind: [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Cause> {
        let mut rest = bytes
            .get(8..)
            .filter(|_| bytes.starts_with(b"VOX "))
            .ok_or_else(|| invalid!("this is not a MagicaVoxel file"))?;
        rest = next_chunk(&mut rest)?.children;
        let mut chunks = Vec::new();
        while !rest.is_empty() {
            let chunk = next_chunk(&mut rest)?;
            if !chunk.children.is_empty() || !chunk.kind.is_ascii() {
                return Err(invalid!("the {} chunk is damaged", chunk.kind.escape_ascii()));
            }
            chunks.push(chunk);
        }
        let data = dot_vox::load_bytes(bytes).map_err(|error| invalid!("{error}"))?;
        let contents = |kinds: &[&[u8; 4]]| -> Vec<&'a [u8]> {
            chunks.iter().filter(|chunk| kinds.contains(&&chunk.kind)).map(|chunk| chunk.content).collect()
        };
        let (nodes, layers) = (contents(&[b"nTRN", b"nGRP", b"nSHP"]), contents(&[b"LAYR"]));
        let checks = [
            ("model", contents(&[b"XYZI"]).len() == data.models.len()),
            ("node", nodes.len() == data.scenes.len()),
            ("layer", layers.len() == data.layers.len()),
            ("material", contents(&[b"MATL"]).len() == data.materials.len()),
            (
                "palette",
                contents(&[b"RGBA"]).iter().all(|colors| colors.len() >= 4 * 255 && colors.len() % 4 == 0),
            ),
        ];
        if let Some((what, _)) = checks.into_iter().find(|(_, is_whole)| !is_whole) {
            return Err(invalid!("a {what} chunk is damaged"));
        }
        Ok(Self {
            data,
            nodes: places_by_id(&nodes),
            layers: places_by_id(&layers),
            old_materials: contents(&[b"MATT"]),
        })
    }
}

fn next_chunk<'a>(rest: &mut &'a [u8]) -> Result<Chunk<'a>, Cause> {
    let mut split = || {
        let &[kind, content, children, ..] = rest.as_chunks().0 else { return None };
        let (content, after) = rest[12..].split_at_checked(u32::from_le_bytes(content) as usize)?;
        let (children, after) = after.split_at_checked(u32::from_le_bytes(children) as usize)?;
        *rest = after;
        Some(Chunk { kind, content, children })
    };
    split().ok_or_else(|| invalid!("the file is cut short: a chunk runs past its end"))
}

fn places_by_id(contents: &[&[u8]]) -> HashMap<u32, usize> {
    let ids =
        contents.iter().map(|content| content.first_chunk().map_or(u32::MAX, |id| u32::from_le_bytes(*id)));
    ids.zip(0..).collect()
}
