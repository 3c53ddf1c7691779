//! Finds the part of a scene that deserves the fine voxels.

use std::cmp::Reverse;

use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::scene::{Bounds, Drawable, Scene};

/// Geometry is set apart from the rest of the scene when that is this many times as wide…
const FAR: f64 = 16.0;
/// …or this many times, if the rest is only a flat ground.
const FAR_GROUND: f64 = 3.0;
/// Geometry is astray when it is this many times further away than the nearer half of the triangles is wide.
const ASTRAY: f64 = 4096.0;
/// The most triangles that are examined to find the dense part of a scene.
const SAMPLE: u64 = 200_000;
/// An object with fewer triangles than this, in all its copies, is plain.
const PLAIN: usize = 256;
/// The heart of a scene has at least these shares of its detail and of its area. The second keeps
/// a finely modelled ornament from being taken for the room that it stands in.
const HEART_DETAIL: f64 = 3.0 / 4.0;
const HEART_AREA: f64 = 1.0 / 3.0;

/// A triangle, which also stands for those that were passed over.
#[derive(Clone, Copy)]
struct Sample {
    bounds: Bounds,
    area: f64,
    /// The root of the area: both many triangles and large ones count for more.
    detail: f64,
}

pub fn side(bounds: Bounds) -> f64 {
    bounds.size().max_element()
}

fn around<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Bounds {
    samples.into_iter().map(|sample| sample.bounds).fold(Bounds::EMPTY, Bounds::union)
}

/// The box around the scene's detail, if that is much smaller than the `whole`.
pub fn dense_part(scene: &Scene, whole: Bounds) -> Option<Bounds> {
    let mut samples = Vec::new();
    for_each_sample(scene, |sample| samples.push(sample));
    let Some(near) = without_astray(&mut samples) else { return dense_part_of(samples, whole) };
    dense_part_of(samples, near).or(Some(near))
}

/// Drops whatever lies so far beyond most of the triangles that it can only be there by mistake. If there is any such,
/// this gives the box around the rest.
fn without_astray(samples: &mut Vec<Sample>) -> Option<Bounds> {
    let half = samples.len().checked_sub(1)?.div_ceil(2);
    let middle = [0, 1, 2].map(|axis| {
        let mut along = Vec::from_iter(samples.iter().map(|sample| sample.bounds.center()[axis]));
        *along.select_nth_unstable_by(half, f64::total_cmp).1
    });
    let distance = |sample: &Sample| sample.bounds.distance(Bounds::at(middle.into()));
    let mut distances = Vec::from_iter(samples.iter().map(distance));
    let median = *distances.select_nth_unstable_by(half, f64::total_cmp).1;
    let size = side(around(samples.iter().filter(|sample| distance(sample) <= median)));
    let (count, reach) = (samples.len(), ASTRAY * size);
    samples.retain(|sample| size == 0.0 || distance(sample) <= reach);
    (samples.len() < count).then(|| around(&*samples))
}

fn dense_part_of(mut samples: Vec<Sample>, whole: Bounds) -> Option<Bounds> {
    let is_huge = |sample: &Sample| side(sample.bounds) > side(whole) / 4.0;
    let huge = around(samples.iter().filter(|sample| is_huge(sample)));
    samples.retain(|sample| !is_huge(sample));
    let is_ground = !huge.is_empty() && huge.size().min_element() < 0.05 * side(whole);
    let stands_apart = |part: Bounds, far: f64, rest: Bounds| {
        (!part.is_empty() && side(part) > 0.0 && side(part) * far < side(rest)).then_some(part)
    };
    let detail = stands_apart(around(&samples), if is_ground { FAR_GROUND } else { FAR }, whole);
    let dense = stands_apart(without_strays(&samples), FAR, detail.unwrap_or(whole)).or(detail)?;
    samples.retain(|sample| dense.union(sample.bounds) == dense);
    let dense = heart(samples, side(whole)).unwrap_or(dense);
    // A little of the surroundings comes along: most of the light from outside bounces there.
    let apron = 0.05 * side(dense);
    Some(Bounds { min: dense.min - apron, max: dense.max + apron })
}

fn for_each_sample(scene: &Scene, mut visit: impl FnMut(Sample)) {
    let stride = scene.triangle_count().div_ceil(SAMPLE).max(1) as usize;
    // The widest of the plain objects are read whole: they are the walls and floors that set the bounds.
    let triangles = |drawable: &Drawable| drawable.mesh.triangles().len() * drawable.object.transforms.len();
    let mut plain = Vec::from_iter(scene.drawables().filter(|drawable| triangles(drawable) < PLAIN));
    plain.sort_by_cached_key(|drawable| Reverse(side(drawable.bounds()).max(0.0).to_bits()));
    let mut read = 0;
    let is_afforded = |drawable: &&Drawable| {
        read += triangles(drawable) as u64;
        read <= SAMPLE
    };
    let read_in_full = FxHashSet::from_iter(plain.iter().take_while(is_afforded).map(|drawable| drawable.id));
    for drawable in scene.drawables() {
        let (mesh, transforms) = (drawable.mesh, &drawable.object.transforms);
        let count = mesh.triangles().len();
        let stride =
            if read_in_full.contains(&drawable.id) { 1 } else { stride.min(triangles(&drawable)).max(1) };
        for number in (0..count * transforms.len()).step_by(stride) {
            let place =
                |i: u32| transforms[number / count].transform_point3(mesh.positions()[i as usize].as_dvec3());
            let [i, j, k] = mesh.triangles()[number % count];
            let [a, b, c] = [place(i), place(j), place(k)];
            let (area, weight) = ((b - a).cross(c - a).length() * 0.5, stride as f64);
            let bounds = Bounds { min: a.min(b).min(c), max: a.max(b).max(c) };
            visit(Sample { bounds, area: area * weight, detail: area.sqrt() * weight });
        }
    }
}

/// The box around the middle 96% of the triangles along each axis, and those near it.
fn without_strays(samples: &[Sample]) -> Bounds {
    if samples.is_empty() {
        return Bounds::EMPTY;
    }
    let mut core = Bounds::EMPTY;
    for axis in 0..3 {
        let mut along: Vec<f64> = samples.iter().map(|sample| sample.bounds.center()[axis]).collect();
        let (strays, last) = (along.len() / 50, along.len() - 1);
        core.min[axis] = *along.select_nth_unstable_by(strays, f64::total_cmp).1;
        core.max[axis] = *along.select_nth_unstable_by(last - strays, f64::total_cmp).1;
    }
    let near = Bounds { min: core.min - side(core), max: core.max + side(core) };
    core.union(around(samples.iter().filter(|sample| near.union(sample.bounds) == near)))
}

/// The box, grown from the middle of the detail, that gives it the smallest voxels in the geometric
/// mean, when whatever is left out gets those of a cube `outer_side` wide. It leaves out thin
/// wings, such as the corridor beside a furnished room.
fn heart(mut samples: Vec<Sample>, outer_side: f64) -> Option<Bounds> {
    let (all_detail, all_area) = samples
        .iter()
        .fold((0.0, 0.0), |(detail, area), sample| (detail + sample.detail, area + sample.area));
    let middle =
        samples.iter().map(|sample| sample.bounds.center() * sample.detail).sum::<DVec3>() / all_detail;
    // The bits of positive numbers sort as the numbers do.
    samples.sort_by_cached_key(|sample| {
        (sample.bounds.max - middle).max(middle - sample.bounds.min).max_element().to_bits()
    });
    let (mut bounds, mut detail, mut area) = (Bounds::EMPTY, 0.0, 0.0);
    let gains = samples.iter().filter_map(|sample| {
        (bounds, detail, area) = (bounds.union(sample.bounds), detail + sample.detail, area + sample.area);
        let is_enough = detail > HEART_DETAIL * all_detail && area > HEART_AREA * all_area;
        is_enough.then(|| (detail * (outer_side / side(bounds)).ln(), bounds))
    });
    gains.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bounds)| bounds)
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec3};

    use super::*;
    use crate::scene::{Material, Object, builtin::shapes};

    #[test]
    fn many_plain_objects_are_sampled_sparsely_but_for_the_widest() {
        let mut scene = Scene::default();
        let (mesh, material) =
            (scene.meshes.add(shapes::sphere(0.1, 8)), scene.materials.add(Material::default()));
        (0..8000).for_each(|_| _ = scene.objects.add(Object::new(mesh, material, DAffine3::IDENTITY)));
        scene.add(shapes::cuboid(Vec3::splat(5.0)), Material::default(), DAffine3::IDENTITY);
        let (mut count, mut walls) = (0, 0);
        for_each_sample(&scene, |sample| {
            (count, walls) = (count + 1, walls + u32::from(side(sample.bounds) > 1.0))
        });
        assert!(
            scene.triangle_count() > 8 * SAMPLE && count <= 2 * SAMPLE && walls == 12,
            "{count} and {walls}"
        );
    }
}
