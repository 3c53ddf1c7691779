//! Reads EnergyPlus's `.epw` files and Radiance's `.wea` files.

use std::path::Path;

use super::{
    climate::Climate,
    perez::Irradiance,
    site::{Moment, Site},
};
use crate::io::{Cause, LoadError, files, invalid, text};

/// A year of minutes has about 100 MiB.
const MAX_BYTES: u64 = 256 << 20;
/// In W/m². No sun gives more. An `.epw` marks what is missing by 9999, and other programs by a negative code.
const PLAUSIBLE: std::ops::RangeInclusive<f64> = -50.0..=2000.0;
/// A file is refused if it lacks more than this share of its hours of daylight.
const MOST_MISSING: f64 = 0.1;
/// Below this sine of the sun's elevation, its light on level ground tells little about that which faces it.
const LOW_SUN: f32 = 0.05;
/// A file's months come from many years. Its dates are put in the first of these, or with a 29 February, the second.
const YEARS: [u16; 2] = [2026, 2028];

/// Reads an `.epw` or `.wea` file.
pub fn read_climate(path: &Path) -> Result<Climate, LoadError> {
    let read = || {
        if files::size(path)? > MAX_BYTES {
            return Err(Cause::TooLarge(format!("a weather file may have {} MiB", MAX_BYTES >> 20)));
        }
        parse(&text::decode(&files::read_content(path)?))
    };
    read().map_err(|cause| LoadError::new(path, cause))
}

/// What a file says of its place.
#[derive(Default)]
struct Station {
    name: String,
    latitude: Option<f64>,
    /// Degrees east.
    longitude: Option<f64>,
    /// Hours ahead of UTC.
    zone: Option<f64>,
}

/// A line of data.
struct Record {
    line: usize,
    month: f64,
    day: f64,
    /// A time within its hour.
    hour: f64,
    levels: Levels,
}

/// In W/m². What a file lacks is `None`.
#[derive(Clone, Copy, Default)]
struct Levels {
    direct: Option<f32>,
    diffuse: Option<f32>,
    /// The sun and the sky together, on level ground.
    global: Option<f32>,
}

fn level(cell: &str) -> Option<f32> {
    text::number(cell).filter(|watts| PLAUSIBLE.contains(watts)).map(|watts| watts.max(0.0) as f32)
}

fn parse(text: &str) -> Result<Climate, Cause> {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(|line| line.trim_matches(text::is_space)).zip(1..);
    let mut lines = lines
        .filter(|(line, _)| !line.chars().all(|c| ",;".contains(c)) && !line.starts_with('#'))
        .peekable();
    let first =
        lines.peek().map(|(line, _)| line.trim_start_matches('"').to_ascii_lowercase()).unwrap_or_default();
    let (station, records) = match first.strip_prefix("location") {
        Some(rest) => epw(lines, rest.bytes().find(|mark| b",;\t".contains(mark)).unwrap_or(b','))?,
        None if first.starts_with("place") => wea(lines)?,
        None => {
            return Err(invalid!(
                "an .epw file begins with LOCATION and a .wea file with place; this does neither"
            ));
        }
    };
    assemble(station, &records)
}

/// Lines are read one by one, so that a quotation mark that a comment leaves open takes in no data.
fn epw<'a>(
    lines: impl Iterator<Item = (&'a str, usize)>,
    separator: u8,
) -> Result<(Station, Vec<Record>), Cause> {
    let (mut station, mut records) = (None, Vec::new());
    for (text, line) in lines {
        let cells: Vec<_> =
            text.split(char::from(separator)).map(|cell| cell.trim().trim_matches('"')).collect();
        if station.is_none() {
            station = Some(location(text, separator));
        } else if cells[0].parse::<i32>().is_ok() || !records.is_empty() {
            let number = |place: usize| cells.get(place).and_then(|cell| text::number(cell));
            let (Some(month), Some(day), Some(end), Some(levels)) =
                (number(1), number(2), number(3), cells.get(13..16))
            else {
                return Err(invalid!(
                    "line {line}: expected a date, an hour, and irradiances in fields 14 to 16"
                ));
            };
            let levels =
                Levels { global: level(levels[0]), direct: level(levels[1]), diffuse: level(levels[2]) };
            records.push(Record { line, month, day, hour: end - 0.5, levels });
        }
    }
    Ok((station.unwrap_or_default(), records))
}

/// The numbers are counted from the end, since some names hold a comma without being quoted.
fn location(line: &str, separator: u8) -> Station {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(line.as_bytes());
    let record = reader.into_records().flatten().next().unwrap_or_default();
    let mut cells: Vec<_> = record.iter().map(str::trim).collect();
    while cells.len() > 10 && cells.pop_if(|cell| cell.is_empty()).is_some() {}
    let number = |place: usize| text::number(cells.get(place + cells.len().saturating_sub(10))?);
    let name = cells.get(1).map_or("", |name| name.trim_matches('"')).into();
    Station { name, latitude: number(6), longitude: number(7), zone: number(8) }
}

/// Its longitude and its zone are in degrees west.
fn wea<'a>(lines: impl Iterator<Item = (&'a str, usize)>) -> Result<(Station, Vec<Record>), Cause> {
    let (mut station, mut records, mut is_level) = (Station::default(), Vec::new(), false);
    for (text, line) in lines {
        let (key, rest) = text.split_once(text::is_space).unwrap_or((text, ""));
        let value = text::number(rest.trim());
        match key.to_ascii_lowercase().as_str() {
            "place" => station.name = rest.trim().trim_matches('"').into(),
            "latitude" => station.latitude = value,
            "longitude" => station.longitude = value.map(|west| -west),
            "time_zone" => station.zone = value.map(|west| -west / 15.0),
            "site_elevation" => {}
            "weather_data_file_units" if matches!(value, Some(1.0 | 2.0)) => is_level = value == Some(2.0),
            "weather_data_file_units" => {
                return Err(Cause::Unsupported(format!(
                    "line {line}: only irradiances can be read, which are units 1 and 2"
                )));
            }
            _ => {
                let words: Vec<_> = text::words(text).collect();
                let numbers: Vec<_> = words.iter().map_while(|word| text::number(word)).collect();
                let (&[month, day, hour, ..], &[_, _, _, sun, sky, ..]) = (&numbers[..], &words[..]) else {
                    return Err(invalid!(
                        "line {line}: expected a month, a day, an hour and two irradiances"
                    ));
                };
                let (sun, diffuse) = (level(sun), level(sky));
                let global = sun.zip(diffuse).map(|(sun, sky)| sun + sky).filter(|_| is_level);
                let levels = Levels { direct: sun.filter(|_| !is_level), diffuse, global };
                records.push(Record { line, month, day, hour, levels });
            }
        }
    }
    // A file that has 24:00 and no 0:00 stamps the end of each step.
    if records.iter().any(|record| record.hour == 24.0) && records.iter().all(|record| record.hour > 0.0) {
        records.iter_mut().for_each(|record| record.hour -= 1e-3);
    }
    Ok((station, records))
}

impl Levels {
    /// Any two give the third. `height` is the sine of the sun's elevation.
    fn complete(self, height: f32) -> Option<Irradiance> {
        let (direct, diffuse) = match (self.direct, self.diffuse, self.global) {
            (Some(direct), Some(diffuse), _) => (direct, diffuse),
            (Some(direct), None, Some(global)) => (direct, global - direct * height.max(0.0)),
            (None, Some(diffuse), Some(global)) => ((global - diffuse) / height.max(LOW_SUN), diffuse),
            _ => return None,
        };
        Some(Irradiance { direct: direct.max(0.0), diffuse: diffuse.max(0.0) })
    }
}

fn site_of(station: &Station, has_leap_day: bool) -> Result<Site, Cause> {
    let (Some(latitude), Some(longitude), Some(zone)) = (station.latitude, station.longitude, station.zone)
    else {
        return Err(invalid!("its header lacks the latitude, the longitude or the time zone"));
    };
    let mut time: Moment = Site::default()
        .time
        .with_date(Some(YEARS[usize::from(has_leap_day)]), 3, 21)
        .map_err(Cause::Invalid)?;
    time.zone = (60.0 * zone).round() as i16;
    let site = Site { latitude, longitude, time };
    // Western China's clocks are the furthest from the sun, by little over three hours.
    let lead = (zone - longitude / 15.0 + 12.0).rem_euclid(24.0) - 12.0;
    if site.is_on_earth() && zone.abs() <= 14.0 && lead.abs() < 4.0 {
        Ok(site)
    } else {
        Err(invalid!(
            "no place at {latitude}° north and {longitude}° east has its clocks {zone} hours ahead of UTC"
        ))
    }
}

/// Records that share an hour are averaged.
fn assemble(station: Station, records: &[Record]) -> Result<Climate, Cause> {
    let has_leap_day = records.iter().any(|record| (record.month, record.day) == (2.0, 29.0));
    let site = site_of(&station, has_leap_day)?;
    let mut by_hour = vec![Vec::new(); 24 * (365 + usize::from(has_leap_day))];
    for &Record { line, month, day, hour, levels } in records {
        let date =
            site.time.with_date(None, month as u16, day as u16).ok().filter(|_| (0.0..24.0).contains(&hour));
        let date = date.ok_or_else(|| invalid!("line {line}: the year has no such day or hour"))?;
        by_hour[24 * usize::from(date.day_of_year() - 1) + hour as usize].push(levels);
    }
    let mut climate = Climate { name: station.name, site, hours: Vec::new(), filled_hours: 0 };
    let (mut by_day, mut known) = (0, Vec::new());
    for (hour, records) in by_hour.iter().enumerate() {
        let height = climate.sun_in(hour).elevation.to_radians().sin() as f32;
        let whole: Vec<_> = records.iter().filter_map(|levels| levels.complete(height)).collect();
        let mean =
            |part: fn(&Irradiance) -> f32| whole.iter().map(part).sum::<f32>() / whole.len().max(1) as f32;
        let mean = Irradiance { direct: mean(|one| one.direct), diffuse: mean(|one| one.diffuse) };
        known.push((!whole.is_empty() || height <= 0.0).then_some(mean));
        by_day += usize::from(height > 0.0);
    }
    climate.filled_hours = known.iter().filter(|hour| hour.is_none()).count();
    if climate.filled_hours as f64 > MOST_MISSING * by_day as f64 {
        return Err(invalid!(
            "it lacks the irradiance of {} of the year's {by_day} hours of daylight; a whole year is needed",
            climate.filled_hours
        ));
    }
    let count = known.len();
    let nearest = |hour: usize| {
        let steps = (0..count).step_by(24).flat_map(|step| [count - step, step]);
        steps.into_iter().find_map(|step| known[(hour + step) % count]).unwrap_or_default()
    };
    climate.hours = (0..count).map(nearest).collect();
    if climate.hours.iter().all(|hour| *hour == Irradiance::default()) {
        return Err(invalid!("it has no daylight in any hour"));
    }
    Ok(climate)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A line for each hour of a year, from its month, its day and the hour at which it ends.
    fn year(has_leap_day: bool, line: impl Fn(u32, u32, u32) -> String) -> String {
        let months = (1..).zip([31, 28 + u32::from(has_leap_day), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
        let days = months.flat_map(|(month, days)| (1..=days).map(move |day| (month, day)));
        days.flat_map(|(month, day)| (1..=24).map(move |end| (month, day, end)))
            .map(|(m, d, end)| line(m, d, end) + "\n")
            .collect()
    }

    const WEA_HEADER: &str = "place Quay\nlatitude 48\nlongitude -15\ntime_zone -15\nsite_elevation 0\nweather_data_file_units 1\n";

    /// A year at 48° north that has these irradiances from 8:00 to 16:00, and none at other times.
    pub fn steady_wea(direct: u32, diffuse: u32) -> Climate {
        let line = |month, day, end: u32| {
            let is_lit = u32::from((9..=16).contains(&end));
            format!("{month} {day} {}.5 {} {}", end - 1, is_lit * direct, is_lit * diffuse)
        };
        parse(&(WEA_HEADER.to_owned() + &year(false, line))).unwrap()
    }

    /// Its diffuse irradiance is the day of the month, and its direct one ten times the hour.
    fn epw_text(has_leap_day: bool) -> String {
        let line = |month, day, end| {
            format!("1999,{month},{day},{end},60,?9,1,1,1,1,0,0,0,9999,{},{day},0", 10 * end)
        };
        "LOCATION,Quay,-,AUT,Test,1,48.0,15.0,1.0,200\nCOMMENTS 1,\"open\nDATA PERIODS,1,1,Data,Sunday, 1/ 1,12/31\n".to_owned()
            + &year(has_leap_day, line)
    }

    #[test]
    fn an_hour_ends_at_its_stamp_however_the_file_is_written() {
        let (text, expected) = (epw_text(false), Irradiance { direct: 130.0, diffuse: 2.0 });
        let plain = parse(&text).unwrap();
        assert_eq!((plain.hour_count(), plain.hours[36], plain.site.time.zone), (8760, expected, 60));
        assert!((plain.sun_in(36).azimuth - 186.0).abs() < 1.0, "{:?}", plain.sun_in(36));
        let summer_time = "2031-01-02T13:10+02:00".parse().unwrap();
        assert_eq!(plain.sky_at(summer_time, 13.2, plain.sun_in(36)), plain.day(36, 0.0).recorded);
        let wea = |hour: fn(u32) -> f64| {
            WEA_HEADER.to_owned()
                + &year(false, |month, day, end| format!("{month} {day} {} {} {day}", hour(end), 10 * end))
        };
        let latin: Vec<u8> =
            text.replace("open", "f\u{1}r").bytes().map(|byte| if byte == 1 { 0xfc } else { byte }).collect();
        for variant in [
            text::decode(&latin).into_owned(),
            text.replace("Quay", "\"Quay, north\"").replace('\n', "\r\n") + "\r\n\u{1a}",
            text.replace("Quay", "Quay, north").replace('\n', ",,\r"),
            text.replace(',', ";").replace(".0", ",0"),
            wea(|end| f64::from(end) - 0.5),
            wea(f64::from),
        ] {
            let read = parse(&variant).unwrap();
            assert!(read.hours == plain.hours && read.site == plain.site, "{}", &variant[..200]);
        }
        let leap = parse(&epw_text(true)).unwrap();
        assert_eq!(
            (leap.hour_count(), leap.hours[59 * 24].diffuse, leap.hours[60 * 24].diffuse),
            (8784, 29.0, 1.0)
        );
    }

    #[test]
    fn what_is_missing_comes_from_the_other_values_or_the_day_before() {
        let text = epw_text(false)
            .replace(
                "1999,6,9,12,60,?9,1,1,1,1,0,0,0,9999,120,9,",
                "1999,6,9,12,60,?9,1,1,1,1,0,0,0,9999,9999,9999,",
            )
            .replace("1999,6,9,13,60,?9,1,1,1,1,0,0,0,9999,130,9,", "1999,6,9,13,60,?9,1,1,1,1,0,0,0,9,,9,");
        let (climate, noon) = (parse(&text).unwrap(), 24 * 159 + 12);
        let expected = [Irradiance { direct: 120.0, diffuse: 8.0 }, Irradiance { direct: 0.0, diffuse: 9.0 }];
        assert_eq!((&climate.hours[noon - 1..=noon], climate.filled_hours), (&expected[..], 1));
    }

    #[test]
    fn a_file_that_is_no_whole_year_is_refused_with_its_cause() {
        let text = epw_text(false);
        for (faulty, cause) in [
            (text[..text.find("1999,7,1,1,").unwrap()].to_owned(), "a whole year is needed"),
            (text.replace("1999,2,28,", "1999,2,30,"), "line 1396: the year has no such day"),
            (text[..text.len() - 20].to_owned(), "line 8763: expected a date"),
            (text.replace("15.0,1.0", "-90.0,6.0"), "no place at 48° north"),
            (text.replace("48.0", "north"), "lacks the latitude"),
            (WEA_HEADER.replace("units 1", "units 3"), "only irradiances"),
            ("x,y,z".into(), "begins with LOCATION"),
        ] {
            let message = parse(&faulty).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
