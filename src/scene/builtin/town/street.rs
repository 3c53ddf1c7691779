//! Ground, roads, street lamps and trees.

use std::f32::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3};

use super::{
    Hour,
    kit::{Kit, Part, Spans, Swatch, boxes, shift},
    plan::{self, BLOCK, HALF_LAWN, KERB, LANE, LOT_WIDTH, Lot, PAVEMENT},
};
use crate::scene::{Bounds, Light, Mesh, builtin::shapes};

const ASPHALT: Swatch = Swatch::new("Asphalt", [0.11, 0.11, 0.12], 0.85);
const ROAD_PAINT: Swatch = Swatch::new("Road paint", [0.75, 0.75, 0.7], 0.8);
pub const PAVING: Swatch = Swatch::new("Paving", [0.42, 0.4, 0.37], 0.9);
const GRASS: Swatch = Swatch::new("Grass", [0.11, 0.22, 0.05], 1.0);
const BARK: Swatch = Swatch::new("Bark", [0.13, 0.08, 0.045], 1.0);
const LEAVES: [Swatch; 3] = [
    Swatch::new("Dark leaves", [0.04, 0.14, 0.035], 0.9),
    Swatch::new("Light leaves", [0.14, 0.27, 0.04], 0.9),
    Swatch::new("Autumn leaves", [0.45, 0.2, 0.03], 0.9),
];
const IRON: Swatch = Swatch::new("Iron", [0.04, 0.05, 0.05], 0.5);
const LENS: Swatch = Swatch::new("Lens", [0.7; 3], 0.4);
const LIT_LENS: Swatch = LENS.glowing("Lit lens", [600.0, 450.0, 250.0]);

/// The meadow lies this far under the roads, and reaches this far beyond them.
const ROADBED: f32 = 0.2;
const OUTSKIRTS: f64 = 30.0;
/// A street lamp's lens, from the foot of its post.
const LENS_AT: Vec3 = Vec3::new(0.0, 5.5, 1.3);

const MEADOW: Part = Part("Meadow", || {
    shapes::quad([[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]].map(|[x, z]| Vec3::new(x, -ROADBED, z)))
});
const ROAD: Part = Part("Road", || boxes(border(HALF_LAWN + PAVEMENT, BLOCK * 0.5, 0.0)));
const PAVEMENTS: Part = Part("Pavement", || boxes(border(HALF_LAWN, HALF_LAWN + PAVEMENT, KERB)));
const LAWN: Part =
    Part("Lawn", || boxes([[[-HALF_LAWN.x, HALF_LAWN.x], [-ROADBED, KERB], [-HALF_LAWN.y, HALF_LAWN.y]]]));
const DASHES: Part = Part("Road markings", || {
    let (middle, starts) = (BLOCK.y * 0.5, (0..11).map(|dash| dash as f32 * 6.0 - 31.5));
    boxes(starts.map(|x| [[x, x + 3.0], [0.0, 0.01], [middle - 0.15, middle]]))
});
const POST: Part = Part("Lamp post", || {
    let Vec3 { y, z, .. } = LENS_AT;
    boxes([
        [[-0.11, 0.11], [0.0, 0.9], [-0.11, 0.11]],
        [[-0.06, 0.06], [0.9, y + 0.12], [-0.06, 0.06]],
        [[-0.04, 0.04], [y + 0.04, y + 0.12], [0.06, z - 0.35]],
        [[-0.18, 0.18], [y + 0.03, y + 0.16], [z - 0.35, z + 0.35]],
    ])
});
const LAMP_LENS: Part = Part("Lamp lens", || {
    let Vec3 { y, z, .. } = LENS_AT;
    boxes([[[-0.14, 0.14], [y - 0.03, y + 0.03], [z - 0.28, z + 0.28]]])
});
const TRUNK: Part = Part("Trunk", || shapes::lathe(&[[0.3, 0.0], [0.2, 0.5], [0.14, 3.2]], 8));
const CROWN: Part = Part("Crown", crown);

pub fn add(kit: &mut Kit, lots: &[Lot], hour: Hour) {
    let mut middles = Vec::new();
    for block in lots.chunk_by(|a, b| a.block == b.block) {
        let frame = plan::block_frame(block[0].block);
        for (part, swatch) in [(ROAD, ASPHALT), (PAVEMENTS, PAVING), (LAWN, GRASS), (DASHES, ROAD_PAINT)] {
            kit.place(part, swatch, frame);
        }
        middles.push(frame.translation);
    }
    let built = Bounds::around(middles.into_iter().chain([DVec3::ZERO]));
    let size = built.size() + DVec3::new(BLOCK.x.into(), 0.0, BLOCK.y.into()) + 2.0 * OUTSKIRTS;
    let spread = DAffine3::from_scale_rotation_translation(size.with_y(1.0), DQuat::IDENTITY, built.center());
    kit.place(MEADOW, GRASS, spread);

    for lot in lots {
        add_trees(kit, lot);
        // Facing rows run opposite ways, so their lamps alternate.
        if lot.number % 2 == 0 {
            add_lamp(kit, lot.frame() * shift(0.25 * LOT_WIDTH, 0.0, PAVEMENT - 0.4), hour);
        }
    }
}

fn add_lamp(kit: &mut Kit, foot: DAffine3, hour: Hour) {
    kit.place(POST, IRON, foot);
    kit.place(LAMP_LENS, if hour == Hour::Night { LIT_LENS } else { LENS }, foot);
    if hour == Hour::Night {
        let position = foot.transform_point3((LENS_AT - Vec3::Y * 0.15).as_dvec3());
        // The beam's full strength just covers the road.
        let inner = (2.0 * LANE / LENS_AT.y).atan();
        let beam = Light::spot(position, Vec3::NEG_Y, 1200.0, inner, 80.0_f32.to_radians());
        kit.light("Street lamp", Vec3::new(1.0, 0.78, 0.48), beam);
    }
}

/// Beside the front garden, and behind the house.
fn add_trees(kit: &mut Kit, lot: &Lot) {
    let mut random = lot.random(1);
    for (x, z) in [(0.5 * LOT_WIDTH - 0.5, -1.5), (random.between(-5.0, 5.0), -16.0)] {
        if random.unit() < 0.7 {
            let turn = DAffine3::from_rotation_y((random.unit() * TAU).into());
            let growth = DAffine3::from_scale(DVec3::splat(random.between(0.75, 1.2).into()));
            let place = lot.frame() * shift(x, 0.0, z) * turn * growth;
            kit.place(TRUNK, BARK, place);
            kit.place(CROWN, LEAVES[random.bits() as usize % LEAVES.len()], place);
        }
    }
}

/// A lumpy ball on top of the trunk.
fn crown() -> Mesh {
    shapes::ball(UVec2::new(14, 9), |direction| {
        let lumps = (direction * 5.0 + Vec3::new(0.3, 1.1, 2.0)).map(f32::sin).element_product();
        (direction * Vec3::new(1.9, 2.2, 1.9) * (1.0 + 0.2 * lumps) + Vec3::Y * 4.6, Vec3::ZERO)
    })
}

/// The strip between two rectangles about the origin, from the meadow up to `top`.
fn border(inner: Vec2, outer: Vec2, top: f32) -> [Spans; 4] {
    let (height, between) = ([-ROADBED, top], [-inner.y, inner.y]);
    [
        [[-outer.x, outer.x], height, [-outer.y, -inner.y]],
        [[-outer.x, outer.x], height, [inner.y, outer.y]],
        [[-outer.x, -inner.x], height, between],
        [[inner.x, outer.x], height, between],
    ]
}
