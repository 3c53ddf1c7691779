//! The closed triangle mesh under the elements, and the record of how it changed.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{
    grid::Grid,
    slots::{Journal, SlotSet, Slots, entry},
    triangle::Triangle,
};

/// Sheets whose vertices come closer than this share of `detail` are reconnected.
pub const THICKNESS: f32 = 0.75;

/// Vertices or faces around one vertex.
pub type Ring = SmallVec<[u32; 8]>;

/// What takes the canvas back to an earlier state.
#[derive(Clone)]
pub struct CanvasEdit {
    vertices: Journal<Vec3>,
    faces: Journal<[u32; 3]>,
}

impl CanvasEdit {
    pub fn len(&self) -> usize {
        self.vertices.len() + self.faces.len()
    }
}

/// What the elements need to know about a step.
#[derive(Default)]
pub struct Changes {
    /// Faces that are new, have moved or have new normals, in order.
    pub reshaped: Vec<u32>,
    /// Faces that went, each where it last lay. Their slots may have been filled again.
    pub removed: Vec<(u32, Triangle)>,
}

#[derive(Clone)]
pub struct Canvas {
    /// The longest edge allowed.
    pub detail: f32,
    vertices: Slots<Vec3>,
    faces: Slots<[u32; 3]>,
    /// The faces around each vertex, sorted so that sums over them do not depend on history.
    fans: Vec<Ring>,
    normals: Vec<Vec3>,
    grid: Grid,
    /// Vertices whose fans changed since `take_stale`.
    stale: SlotSet,
    /// Vertices whose fans changed since `take_changes`.
    reshaped: SlotSet,
    removed: Vec<(u32, Triangle)>,
}

impl Canvas {
    pub fn new(detail: f32) -> Self {
        Self {
            detail,
            vertices: Slots::new(),
            faces: Slots::new(),
            fans: Vec::new(),
            normals: Vec::new(),
            grid: Grid::new(THICKNESS * detail),
            stale: SlotSet::default(),
            reshaped: SlotSet::default(),
            removed: Vec::new(),
        }
    }

    pub fn vertices(&self) -> &Slots<Vec3> {
        &self.vertices
    }

    pub fn faces(&self) -> &Slots<[u32; 3]> {
        &self.faces
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        self.vertices[vertex]
    }

    pub fn distance(&self, a: u32, b: u32) -> f32 {
        self.position(a).distance(self.position(b))
    }

    /// The area-weighted normal as of the last `take_stale`.
    pub fn normal(&self, vertex: u32) -> Vec3 {
        self.normals[vertex as usize]
    }

    /// The smooth normal at a point of a face.
    pub fn normal_at(&self, face: u32, weights: Vec2) -> Vec3 {
        Triangle(self.faces[face].map(|v| self.normal(v))).at(weights).normalize_or(Vec3::Y)
    }

    pub fn triangle(&self, face: u32) -> Triangle {
        self.span(self.faces[face])
    }

    pub fn span(&self, corners: [u32; 3]) -> Triangle {
        Triangle(corners.map(|v| self.position(v)))
    }

    pub fn fan(&self, vertex: u32) -> &Ring {
        &self.fans[vertex as usize]
    }

    /// The two corners that follow `vertex` in `face`.
    pub fn corners_after(&self, face: u32, vertex: u32) -> [u32; 2] {
        match self.faces[face] {
            [a, b, c] if a == vertex => [b, c],
            [a, b, c] if b == vertex => [c, a],
            [a, b, _] => [a, b],
        }
    }

    pub fn neighbors(&self, vertex: u32) -> impl Iterator<Item = u32> {
        self.fan(vertex).iter().map(move |&face| self.corners_after(face, vertex)[0])
    }

    /// The face on the left of the edge from `from` to `to`, and its third corner.
    pub fn left_of(&self, from: u32, to: u32) -> Option<(u32, u32)> {
        self.fan(from).iter().find_map(|&face| {
            let [next, third] = self.corners_after(face, from);
            (next == to).then_some((face, third))
        })
    }

    pub fn has_edge(&self, a: u32, b: u32) -> bool {
        self.left_of(a, b).is_some()
    }

    /// The neighbours of `vertex` counter-clockwise from `first`, without end.
    pub fn circle(&self, vertex: u32, first: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(first), move |&to| Some(self.left_of(vertex, to)?.1))
    }

    /// The neighbours of `vertex`, counter-clockwise.
    pub fn ring(&self, vertex: u32) -> Ring {
        let first = self.neighbors(vertex).take(1);
        first.flat_map(|first| self.circle(vertex, first)).take(self.fan(vertex).len()).collect()
    }

    /// The nearest hit of a ray whose `direction` has unit length: distance, face and weights.
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, u32, Vec2)> {
        let faces = self.grid.near_line(origin, direction, self.detail).flat_map(|v| self.fan(v));
        let hits = faces.filter_map(|&face| {
            let (distance, weights) = self.triangle(face).hit(origin, direction, 1e-3)?;
            Some((distance, face, weights))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn put_vertex(&mut self, vertex: u32, position: Option<Vec3>) {
        self.vertices.put(vertex, position);
        self.grid.put(vertex, position);
        entry(&mut self.normals, vertex);
        for face in entry(&mut self.fans, vertex).clone() {
            let corners = self.faces[face];
            self.faces.put(face, Some(corners));
            self.stale.extend(corners);
        }
    }

    /// Adds a vertex, with a normal that serves until its faces are known.
    pub fn add_vertex(&mut self, position: Vec3, normal: Vec3) -> u32 {
        let vertex = self.vertices.vacancy();
        self.put_vertex(vertex, Some(position));
        self.normals[vertex as usize] = normal;
        vertex
    }

    pub fn put_face(&mut self, face: u32, corners: Option<[u32; 3]>) {
        for vertex in self.faces.put(face, corners).into_iter().flatten() {
            self.fans[vertex as usize].retain(|other| *other != face);
            self.stale.insert(vertex);
        }
        for vertex in corners.into_iter().flatten() {
            let fan = entry(&mut self.fans, vertex);
            fan.insert(fan.partition_point(|&other| other < face), face);
            self.stale.insert(vertex);
        }
    }

    pub fn add_face(&mut self, corners: [u32; 3]) {
        self.put_face(self.faces.vacancy(), Some(corners));
    }

    pub fn remove_face(&mut self, face: u32) -> [u32; 3] {
        let corners = self.faces[face];
        self.removed.push((face, self.span(corners)));
        self.put_face(face, None);
        corners
    }

    /// Removes a vertex with its faces, and returns those.
    pub fn remove_vertex(&mut self, vertex: u32) -> SmallVec<[[u32; 3]; 8]> {
        let faces = self.fan(vertex).clone().into_iter().map(|face| self.remove_face(face)).collect();
        self.put_vertex(vertex, None);
        faces
    }

    /// Whether the fan of `vertex` has changed since its normal was computed.
    pub fn is_stale(&self, vertex: u32) -> bool {
        self.stale.contains(vertex)
    }

    /// Brings normals up to date, and returns the vertices that needed it, in order.
    pub fn take_stale(&mut self) -> Vec<u32> {
        let mut stale = self.stale.take();
        stale.retain(|&vertex| self.vertices.get(vertex).is_some());
        for &vertex in &stale {
            let sum: Vec3 = self.fan(vertex).iter().map(|&face| self.triangle(face).cross()).sum();
            self.normals[vertex as usize] = sum.normalize_or_zero();
            self.reshaped.insert(vertex);
        }
        stale
    }

    pub fn take_changes(&mut self) -> Changes {
        self.take_stale();
        let mut reshaped: Vec<u32> =
            self.reshaped.take().iter().flat_map(|&v| self.fan(v)).copied().collect();
        reshaped.sort_unstable();
        reshaped.dedup();
        Changes { reshaped, removed: std::mem::take(&mut self.removed) }
    }

    /// What undoes everything since the last call.
    pub fn take_edit(&mut self) -> CanvasEdit {
        CanvasEdit { vertices: self.vertices.take_journal(), faces: self.faces.take_journal() }
    }

    pub fn restore(&mut self, edit: CanvasEdit) {
        edit.faces.into_iter().for_each(|(face, corners)| self.put_face(face, corners));
        edit.vertices.into_iter().for_each(|(vertex, position)| self.put_vertex(vertex, position));
        self.take_changes();
    }

    /// Whether every vertex has one closed fan of at least three faces, which makes the whole a
    /// closed, consistently wound manifold.
    #[cfg(any(feature = "io", test))]
    pub fn is_closed_manifold(&self) -> bool {
        self.vertices.iter().all(|(vertex, _)| {
            let mut ring = self.ring(vertex);
            let closes = ring.len() >= 3
                && self.left_of(vertex, ring[ring.len() - 1]).is_some_and(|(_, next)| next == ring[0]);
            ring.sort_unstable();
            ring.dedup();
            closes && ring.len() == self.fan(vertex).len() && !ring.contains(&vertex)
        })
    }
}
