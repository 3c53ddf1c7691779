//! Cuts a mesh along the thin walls that stand on it. A texel that lay under one would carry light from one room into
//! the next, so the two sides go into different charts. A ground is cut too, into rings of growing texels.

use glam::{DAffine3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    extent::Extent,
    geometry::{area_vector, islands, key_of},
    obstacles::{Group, Obstacles, Sides, is_opaque},
};
use crate::scene::{
    Bounds, Mesh, SceneError,
    vertices::{Attribute, Vertices},
};

// These lengths are in texels.
/// A vertex that is this near to a plane lies in it.
const TOLERANCE: f64 = 0.02;
/// Walls are looked for at this height over a surface, and must rise `LOWEST_WALL` above that.
const FOOT_HEIGHT: f64 = 0.1;
const LOWEST_WALL: f64 = 0.5;
/// Shorter walls are not worth a chart, and finer triangles not worth a search.
const SHORTEST_WALL: f64 = 8.0;
const SMALLEST_TRIANGLE: f64 = 2.0;
/// A wall that is thicker has texels of its own under it, which keep its sides apart.
const THICKEST_WALL: f64 = 2.0;
/// A mesh is cut along at most this many walls, the longest ones.
const MOST_WALLS: usize = 512;
/// Each ring of a ground is this many times as wide as the last, and so are its texels.
const RING: f64 = 3.0;

#[derive(Clone, Copy)]
struct Plane {
    normal: DVec3,
    point: DVec3,
}

impl Plane {
    fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }

    /// What lies more than `margin` above it.
    fn clip(self, [a, b]: [DVec3; 2], margin: f64) -> Option<[DVec3; 2]> {
        let [over_a, over_b] = [a, b].map(|end| self.height(end) - margin);
        let crossing = || a.lerp(b, over_a / (over_a - over_b));
        match (over_a > 0.0, over_b > 0.0) {
            (true, true) => Some([a, b]),
            (true, false) => Some([a, crossing()]),
            (false, true) => Some([crossing(), b]),
            (false, false) => None,
        }
    }
}

/// Where another triangle stands on one of the mesh's.
#[derive(Clone, Copy)]
struct Foot {
    ends: [DVec3; 2],
    triangle: u32,
    /// The normal of the side that it stands on.
    up: DVec3,
    /// The wall's normal.
    across: DVec3,
}

impl Foot {
    fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    fn beside(&self, distance: f64) -> [DVec3; 2] {
        let step = self.across.reject_from(self.up).normalize() * distance;
        [step, -step].map(|step| self.ends[0].midpoint(self.ends[1]) + step)
    }
}

/// New vertices, each between two earlier ones.
struct Between(Vec<(u32, u32, f32)>);

impl Vertices for Between {
    fn make<T: Attribute>(&self, values: &[T]) -> Vec<T> {
        let mut values = values.to_vec();
        for &(a, b, share) in &self.0 {
            let (a, b) = (values[a as usize], values[b as usize]);
            values.push(a + (b + a * -1.0) * share);
        }
        values
    }
}

/// A triangle of a mesh, or a part of one that has been cut.
#[derive(Clone, Copy)]
pub struct Shard {
    pub corners: [u32; 3],
    pub sides: Sides,
    /// No chart spans two cells.
    pub cell: u32,
    /// Multiplies the side of its texels.
    pub coarseness: u32,
}

/// A group's triangles, uncut.
pub fn whole(group: &Group) -> Vec<Shard> {
    let triangles = group.drawable.mesh.triangles().iter().enumerate();
    triangles
        .map(|(number, &corners)| Shard { corners, sides: group.sides_of(number), cell: 0, coarseness: 1 })
        .collect()
}

struct Cutter {
    /// In the world.
    points: Vec<DVec3>,
    between: Between,
    shards: Vec<Shard>,
    /// The shards that a cut can touch.
    near: Vec<usize>,
    cells: u32,
    texel: f64,
}

impl Cutter {
    fn corners(&self, shard: usize) -> [DVec3; 3] {
        self.shards[shard].corners.map(|vertex| self.points[vertex as usize])
    }

    /// Moves the part of a cell that lies above a plane to a new cell, and gives its number. The shards across a divided
    /// edge are divided too, so that no crack opens.
    fn split(&mut self, cell: u32, plane: Plane) -> u32 {
        let tolerance = TOLERANCE * self.texel;
        let crossed = |corners: [DVec3; 3]| {
            (0..3).filter_map(move |edge| {
                let [a, b] = [corners[edge], corners[(edge + 1) % 3]];
                let [low, high] = if plane.height(a) < plane.height(b) { [a, b] } else { [b, a] };
                (plane.height(low) < -tolerance && plane.height(high) > tolerance)
                    .then(|| (edge, [low, high].map(key_of)))
            })
        };
        let own = self.near.iter().filter(|&&shard| self.shards[shard].cell == cell);
        let edges: FxHashSet<_> =
            own.flat_map(|&shard| crossed(self.corners(shard))).map(|(_, key)| key).collect();
        let (mut made, mut place) = (FxHashMap::default(), 0);
        while let Some(&number) = self.near.get(place) {
            let Some((edge, _)) = crossed(self.corners(number)).find(|(_, key)| edges.contains(key)) else {
                place += 1;
                continue;
            };
            let [a, b, c] = [0, 1, 2].map(|step| self.shards[number].corners[(edge + step) % 3]);
            let ends = if plane.height(self.points[a as usize]) < 0.0 { [a, b] } else { [b, a] };
            let middle = *made.entry(ends).or_insert_with(|| {
                let [low, high] = ends.map(|vertex| self.points[vertex as usize]);
                let share = plane.height(low) / (plane.height(low) - plane.height(high));
                self.between.0.push((ends[0], ends[1], share as f32));
                self.points.push(low.lerp(high, share));
                self.points.len() as u32 - 1
            });
            self.shards[number].corners = [a, middle, c];
            self.near.push(self.shards.len());
            self.shards.push(Shard { corners: [middle, b, c], ..self.shards[number] });
        }
        self.cells += 1;
        for &shard in &self.near {
            if self.shards[shard].cell == cell
                && plane.height(self.corners(shard).iter().sum::<DVec3>() / 3.0) > 0.0
            {
                self.shards[shard].cell = self.cells;
            }
        }
        self.cells
    }

    fn cut_rings(&mut self, core: Bounds) {
        self.near = (0..self.shards.len()).collect();
        let (middle, first) = (core.center(), core.size().max_element());
        let farthest =
            self.points.iter().map(|&point| (point - middle).abs().max_element()).fold(0.0, f64::max);
        for ring in (0..(farthest / first).log(RING).min(16.0) as i32).rev() {
            for normal in [DVec3::X, DVec3::Z, -DVec3::X, -DVec3::Z] {
                let outer =
                    self.split(0, Plane { normal, point: middle + normal * (first * RING.powi(ring)) });
                let moved = self.shards.iter_mut().filter(|shard| shard.cell == outer);
                moved.for_each(|shard| shard.coarseness = RING.powi(ring + 1) as u32);
            }
        }
    }

    /// Adds the feet of the triangles that stand on one shard.
    fn find_feet(&self, obstacles: &Obstacles, transform: &DAffine3, number: usize, feet: &mut Vec<Foot>) {
        let (corners, texel) = (self.corners(number), self.texel);
        let front = area_vector(corners, transform);
        if self.shards[number].cell != 0 || front.length() < 0.5 * (SMALLEST_TRIANGLE * texel).powi(2) {
            return;
        }
        let (front, winding) = (front.normalize(), area_vector(corners, &DAffine3::IDENTITY).normalize());
        let rims = [0, 1, 2].map(|edge| Plane {
            normal: winding.cross(corners[(edge + 1) % 3] - corners[edge]).normalize(),
            point: corners[edge],
        });
        let ups = match self.shards[number].sides {
            Sides::Front => &[front][..],
            Sides::Back => &[-front],
            Sides::Both => &[front, -front],
        };
        obstacles.world.each_near(
            Bounds::around(corners).padded(FOOT_HEIGHT * texel),
            |instance, triangle| {
                let other = obstacles.corners(instance, triangle);
                for &up in ups.iter().filter(|_| is_opaque(obstacles.material(instance))) {
                    let heights = other.map(|corner| up.dot(corner - corners[0]) / texel - FOOT_HEIGHT);
                    let mut crossings = (0..3)
                        .map(|edge| (edge, (edge + 1) % 3))
                        .filter(|&(a, b)| (heights[a] < 0.0) != (heights[b] < 0.0));
                    let (Some(first), Some(second)) = (crossings.next(), crossings.next()) else { continue };
                    let ends = [first, second]
                        .map(|(a, b)| other[a].lerp(other[b], heights[a] / (heights[a] - heights[b])));
                    let across = area_vector(other, &DAffine3::IDENTITY).normalize_or_zero();
                    let stands =
                        heights.iter().any(|&height| height > LOWEST_WALL) && across.cross(up).length() > 0.3;
                    let ends = rims
                        .iter()
                        .try_fold(ends, |ends, rim| rim.clip(ends, -TOLERANCE * texel))
                        .filter(|_| stands);
                    feet.extend(ends.map(|ends| Foot { ends, triangle: number as u32, up, across }));
                }
            },
        );
    }

    /// The feet of the long, thin walls that have this mesh on both sides, the longest first.
    fn find_walls(&self, obstacles: &Obstacles, instance: usize) -> Vec<Foot> {
        let (mut feet, texel) = (Vec::new(), self.texel);
        (0..self.shards.len())
            .for_each(|number| self.find_feet(obstacles, obstacles.transform(instance), number, &mut feet));
        feet.retain(|foot| {
            let lies_under = |point: DVec3| {
                let ray = crate::math::bvh::Ray { origin: point, direction: -foot.up };
                obstacles
                    .world
                    .nearest(ray, 2.0 * FOOT_HEIGHT * texel, |spot| spot.instance == instance)
                    .is_some()
            };
            foot.length() > 0.25 * texel && foot.beside(0.5 * texel).into_iter().all(lies_under)
        });
        let plane_of = |foot: &Foot| {
            let normal = foot.across * foot.across.dot(DVec3::new(0.8, 0.5, 0.33)).signum();
            let offset = normal.dot(foot.ends[0] - self.points[0]) / (0.5 * texel);
            ((normal * 50.0).round().as_ivec3().to_array(), offset.round() as i64)
        };
        feet.sort_by(|a, b| plane_of(a).cmp(&plane_of(b)).then(b.length().total_cmp(&a.length())));
        let walls = feet
            .chunk_by(|a, b| plane_of(a) == plane_of(b))
            .map(|wall| (wall, wall.iter().map(Foot::length).sum::<f64>()));
        let is_thin = |foot: &Foot| {
            foot.beside(THICKEST_WALL * texel)
                .into_iter()
                .all(|point| !obstacles.hides(point, foot.up.as_vec3(), texel))
        };
        let mut walls =
            Vec::from_iter(walls.filter(|&(wall, length)| {
                length > SHORTEST_WALL * texel && wall.iter().take(4).any(is_thin)
            }));
        walls.sort_by(|a, b| b.1.total_cmp(&a.1));
        walls.into_iter().take(MOST_WALLS).flat_map(|(wall, _)| wall).copied().collect()
    }

    /// Each patch of shards that walls stand on is a cell, and is halved by them in turn, as in a BSP tree.
    fn cut_walls(&mut self, feet: &[Foot]) {
        let mut touched = Vec::from_iter(feet.iter().map(|foot| foot.triangle as usize));
        touched.sort_unstable();
        touched.dedup();
        let keys = |shard: usize| self.corners(shard).map(key_of);
        let (roots, points) = (
            islands(touched.iter().map(|&shard| keys(shard))),
            FxHashSet::from_iter(touched.iter().flat_map(|&shard| keys(shard))),
        );
        self.near = (0..self.shards.len())
            .filter(|&shard| keys(shard).iter().any(|key| points.contains(key)))
            .collect();
        touched.iter().zip(roots).for_each(|(&shard, root)| self.shards[shard].cell = self.cells + 1 + root);
        self.cells += touched.len() as u32;

        let mut feet = feet.to_vec();
        let cell_of = |foot: &Foot| self.shards[foot.triangle as usize].cell;
        feet.sort_by_key(cell_of);
        let mut open = Vec::from_iter(
            feet.chunk_by(|a, b| cell_of(a) == cell_of(b)).map(|feet| (cell_of(&feet[0]), feet.to_vec())),
        );
        while let Some((cell, feet)) = open.pop() {
            let Some(first) = feet.first() else { continue };
            let plane = Plane { normal: first.across, point: first.ends[0] };
            let above = self.split(cell, plane);
            for (cell, normal) in [(above, plane.normal), (cell, -plane.normal)] {
                let clipped = |foot: &Foot| {
                    Some(Foot {
                        ends: Plane { normal, ..plane }.clip(foot.ends, FOOT_HEIGHT * self.texel)?,
                        ..*foot
                    })
                };
                open.push((cell, feet[1..].iter().filter_map(clipped).collect()));
            }
        }
    }
}

/// For a group of one copy: its mesh with the new vertices and no triangles, and the shards on those.
pub fn cut(obstacles: &Obstacles, group: &Group, extent: &Extent) -> Result<(Mesh, Vec<Shard>), SceneError> {
    let (mesh, instance) = (group.drawable.mesh, group.instances[0]);
    let points =
        mesh.positions().iter().map(|point| obstacles.transform(instance).transform_point3(point.as_dvec3()));
    let mut cutter = Cutter {
        points: points.collect(),
        between: Between(Vec::new()),
        shards: whole(group),
        near: Vec::new(),
        cells: 0,
        texel: extent.texel,
    };
    if extent.grounds.contains(&instance) {
        cutter.cut_rings(extent.core);
    }
    let feet = cutter.find_walls(obstacles, instance);
    if !feet.is_empty() {
        cutter.cut_walls(&feet);
    }
    Ok((mesh.remade(Vec::new(), &cutter.between)?, cutter.shards))
}
