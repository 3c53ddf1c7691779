//! The lights' marks in the picture.

use egui::{Color32, Response, Stroke};
use glam::{DVec3, Vec3};
use voxcone::{
    scene::{Light, LightKind},
    trace::{Pick, Ray},
};

use super::grips::{GRIP, Grips, drag, is_grabbed};
use crate::{
    document::{AreaLight, Part},
    viewer::{
        editing::{Editor, Lens, Selection},
        widgets::style,
    },
};

/// In points.
const AIM_LENGTH: f64 = 120.0;
/// Of the lights in the picture, only this many of the nearest have marks. More would hide the scene.
const MOST_MARKS: usize = 256;

/// The lights that have marks, each with a number of its own. The selected one has its handles wherever it is.
fn marked(lens: &Lens, editor: &Editor) -> Vec<(Selection, usize)> {
    let lamps = editor.scene().lights.iter().filter(|(_, light)| light.is_lamp());
    let lamps = lamps.map(|(id, lamp)| (Selection::Light(id), 2 * id.index(), lamp.position));
    let areas = editor.document().area_lights.iter().enumerate();
    let areas = areas.map(|(place, area)| (Selection::AreaLight(place), 2 * place + 1, area.position));
    let room = lens.rect.expand(0.5 * GRIP);
    let seen = lamps.chain(areas).filter_map(|(which, number, position)| {
        if which == editor.selection {
            return Some((f64::NEG_INFINITY, (which, number)));
        }
        room.contains(lens.project(position)?).then(|| (lens.depth(position), (which, number)))
    });
    let mut seen = Vec::from_iter(seen);
    if seen.len() > MOST_MARKS {
        seen.select_nth_unstable_by(MOST_MARKS, |a, b| a.0.total_cmp(&b.0));
        seen.truncate(MOST_MARKS);
    }
    // Where marks overlap, the last one gets the pointer.
    seen.sort_by(|a, b| b.0.total_cmp(&a.0));
    seen.into_iter().map(|(_, mark)| mark).collect()
}

/// Its label, and the lamp that its mark is drawn for.
fn labelled(editor: &Editor, which: Selection) -> Option<(String, Light)> {
    match which {
        Selection::Light(id) => editor.scene().lights.get(id).map(|lamp| (lamp.label(id), lamp.clone())),
        Selection::AreaLight(place) => {
            let area = editor.document().area_lights.get(place)?;
            let light = with!(Light {
                color: area.tint(),
                direction: area.direction.as_vec3(),
                enabled: area.enabled,
                ..Light::point(area.position, 1.0)
            });
            Some((area.name.clone(), light))
        }
        _ => None,
    }
}

/// Draws the marks and obeys them. Tells whether a light was chosen.
pub fn show(grips: &Grips, editor: &mut Editor) -> bool {
    for (place, area) in editor.document().area_lights.iter().enumerate() {
        grips.outline(area, editor.selection == Selection::AreaLight(place));
    }
    let mut is_chosen = false;
    for (which, number) in marked(grips.lens, editor) {
        let Some((label, light)) = labelled(editor, which) else { continue };
        if which == editor.selection
            && let Some(direction) = grips.aim(editor, which, &light)
        {
            match which {
                Selection::Light(id) => editor.change_light(id, |light| light.direction = direction),
                Selection::AreaLight(place) => {
                    editor.document_mut().area_lights[place].direction = direction.as_dvec3()
                }
                _ => {}
            }
        }
        let Some(response) = grips.mark(number, &light, which == editor.selection) else { continue };
        if is_grabbed(&response) {
            (editor.selection, is_chosen) = (which, true);
        }
        if which == editor.selection {
            editor.shift_selection(grips.lens.shift(light.position, drag(&response)));
        }
        response.on_hover_text(label);
    }
    is_chosen
}

impl Grips<'_> {
    fn mark(&self, number: usize, light: &Light, is_selected: bool) -> Option<Response> {
        let center = self.lens.project(light.position)?;
        let response = self.grip("Move the light", number, center, GRIP);
        self.knob(
            &response,
            center,
            if light.enabled { style::swatch(light.color) } else { Color32::DARK_GRAY },
        );
        self.painter.circle_stroke(center, 10.5, Stroke::new(3.5, style::SHADE));
        self.painter.circle_stroke(
            center,
            10.5,
            Stroke::new(1.5, if is_selected { style::SELECTED } else { Color32::WHITE }),
        );
        Some(response)
    }

    /// From behind, an area light is not drawn, so this is all that shows of it.
    fn outline(&self, light: &AreaLight, is_selected: bool) {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
            .map(|[x, y]| light.transform().transform_point3(DVec3::new(x, y, 0.0)));
        let stroke = Stroke::new(1.2, if is_selected { style::SUN } else { Color32::from_white_alpha(140) });
        (0..4).for_each(|side| {
            self.lens.draw_line(&self.painter, [corners[side], corners[(side + 1) % 4]], stroke)
        });
    }

    /// A spot light's cones, and a knob that gives the direction to the surface under the pointer.
    fn aim(&self, editor: &Editor, which: Selection, light: &Light) -> Option<Vec3> {
        let axis =
            Ray { origin: light.position, direction: light.direction.as_dvec3().normalize_or(DVec3::NEG_Y) };
        let length = AIM_LENGTH * self.lens.scale_at(light.position);
        if let LightKind::Spot { inner, outer } = light.kind {
            for (half_angle, width) in [(inner, 0.5), (outer, 1.2)] {
                self.lens.draw_cone(
                    &self.painter,
                    axis,
                    length * 0.8,
                    half_angle,
                    Stroke::new(width, style::SELECTED),
                );
            }
        } else if matches!(which, Selection::Light(_)) {
            return None;
        }
        self.lens.draw_line(&self.painter, [axis.origin, axis.at(length)], Stroke::new(1.5, style::SUN));
        let tip = self.lens.project(axis.at(length))?;
        let response =
            self.grip("Aim the light", 0, tip, GRIP).on_hover_text("Drag onto a surface to aim at it");
        self.knob(&response, tip, style::SUN);
        let pointer = response.interact_pointer_pos().filter(|_| drag(&response) != egui::Vec2::ZERO)?;
        let in_the_air = || axis.at(length) + self.lens.shift(axis.at(length), pointer - tip);
        let is_other = |hit: &Pick| {
            editor.opened.owner(hit.object).is_some()
                || editor.scene().is_ground(hit.object)
                || editor.opened.is_sculpted(hit.object)
        };
        let target =
            editor.pick(self.lens.ray(pointer)).filter(is_other).map_or_else(in_the_air, |hit| hit.position);
        Some((target - light.position).normalize_or(axis.direction).as_vec3())
    }
}

#[cfg(test)]
mod tests {
    use voxcone::{
        io::Model,
        scene::{Camera, builtin},
    };

    use super::*;
    use crate::document::{Document, Opened};

    #[test]
    fn only_the_nearest_lamps_in_the_picture_and_the_selected_one_have_marks() {
        let mut scene = builtin::cornell_box();
        let mut add = |position| Selection::Light(scene.lights.add(Light::point(position, 1.0)));
        let [behind, _beside] = [DVec3::Z, DVec3::new(9.0, 0.0, -0.5)].map(&mut add);
        let ahead = Vec::from_iter((1..=2 * MOST_MARKS).rev().map(|depth| add(DVec3::NEG_Z * depth as f64)));
        let model = with!(Model { scene, ..Model::default() });
        let mut editor = Editor::new(Opened::new(Document::of("box".as_ref()), model), 1.0);
        editor.selection = behind;
        let rect = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(300.0));
        let lens = Lens { camera: Camera::look_at(DVec3::ZERO, DVec3::NEG_Z, 1.0), rect };
        let found = Vec::from_iter(marked(&lens, &editor).into_iter().map(|(which, _)| which));
        assert_eq!(found, [&ahead[MOST_MARKS + 1..], &[behind]].concat());
    }
}
