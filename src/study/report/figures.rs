//! The statistics of some sensors, for people and for programs. Each sensor counts by its area.

use std::ops::Range;

use serde_json::{Value, json};

use super::results::{Report, Results, rounded};
use crate::study::annual::{Annual, EXPOSURE_HOURS, LEVELS, Provision, SensorYear};

/// One line of a summary.
#[derive(Clone, Debug)]
pub struct Figure {
    /// What it is called.
    pub name: &'static str,
    /// With its unit.
    pub value: String,
    /// Whether it meets its standard, if it has one.
    pub passes: Option<bool>,
}

#[derive(Clone, Copy)]
struct Spread {
    mean: f64,
    median: f64,
    minimum: f64,
    maximum: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>, areas: &[f64]) -> Self {
        let mut sorted: Vec<_> = values.zip(areas.iter().copied()).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (whole, mut below) = (areas.iter().sum::<f64>(), 0.0);
        let median = sorted.iter().find(|(_, area)| {
            below += area;
            below > 0.5 * whole * (1.0 + 1e-9)
        });
        let [median, minimum, maximum] =
            [median, sorted.first(), sorted.last()].map(|found| rounded(found.map_or(0.0, |found| found.0)));
        Self {
            mean: rounded(sorted.iter().map(|(value, area)| value * area).sum::<f64>() / whole),
            median,
            minimum,
            maximum,
        }
    }

    fn uniformity(self) -> f64 {
        if self.mean > 0.0 { rounded(self.minimum / self.mean) } else { 0.0 }
    }
}

/// Shares are in per cent.
struct YearFigures {
    sda: f64,
    ase: f64,
    autonomy: f64,
    useful: f64,
    sun_hours: f64,
    provision: Provision,
}

impl YearFigures {
    fn of(annual: &Annual, sensors: Range<usize>, areas: &[f64]) -> Self {
        let mean = |value: fn(&SensorYear) -> f64| {
            Spread::of(annual.sensors[sensors.clone()].iter().map(value), &areas[sensors.clone()]).mean
        };
        Self {
            sda: mean(|year| 100.0 * f64::from(year.autonomy >= 50.0)),
            ase: mean(|year| 100.0 * f64::from(year.exposed_hours > EXPOSURE_HOURS)),
            autonomy: mean(|year| year.autonomy),
            useful: mean(|year| year.useful),
            sun_hours: mean(|year| year.sun_hours),
            provision: annual.provision(sensors.clone(), areas),
        }
    }

    /// The grades of sDA and ASE are those of IES LM-83.
    fn lines(&self) -> [(&'static str, String, Option<bool>); 6] {
        let sda = match self.sda {
            75.0.. => "preferred",
            55.0.. => "nominally acceptable",
            _ => "under the 55% that is acceptable",
        };
        let ase = if self.ase > 10.0 { "over the 10% that is acceptable" } else { "acceptable" };
        let level = self.provision.level();
        let shown = LEVELS.iter().position(|&(name, _)| Some(name) == level).unwrap_or(0);
        let ([target_lux, least_lux], [target, least]) = (LEVELS[shown].1, self.provision.met[shown]);
        let verdict = level.map_or("not met".into(), |level| format!("{level} level met"));
        let verdict = format!(
            "{verdict}: {target_lux} lx on half the plane for {target:.0}% of the daylight hours, {least_lux} lx on 95% of it for {least:.0}%"
        );
        [
            ("sDA", format!("{:.1}%, {sda}", self.sda), Some(self.sda >= 55.0)),
            ("ASE", format!("{:.1}%, {ase}", self.ase), Some(self.ase <= 10.0)),
            ("EN 17037", verdict, Some(level.is_some())),
            ("Autonomy", format!("mean {:.1}% of the hours", self.autonomy), None),
            ("UDI", format!("mean {:.1}% of the hours", self.useful), None),
            ("Hours of sun", format!("mean {:.0}", self.sun_hours), None),
        ]
    }
}

/// The statistics of some sensors.
pub struct Figures {
    count: usize,
    lux: Spread,
    daylight_factor: Option<Spread>,
    year: Option<YearFigures>,
}

impl Report {
    /// The statistics and verdicts of some sensors, such as one room's.
    pub fn figures(&self, sensors: Range<usize>) -> Figures {
        let areas = self.areas();
        let spread =
            |values: Vec<f64>| Spread::of(values[sensors.clone()].iter().copied(), &areas[sensors.clone()]);
        let year = match &self.results {
            Results::Year(annual) => Some(YearFigures::of(annual, sensors.clone(), &areas)),
            Results::Moment(..) => None,
        };
        Figures {
            count: sensors.len(),
            lux: Spread::of(sensors.clone().map(|sensor| self.lux_at(sensor)), &areas[sensors.clone()]),
            daylight_factor: self.daylight_factors().map(spread),
            year,
        }
    }

    /// The figures of all sensors under no title, and if there are several rooms, those of each under its name.
    pub fn summaries(&self) -> Vec<(Option<String>, Vec<Figure>)> {
        let rooms = self
            .rooms()
            .filter(|(_, sensors)| *sensors != self.all())
            .map(|(grid, sensors)| (Some(grid.name.clone()), sensors));
        [(None, self.all())]
            .into_iter()
            .chain(rooms)
            .map(|(title, sensors)| (title, self.figures(sensors).lines()))
            .collect()
    }
}

impl Figures {
    /// For people.
    pub fn lines(&self) -> Vec<Figure> {
        let lux = |lux: f64| format!("{lux:.*} lx", if lux < 10.0 { 2 } else { 0 });
        let mut lines = vec![("Sensors", self.count.to_string(), None)];
        match &self.year {
            Some(year) => lines.extend(year.lines()),
            None => lines.extend([
                ("Mean", lux(self.lux.mean), None),
                ("Minimum", lux(self.lux.minimum), None),
                ("Maximum", lux(self.lux.maximum), None),
                ("Uniformity", format!("{:.2}", self.lux.uniformity()), None),
            ]),
        }
        lines.extend(self.daylight_factor.map(|Spread { mean, median, minimum, .. }| {
            ("Daylight factor", format!("mean {mean:.2}%, minimum {minimum:.2}%, median {median:.2}%"), None)
        }));
        lines.into_iter().map(|(name, value, passes)| Figure { name, value, passes }).collect()
    }

    /// For programs.
    pub fn json(&self) -> Value {
        let mut json = json!({
            "mean": self.lux.mean,
            "minimum": self.lux.minimum,
            "maximum": self.lux.maximum,
            "uniformity": self.lux.uniformity(),
            "daylight_factor": self.daylight_factor.map(|spread| spread.mean),
            "median_daylight_factor": self.daylight_factor.map(|spread| spread.median),
        });
        if let Some(YearFigures { sda, ase, autonomy, useful, sun_hours, provision }) = &self.year {
            for (key, value) in [
                ("sda", sda),
                ("ase", ase),
                ("autonomy", autonomy),
                ("udi", useful),
                ("sun_hours", sun_hours),
            ] {
                json[key] = json!(value);
            }
            json["en17037"] = json!({ "level": provision.level() });
            for ((level, _), [target, least]) in LEVELS.into_iter().zip(provision.met) {
                json["en17037"][level] = json!({ "target": rounded(target), "least": rounded(least) });
            }
        }
        json
    }
}

#[test]
fn the_verdict_gives_the_figures_of_the_level_that_is_met() {
    let verdict = |met| {
        let provision = Provision { met };
        YearFigures { sda: 0.0, ase: 0.0, autonomy: 0.0, useful: 0.0, sun_hours: 0.0, provision }.lines()[2]
            .1
            .clone()
    };
    let medium = verdict([[90.0, 95.0], [60.0, 70.0], [40.0, 55.0]]);
    assert!(medium.starts_with("medium level met: 500 lx on half the plane for 60%"), "{medium}");
    assert!(medium.ends_with("300 lx on 95% of it for 70%"), "{medium}");
    assert!(
        verdict([[45.0, 95.0], [0.0; 2], [0.0; 2]]).starts_with("not met: 300 lx on half the plane for 45%")
    );
}
