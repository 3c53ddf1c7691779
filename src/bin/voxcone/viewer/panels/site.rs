//! The controls of a place and a time.

use std::cell::Cell;

use egui::Ui;
use voxcone::daylight::Site;

use super::when;
use crate::viewer::widgets::{form, numeral};

/// From `-33.87`, `33,87 S` or `33°52'8"S`. `sides` has the letters of the positive side and the negative one.
fn degrees(typed: &str, most: f64, sides: [char; 2]) -> Result<f64, String> {
    let text = numeral::plain(typed);
    let amount = text.trim_matches(sides).trim();
    let unsigned = amount.trim_start_matches('-');
    let parts = unsigned.split(['°', '\'', '"']).filter(|part| !part.trim().is_empty());
    let parts = parts.map(|part| numeral::read(part, "", &(0.0..=most))).collect::<Result<Vec<_>, _>>()?;
    let is_sound = (1..=3).contains(&parts.len()) && parts[1..].iter().all(|part| (0.0..60.0).contains(part));
    if !is_sound || unsigned != amount && amount != text {
        return Err("it is not an angle such as -33.87 or 33°52' S".into());
    }
    let size = parts.iter().rev().fold(0.0, |finer, part| part + finer / 60.0);
    Ok(if unsigned != amount || text.contains(sides[1]) { -size } else { size })
}

pub fn place(ui: &mut Ui, site: &mut Site) {
    let angle = |value, most: f64, sides| {
        let slider = form::slider(value, -most..=most).max_decimals(4).suffix("°");
        slider.read_by(move |typed| degrees(typed, most, sides))
    };
    let tip = "Degrees north of the equator. South is negative.";
    form::number(ui, "Latitude", tip, angle(&mut site.latitude, 90.0, ['n', 's']));
    let natural_zone = |longitude: f64| 60 * (longitude / 15.0).round() as i16;
    let was_natural = site.time.zone == natural_zone(site.longitude);
    let tip = "Degrees east of Greenwich. West is negative. The zone follows until you set another.";
    if form::number(ui, "Longitude", tip, angle(&mut site.longitude, 180.0, ['e', 'w'])) && was_natural {
        site.time.zone = natural_zone(site.longitude);
    }
}

pub fn time(ui: &mut Ui, site: &mut Site) {
    let time = site.time;
    let (mut zone, mut day, mut hour) = (f64::from(time.zone) / 60.0, time.day_of_year(), time.hour());
    if form::number(
        ui,
        "Zone",
        "How far the clocks are ahead of UTC, summer time included.",
        form::slider(&mut zone, -12.0..=14.0).shown_by(when::clock).read_by(when::zone),
    ) {
        site.time.zone = 15 * (zone * 4.0).round() as i16;
    }
    // A date that is typed may have a year too.
    let typed = Cell::new(None);
    let slider = form::slider(&mut day, 1..=366)
        .smart_aim(false)
        .shown_by(|day| when::day_and_month(time.with_day_of_year(day as u16)))
        .read_by(|text| {
            let moment = when::date(text, time)?;
            typed.set(Some(moment));
            Ok(moment.day_of_year().into())
        });
    if form::number(ui, "Date", "Drag it through the year, or type one such as 21 Jun.", slider) {
        site.time = typed.get().unwrap_or(site.time.with_day_of_year(day));
    }
    if form::number(
        ui,
        "Time of day",
        "On the clocks of that zone.",
        form::slider(&mut hour, 0.0..=24.0).shown_by(when::clock).read_by(when::time_of_day).smart_aim(false),
    ) {
        site.time = site.time.with_hour((hour * 60.0).round() / 60.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_latitude_is_read_as_maps_give_it() {
        let read = |typed| degrees(typed, 90.0, ['n', 's']);
        assert_eq!(
            ["48,1", "48.1° N", "48,137", "33.5 s", "S 33°30'"].map(read),
            [48.1, 48.1, 48.137, -33.5, -33.5].map(Ok)
        );
        assert!(
            ["", "nan", "48 E", "-33 S", "33°75'", "48.1, 11.6"]
                .into_iter()
                .all(|typed| read(typed).is_err())
        );
    }
}
