//! Changes of genus: sheets that meet are joined, thin rims wear back and thin necks part.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::canvas::{Canvas, Ring, THICKNESS};

/// The furthest a vertex moves in one step, as a share of `detail`: ½√(THICKNESS² − ½).
/// docs/sculpting.md derives it.
pub const MAX_MOVE: f32 = 0.125;

/// Close vertices this few edges apart lie across a rim or a neck, and not on separate sheets. A tube
/// as wide as `THICKNESS` has at most seven edges round it, so four reach its far side. One more allows for
/// a crooked way.
const RIM_EDGES: usize = 5;

/// Vertices with one neighbour between them count as too close only within this share of `detail`.
/// Otherwise the point of every spike would wear away.
const TIP_THICKNESS: f32 = 0.45;

/// Cosines of the angle between normals, below which two vertices can lie on sheets that meet
/// (just past a right angle), or across a rim (120°).
const MEETING: f32 = -0.1;
const ACROSS_RIM: f32 = -0.5;

/// A piece with no more vertices than this is a crumb left by a parting.
const CRUMB_VERTICES: usize = 8;

impl Canvas {
    /// Moves vertices, each by at most `MAX_MOVE`, then repairs the genus and the spacing.
    pub fn deform(&mut self, moves: &[(u32, Vec3)]) {
        let before: FxHashMap<u32, Vec3> = moves.iter().map(|&(v, _)| (v, self.position(v))).collect();
        moves.iter().for_each(|&(vertex, to)| self.put_vertex(vertex, Some(to)));
        let region = self.take_stale();
        let contacts = self.closing_pairs(&region, &before);
        self.remesh_around(region);
        for pair @ [(a, _), (b, _)] in contacts {
            let survives = pair.iter().all(|(vertex, at)| self.vertices().get(*vertex) == Some(at));
            if survives && self.short_path(a, b).is_none() {
                self.join(a, b);
                self.remesh();
            }
        }
    }

    /// Vertices of opposed sheets that are too close and getting closer, nearest first. Those that
    /// draw apart are left alone, or the ends of a parted neck would join again at once.
    fn closing_pairs(&self, region: &[u32], before: &FxHashMap<u32, Vec3>) -> Vec<[(u32, Vec3); 2]> {
        let earlier = |vertex: u32| before.get(&vertex).copied().unwrap_or(self.position(vertex));
        let mut pairs: Vec<_> = region
            .iter()
            .flat_map(|&a| self.opposed(a, MEETING).into_iter().map(move |b| (a.min(b), a.max(b))))
            .map(|(a, b)| (self.distance(a, b), a, b))
            .filter(|&(distance, a, b)| distance < earlier(a).distance(earlier(b)) - 1e-4 * self.detail)
            .collect();
        pairs.sort_by(|p, q| p.0.total_cmp(&q.0).then((p.1, p.2).cmp(&(q.1, q.2))));
        pairs.dedup();
        pairs.into_iter().map(|(_, a, b)| [a, b].map(|v| (v, self.position(v)))).collect()
    }

    /// Vertices within the thickness of `vertex`, not its neighbours, that face another way.
    fn opposed(&self, vertex: u32, cosine: f32) -> Ring {
        let (normal, mut found) = (self.normal(vertex), Ring::new());
        self.grid().any_within(self.position(vertex), THICKNESS * self.detail, |other| {
            if normal.dot(self.normal(other)) < cosine && !self.has_edge(vertex, other) {
                found.push(other);
            }
            false
        });
        found.sort_unstable();
        found
    }

    /// The way from `to` back to `from`, ends included, if it has at most `RIM_EDGES` edges.
    fn short_path(&self, from: u32, to: u32) -> Option<Vec<u32>> {
        let mut came_from = FxHashMap::from_iter([(from, None)]);
        let mut front = vec![from];
        for _ in 0..RIM_EDGES {
            for vertex in std::mem::take(&mut front) {
                for next in self.neighbors(vertex) {
                    came_from.entry(next).or_insert_with(|| {
                        front.push(next);
                        Some(vertex)
                    });
                }
            }
            if came_from.contains_key(&to) {
                return Some(std::iter::successors(Some(to), |vertex| came_from[vertex]).collect());
            }
        }
        None
    }

    /// Takes vertices off rims and necks that are too thin. This widens an opening from its edge,
    /// where joining every close pair would leave a sieve.
    pub fn wear_thin_rims(&mut self, region: &[u32]) {
        for &a in region {
            // A stale vertex has no true normal yet, and is looked at in the next pass.
            if self.is_stale(a) {
                continue;
            }
            let across = self.opposed(a, ACROSS_RIM).into_iter().filter(|&b| !self.is_stale(b));
            let path = across
                .filter_map(|b| self.short_path(a, b))
                .find(|path| path.len() > 3 || self.distance(a, path[0]) < TIP_THICKNESS * self.detail);
            if let Some(path) = path {
                let (kept, worn) = (path[path.len() / 2 + 1], path[path.len() / 2]);
                self.collapse(kept, worn, self.position(kept));
            }
        }
    }

    /// Removes two vertices and connects the rings around them with a band of faces.
    fn join(&mut self, a: u32, b: u32) {
        let (near, mut far) = (self.ring(a), self.ring(b));
        far.reverse();
        let (n, m) = (near.len(), far.len());
        let length = |shift: usize| -> f32 {
            (0..n).map(|i| self.distance(near[i], far[(shift + i * m / n) % m]).powi(2)).sum()
        };
        let shift = (0..m).min_by(|&s, &t| length(s).total_cmp(&length(t))).unwrap_or(0);
        far.rotate_left(shift);
        self.remove_vertex(a);
        self.remove_vertex(b);
        // Going round both rings in proportion never visits the same pair of vertices twice.
        let (mut i, mut j) = (0, 0);
        while i < n || j < m {
            if (2 * i + 1) * m <= (2 * j + 1) * n {
                self.add_face([near[i], near[(i + 1) % n], far[j % m]]);
                i += 1;
            } else {
                self.add_face([far[(j + 1) % m], far[j], near[i % n]]);
                j += 1;
            }
        }
    }

    /// Cuts along a loop of three edges that is not a face, and caps both sides.
    pub fn part_neck(&mut self, neck: [u32; 3]) {
        let mut left_side = Vec::new();
        for i in 0..3 {
            let (vertex, next, previous) = (neck[i], neck[(i + 1) % 3], neck[(i + 2) % 3]);
            let spokes = self.circle(vertex, next).take_while(|&to| to != previous);
            left_side.extend(spokes.filter_map(|to| Some(self.left_of(vertex, to)?.0)));
        }
        left_side.sort_unstable();
        left_side.dedup();
        let twins = neck.map(|vertex| self.add_vertex(self.position(vertex), self.normal(vertex)));
        for face in left_side {
            let corners = self.remove_face(face);
            self.add_face(corners.map(|v| neck.iter().position(|&n| n == v).map_or(v, |i| twins[i])));
        }
        self.add_face(neck);
        self.add_face([twins[0], twins[2], twins[1]]);
        self.remove_crumb(neck[0]);
        self.remove_crumb(twins[0]);
    }

    /// Removes the piece that holds `vertex`, if it is only a crumb.
    pub fn remove_crumb(&mut self, vertex: u32) {
        let mut piece = vec![vertex];
        let mut visited = 0;
        while let Some(&vertex) = piece.get(visited) {
            let unseen: Ring = self.neighbors(vertex).filter(|next| !piece.contains(next)).collect();
            piece.extend(unseen);
            if piece.len() > CRUMB_VERTICES {
                return;
            }
            visited += 1;
        }
        piece.into_iter().for_each(|vertex| _ = self.remove_vertex(vertex));
    }
}
