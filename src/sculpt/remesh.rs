//! Keeps the canvas quasi-uniform by splitting, collapsing and flipping edges (Stanculescu, Chaine
//! and Cani, "Freestyle", 2011). No operation moves a vertex: it adds and removes them.

use glam::Vec3;

use super::{canvas::Canvas, triangle::Triangle};

/// Edges shorter than this share of `detail` are collapsed. It is well under a half, so that the
/// halves of a split edge are left alone.
pub const SHORTEST: f32 = 0.35;

/// Each pass repairs what the one before disturbed. The limit ends the rare cycle in which a split
/// and a collapse undo each other.
const PASSES: usize = 16;

/// Faces whose normals have a smaller cosine lie folded on each other, at under 37°.
const FOLDED: f32 = -0.8;

/// Faces whose normals have a greater cosine, 30°, can be flipped without changing the shape.
const FLAT: f32 = 0.866;

/// An edge from `a` to `b`, with the faces `a b c` and `b a d` beside it.
struct Hinge {
    corners: [u32; 4],
    faces: [u32; 2],
}

impl Canvas {
    /// Restores the spacing around every vertex that changed. Afterwards no edge exceeds `detail`.
    pub fn remesh(&mut self) {
        let region = self.take_stale();
        self.remesh_around(region);
    }

    /// As [`Self::remesh`], for a caller that has just taken the stale vertices itself.
    pub fn remesh_around(&mut self, mut region: Vec<u32>) {
        for _ in 0..PASSES {
            self.wear_thin_rims(&region);
            for (a, b) in self.edges_from(&region) {
                self.improve(a, b);
            }
            region = self.take_stale();
        }
        // A straight split makes no edge longer than √(L² − detail²/4), L being the longest: this ends.
        while !region.is_empty() {
            for (a, b) in self.edges_from(&region) {
                if let Some(hinge) = self.hinge(a, b)
                    && self.distance(a, b) > self.detail
                {
                    self.split(&hinge, self.position(a).midpoint(self.position(b)));
                }
            }
            region = self.take_stale();
        }
    }

    fn edges_from(&self, region: &[u32]) -> Vec<(u32, u32)> {
        region.iter().flat_map(|&a| self.neighbors(a).filter(move |&b| a < b).map(move |b| (a, b))).collect()
    }

    fn hinge(&self, a: u32, b: u32) -> Option<Hinge> {
        let ((left, c), (right, d)) = (self.left_of(a, b)?, self.left_of(b, a)?);
        Some(Hinge { corners: [a, b, c, d], faces: [left, right] })
    }

    fn improve(&mut self, a: u32, b: u32) {
        let Some(hinge) = self.hinge(a, b) else { return };
        let [_, _, c, d] = hinge.corners;
        let length = self.distance(a, b);
        let bend = self.span([a, b, c]).normal().dot(self.span([b, a, d]).normal());
        if length < SHORTEST * self.detail {
            self.collapse(a, b, self.collapse_target(a, b));
        } else if self.flip_helps(&hinge, bend) {
            self.flip(&hinge);
        } else if length > self.detail {
            self.split(&hinge, self.arc_midpoint(a, b));
        } else if bend < FOLDED {
            self.collapse(a, b, self.position(a).midpoint(self.position(b)));
        }
    }

    /// The middle of the cubic that meets both ends square to their normals (Vlachos et al.,
    /// "Curved PN Triangles", 2001). Chords would wear a stretched limb thinner at every split.
    fn arc_midpoint(&self, a: u32, b: u32) -> Vec3 {
        let edge = self.position(b) - self.position(a);
        let (from, to) = (self.normal(a), self.normal(b));
        self.position(a) + edge / 2.0 + (to * edge.dot(to) - from * edge.dot(from)) / 8.0
    }

    fn split(&mut self, hinge: &Hinge, at: Vec3) {
        let [a, b, c, d] = hinge.corners;
        let middle = self.add_vertex(at, (self.normal(a) + self.normal(b)).normalize_or_zero());
        self.replace(hinge, &[[a, middle, c], [middle, b, c], [b, middle, d], [middle, a, d]]);
    }

    fn flip(&mut self, hinge: &Hinge) {
        let [a, b, c, d] = hinge.corners;
        self.replace(hinge, &[[a, d, c], [b, c, d]]);
    }

    fn replace(&mut self, hinge: &Hinge, faces: &[[u32; 3]]) {
        hinge.faces.iter().for_each(|&face| _ = self.remove_face(face));
        faces.iter().for_each(|&corners| self.add_face(corners));
    }

    /// Whether the other diagonal opens a fold, or is clearly shorter and keeps the shape.
    fn flip_helps(&self, hinge: &Hinge, bend: f32) -> bool {
        let [a, b, c, d] = hinge.corners;
        let diagonal = self.distance(c, d);
        let evens = bend > FLAT && diagonal > SHORTEST * self.detail && diagonal < 0.9 * self.distance(a, b);
        if !(evens || bend < FOLDED) || diagonal > self.detail || self.has_edge(c, d) {
            return false;
        }
        self.span([a, d, c]).normal().dot(self.span([b, c, d]).normal()) > if evens { FLAT } else { FOLDED }
    }

    /// The middle of the edge or one of its ends, whichever stays nearest to the planes of the faces
    /// around it (Garland and Heckbert, 1997), so that tips and corners last. Places that turn a face
    /// over, or stretch an edge past `detail`, come last.
    fn collapse_target(&self, a: u32, b: u32) -> Vec3 {
        let cost = |target: Vec3| {
            let mut cost = 0.0;
            for (end, other) in [(a, b), (b, a)] {
                for &face in self.fan(end) {
                    let rim = self.corners_after(face, end);
                    let [p, q] = rim.map(|v| self.position(v));
                    let normal = self.triangle(face).normal();
                    cost += (normal.dot(target - p) / self.detail).powi(2);
                    if !rim.contains(&other) && Triangle([target, p, q]).cross().dot(normal) <= 0.0 {
                        cost += 1.0;
                    }
                    if target.distance(p) > self.detail {
                        cost += 0.01;
                    }
                }
            }
            cost
        };
        let places = [self.arc_midpoint(a, b), self.position(a), self.position(b)].map(|p| (cost(p), p));
        places.into_iter().fold(places[0], |best, place| if place.0 < best.0 { place } else { best }).1
    }

    /// Replaces an edge by one vertex at `target`. Where that would pinch the surface, the edge lies
    /// on a neck of three edges, which is parted instead.
    pub fn collapse(&mut self, a: u32, b: u32, target: Vec3) {
        let Some(Hinge { corners: [_, _, c, d], .. }) = self.hinge(a, b) else { return };
        let pinch = self.neighbors(a).find(|&v| v != c && v != d && self.has_edge(v, b));
        if let Some(third) = pinch {
            return self.part_neck([a, b, third]);
        }
        if self.fan(a).len() == 3 && self.fan(b).len() == 3 {
            // A tetrahedron, the least that is closed.
            return self.remove_crumb(a);
        }
        let merged = self.add_vertex(target, (self.normal(a) + self.normal(b)).normalize_or_zero());
        for corners in [self.remove_vertex(a), self.remove_vertex(b)].into_iter().flatten() {
            if !(corners.contains(&a) && corners.contains(&b)) {
                self.add_face(corners.map(|v| if v == a || v == b { merged } else { v }));
            }
        }
    }
}
