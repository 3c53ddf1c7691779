//! A whole scene as one GLB: a node for each copy of an object, each light and each camera.

use std::{collections::HashMap, io};

use glam::{DAffine3, DVec3, Vec2};
use serde_json::{Value, json};

use super::{
    geometry::SetNumbers,
    looks::Looks,
    puppet::{LightIndices, Puppet},
    tree::Tree,
};
use crate::{
    io::gltf::thickness_scales,
    scene::{
        Camera, Drawable, Id, Light, LightKind, Material, Mesh, Object, Performance, Projection, Scene,
        UvSet,
        animation::{Attachment, Deformer, NodeId, Resident},
    },
};

/// The most copies of meshes in one file. Engines make an entity of each, and writing this many takes a gigabyte.
const MOST_COPIES: usize = 500_000;
/// Where a camera has no near plane, it gets one at this share of the scene's size, which a depth buffer of 24 bits can do.
const NEAR: f64 = 1e-3;

/// A scene in its rest pose, and what moves its parts.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// In its rest pose.
    pub scene: Scene,
    /// The animations of its models.
    pub performances: Vec<Performance>,
}

/// What a bake adds to the file.
#[derive(Default)]
pub struct Additions<'a> {
    /// `TEXCOORD_1`, for the meshes that have a lightmap.
    pub lightmap_uvs: HashMap<Id<Mesh>, &'a [Vec2]>,
    /// For each copy of an object, its node's `extras`.
    pub copies: HashMap<Id<Object>, Vec<Value>>,
    /// For an object that was made of another, that one.
    pub origins: HashMap<Id<Object>, Id<Object>>,
    pub nodes: Vec<Value>,
    /// The file's own.
    pub extras: Option<Value>,
}

/// A puppet's number, and a node of its rig.
type Hook = (usize, NodeId);

struct Writer<'a> {
    scene: &'a Scene,
    additions: &'a Additions<'a>,
    tree: Tree,
    looks: Looks<'a>,
    puppets: Vec<Puppet<'a>>,
    thickness_scales: HashMap<Id<Material>, f32>,
    primitives: HashMap<(Id<Mesh>, SetNumbers), Value>,
    materials: HashMap<(Id<Material>, SetNumbers), usize>,
    meshes: HashMap<(Id<Mesh>, Id<Material>), usize>,
}

/// What hangs on the rigs, by its handle in the scene.
#[derive(Default)]
struct Hooks<'a> {
    /// With each copy's place within the node, unless a skin moves it.
    objects: HashMap<Id<Object>, (Hook, &'a [DAffine3])>,
    still: HashMap<Id<Object>, Hook>,
    deformers: HashMap<Id<Mesh>, (Hook, &'a Deformer)>,
    lights: HashMap<Id<Light>, Hook>,
    cameras: HashMap<usize, Hook>,
}

impl<'a> Hooks<'a> {
    fn of(performances: &'a [Performance]) -> Self {
        let mut hooks = Self::default();
        for (number, performance) in performances.iter().enumerate() {
            for &(node, resident) in &performance.animation.rig.outline.still {
                let hook = (number, node);
                match resident {
                    Resident::Object(id) => hooks.still.insert(performance.objects.of(id), hook),
                    Resident::Light(id) => hooks.lights.insert(performance.lights.of(id), hook),
                    Resident::Camera(index) => hooks.cameras.insert(performance.first_camera + index, hook),
                };
            }
            for (node, attachment) in &performance.animation.rig.attachments {
                let hook = (number, *node);
                match attachment {
                    Attachment::Object(id, copies) | Attachment::Skinned(id, copies) => {
                        _ = hooks.objects.insert(performance.objects.of(*id), (hook, copies))
                    }
                    Attachment::Light(id) | Attachment::Switch(id) => {
                        _ = hooks.lights.insert(performance.lights.of(*id), hook)
                    }
                    Attachment::Camera(index) => {
                        _ = hooks.cameras.insert(performance.first_camera + index, hook)
                    }
                }
            }
            for (node, mesh, deformer) in &performance.animation.rig.deformers {
                hooks.deformers.insert(performance.meshes.of(*mesh), ((number, *node), deformer));
            }
        }
        hooks
    }
}

impl Export {
    /// Refuses a scene that is too large to write, before any work is spent on it.
    pub fn check(&self) -> io::Result<()> {
        match self.scene.drawables().map(|drawable| drawable.object.transforms.len()).sum() {
            ..=MOST_COPIES => Ok(()),
            copies => Err(io::Error::other(format!(
                "the scene has {copies} copies of meshes, and a file may have {MOST_COPIES}"
            ))),
        }
    }

    pub(crate) fn glb(&self, additions: &Additions) -> io::Result<Vec<u8>> {
        self.check()?;
        let (scene, hooks) = (&self.scene, Hooks::of(&self.performances));
        let mut writer = Writer {
            scene,
            additions,
            tree: Tree::default(),
            looks: Looks::new(&scene.textures),
            puppets: self.performances.iter().map(Puppet::new).collect(),
            thickness_scales: thickness_scales(scene),
            primitives: HashMap::new(),
            materials: HashMap::new(),
            meshes: HashMap::new(),
        };
        let size =
            Some(scene.subject_bounds().size().length()).filter(|size| size.is_normal()).unwrap_or(1.0);
        for (index, camera) in scene.cameras.iter().enumerate() {
            writer.camera(camera, size, hooks.cameras.get(&index).copied());
        }
        for drawable in scene.drawables().filter(|drawable| !drawable.mesh.triangles().is_empty()) {
            writer.object(drawable, &hooks)?;
        }
        let mut document = json!({"scenes": [{}]});
        let lights = writer.lights(&mut document, &hooks);
        let Writer { mut tree, mut puppets, .. } = writer;
        puppets.iter_mut().for_each(|puppet| puppet.add_empties(&mut tree));
        puppets.iter().for_each(|puppet| puppet.write_clips(&mut tree.glb, &lights));
        additions.nodes.iter().for_each(|node| _ = tree.add(None, node.clone()));
        additions.extras.iter().for_each(|extras| document["extras"] = extras.clone());
        if !tree.roots.is_empty() {
            document["scenes"][0]["nodes"] = json!(tree.roots);
        }
        tree.glb.finish(document)
    }
}

impl<'a> Writer<'a> {
    fn mesh(&mut self, drawable: Drawable, deformer: Option<&Deformer>) -> io::Result<usize> {
        let Object { mesh, material, ref name, .. } = *drawable.object;
        if let Some(&known) = self.meshes.get(&(mesh, material)) {
            return Ok(known);
        }
        let (glb, lightmap) = (&mut self.tree.glb, self.additions.lightmap_uvs.get(&mesh));
        let reads = |set| drawable.material.texture_slots().iter().flatten().any(|slot| slot.uv_set == set);
        // The lightmap takes the second set's number.
        let sets = match (lightmap, reads(UvSet::First), reads(UvSet::Second)) {
            (None, ..) => SetNumbers::PLAIN,
            (_, _, false) => SetNumbers([Some(0), None]),
            (_, false, true) => SetNumbers([None, Some(0)]),
            (_, true, true) => SetNumbers([Some(0), Some(2)]),
        };
        let primitive = self.primitives.entry((mesh, sets)).or_insert_with(|| match deformer {
            Some(deformer) => glb.deformable(deformer),
            None => glb.primitive(drawable.mesh, sets, lightmap.copied().unwrap_or_default()),
        });
        if !self.materials.contains_key(&(material, sets)) {
            let scale = self.thickness_scales.get(&material).copied().unwrap_or(1.0);
            self.materials
                .insert((material, sets), self.looks.material(glb, drawable.material, sets, scale)?);
        }
        primitive["material"] = json!(self.materials[&(material, sets)]);
        let index = glb.push("meshes", json!({"name": name, "primitives": [primitive]}));
        Ok(*self.meshes.entry((mesh, material)).or_insert(index))
    }

    fn object(&mut self, drawable: Drawable, hooks: &Hooks) -> io::Result<()> {
        let (hooked, deformed) =
            (hooks.objects.get(&drawable.id), hooks.deformers.get(&drawable.object.mesh));
        let mut copies =
            Vec::from_iter(drawable.object.transforms.iter().copied().filter(DAffine3::is_finite));
        let skin = deformed.and_then(|&((puppet, _), deformer)| Some((puppet, deformer.skin.as_ref()?)));
        // What its animation has yet to show has no copies in the scene.
        if let Some(&((puppet, node), within)) = hooked {
            let performance = self.puppets[puppet].performance;
            let node = performance.animation.rig.node(node);
            if !node.is_shown && copies.is_empty() {
                let place = performance.place * if skin.is_some() { DAffine3::IDENTITY } else { node.world };
                copies.extend(within.iter().map(|&copy| place * copy));
            }
        }
        for (number, transform) in copies.into_iter().enumerate() {
            let mesh = self.mesh(drawable, deformed.map(|&(_, deformer)| deformer))?;
            let mut node = json!({"name": drawable.object.name, "mesh": mesh});
            if let Some(extras) = self.additions.copies.get(&drawable.id).and_then(|all| all.get(number)) {
                node["extras"] = extras.clone();
            }
            let index = match (skin, hooked) {
                (Some((puppet, skin)), _) => {
                    let (puppet, place) =
                        (&mut self.puppets[puppet], transform * DAffine3::from_translation(-skin.origin));
                    node["skin"] = json!(puppet.skin(&mut self.tree, place, skin));
                    let switch = hooked.map(|&((_, id), _)| puppet.node(&mut self.tree, place, id));
                    self.tree.add(switch, node)
                }
                (None, Some(&((puppet, id), within))) => {
                    let (puppet, within) = (&mut self.puppets[puppet], within.get(number).or(within.first()));
                    let within = within.copied().unwrap_or(DAffine3::IDENTITY);
                    // An edit of this copy carries its motion along.
                    let place = transform * (puppet.performance.animation.rig.world(id) * within).inverse();
                    let place = if place.is_finite() { place } else { puppet.performance.place };
                    let parent = puppet.node(&mut self.tree, place, id);
                    self.tree.join(parent, within, node)
                }
                (None, None) => {
                    let origin = self.additions.origins.get(&drawable.id).unwrap_or(&drawable.id);
                    self.settle(hooks.still.get(origin).copied(), transform, node)
                }
            };
            if let Some(&((puppet, id), deformer)) =
                deformed.filter(|(_, deformer)| !deformer.targets.is_empty())
            {
                let puppet = &mut self.puppets[puppet];
                let mut weights = puppet.performance.animation.rig.node(id).morph_weights.clone();
                weights.resize(deformer.targets.len(), 0.0);
                puppet.morphed.push((id, index, weights.len()));
                self.tree.glb.entry("meshes", mesh)["weights"] = json!(weights);
            }
        }
        Ok(())
    }

    /// A still copy stays in its node, wherever an edit has put it.
    fn settle(&mut self, hook: Option<Hook>, transform: DAffine3, node: Value) -> usize {
        let home = hook.and_then(|(puppet, id)| {
            let puppet = &mut self.puppets[puppet];
            let Performance { place, animation, .. } = puppet.performance;
            let within = (*place * animation.rig.world(id)).inverse() * transform;
            within.is_finite().then(|| (puppet.node(&mut self.tree, *place, id), within))
        });
        match home {
            Some((host, within)) => self.tree.join(host, within, node),
            None => self.tree.place(None, transform, node),
        }
    }

    /// A light or a camera follows its rig, unless an edit has moved it, or turned one that `is_directed`.
    fn carry(&mut self, hook: Option<Hook>, pose: DAffine3, is_directed: bool, node: Value) {
        let host = hook.and_then(|(puppet, id)| {
            let puppet = &mut self.puppets[puppet];
            let Performance { place, animation, .. } = puppet.performance;
            let own = *place * animation.rig.world(id);
            let stays = own.translation.abs_diff_eq(pose.translation, 1e-9 * own.translation.length())
                && (!is_directed || own.z_axis.normalize().abs_diff_eq(pose.z_axis, 1e-4));
            // Engines draw wrongly from a scaled camera, so a still one leaves such a node.
            let is_plain = (own.matrix3.determinant() - 1.0).abs() < 1e-4;
            (stays && (is_plain || animation.rig.moves(id))).then(|| puppet.node(&mut self.tree, *place, id))
        });
        match host {
            Some(host) => self.tree.join(host, DAffine3::IDENTITY, node),
            None => self.tree.place(None, pose, node),
        };
    }

    fn camera(&mut self, camera: &Camera, size: f64, hook: Option<Hook>) {
        let near = camera.near.unwrap_or((NEAR * size) as f32);
        let (kind, mut lens) = match camera.projection {
            Projection::Perspective { fov } => ("perspective", json!({"yfov": fov, "znear": near})),
            Projection::Orthographic { height } => {
                let far = 2.0
                    * (size + camera.position.distance(self.scene.bounds().center())).min(f32::MAX.into());
                (
                    "orthographic",
                    json!({"xmag": height / 2.0, "ymag": height / 2.0, "znear": near, "zfar": far}),
                )
            }
        };
        camera.far.into_iter().for_each(|far| lens["zfar"] = json!(far));
        let index = self.tree.glb.push("cameras", json!({"name": camera.name, "type": kind, kind: lens}));
        let pose =
            DAffine3::from_rotation_translation(camera.rotation.as_dquat().normalize(), camera.position);
        self.carry(hook, pose, true, json!({"name": camera.name, "camera": index}));
    }

    fn lights(&mut self, document: &mut Value, hooks: &Hooks) -> LightIndices {
        const PUNCTUAL: &str = "KHR_lights_punctual";
        let (mut entries, mut indices) = (Vec::new(), LightIndices::new());
        for (id, light) in self.scene.lights.iter() {
            let hook = hooks.lights.get(&id).copied();
            let waits = hook.is_some_and(|(puppet, id)| {
                !self.puppets[puppet].performance.animation.rig.node(id).is_shown
            });
            if !(light.enabled || waits)
                || !(light.color * light.intensity).is_finite()
                || !light.position.is_finite()
            {
                continue;
            }
            let excess = light.color.max_element().max(1.0);
            let mut entry = json!({"name": light.name, "color": light.color / excess, "intensity": light.intensity * excess});
            entry["type"] = json!(match light.kind {
                LightKind::Directional => "directional",
                LightKind::Point => "point",
                LightKind::Spot { inner, outer } => {
                    // glTF wants a fade of some width.
                    entry["spot"] =
                        json!({"innerConeAngle": inner.min(outer * (1.0 - 1e-4)), "outerConeAngle": outer});
                    "spot"
                }
            });
            light
                .range
                .filter(|_| light.is_lamp())
                .into_iter()
                .for_each(|range| entry["range"] = json!(range));
            let mut node = json!({"name": light.name});
            *self.tree.glb.extension(&mut node, PUNCTUAL) = json!({"light": entries.len()});
            let turn =
                Camera::look_at(DVec3::ZERO, light.direction.as_dvec3(), 1.0).rotation.as_dquat().normalize();
            let pose = DAffine3::from_rotation_translation(turn, light.position);
            self.carry(hook, pose, light.kind != LightKind::Point, node);
            indices.insert(id, entries.len());
            entries.push(entry);
        }
        if !entries.is_empty() {
            *self.tree.glb.extension(document, PUNCTUAL) = json!({"lights": entries});
        }
        indices
    }
}
