//! The scene graph: where each model is shown, in its first frame.

use std::collections::BTreeMap;

use dot_vox::{Dict, SceneNode};
use glam::{DAffine3, DMat3, DVec3};

use super::chunks::File;
use crate::io::{
    Cause,
    error::invalid,
    import::{self, Import},
    limits::{self, Budget},
};

const LATER_FRAMES: &str = "only the first frame of the animation is shown";

/// The visible copies of one model.
#[derive(Default)]
pub struct Copies {
    pub name: Option<String>,
    /// From the model's centre to the file's space.
    pub transforms: Vec<DAffine3>,
}

/// By the index of the model.
pub fn visible(file: &File, import: &mut Import) -> Result<BTreeMap<usize, Copies>, Cause> {
    let mut models: BTreeMap<usize, Copies> = BTreeMap::new();
    if file.nodes.is_empty() {
        // Before there was a graph, several models were the frames of an animation.
        if file.data.models.len() > 1 {
            import.warn(LATER_FRAMES);
        }
        if !file.data.models.is_empty() {
            models.entry(0).or_default().transforms.push(DAffine3::IDENTITY);
        }
        return Ok(models);
    }
    let visits = Budget::new(limits::VOX_NODES);
    let mut pending = vec![(0, DAffine3::IDENTITY, None, 0)];
    while let Some((id, transform, name, depth)) = pending.pop() {
        if depth > file.nodes.len() {
            return Err(invalid!("node {id} is in a cycle; nodes must form a tree"));
        }
        match &file.data.scenes[*file.nodes.get(&id).ok_or_else(|| invalid!("node {id} does not exist"))?] {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let layer = file.layers.get(layer_id).map(|&place| &file.data.layers[place]);
                if attributes.get("_hidden").is_some_and(|flag| flag == "1")
                    || layer.is_some_and(|layer| layer.hidden())
                {
                    import.warn(import::HIDDEN);
                    continue;
                }
                if frames.len() > 1 {
                    import.warn(LATER_FRAMES);
                }
                let frame = frames.iter().min_by_key(|frame| frame.frame_index());
                let local = frame.map_or(Some(DAffine3::IDENTITY), |frame| placement(&frame.attributes));
                let local =
                    local.ok_or_else(|| invalid!("node {id} has a damaged rotation or translation"))?;
                visits.spend(1, 1)?;
                pending.push((*child, transform * local, attributes.get("_name").or(name), depth + 1));
            }
            SceneNode::Group { children, .. } => {
                visits.spend(children.len(), 1)?;
                pending.extend(children.iter().rev().map(|&child| (child, transform, name, depth + 1)));
            }
            SceneNode::Shape { models: frames, .. } => {
                if frames.len() > 1 {
                    import.warn(LATER_FRAMES);
                }
                if let Some(first) = frames.iter().min_by_key(|frame| frame.frame_index()) {
                    let copies = models.entry(first.model_id as usize).or_default();
                    copies.name = copies.name.take().or_else(|| name.cloned());
                    copies.transforms.push(transform);
                }
            }
        }
    }
    Ok(models)
}

fn placement(frame: &Dict) -> Option<DAffine3> {
    let rotation =
        frame.get("_r").map_or(Some(DMat3::IDENTITY), |text| rotation(text.trim().parse().ok()?))?;
    let translation = frame.get("_t").map_or(Some(DVec3::ZERO), |text| {
        let mut numbers = text.split_whitespace().map(|word| word.parse().ok());
        Some(DVec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
    })?;
    Some(DAffine3::from_mat3_translation(rotation, translation))
}

/// Two bits each give the column of the 1 in the first and second rows; three more, the rows' signs.
/// (`dot_vox` panics on a byte that is not a rotation.)
fn rotation(byte: u8) -> Option<DMat3> {
    let (first, second) = (usize::from(byte & 3), usize::from(byte >> 2 & 3));
    if first == second || first.max(second) == 3 {
        return None;
    }
    let row = |index: u8, column: usize| {
        DVec3::AXES[column] * if byte >> (4 + index) & 1 == 0 { 1.0 } else { -1.0 }
    };
    Some(DMat3::from_cols(row(0, first), row(1, second), row(2, 3 - first - second)).transpose())
}
