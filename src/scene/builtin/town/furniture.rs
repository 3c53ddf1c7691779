//! What stands in a storey, in its space. The larger room is towards −X.

use glam::{DAffine3, DVec3, Vec3};

use super::kit::{Kit, Part, Spans, Swatch, boxes, shift};
use crate::scene::{Light, builtin::shapes};

pub const FABRICS: [Swatch; 3] = [
    Swatch::new("Red fabric", [0.55, 0.06, 0.05], 1.0),
    Swatch::new("Blue fabric", [0.06, 0.17, 0.48], 1.0),
    Swatch::new("Green fabric", [0.09, 0.33, 0.14], 1.0),
];
const WOOD: Swatch = Swatch::new("Walnut", [0.2, 0.1, 0.045], 0.5);
const LINEN: Swatch = Swatch::new("Linen", [0.8, 0.78, 0.72], 1.0);
const LIT_LINEN: Swatch = LINEN.glowing("Lit linen", [40.0, 28.0, 14.0]);

/// From the ceiling down to a lamp's bulb, which shows under its shade.
const DROP: f32 = 0.62;

const TABLE: Part = Part("Table", || boxes(on_legs([0.8, 0.45], 0.75)));
const CHAIR: Part = Part("Chair", || {
    boxes(on_legs([0.21, 0.21], 0.45).chain([[[-0.21, 0.21], [0.45, 0.92], [-0.21, -0.17]]]))
});
const SOFA: Part = Part("Sofa", || {
    boxes([
        [[-0.45, -0.2], [0.0, 0.85], [-1.1, 1.1]],
        [[-0.2, 0.45], [0.0, 0.42], [-0.9, 0.9]],
        [[-0.2, 0.45], [0.0, 0.62], [-1.1, -0.9]],
        [[-0.2, 0.45], [0.0, 0.62], [0.9, 1.1]],
    ])
});
const RUG: Part = Part("Rug", || boxes([[[-0.9, 0.9], [0.0, 0.02], [-1.2, 1.2]]]));
const SHELVES: Part = Part("Shelves", || {
    let sides = [-0.6, 0.56].map(|z| [[-0.17, 0.17], [0.0, 1.9], [z, z + 0.04]]);
    boxes(
        [0.1, 0.55, 1.0, 1.45, 1.86]
            .map(|y| [[-0.17, 0.17], [y, y + 0.04], [-0.56, 0.56]])
            .into_iter()
            .chain(sides),
    )
});
const BED: Part =
    Part("Bed", || boxes([[[-1.0, 1.0], [0.0, 0.3], [-0.8, 0.8]], [[-1.06, -1.0], [0.0, 1.0], [-0.8, 0.8]]]));
const SHEETS: Part = Part("Sheets", || {
    boxes([[[-1.0, -0.4], [0.3, 0.5], [-0.75, 0.75]], [[-0.95, -0.55], [0.5, 0.6], [-0.6, 0.6]]])
});
const QUILT: Part = Part("Quilt", || boxes([[[-0.4, 0.98], [0.3, 0.54], [-0.78, 0.78]]]));
const SHADE: Part = Part("Lampshade", || {
    let rim = 0.12 - DROP;
    shapes::lathe(&[[0.0, rim], [0.2, rim], [0.07, rim + 0.2], [0.0, rim + 0.2]], 8)
});
const CORD: Part = Part("Lamp cord", || boxes([[[-0.01, 0.01], [0.32 - DROP, 0.0], [-0.01, 0.01]]]));

pub fn add(kit: &mut Kit, storey: DAffine3, is_ground: bool, fabric: usize) {
    let (fabric, other_fabric) = (FABRICS[fabric], FABRICS[(fabric + 1) % FABRICS.len()]);
    let at = |x, z| storey * shift(x, 0.0, z);
    let half_turn = DAffine3::from_rotation_y(std::f64::consts::PI);
    kit.place(RUG, fabric, at(-2.6, 1.4));
    kit.place(SHELVES, WOOD, at(0.4, -0.6));
    kit.place(TABLE, WOOD, at(2.2, -2.4));
    kit.place(CHAIR, WOOD, at(2.2, -1.8) * half_turn);
    if is_ground {
        kit.place(SOFA, other_fabric, at(-4.25, 2.0));
        kit.place(TABLE, WOOD, at(-2.4, -1.0));
        for x in [-2.8, -2.0] {
            kit.place(CHAIR, WOOD, at(x, -1.6));
            kit.place(CHAIR, WOOD, at(x, -0.4) * half_turn);
        }
    } else {
        for (part, swatch) in [(BED, WOOD), (SHEETS, LINEN), (QUILT, other_fabric)] {
            kit.place(part, swatch, at(-3.65, -1.9));
        }
    }
}

/// Hangs a lamp from a point of the ceiling.
pub fn add_lamp(kit: &mut Kit, hook: DAffine3, is_lit: bool) {
    kit.place(CORD, WOOD, hook);
    kit.place(SHADE, if is_lit { LIT_LINEN } else { LINEN }, hook);
    if is_lit {
        // A bulb of 800 lumens.
        let bulb = Light::point(hook.transform_point3(DVec3::NEG_Y * f64::from(DROP)), 64.0);
        kit.light("Room lamp", Vec3::new(1.0, 0.82, 0.6), bulb);
    }
}

/// A board at `height` with a leg under each corner.
fn on_legs([x, z]: [f32; 2], height: f32) -> impl Iterator<Item = Spans> {
    const THICKNESS: f32 = 0.05;
    let under = height - THICKNESS;
    let legs = [-x, x - THICKNESS].into_iter().flat_map(move |x| {
        [-z, z - THICKNESS].map(|z| [[x, x + THICKNESS], [0.0, under], [z, z + THICKNESS]])
    });
    legs.chain([[[-x, x], [under, height], [-z, z]]])
}
