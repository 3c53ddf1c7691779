//! Faces that are written twice, back to back, once for each side of a sheet.
//!
//! Drawn from both sides, the two would fight for every pixel. So each is made one-sided.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use crate::{
    math::Random,
    scene::{Drawable, Id, Material, Mesh, Object, Scene, SceneError},
};

/// Which of a mesh's triangles have another against their back.
#[derive(Clone, Copy)]
enum Backed {
    None,
    All,
    /// The mesh was split: first the triangles that have no twin, then those that have one.
    Some([Id<Mesh>; 2]),
}

/// An object that is partly backed becomes two. The new objects and materials come last.
pub fn separate(model: &mut Model) -> Result<(), SceneError> {
    let deformed: HashSet<_> = model.animation.deformed_meshes().collect();
    let varied: HashSet<_> = model.variants.choices.iter().map(|choice| choice.object).collect();
    let scene = &mut model.scene;
    let (mut known, mut followers, mut one_sided) = (HashMap::new(), HashMap::new(), Vec::new());
    let mut replaced = HashSet::new();
    for group in placed_together(scene) {
        let meshes: Vec<_> = group.iter().map(|(_, object)| object.mesh).collect();
        if !known.contains_key(&meshes) {
            known.insert(meshes.clone(), sort_triangles(scene, &meshes, &deformed)?);
        }
        for ((id, object), &backed) in group.into_iter().zip(&known[&meshes]) {
            let is_two_sided = scene.materials.get(object.material).is_some_and(|m| m.double_sided);
            match backed {
                _ if !is_two_sided || varied.contains(&id) => {}
                Backed::None => {}
                Backed::All => one_sided.push(id),
                Backed::Some([free, backed]) => {
                    replaced.insert(object.mesh);
                    scene.objects.replace(id, Object { mesh: free, ..object.clone() });
                    let follower = scene.objects.add(Object { mesh: backed, ..object });
                    followers.insert(id, follower);
                    one_sided.push(follower);
                }
            }
        }
    }
    let halves = known.values().flatten().filter_map(|backed| match backed {
        Backed::Some(halves) => Some(*halves),
        _ => None,
    });
    let used: HashSet<_> = scene.objects.iter().map(|(_, object)| object.mesh).collect();
    halves
        .flatten()
        .chain(replaced)
        .filter(|mesh| !used.contains(mesh))
        .for_each(|mesh| scene.meshes.remove(mesh));
    make_one_sided(scene, &one_sided);
    model.animation.share(&followers);
    Ok(())
}

/// The objects that share their transforms, wherever a fight among them could show.
fn placed_together(scene: &Scene) -> Vec<Vec<(Id<Object>, Object)>> {
    let (mut groups, mut places) = (Vec::<Vec<Drawable>>::new(), FxHashMap::default());
    for drawable in scene.drawables().filter(|drawable| !drawable.object.transforms.is_empty()) {
        let numbers = drawable.object.transforms.iter().flat_map(|transform| transform.to_cols_array());
        let key = numbers.fold(0, |hash, number| Random::new(hash ^ (number + 0.0).to_bits()).bits());
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(drawable);
    }
    let is_plain = |Drawable { mesh, material, .. }: &Drawable| {
        mesh.colors().is_empty()
            && material.texture_slots().iter().all(Option::is_none)
            && !material.is_see_through()
            && material.emission.max_element() == 0.0
    };
    groups.retain(|group| {
        let is_uniform = group.iter().all(|d| is_plain(d) && d.object.material == group[0].object.material);
        !is_uniform && group.iter().any(|drawable| drawable.material.double_sided)
    });
    groups.into_iter().map(|group| group.iter().map(|d| (d.id, d.object.clone())).collect()).collect()
}

/// Finds the twins among `meshes`, which share a place, and splits each mesh that is only partly backed.
fn sort_triangles(
    scene: &mut Scene,
    meshes: &[Id<Mesh>],
    deformed: &HashSet<Id<Mesh>>,
) -> Result<Vec<Backed>, SceneError> {
    let prints: Vec<Vec<u64>> =
        meshes.iter().map(|&id| scene.meshes.get(id).map_or(Vec::new(), fingerprints)).collect();
    let twins = twins(&prints);
    let sort = |(&id, prints): (&Id<Mesh>, &Vec<u64>)| {
        let mut is_backed: Vec<bool> = prints.iter().map(|print| twins.contains(print)).collect();
        for (first, print) in pairs(prints).enumerate() {
            if twins.contains(&print) {
                is_backed[first..first + 2].fill(true);
            }
        }
        let is_backed_or_flat = |(&is_backed, &print): (&bool, &u64)| is_backed || print == 0;
        Ok(match scene.meshes.get(id).filter(|_| is_backed.contains(&true)) {
            Some(_) if is_backed.iter().zip(prints).all(is_backed_or_flat) => Backed::All,
            Some(mesh) if !deformed.contains(&id) => {
                let halves = [part(mesh, |t| !is_backed[t])?, part(mesh, |t| is_backed[t])?];
                Backed::Some(halves.map(|half| scene.meshes.add(half)))
            }
            _ => Backed::None,
        })
    };
    meshes.iter().zip(&prints).map(sort).collect()
}

/// Each triangle's signed area, once its corners are hashed to points of a plane modulo 2⁶⁴.
///
/// Turning a triangle over negates its print, and the prints of a quad's two triangles have the same
/// sum along either diagonal.
fn fingerprints(mesh: &Mesh) -> Vec<u64> {
    let point = |index: u32| {
        let [x, y, z] = (mesh.positions()[index as usize] + 0.0).to_array().map(|c| u64::from(c.to_bits()));
        let mut hash = Random::new(Random::new(x << 32 | y).bits() ^ z);
        [hash.bits(), hash.bits()]
    };
    let cross = |a: [u64; 2], b: [u64; 2]| a[0].wrapping_mul(b[1]).wrapping_sub(a[1].wrapping_mul(b[0]));
    let print = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(point);
        cross(a, b).wrapping_add(cross(b, c)).wrapping_add(cross(c, a))
    };
    mesh.triangles().par_iter().with_min_len(1 << 14).map(print).collect()
}

/// The prints of what may be quads.
fn pairs(prints: &[u64]) -> impl Iterator<Item = u64> {
    prints.windows(2).map(|pair| pair[0].wrapping_add(pair[1]))
}

/// The prints, of triangles and of pairs, whose negatives occur too.
fn twins(prints: &[Vec<u64>]) -> FxHashSet<u64> {
    let all = prints.iter().flat_map(|prints| prints.iter().copied().chain(pairs(prints)));
    let mut all: Vec<i64> = all.map(u64::cast_signed).collect();
    all.par_sort_unstable_by_key(|print| print.unsigned_abs());
    let opposed = all.windows(2).filter(|pair| pair[0] != 0 && pair[0] == pair[1].wrapping_neg());
    opposed.flatten().map(|print| print.cast_unsigned()).collect()
}

/// The triangles whose numbers are `wanted`, with only their own vertices.
fn part(mesh: &Mesh, wanted: impl Fn(usize) -> bool) -> Result<Mesh, SceneError> {
    let chosen = mesh.triangles().iter().enumerate().filter(|&(number, _)| wanted(number));
    Ok(mesh.part(chosen.map(|(_, &triangle)| triangle).collect())?.0)
}

/// A material that other objects use too is copied.
fn make_one_sided(scene: &mut Scene, objects: &[Id<Object>]) {
    let chosen: HashSet<_> = objects.iter().collect();
    let others = scene.objects.iter().filter(|(id, _)| !chosen.contains(id));
    let shared: HashSet<_> = others.map(|(_, object)| object.material).collect();
    let mut changed = HashMap::new();
    for &id in objects {
        let Some(object) = scene.objects.get_mut(id) else { continue };
        let Some(material) = scene.materials.get(object.material) else { continue };
        let material = Material { double_sided: false, ..material.clone() };
        let old = object.material;
        object.material = *changed.entry(old).or_insert_with(|| {
            if shared.contains(&old) {
                return scene.materials.add(material);
            }
            scene.materials.replace(old, material);
            old
        });
    }
}
