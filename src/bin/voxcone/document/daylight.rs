//! The daylight's settings, and its weather file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use voxcone::{
    daylight::{Climate, Day, Site, Weather, read_climate},
    io::LoadError,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Daylight {
    pub weather: Weather,
    pub north: f32,
    /// The share of light that the ground reflects.
    pub ground: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<WeatherFile>,
    /// Without one, there is no daylight.
    pub site: Option<Site>,
}

impl Default for Daylight {
    fn default() -> Self {
        Self { weather: Weather::Clear, north: 0.0, ground: 0.2, year: None, site: None }
    }
}

/// A weather file, and its year once that has been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WeatherFile {
    pub path: PathBuf,
    #[serde(skip)]
    pub climate: Arc<Climate>,
}

/// Reading the file again is no edit.
impl PartialEq for WeatherFile {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl WeatherFile {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        Ok(Self { path: path.to_owned(), climate: Arc::new(read_climate(path)?) })
    }
}

impl Daylight {
    /// Takes a weather file with its place and its zone, at the date and the hour that there were.
    pub fn take_year(&mut self, file: WeatherFile) {
        let mut site = file.climate.site;
        if let Some(Site { mut time, .. }) = self.site {
            time.zone = site.time.zone;
            site.time = time;
        }
        (self.site, self.year, self.weather) = (Some(site), Some(file), Weather::Recorded);
    }

    /// Takes the weather file away, and keeps its place.
    pub fn drop_year(&mut self) {
        (self.site, self.year) = (self.place(), None);
        if self.weather == Weather::Recorded {
            self.weather = Weather::Clear;
        }
    }

    /// The site, which a weather file moves to its own place.
    pub fn place(&self) -> Option<Site> {
        let site = self.site?;
        Some(self.year.as_ref().map_or(site, |file| Site { time: site.time, ..file.climate.site }))
    }

    /// At this hour of the site's day.
    pub fn day(&self, hour: f64) -> Option<Day> {
        let site = self.place()?;
        let sun = site.sun_at(hour);
        let recorded = self.year.as_ref().map(|file| file.climate.sky_at(site.time, hour, sun));
        Some(Day { sun, weather: self.weather, north: self.north, recorded: recorded.unwrap_or_default() })
    }
}
