//! A place on the earth and a time, and where the sun then stands.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use solar_positioning::{Location, RefractionCorrection, SolarPositions, delta_t, time::JulianDate};
use toml::value::{Datetime, Offset};

const DAY_SECONDS: u32 = 86_400;

/// A time on a clock, and that clock's zone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct Moment {
    date: Date,
    /// Since midnight.
    seconds: u32,
    /// Minutes ahead of UTC.
    pub zone: i16,
}

impl Moment {
    /// From the Gregorian calendar's first whole year to the end of the estimates of the earth's slowing.
    const YEARS: RangeInclusive<u16> = 1583..=2999;

    /// The time of day, in hours since midnight.
    pub fn hour(self) -> f64 {
        f64::from(self.seconds) / 3600.0
    }

    /// The same day at another [`hour`](Self::hour).
    pub fn with_hour(self, hour: f64) -> Self {
        Self { seconds: ((hour * 3600.0).round() as u32).min(DAY_SECONDS - 1), ..self }
    }

    /// Each counts from 1.
    pub fn month_and_day(self) -> (u8, u8) {
        (self.date.month() as u8, self.date.day() as u8)
    }

    /// From 1.
    pub fn day_of_year(self) -> u16 {
        self.date.day_of_year() as u16
    }

    /// The same time on another day, of this year unless one is given.
    pub fn with_date(self, year: Option<u16>, month: u16, day: u16) -> Result<Self, String> {
        Ok(Self { date: Self::known_date(year.unwrap_or(self.date.year() as u16), month, day)?, ..self })
    }

    fn known_date(year: u16, month: u16, day: u16) -> Result<Date, String> {
        if !Self::YEARS.contains(&year) {
            return Err(format!("the year must be from {} to {}", Self::YEARS.start(), Self::YEARS.end()));
        }
        let date = || Date::new(year as i16, month.try_into().ok()?, day.try_into().ok()?).ok();
        date().ok_or_else(|| format!("{year} has no such day"))
    }

    /// A day past the year's end gives its last.
    pub fn with_day_of_year(self, day: u16) -> Self {
        let day = day.clamp(1, self.date.days_in_year() as u16) as i16;
        Self { date: self.date.with().day_of_year(day).build().unwrap_or(self.date), ..self }
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const EXAMPLE: &str = "2026-06-21T14:30-07:00";
        let (date, time, offset) = match text.trim().parse() {
            Ok(Datetime { date: Some(date), time: Some(time), offset }) => (date, time, offset),
            _ => return Err(format!("'{text}' is no date and time such as {EXAMPLE}")),
        };
        let zone =
            match offset.ok_or_else(|| format!("'{text}' lacks its offset from UTC, as in {EXAMPLE}"))? {
                Offset::Z => 0,
                Offset::Custom { minutes } => minutes,
            };
        let seconds =
            3600 * u32::from(time.hour) + 60 * u32::from(time.minute) + u32::from(time.second.unwrap_or(0));
        Ok(Self {
            date: Self::known_date(date.year, date.month.into(), date.day.into())?,
            seconds: seconds.min(DAY_SECONDS - 1),
            zone,
        })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { date, seconds, zone } = *self;
        write!(f, "{date}T{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
        if seconds % 60 != 0 {
            write!(f, ":{:02}", seconds % 60)?;
        }
        write!(f, "{}{:02}:{:02}", if zone < 0 { '-' } else { '+' }, zone.abs() / 60, zone.abs() % 60)
    }
}

/// A settings file may give it as a string, or as TOML's own date and time.
impl TryFrom<toml::Value> for Moment {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.to_string()
    }
}

/// A place on the Earth, at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// The local date and time.
    pub time: Moment,
}

/// Greenwich, at noon on a spring equinox.
impl Default for Site {
    fn default() -> Self {
        let time = Moment { date: Date::constant(2026, 3, 21), seconds: DAY_SECONDS / 2, zone: 0 };
        Self { latitude: 51.48, longitude: 0.0, time }
    }
}

/// Where the sun appears, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SunPlace {
    /// Above the horizon.
    pub elevation: f64,
    /// Clockwise from north.
    pub azimuth: f64,
    /// In astronomical units.
    pub distance: f64,
}

impl SunPlace {
    /// The air that its light crosses, over that from the zenith (Kasten and Young, 1989).
    pub fn air_mass(&self) -> f64 {
        let elevation = self.elevation.max(0.0);
        (elevation.to_radians().sin() + 0.50572 * (elevation + 6.07995).powf(-1.6364)).recip()
    }
}

impl Site {
    /// Whether its latitude and longitude are within their ranges.
    pub fn is_on_earth(&self) -> bool {
        self.latitude.abs() <= 90.0 && self.longitude.abs() <= 180.0
    }

    /// At this hour of its day, by the solar position algorithm of Reda and Andreas, with a standard
    /// atmosphere's refraction at sea level. It panics unless the site [is on the earth](Self::is_on_earth).
    pub fn sun_at(&self, hour: f64) -> SunPlace {
        let (year, (month, day)) = (self.time.date.year().into(), self.time.month_and_day());
        let (month, day) = (month.into(), day.into());
        let find = || -> solar_positioning::Result<SunPlace> {
            let lag = delta_t::estimate_from_date(year, month)?;
            let midnight = JulianDate::from_utc(year, month, day, 0, 0, 0.0, lag)?.julian_date();
            let now = JulianDate::new(midnight + (hour - f64::from(self.time.zone) / 60.0) / 24.0, lag)?;
            let positions = SolarPositions::new().for_time_from_julian(now)?;
            let place = Location { latitude: self.latitude, longitude: self.longitude };
            let sun = positions.at(place, 0.0, Some(RefractionCorrection::standard()))?;
            let distance = positions.earth_radius_vector().unwrap_or(1.0);
            Ok(SunPlace { elevation: sun.elevation_angle(), azimuth: sun.azimuth(), distance })
        };
        find().expect("places and dates are checked where they are read")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_the_solstice_the_sun_culminates_by_the_earth_s_tilt_on_either_side_of_the_equator() {
        for (latitude, longitude, zone, elevation, azimuth) in
            [(50.0, 15.0, "+01:00", 63.44, 180.0), (-34.0, -60.0, "-04:00", 32.56, 0.0)]
        {
            let site = Site { latitude, longitude, time: format!("2026-06-21T12:02{zone}").parse().unwrap() };
            let sun = site.sun_at(site.time.hour());
            assert!((sun.elevation - elevation).abs() < 0.05, "{sun:?}");
            assert!((sun.azimuth - azimuth).to_radians().cos() > 0.9999, "{sun:?}");
            assert!(site.sun_at(9.0).azimuth < 180.0, "it rises in the east");
        }
    }

    #[test]
    fn a_moment_is_read_as_it_is_written_and_a_wrong_one_is_refused() {
        for text in [
            "2026-06-21T14:30-07:00",
            "2024-02-29T00:00:59+05:45",
            "1583-01-01T00:00-00:30",
            "2999-12-31T23:59+00:00",
        ] {
            let moment: Moment = text.parse().unwrap();
            assert_eq!(
                (moment.to_string().as_str(), moment.with_day_of_year(moment.day_of_year())),
                (text, moment)
            );
            assert!(
                Site { latitude: 90.0, longitude: -180.0, time: moment }.sun_at(24.0).elevation.is_finite()
            );
        }
        assert_eq!("2026-03-21 12:00Z".parse(), Ok(Site::default().time));
        for text in ["2026-06-21T14:30", "2026-02-29T12:00Z", "2026-06-21", "14:30", "0001-01-01T00:00Z", "é"]
        {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
