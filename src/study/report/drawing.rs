//! The page's plans and charts, as SVG.

use std::ops::Range;

use base64::{Engine, engine::general_purpose::STANDARD};
use glam::{DVec2, UVec2};

use super::{
    maps::{Map, Scale},
    results::Report,
};
use crate::{
    io,
    render::{heat_color, legend},
    study::{
        annual::{AUTONOMY_LUX, Annual, OCCUPIED},
        layout::{Cut, Grid, Layout, touching},
    },
};

/// In the drawing's own units: its width, the most that a plan's height takes, and the strip under that.
const WIDTH: f64 = 300.0;
const TALLEST: f64 = 300.0;
const FOOT: f64 = 62.0;
/// A plan that is this many times as long as it is wide takes the width of the whole page.
const CORRIDOR: f64 = 4.0;
const PAGE_WIDTH: f64 = 3.0 * WIDTH;
/// The metres that are shown around a room.
const SURROUND: f64 = 0.7;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn text(at: DVec2, class: &str, words: &str) -> String {
    format!(
        "<text x='{:.1}' y='{:.1}' class='{class}'>{}</text>",
        at.x,
        at.y,
        xml::escape::escape_str_pcdata(words)
    )
}

/// Lines through each run of points, with these attributes.
fn path<const N: usize>(runs: impl IntoIterator<Item = [DVec2; N]>, attributes: &str) -> String {
    let runs = runs
        .into_iter()
        .map(|run| format!("M{}", run.map(|point| format!("{:.1} {:.1}", point.x, point.y)).join(" ")));
    format!("<path {attributes} d='{}'/>", runs.collect::<String>())
}

fn color_bar(corner: DVec2, width: f64, scale: Scale, unit: &str) -> String {
    const STEPS: u8 = 32;
    let at = |share: f64, down: f64| corner + DVec2::new(share * width, down);
    let steps = (0..STEPS).map(|step| {
        let [from, to] = [step, STEPS].map(|end| f64::from(end) / f64::from(STEPS));
        let color = hex(heat_color((f32::from(step) + 0.5) / f32::from(STEPS)));
        path([[at(from, 0.0), at(to, 0.0), at(to, 8.0), at(from, 8.0)]], &format!("fill='{color}'"))
    });
    let marks =
        scale.marks().map(|(heat, value)| text(at(heat.into(), 19.0), "middle", &legend::brief(value)));
    steps.chain(marks).chain([text(at(1.0, 8.0) + DVec2::X * 5.0, "", unit)]).collect()
}

/// Where a plan puts the world's X and Z. −Z is up, unless the room is so long that it is laid on its side.
struct Frame {
    middle: DVec2,
    /// Where +X points.
    turn: DVec2,
    units_a_metre: f64,
    width: f64,
    height: f64,
}

impl Frame {
    fn around([min, max]: [DVec2; 2]) -> Self {
        let size = max - min + 2.0 * SURROUND;
        let (turn, size) =
            if size.y > 2.0 * size.x { (DVec2::Y, DVec2::new(size.y, size.x)) } else { (DVec2::X, size) };
        let width = if size.x > CORRIDOR * size.y { PAGE_WIDTH } else { WIDTH };
        let units_a_metre = (DVec2::new(width, TALLEST) / size).min_element();
        Self { middle: 0.5 * (min + max), turn, units_a_metre, width, height: size.y * units_a_metre }
    }

    fn place(&self, point: DVec2) -> DVec2 {
        0.5 * DVec2::new(self.width, self.height) + self.turn.rotate(point - self.middle) * self.units_a_metre
    }

    /// The least and the greatest X and Z that it shows, with a unit to spare.
    fn area(&self) -> [DVec2; 2] {
        let half =
            self.turn.rotate(0.5 * DVec2::new(self.width, self.height) + 1.0).abs() / self.units_a_metre;
        [self.middle - half, self.middle + half]
    }

    /// A path of those `lines` that lie in the frame and are long enough to show.
    fn lines(&self, lines: impl Iterator<Item = [DVec2; 2]>, class: &str) -> String {
        let is_seen = |[a, b]: &[DVec2; 2]| {
            a.max(*b).min_element() >= 0.0
                && a.min(*b).cmple(DVec2::new(self.width, self.height)).all()
                && a.distance(*b) > 0.1
        };
        path(lines.map(|ends| ends.map(|end| self.place(end))).filter(is_seen), &format!("class='{class}'"))
    }

    fn building(&self, building: &Building) -> String {
        let walls = |is_clear: bool| {
            building.walls.iter().filter(move |cut| cut.is_clear == is_clear).map(|cut| cut.ends)
        };
        self.lines(building.furniture.iter().map(|cut| cut.ends), "furniture")
            + &self.lines(walls(false), "wall")
            + &self.lines(walls(true), "glass")
    }

    /// The drawing, with a scale bar, north and `foot` under it.
    fn finish(&self, content: &str, north: f32, foot: &str) -> String {
        let round = (-3..9).flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(decade)));
        let metres =
            round.take_while(|metres| metres * self.units_a_metre < 0.4 * self.width).last().unwrap_or(1.0);
        let [start, end] =
            [0.0, metres].map(|along| DVec2::new(20.0 + along * self.units_a_metre, self.height + 18.0));
        let bar = path([[start - 4.0 * DVec2::Y, start, end, end - 4.0 * DVec2::Y]], "class='mark'");
        let way = self.turn.rotate(DVec2::from_angle(f64::from(north).to_radians()).rotate(DVec2::NEG_Y));
        let hub = DVec2::new(self.width - 22.0, self.height + 24.0);
        let needle = path(
            [[
                hub + 8.0 * way,
                hub - 10.0 * way + 5.0 * way.perp(),
                hub - 6.0 * way,
                hub - 10.0 * way - 5.0 * way.perp(),
            ]],
            "",
        );
        let labels = text(end + DVec2::X * 5.0, "", &format!("{metres} m"))
            + &text(hub + 15.0 * way + 3.5 * DVec2::Y, "middle", "N");
        let (width, height, whole) = (self.width, self.height, self.height + FOOT);
        format!(
            "<svg viewBox='0 0 {width} {whole:.1}'><svg width='{width}' height='{height:.1}'>{content}</svg>{bar}{needle}{labels}{foot}</svg>"
        )
    }
}

/// The cuts of a layout that one plan may show.
#[derive(Clone, Default)]
pub struct Building<'a> {
    furniture: Vec<&'a Cut>,
    walls: Vec<&'a Cut>,
}

impl<'a> Building<'a> {
    /// For the plan of each room, from one walk through the cuts.
    pub fn by_room(layout: &'a Layout) -> Vec<Self> {
        let areas: Vec<_> = layout.grids.iter().map(|grid| Frame::around(grid.bounds).area()).collect();
        let furniture = touching(&areas, &layout.furniture, |cut| cut.ends);
        let walls = touching(&areas, &layout.walls, |cut| cut.ends);
        furniture.into_iter().zip(walls).map(|(furniture, walls)| Self { furniture, walls }).collect()
    }
}

/// Whether the plan of what lies within these `bounds` takes the width of the whole page.
pub fn is_wide(bounds: [DVec2; 2]) -> bool {
    Frame::around(bounds).width == PAGE_WIDTH
}

/// A room with its `sensors`' values, and the line at the map's threshold.
pub fn room_plan(
    report: &Report,
    building: &Building,
    (grid, sensors): (&Grid, Range<usize>),
    map: &Map,
) -> String {
    let (frame, values) = (Frame::around(grid.bounds), &map.values[sensors]);
    let (mut cells, mut numbers) = (String::new(), String::new());
    for (&(index, _), &value) in grid.cells.iter().zip(values) {
        cells += &path(
            [grid.corners(index, 1.0).map(|corner| frame.place(corner))],
            &format!("class='cell' fill='{}'", hex(map.scale.color(value))),
        );
        if grid.lattice.cell.min_element() * frame.units_a_metre >= 17.0 {
            let class = if map.scale.heat(value) > 0.55 { "value" } else { "value light" };
            numbers += &text(
                frame.place(grid.lattice.center(index)) + 2.3 * DVec2::Y,
                class,
                &legend::brief(value as f32),
            );
        }
    }
    let line = map
        .threshold
        .map_or(Vec::new(), |threshold| grid.dividing_line(|sensor| values[sensor] >= threshold));
    let line = ["halo", "threshold"].map(|class| frame.lines(line.iter().copied(), class)).concat();
    let bar = color_bar(DVec2::new(20.0, frame.height + 32.0), WIDTH - 90.0, map.scale, map.unit);
    frame.finish(&(cells + &frame.building(building) + &line + &numbers), report.north, &bar)
}

/// Where the rooms lie.
pub fn key_plan(report: &Report, layout: &Layout) -> String {
    let frame = Frame::around(layout.bounds());
    let rooms = layout.grids.iter().map(|grid| {
        path(
            grid.cells.iter().map(|&(index, _)| grid.corners(index, 1.0).map(|corner| frame.place(corner))),
            "class='room'",
        )
    });
    let names = layout.grids.iter().map(|grid| {
        let middle = grid.cells.iter().map(|cell| grid.lattice.center(cell.0)).sum::<DVec2>()
            / grid.cells.len() as f64;
        text(
            frame.place(middle) + 3.0 * DVec2::Y,
            "middle name",
            grid.name.split(',').next().unwrap_or_default(),
        )
    });
    let whole =
        Building { furniture: layout.furniture.iter().collect(), walls: layout.walls.iter().collect() };
    frame.finish(&rooms.chain([frame.building(&whole)]).chain(names).collect::<String>(), report.north, "")
}

/// For each hour and day, the share of these `sensors`' area that has 300 lx.
pub fn year_chart(annual: &Annual, sensors: Range<usize>, areas: &[f64]) -> String {
    const CORNER: DVec2 = DVec2::new(34.0, 6.0);
    const SIZE: DVec2 = DVec2::new(600.0, 120.0);
    let (shares, scale) = (annual.share_with(AUTONOMY_LUX, sensors, areas), Scale::Linear(100.0));
    let days = shares.len() / 24;
    let pixels: Vec<_> = (0..shares.len())
        .map(|pixel| {
            let [red, green, blue] = scale.color(100.0 * shares[24 * (pixel % days) + 23 - pixel / days]);
            [red, green, blue, u8::MAX]
        })
        .collect();
    let picture =
        STANDARD.encode(io::encode_png(UVec2::new(days as u32, 24), &pixels).expect("it has its size"));
    let at = |day: usize, hour: usize| {
        CORNER + SIZE * DVec2::new(day as f64 / days as f64, 1.0 - hour as f64 / 24.0)
    };
    let middles = (0..days).filter(|&day| annual.climate.date(day).month_and_day().1 == 15);
    let months = middles.zip(MONTHS).map(|(day, month)| text(at(day, 0) + 12.0 * DVec2::Y, "middle", month));
    let hours = (0..=24)
        .step_by(6)
        .map(|hour| text(at(0, hour) + DVec2::new(-4.0, 3.0), "end", &format!("{hour}:00")));
    let occupied =
        path([OCCUPIED.start, OCCUPIED.end].map(|hour| [at(0, hour), at(days, hour)]), "class='occupied'");
    let bar = color_bar(at(0, 0) + 20.0 * DVec2::Y, 210.0, scale, "%");
    let place = format!(
        "x='{}' y='{}' width='{}' height='{}' preserveAspectRatio='none'",
        CORNER.x, CORNER.y, SIZE.x, SIZE.y
    );
    let labels: String = months.chain(hours).collect();
    format!(
        "<svg viewBox='0 0 640 170'><image {place} href='data:image/png;base64,{picture}'/>{occupied}{labels}{bar}</svg>"
    )
}

#[test]
fn a_frame_knows_the_area_that_it_shows_even_on_its_side() {
    for size in [[6.0, 4.0], [4.0, 6.0], [2.0, 30.0]].map(DVec2::from) {
        let frame = Frame::around([DVec2::splat(5.0), 5.0 + size]);
        let [a, b] = frame.area().map(|corner| frame.place(corner));
        assert!(a.min(b).abs_diff_eq(DVec2::NEG_ONE, 1e-9), "{size}");
        assert!(a.max(b).abs_diff_eq(DVec2::new(frame.width, frame.height) + 1.0, 1e-9), "{size}");
        assert_eq!(frame.width == PAGE_WIDTH, size.y == 30.0);
    }
}
