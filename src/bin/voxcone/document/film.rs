//! What moves in a film besides the models, and how it is written.

use serde::{Deserialize, Serialize};
use voxcone::render::Layer;

/// Whether a sequence's pictures start from the light of those before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Carry {
    /// In a video, but not in numbered pictures.
    #[default]
    Auto,
    /// Always.
    On,
    /// Never: each picture starts cold.
    Off,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilmSettings {
    /// The names of the saved views or cameras that the camera goes through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    pub turntable: bool,
    /// The hours of the day at its start and its end.
    pub hours: Option<[f32; 2]>,
    /// In seconds.
    pub duration: Option<f32>,
    pub ease: bool,
    pub fps: f32,
    pub carry: Carry,
    pub carry_frames: u32,
}

impl Default for FilmSettings {
    fn default() -> Self {
        Self {
            path: Vec::new(),
            turntable: false,
            hours: None,
            duration: None,
            ease: false,
            fps: 30.0,
            carry: Carry::Auto,
            carry_frames: 6,
        }
    }
}

impl FilmSettings {
    /// In seconds, where neither it nor an animation says otherwise.
    pub const USUAL_DURATION: f32 = 8.0;

    pub fn moves_camera(&self) -> bool {
        self.turntable || !self.path.is_empty()
    }

    /// How far its motions have come at this share of its time. Easing takes the first and last fifth
    /// to gather and lose speed.
    pub fn progress(&self, share: f32) -> f64 {
        const RAMP: f64 = 0.2;
        let share = f64::from(share);
        if !self.ease {
            return share;
        }
        let from_end = share.min(1.0 - share).max(0.0);
        let covered =
            if from_end < RAMP { from_end * from_end / (2.0 * RAMP) } else { from_end - 0.5 * RAMP }
                / (1.0 - RAMP);
        if share < 0.5 { covered } else { 1.0 - covered }
    }
}

/// How pictures are written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OutputSettings {
    /// Further layers of an EXR file.
    pub layers: Vec<Layer>,
    /// Whether they show all 360° around the camera.
    pub panorama: bool,
    pub jpeg_quality: u32,
}

impl Default for OutputSettings {
    fn default() -> Self {
        Self { layers: Vec::new(), panorama: false, jpeg_quality: 92 }
    }
}
