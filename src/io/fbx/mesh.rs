//! A mesh as one part for each of its material slots, with its skin and blend shapes.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    subdivision,
    values::{affine, number, vector},
};
use crate::{
    io::{
        Cause,
        import::{self, Geometry, Import},
        limits::Budget,
        polygon,
    },
    scene::{
        Id, Mesh,
        animation::{Deformer, Influence, MorphTarget, NodeId, Rig, Skin},
    },
};

pub struct Part {
    pub mesh: Id<Mesh>,
    /// Which of its node's materials it has.
    pub slot: usize,
    /// The file's numbers for its two sets of texture coordinates.
    pub uv_sets: [u32; 2],
    pub triangles: usize,
    /// What the mesh's positions are measured from: in the world if it is skinned, or else in its node's geometry.
    pub origin: DVec3,
    pub is_skinned: bool,
}

/// `uv_sets` has those that each of the node's materials reads, and `nodes` the rig's node for each of the file's.
pub fn read(
    source: &ufbx::Mesh,
    node: &ufbx::Node,
    uv_sets: &[[u32; 2]],
    rig: &mut Rig,
    nodes: &[NodeId],
    budget: &Budget,
    import: &mut Import,
) -> Result<Vec<Part>, Cause> {
    warn_of_losses(source, import);
    let smoothed = subdivision::smoothed(source, budget, import)?;
    let source = smoothed.as_deref().unwrap_or(source);
    let (id, mut parts) = (nodes[number(&node.element)], Vec::new());
    let origin = import::local_origin(source.vertices.iter().map(|&vertex| vector(vertex)));
    for faces in source.material_parts.iter().filter(|faces| faces.num_triangles > 0) {
        let uv_sets = uv_sets.get(faces.index as usize).copied().unwrap_or([0, 1]);
        let (mut geometry, vertices) = geometry(source, &faces.face_indices, uv_sets, origin)?;
        budget.spend(vertices.len(), size_of::<Vertex>())?;
        let triangles = geometry.triangles.len();
        let mut targets = morph_targets(source, &vertices, budget)?;
        if targets.iter_mut().map(MorphTarget::mend).filter(|&was_bad| was_bad).count() > 0 {
            import.warn("morph offsets that are not finite numbers were set to 0");
        }
        let skin = match source.skin_deformers.first().filter(|skin| skin.clusters.count > 0) {
            Some(skin) => {
                let shift = DAffine3::from_translation(origin);
                let bone = |cluster: &ufbx::SkinCluster| match &cluster.bone_node {
                    Some(bone) => (nodes[number(&bone.element)], affine(&cluster.geometry_to_bone) * shift),
                    None => (id, affine(&node.geometry_to_node) * shift),
                };
                // The mesh's own node comes first, and carries the vertices that have no weight.
                let own = (id, affine(&node.geometry_to_node) * shift);
                let joints: Vec<_> =
                    [own].into_iter().chain(skin.clusters.iter().map(|cluster| bone(cluster))).collect();
                budget.spend(joints.len(), size_of::<(NodeId, DAffine3)>())?;
                let first = rig.world(joints[1].0) * joints[1].1;
                if first.matrix3.determinant() < 0.0 {
                    // The mirror is baked into the vertices, so no transform is left to say that it is there.
                    geometry.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
                }
                Some(Skin {
                    origin: first.translation,
                    influences: influences(source, skin, &vertices, budget)?,
                    joints,
                })
            }
            None => None,
        };
        let (is_skinned, origin) = (skin.is_some(), skin.as_ref().map_or(origin, |skin| skin.origin));
        let mesh = import.mesh(geometry)?;
        let scene = &mut import.model.scene;
        let mesh = match is_skinned || !targets.is_empty() {
            true => rig.add_deformed(scene, id, Deformer::new(mesh, targets, skin))?,
            false => scene.meshes.add(mesh),
        };
        parts.push(Part { mesh, slot: faces.index as usize, uv_sets, triangles, origin, is_skinned });
    }
    Ok(parts)
}

fn warn_of_losses(source: &ufbx::Mesh, import: &mut Import) {
    let is_linear = |skin: &ufbx::SkinDeformer| {
        matches!(skin.skinning_method, ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid)
    };
    let losses = [
        (source.num_point_faces > 0, import::POINTS),
        (source.num_line_faces > 0, import::LINES),
        (source.cache_deformers.count > 0, "geometry caches were skipped"),
        (source.skin_deformers.count > 1, "only the first skin of a mesh is used"),
        (
            !source.skin_deformers.iter().all(|skin| is_linear(skin)),
            "dual-quaternion skins are approximated by linear ones",
        ),
        (
            blend_channels(source).any(|channel| channel.keyframes.len() > 1),
            "in-between blend shapes were skipped",
        ),
    ];
    losses.into_iter().filter(|(is_lost, _)| *is_lost).for_each(|(_, warning)| import.warn(warning));
}

/// All that a corner has.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    /// The file's number for its position.
    point: u32,
    normal: [f32; 3],
    tangent: [f32; 4],
    uvs: [[f32; 2]; 2],
    color: [f32; 4],
}

impl Vertex {
    fn at(source: &ufbx::Mesh, corner: usize, uv_sets: [u32; 2]) -> Self {
        fn pick<'a, T>(values: &'a [T], indices: &[u32], corner: usize) -> Option<&'a T> {
            values.get(*indices.get(corner)? as usize)
        }
        let direction = |of: &ufbx::VertexVec3| {
            pick(&of.values, &of.indices, corner).map_or(Vec3::ZERO, |&v| vector(v).as_vec3())
        };
        let (normal, tangent) = (direction(&source.vertex_normal), direction(&source.vertex_tangent));
        let is_mirrored = normal.cross(tangent).dot(direction(&source.vertex_bitangent)) < 0.0;
        let uv = |set: u32| {
            let uv = source
                .uv_sets
                .get(set as usize)
                .and_then(|set| pick(&set.vertex_uv.values, &set.vertex_uv.indices, corner));
            // The file's v runs upward, and ours downward.
            uv.map_or([0.0; 2], |uv| [uv.x as f32, 1.0 - uv.y as f32])
        };
        let color = pick(&source.vertex_color.values, &source.vertex_color.indices, corner);
        Self {
            point: source.vertex_indices.get(corner).copied().unwrap_or(u32::MAX),
            normal: normal.into(),
            tangent: tangent.extend(if is_mirrored { -1.0 } else { 1.0 }).into(),
            uvs: uv_sets.map(uv),
            color: color.map_or([1.0; 4], |color| [color.x, color.y, color.z, color.w].map(|c| c as f32)),
        }
    }
}

/// A vertex for each different corner of `faces`.
fn geometry(
    source: &ufbx::Mesh,
    faces: &[u32],
    uv_sets: [u32; 2],
    origin: DVec3,
) -> Result<(Geometry, Vec<Vertex>), Cause> {
    let (mut geometry, mut vertices) = (Geometry::default(), Vec::new());
    let mut numbers: FxHashMap<[u32; size_of::<Vertex>() / 4], u32> = FxHashMap::default();
    for face in faces.iter().map(|&face| source.faces[face as usize]).filter(|face| face.num_indices >= 3) {
        let corners = (face.index_begin as usize..).take(face.num_indices as usize).map(|corner| {
            let vertex = Vertex::at(source, corner, uv_sets);
            *numbers.entry(bytemuck::cast(vertex)).or_insert_with(|| {
                let point =
                    source.vertices.get(vertex.point as usize).map_or(DVec3::NAN, |&point| vector(point));
                geometry.positions.push((point - origin).as_vec3());
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        });
        let corners: Vec<u32> = corners.collect();
        polygon::triangulate(&corners, &geometry.positions, &mut geometry.triangles)?;
    }
    let having = |exists: bool| vertices.iter().filter(move |_| exists);
    geometry.normals = having(source.vertex_normal.exists).map(|v| Vec3::from(v.normal)).collect();
    let has_frames = source.vertex_tangent.exists && source.vertex_bitangent.exists;
    geometry.tangents = having(has_frames).map(|v| Vec4::from(v.tangent)).collect();
    geometry.uvs = [0, 1].map(|set| {
        having((uv_sets[set] as usize) < source.uv_sets.len()).map(|v| Vec2::from(v.uvs[set])).collect()
    });
    geometry.colors = having(source.vertex_color.exists).map(|v| Vec4::from(v.color)).collect();
    import::decode_vertex_colors(&mut geometry.colors);
    Ok((geometry, vertices))
}

/// In the order of the mesh's morph weights.
pub fn blend_channels(source: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    source.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

fn morph_targets(
    source: &ufbx::Mesh,
    vertices: &[Vertex],
    budget: &Budget,
) -> Result<Vec<MorphTarget>, Cause> {
    let target = |channel: &ufbx::BlendChannel| {
        let Some(full) = channel.keyframes.last() else { return Ok(MorphTarget::default()) };
        let shape = &full.shape;
        let places: FxHashMap<u32, usize> = shape.offset_vertices.iter().copied().zip(0..).collect();
        let reach = Some(full.target_weight).filter(|weight| weight.is_normal()).unwrap_or(1.0);
        let moving = |vertex: &Vertex| {
            subdivision::sources(source, vertex.point).filter_map(|(point, share)| {
                let place = *places.get(&point)?;
                // Blender gives each offset the weight of a vertex group.
                Some((place, share * shape.offset_weights.get(place).unwrap_or(&1.0) / reach))
            })
        };
        if vertices.iter().all(|vertex| moving(vertex).next().is_none()) {
            return Ok(MorphTarget::default());
        }
        budget.spend(vertices.len(), 2 * size_of::<Vec3>())?;
        let offsets = |all: &[ufbx::Vec3]| {
            let weighted = |(place, weight): (usize, f64)| Some(vector(*all.get(place)?) * weight);
            let offset = |vertex| moving(vertex).filter_map(weighted).sum::<DVec3>().as_vec3();
            vertices.iter().filter(|_| !all.is_empty()).map(offset).collect()
        };
        Ok(MorphTarget {
            positions: offsets(&shape.position_offsets),
            normals: offsets(&shape.normal_offsets),
            ..MorphTarget::default()
        })
    };
    blend_channels(source).map(target).collect()
}

/// The same number for each vertex.
fn influences(
    source: &ufbx::Mesh,
    skin: &ufbx::SkinDeformer,
    vertices: &[Vertex],
    budget: &Budget,
) -> Result<Vec<Influence>, Cause> {
    let own = || vertices.iter().map(|vertex| influences_on(source, skin, vertex.point));
    let width = own().map(|influences| influences.len()).max().unwrap_or(0);
    budget.spend(vertices.len(), width * size_of::<Influence>())?;
    let none = std::iter::repeat(Influence { joint: 0, weight: 0.0 });
    Ok(own().flat_map(|influences| influences.into_iter().chain(none.clone()).take(width)).collect())
}

/// Joint 0 is the mesh's node, and the clusters follow.
fn influences_on(source: &ufbx::Mesh, skin: &ufbx::SkinDeformer, point: u32) -> SmallVec<[Influence; 8]> {
    let mut influences = SmallVec::<[Influence; 8]>::new();
    for (point, share) in subdivision::sources(source, point) {
        let range = skin.vertices.get(point as usize).map_or((0, 0), |v| (v.weight_begin, v.num_weights));
        let weights = skin.weights.iter().skip(range.0 as usize).take(range.1 as usize);
        let total: f64 = weights.clone().map(|w| w.weight.min(1.0)).sum();
        let pulls = weights.map(|w| (w.cluster_index + 1, w.weight.min(1.0) / total));
        for (joint, weight) in pulls.chain((range.1 == 0).then_some((0, 1.0))) {
            match influences.iter_mut().find(|known| known.joint == joint) {
                Some(known) => known.weight += (weight * share) as f32,
                None => influences.push(Influence { joint, weight: (weight * share) as f32 }),
            }
        }
    }
    influences
}
