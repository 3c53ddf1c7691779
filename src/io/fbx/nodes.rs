//! The tree of nodes, and the objects on it.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use glam::DAffine3;
use ufbx::{ElementType, Node};

use super::{
    maps,
    material::Materials,
    mesh::{self, Part},
    pivot::{Pivot, Pose},
    values::{affine, number, property},
};
use crate::{
    io::{
        Cause,
        error::invalid,
        import::{self, Import},
        limits::Budget,
    },
    scene::{
        Id, Light, Object,
        animation::{NodeId, Rig},
    },
};

/// The nodes, and what became of the file's elements, by their `element_id`.
#[derive(Default)]
pub struct Tree {
    pub rig: Rig,
    /// For each of the file's nodes.
    pub nodes: Vec<NodeId>,
    /// For each of those that has a pivot, its parent at that pivot.
    pub hubs: HashMap<NodeId, (NodeId, Pivot)>,
    pub lights: HashMap<u32, Vec<Id<Light>>>,
    /// For each blend channel, every node that it shapes and its place among that node's weights.
    pub morphs: HashMap<u32, Vec<(NodeId, u16)>>,
}

pub fn read(scene: &ufbx::Scene, budget: &Budget, import: &mut Import) -> Result<Tree, Cause> {
    let (mut tree, never_seen) = Tree::grow(scene, import)?;
    let (mut materials, mut rigid) = (Materials::default(), HashMap::<_, Rc<[Part]>>::new());
    for node in &scene.nodes {
        if let Some(camera) = &node.camera {
            tree.add_camera(node, camera, scene.settings.unit_meters, import);
        }
        if never_seen[number(&node.element)] {
            continue;
        }
        if !node.is_root && node.mesh.is_none() && node.light.is_none() && node.camera.is_none() {
            tree.rig.outline.empties.push(tree.nodes[number(&node.element)]);
        }
        if let Some(light) = node.light.as_ref().filter(|light| light.cast_light) {
            tree.add_light(node, light, import);
        }
        let Some(source) = &node.mesh else { continue };
        let uv_sets: Vec<_> =
            node.materials.iter().map(|material| maps::uv_sets(material, source, import)).collect();
        let key = (number(&source.element), uv_sets);
        let parts = match rigid.get(&key) {
            Some(parts) => parts.clone(),
            None => {
                tree.add_morph_weights(node, source);
                let parts = mesh::read(source, node, &key.1, &mut tree.rig, &tree.nodes, budget, import);
                parts.map_err(|cause| cause.within(format_args!("\"{}\"", node.element.name)))?.into()
            }
        };
        for part in parts.iter() {
            tree.add_object(node, source, part, &mut materials, import)?;
        }
        if source.skin_deformers.count + source.blend_deformers.count == 0 {
            rigid.insert(key, parts);
        }
    }
    Ok(tree)
}

impl Tree {
    /// Also tells which nodes no clip ever shows. The library lists parents first.
    fn grow(scene: &ufbx::Scene, import: &mut Import) -> Result<(Self, Vec<bool>), Cause> {
        let keyed = scene.anim_layers.iter().flat_map(|layer| layer.anim_props.iter());
        let switches =
            keyed.filter(|key| key.prop_name == "Visibility" && key.anim_value.curves[0].is_some());
        let blinking: HashSet<u32> = switches.map(|key| key.element.element_id).collect();
        let (mut tree, mut never_seen) = (Self::default(), Vec::new());
        for node in &scene.nodes {
            let parent = node.parent.as_ref().map(|parent| number(&parent.element));
            let id = tree.add_node(node, parent.and_then(|parent| tree.nodes.get(parent).copied()));
            tree.rig.outline.names.extend((!node.is_root).then(|| (id, node.element.name.to_string())));
            if !tree.rig.world(id).as_affine3a().is_finite() {
                return Err(invalid!(
                    "\"{}\" has a transform that is too large or not finite",
                    node.element.name
                ));
            }
            // The library's own flag rounds the value down, and is always off in files before version 6.
            let is_visible = property(&node.element, "Visibility").is_none_or(|value| value.x > 0.0);
            let is_hidden = !is_visible && !blinking.contains(&node.element.element_id);
            if is_hidden {
                import.warn(import::HIDDEN);
            } else if !is_visible {
                tree.rig.hide(id);
            }
            let is_coarse = node.parent.as_ref().is_some_and(|parent| {
                parent.attrib_type == ElementType::LodGroup && !std::ptr::eq(&parent.children[0], node)
            });
            if is_coarse {
                import.warn("only the finest level of detail is shown");
            }
            never_seen.push(
                is_hidden || is_coarse || parent.is_some_and(|parent| never_seen.get(parent) == Some(&true)),
            );
            tree.nodes.push(id);
        }
        Ok((tree, never_seen))
    }

    fn add_node(&mut self, node: &Node, parent: Option<NodeId>) -> NodeId {
        let pose = Pose::from(node.local_transform);
        let Some(pivot) = Pivot::of(node) else { return self.rig.add_node(parent, pose.into()) };
        let [at_pivot, within] = pivot.split(pose);
        let hub = self.rig.add_node(parent, at_pivot.into());
        let id = self.rig.add_node(Some(hub), within.into());
        self.hubs.insert(id, (hub, pivot));
        id
    }

    fn add_morph_weights(&mut self, node: &Node, source: &ufbx::Mesh) {
        let id = self.nodes[number(&node.element)];
        for (channel, place) in mesh::blend_channels(source).zip(0..=u16::MAX) {
            self.morphs.entry(channel.element.element_id).or_default().push((id, place));
        }
        let weights = mesh::blend_channels(source).map(|channel| channel.weight as f32);
        self.rig.set_morph_weights(
            id,
            weights.map(|weight| if weight.is_finite() { weight } else { 0.0 }).collect(),
        );
    }

    fn add_object(
        &mut self,
        node: &Node,
        source: &ufbx::Mesh,
        part: &Part,
        materials: &mut Materials,
        import: &mut Import,
    ) -> Result<(), Cause> {
        import.instances.spend(1, 1)?;
        import.count_triangles(part.triangles, 1)?;
        let material =
            materials.get(node.materials.get(part.slot).map(AsRef::as_ref), source, part.uv_sets, import)?;
        let place = if part.is_skinned { DAffine3::IDENTITY } else { affine(&node.geometry_to_node) };
        let object = Object::new(part.mesh, material, place * DAffine3::from_translation(part.origin));
        let (scene, id) = (&mut import.model.scene, self.nodes[number(&node.element)]);
        let object = scene.objects.add(Object { name: node.element.name.to_string(), ..object });
        match part.is_skinned {
            true => self.rig.attach_skinned(scene, id, object),
            false => self.rig.attach_object(scene, id, object),
        }
        Ok(())
    }
}
