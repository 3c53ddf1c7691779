//! Curtains in the sunny arches, banners on the balustrade and swags across the court.

use std::f32::consts::{PI, TAU};

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};

use super::{
    Materials,
    plan::{ARCH_DEPTH, BAY, COURT_Z, EAVES, Front, HANDRAIL, SPRING, shift},
};
use crate::scene::{
    Mesh, Object, Scene,
    builtin::{add_named, shapes},
};

pub fn add(scene: &mut Scene, materials: &Materials) {
    let [red, blue, green, gold] = materials.cloth;
    let mut hang = |name: &str, mesh: Mesh, pieces: &[(_, Vec<DAffine3>)]| {
        let mesh = scene.meshes.add(mesh);
        for (number, (material, transforms)) in (1..).zip(pieces.iter().cloned()) {
            scene.objects.add(Object {
                name: format!("{name} {number}"),
                mesh,
                material,
                transforms,
                facing: Vec::new(),
            });
        }
    };

    let arches = [2.5, 3.5, 4.5].map(|bay| Front::NORTH.at(bay * BAY, SPRING - 0.06));
    let pair = |arch: DAffine3| vec![arch, arch * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0))];
    hang("Curtains", curtain(), &[(green, pair(arches[0])), (red, pair(arches[1])), (blue, pair(arches[2]))]);

    let over = |front: Front, bay: f32| front.at(bay * BAY, HANDRAIL);
    let banners = [
        (
            red,
            vec![
                over(Front::NORTH, 1.0),
                over(Front::SOUTH, 4.0),
                over(Front::WEST, 1.0),
                over(Front::WEST, 2.0),
            ],
        ),
        (gold, vec![over(Front::NORTH, 3.0)]),
        (blue, vec![over(Front::SOUTH, 2.0)]),
    ];
    hang("Banners", banner(), &banners);

    let across = |x: f32| vec![shift(x, EAVES, 0.0)];
    hang("Swag", swag(), &[(gold, across(-4.6)), (red, across(-1.2))]);

    let rod = shapes::cuboid(Vec3::new((BAY - ARCH_DEPTH) * 0.5, 0.02, 0.02));
    add_named(scene, "Curtain rods", rod, materials.iron, arches);
}

/// Ripples from −1 to 1 across a cloth. They wander along it, so that no two folds are alike.
fn folds(at: Vec2, count: f32) -> f32 {
    let wander = 0.9 * (at.x * 9.0 + at.y * 2.5).sin() + 0.5 * (at.x * 17.0 - at.y * 4.0).sin();
    (at.x * count * TAU + wander).sin()
}

/// The left one of a pair. It hangs from the origin's height and is drawn back towards its column.
fn curtain() -> Mesh {
    let (opening, drop) = ((BAY - ARCH_DEPTH) * 0.5, SPRING - 0.1);
    const TIE: f32 = 0.33;
    shapes::surface(UVec2::new(48, 18), |at| {
        // The free edge falls in a curve to the tie, and the cloth spreads a little below it.
        let above_tie = ((at.y - TIE) / (1.0 - TIE)).max(0.0);
        let below_tie = (1.0 - at.y / TIE).max(0.0);
        let spread = 0.42 + 0.58 * (above_tie * PI * 0.5).sin() + 0.16 * (below_tie * PI * 0.5).sin();
        let depth = (0.13 - 0.085 * spread) * folds(at, 6.0);
        Vec3::new(opening * (at.x * spread - 1.0), drop * (at.y - 1.0) - 0.015, depth)
    })
}

/// Hangs from the handrail at the origin, clear of the cornice, and ends in a point.
fn banner() -> Mesh {
    shapes::surface(UVec2::new(24, 16), |at| {
        let (across, down) = (at.x - 0.5, 1.0 - at.y);
        let clearance = 0.09 + 0.41 * ((down * 3.0).min(1.0) * PI * 0.5).sin();
        let depth = clearance + (0.012 + 0.04 * down) * folds(at, 3.5);
        Vec3::new(across * (0.95 - 0.1 * down), -down * (2.3 - 0.7 * across.abs()), depth)
    })
}

/// Sags across the court between the eaves, gathered at both ends.
fn swag() -> Mesh {
    shapes::surface(UVec2::new(32, 24), |at| {
        let along = 1.0 - 2.0 * at.y;
        let slack = 1.0 - along * along;
        let height = -1.25 * slack + (0.07 - 0.025 * slack) * folds(at, 4.5);
        Vec3::new((at.x - 0.5) * (0.8 + 0.7 * slack), height, along * (COURT_Z - 0.1))
    })
}
