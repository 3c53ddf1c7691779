//! Captions over the picture that keep clear of one another.

use egui::{Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, vec2};

use crate::viewer::widgets::style;

const TEXT_SIZE: f32 = 11.0;
const PADDING: f32 = 3.0;

/// Where those so far are.
#[derive(Default)]
pub struct Labels(Vec<Rect>);

impl Labels {
    /// Takes the nearest free place within `bounds` for a label of `point`, on a spiral around it.
    fn place(&mut self, point: Pos2, size: Vec2, bounds: Rect) -> Option<Rect> {
        const PLACES: u16 = 400;
        let golden_angle = std::f32::consts::PI * (3.0 - 5.0_f32.sqrt());
        let mut places = (0..PLACES).map(f32::from).map(|step| {
            let way = Vec2::angled(golden_angle * step - 0.6);
            Rect::from_center_size(point + way * (0.5 * size + Vec2::splat(8.0 + 12.0 * step.sqrt())), size)
        });
        let is_free = |place: &Rect| self.0.iter().all(|taken| !taken.intersects(*place));
        let place = places.find(|place| bounds.contains_rect(*place) && is_free(place))?;
        Some(*self.0.push_mut(place))
    }

    /// A line leads from it to its `point`. It is left out if there is no room.
    pub fn add(&mut self, painter: &Painter, point: Pos2, text: String, color: Color32) {
        let text = painter.layout_no_wrap(text, FontId::proportional(TEXT_SIZE), color);
        let Some(place) = self.place(point, text.size() + Vec2::splat(2.0 * PADDING), painter.clip_rect())
        else {
            return;
        };
        painter.line_segment([point, place.clamp(point)], Stroke::new(1.0, color));
        painter.rect_filled(place, PADDING, style::SHADE);
        painter.galley(place.min + vec2(PADDING, PADDING), text, color);
    }
}

#[test]
fn many_labels_of_one_point_in_a_corner_neither_overlap_nor_leave_the_picture() {
    let (mut labels, bounds) = (Labels::default(), Rect::from_min_size(Pos2::ZERO, vec2(640.0, 480.0)));
    let places =
        Vec::from_iter((0..12).map(|_| labels.place(Pos2::new(9.0, 9.0), vec2(70.0, 18.0), bounds).unwrap()));
    for (number, place) in places.iter().enumerate() {
        assert!(
            bounds.contains_rect(*place) && !places[..number].iter().any(|other| other.intersects(*place))
        );
    }
}
