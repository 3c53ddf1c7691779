//! The tree of nodes, and the objects, lights and cameras on it.

use std::{
    collections::{HashMap, HashSet},
    f32::consts::PI,
    rc::Rc,
};

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use ufbx::{ElementType, LightDecay, LightType, Node, ProjectionMode};

use super::{
    material::Materials,
    mesh::{self, Part},
    values::{affine, number, quaternion, vector},
};
use crate::{
    io::{
        Cause,
        error::invalid,
        import::{self, Import},
        limits::Budget,
    },
    scene::{
        Camera, Id, Light, LightKind, Object, Projection,
        animation::{NodeId, Placement, Rig},
    },
};

/// The nodes, and what became of the file's elements, by their `element_id`.
#[derive(Default)]
pub struct Tree {
    pub rig: Rig,
    /// For each of the file's nodes.
    pub nodes: Vec<NodeId>,
    pub lights: HashMap<u32, Vec<Id<Light>>>,
    /// For each blend channel, every node that it shapes and its place among that node's weights.
    pub morphs: HashMap<u32, Vec<(NodeId, u16)>>,
}

pub fn read(scene: &ufbx::Scene, budget: &Budget, import: &mut Import) -> Result<Tree, Cause> {
    let (mut tree, never_seen) = Tree::grow(scene, import)?;
    let (mut materials, mut rigid) = (Materials::default(), HashMap::<usize, Rc<[Part]>>::new());
    for node in &scene.nodes {
        if let Some(camera) = &node.camera {
            tree.add_camera(node, camera, scene.settings.unit_meters, import);
        }
        if never_seen[number(&node.element)] {
            continue;
        }
        if let Some(light) = node.light.as_ref().filter(|light| light.cast_light) {
            tree.add_light(node, light, import);
        }
        let Some(source) = &node.mesh else { continue };
        let parts = match rigid.get(&number(&source.element)) {
            Some(parts) => parts.clone(),
            None => {
                tree.add_morph_weights(node, source);
                let parts = mesh::read(source, node, &mut tree.rig, &tree.nodes, budget, import);
                parts.map_err(|cause| cause.within(format_args!("\"{}\"", node.element.name)))?.into()
            }
        };
        for part in parts.iter() {
            tree.add_object(node, source, part, &mut materials, import)?;
        }
        if source.skin_deformers.count + source.blend_deformers.count == 0 {
            rigid.insert(number(&source.element), parts);
        }
    }
    Ok(tree)
}

impl Tree {
    /// Also tells which nodes no clip ever shows. The library lists parents first.
    fn grow(scene: &ufbx::Scene, import: &mut Import) -> Result<(Self, Vec<bool>), Cause> {
        let keyed = scene.anim_layers.iter().flat_map(|layer| layer.anim_props.iter());
        let blinking: HashSet<u32> =
            keyed.filter(|key| key.prop_name == "Visibility").map(|key| key.element.element_id).collect();
        let (mut tree, mut never_seen) = (Self::default(), Vec::new());
        for node in &scene.nodes {
            let parent = node.parent.as_ref().map(|parent| number(&parent.element));
            let local = &node.local_transform;
            let placement = Placement::Parts {
                scale: vector(local.scale),
                rotation: quaternion(local.rotation),
                translation: vector(local.translation),
            };
            let id = tree.rig.add_node(parent.and_then(|parent| tree.nodes.get(parent).copied()), placement);
            if !tree.rig.world(id).as_affine3a().is_finite() {
                return Err(invalid!(
                    "\"{}\" has a transform that is too large or not finite",
                    node.element.name
                ));
            }
            let is_hidden = !node.visible && !blinking.contains(&node.element.element_id);
            if is_hidden {
                import.warn(import::HIDDEN);
            } else if !node.visible {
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
        let material = materials.get(node.materials.get(part.slot).map(AsRef::as_ref), source, import)?;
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

    fn add_light(&mut self, node: &Node, source: &ufbx::Light, import: &mut Import) {
        let half_angle = |degrees: f64| (degrees.to_radians() as f32 / 2.0).abs().min(PI / 2.0);
        let kind = match source.type_ {
            LightType::Directional => LightKind::Directional,
            LightType::Point | LightType::Volume => LightKind::Point,
            LightType::Spot => {
                let outer = half_angle(source.outer_angle.max(source.inner_angle));
                LightKind::Spot { inner: half_angle(source.inner_angle).min(outer), outer }
            }
            LightType::Area => {
                import.warn("area lights are approximated by wide spot lights");
                LightKind::Spot { inner: 0.0, outer: PI / 2.0 }
            }
        };
        if kind != LightKind::Directional && source.decay != LightDecay::Quadratic {
            import.warn("lights fade with the square of distance, whatever their decay");
        }
        let (color, intensity) =
            (vector(source.color).as_vec3().max(Vec3::ZERO), (source.intensity as f32).max(0.0));
        if !(color * intensity).is_finite() {
            return import.warn(format!(
                "the light \"{}\" was skipped: its intensity is not a finite number",
                node.element.name
            ));
        }
        let scene = &mut import.model.scene;
        let id = scene.lights.add(Light {
            name: node.element.name.to_string(),
            kind,
            color,
            ..Light::point(DVec3::ZERO, intensity)
        });
        // Ours shine along −Z.
        let turn =
            DQuat::from_rotation_arc(DVec3::NEG_Z, vector(source.local_direction).normalize_or(DVec3::NEG_Y));
        let aim = self
            .rig
            .add_node(Some(self.nodes[number(&node.element)]), Placement::Matrix(DAffine3::from_quat(turn)));
        self.rig.attach_light(scene, aim, id);
        self.lights.entry(source.element.element_id).or_default().push(id);
    }

    /// `unit` is the file's, in metres.
    fn add_camera(&mut self, node: &Node, source: &ufbx::Camera, unit: f64, import: &mut Import) {
        let id = self.nodes[number(&node.element)];
        let fov = source.field_of_view_deg.y.to_radians() as f32;
        let height = (source.orthographic_size.y * self.rig.world(id).matrix3.y_axis.length()).abs() as f32;
        let projection = match source.projection_mode {
            ProjectionMode::Perspective if fov > 0.0 && fov < PI => Projection::Perspective { fov },
            ProjectionMode::Orthographic if height.is_normal() => Projection::Orthographic { height },
            _ => {
                return import.warn(format!(
                    "the camera \"{}\" was skipped: its field of view is impossible",
                    node.element.name
                ));
            }
        };
        let scene = &mut import.model.scene;
        scene.cameras.push(Camera {
            name: node.element.name.to_string(),
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            projection,
            near: Some((source.near_plane * unit) as f32).filter(|near| near.is_normal() && *near > 0.0),
            far: None,
        });
        self.rig.attach_camera(scene, id, scene.cameras.len() - 1);
    }
}
