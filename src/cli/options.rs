//! The options that `view`, `render`, `info` and `bench` share. Each one that is given replaces a
//! default, or a value from a settings file.

use clap::{Args, ValueEnum};
use glam::{DVec3, UVec2};

use super::values;
use crate::{
    gi::{ConeMode, Cones, Coverage, Quality, VoxelSettings},
    render::{Exposure, Layer, RenderSettings, ToneMap},
    scene::Bounds,
};

/// The size of a picture when nothing else gives one.
pub const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Options {
    /// The picture's or the window's size, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    pub size: Option<UVec2>,

    /// A preset for cones, shadows and bounces [default: medium]
    #[arg(long, value_enum)]
    pub quality: Option<Quality>,

    /// Leaf voxels along the octree's edge: a power of two from 16 to 4096 [default: 256]
    #[arg(long, value_name = "N", help_heading = "Octree", value_parser = resolution, allow_negative_numbers = true)]
    pub resolution: Option<u32>,

    /// What the fine voxels cover; auto may leave out far, sparse geometry [default: auto]
    #[arg(long, value_name = "auto|scene|X0,Y0,Z0,X1,Y1,Z1", help_heading = "Octree")]
    #[arg(value_parser = coverage, allow_hyphen_values = true)]
    pub bounds: Option<Coverage>,

    /// Subdivide this many levels from the top even where they are empty [default: 0]
    #[arg(long, value_name = "N", help_heading = "Octree", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=VoxelSettings::RESOLUTIONS.end().ilog2().into()))]
    pub min_level: Option<u32>,

    /// Refuse an octree that needs more GPU memory than this: MiB, or with a unit such as 1.5GiB
    #[arg(long, value_name = "SIZE", help_heading = "Octree", value_parser = bytes, allow_hyphen_values = true)]
    pub memory_budget: Option<u64>,

    /// The full angle of diffuse cones, from 0 to 90 [default: the preset's]
    #[arg(long, value_name = "DEG", help_heading = "Cones", value_parser = aperture, allow_hyphen_values = true)]
    pub aperture: Option<f32>,

    /// Diffuse cones from each traced pixel in a frame [default: the preset's]
    #[arg(long, value_name = "N", help_heading = "Cones", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=Cones::MAX_COUNT.into()))]
    pub cones: Option<u32>,

    /// Indirect reflections [default: until the light has faded]
    #[arg(long, value_name = "N", help_heading = "Cones", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=Cones::MAX_BOUNCES.into()))]
    pub bounces: Option<u32>,

    /// How diffuse cones are aimed and ended [default: walked]
    #[arg(long, value_enum, value_name = "MODE", help_heading = "Cones")]
    pub cone_mode: Option<ConeMode>,

    /// Whether squares of the screen that one smooth surface fills share their cones [default: on]
    #[arg(long, value_enum, value_name = "on|off", help_heading = "Cones", hide_possible_values = true)]
    pub subdivision: Option<Switch>,

    /// Chooses every sampling pattern [default: 0]
    #[arg(long, value_name = "N", help_heading = "Cones", value_parser = seed, allow_negative_numbers = true)]
    pub seed: Option<u32>,

    /// What to show [default: final]
    #[arg(long, value_enum, help_heading = "Picture")]
    pub layer: Option<Layer>,

    /// What light is multiplied by before tone mapping [default: auto]
    #[arg(long, value_name = "auto|FACTOR", help_heading = "Picture", value_parser = exposure, allow_hyphen_values = true)]
    pub exposure: Option<Exposure>,

    /// Stops added to the exposure [default: 0]
    #[arg(long, value_name = "STOPS", help_heading = "Picture", value_parser = stops, allow_hyphen_values = true)]
    pub compensation: Option<f32>,

    /// How exposed light is fitted to the screen [default: soft]
    #[arg(long, value_enum, value_name = "CURVE", help_heading = "Picture")]
    pub tone_map: Option<ToneMap>,

    /// Draw the squares that share their cones over the picture
    #[arg(long, help_heading = "Picture")]
    pub squares: bool,
}

impl Options {
    /// `--quality` comes first, so the other options override its preset.
    pub fn apply(&self, voxels: &mut VoxelSettings, cones: &mut Cones, render: &mut RenderSettings) {
        fn set<T>(target: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *target = value;
            }
        }
        let preset = self.quality.map(Cones::from);
        set(&mut voxels.quality, self.quality);
        set(&mut voxels.resolution, self.resolution);
        set(&mut voxels.coverage, self.bounds);
        set(&mut voxels.min_level, self.min_level);
        set(&mut voxels.memory_budget, self.memory_budget.map(Some));
        set(&mut cones.aperture, self.aperture.or(preset.as_ref().map(|preset| preset.aperture)));
        set(&mut cones.count, self.cones.or(preset.as_ref().map(|preset| preset.count)));
        set(&mut cones.bounces, self.bounces.map(Some).or(preset.map(|preset| preset.bounces)));
        set(&mut cones.mode, self.cone_mode);
        set(&mut cones.subdivision, self.subdivision.map(|switch| switch == Switch::On));
        set(&mut cones.seed, self.seed);
        set(&mut render.layer, self.layer);
        set(&mut render.exposure, self.exposure);
        set(&mut render.compensation, self.compensation);
        set(&mut render.tone_map, self.tone_map);
        render.squares |= self.squares;
    }
}

/// One that is merely too large is refused later, with the resolution that would fit.
fn resolution(text: &str) -> Result<u32, String> {
    let (least, most) = VoxelSettings::RESOLUTIONS.into_inner();
    let valid = text.parse::<u32>().ok().filter(|&leaves| leaves.is_power_of_two() && leaves >= least);
    valid.ok_or(format!("expected a power of two from {least} to {most}"))
}

fn coverage(text: &str) -> Result<Coverage, String> {
    match text {
        "auto" => Ok(Coverage::Auto),
        "scene" => Ok(Coverage::Scene),
        _ => {
            let corners: [f64; 6] =
                values::numbers(text).map_err(|cause| format!("expected auto, scene or a box: {cause}"))?;
            let bounds = Bounds { min: DVec3::from_slice(&corners), max: DVec3::from_slice(&corners[3..]) };
            if bounds.is_empty() || bounds.size() == DVec3::ZERO {
                return Err("the first corner must lie below the second".into());
            }
            Ok(Coverage::Box(bounds))
        }
    }
}

fn bytes(text: &str) -> Result<u64, String> {
    let amount = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[amount.len()..].to_ascii_lowercase().as_str() {
        "b" => 1,
        "kb" => 1000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "k" | "kib" => 1 << 10,
        "" | "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        _ => return Err("expected a number of MiB, or one with a unit such as KiB, MB or GiB".into()),
    };
    let bytes = values::number(amount)? * f64::from(unit);
    if bytes >= 1.0 { Ok(bytes as u64) } else { Err("the budget must be positive".into()) }
}

fn aperture(text: &str) -> Result<f32, String> {
    let degrees = values::number(text)? as f32;
    if (0.0..=90.0).contains(&degrees) {
        Ok(degrees)
    } else {
        Err("the angle must be from 0 to 90 degrees".into())
    }
}

/// Any whole number, folded into 32 bits.
fn seed(text: &str) -> Result<u32, String> {
    let whole: i128 = text.parse().map_err(|_| "expected a whole number")?;
    Ok(whole.rem_euclid(u32::MAX.into()) as u32)
}

fn exposure(text: &str) -> Result<Exposure, String> {
    if text == "auto" {
        return Ok(Exposure::Auto);
    }
    let factor = values::number(text).ok().map(|factor| factor as f32).filter(|&factor| factor > 0.0);
    factor.map(Exposure::Fixed).ok_or("expected auto or a positive factor".into())
}

fn stops(text: &str) -> Result<f32, String> {
    let stops = values::number(text)? as f32;
    if stops.abs() <= 40.0 { Ok(stops) } else { Err("the stops must be from -40 to 40".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_in_mebibytes_unless_it_has_a_unit() {
        assert_eq!(["64", "1.5GiB", "2 MB", "4k"].map(bytes), [64 << 20, 3 << 29, 2_000_000, 4096].map(Ok));
        assert!(["", "0", "-1", "GiB", "1 litre", "1é"].into_iter().all(|text| bytes(text).is_err()));
    }

    #[test]
    fn a_box_needs_ordered_corners() {
        let bounds = Bounds { min: DVec3::new(-1.0, 0.0, -3.0), max: DVec3::new(1.0, 0.0, 3.0) };
        assert_eq!(coverage("-1,0,-3,1,0,3"), Ok(Coverage::Box(bounds)));
        assert!(
            ["1,0,0,0,1,1", "1,1,1,1,1,1", "0,0,0,1,1", "all"]
                .into_iter()
                .all(|text| coverage(text).is_err())
        );
    }

    #[test]
    fn options_override_the_preset_and_leave_the_rest() {
        let (mut voxels, mut render) = (VoxelSettings::default(), RenderSettings::default());
        let mut cones = Cones { seed: 7, ..Cones::default() };
        let options = Options { quality: Some(Quality::High), aperture: Some(33.0), ..Options::default() };
        options.apply(&mut voxels, &mut cones, &mut render);
        assert_eq!(cones, Cones { seed: 7, aperture: 33.0, ..Quality::High.into() });
        assert_eq!((voxels.quality, render), (Quality::High, RenderSettings::default()));
    }
}
