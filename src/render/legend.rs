//! Draws the scale of a false-colour picture into it, with letters made of strokes.

use glam::{UVec2, Vec2};

use super::settings::heat_color;

/// The width of a letter with its gap, over its height.
const ADVANCE: f32 = 0.78;
pub const WHITE: [u8; 3] = [255; 3];
pub const PANEL: [u8; 3] = [24; 3];

/// Strokes through a lattice of 5 × 9 points from the top left, with two digits for each point.
fn strokes(letter: char) -> &'static str {
    match letter {
        '0' => "103042463818060210",
        '1' => "122028",
        '2' => "01103041430848",
        '3' => "01103041423424 344547381807",
        '4' => "38300646",
        '5' => "400004133344473808",
        '6' => "40200307183847453404",
        '7' => "004018",
        '8' => "14030110304143341405071838474534",
        '9' => "0828454130100103144444",
        '.' => "2828",
        '-' => "1434",
        'e' => "0646443313040718 1838",
        'k' => "0008 3306 1548",
        'l' => "2028",
        'x' => "0348 4308",
        'N' => "08004840",
        _ => "",
    }
}

/// The nearest range whose ends have finite logarithms.
fn positive(range: [f32; 2]) -> [f32; 2] {
    range.map(|end| end.clamp(f32::MIN_POSITIVE, f32::MAX))
}

/// Where `value` lies on a logarithmic scale, from 0 to 1.
pub fn heat(value: f32, range: [f32; 2]) -> f32 {
    let [low, high] = positive(range);
    ((value.max(f32::MIN_POSITIVE).ln() - low.ln()) / (high.ln() - low.ln())).clamp(0.0, 1.0)
}

/// Up to seven round values on a logarithmic scale, or its ends.
pub fn marks(range: [f32; 2]) -> Vec<f32> {
    let [low, high] = positive(range);
    let decades = low.log10().floor() as i32..=high.log10().ceil() as i32;
    let round = |digits: &[f32]| -> Vec<f32> {
        let values =
            decades.clone().flat_map(|decade| digits.iter().map(move |digit| digit * 10_f32.powi(decade)));
        values.filter(|value| (low * 0.999..=high * 1.001).contains(value)).collect()
    };
    let found =
        Some(round(&[1.0, 2.0, 5.0])).filter(|found| found.len() <= 7).unwrap_or_else(|| round(&[1.0]));
    if found.len() < 2 {
        range.into()
    } else {
        found.iter().copied().step_by(found.len().div_ceil(7)).collect()
    }
}

/// In at most five letters.
pub fn brief(value: f32) -> String {
    match value {
        0.0 => "0".into(),
        0.0099..9.95 => format!("{value:.*}", if value < 0.995 { 2 } else { 1 })
            .trim_end_matches('0')
            .trim_end_matches('.')
            .into(),
        9.95..9999.5 => format!("{value:.0}"),
        9999.5..999_500.0 => format!("{:.0}k", value / 1e3),
        _ => format!("{value:.0e}"),
    }
}

/// sRGB pixels to draw on, row by row from the top left.
pub struct Sheet<'a> {
    pub size: UVec2,
    pub pixels: &'a mut [[u8; 4]],
}

impl Sheet<'_> {
    /// Blends a colour into the pixels of a rectangle, by the share that `paint` gives for their centres.
    pub fn paint(&mut self, min: Vec2, max: Vec2, paint: impl Fn(Vec2) -> ([u8; 3], f32)) {
        let [min, max] = [min, max].map(|corner| corner.round().as_uvec2().min(self.size));
        for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
            let ([red, green, blue], share) = paint(UVec2::new(x, y).as_vec2() + 0.5);
            let pixel = &mut self.pixels[y as usize * self.size.x as usize + x as usize];
            for (old, new) in pixel.iter_mut().zip([red, green, blue, u8::MAX]) {
                *old = (f32::from(*old) * (1.0 - share) + f32::from(new) * share).round() as u8;
            }
        }
    }

    pub fn line(&mut self, [from, to]: [Vec2; 2], width: f32, color: [u8; 3]) {
        let (along, reach) = (to - from, 0.5 * width + 0.5);
        self.paint(from.min(to) - reach - 0.5, from.max(to) + reach + 0.5, |point| {
            let share = ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
            (color, (reach - point.distance(from + along * share)).clamp(0.0, 1.0))
        });
    }

    pub fn text(&mut self, text: &str, center: Vec2, height: f32, color: [u8; 3]) {
        for (letter, place) in text.chars().zip(0_u16..) {
            let left = (f32::from(place) - 0.5 * text.len() as f32) * ADVANCE + 0.14;
            let point = |digits: &[u8]| {
                let lattice = Vec2::new((digits[0] - b'0').into(), (digits[1] - b'0').into()) / 8.0;
                center + (lattice + Vec2::new(left, -0.5)) * height
            };
            for stroke in strokes(letter).split(' ') {
                let points: Vec<_> = stroke.as_bytes().chunks_exact(2).map(point).collect();
                let width = height * if letter == '.' { 0.2 } else { 0.11 };
                points.windows(2).for_each(|ends| self.line([ends[0], ends[1]], width, color));
            }
        }
    }

    /// The scale of lux, in the lower left corner. A picture with no room for it is left alone.
    pub fn legend(&mut self, range: [f32; 2]) {
        let size = self.size.as_vec2();
        let unit = (size.x / 36.0).min((size.y / 48.0).max(8.0));
        if unit < 5.0 || size.y < 12.0 * unit {
            return;
        }
        let corner = Vec2::new(unit, size.y - 5.5 * unit);
        let at = |x: f32, y: f32| corner + Vec2::new(x, y) * unit;
        let (left, right) = (at(4.0, 0.8), at(31.5, 2.2));
        self.paint(corner, at(34.0, 4.5), |_| (PANEL, 0.92));
        self.paint(left, right, |point| (heat_color((point.x - left.x) / (right.x - left.x)), 1.0));
        self.text("lx", at(1.9, 1.5), 1.2 * unit, WHITE);
        for value in marks(range) {
            let foot = right.with_x(left.x + (right.x - left.x) * heat(value, range));
            self.line([foot, foot + Vec2::Y * 0.3 * unit], 0.1 * unit, WHITE);
            self.text(&brief(value), foot + Vec2::Y * 1.25 * unit, unit, WHITE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_round_few_and_can_be_written() {
        let labels = |range| marks(range).into_iter().map(brief).collect::<Vec<_>>();
        assert_eq!(labels([10.0, 1e5]), ["10", "100", "1000", "10k", "100k"]);
        assert_eq!(labels([0.4, 6.0]), ["0.5", "1", "2", "5"]);
        assert_eq!(labels([300.0, 400.0]), ["300", "400"]);
        let widest = labels([1e-18, 1e18]);
        assert!(widest.len() <= 7 && widest.concat().chars().all(|letter| !strokes(letter).is_empty()));
    }

    #[test]
    fn a_scale_from_zero_or_to_infinity_has_a_few_marks() {
        for range in [[0.0, 1000.0], [1.0, f32::INFINITY]] {
            assert!((2..=7).contains(&marks(range).len()), "{range:?}");
        }
        assert_eq!([0.0, 1000.0].map(|value| heat(value, [0.0, 1000.0])), [0.0, 1.0]);
    }
}
