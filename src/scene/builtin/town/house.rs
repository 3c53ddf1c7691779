//! A house of one to three storeys, each of two rooms. In its own space the front faces +Z, and the
//! origin is the middle of a storey's floor.

use glam::{DAffine3, Vec3};

use super::{
    Hour, furniture,
    kit::{Kit, Part, Spans, Swatch, boxes, shift},
    plan::Lot,
    street::PAVING,
};
use crate::scene::Mesh;

const PAINTS: [Swatch; 5] = [
    Swatch::new("Cream paint", [0.78, 0.72, 0.58], 0.9),
    Swatch::new("Ochre paint", [0.75, 0.53, 0.24], 0.9),
    Swatch::new("Rose paint", [0.68, 0.36, 0.29], 0.9),
    Swatch::new("Blue paint", [0.42, 0.55, 0.68], 0.9),
    Swatch::new("Sage paint", [0.52, 0.61, 0.45], 0.9),
];
const ROOFING: [Swatch; 2] =
    [Swatch::new("Roof tiles", [0.4, 0.13, 0.06], 0.8), Swatch::new("Slate", [0.12, 0.13, 0.16], 0.6)];
const WHITE: Swatch = Swatch::new("White paint", [0.8; 3], 0.7);
const BOARDS: Swatch = Swatch::new("Floorboards", [0.42, 0.26, 0.13], 0.45);
const DOOR_PAINT: Swatch = Swatch::new("Door paint", [0.3, 0.04, 0.03], 0.4);

/// Half the width and depth, outside and inside.
const OUTER: [f32; 2] = [5.0, 4.0];
const INNER: [f32; 2] = [4.75, 3.75];
/// The wall between the two rooms, along X.
const PARTITION: [f32; 2] = [0.6, 0.72];
/// Heights over a floor: the ceiling, the underside of the next floor's boards, and that floor.
const CEILING: f32 = 2.7;
const JOISTS: f32 = 2.95;
const STOREY: f32 = 3.0;
/// The ground floor's height over the lawn, and the front wall's distance from the pavement.
const PLINTH: f32 = 0.15;
const SETBACK: f32 = 4.0;
/// The stairs rise towards −Z along the right wall, through a well of these spans along X and Z.
const WELL: [[f32; 2]; 2] = [[3.8, INNER[0]], [-2.6, 1.3]];

/// A hole in a wall, as its spans along the wall and upward.
type Opening = [[f32; 2]; 2];

const fn window(middle: f32) -> Opening {
    [[middle - 0.75, middle + 0.75], [0.9, 2.3]]
}

const FRONT_DOOR: Opening = [[-0.8, 0.3], [0.0, 2.2]];
const DOORWAY: Opening = [[1.2, 2.2], [0.0, 2.2]];
/// In the front wall and in the back one.
const WINDOWS: [Opening; 2] = [window(-2.8), window(2.4)];
const SIDE_WINDOW: Opening = window(0.0);

const GROUND_WALLS: Part = Part("Ground floor walls", || walls(&[WINDOWS[0], FRONT_DOOR, WINDOWS[1]]));
const UPPER_WALLS: Part = Part("Upper walls", || walls(&WINDOWS));
const FRAMES: Part = Part("Window frames", frames);
const GROUND_FLOOR: Part = Part("Ground floor", || boxes([indoors([-PLINTH, 0.0])]));
const UPPER_FLOOR: Part = Part("Upper floor", || boxes(around_well([JOISTS - STOREY, 0.0])));
const LOWER_CEILING: Part = Part("Ceiling", || boxes(around_well([CEILING, JOISTS])));
const TOP_CEILING: Part = Part("Top ceiling", || boxes([indoors([CEILING, STOREY])]));
const STAIRS: Part = Part("Stairs", || {
    const STEPS: u8 = 15;
    let [across, [top, foot]] = WELL;
    let (rise, going) = (STOREY / f32::from(STEPS), (foot - top) / f32::from(STEPS));
    let tread = |step: f32| {
        let (height, edge) = (rise * (step + 1.0), foot - going * step);
        [across, [height - rise, height], [edge - going, edge]]
    };
    boxes((0..STEPS).map(f32::from).map(tread))
});
/// It stands open, into the room.
const DOOR: Part = Part("Door", || {
    let [[_, hinge], height] = FRONT_DOOR;
    boxes([[[hinge, hinge + 0.05], height, [INNER[1] - 1.1, INNER[1]]]])
});
const FOUNDATION: Part = Part("Foundation and path", || {
    let [[x, z], [inner_x, inner_z], height] = [OUTER, INNER, [-PLINTH, 0.0]];
    boxes([
        [[-x, x], height, [-z, -inner_z]],
        [[-x, x], height, [inner_z, z]],
        [[-x, -inner_x], height, [-inner_z, inner_z]],
        [[inner_x, x], height, [-inner_z, inner_z]],
        [FRONT_DOOR[0], [-PLINTH, 0.03 - PLINTH], [z, z + SETBACK]],
    ])
});
const ROOF: Part = Part("Roof", roof);
const CHIMNEY: Part = Part("Chimney", || boxes([[[-3.2, -2.5], [1.0, 3.3], [-1.3, -0.7]]]));

/// The ground floor's space.
pub fn place(lot: &Lot) -> DAffine3 {
    lot.frame() * shift(0.0, PLINTH, -SETBACK - OUTER[1])
}

pub fn add(kit: &mut Kit, lot: &Lot, hour: Hour) {
    let mut random = lot.random(0);
    let mut choose = |choices: usize| random.bits() as usize % choices;
    let is_first = *lot == Lot::FIRST;
    let paint = PAINTS[if is_first { 0 } else { choose(PAINTS.len()) }];
    let storeys = [1, 2, 2, 3][choose(4)];
    let level = |storey: u8| place(lot) * shift(0.0, f32::from(storey) * STOREY, 0.0);

    kit.place(FOUNDATION, PAVING, level(0));
    kit.place(DOOR, DOOR_PAINT, level(0));
    for storey in 0..storeys {
        let (is_ground, here) = (storey == 0, level(storey));
        kit.place(if is_ground { GROUND_WALLS } else { UPPER_WALLS }, paint, here);
        kit.place(if is_ground { GROUND_FLOOR } else { UPPER_FLOOR }, BOARDS, here);
        kit.place(FRAMES, WHITE, here);
        if storey + 1 < storeys {
            kit.place(LOWER_CEILING, WHITE, here);
            kit.place(STAIRS, BOARDS, here);
        } else {
            kit.place(TOP_CEILING, WHITE, here);
        }
        furniture::add(kit, here, is_ground, choose(furniture::FABRICS.len()));
        for room_middle in [-2.1, 2.3] {
            let is_lit = (choose(3) == 0 || is_first) && hour == Hour::Night;
            furniture::add_lamp(kit, here * shift(room_middle, CEILING, 0.3), is_lit);
        }
    }
    kit.place(ROOF, ROOFING[choose(ROOFING.len())], level(storeys));
    kit.place(CHIMNEY, paint, level(storeys));
}

fn indoors(height: [f32; 2]) -> Spans {
    [[-INNER[0], INNER[0]], height, [-INNER[1], INNER[1]]]
}

fn around_well(height: [f32; 2]) -> [Spans; 3] {
    let ([across, [top, foot]], [x, z]) = (WELL, INNER);
    [[[-x, across[0]], height, [-z, z]], [across, height, [-z, top]], [across, height, [foot, z]]]
}

/// A box in a wall that runs along X, as it is in one that runs along Z.
fn turned([along, up, through]: Spans) -> Spans {
    [through, up, along]
}

/// The boxes of a wall along X about the origin. Its openings are in order.
fn wall(half_length: f32, height: f32, through: [f32; 2], openings: &[Opening]) -> Vec<Spans> {
    let (mut pieces, mut start) = (Vec::new(), -half_length);
    for &[along, [sill, lintel]] in openings {
        pieces.extend([[[start, along[0]], [0.0, height], through], [along, [lintel, height], through]]);
        pieces.extend((sill > 0.0).then_some([along, [0.0, sill], through]));
        start = along[1];
    }
    pieces.push([[start, half_length], [0.0, height], through]);
    pieces
}

fn walls(front: &[Opening]) -> Mesh {
    let ([x, z], [inner_x, inner_z]) = (OUTER, INNER);
    let along_x = [wall(x, STOREY, [inner_z, z], front), wall(x, STOREY, [-z, -inner_z], &WINDOWS)];
    let along_z = [
        wall(inner_z, STOREY, [-x, -inner_x], &[SIDE_WINDOW]),
        wall(inner_z, STOREY, [inner_x, x], &[]),
        wall(inner_z, CEILING, PARTITION, &[DOORWAY]),
    ];
    boxes(along_x.into_iter().flatten().chain(along_z.into_iter().flatten().map(turned)))
}

/// A sill and a cross in each window, with no glass.
fn frames() -> Mesh {
    let frame = |[[left, right], [sill, lintel]]: Opening, middle: f32| {
        let (mullion, transom, thin) = (0.5 * (left + right), lintel - 0.45, [middle - 0.03, middle + 0.03]);
        [
            [[left, right], [sill, sill + 0.05], [middle - 0.2, middle + 0.2]],
            [[mullion - 0.03, mullion + 0.03], [sill + 0.05, lintel], [middle - 0.04, middle + 0.04]],
            [[left, right], [transom, transom + 0.06], thin],
        ]
    };
    let [x, z] = [0, 1].map(|axis| 0.5 * (INNER[axis] + OUTER[axis]));
    let along_x = WINDOWS.into_iter().flat_map(|window| [frame(window, z), frame(window, -z)]);
    boxes(along_x.flatten().chain(frame(SIDE_WINDOW, -x).map(turned)))
}

/// A closed, hipped roof whose eaves overhang the walls.
fn roof() -> Mesh {
    let [x, z] = OUTER.map(|half| half + 0.5);
    let corners = [[-x, 0.0, z], [x, 0.0, z], [x, 0.0, -z], [-x, 0.0, -z], [-2.0, 2.8, 0.0], [2.0, 2.8, 0.0]];
    let faces = [[0, 1, 5], [0, 5, 4], [1, 2, 5], [2, 3, 4], [2, 4, 5], [3, 0, 4], [0, 2, 1], [0, 3, 2]];
    Mesh::new(corners.map(Vec3::from).into(), faces.into()).expect("the faces use the corners")
}
