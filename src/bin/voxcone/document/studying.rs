//! What an opened document asks to be measured.

use voxcone::{
    daylight::Site,
    scene::Scene,
    study::{Declared, Lighting, Places, Study},
};

use super::{contents::Document, opened::Opened, parts::Part, placement::Names};

/// What time a study covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Period {
    Moment,
    /// Without a weather file, it is the moment.
    #[default]
    Year,
}

impl Document {
    /// Whether the user has given any model a scale, and an axis that is up.
    pub fn declared(&self) -> Declared {
        Declared {
            scale: self.placements().any(|place| place.scale.is_some()),
            up: self
                .placements()
                .any(|place| place.up.is_some() || place.rotation.with_y(0.0) != Default::default()),
        }
    }

    /// Whether the two measure one scene in the same way.
    pub fn measures_alike(&self, other: &Self) -> bool {
        (self.grid, self.measuring, &self.voxels, &self.cones)
            == (other.grid, other.measuring, &other.voxels, &other.cones)
    }
}

impl Opened {
    /// `scene` is the one that it shows.
    pub fn study(&self, scene: &Scene, places: Places, period: Period) -> Study {
        let (document, daylight) = (&self.document, &self.document.daylight);
        let lighting = match (
            daylight.year.as_ref().filter(|_| period == Period::Year),
            daylight.place().zip(self.day()),
        ) {
            (Some(file), _) => Lighting::Year(file.climate.clone()),
            (None, Some((site, day))) => {
                Lighting::Day(Site { time: site.time.with_hour(self.hour().unwrap_or(0.0)), ..site }, day)
            }
            (None, None) => Lighting::Own,
        };
        let file = self.file.as_deref().or(document.first_file()).and_then(|path| path.file_name());
        let mut names = Names::default();
        let materials = scene
            .used_materials()
            .map(|(id, material)| (names.take(&material.label(id)), scene.optics(material)));
        Study {
            name: file.unwrap_or_default().to_string_lossy().into(),
            materials: materials.collect(),
            scene: scene.clone(),
            world_from_model: document.placement.transform(),
            declared: document.declared(),
            places,
            lighting,
            north: daylight.north,
            ground: daylight.ground,
            voxels: document.voxels.clone(),
            cones: document.cones.clone(),
            noise: document.measuring.goal(document.voxels.quality),
        }
    }
}
