//! A file's mesh may have many sets of texture coordinates, and ours has two.

use super::import::Import;

/// Sets 0 and 1, unless a material leaves one of them unused and wants a later one. `wanted` has the set of
/// each of its textures, the most important first.
pub fn choose(wanted: impl Iterator<Item = u32>, import: &mut Import) -> [u32; 2] {
    let wanted: Vec<u32> = wanted.collect();
    let mut sets = [0, 1];
    for set in &wanted {
        if !sets.contains(set) {
            match sets.iter_mut().rfind(|held| !wanted.contains(held)) {
                Some(free) => *free = *set,
                None => import.warn(
                    "a material uses over two sets of texture coordinates; the first stands in for the rest",
                ),
            }
        }
    }
    sets
}
