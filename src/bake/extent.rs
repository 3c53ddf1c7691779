//! How large a scene is, and so how large its texels are.

use rayon::prelude::*;

use super::{
    error::BakeError,
    obstacles::{Group, Obstacles, Sides},
    settings::BakeSettings,
};
use crate::scene::Bounds;

/// A scene of one square metre would get this many texels. Their number grows with the root of the area, since
/// larger scenes are seen from further away.
const TEXELS: f64 = 6000.0;
/// The least and the most that this rule gives.
const USUAL_TEXELS: [f64; 2] = [32e3, 4e6];
/// Each quality preset multiplies that number.
const MORE_TEXELS: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
/// This many take about 5 GB while they are baked.
const MOST_TEXELS: f64 = 32e6;
/// A ground is a flat object that is this many times as wide as all that stands on it.
const VAST: f64 = 4.0;
/// An object is flat if its height is less than this share of its width.
const FLAT: f64 = 0.02;
const MOST_GROUNDS: usize = 8;

pub struct Extent {
    /// Around all but the grounds.
    pub core: Bounds,
    /// The instances that are grounds. Their texels grow with the distance from the core.
    pub grounds: Vec<usize>,
    /// The side of a texel.
    pub texel: f64,
    /// About how many texels there will be.
    pub texels: f64,
}

impl Extent {
    pub fn of(obstacles: &Obstacles, settings: &BakeSettings) -> Result<Self, BakeError> {
        let instances = obstacles.world.instances.iter().enumerate();
        let mut boxes =
            Vec::from_iter(instances.map(|(number, copy)| {
                (number, copy.drawable.mesh.bounds().transformed(&copy.world_from_mesh))
            }));
        let width = |bounds: Bounds| bounds.size().max_element();
        boxes.sort_by(|a, b| width(b.1).total_cmp(&width(a.1)));
        let beyond = |count: usize| {
            boxes[count..].iter().map(|&(_, bounds)| bounds).fold(Bounds::EMPTY, Bounds::union)
        };
        let flats = boxes.iter().take_while(|&&(_, bounds)| bounds.size().y < FLAT * width(bounds)).count();
        let most = flats.min(MOST_GROUNDS).min(boxes.len().saturating_sub(1));
        let is_vast = |&count: &usize| {
            width(beyond(count)) > 0.0 && width(boxes[count - 1].1) > VAST * width(beyond(count))
        };
        let count = (1..=most).find(is_vast).unwrap_or(0);
        let (core, grounds) =
            (beyond(count), Vec::from_iter(boxes[..count].iter().map(|&(number, _)| number)));

        let area_of = |group: &Group, instance: usize| {
            let sides = |triangle| if group.sides_of(triangle) == Sides::Both { 2.0 } else { 1.0 };
            let triangles = 0..group.drawable.mesh.triangles().len();
            let area: f64 = triangles
                .map(|number| sides(number) * obstacles.area_vector(instance, number).length())
                .sum();
            let is_graded = grounds.contains(&instance) && group.instances.len() == 1;
            if is_graded { area.min(sides(0) * (3.0 * width(core)).powi(2)) } else { area }
        };
        let mapped = obstacles.groups.par_iter().filter(|group| group.is_mapped());
        let areas: Vec<f64> = mapped
            .flat_map(|group| group.instances.par_iter().map(|&instance| area_of(group, instance)))
            .collect();
        let area = Some(areas.iter().sum::<f64>()).filter(|area| area.is_normal()).unwrap_or(1.0);
        let usual = (TEXELS * area.sqrt()).clamp(USUAL_TEXELS[0], USUAL_TEXELS[1])
            * MORE_TEXELS[settings.voxels.quality as usize];
        let texel = settings.maps.density.map_or((area / usual).sqrt(), |density| f64::from(density).recip());
        let texels = area / (texel * texel);
        if texels > MOST_TEXELS {
            return Err(BakeError::TooLarge(format!(
                "that density takes {:.3e} texels, and the limit is {MOST_TEXELS}; it may be up to {:.3}",
                texels,
                0.999 * (MOST_TEXELS / area).sqrt()
            )));
        }
        Ok(Self { core, grounds, texel, texels })
    }
}
