//! A place's weather for each hour of a year.

use std::f64::consts::TAU;

use super::{
    perez::{Irradiance, PerezSky},
    site::{Moment, Site, SunPlace},
    sky::{Day, Weather},
};

/// A year of weather at one place, hour by hour.
#[derive(Clone)]
pub struct Climate {
    /// What its file calls the place.
    pub name: String,
    /// The place. Its time gives the place's standard zone, and a year that is a leap year if the weather's is.
    pub site: Site,
    /// From the hour that begins the year. There are 8,760, or with a 29 February, 8,784.
    pub(super) hours: Vec<Irradiance>,
    /// The hours by day for which the file had no values, and which have those of a day nearby.
    pub filled_hours: usize,
}

/// A year with no light.
impl Default for Climate {
    fn default() -> Self {
        let hours = vec![Irradiance::default(); 24 * 365];
        Self { name: String::new(), site: Site::default(), hours, filled_hours: 0 }
    }
}

impl std::fmt::Debug for Climate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Climate({})", self.name)
    }
}

impl Climate {
    pub(crate) fn hour_count(&self) -> usize {
        self.hours.len()
    }

    /// The date of a day, counted from 0.
    pub fn date(&self, day: usize) -> Moment {
        self.site.time.with_day_of_year(day as u16 + 1)
    }

    /// In the middle of an hour of the year. A typical year is no year of the calendar, so this follows the formulas of
    /// the IES Lighting Handbook, which know only the day's number. Radiance and the tools built on it do the same.
    pub(super) fn sun_in(&self, hour: usize) -> SunPlace {
        let wave = |start: f64, days: f64| (TAU * ((hour / 24 + 1) as f64 - start) / days).sin();
        let (declination, distance) = (0.4093 * wave(81.0, 365.0), 1.0 + 0.0167 * wave(94.0, 365.0));
        let lead = 0.17 * wave(80.0, 186.5) - 0.129 * wave(8.0, 355.0) + self.site.longitude / 15.0;
        let solar_hour = (hour % 24) as f64 + 0.5 + lead - f64::from(self.site.time.zone) / 60.0;
        let (west, noonward) = (TAU * (solar_hour - 12.0) / 24.0).sin_cos();
        let ((poleward, level), (sine, cosine)) =
            (declination.sin_cos(), self.site.latitude.to_radians().sin_cos());
        let (up, north) =
            (sine * poleward + cosine * level * noonward, cosine * poleward - sine * level * noonward);
        let azimuth = (-level * west).atan2(north).to_degrees().rem_euclid(360.0);
        SunPlace { elevation: up.clamp(-1.0, 1.0).asin().to_degrees(), azimuth, distance }
    }

    /// The light in the middle of an hour of the year. After its last hour, the year begins again.
    pub fn day(&self, hour: usize, north: f32) -> Day {
        let hour = hour % self.hours.len();
        let sun = self.sun_in(hour);
        Day { sun, weather: Weather::Recorded, north, recorded: PerezSky::new(sun, self.hours[hour]) }
    }

    /// The sky of the hour that holds this `hour` of a date in any year and zone, around that `sun`.
    pub fn sky_at(&self, date: Moment, hour: f64, sun: SunPlace) -> PerezSky {
        let (month, day) = date.month_and_day();
        let own = |day: u8| self.site.time.with_date(None, month.into(), day.into()).ok();
        let day = own(day).or_else(|| own(day - 1)).map_or(0, |date| date.day_of_year() - 1);
        let hour = 24.0 * f64::from(day) + hour + f64::from(self.site.time.zone - date.zone) / 60.0;
        let place = hour.floor().rem_euclid(self.hours.len() as f64) as usize;
        PerezSky::new(sun, self.hours[place])
    }

    /// What to tell people about hours that its file lacked, if it lacked any.
    pub fn warning(&self) -> Option<String> {
        (self.filled_hours > 0).then(|| {
            format!(
                "the weather lacks {} hours of daylight, which were taken from the nearest days",
                self.filled_hours
            )
        })
    }
}

#[test]
fn the_default_climate_is_a_whole_dark_year_that_begins_again() {
    let climate = Climate::default();
    let [noon, a_year_on] = [12, 8760 + 12].map(|hour| climate.day(hour, 0.0));
    assert!(noon.sun.elevation > 0.0 && noon.sun == a_year_on.sun);
    assert_eq!((climate.hour_count(), noon.sky_lux(), noon.sun_lux()), (8760, 0.0, 0.0));
}
