//! Seeded property tests of the voxelizer and of the octrees that it builds.

mod bounds;
mod edits;
mod geometry;
mod leaks;
mod light;
mod streaming;
mod structure;
mod turns;

use std::{convert::Infallible, ops::ControlFlow};

use glam::{DAffine3, DQuat, DVec3, UVec3, Vec3, Vec3A};

use super::*;
use crate::{
    math::Random,
    octree::{
        Applied, Contour, Counts, Face, Lattice, Levels, Octree, PageKey, Site, Slab, leaf_size, walk::Cell,
    },
    scene::{Bounds, Id, Material, Mesh, Object, Scene, builtin::shapes},
};

/// Random scenes lie inside this box, however their objects move.
const STAGE: Coverage = Coverage::Box(Bounds { min: DVec3::splat(-2.0), max: DVec3::splat(2.0) });

fn levels(resolution: u32) -> Levels {
    Levels::new(resolution, 0, 3)
}

fn unwatched(_: Progress) -> ControlFlow<Infallible> {
    ControlFlow::Continue(())
}

fn build_on(scene: &Scene, levels: Levels, lattice: Lattice) -> Voxelizer {
    let mut voxelizer = Voxelizer::new(scene, levels, lattice);
    let Ok(_) = voxelizer.fill(unwatched);
    voxelizer
}

fn build(scene: &Scene, levels: Levels, coverage: Coverage) -> Voxelizer {
    build_on(scene, levels, lattice(scene, coverage, levels))
}

const WAITING: Allowance = Allowance { seconds: 1.0 / 30.0, waits: true, has_room: &|_| true };

/// Tells `stream` how `scene` differs from the `old` one.
fn edit(stream: &mut Stream, old: &Scene, scene: &Scene) {
    let changes = scene.changes_since(old);
    let copies = changes.iter().flat_map(|change| change.copies.iter().map(|&copy| (change.object, copy)));
    stream.edit(scene, &Vec::from_iter(copies));
}

/// Brings the octree up to `scene` in one frame.
fn update(voxelizer: &mut Voxelizer, scene: &Scene) -> Applied {
    let mut stream = Stream::default();
    edit(&mut stream, &voxelizer.index.scene, scene);
    stream.advance(voxelizer, &WAITING).pop().unwrap_or_default()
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

/// A box, a ball, or loose triangles from specks to large ones; all within 1 of the origin.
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

/// Every triangle, in lattice space.
fn triangles(voxelizer: &Voxelizer) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for drawable in voxelizer.index.scene.drawables() {
        for transform in &drawable.object.transforms {
            let world = |i: u32| transform.transform_point3(drawable.mesh.positions()[i as usize].as_dvec3());
            let grid = |i: u32| voxelizer.octree.lattice.to_lattice(world(i));
            triangles.extend(drawable.mesh.triangles().iter().map(|corners| corners.map(grid)));
        }
    }
    triangles
}

fn cells(octree: &Octree) -> Vec<Cell> {
    let mut cells = Vec::new();
    octree.visit(&mut |cell| {
        cells.push(cell);
        true
    });
    cells
}

/// A surfel as a cone finds it.
struct Found {
    cell: Cell,
    slab: Slab,
    faces: [Face; 2],
    site: Site,
    /// The site, in lattice space.
    position: DVec3,
}

impl Found {
    fn normal(&self, side: usize) -> Vec3A {
        self.slab.normal.normalize() * [1.0, -1.0][side]
    }

    /// The square voxels over which it stops cones.
    fn area(&self) -> f32 {
        self.slab.cross_section() * self.slab.normal.length() * self.cell.contour.opacity()
    }

    fn albedo(&self, side: usize) -> Vec3 {
        let [r, g, b, _] =
            self.faces[side].albedo.to_le_bytes().map(|byte| (f32::from(byte) / 255.0).powi(2));
        Vec3::new(r, g, b)
    }
}

/// In lattice space.
fn site_position(octree: &Octree, site: Site) -> DVec3 {
    let page = octree.pages.iter().find(|(id, _)| id.0 == site.page & Site::PAGE_MASK).unwrap().1;
    let bounds = octree.levels.page_bounds(page);
    bounds.min + site.within() * bounds.size()
}

fn surfels(octree: &Octree) -> Vec<Found> {
    let found = |cell: Cell| {
        let (faces, site) = (
            octree.pools.faces.items()[cell.index as usize],
            octree.pools.sites.items()[cell.index as usize],
        );
        Found {
            cell,
            slab: cell.contour.unpack(cell.corner.as_vec3a(), 1.0),
            faces,
            site,
            position: site_position(octree, site),
        }
    };
    cells(octree).into_iter().filter(|cell| cell.level == 0).map(found).collect()
}

/// All that an octree's regions say, with every pointer replaced by what it points to, in an order
/// that does not depend on where they are kept.
fn content(octree: &Octree) -> Vec<Vec<u32>> {
    let face_words = |face: u32| {
        let site = octree.pools.sites.items()[face as usize / 2];
        site_position(octree, site)
            .as_vec3()
            .to_array()
            .map(f32::to_bits)
            .into_iter()
            .chain([site.emission, face & 1])
    };
    let cell_words = |cell: Cell| {
        let mut words = vec![cell.page.lod as u32, cell.level, cell.planar.into()];
        words.extend(cell.page.cell.as_uvec3().to_array().into_iter().chain(cell.corner.to_array()));
        words.extend(bytemuck::cast::<Contour, [u32; 2]>(cell.contour));
        if cell.level == 0 {
            words.extend(face_words(2 * cell.index));
            for face in octree.pools.faces.items()[cell.index as usize] {
                let probe = octree.pools.probes.items()[(face.probe & Face::PROBE_MASK) as usize];
                words.extend([face.albedo, face.probe & !Face::PROBE_MASK]);
                words.extend(probe.sites.into_iter().flat_map(face_words));
            }
        }
        words
    };
    let emitters =
        octree.emitters().map(|emitter| face_words(emitter.face).chain([emitter.weight.to_bits()]).collect());
    let mut all: Vec<_> = cells(octree).into_iter().map(cell_words).chain(emitters).collect();
    all.push(vec![octree.leaf_count() as u32, octree.tile_count() as u32]);
    all.sort_unstable();
    all
}
