//! A clip for each animation stack. The library bakes its layers, curves and pivots to linear keys.

use ufbx::{AllocatorOpts, BakeOpts, BakedVec3};

use super::{
    nodes::Tree,
    values::{self, quaternion, vector},
};
use crate::{
    io::{Cause, import::Import, limits::Budget},
    scene::{
        Clip,
        animation::{Channel, Interpolation, NodeProperty, Setting, Target},
    },
};

/// The most memory that baking one stack may take. A curve of two keys can span years.
const BAKE_BYTES: usize = 1 << 30;

pub fn read(
    scene: &ufbx::Scene,
    tree: &Tree,
    budget: &Budget,
    import: &mut Import,
) -> Result<Vec<Clip>, Cause> {
    let mut clips = Vec::new();
    for stack in &scene.anim_stacks {
        let allocator = || AllocatorOpts { memory_limit: BAKE_BYTES, ..Default::default() };
        let options = BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            key_reduction_enabled: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(values::fault)?;
        let mut keys = Keys { channels: Vec::new(), budget, import };
        for node in &baked.nodes {
            let target = |property| Target::Node(tree.nodes[node.typed_id as usize], property);
            keys.add_vectors(target(NodeProperty::Translation), &node.translation_keys)?;
            keys.add_vectors(target(NodeProperty::Scale), &node.scale_keys)?;
            let turns = node.rotation_keys.iter().map(|key| (key.time, quaternion(key.value).to_array()));
            keys.add(target(NodeProperty::Rotation), turns)?;
        }
        for element in &baked.elements {
            for property in &element.props {
                keys.add_property(&scene.elements[element.element_id as usize], property, tree)?;
            }
        }
        // Many programs write an empty take.
        if !keys.channels.is_empty() {
            let name = Some(stack.element.name.to_string()).filter(|name| !name.is_empty());
            clips.push(Clip::new(name.unwrap_or_else(|| format!("Clip {}", clips.len())), keys.channels));
        }
    }
    Ok(clips)
}

struct Keys<'a> {
    channels: Vec<Channel>,
    budget: &'a Budget,
    import: &'a mut Import,
}

impl Keys<'_> {
    fn add_property(
        &mut self,
        element: &ufbx::Element,
        property: &ufbx::BakedProp,
        tree: &Tree,
    ) -> Result<(), Cause> {
        let mut lights = tree.lights.get(&element.element_id).into_iter().flatten();
        let scalars = |full: f64| property.keys.iter().map(move |key| (key.time, [key.value.x / full]));
        match &*property.name {
            "DeformPercent" => {
                tree.morphs.get(&element.element_id).into_iter().flatten().try_for_each(|&(node, place)| {
                    self.add(Target::Node(node, NodeProperty::MorphWeight(place)), scalars(100.0))
                })
            }
            "Visibility" if element.type_ == ufbx::ElementType::Node => self.add(
                Target::Node(tree.nodes[values::number(element)], NodeProperty::Visibility),
                scalars(1.0),
            ),
            "Intensity" => lights
                .try_for_each(|&id| self.add(Target::Setting(Setting::LightIntensity(id)), scalars(100.0))),
            "Color" => lights.try_for_each(|&id| {
                self.add_vectors(Target::Setting(Setting::LightColor(id)), &property.keys)
            }),
            _ if property.constant_value => Ok(()),
            other => {
                self.import.warn(format!("the animation of {other} was skipped"));
                Ok(())
            }
        }
    }

    fn add_vectors(&mut self, target: Target, keys: &[BakedVec3]) -> Result<(), Cause> {
        self.add(target, keys.iter().map(|key| (key.time, vector(key.value).to_array())))
    }

    fn add<const N: usize>(
        &mut self,
        target: Target,
        keys: impl ExactSizeIterator<Item = (f64, [f64; N])>,
    ) -> Result<(), Cause> {
        self.budget.spend(keys.len(), (N + 1) * size_of::<f32>())?;
        let (times, values): (Vec<f32>, Vec<[f32; N]>) =
            keys.map(|(time, value)| (time as f32, value.map(|v| v as f32))).unzip();
        if !times.iter().chain(values.as_flattened()).all(|number| number.is_finite()) || !times.is_sorted() {
            self.import.warn("animation whose keys are not finite numbers was skipped");
            return Ok(());
        }
        let is_switch = matches!(target, Target::Node(_, NodeProperty::Visibility));
        let interpolation = if is_switch { Interpolation::Step } else { Interpolation::Linear };
        self.channels.extend(Channel::new(target, interpolation, times, values.into_flattened()));
        Ok(())
    }
}
