//! Which texels are neighbours in the open, and which have something between them or over them.

use rayon::prelude::*;

use super::{
    geometry::Components,
    obstacles::Obstacles,
    texels::{Texel, Texels},
};

/// Neighbours on a map are neighbours in the world if they are less than this many texels apart there, and the cosine
/// between their normals is above `LEAST_COSINE`.
const FARTHEST: f64 = 4.0;
const LEAST_COSINE: f32 = 0.6;
/// What lies within this many texels over a texel hides it, as a rug does.
const COVER: f64 = 0.25;

/// The search for hidden texels goes this many steps in from a solid's edge. Deeper ones never show, nor fill one that does.
const DEPTH: usize = 3;
/// A strip that a wall cuts off from its surface is narrow if it reaches no more than this many steps beyond its first texel.
const NARROW: usize = 3;

pub struct Links {
    /// Texels whose light may be mixed, by their places in the list.
    pub pairs: Vec<[u32; 2]>,
    /// Each 2 × 2 block of texels that something passes through.
    pub divided: Vec<[Option<usize>; 4]>,
    /// For each texel, whether it lies under or inside something. Its own light would show as a dark rim.
    pub is_hidden: Vec<bool>,
}

/// Whether nothing stands between two texels, if they are neighbours at all.
pub fn is_open(obstacles: &Obstacles, a: &Texel, b: &Texel) -> Option<bool> {
    let distance = a.position.distance(b.position);
    (distance < FARTHEST * f64::from(a.size.max(b.size)) && a.normal.dot(b.normal) > LEAST_COSINE).then(
        || {
            // High enough to clear a ridge between them.
            let lift = 0.5 * distance * f64::from(a.face.distance(b.face));
            let [from, to] = [a, b].map(|texel| texel.position + texel.face.as_dvec3() * lift);
            obstacles.is_clear(from, to)
        },
    )
}

/// For each texel, whether it hangs together by the `pairs` with one that is further than `NARROW` from all those that
/// are `near_walls`.
fn broad_texels(mut near_walls: Vec<bool>, pairs: &[[u32; 2]]) -> Vec<bool> {
    let count = near_walls.len();
    for _ in 0..NARROW {
        let before = near_walls.clone();
        for [a, b] in pairs.iter().map(|pair| pair.map(|texel| texel as usize)) {
            near_walls[a] |= before[b];
            near_walls[b] |= before[a];
        }
    }
    let (mut components, mut is_broad) = (Components::new(count), vec![false; count]);
    pairs.iter().for_each(|&[a, b]| components.join(a, b));
    let roots = components.roots();
    roots.iter().zip(near_walls).for_each(|(&root, is_near)| is_broad[root as usize] |= !is_near);
    roots.iter().map(|&root| is_broad[root as usize]).collect()
}

impl Links {
    pub fn new(texels: &Texels, obstacles: &Obstacles) -> Self {
        let (list, width) = (&texels.list, texels.size.x as usize);
        let found = list.par_iter().enumerate().flat_map_iter(|(own, texel)| {
            [[1, width], [width, 1]].into_iter().filter_map(move |[along, across]| {
                let other = texels.in_slot(texel.slot as usize + along)?;
                Some(([own as u32, other as u32], across, is_open(obstacles, texel, &list[other])?))
            })
        });
        let (open, blocked): (Vec<_>, Vec<_>) = found.partition(|&(_, _, is_open)| is_open);
        let corners = blocked.into_iter().flat_map(|([own, _], across, _)| {
            let slot = list[own as usize].slot as usize;
            [slot, slot.saturating_sub(across)]
        });
        let mut corners = Vec::from_iter(corners);
        corners.sort_unstable();
        corners.dedup();
        let divided = Vec::from_iter(
            corners.into_iter().map(|slot| [0, 1, width, width + 1].map(|step| texels.in_slot(slot + step))),
        );

        let mut is_suspect = vec![false; list.len()];
        divided.iter().flatten().flatten().for_each(|&texel| is_suspect[texel] = true);
        let pairs = Vec::from_iter(open.into_iter().map(|(pair, ..)| pair));
        let is_broad = broad_texels(is_suspect.clone(), &pairs);
        let mut is_hidden: Vec<_> = (list.par_iter().zip(is_broad))
            .map(|(&Texel { position, face, size, .. }, is_broad)| {
                // Modellers push a vault or a ledge a little way through its wall, into a cavity that may be as large as a room.
                !obstacles.is_clear(position, position + face.as_dvec3() * (COVER * f64::from(size)))
                    || (!is_broad && obstacles.is_behind_walls(position, face))
            })
            .collect();
        let mut is_judged = is_hidden.clone();
        for _ in 0..=DEPTH {
            let suspects = (0..list.len()).into_par_iter().filter(|&own| is_suspect[own] && !is_judged[own]);
            let verdicts = suspects.map(|own| {
                let Texel { position, face, size, .. } = list[own];
                (own, obstacles.hides(position, face, size.into()))
            });
            for (own, hides) in verdicts.collect::<Vec<_>>() {
                (is_hidden[own], is_judged[own]) = (hides, true);
            }
            for [a, b] in pairs.iter().map(|pair| pair.map(|texel| texel as usize)) {
                is_suspect[a] |= is_hidden[b];
                is_suspect[b] |= is_hidden[a];
            }
        }
        let pairs = pairs.into_iter().filter(|&[a, b]| is_hidden[a as usize] == is_hidden[b as usize]);
        Self { pairs: pairs.collect(), divided, is_hidden }
    }
}
