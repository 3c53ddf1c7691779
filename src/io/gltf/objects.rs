//! A node's mesh as objects: one for each primitive, with its instances, skin and morph targets.

use std::{collections::HashMap, sync::Arc};

use glam::{DAffine3, Mat4, Vec3, Vec4};
use serde::Deserialize;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{self, Document, Instancing, Node, extension, item},
    material::Materials,
    primitive::{Primitive, Wanted},
    tree::Tree,
};
use crate::{
    io::{Cause, error::invalid, import::Import, limits},
    scene::{
        Id, Material, Mesh, Object,
        animation::{Deformer, NodeId, Placement, Skin},
        variants::Choice,
    },
};

/// A primitive in the scene.
#[derive(Clone, Copy)]
struct Part {
    /// Its place among its mesh's primitives.
    primitive: usize,
    mesh: Id<Mesh>,
    material: Id<Material>,
    triangles: usize,
    /// For a skinned mesh, which follows its joints rather than its node, where its origin is.
    fixed: Option<DAffine3>,
}

#[derive(Deserialize)]
struct Variants {
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Mapping {
    material: usize,
    variants: Vec<usize>,
}

const VARIANTS: &str = "KHR_materials_variants";

fn has_variants(primitive: &document::Primitive) -> bool {
    primitive.extensions.as_ref().is_some_and(|extensions| extensions.contains_key(VARIANTS))
}

pub struct Objects<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    materials: Materials<'a>,
    /// The meshes that never deform, which nodes share.
    rigid: HashMap<usize, Vec<Part>>,
    /// The objects that have variants, with their meshes' and primitives' numbers.
    varied: Vec<(Id<Object>, Id<Material>, [usize; 2])>,
}

impl<'a> Objects<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers<'a>) -> Self {
        Self {
            document,
            buffers,
            materials: Materials::new(buffers),
            rigid: HashMap::new(),
            varied: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        node: &Node,
        index: usize,
        tree: &mut Tree,
        import: &mut Import,
    ) -> Result<(), Cause> {
        let Some(mesh_index) = node.mesh else { return Ok(()) };
        let (mesh, id) = (item(&self.document.meshes, mesh_index, "mesh")?, tree.nodes[index]);
        tree.rig.set_morph_weights(id, node.weights.clone().or(mesh.weights.clone()).unwrap_or_default());
        if node.weights.is_none() {
            tree.weighed.entry(mesh_index).or_default().push(id);
        }
        let has_own_shape = || {
            let pointers = [format!("/nodes/{index}/weights"), format!("/meshes/{mesh_index}/weights")];
            node.weights.is_some() || pointers.iter().any(|pointer| self.document.drives(pointer))
        };
        let morphs = mesh.primitives.iter().any(|primitive| !primitive.targets.is_empty());
        let is_rigid = node.skin.is_none() && !(morphs && has_own_shape());
        let parts = match self.rigid.get(&mesh_index) {
            Some(parts) if is_rigid => parts.clone(),
            _ => {
                let primitives = mesh.primitives.iter().enumerate();
                let parts = primitives.filter_map(|p| self.part(p, node, id, tree, import).transpose());
                parts
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(|cause| cause.within(format_args!("mesh {mesh_index}")))?
            }
        };
        let copies = match &node.extensions.instancing {
            Some(instancing) => self.instances(instancing, import)?,
            None => vec![DAffine3::IDENTITY],
        };
        import.instances.spend(parts.len(), copies.len())?;
        self.buffers.budget.spend((parts.len() + 1) * copies.len(), size_of::<DAffine3>())?;
        for &Part { primitive, mesh: shape, material, triangles, fixed } in &parts {
            import.count_triangles(triangles, copies.len())?;
            let name = node.name.clone().or(mesh.name.clone()).unwrap_or_else(|| format!("node {index}"));
            let transforms = copies.iter().map(|&copy| fixed.map_or(copy, |origin| copy * origin)).collect();
            let object = import.model.scene.objects.add(Object {
                name,
                mesh: shape,
                material,
                transforms,
                facing: Vec::new(),
            });
            match fixed {
                None => tree.rig.attach_object(&mut import.model.scene, id, object),
                Some(_) => tree.rig.attach_skinned(&mut import.model.scene, id, object),
            }
            if has_variants(&mesh.primitives[primitive]) {
                self.varied.push((object, material, [mesh_index, primitive]));
            }
        }
        if is_rigid {
            self.rigid.insert(mesh_index, parts);
        }
        Ok(())
    }

    /// Comes last, so that the other materials keep their places whether or not there are variants.
    pub fn add_variants(&mut self, import: &mut Import) -> Result<(), Cause> {
        import.model.variants.names = self.document.variants.clone();
        let mut lists: HashMap<[usize; 2], Arc<[_]>> = HashMap::new();
        for (object, default, place @ [mesh, primitive]) in std::mem::take(&mut self.varied) {
            let materials = match lists.get(&place) {
                Some(materials) => materials.clone(),
                None => self.variants(&self.document.meshes[mesh].primitives[primitive], import)?.into(),
            };
            lists.insert(place, materials.clone());
            import.model.variants.choices.push(Choice { object, default, materials });
        }
        Ok(())
    }

    fn variants(
        &mut self,
        source: &document::Primitive,
        import: &mut Import,
    ) -> Result<Vec<(usize, Id<Material>)>, Cause> {
        let variants: Option<Variants> = extension(source.extensions.as_ref(), VARIANTS)?;
        let (mut materials, own_uv_sets) = (Vec::new(), self.materials.get(source.material, import)?.1);
        for mapping in variants.into_iter().flat_map(|variants| variants.mappings) {
            let (material, uv_sets) = self.materials.get(Some(mapping.material), import)?;
            if uv_sets != own_uv_sets {
                import.warn(
                    "a variant's material has the default one's sets of texture coordinates, not its own",
                );
            }
            materials.extend(mapping.variants.into_iter().map(|variant| (variant, material)));
        }
        Ok(materials)
    }

    fn part(
        &mut self,
        (number, source): (usize, &'a document::Primitive),
        node: &Node,
        id: NodeId,
        tree: &mut Tree,
        import: &mut Import,
    ) -> Result<Option<Part>, Cause> {
        let Some(primitive) = Primitive::open(self.buffers, source, import)? else { return Ok(None) };
        let (material, uv_sets) = self.materials.get(source.material, import)?;
        let is_bumpy = import.model.scene.materials.get(material).is_some_and(|m| m.normal_texture.is_some());
        let wanted = Wanted { uv_sets, tangents: is_bumpy || has_variants(source) };
        let targets = primitive.morph_targets(wanted, import)?;
        let skin = node.skin.map(|skin| self.skin(skin, &primitive, tree)).transpose()?.flatten();
        let mut geometry = primitive.into_geometry(wanted)?;
        if skin.is_some() && tree.rig.world(id).matrix3.determinant() < 0.0 {
            // The mirror is baked into the vertices, so no transform is left to say that it is there.
            geometry.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let (triangles, fixed) =
            (geometry.triangles.len(), skin.as_ref().map(|s| DAffine3::from_translation(s.origin)));
        let mesh = import.mesh(geometry)?;
        let scene = &mut import.model.scene;
        let mesh = if skin.is_none() && targets.is_empty() {
            scene.meshes.add(mesh)
        } else {
            tree.rig.add_deformed(scene, id, Deformer::new(mesh, targets, skin))?
        };
        Ok(Some(Part { primitive: number, mesh, material, triangles, fixed }))
    }

    /// `None` when the primitive has no weights.
    fn skin(&self, index: usize, primitive: &Primitive, tree: &Tree) -> Result<Option<Skin>, Cause> {
        let source = item(&self.buffers.root.skins, index, "skin")?;
        let count = source.joints.len();
        let influences = primitive.influences(count)?;
        if influences.is_empty() || count == 0 {
            return Ok(None);
        }
        self.buffers.budget.spend(count, size_of::<(NodeId, DAffine3)>())?;
        let inverse_binds: Vec<[f32; 16]> = match source.inverse_bind_matrices {
            Some(accessor) => {
                Accessor::open(self.buffers, accessor.value(), None)?.all::<16, _>(self.buffers)?
            }
            None => vec![Mat4::IDENTITY.to_cols_array(); count],
        };
        if inverse_binds.len() < count {
            return Err(invalid!(
                "skin {index} has {count} joints but {} bind matrices",
                inverse_binds.len()
            ));
        }
        let joints = source.joints.iter().zip(&inverse_binds).map(|(joint, matrix)| {
            Ok((
                *item(&tree.nodes, joint.value(), "node")?,
                DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4()),
            ))
        });
        let joints: Vec<_> = joints.collect::<Result<_, Cause>>()?;
        Ok(Some(Skin { origin: tree.rig.world(joints[0].0).translation, joints, influences }))
    }

    fn instances(&self, instancing: &Instancing, import: &mut Import) -> Result<Vec<DAffine3>, Cause> {
        let Some(&any) = instancing.attributes.values().next() else { return Ok(vec![DAffine3::IDENTITY]) };
        let count = Accessor::open(self.buffers, any, None)?.count;
        limits::INSTANCES.check(count as u64)?;
        if instancing.attributes.contains_key("_COLOR_0") {
            import.warn("the colours of instances were skipped");
        }
        let scales: Vec<Vec3> = self.per_instance(instancing, "SCALE", count, [1.0; 3])?;
        let rotations: Vec<Vec4> = self.per_instance(instancing, "ROTATION", count, [0.0, 0.0, 0.0, 1.0])?;
        let translations: Vec<Vec3> = self.per_instance(instancing, "TRANSLATION", count, [0.0; 3])?;
        let placement = |i: usize| Placement::Parts {
            scale: scales[i].as_dvec3(),
            rotation: glam::DQuat::from_vec4(rotations[i].as_dvec4()),
            translation: translations[i].as_dvec3(),
        };
        Ok((0..count).map(|i| placement(i).matrix()).collect())
    }

    fn per_instance<const N: usize, T: From<[f32; N]> + Clone>(
        &self,
        instancing: &Instancing,
        name: &str,
        count: usize,
        default: [f32; N],
    ) -> Result<Vec<T>, Cause> {
        match instancing.attributes.get(name) {
            Some(&index) => Accessor::open(self.buffers, index, Some(count))?.all(self.buffers),
            None => Ok(vec![default.into(); count]),
        }
    }
}
