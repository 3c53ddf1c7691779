//! The controls of a place and a time.

use egui::Ui;

use crate::{daylight::Site, viewer::widgets::form};

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Hours as `14:30`.
pub fn clock(hours: f64) -> String {
    let minutes = (hours.abs() * 60.0).round();
    format!("{}{:02}:{:02}", if hours < 0.0 { "-" } else { "" }, (minutes / 60.0).floor(), minutes % 60.0)
}

/// From `14:30` or `14.5`.
pub fn hours(typed: &str) -> Option<f64> {
    let (whole, minutes) = typed.trim().split_once(':').unwrap_or((typed.trim(), "0"));
    let whole: f64 = whole.parse().ok()?;
    Some(whole + (minutes.parse::<f64>().ok()? / 60.0).copysign(whole)).filter(|hours| hours.is_finite())
}

fn clocked(value: &mut f64, range: std::ops::RangeInclusive<f64>) -> egui::Slider<'_> {
    form::slider(value, range).custom_formatter(|hours, _| clock(hours)).custom_parser(hours)
}

pub fn show(ui: &mut Ui, site: &mut Site) {
    let angle = |value, most: f64| form::slider(value, -most..=most).max_decimals(4).suffix("°");
    form::number(
        ui,
        "Latitude",
        "Degrees north of the equator. South is negative.",
        angle(&mut site.latitude, 90.0),
    );
    let natural_zone = |longitude: f64| 60 * (longitude / 15.0).round() as i16;
    let was_natural = site.time.zone == natural_zone(site.longitude);
    let tip = "Degrees east of Greenwich. West is negative. The zone follows until you set another.";
    if form::number(ui, "Longitude", tip, angle(&mut site.longitude, 180.0)) && was_natural {
        site.time.zone = natural_zone(site.longitude);
    }
    let time = site.time;
    let (mut zone, mut day, mut hour) = (f64::from(time.zone) / 60.0, time.day_of_year(), time.hour());
    if form::number(
        ui,
        "Zone",
        "How far the clocks are ahead of UTC, summer time included.",
        clocked(&mut zone, -12.0..=14.0),
    ) {
        site.time.zone = 15 * (zone * 4.0).round() as i16;
    }
    let date = move |day: f64| {
        let (month, day) = time.with_day_of_year(day as u16).month_and_day();
        format!("{day} {}", MONTHS[usize::from(month) - 1])
    };
    let typed = move |typed: &str| {
        let typed = typed.trim().to_lowercase();
        (1..=366)
            .map(f64::from)
            .find(|&day| typed.starts_with(&date(day).to_lowercase()))
            .or(typed.parse().ok())
    };
    let slider = form::slider(&mut day, 1..=366)
        .smart_aim(false)
        .custom_formatter(move |day, _| date(day))
        .custom_parser(typed);
    if form::number(ui, "Date", "Drag it through the year, or type one such as 21 Jun.", slider) {
        site.time = site.time.with_day_of_year(day);
    }
    if form::number(
        ui,
        "Time of day",
        "On the clocks of that zone.",
        clocked(&mut hour, 0.0..=24.0).smart_aim(false),
    ) {
        site.time = site.time.with_hour((hour * 60.0).round() / 60.0);
    }
}
