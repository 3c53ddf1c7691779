//! The floor, walls, arcades and roof.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, Vec2, Vec3};

use super::{
    Materials,
    plan::{AISLE, ARCH_DEPTH, BAY, COURT_X, COURT_Z, EAVES, Front, GALLERY, HANDRAIL, SPRING, shift},
};
use crate::scene::{
    Mesh, Scene,
    builtin::{add_named, shapes},
};

const COURT: Vec2 = Vec2::new(COURT_X, COURT_Z);
/// The thickness of walls and floors.
const SLAB: f32 = 0.3;
const HERE: [DAffine3; 1] = [DAffine3::IDENTITY];

/// A column of height 1 and unit radius above its base: two rings, a tapering shaft, a collar and a bell.
#[rustfmt::skip]
const COLUMN: [[f32; 2]; 19] = [
    [1.3, 0.0], [1.43, 0.012], [1.43, 0.026], [1.3, 0.038], [1.14, 0.044], [1.14, 0.054], [1.24, 0.064],
    [1.14, 0.076], [1.0, 0.09], [0.99, 0.36], [0.92, 0.64], [0.83, 0.86], [0.98, 0.868], [0.98, 0.88],
    [0.83, 0.888], [0.86, 0.925], [1.02, 0.958], [1.3, 0.984], [1.36, 1.0],
];

/// A baluster, in metres.
#[rustfmt::skip]
const BALUSTER: [[f32; 2]; 8] = [
    [0.06, 0.0], [0.035, 0.07], [0.068, 0.17], [0.072, 0.25], [0.045, 0.38], [0.028, 0.56], [0.035, 0.66],
    [0.06, 0.72],
];

/// One row of columns and arches around the court.
struct Arcade {
    name: &'static str,
    floor: f32,
    spring: f32,
    top: f32,
    span: f32,
    depth: f32,
    /// Flat faces around a column, and along an arch.
    segments: u32,
}

pub fn add(scene: &mut Scene, materials: &Materials) {
    let (inside, outside) = (COURT + AISLE, COURT + AISLE + SLAB);
    let floor = shapes::blocks([(corner(-outside, -SLAB), corner(outside, 0.0))]);
    add_named(scene, "Floor", floor, materials.tiles, HERE);
    let walls = shapes::blocks(ring(inside, outside, 0.0, EAVES));
    add_named(scene, "Walls", walls, materials.plaster, HERE);
    let gallery = shapes::blocks(ring(COURT + ARCH_DEPTH * 0.5, inside, GALLERY - SLAB, GALLERY));
    add_named(scene, "Gallery", gallery, materials.plaster, HERE);
    let roof = shapes::blocks(ring(COURT + ARCH_DEPTH * 0.5, outside, EAVES, EAVES + SLAB));
    add_named(scene, "Roof", roof, materials.plaster, HERE);

    let lower = Arcade {
        name: "Lower",
        floor: 0.0,
        spring: SPRING,
        top: GALLERY - SLAB,
        span: BAY,
        depth: ARCH_DEPTH,
        segments: 24,
    };
    let upper = Arcade {
        name: "Upper",
        floor: GALLERY,
        spring: 6.45,
        top: EAVES,
        span: BAY / 2.0,
        depth: 0.26,
        segments: 12,
    };
    lower.add(scene, materials);
    upper.add(scene, materials);
    add_trim(scene, materials);
    add_aisles(scene, materials);
}

impl Arcade {
    fn add(&self, scene: &mut Scene, materials: &Materials) {
        let name = |part: &str| format!("{} {part}", self.name);
        let (half_depth, radius) = (self.depth * 0.5, (self.span - self.depth) * 0.5);
        let (cap, plinth) = (self.depth * 0.25, self.depth * 0.4);

        let shaft_height = self.spring - cap - self.floor - plinth;
        let profile =
            COLUMN.map(|[radius, height]| [radius * self.depth * 0.4, plinth + height * shaft_height]);
        let columns = || Front::joints(self.span, self.floor);
        add_named(
            scene,
            &name("columns"),
            shapes::lathe(&profile, self.segments),
            materials.marble,
            columns(),
        );
        let square = Vec2::splat(self.depth * 0.6);
        let ends = [(0.0, plinth), (plinth + shaft_height, self.spring - self.floor)];
        let ends = shapes::blocks(ends.map(|(low, high)| (corner(-square, low), corner(square, high))));
        add_named(scene, &name("plinths and caps"), ends, materials.trim, columns());

        let arches = || Front::spans(self.span, self.spring);
        let wall =
            shapes::arch(Vec3::new(self.span, self.top - self.spring, self.depth), radius, self.segments);
        add_named(scene, &name("arches"), wall, materials.masonry, arches());
        // The moulding is turned about +Y, then stood up against the wall.
        let stand = shift(0.0, 0.0, half_depth)
            * DAffine3::from_rotation_z(FRAC_PI_2)
            * DAffine3::from_rotation_x(FRAC_PI_2);
        let moulding = moulding(radius, half_depth * 0.9, self.segments);
        add_named(scene, &name("mouldings"), moulding, materials.trim, arches().map(|place| place * stand));

        let half_pier = Vec2::splat(half_depth + 0.06);
        let pier = shapes::blocks([(corner(-half_pier, self.floor), corner(half_pier, self.top))]);
        add_named(scene, &name("piers"), pier, materials.masonry, Front::ALL.map(|front| front.at(0.0, 0.0)));
    }
}

/// A stepped half ring that rises from y = 0 around an opening of `radius`.
fn moulding(radius: f32, width: f32, segments: u32) -> Mesh {
    let steps = [[1.0, 0.0], [1.0, 0.3], [0.72, 0.3], [0.6, 0.14], [0.0, 0.14], [0.0, 0.0]];
    shapes::lathe_part(&steps.map(|[out, up]| [radius + out * width, up * width]), segments, 0.5)
}

/// The cornices and the balustrade.
fn add_trim(scene: &mut Scene, materials: &Materials) {
    let back = COURT + ARCH_DEPTH * 0.5;
    // Each course: how far it reaches into the court from the columns' axes, its bottom and its top.
    let courses = [
        (0.3, GALLERY - SLAB, GALLERY - 0.12),
        (0.4, GALLERY - 0.12, GALLERY),
        (0.24, EAVES, EAVES + 0.16),
        (0.42, EAVES + 0.16, EAVES + SLAB),
    ];
    let cornices = courses.into_iter().flat_map(|(reach, low, high)| ring(COURT - reach, back, low, high));
    add_named(scene, "Cornices", shapes::blocks(cornices), materials.trim, HERE);

    let rails = [(GALLERY, GALLERY + 0.09), (HANDRAIL - 0.09, HANDRAIL)];
    let rails = rails.into_iter().flat_map(|(low, high)| ring(COURT - 0.08, COURT + 0.08, low, high));
    add_named(scene, "Rails", shapes::blocks(rails), materials.trim, HERE);
    let balusters = Front::spans(BAY / 2.0, GALLERY + 0.09)
        .flat_map(|span| [-0.28, 0.0, 0.28].map(|along| span * shift(along, 0.0, 0.0)));
    add_named(scene, "Balusters", shapes::lathe(&BALUSTER, 8), materials.trim, balusters);
}

/// A painted dado on the outer walls, and a pilaster and a beam behind each column.
fn add_aisles(scene: &mut Scene, materials: &Materials) {
    const DADO: f32 = 1.1;
    let wall = COURT + AISLE;
    add_named(scene, "Dado", shapes::blocks(ring(wall - 0.03, wall, 0.0, DADO)), materials.terracotta, HERE);
    add_named(
        scene,
        "Dado rail",
        shapes::blocks(ring(wall - 0.07, wall, DADO, DADO + 0.08)),
        materials.trim,
        HERE,
    );

    let storeys = [(0.0, GALLERY - SLAB), (GALLERY, EAVES)];
    let pilasters =
        storeys.map(|(low, high)| (Vec3::new(-0.22, low, -AISLE), Vec3::new(0.22, high, 0.14 - AISLE)));
    add_named(scene, "Pilasters", shapes::blocks(pilasters), materials.masonry, Front::joints(BAY, 0.0));
    let beams = storeys.map(|(_, high)| (Vec3::new(-0.11, high - 0.24, -AISLE), Vec3::new(0.11, high, 0.0)));
    add_named(scene, "Beams", shapes::blocks(beams), materials.wood, Front::joints(BAY, 0.0));
}

/// Four boxes that fill the space between two rectangles of these half-sizes.
fn ring(inner: Vec2, outer: Vec2, low: f32, high: f32) -> [(Vec3, Vec3); 4] {
    [
        (-outer, Vec2::new(outer.x, -inner.y)),
        (Vec2::new(-outer.x, inner.y), outer),
        (Vec2::new(-outer.x, -inner.y), Vec2::new(-inner.x, inner.y)),
        (Vec2::new(inner.x, -inner.y), Vec2::new(outer.x, inner.y)),
    ]
    .map(|(min, max)| (corner(min, low), corner(max, high)))
}

/// The point at `height` above a point of the plan.
fn corner(plan: Vec2, height: f32) -> Vec3 {
    Vec3::new(plan.x, height, plan.y)
}
