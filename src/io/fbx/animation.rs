//! A clip for each animation stack. The library evaluates its layers and curves, and we sample them.

use std::collections::HashSet;

use glam::{DQuat, DVec3};
use ufbx::{Element, Node};

use super::{
    curves::Take,
    fixtures,
    mesh::blend_channels,
    nodes::Tree,
    pivot::Pose,
    sampling::{self, Key},
    values::{number, value_of},
};
use crate::{
    io::{Cause, import::Import, limits::Budget},
    scene::{
        Clip,
        animation::{Channel, Interpolation, NodeId, NodeProperty, Setting, Target},
    },
};

const SCALING: &str = "Lcl Scaling";
/// The properties that place a node.
const PLACING: [&str; 10] = [
    "Lcl Translation",
    "Lcl Rotation",
    SCALING,
    "PreRotation",
    "PostRotation",
    "RotationOffset",
    "RotationOrder",
    "RotationPivot",
    "ScalingOffset",
    "ScalingPivot",
];
/// The others that a clip drives. They may belong to something that was not loaded.
const DRIVEN: [&str; 4] = ["Visibility", "DeformPercent", "Intensity", "Color"];

pub fn read(
    scene: &ufbx::Scene,
    tree: &Tree,
    budget: &Budget,
    import: &mut Import,
) -> Result<Vec<Clip>, Cause> {
    let mut clips = Vec::new();
    for stack in &scene.anim_stacks {
        let Some(take) = Take::new(stack) else { continue };
        let (channels, followed) = (Vec::new(), HashSet::new());
        let mut keys = Keys { anim: &stack.anim, take, channels, followed, budget, import };
        keys.add_all(scene, tree)?;
        if !keys.channels.is_empty() {
            let name = Some(stack.element.name.to_string()).filter(|name| !name.is_empty());
            clips.push(Clip::new(name.unwrap_or_else(|| format!("Clip {}", clips.len())), keys.channels));
        }
    }
    Ok(clips)
}

struct Keys<'a> {
    anim: &'a ufbx::Anim,
    take: Take<'a>,
    channels: Vec<Channel>,
    /// The properties that driven ones follow, by `element_id` and name.
    followed: HashSet<(u32, &'a str)>,
    budget: &'a Budget,
    import: &'a mut Import,
}

impl<'a> Keys<'a> {
    fn add_all(&mut self, scene: &'a ufbx::Scene, tree: &Tree) -> Result<(), Cause> {
        for node in &scene.nodes {
            self.add_motion(node, tree)?;
            let target = Target::Node(tree.nodes[number(&node.element)], NodeProperty::Visibility);
            let shown = self.property(&node.element, "Visibility")?;
            self.add(target, &shown, |value| [f64::from(value.x > 0.0)])?;
        }
        for channel in &scene.blend_channels {
            let percents = self.property(&channel.element, "DeformPercent")?;
            for &(node, place) in tree.morphs.get(&channel.element.element_id).into_iter().flatten() {
                self.add(Target::Node(node, NodeProperty::MorphWeight(place)), &percents, |value| {
                    [value.x / 100.0]
                })?;
            }
        }
        for light in &scene.lights {
            let (percents, colors) =
                (self.property(&light.element, "Intensity")?, self.property(&light.element, "Color")?);
            let unit = fixtures::unit_of_intensity(light);
            for &id in tree.lights.get(&light.element.element_id).into_iter().flatten() {
                self.add(Target::Setting(Setting::LightIntensity(id)), &percents, |value| {
                    [value.x / 100.0 * unit]
                })?;
                self.add(Target::Setting(Setting::LightColor(id)), &colors, |color| color.to_array())?;
            }
        }
        // Blender keys each blend shape once more, on its mesh.
        for mesh in &scene.meshes {
            self.followed.extend(
                blend_channels(mesh).map(|channel| (mesh.element.element_id, &*channel.element.name)),
            );
        }
        for (element, name) in self.take.changing() {
            if !PLACING.contains(&name)
                && !DRIVEN.contains(&name)
                && !self.followed.contains(&(element, name))
            {
                self.import.warn(format!("the animation of {name} was skipped"));
            }
        }
        Ok(())
    }

    fn add_motion(&mut self, node: &Node, tree: &Tree) -> Result<(), Cause> {
        // The library keeps a scale that is not inherited in a helper, and multiplies the children's places by it.
        let scaled =
            std::iter::successors(node.parent.as_deref(), |above| above.inherit_scale_node.as_deref());
        let helpers = scaled.filter_map(|above| Some((&above.scale_helper.as_ref()?.element, SCALING)));
        let moments =
            self.take.moments(PLACING.map(|name| (&node.element, name)).into_iter().chain(helpers))?;
        self.budget.spend(moments.len(), size_of::<Key<Pose>>())?;
        let (anim, id) = (self.anim, tree.nodes[number(&node.element)]);
        let pose_at = |seconds| Pose::from(ufbx::evaluate_transform(anim, node, seconds));
        let poses = sampling::at_moments(&moments, pose_at);
        match tree.hubs.get(&id) {
            Some(&(hub, pivot)) => {
                self.add_poses(hub, &poses, pose_at, |pose| pivot.split(pose)[0])?;
                self.add_poses(id, &poses, pose_at, |pose| pivot.split(pose)[1])
            }
            None => self.add_poses(id, &poses, pose_at, |pose| pose),
        }
    }

    /// `part` is the share of the file's poses that `node` takes.
    fn add_poses(
        &mut self,
        node: NodeId,
        poses: &[Key<Pose>],
        pose_at: impl Fn(f64) -> Pose,
        part: impl Fn(Pose) -> Pose,
    ) -> Result<(), Cause> {
        fn keys<T: sampling::Value>(
            poses: &[Key<Pose>],
            pose_at: impl Fn(f64) -> Pose,
            value: impl Fn(Pose) -> T,
        ) -> Result<Vec<Key<T>>, Cause> {
            let given: Vec<_> = poses.iter().map(|&(seconds, pose)| (seconds, value(pose))).collect();
            sampling::refined(&given, |seconds| value(pose_at(seconds)))
        }
        let [translation, rotation, scale] =
            [NodeProperty::Translation, NodeProperty::Rotation, NodeProperty::Scale]
                .map(|property| Target::Node(node, property));
        self.add(translation, &keys(poses, &pose_at, |pose| part(pose).translation)?, DVec3::into)?;
        self.add(rotation, &keys(poses, &pose_at, |pose| part(pose).rotation)?, DQuat::into)?;
        self.add(scale, &keys(poses, &pose_at, |pose| part(pose).scale)?, DVec3::into)
    }

    /// The keys of a property, which may follow another: old files key a blend shape on its mesh.
    fn property(&mut self, element: &'a Element, name: &'a str) -> Result<Vec<Key<DVec3>>, Cause> {
        let links =
            element.connections_dst.iter().filter(|link| link.dst_prop == name && !link.src_prop.is_empty());
        let leaders = links.map(|link| (&*link.src, &*link.src_prop));
        self.followed.extend(leaders.clone().map(|(leader, name)| (leader.element_id, name)));
        let moments = self.take.moments(leaders.chain([(element, name)]))?;
        self.budget.spend(moments.len(), size_of::<Key<DVec3>>())?;
        let at = |seconds| value_of(&ufbx::evaluate_prop(self.anim, element, name, seconds));
        sampling::refined(&sampling::at_moments(&moments, at), at)
    }

    fn add<T: Copy, const N: usize>(
        &mut self,
        target: Target,
        keys: &[Key<T>],
        numbers: impl Fn(T) -> [f64; N],
    ) -> Result<(), Cause> {
        self.budget.spend(keys.len(), (N + 1) * size_of::<f32>())?;
        let start = self.take.span.start();
        let (times, values): (Vec<f32>, Vec<[f32; N]>) = keys
            .iter()
            .map(|&(time, value)| ((time - start) as f32, numbers(value).map(|v| v as f32)))
            .unzip();
        if !times.iter().chain(values.as_flattened()).all(|number| number.is_finite()) {
            self.import.warn("animation whose keys are not finite numbers was skipped");
            return Ok(());
        }
        let is_switch = matches!(target, Target::Node(_, NodeProperty::Visibility));
        let interpolation = if is_switch { Interpolation::Step } else { Interpolation::Linear };
        self.channels.extend(Channel::new(target, interpolation, times, values.into_flattened()));
        Ok(())
    }
}
