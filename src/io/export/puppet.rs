//! One model's rig and clips, as nodes, skins and animations.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4, DQuat, DVec4, Quat, Vec3};
use serde_json::{Map, Value, json};

use super::{
    container::Glb,
    tree::{SAME, Tree},
};
use crate::scene::{
    Clip, Id, Light, Performance,
    animation::{Channel, Interpolation, NodeId, NodeProperty, Placement, Rig, Setting, Skin, Target},
};

/// What glTF has no keys for is sampled this many times a second…
const SAMPLE_RATE: f32 = 30.0;
/// …and at most this many times.
const MOST_SAMPLES: f32 = 1e5;

/// The rig's nodes under one root. A part that was moved or duplicated has another root than the model's.
struct Stand {
    place: DAffine3,
    /// A rig that stands at the origin needs none.
    root: Option<usize>,
    nodes: HashMap<NodeId, usize>,
}

/// Writes one model's rig. Its nodes are added as they are asked for, once for each place where it stands.
pub struct Puppet<'a> {
    pub performance: &'a Performance,
    stands: Vec<Stand>,
    /// The nodes that some clip has keys for, and those of them whose visibility has keys.
    driven: HashSet<NodeId>,
    blinking: HashSet<NodeId>,
    /// The file's nodes whose morph targets follow a node of the rig, each with the number of its targets.
    pub morphed: Vec<(NodeId, usize, usize)>,
}

/// The indices in the file of the scene's lights. Its cameras keep their own.
pub type LightIndices = HashMap<Id<Light>, usize>;

fn extras_of(rig: &Rig, id: NodeId) -> Option<Map<String, Value>> {
    serde_json::from_str(rig.outline.extras.get(&id)?).ok()
}

fn parts(placement: Placement) -> Value {
    let (scale, rotation, translation) = placement.parts();
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    json!({"scale": scale, "rotation": rotation, "translation": translation})
}

impl<'a> Puppet<'a> {
    pub fn new(performance: &'a Performance) -> Self {
        let (mut driven, mut blinking) = (HashSet::new(), HashSet::new());
        for channel in performance.animation.clips().iter().flat_map(|clip| &clip.channels) {
            if let Target::Node(id, property) = channel.target {
                driven.insert(id);
                blinking.extend((property == NodeProperty::Visibility).then_some(id));
            }
        }
        Self { performance, stands: Vec::new(), driven, blinking, morphed: Vec::new() }
    }

    /// The file's node for one of the rig's, when the rig stands at `place`. Those above it are added too.
    pub fn node(&mut self, tree: &mut Tree, place: DAffine3, id: NodeId) -> usize {
        let rig = &self.performance.animation.rig;
        let is_here = |stand: &Stand| stand.place.abs_diff_eq(place, SAME);
        let stand = self.stands.iter().position(is_here).unwrap_or_else(|| {
            self.stands.push(Stand {
                place,
                root: (!place.abs_diff_eq(DAffine3::IDENTITY, SAME))
                    .then(|| tree.place(None, place, json!({}))),
                nodes: HashMap::new(),
            });
            self.stands.len() - 1
        });
        let stand = &mut self.stands[stand];
        // An aimed node hangs on the root, with keys of its place in the world.
        let parent_of = |&id: &NodeId| rig.node(id).parent.filter(|_| !rig.is_aimed(id));
        let missing =
            std::iter::successors(Some(id), parent_of).take_while(|id| !stand.nodes.contains_key(id));
        for id in Vec::from_iter(missing).into_iter().rev() {
            let (own, parent) = (rig.node(id), parent_of(&id).map(|id| stand.nodes[&id]).or(stand.root));
            let placement = if rig.is_aimed(id) { Placement::Matrix(own.world) } else { own.placement };
            let (transform, mut node) = match placement {
                Placement::Matrix(matrix) if !rig.is_aimed(id) && !self.driven.contains(&id) => {
                    (matrix, json!({}))
                }
                _ => (DAffine3::IDENTITY, parts(placement)),
            };
            rig.outline.names.get(&id).into_iter().for_each(|name| node["name"] = json!(name));
            if let Some(mut extras) = extras_of(rig, id) {
                // An earlier bake's, which is not in this file.
                extras.remove("lightmap");
                node["extras"] = extras.into();
            }
            if !own.is_visible || self.blinking.contains(&id) {
                *tree.glb.extension(&mut node, "KHR_node_visibility") = json!({"visible": own.is_visible});
            }
            stand.nodes.insert(id, tree.place(parent, transform, node));
        }
        stand.nodes[&id]
    }

    /// Adds the nodes that carry nothing, but for the boxes of an earlier bake's probes and reflections.
    pub fn add_empties(&mut self, tree: &mut Tree) {
        let Performance { animation, place, .. } = self.performance;
        for &id in &animation.rig.outline.empties {
            let extras = Value::from(extras_of(&animation.rig, id));
            if ["/probes/cubes", "/reflection/ktx2"].iter().all(|pointer| extras.pointer(pointer).is_none()) {
                self.node(tree, *place, id);
            }
        }
    }

    pub fn skin(&mut self, tree: &mut Tree, place: DAffine3, skin: &Skin) -> usize {
        let joints = skin.joints.iter().map(|&(joint, inverse_bind)| {
            (self.node(tree, place, joint), DMat4::from(inverse_bind).as_mat4())
        });
        let (joints, matrices): (Vec<_>, Vec<_>) = joints.unzip();
        let matrices = tree.glb.floats(&matrices, None);
        tree.glb.push("skins", json!({"joints": joints, "inverseBindMatrices": matrices}))
    }

    fn nodes_of(&self, id: NodeId) -> impl Iterator<Item = usize> {
        self.stands.iter().filter_map(move |stand| stand.nodes.get(&id).copied())
    }

    /// Comes last, since keys go only to the nodes that have been added.
    pub fn write_clips(&self, glb: &mut Glb, lights: &LightIndices) {
        for clip in self.performance.animation.clips() {
            let mut keys = Keys { glb, samplers: Vec::new(), channels: Vec::new() };
            for channel in &clip.channels {
                let targets = self.targets(keys.glb, channel.target, lights);
                keys.add(targets, channel.interpolation, &channel.times, &channel.values, channel.target);
            }
            self.sample_weights(&mut keys, clip);
            self.sample_aims(&mut keys, clip);
            let Keys { samplers, channels, .. } = keys;
            if !channels.is_empty() {
                glb.push(
                    "animations",
                    json!({"name": clip.name(), "samplers": samplers, "channels": channels}),
                );
            }
        }
    }

    fn targets(&self, glb: &mut Glb, target: Target, lights: &LightIndices) -> Vec<Value> {
        let of_nodes =
            |id, path: &str| self.nodes_of(id).map(|node| json!({"node": node, "path": path})).collect();
        let of_light = |id, property: &str| {
            let light = lights.get(&self.performance.lights.of(id));
            Vec::from_iter(
                light.map(|light| format!("/extensions/KHR_lights_punctual/lights/{light}/{property}")),
            )
        };
        let pointers = match target {
            Target::Node(id, NodeProperty::Translation) => return of_nodes(id, "translation"),
            Target::Node(id, NodeProperty::Rotation) => return of_nodes(id, "rotation"),
            Target::Node(id, NodeProperty::Scale) => return of_nodes(id, "scale"),
            Target::Node(_, NodeProperty::MorphWeights | NodeProperty::MorphWeight(_)) => Vec::new(),
            Target::Node(id, NodeProperty::Visibility) => self
                .nodes_of(id)
                .map(|node| format!("/nodes/{node}/extensions/KHR_node_visibility/visible"))
                .collect(),
            Target::Setting(Setting::LightColor(id)) => of_light(id, "color"),
            Target::Setting(Setting::LightIntensity(id)) => of_light(id, "intensity"),
            Target::Setting(Setting::CameraFov(index)) => {
                vec![format!("/cameras/{}/perspective/yfov", self.performance.first_camera + index)]
            }
        };
        let pointed = pointers.into_iter().map(|pointer| {
            let mut target = json!({"path": "pointer"});
            *glb.extension(&mut target, "KHR_animation_pointer") = json!({"pointer": pointer});
            target
        });
        pointed.collect()
    }

    /// glTF drives all the weights of a node together. Keys of single ones are joined at all of their times.
    fn sample_weights(&self, keys: &mut Keys, clip: &Clip) {
        let mut by_node = HashMap::<NodeId, Vec<&Channel>>::new();
        for channel in &clip.channels {
            if let Target::Node(id, NodeProperty::MorphWeights | NodeProperty::MorphWeight(_)) =
                channel.target
            {
                by_node.entry(id).or_default().push(channel);
            }
        }
        for &(id, node, count) in &self.morphed {
            let Some(own) = by_node.get(&id) else { continue };
            let (whole, targets) = (
                Target::Node(id, NodeProperty::MorphWeights),
                vec![json!({"node": node, "path": "weights"})],
            );
            match own[..] {
                [only] if only.target == whole && only.width == count => {
                    keys.add(targets, only.interpolation, &only.times, &only.values, whole)
                }
                _ => {
                    let mut times = Vec::from_iter(own.iter().flat_map(|channel| increasing(&channel.times)));
                    if own.iter().any(|channel| channel.interpolation != Interpolation::Linear) {
                        times.extend(sample_times(clip));
                    }
                    times.sort_by(f32::total_cmp);
                    times.dedup();
                    let weights = times.iter().flat_map(|&time| {
                        let mut weights = self.performance.animation.rig.weights_at(id, own, time);
                        weights.resize(count, 0.0);
                        weights
                    });
                    keys.add(targets, Interpolation::Linear, &times, &Vec::from_iter(weights), whole);
                }
            }
        }
    }

    fn sample_aims(&self, keys: &mut Keys, clip: &Clip) {
        let rig = &self.performance.animation.rig;
        if rig.aims.is_empty() {
            return;
        }
        let times = Vec::from_iter(sample_times(clip));
        let mut paths = vec![(Vec::<Quat>::new(), Vec::<Vec3>::new()); rig.aims.len()];
        for &time in &times {
            let world = rig.worlds_at(clip.channels.iter(), time);
            for (&(id, _), (rotations, translations)) in rig.aims.iter().zip(&mut paths) {
                let (_, rotation, translation) = world(id).to_scale_rotation_translation();
                rotations.push(rotation.as_quat());
                translations.push(translation.as_vec3());
            }
        }
        for (&(id, _), (rotations, translations)) in rig.aims.iter().zip(paths) {
            for (property, values) in [
                (NodeProperty::Rotation, bytemuck::cast_slice(&rotations)),
                (NodeProperty::Translation, bytemuck::cast_slice(&translations)),
            ] {
                let target = Target::Node(id, property);
                let targets = self.targets(keys.glb, target, &LightIndices::new());
                keys.add(targets, Interpolation::Linear, &times, values, target);
            }
        }
    }
}

/// A jump is two keys at one time, which glTF forbids. So the first of them is moved to just before it.
fn increasing(times: &[f32]) -> Vec<f32> {
    let mut times = times.to_vec();
    for key in (1..times.len()).rev() {
        if times[key] > 0.0 {
            times[key - 1] = times[key - 1].min(times[key].next_down());
        }
    }
    times
}

fn sample_times(clip: &Clip) -> impl Iterator<Item = f32> {
    let steps = (clip.duration() * SAMPLE_RATE).ceil().min(MOST_SAMPLES);
    (0..=steps as u32).map(move |step| clip.duration() * step as f32 / steps.max(1.0))
}

/// One animation's lists.
struct Keys<'a> {
    glb: &'a mut Glb,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Keys<'_> {
    /// `kind` says what the values are.
    fn add(
        &mut self,
        targets: Vec<Value>,
        interpolation: Interpolation,
        times: &[f32],
        values: &[f32],
        kind: Target,
    ) {
        const UNSIGNED_BYTE: u32 = 5121;
        if targets.is_empty() {
            return;
        }
        let input = self.glb.bounded(increasing(times).as_chunks::<1>().0, None);
        let output = match kind {
            Target::Node(_, NodeProperty::Rotation) => self.glb.floats(values.as_chunks::<4>().0, None),
            Target::Node(_, NodeProperty::Translation | NodeProperty::Scale)
            | Target::Setting(Setting::LightColor(_)) => self.glb.floats(values.as_chunks::<3>().0, None),
            Target::Node(_, NodeProperty::Visibility) => {
                let view =
                    self.glb.view(&Vec::from_iter(values.iter().map(|&value| u8::from(value != 0.0))), None);
                self.glb.accessor(view, UNSIGNED_BYTE, "SCALAR", values.len())
            }
            _ => self.glb.floats(values, None),
        };
        let interpolation = match interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::CubicSpline => "CUBICSPLINE",
        };
        let sampler = self.samplers.len();
        self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
        self.channels.extend(targets.into_iter().map(|target| json!({"sampler": sampler, "target": target})));
    }
}
