//! The armillary sphere, the glowing globes and the potted trees.

use glam::{DAffine3, DQuat, Quat, UVec2, Vec3};

use super::{
    Materials,
    plan::{BAY, COURT_X, COURT_Z, shift},
};
use crate::{
    math::Random,
    scene::{
        Mesh, Scene,
        builtin::{add_named, shapes},
    },
};

#[rustfmt::skip]
const PEDESTAL: [[f32; 2]; 14] = [
    [0.95, 0.0], [0.95, 0.12], [0.7, 0.12], [0.7, 0.24], [0.42, 0.24], [0.4, 0.32], [0.27, 0.4], [0.21, 0.55],
    [0.2, 0.7], [0.26, 0.84], [0.4, 0.92], [0.4, 1.0], [0.05, 1.0], [0.04, 1.06],
];

#[rustfmt::skip]
const POT: [[f32; 2]; 9] = [
    [0.22, 0.0], [0.3, 0.18], [0.35, 0.38], [0.36, 0.54], [0.4, 0.55], [0.4, 0.62], [0.33, 0.62], [0.33, 0.54],
    [0.0, 0.54],
];

#[rustfmt::skip]
const LAMP_STAND: [[f32; 2]; 8] = [
    [0.24, 0.0], [0.22, 0.04], [0.07, 0.12], [0.035, 0.3], [0.03, 1.05], [0.07, 1.17], [0.16, 1.24], [0.0, 1.24],
];

/// The name of the armillary sphere's rings.
pub const RINGS: &str = "Rings";

pub fn add(scene: &mut Scene, materials: &Materials) {
    let lamps = [shift(-COURT_X - 1.5, 0.0, 0.0), shift(0.4 * BAY, 0.0, COURT_Z - 0.7)];
    add_named(scene, "Lamp stands", shapes::lathe(&LAMP_STAND, 12), materials.iron, lamps);
    let globes = lamps.map(|place| place * shift(0.0, 1.52, 0.0));
    add_named(scene, "Globes", shapes::sphere(0.32, 12), materials.glow, globes);

    let spots = [(-6.0, -2.4), (-6.0, 2.4), (6.0, -2.4), (-3.0, 2.6)];
    add_trees(
        scene,
        materials,
        spots.map(|(x, z)| shift(x, 0.0, z) * DAffine3::from_rotation_y((x * z).into())),
    );
    add_armillary(scene, materials, shift(0.0, 0.0, -0.6));
}

fn add_armillary(scene: &mut Scene, materials: &Materials, place: DAffine3) {
    add_named(scene, "Pedestal", shapes::lathe(&PEDESTAL, 32), materials.marble, [place]);
    let center = place * shift(0.0, 1.9, 0.0);
    add_named(scene, "Brass ball", shapes::sphere(0.36, 16), materials.brass, [center]);
    let axle = shapes::lathe(&[[0.02, -0.88], [0.02, 0.98], [0.05, 1.0], [0.0, 1.2]], 8);
    add_named(scene, "Axle", axle, materials.brass, [center]);

    let hoop = shapes::lathe(&[[0.95, -0.06], [1.0, -0.06], [1.0, 0.06], [0.95, 0.06], [0.95, -0.06]], 48);
    // Each ring: its radius, and in degrees its tilt and the turn of that tilt about the axle.
    let rings = [(0.86, 90.0, 20.0), (0.82, 90.0, 110.0), (0.9, 0.0, 0.0), (0.78, 32.0, 60.0)];
    let rings = rings.map(|(radius, tilt, turn): (f64, f64, f64)| {
        let rotation = DQuat::from_rotation_y(turn.to_radians()) * DQuat::from_rotation_x(tilt.to_radians());
        DAffine3::from_scale_rotation_translation([radius; 3].into(), rotation, Default::default())
    });
    add_named(scene, RINGS, hoop, materials.brass, rings.map(|ring| center * ring));
}

fn add_trees(scene: &mut Scene, materials: &Materials, places: [DAffine3; 4]) {
    add_named(scene, "Pots", shapes::lathe(&POT, 20), materials.terracotta, places);
    add_named(
        scene,
        "Trunks",
        shapes::lathe(&[[0.05, 0.5], [0.035, 0.7], [0.03, 1.4]], 6),
        materials.wood,
        places,
    );
    let crowns = places.map(|place| place * shift(0.0, 1.65, 0.0));
    let core = shapes::ball(UVec2::new(10, 6), |direction| (direction * 0.42, direction));
    add_named(scene, "Crowns", core, materials.leaves, crowns);
    add_named(scene, "Leaves", leaves(600), materials.leaves, crowns);
}

/// Diamond-shaped leaves, scattered over a ball and tilted from it at random.
fn leaves(count: u32) -> Mesh {
    let mut random = Random::new(7);
    let outline = [Vec3::NEG_Y * 0.08, Vec3::X * 0.04, Vec3::Y * 0.08, Vec3::NEG_X * 0.04];
    let positions = (0..count).flat_map(|_| {
        let outward = random.direction();
        let tilt = Quat::from_rotation_arc(Vec3::Z, (outward + random.direction() * 0.8).normalize());
        let (turn, center) =
            (Quat::from_rotation_z(random.between(0.0, 3.0)), outward * random.between(0.44, 0.56));
        outline.map(|corner| center + tilt * turn * corner)
    });
    let triangles =
        (0..count).flat_map(|leaf| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|i| 4 * leaf + i)));
    Mesh::new(positions.collect(), triangles.collect()).expect("every leaf has four finite corners")
}
