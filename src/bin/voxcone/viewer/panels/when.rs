//! Dates, times of day and zones, as they are shown and as people type them.

use voxcone::daylight::Moment;

use crate::viewer::widgets::numeral;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Hours as `14:30`.
pub fn clock(hours: f64) -> String {
    let minutes = (hours.abs() * 60.0).round();
    format!("{}{:02}:{:02}", if hours < 0.0 { "-" } else { "" }, (minutes / 60.0).floor(), minutes % 60.0)
}

/// As `21 Jun`.
pub fn day_and_month(moment: Moment) -> String {
    let (month, day) = moment.month_and_day();
    format!("{day} {}", &MONTHS[usize::from(month) - 1][..3])
}

fn whole(digits: &str) -> Option<u16> {
    digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// From `14`, `14:30`, `14.30`, `14h30` or `1430`, with or without seconds. `14.5` is half past.
fn hours(text: &str) -> Option<f64> {
    let sixtieths =
        |digits: &str| whole(digits).filter(|&count| digits.len() == 2 && count < 60).map(f64::from);
    let parts: Vec<_> =
        text.trim_end_matches(['h', ' ']).split([':', '.', ',', 'h']).map(str::trim).collect();
    let (hour, minutes) = match parts[..] {
        [digits] if matches!(digits.len(), 3 | 4) => {
            let (hour, minutes) = digits.split_at_checked(digits.len() - 2)?;
            (hour, sixtieths(minutes)?)
        }
        [hour] | [hour, "0"] => (hour, 0.0),
        [hour, "5"] if text.contains(['.', ',']) => (hour, 30.0),
        [hour, minutes] => (hour, sixtieths(minutes)?),
        [hour, minutes, seconds] => (hour, sixtieths(minutes)? + sixtieths(seconds)? / 60.0),
        _ => return None,
    };
    Some(f64::from(whole(hour)?) + minutes / 60.0)
}

/// Hours since midnight, on a clock of 24 or of 12.
pub fn time_of_day(typed: &str) -> Result<f64, String> {
    let text = numeral::plain(typed).replace(".m.", "m");
    let half_day = [("am", 0.0), ("pm", 12.0)]
        .into_iter()
        .find_map(|(half, start)| Some((text.strip_suffix(half)?, start)));
    let time = match half_day {
        Some((time, start)) => {
            hours(time).filter(|hours| (1.0..13.0).contains(hours)).map(|hours| start + hours % 12.0)
        }
        None => hours(&text),
    };
    time.ok_or("it is not a time such as 14:30 or 2:30 pm".into())
}

/// Hours ahead of UTC.
pub fn zone(typed: &str) -> Result<f64, String> {
    let text = numeral::plain(typed);
    let offset = ["utc", "gmt", "z"].into_iter().find_map(|name| text.strip_prefix(name));
    let zone = match offset.unwrap_or(&text).trim_start() {
        "" if offset.is_some() => Some(0.0),
        behind if behind.starts_with('-') => hours(&behind[1..]).map(|hours| -hours),
        ahead => hours(ahead.trim_start_matches('+')),
    };
    zone.filter(|hours| (hours * 4.0).fract() == 0.0).ok_or("it is not a zone such as +2, -7 or 5:30".into())
}

/// `now` on the day that is typed, and in its year if it has one.
pub fn date(typed: &str, now: Moment) -> Result<Moment, String> {
    let unread = || "it is not a date such as 21 Jun, 21.6. or 2026-06-21".to_owned();
    let text = numeral::plain(typed);
    let words = text.split(|letter: char| !letter.is_alphabetic());
    let words = words.filter(|word| !["", "st", "nd", "rd", "th", "of"].contains(word));
    let month_of = |word: &str| {
        let place = MONTHS.iter().position(|name| word.len() >= 3 && name.to_lowercase().starts_with(word));
        place.map(|place| place as u16 + 1).ok_or_else(unread)
    };
    let months = words.map(month_of).collect::<Result<Vec<_>, _>>()?;
    let numbers = text.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let mut numbers = numbers.map(whole).collect::<Option<Vec<_>>>().ok_or_else(unread)?;
    let place_of_year = numbers.iter().position(|&number| number >= 1000);
    let year = place_of_year.map(|place| numbers.remove(place));
    let (month, day) = match (&months[..], &numbers[..]) {
        (&[month], &[day]) => (month, day),
        ([], &[month, day]) if place_of_year == Some(0) => (month, day),
        // Wherever dates have points, the day comes first. With slashes or dashes, either may.
        ([], &[day, month]) if text.contains(['.', ',']) || day > 12 || day == month => (month, day),
        ([], &[month, day]) if day > 12 => (month, day),
        ([], [_, _]) => return Err("either number may be the month; type its name, as in 21 Jun".into()),
        _ => return Err(unread()),
    };
    now.with_date(year, month, day)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_and_a_zone_are_read_as_they_are_meant_or_not_at_all() {
        for typed in
            ["14:30", "14.30", "14,30", "14h30", "14 h 30", "1430", "14.5", "2:30 PM", "2.30p.m.", "14:30:00"]
        {
            assert_eq!(time_of_day(typed), Ok(14.5), "{typed}");
        }
        assert_eq!(
            ["9", "9h", "12 am", "12pm", "0.15"].map(time_of_day),
            [9.0, 9.0, 0.0, 12.0, 0.25].map(Ok)
        );
        for typed in ["", "nan", "14.3", "14:5", "14:75", "-3", "14 pm", "noon", "1é3"] {
            assert!(time_of_day(typed).is_err(), "{typed}");
        }
        assert_eq!(["+2", "UTC−7", "5.30", "-0330", "utc"].map(zone), [2.0, -7.0, 5.5, -3.5, 0.0].map(Ok));
        assert!(["", "CET", "2:10"].into_iter().all(|typed| zone(typed).is_err()));
    }

    #[test]
    fn a_date_is_read_as_it_is_meant_or_not_at_all() {
        let now: Moment = "2026-03-21T09:00+02:00".parse().unwrap();
        let read = |typed| date(typed, now).map(|moment| moment.to_string());
        for typed in
            ["21.6", "21.06.", "21/6", "6/21", "21 Jun", "21jun", "June 21st", "2026-06-21", "21.6.2026"]
        {
            assert_eq!(read(typed).as_deref(), Ok("2026-06-21T09:00+02:00"), "{typed}");
        }
        assert_eq!(read("3.4").as_deref(), Ok("2026-04-03T09:00+02:00"));
        assert_eq!(read("Feb 29, 2028").as_deref(), Ok("2028-02-29T09:00+02:00"));
        for typed in
            ["", "21", "3/4", "29.2", "31 Apr", "21.13", "0.1", "21 ju", "21.6.26", "1.1.1200", "nan"]
        {
            assert!(read(typed).is_err(), "{typed}");
        }
    }
}
