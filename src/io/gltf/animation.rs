//! Animations, with `KHR_animation_pointer` for nodes, lights and cameras.

use gltf::json::animation as json;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{self, Document, item, known},
    nodes::Tree,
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
    let clips = document.animations.iter().enumerate().map(|(index, source)| {
        let name =
            source.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("Clip {index}"));
        let channels = channels(source, buffers, tree, import);
        Ok(Clip::new(name, channels.map_err(|cause| cause.within(format_args!("animation {index}")))?))
    });
    clips.collect()
}

fn channels(
    source: &document::Animation,
    buffers: &Buffers,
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
        for target in targets(&channel.target, tree, import)? {
            let (times, values) =
                (numbers(buffers, sampler.input.value())?, numbers(buffers, sampler.output.value())?);
            if !times.is_sorted() {
                return Err(invalid!("the key times of sampler {} run backward", channel.sampler));
            }
            let fault =
                invalid!("sampler {} has {} numbers for {} keys", channel.sampler, values.len(), times.len());
            channels.push(Channel::new(target, interpolation, times, values).ok_or(fault)?);
        }
    }
    Ok(channels)
}

fn numbers(buffers: &Buffers, index: usize) -> Result<Vec<f32>, Cause> {
    let accessor = Accessor::open(buffers, index, None)?;
    let (count, width) = (accessor.count, accessor.width);
    buffers.budget.spend(count, width * size_of::<f32>())?;
    let numbers: Vec<f32> = (0..count * width).map(|i| accessor.number(i / width, i % width)).collect();
    let finite = numbers.iter().all(|number| number.is_finite());
    if finite {
        Ok(numbers)
    } else {
        Err(invalid!("accessor {index} holds a key that is not a finite number"))
    }
}

/// A light or camera that several nodes use is several targets.
fn targets(target: &document::Target, tree: &Tree, import: &mut Import) -> Result<Vec<Target>, Cause> {
    let pointer = match (target.extensions["KHR_animation_pointer"]["pointer"].as_str(), target.node) {
        (Some(pointer), _) => pointer.to_owned(),
        (None, Some(node)) => format!("/nodes/{node}/{}", target.path),
        (None, None) => return Ok(Vec::new()),
    };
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
    match parts[..] {
        ["nodes", index, "translation"] => node(index, NodeProperty::Translation),
        ["nodes", index, "rotation"] => node(index, NodeProperty::Rotation),
        ["nodes", index, "scale"] => node(index, NodeProperty::Scale),
        ["nodes", index, "weights"] => node(index, NodeProperty::MorphWeights),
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
