//! A survey's readings, summed up and written down.

use std::fmt::Write;

use serde_json::json;

use super::survey::Reading;
use crate::gi::Sensor;

#[derive(Clone, Debug)]
pub struct Report {
    pub sensors: Vec<Sensor>,
    pub readings: Vec<Reading>,
    /// The lux on open ground, if the sky is the overcast one for which daylight factors are defined.
    pub overcast_lux: Option<f64>,
}

/// To five significant digits, which is more than is known of any of them.
fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

impl Report {
    pub fn lux(&self) -> impl Iterator<Item = f64> + Clone {
        self.readings.iter().map(|reading| rounded(reading.lux()))
    }

    pub fn mean(&self) -> f64 {
        rounded(self.lux().sum::<f64>() / self.readings.len() as f64)
    }

    pub fn minimum(&self) -> f64 {
        self.lux().fold(f64::INFINITY, f64::min)
    }

    pub fn maximum(&self) -> f64 {
        self.lux().fold(0.0, f64::max)
    }

    /// The minimum over the mean.
    pub fn uniformity(&self) -> f64 {
        if self.mean() > 0.0 { rounded(self.minimum() / self.mean()) } else { 0.0 }
    }

    /// In per cent.
    pub fn daylight_factor(&self, lux: f64) -> Option<f64> {
        self.overcast_lux.filter(|&open| open > 0.0).map(|open| rounded(100.0 * lux / open))
    }

    /// Names and values, for people.
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let lux = |lux: f64| format!("{lux:.*} lx", if lux < 10.0 { 2 } else { 0 });
        let factors = self.daylight_factor(self.mean()).zip(self.daylight_factor(self.minimum()));
        let rows = [
            ("Sensors", self.readings.len().to_string()),
            ("Mean", lux(self.mean())),
            ("Minimum", lux(self.minimum())),
            ("Maximum", lux(self.maximum())),
            ("Uniformity", format!("{:.2}", self.uniformity())),
        ];
        let factors =
            factors.map(|(mean, least)| ("Daylight factor", format!("mean {mean:.2}%, minimum {least:.2}%")));
        rows.into_iter().chain(factors).collect()
    }

    /// It can be read again as a file of sensors.
    pub fn csv(&self) -> String {
        let mut text = String::from("x,y,z,dx,dy,dz,lux,direct,sky,surfaces,noise");
        text += if self.daylight_factor(0.0).is_some() { ",daylight_factor\n" } else { "\n" };
        for (Sensor { position, direction }, reading) in self.sensors.iter().zip(&self.readings) {
            let parts =
                [reading.lux(), reading.direct, reading.sky, reading.surfaces, reading.noise].map(rounded);
            let short = |value: f64| format!("{value:.11e}").parse().unwrap_or(value);
            let numbers = position
                .to_array()
                .map(short)
                .into_iter()
                .chain(direction.to_array().map(|value| rounded(value.into())));
            let numbers = numbers.chain(parts).chain(self.daylight_factor(reading.lux()));
            _ = writeln!(text, "{}", numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(","));
        }
        text
    }

    pub fn json(&self) -> serde_json::Value {
        let sensors = self.sensors.iter().zip(&self.readings).map(|(sensor, reading)| {
            json!({
                "position": sensor.position,
                "direction": sensor.direction.to_array().map(|value| rounded(value.into())),
                "lux": rounded(reading.lux()),
                "direct": rounded(reading.direct),
                "sky": rounded(reading.sky),
                "surfaces": rounded(reading.surfaces),
                "noise": rounded(reading.noise),
                "daylight_factor": self.daylight_factor(reading.lux()),
            })
        });
        json!({
            "sensors": sensors.collect::<Vec<_>>(),
            "mean": self.mean(),
            "minimum": self.minimum(),
            "maximum": self.maximum(),
            "uniformity": self.uniformity(),
            "daylight_factor": self.daylight_factor(self.mean()),
        })
    }
}
