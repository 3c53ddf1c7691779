//! A report for a client: one HTML page that needs no other file. Several studies are set side by side.

use std::{collections::HashSet, ops::Range};

use xml::escape::escape_str_attribute as escaped;

use super::{
    drawing::{self, Building},
    maps::Map,
    results::{Report, Results},
};
use crate::study::layout::Grid;

const YEAR_TERMS: [(&str, &str); 7] = [
    (
        "Daylight autonomy",
        "The share of the hours from 8:00 to 18:00, in standard time, in which a sensor has 300 lx.",
    ),
    (
        "sDA",
        "The share of the area whose daylight autonomy is at least 50% (IES LM-83). No blinds are drawn.",
    ),
    (
        "ASE",
        "The share of the area that has over 1,000 lx of direct sun in over 250 of those hours (IES LM-83).",
    ),
    ("UDI", "Useful daylight: the share of those hours in which a sensor has from 100 to 3,000 lx."),
    (
        "Hours of sun",
        "The hours of the year in which nothing opaque stands between a sensor and the sun, whatever the clouds.",
    ),
    (
        "EN 17037",
        "Daylight provision by hourly illuminance. For half of the 4,380 hours with the brightest sky, half the plane needs \
         300, 500 or 750 lx, and 95% of it 100, 300 or 500 lx, for the minimum, medium and high levels.",
    ),
    ("Not assessed", "Glare, the view out, and EN 17037's exposure to sunlight at the window."),
];
const FACTOR_TERM: (&str, &str) = (
    "Daylight factor",
    "The daylight at a sensor in per cent of that on open ground, under the CIE overcast sky.",
);

/// Some sensors of one study: those of a room, or with no grid, all.
#[derive(Clone)]
struct Part<'a> {
    report: &'a Report,
    /// What the study is called beside others.
    label: &'a str,
    /// The maps of the whole study.
    maps: &'a [Map],
    grid: Option<&'a Grid>,
    /// What stands in and around the grid's room.
    building: Building<'a>,
    sensors: Range<usize>,
}

/// A cell's class, and its text.
type Cell = (&'static str, String);

/// Each column has a heading, and cells under the names of their rows. A cell joins the first row of its name that has
/// room for it, and a row that only repeats another is left out.
fn table(corner: &str, columns: &[(&str, Vec<(String, Cell)>)]) -> String {
    let mut rows: Vec<(&String, Vec<Option<&Cell>>)> = Vec::new();
    for (column, (_, cells)) in columns.iter().enumerate() {
        for (name, cell) in cells {
            let free = rows.iter().position(|(own, cells)| *own == name && cells[column].is_none());
            let row = free.unwrap_or(rows.len());
            if free.is_none() {
                rows.push((name, vec![None; columns.len()]));
            }
            rows[row].1[column] = Some(cell);
        }
    }
    let mut seen = HashSet::new();
    let rows = rows.iter().filter(|&row| seen.insert(row)).map(|(name, cells)| {
        let cells = cells.iter().map(|cell| match cell {
            Some((class, text)) => format!("<td class='{class}'>{}</td>", escaped(text)),
            None => "<td></td>".into(),
        });
        format!("<tr><th>{}</th>{}</tr>\n", escaped(name), cells.collect::<String>())
    });
    let headings: String =
        columns.iter().map(|(heading, _)| format!("<th>{}</th>", escaped(heading))).collect();
    let head = if columns.iter().all(|column| column.0.is_empty()) {
        String::new()
    } else {
        format!("<thead><tr><th>{corner}</th>{headings}</tr></thead>")
    };
    format!("<table>{head}\n{}</table>\n", rows.collect::<String>())
}

fn plain(rows: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Vec<(String, Cell)> {
    rows.into_iter().map(|(name, text)| (name.to_string(), ("", text.to_string()))).collect()
}

fn figures(parts: &[Part]) -> String {
    let column = |part: &Part| {
        let size = part.grid.map(|grid| {
            let cell = grid.lattice.cell;
            (
                "Work plane",
                format!(
                    "{:.1} m², in cells of {:.2} × {:.2} m",
                    cell.element_product() * part.sensors.len() as f64,
                    cell.x,
                    cell.y
                ),
            )
        });
        let lines = part.report.figures(part.sensors.clone()).lines().into_iter().map(|figure| {
            let class = figure.passes.map_or("", |passes| if passes { "passes" } else { "fails" });
            (figure.name.into(), (class, figure.value))
        });
        plain(size).into_iter().chain(lines).collect()
    };
    table("", &Vec::from_iter(parts.iter().map(|part| (part.label, column(part)))))
}

fn figure(class: &str, title: &str, remarks: [&str; 2], drawing: &str) -> String {
    let remarks: String = remarks
        .iter()
        .filter(|remark| !remark.is_empty())
        .map(|remark| format!(", {}", escaped(remark)))
        .collect();
    format!(
        "<figure class='{class}'><figcaption>{title}<span>{remarks}</span></figcaption>{drawing}</figure>\n"
    )
}

/// Each map of each part. Those of one title share a scale.
fn plans(parts: &[Part]) -> String {
    let mut drawn = String::new();
    for title in parts[0].maps.iter().map(|map| map.title) {
        let alike =
            || parts.iter().filter_map(|part| Some((part, part.maps.iter().find(|map| map.title == title)?)));
        for (part, own) in alike() {
            let Some(grid) = part.grid else { continue };
            let map = Map {
                scale: alike().fold(own.scale, |scale, (_, other)| scale.join(other.scale)),
                ..own.clone()
            };
            let line = map
                .threshold
                .map(|threshold| format!("line at {threshold} {}", map.unit))
                .unwrap_or_default();
            drawn += &figure(
                if drawing::is_wide(grid.bounds) { "wide" } else { "" },
                title,
                [&line, part.label],
                &drawing::room_plan(part.report, &part.building, (grid, part.sensors.clone()), &map),
            );
        }
    }
    let class = if parts.len() == 2 || parts[0].maps.len() < 3 { "plans pairs" } else { "plans" };
    format!("<div class='{class}'>\n{drawn}</div>\n")
}

fn charts(parts: &[Part]) -> String {
    let charts = parts.iter().filter_map(|part| {
        let Results::Year(annual) = &part.report.results else { return None };
        let chart = drawing::year_chart(annual, part.sensors.clone(), &part.report.areas());
        Some(figure(
            "",
            "The area with 300 lx in each hour",
            ["dashed at 8:00 and 18:00", part.label],
            &chart,
        ))
    });
    charts.collect()
}

/// Sensors from a file have no plan, so they are listed.
fn sensor_list(part: &Part) -> String {
    let columns = part.report.columns();
    let headings: String =
        columns.iter().map(|(name, _)| format!("<th>{}</th>", name.replace('_', " "))).collect();
    let rows = part.report.places().enumerate().map(|(sensor, [[x, y, z], _])| {
        let cells: String =
            columns.iter().map(|(_, values)| format!("<td>{:.1}</td>", values[sensor])).collect();
        format!("<tr><td>{x:.2}, {y:.2}, {z:.2}</td>{cells}</tr>\n")
    });
    let rows: String = rows.collect();
    format!(
        "<section><h2>Sensors {}</h2><table><thead><tr><th>x, y, z</th>{headings}</tr></thead>\n{rows}</table></section>\n",
        escaped(part.label)
    )
}

/// The rooms of all studies. Those that lie in the same place are together.
fn rooms<'a>(wholes: &[Part<'a>]) -> Vec<Vec<Part<'a>>> {
    let mut rooms: Vec<Vec<Part>> = Vec::new();
    for whole in wholes {
        let buildings = whole.report.layout.iter().flat_map(Building::by_room);
        for ((grid, sensors), building) in whole.report.rooms().zip(buildings) {
            let [min, max] = grid.bounds;
            let is_same = |other: &Grid| {
                other.bounds[0].distance(min) + other.bounds[1].distance(max) < 0.25 * min.distance(max)
            };
            let is_match = |parts: &&mut Vec<Part>| {
                parts.iter().all(|part| part.label != whole.label && part.grid.is_some_and(is_same))
            };
            let part = Part { grid: Some(grid), building, sensors, ..whole.clone() };
            match rooms.iter_mut().find(is_match) {
                Some(parts) => parts.push(part),
                None => rooms.push(vec![part]),
            }
        }
    }
    rooms
}

fn assumptions(wholes: &[Part]) -> String {
    let each = |corner, rows: fn(&Report) -> Vec<(String, Cell)>| {
        table(corner, &Vec::from_iter(wholes.iter().map(|whole| (whole.label, rows(whole.report)))))
    };
    let settings = each("", |report| plain(report.assumptions.clone()));
    let materials = each("Material", |report| {
        plain(report.materials.iter().map(|(name, optics)| {
            let passes = (optics.transmittance > 0.0)
                .then(|| format!(", transmits {:.0}%", 100.0 * optics.transmittance));
            (name, format!("reflects {:.0}%{}", 100.0 * optics.reflectance, passes.unwrap_or_default()))
        }))
    });
    let has_year = wholes.iter().any(|whole| matches!(whole.report.results, Results::Year(_)));
    let terms = table("", &[("", plain(YEAR_TERMS.into_iter().filter(|_| has_year).chain([FACTOR_TERM])))]);
    format!(
        "<section><h2>Assumptions</h2>\n{settings}<h2>Terms</h2>\n{terms}<h2>Materials</h2>\n{materials}</section>\n"
    )
}

/// A self-contained HTML page about one study, or two side by side.
pub fn page(reports: &[&Report]) -> String {
    let label = |(report, letter): (&&Report, char)| {
        if reports.len() > 1 { format!("{letter}: {}", report.name) } else { String::new() }
    };
    let labels: Vec<_> = reports.iter().zip('A'..).map(label).collect();
    let maps: Vec<_> = reports.iter().map(|report| report.maps()).collect();
    let wholes: Vec<_> = reports
        .iter()
        .zip(&labels)
        .zip(&maps)
        .map(|((report, label), maps)| Part {
            report,
            label,
            maps,
            grid: None,
            building: Building::default(),
            sensors: report.all(),
        })
        .collect();
    let names: Vec<_> = reports.iter().map(|report| escaped(&report.name)).collect();
    let names = names.join(" and ");

    let mut body = format!("<h1>Daylight study</h1>\n<p>{names}</p>\n<h2>Summary</h2>\n{}", figures(&wholes));
    for whole in &wholes {
        body += &match &whole.report.layout {
            Some(layout) => {
                let class = if drawing::is_wide(layout.bounds()) { "wide" } else { "key" };
                figure(class, "Plan", ["", whole.label], &drawing::key_plan(whole.report, layout))
            }
            None => charts(std::slice::from_ref(whole)),
        };
    }
    for parts in rooms(&wholes) {
        let name = escaped(parts[0].grid.map_or("", |grid| &grid.name));
        body += &format!(
            "<section><h2>{name}</h2>\n{}{}{}</section>\n",
            figures(&parts),
            plans(&parts),
            charts(&parts)
        );
    }
    body.extend(wholes.iter().filter(|whole| whole.report.layout.is_none()).map(sensor_list));
    format!(
        "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n<meta name='viewport' content='width=device-width'>\n\
         <title>Daylight study: {names}</title>\n<style>\n{}</style>\n{body}{}</html>\n",
        include_str!("page.css"),
        assumptions(&wholes)
    )
}

#[test]
fn a_table_lists_each_distinct_row_of_a_name() {
    let first = plain([("Wall", 50), ("Wall", 70), ("Wall", 50), ("Wall", 80)]);
    let second = plain([("Floor", 20), ("Wall", 50), ("Wall", 60), ("Wall", 50)]);
    let html = table("", &[("A", first), ("B", second)]).replace(" class=''", "");
    assert_eq!(
        Vec::from_iter(html.lines().filter(|line| line.starts_with("<tr>"))),
        [
            "<tr><th>Wall</th><td>50</td><td>50</td></tr>",
            "<tr><th>Wall</th><td>70</td><td>60</td></tr>",
            "<tr><th>Wall</th><td>80</td><td></td></tr>",
            "<tr><th>Floor</th><td></td><td>20</td></tr>",
        ]
    );
}
