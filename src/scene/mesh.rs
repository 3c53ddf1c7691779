use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec3A, Vec4};

#[cfg(feature = "io")]
use super::vertices::{Attribute, Vertices, renumber};
use super::{Bounds, SceneError, UvSet};
use crate::math::{
    Aabb,
    bvh::{Bvh, Content},
};

/// A tree no longer suits triangles that have moved apart when its leaves' boxes have this many times the area of theirs.
const LOOSEST_FIT: f32 = 8.0;

/// Indexed triangles, counter-clockwise seen from the front. Every attribute but position is
/// optional, and empty when absent.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
    uvs: [Vec<Vec2>; 2],
    colors: Vec<Vec4>,
    bounds: Bounds,
    tree: LazyTree,
}

/// The hierarchy over a mesh's triangles, built when it is first needed. It follows from them, so comparisons
/// of meshes ignore it.
#[derive(Clone, Debug, Default)]
struct LazyTree {
    own: Arc<OnceLock<Bvh>>,
    /// The tree of the mesh that this one was deformed from, which is refitted to save building another.
    rest: OnceLock<Arc<OnceLock<Bvh>>>,
}

impl PartialEq for LazyTree {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Mesh {
    /// A flat-shaded mesh.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, SceneError> {
        if let Some(vertex) = positions.iter().position(|p| !p.is_finite()) {
            return Err(SceneError::PositionNotFinite(vertex));
        }
        let corners = triangles.as_flattened();
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(SceneError::IndexOutOfRange { index, vertices: positions.len() });
        }
        let bounds = Bounds::around(corners.iter().map(|&i| positions[i as usize].as_dvec3()));
        Ok(Self {
            positions,
            triangles,
            normals: Vec::new(),
            tangents: Vec::new(),
            uvs: Default::default(),
            colors: Vec::new(),
            bounds,
            tree: LazyTree::default(),
        })
    }

    /// Adds shading normals. Where one is zero or not finite, the face's normal is used.
    pub fn with_normals(mut self, normals: Vec<Vec3>) -> Result<Self, SceneError> {
        self.normals = self.per_vertex("normals", normals)?;
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Ok(self)
    }

    /// Adds the frames that a normal texture was baked in, as in glTF: the way to its right, then
    /// 1 or −1, the sign of normal × tangent along its upward way. Where one is zero or not finite,
    /// or if there are none, the texture's coordinates give the frame.
    pub fn with_tangents(mut self, tangents: Vec<Vec4>) -> Result<Self, SceneError> {
        self.tangents = self.per_vertex("tangents", tangents)?;
        for tangent in &mut self.tangents {
            *tangent =
                tangent.truncate().normalize_or_zero().extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
        }
        Ok(self)
    }

    /// Adds texture coordinates, with (0, 0) at an image's top left.
    pub fn with_uvs(mut self, set: UvSet, uvs: Vec<Vec2>) -> Result<Self, SceneError> {
        self.uvs[set as usize] = self.per_vertex("texture coordinates", uvs)?;
        Ok(self)
    }

    /// Adds linear RGBA colours, which multiply the material's base colour.
    pub fn with_colors(mut self, colors: Vec<Vec4>) -> Result<Self, SceneError> {
        self.colors = self.per_vertex("colours", colors)?;
        Ok(self)
    }

    /// The same triangles, texture coordinates and colours on vertices that have moved, as a skin or
    /// a morph target moves them. The old shape's normals and tangents are left out.
    pub fn deformed(&self, positions: Vec<Vec3>) -> Result<Self, SceneError> {
        let moved = Self::new(self.per_vertex("positions", positions)?, self.triangles.clone())?;
        // The rest shape's tree is built here, because the deformed mesh does not keep the positions to build it from.
        let rest = self.tree.rest.get().cloned().unwrap_or_else(|| {
            self.triangle_tree();
            self.tree.own.clone()
        });
        let tree = LazyTree { own: Arc::default(), rest: rest.into() };
        Ok(Self { uvs: self.uvs.clone(), colors: self.colors.clone(), tree, ..moved })
    }

    /// Other `triangles`, on vertices whose every attribute `each` makes from this mesh's.
    #[cfg(feature = "io")]
    pub(crate) fn remade(&self, triangles: Vec<[u32; 3]>, each: &impl Vertices) -> Result<Self, SceneError> {
        fn made<T: Attribute>(each: &impl Vertices, values: &[T]) -> Vec<T> {
            if values.is_empty() { Vec::new() } else { each.make(values) }
        }
        Ok(Self {
            normals: made(each, &self.normals).into_iter().map(Vec3::normalize_or_zero).collect(),
            tangents: made(each, &self.tangents),
            uvs: self.uvs.each_ref().map(|uvs| made(each, uvs)),
            colors: made(each, &self.colors),
            ..Self::new(made(each, &self.positions), triangles)?
        })
    }

    /// A mesh of some of its `triangles` and only the vertices that they use, with each vertex's index in `self`.
    #[cfg(feature = "io")]
    pub(crate) fn part(&self, mut triangles: Vec<[u32; 3]>) -> Result<(Self, Vec<u32>), SceneError> {
        let kept = renumber(triangles.as_flattened_mut());
        Ok((self.remade(triangles, &kept)?, kept))
    }

    /// The same surface, with its back for a front.
    #[cfg(feature = "io")]
    pub(crate) fn turned_over(mut self) -> Self {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.normals.iter_mut().for_each(|normal| *normal = -*normal);
        self.tangents.iter_mut().for_each(|tangent| *tangent = -*tangent);
        Self { tree: LazyTree::default(), ..self }
    }

    fn per_vertex<T>(&self, what: &'static str, values: Vec<T>) -> Result<Vec<T>, SceneError> {
        let (expected, found) = (self.positions.len(), values.len());
        if found == expected { Ok(values) } else { Err(SceneError::WrongLength { what, expected, found }) }
    }

    /// Vertex positions.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Three vertex indices a triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Shading normals, of unit length or zero.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// Tangents of unit length or zero, each with its handedness.
    pub fn tangents(&self) -> &[Vec4] {
        &self.tangents
    }

    /// One set of texture coordinates.
    pub fn uvs(&self, set: UvSet) -> &[Vec2] {
        &self.uvs[set as usize]
    }

    /// Linear RGBA vertex colours.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// The box around the triangles.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// If it has the triangles of the `earlier` mesh that it replaces, its tree is refitted from that one's.
    pub(super) fn inherit_tree(&self, earlier: &Self) {
        let trees = [Some(&earlier.tree.own), earlier.tree.rest.get()];
        let built = trees.into_iter().flatten().find(|tree| tree.get().is_some());
        if let Some(tree) =
            built.filter(|_| self.tree.rest.get().is_none() && self.triangles == earlier.triangles)
        {
            _ = self.tree.rest.set(tree.clone());
        }
    }

    /// Finds triangles by their boxes. The first call builds it, or for a deformed mesh refits that of its rest shape.
    pub(crate) fn triangle_tree(&self) -> &Bvh {
        let aabb = |number: u32| {
            let [a, b, c] =
                self.triangles[number as usize].map(|vertex| Vec3A::from(self.positions[vertex as usize]));
            Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
        };
        self.tree.own.get_or_init(|| {
            let refitted = self.tree.rest.get().and_then(|rest| rest.get()).map(|rest| rest.refitted(aabb));
            let is_tight = |tree: &Bvh| {
                let leaves = tree.nodes().iter().filter(|node| matches!(node.content(), Content::Items(_)));
                let of_triangles: f32 = tree.items().iter().map(|&number| aabb(number).half_area()).sum();
                leaves.map(|leaf| leaf.aabb().half_area()).sum::<f32>() <= LOOSEST_FIT * of_triangles
            };
            refitted.filter(is_tight).unwrap_or_else(|| Bvh::new(self.triangles.len(), aabb))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::builtin::wobble;

    #[test]
    fn a_mesh_takes_over_the_tree_of_the_one_that_it_replaces_unless_that_would_be_loose() {
        let (first, bent) = (wobble(1.0, 0.0), wobble(1.0, 1.0));
        let soup = |spread: u32| {
            let corner = |at: u32| Vec3::X * (at / 3 * spread % 1000) as f32 + Vec3::AXES[at as usize % 3];
            Mesh::new(
                (0..3000).map(corner).collect(),
                (0..1000).map(|at| [0, 1, 2].map(|i| 3 * at + i)).collect(),
            )
            .unwrap()
        };
        let shares = [[first, bent], [soup(1), soup(337)]].map(|[earlier, later]| {
            let items = earlier.triangle_tree().items().as_ptr();
            later.inherit_tree(&earlier);
            later.triangle_tree().items().as_ptr() == items
        });
        assert_eq!(shares, [true, false]);
    }

    #[test]
    fn a_deformed_mesh_keeps_what_does_not_follow_from_its_shape() {
        let painted = |positions: [Vec3; 3]| {
            let mesh = Mesh::new(positions.into(), vec![[0, 1, 2]])?;
            mesh.with_uvs(UvSet::Second, vec![Vec2::X; 3])?.with_colors(vec![Vec4::Y; 3])
        };
        let rest = painted(Vec3::AXES).unwrap().with_normals(vec![Vec3::ONE; 3]).unwrap();
        let moved = Vec3::AXES.map(|corner| corner * 2.0);
        assert_eq!(rest.deformed(moved.into()), painted(moved));
        assert!(matches!(rest.deformed(vec![Vec3::ZERO; 4]), Err(SceneError::WrongLength { .. })));
        assert_eq!(rest.deformed(vec![Vec3::NAN; 3]), Err(SceneError::PositionNotFinite(0)));
    }
}
