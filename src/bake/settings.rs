//! What can be chosen about a bake.

use std::ops::RangeInclusive;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::error::BakeError;
use crate::gi::{Cones, VoxelSettings};

/// What the lightmaps and the probes hold, and how finely. Lengths are in the scene's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MapSettings {
    /// Whether the lightmaps also hold the first light of lamps and suns.
    pub direct: bool,
    /// Texels along a unit of length. `None` follows the scene's size.
    pub density: Option<f32>,
    /// The most texels along a lightmap's side, within [`Self::SIZES`]. What does not fit goes on further maps.
    pub size: u32,
    /// The mean number of paths from a texel, within [`Self::PATHS`]. `None` follows the quality preset.
    pub paths: Option<u32>,
    /// The distance from one probe to the next. `None` follows the texels.
    pub probe_spacing: Option<f32>,
}

impl MapSettings {
    /// The least and the greatest `size`.
    pub const SIZES: RangeInclusive<u32> = 64..=8192;
    /// The least and the most `paths`.
    pub const PATHS: RangeInclusive<u32> = 32..=16384;
}

impl Default for MapSettings {
    fn default() -> Self {
        Self { direct: false, density: None, size: 2048, paths: None, probe_spacing: None }
    }
}

/// All that a bake depends on, beside its scene.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The lightmaps and the probes.
    pub maps: MapSettings,
    /// Each of these points gets a reflection cubemap. There may be [`Self::MOST_REFLECTIONS`].
    pub reflections: Vec<DVec3>,
    /// The octree that holds the further bounces. Its preset also chooses how many texels and paths there are.
    pub voxels: VoxelSettings,
    /// Only the bounces, the distance and the seed are used.
    pub cones: Cones,
}

impl BakeSettings {
    /// The most reflection cubemaps.
    pub const MOST_REFLECTIONS: usize = 256;

    pub(super) fn paths(&self) -> u32 {
        self.maps.paths.unwrap_or([48, 96, 256, 1024][self.voxels.quality as usize])
    }

    pub(super) fn check(&self) -> Result<(), BakeError> {
        let is_positive =
            |length: Option<f32>| length.is_none_or(|length| length.is_normal() && length > 0.0);
        let rules = [
            (is_positive(self.maps.density), "the density of texels must be above 0"),
            (is_positive(self.maps.probe_spacing), "the spacing of probes must be above 0"),
            (MapSettings::SIZES.contains(&self.maps.size), "a lightmap's size must be from 64 to 8192"),
            (MapSettings::PATHS.contains(&self.paths()), "a texel must have from 32 to 16384 paths"),
            (self.reflections.iter().all(|point| point.is_finite()), "a reflection's point must be finite"),
            (self.reflections.len() <= Self::MOST_REFLECTIONS, "there may be at most 256 reflections"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(BakeError::Setting(rule)))
    }
}
