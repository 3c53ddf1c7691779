//! Reduces each pane of glazing to one sheet, so that it counts once whether it was modelled as a sheet, as a solid or
//! as several sheets.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{Object, Scene, mesh::Mesh, pool::Id};

/// Parallel faces of one material belong to one pane if they are within this many metres.
pub const PANE_DEPTH: f64 = 0.1;
/// Faces that are nearer than this coincide. It allows for coordinates in single precision.
const COINCIDENT: f64 = 1e-4;
/// The least cosine between faces that are parallel.
const PARALLEL: f64 = 0.99;
/// No usual wall contains this direction, so it tells a pane's front from its back, and sorts faces apart.
const SKEW: DVec3 = DVec3::new(0.739, 0.523, 0.425);

/// An object's mesh, and its copies.
#[derive(Clone, Debug)]
struct Shape {
    object: Id<Object>,
    mesh: Arc<Mesh>,
    transforms: Vec<DAffine3>,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
            && Arc::ptr_eq(&self.mesh, &other.mesh)
            && self.transforms == other.transforms
    }
}

/// Reduces each pane of window glass to one sheet. It keeps its results, so that unchanged panes keep their meshes.
#[derive(Debug, Default)]
pub struct Sheets {
    /// The scene that was last given, and the slots of its objects that are glazing.
    seen: Scene,
    panes: BTreeSet<usize>,
    /// For each material of glazing, its objects.
    given: Vec<Vec<Shape>>,
    reduced: Vec<Shape>,
}

impl Sheets {
    /// Leaves one sheet of each pane of window glass in `scene`.
    pub fn reduce(&mut self, scene: &mut Scene) {
        self.find_panes(scene);
        let mut given = BTreeMap::<_, Vec<_>>::new();
        for drawable in self.panes.iter().filter_map(|&slot| scene.drawable(scene.objects.at(slot)?.0)) {
            let Object { mesh, material, transforms, .. } = drawable.object;
            let shape = |mesh: &Arc<Mesh>| Shape {
                object: drawable.id,
                mesh: mesh.clone(),
                transforms: transforms.clone(),
            };
            given.entry(material.index()).or_default().extend(scene.meshes.shared(*mesh).map(shape));
        }
        let given: Vec<_> = given.into_values().collect();
        if given != self.given {
            self.reduced = given.iter().flat_map(|shapes| reduced(shapes)).collect();
            self.given = given;
        }
        for Shape { object, mesh, transforms } in &self.reduced {
            let mesh = (!transforms.is_empty()).then(|| scene.meshes.add_shared(mesh.clone()));
            let Some(object) = scene.objects.get_mut(*object) else { continue };
            (object.mesh, object.transforms, object.facing) =
                (mesh.unwrap_or(object.mesh), transforms.clone(), Vec::new());
        }
    }

    /// Looks only at the objects that have changed, unless other materials are glazing.
    fn find_panes(&mut self, scene: &Scene) {
        let mut old = std::mem::replace(&mut self.seen, scene.clone());
        let glazing_at = |scene: &Scene, slot| {
            scene.materials.at(slot).filter(|(_, material)| material.extensions.is_pane).map(|(id, _)| id)
        };
        if scene
            .materials
            .changed_slots(&old.materials)
            .any(|slot| glazing_at(scene, slot) != glazing_at(&old, slot))
        {
            (old.objects, self.panes) = Default::default();
        }
        for slot in scene.objects.changed_slots(&old.objects) {
            let material =
                scene.objects.at(slot).and_then(|(_, object)| scene.materials.get(object.material));
            if material.is_some_and(|material| material.extensions.is_pane) {
                self.panes.insert(slot);
            } else {
                self.panes.remove(&slot);
            }
        }
    }
}

/// A triangle in world space.
struct Face {
    /// The places of its shape and its copy.
    owner: [usize; 2],
    corners: [DVec3; 3],
    /// Towards the pane's front.
    normal: DVec3,
    /// Its smallest altitude.
    width: f64,
    /// The convex parts of it that no other face covers, unless that is all of it.
    rest: Option<Vec<Vec<DVec3>>>,
}

impl Face {
    fn new(owner: [usize; 2], corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        let across = (b - a).cross(c - a);
        let width = across.length() / a.distance(b).max(b.distance(c)).max(c.distance(a));
        let normal = across.try_normalize()? * across.dot(SKEW).signum();
        Some(Self { owner, corners, normal, width, rest: None })
    }

    fn span(&self, direction: DVec3) -> [f64; 2] {
        let [a, b, c] = self.corners.map(|corner| corner.dot(direction));
        [a.min(b).min(c), a.max(b).max(c)]
    }

    /// How far `other` lies in front of it.
    fn gap_to(&self, other: &Self) -> f64 {
        let middle = |face: &Self| face.corners.iter().sum::<DVec3>() / 3.0;
        (middle(other) - middle(self)).dot((self.normal + other.normal).normalize())
    }

    /// Takes away what lies straight behind a triangle, and tells whether anything did.
    fn cut_by(&mut self, cover @ [a, b, c]: [DVec3; 3]) -> bool {
        let (normal, mut has_lost, mut rest) = ((b - a).cross(c - a), false, Vec::new());
        for part in self.rest.clone().unwrap_or_else(|| vec![self.corners.into()]) {
            let (mut covered, mut outside) = (part.clone(), Vec::new());
            for side in 0..3 {
                let (from, to) = (cover[side], cover[(side + 1) % 3]);
                let outward = (to - from).cross(normal).normalize();
                let beyond = |point: DVec3| (point - from).dot(outward);
                outside.push(clipped(&covered, beyond));
                covered = clipped(&covered, |point| -beyond(point));
            }
            has_lost |= !is_sliver(&covered);
            rest.extend(if is_sliver(&covered) { vec![part] } else { outside });
        }
        if has_lost {
            rest.retain(|part| !is_sliver(part));
            self.rest = Some(rest);
        }
        has_lost
    }
}

/// The part of a convex polygon where `level` is not negative.
fn clipped(polygon: &[DVec3], level: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let corners = edges.flat_map(|(&from, &to)| {
        let (start, end) = (level(from), level(to));
        [(start >= 0.0).then_some(from), (start * end < 0.0).then(|| from.lerp(to, start / (start - end)))]
    });
    corners.flatten().collect()
}

fn fan(polygon: &[DVec3]) -> impl Iterator<Item = [DVec3; 3]> {
    polygon.windows(2).skip(1).map(|edge| [polygon[0], edge[0], edge[1]])
}

fn is_sliver(polygon: &[DVec3]) -> bool {
    let area: f64 = fan(polygon).map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum();
    area <= COINCIDENT * polygon.windows(2).map(|edge| edge[0].distance(edge[1])).sum::<f64>()
}

/// Cuts away each face that another of its pane lies in front of, and then the rims that joined the two.
fn keep_fronts(faces: &mut [Face]) {
    let mut order: Vec<_> = faces.iter().map(|face| face.span(SKEW)).zip(0..).collect();
    order.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let mut backs = FxHashMap::default();
    let key = |corner: DVec3| corner.to_array().map(f64::to_bits);
    for (place, &([_, end], one)) in order.iter().enumerate() {
        for &(_, other) in order[place + 1..].iter().take_while(|([start, _], _)| *start <= end + PANE_DEPTH)
        {
            let (first, second): (&Face, &Face) = (&faces[one], &faces[other]);
            let is_near = |axis: &DVec3| {
                let ([low, high], [start, end]) = (first.span(*axis), second.span(*axis));
                start <= high + PANE_DEPTH && low <= end + PANE_DEPTH
            };
            if first.normal.dot(second.normal) < PARALLEL || !DVec3::AXES.iter().all(is_near) {
                continue;
            }
            let gap = first.gap_to(second);
            let is_behind = if gap.abs() < COINCIDENT { one > other } else { gap > 0.0 };
            let (back, front) = if is_behind { (one, other) } else { (other, one) };
            let cover = faces[front].corners;
            if gap.abs() <= PANE_DEPTH + COINCIDENT
                && faces[back].cut_by(cover)
                && faces[back].width > PANE_DEPTH
            {
                backs.extend(faces[back].corners.map(|corner| (key(corner), faces[back].normal)));
            }
        }
    }
    for face in faces {
        let is_rim_of = |&normal: &DVec3| {
            let [low, high] = face.span(normal);
            face.normal.dot(normal).abs() < 0.5 && high - low <= PANE_DEPTH + COINCIDENT
        };
        if face.corners.iter().filter_map(|&corner| backs.get(&key(corner))).any(is_rim_of) {
            face.rest = Some(Vec::new());
        }
    }
}

/// Those of one material's shapes that change.
fn reduced(shapes: &[Shape]) -> Vec<Shape> {
    let mut faces = Vec::new();
    for (place, Shape { mesh, transforms, .. }) in shapes.iter().enumerate() {
        for (copy, transform) in transforms.iter().enumerate() {
            let corner = |index: u32| transform.transform_point3(mesh.positions()[index as usize].as_dvec3());
            faces.extend(
                mesh.triangles().iter().filter_map(|triangle| Face::new([place, copy], triangle.map(corner))),
            );
        }
    }
    keep_fronts(&mut faces);
    let by_shape = faces.chunk_by(|a, b| a.owner[0] == b.owner[0]);
    let changed = by_shape.filter(|faces| faces.iter().any(|face| face.rest.is_some()));
    changed.filter_map(|faces| rebuilt(&shapes[faces[0].owner[0]], faces)).collect()
}

/// Its copies still share a mesh if the same is left of each. Otherwise they become one.
fn rebuilt(shape: &Shape, faces: &[Face]) -> Option<Shape> {
    let corners_in = |faces: &[Face], copy: usize| -> Vec<Vec3> {
        let parts =
            faces.iter().flat_map(|face| face.rest.clone().unwrap_or_else(|| vec![face.corners.into()]));
        let local = shape.transforms[copy].inverse();
        let corners = parts.flat_map(|part| fan(&part).flatten().collect::<Vec<_>>());
        corners.map(|corner| local.transform_point3(corner).as_vec3()).collect()
    };
    let copies: Vec<_> =
        faces.chunk_by(|a, b| a.owner == b.owner).map(|own| corners_in(own, own[0].owner[1])).collect();
    let is_like_first = |copy: &Vec<Vec3>| {
        copy.len() == copies[0].len()
            && copy.iter().zip(&copies[0]).all(|(a, b)| a.abs_diff_eq(*b, COINCIDENT as f32))
    };
    let first = faces[0].owner[1];
    let (positions, mut transforms) = if copies.iter().all(is_like_first) {
        (copies[0].clone(), shape.transforms.clone())
    } else {
        (corners_in(faces, first), vec![shape.transforms[first]])
    };
    transforms.retain(|_| !positions.is_empty());
    let triangles =
        (0..positions.len() as u32).step_by(3).map(|index| [index, index + 1, index + 2]).collect();
    Some(Shape { object: shape.object, mesh: Mesh::new(positions, triangles).ok()?.into(), transforms })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::builtin::shapes;

    /// The area that is left of boxes with these half sizes, at these places along Z.
    fn area_left(boxes: &[([f32; 3], f64)]) -> f64 {
        let mut scene = Scene::default();
        let glass = scene.materials.add(crate::scene::Material::glazing(Vec3::splat(0.7)));
        for &(half, depth) in boxes {
            let place = DAffine3::from_rotation_y(0.4) * DAffine3::from_translation(DVec3::Z * depth);
            scene.objects.add(Object::new(scene.meshes.add(shapes::cuboid(half.into())), glass, place));
        }
        Sheets::default().reduce(&mut scene);
        let areas = scene.drawables().flat_map(|drawable| {
            let corners =
                move |triangle: &[u32; 3]| triangle.map(|index| drawable.mesh.positions()[index as usize]);
            let copies = drawable.object.transforms.len() as f32;
            drawable
                .mesh
                .triangles()
                .iter()
                .map(corners)
                .map(move |[a, b, c]| 0.5 * copies * (b - a).cross(c - a).length())
        });
        areas.sum::<f32>().into()
    }

    #[test]
    fn it_follows_objects_and_materials_that_become_glazing_or_cease_to_be() {
        let (mut scene, mut sheets) = (Scene::default(), Sheets::default());
        let glazing = || crate::scene::Material::glazing(Vec3::splat(0.7));
        let [glass, other] = [glazing(), Default::default()].map(|material| scene.materials.add(material));
        let solid = scene.meshes.add(shapes::cuboid(Vec3::new(1.0, 0.5, 0.012)));
        let object = scene.objects.add(Object::new(solid, other, DAffine3::IDENTITY));
        let mut triangles = |scene: &Scene| {
            let mut reduced = scene.clone();
            sheets.reduce(&mut reduced);
            reduced.drawable(object).unwrap().mesh.triangles().len()
        };
        assert_eq!(triangles(&scene), 12);
        scene.objects.get_mut(object).unwrap().material = glass;
        assert_eq!(triangles(&scene), 2);
        scene.materials.replace(glass, Default::default());
        assert_eq!(triangles(&scene), 12);
        scene.materials.replace(glass, glazing());
        assert_eq!(triangles(&scene), 2);
        scene.objects.get_mut(object).unwrap().material = other;
        assert_eq!(triangles(&scene), 12);
    }

    #[test]
    fn a_solid_or_several_sheets_become_one_sheet_and_two_windows_stay_two() {
        let (solid, sheet) = ([1.0, 0.5, 0.012], [1.0, 0.5, 0.0]);
        for (boxes, area) in [
            (&[(solid, 0.0)][..], 2.0),
            (&[(sheet, 0.0), (sheet, 0.016), (sheet, 0.032)], 2.0),
            (&[(solid, 0.0), ([0.9, 0.4, 0.003], 0.04)], 2.0),
            (&[(solid, 0.0), (solid, 0.5)], 4.0),
        ] {
            assert!((area_left(boxes) - area).abs() < 1e-3, "{boxes:?}: {}", area_left(boxes));
        }
    }
}
