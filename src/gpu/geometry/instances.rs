//! Where the copies of a mesh stand: blocks of instances, each ordered by place under a hierarchy.

use std::ops::Range;

use glam::{Affine3A, DAffine3, Mat4, Vec3, Vec4};

use super::{
    aabb::Aabb,
    bvh::{self, Bvh},
    layout::Instance,
    mesh::GpuMesh,
};
use crate::{
    gpu::resources,
    scene::{FACING_MARGIN, Id, Object, Scene},
};

/// Instances that are uploaded together and share a normal cone. It is a node's span in a [`Bvh`].
pub const GROUP_INSTANCES: usize = u64::BITS as usize;
/// Instances in one buffer. Adding one replaces the last buffer only.
pub const BLOCK_INSTANCES: usize = 64 * GROUP_INSTANCES;

/// Consecutive copies of an object.
pub type Copies = (Id<Object>, Range<u32>);

/// The copy that an instance draws.
#[derive(Clone, Copy)]
pub struct Source {
    pub object: Id<Object>,
    copy: u32,
}

impl Source {
    /// Its transform and its facing, if `scene` has it.
    pub fn pose(self, scene: &Scene) -> Option<(&DAffine3, Vec3)> {
        let (object, copy) = (scene.objects.get(self.object)?, self.copy as usize);
        Some((object.transforms.get(copy)?, object.facing.get(copy).copied().unwrap_or_default()))
    }

    fn is_mirrored(self, scene: &Scene) -> bool {
        self.pose(scene).is_some_and(|(transform, _)| transform.matrix3.determinant() < 0.0)
    }
}

/// Takes copies of a mesh to grid space.
#[derive(Clone, Copy)]
pub struct Placer<'a> {
    pub scene: &'a Scene,
    pub mesh: &'a GpuMesh,
    pub grid_from_world: &'a DAffine3,
}

impl Placer<'_> {
    /// `None` for a copy that the scene lacks, or that has no finite place.
    pub fn transform(self, source: Source) -> Option<Affine3A> {
        let from_origin = DAffine3::from_translation(self.mesh.origin.as_dvec3());
        let exact = *self.grid_from_world * *source.pose(self.scene)?.0 * from_origin;
        Some(Affine3A::from_mat3_translation(exact.matrix3.as_mat3(), exact.translation.as_vec3()))
            .filter(Affine3A::is_finite)
    }
}

pub fn rows(transform: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row).to_array())
}

/// What a block is brought up to date with.
#[derive(Clone, Copy)]
pub struct Upload<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub placer: Placer<'a>,
    pub stream_bits: u32,
    /// The scene of the last upload.
    pub old: &'a Scene,
    /// Whether even instances that have not moved must be written, for a new mesh or grid.
    pub rewrites: bool,
    pub revision: u64,
}

/// The mean of some copies' `facing`, and the farthest that one lies from it.
#[derive(Clone, Copy, Default)]
struct NormalCone {
    axis: Vec3,
    spread: f32,
}

pub struct Block {
    pub buffer: wgpu::Buffer,
    /// What it holds, in the scene's order and then in the buffer's.
    copies: Vec<Copies>,
    pub sources: Vec<Source>,
    /// Instances that are turned inside out come last, since they need another pipeline.
    pub first_mirrored: usize,
    pub bvh: Bvh,
    /// One for each group.
    cones: Vec<NormalCone>,
    /// Moves since the instances were ordered.
    moves: usize,
    /// The geometry's, when an instance was last added or moved.
    pub revision: u64,
}

impl Block {
    /// Writes only the groups that differ from those of the `old` block.
    pub fn new(copies: Vec<Copies>, old: Option<Self>, upload: Upload) -> Self {
        let (scene, old_scene) = (upload.placer.scene, upload.old);
        let mut block = match old {
            Some(old) if old.copies == copies => old,
            old => return Self::sorted(copies, old.map(|old| old.buffer), upload),
        };
        let mut moved_groups = 0u64;
        if !copies.iter().all(|copies| stand_alike(copies, scene, old_scene)) {
            for (slot, source) in block.sources.iter().enumerate() {
                if scene.objects.shares(&old_scene.objects, source.object)
                    || source.pose(scene) == source.pose(old_scene)
                {
                    continue;
                }
                (block.moves, block.revision) = (block.moves + 1, upload.revision);
                moved_groups |= 1 << (slot / GROUP_INSTANCES);
                // Sorting after as many moves as there are instances keeps the cost of a move bounded.
                if block.moves > block.sources.len()
                    || source.is_mirrored(scene) != (slot >= block.first_mirrored)
                {
                    return Self::sorted(copies, Some(block.buffer), upload);
                }
            }
        }
        if upload.rewrites || moved_groups != 0 {
            block.write(if upload.rewrites { u64::MAX } else { moved_groups }, upload);
        }
        block
    }

    fn sorted(copies: Vec<Copies>, old_buffer: Option<wgpu::Buffer>, upload: Upload) -> Self {
        let Upload { placer, .. } = upload;
        let center = |transform: Affine3A| transform.transform_point3a(placer.mesh.aabb.center()).into();
        let sources = copies
            .iter()
            .flat_map(|(object, copies)| copies.clone().map(|copy| Source { object: *object, copy }));
        let (mut mirrored, mut upright): (Vec<_>, Vec<_>) = sources
            .map(|source| (placer.transform(source).map_or(Vec3::ZERO, center), source))
            .partition(|(_, source)| source.is_mirrored(placer.scene));
        bvh::sort(&mut upright, 0, 1);
        bvh::sort(&mut mirrored, upright.len(), 1);
        let sources: Vec<_> = upright.iter().chain(&mirrored).map(|&(_, source)| source).collect();
        let bytes = (sources.len() * size_of::<Instance>()) as u64;
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_SRC;
        let mut block = Self {
            buffer: old_buffer
                .filter(|old| old.size() == bytes)
                .unwrap_or_else(|| resources::buffer(upload.device, "instances", bytes, usage)),
            copies,
            first_mirrored: upright.len(),
            bvh: Bvh::default(),
            cones: vec![NormalCone::default(); sources.len().div_ceil(GROUP_INSTANCES)],
            sources,
            moves: 0,
            revision: upload.revision,
        };
        block.write(u64::MAX, upload);
        block
    }

    /// Uploads the groups whose bits are set, and refits the hierarchy.
    fn write(&mut self, groups: u64, Upload { queue, placer, stream_bits, .. }: Upload) {
        let mut boxes = std::mem::take(&mut self.bvh).into_leaves();
        boxes.resize(self.sources.len(), Aabb::EMPTY);
        let facing = |source: &Source| source.pose(placer.scene).map_or(Vec3::ZERO, |(_, facing)| facing);
        let mut instances = Vec::new();
        for (group, sources) in self.sources.chunks(GROUP_INSTANCES).enumerate() {
            if groups >> group & 1 == 0 {
                continue;
            }
            let axis = sources.iter().map(facing).sum::<Vec3>() / sources.len() as f32;
            let spread = sources.iter().map(|source| facing(source).distance(axis)).fold(0.0, f32::max);
            self.cones[group] = NormalCone { axis, spread };
            let first = group * GROUP_INSTANCES;
            for (source, slot) in sources.iter().zip(first..) {
                let transform = placer.transform(*source);
                boxes[slot] =
                    transform.map_or(Aabb::EMPTY, |transform| placer.mesh.aabb.transformed(&transform));
                let handedness = if slot < self.first_mirrored { 1.0 } else { -1.0 };
                instances.push(Instance {
                    rows: rows(transform.unwrap_or(Affine3A::ZERO)),
                    facing: (facing(source).extend(handedness) * 127.0)
                        .round()
                        .to_array()
                        .map(|value| value as i8),
                    stream_bits,
                });
            }
            // Neighbouring groups go in one write.
            let end = first + sources.len();
            if end == self.sources.len() || groups >> group & 2 == 0 {
                let offset = (end - instances.len()) * size_of::<Instance>();
                queue.write_buffer(&self.buffer, offset as u64, bytemuck::cast_slice(&instances));
                instances.clear();
            }
        }
        self.bvh = Bvh::new(boxes);
    }

    /// Whether [`Self::faces_away`] can ever be true.
    pub fn has_facing(&self) -> bool {
        self.cones.iter().any(|cone| cone.axis != Vec3::ZERO)
    }

    /// Whether the instances in `aabb`, all of the group of `slot`, are on the far side of their solid.
    pub fn faces_away(&self, slot: usize, aabb: Aabb, eye: Vec4) -> bool {
        let NormalCone { axis, spread } = self.cones[slot / GROUP_INSTANCES];
        let to_eye = eye.truncate() - Vec3::from(aabb.center()) * eye.w;
        // Twice the box's radius over the distance bounds how far the unit view vector can differ.
        let parallax = 2.0 * aabb.half_size().length() * eye.w;
        (axis.dot(to_eye) + parallax) / to_eye.length() + spread < -FACING_MARGIN
    }
}

fn stand_alike((id, copies): &Copies, scene: &Scene, old: &Scene) -> bool {
    let copies = copies.start as usize..copies.end as usize;
    scene.objects.shares(&old.objects, *id)
        || scene.objects.get(*id).zip(old.objects.get(*id)).is_some_and(|(a, b)| {
            a.transforms.get(copies.clone()) == b.transforms.get(copies.clone())
                && a.facing.get(copies.clone()) == b.facing.get(copies)
        })
}
