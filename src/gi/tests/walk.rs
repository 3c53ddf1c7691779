//! Look-ups and cones against their twins on the CPU.

use std::collections::HashMap;

use glam::{DAffine3, Vec3};

use super::{Rig, add_floor, grey};
use crate::{
    gi::Cones,
    math::Random,
    octree::leaf_size,
    scene::{Light, Mesh, Scene},
};

const RESOLUTION: u32 = 128;

fn scattered_triangles(random: &mut Random) -> Rig {
    let mut scene = Scene::default();
    let corners = (0..60).flat_map(|_| {
        let (center, size) = (random.direction() * random.between(0.0, 1.2), random.between(0.05, 0.7));
        [(); 3].map(|()| center + random.direction() * size)
    });
    let mesh = Mesh::new(corners.collect(), (0..60).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect());
    scene.add(mesh.unwrap(), grey(0.5), DAffine3::IDENTITY);
    add_floor(&mut scene, Vec3::NEG_Y, 1.9, grey(0.5));
    Rig::new(scene, RESOLUTION, Some(0))
}

#[test]
fn the_gpu_finds_the_nodes_that_the_cpu_does() {
    let mut random = Random::new(1);
    let rig = scattered_triangles(&mut random);
    let mut nodes = HashMap::new();
    rig.volume.voxels().voxelizer.octree.visit(&mut |cell| {
        nodes.insert((cell.level, cell.corner >> cell.level), cell.index as f32);
        true
    });
    let questions: Vec<_> = (0..3000)
        .map(|i| (rig.to_grid(random.direction() * random.between(0.0, 1.9)), Vec3::ZERO, (1 + i % 7) as f32))
        .collect();
    let expected: Vec<_> = questions
        .iter()
        .map(|&(point, _, level)| {
            *nodes.get(&(level as u32, point.as_uvec3() >> level as u32)).unwrap_or(&-1.0)
        })
        .collect();
    assert!((500..2500).contains(&expected.iter().filter(|&&index| index < 0.0).count()));
    assert_eq!(rig.ask("node", questions).iter().map(|answer| answer.x).collect::<Vec<_>>(), expected);
}

#[test]
fn cones_end_where_their_twins_on_the_cpu_do() {
    let mut random = Random::new(2);
    let rig = scattered_triangles(&mut random);
    // Some start outside the cube, and some run along an axis.
    let cones: Vec<_> = (0..3000)
        .map(|i| {
            let origin = random.direction() * random.between(1.0, 3.0);
            let aimed = (random.direction() - origin).normalize();
            let along_axis = Vec3::AXES[aimed.abs().max_position()] * aimed.signum();
            (
                rig.to_grid(origin),
                if i % 7 == 0 { along_axis } else { aimed },
                Cones::spread((i % 3 * 10) as f32),
            )
        })
        .collect();
    assert_twins_agree(&rig, &cones);
}

/// Each cone is an origin in grid space, a direction and a spread.
pub fn assert_twins_agree(rig: &Rig, cones: &[(Vec3, Vec3, f32)]) {
    let octree = &rig.volume.voxels().voxelizer.octree;
    let (mut hits, mut different) = (0, 0);
    for (&(origin, direction, spread), found) in cones.iter().zip(rig.ask("end", cones.to_vec())) {
        let twin = octree.trace(origin.as_dvec3() + octree.pages.origin(), direction.into(), spread);
        hits += usize::from(twin.is_some());
        different += usize::from(match twin {
            Some((distance, cell)) => {
                (distance - found.x).abs() > 0.01 * leaf_size(cell.page.lod) as f32
                    || cell.level as f32 != found.y
            }
            None => found.y >= 0.0,
        });
    }
    // They differ where the shader adds up two faint contours, which the twin passes one by one.
    assert!(hits > 1000 && different < hits / 50, "{different} of {hits}");
}

#[test]
fn a_cone_reads_coarser_levels_as_it_goes_further() {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::NEG_Y * 1.9, 1.9, grey(0.5));
    let rig = Rig::new(scene, RESOLUTION, Some(0));
    let levels = |aperture| {
        let from = |height| (rig.to_grid(Vec3::new(0.1, height, 0.1)), Vec3::NEG_Y, Cones::spread(aperture));
        rig.ask("end", [-1.8, -1.2, 1.9].map(from)).iter().map(|answer| answer.y).collect::<Vec<_>>()
    };
    assert_eq!(levels(15.0), [0.0, 2.0, 3.0]);
    assert_eq!(levels(0.0), [0.0; 3]);
}

#[test]
fn bricks_follow_the_leaves_with_no_seams() {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::NEG_Y * 1.9, 1.9, grey(0.5));
    scene.lights.add(Light::point(glam::DVec3::new(-1.0, 0.5, 0.0), 10.0));
    let rig = Rig::new(scene, RESOLUTION, Some(1));
    let along_floor = |aperture| {
        let from = |i| rig.to_grid(Vec3::new(i as f32 / 400.0, 1.9, 0.1));
        rig.ask("radiance", (0..400).map(|i| (from(i), Vec3::NEG_Y, Cones::spread(aperture))))
    };
    let (bricks, leaves) = (along_floor(15.0), along_floor(0.0));
    for (brick, leaf) in bricks.iter().zip(leaves) {
        assert!(brick.w == 3.0 && (brick.x / leaf.x - 1.0).abs() < 0.03, "{brick} over {leaf}");
    }
    // The light falls by 13% across a brick, and by 0.15% from one of these points to the next.
    assert!(bricks.windows(2).all(|pair| (pair[1].x / pair[0].x - 1.0).abs() < 0.005));
}
