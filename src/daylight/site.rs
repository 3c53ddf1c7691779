//! A place on the earth and a time, and where the sun then stands.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};
use solar_positioning::{Location, RefractionCorrection, SolarPositions, delta_t, time::JulianDate};
use toml::value::{Datetime, Offset};

const DAY_SECONDS: u32 = 86_400;

/// A time on a clock, and that clock's zone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct Moment {
    year: u16,
    month: u8,
    day: u8,
    /// Since midnight.
    seconds: u32,
    /// Minutes ahead of UTC.
    pub zone: i16,
}

impl Moment {
    /// From the Gregorian calendar's first whole year to the end of the estimates of the earth's slowing.
    const YEARS: RangeInclusive<u16> = 1583..=2999;

    pub fn hour(self) -> f64 {
        f64::from(self.seconds) / 3600.0
    }

    pub fn with_hour(self, hour: f64) -> Self {
        Self { seconds: ((hour * 3600.0).round() as u32).min(DAY_SECONDS - 1), ..self }
    }

    fn month_lengths(self) -> [u8; 12] {
        let is_leap =
            self.year.is_multiple_of(4) && (!self.year.is_multiple_of(100) || self.year.is_multiple_of(400));
        [31, 28 + u8::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    }

    pub fn month_and_day(self) -> (u8, u8) {
        (self.month, self.day)
    }

    /// From 1.
    pub fn day_of_year(self) -> u16 {
        self.month_lengths()
            .into_iter()
            .take(usize::from(self.month) - 1)
            .chain([self.day])
            .map(u16::from)
            .sum()
    }

    /// The same time on another day, of this year unless one is given.
    pub fn with_date(self, year: Option<u16>, month: u16, day: u16) -> Result<Self, String> {
        let moved = Self { year: Self::known_year(year.unwrap_or(self.year))?, ..self };
        let length =
            usize::from(month).checked_sub(1).and_then(|place| moved.month_lengths().get(place).copied());
        match length {
            Some(length) if (1..=length.into()).contains(&day) => {
                Ok(Self { month: month as u8, day: day as u8, ..moved })
            }
            _ => Err(format!("{} has no such day", moved.year)),
        }
    }

    fn known_year(year: u16) -> Result<u16, String> {
        let refusal = || format!("the year must be from {} to {}", Self::YEARS.start(), Self::YEARS.end());
        Some(year).filter(|year| Self::YEARS.contains(year)).ok_or_else(refusal)
    }

    /// A day past the year's end gives its last.
    pub fn with_day_of_year(self, day: u16) -> Self {
        let days = self
            .month_lengths()
            .into_iter()
            .zip(1..)
            .flat_map(|(days, month)| (1..=days).map(move |day| (month, day)));
        let (month, day) = days.take(day.into()).last().unwrap_or((1, 1));
        Self { month, day, ..self }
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
            year: Self::known_year(date.year)?,
            month: date.month,
            day: date.day,
            seconds: seconds.min(DAY_SECONDS - 1),
            zone,
        })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { year, month, day, seconds, zone } = *self;
        write!(f, "{year:04}-{month:02}-{day:02}T{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
        if seconds % 60 != 0 {
            write!(f, ":{:02}", seconds % 60)?;
        }
        write!(f, "{}{:02}:{:02}", if zone < 0 { '-' } else { '+' }, zone.abs() / 60, zone.abs() % 60)
    }
}

/// With or without quotes.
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    pub time: Moment,
}

/// Greenwich, at noon on a spring equinox.
impl Default for Site {
    fn default() -> Self {
        let time = Moment { year: 2026, month: 3, day: 21, seconds: DAY_SECONDS / 2, zone: 0 };
        Self { latitude: 51.48, longitude: 0.0, time }
    }
}

/// Where the sun appears, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SunPlace {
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
    pub fn is_on_earth(&self) -> bool {
        self.latitude.abs() <= 90.0 && self.longitude.abs() <= 180.0
    }

    /// At this hour of its day, by the solar position algorithm of Reda and Andreas, with a standard
    /// atmosphere's refraction at sea level.
    pub fn sun_at(&self, hour: f64) -> SunPlace {
        let (year, month, day) = (self.time.year.into(), self.time.month.into(), self.time.day.into());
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
