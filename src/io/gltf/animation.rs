//! Animations, with `KHR_animation_pointer` for nodes, lights and cameras.

use std::{collections::HashMap, sync::Arc};

use gltf::json::animation as json;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{self, Document, item, known},
    tree::Tree,
};
use crate::{
    io::{Cause, error::invalid, import::Import},
    scene::{
        Clip,
        animation::{Channel, Interpolation, NodeProperty, Setting, Target},
    },
};

pub fn read(
    document: &Document,
    buffers: &Buffers,
    tree: &Tree,
    import: &mut Import,
) -> Result<Vec<Clip>, Cause> {
    let mut keys = Keys { buffers, read: HashMap::new() };
    let clips = document.animations.iter().enumerate().map(|(index, source)| {
        let name =
            source.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("Clip {index}"));
        let channels = channels(source, &mut keys, tree, import);
        Ok(Clip::new(name, channels.map_err(|cause| cause.within(format_args!("animation {index}")))?))
    });
    clips.collect()
}

fn channels(
    source: &document::Animation,
    keys: &mut Keys,
    tree: &Tree,
    import: &mut Import,
) -> Result<Vec<Channel>, Cause> {
    let mut channels = Vec::new();
    for channel in &source.channels {
        let sampler = item(&source.samplers, channel.sampler, "sampler")?;
        let interpolation = match known(sampler.interpolation, "interpolation")? {
            json::Interpolation::Step => Interpolation::Step,
            json::Interpolation::Linear => Interpolation::Linear,
            json::Interpolation::CubicSpline => Interpolation::CubicSpline,
        };
        let Some(pointer) = &channel.pointer else { continue };
        for target in targets(pointer, tree, import)? {
            let (times, values) = (keys.get(sampler.input.value())?, keys.get(sampler.output.value())?);
            if !times.is_finite || !values.is_finite || !times.is_sorted {
                let fault = if times.is_finite && values.is_finite {
                    "times run backward"
                } else {
                    "keys are not finite numbers"
                };
                import.warn(format!("the animation of {pointer} was skipped: its {fault}"));
                continue;
            }
            let (times, values) = (times.numbers, values.numbers);
            let counts = (values.len(), times.len());
            let fault =
                || invalid!("sampler {} has {} numbers for {} keys", channel.sampler, counts.0, counts.1);
            keys.buffers.budget.spend(1, size_of::<Channel>())?;
            channels.push(Channel::new(target, interpolation, times, values).ok_or_else(fault)?);
        }
    }
    Ok(channels)
}

/// Reads each accessor once, however many channels use it.
struct Keys<'a> {
    buffers: &'a Buffers<'a>,
    read: HashMap<usize, Numbers>,
}

#[derive(Clone)]
struct Numbers {
    numbers: Arc<[f32]>,
    is_finite: bool,
    is_sorted: bool,
}

impl Keys<'_> {
    fn get(&mut self, index: usize) -> Result<Numbers, Cause> {
        if let Some(read) = self.read.get(&index) {
            return Ok(read.clone());
        }
        let accessor = Accessor::open(self.buffers, index, None)?;
        let (count, width) = (accessor.count, accessor.width);
        self.buffers.budget.spend(count, width * size_of::<f32>())?;
        let numbers: Arc<[f32]> = (0..count * width).map(|i| accessor.number(i / width, i % width)).collect();
        let (is_finite, is_sorted) = (numbers.iter().all(|number| number.is_finite()), numbers.is_sorted());
        Ok(self.read.entry(index).or_insert(Numbers { numbers, is_finite, is_sorted }).clone())
    }
}

/// A light, camera or mesh that several nodes use is several targets.
fn targets(pointer: &str, tree: &Tree, import: &mut Import) -> Result<Vec<Target>, Cause> {
    let parts: Vec<&str> = pointer.split('/').skip(1).collect();
    let number =
        |text: &str| text.parse::<usize>().map_err(|_| invalid!("the pointer {pointer} has no index"));
    let node =
        |index, property| Ok(vec![Target::Node(*item(&tree.nodes, number(index)?, "node")?, property)]);
    let lights = |index, setting: fn(_) -> Setting| {
        Ok(tree
            .lights
            .get(&number(index)?)
            .into_iter()
            .flatten()
            .map(|&id| Target::Setting(setting(id)))
            .collect())
    };
    let weights = |rest: &[&str]| match rest {
        [target] => target
            .parse()
            .map(NodeProperty::MorphWeight)
            .map_err(|_| invalid!("the pointer {pointer} has no index")),
        _ => Ok(NodeProperty::MorphWeights),
    };
    match parts[..] {
        ["nodes", index, "translation"] => node(index, NodeProperty::Translation),
        ["nodes", index, "rotation"] => node(index, NodeProperty::Rotation),
        ["nodes", index, "scale"] => node(index, NodeProperty::Scale),
        ["nodes", index, "weights", ref rest @ ..] => node(index, weights(rest)?),
        ["nodes", index, "extensions", "KHR_node_visibility", "visible"] => {
            node(index, NodeProperty::Visibility)
        }
        ["meshes", index, "weights", ref rest @ ..] => {
            let (nodes, property) = (tree.weighed.get(&number(index)?).into_iter().flatten(), weights(rest)?);
            Ok(nodes.map(|&node| Target::Node(node, property)).collect())
        }
        ["extensions", "KHR_lights_punctual", "lights", index, "color"] => lights(index, Setting::LightColor),
        ["extensions", "KHR_lights_punctual", "lights", index, "intensity"] => {
            lights(index, Setting::LightIntensity)
        }
        ["cameras", index, "perspective", "yfov"] => {
            let cameras = tree.cameras.get(&number(index)?).into_iter().flatten();
            Ok(cameras.map(|&slot| Target::Setting(Setting::CameraFov(slot))).collect())
        }
        _ => {
            import.warn(format!("the animation of {} was skipped", parts.last().unwrap_or(&"")));
            Ok(Vec::new())
        }
    }
}
