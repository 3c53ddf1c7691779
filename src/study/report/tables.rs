//! Each sensor's results as CSV, JSON and NumPy's `.npy`. Places are in the first model's own coordinates.

use serde_json::{Value, json};

use super::results::{Report, Results, rounded};
use crate::study::{annual::SensorYear, survey::Reading};

impl Report {
    /// Each sensor's position and direction.
    pub(super) fn places(&self) -> impl Iterator<Item = [[f64; 3]; 2]> {
        let model_from_world = self.world_from_model.inverse();
        self.sensors.iter().map(move |sensor| {
            let position = model_from_world.transform_point3(sensor.position);
            let direction = model_from_world.transform_vector3(sensor.direction.as_dvec3()).normalize();
            // A quarter turn leaves rounding where there was a 0.
            let tidy = |value: f64| {
                if value.abs() < 1e-12 * position.length() {
                    0.0
                } else {
                    format!("{value:.11e}").parse().unwrap_or(value)
                }
            };
            [
                position.to_array().map(tidy),
                direction.to_array().map(|value| (value * 1e5).round() / 1e5 + 0.0),
            ]
        })
    }

    pub(super) fn columns(&self) -> Vec<(&'static str, Vec<f64>)> {
        fn column<T>(name: &'static str, rows: &[T], value: fn(&T) -> f64) -> (&'static str, Vec<f64>) {
            (name, rows.iter().map(value).map(rounded).collect())
        }
        let own = match &self.results {
            Results::Moment(readings, _) => vec![
                column("direct", readings, |reading: &Reading| reading.direct),
                column("sky", readings, |reading| reading.sky),
                column("surfaces", readings, |reading| reading.surfaces),
                column("noise", readings, |reading| reading.noise),
            ],
            Results::Year(annual) => vec![
                column("autonomy", &annual.sensors, |year: &SensorYear| year.autonomy),
                column("udi", &annual.sensors, |year| year.useful),
                column("ase_hours", &annual.sensors, |year| year.exposed_hours),
                column("sun_hours", &annual.sensors, |year| year.sun_hours),
                column("noise", &annual.sensors, |year| year.noise * year.lux),
            ],
        };
        let factors =
            self.daylight_factors().map(|factors| column("daylight_factor", &factors, |&factor| factor));
        [("lux", self.lux())].into_iter().chain(own).chain(factors).collect()
    }

    /// The name of each sensor's room, if they are a work plane's.
    fn room_names(&self) -> Vec<&str> {
        self.rooms().flat_map(|(grid, sensors)| sensors.map(|_| grid.name.as_str())).collect()
    }

    /// It can be read again as a file of sensors. A room's name begins with a word of ours, so no spreadsheet takes
    /// the model's part of it for a formula.
    pub fn csv(&self) -> Vec<u8> {
        let (columns, rooms, mut table) =
            (self.columns(), self.room_names(), csv::Writer::from_writer(Vec::new()));
        let headings =
            ["x", "y", "z", "dx", "dy", "dz"].into_iter().chain(columns.iter().map(|column| column.0));
        let headings = headings.chain(self.layout.as_ref().map(|_| "room")).map(String::from).collect();
        let rows = self.places().enumerate().map(|(sensor, place)| {
            let numbers = place.into_iter().flatten().chain(columns.iter().map(|column| column.1[sensor]));
            let room = rooms.get(sensor).map(|name| name.replace(char::is_control, " "));
            numbers.map(|number| number.to_string()).chain(room).collect::<Vec<_>>()
        });
        [headings]
            .into_iter()
            .chain(rows)
            .for_each(|row| table.write_record(row).expect("rows are of one length"));
        table.into_inner().expect("memory takes every write")
    }

    /// What `measure --json` prints.
    pub fn json(&self) -> Value {
        let (columns, mut json) = (self.columns(), self.figures(self.all()).json());
        let sensors = self.places().enumerate().map(|(sensor, [position, direction])| {
            let mut json = json!({ "position": position, "direction": direction, "daylight_factor": null });
            columns.iter().for_each(|(name, values)| json[name] = values[sensor].into());
            json
        });
        json["sensors"] = sensors.collect();
        let rooms = self.rooms().map(|(grid, sensors)| {
            let mut json = self.figures(sensors.clone()).json();
            json["name"] = grid.name.as_str().into();
            json["area"] = rounded(sensors.len() as f64 * grid.lattice.cell.element_product()).into();
            json["spacing"] = grid.lattice.cell.to_array().map(rounded).into();
            (json["first_sensor"], json["sensor_count"]) = (sensors.start.into(), sensors.len().into());
            json
        });
        json["rooms"] = rooms.collect();
        json
    }

    /// Lux, in a row for each sensor. A year has a column for each hour, and a moment has one.
    pub fn npy(&self) -> Vec<u8> {
        /// The format's version 1 pads its header to a multiple of 64 bytes.
        const HEADER_BYTES: usize = 128;
        let (width, row): (usize, Box<dyn Fn(usize) -> Vec<f32>>) = match &self.results {
            Results::Year(annual) => (annual.climate.hour_count(), Box::new(|sensor| annual.hourly(sensor))),
            Results::Moment(readings, _) => (1, Box::new(|sensor| vec![readings[sensor].lux() as f32])),
        };
        let mut bytes = Vec::with_capacity(HEADER_BYTES + 4 * width * self.sensors.len());
        bytes.extend(b"\x93NUMPY\x01\x00".iter().chain(&(HEADER_BYTES as u16 - 10).to_le_bytes()));
        bytes.extend(
            format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {width})}}", self.sensors.len())
                .bytes(),
        );
        bytes.resize(HEADER_BYTES - 1, b' ');
        bytes.push(b'\n');
        self.all().for_each(|sensor| bytes.extend_from_slice(bytemuck::cast_slice(&row(sensor))));
        bytes
    }
}
