//! Seeded property tests of the voxelizer and of the octrees that it builds.

mod bounds;
mod edits;
mod geometry;
mod light;
mod structure;

use std::convert::Infallible;

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec3A};

use super::*;
use crate::{
    math::Random,
    octree::{Face, Hull, Site, Slab, walk::Cell},
    scene::{Bounds, Id, Material, Mesh, Object, builtin::shapes},
};

/// Random scenes lie inside this box, however their objects move.
const STAGE: Coverage = Coverage::Box(Bounds { min: DVec3::splat(-2.0), max: DVec3::splat(2.0) });

fn levels(resolution: u32) -> Levels {
    Levels::new(resolution, 0, 3)
}

fn build(scene: &Scene, levels: Levels, coverage: Coverage) -> Voxelizer {
    let Ok(voxelizer) =
        Voxelizer::build::<Infallible>(scene, levels, coverage, |_| ControlFlow::Continue(()));
    voxelizer
}

fn update(voxelizer: &mut Voxelizer, scene: &Scene) -> Option<Vec<RegionKey>> {
    voxelizer.update(scene, &scene.changes_since(&voxelizer.scene))
}

fn gray() -> Material {
    Material::matte(Vec3::splat(0.5))
}

/// A square across Y, facing up.
fn floor(half: f32) -> Mesh {
    shapes::quad(
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z) * half),
    )
}

fn random_place(random: &mut Random) -> DAffine3 {
    let turn = DQuat::from_scaled_axis((random.direction() * random.between(0.0, 3.0)).as_dvec3());
    DAffine3::from_rotation_translation(turn, (random.direction() * random.between(0.0, 0.6)).as_dvec3())
}

/// A box, a ball, or loose triangles from specks to sheets; all within 1 of the origin.
fn random_mesh(random: &mut Random) -> Mesh {
    match random.bits() % 3 {
        0 => shapes::cuboid(random.direction().abs() * random.between(0.2, 0.9) + 0.01),
        1 => shapes::sphere(random.between(0.1, 0.7), 3 + random.bits() as u32 % 12),
        _ => {
            let triangle = |_| {
                let (center, size) = (random.direction() * 0.3, 0.7 * random.unit().powi(3) + 0.003);
                [(); 3].map(|()| center + random.direction() * size)
            };
            let corners = (0..20).flat_map(triangle).collect();
            Mesh::new(corners, (0..20).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect()).unwrap()
        }
    }
}

fn random_material(random: &mut Random) -> Material {
    let emission = if random.unit() < 0.3 { random.direction().abs() * 50.0 } else { Vec3::ZERO };
    Material { emission, double_sided: random.unit() < 0.5, ..Material::matte(random.direction().abs()) }
}

fn add_random(scene: &mut Scene, random: &mut Random) -> Id<Object> {
    scene.add(random_mesh(random), random_material(random), random_place(random))
}

fn random_scene(random: &mut Random) -> Scene {
    let mut scene = Scene::default();
    for _ in 0..4 {
        add_random(&mut scene, random);
    }
    let mirrored = add_random(&mut scene, random);
    let mirror = random_place(random) * DAffine3::from_scale(DVec3::new(-1.0, 0.5, 1.0));
    scene.objects.get_mut(mirrored).unwrap().transforms.push(mirror);
    scene
}

/// Every triangle, in voxels of the inner cascade.
fn triangles(voxelizer: &Voxelizer) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for drawable in voxelizer.scene.drawables() {
        for transform in &drawable.object.transforms {
            let world = |i: u32| transform.transform_point3(drawable.mesh.positions()[i as usize].as_dvec3());
            let grid = |i: u32| voxelizer.octree.cascades.inner.to_grid(world(i));
            triangles.extend(drawable.mesh.triangles().iter().map(|corners| corners.map(grid)));
        }
    }
    triangles
}

fn cells(octree: &Octree, cascade: usize) -> Vec<Cell> {
    let mut cells = Vec::new();
    octree.visit(cascade, &mut |cell| {
        cells.push(cell);
        true
    });
    cells
}

/// A sheet as a cone finds it.
struct Found {
    cell: Cell,
    slab: Slab,
    faces: [Face; 2],
    site: Site,
}

impl Found {
    fn normal(&self, side: usize) -> Vec3A {
        self.slab.normal.normalize() * [1.0, -1.0][side]
    }

    /// The square voxels over which it stops cones.
    fn area(&self) -> f32 {
        self.slab.cross_section() * self.slab.normal.length() * self.cell.hull.opacity()
    }

    fn albedo(&self, side: usize) -> Vec3 {
        let [r, g, b, _] =
            self.faces[side].albedo.to_le_bytes().map(|byte| (f32::from(byte) / 255.0).powi(2));
        Vec3::new(r, g, b)
    }
}

fn sheets(octree: &Octree, cascade: usize) -> Vec<Found> {
    let found = |cell: Cell| Found {
        cell,
        slab: cell.hull.unpack(cell.corner.as_vec3a(), 1.0),
        faces: octree.faces.items()[cell.index as usize],
        site: octree.sites.items()[cell.index as usize],
    };
    cells(octree, cascade).into_iter().filter(|cell| cell.level == 0).map(found).collect()
}

/// All that an octree says, with every pointer replaced by what it points to.
fn content(octree: &Octree) -> Vec<u32> {
    let mut words = Vec::new();
    let face_words = |face: u32| {
        let site = octree.sites.items()[face as usize / 2];
        bytemuck::cast::<Site, [u32; 4]>(site).into_iter().chain([face & 1])
    };
    for cascade in 0..octree.cascades.iter().count() {
        for cell in cells(octree, cascade) {
            words.extend([cell.level, cell.plain.into()].into_iter().chain(cell.corner.to_array()));
            words.extend(bytemuck::cast::<Hull, [u32; 2]>(cell.hull));
        }
        for sheet in sheets(octree, cascade) {
            words.extend(face_words(2 * sheet.cell.index));
            for face in sheet.faces {
                let probe = octree.probes.items()[(face.probe & Face::PROBE_MASK) as usize];
                words.extend([face.albedo, face.probe & !Face::PROBE_MASK]);
                words.extend(probe.sites.into_iter().flat_map(face_words));
            }
        }
    }
    let index = &octree.nodes()[..8 * octree.levels.index_tiles() as usize];
    words.extend(index.iter().map(|node| if node.is_occupied() { node.flags } else { node.children }));
    words.extend(
        octree.emitters().flat_map(|emitter| face_words(emitter.face).chain([emitter.weight.to_bits()])),
    );
    words.extend([octree.leaf_count() as u32, octree.tile_count() as u32]);
    words
}
